"""The XML of what stands on a slide: runs of text, text boxes, tables and frames."""

from collections.abc import Sequence

from reportgen.document.blocks import Table
from reportgen.render.charts.shapes import Box
from reportgen.render.writers.office.columns import PADDING, Columns
from reportgen.render.writers.office.look import Colour, Look
from reportgen.render.writers.office.package import declared, emu, xml_text
from reportgen.render.writers.office.slide_layout import CELL_PADDING
from reportgen.render.writers.passages import Span, spans_of

# Office's "No Style, No Grid".
_PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_NAMES = declared("a", "p", "r")


def _extent(box: Box) -> str:
    return (
        f'<a:off x="{emu(box.left)}" y="{emu(box.top)}"/>'
        f'<a:ext cx="{emu(box.width)}" cy="{emu(box.height)}"/>'
    )


def geometry(box: Box) -> str:
    return f'<a:xfrm>{_extent(box)}</a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'


def run(span: Span, size: float, colour: Colour | None, bold: bool = False, link: str | None = None) -> str:
    """``link`` is the id of a relationship. Without a colour, the run takes its placeholder's."""
    style = ' b="1"' * (bold or span.bold) + ' i="1"' * span.italic + ' strike="sngStrike"' * span.struck
    inner = (colour.fill() if colour else "") + '<a:latin typeface="Courier New"/>' * span.code
    inner += f'<a:hlinkClick r:id="{link}"/>' if link else ""
    properties = f'<a:rPr lang="en-GB" sz="{round(size * 100)}"{style}>{inner}</a:rPr>'
    lines = (f"<a:r>{properties}<a:t>{xml_text(line)}</a:t></a:r>" for line in span.text.split("\n"))
    return f"<a:br>{properties}</a:br>".join(lines)


def paragraph(
    runs: str,
    *,
    after: float = 0,
    indent: float = 0,
    hang: float = 0,
    bullet: str = "<a:buNone/>",
    align: str = "l",
) -> str:
    """The spacing is spelt out, since the slide was measured with it."""
    return (
        f'<a:p><a:pPr marL="{emu(indent)}" indent="{-emu(hang)}" algn="{align}">'
        '<a:lnSpc><a:spcPct val="100000"/></a:lnSpc><a:spcBef><a:spcPts val="0"/></a:spcBef>'
        f'<a:spcAft><a:spcPts val="{round(after * 100)}"/></a:spcAft>{bullet}</a:pPr>{runs}</a:p>'
    )


def text_shape(number: int, name: str, paragraphs: str, box: Box | None, role: str = "") -> str:
    """``role`` is a placeholder's ``p:ph`` element. Without a box, the placeholder keeps the layout's."""
    body = (
        '<a:bodyPr wrap="square" lIns="0" tIns="0" rIns="0" bIns="0" anchor="t"><a:normAutofit/></a:bodyPr>'
    )
    kind = '<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>' if role else '<p:cNvSpPr txBox="1"/>'
    return (
        f"<p:sp {_NAMES}><p:nvSpPr>"
        f'<p:cNvPr id="{number}" name="{name} {number}"/>{kind}<p:nvPr>{role}</p:nvPr>'
        f"</p:nvSpPr><p:spPr>{geometry(box) if box else ''}</p:spPr>"
        f"<p:txBody>{body if box else '<a:bodyPr/>'}{paragraphs}</p:txBody></p:sp>"
    )


def graphic_frame(number: int, name: str, alt: str, box: Box, graphic: str) -> str:
    return (
        f'<p:graphicFrame {_NAMES}><p:nvGraphicFramePr><p:cNvPr id="{number}" name="{name} {number}" '
        f'descr="{xml_text(alt)}"/><p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr>'
        f"<p:xfrm>{_extent(box)}</p:xfrm>{graphic}</p:graphicFrame>"
    )


def table_graphic(table: Table, fit: Columns, heights: Sequence[float], look: Look) -> str:
    side, above = emu(PADDING * fit.size), emu(CELL_PADDING * fit.size)
    rows: list[str] = []
    lines = (table.header, *table.rows) if table.header else table.rows
    for at, (row, height) in enumerate(zip(lines, heights, strict=True), -bool(table.header)):
        is_header, is_marked = at < 0, at >= 0 and at == table.highlight
        borders = "".join(f'<a:{edge} w="0"><a:noFill/></a:{edge}>' for edge in ("lnL", "lnR"))
        for edge, is_firm in (("lnT", at == 0 and table.header), ("lnB", is_header)):
            colour = (
                "<a:noFill/>" if edge == "lnT" and not rows else look["muted" if is_firm else "rule"].fill()
            )
            borders += f'<a:{edge} w="9525">{colour}</a:{edge}>'
        cells = []
        for column, cell in enumerate(row):
            tone = "muted" if is_header or not (table.header or column) else "ink"
            runs = "".join(
                run(span, fit.size, look[span.status or tone], is_marked) for span in spans_of(cell)
            )
            runs += f'<a:endParaRPr sz="{round(fit.size * 100)}"/>'
            words = paragraph(runs, align="l" if column < table.text_columns else "r")
            cells.append(
                f'<a:tc><a:txBody><a:bodyPr/>{words}</a:txBody><a:tcPr marL="{side}" marR="{side}" '
                f'marT="{above}" marB="{above}" anchor="{"b" if is_header else "ctr"}">{borders}'
                f"{look['tint'].fill() if is_marked else '<a:noFill/>'}</a:tcPr></a:tc>"
            )
        rows.append(f'<a:tr h="{emu(height)}">{"".join(cells)}</a:tr>')
    grid = "".join(f'<a:gridCol w="{emu(width)}"/>' for width in fit.widths)
    return (
        '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl>'
        f'<a:tblPr firstRow="{bool(table.header):d}">'
        f"<a:tableStyleId>{_PLAIN_TABLE}</a:tableStyleId></a:tblPr>"
        f"<a:tblGrid>{grid}</a:tblGrid>{''.join(rows)}</a:tbl></a:graphicData></a:graphic>"
    )
