"""Choose a model, a rule and a threshold, and find out what that way of choosing earns on unseen cases."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.analysis import bulk
from reportgen.analysis.counts import Prices
from reportgen.analysis.cuts import Cuts, Tuned
from reportgen.analysis.estimate import Estimate
from reportgen.analysis.intervals import paired_gain
from reportgen.analysis.limits import Limits
from reportgen.analysis.per_case import PerCaseTuner, amounts_bear_on_choice, can_vary_by_case
from reportgen.analysis.policy import Policy
from reportgen.analysis.reference import Alternatives, alternatives
from reportgen.analysis.study import Study
from reportgen.analysis.table import SLACK
from reportgen.cases import Floats
from reportgen.settings.data import Direction
from reportgen.settings.payoff import Payoff

# A per-case rule is harder to run and to explain, so it must add this share of what a perfect model would.
_PRICE_OF_PER_CASE = 0.002


@dataclass(frozen=True, eq=False)
class Trial:
    """A policy and what it flags: out of sample, if it was tuned."""

    policy: Policy
    sums: Floats
    count_flags: Callable[[], Floats]
    tuned: bool = False
    # Whether a cell's cases may differ in their flags at random, which the cell's portion does not show.
    mixed: bool = False

    @cached_property
    def flags(self) -> Floats:
        """The portion of each cell that is flagged."""
        return self.count_flags()

    @property
    def wavering(self) -> Floats | float:
        if not self.mixed or self.policy.rule == "random":
            return 0.0
        flags = self.flags
        return bulk.column(lambda part: flags[part] * (1 - flags[part]), len(flags), float)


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
        self, study: Study, in_use: Policy | None = None, baseline_direction: Direction = "high"
    ) -> None:
        self.study, self.in_use, self._baseline_direction = study, in_use, baseline_direction
        self._baselines: dict[float | None, Policy | None] = {}
        self._cuts: dict[tuple[str, Limits], Cuts] = {}
        self._fixed: dict[Policy, Trial] = {}
        self._gains: dict[tuple[Trial, Trial, bytes, float], Estimate] = {}
        self._within: dict[tuple[Policy, Limits], bool] = {}
        self._reachable: dict[tuple[str, Limits], bool] = {}

    @cached_property
    def per_case(self) -> dict[str, PerCaseTuner]:
        """By model. Empty where no per-case rule is possible."""
        columns = self.study.models if can_vary_by_case(self.study) else ()
        return {column: PerCaseTuner(self.study, column) for column in columns}

    def cuts(self, column: str, limits: Limits) -> Cuts:
        if (column, limits) not in self._cuts:
            familiar = self.in_use or self.study.sample.default_policy(column)
            self._cuts[column, limits] = Cuts(self.study, column, limits, familiar)
        return self._cuts[column, limits]

    def fixed(self, policy: Policy) -> Trial:
        if policy not in self._fixed:
            study = self.study
            # With groups, intervals need only each group's total, which is exact.
            mixed = not policy.is_by_lot and study.cells.group is None
            sums = study.sample.flagged(policy)[0]
            self._fixed[policy] = Trial(policy, sums, lambda: study.flags(policy), mixed=mixed)
        return self._fixed[policy]

    def share(self, trial: Trial) -> float:
        return float(trial.sums[:, 0].sum()) / self.study.weight

    def alternatives(
        self, column: str, prices: Prices | None, limits: Limits, share: float, judged: Policy | None = None
    ) -> Alternatives:
        """What a policy on ``column`` that flags this ``share`` of the cases is set against."""
        sample = self.study.sample
        # Any ranking that flags everyone or nobody is the same policy, so it is given the capacity instead.
        workload = share if SLACK < share < 1 - SLACK else limits.capacity
        if workload not in self._baselines:
            self._baselines[workload] = sample.baseline_policy(self._baseline_direction, workload)
        given = {
            "current": self.in_use,
            "baseline": self._baselines[workload],
            "default": sample.default_policy(column),
        }
        return alternatives(
            judged,
            given,
            limits,
            prices,
            self.study.total,
            is_allowed=lambda policy: self.within(policy, limits),
            worth=lambda policy: float(prices.gain(self.fixed(policy).sums)) if prices else 0.0,
        )

    def within(self, policy: Policy, limits: Limits) -> bool:
        """Whether a fixed policy keeps to the limits on this data."""
        if (policy, limits) not in self._within:
            self._within[policy, limits] = bool(limits.allow(self.fixed(policy).sums, self.study.total))
        return self._within[policy, limits]

    def flag_alike(self, policy: Policy, other: Policy) -> bool:
        """Whether both flag the same cases. The draft of a per-case rule is like no other."""
        if _is_draft(policy):
            return False
        first, second = self.fixed(policy), self.fixed(other)
        near = np.abs(first.sums - second.sums)[:, 0].sum() <= 1e-9 * self.study.weight
        return bool(near) and np.array_equal(first.flags, second.flags)

    def gain(self, trial: Trial, against: Trial, prices: Prices, level: float = 0.95) -> Estimate:
        key = (trial, against, prices.stakes.tobytes(), level)
        if key not in self._gains:
            self._gains[key] = self._gain(trial, against, prices, level)
        return self._gains[key]

    def _gain(self, trial: Trial, against: Trial, prices: Prices, level: float) -> Estimate:
        cells = self.study.cells
        wavering = np.abs(trial.wavering - against.wavering)
        drift = self._drift(trial, prices) - self._drift(against, prices)
        estimate = paired_gain(
            cells,
            cells.stakes(prices),
            trial.flags,
            against.flags,
            wavering=wavering,
            drift=drift,
            level=level,
        )
        # Cells round the amounts of the cases that they split. The sums are exact.
        return estimate.moved_to(float(prices.gain(trial.sums - against.sums)) / self.study.weight)

    def _drift(self, trial: Trial, prices: Prices) -> float:
        """The folds' thresholds stand in for the final one. This is how much more that one earns here."""
        if trial.policy.rule == "per_case":
            return 0.0
        return float(prices.gain(self.fixed(trial.policy).sums - trial.sums))

    def tune(
        self, payoff: Payoff, limits: Limits, columns: tuple[str, ...] = (), *, draft: bool = False
    ) -> Tuning | None:
        """None where no model can meet the constraints. A ``draft`` of a per-case rule has no bar."""
        study = self.study
        prices = Prices.of(payoff, study.sample.amounts)
        thresholds, per_case, models = {}, {}, {}
        for column in columns or study.models:
            if (column, limits) not in self._reachable:
                self._reachable[column, limits] = limits.reachable(study.sample.table(column))
            if not self._reachable[column, limits]:
                continue
            models[column] = thresholds[column] = self.cuts(column, limits).tune(prices)
            by_case = self.per_case.get(column) if amounts_bear_on_choice(study, payoff, limits) else None
            rule = by_case.tune(payoff, limits, draft=draft) if by_case else None
            if rule is not None:
                per_case[column] = rule
                handicap = _PRICE_OF_PER_CASE * prices.room(study.total)
                models[column] = self._pick([thresholds[column], rule], prices, [0.0, handicap])[1]
        if not models:
            return None
        winner, best = self._pick(list(models.values()), prices, [0.0] * len(models))
        trials = [
            {name: self._trial(each, limits, prices) for name, each in kind.items()}
            for kind in (thresholds, per_case, models)
        ]
        return Tuning(self._trial(best, limits, prices), list(models)[winner], *trials)

    def _pick(self, rivals: list[Tuned], prices: Prices, handicaps: list[float]) -> tuple[int, Tuned]:
        """The rival that earns most out of sample. Each fold gets the one that earned most on the others."""
        if len(rivals) == 1:
            return 0, rivals[0]
        folds = self.study.folds
        held = np.stack([rival.held for rival in rivals])
        earned = np.array([folds.elsewhere(each) for each in prices.gain(held)])
        # Of rivals that differ only by rounding, the first wins.
        behind = np.array(handicaps) + 1e-9 * prices.room(self.study.total) * np.arange(len(rivals))
        winners = (earned - behind[:, None]).argmax(axis=0)

        def pieces() -> Floats:
            flags = np.zeros(len(folds.fit))
            for index in np.unique(winners[1:]):
                np.copyto(flags, rivals[index].pieces(), where=(winners == index)[folds.fit])
            return flags

        return int(winners[0]), Tuned(rivals[winners[0]].policy, held[winners, np.arange(folds.fits)], pieces)

    def _trial(self, tuned: Tuned, limits: Limits, prices: Prices) -> Trial:
        folds, policy = self.study.folds, tuned.policy
        if policy.is_by_lot:
            return self.fixed(policy)
        sums = tuned.held.sum(axis=0) / folds.repeats
        # Each fold's policy fits the capacity, but by luck their held-out cases together may not.
        share, fitting = float(sums[0, 0] + sums[1, 0]) / self.study.weight, 1.0
        if limits.capacity is not None and share > limits.capacity * (1 + 1e-9):
            fitting = limits.capacity / share
        sums = fitting * sums
        # By luck the folds' policies can earn more than the final one does on the cases that it was tuned on.
        # No more than that is claimed for it.
        if not _is_draft(policy):
            counted = self.fixed(policy)
            if prices.gain(sums - counted.sums) > 1e-9 * prices.room(self.study.total):
                return replace(counted, tuned=True)
        return Trial(policy, sums, lambda: fitting * folds.per_cell(tuned.pieces()), tuned=True, mixed=True)


def _is_draft(policy: Policy) -> bool:
    return policy.rule == "per_case" and policy.least_gain is None
