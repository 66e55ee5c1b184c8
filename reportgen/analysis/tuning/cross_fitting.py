"""Cross-fitting: the folds, and each model's probability curve fitted once without each of them.

Nothing here depends on a payoff or a limit, so one fit serves every what-if.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.bins import Bins
from reportgen.analysis.core.codes import gather
from reportgen.analysis.core.counts import PayoffMatrix, join_steps
from reportgen.analysis.core.policy import Assignment, Cut, Policy, in_precision
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import Strata, stratify_by_bin
from reportgen.analysis.stats.bootstrap import Bootstrap, draw_bootstrap
from reportgen.analysis.stats.intervals import clustering
from reportgen.analysis.stats.probability_curve import fit_chances
from reportgen.cases import Floats, Ints

FOLDS = 10
# A second deal halves the luck of the first.
_REPEATS = 2
# With more strata there is no luck left to halve, and a pass over all of them is slow.
MANY_STRATA = 200_000


@dataclass(frozen=True)
class Folds:
    """The strata dealt into ten folds, once or twice. A *piece* is the part of one stratum in one fold.

    A *fit* is one training set: fit 0 is all cases, and each later fit leaves one fold out. ``stratum``,
    ``fit`` and ``portion`` have an entry for each piece: its stratum, the fit that leaves it out, and how
    much of its stratum it is.
    """

    strata: Strata
    repeats: int
    stratum: Ints
    fit: Ints
    portion: Floats

    @classmethod
    def of(cls, strata: Strata, seed: int) -> Self:
        generator = np.random.default_rng(seed)
        repeats = _REPEATS if len(strata) <= MANY_STRATA else 1
        deals = [_deal(strata, generator, 1 + repeat * FOLDS) for repeat in range(repeats)]
        stratum, fit, portion = deals[0] if repeats == 1 else map(np.concatenate, zip(*deals, strict=True))
        return cls(strata, repeats, stratum, fit, portion)

    def merged(self, kept: Sequence[int]) -> "Folds":
        """The same folds, over ``strata.merged(kept)``."""
        strata, merged_into = self.strata.merged(kept)
        pieces, count = len(self.fit), self.strata.count
        stratum = bulk.column(lambda part: merged_into(self.stratum[part]), pieces, np.int32)
        found = gather([stratum, self.fit], [lambda part: self.portion[part] * count[self.stratum[part]]])
        stratum, fit = found.codes[0].astype(np.int32), found.codes[1].astype(np.int8)
        return Folds(strata, self.repeats, stratum, fit, found.sums[0] / strata.count[stratum])

    @property
    def fits(self) -> int:
        return 1 + self.repeats * FOLDS

    def held(self, flags: Floats) -> Floats:
        """The sums flagged among the cases that each fit holds out, from a flag for each piece."""
        return self.strata.tally(self.fit, self.fits, flags * self.portion, self.stratum)

    def training(self, code: Ints, size: int) -> Floats:
        """The sums that each fit learns from, by fit, code and class."""
        place = self.fit.astype(np.intp) * size + code[self.stratum]
        held = self.strata.tally(place, self.fits * size, self.portion, self.stratum).reshape(
            self.fits, size, 2, -1
        )
        total = held.sum(axis=0) / self.repeats
        learned = total - held
        # What a fold takes whole must leave nothing, not a speck of rounding.
        return np.asarray(learned * (learned[..., :1] > 1e-9 * total[..., :1]))

    def by_stratum(self, flags: Floats) -> Floats:
        """The portion of each stratum that is flagged, from a flag for each piece."""
        return (np.bincount(self.stratum, flags * self.portion, len(self.strata)) / self.repeats).clip(0, 1)

    def elsewhere(self, held: Floats) -> Floats:
        """From a total for each fit's held-out fold, the total over the other nine folds.

        This lets a fold choose between rival policies without a look at its own cases.
        """
        by_deal = held[1:].reshape(self.repeats, FOLDS)
        totals = by_deal.sum(axis=1, keepdims=True)
        return np.concatenate([totals.sum(axis=0) / self.repeats, (totals - by_deal).ravel()])


def _deal(strata: Strata, generator: np.random.Generator, first_fit: int) -> tuple[Ints, Ints, Floats]:
    """Each piece's stratum, fit and portion. There can be a piece for each row, so the types are narrow."""
    numbers = np.arange(len(strata), dtype=np.int32)
    if strata.group is not None:
        fit = (first_fit + generator.permutation(int(strata.group.max()) + 1) % FOLDS).astype(np.int8)
        return numbers, fit[strata.group], np.ones(len(strata))

    def count(chosen: Ints | slice) -> Ints:
        return np.asarray(np.maximum(np.rint(strata.count[chosen]), 1), np.int64)

    def one_by_one(part: slice) -> Ints:
        """A piece for each case of the small strata."""
        sizes = count(part)
        return np.repeat(numbers[part], sizes * (sizes <= FOLDS))

    large = numbers[bulk.column(lambda part: count(part) > FOLDS, len(strata), bool)]
    sizes = count(large)
    split = generator.multinomial(sizes, np.full(FOLDS, 1 / FOLDS))
    stratum = np.concatenate([*bulk.in_parts(one_by_one, len(strata)), np.repeat(large, FOLDS)])
    singles = len(stratum) - split.size
    fit, portion = np.empty(len(stratum), np.int8), np.empty(len(stratum))
    for part in bulk.parts(singles):
        fit[part] = first_fit + generator.integers(FOLDS, size=part.stop - part.start)
        portion[part] = 1 / count(stratum[part])
    fit[singles:] = np.tile(first_fit + np.arange(FOLDS), len(large))
    portion[singles:] = (split / sizes[:, None]).ravel()
    return stratum, fit, portion


