"""Find how a delimited file is laid out: its separator, its header and the bytes that hold its data."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats.header import (
    FOOTER_WITHIN,
    HEADER_WITHIN,
    expected_names,
    find_footer,
    find_header,
    is_blank,
)
from reportgen.inputs.formats.text import TextFile
from reportgen.inputs.table import SAMPLE_ROWS, fold, tidy_names
from reportgen.inputs.values.spelling import looks_numeric

# In order of preference: a comma is often a decimal mark, and a space is often part of a cell.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class CsvRecord:
    cells: list[str]
    # The lines that it spans, counted from 0.
    start: int
    end: int


def records(lines: Iterable[str], delimiter: str, name: str, strict: bool = False) -> Iterator[CsvRecord]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    if delimiter == " ":
        lines = (line.strip(" \r\n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = 0
    try:
        for cells in reader:
            yield CsvRecord(cells, start, start := reader.line_num)
    except csv.Error:
        raise InputError(
            f"Row {start + 1:,} of {name} has a quotation mark that is not closed at the end of its cell. "
            'Close it, or double it ("") inside a quoted cell.'
        ) from None


def declared_delimiter(line: str) -> str | None:
    """The separator in a first line such as ``sep=;``, which Excel reads and writes."""
    found = _DECLARED.fullmatch(line)
    return found[1] if found and found[1].isascii() and found[1] not in '"\r\n\0' else None


def find_delimiter(lines: list[str], wanted: Iterable[str], name: str) -> str:
    """The separator that splits the longest run of rows, a header among them, into equally many cells."""

    known = expected_names(wanted)

    def merit(delimiter: str) -> tuple[tuple[int, bool], int]:
        rows = [
            record.cells for record in records(lines[:200], delimiter, name) if "".join(record.cells).strip()
        ]
        widths = Counter(len(row) for row in rows[len(rows) // 2 :])
        width = widths.most_common(1)[0][0] if widths else 0
        if width < 2:
            return (0, False), 0
        # Splitting 0,5 at its comma gives even rows too, but no header of that width.
        start = next(index for index in range(len(rows) // 2, len(rows)) if len(rows[index]) == width)
        while start and len(rows[start - 1]) == width:
            start -= 1
        start -= start > 0 and len(rows[start - 1]) > 1
        rivals = "[;\t,]" if delimiter == " " else "[;\t]"
        headed = any(
            not re.search(rivals, "".join(row)) and not any(map(looks_numeric, row)) for row in rows[start:]
        )
        named = max(len(known.intersection(map(fold, row))) for row in rows[:HEADER_WITHIN])
        return (named, headed), sum(len(row) == width for row in rows)

    merits = {delimiter: merit(delimiter) for delimiter in _DELIMITERS}
    most = max(even for _, even in merits.values())
    # Title rows can tip the count, so near ties go by preference.
    close = [each for each in _DELIMITERS if merits[each][1] > 0 and merits[each][1] >= 0.6 * most]
    if close == [","] and not merits[","][0][1] and "," not in lines[0] and _one_column(lines):
        return ";"
    return max(close, key=lambda each: merits[each][0], default=",")


def _one_column(lines: list[str]) -> bool:
    """Whether this is one column: a name above numbers with a decimal comma."""
    return not re.search("[;\t|]", lines[0]) and all(
        re.fullmatch(r"(-?\d+(,\d+)?)?\s*", line) for line in lines[1:200]
    )


_HEAD_BYTES, _TAIL_BYTES = 2**19, 2**16


@dataclass(frozen=True)
class Extent:
    delimiter: str
    names: list[str]
    start: int
    end: int
    # How many line ends lie outside the data. With the file's total, this predicts the number of rows.
    other_line_ends: int
    # Whether spaces pad the cells, which Arrow would keep.
    padded: bool
    sample: list[list[str]]
    notes: list[str]


def _text(line: bytes) -> str:
    return line.decode(errors="replace").removeprefix("\ufeff")


def _head(text: TextFile) -> list[bytes]:
    lines, size = [], 0
    with text.path.open(encoding="latin-1", newline="") as file:
        for line in islice(file, SAMPLE_ROWS + HEADER_WITHIN):
            limits.check(len(line), limits.LINE_BYTES, "bytes a line", text.name, "Write one case to a line.")
            lines.append(line.encode("latin-1"))
            size += len(line)
            if size > _HEAD_BYTES and len(lines) > 10:
                break
    return lines


def find_extent(text: TextFile, wanted: Sequence[str]) -> Extent | None:
    """Find the header and the range of bytes that holds the data. None for a file with no cells."""
    head = _head(text)
    lines = [_text(line) for line in head]
    if is_blank(lines):
        return None
    delimiter = declared_delimiter(lines[0])
    if delimiter:
        lines[0] = "\n"
    delimiter = delimiter or find_delimiter(lines, wanted, text.name)
    found = list(records(lines, delimiter, text.name))
    rows = [record.cells for record in found]
    limits.check_columns(max(map(len, rows)), text.name)
    if all(map(is_blank, rows[: 4 * HEADER_WITHIN])):
        return None
    layout = find_header(rows, wanted, text.name)
    above = found[layout.first - 1].end
    start = sum(map(len, head[:above]))
    body = [row for row in rows[layout.first :] if not is_blank(row)]
    end, below, footer, notes = _find_end(text, start, delimiter, body)
    body = [row for row in body if row not in footer]
    data = lines[above : above + 200]
    padded = delimiter == " " and any(re.search("  |^ | \r?$", line) for line in data)
    padded = padded or any(
        f"{delimiter} " in re.sub('"[^"]*"', "", line) for line in data[:20] if text.last_quote >= start
    )
    names = tidy_names(_fit_header(rows[layout.header], body, data, wanted))
    return Extent(delimiter, names, start, end, above + below, padded, body, [*layout.notes, *notes])


def _fit_header(
    header: list[str], body: list[list[str]], lines: list[str], wanted: Sequence[str]
) -> list[str]:
    """One name for each cell of a row, where the two differ in a way that has a single reading."""
    widths = {len(row) for row in body[:200]}
    if len(widths) != 1:
        return header
    width = widths.pop()
    # numpy.savetxt writes "# " before its header.
    if all(map(looks_numeric, body[0])):
        if header[0] == "#" and len(header) == width + 1:
            return header[1:]
        if header[0].startswith("# ") and fold(header[0]) not in map(fold, wanted):
            header = [header[0][2:], *header[1:]]
    if width < len(header) and is_blank(header[width:]):
        return header[:width]
    if width > len(header) and all(is_blank(row[len(header) :]) for row in body):
        return header + [""] * (width - len(header))
    # R's write.table gives its quoted row names no header.
    row_names = len({row[0] for row in body}) == len(body) and all(line.startswith('"') for line in lines)
    return ["", *header] if width == len(header) + 1 and row_names else header


def _find_end(
    text: TextFile, start: int, delimiter: str, body: list[list[str]]
) -> tuple[int, int, list[list[str]], list[str]]:
    """Where the data ends, the line ends after its last row's first, the rows left off, and notes."""
    offset = max(start, text.size - _TAIL_BYTES)
    with text.path.open("rb") as file:
        file.seek(offset)
        lines = file.read().splitlines(keepends=True)[offset > start :]
    filled = [at for at, line in enumerate(lines) if line.strip(f'{delimiter} \t\r\n"'.encode())]
    lines = lines[max(0, filled[-1] - FOOTER_WITHIN) if filled else 0 :]
    # Each line on its own, since the tail may begin inside a quoted cell.
    rows = [next(records([_text(line)], delimiter, text.name)).cells for line in lines]
    count, notes = find_footer(rows, body, text.name)
    kept = len(lines) - count
    if any(line.count(b'"') % 2 for line in lines[kept:]):
        kept, notes = len(lines), []
    unfinished = bool(lines) and not lines[-1].endswith((b"\n", b"\r"))
    return text.size - sum(map(len, lines[kept:])), len(lines) - kept - unfinished, rows[kept:], notes
