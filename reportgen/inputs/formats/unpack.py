"""Copy standard input, pipes and compressed files to plain files, which can be read more than once."""

import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from importlib import import_module
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from reportgen.errors import InputError, listing
from reportgen.inputs import limits
from reportgen.inputs.scratch import Scratch

BLOCK_BYTES = 2**20
_PACKINGS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "zip": rb"PK\x03\x04",
}
# A zip file with one of these is a workbook.
_WORKBOOK_PART = re.compile(r"\[content_types\]\.xml|mimetype|content\.xml|xl[/\\].*", re.IGNORECASE)


def blocks(file: IO[bytes] | BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(BLOCK_BYTES), b"")


def first_bytes(path: Path, size: int = 4096) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def packing_of(start: bytes) -> str | None:
    """How a file that starts with these bytes is compressed."""
    return next((name for name, signature in _PACKINGS.items() if re.match(signature, start)), None)


def standard_input(scratch: Scratch) -> Path:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError(
            "'-' means standard input, but nothing is piped in. Pipe a table in, or name a file."
        )
    return _copy(blocks(sys.stdin.buffer), "Standard input", scratch)


def unpacked(path: Path, name: str, scratch: Scratch) -> Path:
    if not path.is_file():
        with path.open("rb") as pipe:
            path = _copy(blocks(pipe), name, scratch)
    elif re.search("[\ud800-\udfff]", str(path.absolute())):
        # Arrow and DuckDB open only paths that are valid UTF-8.
        link = scratch.new_path()
        link.symlink_to(path.absolute())
        path = link
    packing = packing_of(first_bytes(path))
    if packing is None or (packing == "zip" and not _is_archive(path)):
        return path
    return _copy(_inflate(path, name, packing), name, scratch)


def _is_archive(path: Path) -> bool:
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return not any(map(_WORKBOOK_PART.fullmatch, archive.namelist()))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _inflate(path: Path, name: str, packing: str) -> Iterator[bytes]:
    import lzma
    import zipfile

    size = 0
    try:
        with path.open("rb") as file, _open_packed(file, name, packing) as packed:
            for block in blocks(packed):
                if (size := size + len(block)) > limits.ANY_RATIO_BYTES:
                    what = "unpacked bytes for each packed"
                    limits.check(size / file.tell(), limits.PACKING_RATIO, what, name, limits.UNPACK_IT)
                yield block
    except (EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if isinstance(error, PermissionError):
            raise
        password = ", or has a password. Unpack it, or copy" if packing == "zip" else ". Copy"
        raise InputError(
            f"{name} is a damaged or incomplete {packing} file{password} or export it again."
        ) from None


def _open_packed(file: IO[bytes], name: str, packing: str) -> Any:
    if packing == "zstd":
        return pa.CompressedInputStream(file, packing)
    if packing != "zip":
        return import_module({"xz": "lzma"}.get(packing, packing)).open(file)
    import zipfile

    archive = zipfile.ZipFile(file)
    # macOS adds hidden files to what it packs.
    members = [each for each in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.[^/]+$", each)]
    if len(members) != 1:
        holds = listing(members) if members else "no file"
        raise InputError(f"{name} is a zip archive that holds {holds}. Unpack it, and name one table.")
    return archive.open(members[0])


def _copy(content: Iterable[bytes], name: str, scratch: Scratch) -> Path:
    path = scratch.new_path()
    with path.open("wb") as copy:
        for block in content:
            copy.write(block)
            limits.check_unpacked(copy.tell(), name)
    return path
