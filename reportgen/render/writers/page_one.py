"""For both PDF engines, page one must fit its page."""

from collections.abc import Callable
from itertools import chain

from reportgen.document.blocks import Document
from reportgen.errors import InputError
from reportgen.render.writers.html import fill_page
from reportgen.settings import Settings

# Points kept free on page one at each new try.
_RESERVES = (25, 60, 110, 170, 240)


def fitted(page: str, document: Document, settings: Settings, fits: Callable[[str], bool]) -> str:
    """The markup to print. If page one overflows, as a user's stylesheet can cause, it gets less room."""
    tighter = (fill_page(document, settings, "pdf", reserve) for reserve in _RESERVES)
    if (found := next(filter(fits, chain([page], tighter)), None)) is not None:
        return found
    if settings.one_page:
        raise InputError(
            "Page one holds more than one page can. Shorten its commentary, or leave out 'one_page'."
        )
    return page
