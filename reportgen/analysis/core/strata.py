"""Cases gathered into strata, so that intervals and folds cost little at any row count.

The cases of a stratum share a class, a group and every given code (a score bin, say), and their weights and
amounts are within a fifth of each other. Strata are sorted by those values, negatives first, so neither row
order nor writing repeated rows as one with a count changes them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.bins import Bins
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.sample import Sample
from reportgen.cases import Bools, Floats, Ints

# More groups than this are pooled at random, which keeps every group whole.
MOST_GROUPS = 200
# Weights and amounts are stratified in steps of a fifth, down to this many halvings of the largest.
STEPS_PER_DOUBLING, DOUBLINGS = 4, 40


@dataclass(frozen=True)
class Strata:
    """Each array has one entry for each stratum, except ``of_row``."""

    # The class: 0 or 1.
    positive: Ints
    # The number of cases, without their weights.
    count: Floats
    # (strata, measures): the weight, then weight times each amount.
    sums: Floats
    # The codes that the strata were gathered by, and one for their amounts.
    codes: tuple[Ints, ...]
    amount_code: Ints | None = None
    group: Ints | None = None
    # A stated base rate fixes the classes' shares, which then add no variance.
    base_rate_stated: bool = False
    # Each row's stratum; None where the strata came straight from a table.
    of_row: Ints | None = None

    def __len__(self) -> int:
        return len(self.count)

    @cached_property
    def weight(self) -> Floats:
        return np.ascontiguousarray(self.sums[:, 0])

    @cached_property
    def classes(self) -> tuple[slice, slice]:
        """Where the negatives' strata stand, and the positives'."""
        first = len(self) - np.count_nonzero(self.positive)
        return slice(0, first), slice(first, len(self))

    @cached_property
    def groups(self) -> int | None:
        return None if self.group is None else int(np.count_nonzero(np.bincount(self.group)))

    def stakes(self, payoffs: PayoffMatrix) -> Floats:
        """Each stratum's payoff if it is flagged, less its payoff if it is not."""
        stakes = np.empty(len(self))
        for own, price in zip(self.classes, payoffs.stakes, strict=True):
            np.einsum("cm,m->c", self.sums[own], price, out=stakes[own])
        return stakes

    def look_up(self, table: Floats, code: Ints) -> Floats:
        """``table[code, class]`` for each stratum. ``table`` has the shape (codes, 2)."""
        entries = table.ravel()
        return bulk.column(lambda part: entries.take(2 * code[part] + self.positive[part]), len(self), float)

    def tally(self, code: Any, size: int, portion: Any = 1.0, stratum: Any = slice(None)) -> Floats:
        """Sums of shape (size, 2, measures), by ``code``, over ``portion`` of each stratum in ``stratum``."""
        place = 2 * np.asarray(code, dtype=np.intp) + self.positive[stratum]
        sums = [np.bincount(place, portion * measure[stratum], minlength=2 * size) for measure in self.sums.T]
        return np.stack(sums, axis=-1, dtype=float).reshape(size, 2, -1)

    def flagged(self, flags: Any) -> Floats:
        """The sums over the flagged portion of each stratum."""
        flags = np.broadcast_to(flags, len(self))
        return np.array([np.einsum("c,cm->m", flags[own], self.sums[own]) for own in self.classes])

    def take(self, chosen: Bools) -> "Strata":
        """Some of the strata, such as a segment's. A stated base rate does not hold within them."""
        group = None if self.group is None else self.group[chosen]
        codes = tuple(code[chosen] for code in self.codes)
        return Strata(self.positive[chosen], self.count[chosen], self.sums[chosen], codes, group=group)


def stratify(sample: Sample, codes: Sequence[Ints], seed: int = 0) -> Strata:
    """Strata of the rows that share every code. Codes are whole numbers from 0."""
    cases = sample.cases
    amount_code = join([_size_code(each) for each in cases.amounts.values()])[0] if cases.amounts else None
    weight_code = None if cases.weight is None else _size_code(cases.weight)
    group = None
    if cases.group is not None:
        present, size = join([cases.group])
        group = (np.random.default_rng(seed).permutation(size) % MOST_GROUPS)[present]
    keys = [cases.outcome, *codes, *(each for each in (amount_code, weight_code, group) if each is not None)]
    of_row, size = join(keys)
    member = representatives(of_row, size)
    positive = cases.outcome[member]
    count = np.bincount(of_row, cases.count, minlength=size).astype(float)
    sums = [np.bincount(of_row, measure, minlength=size) for measure in sample.measures] or [count]
    return Strata(
        positive,
        count,
        np.stack(sums, axis=-1) * sample.scale[positive, None],
        tuple(code[member] for code in codes),
        None if amount_code is None else amount_code[member],
        None if group is None else group[member],
        sample.base_rate_stated,
        of_row,
    )


def stratify_by_bin(sample: Sample, binnings: Sequence[Bins], seed: int = 0) -> Strata:
    """Strata by each model's bin. One model on plain rows needs only its table."""
    cases = sample.cases
    if len(binnings) > 1 or cases.amounts or cases.weight is not None or cases.group is not None:
        return stratify(sample, [bins.index(sample.scores(bins.column)) for bins in binnings], seed)
    sums = binnings[0].sums
    positive, code = np.nonzero(sums[..., 0].T > 0)
    filled = sums[code, positive]
    count = np.maximum(np.rint(filled[:, 0] / sample.scale[positive]), 1)
    return Strata(positive, count, filled, (code,), base_rate_stated=sample.base_rate_stated)


def join(codes: Sequence[Ints]) -> tuple[Ints, int]:
    """One code for each combination that occurs, numbered in sorted order; and how many there are."""
    widths = [int(code.max(initial=0)) + 1 for code in codes]
    size = math.prod(widths)
    if size >= 2**62 and len(codes) > 2:
        return join([join(codes[:-1])[0], codes[-1]])

    def combined(part: slice) -> Ints:
        key = np.zeros(part.stop - part.start, dtype=np.int64)
        for code, width in zip(codes, widths, strict=True):
            key *= width
            key += code[part]
        return key

    return _renumber(bulk.column(combined, len(codes[0]), np.int64), size)


def representatives(code: Ints, size: int) -> Ints:
    """For each code, the position of one entry that has it."""
    member = np.zeros(size, dtype=np.intp)
    for part in bulk.parts(len(code)):
        member[code[part]] = np.arange(part.start, part.stop)
    return member


def _renumber(key: Ints, size: int) -> tuple[Ints, int]:
    """Each key's rank among the distinct keys, written over ``key``; and how many are distinct."""
    if size > 4 * len(key) + 2**16:
        order, ordered = bulk.sort_with_order(key)
        key[order] = np.cumsum(np.append(False, ordered[1:] != ordered[:-1]), out=ordered)
        return key, int(ordered[-1]) + 1
    present = np.zeros(size, dtype=bool)
    present[key] = True
    numbers = np.cumsum(present) - 1
    return bulk.fill(key, lambda part: numbers.take(key[part])), int(np.count_nonzero(present))


def _size_code(values: Floats) -> Ints:
    """Equal for values of one sign that are within a fifth of each other."""
    largest = float(max(values.max(initial=0), -values.min(initial=0))) or 1.0

    def code(part: slice) -> Ints:
        size = np.maximum(np.abs(values[part]) / largest, 2.0**-DOUBLINGS)
        return np.asarray(2 * (np.log2(size) * -STEPS_PER_DOUBLING).astype(np.int16) + (values[part] < 0))

    return bulk.column(code, len(values), np.int16)
