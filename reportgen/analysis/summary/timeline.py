"""The cases in each period, and whether the data reaches the end of one."""

import datetime
from collections.abc import Collection

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.calendar import EPOCH, Span
from reportgen.analysis.time.ledger import day_numbers
from reportgen.cases import Cases, Floats, Ints
from reportgen.settings.summary import Every

# By luck alone, days that should hold this many cases hold none about once in 1,000 times.
CLEARLY_MISSING = 7
RECENT_DAYS = 56


def passed_over(as_of: datetime.date, every: Every, maturity_days: int) -> Span | None:
    """The month that was never the latest to have matured, since months differ in length.

    The summary before this one is taken to have gone out on its first day, or as many days late as this one.
    """
    last = Span.last_before(as_of, every)
    starts = (last.first_day, last.shifted(1).first_day)
    for late in (datetime.timedelta(0), as_of - starts[1]):
        wait = datetime.timedelta(maturity_days) - late
        then, now = (Span.last_before(start - wait, every) for start in starts)
        if now.number - then.number > 1:
            return then.shifted(1)
    return None


class Timeline:
    """The cases up to the end of the ``last`` period, in order of day. ``spans`` begin at the ``first``."""

    def __init__(self, cases: Cases, first: Span, last: Span) -> None:
        days = day_numbers(cases)
        earliest = EPOCH + datetime.timedelta(int(days.min())) if len(days) else first.first_day
        self._origin = min(first.first_day, earliest - datetime.timedelta(min(366, earliest.toordinal() - 1)))
        self._length = (last.last_day - self._origin).days + 1
        days -= (self._origin - EPOCH).days
        self.has_later_cases = bool(days.max(initial=-1) >= self._length)
        past = days[days < self._length] if self.has_later_cases else days
        # The ends of the data, leaving aside what came after the last period.
        self.first_day = self._day(past.min()) if past.size else None
        self.last_day = self._day(past.max()) if past.size else None
        # Later cases go to a day of their own, after the end.
        days.clip(None, self._length, out=days)
        rows, daily = bulk.tally(days.__getitem__, self._length + 1, [None, cases.count], len(days))
        self._starts: Ints = np.append(0, rows[:-1].cumsum()).astype(int)
        self._daily: Floats = daily[:-1]
        kept = slice(self._starts[-1])
        is_in_order = (days[1:] >= days[:-1]).all()
        self.cases = cases.take(kept) if is_in_order else cases.take(bulk.order_of(days)[kept], bulk.take)
        begins = first if self.first_day is None else Span.last_before(self.first_day, last.every).shifted(1)
        # The period in which the data begins.
        self.start = begins if past.size else last
        start = max(first.number, self.start.number)
        self.spans = tuple(Span(last.every, number) for number in range(start, last.number + 1))

    def _day(self, offset: int) -> datetime.date:
        return self._origin + datetime.timedelta(int(offset))

    def rows(self, span: Span) -> slice:
        start = (span.first_day - self._origin).days
        return slice(int(self._starts[start]), int(self._starts[start + span.days]))

    def rows_on(self, day: datetime.date) -> slice:
        at = (day - self._origin).days
        return slice(int(self._starts[at]), int(self._starts[at + 1]))

    def count_on(self, day: datetime.date) -> float:
        """0 outside the timeline, whose rows play no part."""
        at = (day - self._origin).days
        return float(self._daily[at]) if 0 <= at < self._length else 0.0

    def stops_early(self, holidays: Collection[datetime.date] = ()) -> bool:
        """Whether the data ends before the last period does, with days missing that usually hold cases."""
        if self.has_later_cases or self.last_day is None or self.first_day is None:
            return False
        end = (self.last_day - self._origin).days + 1
        absent = (day for day in range(end, self._length) if self._day(day) not in holidays)
        if self.last_day < self.spans[-1].first_day:
            return any(self._day(day) >= self.spans[-1].first_day for day in absent)
        seen = np.arange(max(0, (self.first_day - self._origin).days, end - RECENT_DAYS), end)
        expected = 0.0
        for day in absent:
            alike = seen[(day - seen) % 7 == 0]
            if not alike.size and len(seen) > 1 and self._day(day).weekday() < 5:
                alike = seen
            expected += float(np.median(self._daily[alike])) if alike.size else 0.0
        return expected >= CLEARLY_MISSING
