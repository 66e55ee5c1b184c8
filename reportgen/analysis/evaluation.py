"""What a policy does, with intervals."""

from dataclasses import dataclass

from reportgen.analysis import intervals
from reportgen.analysis.cells import Cells
from reportgen.analysis.counts import Prices
from reportgen.analysis.estimate import Estimate
from reportgen.cases import Floats


@dataclass(frozen=True)
class Effect:
    recall: Estimate | None
    precision: Estimate | None
    false_alarm_rate: Estimate | None
    flagged_share: Estimate | None
    payoff_per_case: Estimate | None


def effect_of(cells: Cells, flags: Floats, prices: Prices | None, payoff: float | None = None) -> Effect:
    """``payoff`` is the exact value per case, where flags split cells of unlike amounts."""
    negatives = cells.weight * (1 - cells.positive)
    worth = intervals.payoff(cells, flags, prices) if prices else None
    return Effect(
        intervals.recall(cells, flags),
        intervals.precision(cells, flags),
        intervals.proportion(cells, negatives * flags, negatives),
        intervals.flagged_share(cells, flags),
        worth if worth is None or payoff is None else worth.moved_to(payoff),
    )
