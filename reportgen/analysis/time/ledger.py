"""Dated cases counted by day, band of scores and class. Looking for a change needs no more than that."""

import datetime
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.bins import MARKED_SHARES
from reportgen.analysis.core.calendar import DAYS_IN, EPOCH, period_numbers
from reportgen.analysis.core.sample import Sample
from reportgen.cases import Cases, Floats, Ints
from reportgen.settings.decision import Period

# Few enough for small temporaries, and enough to outweigh a pass over the counts.
_ROWS_AT_ONCE = 1 << 18


def day_numbers(cases: Cases) -> Ints:
    """Each row's day, counted from 1970."""
    dates = cases.date
    assert dates is not None
    return bulk.column(lambda part: period_numbers(dates[part], "day"), len(dates), np.int32)


def as_date(day: int) -> datetime.date:
    return EPOCH + datetime.timedelta(int(day))


def as_number(day: datetime.date) -> int:
    return (day - EPOCH).days


def shortest_period(days: int, most: int) -> Period:
    """The shortest period of which at most about so many cover these days."""
    return next((name for name, length in DAYS_IN.items() if days <= most * length), "year")


def present(days: Ints) -> tuple[Ints, Ints]:
    """The days that hold cases, in order, and each row's place among them."""
    first = int(days.min())
    has_cases = np.zeros(int(days.max()) - first + 1, bool)
    for part in bulk.parts(len(days)):
        has_cases[days[part] - first] = True
    places = has_cases.cumsum() - 1
    return np.flatnonzero(has_cases) + first, bulk.column(
        lambda part: places[days[part] - first], len(days), np.int32
    )


@dataclass(frozen=True)
class Ledger:
    """One entry for each day, or run of days, that holds cases."""

    # The first day of each entry, counted from 1970.
    days: Ints
    last_day: int
    # (entries, bands, 2), with the bands from the least to the most likely positive.
    weights: Floats
    # (entries, 2): the sums of the squared weights.
    squares: Floats
    # (entries,): the weighted sum of the scores.
    scores: Floats

    @classmethod
    def of(cls, sample: Sample, column: str, days: Ints) -> Self:
        cases, scores = sample.cases, sample.scores(column)
        edges = np.unique(sample.table(column).score_at(MARKED_SHARES)).astype(scores.dtype)
        (held, entries), band, given = present(days), bulk.digitize(edges, scores), cases.scores[column]
        weights = np.zeros((len(held), len(edges) + 1, 2))
        squares, summed = np.zeros((len(held), 2)), np.zeros(len(held))
        is_plain = cases.weight is None and cases.count is None and not sample.base_rate_stated
        for start in range(0, len(days), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            entry, outcome = entries[part].astype(np.intp), cases.outcome[part]
            weight = None if is_plain else sample.row_weights(part)
            cell = (entry * weights.shape[1] + band[part]) * 2 + outcome
            weights += np.bincount(cell, weight, weights.size).reshape(weights.shape)
            summed += np.bincount(entry, given[part] if weight is None else given[part] * weight, len(held))
            if weight is not None:
                squared = weight**2 if cases.count is None else weight**2 / cases.count[part]
                squares += np.bincount(2 * entry + outcome, squared, squares.size).reshape(-1, 2)
        return cls(held, int(held[-1]), weights, weights.sum(axis=1) if is_plain else squares, summed)

    def __len__(self) -> int:
        return len(self.days)

    @property
    def by_class(self) -> Floats:
        return np.asarray(self.weights.sum(axis=1))

    @property
    def sizes(self) -> Floats:
        """For each class, how many equally weighted cases tell as much as all of these."""
        return np.asarray(self.by_class.sum(axis=0) ** 2 / self.squares.sum(axis=0).clip(1e-300))

    def between(self, first: int | None = None, end: int | None = None) -> "Ledger":
        """The entries from day ``first`` up to, and without, day ``end``."""
        start = 0 if first is None else int(self.days.searchsorted(first))
        stop = len(self) if end is None else int(self.days.searchsorted(end))
        last = self.last_day if stop == len(self) else int(self.days[max(stop - 1, 0)])
        part = slice(start, stop)
        return Ledger(self.days[part], last, self.weights[part], self.squares[part], self.scores[part])

    def joined(self, starts: Ints) -> "Ledger":
        """With each run of entries, from one of ``starts`` to the next, as one."""
        weights, squares, scores = (
            np.add.reduceat(each, starts) for each in (self.weights, self.squares, self.scores)
        )
        return Ledger(self.days[starts], self.last_day, weights, squares, scores)

    def whole(self) -> "Ledger":
        return self.joined(np.zeros(1, int))

    def by(self, period: Period) -> "Ledger":
        numbers = period_numbers(self.days.astype("datetime64[D]"), period)
        return self.joined(np.unique(numbers, return_index=True)[1])
