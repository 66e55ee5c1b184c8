"""A document as a PDF, set by WeasyPrint from the same templates as the HTML."""

import datetime
import struct
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from types import MappingProxyType
from typing import Any

import pydyf

from reportgen.document.blocks import Document, fields_beside
from reportgen.errors import InputError
from reportgen.render.fonts.typeface import characters_of, data_uri
from reportgen.render.pango import load_weasyprint
from reportgen.render.stylesheet import warn_of_ignored_rules
from reportgen.render.templating import slug
from reportgen.render.theme import theme_for
from reportgen.render.writers.html import fill_page
from reportgen.render.writers.page_one import fitted, refused_fetch
from reportgen.settings import Settings

_SRGB = "--srgb"


def to_pdf(
    document: Document,
    settings: Settings,
    *,
    attachments: Mapping[str, bytes] = MappingProxyType({}),
    archival: bool = False,
) -> bytes:
    """The same input gives the same bytes. ``archival`` makes it PDF/A-3a."""
    try:
        weasyprint = load_weasyprint(archival)
    except InputError:
        if archival or not find_spec("plutoprint"):
            raise
        weasyprint = None
    page = fill_page(document, settings, "pdf")
    typeface, characters = theme_for(settings).typeface, characters_of(page)
    if archival and (missing := typeface.missing(characters)):
        raise InputError(f"{missing} An archival PDF cannot be written without it.")
    typeface.warn_of_missing(characters)
    if weasyprint is None:
        from reportgen.render.writers.portable_pdf import to_portable_pdf

        return to_portable_pdf(page, document, settings)
    midnight = datetime.datetime.combine(document.date, datetime.time(), datetime.UTC)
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
        pages = _set_pages(page, document, settings, options)
        return bytes(pages.write_pdf(finisher=_finish_fields, **options))
    except weasyprint.urls.FatalURLFetchingError as error:
        raise refused_fetch(error) from None


def _colour_profile() -> str:
    """A style element with PDF/A's output intent. WeasyPrint's own sRGB profile leaves a file open."""
    from PIL import ImageCms

    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    # These bytes of an ICC header say when it was made, which would change the PDF on every run.
    profile[24:36] = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)
    source = data_uri("application/vnd.iccprofile", bytes(profile))
    return f"<style>@color-profile {_SRGB} {{ src: url({source}); components: r, g, b }}</style>"


def _set_pages(page: str, document: Document, settings: Settings, options: dict[str, Any]) -> Any:
    weasyprint = load_weasyprint()
    fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    warn_of_ignored_rules(page, settings.templates, fetcher)
    opening = f"section-{slug(document.sections[0].key)}"
    profile = _colour_profile() if options["output_intent"] else ""

    @cache
    def pages(markup: str) -> Any:
        return weasyprint.HTML(string=markup + profile, url_fetcher=fetcher).render(**options)

    def page_one_fits(markup: str) -> bool:
        return sum(opening in sheet.anchors for sheet in pages(markup).pages) <= 1

    return pages(fitted(page, document, settings, page_one_fits))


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
