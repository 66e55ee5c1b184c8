"""Rows gathered by their codes: whole numbers from 0, such as a class, a score's bin or a segment."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.cases import Floats, Ints

Rows = Ints | slice

# Weights and amounts are coded in steps of a fifth, down to this many halvings of the largest.
STEPS_PER_DOUBLING, DOUBLINGS = 4, 40
# A slot for every combination beats a sort, unless the slots outnumber the rows by more than this.
_SPARE_SLOTS = 1 << 17


@dataclass(frozen=True)
class Gathered:
    """The combinations of codes that occur, in sorted order."""

    # Each has one entry for each combination.
    codes: list[Ints]
    sums: list[Floats]
    # Gives the combination of some of the rows.
    of_rows: Callable[[Rows], Ints]


class _Key:
    """Several codes as the digits of one number, which is below ``size``."""

    def __init__(self, codes: Sequence[Ints]) -> None:
        self._codes, self.rows = codes, len(codes[0])
        self.widths = [int(code.max(initial=0)) + 1 for code in codes]
        self.size = math.prod(self.widths)
        self.has_slots = self.size <= self.rows + _SPARE_SLOTS

    def __call__(self, rows: Rows) -> Ints:
        key = self._codes[0][rows].astype(np.int64)
        for code, width in zip(self._codes[1:], self.widths[1:], strict=True):
            key *= width
            key += code[rows]
        return key

    def numbering(self, present: Any) -> Callable[[Rows], Ints]:
        numbers = np.cumsum(present, dtype=np.int32) - 1
        return lambda rows: numbers.take(self(rows))


def gather(codes: Sequence[Ints], columns: Sequence[bulk.Summed]) -> Gathered:
    """Sum each column by combination. The first must be above zero in every row."""
    key = _Key(codes)
    if key.has_slots:
        sums = bulk.tally(key, key.size, columns, key.rows)
        present = sums[0] > 0
        found = np.unravel_index(np.flatnonzero(present), key.widths)
        return Gathered(list(found), [each[present] for each in sums], key.numbering(present))
    joined, size = join(codes)
    member = representatives(joined, size)
    sums = bulk.tally(joined.__getitem__, size, columns, key.rows)
    return Gathered([code[member] for code in codes], sums, joined.__getitem__)


def join(codes: Sequence[Ints]) -> tuple[Ints, int]:
    """One code for each combination that occurs, numbered in sorted order; and how many there are."""
    key = _Key(codes)
    if key.has_slots:
        present = np.zeros(key.size, bool)
        for part in bulk.parts(key.rows):
            present[key(part)] = True
        return bulk.column(key.numbering(present), key.rows, np.int32), int(np.count_nonzero(present))
    if key.size >= 2 ** (63 - key.rows.bit_length()) and len(codes) > 2:
        return join([join(codes[:-1])[0], codes[-1]])
    return bulk.ranks(bulk.column(key, key.rows, np.int64))


def representatives(code: Ints, size: int) -> Ints:
    """For each code, the position of one entry that has it."""
    member = np.zeros(size, dtype=np.int32)
    for part in bulk.parts(len(code)):
        member[code[part]] = np.arange(part.start, part.stop)
    return member


def size_code(values: Floats) -> Ints:
    """Equal for values of one sign that are within a fifth of each other."""
    largest = float(max(values.max(initial=0), -values.min(initial=0))) or 1.0

    def code(part: slice) -> Ints:
        size = np.maximum(np.abs(values[part]) / largest, 2.0**-DOUBLINGS)
        return np.asarray(2 * (np.log2(size) * -STEPS_PER_DOUBLING).astype(np.int16) + (values[part] < 0))

    return bulk.column(code, len(values), np.int16)
