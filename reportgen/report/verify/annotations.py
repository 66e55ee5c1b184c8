"""What was added over a page: form fields, signatures, comments and stamps."""

from collections.abc import Iterator, Sequence
from typing import Any

from reportgen.report.verify.marks import Box, Glyph, box_of, holds, overlap
from reportgen.report.verify.text import spelt


def stray_annotations(
    page: int, annotations: list[Any], signing: list[Box], glyphs: Sequence[Glyph], templated: bool = False
) -> Iterator[str]:
    """Anything may stand in the sign-off block, and a digital signature wherever it covers nothing."""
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
