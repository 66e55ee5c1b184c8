"""The latest clear change in dated cases, and outcomes at the end that may not all be in."""

import datetime
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from reportgen.analysis.core.sample import Sample
from reportgen.analysis.stats.estimate import denoised
from reportgen.analysis.time.ledger import Ledger, as_date, as_number, day_numbers, shortest_period
from reportgen.analysis.time.series import Figure, Series, Shift, auc, find_shift, series_of
from reportgen.cases import Cases
from reportgen.settings.data import Directions

FIGURES: tuple[Figure, ...] = ("ranking", "base_rate", "scores")
# With fewer of a class on one side of a change, nothing can be chosen on that side alone.
FEWEST_OF_EACH = 5
_MOST_PERIODS, _MOST_SINGLE_DAYS = 110, 55
# Periods are joined until each should hold this many of the rarer class.
_FEWEST_IN_PERIOD = 8
# After a fade, the fewest of the rarer class to choose a policy on.
_FEWEST_TO_CHOOSE = 60
# A rise, and a fall, in the share of positives that is at most this many days old may be late outcomes.
_RECENT_RISE, _RECENT_FALL = 28, 42
# The same, for a shift that also has the shape of late outcomes.
_SLOW_OUTCOMES = 126
# A record low needs this many periods, and this many standard errors of sampling.
_FEWEST_FOR_RECORD, _BEYOND_LUCK = 8, 5


@dataclass(frozen=True)
class Levels:
    """The cases of a run of days. ``auc`` is from bands of scores, and None where a class is missing."""

    cases: float
    base_rate: float
    auc: float | None
    mean_score: float

    @classmethod
    def of(cls, ledger: Ledger) -> Self:
        whole = ledger.whole()
        by_class = whole.by_class[0]
        cases = float(by_class.sum())
        ranking = float(auc(whole)[0]) if by_class.all() else None
        return cls(cases, float(by_class[1] / cases), ranking, float(whole.scores[0] / cases))


@dataclass(frozen=True)
class Change:
    # The first day of the new level, or of the way to it.
    on: datetime.date
    kind: Literal["break", "fade"]
    what: Figure
    # The cases from this day are like those of today. After a break, that is ``on``.
    since: datetime.date
    before: Levels
    after: Levels
    # The first change that was found, where this one followed it.
    follows: "Change | None" = None

    @property
    def is_rise(self) -> bool:
        """Whether the share of positives rose."""
        return self.after.base_rate > self.before.base_rate


@dataclass(frozen=True)
class Changes:
    latest: Change | None = None
    # A shift in the share of positives that lasts to the end, and that late outcomes would explain.
    # ``latest`` is then of the cases before it.
    unfinished: Change | None = None


def latest_change(cases: Cases, column: str, direction: Directions = "high") -> Change | None:
    """The latest clear break or fade in cases whose outcomes are all in. Pool only from its ``since``."""
    sample = Sample(cases, direction)
    if cases.date is None or not sample.seen.all():
        return None
    return find_changes(Ledger.of(sample, column, day_numbers(sample.cases)), matured=True).latest


def find_changes(ledger: Ledger, *, matured: bool, figures: tuple[Figure, ...] = FIGURES) -> Changes:
    """``matured`` says that every outcome is known to be in."""
    late = None if matured else _unfinished(ledger)
    latest = _latest(ledger, figures)
    if late is None or (latest and latest.what == "ranking" and latest.since >= late.on):
        return Changes(latest)
    return Changes(_latest(ledger.between(end=as_number(late.on)), figures), late)


def _periods(ledger: Ledger) -> Ledger:
    """Calendar periods, joined from the end until each holds enough cases."""
    days = ledger.last_day - int(ledger.days[0]) + 1
    periods = ledger.by(shortest_period(days, _MOST_SINGLE_DAYS if days <= _MOST_PERIODS else _MOST_PERIODS))
    cases, rarer = periods.by_class.sum(axis=1), periods.sizes.min()
    least = cases.sum() * max(_FEWEST_IN_PERIOD / rarer, 0.5 / _MOST_PERIODS) * (1 - 1e-9)
    starts, held = [], 0.0
    for at in reversed(range(len(periods))):
        held += cases[at]
        if held >= least:
            starts.append(at)
            held = 0.0
    return periods.joined(np.array([0, *reversed(starts[:-1])]))


def _latest(ledger: Ledger, figures: tuple[Figure, ...]) -> Change | None:
    """Having found a change, it looks again among the cases that followed."""
    latest, rest = None, ledger
    while found := _clearest(rest, figures):
        latest = replace(found, follows=latest and (latest.follows or latest))
        rest = rest.between(as_number(found.since))
    if latest is None:
        return None
    # After a short outage, all is as it was.
    halves = series_of(ledger.joined(np.array([0, ledger.days.searchsorted(as_number(latest.since))])))
    moved = (abs(np.diff(halves[each].levels)[0]) / halves[each].material for each in figures)
    return latest if max(moved) > 0.5 else None


def _clearest(ledger: Ledger, figures: tuple[Figure, ...]) -> Change | None:
    if not ledger.by_class.sum(axis=0).all():
        return None
    periods = _periods(ledger)
    series = series_of(periods)
    shifts = {each: shift for each in figures if (shift := find_shift(series[each]))}
    largest = sorted(shifts, key=lambda each: -denoised(abs(shifts[each].size) / series[each].material))
    changes = (_dated(ledger, periods, each, series[each], shifts[each]) for each in largest)
    return next((each for each in changes if not _is_side_effect(each)), None)


