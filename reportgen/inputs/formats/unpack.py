"""Copy standard input, pipes and compressed files to plain files, which can be read more than once."""

import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.scratch import Scratch

BLOCK_BYTES = 2**20
_GZIP = b"\x1f\x8b"
_TOO_LARGE = "Give it as a plain file, or as Parquet."


def blocks(file: IO[bytes] | BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(BLOCK_BYTES), b"")


def first_bytes(path: Path, size: int = 4096) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def is_packed(start: bytes) -> bool:
    """Whether a file that starts with these bytes is compressed."""
    return start.startswith(_GZIP)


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
    return _copy(_inflate(path, name), name, scratch) if is_packed(first_bytes(path)) else path


def _inflate(path: Path, name: str) -> Iterator[bytes]:
    import gzip

    try:
        with path.open("rb") as file, gzip.open(file) as packed:
            for block in blocks(packed):
                if packed.tell() > limits.ANY_RATIO_BYTES:
                    ratio = packed.tell() / file.tell()
                    limits.check(
                        ratio, limits.PACKING_RATIO, "unpacked bytes for each packed", name, _TOO_LARGE
                    )
                yield block
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{name} is a damaged or incomplete gzip file. Copy or export it again.") from None


def _copy(content: Iterable[bytes], name: str, scratch: Scratch) -> Path:
    path = scratch.new_path()
    with path.open("wb") as copy:
        for block in content:
            copy.write(block)
            limits.check(copy.tell(), limits.UNPACKED_BYTES, "unpacked bytes", name, _TOO_LARGE)
    return path
