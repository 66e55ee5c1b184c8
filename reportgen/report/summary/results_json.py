"""The summary's results in the shape that scripts rely on. ``docs/summary.md`` describes it."""

from typing import Any

from reportgen.analysis.summary.figures import PeriodFigures
from reportgen.analysis.summary.results import SummaryResults
from reportgen.report.plain import SCHEMA, plain, segments_json, stored_settings
from reportgen.settings import Settings
from reportgen.version import __version__


def _period(period: PeriodFigures) -> dict[str, Any]:
    span, workload = period.span, period.workload
    return {
        "period": span.key,
        "first_day": span.first_day,
        "last_day": span.last_day,
        "cases": workload.cases,
        "flagged": workload.flagged,
        "flagged_share": workload.flagged_share,
        "capacity": workload.capacity,
        "mean_score": workload.mean_score,
        "outcomes": period.outcomes,
        "coverage": period.coverage,
        "findings": period.findings,
    }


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
        "against": r.against,
        "gain": _gain(r),
        "latest": _period(r.now),
        "judged": r.judged and _period(r.judged),
        "usual": {
            "periods": r.compared,
            "flagged": r.usual_flagged,
            "gain": r.usual_gain,
            "mean_score": r.usual_mean_score,
            "volume_change": r.volume_change,
        },
        "alerts": r.alert_kinds,
        "checks": r.checks,
        "also_checked": r.also
        and r.also.due
        and {"period": r.also.due.span.key, "checks": r.also.checks, "gates": r.also.gates},
        "drift": r.drift,
        "gates": r.gates,
        "reviewed": r.reviewed,
        "review": r.review,
        "periods": [_period(each) for each in r.periods],
        "segments": segments_json(r.segments or {}),
        "settings": stored_settings(settings),
    }
    return dict(plain(stored))