def _is_side_effect(change: Change) -> bool:
    """Positives that are still recorded as negatives lower the AUC, by up to half of their share."""
    before, after = change.before, change.after
    if change.what != "ranking":
        return False
    if before.auc is None or after.auc is None:
        return True
    return 0 < before.auc - after.auc < 0.02 + (before.base_rate - after.base_rate) / 2


def _dated(ledger: Ledger, periods: Ledger, figure: Figure, series: Series, shift: Shift) -> Change:
    if shift.gradual:
        on, since = int(periods.days[shift.start]), int(periods.days[_recent(periods, series, shift)])
    else:
        on = since = _day_of_break(ledger, periods, shift.start)
    before, after = Levels.of(ledger.between(end=on)), Levels.of(ledger.between(since))
    return Change(as_date(on), "fade" if shift.gradual else "break", figure, as_date(since), before, after)


def _day_of_break(ledger: Ledger, periods: Ledger, start: int) -> int:
    """The likeliest day in the periods on either side. A period's first day stands unless clearly beaten."""
    boundary = int(periods.days[start])
    end = int(periods.days[start + 1]) if start + 1 < len(periods) else boundary + 1
    near = ledger.between(int(periods.days[start - 1]) + 1, end)
    typical = ledger.squares.sum() / ledger.weights.sum()
    # Bands are joined until each holds a twentieth of the cases, or of the positives.
    reached = (ledger.weights.sum(axis=0) / ledger.by_class.sum(axis=0)).mean(axis=1).cumsum()
    bands = np.unique(np.floor(20 * denoised(reached)).clip(0, 19), return_index=True)[1]
    counted, daily = (np.add.reduceat(each.weights, bands, axis=1) for each in (periods, near))
    old, new = (
        (part.sum(axis=0) + 2 * typical) / (part.sum() + 2 * typical * part[0].size)
        for part in (counted[:start], counted[start:])
    )
    for_new = (daily * np.log(new / old)).sum(axis=(1, 2))[::-1].cumsum()[::-1] / typical
    return int(near.days[denoised(for_new + 3.0 * (near.days == boundary)).argmax()])


def _recent(periods: Ledger, series: Series, shift: Shift) -> int:
    """The first period of the longest last stretch whose level differs from today's by less than luck."""
    count, slope = len(periods), abs(shift.size) / (shift.settled - shift.start + 1)
    behind = slope * (shift.settled - np.arange(count)).clip(0)
    for first in range(count - 1, shift.start, -1):
        rest = periods.between(int(periods.days[first])).sizes
        weights = 1 / series.variances[first - 1 :]
        lag = np.average(behind[first - 1 :], weights=weights)
        if rest.min() >= _FEWEST_TO_CHOOSE and lag > 0.6 * weights.sum() ** -0.5:
            return first
    return shift.start


def _unfinished(ledger: Ledger) -> Change | None:
    """The last shifts in the share of positives, as far back as late outcomes would explain them."""
    found = _late_shift(ledger) or _last_period_runs_dry(ledger)
    # Outcomes trickle in along a curve, whose steep end a straight ramp finds first.
    while found and (earlier := _late_shift(ledger.between(end=as_number(found.on)))):
        if earlier.is_rise != found.is_rise:
            break
        found = earlier
    if found is None or ledger.between(end=as_number(found.on)).sizes.min() < FEWEST_OF_EACH:
        return None
    return replace(found, since=found.on, after=Levels.of(ledger.between(as_number(found.on))))


def _late_shift(ledger: Ledger) -> Change | None:
    while (change := _clearest(ledger, ("base_rate",))) and not _may_be_late(change, ledger):
        ledger = ledger.between(as_number(change.since))
    return change


def _last_period_runs_dry(ledger: Ledger) -> Change | None:
    """Where periods differ widely no shift is clear, but a class at its lowest ever is still suspect."""
    if not ledger.sizes.all() or len(periods := _periods(ledger)) < _FEWEST_FOR_RECORD:
        return None
    series = series_of(periods)["base_rate"]
    shares = periods.by_class / periods.by_class.sum(axis=1, keepdims=True)
    is_dry = (shares[-1] < shares[:-1].min(axis=0)) & (shares[-1] < shares[:-1].mean(axis=0) / 3)
    size = float(series.levels[-1] - series.mean(slice(-1)))
    strength = abs(size) / float(series.variances[-1]) ** 0.5
    if not is_dry.any() or strength < _BEYOND_LUCK:
        return None
    last = len(periods) - 1
    return _dated(ledger, periods, "base_rate", series, Shift(last, last, size, strength))


def _may_be_late(change: Change, ledger: Ledger) -> bool:
    """Whether the shift is recent, or one class has all but run out, as while its outcomes are due."""
    on, before, after = as_number(change.on), change.before.base_rate, change.after.base_rate
    days, earlier = ledger.last_day - on + 1, on - int(ledger.days[0])
    if after < before:
        fading = change.kind == "fade" and (after < before / 2 or days <= _SLOW_OUTCOMES)
        return after < before / 5 or fading or days <= min(_RECENT_FALL, earlier)
    if 1 - after < (1 - before) / 5 or days <= _RECENT_RISE:
        return True
    # Where negatives are late there are fewer of them a day, and no more positives.
    then = ledger.between(end=on).by_class.sum(axis=0) / earlier
    now = ledger.between(on).by_class.sum(axis=0) / days
    return days <= _SLOW_OUTCOMES and bool(now[0] * now[1] < then[0] * then[1])
