"""Each period's figures, under the policy that was in force then.

A period's figures rest only on its own cases and on earlier ones, so they are the same in every later mail.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import median

import numpy as np

from reportgen.analysis.core.action_policy import default_bands
from reportgen.analysis.core.calendar import DAYS_IN, Span
from reportgen.analysis.core.counts import PayoffMatrix, join_steps
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import FLAG_ALL, Policy, Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.guards import check_baseline, check_threshold
from reportgen.analysis.reference import Alternatives, alternatives
from reportgen.analysis.summary.coverage import (
    Coverage,
    cover,
    cover_approved,
    cover_each_action,
    has_audit_weights,
)
from reportgen.analysis.summary.feed import Feed
from reportgen.analysis.summary.figures import (
    PeriodFigures,
    Workload,
    count_findings,
    count_spending,
    count_workload,
    is_whole,
    without_outcomes,
)
from reportgen.analysis.summary.review import pooled
from reportgen.analysis.summary.schedule import AsDecided, Schedule
from reportgen.analysis.summary.timeline import Timeline
from reportgen.cases import Cases, Floats
from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.settings.values import Quota

_RECENT = 6
# About a quarter: long enough to be sure, and short enough to be about today.
QUARTER = {"day": 91, "week": 13, "month": 3, "quarter": 1, "year": 1}


class History:
    """``references`` holds, by key, what earlier mails measured a period against."""

    def __init__(
        self,
        timeline: Timeline,
        schedule: Schedule,
        settings: Settings,
        matured: Span,
        references: Mapping[str, str],
    ) -> None:
        self._timeline, self.schedule, self._settings = timeline, schedule, settings
        self._matured, self._references = matured, references
        cases, spans = timeline.cases, timeline.spans
        self.first_day = timeline.first_day
        self.column = next(iter(cases.scores))
        self.direction = settings.direction_of(self.column)
        self.payoffs = PayoffMatrix.of(settings.payoff, tuple(cases.amounts)) if settings.payoff else None
        self.feed = Feed(timeline, self.column, settings.holidays)
        # Periods before those that are shown are counted only when something needs them.
        self.period, self.sample = cache(self._period), cache(self._sample)
        self._coverage, self._covered = cache(self._cover), cache(self._share_covered)
        self._workload, self._sums = cache(self._count_workload), cache(self._count_sums)
        self._in_range = cache(self._is_in_unit_range)
        own = [each for each in spans if each.first_day >= self.model_start(spans[-1]).first_day]
        self.is_probability = self._is_probability(own or [spans[-1]])
        if settings.probability and not all(map(self._in_range, own)):
            raise InputError(
                f"'probability' is set, but column {self.column!r} has scores outside 0 to 1. Check the data."
            )
        if own and len(self._rows(own[0], own[-1])):
            check_threshold(schedule.on(own[-1].last_day).policy.thresholds, self.column, self.is_probability)
        ripe = [each for each in spans if each.number <= matured.number]
        self.audit = bool(ripe) and cases.weight is not None and self._has_audit(ripe)
        self._check_baseline(ripe)
        self.periods = tuple(map(self.period, spans))

    def policy(self, span: Span) -> Policy:
        decision = self._settings.decision
        return AsDecided(decision) if decision else self.schedule.during(span)

    def cases(self, first: Span, last: Span) -> Cases:
        """All cases of a run of periods, weighted as they count in the workload."""
        cases = self._rows(first, last)
        return replace(cases, weight=None) if self.audit else cases

    def counted(self, spans: Sequence[Span]) -> Cases:
        """The cases of these periods' samples, as one."""
        parts, run = [each.cases for each in map(self.sample, spans) if each], self._rows(spans[0], spans[-1])
        # Most often they are a run of whole periods, which needs no copy.
        return run if len(run) == sum(map(len, parts)) and run.labelled() is run else pooled(parts)

    def first_periods(self, start: Span | None, end: Span, most: int) -> list[PeriodFigures]:
        """The first sound periods that have findings, from ``start`` and before ``end``."""
        found: list[PeriodFigures] = []
        for number in range(
            max((start or self._timeline.start).number, self._timeline.start.number), end.number
        ):
            span = Span(end.every, number)
            if len(found) < most and self._is_ripe(span) and (period := self.period(span)).findings:
                found += [period] if period.is_sound else []
        return found

    def _rows(self, first: Span, last: Span) -> Cases:
        timeline = self._timeline
        return timeline.cases.take(slice(timeline.rows(first).start, timeline.rows(last).stop))

    def _is_ripe(self, span: Span) -> bool:
        rows = self._timeline.rows(span)
        return span.number <= self._matured.number and rows.stop > rows.start

    def model_start(self, span: Span) -> Span:
        """The first whole period of the model that scored the last of a period's cases."""
        days = [day for day in self.schedule.model_days if day <= span.last_day]
        return Span.first_from(days[-1], span.every) if days else self._timeline.start

    def _leading_to(self, span: Span) -> list[Span]:
        """A period, and the matured ones of the quarter before it that share its model."""
        start = max(span.number - QUARTER[span.every] + 1, self.model_start(span).number)
        earlier = (
            Span(span.every, number) for number in range(max(start, self._timeline.start.number), span.number)
        )
        return [*filter(self._is_ripe, earlier), span]

    def _is_in_unit_range(self, span: Span) -> bool:
        scores = self._rows(span, span).scores[self.column]
        return bool(scores.min(initial=0) >= 0 and scores.max(initial=0) <= 1)

    def _is_probability(self, spans: list[Span]) -> bool:
        stated = self._settings.probability
        return stated is not False and all(map(self._in_range, spans))

    def _has_audit(self, ripe: list[Span]) -> bool:
        flagged = [self.policy(each).flags(self._rows(each, each)) > 0 for each in ripe]
        return has_audit_weights(self._rows(ripe[0], ripe[-1]), np.concatenate(flagged))

    def _check_baseline(self, ripe: list[Span]) -> None:
        if self._timeline.cases.baseline is None or self.payoffs is None:
            return
        whole = [self._coverage(each) for each in ripe if self._is_ripe(each)]
        parts = [each.cases for each in whole if each.cases is not None and is_whole(each.outcomes)]
        if parts and (known := Sample(pooled(parts))).seen.all():
            check_baseline(known, self._settings.baseline_direction)

    def _count_workload(self, span: Span, policy: Policy) -> Workload:
        settings, cases = self._settings, self.cases(span, span)
        periods = (
            span.days / DAYS_IN[settings.period] if settings.period and settings.period != span.every else 1.0
        )

        def counted(quota: Quota | None, action: int | None = None) -> Workload:
            count = None if quota is None or quota.count is None else quota.count * periods
            return count_workload(cases, policy, count, quota.share if quota else None, action)

        stated = enumerate((settings.actions or {}).items() if policy.actions else ())
        actions = {name: counted(each.capacity, at) for at, (name, each) in stated if at}
        cost, budget = settings.budgeted_cost, (settings.budget or 0.0) * periods
        spending = count_spending(cases, policy, cost, budget) if cost and len(cases) else None
        return replace(counted(settings.capacity), actions=actions, spending=spending)

    def _cover_given(self, span: Span, usual: float | None) -> Coverage:
        cases = self._rows(span, span)
        flagged = self.policy(span).flags(cases) > 0
        loans = cover_approved(cases, flagged, usual) if self._settings.preset == "lending" else None
        return loans or cover(cases, flagged, self.column, self.direction, self.audit, usual)

    def _share_covered(self, span: Span) -> float:
        return self._cover_given(span, None).share

    def _cover(self, span: Span) -> Coverage:
        cases = self._rows(span, span)
        if cases.labelled() is cases:
            return Coverage("known", 1.0, cases)
        recent = [self._covered(each) for each in self._leading_to(span)[-1 - _RECENT : -1]]
        coverage, policy = self._cover_given(span, median(recent) if recent else None), self.policy(span)
        return cover_each_action(coverage, cases, policy) if policy.actions else coverage

    def _sample(self, span: Span) -> Sample | None:
        """The cases of a matured period whose outcomes can be counted."""
        cases = self._coverage(span).cases if self._is_ripe(span) else None
        if cases is None:
            return None
        return Sample(cases, self.direction, None, self._is_probability(self._leading_to(span)))

    def _count_sums(self, span: Span, policy: Policy) -> Floats:
        sample = self.sample(span)
        assert sample is not None
        return sample.sums_by_step(policy.assign(sample.cases))

    def alternatives(self, span: Span) -> Alternatives | None:
        """Of those whose worth the period's outcomes can tell. The quarter up to it shows which is best."""
        policy, payoffs = self.policy(span), self.payoffs
        load = self._workload(span, policy)
        if payoffs is None or not load.cases:
            return None
        spans = self._leading_to(span)
        known = [each for each in spans if self.sample(each)]
        knows_all = bool(known) and is_whole(self._coverage(known[-1]).outcomes)
        counted = [each for each in known if not knows_all or is_whole(self._coverage(each).outcomes)]
        nothing = np.zeros((2, 1 + len(self._timeline.cases.amounts)))

        def flagged(other: Policy) -> Floats:
            start = join_steps([nothing] * max(len(other.actions) - 1, 1))
            return sum((self._sums(each, other) for each in counted), start)

        # Constraints on errors, and the worth of a blind pick, need the outcomes of unflagged cases.
        limits = Limits.of(self._settings) if knows_all else Limits.of(self._settings).without_constraints
        total = flagged(FLAG_ALL)

        def within(loads: list[Workload]) -> Limits:
            room = sum(each.capacity or 0.0 for each in loads) / sum(each.cases for each in loads)
            return limits if self._settings.capacity is None else replace(limits, capacity=min(room, 1.0))

        def is_allowed(other: Policy) -> bool:
            loads = [self._workload(each, other) for each in spans]
            if other.actions:
                by_action = ([each.actions[name] for each in loads] for name in other.actions[1:])
                limited = (own for own in by_action if own[0].capacity is not None)
                return all(
                    sum(each.flagged - (each.capacity or 0.0) for each in own) <= 1e-9 for own in limited
                )
            share = sum(each.flagged for each in loads) / sum(each.cases for each in loads)
            return bool(within(loads).allow(flagged(other), total, share))

        given = {
            "current": policy,
            "baseline": self._baseline(spans, load),
            "default": self._default(spans, policy),
        }
        return alternatives(
            policy,
            {
                key: each
                for key, each in given.items()
                if each and all(self.covers(x, each) for x in known[-1:])
            },
            within([load]),
            payoffs if knows_all else None,
            total,
            is_allowed=is_allowed,
            worth=lambda other: float(payoffs.gain(flagged(other))),
        )

    def _default(self, spans: list[Span], policy: Policy) -> Policy | None:
        default: Policy = Threshold(self.column, self.direction, 0.5)
        if policy.actions:
            default = default_bands(self.column, self.direction, policy.actions)
        if isinstance(policy, AsDecided):
            # Decisions that follow 0.5 have nothing to gain over it.
            cases = self.cases(spans[-1], spans[-1])
            if (
                self.schedule.during(spans[-1]) == default
                or (policy.flags(cases) == default.flags(cases)).all()
            ):
                return None
        return default if self._is_probability(spans) and not self._settings.automates else None

    def _baseline(self, spans: list[Span], load: Workload) -> Policy | None:
        """Today's process, at the period's own workload. A uniform period leans on earlier ones."""
        cases = self.cases(spans[-1], spans[-1])
        if cases.baseline is None:
            return None
        share, ends = load.flagged / load.cases, (cases.baseline.min(), cases.baseline.max())
        ranks = not np.isin(cases.baseline, ends).all()
        if not (0 < share < 1 if ranks else ends == (0, 1)):
            loads = [self._workload(each, self.policy(each)) for each in spans]
            share = sum(each.flagged for each in loads) / sum(each.cases for each in loads)
            cases = self.cases(spans[0], spans[-1])
        direction = self._settings.baseline_direction
        return without_outcomes(cases).baseline_policy(direction, share if 0 < share < 1 else None)

    def covers(self, span: Span, other: Policy) -> bool:
        """Whether a period's outcomes cover every case that another policy would flag."""
        if (outcomes := self._coverage(span).outcomes) != "flagged_only":
            return outcomes != "approved_only"
        cases = self.cases(span, span)
        return not other.flags(cases)[self.policy(span).flags(cases) == 0].any()

    def _period(self, span: Span) -> PeriodFigures:
        policy = self.policy(span)
        load, found = self._workload(span, policy), self.alternatives(span)
        period = PeriodFigures(span, load, "immature" if load.cases else "no_cases", policy)
        period = replace(period, faults=self.feed.faults(span), holidays=self.feed.holidays(span))
        if found is not None:
            name = self._references.get(span.key, found.against)
            name = name if found.policies.get(name, policy) != policy else found.against
            period = replace(period, against=found.policies[name], against_name=name)
        if not self._is_ripe(span):
            return period
        coverage, sample, findings = self._coverage(span), self.sample(span), None
        if sample is not None:
            against = period.against if period.against and self.covers(span, period.against) else None
            probability = self.column if sample.is_probability(self.column) else None
            findings = count_findings(sample, coverage.outcomes, policy, against, self.payoffs, probability)
        return replace(period, outcomes=coverage.outcomes, coverage=coverage.share, findings=findings)
