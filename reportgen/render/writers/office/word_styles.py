"""An empty Word document, from the user's template or the brand, with every style that a report uses."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from docx import Document
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.parts.numbering import NumberingPart
from docx.shared import Pt
from lxml import etree

from reportgen.render.theme import BOTTOM_MARGIN, MM, TEXT_WIDTH, TOP_MARGIN, WHITE, Theme, theme_for
from reportgen.render.writers.office.look import (
    Colour,
    Look,
    apply_brand,
    font_named,
    palette,
    theme_colours,
    theme_font,
    theme_of,
)
from reportgen.render.writers.office.package import (
    NAMESPACES,
    declared,
    drop_related,
    find,
    open_template,
    related,
    remove,
    template_error,
    template_for,
)
from reportgen.settings import Settings

W = declared("w")
CELL_SIZE = 9
_NARROWEST = 110 * MM
_THEME_COLOURS = {"tx1": "text1", "bg1": "background1", "accent1": "accent1", "accent2": "accent2"}
_HEADING_FONT = '<w:rFonts w:asciiTheme="majorHAnsi" w:hAnsiTheme="majorHAnsi"/>'


@dataclass(frozen=True)
class Stationery:
    file: Any
    look: Look
    # Each style's id, by its name. A template in another language has other ids.
    styles: dict[str, str]
    text_width: float
    text_height: float
    # The id of the numbering that draws bullets.
    bullets: int
    is_template: bool


def twips(points: float) -> int:
    return round(20 * points)


def word_colour(colour: Colour) -> str:
    themed = f' w:themeColor="{_THEME_COLOURS[colour.name]}"' if colour.name in _THEME_COLOURS else ""
    return f'<w:color w:val="{colour.digits}"{themed}/>'


def stationery_for(settings: Settings) -> Stationery:
    theme, path = theme_for(settings), template_for(settings, (".docx", ".dotx"))
    file = open_template(path, Document, "Word") if path else _standard(theme, settings.branding.font)
    _empty(file)
    page: Any = file.sections[-1]
    if not (page.page_width and page.page_height) or None in (page.left_margin, page.right_margin):
        _set_page(page, theme)
    width = (page.page_width - page.left_margin - page.right_margin - (page.gutter or 0)) / 12700
    if width < _NARROWEST or find(page._sectPr, "w:cols[@w:num > 1]"):
        raise template_error(
            path, "has no room for tables and charts. Give it one column, 11 cm wide or more."
        )
    look = _look(file, theme)
    height = (page.page_height - abs(page.top_margin or 0) - abs(page.bottom_margin or 0)) / 12700
    return Stationery(
        file, look, _add_styles(file, look), width, height, _add_bullets(file), path is not None
    )


def _standard(theme: Theme, font: str | None) -> Any:
    file: Any = Document()
    apply_brand(file.part, theme, font)
    remove(file.styles.element, "w:style[not(@w:default)]")
    drop_related(file.part.rels, "numbering", "customXml")
    remove(file.settings.element, "w:zoom | w:savePreviewPicture | w:compat/*")
    # Without this, Word opens the file in its compatibility mode.
    mode = 'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"'
    find(file.settings.element, "w:compat")[0].append(parse_xml(f"<w:compatSetting {W} {mode}/>"))
    normal = file.styles["Normal"]
    normal.font.size = Pt(10)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(6), 1.0
    _set_page(file.sections[0], theme)
    return file


def _set_page(page: Any, theme: Theme) -> None:
    page.page_width = Pt(TEXT_WIDTH + 2 * theme.side_margin)
    page.page_height = Pt(theme.text_height + TOP_MARGIN + BOTTOM_MARGIN)
    page.left_margin = page.right_margin = Pt(theme.side_margin)
    page.top_margin, page.bottom_margin = Pt(TOP_MARGIN), Pt(BOTTOM_MARGIN)
    page.header_distance = page.footer_distance = Pt(9 * MM)


def _empty(file: Any) -> None:
    """Take out the template's own text. Its last section's page, headers and footers stay."""
    body = file.element.body
    last = body.get_or_add_sectPr()
    # A section without a header of its own uses the one before it.
    for earlier in reversed(find(body, "w:p/w:pPr/w:sectPr/*[@r:id and @w:type]")):
        kind = find(earlier, "@w:type")[0]
        if not any(each.tag == earlier.tag for each in find(last, f"*[@w:type = '{kind}']")):
            last.insert(0, deepcopy(earlier))
    remove(body, "*[not(self::w:sectPr)]")
    # Word 2010's second copy of the styles, which would lack those that are added.
    drop_related(file.part.rels, "stylesWithEffects")
    used = set(find(file.element, "//@r:id"))
    for key, each in list(file.part.rels.items()):
        kind = each.reltype.rpartition("/")[2]
        is_content = kind in (
            "image",
            "chart",
            "hyperlink",
            "header",
            "footer",
            "oleObject",
            "package",
            "people",
        )
        if key not in used and (is_content or kind.startswith(("comments", "diagram"))):
            file.part.rels.pop(key)
    for notes in filter(None, (related(file.part, "footnotes"), related(file.part, "endnotes"))):
        root = parse_xml(notes.blob)
        # Those with a type are the separators, which the settings refer to.
        remove(root, "*[not(@w:type)]")
        notes._blob = etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def _look(file: Any, theme: Theme) -> Look:
    root = theme_of(file.part)
    page = find(file.element, "w:background/@w:color[. != 'auto']")
    background = Colour(f"#{page[0].lower()}" if page else WHITE)
    named = [
        *find(file.styles.element, "w:style[@w:default and @w:type = 'paragraph']/w:rPr/w:rFonts/@w:ascii"),
        *find(file.styles.element, "w:docDefaults//w:rFonts/@w:ascii"),
    ]
    font = font_named(named[0] if named else theme_font(root, "minor"), theme)
    return Look(theme, palette(theme_colours(root), background, theme), font, font)


def _add_styles(file: Any, look: Look) -> dict[str, str]:
    """Word stores only the styles that a file has used, so any that the template lacks is added."""
    root = file.styles.element
    ids = {
        find(each, "w:name/@w:val")[0].lower(): find(each, "@w:styleId")[0]
        for each in find(root, "w:style[w:name and @w:styleId]")
    }
    based = "".join(f'<w:basedOn w:val="{ids[name]}"/>' for name in ids if name == "normal")
    for name, definition in _styles(look):
        if name.lower() not in ids:
            key = name.title().replace(" ", "")
            ids[name.lower()] = key = key + "Added" * (key in ids.values())
            kind, opening = ("table", "") if name == "Report Table" else ("paragraph", based + "<w:qFormat/>")
            own = ' w:customStyle="1"' * name.startswith("Report")
            root.append(
                parse_xml(
                    f'<w:style {W} w:type="{kind}"{own} w:styleId="{key}"><w:name w:val="{name}"/>'
                    f"{opening}{definition}</w:style>"
                )
            )
    return ids


def _styles(look: Look) -> Iterator[tuple[str, str]]:
    def style(
        size: float,
        tone: str,
        before: float,
        after: float,
        *,
        first: str = "",
        last: str = "",
        font: str = "",
    ) -> str:
        spacing = (
            f'<w:spacing w:before="{twips(before)}" w:after="{twips(after)}" w:line="240" w:lineRule="auto"/>'
        )
        sized = f'<w:sz w:val="{round(2 * size)}"/>' if size else ""
        return f"<w:pPr>{first}{spacing}{last}</w:pPr><w:rPr>{font}{word_colour(look[tone])}{sized}</w:rPr>"

    def barred(tone: str) -> str:
        return (
            f'<w:pBdr><w:left w:val="single" w:sz="18" w:space="8" w:color="{look[tone].digits}"/></w:pBdr>'
        )

    keep, left, inset = "<w:keepNext/><w:keepLines/>", '<w:jc w:val="left"/>', '<w:ind w:left="200"/>'
    bold = _HEADING_FONT + "<w:b/>"
    yield "Title", style(18, "ink", 2, 4, first=keep, font=bold)
    yield "Subtitle", style(10, "muted", 0, 8)
    for level, (size, before) in enumerate(((13, 12), (11, 8))):
        outline = f'<w:outlineLvl w:val="{level}"/>'
        yield f"heading {level + 1}", style(size, "ink", before, 4, first=keep, last=outline, font=bold)
    yield "caption", style(9, "muted", 4, 3, first=keep)
    yield "footer", style(8, "muted", 0, 0)
    yield "List Bullet", '<w:pPr><w:spacing w:after="50"/></w:pPr>'
    yield "Report Note", style(8.5, "muted", 3, 6)
    yield "Report Warning", style(0, "ink", 4, 8, first=barred("doubt"), last=inset)
    yield "Report Commentary", style(0, "ink", 2, 6, first=barred("accent"), last=inset)
    yield "Report Figure", style(22, "ink", 4, 0, first=keep, last=left, font="<w:b/>")
    yield "Report Cell", style(CELL_SIZE, "ink", 1.5, 1.5, last='<w:ind w:firstLine="0"/>' + left)
    yield "Report Chart", style(0, "ink", 0, 2, last='<w:ind w:left="0" w:firstLine="0"/>' + left)
    rule = f'w:val="single" w:sz="4" w:space="0" w:color="{look["rule"].digits}"'
    yield (
        "Report Table",
        (
            f"<w:tblPr><w:tblBorders><w:bottom {rule}/><w:insideH {rule}/></w:tblBorders></w:tblPr>"
            '<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>'
            '<w:bottom w:val="single" w:sz="6" w:space="0" '
            f'w:color="{look["muted"].digits}"/></w:tcBorders></w:tcPr></w:tblStylePr>'
        ),
    )


def _add_bullets(file: Any) -> int:
    part = related(file.part, "numbering")
    if part is None:
        kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.numbering+xml"
        part = NumberingPart(
            PackURI("/word/numbering.xml"), kind, parse_xml(f"<w:numbering {W}/>"), file.part.package
        )
        file.part.relate_to(part, f"{NAMESPACES['r']}/numbering")
    root = part.element
    number = 1 + max(map(int, find(root, "w:abstractNum/@w:abstractNumId")), default=0)
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="•"/>'
        f'<w:pPr><w:ind w:left="{280 * (level + 1)}" w:hanging="280"/></w:pPr></w:lvl>'
        for level in range(9)
    )
    definition = parse_xml(f'<w:abstractNum {W} w:abstractNumId="{number}">{levels}</w:abstractNum>')
    root.insert(len(find(root, "w:numPicBullet | w:abstractNum")), definition)
    return int(root.add_num(number).numId)
