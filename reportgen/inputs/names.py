"""Column names: as files hold them, and as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from reportgen.errors import InputError, listing, suggestion


def fold(text: str) -> str:
    """Text without the differences that nobody means: case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def tidy_names(header: Sequence[str]) -> list[str]:
    """Names without stray spaces. Blank and repeated ones get their position, so that all differ."""
    names = [" ".join(unicodedata.normalize("NFC", name).strip("\ufeff").split()) for name in header]
    while True:
        times = Counter(names)
        if len(times) == len(names) and "" not in times:
            return names
        names = [
            name if name and times[name] == 1 else f"{name} (column {position})".lstrip()
            for position, name in enumerate(names, 1)
        ]


def as_written(name: str) -> str:
    """A name without the position that ``tidy_names`` gave it."""
    return re.sub(r" ?\(column \d+\)$", "", name)


def words(name: str) -> str:
    """A name as plain words: "y true" for ``yTrue`` and ``Y_TRUE``."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", as_written(name)))))


def spellings(wanted: str, names: Sequence[str]) -> list[str]:
    """The names that could be meant. An exact one stands alone."""
    if wanted in names:
        return [wanted]
    return [name for name in names if fold(wanted) in (fold(name), fold(as_written(name)))]


def match_column(wanted: str, names: Sequence[str], setting: str, table: str) -> str:
    """The real spelling of the column that a setting names."""
    found = spellings(wanted, names)
    if len(found) > 1:
        raise InputError(
            f"{table} has several columns called {wanted!r}. Set {setting!r} to one of {listing(found)}."
        )
    if not found:
        raise InputError(
            f"{table} has no column {wanted[:60]!r} for {setting!r}. {suggestion(wanted, names)}"
        )
    return found[0]
