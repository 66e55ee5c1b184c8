"""The sections of every document, so that one settings file can serve them all."""

from collections.abc import Iterable
from typing import Literal

from reportgen.errors import InputError, suggestion

DocumentKind = Literal["memo", "approval", "summary"]

# The key of the section that holds commentary on no other section.
OWN_SECTION = "commentary"
SECTION_KEYS: dict[DocumentKind, tuple[str, ...]] = {
    "memo": (
        *("decision", "what_if", "actions"),
        *("swap_set", "classes", "cutoffs"),
        *("over_time", "payoff", "trades", "sensitivity", "models", "baseline", "amounts"),
        *("capacity", "segments", "appendix"),
    ),
    "approval": (
        *("approval", "findings", "gates", "about", "policy", "out_of_time", "over_time", "population"),
        *("discrimination", "distributions", "deciles", "models", "calibration", "grades", "decision_curve"),
        *("sensitivity", "segments", "adverse_impact", "appendix"),
    ),
    "summary": ("summary", "promise", "limits", "scores", "history", "segments", "basis"),
}


def check_section_keys(keys: Iterable[str]) -> None:
    known = dict.fromkeys([*(key for each in SECTION_KEYS.values() for key in each), OWN_SECTION])
    for key in keys:
        if key not in known:
            raise InputError(f"There is no section {key!r}. {suggestion(key, known)}")


def has_section(document: DocumentKind, key: str) -> bool:
    return key == OWN_SECTION or key in SECTION_KEYS[document]


def own_sections(document: DocumentKind, keys: tuple[str, ...]) -> tuple[str, ...]:
    """The part of a ``sections`` list that is this document's. Nothing, if the list is meant for another."""
    if document == "approval":
        # Evidence is always printed whole.
        return ()
    own = tuple(key for key in keys if has_section(document, key))
    other: DocumentKind = "summary" if document == "memo" else "memo"
    return own if own == keys or any(not has_section(other, key) for key in own) else ()
