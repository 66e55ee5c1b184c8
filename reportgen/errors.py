"""The error that users can fix, and help with wording it."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class InputError(ValueError):
    """Bad data or settings. The message says what is wrong, where, and how to fix it."""


class ReportWarning(UserWarning):
    """The document was written, but its look needs attention: a font lacks some letters, for example."""

    @property
    def topic(self) -> str:
        """The command prints only the first warning on each topic."""
        return str(self)


def listing(values: Iterable[object], most: int = 12) -> str:
    """Quote values for a message, cutting a long list short."""
    quoted = [repr(str(value)[:60]) for value in values]
    rest = len(quoted) - most
    return ", ".join(quoted[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded)
    # Swapped letters come first: "lable" is as near to "table" as it is to "label".
    nearest.sort(key=lambda each: sorted(each) != sorted(name.casefold()))
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from {listing(by_folded.values())}."


def need(what: str, extra: str, *libraries: str) -> None:
    """Say what to install, if ``what`` needs a library that is missing."""
    if missing := [name for name in libraries if find_spec(name) is None]:
        raise InputError(
            f"{what} needs {' and '.join(missing)}. Run pip install {' '.join(missing)}, or "
            f'pip install ".[{extra}]" in the folder of reportgen\'s source.'
        )
