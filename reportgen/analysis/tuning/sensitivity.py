"""What happens if one figure is wrong: an assumption, a payoff, or the base rate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import ROUNDING_ROOM, Limits
from reportgen.analysis.core.policy import Cut, PerCase, Policy, Threshold, oriented
from reportgen.analysis.evaluation import Trial
from reportgen.analysis.stats.estimate import TOLERANCE, Estimate
from reportgen.analysis.tuning.action_tuner import ActionTuner, Retuner
from reportgen.analysis.tuning.all_at_once import gain_per_case, matrix_at
from reportgen.analysis.tuning.per_case import flag_expected
from reportgen.analysis.tuning.room import SAME_RATE, Room
from reportgen.analysis.tuning.tuner import Tuner
from reportgen.analysis.tuning.verdict import NEGLIGIBLE
from reportgen.cases import Bools, Floats
from reportgen.settings.assumptions import Range
from reportgen.settings.decision import DecisionSettings
from reportgen.settings.dials import HALF_TO_DOUBLE, Dial, Dials
from reportgen.settings.payoff import Payoff

_STEPS = 8
# How many workloads are tried between the last candidate within a limit and the first beyond it.
_FINER = 64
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
    # The part of that work which the capacity and the budget then allow.
    kept_done: float
    # Whether it then breaks a limit that doing less cannot mend: a constraint, or one action's capacity.
    kept_breaks: bool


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
    # With named assumptions: what the recommendation adds over acting on nobody, at the same three values,
    # and the value at which that is zero.
    values: tuple[float, float, float] | None = None
    value_break_even: float | None = None

    @property
    def worst_loss(self) -> float:
        return max(each.loss for each in self.scenarios)


def vary(
    tuner: Tuner, column: str, pair: tuple[Trial, Trial], settings: DecisionSettings, limits: Limits
) -> tuple[Driver, ...]:
    """Move each assumption or payoff, and then the base rate, over its range, one at a time.

    ``pair`` holds the policy that is kept throughout, and the reference that its gain is against. Their work
    stops where the capacity or the budget runs out.
    """
    payoff, dials = settings.payoff, settings.dials
    assert payoff is not None and dials is not None
    world = _World(tuner, column, pair, payoff, dials, limits, Room(settings, pair[0]))
    moving = [dial for dial in dials.by_name.values() if dial.low < dial.high]
    rate = world.rate_dial(settings.ranges.base_rate if settings.ranges else None)
    return tuple(world.driver(dial) for dial in (*moving, rate))


@dataclass(frozen=True)
class _Position:
    """One value of one figure, and what follows from it."""

    moved: Mapping[str, float]
    payoffs: PayoffMatrix
    # The factor on each class's share of the cases.
    factors: Floats
    limits: Limits

    @property
    def weighed(self) -> PayoffMatrix:
        return self.payoffs.reweighted(self.factors)

    def allow(self, sums: Floats, total: Floats) -> Any:
        return self.limits.allow(sums * self.factors[:, None], total * self.factors[:, None])


class _World:
    def __init__(
        self,
        tuner: Tuner,
        column: str,
        pair: tuple[Trial, Trial],
        payoff: Payoff,
        dials: Dials,
        limits: Limits,
        room: Room,
    ) -> None:
        self.tuner, self.pair, self.payoff, self.dials, self.limits = tuner, pair, payoff, dials, limits
        cross_fit, policy = tuner.cross_fit, pair[0].policy
        self.total, self.room = cross_fit.total, room
        self.base_rate = float(cross_fit.total[1, 0] / cross_fit.weight)
        self.payoffs = PayoffMatrix.of(payoff, cross_fit.sample.amounts)
        self.model = model = cross_fit.models[policy.column or column]
        self.counted = cross_fit.sample.flagged(policy)[0]
        self.retuner = None
        if isinstance(tuner, ActionTuner):
            self.retuner = Retuner(tuner, model.bins.column, policy, self.payoffs, limits)
            self.kept = self.retuner.kept
            return
        self.candidates = tuner.candidates(model.bins.column, limits)
        self.case_types = (
            tuner.per_case[policy.column].case_types.expected if isinstance(policy, PerCase) else None
        )
        if self.case_types is not None:
            self.kept = self._per_case(_Position({}, self.payoffs, SAME_RATE, limits))
        else:
            # The model's curve says nothing of what today's process picks.
            self.kept = model.expected_of(policy) if isinstance(policy, Cut) else self.counted

    def _per_case(self, at: _Position) -> Floats:
        assert self.case_types is not None
        case_types = (self.case_types * at.factors[:, None])[None]
        return np.tensordot(
            flag_expected(case_types, case_types, at.payoffs, at.limits)[0], self.case_types, 1
        )

    def _at(self, name: str, *at: float) -> list[_Position]:
        values = np.array(at)
        if name == "base_rate":
            return [_Position({}, self.payoffs, each, self.limits) for each in self._class_factors(values)]
        return [
            _Position(
                moved := {name: value},
                PayoffMatrix(matrix, self.payoffs.actions),
                SAME_RATE,
                self.room.limits(self.limits, moved),
            )
            for value, matrix in zip(at, self._matrix(name, values), strict=True)
        ]

    def _matrix(self, name: str, values: Floats) -> Floats:
        if name != "base_rate":
            return matrix_at(self.dials, self.payoff, {name: values}, self.pair[0].sample.amounts)
        return np.asarray(self.payoffs.matrix * self._class_factors(values)[..., None, :, None])

    def _class_factors(self, rates: Floats) -> Floats:
        return np.stack([(1 - rates) / (1 - self.base_rate), rates / self.base_rate], axis=-1)

    def _retune(self, at: _Position) -> tuple[Policy, Floats, Floats]:
        """The best policy by score, the sums that it flags, and those expected after retuning."""
        if self.retuner is not None:
            bands, expected = self.retuner.at(at.payoffs, at.factors)
            return bands, self.tuner.fixed(bands).sums, expected
        candidates = self.candidates
        allowed = at.allow(candidates.sums, self.total) & candidates.distinct
        best = candidates.best(at.weighed, allowed if allowed.any() else None)
        policy, flagged, retuned = (
            candidates.policy(best),
            candidates.sums[best],
            candidates.expected[0, best],
        )
        if allowed.any() and (nearer := self._at_limit(at, best, allowed)):
            policy, flagged = nearer, self.tuner.cross_fit.sample.flagged(nearer)[0]
            retuned = self.model.expected_of(nearer)
        return policy, flagged, retuned if self.case_types is None else self._per_case(at)

    def _at_limit(self, at: _Position, best: int, allowed: Bools) -> Cut | None:
        """A better threshold just inside a limit that has moved. Candidates reach only the stated limits."""
        if self.limits == Limits() or (at.limits == self.limits and (at.factors == 1).all()):
            return None
        candidates, table = self.candidates, self.model.bins.table
        worth = at.weighed.gain(candidates.expected[0])
        beside = (each for each in (best - 1, best + 1) if 0 <= each < len(allowed))
        beyond = next((each for each in beside if not allowed[each] and worth[each] > worth[best]), None)
        if beyond is None or candidates.portions[best] < 1:
            return None
        scores = table.score_at(np.linspace(candidates.shares[best], candidates.shares[beyond], _FINER))
        inside = scores[at.allow(table.sums(scores), self.total)]
        if not inside.size:
            return None
        last = float(table.share(inside[-1]))
        nearly = np.clip(candidates.shares[best], last * (1 - ROUNDING_ROOM), last * (1 + ROUNDING_ROOM))
        cutoff = table.round_cutoff(*sorted((inside[-1], float(table.score_at(nearly)))))
        policy = self.tuner.cross_fit.sample.policy_at(self.model.bins.column, cutoff)
        is_better = at.weighed.gain(self.model.expected_of(policy)) > worth[best]
        return policy if is_better and at.allow(table.sums(cutoff), self.total) else None

    def _scenario(self, value: float, at: _Position) -> Scenario:
        (best, flagged, retuned), weight = self._retune(at), self.tuner.cross_fit.weight
        done = float(self.room.done(self.counted, at.moved, at.factors))
        lost = float(at.weighed.gain(retuned - done * self.kept))
        # The same policy, summed in two ways, differs in the last bits.
        loss = lost / weight if lost > 1e-9 * at.weighed.headroom(self.total) else 0.0
        best_share, kept_share = (float(each[:, 0] @ at.factors) / weight for each in (flagged, self.counted))
        return Scenario(value, best, best_share, loss, kept_share, done, self._breaks(at))

    def _breaks(self, at: _Position) -> bool:
        if at.factors is SAME_RATE or not (self.limits.constrained or self.limits.action_capacities):
            return False
        others = replace(self.limits.without_capacity, confidence=None)
        is_kept = replace(at, limits=others).allow(self.counted, self.total)
        return bool(others.allow(self.counted, self.total) and not is_kept)

    def _gain(self, name: str, value: float) -> Estimate:
        at = self._at(name, value)[0]
        trial, reference = (
            each.cut_short(float(self.room.done(each.sums, at.moved, at.factors))) for each in self.pair
        )
        return trial.gain_over(reference, at.weighed)

    def _is_possible(self, name: str, value: float) -> bool:
        if name == "base_rate":
            return TOLERANCE < value < 1 - TOLERANCE
        false_alarm, catch = (self._at(name, value)[0].payoffs.stakes * self.total).sum(axis=-1)
        margin = 1e-9 * self.payoffs.headroom(self.total)
        return bool(false_alarm < -margin and catch > margin)

    def rate_dial(self, span: Range | None) -> Dial:
        stated, span = self.base_rate, span or HALF_TO_DOUBLE
        low, high = span.around(stated)
        high = min(high, max((1 + stated) / 2, 0.0 if span.relative else high))
        return Dial("base_rate", stated, min(low, stated), max(high, stated), is_share=True)

    def driver(self, dial: Dial) -> Driver:
        name, low, stated, high = dial.name, dial.low, dial.stated, dial.high
        values = np.unique(
            np.append(np.linspace(low, stated, _STEPS + 1), np.linspace(stated, high, _STEPS + 1))
        )
        (trial, reference), weight = self.pair, self.tuner.cross_fit.weight
        noise = 1e-12 * self.payoffs.headroom(self.total) / weight

        def worked(each: Trial, at: Floats) -> Floats:
            moved, factors = ({}, self._class_factors(at)) if name == "base_rate" else ({name: at}, SAME_RATE)
            return np.asarray(np.multiply.outer(self.room.done(each.sums, moved, factors), each.sums))

        def gain(at: Floats) -> Floats:
            return gain_per_case(self._matrix(name, at), worked(trial, at) - worked(reference, at), weight)

        def value(at: Floats) -> Floats:
            return gain_per_case(self._matrix(name, at), worked(trial, at), weight)

        gains = (self._gain(name, low), self._gain(name, stated), self._gain(name, high))
        zero, rises = _break_even(gain, dial, noise), gains[2].value - gains[0].value > noise
        if zero is not None and self.dials.are_named:
            rises = (zero < stated) == (gains[1].value > 0) if zero != stated else rises
        elif zero is not None and not self._is_possible(name, zero):
            zero = None
        scenarios = tuple(map(self._scenario, values.tolist(), self._at(name, *values)))
        driver = Driver(name, dial.is_multiple, stated, scenarios, gains, zero, rises)
        if not self.dials.are_named:
            return driver
        first, middle, last = value(np.array([low, stated, high])).tolist()
        return replace(driver, values=(first, middle, last), value_break_even=_break_even(value, dial, noise))


def _break_even(worth: Callable[[Floats], Floats], dial: Dial, noise: float) -> float | None:
    """The nearest value of the dial at which ``worth`` is zero, if the dial can take it."""
    stated, reach = dial.stated, np.geomspace(1e-3, 1e9, 300) * (dial.high - dial.low)
    # A cost does not turn into a reward, nor a multiple negative, unless its range says that it can.
    least = dial.low if dial.is_curved else -np.inf if min(stated, dial.low) < 0 or stated == 0 else 0.0
    most = dial.high if dial.is_curved else 1.0 if dial.is_share else np.inf
    most = min(most, 0.0) if stated < 0 and dial.high <= 0 else most
    found = []
    for side in (-1, 1):
        at = np.append(stated, stated + side * reach).clip(least, most)
        heights = worth(at)
        if not np.nanmax(np.abs(heights - heights[0])) > noise:
            continue
        # Across a division by zero the sign changes too, but there the heights grow as the step shrinks.
        for _ in range(3):
            crossed = np.flatnonzero((heights[:-1] * heights[1:] <= 0) & (heights[:-1] != heights[1:]))
            if not crossed.size:
                break
            (start, end), (before, after) = (each[crossed[0] :][:2] for each in (at, heights))
            zero = float(start + (end - start) * before / (before - after))
            if abs(worth(np.array(zero))) <= 1e3 * noise + 1e-9 * abs(heights[0]):
                found.append(zero)
                break
            at = np.linspace(start, end, 1000)
            heights = worth(at)
    return min(found, key=lambda zero: abs(zero - stated), default=None)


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
