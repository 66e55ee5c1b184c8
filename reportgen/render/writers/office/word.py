"""A document as a Word file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, zip_longest
from typing import assert_never

from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.shared import Pt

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
    plain_text,
)
from reportgen.document.charts import Chart
from reportgen.render.theme import MM
from reportgen.render.writers.office.chart import chart_graphic, description
from reportgen.render.writers.office.columns import PADDING, fit_columns
from reportgen.render.writers.office.frame import frame_for, height_for
from reportgen.render.writers.office.package import (
    NAMESPACES,
    declared,
    emu,
    find,
    logo_picture,
    saved,
    xml_text,
)
from reportgen.render.writers.office.word_styles import (
    CELL_SIZE,
    Stationery,
    W,
    stationery_for,
    twips,
    word_colour,
)
from reportgen.render.writers.passages import (
    Passage,
    Span,
    footer_line,
    introduces_table,
    masthead,
    passages_of,
    spans_of,
)
from reportgen.settings import Settings

_STYLES = {"note": "report note", "warning": "report warning", "item": "list bullet"}
_KEEP = "<w:keepNext/>"
# A table of up to this many rows stays on one page.
_SHORT_TABLE = 12
_LOGO = (140, 28)


def to_docx(document: Document, settings: Settings) -> bytes:
    stationery = stationery_for(settings)
    writer, file = _Writer(stationery, document), stationery.file
    if settings.branding.logo and not stationery.is_template:
        picture, width, height = logo_picture(settings.branding.logo, *_LOGO)
        shape = file.add_picture(picture, Pt(width), Pt(height))
        shape._inline.docPr.set("descr", "Logo")
    parts = [
        writer.paragraph("report note", masthead(document, settings)),
        writer.paragraph("title", document.headline),
        writer.paragraph("subtitle", document.subtitle),
    ]
    for section in document.sections:
        if section.heading:
            parts.append(writer.heading(section.heading, 1))
        parts += writer.blocks(section.blocks, 2 if section.heading else 1)
    end = file.element.body.sectPr
    for element in list(parse_xml(f"<w:body {declared('a', 'r', 'w', 'wp')}>{''.join(parts)}</w:body>")):
        end.addprevious(element)
    writer.add_footers(footer_line(document, settings))
    return saved(file, document, settings)


def _field(instruction: str, shown: int) -> str:
    return f'<w:fldSimple w:instr=" {instruction} "><w:r><w:t>{shown}</w:t></w:r></w:fldSimple>'


class _Writer:
    def __init__(self, stationery: Stationery, document: Document) -> None:
        self._paper, self._look, self._date = stationery, stationery.look, document.date
        self._captions: Counter[str] = Counter()
        self._drawings = count(1000)
        # The latest heading or introduction, which names the tables under it.
        self._topic = document.kind

    def paragraph(self, style: str, text: str) -> str:
        return self._styled(style, self._runs(spans_of(text)))

    def heading(self, text: str, level: int) -> str:
        self._topic = text
        return self.paragraph(f"heading {level}", text)

    def blocks(self, blocks: Sequence[Block], level: int) -> Iterator[str]:
        for block, following in zip_longest(blocks, blocks[1:]):
            if isinstance(block, Paragraph) and introduces_table(block, following):
                self._topic = plain_text(block.text).removesuffix(":")
            else:
                yield self._block(block, level)

    def _block(self, block: Block, level: int) -> str:
        match block:
            case Heading():
                return self.heading(block.text, level)
            case Paragraph() | Bullets() | Commentary():
                parts = passages_of(block)
                return "".join(
                    self._table(each) if isinstance(each, Table) else self._passage(each, level)
                    for each in parts
                )
            case KeyFigures():
                return self._figures(block)
            case Table():
                caption = self._caption("Table", self._topic) if block.header and block.rows else ""
                return caption + self._table(block)
            case SignOff():
                return self._table(block.as_table(), row_height=9 * MM)
            case Chart():
                return self._chart(block)
            case Sliders():
                return ""
            case _:
                assert_never(block)

    def add_footers(self, text: str) -> None:
        """Under whatever the template has there, and with a page number unless it has its own."""
        file = self._paper.file
        page = file.sections[-1]
        kinds = [(page.header, page.footer)]
        kinds += [(page.first_page_header, page.first_page_footer)] * page.different_first_page_header_footer
        kinds += [
            (page.even_page_header, page.even_page_footer)
        ] * file.settings.odd_and_even_pages_header_footer
        for header, footer in kinds:
            own = [each._element for each in (header, footer) if not each.is_linked_to_previous]
            fields = (each for part in own for each in find(part, ".//w:instrText/text() | .//@w:instr"))
            runs = self._runs(spans_of(text))
            if not any("PAGE" in each.upper().split() for each in fields):
                runs += self._runs([Span(" · Page ")]) + _field("PAGE", 1)
            is_new = footer.is_linked_to_previous
            root = footer._element
            root[:] = [
                *([] if is_new else root),
                *parse_xml(f"<w:ftr {W}>{self._styled('footer', runs)}</w:ftr>"),
            ]

    def _styled(self, style: str | None, runs: str, more: str = "") -> str:
        named = f'<w:pStyle w:val="{xml_text(self._paper.styles[style])}"/>' if style else ""
        return f"<w:p><w:pPr>{named}{more}</w:pPr>{runs}</w:p>"

    def _runs(self, spans: Iterable[Span], tone: str | None = None, size: float = 0) -> str:
        runs = []
        for span in spans:
            colour = span.status or ("accent" if span.link else tone)
            style = (
                '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>' * span.code
                + "<w:b/>" * span.bold
                + "<w:i/>" * span.italic
                + "<w:strike/>" * span.struck
                + (word_colour(self._look[colour]) if colour else "")
                + f'<w:sz w:val="{round(2 * size)}"/>' * bool(size)
                + '<w:u w:val="single"/>' * bool(span.link)
            )
            lines = (f'<w:t xml:space="preserve">{xml_text(line)}</w:t>' for line in span.text.split("\n"))
            run = f"<w:r><w:rPr>{style}</w:rPr>{'<w:br/>'.join(lines)}</w:r>"
            if span.link:
                key = self._paper.file.part.relate_to(span.link, f"{NAMESPACES['r']}/hyperlink", True)
                run = f'<w:hyperlink r:id="{key}">{run}</w:hyperlink>'
            runs.append(run)
        return "".join(runs)

    def _passage(self, passage: Passage, level: int) -> str:
        runs = self._runs(passage.spans)
        if passage.role == "heading":
            return self._styled(f"heading {level}", runs)
        style = "report commentary" if passage.is_commentary else _STYLES.get(passage.role)
        if passage.role != "item":
            return self._styled(style, runs)
        depth = min(passage.depth, 8)
        indent = f'<w:ind w:left="{200 + 360 * (depth + 1)}" w:hanging="360"/>' * passage.is_commentary
        if passage.number is not None:
            return self._styled(style, f"<w:r><w:t>{passage.number}.</w:t><w:tab/></w:r>{runs}", indent)
        bullet = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{self._paper.bullets}"/></w:numPr>'
        return self._styled(style, runs, bullet + indent)

    def _caption(self, kind: str, text: str) -> str:
        self._captions[kind] += 1
        number = _field(f"SEQ {kind} \\* ARABIC", self._captions[kind])
        return self._styled(
            "caption", self._runs([Span(f"{kind} ")]) + number + self._runs([Span(f". {text}")]), _KEEP
        )

    def _grid(self, rows: Iterable[str], widths: Iterable[float], padding: float, kind: str = "") -> str:
        """``kind`` is "headed" or "plain" for a ruled table, and empty for one that only arranges."""
        style = f'<w:tblStyle w:val="{xml_text(self._paper.styles["report table"])}"/>' * bool(kind)
        margins = "".join(f'<w:{side} w:w="{twips(padding)}" w:type="dxa"/>' for side in ("left", "right"))
        columns = "".join(f'<w:gridCol w:w="{twips(width)}"/>' for width in widths)
        return (
            f'<w:tbl><w:tblPr>{style}<w:tblW w:w="{twips(self._paper.text_width)}" w:type="dxa"/>'
            f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar>'
            f'<w:tblLook w:val="{"0020" if kind == "headed" else "0000"}"/></w:tblPr>'
            f"<w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
        )

    def _cell(self, width: float, content: str, more: str = "") -> str:
        return f'<w:tc><w:tcPr><w:tcW w:w="{twips(width)}" w:type="dxa"/>{more}</w:tcPr>{content}</w:tc>'

    def _gap(self) -> str:
        """Word joins two tables that no paragraph parts."""
        return self._styled(None, "", '<w:spacing w:before="0" w:after="0" w:line="140" w:lineRule="exact"/>')

    def _table(self, table: Table, row_height: float = 0) -> str:
        if not table.rows:
            return ""
        fit = fit_columns(table, self._look.body, self._paper.text_width, CELL_SIZE, 8)
        rows = []
        for at, row in enumerate(
            (table.header, *table.rows) if table.header else table.rows, -bool(table.header)
        ):
            is_header, is_marked, is_last = at < 0, at == table.highlight, at == len(table.rows) - 1
            keep = _KEEP * (bool(table.note) if is_last else is_header or len(table.rows) <= _SHORT_TABLE)
            shading = (
                f'<w:shd w:val="clear" w:color="auto" w:fill="{self._look["tint"].digits}"/>' * is_marked
            )
            shading += '<w:vAlign w:val="bottom"/>' * is_header
            cells = []
            for column, (cell, width) in enumerate(zip(row, fit.widths, strict=True)):
                spans = (replace(span, bold=span.bold or is_marked) for span in spans_of(cell))
                tone = "muted" if is_header or not (table.header or column) else None
                runs = self._runs(spans, tone, fit.size if fit.size < CELL_SIZE else 0)
                align = '<w:jc w:val="right"/>' * (column >= table.text_columns)
                cells.append(self._cell(width, self._styled("report cell", runs, keep + align), shading))
            tall = f'<w:trHeight w:val="{twips(row_height)}"/>' * bool(row_height and not is_header)
            rows.append(
                f"<w:tr><w:trPr><w:cantSplit/>{tall}{'<w:tblHeader/>' * is_header}"
                f"</w:trPr>{''.join(cells)}</w:tr>"
            )
        grid = self._grid(rows, fit.widths, PADDING * fit.size, "headed" if table.header else "plain")
        return grid + (self.paragraph("report note", table.note) if table.note else self._gap())

    def _figures(self, block: KeyFigures) -> str:
        if not block.figures:
            return ""
        width = self._paper.text_width / len(block.figures)
        widest = max(self._look.body.width(each.value, 1, bold=True) for each in block.figures)
        size = int((width - 10) / max(widest, 1))
        cells = []
        for at, figure in enumerate(block.figures):
            value = self._runs([Span(figure.value)], None if at else "accent", size if size < 22 else 0)
            lines = self._runs(spans_of("\n".join(figure.lines)), "muted")
            cells.append(
                self._cell(width, self._styled("report figure", value) + self._styled("report cell", lines))
            )
        row = f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{''.join(cells)}</w:tr>"
        return self._grid([row], [width] * len(cells), 3) + self._gap()

    def _chart(self, chart: Chart) -> str:
        if not chart.panels:
            return ""
        owner = self._paper.file.part

        def new_part(pattern: str, content_type: str, content: bytes) -> Part:
            return Part(owner.package.next_partname(f"/word/{pattern}"), content_type, content, owner.package)

        columns = max(min(chart.columns, len(chart.panels)), 1)
        rows = [chart.panels[start : start + columns] for start in range(0, len(chart.panels), columns)]
        # A little short of the line, or the last panel of a row would wrap.
        width, size = (self._paper.text_width - 2) / columns, 9 if columns == 1 else 8
        lines = []
        for row in rows:
            height = max(
                chart.height_mm * MM / len(rows) + 12,
                *(height_for(each, self._look, width, size) for each in row),
            )
            height = min(height, 0.85 * self._paper.text_height)
            drawings = []
            for panel in row:
                frame = frame_for(panel, self._look, width, height, size)
                number = next(self._drawings)
                drawings.append(
                    '<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">'
                    f'<wp:extent cx="{emu(width)}" cy="{emu(height)}"/><wp:docPr id="{number}" '
                    f'name="Chart {number}" descr="{xml_text(description(chart, panel))}"/>'
                    f"{chart_graphic(owner, new_part, frame, self._look, self._date)}"
                    "</wp:inline></w:drawing></w:r>"
                )
            lines.append("".join(drawings))
        grid = self._styled("report chart", "<w:r><w:br/></w:r>".join(lines), "<w:keepLines/>")
        return self._caption("Figure", chart.caption) + grid
