"""The values that an HTML chart gives under the pointer or the keyboard, worded here and shown by page.js."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from reportgen.document.charts import Bars, Chart, Dots, Line, Marker, Panel, Values
from reportgen.render.charts.layout import Drawing
from reportgen.render.charts.scale import Scale

# A long line is read at this many of its points, so that the page stays small and quick to write.
_MOST_ON_A_LINE, _MOST_ON_A_SMALL_LINE, _MOST_APART = 40, 20, 120
# Places are in thousandths of an axis.
_STEPS = 1000


def frames(chart: Chart, drawing: Drawing) -> str:
    """Each panel's left, top, width and height in the drawing, in the order of the chart's panels."""
    by_panel = {id(each.axes.panel): each.plot.frame for row in drawing.rows for each in row}
    boxes = (by_panel[id(panel)] for panel in chart.panels)
    return ",".join(f"{box.left:.1f} {box.top:.1f} {box.width:.1f} {box.height:.1f}" for box in boxes)


def readings(chart: Chart, drawing: Drawing) -> str:
    """A line for each mark, with tabs between its panel's number, its name and its points.

    A point is its two places and its words, with spaces between them.
    """
    plots = {id(each.axes.panel): each.plot for row in drawing.rows for each in row}
    # Small panels share the labels of the first, by tone and dash.
    labels = {
        (mark.tone, mark.dash): mark.label
        for panel in chart.panels[:1]
        for mark in panel.marks
        if isinstance(mark, Line) and mark.label
    }
    most = _MOST_ON_A_LINE if len(chart.panels) == 1 else _MOST_ON_A_SMALL_LINE
    lines = []
    for number, panel in enumerate(chart.panels):
        x, y = _Reader(plots[id(panel)].x), _Reader(plots[id(panel)].y)
        for mark in _in_reading_order(panel):
            label = mark.label
            if isinstance(mark, Line) and not label:
                label = labels.get((mark.tone, mark.dash), "")
            if points := list(_points(mark, x, y, most if isinstance(mark, Line) else _MOST_APART)):
                fields = (str(number), ", ".join(filter(None, (panel.title, label))), *points)
                lines.append("\t".join(" ".join(each.split()) for each in fields))
    return "\n".join(lines)


def _in_reading_order(panel: Panel) -> list[Marker | Line | Dots | Bars]:
    """The subject first. Muted lines are only there to set it against."""
    marks = [
        mark
        for mark in panel.marks
        if isinstance(mark, Marker | Dots | Bars) or (isinstance(mark, Line) and mark.tone != "muted")
    ]
    return sorted(marks, key=lambda mark: (mark.tone != "accent", not isinstance(mark, Marker)))


class _Reader:
    """Words any value of an axis, whose own wording is made for round ticks."""

    def __init__(self, scale: Scale) -> None:
        self.scale, self._ticks = scale, scale.axis.ticks
        self._word = cache(scale.axis.wording)

    def places(self, values: Values) -> np.ndarray:
        return np.asarray(self.scale.share(values) * _STEPS)

    def words(self, value: float, *, digits: int = 3) -> str:
        if self._ticks is None:
            return self._word(self._rounded(value, digits))
        if tick := [each for each in self._ticks if math.isclose(each, value)]:
            return self._word(tick[0])
        # Between ticks that count periods or bins, a whole number has a name if it is not a tick's.
        if all(float(each).is_integer() for each in (value, *self._ticks)):
            words = self._word(int(value))
            return "" if words in map(self._word, self._ticks) else words
        return ""

    def _rounded(self, value: float, digits: int) -> float:
        span = abs(value if self.scale.axis.log else self.scale.high - self.scale.low)
        if abs(value) <= span * 1e-9:
            return 0.0
        # Enough to tell values apart on a narrow axis, and never 100% for nearly all.
        step = min(abs(value), span, abs(1 - value) * 100 if abs(1 - value) > 1e-9 else span)
        return round(value, digits - 1 - math.floor(math.log10(step)))


def _points(mark: Marker | Line | Dots | Bars, x: _Reader, y: _Reader, most: int) -> Iterator[str]:
    xs, ys = ([mark.x], [mark.y]) if isinstance(mark, Marker) else (mark.x, mark.y)
    across, up = x.places(xs), y.places(ys)
    shown = np.flatnonzero((np.abs(np.array([across, up]) - _STEPS / 2) <= _STEPS / 2 + 0.5).all(axis=0))
    shown = shown[np.argsort(across[shown], kind="stable")]
    if len(shown) > most:
        wanted = np.linspace(across[shown[0]], across[shown[-1]], most)
        shown = shown[np.unique(np.abs(across[shown] - wanted[:, None]).argmin(axis=1))]
    values = np.array([xs, ys], dtype=float)
    ends = [mark.low, mark.high] if isinstance(mark, Line | Dots) else [None, None]
    # Where the rows are named, the figure is the one along the foot.
    joint = " at " if y.scale.axis.ticks is None else ": "
    for at in shown.tolist():
        where, value = values[:, at].tolist()
        words = y.words(value)
        low, high = (None if each is None else each[at] for each in ends)
        if isinstance(mark, Bars) and mark.base is not None and (start := mark.base[at]) is not None:
            words = f"{y.words(start)} to {words}"
        elif words and low is not None and high is not None and 0 < high - low < math.inf:
            words += f" ({y.words(low)} to {y.words(high)})"
        if isinstance(mark, Bars) and x.scale.axis.ticks is not None:
            # Bars that stand side by side share their tick.
            where = round(where)
        # A marked threshold is exact, and must be given as it is applied.
        is_exact = isinstance(mark, Marker) and float(f"{where:.5g}") == where
        place = x.words(where, digits=5 if is_exact else 3)
        if (said := joint.join(filter(None, (words, place)))) and (place or isinstance(mark, Bars)):
            yield f"{across[at]:.0f} {up[at]:.0f} {said}"
