"""The bins into which an engine groups scores. The range is cut into stretches, each with its own step."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.analysis.core.policy import Policy
from reportgen.cases import Floats, Ints


@dataclass(frozen=True)
class Printed:
    """The policies and ranks for which a report prints counts. An engine must count these exactly."""

    policies: Iterable[Policy] = ()
    # Scores, oriented so that high is positive, at which a share of the cases or of the positives is reached.
    ranks: Iterable[float] = ()


# The scale of a stretch in which each distinct score is a bin.
EXACT = 0.0
# The shares of the cases at which a new stretch starts. Each gets its share of the bins, or more in a tail.
_TAIL = np.array([1e-6, 1e-5, 1e-4, 1e-3, 0.003, 0.01, 0.03])
_STRETCHES = np.concatenate([_TAIL, np.arange(0.06, 0.95, 0.08), 1 - _TAIL[::-1]])
_LEAST_SHARE_OF_BINS = 1 / 80
# Scores that differ by more than this factor are binned by their logarithm.
_WIDE = 1000


@dataclass(frozen=True)
class Spans:
    """The bins that an engine found, sorted and disjoint, with their range, rows and share of weight."""

    low: Floats
    high: Floats
    rows: Floats
    share: Floats

    @classmethod
    def of(cls, low: Floats, high: Floats, rows: Floats, weight: Floats) -> tuple[Self, Ints]:
        """Join the ranges that overlap. Also gives the span that each became part of."""
        order = np.argsort(low)
        reach = np.maximum.accumulate(high[order])
        first = np.append(True, low[order][1:] > reach[:-1])[: len(low)]
        code = np.empty(len(low), np.intp)
        code[order] = np.cumsum(first) - 1
        share = np.bincount(code, weight) / (weight.sum() or 1)
        return cls(low[order][first], reach[np.roll(first, -1)], np.bincount(code, rows) + 0.0, share), code

    def blurring(self, score: float) -> int | None:
        """The span at this score, or else the one below it, if it holds several different scores."""
        at = int(np.searchsorted(self.high, score))
        return next((each for each in (at, at - 1) if each >= 0 and self.low[each] < self.high[each]), None)

    def parted_by(self, cutoff: float) -> int | None:
        """The span that has scores on both sides of a cutoff."""
        at = int(np.searchsorted(self.high, cutoff))
        return at if at < len(self.low) and self.low[at] < cutoff else None


def scale_for(low: float, high: float, bins: float) -> float:
    """Bins per unit of score, rounded so that the edges are short decimals.

    A negative result means that many bins per unit of log(score). EXACT means one bin for each score.
    """
    small, large = sorted((abs(low), abs(high)))
    if (low > 0 or high < 0) and large > _WIDE * small:
        return -bins / (math.log(large) - math.log(small))
    if (high - low) / bins <= max(large * 1e-14, 1e-290):
        return EXACT
    power = math.floor(exponent := math.log10(bins) - math.log10(min(high - low, 1e300)))
    return float(f"{(1, 2, 5, 10)[round(3 * (exponent - power))]}e{power}")


@dataclass(frozen=True)
class Grid:
    """``scales[i]`` applies to scores from ``starts[i - 1]`` up. Each of ``cuts`` is also a bin edge."""

    starts: tuple[float, ...] = ()
    scales: tuple[float, ...] = (EXACT,)
    cuts: tuple[float, ...] = ()

    @classmethod
    def of(cls, rough: Spans, bins: int) -> Self:
        """About so many bins of equal weight, and finer ones in both tails."""
        stretch = np.searchsorted(_STRETCHES, np.cumsum(rough.share) - rough.share / 2)
        starts, scales = [], []
        for each in np.unique(stretch):
            inside = np.flatnonzero(stretch == each)
            low, high = float(rough.low[inside[0]]), float(rough.high[inside[-1]])
            starts.append(low)
            scales.append(scale_for(low, high, bins * max(rough.share[inside].sum(), _LEAST_SHARE_OF_BINS)))
        return cls(tuple(starts[1:]), tuple(scales))

    def finer(self, low: float, high: float, scale: float) -> "Grid":
        """A copy that uses ``scale`` for the scores from ``low`` to ``high``, both included."""
        end = math.nextafter(high, math.inf)
        first, last = bisect_left(self.starts, low), bisect_right(self.starts, end)
        return Grid(
            (*self.starts[:first], low, end, *self.starts[last:]),
            (*self.scales[: first + 1], scale, *self.scales[last:]),
            self.cuts,
        )

    def cut_at(self, cutoffs: set[float]) -> "Grid":
        return Grid(self.starts, self.scales, tuple(sorted({*self.cuts, *cutoffs})))
