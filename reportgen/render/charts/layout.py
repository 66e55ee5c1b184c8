"""A chart's panels, set in a grid."""

import weakref
from dataclasses import dataclass
from itertools import zip_longest

from reportgen.document.charts import Chart, Mark, Marker, Panel, Shade
from reportgen.render.charts.axes import PanelAxes
from reportgen.render.charts.labels import Labeller, Placed
from reportgen.render.charts.marks import Drawn, Plot, depth, draw_mark, key_sample
from reportgen.render.charts.shapes import LEADING, Box, Shape, text_lines
from reportgen.render.theme import MM, TEXT_WIDTH, Theme

# On a phone the panels stand one below another, so that their words stay readable.
_NARROW_WIDTH, _NARROW_HEIGHT = 250.0, 165.0
_COLUMN_GAP, _ROW_GAP, _RIGHT_MARGIN = 12, 9, 4.5
_SAMPLE_WIDTH = 22


@dataclass(frozen=True)
class PanelLayout:
    """What the layout chose for one panel: its scales, its ticks and the places of its labels."""

    axes: PanelAxes
    plot: Plot
    cell: Box
    type_size: float
    labels: list[Placed]
    # The marks whose labels found no room, and stand in a key under the panel.
    keyed: list[Mark]
    bottom: float


@dataclass(frozen=True)
class Drawing:
    """A laid-out chart. Its shapes are in painting order, from back to front."""

    width: float
    height: float
    shapes: tuple[Shape, ...]
    rows: tuple[list[PanelLayout], ...] = ()


_drawings: dict[tuple[int, Theme, float, bool], Drawing] = {}


def lay_out(chart: Chart, theme: Theme, *, stretch: float = 1, narrow: bool = False) -> Drawing:
    """Lay out a chart. The result is cached while the chart lives, so that all formats share it."""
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
    grid = [[PanelAxes(panel, cell_width, height, theme, size) for panel in row] for row in rows]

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
    laid_out = []
    top = 0.0
    for row, above, below in zip(grid, aboves, belows, strict=True):
        bottom = top + above + max(frame_height, *(axes.least_height() for axes in row))
        panels = []
        for column, axes in enumerate(row):
            left = column * (cell_width + _COLUMN_GAP)
            cell = Box(left, top, left + cell_width, bottom + below)
            frame = Box(left + lefts[column], top + above, cell.right - _RIGHT_MARGIN, bottom)
            panels.append(lay_out_panel(shapes, axes, Plot(frame, axes.x, axes.y), cell, theme, size))
        laid_out.append(panels)
        top = max(panel.bottom for panel in panels) + _ROW_GAP
    return Drawing(width, top - _ROW_GAP, tuple(shapes), tuple(laid_out))


def _rows(chart: Chart, narrow: bool) -> list[tuple[Panel, ...]]:
    panels, columns = chart.panels, max(chart.columns, 1)
    if not narrow:
        return [panels[start : start + columns] for start in range(0, len(panels), columns)]
    # Where only the top row has titles, each one heads a column, which must stay together.
    if not any(panel.title for panel in panels[columns:]):
        panels = tuple(panel for column in range(columns) for panel in panels[column::columns])
    return [(panel,) for panel in panels]


def lay_out_panel(
    shapes: list[Shape], axes: PanelAxes, plot: Plot, cell: Box, theme: Theme, size: float
) -> PanelLayout:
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
    for drawn in sorted(marks, key=lambda drawn: depth(drawn.mark)):
        shapes += drawn.ink
    shapes += axes.words(plot, cell)
    shapes += [shape for place in placed for shape in place.shapes]
    keyed = [drawn for drawn, place in zip(waiting, places, strict=True) if place is None]
    bottom = _key(shapes, keyed, cell, theme, size)
    return PanelLayout(axes, plot, cell, size, placed, [drawn.mark for drawn in keyed], bottom)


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
