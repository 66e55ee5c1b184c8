"""Delta, Iceberg, Hudi and Databricks keep superseded Parquet files beside the current ones."""

import json
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reportgen.errors import InputError
from reportgen.inputs.paths import expand

_LOG = "_delta_log"
_COMMIT = re.compile(r"(\d{20})\.json")
_CHECKPOINT = re.compile(r"(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet")
# Features with which a current file's rows and column names are still the table's.
_PLAIN_FEATURES = {"timestampNtz", "vacuumProtocolCheck", "typeWidening", "deletionVectors", "columnMapping"}


def current_files(location: str) -> tuple[list[Path], list[str]]:
    """The files at a path or glob, less those that their table has superseded, and a note of that."""
    paths = expand(location)
    if paths == [Path(os.path.expanduser(location))]:  # noqa: PTH111 (as in ``expand``)
        return paths, []
    table_of, live_files = cache(_table_of), cache(_live_files)
    uncommitted = cache(_uncommitted)

    def is_current(path: Path) -> bool:
        folder = path.parent.resolve()
        table = table_of(folder) if path.suffix == ".parquet" else None
        return folder / path.name in live_files(table) if table else path.name not in uncommitted(folder)

    kept = list(filter(is_current, paths))
    if not kept:
        raise InputError(f"No file that matches {location!r} is in the current version of its table.")
    left = len(paths) - len(kept)
    note = f"Left out {left:,} of {len(paths):,} files, which are not in the table's current version."
    return kept, [note] if left else []


def _uncommitted(folder: Path) -> set[str]:
    """The files of a Databricks job that never finished, and those that a later job replaced."""
    names = set()
    for started in folder.glob("_started_*"):
        job = started.name.removeprefix("_started_")
        if not (folder / f"_committed_{job}").exists():
            names |= {path.name for path in folder.glob(f"*-tid-{job}-*")}
    for record in folder.glob("_committed_*"):
        try:
            names |= set(json.loads(record.read_bytes() or "{}").get("removed", ()))
        except (ValueError, TypeError, AttributeError):
            raise _refusal(folder, f"a Databricks folder whose {record.name} cannot be read") from None
    return names


def _table_of(folder: Path) -> Path | None:
    """The Delta table that a folder is in."""
    for above in (folder, *folder.parents):
        if os.path.isdir(above / _LOG):  # noqa: PTH112 (pathlib's raises without permission)
            return above
        if os.path.isdir(above / ".hoodie"):  # noqa: PTH112
            raise _refusal(above, "a Hudi table, whose folder also holds superseded rows")
        if folder.is_relative_to(above / "data") and any(above.glob("metadata/*.metadata.json*")):
            raise _refusal(above, "an Iceberg table, whose folder also holds superseded rows")
    return None


def _refusal(table: Path, what: str) -> InputError:
    return InputError(
        f"{table.name} is {what}. Read it with Spark or its own library, and pass the data frame to "
        "reportgen, or export it to a new Parquet file."
    )


def _live_files(table: Path) -> set[Path]:
    live: dict[str, Any] = {}
    latest: dict[str, Any] = {}
    try:
        for actions in _versions(table):
            # A version may remove a file and add it again, in either order.
            for action in actions:
                if action.get("remove"):
                    live.pop(unquote(action["remove"]["path"]), None)
            for action in actions:
                if action.get("add"):
                    live[unquote(action["add"]["path"])] = action["add"].get("deletionVector")
                latest |= {kind: action[kind] for kind in ("metaData", "protocol") if action.get(kind)}
        mapping = dict(latest["metaData"].get("configuration") or {}).get("delta.columnMapping.mode", "none")
        features = set(latest["protocol"].get("readerFeatures") or ()) - _PLAIN_FEATURES
    except (ValueError, KeyError, TypeError, AttributeError):
        raise _refusal(table, "a Delta table whose log is incomplete, or cannot be read here") from None
    obstacles = {
        "deletion vectors": any(live.values()),
        "column mapping": mapping != "none",
        "files that are missing or lie elsewhere": not all((table / name).is_file() for name in live),
        **dict.fromkeys(sorted(features), True),
    }
    if found := [what for what, met in obstacles.items() if met]:
        raise _refusal(table, f"a Delta table with {found[0]}")
    return {table / name for name in live}


def _versions(table: Path) -> Iterator[list[dict[str, Any]]]:
    """The actions of the last whole checkpoint, then those of each later commit."""
    import pyarrow.parquet

    log = table / _LOG
    names = sorted(path.name for path in log.iterdir())
    checkpoints: dict[tuple[int, int], list[str]] = {}
    for found in filter(None, map(_CHECKPOINT.fullmatch, names)):
        checkpoints.setdefault((int(found[1]), int(found[2] or 1)), []).append(found[0])
    whole = {version: parts for (version, count), parts in checkpoints.items() if len(parts) == count}
    start = max(whole, default=-1)
    for part in whole.get(start, ()):
        with (log / part).open("rb") as file, pyarrow.parquet.ParquetFile(file) as checkpoint:
            wanted = ["add.path", "add.deletionVector", "metaData.configuration", "protocol"]
            yield checkpoint.read(wanted).to_pylist()
    commits = [found for found in map(_COMMIT.fullmatch, names) if found and int(found[1]) > start]
    for version, commit in enumerate(commits, start + 1):
        if int(commit[1]) != version:
            raise ValueError("A commit is missing.")
        yield [json.loads(line) for line in (log / commit[0]).read_bytes().splitlines() if line.strip()]
