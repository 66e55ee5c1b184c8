"""What a policy does on any run of days, from one pass over the rows."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.bins import Bins
from reportgen.analysis.core.counts import Counts, PayoffMatrix, join_steps
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.strata import Strata, stratify
from reportgen.analysis.evaluation import Trial
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.time.change import Levels
from reportgen.analysis.time.history import History
from reportgen.analysis.time.ledger import as_date
from reportgen.cases import Floats


@dataclass(frozen=True)
class Stretch:
    """The cases from one day to another, and what a policy does with them, if there is one."""

    first_day: datetime.date
    last_day: datetime.date
    # Without weights.
    cases: int
    levels: Levels
    counts: Counts | None
    precision: Estimate | None
    # Per case, over the reference.
    gain: Estimate | None


class Stretches:
    """A run starts and ends at one of ``cuts``, which are days counted from 1970, or at an end of the data.

    Each stratum has four codes: the run of days between two cuts, the bin of its score, and its tiers under
    the policy and the reference.
    """

    def __init__(
        self,
        history: History,
        column: str,
        policy: Policy | None,
        reference: Policy | None,
        cuts: Iterable[int],
    ) -> None:
        sample, payoff = history.sample, history.settings.payoff
        self._sample, self._ledger, self._policy = sample, history.ledgers[column], policy
        self._reference = reference
        self.payoffs = PayoffMatrix.of(payoff, sample.amounts) if payoff else None
        self.bins = Bins.of(sample, column)
        first = int(self._ledger.days[0])
        self._cuts = np.unique([first, *cuts])
        by_day = self._cuts.searchsorted(np.arange(first, self._ledger.last_day + 1), "right") - 1
        tiers = [sample.assign(each).tier if each else sample.cases.outcome for each in (policy, reference)]
        run = bulk.column(lambda part: by_day[history.days[part] - first], len(history.days), np.int16)
        codes = [run, self.bins.index(sample.scores(column)), *tiers]
        self._strata = stratify(sample, codes, history.settings.seed)
        self._order = np.argsort(self._strata.codes[0], kind="stable")
        self._runs = self._strata.codes[0][self._order]

    def strata(self, first: int | None, end: int | None) -> Strata:
        days = np.array([-np.inf if first is None else first, np.inf if end is None else end])
        start, stop = self._runs.searchsorted(self._cuts.searchsorted(days))
        chosen = np.zeros(len(self._strata), bool)
        chosen[self._order[start:stop]] = True
        return self._strata.take(chosen)

    def trial(self, policy: Policy, strata: Strata, steps: Floats) -> Trial:
        """``steps`` is as in ``Trial``. With two actions it may be just the flags."""
        sums = join_steps([strata.flagged(each) for each in np.atleast_2d(steps)])
        return Trial(policy, self._sample, strata, sums, strata.flagged(1.0), lambda: steps)

    def _fixed(self, policy: Policy, strata: Strata, code: int) -> Trial:
        return self.trial(policy, strata, self._sample.assign(policy).step_chances[:, strata.codes[code]])

    def gain(self, trial: Trial) -> Estimate | None:
        if self.payoffs is None or self._reference is None:
            return None
        return trial.gain_over(self._fixed(self._reference, trial.strata, 3), self.payoffs)

    def between(self, first: int | None, end: int | None, trial: Trial | None = None) -> Stretch:
        """From day ``first`` up to, and without, day ``end``. ``trial`` takes the place of the policy."""
        strata, ledger = trial.strata if trial else self.strata(first, end), self._ledger.between(first, end)
        if trial is None and self._policy is not None:
            trial = self._fixed(self._policy, strata, 2)
        return Stretch(
            as_date(ledger.days[0]),
            as_date(ledger.last_day),
            round(float(strata.count.sum())),
            Levels.of(ledger),
            Counts.of(trial.sums, trial.total, self.payoffs) if trial else None,
            intervals.precision(strata, trial.flags) if trial else None,
            self.gain(trial) if trial else None,
        )
