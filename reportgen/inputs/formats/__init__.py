"""Recognise a file's format and open it as a RawTable.

To add a binary format, write a RawTable for it in this folder and list it in ``BINARY_FORMATS``. Formats
are recognised by their first bytes, since suffixes are often wrong. A file that matches none is text: JSON
if it starts like JSON, and otherwise delimited. Compression is removed first, in ``unpack.py``.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError
from reportgen.inputs.formats.delimited import open_delimited
from reportgen.inputs.formats.statistics import open_arff, open_statistics
from reportgen.inputs.formats.text import as_utf8, unsurveyed_utf8
from reportgen.inputs.formats.unpack import BLOCK_BYTES, first_bytes, packing_of
from reportgen.inputs.scratch import Scratch
from reportgen.inputs.table import RawTable


@dataclass(frozen=True)
class ReadOptions:
    scratch: Scratch
    # The columns that the settings name. They help to find the sheet and the header row.
    wanted: Sequence[str]
    sheet: str | None
    encoding: str | None
    decimal: str | None
    # True if the caller will use ``RawTable.pieces``, so that the limit on rows in memory need not apply.
    in_pieces: bool = False


@dataclass(frozen=True)
class BinaryFormat:
    # A regular expression for how a file of this format starts.
    signature: bytes
    # Takes the path, the name to use in messages, and the options. It imports its reader only when called.
    open: Callable[[Path, str, ReadOptions], RawTable]
    has_sheets: bool = False
    # Counts a file's rows without reading them. Only a format that has this goes to DuckDB for its size.
    count_rows: Callable[[Path], int] | None = None


def _open_workbook(path: Path, name: str, options: ReadOptions) -> RawTable:
    from reportgen.inputs.formats.excel import open_workbook

    return open_workbook(path, name, options.wanted, options.sheet)


def _open_parquet(path: Path, name: str, options: ReadOptions) -> RawTable:
    from reportgen.inputs.formats.parquet import Parquet

    return Parquet(path, name, options.in_pieces)


def _parquet_rows(path: Path) -> int:
    from reportgen.inputs.formats.parquet import Parquet

    return Parquet(path, path.name, in_pieces=True).rows


def _open_arrow(path: Path, name: str, options: ReadOptions) -> RawTable:
    from reportgen.inputs.formats.arrow_file import open_arrow

    return open_arrow(path, name)


def _statistics(kind: str) -> Callable[[Path, str, ReadOptions], RawTable]:
    return lambda path, name, _: open_statistics(kind, path, name)


BINARY_FORMATS = (
    # xlsx, xlsm, xlsb and ods are zip files, and xls is an OLE file.
    BinaryFormat(rb"PK\x03\x04|\xd0\xcf\x11\xe0", _open_workbook, has_sheets=True),
    BinaryFormat(rb"PAR1\x15", _open_parquet, count_rows=_parquet_rows),
    BinaryFormat(rb"ARROW1\x00\x00|\xff\xff\xff\xff", _open_arrow),
    BinaryFormat(rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01", _statistics("Stata")),
    BinaryFormat(rb"\$FL[23]@\(#\)", _statistics("SPSS")),
    BinaryFormat(rb"\x00{12}\xc2\xea\x81\x60", _statistics("SAS")),
    BinaryFormat(rb"HEADER RECORD\*{7}LIB", _statistics("SAS transport")),
)
_ARFF = re.compile(rb"(?:\s*%.*[\r\n])*+\s*@relation\s", re.IGNORECASE)
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*(?://|```).*[\r\n])*+\s*(?:\[\s*)?(?:\{\s*[\"}]|\]\s*$)")


def _binary_format(start: bytes) -> BinaryFormat | None:
    return next((each for each in BINARY_FORMATS if re.match(each.signature, start)), None)


def open_file(path: Path, name: str, options: ReadOptions) -> RawTable:
    """Open one unpacked file of any format. ``name`` is what messages call it."""
    binary = _binary_format(first_bytes(path))
    if options.sheet is not None and not (binary and binary.has_sheets):
        raise InputError(
            f"The sheet {options.sheet!r} is asked for, but {name} is not a workbook. Remove that setting."
        )
    if binary is None:
        return _open_text(path, name, options)
    table = binary.open(path, name, options)
    if options.encoding is not None:
        table.notes.append(f"'encoding' is not used for {table.name}, which is not a text file.")
    return table


def _open_text(path: Path, name: str, options: ReadOptions) -> RawTable:
    text = None
    if options.in_pieces and options.encoding is None and not _JSON.match(first_bytes(path)):
        text = unsurveyed_utf8(path, name)
    text = text or as_utf8(path, name, options.encoding, options.scratch)
    table: RawTable
    if _JSON.match(first_bytes(text.path)):
        from reportgen.inputs.formats.json_lines import JsonLines

        table = JsonLines(text, options.wanted)
    elif _ARFF.match(first_bytes(text.path, 2**16)):
        table = open_arff(text.path, name)
    else:
        table = open_delimited(text, options.wanted, options.decimal, options.scratch)
    table.notes[:0] = text.notes
    return table


def estimated_rows(path: Path) -> float:
    """About how many rows a file has, or 0 where that cannot be told without reading it all."""
    start = first_bytes(path, BLOCK_BYTES) if path.is_file() else b""
    if binary := _binary_format(start):
        return binary.count_rows(path) if binary.count_rows else 0
    if not start or packing_of(start) or start.startswith((b"{", b"[")):
        return 0
    return path.stat().st_size * max(start.count(b"\n"), start.count(b"\r")) / len(start)
