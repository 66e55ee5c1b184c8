"""Files of one glob that hold the same bytes, as when a day's export is delivered twice."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from reportgen.cases import COUNTED_ONCE
from reportgen.errors import listing

# A file without its compression, and what messages call it.
NamedFile = tuple[Path, str]


def first_copies(files: Sequence[NamedFile]) -> tuple[list[NamedFile], dict[NamedFile, list[str]]]:
    """The files that repeat no earlier one, and for each that is repeated, the names of its copies."""
    sizes = [path.stat().st_size for path, _ in files]
    times = Counter(sizes)
    first: dict[object, NamedFile] = {}
    copies: dict[NamedFile, list[str]] = {}
    for file, size in zip(files, sizes, strict=True):
        # Most files have a size of their own, and need not be read for this.
        content = _digest(file[0]) if size and times[size] > 1 else file
        if first.setdefault(content, file) is not file:
            copies.setdefault(first[content], []).append(file[1])
    return list(first.values()), copies


def copies_note(name: str, copies: Sequence[str]) -> str:
    return f"{COUNTED_ONCE} {name} once: the same file was also delivered as {listing(copies)}."


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
