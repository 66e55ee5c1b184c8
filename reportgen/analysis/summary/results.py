"""Every figure that a summary prints, from dated cases, a policy and settings."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, Literal, get_args

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.gates import GateResult
from reportgen.analysis.segments import Breakdown
from reportgen.analysis.stats.drift import BINS, Drift, drift
from reportgen.analysis.stats.estimate import critical_value
from reportgen.analysis.stats.metrics import above_chance
from reportgen.analysis.summary import alerts
from reportgen.analysis.summary.alerts import Check, CheckKind
from reportgen.analysis.summary.figures import Findings, PeriodFigures
from reportgen.analysis.summary.history import History, is_whole
from reportgen.analysis.summary.outcomes import (
    WITHOUT_OUTCOMES,
    alike_periods,
    by_segment,
    findings_before,
    judge_gates,
    outcome_checks,
    samples_before,
)
from reportgen.analysis.summary.review import Review, can_review, pooled, review
from reportgen.analysis.summary.timeline import Timeline, passed_over
from reportgen.cases import Cases, Origin
from reportgen.settings import Settings

SummaryStatus = Literal["on_track", "review", "first", "alert", "empty", "stale"]

_HISTORY = {"day": 56, "week": 26, "month": 12, "quarter": 8, "year": 5}
# A review looks at about a quarter: long enough to be sure, and short enough to be about today.
_REVIEWED = {"day": 91, "week": 13, "month": 3, "quarter": 1, "year": 1}
# With fewer, the chi-squared law understates the PSI that luck gives.
_CASES_A_BIN = 15
_CASES_TO_PLACE_BINS = 200_000
_MOST_UNUSABLE = 0.05


@dataclass(frozen=True)
class SummaryResults:
    status: SummaryStatus
    as_of: datetime.date
    origin: Origin
    # The last day with a case, up to the end of the period.
    data_ends: datetime.date | None
    policy: Policy
    # What gains are stated against, and its name in the JSON.
    against: Policy | None
    against_name: str | None
    # Oldest first. The last is the one that is reported on.
    periods: tuple[PeriodFigures, ...]
    # The latest period whose outcomes can be counted, and the latest that should have them.
    judged: PeriodFigures | None
    due: PeriodFigures | None
    # How many periods the workload is compared with, and the findings that the latest are.
    compared: int = 0
    earlier_findings: tuple[Findings, ...] = ()
    usual_flagged: float | None = None
    checks: tuple[Check, ...] = ()
    drift: Drift | None = None
    gates: tuple[GateResult, ...] = ()
    segments: dict[str, Breakdown] | None = None
    # Whether there were the outcomes to look for a better policy.
    reviewed: bool = False
    review: Review | None = None
    # The outcome checks of a month that matured together with ``due``, and so has no summary of its own.
    also: "SummaryResults | None" = None

    @property
    def now(self) -> PeriodFigures:
        return self.periods[-1]

    @property
    def alerts(self) -> tuple[Check, ...]:
        return tuple(each for each in self.checks if each.state == "alert")

    @property
    def alert_kinds(self) -> tuple[CheckKind, ...]:
        both = (*self.alerts, *(self.also.alerts if self.also else ()))
        return tuple(dict.fromkeys(each.kind for each in both))

    @property
    def usual_gain(self) -> float | None:
        gains = [each.gain.value for each in self.earlier_findings if each.gain]
        return median(gains) if gains else None

    @property
    def usual_mean_score(self) -> float | None:
        means = [each.workload.mean_score for each in self.periods[:-1]]
        known = [each for each in means if each is not None]
        return median(known) if known else None

    @property
    def volume_change(self) -> float | None:
        """As a share of the usual number of cases."""
        usual = self.check("volume").expected
        return self.now.workload.cases / usual - 1 if usual else None

    @property
    def has_data(self) -> bool:
        return self.status not in ("empty", "stale")

    def check(self, kind: CheckKind) -> Check:
        return next((each for each in self.checks if each.kind == kind), Check(kind, "not_run"))


def summarise(cases: Cases, policy: Policy, settings: Settings) -> SummaryResults:
    """``settings`` has ``as_of`` and ``every`` filled in, and the cases have one score column."""
    as_of, every = settings.as_of, settings.every
    assert as_of is not None and every is not None
    length = settings.history or _HISTORY[every]
    last = Span.last_before(as_of, every)
    matured = Span.last_before(as_of - datetime.timedelta(settings.maturity_days or 0), every)
    timeline = Timeline(cases, matured.shifted(-length), last)
    history = History(timeline, policy, settings, matured)
    periods, now = history.periods, history.periods[-1]

    def results(status: SummaryStatus, judged: PeriodFigures | None = None, **rest: Any) -> SummaryResults:
        facts = (cases.origin, timeline.last_day, policy, history.against, history.against_name)
        return SummaryResults(status, as_of, *facts, periods, judged, due, **rest)

    stale = timeline.stops_early()
    if stale and now.findings:
        # A part of a period would read as a bad whole one.
        periods = (*periods[:-1], replace(now, outcomes="missing", findings=None))
    ripe = [each for each in periods if each.coverage is not None]
    due = ripe[-1] if ripe else None
    if stale:
        return results("stale")
    if not now.workload.cases:
        return results("empty")

    earlier = [each for each in periods[-1 - length : -1] if each.workload.cases]
    alike = alike_periods(now, earlier)
    counted = [each for each in ripe if each.findings]
    judged = counted[-1] if counted else None
    before = findings_before(judged, counted)
    # The data may have begun in the middle of its first period.
    whole = [each for each in earlier if timeline.first_day and each.span.first_day >= timeline.first_day]
    moved = _drift(history, now, alike)
    checks = [
        alerts.volume(now, alike_periods(now, whole, 0)),
        alerts.score_drift(moved),
        alerts.share_moved("workload", now.workload.flagged_share, [x.workload.flagged_share for x in alike]),
        *outcome_checks(history, judged, due, before, settings),
    ]
    if settings.capacity is not None:
        checks.append(alerts.capacity(now, earlier))
    if (lost := cases.origin.lost_cases) and not settings.allow_missing:
        share = lost / (lost + (len(cases) if cases.count is None else float(cases.count.sum())))
        checks.append(alerts.verdict("unusable_rows", share > _MOST_UNUSABLE, share, _MOST_UNUSABLE))

    sample, segments = by_segment(history, judged, policy, settings)
    gates = judge_gates(
        settings,
        history.column,
        now,
        judged,
        sample,
        moved,
        segments,
        samples_before(history, judged, periods),
    )
    if gates:
        checks.append(alerts.verdict("gate", any(each.status == "fail" for each in gates)))
    recent = [each for each in counted if is_whole(each.outcomes)][-_REVIEWED[every] :] if sample else []
    inverted, reviewed, better = _second_look(history, recent, policy, settings)
    if inverted:
        checks.append(alerts.verdict("inverted", True))

    also = None
    skipped = passed_over(as_of, every, settings.maturity_days or 0)
    if passed := next((each for each in ripe[:-1] if each.span == skipped), None):
        also = _checked_alone(results("on_track"), passed, history, settings)
    fired = any(each.state == "alert" for each in checks) or bool(also and also.alerts)
    status: SummaryStatus = "review" if better else "on_track" if earlier else "first"
    return results(
        "alert" if fired else status,
        judged,
        compared=len(earlier),
        earlier_findings=tuple(before),
        usual_flagged=median(each.workload.flagged for each in alike) if alike else None,
        checks=tuple(sorted(checks, key=lambda each: get_args(CheckKind).index(each.kind))),
        drift=moved,
        gates=gates,
        segments=segments,
        reviewed=reviewed,
        review=better,
        also=also,
    )


def _checked_alone(
    r: SummaryResults, period: PeriodFigures, history: History, settings: Settings
) -> SummaryResults:
    """The checks and gates that rest on one period's outcomes."""
    judged = period if period.findings else None
    checks = outcome_checks(history, judged, period, findings_before(judged, r.periods), settings)
    sample, segments = by_segment(history, judged, r.policy, settings)
    gates = judge_gates(
        settings,
        history.column,
        r.now,
        judged,
        sample,
        None,
        segments,
        samples_before(history, judged, r.periods),
    )
    gates = tuple(each for each in gates if each.measure not in WITHOUT_OUTCOMES)
    if gates:
        checks.insert(0, alerts.verdict("gate", any(each.status == "fail" for each in gates)))
    return replace(r, judged=judged, due=period, checks=tuple(checks), gates=gates)


