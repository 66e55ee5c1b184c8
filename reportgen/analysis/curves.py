"""Performance against the share of cases checked, and payoff against the threshold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.counts import Prices
from reportgen.analysis.policy import Policy, oriented
from reportgen.analysis.resampling import Resamples, band
from reportgen.analysis.study import Study
from reportgen.analysis.table import ScoreTable
from reportgen.cases import Floats

SMALLEST_SHARE = 0.005
# A function of tp, fp, fn and tn, each an array.
CountMetric = Callable[[Any, Any, Any, Any], Any]
METRICS: dict[str, CountMetric] = {
    "recall": lambda tp, fp, fn, tn: tp / (tp + fn),
    "precision": lambda tp, fp, fn, tn: tp / (tp + fp),
    "lift": lambda tp, fp, fn, tn: tp / (tp + fp) * (tp + fp + fn + tn) / (tp + fn),
    "accuracy": lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
}


@dataclass(frozen=True)
class Curve:
    values: Floats
    low: Floats | None = None
    high: Floats | None = None
    random: Floats | None = None
    perfect: Floats | None = None


@dataclass(frozen=True)
class Performance:
    """Each metric at each share. Payoff is per case, over flagging nobody."""

    shares: Floats
    curves: dict[str, Curve]


@dataclass(frozen=True)
class PayoffCurve:
    """Per case, what each threshold adds over the reference. The last, which is infinite, flags nobody."""

    thresholds: Floats
    flagged_shares: Floats
    curve: Curve


def share_grid(table: ScoreTable, smallest: float = SMALLEST_SHARE) -> Floats:
    """Even steps, with finer ones through the top, where rare positives are."""
    # Rounded, since models that sum the weights in different orders must share one grid.
    base_rate = float(f"{table.total[1, 0] / table.weight:.13g}")
    fine = np.geomspace(min(base_rate / 4, smallest), 0.1, 20)[:-1]
    rounded = [float(f"{share:.2g}") for share in fine.tolist()]
    return np.unique([*rounded, base_rate, *(step / 50 for step in range(5, 51))])


def of_counts(metric: CountMetric, flagged: Floats, total: Floats) -> Floats:
    """A metric of flagged weights, whose last axis is the class."""
    left = (total - flagged).clip(min=0)
    return np.asarray(metric(flagged[..., 1], flagged[..., 0], left[..., 1], left[..., 0]), dtype=float)


def performance(
    table: ScoreTable,
    resamples: Resamples | None,
    prices: Prices | None,
    metrics: dict[str, CountMetric],
    shares: Floats,
) -> Performance:
    """Without resamples there are no bands."""
    total = table.total
    checked = shares * table.weight
    caught = np.minimum(checked, total[1, 0])
    # A perfect model takes the positives first, in no particular order.
    perfect = (np.stack([checked - caught, caught], axis=-1) / total[:, 0])[..., None] * total
    rankings = {"values": table.top(shares), "random": shares[:, None, None] * total, "perfect": perfect}
    drawn = None if resamples is None else _at_shares(resamples, shares)
    curves = {}
    for name, metric in metrics.items():
        lines = {key: of_counts(metric, sums[..., 0], total[:, 0]) for key, sums in rankings.items()}
        curves[name] = _curve(
            lines, None if drawn is None else of_counts(metric, drawn[..., :2], drawn[:, -1:, :2])
        )
    if prices is not None:
        lines = {key: prices.gain(sums) / table.weight for key, sums in rankings.items()}
        if prices.stakes[:, 1:].any():
            del lines["perfect"]
        curves["payoff"] = _curve(lines, None if drawn is None else drawn[..., 2] / table.weight)
    if total.shape[1] > 1 and total[1, 1]:
        curves["value_recall"] = Curve(rankings["values"][:, 1, 1] / total[1, 1], random=shares)
    return Performance(shares, curves)


def _curve(lines: dict[str, Floats], resampled: Floats | None) -> Curve:
    low, high = (None, None) if resampled is None else band(lines["values"], resampled)
    return Curve(low=low, high=high, **lines)


def _at_shares(resamples: Resamples, shares: Floats) -> Floats:
    """By resample and share: negatives, positives and gain."""
    rising = np.concatenate([resamples.weights, resamples.gains[..., None]], axis=-1)[:, ::-1]
    checked = rising[..., :2].sum(axis=-1)
    # Laid end to end, all resamples are interpolated at once.
    start = 2.0 * np.arange(len(rising))[:, None]
    along = (start + checked / checked[:, -1:]).ravel()
    return np.stack(
        [np.interp(start + shares, along, rising[..., each].ravel()) for each in range(3)], axis=-1
    )


def payoff_curve(
    study: Study, column: str, resamples: Resamples, prices: Prices, against: Policy
) -> PayoffCurve:
    bins = study.models[column].bins
    reference = prices.gain(study.sample.flagged(against)[0])
    drawn = resamples.gains - reference
    if against.is_by_lot or against.column == column:
        # The band is of the paired difference, by way of the nearest edge.
        edge = int(np.searchsorted(bins.edges, against.cutoff))
        drawn -= against.portion * (resamples.gains[:, edge, None] - prices.gain(bins.reached[edge]))
    values = (prices.gain(bins.reached) - reference) / study.weight
    # The lowest score stands for flagging everyone.
    cutoffs = oriented(np.append(bins.table.lowest, bins.edges[1:]), study.sample.direction_of(column))
    return PayoffCurve(cutoffs, bins.shares, Curve(values, *band(values, drawn / study.weight)))
