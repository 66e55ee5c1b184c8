"""Each kind of mark as shapes, with the places that its label may point to."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.document.charts import Bars, Dots, Guide, Line, Mark, Marker, Shade, Tone, Values
from reportgen.render.charts.scale import Scale
from reportgen.render.charts.shapes import (
    Box,
    Disc,
    Floats,
    Outline,
    Points,
    Shape,
    clipped_area,
    clipped_line,
    inside,
    segment,
    spaced,
    unbroken,
)
from reportgen.render.theme import WHITE, Theme, mix

DASHES = {"solid": (), "dashed": (4, 2.2), "dotted": (1.1, 1.8), "dashdot": (5, 1.8, 1.1, 1.8)}
# Tones differ in weight and shape as well as in colour, so that they survive a greyscale printer.
LINE_WIDTHS = {"accent": 1.8, "contrast": 1.2, "ink": 0.9, "muted": 0.9}


@dataclass(frozen=True)
class Plot:
    """The frame that the marks of one panel are drawn in."""

    frame: Box
    x: Scale
    y: Scale

    def across(self, values: Values) -> Floats:
        return self.frame.left + self.x.share(values) * self.frame.width

    def up(self, values: Values) -> Floats:
        return self.frame.bottom - self.y.share(values) * self.frame.height

    def values_at(self, x: float, y: float) -> tuple[float, float]:
        """The data coordinates of a point on the page."""
        frame = self.frame
        return self.x.value((x - frame.left) / frame.width), self.y.value((frame.bottom - y) / frame.height)


@dataclass
class Drawn:
    mark: Mark
    colour: str
    # Washes are pale areas, such as bands, that a label may cover. Ink is what it must not cover.
    washes: list[Outline] = field(default_factory=list)
    ink: list[Shape] = field(default_factory=list)
    # The points that a label may attach to. Empty when the mark lies outside the frame.
    anchors: Points = field(default_factory=lambda: np.empty((0, 2)))


def colour_of(mark: Mark, theme: Theme) -> str:
    return theme.muted if isinstance(mark, Shade) else getattr(theme, mark.tone)


def depth(mark: Mark) -> tuple[bool, bool, bool]:
    """A sort key for painting: guides first, markers last, and the accent tone on top of its kind."""
    return isinstance(mark, Marker), not isinstance(mark, Guide), getattr(mark, "tone", "") == "accent"


def draw_mark(mark: Mark, plot: Plot, theme: Theme) -> Drawn:
    drawn = Drawn(mark, colour_of(mark, theme))
    match mark:
        case Line():
            _line(drawn, mark, plot)
        case Dots():
            _dots(drawn, mark, plot, radius=2.3)
        case Marker():
            _dots(drawn, Dots([mark.x], [mark.y], tone=mark.tone), plot, radius=3.6)
        case Bars():
            _bars(drawn, mark, plot)
        case Shade():
            _shade(drawn, mark, plot, theme)
        case Guide():
            _guide(drawn, mark, plot)
    return drawn


def _line(drawn: Drawn, line: Line, plot: Plot) -> None:
    def stretches(*series: Values) -> list[Points]:
        rows = unbroken(np.column_stack([plot.across(line.x), *map(plot.up, series)]))
        return [stepped(part) for part in rows] if line.steps else rows

    if line.low is not None and line.high is not None:
        rings = (np.vstack([part[:, :2], part[::-1, ::2]]) for part in stretches(line.low, line.high))
        areas = [clipped_area(ring, plot.frame) for ring in rings]
        drawn.washes.append(Outline(areas, fill=drawn.colour, opacity=0.16))
    parts = stretches(line.y)
    paths = [path for part in parts for path in clipped_line(part, plot.frame)]
    drawn.ink.append(Outline(paths, drawn.colour, LINE_WIDTHS[line.tone], DASHES[line.dash]))
    # A point between two gaps would otherwise not show.
    alone = [part for part in parts if len(part) == 1 and inside(part, plot.frame.grown(0.01))[0]]
    drawn.ink += [Disc(part[0, 0], part[0, 1], 1.6, drawn.colour) for part in alone]
    drawn.anchors = np.vstack([drawn.anchors, *alone, *(spaced(path, 6) for path in paths)])


def stepped(rows: Points) -> Points:
    doubled = np.repeat(rows, 2, axis=0)
    return np.column_stack([doubled[:-1, 0], doubled[1:, 1:]])


def _dots(drawn: Drawn, dots: Dots, plot: Plot, radius: float) -> None:
    across = plot.across(dots.x)
    if dots.low is not None and dots.high is not None:
        ends = zip(across, plot.up(dots.low), plot.up(dots.high), strict=True)
        bars = (segment(x, low, x, high) for x, low, high in ends if not np.isnan(x + low + high))
        drawn.ink.append(
            Outline([path for bar in bars for path in clipped_line(bar, plot.frame)], drawn.colour, 0.8)
        )
    centres = np.column_stack([across, plot.up(dots.y)])
    drawn.anchors = centres[inside(centres, plot.frame.grown(0.01))]
    drawn.ink += [symbol(x, y, radius, dots.tone, drawn.colour) for x, y in drawn.anchors.tolist()]


def symbol(x: float, y: float, radius: float, tone: Tone, colour: str) -> Shape:
    # Large symbols sit on a line, so they get a white rim to stand out from it.
    rim = WHITE if radius > 3 else None
    if tone == "accent":
        return Disc(x, y, radius, colour, rim, 0.8)
    if tone == "ink":
        return Disc(x, y, radius * 0.78, WHITE, colour, radius / 3)
    if tone == "muted":
        return Outline([Box(x, y, x, y).grown(radius * 0.8).corners()], rim, 0.8, fill=colour)
    diamond = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)]) * radius * 1.2 + (x, y)
    return Outline([diamond], rim, 0.8, fill=colour)


def bar_shape(areas: list[Points], tone: Tone, colour: str) -> Outline:
    """Bars let those behind them show through."""
    if tone == "accent":
        return Outline(areas, fill=colour, opacity=0.75)
    return Outline(areas, mix(colour, WHITE, 0.2), 0.6, fill=colour, opacity=0.2)


def _bars(drawn: Drawn, bars: Bars, plot: Plot) -> None:
    middles, frame = np.array(bars.x, dtype=float), plot.frame
    sides = [plot.across((middles + side * bars.width / 2).tolist()) for side in (-1, 1)]
    rows = np.column_stack([sides[0], plot.up(bars.y), sides[1], plot.up(bars.starts)])
    rows = np.clip(rows[~np.isnan(rows).any(axis=1)], frame[:2] * 2, frame[2:] * 2)
    boxes = [box for box in map(Box._make, rows.tolist()) if box.width and box.height]
    drawn.ink.append(bar_shape([box.corners() for box in boxes], bars.tone, drawn.colour))
    drawn.anchors = np.array([((box.left + box.right) / 2, box.top) for box in boxes]).reshape(-1, 2)


def _shade(drawn: Drawn, shade: Shade, plot: Plot, theme: Theme) -> None:
    frame = plot.frame
    left, right = np.sort(np.clip(plot.across([shade.start, shade.end]), frame.left, frame.right))
    if right > left:
        drawn.washes.append(Outline([Box(left, frame.top, right, frame.bottom).corners()], fill=theme.shade))
        drawn.anchors = spaced(segment((left + right) / 2, frame.top, (left + right) / 2, frame.bottom), 4)


def _guide(drawn: Drawn, guide: Guide, plot: Plot) -> None:
    frame = plot.frame
    if guide.axis == "x":
        x = plot.across([guide.at])[0]
        line = segment(x, frame.bottom, x, frame.top)
    else:
        y = plot.up([guide.at])[0]
        line = segment(frame.left, y, frame.right, y)
    if inside(line, frame.grown(0.01)).all():
        drawn.ink.append(Outline([line], drawn.colour, 0.7, (2.2, 1.8)))
        drawn.anchors = spaced(line, 4)


def key_sample(drawn: Drawn, box: Box, theme: Theme) -> Shape:
    """A small likeness of the mark, to stand before its label in a key."""
    mark, middle = drawn.mark, (box.top + box.bottom) / 2
    if isinstance(mark, Dots | Marker):
        return symbol((box.left + box.right) / 2, middle, 3, mark.tone, drawn.colour)
    if isinstance(mark, Bars):
        return bar_shape([box.corners()], mark.tone, drawn.colour)
    if isinstance(mark, Shade):
        return Outline([box.corners()], theme.rule, 0.5, fill=theme.shade)
    line = drawn.ink[0]
    assert isinstance(line, Outline)
    return Outline([segment(box.left, middle, box.right, middle)], line.stroke, line.width, line.dash)
