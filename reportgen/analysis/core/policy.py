"""Policies: the rules that give each case an action. Every document and the queue use these values.

Actions are numbered from 0, which is to leave a case alone. A case that gets any other is *flagged*. With
three or more actions, a case takes one *step* for each action that it goes past: approve, review and decline
are the two steps "at least review" and "decline". ``action_policy.py`` holds the rule types for those.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, Literal, Self

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.counts import as_steps
from reportgen.cases import Bools, Cases, Floats, Ints
from reportgen.settings.data import Direction
from reportgen.settings.formula import Pick
from reportgen.settings.payoff import Payoff

# The names of the rules in the JSON.
Rule = Literal["threshold", "all", "none", "per_case", "random", "baseline", "bands", "in_turn", "decision"]


def oriented(scores: Any, direction: Direction) -> Any:
    """Scores, or a threshold, turned so that high means positive. Turning twice gives them back."""
    return scores if direction == "high" else 0 - scores


def in_precision(thresholds: Any, scores: Floats) -> Floats:
    """Thresholds in the scores' own type, so that a float32 0.7 is at least 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(thresholds, dtype=scores.dtype)


class Vocabulary:
    """The words and formats in which a policy describes itself. A document supplies the user's own."""

    action, case, cases = "flag", "case", "cases"
    # Whether to say which score column is meant, and the column of today's process.
    names_scores = True
    baseline: str | None = None
    names: Mapping[str, str] = MappingProxyType({})
    # Where leaving a case alone has a verb of its own: ("approve", "approving").
    passing: tuple[str, str] | None = None

    def exact(self, value: float) -> str:
        return np.format_float_positional(value, trim="-")

    def percent(self, share: float) -> str:
        return f"{100 * share:.3g}%"

    def called(self, column: str) -> str:
        """The user's name for a column, or else the column's own."""
        return self.names.get(column, column)

    def cited(self, column: str) -> str:
        """As ``called``, with a column's own name in quotation marks."""
        return self.names.get(column, f"“{column}”")

    def score(self, column: str) -> str:
        return self.cited(column) if self.names_scores else "score"


@dataclass(frozen=True)
class Assignment:
    """Cases sorted into a few tiers, within which a policy treats them alike."""

    # Each case's tier, from 0.
    tier: Ints
    # By tier and action, the chance of getting that action: 0 or 1, except in a pick by lot.
    chances: Floats

    @classmethod
    def of_flags(cls, tier: Ints, *flag_chances: float) -> Self:
        """For two actions, from each tier's chance of being flagged."""
        return cls(tier, np.array([(1 - chance, chance) for chance in flag_chances]))

    @property
    def flag_chances(self) -> Floats:
        return np.asarray(self.chances[:, 1:].sum(axis=1))

    @property
    def flags(self) -> Floats:
        return self.flag_chances.take(self.tier)

    @property
    def step_chances(self) -> Floats:
        """By step and tier, the chance of getting that action or a later one. Step 0 is being flagged."""
        return as_steps(self.chances.T)

    def rows_with_steps(self, part: slice = slice(0, None)) -> Ints:
        """The rows that may take a step. The first tier seldom does, and usually holds most of them."""
        return np.asarray(
            part.start + np.flatnonzero(self.tier[part] >= (0 if self.chances[0, 1:].any() else 1))
        )


