"""Each kind of file becomes a Source. The first bytes tell the kind, since suffixes are often wrong."""

import re
from collections.abc import Sequence
from pathlib import Path

from reportgen.errors import InputError
from reportgen.inputs.formats.delimited import open_delimited
from reportgen.inputs.formats.lake import current_files
from reportgen.inputs.formats.stacked import Stacked
from reportgen.inputs.formats.text import as_utf8
from reportgen.inputs.formats.unpack import standard_input, unpacked
from reportgen.inputs.scratch import Scratch
from reportgen.inputs.source import Source
from reportgen.settings import Settings
from reportgen.settings.locations import STANDARD_INPUT, is_url, short_name

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*(?://|```).*[\r\n])*+\s*(?:\[\s*)?(?:\{\s*[\"}]|\]\s*$)")


def open_table(
    location: str, settings: Settings, scratch: Scratch, wanted: Sequence[str], sheet: str | None
) -> Source:
    """The table at a path or glob. ``wanted`` names columns, which help to find the sheet and the header."""
    if is_url(location):
        raise InputError(
            f"{short_name(location)} is a URL, which cannot be read here. Download it to a file."
        )
    if location == STANDARD_INPUT:
        files, notes = [(standard_input(scratch), "standard input")], list[str]()
    else:
        paths, notes = current_files(location)
        files = [(path, short_name(path.name)) for path in paths]
    parts = [_open_file(path, name, settings, scratch, wanted, sheet) for path, name in files]
    table = parts[0] if len(parts) == 1 else Stacked(short_name(location), parts)
    table.notes[:0] = notes
    return table


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _not_text(source: Source, settings: Settings) -> Source:
    if settings.encoding is not None:
        source.notes.append(f"'encoding' is not used for {source.name}, which is not a text file.")
    return source


def _open_file(
    path: Path, name: str, settings: Settings, scratch: Scratch, wanted: Sequence[str], sheet: str | None
) -> Source:
    path = unpacked(path, name, scratch)
    start = _first_bytes(path)
    if start.startswith((_ZIP, _OLD_EXCEL)):
        from reportgen.inputs.formats.excel import open_workbook

        return _not_text(open_workbook(path, name, wanted, sheet), settings)
    if sheet is not None:
        raise InputError(
            f"The sheet {sheet!r} is asked for, but {name} is not a workbook. Remove that setting."
        )
    if start.startswith(b"PAR1\x15"):
        from reportgen.inputs.formats.parquet import Parquet

        return _not_text(Parquet(path, name), settings)
    text = as_utf8(path, name, settings.encoding, scratch)
    if _JSON.match(_first_bytes(text.path)):
        from reportgen.inputs.formats.json_lines import JsonLines

        source: Source = JsonLines(text, wanted)
    else:
        source = open_delimited(text, wanted, settings.decimal, scratch)
    source.notes[:0] = text.notes
    return source
