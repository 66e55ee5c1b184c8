"""The checks of one period: what came in, what its outcomes say, and which periods it is set against."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import Effect
from reportgen.analysis.gates import Evidence, GateResult, judge_all
from reportgen.analysis.groups import adverse_impacts
from reportgen.analysis.segments import Breakdown, break_down
from reportgen.analysis.stats.drift import BINS, Drift, drift
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary import alerts
from reportgen.analysis.summary.alerts import Check
from reportgen.analysis.summary.breaks import Break, on_same_side, since_last
from reportgen.analysis.summary.decay import FIRST_PERIODS, Decay, Measure, against_reference
from reportgen.analysis.summary.failing import Failure, failures
from reportgen.analysis.summary.figures import Findings, PeriodFigures, is_whole
from reportgen.analysis.summary.history import History
from reportgen.analysis.summary.review import pooled
from reportgen.analysis.summary.tally import Tally, tally
from reportgen.analysis.summary.unusual import widened
from reportgen.settings import Settings

_FEWEST_WEEKDAYS = 4
# With fewer, the chi-squared law understates the PSI that luck gives.
_CASES_A_BIN = 15
_CASES_TO_PLACE_BINS = 200_000
# The gates' figures that are known as soon as cases are scored.
WITHOUT_OUTCOMES = ("flagged_share", "psi")


@dataclass(frozen=True)
class Arrivals:
    """What can be checked as soon as a period's cases are scored."""

    checks: tuple[Check, ...] = ()
    drift: Drift | None = None
    # How many periods its scores are compared with, and the usual figures of those.
    compared: int = 0
    usual_flagged: float | None = None
    usual_mean_score: float | None = None


@dataclass(frozen=True)
class Outcomes:
    checks: tuple[Check, ...] = ()
    # Those of the earlier periods under the same policy, with a gain only if it has the same reference.
    earlier: tuple[Findings, ...] = ()
    segments: dict[str, Breakdown] = field(default_factory=dict)
    failures: tuple[Failure, ...] = ()
    tally: Tally | None = None


