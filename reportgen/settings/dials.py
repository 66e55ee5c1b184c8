"""The figures that a user could have wrong, and the payoffs as formulas of those figures."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from reportgen.errors import InputError
from reportgen.settings.assumptions import Assumption, Range
from reportgen.settings.cell import Cell, amount_name
from reportgen.settings.formula import ONE, ZERO, Constant, Formula, Name, pick
from reportgen.settings.payoff import EXTRAS, Payoff, cell_place, worked_in

HALF_TO_DOUBLE = Range(0.5, 2.0, relative=True)

# For each amount, the formula over dials that multiplies it. The key None holds the fixed part.
Coefficients = dict[str | None, Formula]


@dataclass(frozen=True)
class Dial:
    """An assumption, ``success_rate``, ``action_cost`` or a payoff cell."""

    name: str
    stated: float
    low: float
    high: float
    # A cell that depends on a column moves as a multiple of itself.
    is_multiple: bool = False
    # A share stays from 0 to 1.
    is_share: bool = False
    # Whether it stands beside a column in a min, a max or a divisor. Its effect is then counted at five
    # values and interpolated between them, so it is known only within its range.
    is_curved: bool = False
    # Whether it is only a formula over other dials, as an action cost of "offer + 5" is.
    follows: bool = False


class Dials:
    """``coefficients`` gives each cell, and ``spend`` the action cost, for any position of the dials.

    >>> payoff = Payoff(tp="margin * fee", fp=-5)
    >>> dials = Dials(Payoff.assuming(payoff.stated, {"margin": 0.6}), {"margin": Assumption(0.6, True)}, {})
    >>> {name: (dial.low, dial.high) for name, dial in dials.by_name.items()}
    {'margin': (0.3, 1.0), 'fp': (-10.0, -2.5)}
    >>> print(dials.coefficients["tp"]["fee"])
    margin
    """

    def __init__(
        self, payoff: Payoff, assumptions: Mapping[str, Assumption], ranges: Mapping[str, Range | None]
    ) -> None:
        self._payoff, self._assumed = payoff, payoff.assumed
        self.by_name: dict[str, Dial] = {}
        # Amounts that only other positions of a curved dial need.
        self.derived: dict[str, Formula] = {}
        rate = payoff.stated.get("success_rate", Cell()).formula
        for name, each in assumptions.items():
            if name in self._assumed:
                is_share = (each.is_share or rate == Name(name)) and 0 <= each.value <= 1
                self.by_name[name] = _dial(name, each.value, each.range, is_share=is_share)
        self._check_divisors()
        # Errors come first, as a miss and a false alarm are what readers doubt most.
        first = [name for name in (*EXTRAS, "fn", "fp") if name in payoff.stated]
        self._stated = {
            name: self._turned(name, payoff.stated[name], ranges.get(name))
            for name in dict.fromkeys([*first, *payoff.stated])
        }
        self.spend = self._stated.get("action_cost", {})
        self.coefficients = self._worked_in()

    @property
    def are_named(self) -> bool:
        """Whether the user has said more than what each cell is worth."""
        return bool(self._assumed) or any(name in self._stated for name in EXTRAS)

    def position(self, moved: Mapping[str, Any]) -> dict[str, Any]:
        """Every dial's value, with these moved and the rest as stated."""
        return self._assumed | {name: dial.stated for name, dial in self.by_name.items()} | dict(moved)

    def _check_divisors(self) -> None:
        for key, cell in self._payoff.stated.items():
            for divisor in cell.formula.divisors:
                for name in divisor.names if set(divisor.names) <= set(self._assumed) else ():
                    dial, stated = self.by_name[name], divisor.at(self._assumed)
                    if any(divisor.at(self._assumed | {name: end}) * stated <= 0 for end in _knots(dial)):
                        raise InputError(
                            f"{cell_place(key)} divides by {divisor}, which reaches zero as {name!r} ranges "
                            f"from {dial.low:g} to {dial.high:g}. Give it a narrower 'range'."
                        )

    def _turned(self, name: str, cell: Cell, span: Range | None) -> Coefficients:
        """One stated cell, with a dial of its own if it is due one."""
        found = self._expanded(cell)
        is_number = not cell.formula.names or (not cell.columns and not cell.assumed)
        is_due = name in EXTRAS or span is not None or (cell != Cell() and (is_number or not self._assumed))
        if not is_due:
            return found
        follows = bool(cell.assumed) and span is None
        if cell.columns:
            self.by_name[name] = replace(_dial(name, 1.0, span), is_multiple=True, follows=follows)
            return {amount: Name(name) * each for amount, each in found.items()}
        dial = _dial(name, cell.constant, span, is_share=name == "success_rate")
        self.by_name[name] = replace(dial, follows=follows)
        return {None: Name(name) if is_number else found[None] + (Name(name) - cell.constant)}

    def _expanded(self, cell: Cell) -> Coefficients:
        found: Coefficients = {}

        def add(amount: Formula, values: Mapping[str, float], coefficient: Formula) -> None:
            filled = amount.replacing({name: Constant(value) for name, value in values.items()})
            key = amount_name(filled) if filled.names else None
            found[key] = found.get(key, ZERO) + coefficient * (ONE if filled.names else filled)
            if key is not None and not isinstance(filled, Name):
                self.derived[key] = filled

        for amount, coefficient in cell.terms.items():
            rest: Formula = ONE
            for name in (name for name in amount.names if name in cell.assumed):
                self.by_name[name] = dial = replace(self.by_name[name], is_curved=True)
                for knot, weight in _interpolation(dial).items():
                    add(amount, {**cell.assumed, name: knot}, coefficient * weight)
                    rest -= weight
            add(amount, cell.assumed, coefficient * rest)
        return found

    def _worked_in(self) -> dict[str, Coefficients]:
        rate = self._stated.get("success_rate", {None: ONE})[None]
        rate = pick("min", rate, ONE) if self._payoff.stated.get("success_rate", Cell()).assumed else rate
        cells: dict[str, Coefficients] = {name: {} for name in self._payoff.cells}
        for amount in dict.fromkeys(key for each in self._stated.values() for key in each):
            parts = {name: each.get(amount, ZERO) for name, each in self._stated.items()}
            for name, formula in worked_in(parts | {"success_rate": rate}).items():
                if formula != ZERO:
                    cells[name][amount] = formula
        return cells


def _dial(name: str, stated: float, span: Range | None, *, is_share: bool = False) -> Dial:
    low, high = (span or HALF_TO_DOUBLE).around(stated)
    if is_share and (span is None or span.relative):
        high = min(high, 1.0)
    return Dial(name, stated, low, high, is_share=is_share and low >= 0 and high <= 1)


def _knots(dial: Dial) -> list[float]:
    halfway = ((dial.stated + end) / 2 for end in (dial.low, dial.high))
    return sorted({dial.low, dial.stated, dial.high, *halfway})


def _interpolation(dial: Dial) -> dict[float, Formula]:
    """The weight of each knot but the stated one, in a straight line between its neighbours."""
    knots, at, weights = _knots(dial), Name(dial.name), {}
    for index, knot in enumerate(knots):
        beside = knots[max(index - 1, 0) : index] + knots[index + 1 : index + 2]
        if knot != dial.stated:
            weights[knot] = pick("max", pick("min", ONE, *((at - x) / (knot - x) for x in beside)), ZERO)
    return weights
