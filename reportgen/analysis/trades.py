"""With no payoff: the threshold that suits each view of how many false alarms one miss is worth."""

from dataclasses import dataclass

from reportgen.analysis.counts import Counts, Prices
from reportgen.analysis.limits import Limits
from reportgen.analysis.policy import Policy
from reportgen.analysis.tuning import Tuner
from reportgen.settings.payoff import Payoff

# On calibrated scores these give the thresholds 0.9, 0.75, 0.5, 0.2, 0.1, 0.05 and so on.
_FALSE_ALARMS_PER_MISS = (1 / 9, 1 / 3, 1, 4, 9, 19, 49, 99, 199, 499, 999, 4999, 9999)
_MOST_TRADES = 6


@dataclass(frozen=True)
class Trade:
    false_alarms_per_miss: float
    policy: Policy
    counts: Counts
    within_limits: bool


def trades(tuner: Tuner, column: str, limits: Limits) -> tuple[Trade, ...]:
    """One for each distinct threshold, those nearest to the odds against a positive first to stay."""
    cuts, total = tuner.cuts(column, Limits()), tuner.study.total
    odds = total[0, 0] / total[1, 0]
    found: dict[float, Trade] = {}
    for ratio in sorted(_FALSE_ALARMS_PER_MISS, key=lambda each: max(2 * each / odds, odds / each / 2)):
        best = cuts.best(Prices.of(Payoff(fp=-1, fn=-ratio), tuner.study.sample.amounts))
        counts, within = Counts.of(cuts.sums[best], total), bool(limits.allow(cuts.sums[best], total))
        found.setdefault(cuts.shares[best], Trade(ratio, cuts.policy(best), counts, within))
    return tuple(sorted(list(found.values())[:_MOST_TRADES], key=lambda each: each.false_alarms_per_miss))
