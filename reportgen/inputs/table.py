"""The interface that every format and engine implements, and how its column names are matched."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from reportgen.cases import Bools, Ints
from reportgen.errors import InputError, listing, suggestion
from reportgen.inputs.arrow import as_text, filled, pick

# What a column will be parsed as, which lets a reader skip work. "few" is text with few distinct values.
ColumnKind = Literal["number", "few", "text"]
SAMPLE_ROWS = 1000
# The first rows of each column, as text.
FirstRows = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Column:
    name: str
    values: Any
    # Describes a row for an error message, such as "row 12 of scores.csv".
    place: Callable[[int], str]
    # True where the point in 1.234 must be a decimal point, as in a comma-separated file or JSON.
    plain_points: bool = True
    # The decimal mark, if the reader has already parsed the numbers with one.
    decimal: str | None = None

    def take(self, rows: Ints) -> "Column":
        return replace(self, values=pick(self.values, rows), place=lambda row: self.place(int(rows[row])))

    def filled(self) -> Bools:
        return filled(self.values)

    def show(self, row: int) -> str:
        text = as_text(self.values.slice(int(row), 1))[0].as_py() or ""
        return f"{text[:60]!r} in {self.place(int(row))}"

    def fault(self, row: int, problem: str) -> InputError:
        return InputError(f"Column {self.name!r} holds {self.show(row)}, {problem}")


class RawTable(ABC):
    """A table whose names are known, and whose columns are read when they are asked for."""

    def __init__(self, name: str, names: list[str]) -> None:
        self.name = name
        self.names = names
        self.notes: list[str] = []

    def check_not_empty(self) -> None:
        if not self.names:
            raise InputError(f"{self.name} is empty. Check the export that made it.")

    @abstractmethod
    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        """Read these columns. They all have the same length."""

    @abstractmethod
    def sample(self) -> dict[str, list[str]]:
        """The first rows of every column, as text."""

    def pieces(self, kinds: Mapping[str, ColumnKind]) -> Iterator[dict[str, Column]]:
        """Read these columns some rows at a time. Formats that can be larger than memory override this."""
        yield self.read(kinds)


def numbered_from_one(name: str, unit: str = "row", skipped: int = 0) -> Callable[[int], str]:
    return lambda row: f"{unit} {skipped + row + 1:,} of {name}"


def fold(text: str) -> str:
    """Normalise case, spacing and Unicode form, so that names can be compared."""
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
    """The names that match ``wanted`` after ``fold``. An exact match is returned alone."""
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
