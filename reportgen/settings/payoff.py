"""The payoff matrix: what each of the four outcomes is worth."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from reportgen.errors import InputError, suggestion
from reportgen.settings.cell import Cell, columns_of, derived_of, parse_cell, parse_stored_cell
from reportgen.settings.formula import ONE, ZERO, Formula
from reportgen.settings.values import parse_pairs

CELLS = ("tp", "fp", "fn", "tn")
EXTRAS = ("success_rate", "action_cost")


def cell_place(name: str) -> str:
    """How messages name a cell, ``success_rate`` or ``action_cost``."""
    return f"Payoff {name}" if name in CELLS else name


def worked_in(stated: Mapping[str, Formula]) -> dict[str, Formula]:
    """At success rate r and action cost c, a catch is ``r*tp + (1-r)*fn - c``, a false alarm ``fp - c``."""
    cells = {name: each for name, each in stated.items() if name not in EXTRAS}
    if "tp" in cells:
        rate, cost = stated.get("success_rate", ONE), stated.get("action_cost", ZERO)
        cells |= {"tp": rate * cells["tp"] + (1.0 - rate) * cells["fn"] - cost, "fp": cells["fp"] - cost}
    return cells


@dataclass(frozen=True, init=False)
class Payoff:
    """The value of a catch (tp), a false alarm (fp), a miss (fn) and a case rightly left alone (tn).

    Costs are negative. A cell is a number, or a formula over columns and named assumptions, such as
    ``"0.8*amount-120"`` or ``"margin * min(fee * 24, 2000)"``.
    """

    # In a report's settings, these four have ``success_rate`` and ``action_cost`` worked in.
    tp: Cell
    fp: Cell
    fn: Cell
    tn: Cell
    # The cells as the user gave them, and those two settings where they are set.
    stated: Mapping[str, Cell] = field(compare=False, repr=False)

    def __init__(
        self,
        tp: float | str | Cell = 0,
        fp: float | str | Cell = 0,
        fn: float | str | Cell = 0,
        tn: float | str | Cell = 0,
    ) -> None:
        given = zip(CELLS, (tp, fp, fn, tn), strict=True)
        cells = {name: parse_cell(cell_place(name), each) for name, each in given}
        self.__dict__.update(cells, stated=cells)
        if not any(cell.formula.names for cell in cells.values()):
            check_order(*(cell.constant for cell in cells.values()))

    @classmethod
    def assuming(cls, stated: Mapping[str, Cell], assumptions: Mapping[str, float]) -> "Payoff":
        """The order of the cells is not checked, since a what-if may make acting a loss."""
        stated = {name: cell.under(assumptions, cell_place(name)) for name, cell in stated.items()}
        cells = {name: stated[name] for name in CELLS}
        if len(stated) > len(CELLS):
            worth = worked_in({name: cell.formula for name, cell in stated.items()})
            cells |= {name: Cell(worth[name]).under(assumptions, cell_place(name)) for name in ("tp", "fp")}
        payoff = cls.__new__(cls)
        payoff.__dict__.update(cells, stated=stated)
        return payoff

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Payoff":
        """The inverse of ``as_numbers``."""
        return cls(**{name: parse_stored_cell(cell_place(name), each) for name, each in dict(stored).items()})

    @property
    def cells(self) -> dict[str, Cell]:
        return {name: getattr(self, name) for name in CELLS}

    @property
    def actions(self) -> tuple[str, ...]:
        """The names of the actions, where there are three or more."""
        return ()

    @property
    def rows(self) -> tuple[tuple[Cell, Cell], ...]:
        """For each action, its cells for a negative and for a positive."""
        return (self.tn, self.fn), (self.fp, self.tp)

    @property
    def row_names(self) -> tuple[tuple[str, str], ...]:
        """The keys in ``cells`` of ``rows``."""
        names = list(self.cells)
        return (
            tuple(zip(names[::2], names[1::2], strict=True)) if self.actions else (("tn", "fn"), ("fp", "tp"))
        )

    @property
    def assumed(self) -> dict[str, float]:
        """The assumptions that the cells name, with their values."""
        return {name: value for cell in self.stated.values() for name, value in cell.assumed.items()}

    @property
    def all_cells(self) -> tuple[Cell, ...]:
        """Every cell whose amounts are needed, that of a miss or a catch first."""
        return (self.fn, self.stated["tp"], self.tp, self.fp, self.tn, *self.stated.values())

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that the cells use."""
        return columns_of(self.all_cells)

    def renamed(self, columns: Mapping[str, str]) -> "Payoff":
        return self.assuming(
            {name: cell.renamed(columns) for name, cell in self.stated.items()}, self.assumed
        )

    @property
    def formula_threshold(self) -> float | None:
        """The chance of a positive above which acting pays; None where it differs from case to case.

        >>> Payoff(tp=1, fp=-1, fn=-100).formula_threshold == 1 / 102
        True

        Amounts cancel out where both stakes grow in step with them:

        >>> Payoff(fp="-amount", fn="-3*amount").formula_threshold
        0.25
        """

        amounts = (*self.columns, *derived_of(self.all_cells))

        def stake(right: Cell, wrong: Cell) -> list[float]:
            slopes = (right.slopes.get(name, 0.0) - wrong.slopes.get(name, 0.0) for name in amounts)
            return [right.constant - wrong.constant, *slopes]

        terms = zip(stake(self.tn, self.fp), stake(self.tp, self.fn), strict=True)
        chances = [
            false_alarm / (false_alarm + catch) if false_alarm * catch >= 0 else math.nan
            for false_alarm, catch in terms
            if false_alarm or catch
        ]
        return chances[0] if chances and all(math.isclose(each, chances[0]) for each in chances) else None

    def as_typed(self) -> dict[str, float | str]:
        """For settings: the four cells as the user gave them."""
        return {name: self.stated[name].as_typed() for name in CELLS}

    def as_numbers(self) -> dict[str, float | str]:
        """For a stored policy, which stands alone: each outcome's worth, with no assumption named."""
        return {name: cell.as_numbers() for name, cell in self.cells.items()}


