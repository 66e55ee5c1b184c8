"""The order in which a reader expects bands, such as ages and rating grades."""

import re
from collections.abc import Callable, Iterable

from reportgen.analysis.segments import POOLED
from reportgen.cases import MISSING_SEGMENT

_Rank = tuple[float, ...]
_NUMBER = re.compile(r"((?<![\w+])(?<!\d )[-−])?(\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?|inf\b)\s?([km]\b)?")
_SCALES = {"k": 1e3, "m": 1e6}
_BELOW = re.compile(r"<|≤|\b(under|below|less|fewer|up to|younger)\b")
_ABOVE = re.compile(r">|≥|\+|\b(over|above|more|greater|older)\b")
_GRADE = re.compile(r"(?:grade |rating )?([a-h])(\1{0,2})([1-9]?)([-+−]?)")
_SERIES = (
    ("very low", "low", "medium", "moderate", "high", "very high", "critical"),
    ("small", "medium", "large"),
    ("very poor", "poor", "fair", "good", "very good", "excellent"),
    ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    (
        *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
        *("october", "november", "december"),
    ),
)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Bands from the lowest up. Names that are no bands keep their order.

    >>> in_natural_order(["25 - 45", "(missing)", "Greater than 45", "Less than 25"])
    ['Less than 25', '25 - 45', 'Greater than 45', '(missing)']
    """
    given = list(names)
    texts = {
        name: name.lower().replace("_", " ").strip()
        for name in given
        if name not in (POOLED, MISSING_SEGMENT)
    }
    for rank in (_as_grade, *map(_place_in, _SERIES), _by_numbers):
        ranks = {name: found for name, text in texts.items() if (found := rank(text)) is not None}
        # One name among several bands may be a word such as "unknown".
        if len(ranks) >= max(2, len(texts) - (len(texts) > 3)):
            return [*sorted(ranks, key=ranks.__getitem__), *(name for name in given if name not in ranks)]
    return given


def _as_grade(text: str) -> _Rank | None:
    """As the agencies order them: AAA, AA+, AA, AA-, A, BBB; and A1, A2, B1."""
    if not (found := _GRADE.fullmatch(text)):
        return None
    letter, repeats, step, sign = found.groups()
    return ord(letter), -len(repeats), int(step or 0), {"+": -1, "": 0}.get(sign, 1)


def _place_in(series: tuple[str, ...]) -> Callable[[str], _Rank | None]:
    places = {spelling: (at,) for at, word in enumerate(series) for spelling in (word[:3], word)}
    return lambda text: places.get(text.removesuffix(" risk"))


def _by_numbers(text: str) -> _Rank | None:
    numbers = [
        (-1 if sign else 1) * float(digits.replace(",", "")) * _SCALES.get(unit, 1)
        for sign, digits, unit in _NUMBER.findall(text)
    ]
    if not numbers:
        return None
    # "Under 25" comes before "25 to 45", and "over 45" after "45".
    side = 0 if len(numbers) > 1 else -1 if _BELOW.search(text) else 1 if _ABOVE.search(text) else 0
    return numbers[0], side, *numbers[1:]
