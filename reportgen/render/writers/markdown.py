"""A document as GitHub Flavored Markdown, in one file. A chart is given by its caption and description."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import assert_never

from reportgen.document.blocks import (
    Block,
    Bullets,
    Commentary,
    Document,
    Heading,
    KeyFigures,
    Paragraph,
    SignOff,
    Sliders,
    Table,
)
from reportgen.document.charts import Chart
from reportgen.render.writers.passages import (
    Passage,
    Span,
    as_lines,
    footer_line,
    masthead,
    passages_of,
    spans_of,
)
from reportgen.settings import Settings

# What could start markup, a formula, an emoji or a link. An underscore within a word starts nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//|[\w+-]+:)|(?<=www)\.|!$")
# What could start a list or a rule, at the start of a line.
_LINE_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
# Emphasis that begins or ends with punctuation is not read as such beside a letter, unless that is an entity.
_BESIDE_EMPHASIS = re.compile(r"\w(?=\0[*~]+[^\w*~])|(?<=[^\w*~][*~]{2}\0)\w|(?<=[^\w*~]\*\0)\w")


def to_markdown(document: Document, settings: Settings) -> str:
    parts = [
        f"# {escaped(document.headline)}",
        _line(masthead(document, settings), settings.branding.confidentiality),
        _line(document.subtitle),
    ]
    for section in document.sections:
        if section.heading:
            parts.append(f"## {escaped(section.heading)}")
        parts += (_block(block, "###" if section.heading else "##") for block in section.blocks)
    parts += ("---", _line(footer_line(document, settings)))
    return "\n\n".join(filter(None, parts)) + "\n"


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", as_lines(text)).replace("\n", "<br>")


def _line(*parts: str | None) -> str:
    return _spans(spans_of(" · ".join(filter(None, parts))))


def _block(block: Block, hashes: str) -> str:
    match block:
        case Heading() | Paragraph() | Bullets() | Commentary():
            text = _passages(passages_of(block), hashes)
            is_apart = isinstance(block, Commentary) or getattr(block, "role", None) == "warning"
            return re.sub(r"(?m)^", "> ", text) if is_apart and text else text
        case KeyFigures():
            return "\n".join(
                "- " + _spans((Span(each.value, bold=True), Span(f" {each.meaning}")))
                for each in block.figures
            )
        case Table():
            return _table(block)
        case Chart():
            caption = f"Chart: {block.caption.rstrip('.')}."
            return _spans(
                (Span(caption, italic=True), Span(f" {block.alt.removeprefix(f'{block.caption}. ')}"))
            )
        case SignOff():
            return _table(block.as_table())
        case Sliders():
            return ""
        case _:
            assert_never(block)


def _passages(passages: Iterable[Passage | Table], hashes: str) -> str:
    parts: list[str] = []
    for role, run in groupby(passages, key=lambda each: getattr(each, "role", None)):
        lines = [_table(each) if isinstance(each, Table) else _passage(each, hashes) for each in run]
        if role == "code":
            fence = "``" + _ticks_around("".join(lines))
            lines = [fence, *lines, fence]
        parts.append(("\n" if role in ("item", "code") else "\n\n").join(lines))
    return "\n\n".join(parts)


def _passage(passage: Passage, hashes: str) -> str:
    if passage.role == "code":
        return passage.text
    bullet = "    " * passage.depth + ("- " if passage.number is None else f"{passage.number}. ")
    return {"heading": f"{hashes} ", "item": bullet}.get(passage.role, "") + _spans(passage.spans)


def _table(table: Table) -> str:
    width = len(table.header or table.rows[0]) if table.header or table.rows else 0
    rows = [
        [escaped(name) for name in table.header] or [""] * width,
        [":--" if at < table.text_columns else "--:" for at in range(width)],
    ]
    for at, row in enumerate(table.rows):
        cells = [spans_of(cell) for cell in row]
        if at == table.highlight:
            cells = [(Span("".join(span.text for span in cell), bold=True),) for cell in cells]
        rows.append([_spans(cell, starts_line=False) for cell in cells])
    text = "\n".join(f"| {' | '.join(row)} |" for row in rows) if width else ""
    return "\n\n".join(filter(None, (text, _line(table.note))))


def _spans(spans: Iterable[Span], starts_line: bool = True) -> str:
    styles = groupby(spans, key=lambda span: replace(span, text="", status=None))
    text = "\0".join(_span(replace(style, text="".join(each.text for each in run))) for style, run in styles)
    text = _BESIDE_EMPHASIS.sub(lambda found: f"&#{ord(found[0])};", text).replace("\0", "")
    return _LINE_START.sub(r"\1\\", text.strip()) if starts_line else text.strip()


def _span(span: Span) -> str:
    words = span.text.strip()
    if not words:
        return span.text
    # Emphasis may not begin or end with a space.
    before, _, after = span.text.partition(words)
    text = f"{_ticks_around(words)} {words} {_ticks_around(words)}" if span.code else escaped(words)
    marks = "~~" * span.struck + "**" * span.bold + "*" * span.italic
    text = marks + text + marks[::-1]
    return before + (f"[{text}](<{span.link}>)" if span.link else text) + after


def _ticks_around(code: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", code)), default=0))