def check_order(tp: float, fp: float, fn: float, tn: float) -> None:
    """Refuse payoffs under which being wrong pays, or nothing matters."""
    for right, wrong, right_value, wrong_value in (
        ("a catch (tp", "A miss (fn", tp, fn),
        ("a case rightly left alone (tn", "A false alarm (fp", tn, fp),
    ):
        if wrong_value > right_value:
            raise InputError(
                f"{wrong}={wrong_value:g}) is worth more than {right}={right_value:g}). Were costs entered "
                "as positive numbers? Each cell is a value, so costs are negative: fp=-120,fn=-2400."
            )
    if tp == fn and tn == fp:
        raise InputError(
            "With tp equal to fn and tn equal to fp, every policy is worth the same. Give an error a cost, "
            "as a negative number (fp=-120,fn=-2400), or leave the payoff out."
        )


def parse_payoff(given: Any) -> Payoff:
    """From a Payoff, ``tp=1,fp=-1``, a mapping, or a 2x2 array laid out as ``[[tn, fp], [fn, tp]]``."""
    if isinstance(given, Payoff):
        return given
    if isinstance(given, str):
        given = parse_pairs(given)
    if hasattr(given, "to_numpy"):
        given = _from_frame(given)
    if isinstance(given, Mapping):
        for key in given:
            if key not in CELLS:
                raise InputError(f"A payoff has no cell {key!r}. {suggestion(str(key), CELLS)}")
        return Payoff(**given)
    try:
        (tn, fp), (fn, tp) = given
    except (TypeError, ValueError):
        raise InputError(
            "Give the payoff as tp=...,fp=...,fn=...,tn=... or as a 2x2 array [[tn, fp], [fn, tp]]."
        ) from None
    return Payoff(tp=tp, fp=fp, fn=fn, tn=tn)


def _from_frame(given: Any) -> Any:
    """Names on a frame's rows and columns may contradict the layout, and are never overridden."""
    if not hasattr(given, "columns"):
        return given.to_dict() if hasattr(given, "to_dict") else given.to_numpy()
    axes = [given.columns, *([given.index] if hasattr(given, "index") else [])]
    if given.shape == (2, 2) and any(list(axis) != [0, 1] or getattr(axis, "name", None) for axis in axes):
        raise InputError(
            "The names on this frame's rows and columns leave open which cell is which. Write "
            "Payoff(tp=..., fp=..., fn=..., tn=...), or pass .to_numpy() if it is laid out as "
            "[[tn, fp], [fn, tp]]: a row for each true outcome, negative first."
        )
    return given.to_numpy()


TypedPayoff = Annotated[Payoff, PlainValidator(parse_payoff), PlainSerializer(lambda each: each.as_typed())]


def _cell_setting(name: str) -> PlainValidator:
    return PlainValidator(lambda given: parse_cell(name, given))


SuccessRate = Annotated[Cell, _cell_setting("success_rate"), PlainSerializer(Cell.as_typed)]
ActionCost = Annotated[Cell, _cell_setting("action_cost"), PlainSerializer(Cell.as_typed)]
