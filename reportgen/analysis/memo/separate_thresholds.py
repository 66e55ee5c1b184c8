"""Whether a threshold for each segment would earn more than one for all, out of sample."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Cut
from reportgen.analysis.core.score_table import SLACK
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.segments import pool_tiny
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.probability_curve import logit, sigmoid
from reportgen.analysis.tuning.cross_fitting import CrossFit, Folds, by_class, fit_model, unit_weights
from reportgen.analysis.tuning.per_case import flag_expected
from reportgen.cases import Floats

# Before any data, a segment's log odds are taken to differ from the others' with this variance.
_PRIOR_VARIANCE = 0.5
# A segment's mean amount starts from the common one, as if from this many cases.
_PRIOR_CASES = 20


@dataclass(frozen=True)
class SeparateThresholds:
    # Per case, over one threshold.
    gain: Estimate
    # Empty where no set of round thresholds keeps to the limits.
    policies: dict[str, Cut]


def separate_thresholds(
    cross_fit: CrossFit, column: str, segment: str, payoffs: PayoffMatrix, limits: Limits
) -> SeparateThresholds | None:
    sample, bins = cross_fit.sample, cross_fit.models[column].bins
    categories, _ = pool_tiny(sample, segment)
    size = len(categories.names)
    if size < 2:
        return None
    strata = stratify(sample, [categories.codes, bins.index(sample.scores(column))], cross_fit.seed)
    folds = Folds.of(strata, cross_fit.seed)
    model = fit_model(bins, strata.codes[1], folds)
    kind = strata.codes[0].astype(np.intp) * len(bins) + model.code
    learned = folds.training(kind, size * len(bins))
    by_segment = learned.reshape(folds.fits, size, len(bins), 2, -1)

    unit = unit_weights(strata)
    chances = _shifted(model.chances[:, None], by_segment[..., 0], unit)
    weight = by_segment[:1, ..., 0].sum(axis=-1) + 1e-9 * unit.min()
    means = (model.expected / model.expected[..., :1])[:, None]
    expected = by_class(chances, weight[..., None]) * means
    expected *= _relative_amounts(by_segment, means, unit)
    apart = flag_expected(expected.reshape(learned.shape), learned, payoffs, limits)
    together = flag_expected(model.expected, model.learned, payoffs, limits)

    first = folds.by_stratum(apart[folds.fit, kind[folds.stratum]])
    second = folds.by_stratum(together[folds.fit, model.code[folds.stratum]])
    gain = intervals.paired_gain(
        strata, strata.stakes(payoffs), first, second, flag_variance=first * (1 - first)
    )
    edges = _edges_within(by_segment[0], apart[0].reshape(size, -1), limits)
    policies = {
        name: sample.policy_at(column, float(bins.edges[edge]))
        for name, edge in zip(categories.names, edges, strict=False)
    }
    return SeparateThresholds(gain, policies)


def _edges_within(sums: Floats, flags: Floats, limits: Limits) -> list[int]:
    """Each segment's edge that flags about as many of its cases. Empty if none keep the limits."""
    reached = np.append(sums[:, ::-1].cumsum(axis=1)[:, ::-1], np.zeros_like(sums[:, :1]), axis=1)
    wanted = (flags * sums[..., 0].sum(axis=-1)).sum(axis=1, keepdims=True)
    excess = reached[..., 0].sum(axis=-1) - wanted
    # The nearest edges, or else those that flag no more, or else those that flag no less.
    for side in (0, 1, -1):
        edges = np.where(side * excess > SLACK * wanted, np.inf, np.abs(excess)).argmin(axis=1)
        if limits.allow(reached[np.arange(len(sums)), edges].sum(axis=0), reached[:, 0].sum(axis=0)):
            return list(edges)
    return []


def _shifted(chances: Floats, weights: Floats, unit: Floats) -> Floats:
    """The common curve, moved up or down for each segment as far as its own outcomes support."""
    negatives, positives = np.moveaxis(weights / unit, -1, 0)
    common, to_units = logit(chances), np.log(unit[0] / unit[1])
    shift = np.zeros((*positives.shape[:2], 1))
    for _ in range(6):
        fitted = sigmoid(common + to_units + shift)
        slope = (positives - (positives + negatives) * fitted).sum(
            axis=-1, keepdims=True
        ) - shift / _PRIOR_VARIANCE
        curvature = ((positives + negatives) * fitted * (1 - fitted)).sum(axis=-1, keepdims=True)
        shift += (slope / (curvature + 1 / _PRIOR_VARIANCE)).clip(-1, 1)
    return sigmoid(common + shift)


def _relative_amounts(sums: Floats, means: Floats, unit: Floats) -> Floats:
    """By fit, segment and class: its amounts over those that its scores lead one to expect."""
    seen, foreseen = sums.sum(axis=2, keepdims=True), (sums[..., :1] * means).sum(axis=2, keepdims=True)
    cases = seen[..., :1] / unit[:, None]
    relative = np.divide(seen, foreseen, out=np.ones_like(seen), where=foreseen != 0)
    return np.asarray(1 + (relative - 1) * cases / (cases + _PRIOR_CASES))
