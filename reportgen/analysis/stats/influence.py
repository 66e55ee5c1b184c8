"""The sampling variance of a figure, from each case's influence on it.

A case's *influence* is how much the figure moves for each unit of weight that the case gains. The independent
units are the groups, or else the cases within each class.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import ScoreTable
from reportgen.analysis.stats.estimate import critical_value
from reportgen.cases import Floats

# A value for each of some sorted scores in a table, from their class and their positions in it.
ByPosition = Callable[[int, slice], Any]


def weighted_sums(table: ScoreTable, value: ByPosition) -> Floats:
    """By class, the weighted sum of a value or, along a leading axis, of several."""
    return _by_class(table, lambda own, part: _weighted(table, value, own, part).sum(axis=-1))


def variance_by_score(sample: Sample, table: ScoreTable, influence: ByPosition) -> float:
    """For an influence that depends only on a case's class and score."""
    if sample.cases.group is None:

        def squares(own: int, part: slice) -> Any:
            return (influence(own, part) ** 2 * table.classes[own].squares(part)).sum()

        return within_classes(sample.seen, _by_class(table, squares))
    by_group = np.zeros(int(sample.cases.group.max()) + 1)
    for own, each in enumerate(table.classes):
        assert each.groups is not None
        moved = bulk.column(partial(_weighted, table, influence, own), len(each.scores), float)
        np.add.at(by_group, each.groups, moved)
    return _over_groups(sample, by_group)


def variance_by_row(sample: Sample, influence: Floats) -> float:
    """For any influence. It is given for each row, times the row's weight."""
    cases = sample.cases
    if cases.group is not None:
        return _over_groups(sample, np.bincount(cases.group, influence).astype(float))

    def by_class(part: slice) -> Floats:
        squares = influence[part] ** 2 / (1 if cases.count is None else cases.count[part])
        return np.bincount(cases.outcome[part], squares, 2).astype(float)

    return within_classes(sample.seen, bulk.total(by_class, len(cases)))


def half_width(sample: Sample, table: ScoreTable, influence: ByPosition) -> float:
    """Half the width of a 95% interval. The weighted influences sum to zero."""
    # A stated base rate leaves no doubt about the classes' shares.
    means = weighted_sums(table, influence) / table.total[:, 0] if sample.base_rate_stated else (0.0, 0.0)
    variance = variance_by_score(sample, table, lambda own, part: influence(own, part) - means[own])
    return critical_value(groups=sample.groups) * math.sqrt(variance)


def within_classes(seen: Floats, squares: Floats) -> float:
    """The variance from each class's number of cases, and its sum of squared, weighted influences."""
    return float(squares @ (seen / np.maximum(seen - 1, 1)))


def _over_groups(sample: Sample, by_group: Floats) -> float:
    groups = sample.groups or 1
    return float(by_group @ by_group * groups / max(groups - 1, 1))


def _weighted(table: ScoreTable, value: ByPosition, own: int, part: slice) -> Any:
    return value(own, part) * table.classes[own].weights(part)


def _by_class(table: ScoreTable, work: ByPosition) -> Floats:
    return np.array(
        [bulk.total(partial(work, own), len(each.scores)) for own, each in enumerate(table.classes)]
    )
