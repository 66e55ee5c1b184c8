"""CSV and other delimited text. ``dialect.py`` finds where the data lies, and Arrow parses it."""

import csv
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.cases import Bools
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.arrow import filled
from reportgen.inputs.encoding import undecodable
from reportgen.inputs.formats.dialect import CsvRecord, Extent, find_extent, records
from reportgen.inputs.formats.frames import Frame
from reportgen.inputs.formats.text import TextFile
from reportgen.inputs.formats.unpack import BLOCK_BYTES
from reportgen.inputs.scratch import Scratch
from reportgen.inputs.table import Column, ColumnKind, RawTable, as_written
from reportgen.inputs.values.numbers import decimal_evidence
from reportgen.inputs.values.spelling import is_missing

_TYPES = {"number": pa.float64(), "few": pa.dictionary(pa.int32(), pa.string()), "text": pa.string()}
# Arrow's defaults would take 1.#IND for missing, and depend on its version.
_NULLS = ["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None"]
PIECE_BYTES = 2**26


def open_delimited(text: TextFile, wanted: Sequence[str], decimal: str | None, scratch: Scratch) -> RawTable:
    extent = find_extent(text, wanted)
    return Frame(text.name) if extent is None else Delimited(text, extent, decimal, scratch)


class Delimited(RawTable):
    def __init__(self, text: TextFile, extent: Extent, decimal: str | None, scratch: Scratch) -> None:
        super().__init__(text.name, extent.names)
        self.notes += extent.notes
        self._text, self._extent, self._decimal, self._scratch = text, extent, decimal, scratch
        # What Arrow reads: the file itself, or a regular copy of it.
        self._regular = (text.path, extent.start, extent.end)
        self._block_bytes = BLOCK_BYTES

    def sample(self) -> dict[str, list[str]]:
        rows = self._extent.sample
        return {name: [row[at] for row in rows if at < len(row)] for at, name in enumerate(self.names)}

    def pieces(self, kinds: Mapping[str, ColumnKind]) -> Iterator[dict[str, Column]]:
        start, end = self._extent.start, self._extent.end
        with self._text.path.open("rb") as file:
            while start < end:
                file.seek(start)
                block = file.read(min(PIECE_BYTES, end - start))
                size = len(block) if start + len(block) == end else self._whole_rows(block)
                lines = (block.count(b"\n", 0, size) or block.count(b"\r", 0, size)) + (
                    block[size - 1] not in b"\r\n"
                )
                text = replace(self._text, line_ends=lines, last_quote=start if b'"' in block else -1)
                extent = replace(self._extent, start=start, end=start + size, other_line_ends=0)
                del block
                with Scratch() as scratch:
                    yield Delimited(text, extent, self._decimal, scratch).read(kinds)
                start += size

    def _whole_rows(self, block: bytes) -> int:
        """The length up to the last line end that is not inside a quoted cell."""
        mark = b"\n" if b"\n" in block else b"\r"
        end, quotes = len(block), block.count(b'"')
        while (before := block.rfind(mark, 0, end)) >= 0:
            quotes -= block.count(b'"', before, end)
            if quotes % 2 == 0:
                return before + 1
            end = before
        raise InputError(
            f"{self._text.name} has a quotation mark that is never closed, or a row without an end. "
            'Close it, or double it ("") inside a quoted cell.'
        )

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        if self._extent.padded and self._regular[0] == self._text.path:
            self._make_regular()
        types = {name: _TYPES["text" if kind == "number" else kind] for name, kind in kinds.items()}
        table, mark = self._read_numbers_too(kinds, types)
        if table is None:
            table = self._read_text(types)
        if self._quoted and table.num_rows != self._text.line_ends - self._extent.other_line_ends:
            # A stray quotation mark makes Arrow swallow the rows up to the next one without a word.
            deque(self._records(strict=True), maxlen=0)
        plain_points = self._extent.delimiter in ", "
        columns = {
            name: Column(
                name,
                table[name],
                self._place,
                plain_points,
                mark if table[name].type == pa.float64() else None,
            )
            for name in kinds
        }
        empty = self._empty_rows(table)
        if empty is not None:
            rows = np.flatnonzero(~empty)
            columns = {name: column.take(rows) for name, column in columns.items()}
        return columns

    @property
    def _quoted(self) -> bool:
        return self._text.last_quote >= self._extent.start

    def _read_numbers_too(
        self, kinds: Mapping[str, ColumnKind], types: dict[str, Any]
    ) -> tuple[Any, str | None]:
        """The fast path: where the first rows prove the decimal mark, Arrow parses the plain numbers."""
        sample = self.sample()
        cells = {
            name: [c for c in sample[name] if not is_missing(c)] for name in kinds if kinds[name] == "number"
        }
        marks = decimal_evidence(cell for column in cells.values() for cell in column[:200])
        if len(marks) != 1 or self._decimal not in (None, *marks):
            return None, None
        mark = marks.pop()
        plain = [
            name for name, column in cells.items() if not "".join(column).strip(f"0123456789eE+- {mark}")
        ]
        try:
            return self._arrow(types | dict.fromkeys(plain, _TYPES["number"]), mark), mark
        except pa.ArrowInvalid:
            return None, None

    def _read_text(self, types: dict[str, Any]) -> Any:
        try:
            return self._arrow(types)
        except pa.ArrowInvalid:
            self._make_regular()
        try:
            return self._arrow(types)
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise undecodable(self.name, "UTF-8") from None
            raise InputError(
                f"{self.name} has a row of over {limits.LINE_BYTES:,} bytes. Shorten it."
            ) from None

    def _arrow(self, types: dict[str, Any], decimal: str = ".", read: Any = pyarrow.csv.read_csv) -> Any:
        path, start, end = self._regular
        if start >= end:
            return pa.table({name: pa.nulls(0, kind) for name, kind in types.items()})
        return read(
            pa.OSFile(str(path)).get_stream(start, end - start),
            pyarrow.csv.ReadOptions(column_names=self.names, block_size=self._block_bytes),
            pyarrow.csv.ParseOptions(delimiter=self._extent.delimiter, newlines_in_values=self._quoted),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=_NULLS, decimal_point=decimal
            ),
        )

    def _empty_rows(self, table: Any) -> Bools | None:
        """Rows of bare separators. The other columns are looked at only if a row has none of these."""
        if any(values.type == pa.float64() and not values.null_count for values in table.columns):
            return None
        empty = np.ones(table.num_rows, bool)
        for values in sorted(table.columns, key=lambda values: values.type != pa.float64()):
            empty &= ~filled(values)
            if not empty.any():
                return None
        start = 0
        for batch in self._arrow(dict.fromkeys(self.names, pa.binary()), read=pyarrow.csv.open_csv):
            part = empty[start : (start := start + batch.num_rows)]
            for values in batch.columns:
                if part.any():
                    part &= ~filled(values)
        return empty if empty.any() else None

    def _records(self, strict: bool = False) -> Iterator[CsvRecord]:
        """The records that Arrow gives rows for, which are all but the empty lines."""
        extent = self._extent

        def lines() -> Iterator[str]:
            offset = 0
            with self._text.path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
                for line in file:
                    if offset >= extent.end:
                        return
                    # Empty lines keep the numbering, in place of those above the table.
                    yield line if offset >= extent.start else "\n"
                    offset += len(line.encode(errors="surrogateescape"))

        return (record for record in records(lines(), extent.delimiter, self.name, strict) if record.cells)

    def _place(self, row: int) -> str:
        return f"row {next(islice(self._records(), row, None)).start + 1:,} of {self.name}"

    def _make_regular(self) -> None:
        """Copy the rows without padding or spare separators, or say which one does not fit the header."""
        width = len(self.names)
        named = max((at for at, name in enumerate(self.names, 1) if as_written(name)), default=width)
        path = self._scratch.new_path()
        with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            writer = csv.writer(file, delimiter=self._extent.delimiter)
            for record in self._records(strict=True):
                cells = record.cells
                if len(cells) != width:
                    if "".join(cells[named:]).strip() or (len(cells) < named and "".join(cells).strip()):
                        raise self._ragged(record, named)
                    cells = (cells + [""] * width)[:width]
                writer.writerow(cells)
        self._regular = (path, 0, path.stat().st_size)
        self._block_bytes = 2 * limits.LINE_BYTES
        self._text = replace(self._text, last_quote=self._text.size)

    def _ragged(self, record: CsvRecord, width: int) -> InputError:
        cause = (
            f"Put quotes around any cell that holds {self._extent.delimiter!r}, such as a number or a name."
            if len(record.cells) > width
            else "Add the cells that it lacks, even if empty, or check that the file is not cut short."
        )
        return InputError(
            f"Row {record.start + 1:,} of {self.name} has {len(record.cells):,} "
            f"{'cell' if len(record.cells) == 1 else 'cells'}, but the header has {width:,}. {cause}"
        )
