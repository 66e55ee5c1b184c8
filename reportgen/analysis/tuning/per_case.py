"""The per-case rule: act when a case's expected gain is positive; under a limit, on the largest gains."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from reportgen.analysis.core.codes import join, representatives
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Budgeted, ChanceMap, PerCase, oriented
from reportgen.analysis.core.score_table import SLACK, ScoreTable
from reportgen.analysis.tuning.candidates import FoldChoices
from reportgen.analysis.tuning.cross_fitting import CrossFit, by_class
from reportgen.cases import Floats, Ints
from reportgen.settings.cell import Cell
from reportgen.settings.payoff import Payoff


def amounts_follow_outcome(cross_fit: CrossFit) -> bool:
    """Whether one class has amounts and the other next to none, as when the amount is the loss found.

    Such an amount is not known when the decision is made, so no rule may use it.
    """
    strata = cross_fit.on().strata
    for amount in strata.sums.T[1:]:
        blank = np.bincount(strata.positive, strata.count * (amount == 0), 2) / cross_fit.sample.seen
        if blank.max() > 0.9 and blank.min() < 0.5:
            return True
    return False


class GainRanking:
    """Types of case in falling order of expected gain, for each fit. One ranking serves any limits."""

    def __init__(self, gains: Floats, learned: Floats) -> None:
        self._gains, self._learned = gains, learned
        self._weight = learned[0, :, :, 0].sum(axis=-1)
        self._fits = np.arange(len(gains))[:, None]

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(-self._gains, axis=1, kind="stable")

    @cached_property
    def _before(self) -> Floats:
        """By fit and type, the weight of the types that rank above it."""
        before = np.empty(self._gains.shape)
        before[self._fits, self._order] = self._weight[self._order].cumsum(axis=1)
        return np.asarray(before - self._weight)

    def flags(self, limits: Limits) -> tuple[Floats, bool]:
        """How much of each type of case each fit flags, with the shape (fits, types).

        The second value says whether a single bar on the expected gain can meet the limits on all cases.
        """
        taken, possible = np.ones(self._gains.shape), True
        if limits.usable_capacity is not None:
            headroom = limits.usable_capacity * self._weight.sum()
            taken = ((headroom - self._before) / np.maximum(self._weight, 1e-300)).clip(0, 1)
            # A bar cannot part cases that tie for the largest gain.
            most = self._gains[0].max()
            possible = most <= 0 or self._weight[self._gains[0] == most].sum() <= headroom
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


def _types(cross_fit: CrossFit, column: str) -> tuple[Ints, int]:
    assert cross_fit.strata.amount_code is not None
    return join([cross_fit.models[column].code, cross_fit.strata.amount_code])


class CaseTypes:
    """Cases of like score and amount, which a per-case rule treats alike."""

    def __init__(self, cross_fit: CrossFit, column: str) -> None:
        model = cross_fit.models[column]
        self.code, size = _types(cross_fit, column)
        self.counts = np.bincount(self.code, cross_fit.strata.count).astype(float)
        self.learned = cross_fit.folds.training(self.code, size)
        self._chances = model.chances[:, model.code[representatives(self.code, size)]]
        self._sums = self.learned[0].sum(axis=1)

    def gains(self, payoffs: PayoffMatrix) -> Floats:
        """The expected gain per case, by fit and type."""
        false_alarm, catch = payoffs.stakes @ (self._sums / self._sums[:, :1]).T
        return np.asarray(self._chances * catch + (1 - self._chances) * false_alarm)

    def values(self, payoffs: PayoffMatrix) -> Floats:
        """The expected payoff per case, by fit, action and type."""
        negative, positive = np.moveaxis(payoffs.matrix @ (self._sums / self._sums[:, :1]).T, 1, 0)
        return np.asarray(self._chances[:, None] * positive + (1 - self._chances[:, None]) * negative)

    @property
    def expected(self) -> Floats:
        """The sums that the curve expects of each type."""
        return by_class(self._chances[0], self._sums)


def flag_expected(expected: Floats, learned: Floats, payoffs: PayoffMatrix, limits: Limits) -> Floats:
    """How much of each type of case each fit flags, given the sums that it expects of each type."""
    weights = expected[..., 0].sum(axis=-1)
    gains = payoffs.gain(expected) / weights
    if limits.budget is None:
        return GainRanking(gains, learned).flags(limits)[0]
    return _fill_budget(gains, limits.budget.cost(expected) / weights, learned, limits)[0]


def _fill_budget(gains: Floats, costs: Floats, learned: Floats, limits: Limits) -> tuple[Floats, Floats]:
    """Each fit's flags, and the least share by which it must mark up each action's cost to fit the budget.

    That takes the cases that return most on their cost, which is the best use of a budget. What is left of it
    goes to a part of the next type. ``gains`` and ``costs`` are per case, by fit and type.
    """
    budget, fits = limits.budget, np.arange(len(gains))
    assert budget is not None
    # Spending needs no outcomes, so every fit may use that of all cases.
    uses = budget.used(learned[0], learned[0].sum(axis=0))
    returns = np.sort(np.divide(gains, costs, out=np.zeros_like(gains), where=costs > 0).clip(0), axis=1)
    markups = np.column_stack([np.zeros(len(gains)), returns])

    def flags(index: Ints) -> Floats:
        # Just past a type's return, so that rounding does not decide whether it is taken.
        markup = markups[fits, index, None] * (1 + 1e-9)
        return GainRanking(gains - markup * costs, learned).flags(limits)[0]

    low = np.zeros(len(gains), np.intp)
    high = np.where(flags(low) @ uses <= 1 + SLACK, 0, returns.shape[1])
    while (high - low > 1).any():
        middle = (low + high) // 2
        is_paid = flags(middle) @ uses <= 1 + SLACK
        low, high = np.where(is_paid, low, middle), np.where(is_paid, middle, high)
    fewer = flags(high)
    more = flags(low) - fewer
    part = np.divide(1 - fewer @ uses, more @ uses, out=np.zeros(len(gains)), where=more @ uses > 0)
    return fewer + part.clip(0, 1)[:, None] * more, markups[fits, high]


def can_vary_by_case(cross_fit: CrossFit) -> bool:
    """Whether a per-case rule is possible: amounts must vary, and be known before the decision."""
    code = cross_fit.on().strata.amount_code
    return code is not None and bool(code.any()) and not amounts_follow_outcome(cross_fit)


def amounts_bear_on_choice(cross_fit: CrossFit, payoff: Payoff, limits: Limits) -> bool:
    """Whether a per-case rule could differ from one threshold.

    It cannot if both errors cost a share of the same amount and nothing limits the work. With
    ``fp=-amount`` and ``fn=-3*amount``, acting pays from a chance of 25% whatever the amount.
    """
    payoffs = PayoffMatrix.of(payoff, cross_fit.sample.amounts)
    if not payoffs.stakes[:, 1:].any():
        return False
    if payoff.formula_threshold is None or limits != Limits():
        return True
    # An amount below zero turns its case's stakes round.
    strata = cross_fit.on().strata
    return bool((strata.stakes(payoffs) * (2 * strata.positive - 1) < 0).any())


class PerCaseTuner:
    """Tunes one model's per-case rule, and keeps the ranking while only the limits change."""

    def __init__(self, cross_fit: CrossFit, column: str) -> None:
        self.cross_fit = cross_fit = cross_fit.on(column)
        self._model = cross_fit.models[column]
        self.column = column
        self.case_types = CaseTypes(cross_fit, column)
        learned = self.case_types.learned
        self.held = (learned[0] - learned).reshape(*learned.shape[:2], -1)
        self.direction = cross_fit.sample.direction_of(column)
        self._last: tuple[Payoff, GainRanking] | None = None
        self._by_gain: tuple[Payoff, ScoreTable] | None = None

    def tune(self, payoff: Payoff, limits: Limits, *, draft: bool = False) -> FoldChoices | None:
        """The per-case rule for this payoff, or None if no such rule meets the limits.

        A ``draft`` leaves out the bar on the expected gain, since finding that takes a pass over the rows.
        """
        if limits.budget is not None:
            return self._within_budget(payoff, limits)
        cross_fit, case_types, folds = self.cross_fit, self.case_types, self.cross_fit.folds
        if self._last is None or self._last[0] != payoff:
            self._last = (
                payoff,
                GainRanking(
                    case_types.gains(PayoffMatrix.of(payoff, cross_fit.sample.amounts)), case_types.learned
                ),
            )
        flags, possible = self._last[1].flags(limits)
        rule = PerCase(self.column, self.direction, self.chance_map, payoff, None)
        policy = (rule if possible else None) if draft else self._with_bar(rule, limits)
        if policy is None:
            return None
        held = (flags[:, None] @ self.held).reshape(folds.fits, 2, -1)
        return FoldChoices(policy, held, partial(self.by_piece, flags), (self.column,))

    def by_piece(self, by_type: Floats, cross_fit: CrossFit) -> Floats:
        """From a value for each fit and type of case, that of each piece."""
        code = self.case_types.code if cross_fit is self.cross_fit else _types(cross_fit, self.column)[0]
        return np.asarray(by_type[..., cross_fit.folds.fit, code[cross_fit.folds.stratum]])

    @cached_property
    def chance_map(self) -> ChanceMap:
        chances = tuple(float(f"{chance:.4g}") for chance in self._model.chances[0])
        return ChanceMap(tuple(self._model.bins.edges[1:-1].tolist()), chances)

    def _within_budget(self, payoff: Payoff, limits: Limits) -> FoldChoices | None:
        sample, cost = self.cross_fit.sample, payoff.stated["action_cost"]
        gains = self.case_types.gains(PayoffMatrix.of(payoff, sample.amounts))[:1]
        learned = self.case_types.learned[:1]
        assert limits.budget is not None
        costs = limits.budget.cost(learned) / learned[..., 0].sum(axis=-1)
        least = float(_fill_budget(gains, costs, learned, limits)[1][0])
        # Types of case round the amounts, so on the rows themselves the markup may have to be a little more.
        for extra in (0.0, *(2.0**power for power in range(-9, 2))):
            factor = float(f"{(1 + least) * (1 + extra):.4g}")
            dearer = {**payoff.stated, "action_cost": Cell(factor * cost.formula)}
            found = self.tune(Payoff.assuming(dearer, payoff.assumed), replace(limits, budget=None))
            if found is None or not isinstance(rule := found.policy, PerCase):
                return None
            if factor > 1:
                rule = replace(rule, budgeted=Budgeted(factor, payoff))
            if limits.allow(*sample.flagged(rule)):
                return replace(found, policy=rule)
        return None

    def _with_bar(self, draft: PerCase, limits: Limits) -> PerCase | None:
        sample, payoff, policy = self.cross_fit.sample, draft.payoff, replace(draft, least_gain=0.0)
        if limits.allow(*sample.flagged(policy)):
            return policy
        if self._by_gain is None or self._by_gain[0] != payoff:
            self._by_gain = payoff, sample.rank(policy.expected_gains(sample.cases), in_full=False)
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


