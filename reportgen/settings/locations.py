"""The settings that name files, at any depth: listing them, moving them and hiding their folders."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel

from reportgen.errors import InputError
from reportgen.settings.data import NAMES_A_FILE
from reportgen.settings.values import parse_pairs

STANDARD_INPUT = "-"
# Takes a setting's dotted name and its location, and gives the location to put in its place.
Change = Callable[[str, str], str]


def is_url(location: str) -> bool:
    return "://" in location


def short_name(location: str) -> str:
    """A location with no folder, host, user or password.

    >>> short_name("/home/me/scores.csv"), short_name("postgresql://me:secret@host/claims?password=x")
    ('scores.csv', 'postgresql://claims')
    """
    if not is_url(location):
        name = re.split(r"[/\\]", location.rstrip("/\\"))[-1]
        # A file's name may hold bytes that are not text, which no document can.
        return name.encode(errors="surrogateescape").decode(errors="replace")
    scheme, _, rest = location.partition("://")
    # A password may hold "/", "?" or "@" unescaped, so only a tail that cannot be part of one is kept.
    address, _, query = rest.partition("?")
    tail = "" if "@" in query else address.rpartition("@")[2].partition("/")[2]
    return f"{scheme}://{short_name(re.split('[;#]', tail)[0])}"


def change_locations(kind: Any, value: Any, change: Change, name: str = "") -> Any:
    """Copy plain settings data, meant for the type ``kind``, with ``change`` applied to each location."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        if any(mark is NAMES_A_FILE for mark in parts[1:]):
            return change(name, value) if isinstance(value, str) else value
        return change_locations(parts[0], value, change, name)
    if origin is None and isinstance(kind, type) and issubclass(kind, BaseModel):
        return _change_in_table(kind, value, change, name)
    if origin in (tuple, list) and isinstance(value, list | tuple):
        return [change_locations(parts[0], item, change, name) for item in value]
    if origin in (dict, Mapping) and isinstance(value, Mapping):
        return {key: change_locations(parts[1], item, change, f"{name}.{key}") for key, item in value.items()}
    for part in parts:
        value = change_locations(part, value, change, name)
    return value


def as_table(value: Any) -> Mapping[str, Any] | None:
    """A table of settings, whether given as one or typed as ``key=value,key=value``."""
    try:
        return parse_pairs(value) if isinstance(value, str) else value if isinstance(value, Mapping) else None
    except InputError:
        return None


def _change_in_table(kind: type[BaseModel], value: Any, change: Change, name: str) -> Any:
    table = as_table(value)
    if table is None:
        return value
    changed = dict(table)
    for key, item in table.items():
        if field := kind.model_fields.get(key):
            changed[key] = change_locations(
                field.rebuild_annotation(), item, change, f"{name}.{key}".lstrip(".")
            )
    return changed


def locations(settings: BaseModel) -> list[tuple[str, str]]:
    """Each location that is set, after its setting's dotted name: ``[("data", "in/scores.csv")]``."""
    found = []

    def record(name: str, location: str) -> str:
        found.append((name, location))
        return location

    change_locations(type(settings), settings.model_dump(mode="json"), record)
    return found


def portable(settings: BaseModel, **options: Any) -> dict[str, Any]:
    """Settings as JSON data, each location cut to its name. ``options`` go to ``model_dump``."""
    dumped = settings.model_dump(mode="json", **options)
    return dict(change_locations(type(settings), dumped, lambda _, location: short_name(location)))