class Watch:
    """``length`` is the most earlier periods to compare with."""

    def __init__(self, history: History, breaks: Sequence[Break], length: int, settings: Settings) -> None:
        self._history, self._breaks, self._length, self._settings = history, breaks, length, settings
        self._model_days, self._change_days = history.schedule.model_days, history.schedule.change_days

    def _before(self, now: PeriodFigures) -> list[PeriodFigures]:
        """A period with a broken feed is no guide to the usual."""
        earlier = [
            each for each in self._history.periods if 0 < now.span.number - each.span.number <= self._length
        ]
        return [each for each in earlier if each.is_sound]

    def _peers(
        self, now: PeriodFigures, earlier: Sequence[PeriodFigures], days: list[datetime.date], *kinds: str
    ) -> list[PeriodFigures]:
        """Those after the stated changes on ``days``, and on the same side of breaks of these kinds."""
        breaks = [each for each in self._breaks if each.what in kinds]
        return on_same_side(breaks, now, since_last(days, now, earlier))

    def arrivals(self, now: PeriodFigures, first_day: datetime.date | None) -> Arrivals:
        """``first_day`` is that of the data, which may have begun in the middle of a period."""
        earlier = self._before(now)
        whole = [
            each for each in earlier if first_day and each.span.first_day >= first_day and not each.holidays
        ]
        same_model, same_policy = (
            self._peers(now, earlier, days, "scores") for days in (self._model_days, self._change_days)
        )
        scored_alike, flagged_alike = _same_weekday(now, same_model), _same_weekday(now, same_policy)
        moved = self._drift(now, scored_alike)
        checks = [
            *alerts.feed(now),
            alerts.nothing_flagged(now, same_policy),
            alerts.volume(now, _same_weekday(now, whole, 0), self._history.feed.shortfall(now.span)),
            alerts.score_drift(moved),
            alerts.share_moved(
                "workload",
                now.workload.flagged_share,
                [each.workload.flagged_share for each in flagged_alike],
            ),
        ]
        action = now.workload.fullest_action
        if now.workload.of_action(action).capacity is not None:
            *earlier_loads, load = (
                replace(x, workload=x.workload.of_action(action)) for x in (*same_policy, now)
            )
            checks.append(alerts.capacity(load, earlier_loads))
        if now.workload.spending is not None:
            checks.append(alerts.budget(now.workload.spending, same_policy))
        flagged = [each.workload.flagged for each in flagged_alike]
        means = [each.workload.mean_score or 0.0 for each in same_model]
        usual = (median(each) if each else None for each in (flagged, means))
        return Arrivals(tuple(checks), moved, len(same_model), *usual)

    def _drift(self, now: PeriodFigures, earlier: Sequence[PeriodFigures]) -> Drift | None:
        if not earlier:
            return None
        history = self._history
        parts = [replace(history.cases(each.span, each.span), date=None) for each in earlier]
        bins = int(min(max(now.workload.cases / now.workload.clump / _CASES_A_BIN, 2), BINS))
        # The latest cases place the bins as well as all would, and spare a long sort.
        latest = 1 + int(_CASES_TO_PLACE_BINS * earlier[-1].workload.clump / earlier[-1].workload.cases)
        current = history.cases(now.span, now.span)
        return drift(pooled(parts), current, history.column, bins=bins, placed_by=pooled(parts[-latest:]))

    def outcomes(self, judged: PeriodFigures | None, due: PeriodFigures | None) -> Outcomes:
        """``judged`` has findings, and ``due`` is the latest period that should have them."""
        history, findings = self._history, judged.findings if judged else None
        before: list[Findings] = []
        any_policy: list[Findings] = []
        segments, failed, total = {}, tuple[Failure, ...](), None
        if judged is not None:
            earlier = [each for each in self._before(judged) if each.findings]
            any_policy = _findings(judged, self._peers(judged, earlier, [], "base_rate"))
            peers = self._peers(judged, earlier, self._change_days, "scores", "ranking", "base_rate")
            before = _findings(judged, peers)
            total = None if history.schedule.has_replaced(judged.span) else tally(judged, peers)
            sample = history.sample(judged.span) if is_whole(judged.outcomes) else None
            if sample is not None and sample.cases.segments:
                policies, seed = {"current": judged.policy}, self._settings.seed
                segments = {
                    name: break_down(sample, name, policies, "current", None, seed)
                    for name in sample.cases.segments
                }
                first = [each for each in self._first(judged, self._change_days) if is_whole(each.outcomes)]
                failed = failures(history, judged, first, segments)
        checks = [
            alerts.of_findings("base_rate", lambda each: each.base_rate, findings, any_policy),
            alerts.of_findings("recall", lambda each: each.recall, findings, before, up=False),
            alerts.of_findings("precision", lambda each: each.precision, findings, before, up=False),
        ]
        if history.is_probability:
            checks.append(alerts.calibration(findings, before))
        if self._settings.payoff is not None:
            # Nothing is left to do about a policy that has been replaced.
            replaced = judged is not None and history.schedule.has_replaced(judged.span)
            loss = alerts.loss(findings, before)
            checks.append(replace(loss, state="not_run") if replaced else loss)
        if segments:
            checks.append(alerts.verdict("segment", bool(failed)))
        if due is not None:
            checks.append(alerts.verdict("outcomes", due.outcomes == "missing", due.coverage))
        return Outcomes(tuple(checks), tuple(before), segments, failed, total)

    def _first(self, judged: PeriodFigures, days: list[datetime.date]) -> list[PeriodFigures]:
        """The first periods since the last of these changes, however long ago that was."""
        every, past = judged.span.every, [day for day in days if day <= judged.span.last_day]
        start = Span.first_from(past[-1], every) if past else None
        return self._history.first_periods(start, judged.span, FIRST_PERIODS[every])

    def decay(self, judged: PeriodFigures | None) -> Decay | None:
        """The first figure that has clearly worsened against its fixed reference; else the first compared."""
        if judged is None:
            return None
        sound = [*self._before(judged), *([judged] if judged.is_sound else [])]
        sound = since_last([each.on for each in self._breaks if each.sudden], judged, sound)
        stint = self._history.schedule.on(judged.span.last_day)
        rates: list[Measure] = ["recall", "false_alarm_rate"] if is_whole(judged.outcomes) else ["precision"]
        found = []
        for measure in tuple[Measure, ...](("auc", *rates)):
            days = self._model_days if measure == "auc" else self._change_days
            stated = stint.auc if measure == "auc" else None
            first = [] if stated else self._first(judged, days)
            found.append(against_reference(measure, first, since_last(days, judged, sound), stated))
        compared = [each for each in found if each]
        return next((each for each in compared if each.clear), next(iter(compared), None))

    def gates(
        self, now: PeriodFigures | None, moved: Drift | None, judged: PeriodFigures | None, found: Outcomes
    ) -> tuple[GateResult, ...]:
        """With intervals as wide as an alert needs. Without ``now``, only those that need outcomes."""
        history, settings = self._history, self._settings
        limits = {
            name: limit for name, limit in self._approved(judged or now).items() if _needs_outcomes(name)
        }
        limits |= {name: limit for name, limit in self._approved(now).items() if not _needs_outcomes(name)}
        # The constraints that the policy was chosen under are watched as gates too.
        limits |= Limits.of(settings).constraints | settings.gate_limits
        share = now.workload.flagged_share if now else None
        effect, gain = Effect(None, None, None, share, None), None
        if judged and (own := judged.findings):
            effect = Effect(own.recall, own.precision, own.false_alarm_rate, share, None)
            effect = replace(effect, bad_rate=own.bad_rate)
            gain = own.gain.times(1 / judged.workload.cases) if own.gain else None
        sample = history.sample(judged.span) if judged and is_whole(judged.outcomes) else None
        evidence = Evidence(
            sample,
            history.column,
            effect,
            gain,
            moved,
            found.segments,
            earlier_auc=self._first_auc(judged) if judged and "max_auc_drop" in limits else None,
            impacts=adverse_impacts(found.segments, settings.approving),
        )
        results = judge_all(limits, evidence, widened)
        return tuple(each for each in results if now or _needs_outcomes(each.name))

    def _first_auc(self, judged: PeriodFigures) -> Estimate | None:
        """The fixed reference of the model's ranking. A drop from recent periods would miss a slow one."""
        history = self._history
        if stated := history.schedule.on(judged.span.last_day).auc:
            return stated
        first = (each for each in self._first(judged, self._model_days) if is_whole(each.outcomes))
        parts = [sample.cases for each in first if (sample := history.sample(each.span))]
        sample = Sample(pooled(parts), history.direction, None, False) if parts else None
        return Evidence(sample, history.column).auc

    def _approved(self, period: PeriodFigures | None) -> dict[str, float]:
        """The gates of the approval that was in force for the whole of a period."""
        if period is None or not since_last(self._change_days, period, [period]):
            return {}
        return dict(self._history.schedule.on(period.span.last_day).gates)


def _needs_outcomes(gate: str) -> bool:
    return not gate.endswith(WITHOUT_OUTCOMES)


def _same_weekday(
    now: PeriodFigures, earlier: Sequence[PeriodFigures], fewest: int = _FEWEST_WEEKDAYS
) -> Sequence[PeriodFigures]:
    """A day is compared with the same day of earlier weeks, once there are enough of those."""
    same = [each for each in earlier if (now.span.number - each.span.number) % 7 == 0]
    return same if now.span.every == "day" and len(same) >= fewest else earlier


def _findings(judged: PeriodFigures, earlier: Sequence[PeriodFigures]) -> list[Findings]:
    return [
        each.findings if each.against_name == judged.against_name else replace(each.findings, gain=None)
        for each in _same_weekday(judged, earlier)
        if each.findings
    ]