class Policy(ABC):
    """A rule that says which cases to act on. It prints as a sentence, and ``to_dict`` gives its JSON.

    Attributes
    ----------
    column : str or None
        The score column that the rule reads. None if it uses no model.
    direction : {"high", "low"}
        Which scores mean positive.
    threshold : float or None
        The score from which cases are flagged, where the rule has one.
    actions : tuple of str
        The names of the actions, where there are three or more.

    Examples
    --------
    >>> print(Threshold("p_fraud", "high", 0.2))
    Flag cases that score 0.2 or more on “p_fraud”.
    """

    column: str | None = None
    direction: Direction = "high"
    threshold: float | None = None
    actions: tuple[str, ...] = ()

    @property
    @abstractmethod
    def rule(self) -> Rule:
        """The kind of rule, as the JSON names it."""

    @abstractmethod
    def assign(self, cases: Cases) -> Assignment:
        """Each case's action."""

    @abstractmethod
    def name(self, words: Vocabulary) -> str:
        """For a table: "score ≥ 0.2"."""

    @abstractmethod
    def instruction(self, words: Vocabulary) -> str:
        """As a command: "investigate claims that score 0.2 or more"."""

    @abstractmethod
    def noun(self, words: Vocabulary) -> str:
        """To follow "against" or "beats": "0.2", "a random pick"."""

    def __str__(self) -> str:
        text = self.instruction(Vocabulary())
        return f"{text[0].upper()}{text[1:]}."

    @property
    def amounts(self) -> tuple[str, ...]:
        """The columns that the rule reads beside its score."""
        return ()

    @property
    def thresholds(self) -> tuple[float, ...]:
        """The scores at which the action changes, rising."""
        return () if self.threshold is None else (self.threshold,)

    @property
    def cuts(self) -> "tuple[Cut, ...]":
        """For each step, the cut that says who takes it. Empty if sorted scores cannot count the rule."""
        return ()

    def inputs(self, words: Vocabulary) -> str:
        """What a per-case rule reads: "score and amount"."""
        assert self.column is not None
        *first, last = words.score(self.column), *map(words.called, self.amounts)
        return f"{', '.join(first)} and {last}"

    def flags(self, cases: Cases) -> Floats:
        """Each case's chance of being flagged: 0 or 1, except in a pick by lot."""
        return self.assign(cases).flags

    def scores(self, cases: Cases) -> Floats:
        """The scores that the rule reads, turned so that high means positive."""
        assert self.column is not None
        return np.asarray(oriented(cases.scores[self.column], self.direction))

    def reading(self, column: str) -> "Policy":
        """The same rule, for data in which its score column has another name."""
        return self if self.column is None else replace(self, column=column)  # type: ignore[type-var]

    def to_dict(self) -> dict[str, Any]:
        """The policy as it stands in the JSON."""
        return {
            "rule": self.rule,
            "threshold": self.threshold,
            "column": self.column,
            "direction": self.direction,
        }

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> "Policy":
        """The inverse of ``to_dict``. Damaged input raises ``KeyError``, ``TypeError`` or ``ValueError``."""
        rule, column, direction = stored["rule"], stored["column"], stored["direction"]
        if direction not in ("high", "low"):
            raise ValueError(direction)
        if "actions" in stored:
            from reportgen.analysis.core.action_policy import read_action_policy

            return read_action_policy(stored)
        if rule in ("all", "none"):
            return FLAG_ALL if rule == "all" else FLAG_NONE
        if rule == "baseline":
            cut, portion = finite(stored["baseline_cut"]), _share(stored["portion"])
            return TodaysProcess(direction=direction, cut=cut, portion=portion)
        if rule == "random" and stored["threshold"] is None:
            return Blanket(_share(stored["portion"]))
        if not isinstance(column, str):
            raise TypeError(column)
        if rule == "threshold":
            return Threshold(column, direction, finite(stored["threshold"]))
        if rule == "random":
            return TopLottery(column, direction, finite(stored["threshold"]), _share(stored["portion"]))
        if rule == "per_case":
            chance_map, bar = ChanceMap.from_dict(stored["chance_map"]), finite(stored["least_gain"])
            real = stored.get("budgeted")
            budgeted = (
                Budgeted(finite(real["cost_factor"]), Payoff.from_stored(real["payoff"])) if real else None
            )
            return PerCase(column, direction, chance_map, Payoff.from_stored(stored["payoff"]), bar, budgeted)
        raise ValueError(rule)


def finite(number: float) -> float:
    if not math.isfinite(number):
        raise ValueError(number)
    return number


def _share(number: float) -> float:
    if not 0 <= number <= 1:
        raise ValueError(number)
    return number


class Cut(Policy):
    """Flags ``portion`` of the cases from a cutoff up, so a table of sorted scores can count it."""

    portion: float = 1.0

    @property
    def cutoff(self) -> float:
        """The threshold in oriented scores."""
        return float(oriented(self.threshold, self.direction))

    @property
    def cuts(self) -> "tuple[Cut, ...]":
        return (self,)

    def reaches(self, cases: Cases) -> Bools:
        scores = self.scores(cases)
        return scores >= in_precision(self.cutoff, scores)

    def assign(self, cases: Cases) -> Assignment:
        return Assignment.of_flags(self.reaches(cases).view(np.int8), 0.0, self.portion)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | ({"portion": self.portion} if self.rule == "random" else {})


