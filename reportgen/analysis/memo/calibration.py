"""Whether scores near the cut mean what they say, which is what the formula threshold needs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.core.policy import oriented
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.probability_curve import logit
from reportgen.analysis.tuning.cross_fitting import CrossFit

Finding = Literal["sound", "overstates", "understates", "unknown"]
_ENOUGH_OF_EACH = 10
# In log odds: an error too small to matter, and an interval too wide to vouch for the scores.
_HARMLESS, _TOO_WIDE = 0.2, 0.5


@dataclass(frozen=True)
class Calibration:
    low_score: float
    high_score: float
    cases: float
    predicted: float
    observed: Estimate
    finding: Finding


def near_cut(cross_fit: CrossFit, column: str, chance: float) -> Calibration | None:
    """Scores within a factor of two in odds of ``chance``, or wider, until ten of each class are due."""
    cross_fit = cross_fit.on(column)
    model, strata, sample = cross_fit.models[column], cross_fit.strata, cross_fit.sample
    bins = model.bins
    if bins.stated is None:
        return None
    distance = np.abs(logit(bins.stated.clip(1e-9, 1 - 1e-9)) - logit(np.clip(chance, 1e-9, 1 - 1e-9)))
    counts = np.bincount(model.code, strata.count, len(bins))
    for reach in (0.7, 1.0, 1.4, 2.0, 2.8, np.inf):
        near = (distance <= reach) & (counts > 0)
        if min(counts[near] @ bins.stated[near], counts[near] @ (1 - bins.stated[near])) >= _ENOUGH_OF_EACH:
            break
        if reach == 2.8 and near.any():
            break
    first, last = np.flatnonzero(near)[[0, -1]]
    inside = (model.code >= first) & (model.code <= last)
    observed = intervals.precision(strata, inside)
    assert observed is not None
    summed = sum(
        each.weighted_sum(*each.position(bins.edges[[first, last + 1]])) for each in bins.table.classes
    )
    predicted = float(sample.stated_chance(column, summed / (strata.weight @ inside)))
    direction = sample.direction_of(column)
    ends = bins.edges[[first, last + 1]].clip(*sorted(oriented(np.array([0.0, 1.0]), direction)))
    low, high = sorted(oriented(ends, direction).tolist())
    cases = float(counts[first : last + 1].sum())
    return Calibration(low, high, cases, predicted, observed, _finding(predicted, observed))


def _finding(predicted: float, observed: Estimate) -> Finding:
    said, seen, low, high = logit(
        np.clip([predicted, observed.value, observed.low, observed.high], 1e-9, 1 - 1e-9)
    )
    if observed.excludes(predicted) and abs(said - seen) > _HARMLESS:
        return "overstates" if said > seen else "understates"
    return "sound" if max(said - low, high - said) < _TOO_WIDE else "unknown"
