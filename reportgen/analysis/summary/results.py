"""Every figure that a summary prints, from dated cases, the policies that were in force, and settings."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Literal, get_args

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.gates import GateResult
from reportgen.analysis.segments import Breakdown
from reportgen.analysis.stats.drift import Drift
from reportgen.analysis.stats.estimate import critical_value
from reportgen.analysis.stats.metrics import above_chance
from reportgen.analysis.summary import alerts
from reportgen.analysis.summary.alerts import Check, CheckKind
from reportgen.analysis.summary.breaks import Break, find_breaks, since_last
from reportgen.analysis.summary.business import Business, business_figures
from reportgen.analysis.summary.decay import Decay
from reportgen.analysis.summary.failing import Failure
from reportgen.analysis.summary.figures import Findings, PeriodFigures, is_whole
from reportgen.analysis.summary.history import QUARTER, History
from reportgen.analysis.summary.reported import Reported
from reportgen.analysis.summary.review import Review, can_review, pooled, review
from reportgen.analysis.summary.schedule import Schedule, Stint
from reportgen.analysis.summary.tally import Tally
from reportgen.analysis.summary.timeline import Timeline, passed_over
from reportgen.analysis.summary.watch import Arrivals, Watch
from reportgen.cases import Cases, Origin
from reportgen.settings import Settings

SummaryStatus = Literal["on_track", "watch", "review", "first", "alert", "empty", "stale", "holiday"]

_HISTORY = {"day": 56, "week": 26, "month": 12, "quarter": 8, "year": 5}
_MOST_UNUSABLE = 0.05


@dataclass(frozen=True)
class SummaryResults:
    status: SummaryStatus
    as_of: datetime.date
    origin: Origin
    # The last day with a case, up to the end of the period.
    data_ends: datetime.date | None
    schedule: Schedule
    # Oldest first. The last is the one that is reported on.
    periods: tuple[PeriodFigures, ...]
    # The latest period whose outcomes can be counted, and the latest that should have them.
    judged: PeriodFigures | None = None
    due: PeriodFigures | None = None
    # How many periods the scores are compared with, and the findings that the latest are.
    compared: int = 0
    earlier_findings: tuple[Findings, ...] = ()
    tally: Tally | None = None
    usual_flagged: float | None = None
    usual_mean_score: float | None = None
    checks: tuple[Check, ...] = ()
    drift: Drift | None = None
    gates: tuple[GateResult, ...] = ()
    segments: dict[str, Breakdown] = field(default_factory=dict)
    failures: tuple[Failure, ...] = ()
    # The latest periods against the fixed reference.
    decay: Decay | None = None
    breaks: tuple[Break, ...] = ()
    # The changes of policy or model that no earlier mail has covered: the day, the old and the new.
    news: tuple[tuple[datetime.date, Stint, Stint], ...] = ()
    # On how many periods a better policy was sought. 0 if there were not the outcomes for it.
    reviewed_periods: int = 0
    review: Review | None = None
    # The checks of earlier periods that no mail has covered, oldest first. Each has its period as ``now``.
    missed: tuple["SummaryResults", ...] = ()
    business: Business = field(default_factory=Business)

    @property
    def now(self) -> PeriodFigures:
        return self.periods[-1]

    @property
    def policy(self) -> Policy:
        """The one in use on the day of the run."""
        return self.schedule.current.policy

    @property
    def against(self) -> Policy | None:
        """What the latest gain is stated against."""
        return (self.judged or self.now).against

    @property
    def against_name(self) -> str | None:
        return (self.judged or self.now).against_name

    @property
    def alerts(self) -> tuple[Check, ...]:
        return tuple(each for each in self.checks if each.state == "alert")

    @property
    def alert_kinds(self) -> tuple[CheckKind, ...]:
        return tuple(dict.fromkeys(each.kind for part in (self, *self.missed) for each in part.alerts))

    @property
    def losing(self) -> PeriodFigures | None:
        """The latest period that this mail judges in which the policy did worse than its reference."""
        judged = (part.judged for part in (self, *reversed(self.missed)))
        return next(
            (x for x in judged if x and x.findings and x.findings.gain and x.findings.gain.value < 0), None
        )

    @property
    def behind(self) -> Tally | None:
        """The tally, if the policy has done worse than its reference in most periods and in all."""
        return self.tally if self.tally and self.tally.is_behind else None

    @property
    def left_out(self) -> tuple[Span, ...]:
        """The earlier periods whose broken days keep them out of every comparison."""
        return tuple(each.span for each in self.periods[:-1] if each.workload.cases and not each.is_sound)

    @property
    def usual_gain(self) -> float | None:
        gains = [each.gain.value for each in self.earlier_findings if each.gain]
        return median(gains) if gains else None

    @property
    def volume_change(self) -> float | None:
        """As a share of the usual number of cases."""
        usual = self.check("volume").expected
        return self.now.workload.cases / usual - 1 if usual else None

    @property
    def has_data(self) -> bool:
        return self.status not in ("empty", "stale", "holiday")

    def check(self, kind: CheckKind) -> Check:
        return next((each for each in self.checks if each.kind == kind), Check(kind, "not_run"))


def summarise(
    cases: Cases, schedule: Schedule, settings: Settings, reported: Reported | None = None
) -> SummaryResults:
    """``settings`` has ``as_of`` and ``every`` filled in, and the cases have one score column."""
    as_of, every, reported = settings.as_of, settings.every, reported or Reported()
    assert as_of is not None and every is not None
    length, wait = settings.history or _HISTORY[every], settings.maturity_days or 0
    last = Span.last_before(as_of, every)
    matured = Span.last_before(as_of - datetime.timedelta(wait), every)
    # An outage reaches back further than the periods that are compared with.
    mailed, checked = reported.latest_before(last, wait) or (last.shifted(-1), None)
    first = matured.shifted(-length)
    timeline = Timeline(cases, checked if checked and checked.number < first.number else first, last)
    history = History(timeline, schedule, settings, matured, reported.references)
    periods, now = history.periods, history.periods[-1]

    stale = timeline.stops_early(settings.holidays)
    if stale and now.findings:
        # A part of a period would read as a bad whole one.
        periods = (*periods[:-1], replace(now, outcomes="missing", findings=None))
    ripe = [each for each in periods if each.coverage is not None]
    bare = SummaryResults("on_track", as_of, cases.origin, timeline.last_day, schedule, periods)
    if stale or not now.workload.cases:
        idle = len(now.holidays) == last.days and not now.faults
        return replace(bare, status="stale" if stale else "holiday" if idle else "empty", due=_last(ripe))

    breaks = find_breaks(history, since_last(schedule.model_days, now, periods))
    watch = Watch(history, breaks, length, settings)
    judged = _last([each for each in ripe if each.findings])
    r = _checked(bare, watch, watch.arrivals(now, timeline.first_day), judged, _last(ripe))
    decay = watch.decay(judged)
    alike = _reviewable(r, breaks)
    recent = alike[-QUARTER[every] :]
    inverted, reviewed, better = _second_look(history, recent, settings)
    if r.behind and not (inverted or better) and len(alike) > len(recent):
        # A quarter can be too short to show what a long run of losses does.
        _, reviewed, better = _second_look(history, alike, settings)
    checks = [*r.checks, *_unusable(cases, history, settings)]
    checks += [alerts.verdict("decay", decay.clear, decay.value, decay.reference)] if decay else []
    checks += [alerts.verdict("inverted", True)] if inverted else []

    if checked is None and (skipped := passed_over(as_of, every, wait)):
        checked = skipped.shifted(-1)
    missed = _missed(r, bare, watch, timeline, reported, mailed, checked or matured)
    r = replace(
        r,
        checks=_in_order(checks),
        decay=decay,
        breaks=breaks,
        news=tuple(each for each in schedule.changes() if mailed.last_day < each[0] <= last.last_day),
        reviewed_periods=reviewed,
        review=better and replace(better, proposed_on=_proposed_on(better, r, breaks, reported)),
        missed=tuple(missed),
        business=business_figures(history, judged, checks, breaks),
    )
    return replace(r, status=_status(r))


def _last(periods: Sequence[PeriodFigures]) -> PeriodFigures | None:
    return periods[-1] if periods else None


def _in_order(checks: Sequence[Check]) -> tuple[Check, ...]:
    return tuple(sorted(checks, key=lambda each: get_args(CheckKind).index(each.kind)))


def _status(r: SummaryResults) -> SummaryStatus:
    if r.alert_kinds:
        return "alert"
    if r.review and r.review.proposed_on is None:
        return "review"
    if r.losing or r.behind:
        return "watch"
    return "on_track" if r.compared else "first"


def _checked(
    bare: SummaryResults,
    watch: Watch,
    came: Arrivals | None,
    judged: PeriodFigures | None,
    due: PeriodFigures | None,
) -> SummaryResults:
    """With the checks of what ``came`` in the last period, and of the outcomes of those that are given."""
    found, arrivals = watch.outcomes(judged, due), came or Arrivals()
    gates = watch.gates(bare.now if came else None, arrivals.drift, judged, found)
    checks = [*arrivals.checks, *found.checks]
    checks += [alerts.verdict("gate", any(each.status == "fail" for each in gates))] if gates else []
    return replace(
        bare,
        judged=judged,
        due=due,
        compared=arrivals.compared,
        earlier_findings=found.earlier,
        tally=found.tally,
        usual_flagged=arrivals.usual_flagged,
        usual_mean_score=arrivals.usual_mean_score,
        checks=_in_order(checks),
        drift=arrivals.drift,
        gates=gates,
        segments=found.segments,
        failures=found.failures,
    )


def _missed(
    r: SummaryResults,
    bare: SummaryResults,
    watch: Watch,
    timeline: Timeline,
    reported: Reported,
    mailed: Span,
    checked: Span,
) -> Iterator[SummaryResults]:
    """The periods after ``mailed``, and the outcomes after ``checked``, that ``r`` itself leaves out."""
    for at, period in enumerate(r.periods[:-1]):
        own = replace(bare, periods=r.periods[: at + 1])
        unreported = period.span.number > mailed.number
        if not period.workload.cases:
            if unreported and period.faults and period.span.key not in reported.without_data:
                yield replace(own, checks=tuple(alerts.feed(period)))
            continue
        unchecked = period.span.number > checked.number and period.coverage is not None
        due = period if unchecked and period is not r.due and period is not r.judged else None
        if unreported or due:
            came = watch.arrivals(period, timeline.first_day) if unreported else None
            yield _checked(own, watch, came, due if due and due.findings else None, due)


def _unusable(cases: Cases, history: History, settings: Settings) -> list[Check]:
    if not cases.origin.lost_cases or settings.allow_missing:
        return []
    # A day without scores has its own alert, once, and must not raise this one for months.
    lost = cases.origin.lost_cases - history.feed.unscored_days()
    share = lost / (lost + (len(cases) if cases.count is None else float(cases.count.sum())))
    return [alerts.verdict("unusable_rows", share > _MOST_UNUSABLE, share, _MOST_UNUSABLE)]


def _latest_change(r: SummaryResults, breaks: Sequence[Break]) -> datetime.date:
    return max([*r.schedule.change_days, *(each.since for each in breaks)], default=datetime.date.min)


def _reviewable(r: SummaryResults, breaks: Sequence[Break]) -> list[PeriodFigures]:
    """The periods that are like today: under its policy, and after every break."""
    if r.judged is None or not is_whole(r.judged.outcomes):
        return []
    start = _latest_change(r, breaks)
    if r.check("score_drift").state == "alert":
        start = max(start, r.now.span.first_day)
    alike = [each for each in r.periods if each.span.first_day >= start and each.is_sound]
    return [each for each in alike if each.findings and is_whole(each.outcomes)]


def _proposed_on(
    better: Review, r: SummaryResults, breaks: Sequence[Break], reported: Reported
) -> datetime.date | None:
    """The first mail since the last change that proposed a move in the same direction."""
    start = _latest_change(r, breaks)
    same = [each for each in reported.proposals if each.flags_more == better.flags_more]
    earlier = (each.day for each in same if each.period != r.now.span.key and start < each.day <= r.as_of)
    return min(earlier, default=None)


def _second_look(
    history: History, recent: Sequence[PeriodFigures], settings: Settings
) -> tuple[bool, int, Review | None]:
    """Over recent periods: whether scores are inverted, on how many a review was made, and its proposal."""
    samples = [sample for each in recent if (sample := history.sample(each.span))]
    if not samples:
        return False, 0, None
    sample = Sample(pooled([replace(each.cases, date=None) for each in samples]), history.direction)
    if not sample.seen.all():
        return False, 0, None
    ranking = above_chance(sample.table(history.column), sample.seen)
    # The memo's own guard refuses scores from this point down.
    inverted = ranking < -critical_value(0.99)
    if inverted or settings.payoff is None or not can_review(sample):
        return inverted, 0, None
    capacity = None
    if settings.capacity is not None:
        room = sum(each.workload.capacity or 0.0 for each in recent)
        capacity = min(room / sum(each.workload.cases for each in recent), 1.0)
    stated = settings.model_copy(update={"probability": history.is_probability})
    better = review(sample.cases, len(recent), history.schedule.current.policy, stated, capacity)
    return False, len(recent), better
