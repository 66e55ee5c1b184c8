"""Three figures of each period, and the test of whether one of them has moved to a new level."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.stats.estimate import critical_value, denoised
from reportgen.analysis.time.ledger import Ledger
from reportgen.cases import Floats, Ints

Figure = Literal["ranking", "base_rate", "scores"]

# The chance that one fixed comparison errs. Many dates are tried, on three figures.
_FALSE_CLAIMS = 0.0004
# A gradual change must explain this much more than a sudden one, in units of chi-squared.
_GRADUAL = 5.0
# How many periods the assumed movement between periods counts for.
_PERIODS_ASSUMED = 3
_MOST_PERSISTENCE = 0.95
# A cycle that explains all but this much of what a shift does is taken for a season.
_CYCLE, _FEWEST_FOR_CYCLE = 2.0, 8


@dataclass(frozen=True)
class Series:
    """A figure by period, on a scale where its sampling variance hardly depends on its level."""

    levels: Floats
    variances: Floats
    # The standard deviation between ordinary periods, until the data shows it.
    movement: float
    # The least shift that is worth leaving data out for.
    material: float
    # Each period's first day, for a figure that may have seasons, which are no change.
    days: Ints | None = None

    def mean(self, part: slice) -> float:
        return float(np.average(self.levels[part], weights=1 / (self.variances[part] + self.movement**2)))


def _mid_ranks(weights: Floats) -> Floats:
    """For each band, the share of the weight below it, and half of its own."""
    total = np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)
    return np.asarray((weights.cumsum(axis=-1) - weights / 2) / total)


def auc(ledger: Ledger) -> Floats:
    """By entry; 0 where a class is missing."""
    negatives, positives = ledger.weights[..., 0], ledger.weights[..., 1]
    return np.asarray((positives * _mid_ranks(negatives)).sum(axis=-1) / positives.sum(axis=-1).clip(1e-300))


def _spread(values: Floats, weights: Floats) -> float:
    return float(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))


def series_of(ledger: Ledger) -> dict[Figure, Series]:
    by_class, pooled = ledger.by_class, ledger.weights.sum(axis=0)
    cases, share = by_class.sum(axis=1), float(pooled[:, 1].sum() / pooled.sum())
    # How many equally weighted cases tell as much as each period's.
    sizes = by_class**2 / ledger.squares.clip(1e-300)
    spreads = [_spread(_mid_ranks(pooled[:, 1 - each]), pooled[:, each]) for each in (0, 1)]
    # A rare class is a poor guide to its own spread, which is 1/12 in a model that has stopped working.
    ranking = ((np.array(spreads) + 0.1 / 12) / sizes.clip(1e-9)).sum(axis=1)
    typical = ledger.squares.sum(axis=0) / pooled.sum(axis=0)
    size = cases / ((1 - share) * typical[1] + share * typical[0])
    slope = np.sqrt(share * (1 - share)) / 2
    ranks = _mid_ranks(pooled.sum(axis=1))
    rank_spread = _spread(ranks, pooled.sum(axis=1)) + 1e-9
    return {
        "ranking": Series(auc(ledger), ranking, 0.008, 0.04),
        "base_rate": Series(
            np.arcsin(np.sqrt((by_class[:, 1] / cases * size + 3 / 8) / (size + 3 / 4))),
            1 / (4 * size + 2),
            0.06 * slope,
            0.33 * slope,
            ledger.days,
        ),
        "scores": Series(
            ledger.weights.sum(axis=2) @ ranks / cases,
            rank_spread * ledger.squares.sum(axis=1) / cases**2,
            0.012,
            0.08,
            ledger.days,
        ),
    }


@dataclass(frozen=True)
class Shift:
    """A level that holds until period ``start``, and moves evenly to a new one, reached in ``settled``."""

    start: int
    settled: int
    size: float
    # The size in standard errors.
    strength: float

    @property
    def gradual(self) -> bool:
        return self.settled > self.start


def _best_path(levels: Floats, weights: Floats) -> tuple[Shift, Floats]:
    """The step or ramp that fits best by least squares, and what it leaves unexplained."""
    starts, ends = (each + 1 for each in np.triu_indices(len(levels) - 1))
    paths = ((np.arange(len(levels)) - starts[:, None] + 1) / (ends - starts + 1)[:, None]).clip(0, 1)
    paths -= (paths @ weights / weights.sum())[:, None]
    information = paths**2 @ weights
    sizes = paths @ (weights * levels) / information
    explained = sizes**2 * information
    # A ramp that is said to have stopped has one more thing to prove than one that goes on.
    cost = _GRADUAL * (ends > starts) * np.where(ends < len(levels) - 1, 1.6, 0.4)
    best = int(denoised(explained - cost).argmax())
    left = levels - np.average(levels, weights=weights) - sizes[best] * paths[best]
    return Shift(int(starts[best]), int(ends[best]), float(sizes[best]), float(explained[best] ** 0.5)), left


def _between_periods(series: Series, left: Floats) -> float:
    """The variance beyond that of sampling. Medians of differences are not misled by another change."""
    scale = series.variances + series.movement**2
    jumps = np.diff(left) ** 2 / (scale[1:] + scale[:-1])
    freedom = max(len(left) - 2, 0)
    # The mean of a chi-squared variable that is cut off at 6 is 0.975.
    excess = np.minimum(jumps, 6 * max(float(np.median(jumps)) / 0.455, 1)).mean() / 0.975
    seen = max(excess * float(np.median(scale)) - float(np.median(series.variances)), 0.0)
    return float((freedom * seen + _PERIODS_ASSUMED * series.movement**2) / (freedom + _PERIODS_ASSUMED))


def _persistence(left: Floats, weights: Floats) -> float:
    """How many times the variance of a long mean exceeds what independent periods would give."""
    scaled = left * np.sqrt(weights)
    variance = float(scaled @ scaled)
    lagged = float(np.clip(scaled[1:] @ scaled[:-1] / max(variance, 1e-300), 0, _MOST_PERSISTENCE))
    return max(variance / max(len(left) - 2, 1) * (1 + lagged) / (1 - lagged), 1.0)


def _has_been_there(series: Series, shift: Shift) -> bool:
    """Whether a stretch before the shift was as near the new level, as last year's season is."""
    width = min(max(len(series.levels) - shift.settled, 3), max(shift.start // 4, 3))
    old = series.mean(slice(shift.start))
    reached = [
        (series.mean(slice(at, at + width)) - old) / shift.size for at in range(shift.start - width + 1)
    ]
    return max(reached, default=0.0) > 0.7


def _left_by_cycle(series: Series, weights: Floats) -> float:
    """The chi-squared that the best sine wave leaves, of those that the data holds about once or more."""
    if series.days is None or len(series.days) < _FEWEST_FOR_CYCLE:
        return np.inf
    time = (series.days - series.days[0]) / (series.days[-1] - series.days[0])
    angles = 2 * np.pi * np.arange(0.8, len(time) / 6, 0.05)[:, None] * time
    waves = (
        np.stack([np.ones_like(angles), np.sin(angles), np.cos(angles)], axis=-1) * weights[:, None] ** 0.5
    )
    scaled = series.levels * weights**0.5
    explained = ((scaled @ np.linalg.qr(waves)[0]) ** 2).sum(axis=-1)
    return float(scaled @ scaled - explained.max())


def find_shift(series: Series) -> Shift | None:
    """A shift that is both too large for luck and large enough to matter."""
    periods = len(series.levels)
    if periods < 2:
        return None
    _, left = _best_path(series.levels, 1 / (series.variances + series.movement**2))
    between = _between_periods(series, left)
    weights = 1 / (series.variances + between)
    shift, left = _best_path(series.levels, weights)
    # The sampling variance is known, so the doubt is only over the part that the periods estimate.
    freedom = (periods + 2 * _PERIODS_ASSUMED) * (1 + float(np.median(series.variances)) / between)
    needed = critical_value(1 - _FALSE_CLAIMS, round(min(freedom, 1e6)))
    if series.days is not None:
        needed *= _persistence(left, weights) ** 0.5
    if shift.strength < needed or abs(shift.size) < series.material:
        return None
    if series.days is None:
        return shift
    is_season = _has_been_there(series, shift) or _left_by_cycle(series, weights) < weights @ left**2 + _CYCLE
    return None if is_season else shift
