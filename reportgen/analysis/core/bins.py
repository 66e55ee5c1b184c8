"""A score table reduced to about 200 bins, for curve fitting, the bootstrap and charts.

The edges are short decimals, since they are also the cutoffs that can be recommended. They are placed
without a look at the outcomes or the payoff.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from reportgen.analysis.core.bulk import digitize
from reportgen.analysis.core.policy import in_precision, oriented
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import ScoreTable, roundest
from reportgen.cases import Floats, Ints

# Even steps through the bulk of the cases, and steps of about 15% into both tails.
_TAIL = 1 / (1 + np.exp(np.arange(2.2, 12.5, 0.15)))
MARKED_SHARES = np.concatenate([_TAIL, np.linspace(0.1, 0.9, 56)[1:-1], 1 - _TAIL])
# With few cases there are wide gaps between scores, and these offer thresholds inside them.
_LOW_CHANCES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07)
_ROUND_CHANCES = (*_LOW_CHANCES, *(step / 20 for step in range(2, 20)), 0.98, 0.99)


@dataclass(frozen=True)
class Bins:
    """Bin ``i`` holds the oriented scores from ``edges[i]`` up to ``edges[i + 1]``. The ends are infinite."""

    column: str
    table: ScoreTable
    edges: Floats
    # (edges, 2, measures): the sums at or above each edge.
    reached: Floats
    # Each bin's median score.
    centres: Floats
    # The chance of a positive that each centre claims; None where scores are not probabilities.
    stated: Floats | None

    @classmethod
    def of(cls, sample: Sample, column: str) -> Self:
        table, probability = sample.table(column), sample.is_probability(column)
        marks = np.unique(np.append(table.score_at(MARKED_SHARES), [table.lowest, table.highest]))
        inner = {roundest(low, high, table.precision) for low, high in pairwise(marks.tolist())}
        if probability and len(marks) > 2:
            offered = (oriented(chance, sample.direction_of(column)) for chance in _ROUND_CHANCES)
            inner.update(edge for edge in offered if table.lowest < table.precision(edge) <= table.highest)
        edges = np.array([-np.inf, *sorted(inner), np.inf])
        reached = table.sums(edges)
        shares = reached[..., 0].sum(axis=-1) / table.weight
        bounds = edges.clip(table.lowest, table.highest)
        centres = np.where(
            shares[:-1] > shares[1:],
            table.score_at((shares[:-1] + shares[1:]) / 2),
            bounds[:-1] / 2 + bounds[1:] / 2,
        )
        return cls(
            column,
            table,
            edges,
            reached,
            centres,
            sample.stated_chance(column, centres) if probability else None,
        )

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def sums(self) -> Floats:
        return self.reached[:-1] - self.reached[1:]

    @property
    def shares(self) -> Floats:
        """The share of the cases at or above each edge."""
        return np.asarray(self.reached[..., 0].sum(axis=-1) / self.table.weight)

    def index(self, scores: Floats) -> Ints:
        return digitize(in_precision(self.edges[1:-1], scores), scores)

    def pooled(self, portions: Floats) -> Floats:
        """The weighted mean over the classes of ``portions``, which is (bins, 2).

        A figure from a fitted curve uses this, so that it cannot depend on where in a bin the positives fell.
        """
        weights = self.sums[..., 0] + 1e-300
        return np.asarray((portions * weights).sum(axis=-1) / weights.sum(axis=-1))

    def portions(self, cutoff: float) -> Floats:
        """The share of each bin's weight that a cutoff flags, by class: (bins, 2)."""
        weights = self.sums[..., 0]
        inside = self.table.sums(cutoff)[:, 0] - self.reached[1:, :, 0]
        whole = np.repeat((self.edges[:-1] >= cutoff)[:, None], 2, axis=1).astype(float)
        return np.asarray(np.divide(inside, weights, out=whole, where=weights > 0).clip(0, 1))
