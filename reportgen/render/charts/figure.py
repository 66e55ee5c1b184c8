"""A chart as ordinary matplotlib Axes in data coordinates, which a user can restyle and draw on.

The page's layout supplies the limits, the ticks and the places of the labels. Text is in the brand's font if
matplotlib knows it, and otherwise in the font of the caller's rcParams.
"""

import math
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.text import Text
from matplotlib.textpath import TextToPath
from matplotlib.ticker import FixedLocator, Formatter, Locator, NullLocator
from matplotlib.transforms import offset_copy

from reportgen.document.charts import Bars, Chart, Dots, Guide, Line, Mark, Marker, Shade, Values
from reportgen.render.charts.axes import AXIS_COLOUR, Ticks
from reportgen.render.charts.labels import Placed, is_bold
from reportgen.render.charts.layout import PanelLayout, lay_out
from reportgen.render.charts.marks import DASHES, LINE_WIDTHS, Plot, colour_of, depth
from reportgen.render.charts.scale import Scale
from reportgen.render.charts.shapes import LEADING, Floats, Words
from reportgen.render.templating import printable
from reportgen.render.theme import WHITE, Theme

# A figure is this much larger than the chart on the page, since it is read on a screen.
_ZOOM = 1.4
_CAPTION_SIZE = 9
_SYMBOLS = {"accent": "o", "contrast": "D", "ink": "o", "muted": "s"}
_SAMPLE_TEXT = "Flagging 25% of the cases saves 1,480"


def to_figure(chart: Chart, theme: Theme) -> Figure:
    """One Axes for each panel, in reading order, under the chart's caption. pyplot is not involved."""
    drawing = lay_out(chart, theme)
    caption = theme.typeface.wrap(chart.caption, _CAPTION_SIZE, drawing.width - 12)
    words = [*caption, *(shape.text for shape in drawing.shapes if isinstance(shape, Words))]
    characters = printable("".join(words))
    theme.typeface.warn_of_missing(characters)
    families = _font_families(characters, theme)
    type_scale = _ZOOM * min(1, _relative_width(families, theme))

    height = drawing.height + (len(caption) + 1) * LEADING * _CAPTION_SIZE
    inches = (_ZOOM * drawing.width / 72, _ZOOM * height / 72)
    figure = Figure(figsize=inches, facecolor=WHITE, layout="constrained")
    title = _literal("\n".join(caption), theme)
    figure.suptitle(title, x=0.005, ha="left", size=_CAPTION_SIZE * type_scale, color=theme.muted)
    if drawing.rows:
        heights = [row[0].plot.frame.height for row in drawing.rows]
        grid = figure.add_gridspec(len(heights), len(drawing.rows[0]), height_ratios=heights)
        for row, panels in enumerate(drawing.rows):
            for column, layout in enumerate(panels):
                ax = figure.add_subplot(grid[row, column], facecolor=WHITE)
                ax.tick_params(labelfontfamily=families)
                _draw_panel(ax, layout, theme, layout.type_size * type_scale)
    for text in figure.findobj(Text):
        text.set(fontfamily=families, usetex=False)
    return figure


def _font_families(characters: str, theme: Theme) -> list[str]:
    """The main font, the caller's, and then those that the page uses for other scripts."""
    main, *others = (family.regular.family for family in theme.typeface.families(characters))
    known, default = set(fontManager.get_font_names()), matplotlib.rcParams["font.family"]
    return [name for name in (main, *default, *others) if name in known or name in default]


def _relative_width(families: list[str], theme: Theme) -> float:
    """The width of text on the page over its width here. A wider font is set smaller, so labels still fit."""
    font = FontProperties(family=families, size=10)
    width, _, _ = TextToPath().get_text_width_height_descent(_SAMPLE_TEXT, font, ismath=False)
    return theme.typeface.width(_SAMPLE_TEXT, 10) / width


def _literal(text: str, theme: Theme) -> str:
    """Escaped where matplotlib would read a formula between two dollar signs."""
    text = theme.typeface.with_boxes(printable(text))
    is_parsed = matplotlib.rcParams["text.parse_math"] and (text.count("$") > 1 or r"\$" in text)
    return text.replace("$", r"\$") if is_parsed else text


