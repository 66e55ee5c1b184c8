"""What a policy has earned in all over the periods that are alike, so that one good period hides nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.figures import PeriodFigures
from reportgen.analysis.summary.unusual import widened


@dataclass(frozen=True)
class Tally:
    gain: Estimate
    first: Span
    periods: int
    # In how many of them the policy did worse than its reference.
    lost: int

    @property
    def is_behind(self) -> bool:
        """One bad period does not count, nor do the small losses of a policy that lives on a few catches."""
        return self.gain.value < 0 and self.lost > 1 and 2 * self.lost >= self.periods

    @property
    def is_clearly_behind(self) -> bool:
        return self.is_behind and widened(self.gain).high < 0


def tally(judged: PeriodFigures, earlier: Sequence[PeriodFigures]) -> Tally | None:
    """Over ``judged`` and the earlier periods that share its reference. None if there are no such."""
    gains = {
        each.span: each.findings.gain
        for each in (*earlier, judged)
        if each.findings and each.findings.gain and each.against_name == judged.against_name
    }
    if judged.span not in gains or len(gains) < 2:
        return None
    total = Estimate(0.0, 0.0, 0.0)
    for gain in gains.values():
        total = total.less(gain.times(-1))
    return Tally(total, next(iter(gains)), len(gains), sum(each.value < 0 for each in gains.values()))
