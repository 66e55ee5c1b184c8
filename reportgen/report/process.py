"""For a process that is reportgen's own: the command, or a worker. Never for a caller's process."""

import atexit
import gc
import logging
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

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
    if _sorts_slowly() and "NPY_ENABLE_CPU_FEATURES" not in os.environ:
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4")
    # pypdf logs each flaw that it repairs, which would reach the terminal.
    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    # Freezing spares the slow collections at exit. WeasyPrint relies on them to delete its temporary
    # fonts, so all temporary files go in a folder that is deleted regardless.
    if temporary_folder is not None:
        tempfile.tempdir = temporary_folder
        atexit.register(gc.freeze)


def _sorts_slowly() -> bool:
    """On AMD's Zen 4, numpy's AVX-512 sort is several times slower than its AVX2 sort."""
    try:
        with Path("/proc/cpuinfo").open() as lines:
            first_core = lines.read(4096)
    except OSError:
        return False
    # Only numpy's own wheels: a build for this very processor refuses to start without AVX-512.
    numpy = find_spec("numpy")
    is_wheel = numpy is not None and Path(numpy.origin or "").parent.with_name("numpy.libs").is_dir()
    return is_wheel and all(sign in first_core for sign in ("AuthenticAMD", "cpu family\t: 25\n", " avx512f"))
