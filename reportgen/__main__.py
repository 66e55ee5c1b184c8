"""The ``reportgen`` program, and ``python -m reportgen``: the command in a process of its own."""

import codecs
import io
import os
import sys
import tempfile
from contextlib import ExitStack, suppress

from reportgen.cli import main
from reportgen.render.standby import standing_by
from reportgen.report.process import tidy_stop, tune_process

_PLAIN_SIGNS = str.maketrans(
    {"≥": ">=", "≤": "<=", "…": "...", **dict(zip("−–×‘’“”·\xa0\u202f", "--x''\"\".  ", strict=True))}
)


def program() -> None:
    _open_streams()
    with tidy_stop(), ExitStack() as stack:
        stack.callback(_drop_unwritten)
        folder = None
        # A run that needs no temporary file can do without the folder.
        with suppress(OSError):
            private = tempfile.TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)
            folder = stack.enter_context(private)
        tune_process(folder)
        if _may_print(sys.argv[1:]):
            stack.enter_context(standing_by(_warm_up))
        main()


def _may_print(words: list[str]) -> bool:
    """Whether the command seems to write a PDF. A wrong guess costs only time."""
    if not words or words[0] not in ("memo", "approval", "summary", "verify") or "--help" in words:
        return False
    names_output = any(word.startswith(("-o", "--output")) for word in words)
    return not names_output or any(word.lower().endswith((".pdf", ".eml")) for word in words)


def _warm_up() -> None:
    from reportgen.render.writers.press import warm_up

    warm_up()


def _open_streams() -> None:
    """The next file to be opened would take the number of a closed stream, and get what is printed to it."""
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    codecs.register_error("reportgen.plain", _plain_signs)
    for number, name in enumerate(("stdout", "stderr"), 1):
        stream = getattr(sys, name) or os.fdopen(number, "w", closefd=False)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="reportgen.plain")
        setattr(sys, name, stream)


def _plain_signs(error: UnicodeError) -> tuple[str, int]:
    """Stand-ins for what a stream cannot encode, as when Windows redirects it to a file."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_PLAIN_SIGNS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def _drop_unwritten() -> None:
    """Python would try the text again as it exits, complain, and change the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


if __name__ == "__main__":
    program()
