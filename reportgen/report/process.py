"""For a process that is reportgen's own: the command, or a worker. Never for a caller's process."""

import atexit
import ctypes.util
import gc
import io
import logging
import os
import re
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial

from reportgen.render import pango

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@contextmanager
def tidy_stop() -> Iterator[None]:
    """SIGTERM and SIGHUP still end the process, but only once the block has removed its temporary files."""
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        # A second signal must not break into the tidying.
        if len(received) == 1:
            raise SystemExit(128 + number)

    # Only the main thread can have handlers. A signal that is handled or ignored, as under nohup, stays so.
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    ours = [number for number in stops if is_main and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in ours:
            signal.signal(number, unwind)
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def tune_process(temporary_folder: str | None) -> None:
    """All temporary files then go in ``temporary_folder``, which the caller removes."""
    # Imports make many objects and next to no garbage, so frequent collections only cost time.
    gc.set_threshold(1_000_000)
    # The matrices here are small, and idle BLAS threads spin. OMP_NUM_THREADS is not set,
    # since Arrow would then read files on one core.
    if not any(name in os.environ for name in ("OMP_NUM_THREADS", *_BLAS_THREADS)):
        os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    # pydantic would search every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if sys.platform == "linux":
        ctypes.util.find_library = partial(_find_library, ctypes.util.find_library)
    pango.while_importing = lambda: redirect_stdout(io.StringIO())
    # pypdf logs each flaw that it repairs, which would reach the terminal.
    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    # Freezing spares the slow collections at exit. WeasyPrint relies on them to delete its temporary
    # fonts, so all temporary files go in a folder that is deleted regardless.
    if temporary_folder is not None:
        tempfile.tempdir = temporary_folder
        atexit.register(gc.freeze)


def _find_library(search: Callable[[str], str | None], name: str) -> str | None:
    """``search``, except for the libraries that WeasyPrint can load without one.

    It tries their Windows names first, and each miss starts ldconfig, gcc and ld: 0.2 s in all.
    """
    if re.search("gobject|pango|harfbuzz|fontconfig", name):
        with suppress(OSError):
            ctypes.CDLL("libpangoft2-1.0.so.0")
            return None
    return search(name)
