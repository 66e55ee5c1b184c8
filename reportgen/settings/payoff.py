"""The payoff matrix: what each of the four outcomes is worth."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from reportgen.errors import InputError, suggestion
from reportgen.settings.values import parse_number, parse_pairs

CELLS = ("tp", "fp", "fn", "tn")
LARGEST_VALUE = 1e15

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_COLUMN = r"`[^`]+`|[^\W\d][\w.]*(?: +[\w.]+)*"
_TERM = re.compile(
    rf"\s*(?P<sign>[-+]?)\s*(?:(?:(?P<before>{_NUMBER})\s*\*\s*)?(?P<column>{_COLUMN})"
    rf"(?:\s*(?P<operator>[*/])\s*(?P<after>{_NUMBER}))?|(?P<constant>{_NUMBER}))\s*"
)


@dataclass(frozen=True)
class Linear:
    """``slope * column + constant``; just the constant where there is no column."""

    constant: float = 0.0
    slope: float = 0.0
    column: str | None = None

    def at(self, amounts: Mapping[str, Any]) -> Any:
        """The value for these amounts: a number, or an array with one for each case."""
        return self.constant if self.column is None else self.slope * amounts[self.column] + self.constant

    def as_typed(self) -> float | str:
        if self.column is None:
            return self.constant
        name = self.column if self.column.isidentifier() else f"`{self.column}`"
        return f"{self.slope!r}*{name}" + (f"{self.constant:+}" if self.constant else "")


def _parse_cell(name: str, given: Any) -> Linear:
    if isinstance(given, Linear):
        return given
    if getattr(given, "ndim", 0) or isinstance(given, list | tuple):
        raise InputError(
            f"Payoff {name} is an array. Name a column in its place, as in {name}='-amount'. "
            "If no column holds the values, add amounts={'amount': values}."
        )
    cell = _parse_expression(name, given) if isinstance(given, str) else Linear(parse_number(given))
    if not max(abs(cell.constant), abs(cell.slope)) <= LARGEST_VALUE:
        raise InputError(f"Payoff {name} is beyond {LARGEST_VALUE:g}. State the payoffs in a larger unit.")
    return cell


def _parse_expression(name: str, given: str) -> Linear:
    unreadable = InputError(
        f"Payoff {name}={given[:60]!r} cannot be read. Write a number with no thousands mark or currency "
        "sign (-2400), a column (-amount), or a line in one column (0.8*amount-120). "
        "Put `backticks` around a column name that holds other signs."
    )
    text = given.replace("−", "-")
    constant, slope, columns, position = 0.0, 0.0, set(), 0
    while position == 0 or position < len(text):
        term = _TERM.match(text, position)
        if term is None or (position and not term["sign"]):
            raise unreadable
        position = term.end()
        sign = -1 if term["sign"] == "-" else 1
        if term["constant"]:
            constant += sign * float(term["constant"])
            continue
        after = float(term["after"] or 1)
        if term["operator"] == "/" and after == 0:
            raise unreadable
        slope += sign * float(term["before"] or 1) * (1 / after if term["operator"] == "/" else after)
        columns.add(term["column"].strip("`"))
    if len(columns) > 1:
        raise InputError(f"Payoff {name}={given!r} uses several columns. Combine them into one in the data.")
    return Linear(constant, slope, columns.pop()) if slope else Linear(constant)


@dataclass(frozen=True, init=False)
class Payoff:
    """The value of each of the four outcomes. Costs are negative.

    Parameters
    ----------
    tp, fp, fn, tn : float or str, default 0
        The value of a catch, a false alarm, a miss, and a case rightly left alone. Text is a formula that
        is linear in one column, such as ``"0.8*amount-120"``.

    Examples
    --------
    >>> Payoff(fp=-100, fn=-300).formula_threshold
    0.25
    """

    tp: Linear
    fp: Linear
    fn: Linear
    tn: Linear

    def __init__(
        self,
        tp: float | str | Linear = 0,
        fp: float | str | Linear = 0,
        fn: float | str | Linear = 0,
        tn: float | str | Linear = 0,
    ) -> None:
        for name, given in zip(CELLS, (tp, fp, fn, tn), strict=True):
            object.__setattr__(self, name, _parse_cell(name, given))
        if not self.columns:
            check_order(self.tp.constant, self.fp.constant, self.fn.constant, self.tn.constant)

    @property
    def cells(self) -> dict[str, Linear]:
        return {name: getattr(self, name) for name in CELLS}

    @property
    def columns(self) -> tuple[str, ...]:
        """The amount columns that the cells use, that of a miss or a catch first."""
        cells = (self.fn, self.tp, self.fp, self.tn)
        return tuple(dict.fromkeys(cell.column for cell in cells if cell.column is not None))

    @property
    def formula_threshold(self) -> float | None:
        """The chance of a positive above which acting pays; None where it differs from case to case.

        >>> Payoff(tp=1, fp=-1, fn=-100).formula_threshold == 1 / 102
        True

        Amounts cancel out where both stakes grow in step with them:

        >>> Payoff(fp="-amount", fn="-3*amount").formula_threshold
        0.25
        """

        def stake(right: Linear, wrong: Linear) -> list[float]:
            slopes = (
                right.slope * (right.column == name) - wrong.slope * (wrong.column == name)
                for name in self.columns
            )
            return [right.constant - wrong.constant, *slopes]

        terms = zip(stake(self.tn, self.fp), stake(self.tp, self.fn), strict=True)
        chances = [
            false_alarm / (false_alarm + catch) if false_alarm * catch >= 0 else math.nan
            for false_alarm, catch in terms
            if false_alarm or catch
        ]
        return chances[0] if chances and all(math.isclose(each, chances[0]) for each in chances) else None

    def as_typed(self) -> dict[str, float | str]:
        return {name: cell.as_typed() for name, cell in self.cells.items()}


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


TypedPayoff = Annotated[Payoff, PlainValidator(parse_payoff), PlainSerializer(Payoff.as_typed)]
