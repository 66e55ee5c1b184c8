"""Libraries that only some inputs need."""

from importlib.util import find_spec

from reportgen.errors import InputError


def need(what: str, extra: str, *libraries: str) -> None:
    """Say what to install, if ``what`` needs a library that is missing."""
    if missing := [name for name in libraries if find_spec(name) is None]:
        raise InputError(
            f"{what} needs {' and '.join(missing)}. Run pip install {' '.join(missing)}, or "
            f'pip install ".[{extra}]" in the folder of reportgen\'s source.'
        )
