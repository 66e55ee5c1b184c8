"""Tables made of other tables: several files stacked, arrays beside a table, and outcomes joined by id."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.cases import Ints
from reportgen.errors import InputError, suggestion
from reportgen.inputs.arrow import as_text, to_numpy, widened
from reportgen.inputs.columns import ONE_COLUMN, SEVERAL_COLUMNS, choose_label
from reportgen.inputs.formats import ReadOptions, open_file
from reportgen.inputs.formats.frames import Frame, check_lengths, is_from
from reportgen.inputs.formats.lake import current_files
from reportgen.inputs.formats.partitions import with_partitions
from reportgen.inputs.formats.unpack import standard_input, unpacked
from reportgen.inputs.repeated_files import copies_note, first_copies
from reportgen.inputs.table import Column, ColumnKind, RawTable, fold, match_column, spellings, tidy_names
from reportgen.inputs.values.keys import first_rows, id_codes, read_ids, repeats
from reportgen.settings import Settings
from reportgen.settings.locations import STANDARD_INPUT, is_url, short_name


def open_files(location: str, options: ReadOptions) -> RawTable:
    """Open a path, a Parquet folder, a glob or standard input as one table."""
    if is_url(location):
        raise InputError(
            f"{short_name(location)} is a URL, which cannot be read here. Download it to a file."
        )
    if location == STANDARD_INPUT:
        files, notes = [(standard_input(options.scratch), "standard input")], list[str]()
    else:
        paths, notes = current_files(location)
        if os.path.isdir(folder := os.path.expanduser(location)):  # noqa: PTH111, PTH112 (as in ``expand``)
            return _open_folder(Path(folder), paths, notes, options)
        files = [(path, short_name(path.name)) for path in paths]
    files, copies = first_copies([(unpacked(path, name, options.scratch), name) for path, name in files])
    parts = [open_file(path, name, options) for path, name in files]
    for file, part in zip(files, parts, strict=True):
        # Days with no cases have the same file, and lose nothing.
        if file in copies and part.names and any(part.sample().values()):
            notes.append(copies_note(part.name, copies[file]))
    table = parts[0] if len(parts) == 1 else Stacked(short_name(location), parts)
    table.notes[:0] = notes
    return table


def _open_folder(folder: Path, paths: list[Path], notes: list[str], options: ReadOptions) -> RawTable:
    """Two partitions may hold the same bytes, so no file is taken for a copy."""
    places = {path: path.relative_to(folder) for path in paths}
    parts = [with_partitions(open_file(path, at.as_posix(), options), at) for path, at in places.items()]
    table = Stacked(short_name(folder.absolute().name), parts)
    table.notes[:0] = notes
    return table


class Stacked(RawTable):
    """Several files, one below the other. Empty files are left out of ``parts``."""

    def __init__(self, name: str, parts: list[RawTable]) -> None:
        self.parts = [part for part in parts if part.names]
        names: list[str] = []
        for part in self.parts:
            names += [each for each in part.names if not spellings(each, names)]
        super().__init__(name, names)
        self.notes = [f"Read {len(parts):,} files as one table."] if len(parts) > 1 else []
        self.notes += [f"{part.name} is empty." for part in parts if not part.names]
        # A year of daily files would otherwise give the same note 365 times.
        for part in self.parts:
            self.notes += [note.replace(part.name, name) for note in part.notes]

    def sample(self) -> dict[str, list[str]]:
        sample: dict[str, list[str]] = {name: [] for name in self.names}
        for part in (self.parts[0], self.parts[-1]):
            for name, cells in part.sample().items():
                sample[spellings(name, self.names)[0]] += cells
        return sample

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        pieces: dict[str, list[Column]] = {name: [] for name in kinds}
        for part in self.parts:
            own, own_kinds = _spelt_as_in(part, kinds)
            columns = part.read(own_kinds)
            for name in kinds:
                pieces[name].append(columns[own[name]])
        return {name: _stack(name, pieces[name], kind == "number") for name, kind in kinds.items()}

    def pieces(self, kinds: Mapping[str, ColumnKind]) -> Iterator[dict[str, Column]]:
        for part in self.parts:
            own, own_kinds = _spelt_as_in(part, kinds)
            for columns in part.pieces(own_kinds):
                yield {name: columns[own[name]] for name in kinds}


def _spelt_as_in(
    part: RawTable, kinds: Mapping[str, ColumnKind]
) -> tuple[dict[str, str], dict[str, ColumnKind]]:
    """One file's spelling of each name, and ``kinds`` in that spelling."""
    own = {name: match_column(name, part.names, "data", part.name) for name in kinds}
    return own, {own[name]: kind for name, kind in kinds.items()}


