"""Build Cases from raw columns: parse them, check them, and leave out the rows that cannot be used."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from reportgen.cases import COUNTED_ONCE, UNKNOWN, Bools, Cases, Floats, Origin
from reportgen.errors import InputError
from reportgen.inputs.amounts import amounts_of, check_derived
from reportgen.inputs.arrow import distinct, release_memory
from reportgen.inputs.columns import named_columns
from reportgen.inputs.exclusions import OutcomeUse, present_entries, usable_entries, with_pending_filled
from reportgen.inputs.table import Column, ColumnKind
from reportgen.inputs.values.classes import read_predictions
from reportgen.inputs.values.dates import read_dates
from reportgen.inputs.values.decisions import read_decisions
from reportgen.inputs.values.keys import copied_rows, read_groups, read_segments
from reportgen.inputs.values.labels import MOST_LABELS, LabelReading, outcomes_by_code, read_labels
from reportgen.inputs.values.numbers import read_numbers, refuse_any, shared_decimal
from reportgen.inputs.values.scores import chance_of_positive, within_unit_range
from reportgen.settings import Settings
from reportgen.settings.cell import LARGEST_VALUE

_NUMERIC = ("score", "baseline", "weight", "count", "payoff")
_FEW_VALUES = ("label", "predicted", "segment", "decision")


def column_kinds(settings: Settings) -> dict[str, ColumnKind]:
    """The columns to read, by kind. One that is used as two kinds (amount and segment) is read as text."""
    kinds: dict[str, ColumnKind] = {}
    for role, name in named_columns(settings):
        kind: ColumnKind = "number" if role in _NUMERIC else "few" if role in _FEW_VALUES else "text"
        kinds[name] = kind if kinds.get(name, kind) == kind else "text"
    return kinds


def build_cases(
    columns: dict[str, Column], settings: Settings, outcomes: OutcomeUse, origin: Origin
) -> tuple[Cases, Bools]:
    """The cases, and which rows they are. ``origin`` holds what reading the table has noted and left out.

    Number columns are taken out of ``columns`` once parsed, so that a large table is not held twice.
    """
    release_memory()
    numbers = read_all_numbers(columns, settings)
    check_derived(settings.derived_amounts.values(), numbers, columns)
    score = columns[settings.score[0]] if settings.predicted else None
    for name in [name for name, kind in column_kinds(settings).items() if kind == "number"]:
        del columns[name]
    release_memory()
    present = present_entries(numbers, settings)
    # A join has checked the ids of both its tables. A group says that rows are meant to repeat.
    if settings.id and settings.outcomes is None and settings.id != settings.group:
        copies = copied_rows(columns[settings.id], columns, numbers)
        present[copies] = False
        if len(copies):
            origin = origin.noting(
                f"{COUNTED_ONCE} each {settings.id!r} once: "
                f"{len(copies):,} of the rows repeated an earlier one."
            )
    label, classes = columns.get(settings.label or ""), None
    if score is not None and settings.automates:
        found = read_predictions(label, columns[str(settings.predicted)], present)
        outcome, reading, classes = found.outcome, found.reading, found.classes
        numbers[score.name] = np.where(found.has_prediction, numbers[score.name], np.nan)
    else:
        outcome, reading = _read_outcomes(label, present, settings, outcomes)
    if score is not None and not settings.automates:
        predicted = columns[str(settings.predicted)]
        numbers[score.name] = chance_of_positive(score, numbers[score.name], predicted, reading, settings)
        origin = origin.noting(
            f"Took the chance of {reading.positive!r} as the score: {score.name!r} where {predicted.name!r} "
            f"is {reading.positive!r}, and 1 minus it elsewhere."
        )
    dates, date_notes = read_dates(columns[settings.date], settings) if settings.date else (None, [])

    if outcomes == "partial":
        numbers = with_pending_filled(numbers, outcome, settings)
    weight, count, baseline = (
        numbers.get(name or "") for name in (settings.weight, settings.count, settings.baseline)
    )
    keep, origin = usable_entries(numbers, outcome, dates, present, settings, outcomes, origin, count=count)

    rows = slice(None) if keep.all() else keep
    kept = {name: values[rows] for name, values in numbers.items()}
    notes = (*origin.notes, *reading.notes, *date_notes)

    def beside_scores(values: Floats | None) -> Floats | None:
        return None if values is None else values[rows].astype(np.float64, copy=False)

    cases = Cases(
        outcome=np.maximum(outcome[rows], UNKNOWN),
        scores={name: kept[name] for name in settings.score},
        baseline=None if baseline is None else baseline[rows],
        weight=beside_scores(weight),
        count=beside_scores(count),
        amounts=amounts_of(kept, settings),
        segments={name: read_segments(columns[name], rows) for name in settings.segment},
        group=read_groups(columns[settings.group], rows) if settings.group else None,
        date=None if dates is None else dates[rows],
        classes=classes and classes.take(rows),
        decision=read_decisions(columns[settings.decision], keep) if settings.decision else None,
        origin=replace(
            origin,
            label=settings.label or origin.label,
            positive=reading.positive,
            negative=reading.negative,
            notes=notes,
        ),
    )
    return within_unit_range(cases, settings), keep


def read_all_numbers(columns: Mapping[str, Column], settings: Settings) -> dict[str, Floats]:
    roles = [(role, name) for role, name in named_columns(settings) if role in _NUMERIC]
    names = dict.fromkeys(name for _, name in roles)
    shared = shared_decimal(columns[name] for name in names)
    numbers = {name: read_numbers(columns[name], settings.decimal, shared) for name in names}
    for role, name in roles:
        column, values = columns[name], numbers[name]
        if role in ("weight", "count", "payoff"):
            refuse_any(
                column,
                (values > LARGEST_VALUE) | (values < -LARGEST_VALUE),
                f"which is beyond {LARGEST_VALUE:g}. Correct it.",
            )
        if role in ("weight", "count"):
            refuse_any(column, values < 0, f"but a {role} cannot be negative.")
        if role == "count":
            refuse_any(column, np.floor(values) < values, "but a count is a whole number. Is it a 'weight'?")
    return numbers


def _read_outcomes(
    column: Column | None, present: Bools, settings: Settings, outcomes: OutcomeUse
) -> tuple[NDArray[np.int8], LabelReading]:
    if column is None:
        return np.full(len(present), UNKNOWN, np.int8), read_labels({}, settings)
    codes, values = distinct(column.values)
    if len(values) > MOST_LABELS:
        raise InputError(
            f"Column {column.name!r} holds {len(values):,} different values, and an outcome needs two. "
            "Set 'label' to the column of true outcomes."
        )
    texts = values.to_pylist()
    # In parts, since numpy widens all the codes that it is given to 64 bits.
    parts = [slice(start, start + 2**18) for start in range(0, len(codes), 2**18)]
    times = sum(
        (np.bincount(codes[part][present[part]], minlength=len(texts)) for part in parts),
        np.zeros(len(texts)),
    )
    by_code, reading = outcomes_by_code(texts, times, settings, partial=outcomes == "partial")
    return by_code[codes], reading
