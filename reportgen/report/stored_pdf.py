"""Opening a PDF that came from elsewhere."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from pypdf import PdfReader

from reportgen.errors import InputError


@contextmanager
def reading(content: bytes, name: str) -> Iterator[PdfReader]:
    try:
        yield PdfReader(io.BytesIO(content))
    except InputError:
        raise
    # pypdf reads lazily, and damage surfaces as errors of many kinds.
    except Exception as error:
        raise InputError(
            f"Cannot read {name}: it is damaged or locked ({str(error)[:80]}). Use the original file."
        ) from None


def attachments(content: bytes, name: str) -> dict[str, list[bytes]]:
    with reading(content, name) as pdf:
        return dict(pdf.attachments)


def attachment(content: bytes, wanted: str, name: str) -> bytes:
    found = attachments(content, name).get(wanted, [])
    if len(found) != 1:
        raise InputError(
            f"{name} does not hold one {wanted}. Only an approval report's PDF does, and printing it to "
            "a new PDF drops it. For a memo, give its .json file."
        )
    return found[0]
