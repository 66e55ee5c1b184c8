"""The approval's results in the shape that scripts rely on. ``docs/results.md`` describes it."""

from collections.abc import Mapping
from typing import Any

from reportgen.analysis.approval.curves import Histogram, NetBenefit, Trace
from reportgen.analysis.approval.discrimination import Challenger, Discrimination
from reportgen.analysis.approval.grades import BackTest, Grade
from reportgen.analysis.approval.policy import Choice
from reportgen.analysis.approval.population import Feature, Profile
from reportgen.analysis.approval.results import ApprovalResults, Fingerprint, Provenance
from reportgen.analysis.groups import ClearGap, Groups, Impact
from reportgen.analysis.stats.bands import Band
from reportgen.analysis.stats.reliability import Reliability
from reportgen.report.over_time import over_time_json
from reportgen.report.plain import SCHEMA, Fields, plain, policy_json, segments_json, writes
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


@writes(Choice)
def _choice(choice: Choice) -> Fields:
    return {
        "basis": choice.basis,
        "reason": choice.reason,
        "formula_threshold": choice.formula_threshold,
        "near_best": choice.near_best,
    }


@writes(Discrimination)
def _discrimination(found: Discrimination) -> Fields:
    return {
        "auc": found.auc,
        "auc_variance": found.auc_variance,
        "gini": found.gini,
        "ks": found.ks,
        "average_precision": found.average_precision,
    }


@writes(Trace)
def _trace(trace: Trace) -> Fields:
    return {"x": trace.x, "y": trace.y, "low": trace.low, "high": trace.high}


@writes(Histogram)
def _histogram(histogram: Histogram) -> Fields:
    return {
        "edges": histogram.edges,
        "negatives": histogram.negatives,
        "positives": histogram.positives,
        "overlap": histogram.overlap,
    }


@writes(Band)
def _band(band: Band) -> Fields:
    return {
        "lowest_score": band.lowest_score,
        "highest_score": band.highest_score,
        "rows": band.rows,
        "positives": band.positives,
        "share": band.share,
        "predicted": band.predicted,
        "observed": band.observed,
        "lift": band.lift,
        "cumulative_recall": band.cumulative_recall,
    }


@writes(Reliability)
def _reliability(reliability: Reliability) -> Fields:
    return {
        "brier": reliability.brier,
        "brier_without_model": reliability.brier_without_model,
        "observed_over_expected": reliability.observed_over_expected,
        "intercept": reliability.intercept,
        "slope": reliability.slope,
        "certain": reliability.certain,
        "bins": reliability.bins,
    }


@writes(NetBenefit)
def _net_benefit(benefit: NetBenefit) -> Fields:
    return {
        "chances": benefit.chances,
        "model": benefit.model,
        "low": benefit.low,
        "high": benefit.high,
        "flag_all": benefit.flag_all,
    }


@writes(Challenger)
def _challenger(challenger: Challenger) -> Fields:
    return {
        "auc": challenger.auc,
        "auc_variance": challenger.auc_variance,
        "average_precision": challenger.average_precision,
        "brier": challenger.brier,
        "difference": challenger.difference,
        "p_value": challenger.p_value,
    }


@writes(Impact)
def _impact(impact: Impact) -> Fields:
    return {"against": impact.against, "rates": impact.rates, "ratios": impact.ratios}


@writes(Groups)
def _groups(groups: Groups) -> Fields:
    return {
        "reference": groups.reference,
        "figures": groups.figures,
        "gaps": groups.gaps,
        "clear_gaps": groups.clear_gaps,
    }


@writes(ClearGap)
def _clear_gap(gap: ClearGap) -> Fields:
    return {"measure": gap.measure, "higher": gap.higher, "lower": gap.lower, "gap": gap.gap}


@writes(BackTest)
def _back_test(found: BackTest) -> Fields:
    return {"grades": found.grades, "overall": found.overall}


@writes(Grade)
def _grade(grade: Grade) -> Fields:
    return {
        "name": grade.name,
        "scores": grade.scores,
        "rows": grade.rows,
        "positives": grade.positives,
        "predicted": grade.predicted,
        "observed": grade.observed,
        "p_value": grade.p_value,
        "understated": grade.understated,
    }


@writes(Feature)
def _feature(feature: Feature) -> Fields:
    moved = feature.drift
    return {
        "name": feature.name,
        "earlier": feature.earlier,
        "later": feature.later,
        "psi": moved and moved.psi,
        "p_value": moved and moved.p_value,
    }


@writes(Profile)
def _profile(profile: Profile) -> Fields:
    return {"missing": profile.missing, "quartiles": profile.quartiles, "shares": profile.shares}


@writes(Finding)
def _finding(finding: Finding) -> Fields:
    return {
        "text": finding.text,
        "severity": finding.severity,
        "source": finding.source,
        "owner": finding.owner,
        "due": finding.due,
    }


@writes(Provenance)
def _provenance(record: Provenance) -> Fields:
    return {
        "inputs": record.inputs,
        "settings_sha256": record.settings_sha256,
        "seed": record.seed,
        "versions": record.versions,
    }


@writes(Fingerprint)
def _fingerprint(source: Fingerprint) -> Fields:
    return {"role": source.role, "of": source.of, "name": source.name, "sha256": source.sha256}
