"""Calendar periods: days, weeks from Monday, months, quarters and years."""

import datetime
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reportgen.cases import Ints
from reportgen.settings.decision import Period

EPOCH = datetime.date(1970, 1, 1)
# The average length of each period.
DAYS_IN: dict[Period, float] = {
    "day": 1,
    "week": 7,
    "month": 365.25 / 12,
    "quarter": 365.25 / 4,
    "year": 365.25,
}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def period_numbers(dates: NDArray[np.datetime64], period: Period) -> Ints:
    """Periods counted from 1970. Weeks start on Monday."""
    if period in ("day", "week"):
        days = dates.astype("datetime64[D]").astype(np.int64)
        return days if period == "day" else (days + 3) // 7
    months = dates.astype("datetime64[M]").astype(np.int64)
    return np.asarray(months // _MONTHS[period])


@dataclass(frozen=True)
class Span:
    """One day, week (from Monday), month, quarter or year, by its number since 1970."""

    every: Period
    number: int

    @classmethod
    def last_before(cls, day: datetime.date, every: Period) -> Self:
        """The last period that was over when this day began."""
        return cls(every, int(period_numbers(np.array([day], "datetime64[D]"), every)[0]) - 1)

    @classmethod
    def first_from(cls, day: datetime.date, every: Period) -> Self:
        """The first period that begins on this day or later."""
        own = cls(every, cls.last_before(day, every).number + 1)
        return own if own.first_day == day else cls(every, own.number + 1)

    def shifted(self, periods: int) -> "Span":
        return Span(self.every, self.number + periods)

    @property
    def first_day(self) -> datetime.date:
        if self.every in _MONTHS:
            years, months = divmod(self.number * _MONTHS[self.every], 12)
            return datetime.date(1970 + years, months + 1, 1)
        return EPOCH + datetime.timedelta(self.number if self.every == "day" else 7 * self.number - 3)

    @property
    def last_day(self) -> datetime.date:
        return self.shifted(1).first_day - datetime.timedelta(1)

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1

    @property
    def key(self) -> str:
        """As 2026-12-28, 2026-W53, 2026-12, 2026-Q4 or 2026."""
        year, week, _ = self.first_day.isocalendar()
        day = self.first_day.isoformat()
        keys = {"day": day, "week": f"{year}-W{week:02}", "month": day[:7], "year": day[:4]}
        return keys.get(self.every, f"{day[:4]}-Q{self.number % 4 + 1}")
