"""Periods and their figures in the reader's words."""

import datetime
from collections.abc import Sequence

from babel.dates import format_skeleton

from reportgen.analysis.core.action_policy import Bands
from reportgen.analysis.core.calendar import Span
from reportgen.analysis.core.policy import Policy, Threshold
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.tally import Tally
from reportgen.sections.dates import period_name
from reportgen.sections.wording import Wording, series
from reportgen.settings import Settings

# A day of another year that is further back than this would be taken for one of this year.
_CLEAR_WITHOUT_YEAR = datetime.timedelta(183)


class SummaryWording(Wording):
    """A summary states what happened in a period, so nothing is scaled to a volume."""

    def __init__(self, settings: Settings, results: object = None) -> None:
        super().__init__(settings, results=results)
        self.every = str(settings.every)

    def _date(self, day: datetime.date, in_words: str, in_digits: str) -> str:
        """In words for English; in digits otherwise, since the sentences around it are English."""
        locale = self.numbers.locale
        return format_skeleton(in_words if locale.language == "en" else in_digits, day, locale=locale)

    def _year(self, day: datetime.date) -> str:
        """The start of a date's skeleton: "y" if the reader needs the year."""
        today = self.settings.as_of or day
        return "y" if day.year != today.year and today - day > _CLEAR_WITHOUT_YEAR else ""

    def day(self, day: datetime.date) -> str:
        # In digits, a date without its year is hard to know for one, and may end in a full stop.
        return self._date(day, f"{self._year(day)}MMMd", "yMd")

    def days(self, days: Sequence[datetime.date]) -> str:
        """To follow "on": "Apr 8 and Apr 9", or "5 days from Apr 6"."""
        return series(map(self.day, days)) if len(days) <= 3 else f"{len(days)} days from {self.day(days[0])}"

    def tick(self, span: Span) -> str:
        """For a table or an axis: "28 Dec", "Dec 2026", "Q4 2026"."""
        return period_name(span, self, with_year=False)

    def name(self, span: Span) -> str:
        """As "week of 28 Dec", "December 2026", "Q4 2026" or "Mon 28 Dec"."""
        if span.every in ("quarter", "year"):
            return self.tick(span)
        day = span.first_day
        if span.every == "month":
            return self._date(day, "yMMMM", "yM")
        if span.every == "week":
            return f"week of {self.day(day)}"
        return self._date(day, f"{self._year(day)}MMMEd", "yMd")

    def during(self, span: Span) -> str:
        return {"day": "on ", "week": "in the "}.get(span.every, "in ") + self.name(span)

    def named(self, span: Span) -> str:
        """To stand in a sentence: "the week of 28 Dec" or "December 2026"."""
        return self.during(span).partition(" ")[2]

    def periods(self, count: int) -> str:
        return self.counted(count, self.every)

    def rival(self, policy: Policy, *, is_default: bool = True) -> str:
        """To follow "against"."""
        noun, the = policy.noun(self), "the default" if is_default else "the"
        if isinstance(policy, Bands):
            return f"{the} {noun.removeprefix('a ')}"
        return f"{the} threshold of {noun}" if isinstance(policy, Threshold) else noun

    def likely(self, amount: Estimate) -> str:
        return f"(likely {self.numbers.money(amount.low)} to {self.numbers.money(amount.high)})"

    def in_all(self, tally: Tally, against: Policy) -> str:
        total, side = (tally.gain.times(-1), "worse") if tally.gain.value < 0 else (tally.gain, "better")
        doubt = f" {self.likely(total)}" if total.low > 0 else ", which may be luck"
        return (
            f"The policy did worse than {self.rival(against)} in {self.numbers.count(tally.lost)} of the "
            f"{self.periods(tally.periods)} compared, from {self.named(tally.first)} on. In all it did "
            f"{self.numbers.money(total.value)} {side}{doubt}."
        )

    def earned(self, gain: float) -> str:
        """As "$46,200 saved" or "12 points lost"."""
        return f"{self.numbers.money(abs(gain))} {'lost' if gain < 0 else self.saved}"
