"""How far scores have moved from a reference: the population stability index (PSI), allowing for size.

PSI is the sum over bins of ``(now - then) * ln(now / then)``. With no drift and ``n`` and ``m`` cases it is
about ``1/n + 1/m`` times a chi-squared variable with one degree of freedom fewer than there are bins
(Yurdakul and Naranjo, 2020). With drift that variable is non-central, and its root is close to normal.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.policy import in_precision
from reportgen.analysis.stats.estimate import Estimate, critical_value
from reportgen.cases import Cases, Floats, Ints

BINS = 10
# By a common rule of thumb, a PSI below this is a small shift.
SMALL_SHIFT = 0.1
# A score that this share of the earlier cases have can get a bin to itself.
_LARGE_TIE = 0.05
# It does once this many cases lie on each side of the new edge. Fewer would upset the chi-squared law.
_FEWEST_BESIDE = 5
# Scores this close, relatively, are one score written in two precisions.
_SAME_SCORE = 1e-6
# As near as a float32 comes to zero, in round figures.
_NEXT_TO_ZERO = 1e-37


@dataclass(frozen=True)
class Quantiles:
    """Scores in rising order. Shares are rounded, so that equal ones are equal on every machine."""

    ordered: Floats
    # The weight up to and with each of them. None where all weigh the same.
    running: Floats | None

    @classmethod
    def of(cls, cases: Cases, column: str, weights: Floats | None = None) -> Self:
        """``weights`` replaces each row's weight times count."""
        scores, weights = cases.scores[column], cases.row_weights() if weights is None else weights
        if weights is None or weights.min() == weights.max():
            return cls(np.sort(scores), None)
        order, ordered = bulk.sort_with_order(scores)
        return cls(ordered, bulk.take(weights, order).cumsum())

    def at(self, shares: Sequence[float]) -> list[float]:
        """For each share, the lowest score that has that share of the cases at or below it."""
        positions = range(len(self.ordered))
        return [float(self.ordered[bisect_left(positions, each, key=self._reached)]) for each in shares]

    def edges(self, bins: int = BINS) -> tuple[float, ...]:
        """The inner edges of bins whose shares are as equal as ties allow."""
        found = set()
        shares = [step / bins + 1e-11 for step in range(1, bins)]
        for share, score in zip(shares, self.at(shares), strict=True):
            start, stop = self._span(score)
            # The edge goes to whichever end of this tie is nearer to the share, but never outside the scores.
            is_nearer_start = share <= (self._reached(start - 1) + self._reached(stop - 1)) / 2
            edge = start if stop == len(self.ordered) or (start and is_nearer_start) else stop
            if edge:
                found.add(float(self.ordered[edge]))
        return tuple(sorted(found))

    def around_ties(self) -> list[float]:
        """Edges just below and just above each large tie."""
        # Every large tie holds one of these.
        spans = {
            score: self._span(score)
            for score in self.at(np.arange(_LARGE_TIE / 4, 1, _LARGE_TIE / 2).tolist())
        }
        ties = np.array(
            [
                score
                for score, (start, stop) in spans.items()
                if self._reached(stop - 1) - self._reached(start - 1) > _LARGE_TIE - 1e-9
            ]
        )
        margins = np.maximum(_SAME_SCORE * np.abs(ties), _NEXT_TO_ZERO)
        return [*(ties - margins).tolist(), *(ties + margins).tolist()]

    def _span(self, score: float) -> tuple[int, int]:
        """Where a score's ties start and stop."""
        exact = in_precision(score, self.ordered)
        return int(self.ordered.searchsorted(exact)), int(self.ordered.searchsorted(exact, "right"))

    def _reached(self, position: int) -> float:
        """The share of the cases up to and with a position, which may be -1."""
        if self.running is None or position < 0:
            share = (position + 1) / len(self.ordered)
        else:
            share = float(self.running[position] / self.running[-1])
        return round(share * 1e10) / 1e10


@dataclass(frozen=True)
class BinnedScores:
    """Scores in bins. Bin ``i`` holds those from ``edges[i - 1]`` up to, but not at, ``edges[i]``."""

    edges: tuple[float, ...]
    shares: tuple[float, ...]
    # The effective sample size, allowing for weights and groups.
    size: float

    @classmethod
    def over(cls, edges: tuple[float, ...], cases: Cases, column: str, weights: Floats | None = None) -> Self:
        scores, weights = cases.scores[column], cases.row_weights() if weights is None else weights
        code, bins = bulk.digitize(in_precision(edges, scores), scores), len(edges) + 1
        (sums,) = bulk.tally(code.__getitem__, bins, [weights], len(code))
        total = float(sums.sum())
        shares, size = sums / total, total
        if weights is not None:
            size = total**2 / float((weights**2 / (1 if cases.count is None else cases.count)).sum())
        if cases.group is not None and np.count_nonzero(sums) > 1:
            size = min(size, _clustered_size(cases.group, code, weights, shares))
        return cls(edges, tuple(shares.tolist()), size)


