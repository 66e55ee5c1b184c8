"""Whether a figure lies outside what luck and the ordinary movement between periods explain.

Figures are compared on a scale where the sampling variance does not depend on the level: the root of a
count, and the arcsine of the root of a share.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.stats.estimate import Estimate, critical_value, denoised
from reportgen.analysis.summary.figures import Share

# How often each check may fire on stable data. About ten overlapping checks share 5%.
FALSE_ALARMS = 0.004
# The relative movement between periods that is assumed until history shows it, and how many periods
# that assumption counts for.
_ASSUMED_MOVEMENT, _PERIODS_ASSUMED = 0.1, 3
# With fewer degrees of freedom than this, a short history would excuse even a halving.
_LEAST_FREEDOM = 9
_OUTLIER = 4.0


@dataclass(frozen=True)
class Stabilised:
    level: float
    variance: float
    # How far the level moves when the figure changes by a small fraction, over that fraction.
    slope: float

    @classmethod
    def of_count(cls, count: float, clump: float, days: float = 1.0) -> "Stabilised":
        level = math.sqrt((count + 3 / 8 * clump) / days)
        return cls(level, clump / days / 4, level / 2)

    @classmethod
    def of_share(cls, share: Share, less: float = 0.0) -> "Stabilised":
        """With ``less``, of how far the share lies above that one."""
        # Anscombe's correction keeps the variance right where there are few events.
        value = (share.value * share.size + 3 / 8) / (share.size + 3 / 4)
        level = math.asin(math.sqrt(value)) - math.asin(math.sqrt(less))
        return cls(level, 1 / (4 * share.size + 2), math.sqrt(value * (1 - value)) / 2)


def typical(readings: Sequence[Stabilised]) -> list[int]:
    """The positions of all but the few wildest, such as a holiday or an outage, which would hide the next."""
    levels = np.array([each.level for each in readings])
    if len(levels) < 5:
        return list(range(len(levels)))
    distance = np.abs(levels - np.median(levels))
    spread = np.maximum(1.48 * np.median(distance), np.sqrt([each.variance for each in readings]))
    wildest = np.argsort(-denoised(distance / spread), kind="stable")[: 1 + len(levels) // 10]
    return [at for at in range(len(levels)) if at not in wildest or distance[at] < _OUTLIER * spread[at]]


def movement(earlier: Sequence[Stabilised], slope: float) -> float:
    """The variance between periods beyond that of sampling."""
    freedom = max(len(earlier) - 1, 0)
    beyond_luck = 0.0
    if freedom:
        levels, variances = np.array([(each.level, each.variance) for each in earlier]).T
        beyond_luck = max(float(levels.var(ddof=1) - variances.mean()), 0.0)
    assumed = (_ASSUMED_MOVEMENT * slope) ** 2
    return (freedom * beyond_luck + _PERIODS_ASSUMED * assumed) / (freedom + _PERIODS_ASSUMED)


def is_unusual(now: Stabilised, earlier: Sequence[Stabilised]) -> bool:
    """Whether it falls outside Student's prediction interval from the earlier periods."""
    earlier = [earlier[at] for at in typical(earlier)]
    if not earlier:
        return False
    between = movement(earlier, float(np.median([each.slope for each in earlier])))
    weights = np.array([1 / (each.variance + between) for each in earlier])
    usual = float(weights @ [each.level for each in earlier] / weights.sum())
    variance = now.variance + between + 1 / float(weights.sum())
    # The sampling variance is known, so the doubt is only over the part that history estimates.
    freedom = max(len(earlier) - 1 + _PERIODS_ASSUMED, _LEAST_FREEDOM) * (1 + now.variance / between)
    reach = critical_value(1 - FALSE_ALARMS, 1 + round(min(freedom, 1e6))) * math.sqrt(variance)
    return abs(now.level - usual) > reach


def is_clearly_above(now: Stabilised, limit: Stabilised, earlier: Sequence[Stabilised]) -> bool:
    """For a limit that is meant to hold on average. Wild periods are no excuse for passing it."""
    between = min(movement(earlier, limit.slope), (1.5 * _ASSUMED_MOVEMENT * limit.slope) ** 2)
    return now.level - limit.level > critical_value(1 - 2 * FALSE_ALARMS) * math.sqrt(now.variance + between)


def widened(estimate: Estimate, checks: int = 1) -> Estimate:
    """A 95% interval, stretched until one side of it errs as seldom as this many checks together may."""
    factor = critical_value(1 - 2 * FALSE_ALARMS / checks) / critical_value()
    value = estimate.value
    return Estimate(value, value - factor * (value - estimate.low), value + factor * (estimate.high - value))
