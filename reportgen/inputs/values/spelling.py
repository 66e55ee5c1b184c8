"""Quick tests of one cell of text: whether it is a missing value, and whether it looks like a number."""

import re

# What programs and people write in place of a value, in lower case.
MISSING = (
    *("", "na", "n/a", "n.a.", "#n/a", "#na", "#nv", "<na>", "nan", "-nan", "nat"),
    *("null", "(null)", "none", "nil", "\\n", ".", "-", "--", "–", "—", "?", "missing"),
)
YES, NO = ("true", "yes"), ("false", "no")

_NUMBER = re.compile(
    r"[-+−(]?(?:[A-Z]{3} ?|[A-Z]{0,2}[$€£¥₹] ?)?[-+−]?[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?"
    r"(?:[%$€£¥₹]|[A-Z]{3})?[-)]?"
)


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def looks_numeric(cell: str) -> bool:
    return len(cell) < 400 and _NUMBER.fullmatch(cell.strip()) is not None


def rough_value(cell: str) -> float | None:
    """A cell's number, well enough to tell what kind of column it is in. Never used for a figure."""
    text = cell.strip().replace(",", ".")
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
