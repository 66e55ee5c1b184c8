"""Performance against the share of cases checked, and payoff against the threshold."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.policy import Cut, Policy, oriented
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import ScoreTable
from reportgen.analysis.stats.bootstrap import Bootstrap, band, draw_gains_over
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.cases import Floats
from reportgen.errors import InputError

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
    bootstrap: Bootstrap | None,
    payoffs: PayoffMatrix | None,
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
    drawn = None if bootstrap is None else _at_shares(bootstrap, shares)
    curves = {}
    for name, metric in metrics.items():
        lines = {key: of_counts(metric, sums[..., 0], total[:, 0]) for key, sums in rankings.items()}
        curves[name] = _curve(
            lines, None if drawn is None else of_counts(metric, drawn[..., :2], drawn[:, -1:, :2])
        )
    if payoffs is not None:
        lines = {key: payoffs.gain(sums) / table.weight for key, sums in rankings.items()}
        if payoffs.stakes[:, 1:].any():
            del lines["perfect"]
        curves["payoff"] = _curve(lines, None if drawn is None else drawn[..., 2] / table.weight)
    if total.shape[1] > 1 and total[1, 1]:
        curves["value_recall"] = Curve(rankings["values"][:, 1, 1] / total[1, 1], random=shares)
    return Performance(shares, curves)


def _curve(lines: dict[str, Floats], resampled: Floats | None) -> Curve:
    low, high = (None, None) if resampled is None else band(lines["values"], resampled)
    return Curve(low=low, high=high, **lines)


def _at_shares(bootstrap: Bootstrap, shares: Floats) -> Floats:
    """By resample and share: negatives, positives and gain."""
    rising = np.concatenate([bootstrap.weights, bootstrap.gains[..., None]], axis=-1)[:, ::-1]
    checked = rising[..., :2].sum(axis=-1)
    # Laid end to end, all resamples are interpolated at once.
    start = 2.0 * np.arange(len(rising))[:, None]
    along = (start + checked / checked[:, -1:]).ravel()
    return np.stack(
        [np.interp(start + shares, along, rising[..., each].ravel()) for each in range(3)], axis=-1
    )


def payoff_curve(
    cross_fit: CrossFit, column: str, bootstrap: Bootstrap, payoffs: PayoffMatrix, against: Policy
) -> PayoffCurve:
    bins = cross_fit.models[column].bins
    reference = payoffs.gain(cross_fit.sample.flagged(against)[0])
    if isinstance(against, Cut) and against.column in (None, column):
        # The band is of the paired difference, by way of the nearest edge.
        edge = int(np.searchsorted(bins.edges, against.cutoff))
        luck = bootstrap.gains[:, edge, None] - payoffs.gain(bins.reached[edge])
        drawn = bootstrap.gains - reference - against.portion * luck
    else:
        both = cross_fit.on(column, against.column)
        flags, code = both.flags(against), both.models[column].code
        drawn = draw_gains_over(flags, both.strata, bins, code, payoffs, cross_fit.seed)
        # Strata round the amounts of the cases that they split. The reference is exact.
        drawn += payoffs.gain(both.strata.flagged(flags)) - reference
    values = (payoffs.gain(bins.reached) - reference) / cross_fit.weight
    # The lowest score stands for flagging everyone.
    cutoffs = oriented(np.append(bins.table.lowest, bins.edges[1:]), cross_fit.sample.direction_of(column))
    return PayoffCurve(cutoffs, bins.shares, Curve(values, *band(values, drawn / cross_fit.weight)))


OwnMetric = Callable[..., float]
_COUNTS = ("tp", "fp", "fn", "tn")
_TIE_SHUFFLES = 8
_MOST_RANKED_CASES = 50_000_000


def own_curves(
    sample: Sample,
    column: str,
    metrics: Mapping[str, OwnMetric],
    bootstrap: Bootstrap,
    shares: Floats,
    seed: int,
) -> dict[str, Curve]:
    """A metric takes ``(tp, fp, fn, tn)``, the checked cases' labels in ranked order, or ``(labels, k)``."""
    table, curves = sample.table(column), {}
    for name, metric in metrics.items():
        if name in (*METRICS, "payoff", "value_recall"):
            raise InputError(f"The metric name {name!r} is taken by a built-in curve. Choose another.")
        needed = _needed_arguments(metric)
        if len(needed) == 4:
            curves[name] = performance(
                table, bootstrap, None, {name: _over_arrays(metric, needed)}, shares
            ).curves[name]
        elif len(needed) in (1, 2):
            curves[name] = Curve(_of_ranking(sample, table, name, metric, len(needed) == 2, shares, seed))
        else:
            raise InputError(
                f"The metric {name!r} must be a function of (tp, fp, fn, tn); of (labels), those of the "
                "checked cases in ranked order; or of (labels, k), all of them and how many are checked."
            )
    return curves


def _needed_arguments(metric: OwnMetric) -> list[str]:
    try:
        parameters = inspect.signature(metric).parameters
    except (TypeError, ValueError):
        return []
    named = (each for each in parameters.values() if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD))
    return [each.name for each in named if each.default is each.empty]


def _value(metric: OwnMetric, *arguments: Any, **named: Any) -> float:
    try:
        return float(metric(*arguments, **named))
    except ZeroDivisionError:
        return np.nan


def _over_arrays(metric: OwnMetric, needed: list[str]) -> CountMetric:
    def one(*counts: float) -> float:
        if set(needed) == set(_COUNTS):
            return _value(metric, **dict(zip(_COUNTS, counts, strict=True)))
        return _value(metric, *counts)

    return np.frompyfunc(one, 4, 1)


def _of_ranking(
    sample: Sample, table: ScoreTable, name: str, metric: OwnMetric, whole: bool, shares: Floats, seed: int
) -> Floats:
    if sample.cases.weight is not None or sample.base_rate_stated or table.weight > _MOST_RANKED_CASES:
        raise InputError(
            f"The metric {name!r} reads labels one by one, which cannot be done with 'weight', "
            f"'base_rate' or over {_MOST_RANKED_CASES:,} cases. Write it as a function of (tp, fp, fn, tn)."
        )
    repeats = [
        np.rint(-np.diff(each.weight_from(np.arange(len(each.scores) + 1)))).astype(int)
        for each in table.classes
    ]
    by_class = [np.repeat(each.scores, times) for each, times in zip(table.classes, repeats, strict=True)]
    scores, labels = np.concatenate(by_class), np.repeat([0, 1], [len(each) for each in by_class])
    counts = np.maximum(np.rint(shares * len(scores)).astype(int), 1).tolist()
    generator, runs = np.random.default_rng(seed), []
    # Tied cases have no order, so the metric is averaged over several.
    for _ in range(_TIE_SHUFFLES if np.intersect1d(by_class[0], by_class[1]).size else 1):
        shuffled = generator.permutation(len(scores))
        ranked = labels[shuffled[np.argsort(-scores[shuffled], kind="stable")]]
        ranked.flags.writeable = False
        runs.append([_value(metric, ranked, k) if whole else _value(metric, ranked[:k]) for k in counts])
    return np.asarray(np.mean(runs, axis=0))
