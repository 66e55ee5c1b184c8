"""Cases with the columns that only an approval reads: the rating grade, and the model's features."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import filterfalse

import numpy as np
import pyarrow as pa

from reportgen.cases import Bools, Cases, Categories, Floats
from reportgen.inputs.arrow import distinct, plain, release_memory
from reportgen.inputs.load import open_rows, read_cases
from reportgen.inputs.source import find_source
from reportgen.inputs.table import SAMPLE_ROWS, Column, RawTable, match_column
from reportgen.inputs.values.keys import read_segments
from reportgen.inputs.values.numbers import read_numbers
from reportgen.inputs.values.spelling import is_missing, looks_numeric
from reportgen.settings import Settings

# With more distinct values, a few that are no numbers are mistakes, and not categories such as "3+".
_MOST_MIXED, _MOSTLY = 30, 0.9


def load_described(
    data: object, settings: Settings, arrays: Mapping[str, object] | None = None, *, with_grade: bool = True
) -> tuple[Cases, Settings]:
    """As ``load_cases``, with the ``grade`` and the ``features`` that ``[approval]`` names."""
    asked = settings.approving
    with open_rows(find_source(data, settings), settings, arrays) as (table, settings):
        cases, settings, kept = read_cases(table, settings, "required")
        if asked.grade is not None and with_grade:
            (column,) = _read(table, "grade", (asked.grade,)).values()
            cases = replace(cases, grade=read_segments(column, kept))
        if asked.features:
            columns = _read(table, "features", asked.features)
            features = {name: _feature(columns.pop(name), kept, settings) for name in list(columns)}
            cases = replace(cases, features=features)
    release_memory()
    return cases, settings


def _read(table: RawTable, setting: str, names: tuple[str, ...]) -> dict[str, Column]:
    real = {name: match_column(name, table.names, setting, table.name) for name in names}
    columns = table.read(dict.fromkeys(real.values(), "text"))
    return {name: columns[real[name]] for name in real}


def _feature(column: Column, kept: Bools, settings: Settings) -> Floats | Categories:
    if _holds_numbers(column):
        return read_numbers(column, settings.decimal, column.decimal)[kept].astype(np.float64, copy=False)
    return read_segments(column, kept)


def _holds_numbers(column: Column) -> bool:
    kind = plain(column.values).type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        return True
    cells = distinct(column.values)[1].slice(0, SAMPLE_ROWS).to_pylist()
    numeric = [looks_numeric(cell) for cell in filterfalse(is_missing, filter(None, cells))]
    return all(numeric) or (len(numeric) > _MOST_MIXED and sum(numeric) > _MOSTLY * len(numeric))
