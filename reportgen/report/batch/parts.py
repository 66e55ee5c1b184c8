"""Split a table by the values of a column, each part with the settings that hold for it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.cases import Cases, Categories, Floats, Ints
from reportgen.document.numbers import Numbers
from reportgen.errors import InputError
from reportgen.inputs.combine import Joined
from reportgen.inputs.exclusions import check_missing_share
from reportgen.inputs.load import open_rows, read_cases
from reportgen.inputs.source import find_source
from reportgen.inputs.table import Column, ColumnKind, RawTable
from reportgen.inputs.values.keys import read_segments
from reportgen.settings import Settings

MOST_PARTS = 1000
# A column is taken for an id if it has more values than a reader would list, and next to no cases for each.
_FEW_PARTS, _FEWEST_CASES_A_PART = 12, 10


@dataclass(frozen=True)
class Part:
    value: str
    # Or else why its rows cannot be used.
    cases: Cases | InputError
    settings: Settings


class _Rows(RawTable):
    """A table that is read once, of which ``rows`` picks some."""

    def __init__(self, table: RawTable) -> None:
        super().__init__(table.name, table.names)
        self.table, self.notes = table, table.notes
        self.columns: dict[str, Column] = {}
        self.rows: Ints | None = None

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        self.columns = self.columns or self.table.read(kinds)
        return {
            name: each if self.rows is None else each.take(self.rows) for name, each in self.columns.items()
        }

    def sample(self) -> dict[str, list[str]]:
        return self.table.sample()


def load_parts(data: object, settings: Settings, column: str) -> list[Part]:
    """Read the data once, and give one part for each value of the column.

    Each part is checked like a table of its own, since gaps that are few in the whole can be most of a part.
    """
    _check_divisible(settings, column)
    others = tuple(name for name in settings.segment if name != column)
    with open_rows(
        find_source(data, settings), settings.model_copy(update={"segment": (*others, column)})
    ) as (source, settings):
        table = _Rows(source)
        whole, settings, kept = read_cases(table, settings, "partial")
        if not len(whole):
            raise InputError(f"{source.name} holds no cases. Check the export that made it.")
        notes = (*whole.origin.notes, *_unmatched(source, len(kept), settings))
        values = read_segments(table.columns[column], slice(None))
        _check_not_an_id(whole, values, column)
        if not any(scores.min() >= 0 and scores.max() <= 1 for scores in whole.scores.values()):
            # A part's scores may happen to lie from 0 to 1.
            settings = settings.model_copy(update={"probability": bool(settings.probability)})
        shares = _shares(whole, values.codes[kept], len(values.names))
        ends = np.cumsum(np.bincount(values.codes))[:-1]
        rows_by_value = np.split(bulk.order_of(values.codes), ends)
        parts = []
        for value, rows, share in zip(values.names, rows_by_value, shares, strict=True):
            table.rows = rows
            parts.append(_part(table, settings, column, value, float(share), notes))
    return parts


def _part(
    table: RawTable, settings: Settings, column: str, value: str, share: float, notes: tuple[str, ...]
) -> Part:
    try:
        cases, settings, _ = read_cases(table, settings, "required")
    except InputError as error:
        return Part(value, error, settings)
    segments = {name: each for name, each in cases.segments.items() if name != column}
    subject = f"{column}: {value}"[:200]
    changes = {
        "segment": tuple(segments),
        "title": f"{settings.title}, {subject}" if settings.title else subject,
    }
    settings = settings.model_copy(update=changes)
    size = Numbers(settings.locale, tenths=True).percent(share)
    scope = f"This memo covers the {size} of cases whose {column} is {value}"
    if settings.volume is not None:
        settings = settings.model_copy(update={"volume": settings.volume * share})
        scope += ", with that share of the volume"
    notes += (f"{scope}.",)
    return Part(value, replace(cases, segments=segments, origin=replace(cases.origin, notes=notes)), settings)


def _shares(cases: Cases, codes: Ints, parts: int) -> Floats:
    weights = np.ones(len(cases))
    for factor in (cases.weight, cases.count):
        if factor is not None:
            weights *= factor
    shares: Floats = np.bincount(codes, weights, parts) / weights.sum()
    return shares


def _unmatched(source: RawTable, rows: int, settings: Settings) -> tuple[str, ...]:
    """Outcomes with no row of scores belong to no part, so they are checked and stated for the whole."""
    lost = source.outcomes_without_score if isinstance(source, Joined) else 0
    reason = "had an outcome but no row of scores"
    check_missing_share({reason: lost}, rows + lost, settings, source.name)
    return (f"In the whole table, {lost:,} {reason}.",) if lost else ()


def _check_divisible(settings: Settings, column: str) -> None:
    if settings.budget is not None:
        raise InputError(
            f"'budget' is for all cases together, so it does not say how much each value of {column!r} gets. "
            "Leave it out, or write each memo on its own."
        )
    for name, quota in [("capacity", settings.capacity), *(("audit", each) for each in settings.audit)]:
        if quota is not None and quota.count is not None:
            raise InputError(
                f"'{name}' is a count ({quota.count}) for all cases together, so it does not say how many "
                f"each value of {column!r} gets. Give a share, such as "
                f"{100 * quota.share_of(settings.volume):.3g}%, which then holds for each."
            )
    rates = settings.ranges and settings.ranges.base_rate
    for name, given in (
        ("base_rate", settings.base_rate),
        ("ranges.base_rate", rates and not rates.relative),
    ):
        if given:
            raise InputError(
                f"'{name}' is for all cases together, and each value of {column!r} has a rate of its own. "
                f"Leave it out, with a 'weight' column if the data was rebalanced, or write one memo with "
                f"{column!r} as a 'segment'."
            )


def _check_not_an_id(cases: Cases, values: Categories, column: str) -> None:
    parts = len(values.names)
    total = len(cases) if cases.count is None else cases.count.sum()
    if parts > MOST_PARTS or (parts > _FEW_PARTS and total < _FEWEST_CASES_A_PART * parts):
        raise InputError(
            f"Column {column!r} has {parts:,} values among {total:,.0f} cases, so it looks like an id. For "
            f"a memo each, choose a column such as a region, with up to {MOST_PARTS:,} values and at least "
            f"{_FEWEST_CASES_A_PART} cases a value on average."
        )
