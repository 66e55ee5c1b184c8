"""The summary's results in the shape that scripts rely on. ``docs/summary.md`` describes it."""

from dataclasses import asdict
from typing import Any

from reportgen.analysis.summary.alerts import Check
from reportgen.analysis.summary.decay import Decay
from reportgen.analysis.summary.figures import Findings, PeriodFigures, Share
from reportgen.analysis.summary.results import SummaryResults
from reportgen.analysis.summary.review import Review
from reportgen.analysis.summary.schedule import Schedule
from reportgen.analysis.summary.tally import Tally
from reportgen.report.plain import SCHEMA, Fields, plain, segments_json, stored_settings, writes
from reportgen.report.summary.business_json import business_json
from reportgen.settings import Settings
from reportgen.version import __version__


def _period(period: PeriodFigures) -> dict[str, Any]:
    span, workload = period.span, period.workload
    actions = {
        name: {"cases": each.flagged, "capacity": each.capacity} for name, each in workload.actions.items()
    }
    return {
        "period": span.key,
        "first_day": span.first_day,
        "last_day": span.last_day,
        "cases": workload.cases,
        "flagged": workload.flagged,
        "flagged_share": workload.flagged_share,
        "capacity": workload.capacity,
        **({"by_action": actions} if actions else {}),
        "mean_score": workload.mean_score,
        "outcomes": period.outcomes,
        "coverage": period.coverage,
        "findings": period.findings,
        "policy": period.policy,
        "against": period.against_name,
        "faults": [asdict(each) for each in period.faults],
        "holidays": period.holidays,
    }


def _missed(r: SummaryResults) -> dict[str, Any]:
    return {"period": r.now.span.key, "checks": r.checks, "gates": r.gates}


def _in_force(schedule: Schedule) -> dict[str, Any]:
    stints = [
        {"since": each.since, "policy": each.policy, "model": each.model, "source": each.source}
        for each in schedule.stints
    ]
    return {"basis": schedule.basis, "policies": stints}


def _decay(decay: Decay | None) -> dict[str, Any] | None:
    if decay is None:
        return None
    return asdict(decay) | {"first": decay.first and decay.first.key, "last": decay.last and decay.last.key}


def _gain(r: SummaryResults) -> dict[str, Any] | None:
    """Per case, as in a memo and an approval report."""
    if r.judged is None or r.judged.findings is None or r.judged.findings.gain is None:
        return None
    return {"against": r.against_name, **plain(r.judged.findings.gain.times(1 / r.judged.workload.cases))}


def summary_json(r: SummaryResults, settings: Settings, subject: str) -> dict[str, Any]:
    stored = {
        "schema": SCHEMA,
        "kind": "summary",
        "version": __version__,
        "as_of": r.as_of,
        "status": r.status,
        "subject": subject,
        "data": {**plain(r.origin), "last_day": r.data_ends},
        "policy": r.policy,
        "in_force": _in_force(r.schedule),
        "against": r.against,
        "gain": _gain(r),
        **business_json(r),
        "latest": _period(r.now),
        "judged": r.judged and _period(r.judged),
        "usual": {
            "periods": r.compared,
            "flagged": r.usual_flagged,
            "gain": r.usual_gain,
            "mean_score": r.usual_mean_score,
            "volume_change": r.volume_change,
            "left_out": [each.key for each in r.left_out],
        },
        "tally": r.tally,
        "alerts": r.alert_kinds,
        "checks": r.checks,
        "missed": [_missed(each) for each in r.missed],
        "also_checked": next((_missed(each) for each in reversed(r.missed) if each.due), None),
        "fixed_reference": _decay(r.decay),
        "breaks": [asdict(each) for each in r.breaks],
        "failing_segments": [{"column": x.column, **asdict(x.gap), "before": x.before} for x in r.failures],
        "drift": r.drift,
        "gates": r.gates,
        "reviewed": r.reviewed_periods > 0,
        "reviewed_periods": r.reviewed_periods,
        "review": r.review,
        "periods": [_period(each) for each in r.periods],
        "segments": segments_json(r.segments),
        "settings": stored_settings(settings),
    }
    return dict(plain(stored))


@writes(Share)
def _share(share: Share) -> Fields:
    return {"value": share.value, "low": share.low, "high": share.high, "size": share.size}


@writes(Findings)
def _findings(findings: Findings) -> Fields:
    return {
        "tp": findings.tp,
        "fp": findings.fp,
        "precision": findings.precision,
        "promised": findings.promised,
        "gain": findings.gain,
        "fn": findings.fn,
        "tn": findings.tn,
        "base_rate": findings.base_rate,
        "recall": findings.recall,
        "false_alarm_rate": findings.false_alarm_rate,
        "bad_rate": findings.bad_rate,
        "value_recall": findings.value_recall,
        "auc": findings.auc,
        "payoff": findings.payoff,
    }


@writes(Check)
def _check(check: Check) -> Fields:
    return {"kind": check.kind, "state": check.state, "value": check.value, "expected": check.expected}


@writes(Tally)
def _tally(tally: Tally) -> Fields:
    return {"gain": tally.gain, "first": tally.first.key, "periods": tally.periods, "lost": tally.lost}


@writes(Review)
def _review(review: Review) -> Fields:
    return {
        "policy": review.policy,
        "gain": review.gain,
        "flagged": review.flagged,
        "periods": review.periods,
        "flagged_now": review.flagged_now,
        "proposed_on": review.proposed_on,
    }
