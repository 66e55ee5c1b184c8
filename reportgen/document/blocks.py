"""The blocks that documents are built from. All text in them is plain text, never markup."""

import datetime
from collections.abc import Mapping
from dataclasses import asdict, dataclass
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
    # Where ``text`` only names a topic, what a slide says in its place.
    finding: str | None = None


@dataclass(frozen=True)
class Paragraph:
    text: Text
    # A note is small print; a warning is set apart, so that it cannot be missed.
    role: Literal["body", "note", "warning"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: tuple[Text, ...]


# A key figure's line that starts with one of these words carries on from the line above.
_JOINTS = {
    **dict.fromkeys(("against", "by", "with", "in", "on"), " "),
    **dict.fromkeys(("which", "and", "so", "if", "of"), ", "),
}


@dataclass(frozen=True)
class KeyFigure:
    value: str
    lines: tuple[str, ...]

    @property
    def meaning(self) -> str:
        """The lines as running text."""
        later = (_JOINTS.get(line.partition(" ")[0], "; ") + line for line in self.lines[1:])
        return "".join((*self.lines[:1], *later))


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
    """A figure to type or slide to, in the reader's terms: ``factor`` times what the analysis takes."""

    key: str
    label: str
    unit: str
    # None is no limit.
    stated: float | None
    # The ends of the slider, and of what may be typed.
    low: float
    high: float
    least: float | None
    most: float | None
    factor: float
    # What a limit is given in. None for a figure that is no limit.
    limit: Literal["count", "share", "sum"] | None = None


@dataclass(frozen=True)
class Sliders:
    """The what-if panel, shown in HTML only."""

    sliders: tuple[Slider, ...]
    # The words before the command that repeats the position.
    rerun: str
    # The candidates and the words, for the script.
    data: Mapping[str, object]

    @property
    def script_data(self) -> dict[str, object]:
        return {"sliders": [asdict(each) for each in self.sliders], **self.data}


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
