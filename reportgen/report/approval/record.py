"""What an approval report records of how it was made: settings, hashes and versions."""

import hashlib
import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.analysis.approval.results import Fingerprint, Role
from reportgen.analysis.core import bulk
from reportgen.cases import Cases, Categories
from reportgen.errors import InputError
from reportgen.inputs.values.scores import LEAST_CONFIDENCE, ROUNDING
from reportgen.settings import Settings
from reportgen.settings.decision import DecisionSettings
from reportgen.settings.locations import portable, short_name
from reportgen.settings.time import TimeSettings
from reportgen.settings.words import WordSettings
from reportgen.version import __version__

SETTINGS_FILE = "settings.json"
# The settings that are embedded, and the only ones that verify takes from a file. They are listed one by one
# so that a query, a server or a mail address can neither leak from a report nor be run from one.
RECORDED = (
    *("data", "outcomes", "id", "sheet", "outcomes_sheet", "decimal", "date_order", "encoding", "timezone"),
    *("label", "score", "positive", "negative", "direction", "probability", "baseline", "baseline_direction"),
    "only_positives",
    *("preset", "others", "predicted", "weight", "count", "group", "segment", "date", "allow_missing"),
    *DecisionSettings.model_fields,
    *TimeSettings.model_fields,
    *WordSettings.model_fields,
    *("paper", "brand", "commentary", "templates", "gates", "approval"),
)
_PACKAGES = ("numpy", "pyarrow", "babel", "weasyprint")


def recorded_settings(settings: Settings) -> dict[str, Any]:
    """Defaults too, since a later release may have others."""
    dumped = portable(settings, include=set(RECORDED))
    return {key: dumped[key] for key in RECORDED}


def as_first_read(settings: Settings, result: Mapping[str, Any]) -> Settings:
    """Settings recorded by 0.1.0, with its readings spelt out where today's release would ask or differ."""
    if "others" in result["settings"]:
        return settings
    update: dict[str, Any] = {"id": settings.outcomes and settings.id, "maturity_days": 0}
    if settings.positive is not None and settings.negative is not None:
        update["others"] = "exclude"
    data = result.get("data")
    low, high = (
        data.get(f"{end}_score") if isinstance(data, Mapping) else None for end in ("lowest", "highest")
    )
    if settings.probability is None and len(settings.score) == 1 and type(low) is type(high) is float:
        if low >= LEAST_CONFIDENCE and high <= 1:
            update["probability"] = True
        elif 0 < max(-low, high - 1) <= ROUNDING:
            update["probability"] = False
    return settings.model_copy(update=update)


def settings_bytes(stored: Mapping[str, Any]) -> bytes:
    """The embedded file, which is what the settings' hash is of."""
    return (json.dumps(stored, ensure_ascii=False, indent=1) + "\n").encode()


def versions() -> dict[str, str]:
    own = {"reportgen": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in _PACKAGES}


def of_file(role: Role, path: Path) -> Fingerprint:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            return Fingerprint(role, "file", short_name(path.name), digest)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def of_values(role: Role, cases: Cases) -> Fingerprint:
    """Of the columns in use, with the rows sorted, since a database returns them in any order."""
    dates = None if cases.date is None else cases.date.astype("datetime64[ms]").astype(np.int64)
    described = [each for each in (cases.grade, *cases.features.values()) if each is not None]
    named = [*cases.segments.values(), *(each for each in described if isinstance(each, Categories))]
    given = (
        *(cases.outcome, *cases.scores.values(), cases.baseline, cases.weight, cases.count),
        *(*cases.amounts.values(), *(each.codes for each in cases.segments.values()), cases.group, dates),
        # No number that was read is as large as the one that stands for a gap.
        *(
            each.codes if isinstance(each, Categories) else np.nan_to_num(each, nan=1e301)
            for each in described
        ),
    )
    columns = [each for each in given if each is not None]
    order = bulk.order_of(columns[0])
    for column in columns[1:]:
        order = bulk.take(order, bulk.order_of(bulk.take(column, order)))
    digest = hashlib.sha256(json.dumps([each.names for each in named]).encode())
    for column in columns:
        ordered = bulk.take(column, order)
        for part in bulk.parts(len(order)):
            # Adding zero turns -0.0 into 0.0.
            digest.update((ordered[part] + 0.0).astype("<f8", copy=False).data)
    return Fingerprint(role, "values", "", digest.hexdigest())