def _draw_panel(ax: Axes, layout: PanelLayout, theme: Theme, size: float) -> None:
    panel, plot = layout.axes.panel, layout.plot

    def wrapped(text: str, width: float, bold: bool = False) -> str:
        return _literal("\n".join(theme.typeface.wrap(text, layout.type_size, width, bold)), theme)

    ax.set(xscale="log" if panel.x.log else "linear", yscale="log" if panel.y.log else "linear")
    ax.set(xlim=(plot.x.value(0), plot.x.value(1)), ylim=(plot.y.value(0), plot.y.value(1)))
    _set_ticks(ax.xaxis, plot.x, layout.axes.x_ticks, theme)
    _set_ticks(ax.yaxis, plot.y, layout.axes.y_ticks, theme)
    ax.set_title(wrapped(panel.title, plot.frame.width, True), size=size, weight="bold", color=theme.ink)
    ax.set_xlabel(wrapped(panel.x.label, plot.frame.width), size=size, color=theme.muted)
    ax.set_ylabel(wrapped(panel.y.label, 1.2 * plot.frame.height), size=size, color=theme.muted)
    ax.tick_params(labelsize=size, labelcolor=theme.muted, color=AXIS_COLOUR)
    ax.tick_params(axis="y", length=0)
    ax.spines[["left", "top", "right"]].set_visible(False)
    ax.spines["bottom"].set_color(AXIS_COLOUR)
    ax.grid(axis="y", color=theme.rule, linewidth=0.6)
    ax.set_axisbelow(True)

    artists = {id(mark): _draw_mark(ax, mark, theme) for mark in sorted(panel.marks, key=depth)}
    for label in layout.labels:
        _draw_label(ax, label, plot, theme, size)
    if layout.keyed:
        drop = _ZOOM * (layout.cell.bottom - plot.frame.bottom)
        ax.legend(
            [artists[id(mark)] for mark in layout.keyed],
            [wrapped(mark.label, plot.frame.width - 25) for mark in layout.keyed],
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=offset_copy(ax.transAxes, ax.get_figure(root=True), y=-drop, units="points"),
            fontsize=size,
            frameon=False,
            borderpad=0,
            labelspacing=0.2,
        )


class _RoundTicks(Locator):
    """The page's ticks, and new ones by the same rules once the user changes the limits."""

    def __init__(self, scale: Scale, ticks: list[float]) -> None:
        self._scale, self._ticks = scale, ticks

    def __call__(self) -> list[float]:
        assert self.axis is not None
        low, high = self.axis.get_view_interval()
        if (low, high) == (self._scale.value(0), self._scale.value(1)):
            return self._ticks
        if self._scale.axis.log:
            low, high = math.log10(low), math.log10(high)
        return next(Scale(self._scale.axis, low, high).tick_choices(max(len(self._ticks), 5)), [])

    def __reduce__(self) -> tuple[Any, ...]:
        """An axis's wording cannot be pickled, so a pickled figure keeps the ticks that it shows now."""
        return FixedLocator, (self(),)


class _TickLabels(Formatter):
    """The page's labels, and the axis's own wording for any other tick."""

    def __init__(self, labels: dict[float, str], wording: Callable[[float], str]) -> None:
        self._labels, self._wording = labels, wording

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._labels.get(x) or self._wording(float(x))

    def __getstate__(self) -> dict[str, Any]:
        axis: Any = self.axis
        labels = {at: self(at) for at in axis.get_majorticklocs()}
        return {**vars(self), "_labels": labels, "_wording": "{:g}".format}


def _set_ticks(axis: Any, scale: Scale, ticks: Ticks, theme: Theme) -> None:
    labels = {tick: _literal("\n".join(lines), theme) for tick, lines in ticks}
    axis.set_minor_locator(NullLocator())
    if scale.axis.ticks is not None:
        axis.set_ticks(list(labels), list(labels.values()))
    else:
        axis.set_major_locator(_RoundTicks(scale, list(labels)))
        axis.set_major_formatter(_TickLabels(labels, lambda at: _literal(scale.axis.wording(at), theme)))


