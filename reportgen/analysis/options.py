"""Policies side by side: what each does on this data, and what to expect of it on new cases."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.core.bulk import in_parts
from reportgen.analysis.core.counts import Counts, PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import FLAG_NONE, Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.reference import Alternatives
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.tuning.tuner import Trial, Tuner
from reportgen.cases import Floats, Ints
from reportgen.settings.payoff import Payoff


@dataclass(frozen=True)
class Option:
    policy: Policy
    counts: Counts
    # Out of sample for a tuned policy; the same counts for one that was set beforehand.
    expected: Counts
    within_limits: bool
    within_capacity: bool
    # The cases as they were seen, where weights or a base rate make ``counts`` differ from that.
    unweighted: Counts | None = None
    # Per case, against the reference.
    gain: Estimate | None = None


@dataclass(frozen=True)
class Appraiser:
    tuner: Tuner
    payoffs: PayoffMatrix | None
    limits: Limits
    alternatives: Alternatives

    def count(self, policy: Policy) -> Option:
        """Counts alone, for a policy whose gain on this data would flatter it or is not needed."""
        sample = self.tuner.cross_fit.sample
        flagged, total = sample.flagged(policy)
        counts = Counts.of(flagged, total, self.payoffs)
        within = (bool(each.allow(flagged, total)) for each in (self.limits, self.limits.without_constraints))
        option = Option(policy, counts, counts, next(within), next(within))
        if sample.cases.weight is None and not sample.stratified:
            return option
        return replace(option, unweighted=Counts.of(sample.unweighted(policy)[:, None], sample.seen[:, None]))

    def appraise(self, trial: Trial) -> Option:
        cross_fit, counted = self.tuner.cross_fit, self.count(trial.policy)
        expected, gain = counted.counts, None
        if trial.tuned:
            expected = Counts.of(trial.sums, cross_fit.total, self.payoffs)
        if self.payoffs is not None:
            reference = self.tuner.fixed(self.alternatives.policies[self.alternatives.against])
            gain = self.tuner.gain(trial, reference, self.payoffs)
        return replace(counted, expected=expected, gain=gain)

    def standard(self, column: str, payoff: Payoff | None) -> dict[str, Option]:
        """The policies that every memo compares with."""
        sample = self.tuner.cross_fit.sample
        formula = None if payoff is None else payoff.formula_threshold
        policies = self.alternatives.policies | {"default": sample.default_policy(column)}
        if formula is not None and sample.is_probability(column):
            threshold = formula if sample.direction_of(column) == "high" else 1 - formula
            policies["formula"] = Policy("threshold", column, sample.direction_of(column), threshold)
        options = {key: self.appraise(self.tuner.fixed(each)) for key, each in policies.items() if each}
        if self.payoffs is not None:
            options["best_in_sample"] = self.count(best_in_sample(sample, column, self.payoffs))
        return options


def best_in_sample(sample: Sample, column: str, payoffs: PayoffMatrix) -> Policy:
    """The exact best cut on these cases, whatever the limits. Of equals, the one that flags least."""
    table = sample.table(column)
    negatives, positives = table.classes
    corners = table.corners

    def best_of(scores: Floats, positions: list[Ints]) -> tuple[float, float]:
        gains = payoffs.gain(table.sums_from(positions))
        last = len(gains) - 1 - int(np.argmax(gains[::-1]))
        return float(gains[last]), float(scores[last])

    def at_positives(part: slice) -> tuple[float, float]:
        return best_of(corners.scores[part], [at[part] for at in corners.positions])

    def at_negatives(part: slice) -> tuple[float, float]:
        scores = negatives.scores[part]
        return best_of(scores, [negatives.positions(scores), positives.positions(scores)])

    found = in_parts(at_positives, len(corners.scores))[::-1]
    if payoffs.stakes[0, 1:].any():
        # With amounts, flagging a negative can pay too.
        found += in_parts(at_negatives, len(negatives.scores))[::-1]
    gain, score = max(found, key=lambda each: each[0], default=(0.0, 0.0))
    return sample.policy_at(column, table.round_cutoff(score)) if gain > 0 else FLAG_NONE
