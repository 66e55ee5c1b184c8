"""Whether recent outcomes show a clearly better policy. It is proposed, and never put in use."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.guards import FEWEST_GROUPS
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.unusual import widened
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.analysis.tuning.verdict import NEGLIGIBLE
from reportgen.cases import Cases
from reportgen.settings import Settings

_FEWEST_OF_EACH = 20


@dataclass(frozen=True)
class Review:
    policy: Policy
    # For an average period: what it adds out of sample, and how many cases it flags.
    gain: Estimate
    flagged: float
    periods: int
    # How many the policy in use flagged in the same periods.
    flagged_now: float
    # The day of the earlier mail that made the same proposal.
    proposed_on: datetime.date | None = None

    @property
    def flags_more(self) -> bool:
        return self.flagged > self.flagged_now


def pooled(parts: Sequence[Cases]) -> Cases:
    """Several periods' cases as one, without their segments."""
    first = parts[0]

    def joined(columns: list[Any]) -> Any:
        if all(column is None for column in columns):
            return None
        filled = zip(parts, columns, strict=True)
        return np.concatenate([np.ones(len(part)) if column is None else column for part, column in filled])

    return Cases(
        outcome=joined([part.outcome for part in parts]),
        scores={name: joined([part.scores[name] for part in parts]) for name in first.scores},
        baseline=joined([part.baseline for part in parts]),
        weight=joined([part.weight for part in parts]),
        count=joined([part.count for part in parts]),
        amounts={name: joined([part.amounts[name] for part in parts]) for name in first.amounts},
        group=joined([part.group for part in parts]),
        date=joined([part.date for part in parts]),
        decision=joined([part.decision for part in parts]),
        origin=first.origin,
    )


def can_review(sample: Sample) -> bool:
    return sample.seen.min() >= _FEWEST_OF_EACH and (sample.groups or FEWEST_GROUPS) >= FEWEST_GROUPS


def review(
    cases: Cases, periods: int, policy: Policy, settings: Settings, capacity: float | None
) -> Review | None:
    """``capacity`` is a share of these cases."""
    assert settings.payoff is not None
    recommender = Recommender(cases, settings)
    tuner, payoffs = recommender.tuner, PayoffMatrix.of(settings.payoff, recommender.sample.amounts)
    found = recommender.recommend(settings.payoff, replace(tuner.limits(settings), capacity=capacity))
    if found is None:
        return None
    best, cross_fit = found[0].best, recommender.cross_fit
    gain = best.gain_over(tuner.fixed(policy), payoffs).times(cross_fit.weight)
    # This is asked every period, so the bar is that of an alert.
    if widened(gain).low <= NEGLIGIBLE * payoffs.headroom(cross_fit.total):
        return None
    then, now = (float(cross_fit.sample.flagged(each)[0][:, 0].sum()) for each in (best.policy, policy))
    return Review(best.policy, gain.times(1 / periods), then / periods, periods, now / periods)
