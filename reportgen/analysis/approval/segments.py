"""The adverse-impact ratio: how often each group gets the favourable result, against the best treated."""

import math
from dataclasses import dataclass

from reportgen.analysis.segments import POOLED, Breakdown
from reportgen.analysis.stats.estimate import Estimate
from reportgen.cases import MISSING_SEGMENT

# A common rule of thumb, and not a legal test.
FOUR_FIFTHS = 0.8


@dataclass(frozen=True)
class Impact:
    # The group with the highest favourable rate, which the others are set against.
    against: str
    rates: dict[str, Estimate]
    ratios: dict[str, Estimate | None]


def adverse_impact(breakdown: Breakdown, flag_is_favourable: bool) -> Impact:
    rates = {
        name: share if flag_is_favourable else Estimate(1 - share.value, 1 - share.high, 1 - share.low)
        for name, each in breakdown.segments.items()
        if (share := each.flagged_share) is not None
    }
    named = [name for name in rates if name not in (POOLED, MISSING_SEGMENT)] or list(rates)
    best = max(named, key=lambda name: round(rates[name].value, 12))
    return Impact(
        best, rates, {name: _ratio(rate, rates[best]) for name, rate in rates.items() if name != best}
    )


def _ratio(top: Estimate, bottom: Estimate) -> Estimate | None:
    """Donner and Zou's interval for a ratio, from the intervals of its two parts."""
    if bottom.value < 1e-12:
        return None
    if top.value < 1e-12:
        return Estimate(0.0, 0.0, top.high / bottom.low)
    down = math.hypot(math.log(top.value / max(top.low, 1e-300)), math.log(bottom.high / bottom.value))
    up = math.hypot(math.log(top.high / top.value), math.log(bottom.value / bottom.low))
    return Estimate(1.0, math.exp(-down), math.exp(up)).times(top.value / bottom.value)
