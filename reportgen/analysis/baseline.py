"""The model against today's practice: an older score, a rule's flags or a manual ranking."""

from dataclasses import dataclass

from reportgen.analysis.capacity import share_for_recall
from reportgen.analysis.counts import Prices
from reportgen.analysis.curves import METRICS, Performance, performance, share_grid
from reportgen.analysis.estimate import Estimate
from reportgen.analysis.guards import check_baseline
from reportgen.analysis.head_to_head import HeadToHead, Ranking, head_to_head
from reportgen.analysis.policy import oriented
from reportgen.analysis.sample import Sample
from reportgen.errors import InputError
from reportgen.settings.data import Direction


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
    prices: Prices | None,
    advice_lead: Estimate | None,
    seed: int,
) -> Baseline:
    table = today.table
    if table.has_two_values:
        share = float(table.share(table.highest))
    model = Ranking(sample.scores(column), sample.table(column))
    compared = head_to_head(sample, (model, today), share, prices, seed)
    needed = share_for_recall(model.table, compared.second.recall) if compared.second.recall else 0.0
    curves = performance(table, None, prices, METRICS, share_grid(table))
    return Baseline(table.has_two_values, compared, needed, share - needed, curves, advice_lead)
