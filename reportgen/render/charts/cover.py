"""Which parts of a panel are covered, as a grid of one-point cells.

A summed-area table tells at once how much lies under any box, so that thousands of places can be tried.
"""

from collections.abc import Iterable

import numpy as np

from reportgen.render.charts.shapes import Box, Disc, Outline, Points, Shape, spaced


class Cover:
    def __init__(self, frame: Box, shapes: Iterable[Shape] = (), *, of: Iterable["Cover"] = ()) -> None:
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
