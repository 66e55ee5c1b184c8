"""The chance of a positive as a function of the score.

Logistic curves are fitted to the score bins, from "the scores are right as they are" to splines, and their
log odds are averaged with BIC weights. So a small sample gets a stiff curve and a large one a flexible curve.
A bin that departs from the curve by more than chance keeps a random effect of its own, called a *step*.

Where a few scores are each shared by many cases, they are taken for a tree's leaves or for grades. No curve
fits those exactly, so each always gets a step, and then moves a little towards its observed rate and score.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.analysis.core.bins import Bins
from reportgen.analysis.stats.estimate import NORMAL, denoised
from reportgen.cases import Bools, Floats

_LONGEST_STEP = 4.0


def sigmoid(log_odds: Any) -> Floats:
    """scipy's ``expit``, but never exactly 0 or 1, so that its logit is finite."""
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -36, 36))))


def logit(chances: Any) -> Floats:
    return np.asarray(np.log(chances) - np.log1p(-chances))


def fit_logistic(
    design: Floats, offset: Floats, positives: Floats, cases: Floats, start: Floats, tolerance: float = 0.02
) -> Floats:
    """Maximum-likelihood coefficients for each model and data set, by Newton's method.

    ``design`` is (model, bin, term), with unused terms zero; ``offset`` is (model, 1, bin); ``positives`` and
    ``cases`` are (data set, bin); ``start`` and the result are (model, data set, term).
    """
    models, bins, terms = design.shape
    across = design.transpose(0, 2, 1)
    products = (across[:, :, None] * across[:, None]).reshape(models, -1, bins).transpose(0, 2, 1)

    def derivatives(coefficients: Floats) -> tuple[Floats, Floats]:
        chances = sigmoid(offset + coefficients @ across)
        expected = cases * chances
        curvature = (expected * (1 - chances)) @ products
        return (positives - expected) @ design, curvature.reshape(models, -1, terms, terms)

    start = np.broadcast_to(start, (models, len(cases), terms))
    return newton(derivatives, across, start, float(cases.sum(axis=-1).max()), tolerance)


def newton(
    derivatives: Callable[[Floats], tuple[Floats, Floats]],
    across: Floats,
    start: Floats,
    cases: float,
    tolerance: float,
) -> Floats:
    """Where a logistic model's likelihood peaks, given its gradient and information matrix.

    ``across`` is the design, as (term, point). No step moves the log odds at those points far, and the last
    moves them less than ``tolerance``.
    """
    # Keeps unused and repeated terms from making the system singular.
    ridge, coefficients = np.eye(start.shape[-1]) * (1e-9 + 1e-12 * cases), start.astype(float)
    for _ in range(40):
        slope, curvature = derivatives(coefficients)
        step = np.linalg.solve(curvature + ridge, slope[..., None])[..., 0]
        length = np.abs(step @ across).max(axis=-1, keepdims=True)
        coefficients += step * _LONGEST_STEP / np.maximum(length, _LONGEST_STEP)
        if length.max() < tolerance:
            break
    return coefficients


# The prior variances of a step in log odds, which are averaged by their marginal likelihoods.
_STEP_VARIANCES = np.array([0.0, 0.02, 0.1, 0.4, 1.5])
_FEW_SCORES, _MANY_TIED = 40, 5
_EXTREME = 1e-6
# The weight of a leaf's observed rate in its chance.
_OWN_COUNT = 0.05
# Leaves' scores come from training data, which counts as this many cases, up to this share of the weight.
_CASES_BEHIND_SCORES, _MOST_FROM_SCORES = 175, 0.3


def fit_chances(bins: Bins, weights: Floats, unit: Floats) -> Floats:
    """The chance of a positive, of shape (fits, bins), from ``weights`` of shape (fits, bins, 2).

    The first fit holds all cases, and the others are the training sets of cross-fitting. ``unit`` holds each
    class's weight per effective case, which turns weights into counts for the likelihood.
    """
    negatives, positives = np.moveaxis(weights / unit, -1, 0)
    cases = negatives + positives
    # Counting each class in its own unit shifts all log odds by this much.
    shift = float(np.log(unit[0] / unit[1]))
    rarer = max(min(positives[0].sum(), negatives[0].sum()), 2.0)
    density = positives[0] / max(positives[0].sum(), 1e-300) + negatives[0] / max(negatives[0].sum(), 1e-300)
    design, offset, terms = _candidates(bins, density, rarer, shift)
    certain = _is_certain(bins)
    design, offset, terms = _with_own_terms(
        design, offset, terms, certain & (denoised(cases[0]) >= _MANY_TIED)
    )

    # Half a case of each class, spread over all bins, keeps a perfectly separated sample finite.
    prior = cases[0] / cases[0].sum()
    data = (positives + prior / 2, cases + prior)
    start: Floats = np.zeros((len(design), 1, design.shape[-1]))
    start = fit_logistic(design, offset, data[0][:1], data[1][:1], start, tolerance=0.3)
    log_odds = offset + fit_logistic(design, offset, *data, start, tolerance=0.3) @ design.transpose(0, 2, 1)

    likelihood = (positives * log_odds - cases * np.log1p(np.exp(log_odds.clip(max=500)))).sum(axis=-1)
    bic_penalty = max(np.log(rarer) / 2, 1.0)
    curve = (_normalised(likelihood - bic_penalty * terms[:, None])[..., None] * log_odds).sum(axis=0)
    tied = cases[0] @ (cases[0] * ~certain) / cases[0].sum()
    if denoised(tied) < denoised(max(cases[0].sum() / _FEW_SCORES, _MANY_TIED)):
        against_steps = np.where(_STEP_VARIANCES > 0, bic_penalty + np.log(len(_STEP_VARIANCES) - 1), 0.0)
        return sigmoid(curve + _steps(curve, positives, cases, against_steps) - shift)
    chances = sigmoid(curve + _steps(curve, positives, cases, np.where(_STEP_VARIANCES > 0, 0.0, np.inf)))
    chances += _OWN_COUNT * (np.divide(positives, cases, out=chances.copy(), where=cases > 0) - chances)
    return sigmoid(logit(_towards_scores(chances, bins, *data, shift)) - shift)


