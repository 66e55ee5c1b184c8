"""The policy's figures in every period of a timeline."""

from dataclasses import replace
from statistics import median

import numpy as np

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import FLAG_ALL, Policy, Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.guards import check_baseline, check_threshold
from reportgen.analysis.reference import Alternatives, alternatives
from reportgen.analysis.summary.coverage import Coverage, cover, has_audit_weights
from reportgen.analysis.summary.figures import (
    PeriodFigures,
    Workload,
    count_findings,
    count_workload,
    without_outcomes,
)
from reportgen.analysis.summary.review import pooled
from reportgen.analysis.summary.timeline import Timeline
from reportgen.cases import Cases, Floats
from reportgen.errors import InputError
from reportgen.settings import Settings

_DAYS = {"day": 1, "week": 7, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}
_RECENT = 6


class History:
    def __init__(self, timeline: Timeline, policy: Policy, settings: Settings, matured: Span) -> None:
        self._timeline, self._policy, self._settings = timeline, policy, settings
        cases = timeline.cases
        self.column = next(iter(cases.scores))
        self.direction = settings.direction_of(self.column)
        self.is_probability = self._is_probability()
        check_threshold(policy.threshold, self.column, self.is_probability and len(cases) > 0)
        self.payoffs = PayoffMatrix.of(settings.payoff, tuple(cases.amounts)) if settings.payoff else None
        flagged = policy.flags(cases) > 0
        ripe = slice(timeline.rows(matured).stop if matured in timeline.spans else 0)
        self.audit = has_audit_weights(cases.take(ripe), flagged[ripe])
        workloads = {span: self._workload(span) for span in timeline.spans}
        self._coverage: dict[Span, Coverage] = {}
        for span in timeline.spans:
            rows = timeline.rows(span)
            if span.number <= matured.number and workloads[span].cases:
                recent = [each.share for each in self._coverage.values()][-_RECENT:]
                self._coverage[span] = cover(
                    cases.take(rows),
                    flagged[rows],
                    self.column,
                    self.direction,
                    self.audit,
                    median(recent) if recent else None,
                )
        found = self._alternatives(list(workloads.values()))
        self.against_name = found.against if found else None
        self.against = found.policies[found.against] if found else None
        self.periods = tuple(self._period(span, workloads[span]) for span in timeline.spans)

    def cases(self, first: Span, last: Span) -> Cases:
        """All cases of a run of periods, weighted as they count in the workload."""
        rows = slice(self._timeline.rows(first).start, self._timeline.rows(last).stop)
        cases = self._timeline.cases.take(rows)
        return replace(cases, weight=None) if self.audit else cases

    def sample(self, span: Span) -> Sample | None:
        """The cases of a matured period whose outcomes can be counted."""
        cases = self._coverage[span].cases
        return None if cases is None else Sample(cases, self.direction, None, self.is_probability)

    def _is_probability(self) -> bool:
        scores, stated = self._timeline.cases.scores[self.column], self._settings.probability
        in_range = bool(scores.min(initial=0) >= 0 and scores.max(initial=0) <= 1)
        if stated and not in_range:
            raise InputError(
                f"'probability' is set, but column {self.column!r} has scores outside 0 to 1. Check the data."
            )
        return in_range if stated is None else stated

    def _workload(self, span: Span) -> Workload:
        quota, period = self._settings.capacity, self._settings.period
        count = None if quota is None or quota.count is None else float(quota.count)
        if count is not None and period not in (None, span.every):
            count *= span.days / _DAYS[str(period)]
        return count_workload(self.cases(span, span), self._policy, count, quota.share if quota else None)

    def _alternatives(self, workloads: list[Workload]) -> Alternatives | None:
        """Of those whose worth can be counted from the outcomes that are known."""
        cases, payoffs = sum(each.cases for each in workloads), self.payoffs
        if payoffs is None or not cases:
            return None
        policy, settings, spans = self._policy, self._settings, self._timeline.spans
        limits, window = Limits.of(settings), self.cases(spans[0], spans[-1])
        if settings.capacity is not None:
            room = sum(each.capacity or 0.0 for each in workloads if each.cases)
            limits = replace(limits, capacity=min(room / cases, 1.0))
        samples = {span: sample for span in self._coverage if (sample := self.sample(span))}
        whole = [each for span, each in samples.items() if is_whole(self._coverage[span].outcomes)]
        knows_all = bool(whole) and self._can_count(FLAG_ALL)
        counted = whole if knows_all else list(samples.values())
        total = sum((each.total for each in counted), np.zeros((2, 1 + len(window.amounts))))

        def flagged(other: Policy) -> Floats:
            return sum((each.sums_of(other.flags(each.cases)) for each in counted), 0 * total)

        def is_allowed(other: Policy) -> bool:
            share = count_workload(window, other, None, None).flagged / cases
            return bool(limits.allow(flagged(other), total, share))

        if not knows_all:
            # Constraints on errors, and the worth of a blind pick, need the outcomes of unflagged cases.
            limits = limits.without_constraints
        given = {
            "current": policy,
            "baseline": self._baseline(window, whole, sum(each.flagged for each in workloads) / cases),
            "default": Threshold(self.column, self.direction, 0.5)
            if self.is_probability and not self._settings.automates
            else None,
        }
        return alternatives(
            policy,
            {key: each for key, each in given.items() if each and self._can_count(each)},
            limits,
            payoffs if knows_all else None,
            total,
            is_allowed=is_allowed,
            worth=lambda other: float(payoffs.gain(flagged(other))),
        )

    def _baseline(self, window: Cases, whole: list[Sample], share: float) -> Policy | None:
        if window.baseline is None:
            return None
        direction = self._settings.baseline_direction
        if whole and (known := Sample(pooled([each.cases for each in whole]))).seen.all():
            check_baseline(known, direction)
        return without_outcomes(window).baseline_policy(direction, share if 0 < share < 1 else None)

    def _can_count(self, other: Policy) -> bool:
        """Whether the latest outcomes cover every case that another policy would flag."""
        latest = [span for span, each in self._coverage.items() if each.cases is not None][-1:]
        return all(self._covers(span, other) for span in latest)

    def _covers(self, span: Span, other: Policy) -> bool:
        if self._coverage[span].outcomes != "flagged_only":
            return True
        cases = self.cases(span, span)
        return not other.flags(cases)[self._policy.flags(cases) == 0].any()

    def _period(self, span: Span, workload: Workload) -> PeriodFigures:
        if span not in self._coverage:
            return PeriodFigures(span, workload, "immature" if workload.cases else "no_cases")
        coverage, sample, findings = self._coverage[span], self.sample(span), None
        if sample is not None:
            against = self.against if self.against and self._covers(span, self.against) else None
            probability = self.column if self.is_probability else None
            findings = count_findings(
                sample, coverage.outcomes, self._policy, against, self.payoffs, probability
            )
        return PeriodFigures(span, workload, coverage.outcomes, coverage.share, findings)


def is_whole(outcomes: str) -> bool:
    """Whether the outcomes speak for the unflagged cases too."""
    return outcomes in ("known", "audited")
