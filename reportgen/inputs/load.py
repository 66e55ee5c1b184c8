"""The way into this package: a file, a frame, arrays or an engine become Cases.

Every route takes the same steps, once each: find the source, open it as a RawTable, choose the columns, and
then either parse the rows (``build.py``) or have an engine group them (``engines/aggregate.py``).
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen.cases import Bools, Cases, Floats, Ints, Origin
from reportgen.errors import InputError
from reportgen.inputs.amounts import check_derived
from reportgen.inputs.arrow import from_texts, release_memory
from reportgen.inputs.build import build_cases, column_kinds
from reportgen.inputs.class_scores import with_positive_entries
from reportgen.inputs.columns import check_reading, choose_columns, named_columns
from reportgen.inputs.combine import Joined, open_files, with_arrays
from reportgen.inputs.exclusions import OutcomeUse
from reportgen.inputs.formats import ReadOptions
from reportgen.inputs.formats.frames import open_frame
from reportgen.inputs.listed_positives import ListedPositives
from reportgen.inputs.scratch import Scratch, system_fault
from reportgen.inputs.source import (
    DataSource,
    check_engine_installed,
    check_rows_may_load,
    find_source,
    uses_engine,
)
from reportgen.inputs.table import Column, RawTable, as_written, match_column, numbered_from_one, spellings
from reportgen.inputs.values.numbers import read_numbers, shared_decimal
from reportgen.settings import Settings
from reportgen.settings.formula import Formula

if TYPE_CHECKING:
    from reportgen.inputs.engines.aggregate import Aggregate


def load_cases(
    data: object,
    settings: Settings,
    *,
    arrays: Mapping[str, object] | None = None,
    outcomes: OutcomeUse = "required",
) -> tuple[Cases, Settings]:
    """Load the cases into memory. Also returns the settings, completed with what reading has chosen.

    ``data`` is a path, a glob or a frame; None means ``settings.data``. ``arrays`` stand in for columns, by
    the name of their setting or amount. ``outcomes`` says what happens to rows with no outcome.
    """
    return _load(find_source(data, settings), settings, arrays, outcomes)


@contextmanager
def open_cases(
    data: object,
    settings: Settings,
    arrays: Mapping[str, object] | None = None,
    outcomes: OutcomeUse = "required",
    period: str | None = "day",
) -> Iterator["tuple[Cases, Settings] | Aggregate"]:
    """Like ``load_cases``, but yields an Aggregate where an engine counts the rows.

    The engine stays open inside the ``with`` block, so that it can be asked for finer bins.
    """
    source, own = find_source(data, settings), _with_own_columns(settings, outcomes)
    if not uses_engine(source, own, arrays, outcomes):
        yield _load(source, settings, arrays, outcomes)
        return
    with Scratch() as scratch:
        aggregate = _aggregate(source, own, scratch, outcomes, period)
        aggregate.settings = aggregate.settings.model_copy(update={"decision": settings.decision})
        yield aggregate


def _with_own_columns(settings: Settings, outcomes: OutcomeUse) -> Settings:
    """Only a summary reads ``decision``, so the data of another document need not have that column."""
    return settings if outcomes == "partial" else settings.model_copy(update={"decision": None})


def _load(
    source: DataSource, settings: Settings, arrays: Mapping[str, object] | None, outcomes: OutcomeUse
) -> tuple[Cases, Settings]:
    with open_rows(source, settings, arrays, outcomes) as (table, chosen):
        cases, chosen, _ = read_cases(table, chosen, outcomes)
    release_memory()
    # Where it was not read, a notice says so.
    return cases, chosen.model_copy(update={"decision": chosen.decision or settings.decision})


def _aggregate(
    source: DataSource, given: Settings, scratch: Scratch, outcomes: OutcomeUse, period: str | None
) -> "Aggregate":
    check_engine_installed(source)
    from reportgen.inputs.engines.aggregate import Aggregate
    from reportgen.inputs.engines.base import Engine

    with _system_errors(source):
        table = _open_table(source, given, scratch, outcomes, in_pieces=True)
        settings, choices = choose_columns(table, given)
        if isinstance(table, Engine):
            engine = table
        else:
            from reportgen.inputs.engines.duck import open_duckdb

            engine = open_duckdb(table, settings, scratch)
    engine.notes = list(dict.fromkeys([*table.notes, *choices, *engine.notes]))
    aggregate = Aggregate(engine, settings, outcomes, period)
    check_reading(aggregate.cases, settings, given, table, whole=outcomes == "required")
    return aggregate


def load_table(
    data: object, settings: Settings, extras: Sequence[str] = (), derived: Iterable[Formula] = ()
) -> tuple[Cases, Settings, pa.Table, Ints]:
    """Unlabelled cases and their settings, the whole table, and the row of it that each case is.

    The cells of a text file stay text, exactly as written. Those of ``extras`` that the table has are the
    cases' amounts: numbers for every row of the table, with NaN in their gaps. What is ``derived`` from
    them is only checked.
    """
    with open_rows(find_source(data, settings), settings, None, "unused") as (table, settings):
        cases, settings, kept = read_cases(table, settings, "unused")
        columns = table.read(dict.fromkeys(table.names, "text"))
        cases = replace(cases, amounts=_extra_numbers(table, settings, extras, derived))
    # A trailing separator leaves a column with no name and no cells.
    whole = {
        name: column.values for name, column in columns.items() if as_written(name) or column.filled().any()
    }
    return cases, settings, pa.table(whole), np.flatnonzero(kept)


def _extra_numbers(
    table: RawTable, settings: Settings, extras: Sequence[str], derived: Iterable[Formula]
) -> dict[str, Floats]:
    present = (name for name in extras if spellings(name, table.names))
    real = {name: match_column(name, table.names, "payoff", table.name) for name in present}
    columns = table.read(dict.fromkeys([*settings.score, *real.values()], "number")) if real else {}
    shared = shared_decimal(columns.values())
    found = {name: columns[real[name]] for name in real}
    numbers = {
        name: read_numbers(each, settings.decimal, shared).astype(float) for name, each in found.items()
    }
    check_derived((each for each in derived if set(each.names) <= set(real)), numbers, found)
    return numbers


@contextmanager
def open_rows(
    source: DataSource,
    settings: Settings,
    arrays: Mapping[str, object] | None = None,
    outcomes: OutcomeUse = "required",
) -> Iterator[tuple[RawTable, Settings]]:
    """Open the data for reading into memory, with any arrays and any table of outcomes as more columns.

    Yields the table, and settings that name those added columns.
    """
    if source.location is None and source.data is None and not arrays:
        raise InputError(
            "There is no data. Name a file of scores and outcomes, or set 'data' in the settings."
        )
    settings = _with_own_columns(settings, outcomes)
    check_rows_may_load(source, settings)
    if source.is_remote:
        check_engine_installed(source)
    with _system_errors(source), Scratch() as scratch:
        table = _open_table(source, settings, scratch, outcomes)
        if arrays:
            table, settings = with_arrays(table, source.data, arrays, settings)
        if settings.outcomes is not None and outcomes != "unused" and table.names:
            table = _join_outcomes(table, settings, scratch)
            settings = settings.model_copy(update={"label": table.label})
        yield table, settings


def _open_table(
    source: DataSource, settings: Settings, scratch: Scratch, outcomes: OutcomeUse, in_pieces: bool = False
) -> RawTable:
    """Open the source with its reader. An engine's libraries are imported only here, once it is chosen."""
    if source.kind in ("files", "stream"):
        has_label = outcomes != "unused" and settings.outcomes is None
        wanted = [name for role, name in named_columns(settings) if role != "label"]
        wanted += [settings.label] if has_label and settings.label else []
        options = ReadOptions(scratch, wanted, settings.sheet, settings.encoding, settings.decimal, in_pieces)
        return open_files(str(source.location), options)
    table: RawTable
    if source.kind == "database":
        from reportgen.inputs.engines.database import open_database

        table = open_database(str(source.location), settings, scratch)
    elif source.kind == "spark":
        from reportgen.inputs.engines.spark import Spark

        table = Spark(source.data)
    else:
        table = open_frame({} if source.data is None else source.data)
    unused = [name for name in ("sheet", "encoding") if getattr(settings, name) is not None]
    table.notes += [f"{name!r} is not used for {table.name}, which is not a file." for name in unused]
    return table


