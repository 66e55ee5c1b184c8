"""Named assumptions, and the ranges within which they and other figures could be wrong."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from reportgen.errors import InputError, suggestion
from reportgen.settings.payoff import CELLS
from reportgen.settings.values import as_percentage, parse_figure, parse_pairs, percentage

MOST_ASSUMPTIONS = 30
# Names that the sensitivity analysis and formulas have another use for.
_TAKEN = (*CELLS, "base_rate", "success_rate", "action_cost", "capacity", "budget", "min", "max")
_KEYS = ("value", "range", "label", "source")


@dataclass(frozen=True)
class Range:
    """The ends of a plausible range: values, or multiples of the stated value."""

    low: float
    high: float
    relative: bool = False

    def around(self, stated: float) -> tuple[float, float]:
        low, high = sorted(end * stated if self.relative else end for end in (self.low, self.high))
        return low, high

    def as_typed(self) -> list[float | str]:
        return [f"{end!r}x" if self.relative else end for end in (self.low, self.high)]


def _parse_range(given: Any) -> Range:
    if isinstance(given, Range):
        return given
    ends = given.split(":") if isinstance(given, str) else given
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise InputError(f"{given!r} is not a range. Give two ends: [-4800, -1200], -4800:-1200 or 0.5x:2x.")
    texts = [str(end).strip() for end in ends]
    relative = all(text.endswith("x") for text in texts)
    if relative:
        texts = [text[:-1] for text in texts]
    low, high = sorted(map(parse_figure, texts))
    if low == high or (relative and low < 0):
        raise InputError(f"The range {given!r} needs two different ends, and a multiple cannot be negative.")
    return Range(low, high, relative)


TypedRange = Annotated[Range, PlainValidator(_parse_range), PlainSerializer(Range.as_typed)]


@dataclass(frozen=True)
class Assumption:
    value: float
    # Whether it was typed with a % sign, and so is printed with one.
    is_share: bool = False
    range: Range | None = None
    label: str | None = None
    source: str | None = None

    def as_typed(self) -> dict[str, Any]:
        value = as_percentage(self.value) if self.is_share else self.value
        entries = (value, self.range and self.range.as_typed(), self.label, self.source)
        return {key: entry for key, entry in zip(_KEYS, entries, strict=True) if entry is not None}


def _parse_assumption(given: Any) -> Assumption:
    if isinstance(given, Assumption):
        return given
    table = given if isinstance(given, Mapping) else {"value": given}
    for key in table:
        if key not in _KEYS:
            raise InputError(f"It has no {key!r}. {suggestion(str(key), _KEYS)}")
    if table.get("value") is None:
        raise InputError("It needs a 'value', such as { value = 40, range = [30, 60] }.")
    value = parse_figure(table["value"])
    span = None if table.get("range") is None else _parse_range(table["range"])
    if span is not None and span.relative and value == 0:
        raise InputError("Its range is a multiple of 0. Give the ends as values.")
    if span is not None and not span.around(value)[0] <= value <= span.around(value)[1]:
        low, high = span.around(value)
        raise InputError(f"Its range, {low:g} to {high:g}, leaves out its value of {value:g}. Correct one.")
    label, source = (" ".join(str(table.get(key) or "").split()) or None for key in ("label", "source"))
    if len(label or "") > 60 or len(source or "") > 200:
        raise InputError("A 'label' has at most 60 characters, and a 'source' 200. Shorten it.")
    return Assumption(value, percentage(table["value"]) is not None, span, label, source)


def _parse_assumptions(given: Any) -> dict[str, Assumption]:
    table = parse_pairs(given) if isinstance(given, str) else given
    if not isinstance(table, Mapping):
        raise InputError("Give each assumption a name and a value: margin=60%,offer=40.")
    if len(table) > MOST_ASSUMPTIONS:
        raise InputError(f"There are {len(table):,}, and the limit is {MOST_ASSUMPTIONS}. Combine some.")
    found = {}
    for name, entry in table.items():
        if not (isinstance(name, str) and re.fullmatch(r"[^\W\d]\w{0,59}", name)):
            raise InputError(
                f"{str(name)[:60]!r} cannot name an assumption. Use letters, digits and _, as in save_rate, "
                "and give any other wording as its 'label'."
            )
        if name in _TAKEN:
            raise InputError(
                f"{name!r} cannot name an assumption. If you mean the setting, move it to the top of the "
                "file, above every [table]. Otherwise choose another name."
            )
        try:
            found[name] = _parse_assumption(entry)
        except InputError as error:
            raise InputError(f"The assumption {name!r} cannot be used. {error}") from None
    return found


def _as_typed(assumptions: Mapping[str, Assumption]) -> dict[str, Any]:
    return {name: each.as_typed() for name, each in assumptions.items()}


TypedAssumptions = Annotated[
    dict[str, Assumption], PlainValidator(_parse_assumptions), PlainSerializer(_as_typed)
]
