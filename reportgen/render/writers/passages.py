"""Text as the editable formats hold it: paragraphs of styled spans. Commentary is read into the same."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from reportgen.document.blocks import (
    Bullets,
    Commentary,
    Document,
    Heading,
    Paragraph,
    Status,
    Strong,
    Table,
    Text,
    plain_text,
)
from reportgen.document.numbers import Numbers
from reportgen.render.commentary import markdown_parser, markdown_tokens
from reportgen.render.templating import printable
from reportgen.render.writers.html import shortened_footer
from reportgen.settings import Settings

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

Role = Literal["body", "note", "warning", "heading", "item", "code"]
Words = Heading | Paragraph | Bullets | Commentary


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    link: str | None = None
    status: Status | None = None


@dataclass(frozen=True)
class Passage:
    spans: tuple[Span, ...]
    role: Role = "body"
    # An item's depth in its list, from 0, and its number if the list is numbered.
    depth: int = 0
    number: int | None = None
    is_commentary: bool = False

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def one_line(text: str) -> str:
    return as_lines(text).replace("\n", " ")


def as_lines(text: str) -> str:
    """With its line breaks, but without tabs and the characters that XML forbids."""
    return "\n".join(printable(text).replace("\t", " ").splitlines())


def masthead(document: Document, settings: Settings) -> str:
    date = Numbers(settings.locale).date(document.date)
    return " · ".join(filter(None, (document.kind, settings.branding.organisation, document.author, date)))


def footer_line(document: Document, settings: Settings) -> str:
    return " · ".join(filter(None, (shortened_footer(document.footer), settings.branding.confidentiality)))


def spans_of(text: Text) -> tuple[Span, ...]:
    return tuple(
        Span(as_lines(part.text), bold=True, status=part.status)
        if isinstance(part, Strong)
        else Span(as_lines(part))
        for part in (text if isinstance(text, tuple) else (text,))
    )


def introduces_table(block: object, following: object) -> bool:
    """A line that ends in a colon belongs to the table after it."""
    is_prose = isinstance(block, Paragraph | Passage) and not getattr(block, "is_commentary", False)
    has_header = isinstance(following, Table) and bool(following.header)
    return is_prose and has_header and plain_text(getattr(block, "text", "")).endswith(":")


def passages_of(block: Words) -> list[Passage | Table]:
    """Only commentary can hold a table."""
    match block:
        case Heading():
            return [Passage(spans_of(block.text), "heading")]
        case Paragraph():
            return [Passage(spans_of(block.text), block.role)]
        case Bullets():
            return [Passage(spans_of(item), "item") for item in block.items]
        case Commentary():
            from markdown_it.tree import SyntaxTreeNode

            tree = SyntaxTreeNode(markdown_tokens(markdown_parser(), printable(block.markdown)))
            return list(_read(tree, Passage((), is_commentary=True)))


def _read(parent: "SyntaxTreeNode", like: Passage, lists: int = 0) -> Iterator[Passage | Table]:
    for node in parent.children:
        if node.type in ("paragraph", "heading"):
            role = "heading" if node.type == "heading" else like.role
            yield replace(like, spans=tuple(_inline(node, Span(""))), role=role)
            # Only an item's first paragraph has its bullet.
            like = replace(like, role="body", number=None)
        elif node.type in ("fence", "code_block"):
            for line in node.content.splitlines():
                yield replace(like, spans=(Span(one_line(line), code=True),), role="code")
        elif node.type.endswith("_list"):
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                shown = number if node.type == "ordered_list" else None
                yield from _read(item, replace(like, role="item", depth=lists, number=shown), lists + 1)
        elif node.type == "table":
            yield _table(node)
        else:
            yield from _read(node, like, lists)


def _inline(parent: "SyntaxTreeNode", like: Span) -> Iterator[Span]:
    for node in parent.children:
        if node.type in ("text", "code_inline", "image"):
            yield replace(like, text=one_line(node.content), code=node.type == "code_inline")
        elif node.type.endswith("break"):
            yield replace(like, text=" ")
        else:
            inner = replace(
                like,
                bold=like.bold or node.type == "strong",
                italic=like.italic or node.type == "em",
                struck=like.struck or node.type == "s",
                link=str(node.attrs["href"]) if node.type == "link" else like.link,
            )
            yield from _inline(node, inner)


def _table(node: "SyntaxTreeNode") -> Table:
    head, *body = (row.children for part in node.children for row in part.children)
    header = tuple("".join(span.text for span in _inline(cell, Span(""))) for cell in head)
    rows = tuple(
        tuple(
            tuple(Strong(span.text) if span.bold else span.text for span in _inline(cell, Span("")))
            for cell in row
        )
        for row in body
    )
    left = [at + 1 for at, cell in enumerate(head) if "right" not in str(cell.attrs.get("style"))]
    return Table("commentary", header, rows, text_columns=max(left, default=0))
