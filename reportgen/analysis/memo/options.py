"""The policies that a memo sets side by side, all measured against one reference."""

from dataclasses import dataclass

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy, Threshold
from reportgen.analysis.evaluation import Evaluation, Trial, evaluate
from reportgen.analysis.reference import Alternatives
from reportgen.analysis.tuning.bands import MOST_FOR_EXACT, best_bands_in_sample
from reportgen.analysis.tuning.candidates import best_in_sample
from reportgen.analysis.tuning.tuner import Tuner
from reportgen.settings.payoff import Payoff


@dataclass(frozen=True)
class Options:
    tuner: Tuner
    payoffs: PayoffMatrix | None
    limits: Limits
    alternatives: Alternatives

    def counted(self, policy: Policy, *, with_effect: bool = False) -> Evaluation:
        """With no gain, for a policy whose gain on this data would flatter it."""
        return evaluate(self.tuner.fixed(policy), None, self.payoffs, self.limits, with_effect=with_effect)

    def valued(self, trial: Trial, *, with_effect: bool = False) -> Evaluation:
        reference = self.tuner.fixed(self.alternatives.policies[self.alternatives.against])
        return evaluate(trial, reference, self.payoffs, self.limits, with_effect=with_effect)

    def standard(self, column: str, payoff: Payoff | None) -> dict[str, Evaluation]:
        """Those that every memo has."""
        sample = self.tuner.cross_fit.sample
        formula = None if payoff is None else payoff.formula_threshold
        policies = self.alternatives.policies | {"default": self.tuner.default(column)}
        if formula is not None and sample.is_probability(column):
            direction = sample.direction_of(column)
            policies["formula"] = Threshold(
                column, direction, formula if direction == "high" else 1 - formula
            )
        options = {key: self.valued(self.tuner.fixed(each)) for key, each in policies.items() if each}
        if self.payoffs is not None and self.payoffs.actions:
            if sample.seen.sum() <= MOST_FOR_EXACT:
                room = self.limits.room_for(self.payoffs.actions)
                options["best_in_sample"] = self.counted(
                    best_bands_in_sample(sample, column, self.payoffs, room)
                )
        elif self.payoffs is not None:
            options["best_in_sample"] = self.counted(best_in_sample(sample, column, self.payoffs))
        return options
