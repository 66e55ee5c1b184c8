"""The boxes, lines, discs and words that a chart is laid out as."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# One row a point: x, y.
Points = NDArray[np.float64]
# As shares of the type size: the height of a line, and how far below its top the baseline lies.
LEADING, BASELINE = 1.2, 0.9


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def corners(self) -> Points:
        left, top, right, bottom = self
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], dtype=float)


@dataclass(frozen=True)
class Outline:
    """Lines, or with a fill, closed areas."""

    paths: Sequence[Points]
    stroke: str | None = None
    width: float = 0
    dash: tuple[float, ...] = ()
    fill: str | None = None
    opacity: float = 1


@dataclass(frozen=True)
class Disc:
    x: float
    y: float
    radius: float
    fill: str
    stroke: str | None = None
    width: float = 0


@dataclass(frozen=True)
class Words:
    """One line of text, from the left end of its baseline."""

    x: float
    y: float
    text: str
    size: float
    colour: str
    bold: bool = False


Shape = Outline | Disc | Words


def segment(x1: float, y1: float, x2: float, y2: float) -> Points:
    return np.array([(x1, y1), (x2, y2)], dtype=float)


def text_lines(
    lines: list[str], left: float, top: float, size: float, colour: str, bold: bool = False
) -> list[Words]:
    baselines = (top + (row * LEADING + BASELINE) * size for row in range(len(lines)))
    return [Words(left, y, line, size, colour, bold) for y, line in zip(baselines, lines, strict=True)]


_TOLERANCE = 0.09


def unbroken(rows: Points) -> list[Points]:
    """The stretches between rows that hold a NaN."""
    return [rows[start:end] for start, end in _runs(~np.isnan(rows.sum(axis=1)))]


def _runs(flags: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def clipped_line(points: Points, frame: Box) -> list[Points]:
    frame = frame.grown(0.01)
    points = _with_crossings(points, frame)
    middles = (points[:-1] + points[1:]) / 2
    return [thinned(points[start : end + 1]) for start, end in _runs(inside(middles, frame))]


def clipped_area(corners: Points, frame: Box) -> Points:
    ring = _with_crossings(np.vstack([corners, corners[:1]]), frame)
    return thinned(np.clip(ring, frame[:2], frame[2:]))


def inside(points: Points, frame: Box) -> np.ndarray:
    return np.asarray(((points >= frame[:2]) & (points <= frame[2:])).all(axis=1))


def _with_crossings(points: Points, frame: Box) -> Points:
    """The same line, with a point wherever it crosses a side of the frame."""
    for axis, side in zip((0, 1, 0, 1), frame, strict=True):
        offset = points[:, axis] - side
        at = np.flatnonzero(offset[:-1] * offset[1:] < 0)
        if at.size:
            share = offset[at] / (offset[at] - offset[at + 1])
            crossings = points[at] + share[:, None] * (points[at + 1] - points[at])
            crossings[:, axis] = side
            points = np.insert(points, at + 1, crossings, axis=0)
    return points


def thinned(points: Points) -> Points:
    """Douglas and Peucker's simplification, splitting every stretch at once in each round."""
    spots = points[:, 0] + 1j * points[:, 1]
    kept = np.zeros(len(spots), dtype=bool)
    kept[[0, -1]] = True
    while len(spots) > 2:
        ends = np.flatnonzero(kept)
        stretch = np.cumsum(kept[:-1]) - 1
        start, chord = spots[ends[:-1]][stretch], np.diff(spots[ends])[stretch]
        offset = spots[:-1] - start
        along = np.clip((offset * chord.conj()).real / (np.abs(chord) ** 2 + 1e-12), 0, 1)
        distance = np.abs(offset - along * chord)
        furthest = (distance > _TOLERANCE) & (distance == np.maximum.reduceat(distance, ends[:-1])[stretch])
        if not furthest.any():
            break
        kept[:-1] |= furthest
    return points[kept]


def spaced(points: Points, step: float) -> Points:
    """Points along a line, at most ``step`` apart."""
    travelled = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
    stops = np.linspace(0, travelled[-1], int(travelled[-1] / step) + 2)
    return np.column_stack([np.interp(stops, travelled, points[:, axis]) for axis in (0, 1)])
