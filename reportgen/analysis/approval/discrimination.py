"""How well the scores separate the classes, alone and against each other ranking of the same cases."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.core.policy import oriented
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.stats.estimate import Estimate, critical_value, two_sided_p_value, wilson
from reportgen.analysis.stats.influence import half_width, variance_by_row
from reportgen.analysis.stats.metrics import (
    Metrics,
    around,
    around_log_odds,
    auc_influence,
    measure,
)
from reportgen.analysis.stats.separation import gini
from reportgen.cases import Floats
from reportgen.settings import Settings


@dataclass(frozen=True)
class Discrimination:
    auc: Estimate
    auc_variance: float
    gini: Estimate
    ks: Estimate
    average_precision: Estimate


def discriminate(sample: Sample, column: str, metrics: Metrics, ks: Estimate) -> Discrimination:
    auc = metrics.auc
    return Discrimination(
        auc,
        metrics.auc_variance,
        gini(auc),
        ks,
        _average_precision(sample, column, metrics.average_precision),
    )


def _average_precision(sample: Sample, column: str, value: float) -> Estimate:
    """By the delta method, on the scale of log odds."""
    table = sample.table(column)
    if value > 1 - 1e-9:
        return wilson(value, table.effective_size(1), critical_value(groups=sample.groups))
    false_alarms, caught = table.sums_from(table.corners.positions)[..., 0].T
    flagged, gained = caught + false_alarms, -np.diff(caught, append=0.0)
    # A row changes the precision at every corner up to its own score.
    effects = np.zeros((2, len(caught) + 1))
    effects[0, 1:] = -np.cumsum(gained * caught / flagged**2)
    effects[1, 1:] = np.cumsum(gained * false_alarms / flagged**2) + caught / flagged - value

    def influence(own: int, part: slice) -> Floats:
        place = table.corners.scores.searchsorted(table.classes[own].scores[part], "right")
        return np.asarray(effects[own, place] / table.total[1, 0])

    return around_log_odds(value, half_width(sample, table, influence))


@dataclass(frozen=True)
class Challenger:
    auc: Estimate
    auc_variance: float
    average_precision: float
    brier: float | None
    # The model's AUC less this one's.
    difference: Estimate
    p_value: float


def challengers(sample: Sample, column: str, auc: float, settings: Settings) -> dict[str, Challenger]:
    """Every other score column, and the baseline."""
    cases = sample.cases
    rivals = {name: sample for name in cases.scores if name != column}
    if cases.baseline is not None and settings.baseline not in (None, *cases.scores):
        ranks = {str(settings.baseline): oriented(cases.baseline, settings.baseline_direction)}
        rivals[str(settings.baseline)] = Sample(
            replace(cases, scores=ranks), "high", settings.base_rate, False
        )
    if not rivals:
        return {}
    own, z, found = auc_influence(sample, column, auc), critical_value(groups=sample.groups), {}
    for name, rival in rivals.items():
        metrics = measure(rival, name)
        apart = auc_influence(rival, name, metrics.auc.value)
        apart -= own
        error = math.sqrt(variance_by_row(sample, apart))
        lead = auc - metrics.auc.value
        found[name] = Challenger(
            metrics.auc,
            metrics.auc_variance,
            metrics.average_precision,
            metrics.brier,
            around(lead, z * error),
            two_sided_p_value(lead / max(error, 1e-12), sample.groups),
        )
    return found
