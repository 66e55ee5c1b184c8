"""Which outcomes are in, and whether they can stand for the cases that have none."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.analysis.core.policy import Policy, oriented
from reportgen.cases import UNKNOWN, Bools, Cases, Floats, Ints
from reportgen.settings.data import Direction

OutcomeState = Literal["known", "audited", "flagged_only", "approved_only", "missing", "immature", "no_cases"]

_LEAST_COVERED, _MOST_UNSEEN = 0.2, 0.05
# Outcomes are late below this share of the usual coverage.
_OF_USUAL = 0.75
# A band of scores is passed over below this share of the coverage elsewhere. An audit's is noisier.
_OF_THE_BEST, _OF_AN_AUDIT = 0.5, 0.25
# Bands: the lower and upper half of the scores that were left alone, then of those flagged.
_LEFT_ALONE, _FLAGGED = slice(0, 2), slice(2, 4)


@dataclass(frozen=True)
class Coverage:
    outcomes: OutcomeState
    # The share with an outcome, among the flagged cases or among all, whichever is higher.
    share: float
    # The cases that figures may be counted on, weighted to stand for those without an outcome.
    cases: Cases | None = None


def has_audit_weights(cases: Cases, flagged: Bools) -> bool:
    """Whether unflagged cases with an outcome carry the weight of those that are listed without one.

    Then each row is one case of the workload, and the weights count only for outcomes.
    """
    known = cases.outcome != UNKNOWN
    audited, passed_over = known & ~flagged, ~known & ~flagged
    if cases.weight is None or not audited.any() or not passed_over.any():
        return False
    count = np.ones(len(cases)) if cases.count is None else cases.count
    stands_for = float(cases.weight[audited] @ count[audited])
    others = min(_median(cases.weight, cases.count, rows) for rows in (flagged, passed_over) if rows.any())
    return bool(stands_for > 1.2 * others * count[audited].sum() and stands_for < 3 * count[~flagged].sum())


def cover(
    cases: Cases, flagged: Bools, column: str, direction: Direction, audit: bool, usual: float | None
) -> Coverage:
    """For one matured period. ``usual`` is the coverage of earlier ones."""
    known = cases.outcome != UNKNOWN
    if known.all():
        return Coverage("known", 1.0, cases)
    scores = oriented(cases.scores[column], direction)
    band = _bands(scores, flagged, cases.count)
    count = np.ones(len(cases)) if cases.count is None else cases.count
    weight = np.ones(len(cases)) if cases.weight is None else cases.weight
    if audit:
        # An audit is a random pick, and too small to split.
        band[~flagged] = 0
    seen, whole, covered = (
        np.bincount(band, each, 4).astype(float)
        for each in (count, count if audit else count * weight, count * weight * known)
    )
    sides = [side for side in (_FLAGGED, slice(None)) if whole[side].any()]
    share, size = max((min(covered[side].sum() / whole[side].sum(), 1.0), seen[side].sum()) for side in sides)
    thin = covered < share * whole * [_OF_AN_AUDIT if audit else _OF_THE_BEST, *[_OF_THE_BEST] * 3]
    least = _LEAST_COVERED if usual is None else max(_LEAST_COVERED, _OF_USUAL * usual - 1 / math.sqrt(size))
    # Where only catches are written down, a blank is not a case like the others.
    one_sided = share < 0.9 and count[known].sum() >= 10 and bool(cases.outcome[known].all())
    if not flagged.any() and share < least:
        return Coverage("flagged_only", share)
    # Among a handful of flagged cases, a gap may be luck.
    if share < least or one_sided or (thin & (seen * share >= 10))[_FLAGGED].any():
        return Coverage("missing", share)
    # Outcomes that stop short of the threshold show that a stricter one was in use.
    unseen = count[flagged & (scores < scores[known & flagged].min(initial=np.inf))].sum()
    if unseen * share >= 10 and unseen > _MOST_UNSEEN * count[flagged].sum():
        return Coverage("missing", share)
    factors = _factors(whole, covered)
    outcomes: OutcomeState = "flagged_only" if thin[_LEFT_ALONE].any() else "audited" if audit else "known"
    rows = known & flagged if outcomes == "flagged_only" else known
    if flagged.any() and not covered[_FLAGGED].any():
        return Coverage("missing", share)
    if not rows.any():
        return Coverage(outcomes, share)
    return Coverage(outcomes, share, replace(cases, weight=weight * factors[band]).take(rows))


def cover_approved(cases: Cases, declined: Bools, usual: float | None) -> Coverage | None:
    """For a lender, whose declined applications have no outcome. None where many of them do have one."""
    known = cases.outcome != UNKNOWN
    count = np.ones(len(cases)) if cases.count is None else cases.count
    if declined.all() or count[known & declined].sum() >= _LEAST_COVERED * count[declined].sum():
        return None
    share = float(count[known & ~declined].sum() / count[~declined].sum())
    if share < max(_LEAST_COVERED, _OF_USUAL * (usual or 0.0) - 1 / math.sqrt(count[~declined].sum())):
        return Coverage("missing", share)
    return Coverage("approved_only", share, cases.take(known & ~declined))


def cover_each_action(coverage: Coverage, cases: Cases, policy: Policy) -> Coverage:
    """With three or more actions, the outcomes of one cannot stand for those that another lacks."""
    if coverage.cases is None or coverage.cases is cases:
        return coverage
    assignment = policy.assign(cases)
    tiers, counted = len(assignment.chances), policy.assign(coverage.cases).tier

    def by_tier(tier: Ints, *factors: Floats | None) -> Floats:
        weights = np.prod([np.ones(len(tier)), *(each for each in factors if each is not None)], axis=0)
        return np.bincount(tier, weights, tiers)[1:].astype(float)

    whole, seen = by_tier(assignment.tier, cases.count), by_tier(counted, coverage.cases.count)
    if ((seen < _OF_THE_BEST * coverage.share * whole) & (whole * coverage.share >= 10)).any():
        return Coverage("missing", coverage.share)
    weighed = by_tier(counted, coverage.cases.count, coverage.cases.weight)
    wanted = by_tier(assignment.tier, cases.count, cases.weight) * (weighed > 0)
    factors = np.divide(
        wanted * weighed.sum(), weighed * wanted.sum(), out=np.ones(tiers - 1), where=weighed > 0
    )
    assert coverage.cases.weight is not None
    return replace(
        coverage,
        cases=replace(coverage.cases, weight=coverage.cases.weight * np.append(1.0, factors)[counted]),
    )


def _median(values: Floats, count: Floats | None, rows: Bools) -> float:
    weights = None if count is None else count[rows]
    return float(np.quantile(values[rows], 0.5, weights=weights, method="inverted_cdf"))


def _bands(scores: Floats, flagged: Bools, count: Floats | None) -> Ints:
    band = 2 * flagged.astype(np.int8)
    for side in (flagged, ~flagged):
        if side.any():
            band += side & (scores > _median(scores, count, side))
    return band


def _factors(whole: Floats, covered: Floats) -> Floats:
    """What makes each band's outcomes weigh as much as the band. One with none leans on its neighbour."""
    factors = np.divide(whole, covered, out=np.zeros(4), where=covered > 0)
    for side in (_LEFT_ALONE, _FLAGGED):
        if covered[side].any():
            factors[side] *= whole[side].sum() / (factors[side] @ covered[side])
    return factors
