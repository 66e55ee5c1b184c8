"""The memo's results in the shape that scripts rely on. ``docs/results.md`` describes it."""

from typing import Any

from reportgen.analysis.facts import DataFacts
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.segments import Breakdown
from reportgen.analysis.stats.metrics import Metrics
from reportgen.cases import Origin
from reportgen.report.plain import plain
from reportgen.settings import Settings
from reportgen.settings.locations import portable
from reportgen.version import __version__

SCHEMA = 1


def stored_settings(settings: Settings) -> dict[str, Any]:
    """What the figures depend on. Mail addresses and servers are no part of a result."""
    return portable(settings, exclude={"email"}, exclude_defaults=True)


def origin_json(origin: Origin) -> dict[str, Any]:
    read = {name: plain(getattr(origin, name)) for name in ("name", "label", "positive", "negative", "notes")}
    return {**read, "excluded": sum(origin.excluded.values()), "excluded_by_reason": dict(origin.excluded)}


def data_json(data: DataFacts) -> dict[str, Any]:
    facts: dict[str, Any] = plain(data)
    del facts["origin"]
    return facts | origin_json(data.origin)


def metrics_json(metrics: Metrics) -> dict[str, Any]:
    return {
        "auc": metrics.auc.value,
        "auc_low": metrics.auc.low,
        "auc_high": metrics.auc.high,
        "average_precision": metrics.average_precision,
        "brier": metrics.brier,
    }


def segments_json(breakdowns: dict[str, Breakdown]) -> dict[str, Any]:
    return {column: plain(each.segments) for column, each in breakdowns.items()}


def _effect(r: MemoResults) -> dict[str, Any]:
    option = r.options[r.focus]
    seen = option.unweighted or option.counts
    rows = {"flagged_rows": seen.tp + seen.fp, "negative_rows": seen.fp + seen.tn}
    return {**plain(r.effect), "lift": option.counts.lift, **rows}


def memo_json(r: MemoResults, settings: Settings, headline: str) -> dict[str, Any]:
    decision = plain(r.decision)
    gain = None
    if decision is not None:
        decision |= {"recall": plain(r.effect.recall), "precision": plain(r.effect.precision)}
        gain = {"against": decision.pop("against"), "of": decision.pop("subject"), **decision.pop("gain")}
        decision["idle_capacity_worth"] = r.idle_capacity_worth
    models: dict[str, Any] = {r.model: {"policies": r.options, "metrics": metrics_json(r.metrics)}}
    if r.contest is not None:
        models = {
            column: {
                "policies": model.options,
                "metrics": metrics_json(model.metrics),
                "performance": model.performance,
                "behind_best": model.deficit,
                "best_at_equal_capacity": model.equal_capacity,
                "clearly_behind": model.clearly_behind,
            }
            for column, model in r.contest.models.items()
        }
    segments = segments_json(r.segments)
    for breakdown in segments.values():
        for segment in breakdown.values():
            for key, counts in segment["policies"].items():
                counts.update(rule=r.options[key].policy.rule, threshold=r.options[key].policy.threshold)
    stored = {
        "schema": SCHEMA,
        "kind": "memo",
        "version": __version__,
        "date": settings.dated(),
        "headline": headline,
        "data": data_json(r.data),
        "verdict": r.verdict,
        "doubt": r.doubt,
        "oddities": r.oddities,
        "formula_threshold": r.formula_threshold,
        "policies": r.options,
        "gain": gain,
        "effect": _effect(r),
        "decision": decision,
        "overflow": r.overflow,
        "audits": r.audits,
        "period_audits": r.period_audits,
        "recall_targets": [
            plain(each) | {"work_saved_on_baseline": saved}
            for each, saved in zip(r.recall_targets, r.work_saved_on_baseline, strict=True)
        ],
        "metrics": metrics_json(r.metrics),
        "calibration": r.calibration,
        "trades": r.trades,
        "sensitivity": {driver.name: driver for driver in r.sensitivity},
        "performance": r.performance,
        "payoff_curve": r.payoff_curve,
        "baseline": r.baseline,
        "models": models,
        "best_model": r.contest.best if r.contest else r.model,
        "too_close_to_call": r.contest.too_close if r.contest else None,
        "model_leads": r.contest.stretches if r.contest else (),
        "segments": segments,
        "segment_differences": {column: each.differences for column, each in r.segments.items()},
        "separate_thresholds": r.separate_thresholds,
        "settings": stored_settings(settings),
    }
    return dict(plain(stored))
