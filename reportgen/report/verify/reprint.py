"""Compares a report's pages with a fresh render of the same report.

Proofreading must know how WeasyPrint draws, and odd text or a new WeasyPrint can defeat it. Pages that draw
exactly what a reprint draws need no such knowledge.
"""

from reportgen.document.blocks import Document
from reportgen.errors import InputError
from reportgen.render.writers.pdf import to_pdf
from reportgen.report.stored_pdf import is_same, reading
from reportgen.report.verify.content import PageContent, bounds, box_of, holds
from reportgen.report.verify.pages import stray_annotations
from reportgen.settings import Settings

# All that decides what a page shows, beside its annotations.
_DRAWING = ("/Contents", "/Resources", "/MediaBox", "/CropBox", "/Rotate", "/UserUnit", "/Group")


def faults_beside_reprint(
    content: bytes, name: str, document: Document, settings: Settings
) -> list[str] | None:
    """Compare the PDF with a fresh render, and return the annotations that should not be there.

    Returns None if the pages differ from the fresh render, or if none can be made on this machine.
    """
    # A render would open files named by the report, and verify opens only files that its user names.
    if settings.templates is not None or settings.branding.logo is not None:
        return None
    try:
        again = to_pdf(document, settings, archival=True)
    except InputError:
        return None
    with reading(content, name) as pdf, reading(again, name) as reprint:
        if len(pdf.pages) != len(reprint.pages) or "/OCProperties" in pdf.root_object:
            return None
        faults: list[str] = []
        compared: set[tuple[int, int]] = set()
        for number, (page, twin) in enumerate(zip(pdf.pages, reprint.pages, strict=True), 1):
            if not all(is_same(page.get(key), twin.get(key), compared) for key in _DRAWING):
                return None
            notes, own = ([each.get_object() for each in side.annotations or ()] for side in (page, twin))
            fields = [box_of(each["/Rect"]) for each in own if each["/Subtype"] == "/Widget"]
            signing = [bounds((end for box in fields for end in (box[:2], box[2:])), 3)] if fields else []
            # The text is needed only to see what an annotation outside the sign-off block covers.
            is_outside = any(not any(holds(box, box_of(each["/Rect"])) for box in signing) for each in notes)
            glyphs = PageContent(page, number, {}, bundled=False).glyphs if is_outside else []
            faults += stray_annotations(number, notes, signing, glyphs)
    return faults
