"""The printed pages, checked: their text is the report's, and nothing hides it or stands beside it."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.render.theme import BOTTOM_MARGIN, TEXT_WIDTH, TOP_MARGIN
from reportgen.report.stored_pdf import reading
from reportgen.report.verify.content import Box, Glyph, PageContent, Paint, box_of, holds, overlap
from reportgen.report.verify.expected import BULLET, ExpectedText, is_shaped, letters
from reportgen.report.verify.fonts import PdfFont
from reportgen.report.verify.text import Proofreading, spelt

MOST_PAGES = 200
# In points, and as a difference in shade.
_SMALLEST_TYPE, _LEAST_CONTRAST = 3, 0.2
# Rules are thinner than this, and tints lighter.
_THICKEST_RULE, _DARKEST_TINT = 3, 0.85


@dataclass(frozen=True)
class Reading:
    faults: tuple[str, ...]
    pages: int
    # What cannot be recomputed: text that templates or a logo add, charts in another font, joined letters.
    added: tuple[str, ...] = ()
    charts: str = ""
    shaped: str = ""

    def own_text(self) -> dict[str, Any]:
        return {"pages": self.pages, "added": list(self.added), "charts": self.charts, "shaped": self.shaped}


def read_back(content: bytes, name: str, expected: ExpectedText) -> Reading:
    try:
        return _read(content, name, expected)
    except InputError as error:
        return Reading((str(error),), 0)


def _read(content: bytes, name: str, expected: ExpectedText) -> Reading:
    with reading(content, name) as pdf:
        if len(pdf.pages) > MOST_PAGES:
            return Reading((f"The file has {len(pdf.pages):,} pages, and the limit is {MOST_PAGES}.",), 0)
        fonts: dict[int, PdfFont] = {}
        exact = expected.bundled_font and not expected.templated
        pages = [PageContent(page, number, fonts, exact) for number, page in enumerate(pdf.pages, 1)]
        notes = [[each.get_object() for each in page.annotations or ()] for page in pdf.pages]
        logo = _take_logo(pages[0]) if expected.has_logo and not expected.templated else []
        faults = ["The file has layers, which can hide text."] if "/OCProperties" in pdf.root_object else []
        numbering, body = Counter(expected.numbering), []
        for page in pages:
            text, fault = _body(page, len(pages), expected, numbering)
            body += text
            faults += filter(None, [fault])
        proof = Proofreading(body, expected)
        if proof.fault:
            # One extra or missing page changes every footer, so only one such fault is reported.
            return Reading((*faults[:1], proof.fault), len(pages))
        for page, annotations in zip(pages, notes, strict=True):
            faults += _forged(page)
            faults += _hidden(page, proof, expected)
            faults += _drawings(page, proof, expected)
            faults += stray_annotations(
                page.number,
                annotations,
                _stretches(page, proof, "sign_off"),
                page.glyphs,
                expected.templated,
            )
    charts = "".join(
        each.text for passage, glyphs in proof.found if passage.kind == "chart" for each in glyphs
    )
    return Reading(
        tuple(dict.fromkeys(faults)),
        len(pages),
        (*filter(None, [spelt(logo)]), *proof.added),
        "" if expected.bundled_font else charts,
        "".join(filter(is_shaped, "".join(each.text for page in pages for each in page.glyphs))),
    )


def _logo_box(page: PageContent) -> Box:
    right, top = (page.paper[2] + TEXT_WIDTH) / 2, page.paper[3] - TOP_MARGIN
    return (right - 152, top - 32, right + 2, top + 2)


def _take_logo(page: PageContent) -> list[Glyph]:
    """Set aside the glyphs of the logo, since an SVG logo may contain text."""
    box = _logo_box(page)
    logo = [each for each in page.glyphs if each.frame is not None and holds(box, each.frame)]
    page.glyphs = [each for each in page.glyphs if each.frame is None or not holds(box, each.frame)]
    return logo


def _body(
    page: PageContent, pages: int, expected: ExpectedText, numbering: Counter[str]
) -> tuple[list[Glyph], str | None]:
    """The glyphs inside the margins, and what is wrong with the rest. Templates may move the margins."""
    body, fault = page.glyphs, None
    if not expected.templated:
        low, high = BOTTOM_MARGIN - 2, page.paper[3] - TOP_MARGIN + 2
        body = [each for each in page.glyphs if low < each.y < high]
        margins = spelt([each for each in page.glyphs if not low < each.y < high])
        wanted = f"{expected.confidentiality} {expected.footer} Page {page.number} of {pages}".strip()
        in_any_order = any(map(is_shaped, wanted)) and Counter(
            filter(str.isalnum, letters(margins))
        ) == Counter(filter(str.isalnum, letters(wanted)))
        if letters(margins) != letters(wanted) and not in_any_order:
            fault = f"The margins of page {page.number} print “{margins[:300]}” instead of “{wanted}”."
    runs: dict[int, str] = {}
    for each in body:
        runs[each.order] = runs.get(each.order, "") + each.text
    markers = set()
    for order, text in reversed(runs.items()):
        if text.endswith(" ") and numbering[text.strip()] > 0:
            numbering[text.strip()] -= 1
            markers.add(order)
    if not any(each.text.strip() for each in body):
        fault = f"Page {page.number} of {pages} is blank: a page was added."
    return [each for each in body if each.order not in markers], fault


def _forged(page: PageContent) -> Iterator[str]:
    if (at := next((at for at, each in enumerate(page.glyphs) if each.forged), None)) is not None:
        yield f"On page {page.number}, a letter is drawn as another at “{spelt(page.glyphs[at : at + 40])}”."


def _hidden(page: PageContent, proof: Proofreading, expected: ExpectedText) -> Iterator[str]:
    """Report text that is invisible or covered. In a chart, labels may touch lines and each other."""
    found = [
        (passage, each) for passage, glyphs in proof.found for each in glyphs if each.page == page.number
    ]
    glyphs = (
        [each for _, each in found]
        if expected.templated
        else [each for each in page.glyphs if letters(each.text)]
    )
    in_chart = {each.order for passage, each in found if passage.kind == "chart"}
    in_commentary = {each.order for passage, each in found if passage.kind == "markdown"}
    paints = [each for each in page.paints if not (expected.templated and each.may_be_hollow)]
    paints += (Paint(sys.maxsize, each.core, None, 1) for each in page.glyphs if each.text == BULLET)
    boxes = np.array([each.box for each in paints]).reshape(-1, 4)
    for at, glyph in enumerate(glyphs):
        left, bottom, right, top = glyph.core
        near = (boxes[:, 0] < right) & (boxes[:, 2] > left) & (boxes[:, 1] < top) & (boxes[:, 3] > bottom)
        touching = [paints[index] for index in np.flatnonzero(near)]
        if glyph.order in in_chart:
            touching = [each for each in touching if each.opacity > 0.75 and each.order > glyph.order]
            touching = [each for each in touching if holds(each.box, glyph.core)]
        if expected.strikes_out and glyph.order in in_commentary:
            touching = [each for each in touching if each.box[3] - each.box[1] > 0.1 * glyph.size]
        if not _shows(glyph, touching, expected):
            yield f"On page {page.number}, text is hidden or covered at “{spelt(glyphs[at : at + 40])}”."
            return


def _shows(glyph: Glyph, touching: Sequence[Paint], expected: ExpectedText) -> bool:
    if glyph.shade is None or glyph.size < _SMALLEST_TYPE:
        return False
    behind = 1.0
    for paint in touching:
        if paint.order > glyph.order or paint.shade is None:
            return paint.order < glyph.order and expected.templated
        behind += (paint.shade - behind) * paint.opacity
    return abs(behind - glyph.shade) >= _LEAST_CONTRAST


def _stretches(page: PageContent, proof: Proofreading, kind: str) -> list[Box]:
    """The parts of a page that charts, or the sign-off, take up: between the text before and after."""
    boxes, top, inside = [], page.paper[3], False
    for passage, glyphs in proof.found:
        here = [each.y for each in glyphs if each.page == page.number]
        if here and passage.kind == kind:
            inside = True
        elif here:
            boxes += [(page.paper[0], max(here), page.paper[2], top)] * inside
            top, inside = min(here), False
    return boxes + [(page.paper[0], BOTTOM_MARGIN / 2, page.paper[2], top)] * inside


def _drawings(page: PageContent, proof: Proofreading, expected: ExpectedText) -> Iterator[str]:
    """Words can be added as a picture or as outlines, so outside charts there may be only rules and tints."""
    if expected.templated:
        return
    charts = _stretches(page, proof, "chart")
    free = [
        *_stretches(page, proof, "sign_off"),
        *[_logo_box(page)] * (expected.has_logo and page.number == 1),
    ]
    for paint in page.paints:
        left, bottom, right, top = paint.box
        plain = paint.shade is not None and (
            paint.shade >= _DARKEST_TINT
            or min(right - left, top - bottom) < _THICKEST_RULE
            or any(holds(each, paint.box) for each in charts)
        )
        # Emoji are drawn as pictures.
        emoji = any(
            overlap(each.core, paint.box)
            for each in page.glyphs
            if not plain and is_shaped(each.text[:1] or " ")
        )
        if not (plain or emoji or any(holds(each, paint.box) for each in free)):
            yield f"Page {page.number} has a picture or a drawing that is no part of the report."
            return


def stray_annotations(
    page: int, annotations: list[Any], signing: list[Box], glyphs: Sequence[Glyph], templated: bool = False
) -> Iterator[str]:
    """Describe each annotation that covers text or lies outside the sign-off block.

    A digital signature that covers no text is allowed anywhere.
    """
    for note in annotations:
        kind, box = str(note.get("/Subtype", "/unknown"))[1:40], box_of(note["/Rect"])
        border = note["/BS"].get("/W", 1) if "/BS" in note else note.get("/Border", (0, 0, 1))[2]
        if "/AP" not in note and (kind == "Popup" or (kind == "Link" and not border)):
            continue
        covered = [each for each in glyphs if each.text.strip() and overlap(box, each.core)]
        field = note.get("/FT") or (note["/Parent"].get("/FT") if "/Parent" in note else None)
        if covered:
            yield f"On page {page}, an annotation ({kind}) covers “{spelt(covered[:60])}”."
        elif not (
            any(holds(each, box) for each in signing) or (kind == "Widget" and (field == "/Sig" or templated))
        ):
            yield f"Page {page} has an annotation ({kind}) outside the sign-off block."
