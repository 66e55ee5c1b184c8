"""Each kind of mark as series of a native chart.

Bars make a column chart where they can. The rest is a scatter chart, which puts any x where it belongs.
It has no areas, so a band is its two edges and a pale line that runs to and fro between them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import assert_never

import numpy as np

from reportgen.document.charts import Bars, Dash, Dots, Guide, Line, Mark, Marker, Shade, Values
from reportgen.render.charts.labels import Placed, is_bold
from reportgen.render.charts.marks import LINE_WIDTHS, depth, stepped
from reportgen.render.charts.shapes import Floats, inside, unbroken
from reportgen.render.writers.office.frame import Frame
from reportgen.render.writers.office.look import Colour, Look

_SYMBOLS = {"accent": "circle", "contrast": "diamond", "ink": "triangle", "muted": "square"}
# In points: the distance between the strokes that fill a band, and their width.
_HATCH, _HATCH_WIDTH = 2.0, 3.0
Cells = list[float | None]


@dataclass(frozen=True)
class Stroke:
    colour: Colour
    width: float
    dash: Dash = "solid"
    opacity: float = 1


@dataclass(frozen=True)
class Symbol:
    shape: str
    size: int
    colour: Colour


@dataclass(frozen=True)
class Label:
    point: int
    lines: list[str]
    colour: Colour
    bold: bool = False
    # Office's name for the side of the point, and a shift from there in points.
    side: str = "ctr"
    shift: tuple[float, float] | None = None
    has_leader: bool = False


@dataclass
class Series:
    name: str
    x: Cells
    y: Cells
    line: Stroke | None = None
    symbol: Symbol | None = None
    # Error bars: their stroke, and how far each reaches below and above its point.
    whiskers: tuple[Stroke, Cells, Cells] | None = None
    # The colour and opacity of its bars, in a column chart.
    column: tuple[Colour, float] | None = None
    labels: list[Label] = field(default_factory=list)
    in_legend: bool = False
    # False for what only draws: the fill of a band, a tick, the line to a label.
    is_data: bool = True


def series_of(frame: Frame, look: Look) -> list[Series]:
    """In painting order, from back to front."""
    behind, front = list(_ticks(frame, look)), []
    # Bars that stand side by side keep their order.
    for mark in sorted(frame.panel.marks, key=lambda mark: () if frame.categories else depth(mark)):
        *washes, main = _mark(mark, frame, look)
        main.in_legend = any(mark is each for each in frame.layout.keyed)
        behind += washes
        front.append(main)
        for placed in frame.layout.labels:
            if placed.mark is mark:
                front += _label(main, placed, frame, look[getattr(mark, "tone", "muted")])
    everything = [each for each in (*behind, *front) if each.x]
    if frame.categories:
        return [_by_category(each, frame.categories.places) for each in everything]
    for each in everything:
        each.x, each.y = _plottable(each.x, frame.panel.x.log), _plottable(each.y, frame.panel.y.log)
        # Office numbers the points from 1 if an x is missing, so a gap is a missing y alone.
        known = next((x for x in each.x if x is not None), frame.plot.x.value(0))
        each.y = [None if x is None else y for x, y in zip(each.x, each.y, strict=True)]
        each.x = [known if x is None else x for x in each.x]
    # LibreOffice forgets the series that it has read when a longer one follows, so the first is padded.
    longest = max((len(each.y) for each in everything), default=0)
    for first in everything[:1]:
        first.y = first.y + [None] * (longest - len(first.y))
    return everything


def _by_category(series: Series, places: range) -> Series:
    """The same series, with one value for each category."""
    index = [round(x or 0) - places[0] for x in series.x]

    def spread(values: Cells) -> Cells:
        found = dict(zip(index, values, strict=True))
        return [found.get(at) for at in range(len(places))]

    bars = series.whiskers and (series.whiskers[0], spread(series.whiskers[1]), spread(series.whiskers[2]))
    labels = [replace(label, point=index[label.point]) for label in series.labels]
    return replace(series, x=list(places), y=spread(series.y), whiskers=bars, labels=labels)


def _cells(values: Values | Floats) -> Cells:
    return [each if math.isfinite(each) else None for each in np.array(values, dtype=float).tolist()]


def _plottable(values: Cells, log: bool) -> Cells:
    return [None if log and each is not None and each <= 0 else each for each in values]


def _mark(mark: Mark, frame: Frame, look: Look) -> list[Series]:
    """The mark's own series comes last."""
    plot, weight = frame.plot, frame.size / 9
    name = mark.label or frame.panel.title or frame.panel.y.label or "Value"
    colour = look[getattr(mark, "tone", "muted")]
    across, up = ([scale.value(0), scale.value(1)] for scale in (plot.x, plot.y))
    match mark:
        case Line():
            x, y = _path(mark, mark.y)
            line = Series(name, x, y, Stroke(colour, LINE_WIDTHS[mark.tone] * weight, mark.dash))
            if any(len(part) == 1 for part in unbroken(np.array([x, y], dtype=float).T)):
                # A point between two gaps would otherwise not show.
                line.symbol = Symbol("circle", 3, colour)
            if mark.low is None or mark.high is None:
                return [line]
            edge = Stroke(colour, 0.5, opacity=0.25)
            low, high = _path(mark, mark.low)[1], _path(mark, mark.high)[1]
            edges = (Series(f"{name}: low", x, low, edge), Series(f"{name}: high", x, high, edge))
            return [*_fill(f"{name}: band", x, low, high, frame, colour, 0.16), *edges, line]
        case Dots():
            dots = Series(name, _cells(mark.x), _cells(mark.y), symbol=_symbol(mark, 4.6 * weight, look))
            if mark.low is not None and mark.high is not None:
                low_ends, middles, high_ends = np.array([mark.low, mark.y, mark.high], dtype=float)
                dots.whiskers = (
                    Stroke(colour, weight),
                    _cells(middles - low_ends),
                    _cells(high_ends - middles),
                )
            return [dots]
        case Marker():
            return [Series(name, _cells([mark.x]), _cells([mark.y]), symbol=_symbol(mark, 7 * weight, look))]
        case Bars():
            return _bars(mark, name, frame, colour)
        case Shade():
            ends = _cells(np.clip(sorted((mark.start, mark.end)), min(across), max(across)))
            fill = _fill(name, ends, [up[0]] * 2, [up[1]] * 2, frame, colour, 0.1)
            return [*fill, Series(name, ends, [up[0]] * 2, Stroke(colour, 1, opacity=0.3))]
        case Guide():
            along = list(map(float, frame.categories.places)) if frame.categories else across
            points = ([mark.at] * 2, up) if mark.axis == "x" else (along, [mark.at] * len(along))
            return [
                Series(name, _cells(points[0]), _cells(points[1]), Stroke(colour, 0.8 * weight, "dashed"))
            ]
        case _:
            assert_never(mark)