@dataclass(frozen=True)
class Threshold(Cut):
    """Flags a case whose score is at least the threshold; at most, if low means positive."""

    column: str
    direction: Direction
    threshold: float

    @property
    def rule(self) -> Rule:
        return "threshold"

    def name(self, words: Vocabulary) -> str:
        if words.passing:
            side = "below" if self.direction == "high" else "above"
            on = f" on {words.score(self.column)}" if words.names_scores else ""
            return f"{words.passing[0]} {side} {words.exact(self.threshold)}{on}"
        return self.condition(words)

    def condition(self, words: Vocabulary) -> str:
        sign = "≥" if self.direction == "high" else "≤"
        return f"{words.score(self.column)} {sign} {words.exact(self.threshold)}"

    def instruction(self, words: Vocabulary) -> str:
        return f"{words.action} {self.cases_reached(words)}"

    def cases_reached(self, words: Vocabulary) -> str:
        side = "more" if self.direction == "high" else "less"
        on = f" on {words.score(self.column)}" if words.names_scores else ""
        return f"{words.cases} that score {words.exact(self.threshold)} or {side}{on}"

    def noun(self, words: Vocabulary) -> str:
        return (f"{words.score(self.column)} at " if words.names_scores else "") + words.exact(self.threshold)


@dataclass(frozen=True)
class TopLottery(Cut):
    """Picks by lot among the cases that reach a threshold, where more of them tie than there is room for."""

    column: str
    direction: Direction
    threshold: float
    portion: float

    @property
    def rule(self) -> Rule:
        return "random"

    @property
    def _pool(self) -> Threshold:
        return Threshold(self.column, self.direction, self.threshold)

    def name(self, words: Vocabulary) -> str:
        return f"{self._pool.condition(words)}, {words.percent(self.portion)} of them by lot"

    def instruction(self, words: Vocabulary) -> str:
        return (
            f"{words.action} a random {words.percent(self.portion)} of the {self._pool.cases_reached(words)}"
        )

    def noun(self, words: Vocabulary) -> str:
        return "a random pick of the top scores"


@dataclass(frozen=True)
class Blanket(Cut):
    """Gives every case the same chance, whatever its score: nobody, everyone, or a random pick."""

    portion: float

    @property
    def rule(self) -> Rule:
        return "none" if self.portion <= 0 else "all" if self.portion >= 1 else "random"

    @property
    def cutoff(self) -> float:
        return -np.inf if self.portion else np.inf

    def reaches(self, cases: Cases) -> Bools:
        return np.full(len(cases), self.portion > 0)

    @property
    def _passed(self) -> str:
        return "none" if self.portion else "all"

    def name(self, words: Vocabulary) -> str:
        if words.passing and self.rule != "random":
            return f"{words.passing[0]} {self._passed}"
        lot = f"{words.percent(self.portion)} at random"
        return f"{words.action} {lot if self.rule == 'random' else self.rule}"

    def instruction(self, words: Vocabulary) -> str:
        if words.passing and self.rule == "none":
            return f"{words.passing[0]} every {words.case}"
        whom = {"all": f"every {words.case}", "none": f"no {words.cases}"}
        lot = f"a random {words.percent(self.portion)} of {words.cases}"
        return f"{words.action} {whom.get(self.rule, lot)}"

    def noun(self, words: Vocabulary) -> str:
        if words.passing and self.rule != "random":
            return f"{words.passing[1]} {self._passed}"
        return {"all": "acting on all", "none": "doing nothing"}.get(self.rule, "a random pick")


FLAG_ALL, FLAG_NONE = Blanket(1.0), Blanket(0.0)


def cut_at(column: str, direction: Direction, cutoff: float) -> Cut:
    """The policy that flags from an oriented cutoff up."""
    if math.isinf(cutoff):
        return FLAG_ALL if cutoff < 0 else FLAG_NONE
    return Threshold(column, direction, float(oriented(cutoff, direction)))


@dataclass(frozen=True)
class ChanceMap:
    """The chance of a positive as steps: ``chances[i]`` holds from ``edges[i - 1]``, in oriented scores."""

    edges: tuple[float, ...]
    chances: tuple[float, ...]

    def __post_init__(self) -> None:
        if len(self.chances) != len(self.edges) + 1:
            raise ValueError("A chance map has one chance more than it has edges.")

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(*(tuple(map(finite, stored[key])) for key in ("edges", "chances")))

    def to_dict(self) -> dict[str, list[float]]:
        return {"edges": list(self.edges), "chances": list(self.chances)}

    def at(self, scores: Floats) -> Floats:
        return self.in_parts(scores)(slice(None))

    def in_parts(self, scores: Floats) -> Callable[[slice], Floats]:
        """Gives the chances of any part of these scores."""
        steps, chances = (
            bulk.digitize(in_precision(self.edges, scores), scores),
            np.array(self.chances, float),
        )
        return lambda part: chances.take(steps[part])


