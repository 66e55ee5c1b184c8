"""Cases gathered into strata, so that intervals and folds cost little at any row count.

The cases of a stratum share a class, a group and every given code (a score bin, say), and their weights and
amounts are within a fifth of each other. Strata are sorted by those values, negatives first, so neither row
order nor writing repeated rows as one with a count changes them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.bins import Bins
from reportgen.analysis.core.codes import Rows, gather
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.sample import Sample
from reportgen.cases import Bools, Floats, Ints


@dataclass(frozen=True)
class Strata:
    """Each array has one entry for each stratum."""

    # The class: 0 or 1.
    positive: Ints
    # The number of cases, without their weights.
    count: Floats
    # (strata, measures): the weight, then weight times each amount.
    sums: Floats
    # The codes that the strata were gathered by, and those for their amounts and their weights.
    codes: tuple[Ints, ...]
    amount_code: Ints | None = None
    weight_code: Ints | None = None
    group: Ints | None = None
    # A stated base rate fixes the classes' shares, which then add no variance.
    base_rate_stated: bool = False
    # Gives the stratum of some of the rows. None where the strata came straight from a table.
    of_rows: Callable[[Rows], Ints] | None = None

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

    def merged(self, kept: Sequence[int]) -> tuple["Strata", Callable[[Rows], Ints]]:
        """Fewer strata, gathered by only the codes at these positions; and where each of these went."""
        own_codes = (self.amount_code, self.weight_code, self.group)
        found = _gathered(
            self.positive, [self.codes[at] for at in kept], own_codes, [self.count, *self.sums.T]
        )
        merged_into, of_rows = found.of_rows, self.of_rows
        assert merged_into is not None and of_rows is not None
        strata = replace(
            found, base_rate_stated=self.base_rate_stated, of_rows=lambda rows: merged_into(of_rows(rows))
        )
        return strata, merged_into


def stratify(sample: Sample, codes: Sequence[Ints], seed: int = 0) -> Strata:
    """Strata of the rows that share every code. Codes are whole numbers from 0."""
    own_codes = (sample.amount_code, sample.weight_code, sample.pooled_groups(seed))
    found = _gathered(sample.cases.outcome, codes, own_codes, [sample.cases.count, *sample.measures])
    if not sample.base_rate_stated:
        return found
    return replace(found, sums=found.sums * sample.scale[found.positive, None], base_rate_stated=True)


def _gathered(
    positive: Ints, codes: Sequence[Ints], own_codes: Sequence[Ints | None], columns: Sequence[Floats | None]
) -> Strata:
    """``own_codes`` are those of the amounts, the weight and the group. ``columns`` start with the count."""
    found = gather([positive, *codes, *(each for each in own_codes if each is not None)], columns)
    (count, *measures), rest = found.sums, iter(found.codes[1 + len(codes) :])
    amount_code, weight_code, group = (None if each is None else next(rest) for each in own_codes)
    return Strata(
        found.codes[0],
        count,
        np.stack(measures, axis=-1) if measures else count[:, None],
        tuple(found.codes[1 : 1 + len(codes)]),
        amount_code,
        weight_code,
        None if group is None else group.astype(np.intp),
        of_rows=found.of_rows,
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
