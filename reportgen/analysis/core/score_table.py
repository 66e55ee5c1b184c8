"""Exact sums at or above any cutoff, from each class's sorted scores. Every plain count comes from here.

Scores here are oriented, so that high means positive, and a *cutoff* is a threshold on that scale. *Sums*
have the shape (..., 2, measures), as in ``counts.py``.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.policy import in_precision
from reportgen.cases import Bools, Floats, Ints

# Shares that differ by less than this differ only by rounding in their sums.
SLACK = 1e-12
_FEW_SCORES, _TRIALS_AT_ONCE = 30_000, 128


class ClassScores:
    """One class's scores in rising order, with sums from each position to the top.

    ``weights`` holds each row's weight, and None means that each weighs 1. ``amounts`` are weighted.
    ``squares`` is what each row adds to the sum of squared weights, where that is not its weight.
    """

    def __init__(
        self,
        scores: Floats,
        weights: Floats | None,
        amounts: Sequence[Floats],
        squares: Floats | None,
        groups: Ints | None,
        scale: float,
    ) -> None:
        self.scale = scale
        if weights is None and groups is None and not amounts:
            scores.sort()
            self.scores = scores
        else:
            order, self.scores = bulk.sort_with_order(scores)
        self._weights, self._squares = (
            None if each is None else _tail(each, order) for each in (weights, squares)
        )
        self._amounts = [_tail(each, order) for each in amounts]
        # The group of each score.
        self.groups = None if groups is None else bulk.take(groups, order)

    def position(self, cutoffs: Any, side: Literal["left", "right"] = "left") -> Any:
        """The index of the first score at or above each cutoff; with ``side="right"``, strictly above."""
        return self.scores.searchsorted(in_precision(cutoffs, self.scores), side)

    def positions(self, ascending: Floats) -> Ints:
        """``position`` for many sorted cutoffs. Each part searches only the scores between its ends."""

        def search(part: slice) -> Any:
            start, stop = self.position(ascending[[part.start, part.stop - 1]])
            return start + self.scores[start:stop].searchsorted(ascending[part])

        return bulk.column(search, len(ascending), np.intp)

    def past(self, scores: Floats, positions: Ints) -> Ints:
        """``position(scores, "right")``, given their left ``positions``. The two differ only at ties."""
        tied = np.flatnonzero(self.scores.take(positions, mode="clip") == scores)
        past = positions.copy()
        past[tied] = self.position(scores[tied], "right")
        return past

    def weight_from(self, position: Any) -> Any:
        return self.scale * (
            len(self.scores) - position if self._weights is None else self._weights[position]
        )

    def sums_from(self, position: Any) -> Floats:
        amounts = [self.scale * tail[position] for tail in self._amounts]
        return np.stack([self.weight_from(position), *amounts], axis=-1)

    def squares_from(self, position: Any) -> Any:
        if self._squares is None:
            return self.scale * self.weight_from(position)
        return self.scale**2 * self._squares[position]

    def weights(self, part: slice) -> Any:
        """The weight of each of these scores, or one number for them all."""
        return self.scale * _steps(self._weights, part)

    def squares(self, part: slice) -> Any:
        """As ``weights``, what each adds to the sum of squared weights."""
        return self.scale**2 * _steps(self._weights if self._squares is None else self._squares, part)

    def weighted_sum(self, start: int, stop: int) -> float:
        """The weighted sum of the scores between two positions."""

        def within(part: slice) -> Any:
            part = slice(start + part.start, start + part.stop)
            return np.multiply(self.scores[part], self.weights(part), dtype=float).sum()

        return float(bulk.total(within, stop - start))


def _tail(values: Floats, order: Ints) -> Floats:
    """``values[order][i:].sum()`` for each ``i`` from 0 to ``len(values)``."""
    tail = np.zeros(len(values) + 1)
    from_top = bulk.fill(tail[:-1], lambda part: values.take(order[part]))[::-1]
    np.cumsum(from_top, out=from_top)
    return tail


def _steps(tail: Floats | None, part: slice) -> Any:
    return 1.0 if tail is None else tail[part] - tail[part.start + 1 : part.stop + 1]


@dataclass(frozen=True)
class RocCorners:
    """The distinct scores of positives, rising: the only cutoffs at which recall changes."""

    scores: Floats
    # Positions in each class's scores: (negatives, positives).
    positions: tuple[Any, Any]


class ScoreTable:
    """Both classes of one ranking, in which high means positive. Row order plays no part."""

    def __init__(self, negatives: ClassScores, positives: ClassScores) -> None:
        self.classes = (negatives, positives)
        self.total = self.sums_from((0, 0))
        self.weight = float(self.total[:, 0].sum())
        self._filled = [each for each in self.classes if len(each.scores)]
        self.lowest = min(float(each.scores[0]) for each in self._filled)
        self.highest = max(float(each.scores[-1]) for each in self._filled)
        self.precision = negatives.scores.dtype.type

    def sums_from(self, positions: Sequence[Any]) -> Floats:
        return np.stack(
            [each.sums_from(at) for each, at in zip(self.classes, positions, strict=True)], axis=-2
        )

    def sums(self, cutoffs: Any, side: Literal["left", "right"] = "left") -> Floats:
        """Sums over the cases at or above each cutoff; with ``side="right"``, strictly above."""
        return self.sums_from([each.position(cutoffs, side) for each in self.classes])

    def share(self, cutoffs: Any, side: Literal["left", "right"] = "left") -> Any:
        return sum(each.weight_from(each.position(cutoffs, side)) for each in self.classes) / self.weight

    def effective_size(self, positive: int) -> float:
        """Kish's effective sample size of one class: ``sum(w) ** 2 / sum(w ** 2)``."""
        return float(self.total[positive, 0] ** 2 / self.classes[positive].squares_from(0))

    def score_at(self, shares: Any) -> Floats:
        """The highest score that flags at least each share of the cases."""
        wanted = np.asarray(shares, dtype=float) * (1 - SLACK)
        if self._falling is not None:
            scores, reached = self._falling
            return np.asarray(scores.take(reached.searchsorted(wanted), mode="clip"))
        best = np.full(wanted.shape, self.lowest)
        # A binary search, which settles several bits of a position at once when it has few to find.
        bits = max((_TRIALS_AT_ONCE // max(wanted.size, 1)).bit_length() - 1, 1)
        for each in self._filled:
            found, last = np.full(wanted.shape, -1), len(each.scores) - 1
            for power in reversed(range(0, len(each.scores).bit_length(), bits)):
                trials = np.minimum(found[..., None] + (np.arange(1, 2**bits) << power), last)
                passed = np.count_nonzero(self.share(each.scores[trials]) >= wanted[..., None], axis=-1)
                found = np.minimum(found + (passed << power), last)
            best = np.maximum(best, np.where(found >= 0, each.scores[found], self.lowest))
        return best

    @cached_property
    def _falling(self) -> tuple[Floats, Floats] | None:
        """Every score from the highest down, with the share that it flags. None where that is a long list."""
        if sum(len(each.scores) for each in self.classes) > _FEW_SCORES:
            return None
        scores = np.sort(np.concatenate([each.scores for each in self.classes]), kind="stable")
        return scores[::-1].astype(float), self.share(scores)[::-1].copy()

    def top(self, shares: Any) -> Floats:
        """Sums over the top shares of the cases. A tied group at the cut counts pro rata."""
        cut = self.score_at(shares)
        above, reached = self.sums(cut, "right"), self.sums(cut)
        return np.asarray(above + self.tied_portion(shares, cut)[..., None, None] * (reached - above))

    def tied_portion(self, shares: Any, cut: Any) -> Floats:
        """How much of the tied group at ``cut`` the top shares take."""
        above = self.share(cut, "right")
        portion = (shares - above) / np.maximum(self.share(cut) - above, 1e-300)
        return np.asarray(np.where(portion > 1 - 1e-9, 1.0, np.maximum(portion, 0.0)))

    def score_for_recall(self, recall: float) -> float:
        """The highest score that catches at least this share of the positives."""
        scores, (_, positions) = self.corners.scores, self.corners.positions
        caught = self.classes[1].weight_from(positions)
        enough = int(np.count_nonzero(caught >= recall * self.total[1, 0] * (1 - SLACK)))
        return float(scores[max(enough - 1, 0)])

    def next_below(self, score: float) -> float | None:
        rests = [each.scores[: each.position(score)] for each in self._filled]
        return max((float(rest[-1]) for rest in rests if len(rest)), default=None)

    def next_above(self, score: float) -> float | None:
        rests = [each.scores[each.position(score, "right") :] for each in self._filled]
        return min((float(rest[0]) for rest in rests if len(rest)), default=None)

    @property
    def has_two_values(self) -> bool:
        return self.next_above(self.lowest) == self.highest

    def round_cutoff(self, lowest: float, highest: float | None = None) -> float:
        """The cutoff with the fewest digits that flags the score ``highest`` and none below ``lowest``."""
        below = self.next_below(lowest)
        return (
            -np.inf
            if below is None
            else roundest(below, lowest if highest is None else highest, self.precision)
        )

    def shortened(self, cutoff: float) -> float:
        """The cutoff to three digits, or to as many more as it takes to flag the same cases."""
        trials = (float(f"{cutoff:.{figures}g}") for figures in range(3, 18))
        return next(trial for trial in trials if self.share(trial) == self.share(cutoff))

    @cached_property
    def corners(self) -> RocCorners:
        negatives, positives = self.classes
        first: Bools = np.ones(len(positives.scores), dtype=bool)
        first[1:] = positives.scores[1:] != positives.scores[:-1]
        scores = positives.scores[first]
        return RocCorners(scores, (negatives.positions(scores), np.flatnonzero(first)))


def roundest(above: float, up_to: float, precision: Callable[[float], Any] = float) -> float:
    """The shortest decimal that is above one score and at most another, compared in their precision.

    >>> roundest(0.99991, 0.99996), roundest(2, 3), roundest(0.187, 0.204)
    (0.99994, 3.0, 0.2)
    """
    above, up_to = float(above), float(up_to)
    middle = above / 2 + up_to / 2
    # A step wider than the gap has at most one multiple inside it, so no shorter decimal is missed.
    coarsest = -math.floor(math.log10(min(up_to - above, 1e300))) - 1
    for places in range(coarsest, coarsest + 4):
        for candidate in (round(middle, places), round(up_to, places)):
            if above < float(precision(candidate)) <= up_to:
                return candidate + 0.0
    return up_to


@lru_cache(maxsize=4096)
def digits(threshold: float) -> float:
    """The number of significant digits, where a final 5 counts half: 0.2 has 1, and 0.25 has 1.5."""
    if not math.isfinite(threshold):
        return 0
    figures = f"{abs(threshold):.14e}".partition("e")[0].replace(".", "").rstrip("0")
    return len(figures) - 0.5 * figures.endswith("5")
