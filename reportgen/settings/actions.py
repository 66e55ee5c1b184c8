"""The ``[actions]`` tables: what each of several actions is worth, and how many cases it has room for."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator

from reportgen.errors import InputError
from reportgen.settings.base import SettingsTable
from reportgen.settings.cell import Cell, parse_cell, parse_stored_cell
from reportgen.settings.payoff import Payoff
from reportgen.settings.values import TypedQuota, parse_number

MOST_ACTIONS, _LONGEST_NAME = 6, 30
# An action's two cells, in the order of the classes.
SIDES = ("negative", "positive")
_EXAMPLE = "approve={positive=-500},review={positive=-8,negative=-8,capacity='2%'},decline={negative=-50}"


def _as_typed(given: Any) -> Any:
    return given if isinstance(given, str) else parse_number(given)


class Action(SettingsTable):
    """What a case is worth when it gets this action. Costs are negative."""

    positive: Annotated[float | str, BeforeValidator(_as_typed)] = 0.0
    negative: Annotated[float | str, BeforeValidator(_as_typed)] = 0.0
    capacity: TypedQuota | None = None
    # For an approval report: where the two values come from, and who answers for them.
    source: str | None = Field(None, max_length=2000)
    owner: str | None = Field(None, max_length=200)


def _parse_actions(given: Any) -> Any:
    """On the command line, the actions are the inside of a TOML inline table."""
    if isinstance(given, str):
        try:
            given = tomllib.loads(f"actions = {{{given}}}")["actions"]
        except (tomllib.TOMLDecodeError, RecursionError):
            raise InputError(f"{given[:60]!r} cannot be read. Write the actions like {_EXAMPLE}.") from None
    if not isinstance(given, Mapping) or not all(isinstance(x, Mapping | Action) for x in given.values()):
        raise InputError(
            "Give each action a table of its own, such as [actions.review], with 'positive', 'negative' and, "
            "if it has one, 'capacity'."
        )
    if not 2 <= len(given) <= MOST_ACTIONS:
        raise InputError(f"Give from 2 to {MOST_ACTIONS} actions, not {len(given)}.")
    for name in given:
        if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME):
            raise InputError(
                f"{str(name)[:60]!r} cannot name an action. Use a verb such as 'review', of at most "
                f"{_LONGEST_NAME} characters."
            )
    return given


Actions = Annotated[dict[str, Action], BeforeValidator(_parse_actions)]


def _parse_thresholds(given: Any) -> float | tuple[float, ...]:
    """A number, or a list. In text a list is 0.3:0.8 or [0.3, 0.8], since 0,5 could be one number."""
    if isinstance(given, str):
        text = given.strip()
        parts = text.strip("[]").replace(":", ",").split(",")
        if text.startswith("[") or ":" in text or all("." in part for part in parts):
            given = parts if len(parts) > 1 or text.startswith("[") else given
    if not isinstance(given, list | tuple) and getattr(given, "ndim", None) != 1:
        return parse_number(given)
    thresholds = tuple(parse_number(each) for each in given)
    return thresholds[0] if len(thresholds) == 1 else thresholds


def _thresholds_as_typed(given: float | tuple[float, ...]) -> float | list[float]:
    return list(given) if isinstance(given, tuple) else given


# One threshold, or one between each two neighbouring actions.
Thresholds = Annotated[
    float | tuple[float, ...], PlainValidator(_parse_thresholds), PlainSerializer(_thresholds_as_typed)
]


def check_thresholds(setting: str, given: float | tuple[float, ...] | None, actions: Sequence[str]) -> None:
    """``actions`` is empty unless there are three or more."""
    count = len(given) if isinstance(given, tuple) else 1
    if given is None or count == max(len(actions) - 1, 1):
        return
    if not actions:
        raise InputError(
            f"{setting!r} lists {count} thresholds, but there are only two actions: to flag a case or not. "
            "Give one threshold, or describe three or more actions in [actions]."
        )
    raise InputError(
        f"{setting!r} needs a list of {len(actions) - 1} thresholds, one where each action after "
        f"{actions[0]!r} starts, but it has {count}. To skip an action, give it the same threshold as the "
        "next: [0.5, 0.5]."
    )


@dataclass(frozen=True, init=False)
class ActionPayoff(Payoff):
    """The payoffs of three or more actions, in the order in which rising scores call for them.

    ``cells`` and ``stated`` have the keys "review.negative", "review.positive" and so on. ``tp`` and ``fp``
    are the cells of the last action, and ``fn`` and ``tn`` those of the first. Build it with ``assuming``.
    """

    by_action: tuple[tuple[str, tuple[Cell, Cell]], ...]

    @classmethod
    def assuming(cls, stated: Mapping[str, Cell], assumptions: Mapping[str, float]) -> "ActionPayoff":
        """The order of the actions is not checked, since a what-if may upset it."""
        stated = {key: cell.under(assumptions, f"actions.{key}") for key, cell in stated.items()}
        names = dict.fromkeys(key.rpartition(".")[0] for key in stated)
        by_action = tuple((name, tuple(stated[f"{name}.{side}"] for side in SIDES)) for name in names)
        (_, (tn, fn)), *_, (_, (fp, tp)) = by_action
        payoff = cls.__new__(cls)
        payoff.__dict__.update(tp=tp, fp=fp, fn=fn, tn=tn, stated=stated, by_action=by_action)
        return payoff

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "ActionPayoff":
        return cls.assuming({key: parse_stored_cell(key, each) for key, each in dict(stored).items()}, {})

    @property
    def actions(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.by_action)

    @property
    def rows(self) -> tuple[tuple[Cell, Cell], ...]:
        return tuple(row for _, row in self.by_action)

    @property
    def cells(self) -> dict[str, Cell]:
        return dict(self.stated)

    @property
    def all_cells(self) -> tuple[Cell, ...]:
        return tuple(cell for row in self.rows for cell in reversed(row))

    @property
    def formula_threshold(self) -> None:
        return None

    def between(self, earlier: int, later: int) -> Payoff:
        """The choice between two of the actions, where to flag a case is to give it the later one."""
        (tn, fn), (fp, tp) = self.rows[earlier], self.rows[later]
        return Payoff.assuming({"tp": tp, "fp": fp, "fn": fn, "tn": tn}, self.assumed)

    def as_typed(self) -> dict[str, float | str]:
        return {key: cell.as_typed() for key, cell in self.stated.items()}


def payoff_of(actions: Mapping[str, Action], assumptions: Mapping[str, float]) -> Payoff:
    """Two actions give a plain ``Payoff``: the first leaves a case alone, and the second flags it."""
    name, first = next(iter(actions.items()))
    if first.capacity is not None:
        raise InputError(
            f"The first action, {name!r}, takes every case that no other does, so it has no 'capacity'."
        )
    given = {f"{name}.{side}": getattr(each, side) for name, each in actions.items() for side in SIDES}
    stated = {key: parse_cell(f"actions.{key}", each) for key, each in given.items()}
    payoff = ActionPayoff.assuming(stated, assumptions)
    if not payoff.columns:
        check_action_order(payoff.actions, [[cell.constant for cell in row] for row in payoff.rows])
    return payoff if len(actions) > 2 else payoff.between(0, 1)


def check_action_order(names: Sequence[str], values: Sequence[Sequence[float]]) -> None:
    """Refuse actions that rising scores would not call for in this order.

    ``values`` holds each action's worth for a negative and for a positive. The further down the list, the
    more an action must favour positives. An action that is merely too costly is in order, and goes unused.
    """
    leaning = {name: positive - negative for name, (negative, positive) in zip(names, values, strict=True)}
    rounding = 1e-9 * max(abs(each) for row in values for each in row)
    for earlier, later in pairwise(names):
        if leaning[later] < leaning[earlier] - rounding:
            order = ", ".join(repr(name) for name in sorted(names, key=leaning.__getitem__))
            raise InputError(
                f"The actions are out of order: by their payoffs, {later!r} suits less likely positives than "
                f"{earlier!r} does, but it is listed after it. List them from the least likely positives to "
                f"the most: {order}. If they are in the right order, check the signs: costs are negative."
            )
    (tn, fn), (fp, tp) = values[0], values[-1]
    if fn > tp or fp > tn or (tp == fn and tn == fp):
        raise InputError(
            f"The last action, {names[-1]!r}, must be worth more than the first, {names[0]!r}, for a "
            f"positive ({tp:g} against {fn:g}), and less for a negative ({fp:g} against {tn:g}). Check the "
            "order and the signs: costs are negative."
        )
