"""A document as a PDF, set by WeasyPrint from the same templates as the HTML."""

from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from types import MappingProxyType

from reportgen.document.blocks import Document
from reportgen.errors import InputError
from reportgen.render import standby
from reportgen.render.fonts.typeface import characters_of
from reportgen.render.stylesheet import warn_of_ignored_rules
from reportgen.render.templating import slug
from reportgen.render.theme import theme_for
from reportgen.render.writers.html import fill_page
from reportgen.render.writers.page_one import fitted
from reportgen.render.writers.press import check_engine, print_pages
from reportgen.settings import Settings


def to_pdf(
    document: Document,
    settings: Settings,
    *,
    attachments: Mapping[str, bytes] = MappingProxyType({}),
    archival: bool = False,
) -> bytes:
    """The same input gives the same bytes. ``archival`` makes it PDF/A-3a."""
    is_portable = False
    try:
        standby.run(check_engine, archival)
    except InputError:
        if archival or not find_spec("plutoprint"):
            raise
        is_portable = True
    page = fill_page(document, settings, "pdf")
    typeface, characters = theme_for(settings).typeface, characters_of(page)
    if archival and (missing := typeface.missing(characters)):
        raise InputError(f"{missing} An archival PDF cannot be written without it.")
    typeface.warn_of_missing(characters)
    if is_portable:
        from reportgen.render.writers.portable_pdf import to_portable_pdf

        return to_portable_pdf(page, document, settings)
    warn_of_ignored_rules(page, settings.templates)
    opening = f"section-{slug(document.sections[0].key)}"

    @cache
    def printed(markup: str) -> tuple[bytes, int]:
        return standby.run(print_pages, markup, opening, document.date, dict(attachments), archival)

    return printed(fitted(page, document, settings, lambda markup: printed(markup)[1] <= 1))[0]
