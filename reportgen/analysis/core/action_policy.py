"""The rule types for three or more actions. Each gives a case one of ``actions``, by its position."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Self

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.policy import (
    Assignment,
    Blanket,
    CaseByCase,
    ChanceMap,
    Cut,
    PerCase,
    Policy,
    Rule,
    Vocabulary,
    cut_at,
    finite,
    in_precision,
    oriented,
)
from reportgen.cases import Cases, Floats, Ints
from reportgen.errors import InputError
from reportgen.settings.actions import SIDES, ActionPayoff
from reportgen.settings.data import Direction
from reportgen.settings.formula import Pick


def _series(items: Sequence[str]) -> str:
    *first, last = items
    return f"{', '.join(first)}{',' * (len(first) > 1)} and {last}" if first else last


@dataclass(frozen=True)
class Bands(Policy):
    """Gives each band of scores one action.

    ``cutoffs`` are oriented and rising: action ``i + 1`` starts at ``cutoffs[i]``. An action is unused if the
    next one starts at the same cutoff. The first cutoff may be minus infinity, and the last infinity.

    Examples
    --------
    >>> print(Bands("p", "high", ("approve", "review", "decline"), (0.3, 0.8)))
    Decline cases that score 0.8 or more on “p”, review those from 0.3, and approve the rest.
    """

    column: str = field()
    direction: Direction = field()
    actions: tuple[str, ...] = field()
    cutoffs: tuple[float, ...]

    @classmethod
    def at(
        cls, column: str, direction: Direction, actions: tuple[str, ...], thresholds: Sequence[float]
    ) -> Self:
        """From thresholds as a user lists them. Where low means positive, they may rise or fall."""
        cutoffs = [float(oriented(each, direction)) for each in thresholds]
        rising = sorted(cutoffs)
        if cutoffs != rising and (direction == "high" or cutoffs != rising[::-1]):
            raise InputError(
                f"The thresholds {list(thresholds)} are out of order. List them from the lowest to the "
                "highest, one where each action after the first starts."
            )
        return cls(column, direction, actions, tuple(rising))

    @property
    def rule(self) -> Rule:
        return "bands"

    @property
    def starts(self) -> dict[str, float | None]:
        """Each action in use, with the threshold from which it applies. The first has none."""
        ends = (-math.inf, *self.cutoffs, math.inf)
        return {
            name: float(oriented(start, self.direction)) if math.isfinite(start) else None
            for name, start, end in zip(self.actions, ends, ends[1:], strict=False)
            if start < end
        }

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(sorted(each for each in self.starts.values() if each is not None))

    @property
    def cuts(self) -> tuple[Cut, ...]:
        return tuple(cut_at(self.column, self.direction, cutoff) for cutoff in self.cutoffs)

    def assign(self, cases: Cases) -> Assignment:
        scores = self.scores(cases)
        tier = np.zeros(len(scores), np.int8)
        for cutoff in in_precision(self.cutoffs, scores):
            tier += scores >= cutoff
        return Assignment(tier, np.eye(len(self.actions)))

    def name(self, words: Vocabulary) -> str:
        sign = "≥" if self.direction == "high" else "≤"
        bands = (f"{name} {sign} {words.exact(at)}" for name, at in self.starts.items() if at is not None)
        return ", ".join(bands) + self._on(words)

    def instruction(self, words: Vocabulary) -> str:
        side, reach = ("more", "from") if self.direction == "high" else ("less", "up to")
        *lower, (last, start) = self.starts.items()
        if start is None:
            return f"{last} every {words.case}"
        clauses = [f"{last} {words.cases} that score {words.exact(start)} or {side}{self._on(words)}"]
        clauses += [
            f"{name} the rest" if at is None else f"{name} those {reach} {words.exact(at)}"
            for name, at in reversed(lower)
        ]
        return _series(clauses)

    def noun(self, words: Vocabulary) -> str:
        kind = "thresholds" if len(self.thresholds) > 1 else "a threshold"
        return f"{kind} of {_series([words.exact(each) for each in self.thresholds])}{self._on(words)}"

    def _on(self, words: Vocabulary) -> str:
        return f" on {words.score(self.column)}" if words.names_scores else ""

    def to_dict(self) -> dict[str, Any]:
        names = list(self.starts)[:: 1 if self.direction == "high" else -1]
        bands = [
            {"action": name, "threshold": threshold}
            for name, threshold in zip(names, (None, *self.thresholds), strict=True)
        ]
        return super().to_dict() | {"actions": list(self.actions), "bands": bands}


def default_bands(column: str, direction: Direction, actions: tuple[str, ...]) -> Bands:
    """The first action below 0.5, and the last from there."""
    return Bands.at(column, direction, actions, [0.5] * (len(actions) - 1))


@dataclass(frozen=True)
class Allotment(Blanket):
    """Shares the cases out among the actions by lot, whatever their scores. One action may get them all."""

    portion: float = field()
    actions: tuple[str, ...] = field()
    shares: tuple[float, ...]

    @classmethod
    def of(cls, actions: tuple[str, ...], shares: Sequence[float]) -> Self:
        rounded = tuple(round(float(share), 12) + 0.0 for share in shares)
        return cls(round(1 - rounded[0], 12), actions, rounded)

    @classmethod
    def all_to(cls, actions: tuple[str, ...], action: int) -> Self:
        return cls.of(actions, [float(at == action) for at in range(len(actions))])

    @property
    def rule(self) -> Rule:
        return super().rule if self.sole_action else "random"

    @property
    def sole_action(self) -> str | None:
        return self.actions[self.shares.index(1)] if 1 in self.shares else None

    @property
    def cuts(self) -> tuple[Cut, ...]:
        return tuple(Blanket(round(sum(self.shares[at:]), 12)) for at in range(1, len(self.actions)))

    def assign(self, cases: Cases) -> Assignment:
        left_alone = np.eye(len(self.actions))[0]
        return Assignment(self.reaches(cases).view(np.int8), np.array([left_alone, self.shares]))

    def _largest_last(self) -> list[tuple[float, str]]:
        return sorted((share, name) for share, name in zip(self.shares, self.actions, strict=True) if share)

    def name(self, words: Vocabulary) -> str:
        *drawn, (_, rest) = self._largest_last()
        lots = (f"{name} {words.percent(share)} at random" for share, name in drawn)
        return ", ".join([*lots, f"{rest} {'the rest' if drawn else 'all'}"])

    def instruction(self, words: Vocabulary) -> str:
        *drawn, (_, rest) = self._largest_last()
        lots = (f"{name} a random {words.percent(share)} of {words.cases}" for share, name in drawn)
        return _series([*lots, f"{rest} {'the rest' if drawn else f'every {words.case}'}"])

    def noun(self, words: Vocabulary) -> str:
        return f"the rule “{self.sole_action} all”" if self.sole_action else "a random allocation"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"actions": list(self.actions), "shares": list(self.shares)}


@dataclass(frozen=True)
class BestAction(CaseByCase):
    """Gives each case the action with the highest expected value, given its own amounts.

    An action with a capacity has a *price*, which is taken off its value so that the workload fits. Of equal
    actions, the first wins.
    """

    payoff: ActionPayoff
    # One for each action. None in a draft, which can be compared with other rules but not applied.
    prices: tuple[float, ...] | None

    def __post_init__(self) -> None:
        object.__setattr__(self, "actions", self.payoff.actions)

    def values_at(self, chance: Any, amounts: Mapping[str, Any], *min_and_max: Pick) -> list[Any]:
        """Each action's expected value, before its price. It is plain arithmetic, so it also takes SQL."""
        return [
            chance * positive.at(amounts, *min_and_max) + (1.0 - chance) * negative.at(amounts, *min_and_max)
            for negative, positive in self.payoff.rows
        ]

    @property
    def duels(self) -> list[PerCase]:
        """For each two actions, the rule that flags the cases for which the later one is worth more."""
        assert self.prices is not None
        return [
            PerCase(
                self.column,
                self.direction,
                self.chance_map,
                self.payoff.between(earlier, later),
                dear - cheap,
            )
            for (earlier, cheap), (later, dear) in combinations(enumerate(self.prices), 2)
        ]

    def expected_values(self, cases: Cases) -> Floats:
        """Of the shape (actions, cases)."""
        return np.stack(self.values_at(self.chance_map.at(self.scores(cases)), cases.amounts))

    def best_of(self, values: Sequence[Any] | Floats) -> Ints:
        """The position of the action that is worth most after its price."""
        assert self.prices is not None
        best, most = np.zeros(np.shape(values[0]), np.int8), values[0] - self.prices[0]
        for action in range(1, len(self.prices)):
            net = values[action] - self.prices[action]
            best[net > most] = action
            most = np.maximum(most, net)
        return best

    def assign(self, cases: Cases) -> Assignment:
        chances = self.chance_map.in_parts(self.scores(cases))

        def choose(part: slice) -> Ints:
            return self.best_of(self.values_at(chances(part), cases.take(part).amounts))

        return Assignment(bulk.column(choose, len(cases), np.int8), np.eye(len(self.actions)))

    def instruction(self, words: Vocabulary) -> str:
        return f"choose each {words.case}’s action {self.by_what(words)}"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "actions": list(self.actions),
            "chance_map": self.chance_map.to_dict(),
            "payoff": self.payoff.as_numbers(),
            "prices": None if self.prices is None else list(self.prices),
        }


