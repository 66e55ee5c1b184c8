"""What every format gives: named columns that know where their cells came from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from reportgen.cases import Bools, Ints
from reportgen.errors import InputError
from reportgen.inputs.arrow import as_text, filled, pick

# What a column is wanted for. A reader may use it to skip work: "few" is text with few distinct values.
Kind = Literal["number", "few", "text"]
SAMPLE_ROWS = 1000
# The first rows of each column, as text.
Sample = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Column:
    name: str
    values: Any
    # Names a position as the user would find it: "row 12 of scores.csv".
    place: Callable[[int], str]
    # True where 1.234 cannot be a thousand and more, as in a comma-separated file or JSON.
    plain_points: bool = True
    # The decimal mark, where the reader met it in parsing the numbers itself.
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


class Source(ABC):
    """A table whose names are known, and whose columns are read when they are asked for."""

    def __init__(self, name: str, names: list[str]) -> None:
        self.name = name
        self.names = names
        self.notes: list[str] = []

    @abstractmethod
    def read(self, kinds: Mapping[str, Kind]) -> dict[str, Column]:
        """These columns, all of one length."""

    @abstractmethod
    def sample(self) -> dict[str, list[str]]:
        """The first rows of every column, as text."""


def numbered_from_one(name: str, unit: str = "row") -> Callable[[int], str]:
    return lambda row: f"{unit} {row + 1:,} of {name}"
