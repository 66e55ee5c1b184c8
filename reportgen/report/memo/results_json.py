"""The memo's results in the shape that scripts rely on. ``docs/results.md`` describes it."""

from typing import Any

from reportgen.analysis.memo.decision import Decision
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.stats.metrics import Metrics
from reportgen.report.memo.actions_json import actions_json
from reportgen.report.memo.preset_json import preset_json
from reportgen.report.over_time import over_time_json
from reportgen.report.plain import SCHEMA, plain, segments_json, stored_settings
from reportgen.settings import Settings
from reportgen.version import __version__


def _metrics(metrics: Metrics) -> dict[str, Any]:
    return {
        "auc": metrics.auc.value,
        "auc_low": metrics.auc.low,
        "auc_high": metrics.auc.high,
        "average_precision": metrics.average_precision,
        "brier": metrics.brier,
    }


def _effect(r: MemoResults) -> dict[str, Any]:
    option = r.options[r.focus]
    seen = option.unweighted or option.counts
    rows = {"flagged_rows": seen.tp + seen.fp, "negative_rows": seen.fp + seen.tn}
    return {**plain(r.effect), "lift": option.counts.lift, **rows}


def _decision(decision: Decision, r: MemoResults) -> dict[str, Any]:
    return {
        "reason": decision.reason,
        "rival": decision.rival,
        "lead": decision.lead,
        "gain_over_default": decision.gain_over_default,
        "near_best": decision.near_best,
        "cases_to_erase_gain": decision.cases_to_erase_gain,
        "cases_to_erase_lead": decision.cases_to_erase_lead,
        "cases_for_half": decision.cases_for_half,
        "cases_needed": decision.cases_needed,
        "more_capacity": decision.more_capacity,
        "constraint_cost": decision.constraint_cost,
        "per_case_gain": decision.per_case_gain,
        "ladder": decision.ladder,
        "recall": r.effect.recall,
        "precision": r.effect.precision,
        "idle_capacity_worth": r.idle_capacity_worth,
    }


def memo_json(r: MemoResults, settings: Settings, headline: str) -> dict[str, Any]:
    decision = gain = None
    if r.decision is not None:
        decision = _decision(r.decision, r)
        gain = {"against": r.decision.against, "of": r.decision.subject, **plain(r.decision.gain)}
    models: dict[str, Any] = {r.model: {"policies": r.options, "metrics": _metrics(r.metrics)}}
    if r.contest is not None:
        models = {
            column: {
                "policies": model.options,
                "metrics": _metrics(model.metrics),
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
        "data": r.data,
        "verdict": r.verdict,
        "doubt": r.doubt,
        "oddities": r.oddities,
        "formula_threshold": r.formula_threshold,
        "policies": r.options,
        "gain": gain,
        "effect": _effect(r),
        "decision": decision,
        **actions_json(r.actions),
        "overflow": r.overflow,
        "audits": r.audits,
        "period_audits": r.period_audits,
        "recall_targets": [
            plain(each) | {"work_saved_on_baseline": saved}
            for each, saved in zip(r.recall_targets, r.work_saved_on_baseline, strict=True)
        ],
        "metrics": _metrics(r.metrics),
        "calibration": r.calibration,
        "trades": r.trades,
        "sensitivity": {driver.name: driver for driver in r.sensitivity},
        **({"assumptions": r.outlook} if r.outlook else {}),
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
        **({"preset": preset_json(r.preset)} if r.preset else {}),
        **over_time_json(r.over_time),
        "settings": stored_settings(settings),
    }
    return dict(plain(stored))
