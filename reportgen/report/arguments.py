"""Python's keyword arguments: settings, and the arrays that stand in for columns."""

from collections.abc import Mapping
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.formats.frames import is_from
from reportgen.report.sources import Source, read_source

_COLUMNS = ("label", "score", "predicted", "weight", "count", "baseline", "group", "segment", "date", "id")


def read_arguments(data: object, given: Mapping[str, Any]) -> tuple[Source, dict[str, Any]]:
    """The source with its settings, and the arrays. ``amounts`` holds those that a payoff names."""
    settings = dict(given)
    amounts = settings.pop("amounts", None) or {}
    if not isinstance(amounts, Mapping):
        raise InputError("'amounts' gives the arrays that the payoff names, like amounts={'amount': values}.")
    arrays = {role: settings.pop(role) for role in _COLUMNS if _is_array(role, settings.get(role))}
    return read_source(data, settings), {**amounts, **arrays}


def _is_index(given: Any) -> bool:
    """Such as ``frame.columns[2:]``."""
    return is_from("pandas", given, "Index")


def _is_array(role: str, given: Any) -> bool:
    if given is None or isinstance(given, str | int):
        return False
    if role not in ("score", "segment") or not (isinstance(given, list | tuple) or _is_index(given)):
        return True
    # Several column names are a list of text too, but only a segment's own values repeat.
    return not (all(isinstance(each, str) for each in given) and len(set(given)) == len(given))
