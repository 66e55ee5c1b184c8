"""Which of the dated cases a document uses: those that were asked for, are finished, and are like today's."""

import datetime
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis import guards
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.time.change import FEWEST_OF_EACH, FIGURES, Change, Changes, Levels, find_changes
from reportgen.analysis.time.ledger import Ledger, as_date, as_number, day_numbers
from reportgen.analysis.tuning.recommender import sample_of
from reportgen.cases import Bools, Cases, Ints
from reportgen.errors import InputError
from reportgen.settings import Settings


@dataclass(frozen=True)
class LeftOut:
    """The numbers of cases before ``since``, and of those too recent for ``maturity_days``."""

    earlier: int = 0
    immature: int = 0
    immature_from: datetime.date | None = None


def _number_of(cases: Cases, rows: Bools) -> int:
    return int(np.count_nonzero(rows)) if cases.count is None else round(float(cases.count[rows].sum()))


def _rows_asked_for(cases: Cases, days: Ints, settings: Settings) -> tuple[Bools, LeftOut]:
    first, last = int(days.min()), int(days.max())
    start = first if settings.since is None else as_number(settings.since)
    end = last + 1
    if settings.maturity_days is not None:
        end = (end if settings.as_of is None else as_number(settings.as_of)) - settings.maturity_days
    kept = (days >= start) & (days < end)
    if not kept.all() and np.count_nonzero(np.bincount(cases.outcome[kept])) < 2:
        named = " and ".join(repr(each) for each in ("since", "maturity_days") if getattr(settings, each))
        later = " If the outcomes were read after the last case, give that day as 'as_of'." * (end <= last)
        raise InputError(
            f"With {named or repr('as_of')}, {_number_of(cases, kept):,} cases are left, which do not hold "
            f"both outcomes. The data runs from {as_date(first)} to {as_date(last)}.{later}"
        )
    immature = _number_of(cases, days >= end)
    return kept, LeftOut(_number_of(cases, days < start), immature, as_date(end) if immature else None)


class History:
    """The labelled cases within ``since`` and ``maturity_days``, and how they have changed.

    A change in any of the score ``columns`` counts, since models are compared on the same cases.
    """

    def __init__(self, cases: Cases, settings: Settings, columns: tuple[str, ...]) -> None:
        cases, self.settings = cases.labelled(), settings
        days = day_numbers(cases)
        kept, self.left_out = _rows_asked_for(cases, days, settings)
        self.cases, self.days = (cases, days) if kept.all() else (cases.take(kept), days[kept])
        self.sample = sample_of(self.cases, settings)
        guards.check_sample(self.sample, settings.payoff)
        self.ledgers = {column: Ledger.of(self.sample, column, self.days) for column in columns}
        found = {column: self.changes_in(ledger) for column, ledger in self.ledgers.items()}
        late = (each.unfinished for each in found.values() if each.unfinished)
        self.unfinished = min(late, key=lambda each: each.on, default=None)
        changed = [
            (column, each.latest)
            for column, each in found.items()
            if each.latest and not (self.unfinished and each.latest.since >= self.unfinished.on)
        ]
        latest = max(changed, key=lambda each: each[1].since) if changed else None
        self.changed_column = latest[0] if latest else None
        self.change = latest[1] if latest else None

    def changes_in(self, ledger: Ledger) -> Changes:
        # A stated base rate takes the place of the data's, whatever that did.
        figures = tuple(each for each in FIGURES if each != "base_rate" or self.settings.base_rate is None)
        return find_changes(ledger, matured=self.settings.maturity_days is not None, figures=figures)

    @property
    def end(self) -> int | None:
        """The first day whose outcomes may not all be in."""
        return as_number(self.unfinished.on) if self.unfinished else None

    def first_day_after(self, change: Change | None, ledger: Ledger) -> int | None:
        """The day from which to choose a policy. None where all of the ledger's days are to be used."""
        if change is None or self.settings.since is not None:
            return None
        first = as_number(change.since)
        return first if ledger.between(first).sizes.min() >= FEWEST_OF_EACH else None

    @cached_property
    def first(self) -> int | None:
        ledger = next(iter(self.ledgers.values())).between(end=self.end)
        first = self.first_day_after(self.change, ledger)
        if first is not None and self.cases.group is not None:
            groups = np.bincount(self.cases.group[self._rows_from(first)])
            return first if np.count_nonzero(groups) >= guards.FEWEST_GROUPS else None
        return first

    def _rows_from(self, first: int | None) -> Bools:
        rows = self.days >= (self.days.min() if first is None else first)
        return rows if self.end is None else rows & (self.days < self.end)

    @cached_property
    def present(self) -> Sample:
        """The finished cases that are like today's. Advice is chosen and judged on these."""
        if self.first is None and self.end is None:
            return self.sample
        return sample_of(self.cases.take(self._rows_from(self.first)), self.settings)

    @property
    def once_ranked(self) -> bool:
        """Whether the scores pointed the right way before a change, which settles their direction."""
        if self.change is None:
            return False
        before = (Levels.of(each.between(end=as_number(self.change.on))) for each in self.ledgers.values())
        return all((each.auc or 0.0) > 0.5 for each in before)

    def ripe(self, other: Cases) -> Cases:
        """Other cases, without those that are too recent for ``maturity_days``."""
        day = self.left_out.immature_from
        if day is None or other.date is None:
            return other
        return other.take(other.date < np.datetime64(day))


def history_of(cases: Cases, settings: Settings, columns: tuple[str, ...] = ()) -> History | None:
    """None without dates."""
    if cases.date is not None:
        return History(cases, settings, columns or tuple(cases.scores))
    if settings.since is not None:
        raise InputError("'since' needs 'date', the column of each case's date.")
    return None
