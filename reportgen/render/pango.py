"""Importing WeasyPrint, which needs the system's Pango library, and keeping it from fetching anything."""

import shutil
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from reportgen.errors import InputError

# By package manager. scripts/prepare.py reads these before any dependency is installed.
INSTALL_COMMANDS = {
    "apt-get": "apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "dnf": "dnf install pango",
    "apk": "apk add pango so:libharfbuzz-subset.so.0",
    "pacman": "pacman -S pango",
    "brew": "brew install pango",
}
# WeasyPrint prints advice when it cannot load Pango. Only in reportgen's own process is that hushed.
while_importing: Callable[[], AbstractContextManager[object]] = nullcontext


def load_weasyprint(archival: bool = False) -> Any:
    """The module, or an ``InputError`` with the ways to get a PDF."""
    try:
        with while_importing():
            import weasyprint
    except OSError as error:
        what = "An approval's PDF" if archival else "Writing a PDF"
        ways = [f"Install it: {_install_command()}", *_hints()]
        if not archival:
            ways.append("Or use the second PDF engine, which needs no Pango: pip install plutoprint")
        raise InputError(
            f"{what} needs the Pango library, which did not load: {str(error)[:300]}\n"
            + "".join(f"- {way}\n" for way in ways)
            + "HTML and JSON need no Pango."
        ) from None
    return weasyprint


def data_only() -> Any:
    """WeasyPrint's fetcher, set to refuse all but data: URIs."""
    return load_weasyprint().urls.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)


def refused_fetch(reason: object) -> InputError:
    return InputError(
        f"{reason}: a document loads no file and no web address. Remove the reference from your "
        "template or logo, or write it as a data: URI."
    )


def _hints() -> list[str]:
    hints = ["Without admin rights, run reportgen in a conda environment: conda install -c conda-forge pango"]
    if sys.platform == "darwin":
        hints.append("On Apple Silicon, with Homebrew: export DYLD_FALLBACK_LIBRARY_PATH=/opt/homebrew/lib")
    return hints


def _install_command() -> str:
    if sys.platform == "win32":
        return "pacman -S mingw-w64-ucrt-x86_64-pango (in the UCRT64 shell of MSYS2, from msys2.org)"
    manager = next(filter(shutil.which, INSTALL_COMMANDS), "brew" if sys.platform == "darwin" else "apt-get")
    return ("" if manager == "brew" else "sudo ") + INSTALL_COMMANDS[manager]
