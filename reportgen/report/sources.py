"""What a command is pointed at: a TOML file, or data."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.settings_file import read_settings
from reportgen.settings import Settings
from reportgen.settings.locations import is_url, locations


@dataclass(frozen=True)
class Source:
    settings: Settings
    settings_file: Path | None = None
    # A data frame, where the settings name no data.
    frame: object = None

    def files(self) -> list[Path]:
        """Every file that the run reads, which no output may replace."""
        from reportgen.inputs.paths import input_files

        named = [Path(place) for _, place in locations(self.settings) if not is_url(place)]
        own = [self.settings_file] if self.settings_file else []
        return list(dict.fromkeys([*own, *named, *input_files(self.frame, self.settings)]))


def with_scores_of(result: Mapping[str, Any], settings: Settings) -> Settings:
    """A policy made with ``predicted`` cuts the chance of a positive, and not the confidence as it stands."""
    stored = result.get("settings")
    predicted = stored.get("predicted") if isinstance(stored, Mapping) else None
    if isinstance(stored, Mapping) and stored.get("preset") == "automation":
        if settings.preset not in (None, "automation"):
            raise InputError("The policy was made with the automation preset. Leave out 'preset'.")
        reading = {"preset": "automation", "direction": "low", "predicted": settings.predicted or predicted}
        return settings.model_copy(update=reading)
    if settings.automates:
        raise InputError("The policy was not made with the automation preset, so it cuts no confidence.")
    if isinstance(predicted, str) and settings.predicted is None and settings.probability is None:
        return settings.model_copy(update={"predicted": predicted})
    return settings


def read_source(source: object, overrides: Mapping[str, Any]) -> Source:
    """``source`` is a .toml file, or data: a path, "-", a database URL or a frame."""
    place = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    if place is not None and place.lower().endswith(".toml") and not is_url(place):
        return Source(read_settings(Path(place), overrides), Path(place))
    if "data" in overrides:
        raise InputError("The data is given twice, as the source and as 'data'. Keep one.")
    return Source(read_settings(None, {**overrides, "data": place}), frame=source if place is None else None)
