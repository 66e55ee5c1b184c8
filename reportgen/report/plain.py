"""The JSON keys of the memo's results, and of those that documents share. The other two add their own.

Scripts and stored files depend on these keys, so each is written out here. Renaming a field changes no key.
A new field stays out of the JSON until it is added to its writer and to ``docs/results.schema.json``.
"""

import datetime
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from reportgen.analysis.core.counts import ActionCounts, Counts
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.evaluation import Effect, Evaluation
from reportgen.analysis.facts import DataFacts
from reportgen.analysis.gates import GateResult
from reportgen.analysis.memo.calibration import Calibration
from reportgen.analysis.memo.capacity import Audit, RecallTarget, Trade
from reportgen.analysis.memo.curves import Curve, PayoffCurve, Performance
from reportgen.analysis.memo.decision import CapacityStep
from reportgen.analysis.memo.head_to_head import Baseline, HeadToHead
from reportgen.analysis.memo.models import Deficit, Stretch
from reportgen.analysis.memo.overflow import Overflow, PeriodAudit
from reportgen.analysis.memo.separate_thresholds import SeparateThresholds
from reportgen.analysis.segments import Breakdown, Segment, SegmentGap
from reportgen.analysis.stats.drift import BinnedScores, Drift
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.tuning.all_at_once import DRAWS, Outlook, Spread
from reportgen.analysis.tuning.per_case import Rung
from reportgen.analysis.tuning.sensitivity import Driver, NearBest, Scenario
from reportgen.cases import Origin
from reportgen.settings import Settings
from reportgen.settings.locations import portable

SCHEMA = 1
# The keys of one JSON object. Its values may still be results, which ``plain`` converts in turn.
Fields = dict[str, Any]
Result = TypeVar("Result")
_WRITERS: dict[type, Callable[[Any], Fields]] = {}


