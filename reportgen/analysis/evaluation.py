"""What a policy does, with intervals."""

from dataclasses import dataclass

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.strata import Strata
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.cases import Floats


@dataclass(frozen=True)
class Effect:
    recall: Estimate | None
    precision: Estimate | None
    false_alarm_rate: Estimate | None
    flagged_share: Estimate | None
    payoff_per_case: Estimate | None


def effect_of(
    strata: Strata, flags: Floats, payoffs: PayoffMatrix | None, payoff: float | None = None
) -> Effect:
    """``payoff`` is the exact value per case, where flags split strata of unlike amounts."""
    negatives = strata.weight * (1 - strata.positive)
    worth = intervals.payoff(strata, flags, payoffs) if payoffs else None
    return Effect(
        intervals.recall(strata, flags),
        intervals.precision(strata, flags),
        intervals.proportion(strata, negatives * flags, negatives),
        intervals.flagged_share(strata, flags),
        worth if worth is None or payoff is None else worth.moved_to(payoff),
    )
