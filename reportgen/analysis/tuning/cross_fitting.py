"""Cross-fitting: the folds, and each model's probability curve fitted once without each of them.

Nothing here depends on a payoff or a limit, so one fit serves every what-if.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.analysis.core.bins import Bins
from reportgen.analysis.core.counts import PayoffMatrix, join_steps
from reportgen.analysis.core.policy import Cut, Policy, in_precision
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import Strata, stratify_by_bin
from reportgen.analysis.stats.bootstrap import Bootstrap, draw_bootstrap
from reportgen.analysis.stats.intervals import clustering
from reportgen.analysis.stats.probability_curve import fit_chances
from reportgen.cases import Bools, Floats, Ints

FOLDS = 10
# A second deal halves the luck of the first. With many strata there is no luck left to halve.
_REPEATS, _MOST_CELLS_TO_REPEAT = 2, 200_000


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
        repeats = _REPEATS if len(strata) <= _MOST_CELLS_TO_REPEAT else 1
        deals = [_deal(strata, generator) for _ in range(repeats)]
        return cls(
            strata,
            repeats,
            np.concatenate([stratum for stratum, _, _ in deals]),
            np.concatenate([1 + repeat * FOLDS + fold for repeat, (_, fold, _) in enumerate(deals)]),
            np.concatenate([portion for _, _, portion in deals]),
        )

    @property
    def fits(self) -> int:
        return 1 + self.repeats * FOLDS

    def held(self, flags: Floats) -> Floats:
        """The sums flagged among the cases that each fit holds out, from a flag for each piece."""
        return self.strata.tally(self.fit, self.fits, flags * self.portion, self.stratum)

    def training(self, code: Ints, size: int) -> Floats:
        """The sums that each fit learns from, by fit, code and class."""
        place = self.fit * size + code[self.stratum]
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


def _deal(strata: Strata, generator: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    if strata.group is not None:
        fold = generator.permutation(int(strata.group.max()) + 1) % FOLDS
        return np.arange(len(strata)), fold[strata.group], np.ones(len(strata))
    count = np.maximum(np.rint(strata.count), 1).astype(np.int64)
    small, large = np.flatnonzero(count <= FOLDS), np.flatnonzero(count > FOLDS)
    singles = np.repeat(small, count[small])
    split = generator.multinomial(count[large], np.full(FOLDS, 1 / FOLDS))
    return (
        np.concatenate([singles, np.repeat(large, FOLDS)]),
        np.concatenate([generator.integers(FOLDS, size=len(singles)), np.tile(np.arange(FOLDS), len(large))]),
        np.concatenate([1 / count[singles], (split / count[large, None]).ravel()]),
    )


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
        self.strata = stratify_by_bin(sample, binnings, seed)
        self.folds = Folds.of(self.strata, seed)
        self.models = {
            bins.column: fit_model(bins, code, self.folds)
            for bins, code in zip(binnings, self.strata.codes, strict=True)
        }
        self.total = binnings[0].table.total
        self.weight = binnings[0].table.weight
        self._flags: dict[Policy, Floats] = {}

    def bootstrap(self, column: str, payoffs: PayoffMatrix | None) -> Bootstrap:
        model = self.models[column]
        return draw_bootstrap(self.strata, model.bins, model.code, payoffs, self.seed)

    def flags(self, policy: Policy) -> Floats:
        """The portion of each stratum that a fixed policy flags; with several steps, a row for each."""
        if policy not in self._flags:
            self._flags[policy] = self._count_flags(policy)
        return self._flags[policy]

    def _count_flags(self, policy: Policy) -> Floats:
        strata = self.strata
        if policy.actions and policy.cuts:
            return np.stack([self.flags(cut) for cut in policy.cuts])
        if policy.actions:
            assignment = self.sample.assign(policy)
            tiers = len(assignment.chances)
            place = self._row_strata * tiers + assignment.tier
            weights = np.bincount(place, self.sample.row_weights(), len(strata) * tiers).reshape(-1, tiers)
            return np.asarray((assignment.step_chances @ weights.T / strata.weight).clip(0, 1))
        if not isinstance(policy, Cut):
            flags = self.sample.assign(policy).flags
            rows = np.flatnonzero(flags)
            weights = np.bincount(
                self._row_strata[rows], flags[rows] * self.sample.row_weights(rows), len(strata)
            )
            return np.asarray((weights / strata.weight).clip(0, 1))
        if policy.column is None:
            return np.broadcast_to(policy.portion, len(strata))
        model = self.models[policy.column]
        flags = strata.look_up(policy.portion * model.bins.portions(policy.cutoff), model.code)
        if strata.of_row is None or policy.cutoff in model.bins.edges:
            return flags
        # Only the bin that the cutoff falls in needs its rows.
        cut = model.code == model.bins.index(
            in_precision([policy.cutoff], model.bins.table.classes[0].scores)
        )
        rows = np.flatnonzero(cut.take(strata.of_row))
        reached = rows[policy.reaches(self.sample.cases.take(rows))]
        flags[cut] = policy.portion * self._portions(reached, cut)
        return flags

    @property
    def _row_strata(self) -> Ints:
        """Each row's stratum, which is looked up by class and bin where the strata came from a table."""
        strata = self.strata
        if strata.of_row is not None:
            return strata.of_row
        (column, model), *_ = self.models.items()
        place = np.zeros((2, len(model.bins)), np.intp)
        place[strata.positive, model.code] = np.arange(len(strata))
        return np.asarray(place[self.sample.cases.outcome, model.bins.index(self.sample.scores(column))])

    def _portions(self, rows: Ints, chosen: Bools) -> Floats:
        """How much of each chosen stratum these rows are."""
        strata = self.strata
        assert strata.of_row is not None
        weights = np.bincount(strata.of_row[rows], self.sample.row_weights(rows), len(strata))
        return (weights[chosen] / strata.weight[chosen]).clip(0, 1)
