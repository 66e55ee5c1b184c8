"""Validated, aligned rows: what every reader produces and every analysis starts from."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

POSITIVE, NEGATIVE, UNKNOWN = 1, 0, -1
MISSING_SEGMENT = "(missing)"
# How a note begins that tells of rows or files which were given twice.
COUNTED_ONCE = "Counted"
# Why a lender's rows were left out, where those with no outcome are the riskier ones.
NEVER_LENT = "had no outcome and look declined"


@dataclass(frozen=True)
class Categories:
    """A text column as codes into ``names``, which are sorted so that row order plays no part."""

    codes: Ints
    names: tuple[str, ...]


@dataclass(frozen=True)
class Classes:
    """Each case's true and predicted class, as codes into ``names``. One that is not known is ``UNKNOWN``."""

    actual: Ints
    predicted: Ints
    names: tuple[str, ...]

    def take(self, rows: Bools | Ints | slice) -> "Classes":
        return Classes(self.actual[rows], self.predicted[rows], self.names)


@dataclass(frozen=True)
class Origin:
    """How the rows were read. Documents print this, so it holds no directory and no secret."""

    name: str = "data"
    label: str = "label"
    positive: str = "1"
    negative: str = "0"
    # Rows left out, by a reason that completes "12 rows ...", such as "had no score".
    excluded: Mapping[str, int] = field(default_factory=dict)
    # Sentences on choices made while reading, for the terminal and the appendix.
    notes: tuple[str, ...] = ()
    # How many cases the rows left out stand for.
    lost_cases: float = 0.0
    # How many of those had no score, by day.
    unscored_days: Mapping[datetime.date, float] = field(default_factory=dict)

    @property
    def repeats(self) -> tuple[str, ...]:
        """The notes on what was given twice."""
        return tuple(note for note in self.notes if note.startswith(COUNTED_ONCE))

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))


@dataclass(frozen=True)
class Cases:
    """One entry a row. Numbers are finite, and weights and counts are above zero.

    Scores are as the user gave them: float32 stays float32, and all else is float64.
    """

    outcome: NDArray[np.int8]
    scores: Mapping[str, Floats]
    baseline: Floats | None = None
    weight: Floats | None = None
    count: Floats | None = None
    amounts: Mapping[str, Floats] = field(default_factory=dict)
    segments: Mapping[str, Categories] = field(default_factory=dict)
    # Codes from 0, numbered in the sorted order of the group's values.
    group: Ints | None = None
    # Wall-clock time in the report's time zone.
    date: NDArray[np.datetime64] | None = None
    # Whether the case was really acted on.
    decision: Bools | None = None
    origin: Origin = field(default_factory=Origin)
    # Read for an approval only. A feature's numbers hold NaN where one is missing.
    grade: Categories | None = None
    features: Mapping[str, Floats | Categories] = field(default_factory=dict)
    # Where the outcome is whether a prediction was wrong.
    classes: Classes | None = None

    def __len__(self) -> int:
        return len(self.outcome)

    def take(self, rows: Bools | Ints | slice, take: Callable[[Any, Any], Any] = np.take) -> Self:
        """The same columns for some of the rows. ``take`` picks a column's values by position."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            # A mask would be searched again for each column.
            rows = np.flatnonzero(rows)

        def pick(column: Any) -> Any:
            if isinstance(column, Categories):
                return replace(column, codes=pick(column.codes))
            return None if column is None else column[rows] if isinstance(rows, slice) else take(column, rows)

        return replace(
            self,
            outcome=pick(self.outcome),
            scores={name: pick(column) for name, column in self.scores.items()},
            baseline=pick(self.baseline),
            weight=pick(self.weight),
            count=pick(self.count),
            amounts={name: pick(column) for name, column in self.amounts.items()},
            segments={name: pick(each) for name, each in self.segments.items()},
            group=pick(self.group),
            date=pick(self.date),
            grade=pick(self.grade),
            features={name: pick(each) for name, each in self.features.items()},
            classes=self.classes and self.classes.take(rows),
            decision=pick(self.decision),
        )

    def row_weights(self) -> Floats | None:
        """Each row's weight times its count. None where every row just counts 1."""
        weight, count = self.weight, self.count
        return count if weight is None else weight if count is None else weight * count

    def labelled(self) -> Self:
        """The rows whose outcome is known."""
        known = self.outcome != UNKNOWN
        return self if known.all() else self.take(known)
