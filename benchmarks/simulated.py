"""Simulated populations in which each case's chance of a positive is known, and so every policy's worth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.analysis.core.policy import Cut
from reportgen.analysis.stats.probability_curve import sigmoid
from reportgen.cases import Cases

SIZE = 200_000
# The mean and spread of the log odds, for about 0.5%, 7% and 31% positives.
VERY_RARE, RARE, COMMON = (-6.8, 1.8), (-3.3, 1.4), (-1.2, 1.8)


@dataclass(frozen=True)
class Population:
    """Samples are drawn from these cases with replacement, so a mean over them is the exact truth."""

    cases: Cases
    chances: np.ndarray

    @classmethod
    def of(cls, score, chances):
        scores = score if isinstance(score, dict) else {"score": score}
        return cls(Cases(np.zeros(len(chances), dtype=np.int8), scores), chances)

    def label(self, members, luck):
        """These members with outcomes, from a uniform number for each."""
        return replace(self.cases.take(members), outcome=(luck < self.chances[members]).astype(np.int8))

    def _stakes(self, payoff):
        tp, fp, fn, tn = (cell.at(self.cases.amounts) for cell in payoff.cells.values())
        return tp - fn, tn - fp

    def worth(self, payoff):
        catch, false_alarm = self._stakes(payoff)
        return Worth(self.cases, self.chances * catch - (1 - self.chances) * false_alarm)

    def prize(self, payoff):
        """What a perfect classifier gains per case over flagging nobody."""
        return float(np.mean(self.chances * self._stakes(payoff)[0]))


@dataclass(frozen=True)
class Worth:
    """What policies add per case over flagging nobody, from what flagging each of these cases adds."""

    cases: Cases
    stakes: np.ndarray

    @cached_property
    def _tails(self):
        tails = {}
        for column, scores in self.cases.scores.items():
            distinct, code = np.unique(scores, return_inverse=True)
            from_the_top = np.bincount(code, self.stakes)[::-1].cumsum()[::-1]
            tails[column] = distinct, np.append(from_the_top, 0.0) / len(scores)
        return tails

    def at(self, cutoff, column=None):
        distinct, tail = self._tails[column or next(iter(self._tails))]
        return float(tail[distinct.searchsorted(cutoff)])

    def of(self, policy):
        if not isinstance(policy, Cut):
            return float(policy.flags(self.cases) @ self.stakes) / len(self.stakes)
        return policy.portion * self.at(policy.cutoff, policy.column)

    @cached_property
    def best(self):
        """Of the best threshold."""
        return max(float(tail.max()) for _, tail in self._tails.values())


def _tree(log_odds, random):
    """Sixteen leaves that each learned their score from a few cases: out of order, and some exactly 0."""
    blurred = log_odds + random.normal(0, 0.7, len(log_odds))
    leaf = np.quantile(blurred, np.sort(random.random(15))).searchsorted(blurred)
    sizes = np.bincount(leaf)
    seen = 3 + sizes * 400 // len(leaf)
    return (random.binomial(seen, np.bincount(leaf, sigmoid(log_odds)) / sizes) / seen)[leaf]


def _votes(log_odds, random):
    return random.binomial(50, sigmoid(log_odds + random.normal(0, 0.5, len(log_odds)))) / 50


def _deciles(log_odds, _):
    return 1.0 + np.quantile(log_odds, np.arange(1, 10) / 10).searchsorted(log_odds)


def _scored(score):
    return lambda z, random: (score(z, random), sigmoid(z))


def _bent(chances):
    return lambda z, _: (sigmoid(z), chances(z))


# From normal log odds to scores and true chances. From "tree" on, no fitted curve has the true shape.
KINDS = {
    "calibrated": _scored(lambda z, _: sigmoid(z)),
    "over-confident": _scored(lambda z, _: sigmoid(2 * z)),
    "under-confident": _scored(lambda z, _: sigmoid(z / 2)),
    "undersampled": _scored(lambda z, _: sigmoid(z + np.log(10))),
    "points": _scored(lambda z, _: np.round(600 + 30 * z)),
    "skewed margin": _scored(lambda z, _: np.exp(z / 2)),
    "deciles": _scored(_deciles),
    "tree": _scored(_tree),
    "forest votes": _scored(_votes),
    "floor and ceiling": _bent(lambda z: 0.02 + 0.7 * sigmoid(1.5 * z + 1)),
    "plateaus": _bent(lambda z: sigmoid(z + 0.6 * np.sin(1.6 * z))),
    "clipped": _scored(lambda z, _: np.clip(0.5 + z / 6, 0, 1)),
}


def population(kind="calibrated", shape=RARE, seed=0):
    random = np.random.default_rng(seed)
    return Population.of(*KINDS[kind](np.sort(random.normal(*shape, SIZE)), random))


def with_amounts(amounts):
    """Calibrated scores, with amounts that are unrelated to them."""
    world = population()
    drawn = {"amount": amounts(np.random.default_rng(1), SIZE)}
    return replace(world, cases=replace(world.cases, amounts=drawn))


def twins():
    """Two models that are exactly as good: each case has a twin with the two scores swapped."""
    random = np.random.default_rng(0)
    log_odds = random.normal(*RARE, SIZE // 2)
    pair = sigmoid(log_odds + random.normal(0, 0.8, (2, SIZE // 2)))
    return Population.of({"first": pair.ravel(), "second": pair[::-1].ravel()}, np.tile(sigmoid(log_odds), 2))


def noise(models=1):
    scores = np.random.default_rng(0).random((models, SIZE))
    names = ("score", "second", "third")[:models]
    return Population.of(dict(zip(names, scores[:, scores[0].argsort()], strict=True)), np.full(SIZE, 0.07))


def print_table(title, header, rows):
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def met(condition):
    return "met" if condition else "**missed**"
