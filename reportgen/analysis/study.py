"""All that is learned from the data before a payoff or a limit is looked at, on folds that models share."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.bins import Bins
from reportgen.analysis.cells import Cells, gather_bins
from reportgen.analysis.chance import fit_chances
from reportgen.analysis.folds import Folds
from reportgen.analysis.intervals import clustering
from reportgen.analysis.policy import Policy, in_precision
from reportgen.analysis.sample import Sample
from reportgen.cases import Bools, Floats, Ints

# An empty bin counts as this much of a case, so that the curve places a threshold within a gap.
_EMPTY_BIN = 0.1


@dataclass(frozen=True)
class ModelFit:
    """One score column, by fit and bin. Fit 0 learned from all cases."""

    bins: Bins
    # Each cell's bin.
    code: Ints
    # The sums that each fit learned from, and those that its curve expects in their place.
    learned: Floats
    expected: Floats
    chances: Floats

    def expected_of(self, policy: Policy) -> Floats:
        """The sums that the curve expects a threshold on this score, or a pick by lot, to flag."""
        portions = self.bins.pooled(self.bins.portions(policy.cutoff))
        return policy.portion * np.tensordot(portions, self.expected[0], 1)

    def chance_at(self, cutoff: float) -> float:
        return float(np.interp(cutoff, self.bins.centres, self.chances[0]))


def fit_model(bins: Bins, code: Ints, folds: Folds) -> ModelFit:
    learned = folds.training(code, len(bins))
    unit = unit_weights(folds.cells)
    chances = fit_chances(bins, learned[..., 0], unit)
    weight = learned[..., 0].sum(axis=-1)
    weight = np.where(weight > 0, weight, _EMPTY_BIN * unit.min())
    return ModelFit(
        bins, code, learned, by_class(chances, weight[..., None]) * _mean_measures(learned, unit), chances
    )


def by_class(chances: Floats, sums: Floats) -> Floats:
    """Split sums over both classes into those expected of each."""
    return np.asarray(np.stack([1 - chances, chances], axis=-1)[..., None] * sums[..., None, :])


def unit_weights(cells: Cells) -> Floats:
    """The weight that tells as much as one case, for each class."""
    squares = np.bincount(cells.positive, cells.weight**2 / cells.count, 2)
    return np.asarray(clustering(cells) * squares / np.bincount(cells.positive, cells.weight, 2))


def _mean_measures(learned: Floats, unit: Floats) -> Floats:
    """Each class's mean amounts near each bin, after a leading 1. More cases give a narrower window."""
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


class Study:
    def __init__(self, sample: Sample, seed: int = 0) -> None:
        self.sample, self.seed = sample, seed
        binnings = [Bins.of(sample, column) for column in sample.cases.scores]
        self.cells = gather_bins(sample, binnings, seed)
        self.folds = Folds.of(self.cells, seed)
        self.models = {
            bins.column: fit_model(bins, code, self.folds)
            for bins, code in zip(binnings, self.cells.codes, strict=True)
        }
        self.total = binnings[0].table.total
        self.weight = binnings[0].table.weight
        self._flags: dict[Policy, Floats] = {}

    def flags(self, policy: Policy) -> Floats:
        """The portion of each cell that a fixed policy flags."""
        if policy not in self._flags:
            self._flags[policy] = self._count_flags(policy)
        return self._flags[policy]

    def _count_flags(self, policy: Policy) -> Floats:
        cells = self.cells
        if policy.rule == "baseline":
            tier, chances = self.sample.tiers(policy)
            flagged = np.bincount(self._row_cells, chances.take(tier) * self.sample.row_weights(), len(cells))
            return np.asarray((flagged / cells.weight).clip(0, 1))
        if policy.column is None:
            return np.broadcast_to(0.0 if policy.rule == "none" else policy.portion, len(cells))
        model = self.models[policy.column]
        if policy.rule == "per_case":
            return self._portions(np.flatnonzero(self.sample.reached(policy)))
        flags = cells.look_up(policy.portion * model.bins.portions(policy.cutoff), model.code)
        if cells.of_row is None or policy.cutoff in model.bins.edges:
            return flags
        # Only the bin that the cutoff falls in needs its rows.
        cut = model.code == model.bins.index(
            in_precision([policy.cutoff], model.bins.table.classes[0].scores)
        )
        rows = np.flatnonzero(cut.take(cells.of_row))
        reached = rows[policy.reaches(self.sample.cases.take(rows))]
        flags[cut] = policy.portion * self._portions(reached, cut)
        return flags

    @property
    def _row_cells(self) -> Ints:
        """Each row's cell, which is looked up by class and bin where the cells came from a table."""
        cells = self.cells
        if cells.of_row is not None:
            return cells.of_row
        (column, model), *_ = self.models.items()
        place = np.zeros((2, len(model.bins)), np.intp)
        place[cells.positive, model.code] = np.arange(len(cells))
        return np.asarray(place[self.sample.cases.outcome, model.bins.index(self.sample.scores(column))])

    def _portions(self, rows: Ints, chosen: Bools | slice = slice(None)) -> Floats:
        """How much of each chosen cell these rows are."""
        cells = self.cells
        assert cells.of_row is not None
        weights = np.bincount(cells.of_row[rows], self.sample.row_weights(rows), len(cells))
        return (weights[chosen] / cells.weight[chosen]).clip(0, 1)
