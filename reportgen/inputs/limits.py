"""The largest inputs that are read into memory. docs/data.md states them."""

from reportgen.errors import InputError

ROWS = 100_000_000
COLUMNS = 20_000
LINE_BYTES = 4 * 2**20
UNPACKED_BYTES = 4 * 2**30
# Real tables never compress this well, so a large file that does is refused as a decompression bomb.
PACKING_RATIO, ANY_RATIO_BYTES = 400, 2**28
WORKBOOK_BYTES = 2**30
SHEET_CELLS = 50_000_000
# Workbook cells that take memory but no room in the file, such as the blanks before a far-off value.
EMPTY_CELLS = 8_000_000
JSON_ARRAY_BYTES = 2**30
SETTINGS_BYTES = 2**20
UNPACK_IT = "Give it as a plain file, or as Parquet."


def check(found: float, limit: int, what: str, name: str, fix: str) -> None:
    if found > limit:
        raise InputError(f"{name} is past the limit of {limit:,} {what}. {fix}")


def check_rows(rows: int, name: str) -> None:
    check(rows, ROWS, "rows in memory", name, "Give each distinct row once, with a 'count' column.")


def check_unpacked(size: int, name: str) -> None:
    check(size, UNPACKED_BYTES, "unpacked bytes", name, UNPACK_IT)


def check_columns(columns: int, name: str) -> None:
    check(columns, COLUMNS, "columns", name, "Export only the columns that the report needs.")