def _join_outcomes(scores: RawTable, settings: Settings, scratch: Scratch) -> Joined:
    wanted = [name for name in (settings.id, settings.label) if name]
    options = ReadOptions(scratch, wanted, settings.outcomes_sheet, settings.encoding, settings.decimal)
    outcomes = open_files(str(settings.outcomes), options)
    outcomes.check_not_empty()
    if settings.only_positives:
        return ListedPositives(scores, outcomes, settings)
    return Joined(scores, outcomes, str(settings.id), settings.label)


@contextmanager
def _system_errors(source: DataSource) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # A database's URL may hold a password, so only files are named.
        raise InputError(system_fault(error, None if source.is_remote else source.location)) from None
    except MemoryError:
        raise InputError(
            "The data does not fit in memory. Give distinct rows with a 'count' column."
        ) from None


def read_cases(table: RawTable, settings: Settings, outcomes: OutcomeUse) -> tuple[Cases, Settings, Bools]:
    """The cases of an open table, the completed settings, and which rows became cases."""
    given = settings
    if table.names or outcomes != "partial":
        settings, choices = choose_columns(table, settings, labelled=outcomes != "unused")
        columns, entries = with_positive_entries(table.read(column_kinds(settings)), table, settings)
        choices = [*choices, *entries]
    else:
        # An empty file is a period with no cases.
        settings, choices = settings.model_copy(update={"score": settings.score or ("score",)}), []
        empty = from_texts([])
        columns = {
            name: Column(name, empty, numbered_from_one(table.name)) for name in column_kinds(settings)
        }
    unmatched = table.outcomes_without_score if isinstance(table, Joined) and outcomes == "required" else 0
    excluded = {"had an outcome but no row of scores": unmatched} if unmatched else {}
    origin = Origin(table.name, excluded=excluded, notes=(*dict.fromkeys(table.notes), *choices))
    cases, kept = build_cases(columns, settings, outcomes, origin)
    if outcomes == "required" and not len(cases):
        reason = "every weight or count is 0" if len(kept) else "it has column names but no rows"
        raise InputError(f"{table.name} holds no cases: {reason}.")
    check_reading(cases, settings, given, table, whole=outcomes == "required")
    if outcomes == "unused":
        return cases, settings.model_copy(update={"label": given.label}), kept
    # Until an outcome has been seen, the positive label is only the default.
    seen = outcomes == "required" or bool((cases.outcome >= 0).any())
    return cases, settings.model_copy(update={"positive": cases.origin.positive} if seen else {}), kept
