"""What happens if one figure is wrong: a payoff, or the base rate. Sampling error is kept apart."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.core.counts import CELL_PLACES, PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Cut, PerCase, Policy, Threshold, oriented
from reportgen.analysis.evaluation import Trial
from reportgen.analysis.stats.estimate import TOLERANCE, Estimate
from reportgen.analysis.tuning.per_case import CaseTypes, flag_expected
from reportgen.analysis.tuning.tuner import Tuner
from reportgen.analysis.tuning.verdict import NEGLIGIBLE
from reportgen.cases import Floats
from reportgen.settings.assumptions import Range
from reportgen.settings.cell import Cell
from reportgen.settings.decision import Ranges
from reportgen.settings.payoff import Payoff

_HALF_TO_DOUBLE = Range(0.5, 2.0, relative=True)
_STEPS = 8
# A threshold is nearly as good while it gives up less than this share of the best one's lead over no model.
_NEARLY = 0.05


@dataclass(frozen=True)
class Scenario:
    value: float
    # The best single threshold in this scenario, and the share of cases that it flags.
    best: Policy
    best_share: float
    # Per case, what keeping the recommendation gives up against retuning.
    loss: float
    # The share of cases that the recommendation then flags.
    kept_share: float


@dataclass(frozen=True)
class Driver:
    """One figure over its range, the others held as stated. A payoff with amounts varies as a multiple."""

    name: str
    is_multiple: bool
    stated: float
    scenarios: tuple[Scenario, ...]
    # The recommendation's gain at the low end, as stated, and at the high end.
    gains: tuple[Estimate, Estimate, Estimate]
    # The value at which that gain is zero, and whether it is positive above or below it.
    break_even: float | None
    gains_above: bool

    @property
    def worst_loss(self) -> float:
        return max(each.loss for each in self.scenarios)


def vary(
    tuner: Tuner,
    column: str,
    pair: tuple[Trial, Trial],
    payoff: Payoff,
    ranges: Ranges | None,
    limits: Limits,
) -> tuple[Driver, ...]:
    """Move each payoff and the base rate over its range, one at a time.

    ``pair`` holds the policy that is kept throughout, and the reference that its gain is against.
    """
    world = _World(tuner, column, pair, payoff, limits)
    given = ranges or Ranges()
    drivers = []
    for name in ("fn", "fp", "tp", "tn"):
        cell, span = payoff.cells[name], getattr(given, name)
        if span is not None or cell != Cell():
            drivers.append(world.driver(name, 1.0 if cell.columns else cell.constant, span))
    return (*drivers, world.driver("base_rate", world.base_rate, given.base_rate))


class _World:
    def __init__(
        self, tuner: Tuner, column: str, pair: tuple[Trial, Trial], payoff: Payoff, limits: Limits
    ) -> None:
        self.tuner, self.pair, self.payoff, self.limits = tuner, pair, payoff, limits
        cross_fit, policy = tuner.cross_fit, pair[0].policy
        self.total = cross_fit.total
        self.base_rate = float(cross_fit.total[1, 0] / cross_fit.weight)
        self.payoffs = PayoffMatrix.of(payoff, cross_fit.sample.amounts)
        model = cross_fit.models[policy.column or column]
        self.counted = cross_fit.sample.flagged(policy)[0]
        self.candidates = tuner.candidates(model.bins.column, limits)
        self.case_types = CaseTypes(cross_fit, model).expected if isinstance(policy, PerCase) else None
        if self.case_types is not None:
            self.kept = self._per_case(self.payoffs, np.ones(2))
        else:
            # The model's curve says nothing of what today's process picks.
            self.kept = model.expected_of(policy) if isinstance(policy, Cut) else self.counted

    def _per_case(self, payoffs: PayoffMatrix, factors: Floats) -> Floats:
        assert self.case_types is not None
        case_types = (self.case_types * factors[:, None])[None]
        return np.tensordot(
            flag_expected(case_types, case_types, payoffs, self.limits)[0], self.case_types, 1
        )

    def _at(self, name: str, value: float) -> tuple[PayoffMatrix, Floats]:
        """The payoffs with one figure at this value, and the factor on each class's share of the cases."""
        if name == "base_rate":
            return self.payoffs, np.array([(1 - value) / (1 - self.base_rate), value / self.base_rate])
        matrix = self.payoffs.matrix.copy()
        if not self.payoff.cells[name].columns:
            matrix[CELL_PLACES[name]][0] = value
        else:
            matrix[CELL_PLACES[name]] *= value
        return PayoffMatrix(matrix), np.ones(2)

    def _scenario(self, name: str, value: float) -> Scenario:
        payoffs, factors = self._at(name, value)
        weighed, candidates = payoffs.reweighted(factors), self.candidates
        sums, total = candidates.sums * factors[:, None], self.total * factors[:, None]
        allowed = self.limits.allow(sums, total) & candidates.distinct
        best = candidates.best(weighed, allowed if allowed.any() else None)
        retuned = (
            candidates.expected[0, best] if self.case_types is None else self._per_case(payoffs, factors)
        )
        weight = self.tuner.cross_fit.weight
        lost = float(weighed.gain(retuned - self.kept))
        # The same policy, summed in two ways, differs in the last bits.
        loss = lost / weight if lost > 1e-9 * weighed.headroom(self.total) else 0.0
        best_share, kept_share = (
            float(each[:, 0] @ factors) / weight for each in (candidates.sums[best], self.counted)
        )
        return Scenario(value, candidates.policy(best), best_share, loss, kept_share)

    def _gain(self, name: str, value: float) -> Estimate:
        payoffs, factors = self._at(name, value)
        return self.pair[0].gain_over(self.pair[1], payoffs.reweighted(factors))

    def _is_possible(self, name: str, value: float) -> bool:
        if name == "base_rate":
            return TOLERANCE < value < 1 - TOLERANCE
        false_alarm, catch = (self._at(name, value)[0].stakes * self.total).sum(axis=-1)
        margin = 1e-9 * self.payoffs.headroom(self.total)
        return bool(false_alarm < -margin and catch > margin)

    def driver(self, name: str, stated: float, span: Range | None) -> Driver:
        span = span or _HALF_TO_DOUBLE
        low, high = sorted(end * stated if span.relative else end for end in (span.low, span.high))
        if name == "base_rate":
            high = min(high, max((1 + stated) / 2, 0.0 if span.relative else high))
            low, high = min(low, stated), max(high, stated)
        values = np.unique(
            np.append(np.linspace(low, stated, _STEPS + 1), np.linspace(stated, high, _STEPS + 1))
        )
        gains = (self._gain(name, low), self._gain(name, stated), self._gain(name, high))
        slope = (gains[2].value - gains[0].value) / (high - low)
        moves = (
            abs(slope * (high - low))
            > 1e-12 * self.payoffs.headroom(self.total) / self.tuner.cross_fit.weight
        )
        zero = stated - gains[1].value / slope if moves else None
        is_multiple = name != "base_rate" and bool(self.payoff.cells[name].columns)
        driver = Driver(
            name,
            is_multiple,
            stated,
            tuple(self._scenario(name, each) for each in values.tolist()),
            gains,
            None,
            moves and slope > 0,
        )
        # A cost does not turn into a reward, nor a multiple negative.
        possible = zero is not None and zero * stated >= 0 and self._is_possible(name, zero)
        return replace(driver, break_even=zero) if possible else driver


