"""Markup as PDF pages: all that needs WeasyPrint. Values in and out are plain, so any process can do it."""

import datetime
import struct
from typing import Any

import pydyf

from reportgen.document.blocks import fields_beside
from reportgen.render.fonts.typeface import data_uri
from reportgen.render.pango import data_only, load_weasyprint, refused_fetch

_SRGB = "--srgb"


def warm_up() -> None:
    """Load what the first document would otherwise wait for."""
    load_weasyprint().HTML(string="a").write_pdf()


def check_engine(archival: bool) -> None:
    load_weasyprint(archival)


def print_pages(
    markup: str, anchor: str, date: datetime.date, attachments: dict[str, bytes], archival: bool
) -> tuple[bytes, int]:
    """The PDF, and the number of pages that the element with the id ``anchor`` runs over."""
    weasyprint = load_weasyprint(archival)
    midnight = datetime.datetime.combine(date, datetime.time(), datetime.UTC)
    dated = {"created": midnight, "modified": midnight}
    options = {
        "pdf_tags": True,
        "pdf_forms": True,
        "pdf_variant": "pdf/a-3a" if archival else None,
        "output_intent": _SRGB if archival else None,
        "attachments": [
            weasyprint.Attachment(string=content, name=name, description=name, relationship="Data", **dated)
            for name, content in attachments.items()
        ],
    }
    try:
        page = weasyprint.HTML(
            string=markup + (_colour_profile() if archival else ""), url_fetcher=data_only()
        )
        pages = page.render(**options)
        content = bytes(pages.write_pdf(finisher=_finish_fields, **options))
    except weasyprint.urls.FatalURLFetchingError as error:
        raise refused_fetch(error) from None
    return content, sum(anchor in sheet.anchors for sheet in pages.pages)


def _colour_profile() -> str:
    """A style element with PDF/A's output intent. WeasyPrint's own sRGB profile leaves a file open."""
    from PIL import ImageCms

    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    # These bytes of an ICC header say when it was made, which would change the PDF on every run.
    profile[24:36] = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)
    source = data_uri("application/vnd.iccprofile", bytes(profile))
    return f"<style>@color-profile {_SRGB} {{ src: url({source}); components: r, g, b }}</style>"


def _finish_fields(_: Any, pdf: Any) -> None:
    """A WeasyPrint finisher.

    PDF/A needs an appearance stream for each form field, so each gets a blank one. HTML has no input for
    a signature, so the sign-off's are made from text fields.
    """
    form = pdf.catalog.get("AcroForm")
    if form is None:
        return
    form.pop("NeedAppearances", None)
    objects = [each for each in pdf.objects if isinstance(each, dict)]
    for tag in objects:
        # pyHanko lets a field be filled after a signature only if its tag names it without an array.
        if tag.get("S") == "/Form" and len(tag["K"]) == 1:
            tag["K"] = tag["K"][0]
    for field in (each for each in objects if each.get("Subtype") == "/Widget"):
        if "T" in field and fields_beside(field["T"].string):
            _make_signable(field)
        if "AP" not in field:
            left, top, right, bottom = field["Rect"]
            box = pydyf.Array((0, 0, abs(right - left), abs(top - bottom)))
            blank = pydyf.Stream(extra={"Type": "/XObject", "Subtype": "/Form", "BBox": box})
            pdf.add_object(blank)
            field["AP"] = pydyf.Dictionary({"N": blank.reference})


def _make_signable(field: Any) -> None:
    """Turn a text field into a signature field.

    It does not lock its row, since pyHanko takes any later signature for a change to a locked field that has
    an appearance stream. ``verify`` checks the row.
    """
    left, top, right, bottom = field["Rect"]
    field.update(FT="/Sig", Rect=pydyf.Array((left, bottom, right, top)))
    for key in ("V", "DA"):
        field.pop(key, None)
