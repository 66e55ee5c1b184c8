"""What a memo or an approval promised, what a period delivered, and the bridge between the two.

A policy's worth over flagging nobody is, summed over the two classes,

    cases * the class's share * the share of that class which is flagged * the worth of flagging one of them

and a gain is the policy's worth less its reference's. The bridge swaps the promised factors for the period's
own, one at a time from the left. Each swap is a part, so the parts sum to the difference.
"""

import datetime
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import exact_trials
from reportgen.analysis.stats.estimate import TOLERANCE, Estimate, critical_value
from reportgen.cases import Floats

# "unexplained" stands for all but the volume, where only flagged cases have outcomes.
Cause = Literal["volume", "base_rate", "ranking", "amounts", "luck", "unexplained"]
# A gain is the policy's worth less the reference's.
_SIGNS = np.array([1.0, -1.0])


@dataclass(frozen=True)
class Factors:
    """What a gain per case is made of. Arrays are by (policy, reference), then by (negative, positive)."""

    base_rate: float
    # The share of each class that is flagged, and what flagging one of those cases adds.
    reach: Floats
    worth: Floats

    @property
    def by_class(self) -> Floats:
        """The gain for each case of a class."""
        return np.asarray(_SIGNS @ (self.reach * self.worth))

    @property
    def gain(self) -> float:
        return float(self.by_class @ (1 - self.base_rate, self.base_rate))


@dataclass(frozen=True)
class Promise:
    """What a stored result expected of its policy."""

    kind: Literal["memo", "approval"]
    # What it measured the gain against, and that policy's name in the JSON.
    reference: Policy
    against: str
    # Per case.
    gain: Estimate
    factors: Factors
    # None where it stated no volume for a period.
    cases_a_day: float | None
    # The effective number of positives that it rests on, and the date of its last case.
    positives: float
    data_ends: datetime.date | None


@dataclass(frozen=True)
class Bridge:
    """Totals for the days from ``first_day`` to ``last_day``."""

    promise: Promise
    first_day: datetime.date
    last_day: datetime.date
    expected_cases: float
    cases: float
    promised: Estimate
    delivered: Estimate
    # They sum to the difference. A change that chance could explain is 0 here, and is part of "luck".
    parts: dict[Cause, float]
    # None where only flagged cases have outcomes.
    factors: Factors | None

    @property
    def difference(self) -> float:
        return self.delivered.value - self.promised.value


def build_bridge(
    promise: Promise,
    sample: Sample,
    policy: Policy,
    payoffs: PayoffMatrix,
    days: tuple[datetime.date, datetime.date],
    all_cases: float | None = None,
) -> Bridge:
    """Give ``all_cases``, the volume of those days, where the sample holds only the flagged ones."""
    trial, reference = exact_trials(sample, [policy, promise.reference])
    delivered = trial.gain_over(reference, payoffs).times(trial.weight)
    cases = trial.weight if all_cases is None else all_cases
    length = (days[1] - days[0]).days + 1
    expected = cases if promise.cases_a_day is None else promise.cases_a_day * length
    promised = promise.gain.times(expected)
    parts: dict[Cause, float] = {"volume": (cases - expected) * promise.gain.value}
    factors, rest = None, delivered.value - promised.value - parts["volume"]
    if all_cases is None:
        factors = _factors(np.stack([trial.sums, reference.sums]), trial.total, payoffs, promise.factors)
        clear = _clear_changes(promise, factors, sample, policy, payoffs)
        parts |= {cause: cases * change for cause, change in clear.items()}
        luck = rest - cases * sum(clear.values())
        parts["luck"] = luck if abs(luck) > TOLERANCE * abs(promised.value) else 0.0
    else:
        parts["unexplained"] = rest
    return Bridge(promise, *days, expected, cases, promised, delivered, parts, factors)


def _factors(flagged: Floats, total: Floats, payoffs: PayoffMatrix, promised: Factors) -> Factors:
    """From the sums that each policy flags. A factor that no case shows stays as it was promised."""
    counts, classes = flagged[..., 0], total[:, 0]
    worth = (flagged * payoffs.stakes).sum(axis=-1)
    return Factors(
        float(classes[1] / classes.sum()),
        np.divide(counts, classes, out=promised.reach.copy(), where=classes > 0),
        np.divide(worth, counts, out=promised.worth.copy(), where=counts > 0),
    )


def _clear_changes(
    promise: Promise, now: Factors, sample: Sample, policy: Policy, payoffs: PayoffMatrix
) -> dict[Cause, float]:
    """Each swap's effect on the gain per case, or 0 where its 95% interval includes 0."""
    then = promise.factors
    # A kind of case that the stored result never flagged has no promised worth.
    worth = np.where(then.reach > 0, then.worth, now.worth)
    steps = (
        then,
        Factors(now.base_rate, then.reach, worth),
        Factors(now.base_rate, now.reach, worth),
        now,
    )
    changes = np.diff([each.gain for each in steps])

    # What each row adds to each swap, apart from what all rows of its class add alike.
    outcome, amounts = sample.cases.outcome, sample.cases.amounts.values()
    flags = np.stack([sample.assign(each).flags for each in (policy, promise.reference)])
    stakes = payoffs.stakes[outcome, 0] + sum(
        payoffs.stakes[outcome, at] * amount for at, amount in enumerate(amounts, 1)
    )
    influences = (
        (outcome - now.base_rate) * np.diff(then.by_class),
        _SIGNS @ ((flags - now.reach[:, outcome]) * worth[:, outcome]),
        _SIGNS @ (flags * (stakes - now.worth[:, outcome])),
    )
    variances = np.array([_variance_of_mean(each, sample) for each in influences])

    # With few positives, a period may show no spread at all. The promised rates then say what to expect.
    weights = sample.row_weights()
    squares = weights**2 if sample.cases.count is None else weights**2 / sample.cases.count
    share, unit = then.base_rate, float(squares.sum() / weights.sum() ** 2)
    apart = abs(float(_SIGNS @ then.reach[:, 1]))
    floors = (
        share * (1 - share) * float(np.diff(then.by_class)[0]) ** 2,
        now.base_rate * apart * (1 - apart) * worth[0, 1] ** 2,
        0.0,
    )
    if sample.cases.weight is None or np.ptp(sample.cases.weight) < 0.5 * sample.cases.weight.max():
        variances = np.maximum(variances, unit * np.array(floors))
    # The promise was estimated from a sample too.
    variances *= 1 + max(float(sample.seen[1]), 1.0) / promise.positives
    bars = critical_value(groups=sample.groups) * np.sqrt(variances) + TOLERANCE * np.abs(worth).max()
    causes: tuple[Cause, ...] = ("base_rate", "ranking", "amounts")
    return dict(zip(causes, np.where(np.abs(changes) > bars, changes, 0.0).tolist(), strict=True))


def _variance_of_mean(centred: Floats, sample: Sample) -> float:
    weights, cases = sample.row_weights(), sample.cases
    terms = centred * weights / weights.sum()
    if cases.group is not None:
        return float((np.bincount(cases.group, terms) ** 2).sum())
    return float((terms**2 if cases.count is None else terms**2 / cases.count).sum())