def _drift(history: History, now: PeriodFigures, earlier: Sequence[PeriodFigures]) -> Drift | None:
    if not earlier:
        return None
    parts = [history.cases(each.span, each.span) for each in earlier]
    bins = int(min(max(now.workload.cases / now.workload.clump / _CASES_A_BIN, 2), BINS))
    # The latest cases place the bins as well as all would, and spare a long sort.
    latest = 1 + int(_CASES_TO_PLACE_BINS * earlier[-1].workload.clump / earlier[-1].workload.cases)
    current = history.cases(now.span, now.span)
    return drift(pooled(parts), current, history.column, bins=bins, placed_by=pooled(parts[-latest:]))


def _second_look(
    history: History, recent: Sequence[PeriodFigures], policy: Policy, settings: Settings
) -> tuple[bool, bool, Review | None]:
    """Over recent periods: whether scores are inverted, whether a review could be made, and its proposal."""
    samples = [sample for each in recent if (sample := history.sample(each.span))]
    if not samples:
        return False, False, None
    sample = Sample(pooled([each.cases for each in samples]), history.direction)
    if not sample.seen.all():
        return False, False, None
    ranking = above_chance(sample.table(history.column), sample.seen)
    # The memo's own guard refuses scores from this point down.
    inverted = ranking < -critical_value(0.99)
    if inverted or settings.payoff is None or not can_review(sample):
        return inverted, False, None
    capacity = None
    if settings.capacity is not None:
        room = sum(each.workload.capacity or 0.0 for each in recent)
        capacity = min(room / sum(each.workload.cases for each in recent), 1.0)
    stated = settings.model_copy(update={"probability": history.is_probability})
    return False, True, review(sample.cases, len(recent), policy, stated, capacity)
