"""Find the header and the footer among titles, units, totals and footnotes, in text files and sheets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isclose
from statistics import median_low

from reportgen.errors import InputError, listing
from reportgen.inputs.table import fold
from reportgen.inputs.values.spelling import is_missing, looks_numeric, rough_value

Row = Sequence[str]

HEADER_WITHIN, FOOTER_WITHIN = 50, 20
_UNIT = re.compile(r"[-–%$€£¥₹#]|[(\[][^\d]*[)\]]|[A-Z]{3}|")
_ORANGE_ROLE = re.compile(r"((class|meta|weight|ignore|[cmwi]|\S+=\S+) ?)*")
_TOTAL = re.compile(
    r"(grand |sub)?total(s|e|es|t)?|totaal|sum|summe|suma|(ins)?gesamt\w*|average|mean|итого|合計|合计"
)
_FOOTNOTE = re.compile(r"```|#.*|\(?\d+ (rows?|records?)\b.*|(source|notes?)\s*:.*|\x1a", re.IGNORECASE)


@dataclass(frozen=True)
class HeaderRows:
    """Positions among the rows that were looked at."""

    header: int
    first: int
    notes: tuple[str, ...]


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def _words(row: Row) -> int:
    return sum(not is_missing(cell) and not looks_numeric(cell) for cell in row)


def expected_names(wanted: Iterable[str]) -> set[str]:
    return {fold(each) for each in (*wanted, "label", "score")}


def find_header(rows: Sequence[Row], wanted: Sequence[str], name: str) -> HeaderRows:
    """The header has more words than a row of data. Of such rows, it has most of the names asked for."""
    filled = [index for index, row in enumerate(rows[: 4 * HEADER_WITHIN]) if not is_blank(row)]
    usual = median_low(_words(rows[index]) for index in filled[len(filled) // 2 :])
    known = expected_names(wanted)

    def merit(index: int) -> tuple[bool, int, int, bool, int]:
        row = rows[index]
        words = _words(row)
        named = len(known.intersection(map(fold, row)))
        after_gap = index > 0 and is_blank(rows[index - 1])
        return words > usual, named, words, after_gap and words > usual, -index

    header = max(filled[:HEADER_WITHIN], key=merit)
    cells = [cell.strip() for cell in rows[filled[0]] if cell.strip()]
    # A frame whose columns have no names is written with 0, 1, 2 as its header.
    if len(cells) > 2 and cells == [str(position) for position in range(len(cells))]:
        header = filled[0]
    elif not merit(header)[0] and not merit(header)[1] and any(map(looks_numeric, rows[header])):
        raise InputError(
            f"{name} has no row of column names: it starts with {listing(cells, 4)}. "
            "Add one, such as label,score."
        )
    above = filled.index(header)
    notes = (
        [f"Skipped {above} {'row' if above == 1 else 'rows'} above the header of {name}."] if above else []
    )
    first = header + 1
    if first < len(rows) - 1 and _are_units(rows[first], rows[first + 1]):
        notes.append(f"Skipped a row of units below the header of {name}.")
        first += 1
    elif first < len(rows) - 2 and _are_orange_types(rows[first], rows[first + 1]):
        notes.append(f"Skipped Orange's two rows of types and roles below the header of {name}.")
        first += 2
    return HeaderRows(header, first, tuple(notes))


def _are_orange_types(types: Row, roles: Row) -> bool:
    has_type = any(cell in ("continuous", "discrete", "c", "d") for cell in types)
    return has_type and all(map(_ORANGE_ROLE.fullmatch, roles))


def _are_units(row: Row, below: Row) -> bool:
    above_numbers = any(
        not is_missing(unit) and looks_numeric(cell) for unit, cell in zip(row, below, strict=False)
    )
    rule = not is_blank(row) and all(re.fullmatch(r"\s*(-{3,}|={3,})?\s*", cell) for cell in row)
    return rule or (above_numbers and all(_UNIT.fullmatch(cell.strip()) for cell in row))


def find_footer(last: Sequence[Row], body: Sequence[Row], name: str) -> tuple[int, list[str]]:
    """How many of the last rows are not data, and notes on them. ``body`` holds the first rows of data."""
    count, notes = 0, []
    wide = sum(bool(cell.strip()) for cell in body[0]) > 1 if body else False
    for index in reversed(range(len(last))):
        row = last[index]
        cells = [cell.strip() for cell in row if cell.strip()]
        apart = index > 0 and is_blank(last[index - 1])
        if len(cells) == 1 and (_FOOTNOTE.fullmatch(cells[0]) or (wide and apart and " " in cells[0])):
            notes.append(f"Skipped a footnote at the end of {name}.")
        elif cells and _is_total(row, body):
            notes.append(f"Skipped a row of totals at the end of {name}.")
        elif cells:
            break
        count += 1
    return count, notes


def _is_total(row: Row, body: Sequence[Row]) -> bool:
    """A customer may be called Total, so the row must also be unlike the others."""
    start = next(position for position, cell in enumerate(row) if cell.strip())
    if not _TOTAL.fullmatch(fold(row[start]).rstrip(": ")):
        return False
    others = [other for other in body if other != row and not is_blank(other)]
    for position, column in enumerate(zip(*others, strict=False)):
        cell = row[position] if position < len(row) else ""
        filled = [each for each in column if not is_missing(each)]
        if not cell.strip():
            if len(filled) == len(column):
                return True
        elif filled and all(looks_numeric(each) != looks_numeric(cell) for each in filled):
            return True
        elif len(filled) > 2 and (value := rough_value(cell)) is not None:
            values = [rough_value(each) or 0 for each in filled]
            # In a long table these are only the first rows, so the total is larger than their sum.
            is_sum = value >= sum(values) if len(values) >= 100 else isclose(value, sum(values), rel_tol=1e-3)
            if is_sum and value > max(values) > 0:
                return True
    return False
