"""Two rankings given the same workload, compared case by case."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis import intervals
from reportgen.analysis.cells import gather
from reportgen.analysis.counts import Counts, Prices
from reportgen.analysis.estimate import Estimate
from reportgen.analysis.policy import in_precision
from reportgen.analysis.sample import Sample
from reportgen.analysis.table import ScoreTable
from reportgen.cases import Floats, Ints


@dataclass(frozen=True)
class Ranking:
    scores: Floats
    table: ScoreTable

    def top(self, share: float) -> tuple[Ints, Floats]:
        """Whether each row is below, at or above the cut, and the portion of each that is checked."""
        cut = self.table.score_at(share)
        exact = in_precision(cut, self.scores)
        place = (self.scores >= exact).view(np.int8) + (self.scores > exact).view(np.int8)
        return place, np.array([0.0, float(self.table.tied_portion(share, cut)), 1.0])


@dataclass(frozen=True)
class HeadToHead:
    share: float
    first: Counts
    second: Counts
    # The first's lead in recall, and in payoff per case.
    recall_lead: Estimate
    payoff_lead: Estimate | None
    # Shares of the positives.
    caught_by_both: float
    first_only: float
    second_only: float
    caught_by_neither: float


def head_to_head(
    sample: Sample,
    pair: tuple[Ranking, Ranking],
    share: float,
    prices: Prices | None,
    seed: int,
    level: float = 0.95,
) -> HeadToHead:
    tops = [ranking.top(share) for ranking in pair]
    cells = gather(sample, [place for place, _ in tops], seed)
    first, second = (portions[code] for (_, portions), code in zip(tops, cells.codes, strict=True))
    total, is_positive = cells.flagged(1.0), cells.positive == 1
    positives = cells.take(is_positive)
    each_positive = cells.weight * cells.positive / total[1, 0]
    lead = intervals.paired_gain(
        positives, positives.weight, first[is_positive], second[is_positive], level=level
    )
    return HeadToHead(
        share,
        Counts.of(cells.flagged(first), total, prices),
        Counts.of(cells.flagged(second), total, prices),
        Estimate(lead.value, max(lead.low, -1.0), min(lead.high, 1.0)),
        intervals.paired_gain(cells, cells.stakes(prices), first, second, level=level) if prices else None,
        float(each_positive @ (first * second)),
        float(each_positive @ (first * (1 - second))),
        float(each_positive @ ((1 - first) * second)),
        float(each_positive @ ((1 - first) * (1 - second))),
    )