@dataclass(frozen=True)
class NearBest:
    low: float
    high: float
    # Per case, the most that a threshold in this range gives up.
    loss: float


def near_best(tuner: Tuner, policy: Policy, payoffs: PayoffMatrix, limits: Limits) -> NearBest | None:
    """The range of thresholds around this one that the curve expects to earn nearly as much."""
    if not isinstance(policy, Threshold):
        return None
    candidates = tuner.candidates(policy.column, limits)
    worth = payoffs.gain(candidates.expected[0])
    best = worth[candidates.allowed[0]].max()
    lead = best - max(0.0, worth[0] * (limits.capacity or 1.0))
    headroom = _NEARLY * max(lead, NEGLIGIBLE * payoffs.headroom(tuner.cross_fit.total))
    here = int(np.searchsorted(candidates.cutoffs, policy.cutoff))
    near = (
        (worth >= best - headroom)
        & candidates.allowed[0]
        & np.isfinite(candidates.cutoffs)
        & (candidates.portions == 1)
    )
    if not near[here]:
        return None
    gaps = np.flatnonzero(~near)
    ends = candidates.cutoffs[[gaps[gaps < here].max() + 1, gaps[gaps > here].min() - 1]]
    low, high = sorted(oriented(ends, policy.direction).tolist())
    return NearBest(low, high, float(headroom) / tuner.cross_fit.weight)
