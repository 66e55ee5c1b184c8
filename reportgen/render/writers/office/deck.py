"""A document as a PowerPoint deck."""

from itertools import count, groupby
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.package import Part
from pptx.oxml import parse_xml

from reportgen.document.blocks import Document, KeyFigures, Table
from reportgen.document.charts import Chart
from reportgen.render.charts.shapes import Box
from reportgen.render.writers.office.chart import chart_graphic, description
from reportgen.render.writers.office.frame import frame_for
from reportgen.render.writers.office.look import Font
from reportgen.render.writers.office.master import BODIES, TITLES, Master, box_of, master_for, placeholder
from reportgen.render.writers.office.package import NAMESPACES, declared, find, remove, saved
from reportgen.render.writers.office.slide_layout import (
    AFTER,
    LINE,
    Page,
    SlideRuler,
    indent_of,
    passage_size,
)
from reportgen.render.writers.office.slide_shapes import (
    graphic_frame,
    paragraph,
    run,
    table_graphic,
    text_shape,
)
from reportgen.render.writers.office.storyboard import storyboard
from reportgen.render.writers.passages import Passage, Span, footer_line, masthead, one_line
from reportgen.settings import Settings

# The margins that a placeholder usually keeps around its text.
_INSETS = (15, 8)
_FOOTER_SIZE, _SMALLEST_FOOTER = 10, 8
_PAGE_NUMBER = (
    '<a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"><a:rPr/><a:t>%d</a:t></a:fld>'
)


def to_pptx(document: Document, settings: Settings) -> bytes:
    master = master_for(settings)
    deck = _Deck(master, document, footer_line(document, settings))
    for scene in storyboard(document, masthead(document, settings)):
        for at, page in enumerate(deck.ruler.pages(scene.items)):
            deck.add(f"{scene.title} (continued)" if at else scene.title, page, scene.notes)
    _list_notes_master(master.presentation)
    return saved(master.presentation, document, settings)


def _list_notes_master(presentation: Any) -> None:
    """python-pptx adds the part without listing it, and Keynote then refuses the deck."""
    keys = [key for key, each in presentation.part.rels.items() if each.reltype.endswith("/notesMaster")]
    if keys and not find(presentation.element, "p:notesMasterIdLst"):
        entry = (
            f"<p:notesMasterIdLst {declared('p', 'r')}>"
            f'<p:notesMasterId r:id="{keys[0]}"/></p:notesMasterIdLst>'
        )
        find(presentation.element, "p:sldMasterIdLst")[0].addnext(parse_xml(entry))


def _fitting(text: str, font: Font, box: Box, largest: float, bold: bool) -> float:
    """The largest type at which the text fits a placeholder."""
    width, height = box.width - _INSETS[0], box.height - _INSETS[1]
    sizes = range(int(largest), 5, -1)
    return next((size for size in sizes if font.lines(text, size, width, bold) * size * LINE <= height), 5)


def _role(shape: Any) -> str:
    (element,) = find(shape._element, ".//p:ph")
    named = "".join(f' {key}="{value}"' for key, value in element.items() if key in ("type", "idx", "sz"))
    return f"<p:ph{named}/>"