def _is_certain(bins: Bins) -> Bools:
    """A score of exactly 0 or 1 comes from a leaf too small to hold both classes, and says little."""
    return np.zeros(len(bins), dtype=bool) if bins.stated is None else np.isin(bins.stated, (0, 1))


def _with_own_terms(
    design: Floats, offset: Floats, terms: Floats, apart: Bools
) -> tuple[Floats, Floats, Floats]:
    """The candidate curves twice: as they are, and with a free term for each bin in ``apart``."""
    if not apart.any():
        return design, offset, terms
    own = np.tile(np.eye(len(apart))[:, apart], (len(design), 1, 1))
    return (
        np.block([[[design, 0 * own]], [[design * ~apart[:, None], own]]]),
        np.concatenate([offset, offset * ~apart]),
        np.concatenate([terms, terms + np.count_nonzero(apart)]),
    )


def _towards_scores(chances: Floats, bins: Bins, positives: Floats, cases: Floats, shift: float) -> Floats:
    """Moved a little towards the scores, after a shift of the logit that gives those the right mean."""
    if bins.stated is None:
        return chances
    telling = ~_is_certain(bins)
    offset = (logit(bins.stated.clip(_EXTREME, 1 - _EXTREME)) + shift)[None, None]
    level = fit_logistic(
        np.ones((1, len(bins), 1)), offset, positives * telling, cases * telling, np.zeros(1)
    )
    part = min(_CASES_BEHIND_SCORES / (_CASES_BEHIND_SCORES + cases[0].sum()), _MOST_FROM_SCORES)
    return np.asarray(chances + part * telling * (sigmoid(offset + level)[0] - chances))


def _normalised(log_weights: Floats) -> Floats:
    weights = np.exp(log_weights - log_weights.max(axis=0))
    return np.asarray(weights / weights.sum(axis=0))


def _candidates(bins: Bins, density: Floats, rarer: float, shift: float) -> tuple[Floats, Floats, Floats]:
    """The designs (curves, bins, terms), the offsets (curves, 1, bins) and each curve's number of terms.

    ``rarer`` is the effective size of the rarer class, which limits the size of the splines.
    """
    middle = 1 - (bins.shares[:-1] + bins.shares[1:]) / 2
    rank = np.array([NORMAL.inv_cdf(share) for share in middle.clip(1e-9, 1 - 1e-9)])
    nothing, ones = np.zeros(len(bins)), np.ones(len(bins))
    curves: list[tuple[Floats, list[Floats]]] = [(nothing, [ones])]
    if bins.stated is None:
        low, centre, high = np.interp([0.05, 0.5, 0.95], middle, bins.centres)
        scale = ((bins.centres - centre) / ((high - low) or np.ptp(bins.centres) or 1.0)).clip(-4, 4)
    else:
        scale = logit(bins.stated.clip(_EXTREME, 1 - _EXTREME))
        curves += [(scale + shift, []), (scale + shift, [ones])]
    for feature, sizes in ((scale, (2, 3, 4)), (rank, (2, 3, 5, 8))):
        curves += [
            (nothing, _spline(feature, density, size))
            for size in sizes
            if size <= max(2, denoised(rarer**0.4))
        ]
    design = np.zeros((len(curves), len(bins), max(len(columns) for _, columns in curves)))
    for model, (_, columns) in enumerate(curves):
        for term, column in enumerate(columns):
            design[model, :, term] = column
    terms = np.array([len(columns) for _, columns in curves], dtype=float)
    return design, np.array([offset for offset, _ in curves])[:, None], terms


def _spline(feature: Floats, density: Floats, size: int) -> list[Floats]:
    """A natural cubic spline with up to ``size`` terms, its knots where both classes have cases."""
    places = np.searchsorted(
        denoised(np.cumsum(density) / density.sum()), denoised(np.linspace(0.02, 0.98, size))
    )
    knots = np.unique(feature[places])
    width = float(knots[-1] - knots[0]) or 1.0
    cubes = np.maximum((feature - knots[:, None]) / width, 0) ** 3
    bends = (cubes[:-1] - cubes[-1]) / ((knots[-1] - knots[:-1, None]) / width)
    return [np.ones(len(feature)), (feature - knots.mean()) / width, *(bends[:-1] - bends[-1:])]


def _steps(curve: Floats, positives: Floats, cases: Floats, penalties: Floats) -> Floats:
    """Each bin's departure from the curve in log odds, shrunk by empirical Bayes: (fits, bins).

    ``penalties`` is taken off the log marginal likelihood of each of ``_STEP_VARIANCES``.
    """
    chances = sigmoid(curve)
    surprise = positives - cases * chances
    # Taken halfway to what was seen, so that one surprise at a tiny chance is not overwhelming.
    halfway = (positives + cases * chances) / np.maximum(2 * cases, 1e-300)
    variances = _STEP_VARIANCES[:, None, None]
    shrink = 1 + variances * cases * halfway * (1 - halfway)
    evidence = (variances * surprise**2 / shrink - np.log(shrink)).sum(axis=-1) / 2 - penalties[:, None]
    return np.asarray((_normalised(evidence)[..., None] * variances * surprise / shrink).sum(axis=0))
