"""Work on millions of rows, where numpy's plain calls take too long or too much memory.

The answers are numpy's. docs/speed.md has the measurement behind each function; elsewhere, use plain numpy.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from reportgen.cases import Floats, Ints

Task = TypeVar("Task")
Result = TypeVar("Result")
# A value for each row, or what gives those of a part. None counts the rows.
Summed = Floats | Callable[[slice], Floats] | None

# The temporaries of this many rows stay in the processor's cache.
_PART = 1 << 16
# More threads only wait for memory, and each holds temporaries of its own.
_THREADS = min(os.cpu_count() or 1, 4)
# Up to this many sums, each part of the rows can have a copy of its own.
_FEW_SUMS = 1 << 12
# Fewer values than this do not repay the making of a look-up table.
_FEW_VALUES = 1000
# Dropping these bits of a float32 leaves slots that are 0.2% wide.
_FINE_BITS = 14


def parts(rows: int) -> list[slice]:
    """Slices that cover the rows, each short enough for its temporaries to stay in the cache."""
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
    """A new array of shape (rows,), computed part by part so that no temporary is that long."""
    return fill(np.empty(rows, dtype), work)


def take(values: NDArray[Any], positions: Ints) -> NDArray[Any]:
    """``values[positions]``."""
    return column(lambda part: values.take(positions[part]), len(positions), values.dtype)


def tally(place: Callable[[slice], Ints], size: int, columns: Sequence[Summed], rows: int) -> list[Floats]:
    """``np.bincount(places, column, size)`` for each column, where ``place`` gives the places of a part."""

    def own_sums(part: slice) -> Floats:
        places = place(part)
        sums = [np.bincount(places, _values(each, part), size) for each in columns]
        return np.array(sums, dtype=float)

    if size <= _FEW_SUMS or rows <= _PART:
        return list(total(own_sums, rows))
    found = [np.zeros(size) for _ in columns]
    for part in parts(rows):
        places = place(part)
        for sums, each in zip(found, columns, strict=True):
            np.add.at(sums, places, 1.0 if each is None else _values(each, part))
    return list(found)


def _values(column: Summed, part: slice) -> Any:
    return None if column is None else column(part) if callable(column) else column[part]


def ranks(keys: Ints) -> tuple[Ints, int]:
    """The inverse that ``np.unique`` gives, and the number of distinct keys. This overwrites the keys.

    They are 64 bits wide and not negative. Where they leave room, each takes its position into the sort.
    """
    bits = len(keys).bit_length()
    keys -= keys.min(initial=2**63 - 1)
    if int(keys.max(initial=0)) >> (63 - bits):
        order, ordered = sort_with_order(keys)
        keys[order] = np.cumsum(np.diff(ordered, prepend=0) > 0, out=ordered)
        return keys, int(ordered[-1]) + 1
    fill(keys, lambda part: keys[part] << bits | np.arange(part.start, part.stop)).sort()
    found, rank, last = np.empty(len(keys), np.int32), -1, -1
    for part in parts(len(keys)):
        ordered = keys[part] >> bits
        numbers = rank + np.cumsum(np.diff(ordered, prepend=last) > 0)
        found[keys[part] & (1 << bits) - 1] = numbers
        rank, last = int(numbers[-1]), int(ordered[-1])
    return found, rank + 1


def sort_with_order(values: NDArray[Any]) -> tuple[Ints, NDArray[Any]]:
    """``order = values.argsort(kind="stable")`` and ``values[order]``, for finite values.

    numpy's ``sort`` is several times faster than its ``argsort``. So each value's position is written into
    its lowest bits, and read back after a plain sort.
    """
    position_bits = (1 << len(values).bit_length()) - 1

    def flip_if_negative(bits: Any) -> Any:
        """Among negative floats, larger low bits sort first."""
        return bits ^ (bits >> 63 & position_bits)

    def with_position(part: slice) -> Any:
        # Adding zero turns -0.0 into 0.0.
        bits = np.add(values[part], 0.0, dtype=np.float64).view(np.int64)
        return flip_if_negative(bits & ~position_bits | np.arange(part.start, part.stop))

    def is_near_next(part: slice) -> Any:
        return ((order[part] ^ order[part.start + 1 : part.stop + 1]) | position_bits) == position_bits

    order = column(with_position, len(values), np.int64)
    order.view(np.float64).sort()
    near = column(is_near_next, max(len(values) - 1, 0), bool)
    fill(order, lambda part: flip_if_negative(order[part]) & position_bits)
    ordered = take(values, order)
    if (ordered[1:] < ordered[:-1]).any():
        # Only values that differ in no other bits can be out of place. A stable sort is quick on them.
        places = np.flatnonzero(np.append(near, False) | np.append(False, near))
        moved = places[ordered[places].argsort(kind="stable")]
        order[places], ordered[places] = order[moved], ordered[moved]
    return order, ordered


def order_of(values: NDArray[Any]) -> Ints:
    """``values.argsort(kind="stable")``, which takes linear time on whole numbers of 16 bits."""
    if values.dtype.kind == "i" and len(values) and int(values.max()) - (least := int(values.min())) < 2**16:
        return column(lambda part: values[part].astype(int) - least, len(values), np.uint16).argsort(
            kind="stable"
        )
    return sort_with_order(values)[0]


def digitize(edges: Floats, values: Floats) -> Ints:
    """``edges.searchsorted(values, "right")``, for a few sorted edges and many unsorted values.

    A binary search mispredicts its branches on such values. So the leading bits of each value's distance from
    the first edge index a look-up table, and only values that share a slot with an edge are searched.
    """

    def slot(each: Floats) -> Ints:
        with np.errstate(over="ignore", invalid="ignore"):
            distance = np.abs(np.maximum(each - np.nan_to_num(edges[0]), 0), dtype=np.float32)
        return np.asarray(distance.view(np.int32) >> _FINE_BITS)

    kind = np.int16 if len(edges) < 2**15 else np.int32
    if not len(edges) or len(values) < _FEW_VALUES:
        return edges.searchsorted(values, "right").astype(kind)
    slots = slot(edges)
    widths = np.diff(slots, prepend=0, append=2 ** (31 - _FINE_BITS))
    by_slot = np.repeat(np.arange(len(edges) + 1, dtype=kind), widths)
    by_slot[slots] = -1

    def reached(part: slice) -> Ints:
        found: NDArray[Any] = by_slot.take(slot(values[part]))
        near = np.flatnonzero(found < 0)
        found[near] = edges.searchsorted(values[part][near], "right")
        return found

    return column(reached, len(values), by_slot.dtype)
