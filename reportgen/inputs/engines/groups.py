"""Turn the groups that an engine returns into Cases with a count, with the same checks as for rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.analysis.core.calendar import Span, period_numbers
from reportgen.analysis.core.codes import join
from reportgen.analysis.core.policy import oriented
from reportgen.cases import UNKNOWN, Bools, Cases, Floats, Ints, Origin
from reportgen.inputs.arrow import distinct, from_numpy, to_numpy
from reportgen.inputs.build import read_all_numbers
from reportgen.inputs.engines.grid import Spans
from reportgen.inputs.exclusions import OutcomeUse, present_entries, usable_entries, with_pending_filled
from reportgen.inputs.table import Column
from reportgen.inputs.values.dates import read_dates
from reportgen.inputs.values.keys import read_segments
from reportgen.inputs.values.labels import outcomes_by_code
from reportgen.settings import Settings
from reportgen.settings.decision import Period


def size_columns(settings: Settings) -> list[str]:
    """The weight and the amounts, which are grouped by size."""
    names = (settings.weight, *settings.amount_columns)
    return list(dict.fromkeys(filter(None, names)))


def number_columns(settings: Settings) -> list[str]:
    """The score first."""
    names = (settings.score[0], settings.weight, settings.count, *size_columns(settings))
    return list(dict.fromkeys(filter(None, names)))


def read_checked_numbers(columns: Mapping[str, Column], settings: Settings) -> dict[str, Floats]:
    numbers = read_all_numbers(columns, settings)
    return {name: numbers[name] for name in number_columns(settings)}


def floats(groups: Any, name: str) -> Floats:
    return to_numpy(groups[name].cast(pa.float64(), safe=False), np.float64, np.nan)


def ranges(groups: Any, settings: Settings) -> dict[str, tuple[Floats, Floats]]:
    """Each group's least and greatest value in each number column."""
    score, *others = number_columns(settings)
    low, high = (oriented(floats(groups, end), settings.direction_of(score)) for end in ("low", "high"))
    found = {score: (np.minimum(low, high), np.maximum(low, high))}
    return found | {
        name: (floats(groups, f"least{at}"), floats(groups, f"most{at}")) for at, name in enumerate(others, 1)
    }


def _column(name: str, values: Any, table: str) -> Column:
    return Column(name, values, lambda _: f"a row of {table}")


def check_extremes(census: Any, settings: Settings, table: str) -> None:
    """Check each number column by its minimum, its maximum and any fractional count, in place of all rows."""
    ends = ranges(census, settings)
    trials = [
        {name: pick(pair[side], initial=np.nan) for name, pair in ends.items()}
        for side, pick in enumerate((np.fmin.reduce, np.fmax.reduce))
    ]
    if settings.count:
        trials.append(
            trials[0] | {settings.count: np.fmax.reduce(floats(census, "fraction"), initial=np.nan)}
        )
    for trial in trials:
        cells = {name: _column(name, from_numpy(np.array([value])), table) for name, value in trial.items()}
        read_checked_numbers(cells, settings)


@dataclass(frozen=True)
class Grouped:
    cases: Cases
    # Which groups became cases.
    kept: Bools
    spans: Spans
    # The largest absolute value of each weight and amount, and whether any group mixes different values.
    largest: dict[str, float]
    sizes_binned: bool


