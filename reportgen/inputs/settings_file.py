"""Read Settings from a TOML file and overrides. Imports stay light, so that a mistake shows at once."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.encoding import decode
from reportgen.inputs.limits import SETTINGS_BYTES
from reportgen.settings import Settings
from reportgen.settings.locations import STANDARD_INPUT, as_table, change_locations, is_url


def read_settings(path: Path | None, overrides: Mapping[str, Any]) -> Settings:
    """Overrides that are not None win over the file. Tables merge by key, except a payoff or actions."""
    stored = {}
    if path is not None:
        stored = change_locations(Settings, _read_toml(path), lambda _, location: _beside(path, location))
    return Settings.read(_merge(stored, overrides))


def _merge(stored: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(stored)
    for key, value in overrides.items():
        if value is None:
            continue
        old, new = merged.get(key), as_table(value)
        if key not in ("payoff", "actions") and isinstance(old, Mapping) and new is not None:
            value = _merge(old, new)
        merged[key] = value
    return merged


def _beside(settings_file: Path, location: str) -> str:
    if location == STANDARD_INPUT or is_url(location):
        return location
    if re.search(r"[\x00-\x1f]", location):
        raise InputError(
            f"The path {location!r} in {settings_file.name} holds a control character. In double quotes a "
            "backslash starts an escape: write the path with / or in 'single quotes'."
        )
    home = location.startswith(("~/", "~\\"))
    return str(Path.home() / location[2:] if home else settings_file.parent / location)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(SETTINGS_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the settings in {path}: {error.strerror}.") from None
    if len(content) > SETTINGS_BYTES:
        raise InputError(f"{path.name} is over {SETTINGS_BYTES:,} bytes, too large for a settings file.")
    text = "\n".join(re.split(r"\r\n?|\n", decode(content, path.name)))
    try:
        stored = tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path.name} nests its brackets too deeply for a settings file.") from None
    except ValueError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.{_advice(text, str(error))}") from None
    approval = stored.get("approval")
    if isinstance(approval, dict) and isinstance(approval.get("version"), float):
        # As a number, version 2.10 would be filed as 2.1.
        approval["version"] = tomllib.loads(text, parse_float=str)["approval"]["version"]
    return stored


def _advice(text: str, fault: str) -> str:
    """A hint at the usual mistake in such a line. The line is not quoted, since it may hold a password."""
    place = re.search(r"at line (\d+)", fault)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    if "overwrite" in fault or "twice" in fault:
        return " A setting or a [table] is given twice. Keep one."
    if re.search("[“”„‘’]", line):
        return ' Replace its curly quotation marks with straight ones (").'
    if "\\" in line:
        return " Write a Windows path with / or in 'single quotes'."
    if re.search(r"[^\S \t]", line):
        return " It holds a no-break space. Retype its spaces."
    return (
        ' Write name = value, with text and shares in quotes (label = "fraud", capacity = "40%"), true and '
        "false in lower case, and numbers like -2400.5."
    )
