"""A few cells far apart must not make the reader set aside the whole rectangle between them."""

import struct
import zipfile

import openpyxl
import pytest
import xlwt

from reportgen import InputError
from reportgen.inputs.formats.workbook_size import check_workbook_size, xls_areas, zipped_areas


def zipped(path, member, content):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, content)


def xlsx(path, row, column):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active.cell(row + 1, column + 1).value = 1
    book.active["XFD1048576"].number_format = "0.00"
    book.save(path)


def xlsx_that_states_a_small_size(path, row, column):
    far = f'<row><c r="{openpyxl.utils.get_column_letter(column + 1)}{row + 1}"><v>1</v></c></row>'
    sheet = f'<worksheet><dimension ref="A1:B2"/><row><c r="A1"><v>1</v></c></row>{far}</worksheet>'
    zipped(path, "xl/worksheets/sheet1.xml", sheet)


def xlsx_without_references(path, row, column):
    cell = "<x:c><x:v>1</x:v></x:c>"
    rows = f'<x:row>{cell}</x:row><x:row r="{row + 1}">{"<x:c/>" * column}{cell}</x:row>'
    zipped(path, "xl/sheet.xml", f"<x:worksheet>{rows}</x:worksheet>")


def xlsb(path, row, column):
    def number(row, column):
        return struct.pack("<BBI21xBBI4xd", 0, 25, row, 5, 16, column, 1.0)

    zipped(path, "xl/worksheets/sheet1.bin", b"\x91\x01\x00" + number(0, 0) + number(row, column))


def xls(path, row, column, sheets=1):
    book = xlwt.Workbook()
    for at in range(sheets):
        sheet = book.add_sheet(str(at))
        for place in ((0, 0), (row, column - 1), (row, column)):
            sheet.write(*place, 1)
    book.save(path)


def ods_row(cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'


def ods_cell(times=1, value='office:value-type="float" office:value="1"'):
    return f'<table:table-cell table:number-columns-repeated="{times}" {value}/>'


def ods(path, row, column):
    blank = ods_cell(16_000, "")
    rows = ods_row(ods_cell() + blank) + ods_row(blank, row - 1) + ods_row(ods_cell(column, "") + ods_cell())
    zipped(path, "content.xml", f"<table:table>{rows}{ods_row(blank, 900_000)}</table:table>")


@pytest.mark.parametrize(
    "make", [xlsx, xlsx_that_states_a_small_size, xlsx_without_references, xlsb, xls, ods]
)
def test_a_far_cell_is_refused_and_a_near_one_is_measured(make, tmp_path, refusal):
    path = tmp_path / "book.xlsx"
    make(path, 99, 29)
    check_workbook_size(path, "book")
    if make is xls:
        areas = xls_areas(path)
    else:
        with zipfile.ZipFile(path) as archive:
            areas = list(zipped_areas(archive, lambda _: False))
    assert sum(area.cells for area in areas) == 100 * 30
    make(path, 65_000, 250)
    assert "Delete any stray cell" in refusal(path)


def test_sheets_add_up(tmp_path):
    xls(tmp_path / "book.xls", 20_000, 200, sheets=3)
    with pytest.raises(InputError, match="empty or repeated cells"):
        check_workbook_size(tmp_path / "book.xls", "book")


@pytest.mark.parametrize(
    "row", [ods_row(ods_cell(40), 10**6), ods_row(ods_cell(1, f'office:string-value="{"x" * 5000}"'), 10**6)]
)
def test_repeated_values_count(row, tmp_path, refusal):
    zipped(tmp_path / "book.ods", "content.xml", f"<table:table>{row}</table:table>")
    assert "past the limit" in refusal(tmp_path / "book.ods")


def test_an_old_workbook_is_read_and_a_cut_one_is_refused(load, refusal, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate([("label", "score"), (1, 0.75), (0, 0.25)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path := tmp_path / "book.xls")
    assert len(load(path)) == 2
    whole = path.read_bytes()
    assert all("damaged" in refusal(whole[:size]) for size in (8, 600, 2000, len(whole) - 600))
