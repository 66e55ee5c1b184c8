"""A panel's title, axis labels, ticks and grid."""

from itertools import pairwise

from reportgen.document.charts import Panel
from reportgen.render.charts.marks import Plot
from reportgen.render.charts.scale import Scale, scale_for
from reportgen.render.charts.shapes import LEADING, Box, Outline, Points, Shape, segment, text_lines
from reportgen.render.theme import Theme

_TICK, _GAP, _HEADROOM = 2.5, 4, 3
_LEAST_HEIGHT, _TALLEST = 42, 560
AXIS_COLOUR = "#9aa1ad"
# Each tick's value, and its words line by line.
Ticks = list[tuple[float, list[str]]]


class PanelAxes:
    """The axes of one panel. They are measured before they are drawn, so that a grid can share margins."""

    def __init__(self, panel: Panel, width: float, height: float, theme: Theme, size: float) -> None:
        self.panel, self._theme, self._size, self._line = panel, theme, size, size * LEADING
        self._face = theme.typeface
        self.x = scale_for(panel, "x")
        self.y = scale_for(panel, "y", self.x)
        self.title = self._face.wrap(panel.title, size + 0.7, width, bold=True)
        self.y_label = self._face.wrap(panel.y.label, size, width)
        headings = len(self.title) + len(self.y_label)
        self.top = headings * (self._line + 1) + size * 0.7 + (_HEADROOM if headings else 0)
        self.y_ticks = self._fit_y_ticks(self.y, max(height - self.top - 3 * self._line, 30), width * 0.35)
        self.left = max((self._width(lines) + _GAP for _, lines in self.y_ticks), default=0)
        self.x_ticks: Ticks = []
        self.x_label: list[str] = []

    def settle_x(self, left: float, width: float) -> float:
        """Choose the x ticks and wrap the label for a frame of this margin and width.

        Returns their height.
        """
        self.x_ticks = self._fit_x_ticks(self.x, left, width)
        self.x_label = self._face.wrap(self.panel.x.label, self._size, width)
        return _TICK + 3 + (self._tick_lines() + len(self.x_label)) * self._line + 1

    def least_height(self) -> float:
        return max(_LEAST_HEIGHT, self._height_for(self.y_ticks))

    def _height_for(self, ticks: Ticks) -> float:
        """The smallest frame height at which the y tick labels do not overlap."""
        rows = zip(
            self.y.share([tick for tick, _ in ticks]).tolist(),
            (len(lines) for _, lines in ticks),
            strict=True,
        )
        return max(
            (
                ((one + two) / 2 * self._line + 0.5) / abs(above - below)
                for (below, one), (above, two) in pairwise(rows)
            ),
            default=0,
        )

    def _tick_lines(self) -> int:
        return max((len(lines) for _, lines in self.x_ticks), default=0)

    def _width(self, lines: list[str]) -> float:
        return max((self._face.width(line, self._size) for line in lines), default=0)

    def _longest_word(self, scale: Scale, ticks: list[float]) -> float:
        return self._width([word for tick in ticks for word in scale.axis.wording(tick).split(" ")])

    def _worded(self, scale: Scale, ticks: list[float], width: float) -> Ticks:
        return [(tick, self._face.wrap(scale.axis.wording(tick), self._size, width)) for tick in ticks]

    def _fit_y_ticks(self, scale: Scale, height: float, width: float) -> Ticks:
        """Choose the y ticks.

        A panel grows to fit named rows; beyond one page, names are shortened and then skipped.
        """
        given = scale.axis.ticks
        steps = set() if given is None else {round(after - before, 9) for before, after in pairwise(given)}
        tallest = _TALLEST if len(steps) == 1 else max(height, _LEAST_HEIGHT)
        for ticks in scale.tick_choices(max(4, min(7, int(height / 17) + 1))):
            # A long number is not broken, though it takes more than its share of the panel.
            worded = self._worded(
                scale, ticks, min(max(width, self._longest_word(scale, ticks)), 1.8 * width)
            )
            for most in (3, 2, 1):
                cut = [(tick, _cut_short(lines, most)) for tick, lines in worded]
                if self._height_for(cut) <= tallest:
                    return cut
        return []

    def _fit_x_ticks(self, scale: Scale, left: float, width: float) -> Ticks:
        for ticks in scale.tick_choices(max(4, int(width / 42) + 1)):
            if (row := self._in_one_row(scale, ticks, left, width)) is not None:
                return row
            if scale.axis.staggers:
                upper, lower = (self._in_one_row(scale, ticks[start::2], left, width) for start in (0, 1))
                if upper and lower:
                    gap = [""] * max(len(lines) for _, lines in upper)
                    return sorted([*upper, *((tick, [*gap, *lines]) for tick, lines in lower)])
        return []

    def _in_one_row(self, scale: Scale, ticks: list[float], left: float, width: float) -> Ticks | None:
        """None if the labels would touch."""
        places = (scale.share(ticks) * width).tolist()
        slot = min((abs(after - before) for before, after in pairwise(places)), default=width)
        longest = self._longest_word(scale, ticks)
        worded = self._worded(scale, ticks, min(max(slot - 6, longest), width))
        spans = sorted(
            self._span(at, self._width(lines), -left, width + _GAP)
            for at, (_, lines) in zip(places, worded, strict=True)
        )
        if any(after[0] - before[1] < 5 for before, after in pairwise(spans)):
            return None
        return [(tick, _cut_short(lines, 4)) for tick, lines in worded]

    @staticmethod
    def _span(middle: float, width: float, left: float, right: float) -> tuple[float, float]:
        """Centred, unless that would stick out of the panel."""
        start = max(min(middle - width / 2, right - width), left)
        return start, start + width

    def words(self, plot: Plot, cell: Box) -> list[Shape]:
        theme, size, frame = self._theme, self._size, plot.frame
        start = cell.top + _HEADROOM
        under_title = start + len(self.title) * (self._line + 1)
        shapes: list[Shape] = [
            *text_lines(self.title, cell.left, start, size + 0.7, theme.ink, bold=True),
            *text_lines(self.y_label, cell.left, under_title, size, theme.muted),
        ]

        def add(lines: list[str], top: float, x: float, centred: bool) -> None:
            for row, line in enumerate(lines):
                width = self._width([line])
                left = self._span(x, width, cell.left, frame.right + _GAP)[0] if centred else x - width
                shapes.extend(text_lines([line], left, top + row * self._line, size, theme.muted))

        for tick, lines in self.y_ticks:
            add(lines, plot.up([tick])[0] - len(lines) * self._line / 2, frame.left - _GAP, centred=False)
        top = frame.bottom + _TICK + 1.5
        for tick, lines in self.x_ticks:
            add(lines, top, plot.across([tick])[0], centred=True)
        add(
            self.x_label,
            top + self._tick_lines() * self._line + 2,
            frame.left + frame.width / 2,
            centred=True,
        )
        return shapes

    def grid(self, plot: Plot, labels: list[Box]) -> list[Shape]:
        """The grid lines, with gaps behind labels, and the x axis with its ticks."""
        frame = plot.frame
        faint: list[Points] = []
        firm = [segment(frame.left, frame.bottom, frame.right, frame.bottom)]
        for x in plot.across([tick for tick, _ in self.x_ticks]):
            firm.append(segment(x, frame.bottom, x, frame.bottom + _TICK))
        for tick, _ in self.y_ticks:
            y, start = plot.up([tick])[0], frame.left
            lines = firm if tick == 0 and self.panel.y.ticks is None else faint
            for box in sorted(box.grown(2) for box in labels if box.top <= y <= box.bottom):
                lines += [segment(start, y, box.left, y)] if box.left > start else []
                start = max(start, box.right)
            lines += [segment(start, y, frame.right, y)] if start < frame.right else []
        return [Outline(faint, self._theme.rule, 0.45), Outline(firm, AXIS_COLOUR, 0.6)]


def _cut_short(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1] + "…"]
