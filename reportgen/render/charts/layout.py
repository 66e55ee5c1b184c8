"""A chart's panels, set in a grid."""

import weakref
from itertools import zip_longest

from reportgen.document.charts import Chart, Guide, Marker, Panel, Shade
from reportgen.render.charts.axes import Axes
from reportgen.render.charts.labels import Labeller
from reportgen.render.charts.marks import Drawn, Plot, draw_mark, key_sample
from reportgen.render.charts.shapes import LEADING, Box, Drawing, Shape, text_lines
from reportgen.render.theme import MM, TEXT_WIDTH, Theme

# On a phone the panels stand one below another, so that their words stay readable.
_NARROW_WIDTH, _NARROW_HEIGHT = 250.0, 165.0
_COLUMN_GAP, _ROW_GAP, _RIGHT_MARGIN = 12, 9, 4.5
_SAMPLE_WIDTH = 22
_drawings: dict[tuple[int, Theme, float, bool], Drawing] = {}


def lay_out(chart: Chart, theme: Theme, *, stretch: float = 1, narrow: bool = False) -> Drawing:
    """The drawing is kept for as long as the chart lives, so that all formats share it."""
    key = (id(chart), theme, stretch, narrow)
    if key not in _drawings:
        _drawings[key] = _lay_out(chart, theme, stretch, narrow)
        weakref.finalize(chart, _drawings.pop, key, None)
    return _drawings[key]


def _lay_out(chart: Chart, theme: Theme, stretch: float, narrow: bool) -> Drawing:
    rows = _rows(chart, narrow)
    if not rows:
        return Drawing(TEXT_WIDTH, 1, ())
    columns = len(rows[0])
    width = _NARROW_WIDTH if narrow else TEXT_WIDTH
    height = (chart.height_mm * MM * stretch + _ROW_GAP) / len(rows) - _ROW_GAP
    if narrow:
        height = stretch * _NARROW_HEIGHT * (1 if chart.columns < 3 else 0.8)
    size = 8.5 if columns == 1 else 8 if columns == 2 else 7.5
    cell_width = (width + _COLUMN_GAP) / columns - _COLUMN_GAP
    grid = [[Axes(panel, cell_width, height, theme, size) for panel in row] for row in rows]

    # Frames line up down each column and along each row, and all are equally tall where they can be.
    lefts = [max(axes.left for axes in column if axes) for column in zip_longest(*grid)]
    aboves = [max(axes.top for axes in row) for row in grid]
    belows = [
        max(
            axes.settle_x(left, cell_width - left - _RIGHT_MARGIN)
            for axes, left in zip(row, lefts, strict=False)
        )
        for row in grid
    ]
    frame_height = height - (sum(aboves) + sum(belows)) / len(grid)
    shapes: list[Shape] = []
    top = 0.0
    for row, above, below in zip(grid, aboves, belows, strict=True):
        bottom = top + above + max(frame_height, *(axes.least_height() for axes in row))
        ends = []
        for column, axes in enumerate(row):
            left = column * (cell_width + _COLUMN_GAP)
            cell = Box(left, top, left + cell_width, bottom + below)
            frame = Box(left + lefts[column], top + above, cell.right - _RIGHT_MARGIN, bottom)
            ends.append(_panel(shapes, axes, Plot(frame, axes.x, axes.y), cell, theme, size))
        top = max(ends) + _ROW_GAP
    return Drawing(width, top - _ROW_GAP, tuple(shapes))


def _rows(chart: Chart, narrow: bool) -> list[tuple[Panel, ...]]:
    panels, columns = chart.panels, max(chart.columns, 1)
    if not narrow:
        return [panels[start : start + columns] for start in range(0, len(panels), columns)]
    # Where only the top row has titles, each one heads a column, which must stay together.
    if not any(panel.title for panel in panels[columns:]):
        panels = tuple(panel for column in range(columns) for panel in panels[column::columns])
    return [(panel,) for panel in panels]


def _panel(shapes: list[Shape], axes: Axes, plot: Plot, cell: Box, theme: Theme, size: float) -> float:
    marks = [draw_mark(mark, plot, theme) for mark in axes.panel.marks]
    # Markers have the fewest places to choose from, so they choose first.
    waiting = [drawn for drawn in marks if drawn.mark.label.strip() and len(drawn.anchors)]
    waiting.sort(key=lambda drawn: (not isinstance(drawn.mark, Marker), isinstance(drawn.mark, Shade)))
    labeller = Labeller(marks, plot, theme.typeface, size) if waiting else None
    places = [labeller.place(drawn) for drawn in waiting] if labeller else []
    placed = [place for place in places if place]

    shapes += [wash for drawn in marks if isinstance(drawn.mark, Shade) for wash in drawn.washes]
    shapes += axes.grid(plot, [place.box for place in placed])
    shapes += [wash for drawn in marks if not isinstance(drawn.mark, Shade) for wash in drawn.washes]
    for drawn in sorted(marks, key=_depth):
        shapes += drawn.ink
    shapes += axes.words(plot, cell)
    shapes += [shape for place in placed for shape in place.shapes]
    homeless = [drawn for drawn, place in zip(waiting, places, strict=True) if place is None]
    return _key(shapes, homeless, cell, theme, size)


def _depth(drawn: Drawn) -> tuple[bool, bool, bool]:
    """Guides lie at the back and markers in front; of each kind, the subject lies on top."""
    return (
        isinstance(drawn.mark, Marker),
        not isinstance(drawn.mark, Guide),
        getattr(drawn.mark, "tone", "") == "accent",
    )


def _key(shapes: list[Shape], marks: list[Drawn], cell: Box, theme: Theme, size: float) -> float:
    """Labels with no free place in the frame stand under the panel, each beside a sample of its mark."""
    left, top, bottom = cell.left, cell.bottom + 2, cell.bottom
    for drawn in marks:
        lines = theme.typeface.wrap(drawn.mark.label, size, cell.width - _SAMPLE_WIDTH)
        width = _SAMPLE_WIDTH + max(theme.typeface.width(line, size) for line in lines)
        if left > cell.left and left + width > cell.right:
            left, top = cell.left, bottom + 2
        shapes.append(key_sample(drawn, Box(left + 1, top + 2, left + _SAMPLE_WIDTH - 4, top + size), theme))
        shapes += text_lines(lines, left + _SAMPLE_WIDTH, top, size, drawn.colour)
        left, bottom = left + width + 10, max(bottom, top + len(lines) * LEADING * size)
    return bottom
