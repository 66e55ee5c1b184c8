"""One panel, laid out for a native chart of a given size. Its labels go where the PDF's method puts them."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

from reportgen.document.charts import Axis, Panel
from reportgen.render.charts.axes import PanelAxes, Ticks
from reportgen.render.charts.layout import PanelLayout, lay_out_panel
from reportgen.render.charts.marks import Plot
from reportgen.render.charts.scale import Scale
from reportgen.render.charts.shapes import Box
from reportgen.render.writers.office.categories import Categories, categories_of
from reportgen.render.writers.office.look import Look
from reportgen.render.writers.passages import one_line

_NUMBER = re.compile(r"(−?)([^\d\"−]*)(\d[\d,]*)(?:\.(\d+))?(m?)([^\d\"]*)")
_MARGIN, _SMALLEST_TYPE = 4, 6
# LibreOffice wraps a title that is wider than four fifths of its chart.
_TITLE_SHARE = 0.76


@dataclass(frozen=True)
class Numbering:
    """Evenly spaced ticks that Office can word by itself, with this number format."""

    step: float
    code: str


@dataclass(frozen=True)
class Frame:
    layout: PanelLayout
    width: float
    height: float
    size: float
    # None where the ticks are names, dates or uneven, and must be written one by one.
    x_numbering: Numbering | None
    y_numbering: Numbering | None
    # None for a scatter chart.
    categories: Categories | None

    @property
    def panel(self) -> Panel:
        return self.layout.axes.panel

    @property
    def names_each_category(self) -> bool:
        ticks = [tick for tick, _ in self.layout.axes.x_ticks]
        return self.categories is not None and ticks == list(self.categories.places)

    @property
    def plot(self) -> Plot:
        return self.layout.plot


def _axes(panel: Panel, look: Look, width: float, height: float, size: float) -> PanelAxes:
    size *= look.body.widening

    def wrapped(text: str) -> str:
        return "\n".join(look.theme.typeface.wrap(one_line(text), size, _TITLE_SHARE * width, bold=True))

    panel = replace(panel, title=wrapped(panel.title), y=replace(panel.y, label=wrapped(panel.y.label)))
    return PanelAxes(panel, width - 2 * _MARGIN, height, look.theme, size)


def height_for(panel: Panel, look: Look, width: float, size: float) -> float:
    """The least height at which the panel has room for each of its named rows, and for its marks."""
    axes = _axes(panel, look, width, 100, size)
    below = axes.settle_x(axes.left, width - axes.left - 3 * size)
    return axes.top + max(axes.least_height(), 62) + below + 3 * size


def frame_for(panel: Panel, look: Look, width: float, height: float, size: float) -> Frame:
    measured = size * look.body.widening

    def axes_of(panel: Panel) -> PanelAxes:
        return _axes(panel, look, width, height, size)

    axes = axes_of(panel)
    y_axis = _from_a_tick(axes)
    axes = axes_of(replace(panel, y=y_axis))
    y = _aligned(axes.y_ticks, axes.y)
    categories = categories_of(panel) if y else None
    if categories:
        places = categories.places
        ticks = places if panel.x.ticks is None else panel.x.ticks
        x_axis = replace(panel.x, low=places[0] - 0.5, high=places[-1] + 0.5, ticks=ticks)
        axes = axes_of(replace(panel, x=x_axis, y=y_axis))
    left = _MARGIN + axes.left + size / 2
    right = width - _MARGIN - 1.6 * size
    below = axes.settle_x(left, right - left) + 0.9 * size
    top = axes.top + size / 2
    if height - below - top < axes.least_height() and size > _SMALLEST_TYPE:
        return frame_for(panel, look, width, height, size - 1)

    def laid_out(bottom: float) -> PanelLayout:
        plot = Plot(Box(left, top, right, max(bottom - below, top + 20)), axes.x, axes.y)
        return lay_out_panel([], axes, plot, Box(_MARGIN, 0, width - _MARGIN, bottom), look.theme, measured)

    layout = laid_out(height)
    if layout.keyed:
        # Room for the legend.
        layout = laid_out(height - min(layout.bottom - height + size, height / 3))
    x = None if categories else _aligned(axes.x_ticks, axes.x)
    return Frame(layout, width, height, size, x, _aligned(axes.y_ticks, axes.y), categories)


def _aligned(ticks: Ticks, scale: Scale) -> Numbering | None:
    """Office counts its ticks from the end of the axis, so the first must stand there."""
    return _numbering(ticks, scale.axis) if ticks and abs(scale.share([ticks[0][0]])[0]) < 1e-6 else None


def _from_a_tick(axes: PanelAxes) -> Axis:
    """The y axis, lengthened to start at a tick unless that would leave much of it empty."""
    axis, scale = axes.panel.y, axes.y
    numbering = _numbering(axes.y_ticks, axis)
    if numbering is None or axis.ticks is not None or scale.low > scale.high:
        return axis
    ticks = [tick for tick, _ in axes.y_ticks]
    if ticks[0] - scale.low > 1e-6 * numbering.step:
        ticks.insert(0, float(f"{ticks[0] - numbering.step:.12g}"))
    if scale.low - ticks[0] > 0.2 * (scale.high - scale.low):
        return axis
    return replace(axis, low=ticks[0], high=scale.high, ticks=ticks)


def _numbering(ticks: Ticks, axis: Axis) -> Numbering | None:
    values = [tick for tick, _ in ticks]
    steps = [after - before for before, after in pairwise(values)]
    if axis.log or not steps or not all(math.isclose(step, steps[0]) for step in steps):
        return None
    frames, places = set(), 0
    for value in values:
        found = _NUMBER.fullmatch(axis.wording(value))
        if found is None:
            return None
        minus, before, whole, decimals, millions, after = found.groups("")
        read = float(f"{'-' * len(minus)}{whole.replace(',', '')}.{decimals}") * 1e6 ** len(millions)
        if not math.isclose(read, value * (100 if after == "%" else 1), abs_tol=1e-12):
            return None
        frames.add((before, after))
        places = max(places, len(decimals))
    if len(frames) > 1:
        return None
    # Each comma after the digits divides by a thousand.
    in_millions = any(axis.wording(value).removesuffix(after).endswith("m") for value in values)
    if in_millions:
        places = len(f"{steps[0] / 1e6:.6f}".rstrip("0").partition(".")[2])
    digits = "#,##0" + ("." + "0" * places if places else "") + ',,"m"' * in_millions
    code = (f'"{before}"' if before else "") + digits + (after if after in ("", "%") else f'"{after}"')
    return Numbering(float(f"{steps[0]:.12g}"), f'{code};"−"{code}')
