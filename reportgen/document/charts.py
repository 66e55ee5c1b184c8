"""Charts as finished numbers and labels. The renderer decides how they are drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

# Accent is the subject, contrast is what it is set against, ink and muted are for reference.
Tone = Literal["accent", "contrast", "ink", "muted"]
Dash = Literal["solid", "dashed", "dotted", "dashdot"]
# None leaves a gap.
Values = Sequence[float | None]


@dataclass(frozen=True)
class Axis:
    """An end left as None fits the marks. Ticks left as None fall on round numbers."""

    wording: Callable[[float], str]
    label: str = ""
    low: float | None = None
    high: float | None = None
    log: bool = False
    ticks: Sequence[float] | None = None
    # Where the names under the ticks are too wide, they alternate between two rows before any is left out.
    staggers: bool = False


@dataclass(frozen=True)
class Line:
    """Labelled directly, beside the line. ``low`` and ``high`` draw a band around it."""

    x: Values
    y: Values
    label: str = ""
    tone: Tone = "accent"
    dash: Dash = "solid"
    low: Values | None = None
    high: Values | None = None
    # Each y holds from the x before it up to its own, as a count does between thresholds.
    steps: bool = False


@dataclass(frozen=True)
class Dots:
    """Points, with vertical error bars where ``low`` and ``high`` are given."""

    x: Values
    y: Values
    label: str = ""
    tone: Tone = "accent"
    low: Values | None = None
    high: Values | None = None


@dataclass(frozen=True)
class Bars:
    x: Values
    y: Values
    width: float
    label: str = ""
    tone: Tone = "accent"
    # Where each bar starts, if not at zero. It ends at its ``y`` either way.
    base: Values | None = None

    @property
    def starts(self) -> Values:
        return [0.0] * len(self.x) if self.base is None else self.base


@dataclass(frozen=True)
class Marker:
    """One labelled point."""

    x: float
    y: float
    label: str = ""
    tone: Tone = "accent"
    # In a chart of rows, a label above or below its point could be read as the next row's.
    in_row: bool = False


@dataclass(frozen=True)
class Shade:
    """A stretch of the x axis, shaded behind the marks. It is cut to the axis and does not widen it."""

    start: float
    end: float
    label: str = ""


@dataclass(frozen=True)
class Guide:
    """A thin line right across the panel, at this value of the named axis."""

    axis: Literal["x", "y"]
    at: float
    label: str = ""
    tone: Tone = "muted"


Mark = Line | Dots | Bars | Marker | Shade | Guide


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    title: str = ""


@dataclass(frozen=True)
class Chart:
    """Panels in a grid as wide as the text."""

    key: str
    caption: str
    alt: str
    panels: tuple[Panel, ...]
    columns: int = 1
    height_mm: float = 62