def cases_from_groups(
    groups: Any, settings: Settings, outcomes: OutcomeUse, origin: Origin, float32: bool, grain: Period
) -> Grouped:
    rows, ends = floats(groups, "n"), ranges(groups, settings)
    least, most = ({name: pair[side] for name, pair in ends.items()} for side in (0, 1))
    count = floats(groups, "counted") if settings.count else rows
    present = present_entries(least, settings)
    codes, labels = distinct(groups["key0"])
    times = np.bincount(codes, rows * present, len(labels))
    by_code, reading = outcomes_by_code(labels.to_pylist(), times, settings, partial=outcomes == "partial")
    outcome = by_code[codes]
    dates, date_notes = _read_days(groups, settings, origin.name)
    if outcomes == "partial":
        least, most = (with_pending_filled(each, outcome, settings) for each in (least, most))
    keep, origin = usable_entries(
        least, outcome, dates and dates[0], present, settings, outcomes, origin, count=count, rows=rows
    )

    count, weighed = count[keep], floats(groups, "weighed")[keep]
    spans, span = _spans(groups, keep, weighed)
    scores = oriented(_middles(spans)[span], settings.direction_of(settings.score[0]))

    def mean(name: str, sums: Floats, over: Floats) -> Floats:
        # Where a group holds one value, this is that value to the last digit.
        return np.asarray(np.clip(np.nan_to_num(sums) / over, least[name][keep], most[name][keep]))

    cases = Cases(
        outcome=np.maximum(outcome[keep], UNKNOWN),
        scores={settings.score[0]: scores.astype(np.float32) if float32 else scores},
        weight=mean(settings.weight, weighed, count) if settings.weight else None,
        count=count,
        amounts={
            name: mean(name, floats(groups, f"amount{at}")[keep], weighed)
            for at, name in enumerate(settings.amount_columns)
        }
        | {
            name: np.nan_to_num(floats(groups, f"derived{at}")[keep]) / weighed
            for at, name in enumerate(settings.derived_amounts)
        },
        segments={
            name: read_segments(_column(name, groups[f"key{at}"], origin.name), keep)
            for at, name in enumerate(settings.segment, 1)
        },
        date=None if dates is None else _within_periods(dates[0][keep], dates[1][keep], grain),
        origin=replace(
            origin,
            label=str(settings.label),
            positive=reading.positive,
            negative=reading.negative,
            notes=(*origin.notes, *reading.notes, *date_notes),
        ),
    )
    sized = {name: (least[name][keep], most[name][keep]) for name in size_columns(settings)}
    binned = any((low < high).any() for low, high in sized.values())
    return Grouped(cases, keep, spans, largest_sizes(sized), binned)


def largest_sizes(ends: Mapping[str, tuple[Floats, Floats]]) -> dict[str, float]:
    return {name: float(np.fmax.reduce(np.abs(pair), None, initial=0)) or 1.0 for name, pair in ends.items()}


def _spans(groups: Any, keep: Bools, weighed: Floats) -> tuple[Spans, Ints]:
    """The bins of scores, and each group's."""
    keys = (floats(groups, name)[keep] for name in ("scale", "step", "cuts") if name in groups.column_names)
    code, size = join([np.unique(key, return_inverse=True)[1] for key in keys])
    low, high = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(low, code, floats(groups, "low")[keep])
    np.maximum.at(high, code, floats(groups, "high")[keep])
    return Spans.of(low[code], high[code], floats(groups, "n")[keep], weighed)


def _middles(spans: Spans) -> Floats:
    """One score for each span. The outer two keep the least and the greatest score of all."""
    middles = (spans.low / 2 + spans.high / 2).clip(spans.low, spans.high)
    middles[:1], middles[-1:] = spans.low[:1], spans.high[-1:]
    return np.asarray(middles)


def _within_periods(first: Any, last: Any, grain: Period) -> Any:
    """The start of each group's period, except that the data's first and last days are both kept."""
    days = first.copy()
    if len(days):
        numbers, period = np.unique(period_numbers(first, grain), return_inverse=True)
        starts = np.array([Span(grain, each).first_day for each in numbers.tolist()], first.dtype)
        days = np.maximum(starts[period], first.min())
        latest = np.flatnonzero(last == last.max())
        days[latest[first[latest].argmax()]] = last.max()
    return days


def _read_days(groups: Any, settings: Settings, table: str) -> tuple[Any, list[str]]:
    if not settings.date:
        return None, []
    (first, notes), (last, _) = (
        read_dates(_column(settings.date, groups[end], table), settings) for end in ("first_day", "last_day")
    )
    return (first, last), notes
