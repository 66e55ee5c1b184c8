"""Workbooks: xlsx, xlsm, xlsb, xls and ods."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from reportgen.errors import InputError, listing, suggestion
from reportgen.inputs import limits
from reportgen.inputs.arrow import cell_text, from_cells
from reportgen.inputs.formats.frames import Frame
from reportgen.inputs.formats.header import FOOTER_WITHIN, find_footer, find_header
from reportgen.inputs.formats.workbook_size import check_workbook_size
from reportgen.inputs.table import (
    SAMPLE_ROWS,
    Column,
    ColumnKind,
    RawTable,
    as_written,
    spellings,
    tidy_names,
)
from reportgen.inputs.values.spelling import looks_numeric


def open_workbook(path: Path, name: str, wanted: Sequence[str], sheet: str | None) -> RawTable:
    check_workbook_size(path, name)
    try:
        # From an open file the format is told by content, and not by suffix.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            tabs = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            titles = [each.name for each in tabs if each.visible == SheetVisibleEnum.Visible]
            if sheet is not None:
                titles = [_named_sheet(sheet, [each.name for each in tabs], name)]
            sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
    except CalamineError:
        raise InputError(
            f"{name} cannot be opened as a workbook. It may be damaged, have a password, or be a zip "
            "archive. Save it again as .xlsx or CSV."
        ) from None
    sheets = [each for each in sheets if each.height]
    if len(sheets) > 1:
        return _sole_table(sheets, name, wanted)
    return Sheet(sheets[0], name, wanted) if sheets else Frame(name)


def _named_sheet(sheet: str, titles: list[str], name: str) -> str:
    if found := spellings(sheet, titles):
        return found[0]
    raise InputError(f"{name} has no sheet {sheet[:60]!r}. {suggestion(sheet, titles)}")


def _sole_table(sheets: list[Any], name: str, wanted: Sequence[str]) -> RawTable:
    tables = []
    for sheet in sheets:
        try:
            table = Sheet(sheet, name, wanted)
        except InputError:
            continue
        numeric = any(any(map(looks_numeric, cells)) for cells in table.sample().values())
        if numeric and len(table.names) >= 2 and all(spellings(each, table.names) for each in wanted):
            tables.append(table)
    if len(tables) != 1:
        titles = [table.title for table in tables] or [sheet.name for sheet in sheets]
        lack = f" None has all of the columns {listing(wanted)}." if wanted and not tables else ""
        raise InputError(
            f"Which sheet of {name} holds the data?{lack} Set 'sheet' (--sheet) to one of {listing(titles)}."
        )
    tables[0].notes.insert(0, f"Read the sheet {tables[0].title!r} of {name}.")
    return tables[0]


def _value(cell: Any) -> Any:
    return cell.value if type(cell) is CellError else cell


def _texts(row: list[Any]) -> list[str]:
    return [cell_text(_value(cell)) for cell in row]


def _is_filled(row: list[Any]) -> bool:
    return any(cell is not None and (type(cell) is not str or cell.strip()) for cell in row)


class Sheet(RawTable):
    def __init__(self, sheet: Any, name: str, wanted: Sequence[str]) -> None:
        super().__init__(name, [])
        self.title: str = sheet.name
        limits.check_columns(sheet.width, name)
        rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
        filled = [at for at, row in enumerate(rows) if _is_filled(row)]
        self._rows: list[list[Any]] = []
        if not filled:
            return
        head = [_texts(row) for row in rows[filled[0] : filled[0] + SAMPLE_ROWS]]
        layout = find_header(head, wanted, name)
        first, end = filled[0] + layout.first, filled[-1] + 1
        last = [_texts(row) for row in rows[max(first, end - FOOTER_WITHIN) : end]]
        footer, notes = find_footer(last, head[layout.first :], name)
        kept = [at for at in filled if first <= at < end - footer]
        self._rows = [rows[at] for at in kept]
        self._numbers = [sheet.start[0] + at + 1 for at in kept]
        self.names = tidy_names(head[layout.header])
        self.notes = [*layout.notes, *notes]
        if sum(bool(as_written(each)) for each in self.names) == 1 and any(
            sign in self.names[0] for sign in ",;"
        ):
            raise InputError(f"Each row of {name} sits in one cell. Use the CSV file that it was made from.")

    def sample(self) -> dict[str, list[str]]:
        rows = [_texts(row) for row in islice(self._rows, SAMPLE_ROWS)]
        return {name: [row[at] for row in rows] for at, name in enumerate(self.names)}

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        def place(row: int) -> str:
            return f"row {self._numbers[row]:,} of {self.name}"

        columns = {}
        for name, kind in kinds.items():
            at = self.names.index(name)
            values = from_cells([_value(row[at]) for row in self._rows], kind == "number")
            columns[name] = Column(name, values, place, plain_points=False)
        return columns
