"""Convert a text file to UTF-8, and survey it in one pass for its line ends and quotation marks."""

import codecs
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reportgen.inputs import limits
from reportgen.inputs.encoding import encoding_of, is_plain, undecodable
from reportgen.inputs.formats.unpack import BLOCK_BYTES, blocks
from reportgen.inputs.scratch import Scratch


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    size: int
    # Line feeds, or carriage returns where there are none.
    line_ends: int
    # The offset of the last quotation mark, or -1.
    last_quote: int
    # Bytes from around the first that is not ASCII.
    foreign: bytes
    notes: tuple[str, ...] = ()


def as_utf8(path: Path, name: str, encoding: str | None, scratch: Scratch) -> TextFile:
    text = _survey(path, name)
    if not text.foreign:
        return text
    used = encoding or encoding_of(text.foreign, name)
    codec = codecs.lookup(used).name
    if codec in ("utf-8", "utf-8-sig", "ascii"):
        return text
    copy = scratch.new_path()
    try:
        with path.open(encoding=used, newline="") as old, copy.open("w", encoding="utf-8", newline="") as new:
            new.writelines(iter(lambda: old.read(BLOCK_BYTES), ""))
    except UnicodeError:
        raise undecodable(name, used) from None
    guessed = encoding is None and not codec.startswith("utf")
    notes = (f"Read {name} as {used}. If names look wrong, set 'encoding'.",) if guessed else ()
    return replace(_survey(copy, name), notes=notes)


def unsurveyed_utf8(path: Path, name: str) -> TextFile | None:
    """A UTF-8 file that will be read in pieces, so its lines are not counted. None for any other encoding."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with path.open("rb") as file:
        try:
            for block in blocks(file):
                if (decoder.getstate()[0] or not is_plain(block)) and "\0" in decoder.decode(block):
                    return None
        except UnicodeError:
            return None
    size = path.stat().st_size
    return TextFile(path, name, size, line_ends=0, last_quote=size, foreign=b"")


def _survey(path: Path, name: str) -> TextFile:
    size, line_ends, line_start, last_quote, foreign_at = 0, 0, 0, -1, None
    with path.open("rb") as file:
        # A JSON document is often written as one line.
        longest = limits.JSON_ARRAY_BYTES if file.peek(2)[:2] in (b"[{", b'{"') else limits.LINE_BYTES
        for block in blocks(file):
            end = b"\n" if b"\n" in block else b"\r"
            first = block.find(end)
            length = size + (len(block) if first < 0 else first) - line_start
            limits.check(length, longest, "bytes a line", name, "Write one case to a line.")
            if first >= 0:
                line_start = size + block.rfind(end)
                line_ends += int(np.count_nonzero(np.frombuffer(block, np.uint8) == end[0]))
                limits.check_rows(line_ends - 1, name)
            if b'"' in block:
                last_quote = size + block.rfind(b'"')
            if foreign_at is None and not is_plain(block):
                foreign_at = size + int((np.frombuffer(block, np.int8) <= 0).argmax())
            size += len(block)
        # A multiple of four keeps UTF-16 and UTF-32 aligned.
        file.seek(max(0, (foreign_at or 0) - 256) // 4 * 4)
        foreign = b"" if foreign_at is None else file.read(2**17)
    return TextFile(path, name, size, line_ends, last_quote, foreign)
