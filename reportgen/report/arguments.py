"""Python's keyword arguments: settings, and the arrays that stand in for columns."""

from collections.abc import Mapping
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.formats.frames import is_from
from reportgen.report.sources import Source, read_source

# Settings that name a column, and so also take an array.
SEVERAL_COLUMNS = ("score", "segment")
COLUMN_SETTINGS = (
    "label",
    *SEVERAL_COLUMNS,
    "predicted",
    "decision",
    "weight",
    "count",
    "baseline",
    "group",
    "date",
    "id",
)


def read_arguments(data: object, given: Mapping[str, Any]) -> tuple[Source, dict[str, Any]]:
    """Split keywords into the settings, and the arrays that were given in place of column names."""
    settings = dict(given)
    amounts = settings.pop("amounts", None) or {}
    if not isinstance(amounts, Mapping):
        raise InputError("'amounts' gives the arrays that the payoff names, like amounts={'amount': values}.")
    arrays = {role: settings.pop(role) for role in COLUMN_SETTINGS if _is_array(role, settings.get(role))}
    return read_source(data, settings), {**amounts, **arrays}


def _is_index(given: Any) -> bool:
    """Such as ``frame.columns[2:]``."""
    return is_from("pandas", given, "Index")


def _is_array(role: str, given: Any) -> bool:
    if given is None or isinstance(given, str | int):
        return False
    if role not in SEVERAL_COLUMNS or not (isinstance(given, list | tuple) or _is_index(given)):
        return True
    # A list of distinct strings names columns. If a string repeats, the list holds a segment's values.
    return not (all(isinstance(each, str) for each in given) and len(set(given)) == len(given))