def _bars(bars: Bars, name: str, frame: Frame, colour: Colour) -> list[Series]:
    x, opacity = _cells(bars.x), 0.85 if bars.tone == "accent" else 0.35
    starts, ends = np.array([bars.starts, bars.y], dtype=float)
    if frame.categories is None:
        # Among points at any x, a bar is a line as wide as itself.
        width = float(np.ptp(frame.plot.across([frame.plot.x.value(0), frame.plot.x.value(0) + bars.width])))
        up = _cells(np.column_stack([starts, ends, starts * np.nan]).ravel())
        return [Series(name, [at for at in x for _ in range(3)], up, Stroke(colour, width, opacity=opacity))]
    if not frame.categories.is_stacked:
        return [Series(name, x, _cells(ends), column=(colour, opacity))]
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    above, below = high.clip(min=0) - low.clip(min=0), low.clip(max=0) - high.clip(max=0)
    parts = [Series(f"{name}: start", x, _cells(low.clip(min=0) + high.clip(max=0)), column=(colour, 0))]
    if np.nansum(below):
        parts.append(Series(f"{name}: below zero", x, _cells(below), column=(colour, opacity)))
    return [*parts, Series(name, x, _cells(above), column=(colour, opacity))]


def _symbol(mark: Dots | Marker, size: float, look: Look) -> Symbol:
    return Symbol(_SYMBOLS[mark.tone], round(size), look[mark.tone])


def _path(line: Line, values: Values) -> tuple[Cells, Cells]:
    points = np.array([line.x, values], dtype=float).T
    points = stepped(points) if line.steps else points
    return _cells(points[:, 0]), _cells(points[:, 1])