def read_action_policy(stored: Mapping[str, Any]) -> Policy:
    """``Policy.from_dict`` for a policy that lists its ``actions``."""
    actions, column, direction = tuple(stored["actions"]), stored["column"], stored["direction"]
    if len(set(actions)) != len(actions) or len(actions) < 3 or not all(isinstance(x, str) for x in actions):
        raise ValueError(actions)

    def one_each(key: str) -> tuple[float, ...]:
        return tuple(finite(number) for _, number in zip(actions, stored[key], strict=True))

    if stored["rule"] in ("all", "none", "random"):
        shares = one_each("shares")
        if min(shares) < 0 or not math.isclose(sum(shares), 1):
            raise ValueError(shares)
        return Allotment.of(actions, shares)
    if not isinstance(column, str):
        raise TypeError(column)
    if stored["rule"] == "bands":
        return Bands(column, direction, actions, _cutoffs(stored["bands"], actions, direction))
    if stored["rule"] == "per_case":
        keys = [f"{name}.{side}" for name in actions for side in SIDES]
        payoff = ActionPayoff.from_stored({key: stored["payoff"][key] for key in keys})
        chance_map = ChanceMap.from_dict(stored["chance_map"])
        return BestAction(column, direction, chance_map, payoff, one_each("prices"))
    raise ValueError(stored["rule"])


def _cutoffs(
    bands: Sequence[Mapping[str, Any]], actions: tuple[str, ...], direction: Direction
) -> tuple[float, ...]:
    used = [actions.index(band["action"]) for band in bands][:: 1 if direction == "high" else -1]
    thresholds = [finite(band["threshold"]) for band in bands[1:]]
    if not thresholds or used != sorted(set(used)) or thresholds != sorted(set(thresholds)):
        raise ValueError(bands)
    starts = [-math.inf, *sorted(float(oriented(each, direction)) for each in thresholds), math.inf]
    # An action that is left out starts where the next one in use does.
    return tuple(starts[sum(each < action for each in used)] for action in range(1, len(actions)))
