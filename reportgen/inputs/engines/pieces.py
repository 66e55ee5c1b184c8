"""Files of any size as a row of small tables, each read by the rules that hold in memory."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from reportgen.errors import InputError
from reportgen.inputs.encoding import is_plain
from reportgen.inputs.formats import open_table
from reportgen.inputs.formats.delimited import Delimited
from reportgen.inputs.formats.extent import Extent, find_extent
from reportgen.inputs.formats.frames import Frame
from reportgen.inputs.formats.text import TextFile, as_utf8
from reportgen.inputs.formats.unpack import BLOCK_BYTES, blocks, unpacked
from reportgen.inputs.scratch import Scratch
from reportgen.inputs.source import SAMPLE_ROWS, Column, Kind, Source, numbered_from_one
from reportgen.settings import Settings
from reportgen.settings.locations import short_name

PIECE_BYTES, PIECE_ROWS = 2**26, 2**20
_NOT_DELIMITED = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{", b"[")


def _start(path: Path, size: int = 64) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def estimated_rows(path: Path) -> float:
    """The rows of a Parquet file, or of a text file by its first lines. 0 for any other."""
    start = _start(path, BLOCK_BYTES) if path.is_file() else b""
    if start.startswith(b"PAR1\x15"):
        return LargeParquet(path, path.name).rows
    if not start or start.startswith((*_NOT_DELIMITED, b"\x1f\x8b")):
        return 0
    return path.stat().st_size * max(start.count(b"\n"), start.count(b"\r")) / len(start)


class LargeFile:
    """``head`` gives the names, the notes and the first rows."""

    def __init__(self, head: Source) -> None:
        self.head = head

    def pieces(self, kinds: Mapping[str, Kind]) -> Iterator[dict[str, Column]]:
        yield self.head.read(kinds)


def open_large(path: Path, settings: Settings, scratch: Scratch, wanted: Sequence[str]) -> LargeFile:
    name = short_name(path.name)
    plain = unpacked(path, name, scratch)
    start = _start(plain).removeprefix(codecs.BOM_UTF8).lstrip()
    if settings.sheet is not None or start.startswith(_NOT_DELIMITED):
        return LargeFile(open_table(str(path), settings, scratch, wanted, settings.sheet))
    if start.startswith(b"PAR1\x15"):
        return LargeParquet(plain, name)
    size = plain.stat().st_size
    if settings.encoding is None and _is_utf8(plain):
        text = TextFile(plain, name, size, 0, size, b"")
    else:
        text = as_utf8(plain, name, settings.encoding, scratch)
    extent = find_extent(text, wanted)
    return LargeFile(Frame(name)) if extent is None else LargeText(text, extent, settings, scratch)


def _is_utf8(path: Path) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    with path.open("rb") as file:
        try:
            return all(
                (is_plain(block) and not decoder.getstate()[0]) or "\0" not in decoder.decode(block)
                for block in blocks(file)
            )
        except UnicodeError:
            return False


class LargeText(LargeFile):
    def __init__(self, text: TextFile, extent: Extent, settings: Settings, scratch: Scratch) -> None:
        super().__init__(Delimited(text, extent, settings.decimal, scratch))
        self.head.notes[:0] = text.notes
        self._text, self._extent, self._decimal = text, extent, settings.decimal

    def pieces(self, kinds: Mapping[str, Kind]) -> Iterator[dict[str, Column]]:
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


class LargeParquet(LargeFile):
    def __init__(self, path: Path, name: str) -> None:
        self.path, self._name = path, name
        try:
            with path.open("rb") as file:
                metadata = pyarrow.parquet.read_metadata(file)
        except (pa.ArrowException, OSError, UnicodeError):
            raise self._damaged() from None
        self.rows: int = metadata.num_rows
        self.schema = metadata.schema.to_arrow_schema()
        super().__init__(Frame(name, self.schema.names, self._first_cells))

    def _damaged(self) -> InputError:
        return InputError(f"{self._name} is a damaged or incomplete Parquet file. Export it again.")

    def _batches(self, rows: int, columns: list[str]) -> Iterator[Any]:
        try:
            with pyarrow.parquet.ParquetFile(self.path, pre_buffer=False) as file:
                yield from file.iter_batches(rows, columns=columns)
        except (pa.ArrowException, OSError, UnicodeError):
            raise self._damaged() from None

    def _first_cells(self, at: int) -> Any:
        batches = self._batches(SAMPLE_ROWS, [self.schema.names[at]])
        return next((batch.column(0) for batch in batches), pa.nulls(0))

    def pieces(self, kinds: Mapping[str, Kind]) -> Iterator[dict[str, Column]]:
        stored = {name: self.schema.names[self.head.names.index(name)] for name in kinds}
        for name in stored.values():
            if self.schema.names.count(name) > 1:
                raise InputError(f"{self._name} has several columns called {name!r}. Rename all but one.")
        place, before = numbered_from_one(self._name), 0
        for batch in self._batches(PIECE_ROWS, list(stored.values())):
            # Each piece is used up before the next is read.
            yield {name: Column(name, batch[stored[name]], lambda row: place(before + row)) for name in kinds}  # noqa: B023
            before += batch.num_rows
