"""What commands print: results on standard output, and all else on standard error."""

import sys
import threading
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from reportgen.errors import ReportWarning

_QUIET_SECONDS = 3


def say(text: str) -> None:
    _write(sys.stdout, text + "\n")


def warn(text: str) -> None:
    _write(sys.stderr, text + "\n")


def show_result(
    notices: Iterable[str], lines: Iterable[str], outputs: Sequence[Path], prefix: str = ""
) -> None:
    """How every command ends: its notices, what it found, and the files that it wrote."""
    for notice in notices:
        warn(prefix + notice)
    for line in lines:
        say(prefix + line)
    if outputs:
        say(f"{prefix}Wrote {', '.join(map(str, outputs))}")


def _write(stream: TextIO | None, text: str) -> None:
    """Where the text cannot be shown, the work and its exit code still count."""
    if stream is None or stream.closed:
        return
    try:
        try:
            stream.write(text)
        except UnicodeEncodeError as error:
            stream.write(text.encode(error.encoding, "backslashreplace").decode(error.encoding))
        stream.flush()
    except OSError as error:
        # A broken pipe means that the reader has left, as `head` does.
        if stream is not sys.stderr and not isinstance(error, BrokenPipeError):
            warn(f"Cannot write to standard output ({error.strerror}): {text.strip()}")


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print each of our own warnings once, as one line, with no file and line of Python."""
    said, usual = set[str](), warnings.showwarning

    def show(message: Warning | str, *rest: Any, **named: Any) -> None:
        if not isinstance(message, ReportWarning):
            usual(message, *rest, **named)
        elif message.topic not in said:
            said.add(message.topic)
            warn(f"Warning: {message}")

    with warnings.catch_warnings(action="always", category=ReportWarning):
        warnings.showwarning = show
        yield


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """On a terminal, show that long work is still running. Print nothing inside the block."""
    if sys.stderr is None or sys.stderr.closed or not sys.stderr.isatty():
        yield
        return
    finished, start = threading.Event(), time.monotonic()

    def tick() -> None:
        line = ""
        while not finished.wait(1 if line else _QUIET_SECONDS):
            line = f"{doing} ... {time.monotonic() - start:.0f} s"
            _write(sys.stderr, f"\r{line}")
        if line:
            _write(sys.stderr, f"\r{' ' * len(line)}\r")

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()
