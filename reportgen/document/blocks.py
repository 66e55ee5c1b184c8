"""The blocks that documents are built from. All text in them is plain text, never markup."""

import datetime
from dataclasses import dataclass
from functools import reduce
from typing import Literal

from reportgen.document.charts import Chart

Status = Literal["good", "bad", "doubt"]


@dataclass(frozen=True)
class Strong:
    """Words in bold; with a status, in its colour too."""

    text: str
    status: Status | None = None


Text = str | Strong | tuple[str | Strong, ...]


def plain_text(text: Text) -> str:
    """The words without their emphasis."""
    parts = text if isinstance(text, tuple) else (text,)
    return "".join(part.text if isinstance(part, Strong) else part for part in parts)


@dataclass(frozen=True)
class Heading:
    """A heading within a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    text: Text
    # A note is small print; a warning is set apart, so that it cannot be missed.
    role: Literal["body", "note", "warning"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: tuple[Text, ...]


@dataclass(frozen=True)
class KeyFigure:
    value: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class KeyFigures:
    """Two to four large numbers side by side, the first in the accent colour."""

    figures: tuple[KeyFigure, ...]


@dataclass(frozen=True)
class Table:
    key: str
    # Empty for a table of names and values.
    header: tuple[str, ...]
    rows: tuple[tuple[Text, ...], ...]
    # The row that the reader should look at.
    highlight: int | None = None
    # This many columns on the left hold words; the rest hold numbers and align right.
    text_columns: int = 1
    note: str | None = None


@dataclass(frozen=True)
class Commentary:
    """The user's own words, set apart from the findings. This block alone holds Markdown."""

    markdown: str


@dataclass(frozen=True)
class Slider:
    label: str
    # The label of each stop, and the stop that the slider starts at.
    stops: tuple[str, ...]
    start: int


@dataclass(frozen=True)
class Position:
    """What is shown while the sliders stand at one combination of stops."""

    decision: str
    figures: tuple[KeyFigure, ...]
    # The command-line options that give the same.
    options: str

    @property
    def texts(self) -> tuple[str, ...]:
        figures = (text for figure in self.figures for text in (figure.value, "\n".join(figure.lines)))
        return (self.decision, *figures, self.options)


@dataclass(frozen=True)
class Sliders:
    """Sliders, shown in HTML only.

    ``positions`` has one entry for each combination of stops, with the last slider changing fastest.
    """

    sliders: tuple[Slider, ...]
    positions: tuple[Position, ...]

    @property
    def start(self) -> int:
        return reduce(lambda index, slider: index * len(slider.stops) + slider.start, self.sliders, 0)

    @property
    def lookup(self) -> dict[str, object]:
        """A compact form for sliders.js: the distinct texts, and each position as indexes into them."""
        numbers: dict[str, int] = {}
        positions = [
            [numbers.setdefault(text, len(numbers)) for text in each.texts] for each in self.positions
        ]
        return {
            "stops": [each.stops for each in self.sliders],
            "texts": list(numbers),
            "positions": positions,
        }


# A sign-off's fields are named by their column and row: "name-1", "signature-1".
SIGNATURE_FIELD = "signature"


def fields_beside(signature: str) -> tuple[str, ...]:
    """The text fields that may be in the row of a signature's field. Other fields have no row."""
    column, _, row = signature.partition("-")
    return tuple(f"{each}-{row}" for each in ("role", "name", "date")) if column == SIGNATURE_FIELD else ()


@dataclass(frozen=True)
class SignOff:
    """Blank form fields, a row for each person. An empty role is a field too."""

    roles: tuple[str, ...]
    note: str
    header: tuple[str, ...] = ("Role", "Name", "Date", "Signature")

    @property
    def height_mm(self) -> float:
        return 17 + 9.2 * len(self.roles)

    def as_table(self) -> Table:
        rows = tuple((role, *[""] * (len(self.header) - 1)) for role in self.roles)
        return Table("sign-off", self.header, rows, text_columns=len(self.header), note=self.note)


# Each is printed by the template of its name: KeyFigures by templates/blocks/key_figures.html.
Block = Heading | Paragraph | Bullets | KeyFigures | Table | Chart | Commentary | Sliders | SignOff


@dataclass(frozen=True)
class Section:
    key: str
    # States the finding. The opening section has none: the document's headline stands over it.
    heading: str | None
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Document:
    """The first section stands alone on page one; the others flow on from page two."""

    kind: str
    headline: str
    subtitle: str
    footer: str
    date: datetime.date
    sections: tuple[Section, ...]
    title: str | None = None
    author: str | None = None
