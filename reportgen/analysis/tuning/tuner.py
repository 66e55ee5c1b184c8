"""Choose a model, a rule and a threshold, and find out what that way of choosing earns on unseen cases."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from reportgen.analysis.core.action_policy import BestAction
from reportgen.analysis.core.counts import PayoffMatrix, by_step, join_steps
from reportgen.analysis.core.limits import Confidence, Limits
from reportgen.analysis.core.policy import Blanket, PerCase, Policy, TopLottery
from reportgen.analysis.core.score_table import SLACK
from reportgen.analysis.evaluation import Trial
from reportgen.analysis.reference import Alternatives, alternatives
from reportgen.analysis.stats.intervals import clustering, unseen_weight
from reportgen.analysis.tuning.candidates import Candidates, FoldChoices
from reportgen.analysis.tuning.cross_fitting import CrossFit, unit_weights
from reportgen.analysis.tuning.per_case import PerCaseTuner, amounts_bear_on_choice, can_vary_by_case
from reportgen.cases import Floats
from reportgen.settings.data import Direction
from reportgen.settings.decision import DecisionSettings
from reportgen.settings.payoff import Payoff

# A per-case rule is harder to run and to explain, so it must add this share of what a perfect model would.
PRICE_OF_PER_CASE = 0.002


@dataclass(frozen=True)
class Tuning:
    """The best policy overall, and each model's best threshold, per-case rule and better of the two."""

    best: Trial
    column: str
    thresholds: dict[str, Trial]
    per_case: dict[str, Trial]
    models: dict[str, Trial]


