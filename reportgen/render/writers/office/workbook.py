"""The workbook behind a chart, which "Edit Data" opens."""

import datetime
from collections.abc import Sequence
from io import BytesIO

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from reportgen.render.writers.office.package import xml_text
from reportgen.render.writers.passages import one_line

Column = tuple[str, tuple[float | str | None, ...]]


class ChartData:
    """Collects columns, and gives each one's reference and cached values as chart XML."""

    def __init__(self) -> None:
        # The figures stand on the first sheet, and what only serves to draw them on the second.
        self._sheets: dict[str, list[Column]] = {"Data": [], "Drawing": []}

    def _add(self, name: str, values: Sequence[float | str | None], is_data: bool) -> tuple[str, str]:
        sheet, column = "Data" if is_data else "Drawing", (name, tuple(values))
        if column not in self._sheets[sheet]:
            self._sheets[sheet].append(column)
        return sheet, xl_col_to_name(self._sheets[sheet].index(column))

    def name(self, name: str, values: Sequence[float | None], is_data: bool = True) -> str:
        sheet, letter = self._add(name, values, is_data)
        return (
            f"<c:strRef><c:f>{sheet}!${letter}$1</c:f><c:strCache>{_cached([name])}</c:strCache></c:strRef>"
        )

    def values(self, name: str, values: Sequence[float | str | None], is_data: bool = True) -> str:
        sheet, letter = self._add(name, values, is_data)
        cells = f"<c:f>{sheet}!${letter}$2:${letter}${len(values) + 1}</c:f>"
        if any(isinstance(each, str) for each in values):
            return f"<c:strRef>{cells}<c:strCache>{_cached(values)}</c:strCache></c:strRef>"
        cache = f"<c:formatCode>General</c:formatCode>{_cached(values)}"
        return f"<c:numRef>{cells}<c:numCache>{cache}</c:numCache></c:numRef>"

    def workbook(self, date: datetime.date) -> bytes:
        book = Workbook(content := BytesIO(), {"in_memory": True})
        book.set_properties({"created": datetime.datetime.combine(date, datetime.time())})
        for title, columns in self._sheets.items():
            if not columns and title != "Data":
                continue
            sheet = book.add_worksheet(title)
            sheet.set_column(0, len(columns), 24)
            for at, (name, values) in enumerate(columns):
                for row, value in enumerate((name, *values)):
                    if isinstance(value, str):
                        # Unlike write, this never makes a formula or a link.
                        sheet.write_string(row, at, one_line(value))
                    elif value is not None:
                        sheet.write_number(row, at, value)
        book.close()
        return content.getvalue()


def _cached(values: Sequence[float | str | None]) -> str:
    points = (
        f'<c:pt idx="{at}"><c:v>{xml_text(each) if isinstance(each, str) else each}</c:v></c:pt>'
        for at, each in enumerate(values)
        if each is not None
    )
    return f'<c:ptCount val="{len(values)}"/>{"".join(points)}'