def _fill(
    name: str, x: Cells, low: Cells, high: Cells, frame: Frame, colour: Colour, opacity: float
) -> Iterator[Series]:
    plot, box, inset = frame.plot, frame.plot.frame, _HATCH_WIDTH / 2
    for part in unbroken(np.column_stack([plot.across(x), plot.up(low), plot.up(high)])):
        part = part[np.argsort(part[:, 0], kind="stable")]
        left, right = max(part[0, 0], box.left) + inset, min(part[-1, 0], box.right) - inset
        if left >= right:
            continue
        stops = np.linspace(left, right, int((right - left) / _HATCH) + 2)
        edges = np.array([np.interp(stops, part[:, 0], part[:, side]) for side in (1, 2)]).T
        edges = np.sort(edges.clip(box.top, box.bottom))
        edges += np.minimum(np.diff(edges) / 2, inset) * (1, -1)
        edges[1::2] = edges[1::2, ::-1]
        points = map(plot.values_at, np.repeat(stops, 2).tolist(), edges.ravel().tolist())
        across, up = map(list, zip(*points, strict=True))
        yield Series(name, across, up, Stroke(colour, _HATCH_WIDTH, opacity=opacity), is_data=False)


def _label(main: Series, placed: Placed, frame: Frame, colour: Colour) -> Iterator[Series]:
    """Attach the label to the mark's nearest point, so that it follows an edit of the data."""
    plot, box = frame.plot, placed.box
    centre = np.array([box.left + box.right, box.top + box.bottom]) / 2
    points = np.column_stack([plot.across(main.x), plot.up(main.y)])
    shown = np.flatnonzero(inside(points, plot.frame.grown(0.01)))
    if not shown.size or main.column or isinstance(placed.mark, Shade | Guide):
        # Such a mark has no point near its label, so the label gets an unseen one.
        x, y = plot.values_at(*centre)
        main = Series(f"{main.name}: label", [round(x) if frame.categories else x], [y], is_data=False)
        points, shown = np.column_stack([plot.across(main.x), plot.up(main.y)]), np.array([0])
        yield main
    nearest = int(shown[np.hypot(*(points[shown] - centre).T).argmin()])
    right, down = (centre - points[nearest]).tolist()
    # A column chart has no points between its categories, so there Office draws the pointer.
    has_leader = placed.leader is not None and frame.categories is not None
    main.labels.append(
        Label(nearest, placed.lines, colour, is_bold(placed.mark), "ctr", (right, down), has_leader)
    )
    if placed.leader is not None and not has_leader:
        across, up = map(list, zip(*(plot.values_at(*end) for end in placed.leader), strict=True))
        yield Series(f"{main.name}: pointer", across, up, Stroke(colour, 0.5), is_data=False)


def _ticks(frame: Frame, look: Look) -> Iterator[Series]:
    """Ticks that Office cannot word by itself are the labels of unseen points along the axis."""
    axes = frame.layout.axes
    left, right, bottom = axes.x.value(0), axes.x.value(1), axes.y.value(0)
    if frame.x_numbering is None and not frame.names_each_category:
        # Each tick is its foot and, where there is room for them, its top and a gap.
        shape = [bottom, frame.plot.values_at(0, frame.plot.frame.bottom - 3)[1], None]
        shape = shape[:1] if frame.categories else shape
        named = [(tick, lines) for tick, lines in axes.x_ticks if not frame.categories or tick % 1 == 0]
        labels = [
            Label(len(shape) * at, each[1], look["muted"], side="b", shift=(0, 0.4 * frame.size))
            for at, each in enumerate(named)
        ]
        ticks = _cells([tick for tick, _ in named for _ in shape])
        line = None if frame.categories else Stroke(look["muted"], 0.5)
        yield Series("Ticks across", ticks, shape * len(named), line, labels=labels, is_data=False)
    if frame.y_numbering is None:
        labels = [
            Label(3 * at, lines, look["muted"], side="l", shift=(-0.3 * frame.size, 0))
            for at, (_, lines) in enumerate(axes.y_ticks)
        ]
        ticks = [each for tick, _ in axes.y_ticks for each in (float(tick), float(tick), None)]
        # Named rows need no grid. LibreOffice paints the first series last, so a grid is translucent.
        grid = Stroke(look["ink"], 0.5, opacity=0.18) if frame.panel.y.ticks is None else None
        across = _cells([left, right, right] * len(labels))
        yield Series("Ticks up", across, ticks, grid, labels=labels, is_data=False)