# An empty bin counts as this much of a case, so that the curve places a threshold within a gap.
_EMPTY_BIN = 0.1


@dataclass(frozen=True)
class ModelFit:
    """One score column's probability curve, fitted once for each training set of ``Folds``.

    ``chances`` has the shape (fits, bins). ``learned`` and ``expected`` have the shape (fits, bins, 2,
    measures).
    """

    bins: Bins
    # Each stratum's bin.
    code: Ints
    # The sums that each fit learned from, and those that its curve expects in their place.
    learned: Floats
    expected: Floats
    chances: Floats

    def expected_of(self, policy: Policy) -> Floats:
        """The sums that the curve expects thresholds on this score, or a pick by lot, to flag."""
        pooled = ((cut.portion, self.bins.pooled(self.bins.portions(cut.cutoff))) for cut in policy.cuts)
        return join_steps([portion * np.tensordot(each, self.expected[0], 1) for portion, each in pooled])

    def chance_at(self, cutoff: float) -> float:
        return float(np.interp(cutoff, self.bins.centres, self.chances[0]))


def fit_model(bins: Bins, code: Ints, folds: Folds) -> ModelFit:
    learned = folds.training(code, len(bins))
    unit = unit_weights(folds.strata)
    chances = fit_chances(bins, learned[..., 0], unit)
    weight = learned[..., 0].sum(axis=-1)
    weight = np.where(weight > 0, weight, _EMPTY_BIN * unit.min())
    return ModelFit(
        bins, code, learned, by_class(chances, weight[..., None]) * _mean_measures(learned, unit), chances
    )


def by_class(chances: Floats, sums: Floats) -> Floats:
    """Split sums over both classes into those expected of each."""
    return np.asarray(np.stack([1 - chances, chances], axis=-1)[..., None] * sums[..., None, :])


def unit_weights(strata: Strata) -> Floats:
    """The weight that tells as much as one case, for each class."""
    squares = np.bincount(strata.positive, strata.weight**2 / strata.count, 2)
    return np.asarray(clustering(strata) * squares / np.bincount(strata.positive, strata.weight, 2))


def _mean_measures(learned: Floats, unit: Floats) -> Floats:
    """Each class's mean amounts around each bin, by kernel smoothing over the ranks.

    The first measure is the weight, so its mean is 1. The kernel narrows as the cases grow in number.
    """
    means = np.ones_like(learned)
    if learned.shape[-1] == 1:
        return means
    for positive in (0, 1):
        sums = learned[:, :, positive]
        weight = sums[0, :, 0]
        place = (np.cumsum(weight) - weight / 2) / weight.sum()
        width = 0.8 * (weight.sum() / unit[positive]) ** -0.25
        near = np.exp(-0.5 * ((place[:, None] - place) / width) ** 2) @ sums
        means[:, :, positive, 1:] = near[..., 1:] / np.maximum(near[..., :1], 1e-300)
    return means


