"""Finds each label a free place beside its mark, where it cannot be mistaken for another mark's."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.document.charts import Bars, Dots, Guide, Line, Mark, Marker, Shade
from reportgen.render.charts.marks import Drawn, Plot
from reportgen.render.charts.shapes import (
    LEADING,
    Box,
    Disc,
    Floats,
    Outline,
    Points,
    Shape,
    spaced,
    text_lines,
)
from reportgen.render.fonts.typeface import Typeface


class Occupancy:
    def __init__(self, frame: Box, shapes: Iterable[Shape] = (), *, of: Iterable["Occupancy"] = ()) -> None:
        self._origin = np.array(frame[:2])
        self._last = np.array([int(frame.width), int(frame.height)])
        self._cells = np.zeros(self._last + 1, dtype=bool)
        self._sums: np.ndarray | None = None
        for other in of:
            self._cells |= other._cells
        for shape in shapes:
            self.add(shape)

    def _index(self, points: Points) -> np.ndarray:
        return np.asarray(np.minimum(np.maximum(points - self._origin, 0), self._last).astype(np.intp))

    def add_box(self, box: Box) -> None:
        (left, top), (right, bottom) = self._index(np.array([box[:2], box[2:]]))
        self._cells[left : right + 1, top : bottom + 1] = True
        self._sums = None

    def add(self, shape: Shape) -> None:
        self._sums = None
        if isinstance(shape, Disc):
            self.add_box(Box(shape.x, shape.y, shape.x, shape.y).grown(shape.radius))
        elif isinstance(shape, Outline):
            for path in shape.paths:
                # Bars and symbols are filled, and close enough to boxes.
                if shape.fill:
                    self.add_box(Box(*path.min(axis=0), *path.max(axis=0)))
                else:
                    self._cells[*self._index(spaced(path, 0.7)).T] = True

    def at(self, points: Points) -> np.ndarray:
        index = self._index(points)
        return np.asarray(self._cells[index[..., 0], index[..., 1]])

    def under(self, starts: Points, ends: Points) -> np.ndarray:
        """How many cells are covered in each box, given its top left and bottom right corners."""
        if self._sums is None:
            self._sums = np.zeros(self._last + 2, dtype=np.int32)
            np.cumsum(self._cells.cumsum(axis=1, dtype=np.int32), axis=0, out=self._sums[1:, 1:])
        (left, top), (right, bottom), sums = self._index(starts).T, self._index(ends).T + 1, self._sums
        return np.asarray(sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top])


# The directions from an anchor in which a label may lie, each with a cost. The cheapest place wins.
_WAYS = {
    (1, -1): 0, (0, -1): 0.5, (-1, -1): 1, (0.5, -1): 1, (-0.5, -1): 1.5, (1, 0): 1, (-1, 0): 1.5,
    (1, 1): 2, (0, 1): 2, (-1, 1): 2.5, (0.5, 1): 2.5, (-0.5, 1): 2.5,
}  # fmt: skip
_WAYS_IN_ROW = {way: cost + 20 * abs(way[1]) for way, cost in _WAYS.items()}
_GAPS = np.array([3, 5, 7, 10, 15, 21, 29, 40, 55.0])
# A label further than this from its mark is tied to it by a thin line, the leader.
_NEAR = 7.5
_MOST_ANCHORS = 30
# In points of width.
_SMALL_PANEL = 160
_EXTRA_LINE, _LEADER, _CROSSING, _STRADDLING, _TANGLED, _AMBIGUOUS = 7, 5, 4, 12, 14, 30


@dataclass(frozen=True)
class Placed:
    mark: Mark
    lines: list[str]
    box: Box
    # The two ends of the line from the mark to its label, if it needs one.
    leader: Points | None
    shapes: list[Shape]


class _Candidates(NamedTuple):
    """Places to try, one a row."""

    anchors: Points
    # The label's top left corner.
    starts: Points
    gaps: Floats
    costs: Floats


class _Choice(NamedTuple):
    cost: float
    box: Box
    lines: list[str]
    leader: Points | None


class Labeller:
    """Places the labels of one panel, one after another."""

    def __init__(self, marks: list[Drawn], plot: Plot, face: Typeface, size: float) -> None:
        frame = plot.frame
        self._frame, self._face, self._size = frame, face, size
        self._inks = [(drawn, Occupancy(frame, drawn.ink)) for drawn in marks]
        self._taken = Occupancy(frame, of=(ink for _, ink in self._inks))
        self._labels = Occupancy(frame)
        self._bundle = sum(isinstance(drawn.mark, Line) for drawn in marks) > 3
        # A label reads well on a wash, but not half on it and half off, nor across the line at zero.
        self._borders = _edges(frame, [drawn for drawn in marks if isinstance(drawn.mark, Shade)])
        zero = plot.up([0])[0]
        self._borders.add_box(Box(frame.left, zero, frame.right, zero))
        self._band_edges = _edges(frame, [drawn for drawn in marks if not isinstance(drawn.mark, Shade)])

    def place(self, drawn: Drawn) -> Placed | None:
        """The best free place, or None if there is none."""
        # Rivals are the marks that a reader might take this label to name. For a marker, only other markers
        # are.
        alike = (
            ink
            for other, ink in self._inks
            if other is not drawn and (isinstance(other.mark, Marker) or not isinstance(drawn.mark, Marker))
        )
        rivals = Occupancy(self._frame, of=() if isinstance(drawn.mark, Shade) else alike)
        # In a small panel readers match a label to the nearest line, so a doubtful label goes in the key.
        strict = isinstance(drawn.mark, Line) and self._frame.width < _SMALL_PANEL
        best = None
        for extra, lines in enumerate(self._wrappings(drawn)):
            if best and best.cost <= _EXTRA_LINE * extra + 2:
                break
            choice = self._search(drawn, lines, rivals, _EXTRA_LINE * extra, strict)
            if choice and (best is None or choice.cost < best.cost):
                best = choice
        return None if best is None else self._take(drawn, best)

    def _take(self, drawn: Drawn, choice: _Choice) -> Placed:
        box = choice.box
        shapes: list[Shape] = [] if choice.leader is None else [Outline([choice.leader], drawn.colour, 0.5)]
        for cover in (self._taken, self._labels):
            cover.add_box(box.grown(1))
            for shape in shapes:
                cover.add(shape)
        shapes += text_lines(choice.lines, box.left, box.top, self._size, drawn.colour, is_bold(drawn.mark))
        return Placed(drawn.mark, choice.lines, box, choice.leader, shapes)

    def _wrappings(self, drawn: Drawn) -> Iterator[list[str]]:
        """Ways to wrap the label, fewest lines first. No word that fits the frame is broken."""
        label, bold = drawn.mark.label, is_bold(drawn.mark)
        whole = self._face.width(label, self._size, bold)
        word = max(self._face.width(word, self._size, bold) for word in label.split())
        seen = []
        for share in (1, 0.66, 0.45):
            lines = self._face.wrap(
                label, self._size, min(max(whole * share, word), self._frame.width - 8), bold
            )
            if lines not in seen:
                seen.append(lines)
                yield lines

    def _search(
        self, drawn: Drawn, lines: list[str], rivals: Occupancy, surcharge: float, strict: bool
    ) -> _Choice | None:
        width = max(self._face.width(line, self._size, is_bold(drawn.mark)) for line in lines)
        extent = np.array([width, len(lines) * self._size * LEADING])
        found = _candidates(drawn, extent)
        frame = self._frame.grown(-1.5)
        free = np.flatnonzero(
            ((found.starts >= frame[:2]) & (found.starts + extent <= frame[2:])).all(axis=1)
        )
        free = free[self._taken.under(found.starts[free] - 1.5, found.starts[free] + extent + 1.5) == 0]
        if not free.size:
            return None
        anchors, starts, gaps, costs = (column[free] for column in found)
        ends = starts + extent
        costs += np.minimum(self._band_edges.under(starts, ends) / 3, 16)
        costs += _STRADDLING * (self._borders.under(starts, ends) > 0)
        costs += np.minimum(self._labels.under(starts - 5, ends + 5) / 10, 4)
        tangled = rivals.under(anchors - 2.5, anchors + 2.5) > 0
        # A leader may point to where two or three lines overlap, but with more lines it identifies none.
        costs += np.where(tangled, np.inf if self._bundle and isinstance(drawn.mark, Line) else _TANGLED, 0)
        reach = np.minimum(gaps, _NEAR)[:, None] + 1.5
        ambiguous = rivals.under(starts - reach, ends + reach) > 0
        costs += np.minimum(rivals.under(starts - 12, ends + 12) / 5, 4)
        tied = gaps > _NEAR
        costs += np.where(tied, _LEADER + 2 * ambiguous, _AMBIGUOUS * ambiguous)
        if strict:
            costs[tangled | (~tied & ambiguous)] = np.inf

        nearest = np.clip(anchors, starts - 1, ends + 1)
        best, least = 0, np.inf
        # Following a leader is the costly part, so the cheapest places go first.
        for batch in np.array_split(np.argsort(costs, kind="stable"), len(costs) // 100 + 1):
            if costs[batch[0]] >= least:
                break
            trails = anchors[batch] + np.linspace(0.05, 1, 50)[:, None, None] * (nearest - anchors)[batch]
            crossing = np.where(self._labels.at(trails).any(axis=0), np.inf, rivals.at(trails).any(axis=0))
            if strict:
                # With a margin, since a leader can slip between the cells of a thin line.
                along = trails.reshape(-1, 2)
                touches = rivals.under(along - 1.5, along + 1.5).reshape(trails.shape[:2]).any(axis=0)
                crossing = np.where(touches, np.inf, crossing)
            totals = costs[batch] + _CROSSING * np.where(tied[batch], crossing, 0)
            if totals.min() < least:
                best, least = batch[totals.argmin()], float(totals.min())
        if np.isinf(least):
            return None
        leader = _leader(drawn, anchors[best], nearest[best]) if tied[best] else None
        return _Choice(least + surcharge, Box(*starts[best].tolist(), *ends[best].tolist()), lines, leader)


def _edges(frame: Box, marks: list[Drawn]) -> Occupancy:
    areas = (area for drawn in marks for wash in drawn.washes for area in wash.paths)
    return Occupancy(frame, [Outline([np.vstack([area, area[:1]]) for area in areas])])


def is_bold(mark: Mark) -> bool:
    return isinstance(mark, Marker) and mark.tone == "accent"


def _leader(drawn: Drawn, anchor: Floats, end: Floats) -> Points:
    symbol = 4 if isinstance(drawn.mark, Marker | Dots) else 0
    return np.array([anchor + (end - anchor) * symbol / np.hypot(*(end - anchor)), end])


def _candidates(drawn: Drawn, extent: Floats) -> _Candidates:
    mark = drawn.mark
    anchors = drawn.anchors[np.unique(np.linspace(0, len(drawn.anchors) - 1, _MOST_ANCHORS).astype(int))]
    progress = np.linspace(0, 1, len(anchors))
    if isinstance(mark, Bars):
        costs = (anchors[:, 1] - anchors[:, 1].min()) / 10
    elif isinstance(mark, Guide):
        costs = 6 * (1 - progress)
    elif isinstance(mark, Shade):
        costs = 8 * np.minimum(progress + 0.05, 1 - progress)
    else:
        costs = 4 * np.abs(progress - 0.65)
    if not isinstance(mark, Shade):
        in_row = isinstance(mark, Marker) and mark.in_row
        return _around(anchors, costs, extent, _GAPS, _WAYS_IN_ROW if in_row else _WAYS)
    # A shade's label stands inside it, or else points to it from outside.
    spare = float(np.ptp(drawn.washes[0].paths[0][:, 0]) - extent[0]) / 2 - 2
    if spare < 0:
        return _around(anchors, costs + 8, extent, _GAPS[_GAPS > _NEAR])
    shifts = np.array([(0, 0), (-spare, 0), (spare, 0)])
    starts = (anchors[None] + shifts[:, None] - extent / 2).reshape(-1, 2)
    return _Candidates(
        np.tile(anchors, (3, 1)), starts, np.zeros(len(starts)), np.r_[costs, costs + 2, costs + 2]
    )


def _around(
    anchors: Points,
    costs: Floats,
    extent: Floats,
    gaps: Floats,
    preferred: Mapping[tuple[float, int], float] = _WAYS,
) -> _Candidates:
    ways = np.repeat(list(preferred), len(gaps), axis=0)
    distances = np.tile(gaps, len(preferred))
    offsets = ways * (distances / np.hypot(*ways.T))[:, None] + (ways - 1) / 2 * extent
    surcharges = np.repeat(list(preferred.values()), len(gaps)) + distances / 2
    return _Candidates(
        np.repeat(anchors, len(ways), axis=0),
        (anchors[:, None] + offsets).reshape(-1, 2),
        np.tile(distances, len(anchors)),
        (costs[:, None] + surcharges).ravel(),
    )
