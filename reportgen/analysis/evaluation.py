"""What a policy does and what it is worth: for a memo's advice, an approval's gates and a summary's week."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from reportgen.analysis.core.counts import Counts, PayoffMatrix, by_action, join_steps
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import Strata, stratify
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import TOLERANCE, Estimate
from reportgen.cases import Floats

# The upper end of the 95% interval for a Poisson count of 0.
_AT_MOST_UNSEEN = 3.69


@dataclass(frozen=True)
class Effect:
    """A policy's results, each with its 95% interval. One that is not defined is None."""

    recall: Estimate | None
    precision: Estimate | None
    false_alarm_rate: Estimate | None
    flagged_share: Estimate | None
    payoff_per_case: Estimate | None
    # The share of positives among the cases that are left alone.
    bad_rate: Estimate | None = None


@dataclass(frozen=True)
class Evaluation:
    policy: Policy
    # On these cases, after weights and base rate.
    counts: Counts
    # What to expect on new cases: the cross-fitted counts of a tuned policy, and ``counts`` for any other.
    expected: Counts
    cross_fitted: bool
    within_limits: bool
    within_capacity: bool
    # The cases as they were seen, where weights or a base rate make ``counts`` differ from that.
    unweighted: Counts | None
    # Per case, over the reference. None without a reference or a payoff.
    gain: Estimate | None
    # Only where it was asked for, since most tables need no more than counts.
    effect: Effect | None
    # The flagged sums behind ``expected``.
    expected_sums: Floats = field(compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Trial:
    """A policy tried on a sample. Two trials that were made together can be compared case by case.

    A tuned policy is not tried itself: each case is judged by the policy that was tuned without its fold.
    """

    policy: Policy
    sample: Sample
    strata: Strata
    # The sums that are flagged, and those of all cases.
    sums: Floats
    total: Floats
    # Gives ``flags`` or, with three or more actions, ``steps``. Only an interval needs them.
    count_flags: Callable[[], Floats]
    cross_fitted: bool = False
    # Whether the cases of one stratum can differ in their flags, which adds to a gain's variance.
    splits_strata: bool = False
    # How much more the final policy flags on these cases than the folds' policies did, as sums.
    surplus: Floats | None = None
    # The score columns that the flags depend on, and the same trial on strata that hold some more.
    columns: tuple[str | None, ...] = ()
    widened: "Callable[[tuple[str | None, ...]], Trial] | None" = None
    _gains: dict[tuple["Trial", bytes, float], Estimate] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def steps(self) -> Floats:
        """The portion of each stratum that takes each step: (steps, strata)."""
        return np.atleast_2d(self.count_flags())

    @property
    def flags(self) -> Floats:
        """The portion of each stratum that is flagged."""
        return np.asarray(self.steps[0])

    @property
    def weight(self) -> float:
        return float(self.total[:, 0].sum())

    @property
    def share(self) -> float:
        return float(self.sums[:, 0].sum()) / self.weight

    def cut_short(self, part: float) -> "Trial":
        """The same policy, where only this part of its work is done."""
        if part == 1:
            return self
        widened = self.widened
        return replace(
            self,
            sums=part * self.sums,
            count_flags=lambda: part * self.steps,
            surplus=None if self.surplus is None else part * self.surplus,
            widened=widened and (lambda columns: widened(columns).cut_short(part)),
        )

    def gain_over(self, other: "Trial", payoffs: PayoffMatrix, level: float = 0.95) -> Estimate:
        """What this policy adds per case, with the interval of the paired difference."""
        key = (other, payoffs.step_stakes.tobytes(), level)
        if key not in self._gains:
            first, second = self._beside(other)
            self._gains[key] = first._paired_gain(second, payoffs, level)
        return self._gains[key]

    def change_from(self, other: "Trial") -> tuple[Strata, Floats]:
        """Strata that serve both trials, and how much more of each takes each step in this one."""
        first, second = self._beside(other)
        return first.strata, first.steps - second.steps

    def _beside(self, other: "Trial") -> tuple["Trial", "Trial"]:
        if self.strata is other.strata:
            return self, other
        assert self.widened is not None and other.widened is not None
        return self.widened(other.columns), other.widened(self.columns)

    def _paired_gain(self, other: "Trial", payoffs: PayoffMatrix, level: float) -> Estimate:
        strata, change = self.strata, self.steps - other.steps
        within = np.abs(self._variance_within(payoffs) - other._variance_within(payoffs)) / strata.count
        # A tuned policy earns more on its own cases than the folds' policies did. That gap adds its square.
        added = (self._optimism(payoffs) - other._optimism(payoffs)) ** 2 + float(within.sum())
        moves = ((strata.stakes(payoffs.between(*pair)), moved) for pair, moved in _moves(change))
        estimate = intervals.gain_of_moves(strata, moves, added, level)
        # Strata round the amounts of the cases that they split. The sums are exact.
        gain = estimate.moved_to(float(payoffs.gain(self.sums - other.sums)) / self.weight)
        if strata.positive.any():
            return gain
        # A sample with no positive at all could as well have had a few, each of about the average amount.
        stakes = payoffs.step_stakes[:, 1] @ self.total.sum(axis=0) / strata.count.sum()
        ends = _AT_MOST_UNSEEN * np.append(stakes @ change, 0.0) / self.weight
        return Estimate(gain.value, gain.low + float(ends.min()), gain.high + float(ends.max()))

    def _variance_within(self, payoffs: PayoffMatrix) -> Floats | float:
        """The variance of each stratum's payoff over the actions that its cases get."""
        if not self.splits_strata:
            return 0.0
        chances = by_action(self.steps, 1.0)
        return sum(
            chances[earlier] * chances[later] * self.strata.stakes(payoffs.between(earlier, later)) ** 2
            for earlier, later in combinations(range(len(chances)), 2)
        )

    def _optimism(self, payoffs: PayoffMatrix) -> float:
        return 0.0 if self.surplus is None else float(payoffs.gain(self.surplus))


def _moves(change: Floats) -> Iterator[tuple[tuple[int, int], Floats]]:
    """For each two actions, the portion of each stratum that goes from one straight to the other.

    ``change`` is the change in each step. Such a case changes in every step between the two, and in neither
    of those beside them.
    """
    if len(change) == 1:
        yield (0, 1), change[0]
        return
    padded = np.pad(change, ((1, 1), (0, 0)))
    for earlier, later in combinations(range(len(change) + 1), 2):
        up, down = (
            (each[earlier + 1 : later + 1].min(axis=0) - each[[earlier, later + 1]].max(axis=0).clip(0)).clip(
                0
            )
            for each in (padded, -padded)
        )
        yield (earlier, later), up - down


def exact_trials(sample: Sample, policies: Sequence[Policy], seed: int = 0) -> list[Trial]:
    """Trials of policies that were set beforehand, on strata that none of them splits."""
    assignments = [sample.assign(policy) for policy in policies]
    strata = stratify(sample, [each.tier for each in assignments], seed)
    total, trials = strata.flagged(1.0), []
    for policy, assignment, tier in zip(policies, assignments, strata.codes, strict=True):
        steps = assignment.step_chances[:, tier]
        sums = join_steps([strata.flagged(each) for each in steps])
        trials.append(Trial(policy, sample, strata, sums, total, partial(np.asarray, steps)))
    return trials


def evaluate(
    trial: Trial,
    reference: Trial | None,
    payoffs: PayoffMatrix | None,
    limits: Limits,
    *,
    with_effect: bool = False,
) -> Evaluation:
    """The counts, the worth and the intervals of one policy.

    Trials come from ``exact_trials`` or, where a tuned policy takes part, from the ``Tuner``.
    """
    sample, policy, limits = trial.sample, trial.policy, limits.for_policy(trial.policy)
    counted, total = sample.flagged(policy) if trial.cross_fitted else (trial.sums, trial.total)
    counts = expected = Counts.of(counted, total, payoffs)
    if trial.cross_fitted:
        expected = Counts.of(trial.sums, trial.total, payoffs)
    unweighted = None
    if sample.cases.weight is not None or sample.base_rate_stated:
        unweighted = Counts.of(sample.unweighted(policy)[:, None], sample.seen[:, None])
    return Evaluation(
        policy=policy,
        counts=counts,
        expected=expected,
        cross_fitted=trial.cross_fitted,
        within_limits=bool(limits.allow(counted, total)),
        within_capacity=bool(limits.without_constraints.allow(counted, total)),
        unweighted=unweighted,
        gain=trial.gain_over(reference, payoffs) if reference and payoffs else None,
        effect=_effect(trial, payoffs, expected) if with_effect else None,
        expected_sums=trial.sums,
    )


def _effect(trial: Trial, payoffs: PayoffMatrix | None, expected: Counts) -> Effect:
    strata, flags = trial.strata, trial.flags
    worth = None
    if payoffs is not None and expected.payoff_per_case is not None:
        worth = intervals.payoff(strata, trial.steps, payoffs).moved_to(expected.payoff_per_case)
    return Effect(
        intervals.recall(strata, flags),
        intervals.precision(strata, flags),
        intervals.false_alarm_rate(strata, flags),
        intervals.flagged_share(strata, flags),
        worth,
        intervals.precision(strata, np.where(flags > 1 - TOLERANCE, 0.0, 1 - flags)),
    )
