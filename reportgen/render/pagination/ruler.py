"""How tall blocks will be on paper, reckoned from font metrics without setting the page.

The measures follow templates/style.css, and a test holds the two together.
"""

import math
import re
from dataclasses import dataclass, replace

from reportgen.document.blocks import (
    Block,
    Bullets,
    Commentary,
    Document,
    Heading,
    KeyFigures,
    Paragraph,
    Table,
    plain_text,
)
from reportgen.document.charts import Chart
from reportgen.render.fonts.typeface import Typeface
from reportgen.render.theme import MM, TEXT_WIDTH

BODY_SIZE = 10.0
# A longer table may run over a page.
_SHORT_TABLE = 12
# In rem: the text on a screen of 320 px, and the room that a column of words needs to read well.
_PHONE_WIDTH, _WORDS_WIDTH = 18.0, 8.0
_TABLE_SIZE, _RULE = 0.93, 0.5


@dataclass(frozen=True)
class Piece:
    """Something that a page break does not split. Lengths are in points."""

    height: float
    above: float = 0
    below: float = 0
    keeps_with_next: bool = False
    # The chart's height is not part of ``height``, since the planner may stretch it.
    chart: Chart | None = None


@dataclass(frozen=True)
class TableFit:
    # As a multiple of the body type.
    size: float
    # Some word is too long for its column, so words may break anywhere.
    cramped: bool
    short: bool
    # On a phone: how many cells stand side by side under each row's name. 0 if the table fits as it is.
    phone_columns: int
    # On a screen with less room than this, each row becomes a block of labelled cells.
    least_rem: float


@dataclass(frozen=True)
class FiguresFit:
    # Of the large numbers, as a multiple of the body type.
    size: float
    # Each figure's share of the width.
    shares: list[float]


