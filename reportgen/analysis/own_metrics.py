"""The user's own metrics as performance curves."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from reportgen.analysis.curves import METRICS, CountMetric, Curve, performance
from reportgen.analysis.resampling import Resamples
from reportgen.analysis.sample import Sample
from reportgen.analysis.table import ScoreTable
from reportgen.cases import Floats
from reportgen.errors import InputError

OwnMetric = Callable[..., float]
_COUNTS = ("tp", "fp", "fn", "tn")
_TIE_SHUFFLES = 8
_MOST_RANKED_CASES = 50_000_000


def own_curves(
    sample: Sample,
    column: str,
    metrics: Mapping[str, OwnMetric],
    resamples: Resamples,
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
                table, resamples, None, {name: _over_arrays(metric, needed)}, shares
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
    if sample.cases.weight is not None or sample.stratified or table.weight > _MOST_RANKED_CASES:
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
