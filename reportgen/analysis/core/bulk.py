"""Sorting, searching and looping over millions of rows, with the answers of numpy's plain calls."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from reportgen.cases import Floats, Ints

Task = TypeVar("Task")
Result = TypeVar("Result")

# The temporaries of this many rows stay in the processor's cache.
_PART = 1 << 16
# More threads only wait for memory, and each holds temporaries of its own.
_THREADS = min(os.cpu_count() or 1, 4)
# Dropping these bits of a float32 leaves slots that are 0.2% wide.
_FINE_BITS = 14


def parts(rows: int) -> list[slice]:
    return [slice(start, min(start + _PART, rows)) for start in range(0, rows, _PART)]


def side_by_side(work: Callable[[Task], Result], tasks: Iterable[Task], rows: int) -> list[Result]:
    """Each task's result, in order. Numpy lets threads run at once, which pays on many ``rows``."""
    if rows <= 4 * _PART:
        return list(map(work, tasks))
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(work, tasks))


def in_parts(work: Callable[[slice], Result], rows: int) -> list[Result]:
    """The result for each part of the rows. The parts are the same on any machine."""
    return side_by_side(work, parts(rows), rows)


def total(work: Callable[[slice], Any], rows: int) -> Any:
    """The sum over the parts of a number, or of several. With no rows there is one empty part."""
    return np.add.reduce(in_parts(work, rows) or [work(slice(0, 0))])


def fill(values: NDArray[Any], work: Callable[[slice], Any]) -> NDArray[Any]:
    """Overwrite the values, part by part."""
    in_parts(lambda part: values.__setitem__(part, work(part)), len(values))
    return values


def column(work: Callable[[slice], Any], rows: int, dtype: DTypeLike) -> NDArray[Any]:
    """A value for each row, worked out part by part."""
    return fill(np.empty(rows, dtype), work)


def take(values: NDArray[Any], rows: Ints) -> NDArray[Any]:
    return column(lambda part: values.take(rows[part]), len(rows), values.dtype)


def sort(values: Floats) -> None:
    """In place."""
    middle = len(values) // 2
    if middle:
        values.partition(middle)
        side_by_side(np.ndarray.sort, (values[:middle], values[middle:]), len(values))


def rising(values: NDArray[Any]) -> tuple[Ints, NDArray[Any]]:
    """The stable order that sorts finite values, and the values in that order.

    ``sort`` is several times faster than ``argsort``, so each value carries its position in its last bits.
    """
    last_bits = (1 << len(values).bit_length()) - 1

    def turned(bits: Any) -> Any:
        """In a negative number, larger last bits come first."""
        return bits ^ (bits >> 63 & last_bits)

    def marked(part: slice) -> Any:
        # Adding zero turns -0.0 into 0.0.
        bits = np.add(values[part], 0.0, dtype=np.float64).view(np.int64)
        return turned(bits & ~last_bits | np.arange(part.start, part.stop))

    order = column(marked, len(values), np.int64)
    sort(order.view(np.float64))
    fill(order, lambda part: turned(order[part]) & last_bits)
    nearly = take(values, order)
    # Values that differ in those bits alone may still be out of place. A merge sort passes over the rest.
    mended = nearly.argsort(kind="stable")
    ordered = take(nearly, mended)
    return fill(mended, lambda part: order.take(mended[part])), ordered


def steps_reached(edges: Floats, values: Floats) -> Ints:
    """How many of a few rising edges each value reaches.

    A binary search is slow on unsorted values. So each is put in a slot by its distance above the first edge,
    and only those that share a slot with an edge are searched.
    """

    def slot(each: Floats) -> Ints:
        with np.errstate(over="ignore", invalid="ignore"):
            distance = np.abs(np.maximum(each - np.nan_to_num(edges[0]), 0), dtype=np.float32)
        return np.asarray(distance.view(np.int32) >> _FINE_BITS)

    if not len(edges):
        return np.zeros(len(values), np.int16)
    slots = slot(edges)
    widths = np.diff(slots, prepend=0, append=2 ** (31 - _FINE_BITS))
    by_slot = np.repeat(np.arange(len(edges) + 1, dtype=np.int16 if len(edges) < 2**15 else np.int32), widths)
    by_slot[slots] = -1

    def reached(part: slice) -> Ints:
        found: NDArray[Any] = by_slot.take(slot(values[part]))
        near = np.flatnonzero(found < 0)
        found[near] = edges.searchsorted(values[part][near], "right")
        return found

    return column(reached, len(values), by_slot.dtype)