class Tuner:
    """Tunes for any payoff and limits. What does not depend on the payoff is kept between calls."""

    def __init__(
        self, cross_fit: CrossFit, in_use: Policy | None = None, baseline_direction: Direction = "high"
    ) -> None:
        self.cross_fit, self.in_use, self._baseline_direction = cross_fit, in_use, baseline_direction
        self._baselines: dict[float | None, Policy | None] = {}
        self._candidates: dict[tuple[str, Limits], Candidates] = {}
        self._fixed: dict[tuple[Policy, CrossFit], Trial] = {}
        self._within: dict[tuple[Policy, Limits], bool] = {}
        self._reachable: dict[tuple[str, Limits], bool] = {}

    @cached_property
    def per_case(self) -> dict[str, PerCaseTuner]:
        """By model. Empty where no per-case rule is possible."""
        columns = self.cross_fit.models if can_vary_by_case(self.cross_fit) else ()
        return {column: PerCaseTuner(self.cross_fit, column) for column in columns}

    def limits(self, settings: DecisionSettings) -> Limits:
        """The limits of the settings, with the margin that their ``confidence`` needs on this sample."""
        first = self.cross_fit.on()
        limits, strata = Limits.of(settings), first.strata
        if settings.confidence is None or limits == Limits():
            return limits
        negative, positive = unit_weights(strata).tolist()
        # Where low scores were sampled thinly, the positives that matter are the heavy ones.
        model = next(iter(first.models.values()))
        low_scores = 1.0 * (model.bins.shares[model.code] > 0.5)
        units = negative, max(positive, unseen_weight(strata, low_scores) * clustering(strata))
        size = float((self.cross_fit.total[:, 0] / (negative, positive)).sum())
        return replace(limits, confidence=Confidence(settings.confidence, units, size))

    def default(self, column: str) -> Policy | None:
        """The policy at 0.5, where the scores are probabilities."""
        return self.cross_fit.sample.default_policy(column)

    def candidates(self, column: str, limits: Limits) -> Candidates:
        if (column, limits) not in self._candidates:
            familiar = self.in_use or self.cross_fit.sample.default_policy(column)
            self._candidates[column, limits] = Candidates(self.cross_fit, column, limits, familiar)
        return self._candidates[column, limits]

    def fixed(self, policy: Policy, beside: tuple[str | None, ...] = ()) -> Trial:
        """A policy that was set beforehand, on the strata that tuned ones are judged on.

        ``beside`` names more score columns for those strata to hold.
        """
        fit = self.cross_fit.on(policy.column, *beside)
        if (policy, fit) not in self._fixed:
            self._fixed[policy, fit] = Trial(
                policy,
                fit.sample,
                fit.strata,
                *fit.sample.flagged(policy),
                partial(fit.flags, policy),
                # With groups, intervals need only each group's total, which is exact.
                splits_strata=fit.strata.group is None and not _is_by_lot(policy),
                columns=(policy.column,),
                widened=partial(self.fixed, policy),
            )
        return self._fixed[policy, fit]

    def alternatives(
        self,
        column: str,
        payoffs: PayoffMatrix | None,
        limits: Limits,
        share: float,
        judged: Policy | None = None,
    ) -> Alternatives:
        """The policies to compare with one on ``column`` that flags this ``share`` of the cases."""
        sample = self.cross_fit.sample
        # Any ranking that flags everyone or nobody is the same policy, so it is given the capacity instead.
        workload = share if SLACK < share < 1 - SLACK else limits.capacity
        if workload not in self._baselines:
            self._baselines[workload] = sample.baseline_policy(self._baseline_direction, workload)
        given = {
            "current": self.in_use,
            "baseline": self._baselines[workload],
            "default": self.default(column),
        }
        return alternatives(
            judged,
            given,
            limits,
            payoffs,
            self.cross_fit.total,
            is_allowed=lambda policy: self.within(policy, limits),
            worth=lambda policy: float(payoffs.gain(self.fixed(policy).sums)) if payoffs else 0.0,
        )

    def within(self, policy: Policy, limits: Limits) -> bool:
        """Whether a fixed policy keeps to the limits on this data."""
        if (policy, limits) not in self._within:
            self._within[policy, limits] = bool(
                limits.for_policy(policy).allow(self.fixed(policy).sums, self.cross_fit.total)
            )
        return self._within[policy, limits]

    def flag_alike(self, policy: Policy, other: Policy) -> bool:
        """Whether both flag the same cases. The draft of a per-case rule is like no other."""
        if _is_draft(policy):
            return False
        first, second = self.fixed(policy), self.fixed(other)
        near = np.abs(first.sums - second.sums)[:, 0].sum() <= 1e-9 * self.cross_fit.weight
        return bool(near) and not first.change_from(second)[1].any()

    def tune(
        self, payoff: Payoff, limits: Limits, columns: tuple[str, ...] = (), *, draft: bool = False
    ) -> Tuning | None:
        """Choose the model, the kind of rule and its threshold. None if no model meets the constraints.

        Each fold repeats the whole choice, so the cross-fitted results pay for the luck in it.
        """
        cross_fit = self.cross_fit
        payoffs = PayoffMatrix.of(payoff, cross_fit.sample.amounts)
        thresholds, per_case, models = {}, {}, {}
        for column in columns or cross_fit.models:
            if (column, limits) not in self._reachable:
                self._reachable[column, limits] = limits.reachable(cross_fit.sample.table(column))
            if not self._reachable[column, limits]:
                continue
            thresholds[column], rule = self._choices(column, payoff, limits, draft)
            models[column] = thresholds[column]
            if rule is not None:
                per_case[column] = rule
                handicap = PRICE_OF_PER_CASE * payoffs.headroom(cross_fit.total)
                models[column] = self._pick([thresholds[column], rule], payoffs, [0.0, handicap])[1]
        if not models:
            return None
        winner, best = self._pick(list(models.values()), payoffs, [0.0] * len(models))
        trials = [
            {name: self._trial(each, limits, payoffs) for name, each in kind.items()}
            for kind in (thresholds, per_case, models)
        ]
        return Tuning(self._trial(best, limits, payoffs), list(models)[winner], *trials)

    def _choices(
        self, column: str, payoff: Payoff, limits: Limits, draft: bool
    ) -> tuple[FoldChoices, FoldChoices | None]:
        """One model's best rule by score alone, and its per-case rule if it can have one."""
        cross_fit = self.cross_fit
        by_score = self.candidates(column, limits).tune(PayoffMatrix.of(payoff, cross_fit.sample.amounts))
        by_case = self.per_case.get(column) if amounts_bear_on_choice(cross_fit, payoff, limits) else None
        return by_score, by_case.tune(payoff, limits, draft=draft) if by_case else None

    def _pick(
        self, rivals: list[FoldChoices], payoffs: PayoffMatrix, handicaps: list[float]
    ) -> tuple[int, FoldChoices]:
        """Choose the rival that earns most out of sample, less its handicap.

        Each fold is given the rival that earned most on the other folds, so this choice is cross-fitted
        too.
        """
        if len(rivals) == 1:
            return 0, rivals[0]
        folds = self.cross_fit.folds
        held = np.stack([rival.held for rival in rivals])
        earned = np.array([folds.elsewhere(each) for each in payoffs.gain(held)])
        # Of rivals that differ only by rounding, the first wins.
        behind = np.array(handicaps) + 1e-9 * payoffs.headroom(self.cross_fit.total) * np.arange(len(rivals))
        winners = (earned - behind[:, None]).argmax(axis=0)

        first, *others = np.unique(winners[1:])

        def pieces(fit: CrossFit) -> Floats:
            flags = rivals[first].pieces(fit)
            for index in others:
                flags = np.where((winners == index)[fit.folds.fit], rivals[index].pieces(fit), flags)
            return flags

        columns = tuple(column for index in np.unique(winners) for column in rivals[index].columns)
        return int(winners[0]), FoldChoices(
            rivals[winners[0]].policy, held[winners, np.arange(folds.fits)], pieces, columns
        )

    def _trial(
        self, tuned: FoldChoices, limits: Limits, payoffs: PayoffMatrix, beside: tuple[str | None, ...] = ()
    ) -> Trial:
        """Gather the folds' held-out results into one trial of the final policy."""
        fit, policy = self.cross_fit.on(*tuned.columns, *beside), tuned.policy
        if isinstance(policy, Blanket):
            return self.fixed(policy)
        sums = tuned.held.sum(axis=0) / fit.folds.repeats
        # Each fold's policy fits the capacity, but by luck their held-out cases together may not.
        fitting = self._fitting(sums, limits)
        sums = join_steps(np.tensordot(fitting, by_step(sums, fit.total), 1))
        # By luck the folds' policies can earn more than the final one does on the cases that it was tuned on.
        # No more than that is claimed for it.
        surplus = None if _is_draft(policy) else self.fixed(policy).sums - sums
        if surplus is not None and payoffs.gain(surplus) < -1e-9 * payoffs.headroom(fit.total):
            return replace(self.fixed(policy), cross_fitted=True)
        return Trial(
            policy,
            fit.sample,
            fit.strata,
            sums,
            fit.total,
            lambda: (
                fitting @ np.stack([fit.folds.by_stratum(each) for each in np.atleast_2d(tuned.pieces(fit))])
            ),
            cross_fitted=True,
            splits_strata=not _is_by_lot(policy),
            # The folds' thresholds stand in for the final one. A per-case rule has no such single number.
            surplus=surplus if policy.cuts else None,
            columns=tuned.columns,
            widened=partial(self._trial, tuned, limits, payoffs),
        )

    def _fitting(self, sums: Floats, limits: Limits) -> Floats:
        """The matrix that turns a policy's steps into steps that fit the capacity."""
        share = float(sums[0, 0] + sums[1, 0]) / self.cross_fit.weight
        over = limits.capacity is not None and share > limits.capacity * (1 + 1e-9)
        fitting = (limits.capacity or 0.0) / share if over else 1.0
        if limits.budget is not None:
            fitting = min(fitting, 1 / max(float(limits.budget.used(sums, self.cross_fit.total)), 1.0))
        return np.full((1, 1), fitting)


def _is_by_lot(policy: Policy) -> bool:
    return isinstance(policy, Blanket | TopLottery)


def _is_draft(policy: Policy) -> bool:
    if isinstance(policy, BestAction):
        return policy.prices is None
    return isinstance(policy, PerCase) and policy.least_gain is None