class _Deck:
    def __init__(self, master: Master, document: Document, footer: str) -> None:
        self._master, self._look, self._date, self._footer = master, master.look, document.date, footer
        presentation, font = master.presentation, master.look.body
        scale = min(presentation.slide_height / 540, presentation.slide_width / 720) / 12700
        area = box_of(placeholder(master.with_body, BODIES))
        # The footer may say that the data is simulated, so it stands even where the layouts lack room.
        holders = [
            placeholder(each, (PP_PLACEHOLDER.FOOTER,)) for each in (master.with_body, master.without_body)
        ]
        self._footer_size = min(
            0 if each is None else _fitting(footer, font, box_of(each), _FOOTER_SIZE, False)
            for each in holders
        )
        self._footer_box = None
        if self._footer_size < _SMALLEST_FOOTER:
            self._footer_size = _SMALLEST_FOOTER + 1
            top = area.bottom - font.lines(footer, self._footer_size, area.width) * self._footer_size * LINE
            self._footer_box, area = area._replace(top=top), area._replace(bottom=top - 4)
        self.ruler = SlideRuler(master.look, area, scale)
        self._slide: Any = None
        self._numbers = count(2)

    def add(self, title: str, page: Page, notes: list[str]) -> None:
        has_words = any(isinstance(each.item, Passage) and each.item.role != "note" for each in page.placed)
        layout = self._master.with_body if has_words else self._master.without_body
        self._slide = self._master.presentation.slides.add_slide(layout)
        remove(self._slide._element, "//p:spTree/p:sp")
        self._title(title, placeholder(layout, TITLES))
        body = _role(placeholder(layout, BODIES)) if has_words else ""
        for is_text, group in groupby(page.placed, key=lambda each: isinstance(each.item, Passage)):
            placed = list(group)
            if is_text:
                passages = [each.item for each in placed if isinstance(each.item, Passage)]
                words = "".join(self._paragraph(each, page.size) for each in passages)
                role = body if any(each.role != "note" for each in passages) else ""
                body = "" if role else body
                self._text("Text", words, placed[0].box._replace(bottom=placed[-1].box.bottom), role)
            for each in placed:
                if isinstance(each.item, Table):
                    self._table(each.item, each.box, page.size, title)
                elif isinstance(each.item, Chart):
                    self._chart(each.item, each.box)
                elif isinstance(each.item, KeyFigures):
                    self._figures(each.item, each.box, page.size)
        self._margins(layout)
        if notes:
            self._notes(notes)

    def _append(self, shape: str) -> None:
        self._slide.shapes._spTree.append(parse_xml(shape))

    def _text(self, name: str, paragraphs: str, box: Box | None, role: str = "") -> None:
        self._append(text_shape(next(self._numbers), name, paragraphs, box, role))

    def _title(self, title: str, holder: Any) -> None:
        master, title = self._master, one_line(title)
        measured = title.upper() if master.title_in_capitals else title
        # Titles are sentences, so they start smaller than a template's usual few words.
        largest = min(master.title_size, 28 * self.ruler.scale)
        size = _fitting(measured, self._look.headings, box_of(holder), largest, True)
        self._text("Title", f"<a:p>{run(Span(title), size, None)}</a:p>", None, _role(holder))

    def _paragraph(self, passage: Passage, size: float) -> str:
        size, after = passage_size(passage, size), AFTER * size
        tone = {"note": "muted", "warning": "doubt"}.get(passage.role, "ink")
        runs = ""
        for span in passage.spans:
            link = span.link and self._slide.part.relate_to(span.link, f"{NAMESPACES['r']}/hyperlink", True)
            is_bold = passage.role in ("heading", "warning")
            runs += run(span, size, self._look[span.status or tone], is_bold, link) if span.text else ""
        if passage.role != "item":
            return paragraph(runs, after=after)
        bullet = '<a:buFont typeface="Arial"/><a:buChar char="•"/>'
        if passage.number is not None:
            bullet = f'<a:buAutoNum type="arabicPeriod" startAt="{min(max(passage.number, 1), 32767)}"/>'
        indent = indent_of(passage) * size
        return paragraph(runs, after=after, indent=indent, hang=indent / (passage.depth + 1), bullet=bullet)

    def _table(self, table: Table, box: Box, size: float, title: str) -> None:
        heights = self.ruler.row_heights(table, size)
        spare = max(box.height - AFTER * size - sum(heights), 0) / len(heights)
        heights = [height + spare for height in heights]
        graphic = table_graphic(table, self.ruler.columns(table, size), heights, self._look)
        box = box._replace(bottom=box.top + sum(heights))
        self._append(graphic_frame(next(self._numbers), "Table", f"Table: {title}", box, graphic))

    def _figures(self, block: KeyFigures, box: Box, size: float) -> None:
        look, width = self._look, box.width / len(block.figures)
        value, meaning = self.ruler.figure_sizes(block, size)
        for at, figure in enumerate(block.figures):
            words = paragraph(
                run(Span(figure.value), value, look["ink" if at else "accent"], bold=True), after=size / 5
            )
            words += "".join(paragraph(run(Span(line), meaning, look["muted"])) for line in figure.lines)
            left = box.left + at * width
            self._text("Figure", words, Box(left, box.top + size / 3, left + width - size, box.bottom))

    def _chart(self, chart: Chart, box: Box) -> None:
        package = self._slide.part.package

        def new_part(pattern: str, content_type: str, content: bytes) -> Part:
            return Part(package.next_partname(f"/ppt/{pattern}"), content_type, package, content)

        width, height = box.width / chart.columns, box.height / -(-len(chart.panels) // chart.columns)
        size = round(self.ruler.scale * (14 if len(chart.panels) == 1 else 12 if height > 200 else 10))
        for at, panel in enumerate(chart.panels):
            left, top = box.left + at % chart.columns * width, box.top + at // chart.columns * height
            frame = frame_for(panel, self._look, width, height, size)
            graphic = chart_graphic(self._slide.part, new_part, frame, self._look, self._date)
            cell = Box(left, top, left + width, top + height)
            self._append(
                graphic_frame(next(self._numbers), "Chart", description(chart, panel), cell, graphic)
            )

    def _margins(self, layout: Any) -> None:
        if self._footer_box:
            words = paragraph(run(Span(self._footer), self._footer_size, self._look["muted"]))
            self._text("Footer", words, self._footer_box)
        else:
            words = f"<a:p>{run(Span(self._footer), self._footer_size, None)}</a:p>"
            self._text("Footer", words, None, _role(placeholder(layout, (PP_PLACEHOLDER.FOOTER,))))
        if (holder := placeholder(layout, (PP_PLACEHOLDER.SLIDE_NUMBER,))) is not None:
            field = _PAGE_NUMBER % len(self._master.presentation.slides)
            self._text("Slide number", f"<a:p>{field}</a:p>", None, _role(holder))

    def _notes(self, notes: list[str]) -> None:
        page = self._slide.notes_slide
        if page.notes_text_frame is None:
            # The template's notes page has no place for them.
            shape = text_shape(99, "Notes", "<a:p/>", Box(54, 342, 486, 666), '<p:ph type="body" idx="1"/>')
            page.shapes._spTree.append(parse_xml(shape))
        page.notes_text_frame.text = "\n".join(map(one_line, notes))