@dataclass(frozen=True)
class Ruler:
    face: Typeface
    em: float = BODY_SIZE
    on_page_one: bool = False

    def header(self, document: Document, headline_size: float, has_logo: bool) -> list[Piece]:
        return [
            Piece(40 if has_logo else 21),
            Piece(self._text(document.headline, headline_size, leading=1.15, bold=True)),
            Piece(self._text(document.subtitle, 0.9), 0.54 * self.em, 0.77 * self.em),
        ]

    def heading(self, text: str, *, of_section: bool = False) -> Piece:
        size, above, below = (
            (1.2, 1.2, 0.3) if self.on_page_one else (1.4, 1.5, 0.4) if of_section else (1.1, 1.2, 0.3)
        )
        height = self._text(text, size, leading=1.25, bold=True)
        return Piece(height, above * size * self.em, below * size * self.em, keeps_with_next=True)

    def pieces(self, block: Block) -> list[Piece]:
        em = self.em
        match block:
            case Heading():
                return [self.heading(block.text)]
            case Paragraph(role="warning"):
                return [
                    Piece(self._text(plain_text(block.text), inset=1.9 * em) + 0.9 * em, 0.8 * em, 0.8 * em)
                ]
            case Paragraph():
                size = 0.85 if block.role == "note" else 1
                return [Piece(self._text(plain_text(block.text), size), 0, 0.6 * size * em)]
            case Bullets():
                items = [
                    Piece(self._text(plain_text(item), inset=1.2 * em), 0, 0.2 * em) for item in block.items
                ]
                return [*items, Piece(0, 0, 0.4 * em)]
            case KeyFigures():
                return [self._key_figures(block)]
            case Table():
                return self._table(block)
            case Chart():
                return [Piece(self._text(block.caption, 0.9) + 0.27 * em, 0, 0.9 * em, chart=block)]
            case Commentary():
                texts = block.markdown.split("\n\n")
                return [Piece(self._text(text, inset=1.15 * em), 0.6 * em, 0.8 * em) for text in texts]
            case _:
                return [Piece(getattr(block, "height_mm", 0) * MM)]

    def _text(
        self, text: str, size: float = 1, *, inset: float = 0, leading: float = 1.4, bold: bool = False
    ) -> float:
        return len(self.face.wrap(text, size * self.em, TEXT_WIDTH - inset, bold)) * size * self.em * leading

    def _key_figures(self, block: KeyFigures) -> Piece:
        fit = self.figures_fit(block)
        insets = (TEXT_WIDTH * (1 - share) + self.em for share in fit.shares)
        heights = (
            self._text(figure.value, fit.size, inset=inset, leading=1.2, bold=True)
            + self._text("\n".join(figure.lines), 0.9, inset=inset)
            for figure, inset in zip(block.figures, insets, strict=True)
        )
        return Piece(max(heights, default=0) + 1.45 * self.em + 2, 1.1 * self.em, 1.1 * self.em)

    def figures_fit(self, block: KeyFigures) -> FiguresFit:
        """Columns are equal, unless uneven ones spare a line break. Numbers shrink before they wrap."""
        values = [self.face.width(figure.value, self.em, bold=True) for figure in block.figures]
        needs = [
            max([2 * value, *(self.face.width(line, 0.9 * self.em) for line in figure.lines)]) + 1.3 * self.em
            for value, figure in zip(values, block.figures, strict=True)
        ]
        spare = TEXT_WIDTH - sum(needs)
        uneven = spare > 0 and max(needs, default=0) * len(needs) > TEXT_WIDTH
        widths = [need + spare / len(needs) if uneven else TEXT_WIDTH / len(needs) for need in needs]
        sizes = ((width - 1.2 * self.em) / (value or 1) for width, value in zip(widths, values, strict=True))
        return FiguresFit(round(max(1.3, min([2, *sizes])), 2), [width / TEXT_WIDTH for width in widths])

    def table_fit(self, table: Table) -> TableFit:
        """The largest type in which no number breaks, and the words on the left have some room."""
        least, most = self._column_widths(table, 1)
        numbers = sum(least[table.text_columns :])
        words = sum(most[: table.text_columns])
        size = min(_TABLE_SIZE, (TEXT_WIDTH - 1) / (numbers + min(words, TEXT_WIDTH / 4) or 1))
        size = math.floor(size * 100) / 100
        cramped, short = sum(least) * size > TEXT_WIDTH, len(table.rows) <= _SHORT_TABLE
        return TableFit(size, cramped, short, *self._on_screen(table, size))

    def _on_screen(self, table: Table, size: float) -> tuple[int, float]:
        """``phone_columns`` and ``least_rem``. An interval may stand under its figure, but is not broken."""
        widths = [0.0] * len(table.header)
        for texts, relative, bold in self._cells(table):
            for at, text in enumerate(texts[: len(widths)]):
                is_figure = at >= table.text_columns and relative == 1
                parts = re.split(r" (?=\()|\n", text) if is_figure else text.split()
                width = max((self.face.width(part, relative, bold) for part in parts), default=0)
                if at < table.text_columns:
                    width = max(width, min(self.face.width(text, relative, bold), _WORDS_WIDTH))
                widths[at] = max(widths[at], (min(width, _PHONE_WIDTH) + 0.8) * size)
        if len(widths) <= 1 or sum(widths) <= _PHONE_WIDTH:
            return 0, 0.0
        return min(max(int(_PHONE_WIDTH / max(widths[1:])), 1), 3), sum(widths)

    def _cells(self, table: Table) -> list[tuple[list[str], float, bool]]:
        """For each row: its words, their size relative to the table's, and whether they are bold."""
        body = [(list(map(plain_text, row)), 1.0, at == table.highlight) for at, row in enumerate(table.rows)]
        return [(list(table.header), 0.91, True), *body] if table.header else body

    def _column_widths(self, table: Table, size: float) -> tuple[list[float], list[float]]:
        """Each column's narrowest width (wrapped at every space) and its widest (not wrapped)."""
        rows = self._cells(table)
        count = max((len(row[0]) for row in rows), default=0)
        least, most = [0.0] * count, [0.0] * count
        padding = 1.1 * size * self.em
        for texts, relative, bold in rows:
            for at, text in enumerate(texts):
                parts = text.split() if at < table.text_columns or relative != 1 else text.splitlines()
                for widths, runs in ((least, parts), (most, text.splitlines())):
                    width = max((self.face.width(run, relative, bold) for run in runs), default=0)
                    widths[at] = max(widths[at], width * size * self.em + padding)
        return least, most

    def _table(self, table: Table) -> list[Piece]:
        """Columns share the width as in CSS's automatic table layout."""
        fit = self.table_fit(table)
        least, most = self._column_widths(table, fit.size)
        if fit.cramped:
            least[: table.text_columns] = [2 * self.em] * min(table.text_columns, len(least))
        share = min(1, (TEXT_WIDTH - sum(least)) / (sum(most) - sum(least) or 1))
        widths = [low + (high - low) * share for low, high in zip(least, most, strict=True)]
        rows: list[Piece] = []
        for texts, relative, bold in self._cells(table):
            size = fit.size * relative
            insets = (TEXT_WIDTH - width + 1.1 * fit.size * self.em for width in widths)
            cells = (
                self._text(text, size, inset=inset, leading=1.3, bold=bold)
                for text, inset in zip(texts, insets, strict=False)
            )
            height = max(cells, default=0) + 0.72 * size * self.em + _RULE
            rows.append(Piece(height, keeps_with_next=fit.short or not rows))
        if table.note:
            rows.append(Piece(self._text(table.note, 0.85), 0.38 * self.em))
        return rows and [*rows[:-1], replace(rows[-1], below=0.9 * self.em, keeps_with_next=False)]