class CrossFit:
    """The strata, the folds and every model's fitted curves. All models share the same folds."""

    def __init__(self, sample: Sample, seed: int = 0) -> None:
        self.sample, self.seed = sample, seed
        binnings = [Bins.of(sample, column) for column in sample.cases.scores]
        self.folds = Folds.of(stratify_by_bin(sample, binnings, seed), seed)
        self.total = binnings[0].table.total
        self.weight = binnings[0].table.weight
        self._flags: dict[Policy, Floats] = {}
        self._is_crowded = len(binnings) > 1 and len(self.strata) > MANY_STRATA
        self._views: dict[tuple[str, ...], CrossFit] = {}
        self.models: dict[str, ModelFit] = {}
        for at, (bins, code) in enumerate(zip(binnings, self.strata.codes, strict=True)):
            folds = self.folds.merged([at]) if self._is_crowded else self.folds
            model = fit_model(bins, folds.strata.codes[0] if self._is_crowded else code, folds)
            self.models[bins.column] = replace(model, code=code)
            if self._is_crowded:
                self._add_view((bins.column,), folds)

    @property
    def strata(self) -> Strata:
        return self.folds.strata

    def on(self, *columns: str | None) -> "CrossFit":
        """The same fit, for work that reads only these score columns.

        The bins of several models can give nearly each row a stratum of its own. The strata are then merged
        over the other models' bins. Work that reads no column gets the first model's.
        """
        if not self._is_crowded:
            return self
        names = list(self.models)
        kept = [at for at, name in enumerate(names) if name in columns] or [0]
        key = tuple(names[at] for at in kept)
        if key not in self._views:
            self._add_view(key, self.folds.merged(kept))
        return self._views[key]

    def _add_view(self, columns: tuple[str, ...], folds: Folds) -> None:
        view = self._views[columns] = copy(self)
        view.folds, view._flags, view._is_crowded = folds, {}, False
        codes = zip(columns, folds.strata.codes, strict=True)
        view.models = {column: replace(self.models[column], code=code) for column, code in codes}

    def bootstrap(self, column: str, payoffs: PayoffMatrix | None) -> Bootstrap:
        own = self.on(column)
        model = own.models[column]
        return draw_bootstrap(own.strata, model.bins, model.code, payoffs, self.seed)

    def flags(self, policy: Policy) -> Floats:
        """The portion of each stratum that a fixed policy flags; with several steps, a row for each."""
        if policy not in self._flags:
            self._flags[policy] = self._count_flags(policy)
        return self._flags[policy]

    def _count_flags(self, policy: Policy) -> Floats:
        strata = self.strata
        if policy.actions and policy.cuts:
            return np.stack([self.flags(cut) for cut in policy.cuts])
        if not isinstance(policy, Cut):
            steps = self._portions(self.sample.assign(policy))
            return steps if policy.actions else steps[0]
        if policy.column is None:
            return np.broadcast_to(policy.portion, len(strata))
        model = self.models[policy.column]
        flags = strata.look_up(policy.portion * model.bins.portions(policy.cutoff), model.code)
        if strata.of_rows is None or policy.cutoff in model.bins.edges:
            return flags
        # Only the bin that the cutoff falls in needs its rows.
        scores = self.sample.scores(policy.column)
        cutoff = in_precision([policy.cutoff], scores)
        (place,) = model.bins.index(cutoff)
        rows = np.flatnonzero(
            (scores >= cutoff) & (scores < in_precision(model.bins.edges[place + 1], scores))
        )
        reached = np.bincount(strata.of_rows(rows), self.sample.row_weights(rows), len(strata))
        cut = model.code == place
        flags[cut] = policy.portion * (reached[cut] / strata.weight[cut]).clip(0, 1)
        return flags

    def _portions(self, assignment: Assignment) -> Floats:
        """By step, how much of each stratum takes it."""
        rows, strata = assignment.rows_with_steps(), self.strata
        place, weights, tier = self._strata_of(rows), self.sample.row_weights(rows), assignment.tier[rows]
        taking = [np.bincount(place, weights * each[tier], len(strata)) for each in assignment.step_chances]
        return np.asarray((taking / strata.weight).clip(0, 1))

    def _strata_of(self, rows: Ints) -> Ints:
        """Each row's stratum, which is looked up by class and bin where the strata came from a table."""
        strata = self.strata
        if strata.of_rows is not None:
            return strata.of_rows(rows)
        (column, model), *_ = self.models.items()
        place = np.zeros((2, len(model.bins)), np.intp)
        place[strata.positive, model.code] = np.arange(len(strata))
        return np.asarray(
            place[self.sample.cases.outcome[rows], model.bins.index(self.sample.scores(column)[rows])]
        )
