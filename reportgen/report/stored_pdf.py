"""Opening a PDF that came from elsewhere."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pypdf import PdfReader
from pypdf.generic import StreamObject

from reportgen.errors import InputError

# How a stream is stored, which a program may change when it saves the file.
_STORAGE = {"/Length", "/Filter", "/DecodeParms"}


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


def is_same(one: Any, other: Any, compared: set[tuple[int, int]]) -> bool:
    """Compare two PDF objects deeply. They can be cyclic, so ``compared`` holds the pairs already visited."""
    one, other = (each if each is None else each.get_object() for each in (one, other))
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(
            is_same(a, b, compared) for a, b in zip(one, other, strict=True)
        )
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return bool(one == other)
    if (id(one), id(other)) in compared:
        return True
    compared.add((id(one), id(other)))
    first, second = (each.get_data() if isinstance(each, StreamObject) else None for each in (one, other))
    keys = {*one, *other} - _STORAGE
    return first == second and all(is_same(one.get(key), other.get(key), compared) for key in keys)
