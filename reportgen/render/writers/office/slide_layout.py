"""Where a scene's items stand on a slide, how large their type is, and when they need another slide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.document.blocks import KeyFigures, Table, plain_text
from reportgen.document.charts import Chart
from reportgen.render.charts.shapes import Box
from reportgen.render.writers.office.columns import PADDING, Columns, fit_columns
from reportgen.render.writers.office.look import Look
from reportgen.render.writers.office.storyboard import Item, cut
from reportgen.render.writers.passages import Passage, as_lines, introduces_table, spans_of

# In ems: a line's height, a bullet's indent, the space after a paragraph and the padding over a cell's text.
LINE, INDENT, AFTER, CELL_PADDING = 1.23, 1.3, 0.55, 0.3
# Sizes of the body type, for a slide 540 points high. A scene takes the first at which it fits.
_SIZES = (20, 18, 16, 15, 14, 13, 12)
_PARTED_SIZE, _CHART_SIZE = 14, 16
_LEAST_PANEL, _MOST_ROWS = 125, 2


@dataclass(frozen=True)
class Placed:
    item: Item
    box: Box


@dataclass(frozen=True)
class Page:
    size: float
    placed: list[Placed]


def passage_size(passage: Passage, size: float) -> float:
    return round(0.72 * size) if passage.role == "note" and size > 14 else size - 2 * (passage.role == "note")


def indent_of(passage: Passage) -> float:
    """In ems."""
    return INDENT * (passage.depth + 1) * (1 if passage.number is None else 1.4) * (passage.role == "item")


class SlideRuler:
    """Measures items in one body area."""

    def __init__(self, look: Look, area: Box, scale: float) -> None:
        self._look, self.area, self.scale = look, area, scale

    def columns(self, table: Table, size: float) -> Columns:
        return fit_columns(
            table, self._look.body, self.area.width, min(size - 1, 17 * self.scale), 12 * self.scale
        )

    def row_heights(self, table: Table, size: float) -> list[float]:
        """The header's comes first, if there is one."""
        fit, font = self.columns(table, size), self._look.body
        heights = []
        for row in (table.header, *table.rows) if table.header else table.rows:
            cells = zip(row, fit.widths, strict=True)
            lines = max(
                font.lines(as_lines(plain_text(cell)), fit.size, width - 2 * PADDING * fit.size, bold=True)
                for cell, width in cells
            )
            heights.append((lines * LINE + 2 * CELL_PADDING) * fit.size + 1)
        return heights

    def figure_sizes(self, block: KeyFigures, size: float) -> tuple[float, float]:
        """Of the values, and of the lines under them."""
        widest = max(self._look.body.width(each.value, 1, bold=True) for each in block.figures)
        room = self.area.width / len(block.figures) - size
        return int(min(2.6 * size, room / max(widest, 1))), round(0.85 * size)

    def height(self, item: Item, size: float) -> float:
        """With the space after it. A chart's is the least that it needs."""
        font, width = self._look.body, self.area.width
        if isinstance(item, Passage):
            own = passage_size(item, size)
            room = (width - indent_of(item) * own) / (1.4 if any(each.code for each in item.spans) else 1)
            is_bold = item.role in ("heading", "warning") or any(each.bold for each in item.spans)
            return font.lines(item.text, own, room, is_bold) * LINE * own + AFTER * size
        if isinstance(item, Table):
            return sum(self.row_heights(item, size)) + AFTER * size
        if isinstance(item, Chart):
            rows = -(-len(item.panels) // item.columns)
            return max(rows * _LEAST_PANEL * self.scale, 0.55 * self.area.height)
        value, meaning = self.figure_sizes(item, size)
        room = width / len(item.figures) - size
        lines = max(sum(font.lines(line, meaning, room) for line in each.lines) for each in item.figures)
        return (value + lines * meaning) * LINE + 1.6 * size

    def pages(self, items: Sequence[Item]) -> list[Page]:
        groups: list[list[Item]] = []
        for group in (group for item in items for group in self._groups(item)):
            groups.append(
                groups.pop() + group if groups and introduces_table(groups[-1][-1], group[0]) else group
            )
        everything = [item for group in groups for item in group]
        has_chart = any(isinstance(item, Chart) for item in everything)
        for size in (round(each * self.scale) for each in _SIZES if each <= _CHART_SIZE or not has_chart):
            if self._fits(everything, size):
                return [self._page(everything, size)]
        size = round(_PARTED_SIZE * self.scale)
        filled: list[list[Item]] = [[]]
        while groups:
            group = groups.pop(0)
            if self._fits([*filled[-1], *group], size):
                filled[-1] += group
            elif self._fits(group, size):
                filled.append(group)
            elif parts := self._parted(group, filled[-1], size):
                filled[-1] += parts[0]
                groups.insert(0, parts[1])
                filled.append([])
            elif filled[-1]:
                groups.insert(0, group)
                filled.append([])
            else:
                filled[-1] += group
        return [self._page(each, size) for each in filled if each]

    def _groups(self, item: Item) -> Iterator[list[Item]]:
        """What must stay together: a table and its note, or a chart and its caption."""
        if isinstance(item, Table) and item.note:
            yield [item, Passage(spans_of(item.note), "note")]
        elif isinstance(item, Chart):
            columns = max(min(item.columns, len(item.panels)), 1)
            # Panels without titles lean on those above them, so their grid stays.
            if len(item.panels) > _MOST_ROWS * columns and all(panel.title for panel in item.panels):
                columns = 3
            caption = [Passage(spans_of(item.caption), "note")] if item.caption else []
            for start in range(0, len(item.panels), _MOST_ROWS * columns):
                panels = item.panels[start : start + _MOST_ROWS * columns]
                yield [*caption, replace(item, panels=panels, columns=columns)]
        else:
            yield [item]

    def _fits(self, items: list[Item], size: float) -> bool:
        return sum(self.height(item, size) for item in items) <= self.area.height + AFTER * size / 2

    def _parted(
        self, group: list[Item], before: list[Item], size: float
    ) -> tuple[list[Item], list[Item]] | None:
        """As much of a table or a paragraph as fits after ``before``, and the rest."""
        lead = group[:1] if group[1:] and isinstance(group[1], Table) else []
        first, *note = group[len(lead) :]
        best = None
        if isinstance(first, Table):
            for count in range(1, len(first.rows)):
                marked = first.highlight
                head = replace(first, rows=first.rows[:count])
                if not self._fits([*before, *lead, head, *note], size):
                    break
                tail = replace(
                    first, rows=first.rows[count:], highlight=None if marked is None else marked - count
                )
                best = [*lead, head, *note], [*lead, tail, *note]
        elif isinstance(first, Passage) and not note:
            for count in range(100, len(first.text), 100):
                start, end = cut(first, first.text.rfind(" ", count - 100, count) + 1 or count)
                if not self._fits([*before, start], size):
                    break
                best = [start], [end]
        return best

    def _page(self, items: list[Item], size: float) -> Page:
        # What cannot be parted, such as one very tall row, gets smaller type.
        while size > 6 and not self._fits(items, size):
            size -= 1
        heights = [self.height(item, size) for item in items]
        charts = sum(isinstance(item, Chart) for item in items)
        rows = sum(len(item.rows) + 1 for item in items if isinstance(item, Table))
        spare = max(self.area.height - sum(heights), 0)
        # Charts take the room that is left. Without one, the rows of tables take some of it.
        for_row = 0 if charts else min(spare / max(rows, 1), 0.6 * size)
        placed, top = [], self.area.top
        for item, height in zip(items, heights, strict=True):
            bottom = top + height + spare / max(charts, 1) * isinstance(item, Chart)
            bottom += for_row * (len(item.rows) + 1) if isinstance(item, Table) else 0
            placed.append(
                Placed(item, Box(self.area.left, top, self.area.right, min(bottom, self.area.bottom)))
            )
            top = bottom
        return Page(size, placed)
