"""A second process that loads the PDF engine while the command reads and counts, and then sets the pages.

Loading takes a fifth of a small memo's time, and threads cannot share it, since it is all Python. Only the
``reportgen`` program starts one. It is never needed: whatever it does not finish is done in this process.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NoReturn, TypeVar, cast

Result = TypeVar("Result")

# The pipes for requests and for answers, while there is such a process.
_pipes: list[IO[bytes]] = []


@contextmanager
def standing_by(warm_up: Callable[[], object]) -> Iterator[None]:
    """Enter before any thread has started. Elsewhere than on Linux, system libraries are unsafe to fork."""
    process = None
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        with suppress(OSError):
            process = _start(warm_up)
    try:
        yield
    finally:
        _hang_up()
        if process is not None:
            # Where the caller's SIGCHLD is ignored, a process that has ended is gone already.
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)


def run(work: Callable[..., Result], *arguments: Any) -> Result:
    """``work(*arguments)``. If that fails in the second process, it runs again here, to raise its error."""
    if _pipes:
        requests, answers = _pipes
        try:
            pickle.dump((work, arguments), requests)
            requests.flush()
            return cast(Result, pickle.load(answers))
        except (OSError, EOFError, pickle.UnpicklingError):
            _hang_up()
    return work(*arguments)


def _start(warm_up: Callable[[], object]) -> int:
    (to_do, requests), (answers, done) = os.pipe(), os.pipe()
    process = os.fork()
    for unused in (to_do, done) if process else (requests, answers):
        os.close(unused)
    if not process:
        _serve(warm_up, to_do, done)
    _pipes.extend((os.fdopen(requests, "wb"), os.fdopen(answers, "rb")))
    return process


def _serve(warm_up: Callable[[], object], to_do: int, done: int) -> NoReturn:
    """Until anything goes wrong, as reading does once the command has ended."""
    try:
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        warm_up()
        with open(to_do, "rb") as requests, open(done, "wb") as answers:
            while True:
                work, arguments = pickle.load(requests)
                pickle.dump(work(*arguments), answers)
                answers.flush()
    finally:
        # The command's own tidying must not run twice.
        os._exit(0)


def _hang_up() -> None:
    while _pipes:
        with suppress(OSError):
            _pipes.pop().close()
