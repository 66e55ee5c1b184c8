"""Whether scores can be read as chances, over their whole range."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.bins import Bins
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.stats.bands import Band, equal_widths
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.metrics import around, half_width
from reportgen.analysis.stats.probability_curve import fit_logistic, logit, sigmoid
from reportgen.cases import Floats

# Scores of exactly 0 or 1 have no log odds, so they are moved this far in.
_NEAREST_CERTAINTY = 1e-6
# A ratio or slope this close to 1 is no finding, however much data shows it.
_HARMLESS = 0.1


@dataclass(frozen=True)
class Reliability:
    brier: Estimate
    # The Brier score of giving every case the base rate.
    brier_without_model: float
    observed_over_expected: Estimate | None
    # With the slope held at 1.
    intercept: Estimate
    # None where the scores are constant, or separate the classes.
    slope: Estimate | None
    # Cases scored exactly 0 or 1.
    certain: float
    bins: tuple[Band, ...]

    @property
    def level_is_off(self) -> bool:
        return _is_off(self.observed_over_expected)

    @property
    def slope_is_off(self) -> bool:
        return _is_off(self.slope)


def _is_off(ratio: Estimate | None) -> bool:
    return ratio is not None and ratio.excludes(1) and abs(ratio.value - 1) > _HARMLESS


def reliability(sample: Sample, column: str, seed: int) -> Reliability:
    """Fits are by unpenalised maximum likelihood, with sandwich errors."""
    chances = sample.stated_chance(column, sample.scores(column).astype(float))
    outcome, weights = sample.positive.astype(float), sample.row_weights()
    weights = weights / weights.sum()
    errors = (chances - outcome) ** 2
    brier, observed, expected = (float(weights @ each) for each in (errors, outcome, chances))
    ratio = None
    if expected > 0:
        half = half_width(sample, weights * (outcome / observed - chances / expected))
        ratio = Estimate(1.0, math.exp(-half), math.exp(half)).times(observed / expected)
    certain = (chances == 0) | (chances == 1)
    chances[certain] = chances[certain].clip(_NEAREST_CERTAINTY, 1 - _NEAREST_CERTAINTY)
    log_odds = bulk.column(lambda part: logit(chances[part]), len(chances), float)
    ones = np.ones_like(log_odds)
    negatives, positives = (each.scores for each in sample.table(column).classes)
    overlap = negatives[-1] > positives[0] and positives[-1] > negatives[0]
    centre = float(weights @ log_odds)
    level, line = _rough_fits(Bins.of(sample, column), centre)
    return Reliability(
        brier=around(brier, half_width(sample, weights * (errors - brier)), 0.0, 1.0),
        brier_without_model=observed * (1 - observed),
        observed_over_expected=ratio,
        intercept=_last_coefficient(sample, ones[:, None], log_odds, weights, level),
        slope=_last_coefficient(
            sample, np.stack([ones, log_odds - centre]).T, np.zeros(len(ones)), weights, line
        )
        if overlap
        else None,
        certain=float(certain.sum() if sample.cases.count is None else sample.cases.count @ certain),
        bins=equal_widths(sample, column, seed),
    )


def _rough_fits(bins: Bins, centre: float) -> tuple[Floats, Floats]:
    """Both fits on the bins. Starting from these spares most passes over the rows."""
    assert bins.stated is not None
    log_odds = logit(bins.stated.clip(_NEAREST_CERTAINTY, 1 - _NEAREST_CERTAINTY))
    ones, zeros = np.ones(len(bins)), np.zeros(len(bins))
    designs = np.array([[ones, zeros], [ones, log_odds - centre]]).transpose(0, 2, 1)
    weights = bins.sums[None, ..., 0] / bins.table.weight
    offsets = np.array([[log_odds], [zeros]])
    level, line = fit_logistic(designs, offsets, weights[..., 1], weights.sum(axis=-1), np.zeros(2), 1e-4)[
        :, 0
    ]
    return level[:1], line


def _last_coefficient(
    sample: Sample, design: Floats, offset: Floats, weights: Floats, start: Floats
) -> Estimate:
    cases = weights[None] * len(weights)
    fitted = fit_logistic(
        design[None], offset[None, None], cases * sample.positive, cases, start, tolerance=1e-4
    )[0, 0]
    chances = bulk.column(lambda part: sigmoid(offset[part] + design[part] @ fitted), len(weights), float)

    def curvature(part: slice) -> Floats:
        spread = weights[part] * chances[part] * (1 - chances[part])
        return np.asarray((design[part].T * spread) @ design[part])

    influence = design @ np.linalg.pinv(bulk.total(curvature, len(weights)))[-1]
    influence *= weights
    influence *= sample.positive - chances
    return around(float(fitted[-1]), half_width(sample, influence))
