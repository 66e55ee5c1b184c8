"""Two rankings at the same workload, compared case by case: two models, or a model and today's process."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.counts import Counts, PayoffMatrix
from reportgen.analysis.core.policy import in_precision, oriented
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import ScoreTable
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.guards import check_baseline
from reportgen.analysis.memo.capacity import share_for_recall
from reportgen.analysis.memo.curves import METRICS, Performance, performance, share_grid
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.cases import Floats, Ints
from reportgen.errors import InputError
from reportgen.settings.data import Direction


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
    payoffs: PayoffMatrix | None,
    seed: int,
    level: float = 0.95,
) -> HeadToHead:
    tops = [ranking.top(share) for ranking in pair]
    strata = stratify(sample, [place for place, _ in tops], seed)
    first, second = (portions[code] for (_, portions), code in zip(tops, strata.codes, strict=True))
    total, is_positive = strata.flagged(1.0), strata.positive == 1
    positives = strata.take(is_positive)
    each_positive = strata.weight * strata.positive / total[1, 0]
    lead = intervals.paired_gain(
        positives, positives.weight, first[is_positive], second[is_positive], level=level
    )
    return HeadToHead(
        share,
        Counts.of(strata.flagged(first), total, payoffs),
        Counts.of(strata.flagged(second), total, payoffs),
        Estimate(lead.value, max(lead.low, -1.0), min(lead.high, 1.0)),
        intervals.paired_gain(strata, strata.stakes(payoffs), first, second, level=level)
        if payoffs
        else None,
        float(each_positive @ (first * second)),
        float(each_positive @ (first * (1 - second))),
        float(each_positive @ ((1 - first) * second)),
        float(each_positive @ ((1 - first) * (1 - second))),
    )


@dataclass(frozen=True)
class Baseline:
    # Flags have a workload of their own; a ranking is given the model's.
    is_flags: bool
    same_workload: HeadToHead
    # The share that the model must check to catch as many as today's practice does at that workload.
    share_for_same_recall: float
    work_saved: float
    performance: Performance
    # Per case, what the recommendation adds over today's practice at that workload.
    advice_lead: Estimate | None


def baseline_ranking(sample: Sample, direction: Direction) -> Ranking | None:
    if sample.cases.baseline is None:
        if direction == "low":
            raise InputError("'baseline_direction' needs 'baseline'. For the scores, set 'direction'.")
        return None
    check_baseline(sample, direction)
    return Ranking(oriented(sample.cases.baseline, direction), sample.baseline_table(direction))


def against_baseline(
    sample: Sample,
    column: str,
    today: Ranking,
    share: float,
    payoffs: PayoffMatrix | None,
    advice_lead: Estimate | None,
    seed: int,
) -> Baseline:
    table = today.table
    if table.has_two_values:
        share = float(table.share(table.highest))
    model = Ranking(sample.scores(column), sample.table(column))
    compared = head_to_head(sample, (model, today), share, payoffs, seed)
    needed = share_for_recall(model.table, compared.second.recall) if compared.second.recall else 0.0
    curves = performance(table, None, payoffs, METRICS, share_grid(table))
    return Baseline(table.has_two_values, compared, needed, share - needed, curves, advice_lead)
