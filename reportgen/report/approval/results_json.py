"""The approval's results in the shape that scripts rely on. ``docs/results.md`` describes it."""

from collections.abc import Mapping
from typing import Any

from reportgen.analysis.approval.results import ApprovalResults, Provenance
from reportgen.report.over_time import over_time_json
from reportgen.report.plain import SCHEMA, plain, policy_json, segments_json
from reportgen.settings.approval import Finding


def approval_json(
    r: ApprovalResults,
    record: Provenance,
    stored: Mapping[str, Any],
    headline: str,
    findings: Mapping[Finding, str],
) -> dict[str, Any]:
    """``findings`` gives each one's sentence."""
    judgement, earlier = r.judgement, r.earlier
    policies: dict[str, Any] = plain(judgement.options) if judgement else {}
    if policies:
        # An approval gives its gain once, at the top, with what it is against.
        policies["proposed"]["gain"] = None
    if r.choice is not None and r.choice.tuned:
        policies["recommended"] = policies["proposed"]
    gains = {"gain": None, "lead": None}
    if judgement is not None and judgement.gain is not None:
        gains["gain"] = {"against": judgement.against} | plain(judgement.gain)
        others = {"over_baseline": judgement.over_baseline, "over_default": judgement.over_default}
        policies["proposed"] |= {key: plain(gain) for key, gain in others.items() if gain is not None}
    if judgement is not None and judgement.lead is not None:
        gains["lead"] = {"against": judgement.rival} | plain(judgement.lead)
    segments = segments_json(r.segments)
    for column, aucs in r.segment_aucs.items():
        for name, auc in aucs.items():
            segments.setdefault(column, {}).setdefault(name, {})["auc"] = auc
    for column, breakdown in r.segments.items():
        for name, each in breakdown.segments.items():
            segments[column][name]["false_alarm_rate"] = each.false_alarm_rate
    found = r.discrimination
    result = {
        "schema": SCHEMA,
        "kind": "approval",
        "version": record.versions["reportgen"],
        "date": stored["report_date"],
        "headline": headline,
        "passed": None if r.status is None else r.status == "pass",
        "gates": r.gates,
        "findings": list(findings.values()),
        "finding_details": list(findings),
        "data": r.data,
        "model": r.model,
        "oddities": r.oddities,
        "policy": judgement and policy_json(judgement.proposed),
        "choice": r.choice,
        "cross_fitted": bool(judgement and judgement.proposed.cross_fitted),
        "effect": judgement and judgement.effect,
        "policies": policies,
        **gains,
        "metrics": {
            "auc": found.auc.value,
            "auc_low": found.auc.low,
            "auc_high": found.auc.high,
            "average_precision": found.average_precision.value,
            "brier": r.reliability and r.reliability.brier.value,
        },
        "discrimination": found,
        "roc": r.roc,
        "precision_recall": r.precision_recall,
        "distributions": r.histogram,
        "deciles": r.deciles,
        "calibration": r.reliability,
        "net_benefit": r.net_benefit,
        "challengers": r.challengers,
        "sensitivity": {driver.name: driver for driver in judgement.sensitivity} if judgement else {},
        **({"assumptions": judgement.outlook} if judgement and judgement.outlook else {}),
        "earlier": earlier
        and {"data": earlier.data, "auc": earlier.auc, "auc_drop": r.auc_drop, "effect": earlier.effect},
        "drift": earlier and earlier.drift,
        "segments": segments,
        "segment_differences": {column: each.differences for column, each in r.segments.items()},
        "groups": r.groups,
        "back_test": r.back_test,
        "features": r.features,
        "adverse_impact": r.impacts,
        **over_time_json(r.over_time),
        "provenance": record,
        "settings": stored,
    }
    return dict(plain(result))
