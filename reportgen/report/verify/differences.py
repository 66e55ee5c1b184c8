"""Finds where a stored result differs from the recomputed one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# Tolerances: smaller than any printed digit, and larger than the differences between machines.
_RELATIVE, _ABSOLUTE = 1e-7, 1e-9
ABSENT = object()


@dataclass(frozen=True)
class Difference:
    # A path in the JSON, such as "gates[1].status".
    place: str
    stored: Any
    found: Any

    def said(self, source: str = "from the data") -> str:
        return f"{self.place} is {_shown(self.stored)} in the report, and {_shown(self.found)} {source}."


def differences(stored: Any, found: Any, place: str = "") -> Iterator[Difference]:
    if isinstance(stored, dict) and isinstance(found, dict):
        for key in {**found, **stored}:
            yield from differences(
                stored.get(key, ABSENT), found.get(key, ABSENT), f"{place}.{key}".lstrip(".")
            )
    elif isinstance(stored, list) and isinstance(found, list) and len(stored) == len(found):
        for at, pair in enumerate(zip(stored, found, strict=True)):
            yield from differences(*pair, f"{place}[{at}]")
    elif not _same(stored, found):
        yield Difference(place, stored, found)


def _same(stored: Any, found: Any) -> bool:
    if {type(stored), type(found)} in ({float}, {float, int}):
        return abs(stored) < 1e308 and math.isclose(stored, found, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    return type(stored) is type(found) and bool(stored == found)


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        return f"{len(value)} entries"
    return "absent" if value is ABSENT else "null" if value is None else repr(value)[:120]
