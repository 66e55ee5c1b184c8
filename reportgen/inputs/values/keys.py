"""Columns that name things: segments, groups and ids."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.analysis.core import bulk
from reportgen.analysis.core.codes import join, representatives
from reportgen.cases import MISSING_SEGMENT, Bools, Categories, Floats, Ints
from reportgen.errors import InputError
from reportgen.inputs.arrow import (
    blanks_as_nulls,
    dictionary_codes,
    distinct,
    from_numpy,
    from_texts,
    is_text,
    matches,
    normalized,
    pick,
    plain,
    to_numpy,
    trimmed,
)
from reportgen.inputs.table import Column

# As many as always fit in 64 bits.
_MOST_DIGITS = 18
_PLAIN_DIGITS = rf"^(?:0|[1-9][0-9]{{0,{_MOST_DIGITS - 1}}})$"


def _sorted_codes(column: Column, rows: Bools | slice) -> tuple[Ints, Any]:
    """The code of each of these rows, and the sorted names that the codes index."""
    codes, texts = distinct(column.values)
    codes = codes[rows]
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = normalized(texts, "NFC")
    texts = pc.fill_null(blanks_as_nulls(texts), from_texts([MISSING_SEGMENT])[0])
    used = np.zeros(len(texts), bool)
    used[codes] = True
    texts = texts.filter(from_numpy(used))
    ranks = to_numpy(pc.rank(texts, tiebreaker="dense"), np.int64) - 1
    renumbered, example = np.zeros(len(used), np.int32), np.zeros(ranks.max(initial=-1) + 1, np.int64)
    renumbered[used], example[ranks] = ranks, np.arange(len(ranks))
    return renumbered[codes], texts.take(from_numpy(example))


def read_segments(column: Column, rows: Bools | slice) -> Categories:
    codes, names = _sorted_codes(column, rows)
    return Categories(codes, tuple(names.to_pylist()))


def read_groups(column: Column, rows: Bools | slice) -> Ints:
    """Rows with no group are not known to be related, so each is a group of its own, after the named ones."""
    if (numbers := _whole_numbers(column)) is not None:
        return _ranks_as_text(numbers[rows])
    codes, names = _sorted_codes(column, rows)
    blank = pc.index(names, from_texts([MISSING_SEGMENT])[0]).as_py()
    if blank >= 0:
        alone = codes == blank
        codes[codes > blank] -= 1
        codes[alone] = len(names) - 1 + np.arange(np.count_nonzero(alone))
    return codes


def _whole_numbers(column: Column) -> Ints | None:
    """The cells as numbers, which compare faster than text, if all are digits with no leading zero."""
    values = plain(column.values)
    if values.null_count or not len(values):
        return None
    if is_text(values.type) and matches(values.slice(0, 1), _PLAIN_DIGITS).all():
        return to_numpy(values, np.int64) if matches(values, _PLAIN_DIGITS).all() else None
    if not pa.types.is_integer(values.type):
        return None
    ends = pc.min_max(values).as_py()
    return to_numpy(values, np.int64) if ends["min"] >= 0 and ends["max"] < 10**_MOST_DIGITS else None


def _ranks_as_text(numbers: Ints) -> Ints:
    """The codes that a text file would give the same groups, without making and sorting millions of texts."""
    codes, size = join([numbers])
    distinct_numbers = numbers[representatives(codes, size)]
    digits = 1 + np.searchsorted(10 ** np.arange(1, _MOST_DIGITS), distinct_numbers, "right")
    # "7" sorts after "69", and before "70". The numbers rise, so a stable sort puts the shorter first.
    ranks = np.empty(size, np.int32)
    ranks[np.argsort(distinct_numbers * 10 ** (_MOST_DIGITS - digits), kind="stable")] = np.arange(size)
    return bulk.take(ranks, codes)


def read_ids(column: Column) -> Any:
    """Ids as text, with null for a blank one. A frame with gaps writes the id 7 as 7.0."""
    ids = trimmed(column.values)
    if pc.any(pc.ends_with(ids, ".0")).as_py():
        ids = pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")
    return blanks_as_nulls(ids)


def id_codes(*columns: Column) -> list[Ints]:
    """Each row's id as a code, which means the same in all these columns. A blank id gets -1."""
    numbers = [each for each in map(_whole_numbers, columns) if each is not None]
    if len(numbers) == len(columns):
        codes = join([np.concatenate(numbers)])[0]
    else:
        codes = dictionary_codes(list(map(read_ids, columns)))
    return np.split(codes, np.cumsum([len(each.values) for each in columns[:-1]], dtype=int))


def first_rows(codes: Ints, size: int) -> Ints:
    """For each code below ``size``, the first row that has it, or -1. One more entry gives -1 for a blank."""
    first = np.full(size + 1, len(codes), np.int32)
    np.minimum.at(first, codes, np.arange(len(codes), dtype=np.int32))
    first[first == len(codes)], first[-1] = -1, -1
    return first


def repeats(codes: Ints) -> tuple[Ints, Ints]:
    """The rows whose id an earlier row has, and for each the first row that has it."""
    size = int(codes.max(initial=-1)) + 1
    seen = np.zeros(size + 1, bool)
    seen[codes] = True
    if np.count_nonzero(seen[:-1]) == np.count_nonzero(codes >= 0):
        return codes[:0], codes[:0]
    first = first_rows(codes, size).take(codes)
    again = np.flatnonzero((first >= 0) & (first != np.arange(len(codes))))
    return again, first[again]


def copied_rows(ids: Column, columns: Mapping[str, Column], numbers: Mapping[str, Floats]) -> Ints:
    """The rows that repeat an earlier one in its id and in every column in use. Other repeats are refused."""
    again, first = repeats(*id_codes(ids))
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
