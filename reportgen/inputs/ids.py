"""The ``id`` column, which names each case once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow.compute as pc

from reportgen.cases import Floats, Ints
from reportgen.errors import InputError
from reportgen.inputs.arrow import blanks_as_nulls, pick, to_numpy, trimmed
from reportgen.inputs.source import Column


def read_ids(column: Column) -> Any:
    """Ids as text, with null for a blank one. A frame with gaps writes the id 7 as 7.0."""
    ids = trimmed(column.values)
    if pc.any(pc.ends_with(ids, ".0")).as_py():
        ids = pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")
    return blanks_as_nulls(ids)


def repeats(ids: Any) -> tuple[Ints, Ints]:
    """The rows whose id an earlier row has, and for each the first row that has it."""
    first = to_numpy(pc.index_in(ids, value_set=ids, skip_nulls=True), np.int32, -1)
    again = np.flatnonzero((first >= 0) & (first != np.arange(len(ids))))
    return again, first[again]


def copied_rows(ids: Column, columns: Mapping[str, Column], numbers: Mapping[str, Floats]) -> Ints:
    """The rows that repeat an earlier one in its id and in every column in use. Other repeats are refused."""
    again, first = repeats(read_ids(ids))
    for name in dict.fromkeys([*numbers, *columns] if len(again) else ()):
        if name in numbers:
            later, earlier = numbers[name][again], numbers[name][first]
            same = (later == earlier) | (np.isnan(later) & np.isnan(earlier))
        else:
            texts = (trimmed(pick(columns[name].values, rows)) for rows in (again, first))
            same = to_numpy(pc.equal(*texts), bool)
        if name != ids.name and not same.all():
            at = int(same.argmin())
            raise InputError(
                f"The id {ids.show(again[at])} repeats that of {ids.place(int(first[at]))}, with another "
                f"{name!r}. An 'id' names one case. If a case has several rows, as in repeated "
                f"cross-validation or a customer seen twice, set 'group' to {ids.name!r} in its place."
            )
    return again
