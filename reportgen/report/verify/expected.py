"""The text that a document's pages must print, in order, worked out without its templates, logo or font."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from html import unescape
from typing import Literal, Self

from reportgen.document.blocks import (
    Block,
    Bullets,
    Commentary,
    Document,
    Heading,
    KeyFigures,
    Paragraph,
    SignOff,
    Table,
    plain_text,
)
from reportgen.document.charts import Chart
from reportgen.document.numbers import Numbers
from reportgen.render.charts.layout import lay_out
from reportgen.render.charts.shapes import Words
from reportgen.render.commentary import markdown_to_html
from reportgen.render.fonts.typeface import typeface_for
from reportgen.render.pagination.planner import plan_pages
from reportgen.render.templating import printable
from reportgen.render.theme import theme_for
from reportgen.render.writers.html import shortened_footer
from reportgen.settings import Settings

# Scripts whose letters join or change places, and emoji: a PDF does not map those back to text faithfully.
_SHAPED = re.compile("[\u0590-\u10ff\u1200-\u1cff\u2600-\u27bf\ufb1d-\ufeff\U0001f000-\U0001ffff]")
# List bullets are drawn out of turn.
BULLET = "•"


def is_combining(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def is_shaped(character: str) -> bool:
    return bool(_SHAPED.match(character)) or (
        is_combining(character) and not "\u0300" <= character <= "\u036f"
    )


@cache
def _letters(character: str) -> str:
    return "".join(
        each
        for each in unicodedata.normalize("NFKD", character)
        if unicodedata.category(each)[0] not in "CZ" and each != BULLET and not is_shaped(each)
    )


def letters(text: str) -> str:
    """Text as it is compared: with no spaces, since lines break differently in another font."""
    return "".join(map(_letters, text))


@dataclass(frozen=True)
class Passage:
    """A paragraph, or a table's row. Each part is a cell or a typed line, and is read on its own."""

    parts: tuple[str, ...]
    kind: Literal["text", "markdown", "chart", "sign_off"] = "text"
    # Whether it starts a block. Only there may a template add text.
    opens: bool = True
    # The table's header, which is printed again after a page break.
    header: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.parts)


@dataclass(frozen=True)
class ExpectedText:
    passages: tuple[Passage, ...]
    footer: str
    confidentiality: str
    # The numbers of lists in commentary, which are drawn last on their page.
    numbering: tuple[str, ...]
    templated: bool
    has_logo: bool
    # Whether all text is in the bundled font. Only then can glyph outlines and chart labels be checked.
    bundled_font: bool
    # Whether commentary strikes words out, so that a thin line may cross its text.
    strikes_out: bool

    @classmethod
    def of(cls, document: Document, settings: Settings) -> Self:
        brand, templated = settings.branding, settings.templates is not None
        passages = [_masthead(document, settings), _passage(document.headline), _passage(document.subtitle)]
        footer, confidentiality = shortened_footer(document.footer), brand.confidentiality or ""
        blocks = [
            block
            for section in document.sections
            for block in (*[Heading(section.heading or "")] * bool(section.heading), *section.blocks)
        ]
        typed = [footer, confidentiality, *(each.text for each in passages)]
        typed += (each.text for block in blocks for each in _passages(block, {}))
        font = typeface_for(None, settings.locale).main.regular
        bundled = brand.font is None and all(
            each.isspace()
            or (font.has(each) and each.isprintable() and not (is_shaped(each) or is_combining(each)))
            for each in set(printable("".join(typed)))
        )
        # A template may have a header of its own, as long as that states the finding.
        passages = passages[1:2] if templated else passages
        charts = _chart_words(document, settings, blocks) if bundled else {}
        passages += (passage for block in blocks for passage in _passages(block, charts))
        markup = "".join(markdown_to_html(each.markdown) for each in blocks if isinstance(each, Commentary))
        numbering, has_logo = tuple(_numbering(markup)), bool(brand.logo)
        return cls(
            tuple(passages), footer, confidentiality, numbering, templated, has_logo, bundled, "<s>" in markup
        )

    @property
    def is_complete(self) -> bool:
        """Whether this is all the text that the pages print."""
        return self.bundled_font and not self.templated and not self.has_logo


def _passage(text: str) -> Passage:
    return Passage(_lines(text))


def _lines(*texts: str) -> tuple[str, ...]:
    return tuple(line for text in texts for line in text.split("\n"))


def _masthead(document: Document, settings: Settings) -> Passage:
    names = (settings.branding.organisation, document.author, Numbers(settings.locale).date(document.date))
    return Passage(_lines(document.kind.upper(), " · ".join(filter(None, names))))


def _chart_words(document: Document, settings: Settings, blocks: list[Block]) -> dict[int, tuple[str, ...]]:
    """The text of each chart, by its id.

    The pages are planned first, since a chart's ticks depend on its height.
    """
    theme = theme_for(settings)
    stretches = plan_pages(document, theme, has_logo=settings.branding.logo is not None).stretches
    return {
        id(chart): tuple(
            shape.text
            for shape in lay_out(chart, theme, stretch=stretches.get(id(chart), 1)).shapes
            if isinstance(shape, Words)
        )
        for chart in blocks
        if isinstance(chart, Chart)
    }


def _passages(block: Block, charts: Mapping[int, tuple[str, ...]]) -> Iterator[Passage]:
    match block:
        case Heading() | Paragraph():
            yield _passage(plain_text(block.text))
        case Bullets():
            yield from (_passage(plain_text(item)) for item in block.items)
        case KeyFigures():
            yield Passage(_lines(*(text for each in block.figures for text in (each.value, *each.lines))))
        case Table():
            yield from _rows(block.header, [tuple(map(plain_text, row)) for row in block.rows])
            yield _passage(block.note or "")
        case SignOff():
            yield Passage(block.header, "sign_off")
            yield from (Passage(_lines(role), "sign_off", opens=False) for role in block.roles)
            yield _passage(block.note)
        case Chart():
            yield _passage(block.caption)
            yield Passage(charts.get(id(block), ()), "chart", opens=False)
        case Commentary():
            yield from _commentary(block)
        case _:
            raise TypeError(f"verify does not know the text of a {type(block).__name__}")


def _rows(
    header: tuple[str, ...], rows: Sequence[tuple[str, ...]], kind: Literal["text", "markdown"] = "text"
) -> Iterator[Passage]:
    for at, row in enumerate([header, *rows] if header else rows):
        yield Passage(_lines(*row), kind, opens=not at, header=header if at else ())


def _commentary(block: Commentary) -> Iterator[Passage]:
    def words(markup: str) -> str:
        return unescape(re.sub("<[^>]*>", "", markup))

    for part in re.split(r"(?s)(<table\b.*?</table>)", printable(markdown_to_html(block.markdown))):
        if part.startswith("<table"):
            header, *rows = ((words(row),) for row in part.split("</tr>")[:-1])
            yield from _rows(header, rows, "markdown")
        else:
            yield from (Passage((line,), "markdown") for line in words(part).split("\n"))


def _numbering(markup: str) -> Iterator[str]:
    counters: list[int | None] = []
    for closes, tag, start in re.findall(r'<(/?)(ol|ul|li)\b(?: start="(\d+)")?', markup):
        if tag != "li":
            counters = counters[:-1] if closes else [*counters, int(start or 1) if tag == "ol" else None]
        elif not closes and (number := counters[-1]) is not None:
            yield f"{number}."
            counters[-1] = number + 1
