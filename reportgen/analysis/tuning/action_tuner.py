"""The tuner for three or more actions. It offers bands in place of thresholds, and chooses as ever."""

import numpy as np

from reportgen.analysis.core.action_policy import Bands, default_bands
from reportgen.analysis.core.counts import PayoffMatrix, action_shares, as_steps, by_step, join_steps
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.tuning.bands import BandCandidates
from reportgen.analysis.tuning.best_action import share_out, tune_best_action
from reportgen.analysis.tuning.candidates import FoldChoices
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.tuner import Tuner
from reportgen.cases import Floats
from reportgen.settings.actions import ActionPayoff
from reportgen.settings.payoff import Payoff


class ActionTuner(Tuner):
    def __init__(self, cross_fit: CrossFit, actions: tuple[str, ...], in_use: Policy | None = None) -> None:
        super().__init__(cross_fit, in_use)
        self.actions = actions
        self._bands: dict[tuple[str, Limits], BandCandidates] = {}

    def default(self, column: str) -> Bands | None:
        sample = self.cross_fit.sample
        default = default_bands(column, sample.direction_of(column), self.actions)
        return default if sample.is_probability(column) else None

    def bands(self, column: str, limits: Limits) -> BandCandidates:
        if (column, limits) not in self._bands:
            known = self.in_use or self.default(column)
            familiar = known.cutoffs if isinstance(known, Bands) and known.column == column else ()
            capacities = limits.room_for(self.actions)
            self._bands[column, limits] = BandCandidates(self.cross_fit, column, capacities, familiar)
        return self._bands[column, limits]

    def _choices(
        self, column: str, payoff: Payoff, limits: Limits, draft: bool
    ) -> tuple[FoldChoices, FoldChoices | None]:
        assert isinstance(payoff, ActionPayoff)
        payoffs = PayoffMatrix.of(payoff, self.cross_fit.sample.amounts)
        bands = self.bands(column, limits).tune(payoffs)
        if not payoffs.step_stakes[..., 1:].any() or column not in self.per_case:
            return bands, None
        return bands, tune_best_action(
            self.per_case[column], payoff, limits.room_for(self.actions), draft=draft
        )

    def _fitting(self, sums: Floats, limits: Limits) -> Floats:
        """What an action has no room for goes to the one before it."""
        total, capacities = self.cross_fit.total, limits.room_for(self.actions)
        steps = len(by_step(sums, total))
        # The last row stands for a step past the last action, which no case takes.
        matrix, spilt = np.eye(steps + 1, steps), 0.0
        for action, share in reversed(list(enumerate(action_shares(sums, total)))[1:]):
            capacity, wanted = capacities[action], share + spilt
            kept = capacity / wanted if capacity is not None and wanted > capacity * (1 + 1e-9) else 1.0
            matrix[action - 1] = kept * matrix[action - 1] + (1 - kept) * matrix[action]
            spilt = (1 - kept) * wanted
        return matrix[:-1]


class Retuner:
    """What the probability curve would choose under other payoffs, beside a policy that is kept.

    ``factors`` make each class that many times as common.
    """

    def __init__(
        self, tuner: ActionTuner, column: str, policy: Policy, payoffs: PayoffMatrix, limits: Limits
    ):
        self._bands, self._capacities = tuner.bands(column, limits), limits.room_for(tuner.actions)
        self._types = None if policy.cuts else tuner.per_case[column].case_types.expected
        # The sums that the curve expects of the kept policy.
        self.kept = (
            tuner.cross_fit.models[column].expected_of(policy)
            if self._types is None
            else self._per_case(self._types, payoffs, np.ones(2))
        )

    def at(self, payoffs: PayoffMatrix, factors: Floats) -> tuple[Policy, Floats]:
        """The best bands, and the expected sums of the best rule of the kept one's kind."""
        bands, expected = self._bands.best(payoffs, factors)
        return bands, expected if self._types is None else self._per_case(self._types, payoffs, factors)

    def _per_case(self, types: Floats, payoffs: PayoffMatrix, factors: Floats) -> Floats:
        weights = types[..., 0] @ factors
        values = np.einsum("tcm,acm->at", types, payoffs.reweighted(factors).matrix) / weights
        rooms = [None if each is None else each * weights.sum() for each in self._capacities]
        return join_steps(np.tensordot(as_steps(share_out(values, weights, rooms)), types, 1))