def plain(value: object) -> Any:
    """Convert a result for strict JSON. NaN and infinity become null. A type with no writer is an error."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Policy):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    # Looked up by exact type, so that a subclass cannot lose its own fields to its parent's writer.
    if type(value) in _WRITERS:
        return plain(_WRITERS[type(value)](value))
    if isinstance(value, list) or type(value) is tuple:
        return [plain(each) for each in value]
    raise TypeError(f"{type(value).__name__} has no JSON writer. Add one with {__name__}.writes.")


def writes(kind: type[Result]) -> Callable[[Callable[[Result], Fields]], Callable[[Result], Fields]]:
    def register(writer: Callable[[Result], Fields]) -> Callable[[Result], Fields]:
        _WRITERS[kind] = writer
        return writer

    return register


# Shared by the three documents.


def stored_settings(settings: Settings) -> Fields:
    """The settings that the figures depend on. Mail addresses and servers are no part of a result."""
    return portable(settings, exclude={"email"}, exclude_defaults=True)


def segments_json(breakdowns: Mapping[str, Breakdown]) -> Fields:
    return {column: plain(each.segments) for column, each in breakdowns.items()}


@writes(Origin)
def _origin(origin: Origin) -> Fields:
    return {
        "name": origin.name,
        "label": origin.label,
        "positive": origin.positive,
        "negative": origin.negative,
        "notes": origin.notes,
        "excluded": sum(origin.excluded.values()),
        "excluded_by_reason": origin.excluded,
    }


@writes(DataFacts)
def _data_facts(data: DataFacts) -> Fields:
    return {
        "rows": data.rows,
        "positives": data.positives,
        "base_rate": data.base_rate,
        "weight": data.weight,
        "effective_positives": data.effective_positives,
        "groups": data.groups,
        "first_date": data.first_date,
        "last_date": data.last_date,
        "is_probability": data.is_probability,
        "lowest_score": data.lowest_score,
        "highest_score": data.highest_score,
        "mean_amounts": data.mean_amounts,
        "amounts_follow_outcome": data.amounts_follow_outcome,
        **_origin(data.origin),
    }


def policy_json(evaluation: Evaluation) -> Fields:
    """The policy, in which each band is given the share of the cases that it holds."""
    fields = evaluation.policy.to_dict()
    for band in fields.get("bands", ()):
        band["share"] = evaluation.counts.actions[band["action"]].share
    return fields


@writes(Evaluation)
def _evaluation(evaluation: Evaluation) -> Fields:
    fields = {
        **policy_json(evaluation),
        **_counts(evaluation.counts),
        "out_of_sample": evaluation.expected,
        "gain": evaluation.gain,
        "within_limits": evaluation.within_limits,
    }
    if (rows := evaluation.unweighted) is not None:
        fields["unweighted"] = {"tp": rows.tp, "fp": rows.fp, "fn": rows.fn, "tn": rows.tn}
    return fields


@writes(Estimate)
def _estimate(estimate: Estimate) -> Fields:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


@writes(Counts)
def _counts(counts: Counts) -> Fields:
    return {
        "tp": counts.tp,
        "fp": counts.fp,
        "fn": counts.fn,
        "tn": counts.tn,
        "flagged_share": counts.flagged_share,
        "recall": counts.recall,
        "precision": counts.precision,
        "false_alarm_rate": counts.false_alarm_rate,
        "bad_rate": counts.bad_rate,
        "value_recall": counts.value_recall,
        "payoff_per_case": counts.payoff_per_case,
        **({"by_action": counts.actions} if counts.actions else {}),
    }


@writes(ActionCounts)
def _action_counts(counts: ActionCounts) -> Fields:
    return {
        "positives": counts.positives,
        "negatives": counts.negatives,
        "share": counts.share,
        "share_of_positives": counts.share_of_positives,
        "share_of_negatives": counts.share_of_negatives,
        "positive_rate": counts.positive_rate,
        "payoff_per_case": counts.payoff_per_case,
    }


@writes(Effect)
def _effect(effect: Effect) -> Fields:
    return {
        "recall": effect.recall,
        "precision": effect.precision,
        "false_alarm_rate": effect.false_alarm_rate,
        "bad_rate": effect.bad_rate,
        "flagged_share": effect.flagged_share,
        "payoff_per_case": effect.payoff_per_case,
    }


@writes(NearBest)
def _near_best(near: NearBest) -> Fields:
    return {"low": near.low, "high": near.high, "loss": near.loss}


@writes(Rung)
def _rung(rung: Rung) -> Fields:
    return {"amount": rung.amount, "score": rung.score}


@writes(Driver)
def _driver(driver: Driver) -> Fields:
    return {
        "name": driver.name,
        "is_multiple": driver.is_multiple,
        "stated": driver.stated,
        "scenarios": driver.scenarios,
        "gains": driver.gains,
        "break_even": driver.break_even,
        "gains_above": driver.gains_above,
        **({"values": driver.values, "value_break_even": driver.value_break_even} if driver.values else {}),
    }


@writes(Outlook)
def _outlook(outlook: Outlook) -> Fields:
    together = {"moved": outlook.moved, "draws": DRAWS, "value": outlook.values, "gain": outlook.gains}
    return {"value": outlook.value, "spend": outlook.spend, "all_at_once": together}


@writes(Spread)
def _spread(spread: Spread) -> Fields:
    return {"pays": spread.pays, "low": spread.low, "median": spread.median, "high": spread.high}


@writes(Scenario)
def _scenario(scenario: Scenario) -> Fields:
    return {
        "value": scenario.value,
        "best": scenario.best,
        "best_share": scenario.best_share,
        "loss": scenario.loss,
        "kept_share": scenario.kept_share,
        "kept_done": scenario.kept_done,
        "kept_breaks": scenario.kept_breaks,
    }


@writes(Segment)
def _segment(segment: Segment) -> Fields:
    return {
        "rows": segment.rows,
        "share": segment.share,
        "policies": segment.policies,
        "flagged_share": segment.flagged_share,
        "recall": segment.recall,
        "precision": segment.precision,
        "payoff_per_case": segment.payoff_per_case,
    }


@writes(SegmentGap)
def _difference(difference: SegmentGap) -> Fields:
    return {
        "segment": difference.segment,
        "measure": difference.measure,
        "value": difference.value,
        "elsewhere": difference.elsewhere,
    }


@writes(Drift)
def _drift(drift: Drift) -> Fields:
    return {
        "psi": drift.psi,
        "expected_by_chance": drift.expected_by_chance,
        "p_value": drift.p_value,
        "reference": drift.reference,
        "current": drift.current,
    }


@writes(BinnedScores)
def _drift_histogram(bins: BinnedScores) -> Fields:
    return {"edges": bins.edges, "shares": bins.shares, "size": bins.size}


@writes(GateResult)
def _gate_result(gate: GateResult) -> Fields:
    return {
        "name": gate.name,
        "limit": gate.limit,
        "estimate": gate.estimate,
        "status": gate.status,
        "segment": gate.segment,
    }


# The memo.


@writes(CapacityStep)
def _capacity_step(step: CapacityStep) -> Fields:
    return {"capacity": step.capacity, "option": step.option, "extra": step.extra, "spend": step.spend}


@writes(Audit)
def _audit(audit: Audit) -> Fields:
    return {
        "share": audit.share,
        "recall": audit.recall,
        "precision": audit.precision,
        "lift": audit.lift,
        "recall_interval": audit.recall_interval,
        "value_recall": audit.value_recall,
        "payoff_per_case": audit.payoff_per_case,
        "threshold": audit.threshold,
        "implied_trade": audit.implied_trade,
        "baseline_recall": audit.baseline_recall,
    }


@writes(RecallTarget)
def _recall_target(target: RecallTarget) -> Fields:
    return {
        "recall": target.recall,
        "share": target.share,
        "work_saved": target.work_saved,
        "threshold": target.threshold,
        "confident_share": target.confident_share,
        "positives_needed": target.positives_needed,
        "baseline_share": target.baseline_share,
    }


@writes(PeriodAudit)
def _period_audit(audit: PeriodAudit) -> Fields:
    return {
        "count": audit.count,
        "recall": audit.recall,
        "pooled_recall": audit.pooled_recall,
        "by_date": audit.by_date,
    }


@writes(Overflow)
def _overflow(overflow: Overflow) -> Fields:
    return {"chance": overflow.chance, "by_date": overflow.by_date}


@writes(Performance)
def _performance(performance: Performance) -> Fields:
    return {"shares": performance.shares, "curves": performance.curves}


@writes(Curve)
def _curve(curve: Curve) -> Fields:
    return {
        "values": curve.values,
        "low": curve.low,
        "high": curve.high,
        "random": curve.random,
        "perfect": curve.perfect,
    }


@writes(PayoffCurve)
def _payoff_curve(payoffs: PayoffCurve) -> Fields:
    return {
        "thresholds": payoffs.thresholds,
        "flagged_shares": payoffs.flagged_shares,
        "curve": payoffs.curve,
    }


@writes(Calibration)
def _calibration(calibration: Calibration) -> Fields:
    return {
        "low_score": calibration.low_score,
        "high_score": calibration.high_score,
        "cases": calibration.cases,
        "predicted": calibration.predicted,
        "observed": calibration.observed,
        "finding": calibration.finding,
    }


@writes(Trade)
def _trade(trade: Trade) -> Fields:
    return {
        "false_alarms_per_miss": trade.false_alarms_per_miss,
        "policy": trade.policy,
        "counts": trade.counts,
        "within_limits": trade.within_limits,
    }


@writes(Deficit)
def _deficit(deficit: Deficit) -> Fields:
    return {
        "total": deficit.total,
        "from_catches": deficit.from_catches,
        "from_false_alarms": deficit.from_false_alarms,
    }


@writes(HeadToHead)
def _head_to_head(pair: HeadToHead) -> Fields:
    return {
        "share": pair.share,
        "first": pair.first,
        "second": pair.second,
        "recall_lead": pair.recall_lead,
        "payoff_lead": pair.payoff_lead,
        "caught_by_both": pair.caught_by_both,
        "first_only": pair.first_only,
        "second_only": pair.second_only,
        "caught_by_neither": pair.caught_by_neither,
    }


@writes(Stretch)
def _stretch(stretch: Stretch) -> Fields:
    return {"column": stretch.column, "low": stretch.low, "high": stretch.high}


@writes(Baseline)
def _baseline(baseline: Baseline) -> Fields:
    return {
        "is_flags": baseline.is_flags,
        "same_workload": baseline.same_workload,
        "share_for_same_recall": baseline.share_for_same_recall,
        "work_saved": baseline.work_saved,
        "performance": baseline.performance,
        "advice_lead": baseline.advice_lead,
    }


@writes(SeparateThresholds)
def _separate_thresholds(separate: SeparateThresholds) -> Fields:
    return {"gain": separate.gain, "policies": separate.policies}
