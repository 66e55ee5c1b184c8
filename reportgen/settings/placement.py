"""Telling the user where a setting belongs, when it was put in the wrong table or in none."""

from collections.abc import Mapping
from difflib import get_close_matches
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel

from reportgen.errors import InputError
from reportgen.settings.locations import as_table
from reportgen.settings.payoff import CELLS, Payoff


def table_keys(kind: Any) -> tuple[str, ...]:
    """The keys of a setting of this type. Empty unless it is a table with fixed keys."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Annotated, Union, UnionType):
        return tuple(key for part in parts for key in table_keys(part))
    if kind is Payoff:
        return CELLS
    is_table = origin is None and isinstance(kind, type) and issubclass(kind, BaseModel)
    return tuple(kind.model_fields) if is_table else ()


def check_placement(model: type[BaseModel], given: Mapping[str, Any]) -> None:
    """Refuse a key that is unknown where it stands, but known at the top level or in another table."""
    fields = model.model_fields
    tables = {name: keys for name, field in fields.items() if (keys := table_keys(field.annotation))}

    def homes(key: str) -> str:
        return " or ".join(f"[{name}]" for name, keys in tables.items() if key in keys)

    for name, value in given.items():
        if name not in fields and homes(name):
            table = next(each for each, keys in tables.items() if name in keys)
            other = "".join(f" Or did you mean {each!r}?" for each in get_close_matches(name, fields, 1))
            raise InputError(
                f"There is no setting {name!r} at the top level. It belongs in {homes(name)}: "
                f"{table}={{{name!r}: ...}} in Python.{other}"
            )
        for key in (as_table(value) or ()) if name in tables else ():
            if key in tables[name]:
                continue
            if key in fields:
                raise InputError(
                    f"{key!r} is read as part of [{name}]. Move it to the top of the file, above every "
                    "[table], or give it as its own option or keyword."
                )
            if homes(key):
                raise InputError(f"{key!r} is read as part of [{name}]. It belongs in {homes(key)}.")
