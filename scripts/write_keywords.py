"""Write reportgen/settings/keywords.py from the ``Settings`` model. Run it after changing a setting."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import SecretStr

from reportgen.report.arguments import COLUMN_SETTINGS, SEVERAL_COLUMNS
from reportgen.settings import Settings
from reportgen.settings.data import NAMES_A_FILE, LabelValue
from reportgen.settings.payoff import Payoff
from reportgen.settings.placement import table_keys

TARGET = Path(__file__).parents[1] / "reportgen/settings/keywords.py"
HEAD = '''"""The settings, for editors and mypy. Do not edit: run scripts/write_keywords.py."""

# ruff: noqa: E501
# fmt: off

import datetime
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypedDict

from reportgen.settings.payoff import Payoff


class Array(Protocol):
    """A numpy array, or a pandas, Polars or Arrow column."""

    def __array__(self) -> Any: ...


Values = Sequence[Any] | Array


class Keywords(TypedDict, total=False):
    """Every setting but ``data``, which is an argument of its own. None leaves a setting as it is."""

    amounts: Mapping[str, Values] | None
    """The arrays that a payoff names, where no column holds them."""
'''
# What a caller may pass for each type that a validated setting has.
ACCEPTED: dict[Any, list[str]] = {
    NoneType: [],
    bool: ["bool"],
    int: ["int"],
    float: ["float", "str"],
    str: ["str"],
    SecretStr: ["str"],
    datetime.date: ["datetime.date", "str"],
    Payoff: ["Payoff", "Mapping[str, Any]", "str", "Values"],
}


def accepted(kind: Any) -> list[str]:
    """The types that a setting of this type takes before it is validated."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is LabelValue:
        return ["str", "float", "bool"]
    if origin is Annotated:
        return ["str", "PathLike[str]"] if NAMES_A_FILE in parts[1:] else accepted(parts[0])
    if origin in (Union, UnionType):
        return [each for part in parts for each in accepted(part)]
    if origin is Literal:
        return [f"Literal[{', '.join(map(repr, parts))}]".replace("'", '"')]
    if origin in (tuple, list):
        return [*accepted(parts[0]), f"Sequence[{union(accepted(parts[0]))}]"]
    if origin in (dict, Mapping) or (kind not in ACCEPTED and table_keys(kind)):
        return ["Mapping[str, Any]", "str"]
    # Any other class, such as a share or a count, is parsed from text or a number.
    return ACCEPTED.get(kind, ["str", "float"])


def union(types: list[str]) -> str:
    return " | ".join(dict.fromkeys(types))


def keyword(name: str) -> str:
    field = Settings.model_fields[name]
    types = accepted(field.rebuild_annotation())
    if name in COLUMN_SETTINGS:
        types = [*types, "Values", *(["Mapping[str, Values]"] if name in SEVERAL_COLUMNS else [])]
    text = field.description or ""
    if keys := table_keys(field.annotation):
        text += f" Keys: {', '.join(keys)}."
    text = text.replace("\\", "\\\\").replace('"', "'")
    return f'    {name}: {union([*types, "None"])}\n    """{text}"""\n'


def source() -> str:
    return HEAD + "".join(keyword(name) for name in sorted(Settings.model_fields) if name != "data")


if __name__ == "__main__":
    TARGET.write_text(source(), encoding="utf-8")
