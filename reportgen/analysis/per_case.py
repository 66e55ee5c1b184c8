"""The per-case rule: act when a case's expected gain is positive; under a limit, on the largest gains."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from reportgen.analysis.cells import join, representatives
from reportgen.analysis.counts import Prices
from reportgen.analysis.cuts import Tuned
from reportgen.analysis.limits import Limits
from reportgen.analysis.policy import ChanceMap, Policy
from reportgen.analysis.study import ModelFit, Study, by_class
from reportgen.analysis.table import ScoreTable
from reportgen.cases import Floats, Ints
from reportgen.settings.payoff import Payoff


def amounts_follow_outcome(study: Study) -> bool:
    """Whether one class has amounts and the other next to none, as when the amount is the loss found.

    Such an amount is not known when the decision is made, so no rule may use it.
    """
    cells = study.cells
    for amount in cells.sums.T[1:]:
        blank = np.bincount(cells.positive, cells.count * (amount == 0), 2) / study.sample.seen
        if blank.max() > 0.9 and blank.min() < 0.5:
            return True
    return False


class Ranking:
    """Kinds of case in each fit's order of expected gain per case. One ranking serves any limits."""

    def __init__(self, gains: Floats, learned: Floats) -> None:
        self._gains, self._learned = gains, learned
        self._weight = learned[0, :, :, 0].sum(axis=-1)
        self._fits = np.arange(len(gains))[:, None]

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(-self._gains, axis=1, kind="stable")

    @cached_property
    def _before(self) -> Floats:
        """By fit and kind, the weight of the kinds that rank above it."""
        before = np.empty(self._gains.shape)
        before[self._fits, self._order] = self._weight[self._order].cumsum(axis=1)
        return np.asarray(before - self._weight)

    def flags(self, limits: Limits) -> tuple[Floats, bool]:
        """By fit, the portion to flag of each kind; and whether on all cases a bar can meet the limits."""
        taken, possible = np.ones(self._gains.shape), True
        if limits.capacity is not None:
            room = limits.capacity * self._weight.sum()
            taken = ((room - self._before) / np.maximum(self._weight, 1e-300)).clip(0, 1)
            # A bar cannot part cases that tie for the largest gain.
            most = self._gains[0].max()
            possible = most <= 0 or self._weight[self._gains[0] == most].sum() <= room
        if not limits.constrained:
            return taken * (self._gains > 0), possible
        for fit, order in enumerate(self._order):
            learned = self._learned[fit, :, :, :1]
            sums = np.cumsum((learned * taken[fit, :, None, None])[order], axis=0)
            sums = np.concatenate([np.zeros_like(sums[:1]), sums])
            worth = np.append(0.0, np.cumsum((self._gains[fit] * self._weight * taken[fit])[order]))
            allowed = limits.without_capacity.allow(sums, learned.sum(axis=0))
            taken[fit, order[np.where(allowed | ~allowed.any(), worth, -np.inf).argmax() :]] = 0
            possible = possible and (fit > 0 or bool(allowed.any()))
        return taken, possible


class Kinds:
    """Cases of like score and amount, which a per-case rule treats alike."""

    def __init__(self, study: Study, model: ModelFit) -> None:
        assert study.cells.amount_code is not None
        self.code, size = join([model.code, study.cells.amount_code])
        self.learned = study.folds.training(self.code, size)
        self._chances = model.chances[:, model.code[representatives(self.code, size)]]
        self._sums = self.learned[0].sum(axis=1)

    def gains(self, prices: Prices) -> Floats:
        """The expected gain per case, by fit and kind."""
        false_alarm, catch = prices.stakes @ (self._sums / self._sums[:, :1]).T
        return np.asarray(self._chances * catch + (1 - self._chances) * false_alarm)

    @property
    def expected(self) -> Floats:
        """The sums that the curve expects of each kind."""
        return by_class(self._chances[0], self._sums)


def flag_expected(expected: Floats, learned: Floats, prices: Prices, limits: Limits) -> Floats:
    """By fit, the portion to flag of each kind, from the sums expected by fit and kind."""
    return Ranking(prices.gain(expected) / expected[..., 0].sum(axis=-1), learned).flags(limits)[0]


def can_vary_by_case(study: Study) -> bool:
    """Not where the amounts do not vary, or cannot be known in time."""
    code = study.cells.amount_code
    return code is not None and bool(code.any()) and not amounts_follow_outcome(study)


def amounts_bear_on_choice(study: Study, payoff: Payoff, limits: Limits) -> bool:
    """Not where both stakes grow in step and nothing limits the work: then one threshold is the best rule."""
    prices = Prices.of(payoff, study.sample.amounts)
    if not prices.stakes[:, 1:].any():
        return False
    if payoff.formula_threshold is None or limits != Limits():
        return True
    # An amount below zero turns its case's stakes round.
    return bool((study.cells.stakes(prices) * (2 * study.cells.positive - 1) < 0).any())


class PerCaseTuner:
    """Tunes one model's per-case rule, and keeps the ranking while only the limits change."""

    def __init__(self, study: Study, column: str) -> None:
        self._study, self._model = study, study.models[column]
        self.kinds = Kinds(study, self._model)
        learned = self.kinds.learned
        self._held = (learned[0] - learned).reshape(*learned.shape[:2], -1)
        self._last: tuple[Payoff, Ranking] | None = None
        self._by_gain: tuple[Payoff, ScoreTable] | None = None

    def tune(self, payoff: Payoff, limits: Limits, *, draft: bool = False) -> Tuned | None:
        """None where no rule meets the limits. A ``draft`` has no bar, since finding that takes every row."""
        study, kinds, folds = self._study, self.kinds, self._study.folds
        if self._last is None or self._last[0] != payoff:
            self._last = payoff, Ranking(kinds.gains(Prices.of(payoff, study.sample.amounts)), kinds.learned)
        flags, possible = self._last[1].flags(limits)
        if draft:
            column = self._model.bins.column
            policy = Policy("per_case", column, study.sample.direction_of(column)) if possible else None
        else:
            policy = self._fitted_rule(payoff, limits)
        if policy is None:
            return None
        held = (flags[:, None] @ self._held).reshape(folds.fits, 2, -1)
        return Tuned(policy, held, lambda: flags[folds.fit, kinds.code[folds.cell]])

    def _fitted_rule(self, payoff: Payoff, limits: Limits) -> Policy | None:
        sample, model = self._study.sample, self._model
        chances = tuple(float(f"{chance:.4g}") for chance in model.chances[0])
        steps = ChanceMap(tuple(model.bins.edges[1:-1].tolist()), chances)
        column = model.bins.column
        policy = Policy(
            "per_case", column, sample.direction_of(column), least_gain=0.0, chance_map=steps, payoff=payoff
        )
        if limits.allow(*sample.flagged(policy)):
            return policy
        if self._by_gain is None or self._by_gain[0] != payoff:
            self._by_gain = payoff, sample.rank(policy.expected_gains(sample.cases), amounts=False)
        table = self._by_gain[1]
        # The nearer its bar is to zero, the less a rule gives up.
        for cutoff in sorted(limits.cutoffs(table), key=abs):
            below = table.next_below(cutoff)
            if below is not None:
                # The rule wants a gain above its bar, so a cutoff that some case has exactly will not do.
                on_a_case = table.share(cutoff) > table.share(cutoff, "right")
                bar = below if on_a_case else cutoff
                if limits.allow(table.sums(bar, "right"), table.total):
                    return replace(policy, least_gain=bar)
        return None
