"""The thresholds that one model could be run at, and the choice among them for a payoff."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import FLAG_NONE, Blanket, Cut, Policy, Threshold, TopLottery
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import digits
from reportgen.analysis.stats.estimate import TOLERANCE
from reportgen.analysis.tuning.cross_fitting import CrossFit, ModelFit
from reportgen.cases import Bools, Floats, Ints

# Each digit of a threshold must earn this share of what a perfect model would add.
PRICE_OF_A_DIGIT = 2e-4
# Ties that leave more of the capacity idle than this allow a pick by lot among the top scores.
_IDLE_CAPACITY = 1 / 3


@dataclass(frozen=True)
class FoldChoices:
    """The policy that was chosen on all cases, and what each fold's own choice did on the cases it left
    out.
    """

    policy: Policy
    # The sums flagged among the cases that each fit held out. They are enough to choose between rivals.
    held: Floats
    # Gives the flag of each piece of a fit that holds these score columns. Only intervals need them.
    pieces: Callable[[CrossFit], Floats]
    columns: tuple[str, ...]


class Candidates:
    """Every cutoff that one model could be run at, in rising order from flagging everyone to nobody.

    They are the bins' edges, the threshold in use, and cutoffs just inside each limit. ``sums`` holds what
    each really flags, with the shape (candidates, 2, measures). ``expected`` holds what each fit's
    probability curve expects it to flag, with a leading axis for the fits.
    """

    def __init__(
        self, cross_fit: CrossFit, column: str, limits: Limits, in_use: Policy | None = None
    ) -> None:
        cross_fit = cross_fit.on(column)
        model = cross_fit.models[column]
        bins, table = model.bins, model.bins.table
        self._cross_fit, self._column = cross_fit, column
        extra = dict.fromkeys(limits.cutoffs(table), 1.0)
        familiar = in_use.cutoff if isinstance(in_use, Cut) and in_use.column == bins.column else None
        if familiar is not None:
            extra[familiar] = 1.0
        extras = [(cutoff, 1.0) for cutoff in extra if cutoff not in bins.edges] + self._by_lot(model, limits)

        # How much of each bin each extra candidate flags, by class.
        parts = np.reshape(
            [portion * bins.portions(cutoff) for cutoff, portion in extras], (-1, len(bins), 2)
        )
        cutoffs = np.append(bins.edges, [cutoff for cutoff, _ in extras])
        self._order = np.argsort(cutoffs, kind="stable")
        self.cutoffs = cutoffs[self._order]
        self.portions = np.append(np.ones(len(bins) + 1), [portion for _, portion in extras])[self._order]
        # Counted on all cases.
        self.sums = self.portions[:, None, None] * table.sums(self.cutoffs)
        self.shares = self.sums[..., 0].sum(axis=-1) / table.weight
        self.expected = self._reached(model.expected, bins.pooled(parts)[..., None].repeat(2, axis=-1))

        # The workload needs no outcomes, so every fit may use that of all cases.
        learned = self._reached(model.learned, parts) if limits.constrained else self.sums[None]
        self.allowed = limits.allow(learned, model.learned.sum(axis=1)[: len(learned), None], self.shares)
        self.allowed[0] = limits.allow(self.sums, table.total)
        # A threshold that everyone or nobody reaches goes by those names.
        self.distinct = np.isinf(self.cutoffs) | ((self.shares > 0) & (self.shares < 1))
        self.allowed &= self.distinct
        self._digits = np.array(
            [0 if cutoff == familiar else digits(cutoff) for cutoff in self.cutoffs.tolist()]
        )
        self._total = table.total
        self._tuned: dict[bytes, FoldChoices] = {}

    def _reached(self, by_bin: Floats, parts: Floats) -> Floats:
        """Turn sums per bin into sums at or above each candidate, for every fit.

        ``parts`` says how much of each bin the candidates that are not edges flag.
        """
        from_edges = by_bin[:, ::-1].cumsum(axis=1)[:, ::-1]
        extras = np.einsum("ebc,fbcm->fecm", parts, by_bin)
        return np.concatenate([from_edges, np.zeros_like(by_bin[:, :1]), extras], axis=1).take(self._order, 1)

    @cached_property
    def _held(self) -> Floats:
        """By fit and candidate, the sums flagged among the cases that the fit held out."""
        cross_fit, model = self._cross_fit, self._cross_fit.models[self._column]
        extras = np.flatnonzero(self._order > len(model.bins))
        held = self._reached(model.learned[0] - model.learned, np.zeros((len(extras), len(model.bins), 2)))
        for index in extras:
            held[:, index] = cross_fit.folds.held(
                cross_fit.flags(self.policy(index))[cross_fit.folds.stratum]
            )
        return held

    @staticmethod
    def _by_lot(model: ModelFit, limits: Limits) -> list[tuple[float, float]]:
        capacity = limits.usable_capacity
        if not capacity:
            return []
        table = model.bins.table
        cut = float(table.score_at(capacity))
        reached = float(table.share(cut))
        idle = 1 - table.share(cut, "right") / capacity
        if reached <= capacity * (1 + TOLERANCE) or idle <= _IDLE_CAPACITY + TOLERANCE:
            return []
        return [(table.round_cutoff(cut), capacity / reached)]

    def policy(self, index: Any) -> Cut:
        policy = self._cross_fit.sample.policy_at(self._column, float(self.cutoffs[index]))
        portion = float(self.portions[index])
        if portion == 1:
            return policy
        if isinstance(policy, Threshold):
            return TopLottery(policy.column, policy.direction, policy.threshold, portion)
        return Blanket(portion)

    def tune(self, payoffs: PayoffMatrix) -> FoldChoices:
        """Let each fit choose the candidate that its curve expects to earn most within the limits.

        A fold in which no candidate meets the constraints takes the choice that was made on all cases.
        """
        best = self._best(self.expected, payoffs, self.allowed)
        chosen = np.where(self.allowed.any(axis=-1), best, best[0])
        key = chosen.tobytes()
        if key not in self._tuned:
            held = self._held[np.arange(len(chosen)), chosen]
            self._tuned[key] = FoldChoices(
                self.policy(chosen[0]), held, partial(self._pieces, chosen), (self._column,)
            )
        return self._tuned[key]

    def _pieces(self, chosen: Ints, cross_fit: CrossFit) -> Floats:
        folds = cross_fit.folds
        flags = {index: cross_fit.flags(self.policy(index)) for index in np.unique(chosen)}

        def flag(part: slice) -> Floats:
            choices, strata = chosen.take(folds.fit[part]), folds.stratum[part]
            return np.select(
                [choices == index for index in flags], [each.take(strata) for each in flags.values()]
            )

        return bulk.column(flag, len(folds.fit), float)

    def best(self, payoffs: PayoffMatrix, allowed: Bools | None = None) -> int:
        """The best candidate on all cases."""
        return int(self._best(self.expected[0], payoffs, self.allowed[0] if allowed is None else allowed))

    def _best(self, expected: Floats, payoffs: PayoffMatrix, allowed: Bools) -> Any:
        """The index of the best allowed candidate. Ties go to the shorter number, and then to less work."""
        headroom = payoffs.headroom(self._total)
        worth = payoffs.gain(expected) - PRICE_OF_A_DIGIT * headroom * self._digits
        worth = np.where(allowed, worth, -np.inf)
        equals = worth >= worth.max(axis=-1, keepdims=True) - TOLERANCE * headroom
        return len(self.cutoffs) - 1 - equals[..., ::-1].argmax(axis=-1)


def best_in_sample(sample: Sample, column: str, payoffs: PayoffMatrix) -> Policy:
    """The exact best cut on these cases, whatever the limits. Of equals, the one that flags least."""
    table = sample.table(column)
    negatives, positives = table.classes
    corners = table.corners

    def best_of(scores: Floats, positions: list[Ints]) -> tuple[float, float]:
        gains = payoffs.gain(table.sums_from(positions))
        last = len(gains) - 1 - int(np.argmax(gains[::-1]))
        return float(gains[last]), float(scores[last])

    def at_positives(part: slice) -> tuple[float, float]:
        return best_of(corners.scores[part], [at[part] for at in corners.positions])

    def at_negatives(part: slice) -> tuple[float, float]:
        scores = negatives.scores[part]
        return best_of(scores, [negatives.positions(scores), positives.positions(scores)])

    found = bulk.in_parts(at_positives, len(corners.scores))[::-1]
    if payoffs.stakes[0, 1:].any():
        # With amounts, flagging a negative can pay too.
        found += bulk.in_parts(at_negatives, len(negatives.scores))[::-1]
    gain, score = max(found, key=lambda each: each[0], default=(0.0, 0.0))
    return sample.policy_at(column, table.round_cutoff(score)) if gain > 0 else FLAG_NONE
