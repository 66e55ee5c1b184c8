"""Arithmetic as users type it in a payoff. It is parsed into a tree, and never executed as code."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from typing import Any

from reportgen.errors import InputError

LONGEST, DEEPEST = 500, 10

Pick = Callable[[Any, Any], Any]
_OPERATORS: dict[str, Pick] = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_PLAIN_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?(?: ?%)?)"
    r"|(?P<function>(?i:min|max))\s*\("
    rf"|(?P<name>`[^`]+`|{_PLAIN_NAME}(?: +[\w.]+)*)"
    r"|(?P<sign>\S))"
)


class Formula:
    """A node of the tree. ``+ - * /`` on formulas build a larger one, and work out what is plain numbers."""

    @property
    def parts(self) -> tuple["Formula", ...]:
        return ()

    def at(self, values: Mapping[str, Any], minimum: Pick = min, maximum: Pick = max) -> Any:
        """The value for these names. They may be numbers, arrays or anything else that has ``+ - * /``."""
        raise NotImplementedError

    def walk(self) -> Iterator["Formula"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name for each in self.walk() if isinstance(each, Name)))

    @property
    def divisors(self) -> list["Formula"]:
        """All that is divided by, the innermost first."""
        chains = (each for each in self.walk() if isinstance(each, Chain))
        return [part for chain in chains for sign, part in chain.rest if sign == "/"][::-1]

    def replacing(self, names: Mapping[str, "Formula"]) -> "Formula":
        values = {name: names.get(name, Name(name)) for name in self.names}
        return as_formula(self.at(values, lambda *two: pick("min", *two), lambda *two: pick("max", *two)))

    def __add__(self, other: "Formula | float") -> "Formula":
        return _joined(self, "+", other)

    def __radd__(self, other: float) -> "Formula":
        return _joined(other, "+", self)

    def __sub__(self, other: "Formula | float") -> "Formula":
        return _joined(self, "-", other)

    def __rsub__(self, other: float) -> "Formula":
        return _joined(other, "-", self)

    def __mul__(self, other: "Formula | float") -> "Formula":
        return _joined(self, "*", other)

    def __rmul__(self, other: float) -> "Formula":
        return _joined(other, "*", self)

    def __truediv__(self, other: "Formula | float") -> "Formula":
        return _joined(self, "/", other)

    def __rtruediv__(self, other: float) -> "Formula":
        return _joined(other, "/", self)


@dataclass(frozen=True)
class Constant(Formula):
    value: float

    def at(self, values: Mapping[str, Any], minimum: Pick = min, maximum: Pick = max) -> Any:
        return self.value

    def __str__(self) -> str:
        return repr(self.value).removesuffix(".0")


ZERO, ONE = Constant(0.0), Constant(1.0)


@dataclass(frozen=True)
class Name(Formula):
    """An assumption or a column."""

    name: str

    def at(self, values: Mapping[str, Any], minimum: Pick = min, maximum: Pick = max) -> Any:
        return values[self.name]

    def __str__(self) -> str:
        return self.name if self.name.isidentifier() else f"`{self.name}`"


@dataclass(frozen=True)
class Chain(Formula):
    """A sum or a product, worked from the left. One node holds all its parts, so that trees stay shallow."""

    first: Formula
    rest: tuple[tuple[str, Formula], ...]

    @property
    def is_sum(self) -> bool:
        return self.rest[0][0] in "+-"

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.first, *(part for _, part in self.rest))

    def at(self, values: Mapping[str, Any], minimum: Pick = min, maximum: Pick = max) -> Any:
        result = self.first.at(values, minimum, maximum)
        for sign, part in self.rest:
            result = _OPERATORS[sign](result, part.at(values, minimum, maximum))
        return result

    def __str__(self) -> str:
        def shown(part: Formula, sign: str) -> str:
            if isinstance(part, Chain) and (sign in "*/" if part.is_sum else sign == "/"):
                return f"({part})"
            return f"({part})" if isinstance(part, Chain) and part.is_sum and sign == "-" else str(part)

        text = shown(self.first, "+" if self.is_sum else "*")
        text += "".join(f" {sign} {shown(part, sign)}" for sign, part in self.rest)
        return "-" + text.removeprefix("-1 * ") if text.startswith("-1 * ") else text


@dataclass(frozen=True)
class Extreme(Formula):
    """``min`` or ``max``."""

    function: str
    among: tuple[Formula, ...]

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.among

    def at(self, values: Mapping[str, Any], minimum: Pick = min, maximum: Pick = max) -> Any:
        each = (part.at(values, minimum, maximum) for part in self.among)
        return reduce(minimum if self.function == "min" else maximum, each)

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(str, self.among))})"


def as_formula(given: Formula | float) -> Formula:
    return given if isinstance(given, Formula) else Constant(float(given) + 0.0)


def pick(function: str, *given: Formula | float) -> Formula:
    first, *rest = map(as_formula, given)
    start = first.among if isinstance(first, Extreme) and first.function == function else (first,)
    found = Extreme(function, (*start, *rest))
    return found if found.names else Constant(found.at({}))


def _joined(left: Formula | float, sign: str, right: Formula | float) -> Formula:
    """Dividing by a plain zero raises ``ZeroDivisionError``."""
    left, right = as_formula(left), as_formula(right)
    if sign == "/" and right == ZERO:
        raise ZeroDivisionError
    if isinstance(left, Constant) and isinstance(right, Constant):
        return as_formula(_OPERATORS[sign](left.value, right.value))
    if right == (ZERO if sign in "+-" else ONE):
        return left
    if (sign, left) in (("+", ZERO), ("*", ONE)):
        return right
    if sign == "*" and ZERO in (left, right):
        return ZERO
    if sign == "-" and left == ZERO:
        return -1.0 * right
    if isinstance(left, Chain) and left.is_sum == (sign in "+-"):
        return Chain(left.first, (*left.rest, (sign, right)))
    return Chain(left, ((sign, right),))


def parse_formula(text: str, place: str, *, scale: int = 1) -> Formula:
    """``place`` names the setting in messages. ``scale`` widens the limits, for formulas that we wrote."""
    if len(text) > LONGEST * scale:
        raise InputError(f"{place} has {len(text):,} characters, and the limit is {LONGEST}. Shorten it.")
    try:
        return _Parser(text, place, DEEPEST * scale).whole()
    except ZeroDivisionError:
        raise InputError(f"{place}={text[:60]!r} divides by zero. Correct it.") from None


class _Parser:
    def __init__(self, text: str, place: str, deepest: int) -> None:
        self._text, self._place, self._deepest = text, place, deepest
        found = _TOKEN.finditer(text.replace("−", "-").replace("×", "*").rstrip())
        self._tokens = [("end", ""), *reversed([(str(m.lastgroup), m[str(m.lastgroup)]) for m in found])]

    def whole(self) -> Formula:
        formula = self._sum(0)
        if len(self._tokens) > 1:
            raise self._unreadable()
        return formula

    def _unreadable(self) -> InputError:
        token = self._tokens[-1][1]
        fault = f"{token[:30]!r} is out of place" if token else "it ends too early"
        if self._is_thousands_mark() and "(" in self._text:
            fault = "a comma between digits has two readings, so put a space after one that parts two values"
        return InputError(
            f"{self._place}={self._text[:60]!r} cannot be read: {fault}. Write numbers with no thousands "
            "mark or currency sign, names of assumptions and columns, + - * /, brackets, min and max, as in "
            "0.8*amount-120. Put `backticks` around a column name that holds other signs."
        )

    def _take(self, *signs: str) -> str | None:
        kind, token = self._tokens[-1]
        return self._tokens.pop()[1] if kind == "sign" and token in signs else None

    def _sum(self, depth: int) -> Formula:
        if depth > self._deepest:
            raise InputError(f"{self._place} nests its brackets more than {DEEPEST} deep. Simplify it.")
        formula = self._product(depth)
        while sign := self._take("+", "-"):
            formula = _joined(formula, sign, self._product(depth))
        return formula

    def _product(self, depth: int) -> Formula:
        formula = self._signed(depth)
        while sign := self._take("*", "/"):
            formula = _joined(formula, sign, self._signed(depth))
        return formula

    def _signed(self, depth: int) -> Formula:
        is_negative = False
        while sign := self._take("+", "-"):
            is_negative ^= sign == "-"
        return -1.0 * self._atom(depth) if is_negative else self._atom(depth)

    def _atom(self, depth: int) -> Formula:
        kind, token = self._tokens[-1]
        if kind == "end" or (kind == "sign" and token != "("):
            raise self._unreadable()
        self._tokens.pop()
        if kind == "number":
            # Decimal keeps 7% from becoming 0.07000000000000001.
            return Constant(float(Decimal(token[:-1]) / 100 if token.endswith("%") else token))
        if kind == "name":
            return Name(token.strip("`"))
        inside = [self._sum(depth + 1)]
        while kind == "function" and not self._is_thousands_mark() and self._take(","):
            inside.append(self._sum(depth + 1))
        if (kind == "function" and len(inside) < 2) or not self._take(")"):
            raise self._unreadable()
        return pick(token.lower(), *inside) if kind == "function" else inside[0]

    def _is_thousands_mark(self) -> bool:
        """``min(amount, 2,500)`` must not be read as the least of three values."""
        return self._tokens[-1][1] == "," and bool(re.search(r"(?<![\w.])\d{1,3},\d{3}(?!\d)", self._text))