def _floats(values: Values) -> Floats:
    """None and infinity become NaN, which matplotlib leaves as a gap."""
    floats = np.array(values, dtype=float)
    return np.where(np.isfinite(floats), floats, np.nan)


def _draw_mark(ax: Axes, mark: Mark, theme: Theme) -> Any:
    """Returns the artist that stands for the mark in a legend."""
    colour, label = colour_of(mark, theme), _literal(mark.label, theme)
    match mark:
        case Line():
            return _draw_line(ax, mark, colour, label)
        case Dots():
            x = _floats(mark.x)
            if mark.low is not None and mark.high is not None:
                ax.vlines(x, _floats(mark.low), _floats(mark.high), color=colour, linewidth=1.1)
            return ax.plot(x, _floats(mark.y), label=label, **_symbol(mark, colour, 6))[0]
        case Marker():
            return ax.plot([mark.x], [mark.y], label=label, **_symbol(mark, colour, 9))[0]
        case Bars():
            fill, edge = ((colour, 0.75), "none") if mark.tone == "accent" else ((colour, 0.2), colour)
            x, base = _floats(mark.x), _floats(mark.starts)
            y = _floats(mark.y) - base
            return ax.bar(x, y, mark.width, base, label=label, facecolor=fill, edgecolor=edge, linewidth=0.8)
        case Shade():
            low, high = sorted(ax.get_xlim())
            start, end = np.clip([mark.start, mark.end], low, high)
            return ax.axvspan(start, end, label=label, facecolor=theme.shade, linewidth=0, zorder=0)
        case Guide():
            across = ax.axvline if mark.axis == "x" else ax.axhline
            return across(mark.at, label=label, color=colour, linewidth=1, linestyle=(0, (3, 2.5)))


def _draw_line(ax: Axes, line: Line, colour: str, label: str) -> Any:
    x, y, width = _floats(line.x), _floats(line.y), LINE_WIDTHS[line.tone]
    if line.low is not None and line.high is not None:
        low, high = _floats(line.low), _floats(line.high)
        ax.fill_between(x, low, high, step="pre" if line.steps else None, color=colour, alpha=0.16, lw=0)
    # matplotlib measures dashes in line widths.
    dashes = [length / width for length in DASHES[line.dash]]
    (drawn,) = ax.plot(
        x,
        y,
        label=label,
        color=colour,
        linewidth=_ZOOM * width,
        linestyle=(0, dashes) if dashes else "solid",
        drawstyle="steps-pre" if line.steps else "default",
    )
    # A point between two gaps would otherwise not show.
    shown = np.pad(~np.isnan(x + y), 1)
    if (alone := shown[1:-1] & ~shown[:-2] & ~shown[2:]).any():
        drawn.set(marker="o", markersize=4, markevery=alone.tolist())
    return drawn


def _symbol(mark: Dots | Marker, colour: str, size: float) -> dict[str, Any]:
    return {
        "linestyle": "none",
        "marker": _SYMBOLS[mark.tone],
        "markersize": size if mark.tone == "accent" else 0.8 * size,
        "color": colour,
        "markerfacecolor": WHITE if mark.tone == "ink" else "auto",
    }


def _draw_label(ax: Axes, label: Placed, plot: Plot, theme: Theme, size: float) -> None:
    box, colour = label.box, colour_of(label.mark, theme)
    middle = plot.values_at((box.left + box.right) / 2, (box.top + box.bottom) / 2)
    leader = {"arrowstyle": "-", "color": colour, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    ax.annotate(
        _literal("\n".join(label.lines), theme),
        xy=middle if label.leader is None else plot.values_at(*label.leader[0]),
        xytext=middle,
        arrowprops=None if label.leader is None else leader,
        ha="center",
        va="center",
        multialignment="left",
        size=size * (0.93 if is_bold(label.mark) else 1),
        weight="bold" if is_bold(label.mark) else "normal",
        color=colour,
        in_layout=False,
    )
