"""A file, a frame or arrays become Cases."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.cases import Bools, Cases, Floats, Ints, Origin
from reportgen.errors import InputError
from reportgen.inputs.arrow import from_texts, release_memory
from reportgen.inputs.build import build_cases, column_kinds
from reportgen.inputs.columns import check_reading, choose_columns, named_columns
from reportgen.inputs.engines.choose import check_rows_may_load, is_remote, open_remote
from reportgen.inputs.files import location_of, unread_options
from reportgen.inputs.formats import open_table
from reportgen.inputs.formats.arrays import with_arrays
from reportgen.inputs.formats.frames import open_frame
from reportgen.inputs.join import Joined
from reportgen.inputs.names import as_written, match_column, spellings
from reportgen.inputs.numbers import read_numbers, shared_decimal
from reportgen.inputs.scratch import Scratch, system_fault
from reportgen.inputs.source import Column, Source, numbered_from_one
from reportgen.inputs.usable import Outcomes
from reportgen.settings import Settings


def load_cases(
    data: object,
    settings: Settings,
    *,
    arrays: Mapping[str, object] | None = None,
    outcomes: Outcomes = "required",
) -> tuple[Cases, Settings]:
    """The cases, and the settings with the choices made while reading filled in.

    ``data`` is a path, a glob or a frame; None means ``settings.data``. ``arrays`` stand in for columns, by
    the name of their setting or amount. Rows with no outcome are left out where ``outcomes`` are
    "required", and kept where they are "partial". Where they are "unused", no label is read.
    """
    with opened(data, settings, arrays, outcomes) as (source, settings):
        cases, settings, _ = read_cases(source, settings, outcomes)
    release_memory()
    return cases, settings


def load_table(
    data: object, settings: Settings, extras: Sequence[str] = ()
) -> tuple[Cases, Settings, pa.Table, Ints]:
    """Unlabelled cases and their settings, the whole table, and the row of it that each case is.

    The cells of a text file stay text, exactly as written. Those of ``extras`` that the table has are the
    cases' amounts: numbers for every row of the table, with NaN in their gaps.
    """
    with opened(data, settings, None, "unused") as (source, settings):
        cases, settings, kept = read_cases(source, settings, "unused")
        columns = source.read(dict.fromkeys(source.names, "text"))
        cases = replace(cases, amounts=_extra_numbers(source, settings, extras))
    # A trailing separator leaves a column with no name and no cells.
    whole = {
        name: column.values for name, column in columns.items() if as_written(name) or column.filled().any()
    }
    return cases, settings, pa.table(whole), np.flatnonzero(kept)


def _extra_numbers(source: Source, settings: Settings, extras: Sequence[str]) -> dict[str, Floats]:
    present = (name for name in extras if spellings(name, source.names))
    real = {name: match_column(name, source.names, "payoff", source.name) for name in present}
    columns = source.read(dict.fromkeys([*settings.score, *real.values()], "number")) if real else {}
    shared = shared_decimal(columns.values())
    return {name: read_numbers(columns[real[name]], settings.decimal, shared).astype(float) for name in real}


@contextmanager
def opened(
    data: object,
    settings: Settings,
    arrays: Mapping[str, object] | None = None,
    outcomes: Outcomes = "required",
) -> Iterator[tuple[Source, Settings]]:
    """The table with its arrays and outcomes beside it, and settings that name the arrays as columns."""
    location = location_of(data, settings)
    if location is None and data is None and not arrays:
        raise InputError(
            "There is no data. Name a file of scores and outcomes, or set 'data' in the settings."
        )
    check_rows_may_load(data, settings)
    wanted = [name for role, name in named_columns(settings) if role != "label"]
    label = [settings.label] if settings.label and outcomes != "unused" else []
    joins = settings.outcomes is not None and outcomes != "unused"
    ids = [settings.id] if joins and settings.id else []
    try:
        with Scratch() as scratch:
            if is_remote(data, settings):
                source: Source = open_remote(data, settings, scratch)
            elif location is not None:
                wanted += [] if joins else label
                source = open_table(location, settings, scratch, wanted, settings.sheet)
            else:
                source = open_frame({} if data is None else data)
            if location is None or is_remote(data, settings):
                source.notes += unread_options(settings, source.name)
            if arrays:
                source, settings = with_arrays(source, data, arrays, settings)
            if joins and source.names:
                second = open_table(
                    str(settings.outcomes), settings, scratch, ids + label, settings.outcomes_sheet
                )
                if not second.names:
                    raise InputError(f"{second.name} is empty. Check the export that made it.")
                source = Joined(source, second, ids[0], settings.label)
                settings = settings.model_copy(update={"label": source.label})
            yield source, settings
    except OSError as error:
        raise InputError(system_fault(error, location)) from None
    except MemoryError:
        raise InputError(
            "The data does not fit in memory. Give distinct rows with a 'count' column."
        ) from None


def read_cases(source: Source, settings: Settings, outcomes: Outcomes) -> tuple[Cases, Settings, Bools]:
    """The cases of an open table, the completed settings, and which rows became cases."""
    given = settings
    if source.names:
        settings, choices = choose_columns(
            source.names, source.sample, settings, source.name, outcomes != "unused"
        )
        columns = source.read(column_kinds(settings))
    elif outcomes == "partial":
        settings, choices = settings.model_copy(update={"score": settings.score or ("score",)}), []
        empty = from_texts([])
        columns = {
            name: Column(name, empty, numbered_from_one(source.name)) for name in column_kinds(settings)
        }
    else:
        raise InputError(f"{source.name} is empty. Check the export that made it.")
    unmatched = source.outcomes_without_score if isinstance(source, Joined) and outcomes == "required" else 0
    excluded = {"had an outcome but no row of scores": unmatched} if unmatched else {}
    origin = Origin(source.name, excluded=excluded, notes=(*dict.fromkeys(source.notes), *choices))
    cases, kept = build_cases(columns, settings, outcomes, origin)
    if outcomes == "required" and not len(cases):
        reason = "every weight or count is 0" if len(kept) else "it has column names but no rows"
        raise InputError(f"{source.name} holds no cases: {reason}.")
    check_reading(cases, settings, given, source, whole=outcomes == "required")
    if outcomes == "unused":
        return cases, settings.model_copy(update={"label": given.label}), kept
    # Until an outcome has been seen, the positive label is only the default.
    seen = outcomes == "required" or bool((cases.outcome >= 0).any())
    return cases, settings.model_copy(update={"positive": cases.origin.positive} if seen else {}), kept
