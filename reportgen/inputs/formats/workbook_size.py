"""Refuse a workbook that is too large, before its reader starts.

The reader cannot be stopped, and allocates the whole rectangle around a sheet's values. So that rectangle
is measured here first.
"""

import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO
from xml.parsers import expat
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats.unpack import blocks

# What the reader takes for a cell, and so the length of text that weighs as much as one.
_CELL_BYTES = 32
_WORKSHEET = re.compile(rb"<(?:\w+:)?worksheet[\s>]")
_REFERENCE = re.compile(r"([A-Za-z]{1,7})(\d+)")
_COLUMNS, _ROWS = re.compile(rb'<c r="([A-Z]{1,7})\d'), re.compile(rb'<c r="[A-Z]+(\d{1,10})"')
_IRREGULAR_CELL = re.compile(rb'<c(?! r="[A-Z]{1,7}\d{1,10}")[\s>/]')
# Record types of [MS-XLSB] and [MS-XLS].
_XLSB_ROW, _XLSB_VALUES = 0, range(2, 12)
_XLS_BEGIN, _XLS_RUN, _XLS_VALUES = 0x809, 0xBD, (0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E)


@dataclass
class Area:
    """From column A to the last value, and from the first row with a value to the last."""

    # The sheet's size in the file, unpacked.
    stored_bytes: int = 0
    top: int | None = None
    bottom: int = 0
    width: int = 0
    repeated_text: int = 0

    def include(self, row: int, column: int) -> None:
        self.top = row if self.top is None else min(self.top, row)
        self.bottom, self.width = max(self.bottom, row), max(self.width, column + 1)

    @property
    def cells(self) -> int:
        height = 0 if self.top is None else self.bottom - self.top + 1
        return height * self.width + self.repeated_text // _CELL_BYTES


def zipped_areas(archive: ZipFile, fits: Callable[[Area], bool]) -> Iterator[Area]:
    """Of xlsx, xlsm, xlsb and ods. An area that ``fits`` may be overstated."""
    for member in archive.infolist():
        name, size = member.filename.lower(), member.file_size
        with archive.open(member) as file:
            if name == "content.xml":
                yield from _OpenDocument().areas(file)
            elif re.search(r"worksheets[/\\][^/\\]+\.bin$", name):
                yield _xlsb_area(file.read())
            elif name.endswith(".xml") and _WORKSHEET.search(start := file.read(4096)):
                file.seek(0)
                bound = _xlsx_bound(file, size) if b"<worksheet" in start else None
                file.seek(0)
                yield bound if bound and fits(bound) else _xlsx_area(file, size)


@cache
def _column(letters: str) -> int:
    return sum((ord(sign) - 64) * 26**at for at, sign in enumerate(letters.upper()[::-1])) - 1


def _xlsx_bound(file: IO[bytes], size: int) -> Area | None:
    """Quick, but it counts cells that are only formatted, and needs cells written as Excel writes them.

    The size that a sheet states is of no use: some programs write A1 whatever it holds.
    """
    area, rest = Area(size), b""
    for block in blocks(file):
        text, _, rest = (rest + block).rpartition(b">")
        if _IRREGULAR_CELL.search(text + b">"):
            return None
        if rows := set(_ROWS.findall(text)):
            area.include(0, max(_column(letters.decode()) for letters in set(_COLUMNS.findall(text))))
            area.include(max(map(int, rows)) - 1, 0)
    return area


def _xlsx_area(file: IO[bytes], size: int) -> Area:
    area, row, column = Area(size), -1, -1

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        tag = tag.rpartition(":")[2]
        if tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
        elif tag == "c":
            place = _REFERENCE.fullmatch(attributes.get("r", ""))
            row, column = (int(place[2]) - 1, _column(place[1])) if place else (row, column + 1)
        elif tag in ("v", "is"):
            area.include(row, column)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(file)
    return area


