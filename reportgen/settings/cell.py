"""One cell of a payoff table: a formula, and the same formula as a sum that the analysis can count."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from reportgen.errors import InputError
from reportgen.settings.formula import (
    ONE,
    ZERO,
    Chain,
    Constant,
    Extreme,
    Formula,
    Name,
    Pick,
    as_formula,
    parse_formula,
    pick,
)
from reportgen.settings.values import parse_number

LARGEST_VALUE = 1e15
MOST_AMOUNTS = 20

# For each amount, the formula over assumptions that multiplies it. The amount ``ONE`` holds the fixed part.
Terms = dict[Formula, Formula]


@dataclass(frozen=True, eq=False)
class Cell:
    """What one action is worth for one class: ``constant``, plus each of ``slopes`` times its amount.

    An amount is a column, or is *derived* from columns, as ``fee * months`` is. A name is a column unless
    ``under`` has given it a value. Cells are equal when they are worth the same for every case.

    >>> cell = parse_cell("tp", "margin * fee * months - 5").under({"margin": 0.6}, "tp")
    >>> cell.constant, cell.slopes, cell.columns
    (-5.0, {'fee * months': 0.6}, ('fee', 'months'))
    """

    formula: Formula = ZERO
    # The assumptions that the formula names.
    assumed: Mapping[str, float] = field(default_factory=dict)
    # The user's own spelling of the formula.
    text: str | None = None

    @cached_property
    def terms(self) -> Terms:
        return _expand(self.formula, self.assumed.keys())

    @cached_property
    def constant(self) -> float:
        return float(self.terms.get(ONE, ZERO).at(self.assumed))

    @cached_property
    def _amounts(self) -> list[tuple[str, Formula, float]]:
        filled = {name: Constant(value) for name, value in self.assumed.items()}
        found = ((each.replacing(filled), slope) for each, slope in self.terms.items() if each != ONE)
        return [(amount_name(amount), amount, float(slope.at(self.assumed))) for amount, slope in found]

    @cached_property
    def slopes(self) -> dict[str, float]:
        """By amount: a column's name, or the key in ``derived``."""
        slopes: dict[str, float] = {}
        for name, _, slope in self._amounts:
            slopes[name] = slopes.get(name, 0.0) + slope
        return slopes

    @cached_property
    def derived(self) -> dict[str, Formula]:
        """The amounts that are not a plain column, each as a formula over columns."""
        return {name: amount for name, amount, _ in self._amounts if not isinstance(amount, Name)}

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for _, amount, _ in self._amounts for name in amount.names))

    def at(self, amounts: Mapping[str, Any], minimum: Pick | None = None, maximum: Pick | None = None) -> Any:
        """The value for these columns, which may be numbers, arrays or anything else that has ``+ - * /``.

        ``minimum`` and ``maximum`` take two arguments, and are numpy's unless given. A derived amount is
        worked out only if ``amounts`` lacks it.
        """
        import numpy as np

        def amount(name: str) -> Any:
            if name in amounts or name not in self.derived:
                return amounts[name]
            return self.derived[name].at(amounts, minimum or np.minimum, maximum or np.maximum)

        parts = [slope * amount(name) for name, slope in self.slopes.items()]
        return sum(parts[1:], parts[0]) + self.constant if parts else self.constant

    def under(self, assumptions: Mapping[str, float], place: str) -> "Cell":
        """The cell with these assumptions filled in, and checked. ``place`` names it in messages."""
        assumed = {name: assumptions[name] for name in self.formula.names if name in assumptions}
        cell = replace(self, assumed=assumed)
        try:
            sizes = [cell.constant, *cell.slopes.values()]
        except ZeroDivisionError:
            values = ", ".join(f"{name} = {value:g}" for name, value in assumed.items())
            raise InputError(f"{place} divides by zero{values and f' with {values}'}. Correct it.") from None
        except OverflowError:
            raise InputError(
                f"{place} multiplies out to more than {MOST_AMOUNTS} terms in the columns. "
                "Work a part of it out as one column of the data."
            ) from None
        _check_sizes(sizes, place)
        return cell

    def renamed(self, columns: Mapping[str, str]) -> "Cell":
        """The cell for data that spells its columns another way."""
        changed = {old: Name(columns[old]) for old in self.columns if columns.get(old, old) != old}
        return Cell(self.formula.replacing(changed), self.assumed) if changed else self

    def as_typed(self) -> float | str:
        """For settings: the formula, with its assumptions by name."""
        return self.formula.value if isinstance(self.formula, Constant) else self.text or str(self.formula)

    def as_numbers(self) -> float | str:
        """For a stored policy: the same worth with no assumption named. ``parse_stored_cell`` reads it."""
        if not self.slopes:
            return self.constant
        text = "".join(
            f"{slope:+}*{f'({name})' if name in self.derived else Name(name)}"
            for name, slope in self.slopes.items()
        )
        return text.removeprefix("+") + (f"{self.constant:+}" if self.constant else "")

    @cached_property
    def _worth(self) -> tuple[float, frozenset[tuple[str, float]]]:
        return self.constant, frozenset(each for each in self.slopes.items() if each[1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cell) and self._worth == other._worth

    def __hash__(self) -> int:
        return hash(self._worth)

    def __repr__(self) -> str:
        return repr(self.as_typed())


def amount_name(amount: Formula) -> str:
    return amount.name if isinstance(amount, Name) else str(amount)


def _check_sizes(sizes: Iterable[float], place: str) -> None:
    if not all(abs(size) <= LARGEST_VALUE for size in sizes):
        raise InputError(f"{place} is beyond {LARGEST_VALUE:g}. State the payoffs in a larger unit.")


def parse_cell(place: str, given: Any) -> Cell:
    """From a number or a formula. ``place`` names it in messages, as "Payoff tp". Follow with ``under``."""
    if isinstance(given, Cell):
        return given
    if getattr(given, "ndim", 0) or isinstance(given, list | tuple):
        raise InputError(
            f"{place} is an array. Name a column in its place, as in '-amount'. "
            "If no column holds the values, add amounts={'amount': values}."
        )
    if isinstance(given, str):
        cell = Cell(parse_formula(given, place), text=" ".join(given.split()) if "`" not in given else given)
    else:
        cell = Cell(Constant(parse_number(given)))
    _check_sizes((each.value for each in cell.formula.walk() if isinstance(each, Constant)), place)
    return cell


def parse_stored_cell(place: str, stored: Any) -> Cell:
    """The inverse of ``as_numbers``, whose text can be longer than what the user typed."""
    given = Cell(parse_formula(stored, place, scale=10)) if isinstance(stored, str) else stored
    return parse_cell(place, given).under({}, place)


def _expand(formula: Formula, assumptions: Iterable[str]) -> Terms:
    """Multiply out. Raises ``OverflowError`` past ``MOST_AMOUNTS`` terms."""
    if set(formula.names) <= set(assumptions):
        return {ONE: formula}
    if isinstance(formula, Extreme):
        return {pick(formula.function, *formula.among): ONE}
    if not isinstance(formula, Chain):
        return {formula: ONE}
    terms = _expand(formula.first, assumptions)
    for sign, part in formula.rest:
        other = _expand(part, assumptions)
        if sign in "+-":
            signed = ((amount, slope if sign == "+" else ZERO - slope) for amount, slope in other.items())
            terms = _collected([*terms.items(), *signed])
        elif sign == "*":
            terms = _collected((a * b, s * t) for a, s in terms.items() for b, t in other.items())
        else:
            [(divisor, size)] = other.items() if len(other) == 1 else [(part, ONE)]
            terms = _collected((amount / divisor, slope / size) for amount, slope in terms.items())
    return terms


def _collected(parts: Iterable[tuple[Formula, Formula]]) -> Terms:
    terms: Terms = {}
    for amount, slope in parts:
        terms[amount] = terms.get(amount, ZERO) + as_formula(slope)
    if len(terms.keys() - {ONE}) > MOST_AMOUNTS:
        raise OverflowError
    return {amount: slope for amount, slope in terms.items() if slope != ZERO} or {ONE: ZERO}


def columns_of(cells: Iterable[Cell]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for cell in cells for name in cell.columns))


def derived_of(cells: Iterable[Cell]) -> dict[str, Formula]:
    return {name: amount for cell in cells for name, amount in cell.derived.items()}
