"""The limits that a recommendation obeys: a capacity, and constraints on the errors."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from reportgen.analysis.core.budget import Budget
from reportgen.analysis.core.counts import action_shares
from reportgen.analysis.core.policy import Blanket, Policy
from reportgen.analysis.core.score_table import SLACK, ScoreTable
from reportgen.cases import Floats
from reportgen.settings.decision import CONSTRAINTS, DecisionSettings

# A threshold may stop this far short of a limit, relatively, to be a shorter number.
ROUNDING_ROOM = 0.01
_SEARCH_FACTOR = 2.0


@dataclass(frozen=True)
class Confidence:
    """How sure it must be that the limits hold on new cases, and how much the sample can tell."""

    level: float
    # For negatives and for positives: the weight that tells as much as one independent case.
    unit_weights: tuple[float, float]
    # How many such cases the sample holds.
    size: float


@dataclass(frozen=True)
class Limits:
    capacity: float | None = None
    min_recall: float | None = None
    min_precision: float | None = None
    max_false_alarm_rate: float | None = None
    # The share of positives among the cases that are left alone.
    max_bad_rate: float | None = None
    # Without it, a limit only has to be met on the sample.
    confidence: Confidence | None = None
    # The share of the cases that each of three or more actions has room for. Empty if none is limited.
    action_capacities: tuple[float | None, ...] = ()
    budget: Budget | None = None

    @classmethod
    def of(cls, settings: DecisionSettings) -> Self:
        """The limits as they stand. ``Tuner.limits`` adds the confidence, which depends on the sample."""
        constraints = {name: getattr(settings, name) for name in CONSTRAINTS}
        rooms, budget = settings.action_capacities, Budget.of(settings)
        return cls(settings.capacity_share, action_capacities=rooms, budget=budget, **constraints)

    def room_for(self, actions: tuple[str, ...]) -> tuple[float | None, ...]:
        """Each action's capacity. None is no limit."""
        return self.action_capacities or (None,) * len(actions)

    @property
    def constraints(self) -> dict[str, float]:
        """Those that are set, by the names of their settings."""
        return {name: limit for name in CONSTRAINTS if (limit := getattr(self, name)) is not None}

    @property
    def without_capacity(self) -> Self:
        return replace(self, capacity=None, budget=None)

    @property
    def without_constraints(self) -> Self:
        unset: dict[str, Any] = dict.fromkeys(CONSTRAINTS)
        return replace(self, **unset)

    @property
    def constrained(self) -> bool:
        return bool(self.constraints)

    @property
    def wants_least_work(self) -> bool:
        """Whether flagging everyone meets every limit, so that, without costs, less work is better."""
        return self.capacity is None and set(self.constraints) <= {"min_recall", "max_bad_rate"}

    def each_constraint(self) -> dict[str, "Limits"]:
        """Each constraint that is set, on its own."""
        alone: dict[str, dict[str, Any]] = {name: {name: limit} for name, limit in self.constraints.items()}
        return {name: Limits(**each, confidence=self.confidence) for name, each in alone.items()}

    def for_policy(self, policy: Policy) -> "Limits":
        """A pick by lot catches and flags just its portion, so it needs no margin for chance."""
        if self.confidence is None or not isinstance(policy, Blanket):
            return self
        return replace(self, confidence=None)

    @property
    def _risk(self) -> float:
        """The chance of breaking any one limit. The limits share what the confidence leaves (Bonferroni)."""
        assert self.confidence is not None
        return (1 - self.confidence.level) / max(len(self.constraints) + (self.capacity is not None), 1)

    @cached_property
    def usable_capacity(self) -> float | None:
        """The largest share of the sample that may be flagged."""
        if self.capacity is None or self.confidence is None or self.capacity >= 1:
            return self.capacity
        from scipy.special import bdtrik

        size = self.confidence.size
        return max(float(bdtrik(self._risk, size, self.capacity)), 0.0) / size

    def allow(self, flagged: Floats, total: Floats, share: Any = None) -> Any:
        """Whether flagging the sums ``flagged``, of shape (..., 2, measures), is within every limit.

        If ``share`` is given, the capacity is checked against that, and not against their share of ``total``.
        """
        fp, tp = flagged[..., 0, 0], flagged[..., 1, 0]
        negatives, positives = total[..., 0, 0], total[..., 1, 0]
        allowed = np.ones(tp.shape, dtype=bool)
        if self.usable_capacity is not None:
            share = (tp + fp) / (negatives + positives) if share is None else share
            allowed &= share <= self.usable_capacity * (1 + SLACK)
        for action, capacity in enumerate(self.action_capacities):
            if capacity is not None:
                allowed &= action_shares(flagged, total)[action] <= capacity + 2 * SLACK
        if self.budget is not None:
            allowed &= self.budget.allows(flagged, total)
        if not self.constrained:
            return allowed
        fn, tn = _rest(positives, tp), _rest(negatives, fp)
        # For each constraint: its errors and the cases that they are counted against, each with its class.
        rates = {
            "min_recall": ((fn, 1), (tp, 1)),
            "min_precision": ((fp, 0), (tp, 1)),
            "max_false_alarm_rate": ((fp, 0), (tn, 0)),
            "max_bad_rate": ((fn, 1), (tn, 0)),
        }
        for name, limit in self.constraints.items():
            (errors, _), (others, _) = rates[name]
            most = 1 - limit if name.startswith("min_") else limit
            allowed &= errors <= (most + SLACK) * (errors + others)
            if self.confidence is not None:
                # Flagging everyone misses nothing, and flagging nobody raises no false alarm.
                certain = (fn + tn if errors is fn else tp + fp) == 0
                allowed &= certain | self._surely_under(most, *rates[name])
        return allowed

    def _surely_under(self, most: float, errors: tuple[Any, int], others: tuple[Any, int]) -> Any:
        """Whether an exact binomial test shows the rate ``errors / (errors + others)`` to be below ``most``.

        A rate within one class only grows as the cutoff moves, so the last cutoff that passes is as safe as
        any one test. A rate across the classes wanders, and the search would find where luck is kindest.
        That test is made stricter, by a factor that ``benchmarks/limits.py`` checks.
        """
        from scipy.special import betainc

        assert self.confidence is not None
        (wrong, wrong_unit), (right, right_unit) = (
            (sums / self.confidence.unit_weights[own], self.confidence.unit_weights[own])
            for sums, own in (errors, others)
        )
        rate = most / wrong_unit / (most / wrong_unit + (1 - most) / right_unit)
        risk = self._risk if errors[1] == others[1] else self._risk / _SEARCH_FACTOR
        return (right > 0) & (betainc(np.maximum(right, 1e-9), wrong + 1, 1 - rate) <= risk)

    def reachable(self, table: ScoreTable) -> bool:
        """Whether some threshold meets the constraints and catches anything."""
        return not self.constrained or bool(self._allowed_corners(table).size)

    def _allowed_corners(self, table: ScoreTable) -> Floats:
        corners = table.corners
        return np.asarray(corners.scores[self.allow(table.sums_from(corners.positions), table.total)])

    def cutoffs(self, table: ScoreTable) -> list[float]:
        """Short cutoffs that lie just inside the limits."""
        # The score at each end of the allowed range, and a factor on its flagged share that moves inwards.
        ends: list[tuple[float | None, float]] = []
        if self.usable_capacity is not None:
            cut = float(table.score_at(self.usable_capacity))
            fits = table.share(cut) <= self.usable_capacity * (1 + SLACK)
            ends.append((cut if fits else table.next_above(cut), 1 - ROUNDING_ROOM))
        if self.budget is not None:
            ends.append((self.budget.lowest_score(table), 1 - ROUNDING_ROOM))
        if self.constrained and (allowed := self._allowed_corners(table)).size:
            room = ROUNDING_ROOM
            if self.max_bad_rate is not None:
                # What counts then is the share that is left alone, which may be much the smaller one.
                room *= min(1 / float(table.share(allowed[-1])) - 1, 1.0)
            ends += [(float(allowed[0]), 1 - ROUNDING_ROOM), (float(allowed[-1]), 1 + room)]
        found = []
        for score, factor in ends:
            if score is not None:
                inside = float(table.score_at(min(table.share(score) * factor, 1.0)))
                cutoff = table.round_cutoff(*sorted((score, inside)))
                found.append(
                    cutoff if self.allow(table.sums(cutoff), table.total) else table.round_cutoff(score)
                )
        return found

    def best_without_model(self, total: Floats, flagging_pays: bool) -> Blanket | None:
        """The best pick by lot within the limits, which may be everyone or nobody."""
        most = min(each for each in (self.capacity, self.max_false_alarm_rate, 1.0) if each is not None)
        if self.budget is not None:
            most = min(most, 1 / max(float(self.budget.used(total, total)), 1.0))
        least = self.min_recall or 0.0
        # Whatever a lot picks or leaves holds positives at the base rate.
        if not Limits(min_precision=self.min_precision, confidence=self.confidence).allow(total, total):
            most = 0.0
        if not Limits(max_bad_rate=self.max_bad_rate, confidence=self.confidence).allow(0 * total, total):
            least = 1.0
        return None if least > most else Blanket(most if flagging_pays else least)


def _rest(whole: Any, part: Any) -> Any:
    """What is left, and exactly nothing where only rounding is."""
    return (whole - part) * (whole - part > SLACK * whole)
