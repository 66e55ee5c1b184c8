"""One period's outcomes, set against those of the periods before it and against the gates."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import Effect
from reportgen.analysis.gates import Evidence, GateResult, judge_all
from reportgen.analysis.groups import adverse_impacts
from reportgen.analysis.segments import Breakdown, break_down
from reportgen.analysis.stats.drift import Drift
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary import alerts
from reportgen.analysis.summary.alerts import Check
from reportgen.analysis.summary.figures import Findings, PeriodFigures
from reportgen.analysis.summary.history import History, is_whole
from reportgen.analysis.summary.review import pooled
from reportgen.analysis.summary.unusual import widened
from reportgen.settings import Settings

_FEWEST_WEEKDAYS = 4
# The gates' figures that are known as soon as cases are scored.
WITHOUT_OUTCOMES = ("flagged_share", "psi")


def alike_periods(
    now: PeriodFigures, earlier: Sequence[PeriodFigures], fewest: int = _FEWEST_WEEKDAYS
) -> Sequence[PeriodFigures]:
    """A day is compared with the same day of earlier weeks, once there are enough of those."""
    same = [each for each in earlier if (now.span.number - each.span.number) % 7 == 0]
    return same if now.span.every == "day" and len(same) >= fewest else earlier


def findings_before(judged: PeriodFigures | None, periods: Sequence[PeriodFigures]) -> list[Findings]:
    if judged is None:
        return []
    earlier = [each for each in periods if each.findings and each.span.number < judged.span.number]
    return [each.findings for each in alike_periods(judged, earlier) if each.findings]


def outcome_checks(
    history: History,
    judged: PeriodFigures | None,
    due: PeriodFigures | None,
    before: Sequence[Findings],
    settings: Settings,
) -> list[Check]:
    findings = judged.findings if judged else None
    checks = [
        alerts.of_findings("base_rate", lambda each: each.base_rate, findings, before),
        alerts.of_findings("recall", lambda each: each.recall, findings, before, up=False),
        alerts.of_findings("precision", lambda each: each.precision, findings, before, up=False),
    ]
    if history.is_probability:
        checks.append(alerts.calibration(findings, before))
    if settings.payoff is not None:
        checks.append(alerts.loss(findings, before))
    if due is not None:
        checks.append(alerts.verdict("outcomes", due.outcomes == "missing", due.coverage))
    return checks


def by_segment(
    history: History, judged: PeriodFigures | None, policy: Policy, settings: Settings
) -> tuple[Sample | None, dict[str, Breakdown]]:
    sample = history.sample(judged.span) if judged and is_whole(judged.outcomes) else None
    if sample is None:
        return None, {}
    names = sample.cases.segments
    return sample, {
        name: break_down(sample, name, {"current": policy}, "current", None, settings.seed) for name in names
    }


def judge_gates(
    settings: Settings,
    column: str,
    now: PeriodFigures,
    judged: PeriodFigures | None,
    sample: Sample | None,
    moved: Drift | None,
    segments: dict[str, Breakdown],
    earlier: Iterable[Sample] = (),
) -> tuple[GateResult, ...]:
    """With intervals as wide as an alert needs. ``sample`` is that of ``judged``, if all is known."""
    # The constraints that the policy was chosen under are watched as gates too.
    limits = Limits.of(settings).constraints | settings.gate_limits
    effect, gain = Effect(None, None, None, now.workload.flagged_share, None), None
    if judged and (found := judged.findings):
        effect = Effect(found.recall, found.precision, found.false_alarm_rate, effect.flagged_share, None)
        effect = replace(effect, bad_rate=found.bad_rate)
        gain = found.gain.times(1 / judged.workload.cases) if found.gain else None
    evidence = Evidence(
        sample,
        column,
        effect,
        gain,
        moved,
        segments,
        earlier_auc=_pooled_auc(list(earlier), column) if "max_auc_drop" in limits else None,
        impacts=adverse_impacts(segments, settings.approving),
    )
    return judge_all(limits, evidence, widened)


def samples_before(
    history: History, judged: PeriodFigures | None, periods: Sequence[PeriodFigures]
) -> Iterator[Sample]:
    """Of the periods before ``judged`` whose outcomes are all known."""
    for each in periods:
        if judged and each.span.number < judged.span.number and is_whole(each.outcomes):
            yield from filter(None, [history.sample(each.span)])


def _pooled_auc(samples: Sequence[Sample], column: str) -> Estimate | None:
    if not samples:
        return None
    return Evidence(
        Sample(pooled([each.cases for each in samples]), samples[0].direction, None, False), column
    ).auc
