"""Whether scores can be read as chances, over their whole range."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.bins import Bins
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import ScoreTable
from reportgen.analysis.stats.bands import Band, equal_widths
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.influence import ByPosition, half_width, weighted_sums
from reportgen.analysis.stats.metrics import around, brier_score, stated_chances
from reportgen.analysis.stats.probability_curve import fit_logistic, logit, newton, sigmoid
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
    table, chances, brier = sample.table(column), stated_chances(sample, column), brier_score(sample, column)
    weight, (negatives, positives) = table.weight, (each.scores for each in table.classes)
    observed, expected = float(table.total[1, 0]), float(weighted_sums(table, chances).sum())
    ratio = None
    if expected > 0:
        half = half_width(sample, table, lambda own, part: own / observed - chances(own, part) / expected)
        ratio = Estimate(1.0, math.exp(-half), math.exp(half)).times(observed / expected)
    odds = [
        bulk.column(partial(_log_odds, chances, own), len(each.scores), float)
        for own, each in enumerate(table.classes)
    ]
    centre = float(weighted_sums(table, lambda own, part: odds[own][part]).sum()) / weight
    level, line = _rough_fits(Bins.of(sample, column), centre)
    overlap = negatives[-1] > positives[0] and positives[-1] > negatives[0]
    given, count = sample.cases.scores[column], sample.cases.count
    certain = (given == 0) | (given == 1)
    return Reliability(
        brier=around(
            brier,
            half_width(sample, table, lambda own, part: ((chances(own, part) - own) ** 2 - brier) / weight),
            0.0,
            1.0,
        ),
        brier_without_model=observed / weight * (1 - observed / weight),
        observed_over_expected=ratio,
        intercept=_last_coefficient(sample, table, odds, level, None),
        slope=_last_coefficient(sample, table, odds, line, centre) if overlap else None,
        certain=float(np.count_nonzero(certain) if count is None else count @ certain),
        bins=equal_widths(sample, column, seed),
    )


def _log_odds(chances: ByPosition, own: int, part: slice) -> Floats:
    stated = chances(own, part)
    certain = (stated == 0) | (stated == 1)
    stated[certain] = stated[certain].clip(_NEAREST_CERTAINTY, 1 - _NEAREST_CERTAINTY)
    return logit(stated)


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
    sample: Sample, table: ScoreTable, odds: Sequence[Floats], start: Floats, centre: float | None
) -> Estimate:
    """The slope of a line through the log odds less ``centre``. With no centre, the shift of the log odds."""
    rows = len(sample.cases)

    def fitted(coefficients: Floats, own: int, part: slice) -> tuple[Any, Floats]:
        """Each case's term beside the constant, and its chance."""
        if centre is None:
            return 0.0, sigmoid(odds[own][part] + coefficients[0])
        term = odds[own][part] - centre
        return term, sigmoid(coefficients[0] + coefficients[1] * term)

    def derivatives(coefficients: Floats) -> tuple[Floats, Floats]:
        def by_case(own: int, part: slice) -> Floats:
            term, chances = fitted(coefficients, own, part)
            pair = np.array([own - chances, chances * (1 - chances)])
            return pair if centre is None else np.array([*pair, *(pair * term), pair[1] * term**2])

        sums = weighted_sums(table, by_case).sum(axis=0) * rows / table.weight
        # The errors and the spreads take turns, at rising powers of the term.
        return (sums[:1], sums[None, 1:]) if centre is None else (sums[[0, 2]], sums.take([[1, 3], [3, 4]]))

    ends = np.array([min(each.min() for each in odds), max(each.max() for each in odds)]) - (centre or 0.0)
    found = newton(derivatives, np.array([np.ones(2), ends])[: len(start)], start, rows, 1e-4)
    leverage = np.linalg.pinv(derivatives(found)[1] * table.weight / rows)[-1]

    def influence(own: int, part: slice) -> Floats:
        term, chances = fitted(found, own, part)
        return np.asarray((leverage[0] + leverage[-1] * term) * (own - chances))

    return around(float(found[-1]), half_width(sample, table, influence))
