"""A limit on spending, where acting costs more for some cases than for others.

Where every action costs the same, the settings turn the budget into a capacity.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from reportgen.analysis.core.counts import coefficients
from reportgen.analysis.core.score_table import SLACK, ScoreTable
from reportgen.cases import Floats
from reportgen.settings.decision import DecisionSettings


@dataclass(frozen=True)
class Budget:
    # The most to spend, spread over all cases.
    per_case: float
    # What multiplies each measure, to give the cost of acting on some cases.
    prices: tuple[float, ...]

    @classmethod
    def of(cls, settings: DecisionSettings) -> Self | None:
        cost = settings.cost_of_acting
        if settings.budget is None or settings.volume is None or cost is None or not cost.columns:
            return None
        amounts = (*settings.amount_columns, *settings.derived_amounts)
        return cls(settings.budget / settings.volume, tuple(coefficients(cost, amounts).tolist()))

    def cost(self, sums: Floats) -> Any:
        return sums.sum(axis=-2) @ np.array(self.prices)

    def used(self, flagged: Floats, total: Floats) -> Any:
        """The share of the budget that acting on these sums takes."""
        return self.cost(flagged) / (self.per_case * total[..., 0].sum(axis=-1))

    def allows(self, flagged: Floats, total: Floats) -> Any:
        return self.used(flagged, total) <= 1 + SLACK

    def lowest_score(self, table: ScoreTable) -> float | None:
        """The lowest score from which every case can be paid for. None if even the highest cannot."""
        low, high, found = 0.0, 1.0, None
        for _ in range(4):
            shares = np.linspace(low, high, 101)
            scores = table.score_at(shares)
            paid = int(np.cumprod(self.allows(table.sums(scores), table.total)).sum())
            if paid == 0:
                break
            found, low, high = float(scores[paid - 1]), shares[paid - 1], shares[min(paid, 100)]
        return found
