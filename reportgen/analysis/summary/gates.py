"""The gates, judged with intervals as wide as an alert needs."""

from dataclasses import asdict

from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.gates import GateResult, judge_all
from reportgen.analysis.segments import Breakdown, pool_tiny
from reportgen.analysis.stats.drift import Drift
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.metrics import measure
from reportgen.analysis.summary.figures import Period
from reportgen.analysis.summary.unusual import widened
from reportgen.settings import Settings

# The measures that are known as soon as cases are scored.
WITHOUT_OUTCOMES = ("flagged_share", "psi")


def judge_gates(
    settings: Settings,
    column: str,
    now: Period,
    judged: Period | None,
    sample: Sample | None,
    moved: Drift | None,
    segments: dict[str, Breakdown],
) -> tuple[GateResult, ...]:
    """``sample`` holds the cases of ``judged``, if its outcomes speak for all of them."""
    # The constraints that the policy was chosen under are watched as gates too.
    constraints = asdict(Limits.of(settings).without_capacity)
    limits = {name: limit for name, limit in constraints.items() if limit is not None} | settings.gate_limits
    findings = judged.findings if judged else None
    overall: dict[str, Estimate | None] = {
        "flagged_share": now.workload.flagged_share,
        "psi": moved.psi if moved else None,
        "auc": _auc(sample, column) if "min_auc" in limits else None,
    }
    if judged and findings:
        gain = findings.gain.times(1 / judged.workload.cases) if findings.gain else None
        overall |= {"recall": findings.recall, "precision": findings.precision, "gain": gain}
        overall["false_alarm_rate"] = findings.false_alarm_rate
    parts: dict[tuple[str, str], dict[str, Estimate | None]] = {}
    for name, breakdown in segments.items():
        assert sample is not None
        codes = pool_tiny(sample, name)[0].codes
        for code, (value, each) in enumerate(breakdown.segments.items()):
            parts[name, value] = {"recall": each.recall, "precision": each.precision}
            if "min_segment_auc" in limits:
                parts[name, value]["auc"] = _auc(
                    Sample(sample.cases.take(codes == code), sample.direction), column
                )
    count = len(judge_all(limits, overall, parts))

    def sure(estimates: dict[str, Estimate | None]) -> dict[str, Estimate | None]:
        return {name: each and widened(each, max(count, 1)) for name, each in estimates.items()}

    return judge_all(limits, sure(overall), {key: sure(each) for key, each in parts.items()})


def _auc(sample: Sample | None, column: str) -> Estimate | None:
    # With fewer of a class, DeLong's interval is far too narrow.
    return measure(sample, column).auc if sample is not None and sample.seen.min() >= 10 else None