_QUANTILES = (0.25, 0.5, 0.75, 0.95, 0.995)


@dataclass(frozen=True)
class Rung:
    amount: float
    # About the score from which a case of this amount is flagged; None where none is.
    score: float | None


def typical_amounts(cross_fit: CrossFit) -> list[float]:
    """A few round values of the first amount, from a small one to a very large one."""
    strata = cross_fit.on().strata
    typical = np.quantile(
        strata.sums[:, 1] / strata.weight, _QUANTILES, weights=strata.weight, method="inverted_cdf"
    )
    return sorted({float(f"{each:.1g}") for each in typical.tolist()})


def ladder(cross_fit: CrossFit, policy: PerCase) -> tuple[Rung, ...]:
    """The score that a case needs at a few round amounts. Empty if the rule uses several amount columns."""
    payoff = policy.payoff
    if len(payoff.columns) > 1:
        return ()
    bins = cross_fit.models[policy.column].bins
    rungs = []
    for amount in typical_amounts(cross_fit):
        gains = policy.gain_at(np.asarray(policy.chance_map.chances), {payoff.columns[0]: amount})
        flagged = np.flatnonzero(gains > (policy.least_gain or 0.0))
        cutoff = max(float(bins.edges[flagged[0]]), bins.table.lowest) if flagged.size else None
        rungs.append(Rung(amount, None if cutoff is None else oriented(cutoff, policy.direction)))
    return tuple(rungs)
