"""A PDF set by PlutoPrint, for machines without Pango. It has no tags, form fields or attachments."""

import io

import plutoprint

from reportgen.document.blocks import Document
from reportgen.render.pango import refused_fetch
from reportgen.render.writers.page_one import fitted
from reportgen.settings import Settings

# PlutoPrint ignores "break-after: avoid", so each heading claims the room that its next block starts in.
_HEADINGS_STAY = """
section + section :is(h2, h3, h4) { padding-bottom: 80pt; margin-bottom: -75pt !important }
section + section :is(h2, h3, h4):has(+ figure) { padding-bottom: 240pt; margin-bottom: -235pt !important }
"""
_PAGE_ONE_ALONE = "section + section { display: none !important } .page-one { break-after: auto !important }"


class _NoFetching(plutoprint.ResourceFetcher):
    """PlutoPrint reads data: URIs itself, and asks this for anything else."""

    def __init__(self) -> None:
        super().__init__()
        self.asked: list[str] = []

    def fetch_url(self, url: str) -> plutoprint.ResourceData:
        self.asked.append(url)
        return plutoprint.ResourceData(b"")


def to_portable_pdf(page: str, document: Document, settings: Settings) -> bytes:
    def page_one_fits(markup: str) -> bool:
        return _book(markup, _PAGE_ONE_ALONE).get_page_count() == 1

    book = _book(fitted(page, document, settings, page_one_fits), _HEADINGS_STAY)
    book.set_metadata(plutoprint.PDF_METADATA_CREATION_DATE, f"{document.date.isoformat()}T00:00:00Z")
    book.write_to_pdf_stream(pdf := io.BytesIO())
    return pdf.getvalue()


def _book(markup: str, style: str) -> plutoprint.Book:
    book, fetcher = plutoprint.Book(), _NoFetching()
    book.custom_resource_fetcher = fetcher
    book.load_html(markup, user_style=style)
    # Pictures and fonts are asked for while the pages are laid out.
    book.get_page_count()
    if fetcher.asked:
        raise refused_fetch(f"Cannot load {fetcher.asked[0][:200]}")
    return book
