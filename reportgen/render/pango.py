"""Importing WeasyPrint, which needs the system's Pango library."""

import shutil
import sys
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


def load_weasyprint() -> Any:
    """The module, or an ``InputError`` with the command that installs Pango."""
    try:
        import weasyprint
    except OSError:
        raise InputError(
            f"Writing a PDF needs the Pango library, which is not installed. Run: {_install_command()}\n"
            "HTML and JSON need no Pango."
        ) from None
    return weasyprint


def _install_command() -> str:
    if sys.platform == "win32":
        return "pacman -S mingw-w64-ucrt-x86_64-pango (in the UCRT64 shell of MSYS2, from msys2.org)"
    manager = next(filter(shutil.which, INSTALL_COMMANDS), "brew" if sys.platform == "darwin" else "apt-get")
    return ("" if manager == "brew" else "sudo ") + INSTALL_COMMANDS[manager]
