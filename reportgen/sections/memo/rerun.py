"""The command that writes the memo again, with slots for the figures that the what-if panel moves."""

import json
import re
from collections.abc import Mapping
from typing import Any

from reportgen.settings import Settings
from reportgen.settings.cell import Cell
from reportgen.settings.dials import Dials
from reportgen.settings.locations import is_url, portable
from reportgen.settings.look import LookSettings
from reportgen.settings.payoff import EXTRAS
from reportgen.settings.unused import NEVER_USED

# Stands for the data where that was not a file.
NO_FILE = "DATA"
# Text, with a slot's name at every odd place.
Template = list[str]

_MARK = "\ue000"
# What the command gives in its own way, or what changes no figure. A range could leave out a typed value.
_LEFT_OUT = {
    *("data", "payoff", "actions", "assumptions", *EXTRAS, "budget", "capacity", "ranges"),
    *("table", "query", "author", "owner", "decide_by", "names", "report_date"),
    *LookSettings.model_fields,
    *NEVER_USED["memo"],
}


def slot(name: str) -> str:
    return f"{_MARK}{name}{_MARK}"


def template(text: str) -> Template:
    return text.split(_MARK)


def capacity_key(settings: Settings, action: str | None = None) -> str:
    return "capacity" if action is None or not settings.action_names else f"{action}.capacity"


def data_file(settings: Settings) -> str:
    is_file = isinstance(settings.data, str) and not is_url(settings.data) and settings.data != "-"
    return str(portable(settings, include={"data"})["data"]) if is_file else NO_FILE


def rerun_command(settings: Settings, sliders: set[str]) -> list[list[Template]]:
    """The command in groups of words. The page leaves out a group whose only slot is empty."""
    options: list[tuple[str, str | None]] = []
    for name, value in portable(settings, exclude=_LEFT_OUT, exclude_defaults=True).items():
        if isinstance(value, bool) and name != "positive":
            options.append((name if value else f"no_{name}", None))
        elif name == "current_threshold" and isinstance(value, list):
            options.append((name, ":".join(map(str, value))))
        elif value is not None:
            options += [(name, _typed(each)) for each in (value if isinstance(value, list) else [value])]
    options += _stakes(settings, sliders).items()
    if not settings.actions:
        options.append(("capacity", slot("capacity")))
    groups = [["reportgen", "memo", data_file(settings)]]
    groups += [[f"--{name.replace('_', '-')}", *([] if text is None else [text])] for name, text in options]
    return [[template(word) for word in group] for group in (*groups, ["-o", "what-if.html"])]


def _typed(value: Any) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{key}={_typed(each)}" for key, each in value.items() if each is not None)
    if not isinstance(value, float):
        return str(value)
    # In some locales, exactly three decimals would have two readings.
    return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value).removesuffix(".0"))


def _stakes(settings: Settings, sliders: set[str]) -> dict[str, str]:
    payoff, dials = settings.payoff, settings.dials
    if payoff is None or dials is None:
        return {}
    cells = {name: _cell(name, cell, dials, sliders) for name, cell in payoff.stated.items()}
    options = {name: cells.pop(name) for name in EXTRAS if name in cells}
    if settings.actions:
        tables = []
        for at, (action, names) in enumerate(zip(settings.actions, payoff.row_names, strict=True)):
            negative, positive = (json.dumps(cells[name], ensure_ascii=False) for name in names)
            room = f",capacity='{slot(capacity_key(settings, action))}'" if at else ""
            tables.append(
                f"{json.dumps(action, ensure_ascii=False)}={{positive={positive},negative={negative}{room}}}"
            )
        options["actions"] = ",".join(tables)
    else:
        options["payoff"] = ",".join(f"{name}={text}" for name, text in cells.items() if text != "0")
    if payoff.assumed:
        options["assumptions"] = ",".join(f"{name}={slot(name)}" for name in payoff.assumed)
    return options | ({"budget": slot("budget")} if settings.budget else {})


def _cell(name: str, cell: Cell, dials: Dials, sliders: set[str]) -> str:
    if name not in sliders:
        return _typed(cell.as_typed())
    dial = dials.by_name[name]
    if dial.is_multiple:
        return f"{slot(name)}*({cell.as_typed()})"
    return f"{cell.as_typed()}-({_typed(dial.stated)})+{slot(name)}" if cell.assumed else slot(name)
