"""What earlier mails have covered and proposed, as the record of sent mail remembers it."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.analysis.core.calendar import Span

_FURTHEST_BACK = 400


@dataclass(frozen=True)
class Proposal:
    day: datetime.date
    # The key of the period whose mail made it, and whether it was to flag more cases or fewer.
    period: str
    flags_more: bool


@dataclass(frozen=True)
class Reported:
    # By key, each period that has had its summary, with the latest that had matured then, if that is known.
    periods: Mapping[str, str | None] = field(default_factory=dict)
    # The periods for which a mail said that the data was missing.
    without_data: frozenset[str] = frozenset()
    # By key, what each matured period's gain was measured against.
    references: Mapping[str, str] = field(default_factory=dict)
    proposals: tuple[Proposal, ...] = ()

    def latest_before(self, now: Span, maturity_days: int) -> tuple[Span, Span] | None:
        """The last earlier period that was reported on, and the last whose outcomes that mail covered."""
        earlier = (now.shifted(-back) for back in range(1, min(_FURTHEST_BACK, now.number)))
        last = next((each for each in earlier if each.key in self.periods), None)
        if last is None:
            return None
        # A mail goes out on the day after its period at the soonest, and may have been late.
        soonest = Span.last_before(last.last_day + datetime.timedelta(1 - maturity_days), now.every)
        possible = (Span(now.every, number) for number in range(soonest.number, last.number + 1))
        return last, next((each for each in possible if each.key == self.periods[last.key]), soonest)
