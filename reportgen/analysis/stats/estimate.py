"""A figure with its interval, and the distributions that intervals need.

Importing ``scipy.special`` would add a tenth to a plain memo's time (docs/speed.md). So it is imported where
it is used, and what every memo needs does without it.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from reportgen.cases import Floats, Ints

NORMAL = NormalDist()
# Sums depend on row order in their last bits. Figures that differ by less than this share are equal.
TOLERANCE = 1e-9


def denoised(values: Any) -> Any:
    """Rounded to about nine digits, so that figures which differ only by rounding error compare as equal."""
    fraction, power = np.frexp(values)
    return np.ldexp(np.rint(fraction * 2**30), power - 30)


@dataclass(frozen=True)
class Estimate:
    """A value and its interval, which is 95% unless said otherwise."""

    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Estimate":
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, low, high)

    def moved_to(self, value: float) -> "Estimate":
        """The same interval around another value."""
        return Estimate(value, value - (self.value - self.low), value + (self.high - self.value))

    def less(self, other: "Estimate") -> "Estimate":
        """The difference from an independent estimate. For two of Wilson's intervals it is Newcombe's."""
        gap = self.value - other.value
        return Estimate(
            gap,
            gap - math.hypot(self.value - self.low, other.high - other.value),
            gap + math.hypot(self.high - self.value, other.value - other.low),
        )

    def complement(self) -> "Estimate":
        """One minus a share."""
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)

    def excludes(self, value: float) -> bool:
        return not self.low <= value <= self.high


def critical_value(level: float = 0.95, groups: float | None = None) -> float:
    """The two-sided quantile: the normal one, or Student's t on ``groups - 1`` degrees of freedom."""
    if groups is None:
        return NORMAL.inv_cdf(0.5 + level / 2)
    from scipy.special import stdtrit

    return float(stdtrit(max(groups - 1, 1), 0.5 + level / 2))


def two_sided_p_value(statistic: float, groups: int | None = None) -> float:
    """The p-value of an estimate over its standard error, by the distribution of ``critical_value``."""
    from scipy.special import ndtr, stdtr

    tail = ndtr(-abs(statistic)) if groups is None else stdtr(max(groups - 1, 1), -abs(statistic))
    return 2 * float(tail)


def kish_size(weights: Floats | Ints) -> float:
    """Kish's effective number of units with these weights. 0 if none weighs anything."""
    squares = float(weights @ weights)
    return float(weights.sum()) ** 2 / squares if squares else 0.0


def wilson(share: float, size: float, z: float = critical_value()) -> Estimate:
    """Wilson's score interval: every ``p`` with ``(share - p) ** 2 <= z ** 2 * p * (1 - p) / size``."""
    share = min(max(share, 0.0), 1.0)
    pull = z * z / size
    centre = (share + pull / 2) / (1 + pull)
    half_width = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return Estimate(
        share, min(share, max(0.0, centre - half_width)), max(share, min(1.0, centre + half_width))
    )


def binomial_cdf(trials: int, chance: float) -> tuple[Floats, Floats]:
    """The counts within eight standard deviations of the mean, and P(X <= count) for each.

    Every memo's recall targets need this, so it sums the ratios of successive terms and not scipy's ``bdtr``.
    """
    if chance <= 0 or chance >= 1:
        return np.array([0.0 if chance <= 0 else float(trials)]), np.ones(1)
    mean = trials * chance
    half_width = 8 * math.sqrt(mean * (1 - chance)) + 12
    first, last = max(0, math.floor(mean - half_width)), min(trials, math.ceil(mean + half_width))
    # Past a million counts, one stands for its neighbours.
    stride = 1 + (last - first) // 10**6
    counts = np.arange(first, last + 1, stride, dtype=float)
    steps = stride * np.log((trials - counts[:-1]) / (counts[:-1] + 1) * chance / (1 - chance))
    log_mass = np.concatenate([[0.0], np.cumsum(steps)])
    cumulative = np.cumsum(np.exp(log_mass - log_mass.max()))
    return counts, cumulative / cumulative[-1]
