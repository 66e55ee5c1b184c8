"""Three actions: regret against the true best bands, and the coverage of the gain's interval.

``python -m benchmarks.actions [SEED [SAMPLES]]``. A sample is drawn from a population whose chances are
known, so every policy's true worth is exact.
"""

import sys
from collections import defaultdict
from itertools import product

import numpy as np

from benchmarks import sampling
from benchmarks.simulated import COMMON, KINDS, RARE, met, population, print_table, with_amounts
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.tuning.bands import best_bands_in_sample, best_cuts
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.settings import Settings

SIZES = (500, 2_000, 10_000)
# For a positive and a negative: a perfect review, a dearer one, and one that misses a tenth of the positives.
REVIEWS = (((-3, -3), -20), ((-8, -8), -50), ((-13, -3), -30))
# A binding capacity is a share in this range of the reviews that the true best bands would make.
BINDING = (0.15, 0.6)
MOST_REGRET = {"no capacity": 0.5, "binding capacity": 0.7}
LEAST_COVERAGE = 0.93


def settings_of(miss, review, false_decline):
    actions = {
        "approve": {"positive": miss},
        "review": dict(zip(("positive", "negative"), review, strict=True)),
        "decline": {"negative": false_decline},
    }
    return Settings.read({"actions": actions})


class Truth:
    """What each action is really worth for each member of a population."""

    def __init__(self, world, payoff):
        self.cases, chances = world.cases, world.chances
        self.values = np.array(
            [
                chances * positive.at(self.cases.amounts) + (1 - chances) * negative.at(self.cases.amounts)
                for negative, positive in payoff.rows
            ]
        )
        self.prize = -self.values[0].mean()
        distinct, code = np.unique(self.cases.scores["score"], return_inverse=True)
        self._scores = distinct
        tails = [np.bincount(code, each) for each in (None, *np.diff(self.values, axis=0))]
        self._shares, *gains = (np.append(each[::-1].cumsum()[::-1], 0) / len(code) for each in tails)
        self._gains = np.array(gains)

    def best(self, capacity):
        """The worth of the best bands over approving all, and their share of reviews."""
        low, high = best_cuts(self._gains[None], self._shares, (None, capacity, None))[0]
        return self._gains[0, low] + self._gains[1, high], self._shares[low] - self._shares[high]

    def worth(self, policy, capacity=None):
        """Over approving all. Reviews beyond the capacity are dropped by lot, and those cases approved."""
        if not policy.cuts:
            action = policy.assign(self.cases).tier
            return float(np.mean(self.values[action, np.arange(len(action))] - self.values[0]))
        first, last = ((cut.portion, self._scores.searchsorted(cut.cutoff)) for cut in policy.cuts)
        reviews, reviewing = (
            first[0] * x[first[1]] - last[0] * x[last[1]] for x in (self._shares, self._gains[0])
        )
        done = 1.0 if capacity is None or reviews <= capacity else capacity / reviews
        return done * reviewing + last[0] * self._gains[:, last[1]].sum()


def covers(truth, ruling):
    gain = truth.worth(ruling.subject.policy) - truth.worth(ruling.reference.policy)
    return ruling.gain.low - 1e-9 <= gain <= ruling.gain.high + 1e-9


def bands(seed, samples):
    """For each run: its regime, kind and size, the two regrets, and whether the interval covered."""
    random, jobs = np.random.default_rng(seed), [settings_of(-100, *each) for each in REVIEWS]
    for kind, shape in product(KINDS, (RARE, COMMON)):
        world, problems = population(kind, shape, int(random.integers(2**32))), []
        for job in jobs:
            truth = Truth(world, job.payoff)
            free, reviews = truth.best(None)
            problems.append(("no capacity", job.payoff, truth, None, free))
            if capacity := round(random.uniform(*BINDING) * reviews, 3):
                problems.append(("binding capacity", job.payoff, truth, capacity, truth.best(capacity)[0]))
        for rows, _ in product(SIZES, range(samples)):
            recommender = Recommender(sampling.simple(world, rows, random), jobs[0])
            for regime, payoff, truth, capacity, best in problems:
                room = (None, capacity, None)
                _, ruling = recommender.recommend(payoff, Limits(action_capacities=room))
                rival = best_bands_in_sample(recommender.sample, "score", PayoffMatrix.of(payoff, ()), room)
                regrets = (
                    100 * (best - truth.worth(each, capacity)) / truth.prize
                    for each in (ruling.recommended.policy, rival)
                )
                yield regime, kind, rows, *regrets, covers(truth, ruling)


def per_case(seed, samples):
    """The coverage where amounts decide, by regime and size."""
    random = np.random.default_rng(seed)
    world = with_amounts(lambda random, size: random.lognormal(4, 1, size))
    job = settings_of("-amount", (-4, -4), "-0.3 * amount")
    truth, found = Truth(world, job.payoff), defaultdict(list)
    for rows, _ in product(SIZES, range(samples)):
        recommender = Recommender(sampling.simple(world, rows, random), job)
        for regime, capacity in zip(MOST_REGRET, (None, 0.05), strict=True):
            _, ruling = recommender.recommend(job.payoff, Limits(action_capacities=(None, capacity, None)))
            found[regime, rows].append(covers(truth, ruling))
    return found


def main(seed=1, samples=10):
    groups = defaultdict(list)
    for regime, kind, rows, *results in bands(seed, samples):
        for group in ("all", f"{rows:,} rows", kind):
            groups[regime, group].append(results)
    means = {key: np.mean(each, axis=0) for key, each in groups.items()}

    def cells(regime, group):
        own, rival, coverage = means[regime, group]
        return f"{own:.3f}", f"{rival:.3f}", f"{own / rival:.2f}", f"{coverage:.1%}"

    header = ("Regret", "Best pair", "Ratio", "Coverage")
    print_table(
        "Bands, with no capacity and then with a binding one",
        ("Runs", *header, *header),
        (
            (group, *(cell for regime in MOST_REGRET for cell in cells(regime, group)))
            for group in (*KINDS, *(f"{rows:,} rows" for rows in SIZES), "all")
        ),
    )
    amounts = {key: np.mean(each) for key, each in per_case(seed, 15 * samples).items()}
    print_table(
        "Coverage where amounts decide",
        ("Rows", *MOST_REGRET),
        ((f"{rows:,}", *(f"{amounts[regime, rows]:.1%}" for regime in MOST_REGRET)) for rows in SIZES),
    )
    targets = []
    for regime, most in MOST_REGRET.items():
        own, rival, coverage = means[regime, "all"]
        by_amount = np.mean([amounts[regime, rows] for rows in SIZES])
        least = min(coverage, by_amount)
        targets += [
            (
                f"Regret at most {most} of the best pair's, {regime}",
                f"{own / rival:.2f}",
                met(own <= most * rival),
            ),
            (
                f"Coverage, {regime}",
                f"{coverage:.1%}, {by_amount:.1%} with amounts",
                met(least >= LEAST_COVERAGE),
            ),
        ]
    print_table("Targets", ("Target", "Result", ""), targets)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