def _differ(arrays: list[Any]) -> bool:
    return len({array.type for array in arrays}) > 1


def _stack(name: str, pieces: list[Column], numeric: bool) -> Column:
    pieces = [piece for piece in pieces if len(piece.values)] or pieces[:1]
    arrays = [piece.values for piece in pieces]
    if numeric and _differ(arrays):
        arrays = [widened(array) for array in arrays]
    if _differ(arrays):
        arrays = [as_text(array, numeric) for array in arrays]
    chunks = [chunk for array in arrays for chunk in getattr(array, "chunks", [array])]
    starts = [0, *accumulate(map(len, arrays))]

    def place(row: int) -> str:
        at = bisect_right(starts, row) - 1
        return pieces[at].place(row - starts[at])

    marks = {piece.decimal for piece in pieces}
    return Column(
        name,
        pa.chunked_array(chunks, arrays[0].type),
        place,
        all(piece.plain_points for piece in pieces),
        marks.pop() if len(marks) == 1 else None,
    )


class _Beside(RawTable):
    def __init__(self, table: RawTable, arrays: Frame) -> None:
        super().__init__(
            table.name, [*(name for name in table.names if name not in arrays.names), *arrays.names]
        )
        self._table, self._arrays = table, arrays
        self.notes = table.notes

    def sample(self) -> dict[str, list[str]]:
        return self._table.sample() | self._arrays.sample()

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        given = {name: kind for name, kind in kinds.items() if name in self._arrays.names}
        rest = {name: kind for name, kind in kinds.items() if name not in given}
        columns = self._arrays.read(given) | (self._table.read(rest) if rest else {})
        check_lengths(columns)
        return columns


def with_arrays(
    table: RawTable, data: object, arrays: Mapping[str, Any], settings: Settings
) -> tuple[RawTable, Settings]:
    """The table with the arrays as more columns, and settings that name them."""
    amounts = settings.amount_columns
    columns: dict[str, Any] = {name: arrays[name] for name in amounts if name in arrays}
    update: dict[str, Any] = {}
    for role, given in arrays.items():
        if role not in ONE_COLUMN + SEVERAL_COLUMNS:
            if role not in amounts:
                known = (*ONE_COLUMN, *SEVERAL_COLUMNS, *amounts)
                raise InputError(f"No setting or payoff uses an array {role!r}. {suggestion(role, known)}")
            continue
        if role in SEVERAL_COLUMNS and isinstance(given, Mapping):
            named = dict(zip(tidy_names([str(key) for key in given]), given.values(), strict=True))
        else:
            named = {_name_for(role, given, [*columns, *arrays, *table.names]): given}
        for name, values in named.items():
            if columns.setdefault(name, values) is not values:
                raise InputError(f"Two arrays are called {name!r}. Give the one in {role!r} another name.")
        update[role] = tuple(named) if role in SEVERAL_COLUMNS else next(iter(named))
    _check_indexes({"the frame": data, **{repr(name): values for name, values in columns.items()}})
    frame = Frame(table.name, list(columns), list(columns.values()).__getitem__)
    return _Beside(table, frame), settings.model_copy(update=update)


def _name_for(role: str, values: object, taken: list[str]) -> str:
    """A series keeps its own name, where that is free."""
    name = getattr(values, "name", None)
    if isinstance(name, str) and name.strip() and fold(name) not in map(fold, taken):
        return tidy_names([name])[0]
    return role


def _check_indexes(given: Mapping[str, Any]) -> None:
    indexes = [
        (name, each.index) for name, each in given.items() if is_from("pandas", each, "Series", "DataFrame")
    ]
    for name, index in indexes[1:]:
        if len(index) == len(indexes[0][1]) and not index.equals(indexes[0][1]):
            raise InputError(
                f"{indexes[0][0].capitalize()} and {name} have different indexes, so their rows may not "
                "be the same cases. Align them with .reindex(), or pass .to_numpy() to pair them by position."
            )