@dataclass(frozen=True)
class Drift:
    psi: Estimate
    # What sampling alone gives at these sizes, on average.
    expected_by_chance: float
    # The chance of a PSI this large if nothing has moved.
    p_value: float
    reference: BinnedScores
    current: BinnedScores

    @property
    def is_notable(self) -> bool:
        return self.psi.value >= SMALL_SHIFT and self.p_value < 0.05


def drift(
    earlier: Cases,
    later: Cases,
    column: str,
    *,
    weights: tuple[Floats | None, Floats | None] = (None, None),
    bins: int = BINS,
    placed_by: Cases | None = None,
) -> Drift | None:
    """The PSI from ``earlier`` to ``later``. None if there are no later cases, or all share one score.

    ``weights`` replaces each side's weight times count. The bins are quantiles of ``placed_by``, or else
    of ``earlier``.
    """
    if not len(later):
        return None

    def binned_sides(edges: tuple[float, ...]) -> list[BinnedScores]:
        sides = zip((earlier, later), weights, strict=True)
        return [BinnedScores.over(edges, cases, column, own) for cases, own in sides]

    quantiles = (
        Quantiles.of(earlier, column, weights[0]) if placed_by is None else Quantiles.of(placed_by, column)
    )
    edges = quantiles.edges(bins)
    if around := quantiles.around_ties():
        edges = _with_ties_apart(edges, *binned_sides(tuple(sorted({*edges, *around}))))
    return _between(*binned_sides(edges)) if edges else None


def drift_of_codes(sides: Sequence[tuple[Cases, Ints, Floats | None]]) -> Drift | None:
    """The PSI over categories, from the earlier and the later cases with their codes and weights.

    Categories that are empty on both sides are left out. None if only one is left.
    """
    present = np.union1d(*(np.flatnonzero(np.bincount(codes)) for _, codes, _ in sides))
    edges = tuple(present[1:].astype(float).tolist())
    binned = (
        BinnedScores.over(edges, replace(cases, scores={"": codes.astype(np.float32)}), "", weights)
        for cases, codes, weights in sides
    )
    return _between(*binned) if edges else None


def _with_ties_apart(edges: tuple[float, ...], then: BinnedScores, now: BinnedScores) -> tuple[float, ...]:
    """``edges``, and those of the finer binnings that separate a tie from the rest of its bin.

    Without them, cases could leave a tie for scores that no earlier case had, and stay in the same bin.
    """
    cases = np.maximum(then.shares, now.shares) * min(then.size, now.size) * (1 + 1e-9)
    fixed = [at for at, edge in enumerate(then.edges) if edge in edges]
    kept, start = [], 0
    for at, edge in enumerate(then.edges):
        end = 1 + next((each for each in fixed if each > at), len(then.edges))
        if at in fixed or min(cases[start : at + 1].sum(), cases[at + 1 : end].sum()) >= _FEWEST_BESIDE:
            kept.append(edge)
            start = at + 1
    return tuple(kept)


def _between(reference: BinnedScores, current: BinnedScores) -> Drift:
    from scipy.special import chdtrc

    then, now = _without_zeros(reference), _without_zeros(current)
    logs = np.log(now / then)
    psi, freedom = float((now - then) @ logs), len(reference.edges)
    unit = 1 / reference.size + 1 / current.size
    # A large drift varies more than the chi-squared law says, so the delta method may widen the interval.
    variance = _variance(logs - then / now, now) / current.size
    variance += _variance(-logs - now / then, then) / reference.size
    half_width = critical_value() * math.sqrt(max(unit, variance / (4 * psi) if psi > 1e-12 else 0.0))
    bias, root = (freedom - 1) * unit, math.sqrt(psi)
    low = max(max(root - half_width, 0.0) ** 2 - bias, 0.0)
    high = max((root + half_width) ** 2 - bias, psi + half_width**2)
    p_value = float(chdtrc(freedom, max(psi, 0.0) / unit))
    return Drift(Estimate(psi, low, high), freedom * unit, p_value, reference, current)


def _clustered_size(group: Ints, code: Ints, weights: Floats | None, shares: Floats) -> float:
    """The effective sample size under groups: the size over Rao and Scott's mean design effect."""
    by_group, filled = np.bincount(group, weights), np.flatnonzero(shares)
    chi_squared = 0.0
    for each in filled:
        inside = np.bincount(group, (code == each) * (1.0 if weights is None else weights))
        chi_squared += float(np.square(inside - shares[each] * by_group).sum() / shares[each])
    groups = int(np.count_nonzero(by_group))
    size = (len(filled) - 1) * float(by_group.sum()) ** 2 / max(chi_squared, 1e-100)
    return max(size * (groups - 1) / groups, 1.0)


def _without_zeros(binned: BinnedScores) -> Floats:
    """An empty bin would make the PSI infinite. Then every bin gets half a case more."""
    shares = np.array(binned.shares)
    return shares if shares.all() else (shares * binned.size + 0.5) / (binned.size + len(shares) / 2)


def _variance(values: Floats, shares: Floats) -> float:
    return float(shares @ (values - shares @ values) ** 2)
