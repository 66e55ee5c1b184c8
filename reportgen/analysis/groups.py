"""How the groups of one segment column are treated: errors, calibration, and the adverse-impact ratio."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, get_args

import numpy as np

from reportgen.analysis.core.sample import Sample
from reportgen.analysis.segments import POOLED, Breakdown, pool_tiny
from reportgen.analysis.stats.bands import stated_sums
from reportgen.analysis.stats.estimate import Estimate, critical_value, denoised
from reportgen.cases import MISSING_SEGMENT, Floats
from reportgen.settings.approval import Approval

# A common rule of thumb, and not a legal test.
FOUR_FIFTHS = 0.8
# A group with fewer cases, or a smaller share of them, is the reference only where the user names it.
_FEWEST_CASES, _LEAST_SHARE = 50, 0.02
# Two figures that differ by less than this share of the larger are no finding, however much data shows it.
_HARMLESS = 0.1

GroupMeasure = Literal["false_alarm_rate", "miss_rate", "observed_over_expected"]
# By measure. One that needs a policy or probabilities is left out without them; None is not defined.
GroupFigures = dict[GroupMeasure, Estimate | None]


@dataclass(frozen=True)
class Impact:
    # The group that the others are set against.
    against: str
    rates: dict[str, Estimate]
    ratios: dict[str, Estimate | None]


@dataclass(frozen=True)
class ClearGap:
    measure: GroupMeasure
    higher: str
    lower: str
    gap: Estimate


@dataclass(frozen=True)
class Groups:
    reference: str
    figures: dict[str, GroupFigures]
    # Each other group's figures, less the reference's.
    gaps: dict[str, GroupFigures]
    # For each measure that has one, the gap between any two groups that is surely the widest.
    clear_gaps: tuple[ClearGap, ...]


def _candidates(breakdown: Breakdown) -> list[str]:
    """The groups that may be the reference, the largest first."""
    groups = breakdown.segments
    named = [name for name in groups if name not in (POOLED, MISSING_SEGMENT)] or list(groups)
    large = (name for name in named if groups[name].rows >= _FEWEST_CASES)
    return [name for name in large if denoised(groups[name].share) >= denoised(_LEAST_SHARE)] or named


def adverse_impacts(breakdowns: Mapping[str, Breakdown], asked: Approval) -> dict[str, Impact]:
    """For each column that ``adverse_impact`` names."""
    return {
        column: adverse_impact(breakdowns[column], asked.favourable == "flagged", asked.reference_of(column))
        for column in asked.adverse_impact
        if column in breakdowns
    }


def adverse_impact(breakdown: Breakdown, flag_is_favourable: bool, reference: str | None = None) -> Impact:
    """Against ``reference``, or else the group with the highest favourable rate that is not tiny."""
    rates = {
        name: share if flag_is_favourable else share.complement()
        for name, each in breakdown.segments.items()
        if (share := each.flagged_share) is not None
    }
    best = reference or max(_candidates(breakdown), key=lambda name: round(rates[name].value, 12))
    ratios = {name: _ratio(rate, rates.get(best)) for name, rate in rates.items() if name != best}
    return Impact(best, rates, ratios)


def _ratio(top: Estimate, bottom: Estimate | None) -> Estimate | None:
    """Donner and Zou's interval for a ratio, from the intervals of its two parts."""
    if bottom is None or bottom.value < 1e-12:
        return None
    if top.value < 1e-12:
        return Estimate(0.0, 0.0, top.high / bottom.low)
    down = math.hypot(math.log(top.value / max(top.low, 1e-300)), math.log(bottom.high / bottom.value))
    up = math.hypot(math.log(top.high / top.value), math.log(bottom.value / bottom.low))
    return Estimate(1.0, math.exp(-down), math.exp(up)).times(top.value / bottom.value)


def compare_groups(
    sample: Sample, segment: str, column: str, breakdown: Breakdown, reference: str | None, has_policy: bool
) -> Groups:
    """``column`` holds the scores. Without a ``reference``, the largest group is taken."""
    expected = _expected_rates(sample, segment, column) if sample.is_probability(column) else None
    figures: dict[str, GroupFigures] = {}
    for at, (name, each) in enumerate(breakdown.segments.items()):
        own = figures[name] = {}
        if has_policy:
            own["false_alarm_rate"] = each.false_alarm_rate
            own["miss_rate"] = each.recall and each.recall.complement()
        if expected is not None:
            rate, observed = float(expected[at]), each.base_rate
            own["observed_over_expected"] = observed.times(1 / rate) if observed and rate > 1e-12 else None
    reference = reference or _candidates(breakdown)[0]
    gaps: dict[str, GroupFigures] = {
        name: {
            key: mine and (base := figures[reference][key]) and mine.less(base) for key, mine in own.items()
        }
        for name, own in figures.items()
        if name != reference
    }
    return Groups(reference, figures, gaps, _clear_gaps(figures, len(sample.cases.segments)))


def _expected_rates(sample: Sample, segment: str, column: str) -> Floats:
    """The mean stated chance in each group."""
    codes = pool_tiny(sample, segment)[0].codes
    return np.asarray(stated_sums(sample, column, codes) / np.bincount(codes, sample.weights))


def _clear_gaps(figures: Mapping[str, GroupFigures], columns: int) -> tuple[ClearGap, ...]:
    """Every pair is tested, with Bonferroni's correction for the pairs, the measures and the columns."""
    tests = math.comb(len(figures), 2) * len(next(iter(figures.values()))) * columns
    stretch = critical_value(1 - 0.05 / max(tests, 1)) / critical_value()
    found = []
    for measure in get_args(GroupMeasure):
        known = [(name, each) for name, own in figures.items() if (each := own.get(measure))]
        known.sort(key=lambda pair: -denoised(pair[1].value))
        margins = {}
        for (higher, top), (lower, bottom) in combinations(known, 2):
            gap = top.less(bottom)
            if denoised(gap.value) > denoised(_HARMLESS * top.value):
                margin = gap.value - stretch * (gap.value - gap.low)
                margins[ClearGap(measure, higher, lower, gap)] = denoised(margin)
        if max(margins.values(), default=0) > 0:
            found.append(max(margins, key=margins.__getitem__))
    return tuple(found)