class _OpenDocument:
    """Rows and cells say how often they repeat, so a few bytes can stand for a whole sheet."""

    def areas(self, file: IO[bytes]) -> list[Area]:
        self._areas, self._began = [Area()], 0
        self._row, self._rows, self._column, self._columns = 0, 0, 0, 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.CharacterDataHandler = lambda text: self._repeat(len(text))
        self._parser.ParseFile(file)
        return self._areas

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._column += self._columns
            self._columns = int(attributes.get("table:number-columns-repeated", 1))
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                area = self._areas[-1]
                area.include(self._row, 0)
                area.include(self._row + self._rows - 1, self._column + self._columns - 1)
                area.stored_bytes = self._parser.CurrentByteIndex - self._began
                self._repeat(len(attributes.get("office:string-value", "")))
        elif tag == "table:table-row":
            self._row, self._column, self._columns = self._row + self._rows, 0, 0
            self._rows = int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table":
            self._areas.append(Area())
            self._row, self._rows, self._began = 0, 0, self._parser.CurrentByteIndex
        elif tag == "text:s":
            spaces = int(attributes.get("text:c", 1))
            self._areas[-1].repeated_text += spaces * self._rows * self._columns

    def _repeat(self, length: int) -> None:
        self._areas[-1].repeated_text += length * max(self._rows * self._columns - 1, 0)


def _xlsb_area(records: bytes) -> Area:
    area, at, row = Area(len(records)), 0, 0
    while at < len(records):
        kind, at = _seven_bit_number(records, at)
        size, at = _seven_bit_number(records, at)
        if kind == _XLSB_ROW:
            (row,) = struct.unpack_from("<I", records, at)
        elif kind in _XLSB_VALUES:
            area.include(row, *struct.unpack_from("<I", records, at))
        at += size
    return area


def _seven_bit_number(records: bytes, at: int) -> tuple[int, int]:
    """The number, and the place after it."""
    number = 0
    for shift in (0, 7, 14, 21):
        byte, at = records[at], at + 1
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number, at


def xls_areas(path: Path) -> list[Area]:
    import olefile

    with path.open("rb") as file, olefile.OleFileIO(file) as container:
        name = next(filter(container.exists, ("Workbook", "Book")), None)
        records = container.openstream(name).read() if name else b""
    areas, at = [Area()], 0
    while at + 4 <= len(records):
        kind, size = struct.unpack_from("<HH", records, at)
        if kind == _XLS_BEGIN:
            areas.append(Area())
        elif kind in _XLS_VALUES or kind == _XLS_RUN:
            row, column = struct.unpack_from("<HH", records, at + 4)
            # A run of numbers ends with its last column.
            (last,) = struct.unpack_from("<H", records, at + 2 + size) if kind == _XLS_RUN else (column,)
            areas[-1].include(row, last)
        areas[-1].stored_bytes += size + 4
        at += size + 4
    return areas


_FIX = "Delete any stray cell far from the table, or save the sheet as CSV."
_DAMAGE = (zipfile.BadZipFile, zlib.error, ExpatError, struct.error, EOFError, OSError, RuntimeError)


def check_workbook_size(path: Path, name: str) -> None:
    def check_bytes(size: int) -> None:
        limits.check(size, limits.WORKBOOK_BYTES, "unpacked bytes", name, "Save the sheet as CSV.")

    check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    try:
        if is_zip:
            with zipfile.ZipFile(path) as archive:
                check_bytes(sum(member.file_size for member in archive.infolist()))
                _check_areas(list(zipped_areas(archive, _fits)), name)
        else:
            _check_areas(xls_areas(path), name)
    except InputError:
        raise
    except (*_DAMAGE, ValueError, LookupError, OverflowError):
        raise InputError(f"{name} is a damaged or incomplete workbook. Save it again.") from None


def _fits(area: Area) -> bool:
    return area.cells <= min(area.stored_bytes, limits.SHEET_CELLS)


def _check_areas(areas: Iterable[Area], name: str) -> None:
    unstored = 0
    for area in areas:
        limits.check(area.cells, limits.SHEET_CELLS, "cells a sheet", name, _FIX)
        # A value takes ten bytes or more to store, so a real table has far more bytes than cells.
        unstored += max(area.cells - area.stored_bytes, 0)
        limits.check(unstored, limits.EMPTY_CELLS, "empty or repeated cells", name, _FIX)