class Joined(RawTable):
    """The rows of ``scores``, with the columns of ``outcomes`` beside them."""

    def __init__(self, scores: RawTable, outcomes: RawTable, id_column: str, label: str | None) -> None:
        self._sides = (scores, outcomes)
        self._ids = [match_column(id_column, side.names, "id", side.name) for side in self._sides]
        self._choice: list[str] = []
        self.label = label = self._find_label(outcomes, label)
        # A name that both tables have means the scores' column, unless it is the label.
        own = [name for name in scores.names if fold(name) != fold(label)]
        shared = {fold(name) for name in own} & {fold(name) for name in outcomes.names}
        self._added = [name for name in outcomes.names if fold(name) not in shared]
        super().__init__(scores.name, list(dict.fromkeys([*own, *self._added, label])))
        self.outcomes_without_score = 0

    def _find_label(self, outcomes: RawTable, label: str | None) -> str:
        if label is None:
            sample = {name: cells for name, cells in outcomes.sample().items() if name != self._ids[1]}
            label = choose_label(sample, outcomes.name)
            self._choice = [f"Took the outcomes from column {label!r} of {outcomes.name}."]
        return match_column(label, outcomes.names, "label", outcomes.name)

    def sample(self) -> dict[str, list[str]]:
        scores, outcomes = (side.sample() for side in self._sides)
        return {name: (outcomes if name in self._added else scores)[name] for name in self.names}

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        scores, outcomes = self._sides
        left, right = self._read_sides(kinds)
        rows = self._match(left[self._ids[0]], right[self._ids[1]])
        matched = int(np.count_nonzero(rows >= 0))
        self.outcomes_without_score = len(right[self._ids[1]].values) - matched
        self.notes = [
            *scores.notes,
            *outcomes.notes,
            *self._choice,
            f"Joined {outcomes.name} on {self._ids[0]!r}: {matched:,} matched, {len(rows) - matched:,} "
            f"only in {scores.name}, {self.outcomes_without_score:,} only in {outcomes.name}.",
        ]
        return {name: right[name].take(rows) if name in self._added else left[name] for name in kinds}

    def _read_sides(self, kinds: Mapping[str, ColumnKind]) -> tuple[dict[str, Column], dict[str, Column]]:
        """Each table's own columns, with its ids."""
        own = {name: kind for name, kind in kinds.items() if name not in self._added}
        added = {name: kind for name, kind in kinds.items() if name in self._added}
        scores, outcomes = self._sides
        return scores.read({**own, self._ids[0]: "text"}), outcomes.read({**added, self._ids[1]: "text"})

    def _match(self, left: Column, right: Column) -> Ints:
        """For each row on the left, its row on the right, or -1."""
        codes = id_codes(left, right)
        for column, own in zip((left, right), codes, strict=True):
            _check_unique(column, own)
        size = max(int(each.max(initial=-1)) for each in codes) + 1
        rows = first_rows(codes[1], size).take(codes[0])
        spare = np.ones(len(codes[1]), bool)
        spare[rows[rows >= 0]] = False
        _check_no_twins(left.take(np.flatnonzero(rows < 0)), right.take(np.flatnonzero(spare)))
        return rows


def _check_unique(column: Column, codes: Ints) -> None:
    again, first = repeats(codes)
    if len(again):
        raise InputError(
            f"The id {column.show(again[0])} repeats that of {column.place(int(first[0]))}. "
            "A join needs one row for each id: remove the repeats, or set 'id' to another column."
        )


def _check_no_twins(left: Column, right: Column) -> None:
    """Of the ids that found no match."""
    fewer = min(len(left.values), len(right.values))
    if not fewer:
        return
    bare = [pc.utf8_lower(pc.utf8_ltrim(read_ids(each), "0")) for each in (left, right)]
    near = pc.index_in(bare[0], value_set=bare[1], skip_nulls=True)
    # Case-sensitive keys may have a few such twins by chance.
    if len(near) - near.null_count > 0.01 * fewer:
        first = int(to_numpy(near.is_valid(), bool).argmax())
        raise InputError(
            f"The ids {left.show(first)} and {right.show(near[first].as_py())} differ only in "
            "leading zeros or case. Write the ids of both tables one way."
        )
