"""An axis's ends and ticks, and where along it a value falls."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.document.charts import Axis, Bars, Dots, Guide, Line, Marker, Panel, Values
from reportgen.render.charts.shapes import Floats

# A log axis takes anything smaller for zero, so that its padding and ticks stay within a float's range.
_NEAR_ZERO = 1e-250


@dataclass(frozen=True)
class Scale:
    axis: Axis
    # On a log axis these are powers of ten.
    low: float
    high: float

    def share(self, values: Values) -> Floats:
        """Position along the axis, from 0 at the low end to 1 at the high. None gives NaN.

        Zero on a log axis gives a large negative position, which is later clipped.
        """
        numbers = np.array(values, dtype=float)
        if self.axis.log:
            numbers = np.log10(np.maximum(numbers, 1e-300))
        shares: Floats = (numbers - self.low) / (self.high - self.low)
        return shares.clip(-1e6, 1e6)

    def value(self, share: float) -> float:
        """The inverse of ``share``."""
        value = self.low + share * (self.high - self.low)
        return float(10**value if self.axis.log else value)

    def tick_choices(self, most: int) -> Iterator[list[float]]:
        """Candidate sets of ticks, densest first. The caller takes the first whose labels fit."""
        if self.axis.ticks is not None:
            given = self._within(sorted(set(self.axis.ticks)))
            yield from (given[::stride] for stride in range(1, len(given) + 1))
            return
        for ticks in self._log_ticks() if self.axis.log else _round_numbers(self.low, self.high):
            ticks = self._within(ticks)
            if 0 < len(ticks) <= most and len(set(map(self.axis.wording, ticks))) == len(ticks):
                yield ticks

    def _within(self, ticks: list[float]) -> list[float]:
        return [tick for tick, at in zip(ticks, self.share(ticks), strict=True) if -1e-9 <= at <= 1 + 1e-9]

    def _log_ticks(self) -> Iterator[list[float]]:
        low, high = sorted((self.low, self.high))
        if high - low < 1:
            yield from _round_numbers(10**low, 10**high)
            return
        powers = range(math.floor(low), math.ceil(high) + 1)
        for leads in ((1, 2, 5), (1, 3)):
            yield [float(f"{lead}e{power}") for power in powers for lead in leads]
        for stride in (1, 2, 3, 5, 10, 20, 50, 100):
            yield [float(f"1e{power}") for power in powers if power % stride == 0]


def _round_numbers(one: float, other: float) -> Iterator[list[float]]:
    low, high = sorted((one, other))
    first = math.floor(math.log10(high - low)) - 1
    for power in range(first, first + 3):
        # Quarters read well only on an axis that ends on one, such as 0 to 100%.
        quarters = math.isclose(high - low, 10.0 ** (power + 1))
        for lead in (10, 20, 25, 50) if quarters else (10, 20, 50):
            step = lead * 10.0 ** (power - 1)
            counts = range(math.floor(low / step), math.ceil(high / step) + 1)
            yield [float(f"{count * lead}e{power - 1}") for count in counts]


def scale_for(panel: Panel, name: Literal["x", "y"], x: Scale | None = None) -> Scale:
    """Fit any unset limit to the marks. The y axis counts only the points within the range of ``x``."""
    axis: Axis = getattr(panel, name)
    values = np.concatenate([[], *_values(panel, name, x)])
    values = values[np.isfinite(values)]
    given = [axis.low, axis.high]
    if axis.log:
        values = np.log10(values[values > _NEAR_ZERO])
        given = [math.log10(end) if end is not None and end > _NEAR_ZERO else None for end in given]
    values = np.append(values, [end for end in given if end is not None])
    least, most = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    low = least if given[0] is None else given[0]
    high = most if given[1] is None else given[1]
    if math.isclose(low, high, rel_tol=1e-12, abs_tol=1e-300):
        spread = abs(low) / 10 or 1
        return Scale(axis, low - spread if low else 0, high + spread)
    # Room for a label over the highest mark, and for the width of a dot at either end.
    dotted = any(isinstance(mark, Dots | Bars) for mark in panel.marks)
    below, above = (0.05, 0.14) if name == "y" else (0.04, 0.04) if dotted else (0, 0)
    span = high - low
    if given[0] is None:
        low = (
            low - below * span
            if axis.log or low < 0 or (dotted and name == "x")
            else max(low - below * span, 0)
        )
    if given[1] is None:
        high += above * span
    return Scale(axis, low, high)


def _values(panel: Panel, name: str, x: Scale | None) -> Iterator[Floats]:
    for mark in panel.marks:
        if isinstance(mark, Guide) and mark.axis == name:
            yield np.array([mark.at], dtype=float)
        elif isinstance(mark, Marker):
            yield np.array([getattr(mark, name)], dtype=float)
        elif isinstance(mark, Line | Dots | Bars):
            across = np.array(mark.x, dtype=float)
            if x is None:
                half = mark.width / 2 if isinstance(mark, Bars) else 0
                yield from (across - half, across + half)
                continue
            shown = np.abs(x.share(mark.x) - 0.5) <= 0.5 + 1e-9
            series = (mark.y, mark.starts) if isinstance(mark, Bars) else (mark.y, mark.low, mark.high)
            for values in series:
                if values is not None:
                    yield np.array(values, dtype=float)[shown if shown.sum() > 1 else slice(None)]
