"""A summary's figures for the business: the promise, the gain that is implied, and the other yardsticks."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.core.policy import Policy, Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import exact_trials
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.alerts import Check
from reportgen.analysis.summary.breaks import Break
from reportgen.analysis.summary.figures import PeriodFigures, is_whole, without_outcomes
from reportgen.analysis.summary.history import History
from reportgen.analysis.summary.implied import Implied, implied_gain
from reportgen.analysis.summary.promise import Bridge, build_bridge
from reportgen.analysis.summary.review import pooled
from reportgen.cases import Cases

# After one of these alerts, the scores may not mean what they did.
_SCORES_IN_DOUBT = ("score_drift", "inverted", "calibration")
# Earlier periods correct the scores, from the latest back, until they hold this many positives.
_POSITIVES_TO_CORRECT = 500


@dataclass(frozen=True)
class Yardstick:
    """The judged period's gain, in all, over a policy that is not the reference."""

    # "default" or "no_model".
    role: str
    policy: Policy
    gain: Estimate


@dataclass(frozen=True)
class Business:
    bridge: Bridge | None = None
    # Of the latest period, while its outcomes are pending.
    implied: Implied | None = None
    yardsticks: tuple[Yardstick, ...] = ()


def business_figures(
    history: History, judged: PeriodFigures | None, checks: Sequence[Check], breaks: Sequence[Break]
) -> Business:
    if history.payoffs is None:
        return Business()
    in_doubt = any(each.state == "alert" and each.kind in _SCORES_IN_DOUBT for each in checks)
    implied = None if in_doubt or history.payoffs.actions else _implied(history, breaks)
    if judged is None:
        return Business(implied=implied)
    return Business(_bridge(history, judged), implied, _yardsticks(history, judged))


def _implied(history: History, breaks: Sequence[Break]) -> Implied | None:
    now, payoffs, schedule = history.periods[-1], history.payoffs, history.schedule
    if now.outcomes != "immature" or now.faults or now.against is None or payoffs is None:
        return None
    if any(now.span.first_day < day <= now.span.last_day for day in schedule.model_days):
        return None
    start = max([history.model_start(now.span).first_day, *(each.since for each in breaks)])
    parts: list[Cases] = []
    positives = 0.0
    for period in reversed(history.periods):
        is_alike = period.findings and not period.faults and period.span.first_day >= start
        if is_alike and positives < _POSITIVES_TO_CORRECT and (sample := history.sample(period.span)):
            parts.append(sample.cases)
            positives += sample.seen[1]
    earlier = Sample(pooled(parts), history.direction) if parts else None
    stated = Threshold(history.column, history.direction, 0.5) if history.is_probability else None
    return implied_gain(history.cases(now.span, now.span), earlier, now.policy, now.against, payoffs, stated)


def _yardsticks(history: History, judged: PeriodFigures) -> tuple[Yardstick, ...]:
    found, sample, payoffs = history.alternatives(judged.span), history.sample(judged.span), history.payoffs
    if found is None or sample is None or payoffs is None:
        return ()
    yardsticks = []
    for role, key in (("default", "default"), ("no_model", found.no_model)):
        other = found.policies.get(key or "")
        if other and other not in (judged.policy, judged.against) and history.covers(judged.span, other):
            trial, reference = exact_trials(sample, [judged.policy, other])
            yardsticks.append(Yardstick(role, other, trial.gain_over(reference, payoffs).times(trial.weight)))
    return tuple(yardsticks)


def _bridge(history: History, judged: PeriodFigures) -> Bridge | None:
    span, sample, payoffs = judged.span, history.sample(judged.span), history.payoffs
    stint = history.schedule.on(span.last_day)
    if stint.promise is None or sample is None or payoffs is None:
        return None
    first = _promised_from(history, span)
    seen, came = (_from_day(each, first) for each in (sample.cases, history.cases(span, span)))
    if not len(seen) or not history.covers(span, stint.promise.reference):
        return None
    if len(seen) < len(sample.cases):
        sample = Sample(seen, history.direction)
    all_cases = None if is_whole(judged.outcomes) else float(without_outcomes(came).total.sum())
    return build_bridge(stint.promise, sample, judged.policy, payoffs, (first, span.last_day), all_cases)


def _promised_from(history: History, span: Span) -> datetime.date:
    """Nothing was promised for the days before the policy took effect, or well before the data begins."""
    schedule = history.schedule
    stint, starts = schedule.on(span.last_day), [span.first_day]
    if stint.since and (schedule.basis == "stated" or stint is not schedule.stints[0]):
        starts.append(stint.since)
    if history.first_day and (history.first_day - span.first_day).days >= min(7, span.days // 2):
        starts.append(history.first_day)
    return max(starts)


def _from_day(cases: Cases, day: datetime.date) -> Cases:
    assert cases.date is not None
    rows = cases.date >= np.datetime64(day)
    return cases if rows.all() else cases.take(rows)
