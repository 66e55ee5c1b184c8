"""Days on which the feed of cases was broken, and what a listed holiday explains."""

import datetime
import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import Literal

import numpy as np

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.summary.timeline import CLEARLY_MISSING, RECENT_DAYS, Timeline

FaultKind = Literal["missing_day", "unscored_day", "constant_scores", "repeated_rows"]

# A weekday is missed only if it has held cases at least this often, since some feeds come in batches.
_REGULAR = 0.85
# Fewer cases or scores than this can look constant or doubled by luck.
_FEWEST = 20
_BY_LUCK = 1e-6
# No working model gives this many cases in a row one score.
_MANY = 5000
# Where scores are seldom shared, a day on which many more are has rows that came twice.
_SELDOM_SHARED, _MORE_SHARED = 0.1, 0.25


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    day: datetime.date
    # The cases that are missing, unscored or constant; the surplus of those that are repeated.
    cases: float


@dataclass(frozen=True)
class _Scores:
    """One day's scores, as far as they tell of a broken feed."""

    cases: float
    distinct: int
    # The greatest number that divides how often each score occurs.
    multiple: int

    @property
    def shared(self) -> float:
        return 1 - self.distinct / self.cases


class Feed:
    def __init__(self, timeline: Timeline, column: str, holidays: Collection[datetime.date]) -> None:
        self._timeline, self._column, self._holidays = timeline, column, frozenset(holidays)
        self._unscored = timeline.cases.origin.unscored_days
        self._scores, self.faults = cache(self._count_scores), cache(self._find_faults)

    def holidays(self, span: Span) -> tuple[datetime.date, ...]:
        return tuple(sorted(day for day in self._holidays if span.first_day <= day <= span.last_day))

    def shortfall(self, span: Span) -> float:
        """How many more cases the period would have had, without its holidays and its faults."""
        usual = {day: self._same_weekdays(day) for day in self.holidays(span)}
        closed = sum(median(each) - self._timeline.count_on(day) for day, each in usual.items() if each)
        sign = {"missing_day": 1, "unscored_day": 1, "repeated_rows": -1, "constant_scores": 0}
        return closed + sum(
            sign[each.kind] * each.cases for each in self.faults(span) if each.day not in usual
        )

    def unscored_days(self) -> float:
        """How many cases lack a score on the days when most do."""
        return sum(count for day, count in self._unscored.items() if self._is_unscored(day))

    def _find_faults(self, span: Span) -> tuple[Fault, ...]:
        days = (span.first_day + datetime.timedelta(offset) for offset in range(span.days))
        return tuple(fault for day in days if (fault := self._fault(day)))

    def _fault(self, day: datetime.date) -> Fault | None:
        if self._is_unscored(day):
            return Fault("unscored_day", day, self._unscored[day])
        if not self._timeline.count_on(day):
            usual = [] if day in self._holidays else self._same_weekdays(day)
            regular = len(usual) > 1 and sum(map(bool, usual)) >= _REGULAR * len(usual)
            missed = regular and median(usual) >= CLEARLY_MISSING and not self._was_quiet_last_year(day)
            return Fault("missing_day", day, median(usual)) if missed else None
        scores = self._scores(day)
        if scores.distinct == 1 and scores.cases >= _FEWEST and self._is_stuck(day, scores):
            return Fault("constant_scores", day, scores.cases)
        if scores.distinct >= _FEWEST and (surplus := self._surplus(day, scores)):
            return Fault("repeated_rows", day, surplus)
        return None

    def _was_quiet_last_year(self, day: datetime.date) -> bool:
        """On the same date, as for a holiday, or on the nearest same weekday, as out of season."""
        first = self._timeline.first_day or day
        if (day - first).days < 366:
            return False
        same_date = datetime.date(day.year - 1, day.month, 1) + datetime.timedelta(day.day - 1)
        weekday = day - datetime.timedelta(364)
        closed_anyway = not median(self._same_weekdays(same_date) or [0])
        return not all(map(self._timeline.count_on, [weekday] if closed_anyway else [weekday, same_date]))

    def _is_unscored(self, day: datetime.date) -> bool:
        return self._unscored.get(day, 0) >= max(self._timeline.count_on(day), CLEARLY_MISSING)

    def _earlier(self, day: datetime.date, step: int = 1) -> list[datetime.date]:
        """The recent ordinary days before one, latest first."""
        first = self._timeline.first_day or day
        backs = range(step, min(RECENT_DAYS, (day - first).days) + 1, step)
        return [each for back in backs if (each := day - datetime.timedelta(back)) not in self._holidays]

    def _same_weekdays(self, day: datetime.date) -> list[float]:
        return [self._timeline.count_on(each) for each in self._earlier(day, 7)]

    def _count_scores(self, day: datetime.date) -> _Scores:
        cases = self._timeline.cases.take(self._timeline.rows_on(day))
        scores = cases.scores[self._column]
        if cases.count is None:
            times = np.unique(scores, return_counts=True)[1]
        else:
            times = np.bincount(np.unique(scores, return_inverse=True)[1], cases.count).astype(np.int64)
        return _Scores(float(times.sum()), len(times), int(np.gcd.reduce(times)))

    def _is_stuck(self, day: datetime.date, scores: _Scores) -> bool:
        """Most cases may share one score, so a day of only that one must be beyond luck."""
        timeline = self._timeline
        column, rows = timeline.cases.scores[self._column], timeline.rows_on(day)
        start = min((timeline.rows_on(each).start for each in self._earlier(day)), default=rows.start)
        earlier = timeline.cases.take(slice(start, rows.start))
        count = np.ones(len(earlier)) if earlier.count is None else earlier.count
        same, total = float(count[earlier.scores[self._column] == column[rows.start]].sum()), count.sum()
        if same == total:
            return bool(total + scores.cases >= _MANY or column.min() == column.max())
        return not same or scores.cases * math.log(same / total) < math.log(_BY_LUCK)

    def _surplus(self, day: datetime.date, scores: _Scores) -> float:
        """How many of a day's rows repeat another, beyond what is usual. Some data always has repeats."""
        if scores.multiple == 1 and scores.shared < _MORE_SHARED:
            return 0.0
        earlier = [self._scores(each) for each in self._earlier(day) if self._timeline.count_on(each)]
        if not earlier:
            return 0.0
        if scores.multiple > 1 and median(each.multiple for each in earlier) == 1:
            return scores.cases * (1 - 1 / scores.multiple)
        # Scores are shared more often among more cases, so only days with as many scores are a guide.
        alike = [each.shared for each in earlier if each.distinct >= scores.distinct / 1.5]
        usual = median(alike) if alike else 1.0
        beyond = scores.shared - usual
        return scores.cases * beyond if usual <= _SELDOM_SHARED and beyond >= _MORE_SHARED else 0.0