@dataclass(frozen=True)
class Budgeted:
    """To keep within a budget, a per-case rule counts each action's cost ``cost_factor`` times over."""

    cost_factor: float
    # What the outcomes are really worth.
    payoff: Payoff


@dataclass(frozen=True)
class CaseByCase(Policy):
    """A rule that weighs each case's chance of being positive against its own amounts."""

    column: str = field()
    direction: Direction = field()
    chance_map: ChanceMap
    payoff: Payoff

    @property
    def rule(self) -> Rule:
        return "per_case"

    @property
    def amounts(self) -> tuple[str, ...]:
        return self.payoff.columns

    def name(self, words: Vocabulary) -> str:
        return f"by {self.inputs(words)}"

    def noun(self, words: Vocabulary) -> str:
        return "the per-case rule"

    def by_what(self, words: Vocabulary) -> str:
        return f"by {'both ' * (len(self.amounts) == 1)}{self.inputs(words)}"


@dataclass(frozen=True)
class PerCase(CaseByCase):
    """Flags a case when acting on it is expected to add more than ``least_gain``."""

    # None in a draft, which can be compared with other rules but not applied.
    least_gain: float | None
    # Where this is set, ``payoff`` holds the costs as the rule counts them.
    budgeted: Budgeted | None = None

    @property
    def real_payoff(self) -> Payoff:
        return self.budgeted.payoff if self.budgeted else self.payoff

    def gain_at(self, chance: Any, amounts: Mapping[str, Any], *min_and_max: Pick) -> Any:
        """What flagging is expected to add. It is plain arithmetic, so engines pass SQL expressions."""
        tp, fp, fn, tn = (cell.at(amounts, *min_and_max) for cell in self.payoff.cells.values())
        return chance * (tp - fn) - (1.0 - chance) * (tn - fp)

    def expected_gains(self, cases: Cases) -> Floats:
        return bulk.column(self._gains_in_parts(cases), len(cases), float)

    def _gains_in_parts(self, cases: Cases) -> Callable[[slice], Any]:
        chances = self.chance_map.in_parts(self.scores(cases))
        return lambda part: self.gain_at(chances(part), cases.take(part).amounts)

    def assign(self, cases: Cases) -> Assignment:
        assert self.least_gain is not None
        gains = self._gains_in_parts(cases)
        return Assignment.of_flags(
            bulk.column(lambda part: gains(part) > self.least_gain, len(cases), np.int8), 0.0, 1.0
        )

    def instruction(self, words: Vocabulary) -> str:
        return f"choose the {words.cases} to {words.action} {self.by_what(words)}"

    def to_dict(self) -> dict[str, Any]:
        real = self.budgeted and {
            "cost_factor": self.budgeted.cost_factor,
            "payoff": self.real_payoff.as_numbers(),
        }
        return super().to_dict() | {
            **({"budgeted": real} if real else {}),
            "least_gain": self.least_gain,
            "chance_map": self.chance_map.to_dict(),
            "payoff": self.payoff.as_numbers(),
        }


@dataclass(frozen=True, kw_only=True)
class TodaysProcess(Policy):
    """Flags the cases whose ``baseline`` value is past a cut, and ``portion`` of those exactly at it."""

    direction: Direction
    cut: float
    portion: float

    @property
    def rule(self) -> Rule:
        return "baseline"

    def assign(self, cases: Cases) -> Assignment:
        assert cases.baseline is not None
        values = oriented(cases.baseline, self.direction)
        cutoff = in_precision(oriented(self.cut, self.direction), values)
        return Assignment.of_flags(
            (values >= cutoff).view(np.int8) + (values > cutoff), 0.0, self.portion, 1.0
        )

    def name(self, words: Vocabulary) -> str:
        return self.noun(words) + (f", {words.cited(words.baseline)}" if words.baseline else "")

    def instruction(self, words: Vocabulary) -> str:
        return f"keep to {self.noun(words)}"

    def noun(self, words: Vocabulary) -> str:
        return "today’s process"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"portion": self.portion, "baseline_cut": self.cut}
