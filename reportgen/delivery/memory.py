"""What the record remembers of a report's runs: the policy that each saw, and what each mail covered."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

from reportgen.delivery.identity import Identity
from reportgen.delivery.record import RecordBusyError, explained, stored_format, take_turn
from reportgen.errors import InputError


@dataclass(frozen=True)
class Sighting:
    """A policy that the runs from one day to another found in the settings. Days are in ISO 8601."""

    first_seen: str
    last_seen: str
    # JSON: the rule, and what is watched from the result file that held it.
    policy: str
    model: str | None
    result: str


@dataclass(frozen=True)
class Covered:
    period: str
    as_of: str
    # The latest period whose outcomes were due.
    matured: str | None
    # Whether the mail proposed to flag "more" or "fewer".
    proposal: str | None


@dataclass(frozen=True)
class Run:
    sighting: Sighting
    covered: Covered | None = None
    # By period, what its gain was measured against.
    references: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Memory:
    sightings: list[Sighting] = field(default_factory=list)
    covered: list[Covered] = field(default_factory=list)
    references: dict[str, str] = field(default_factory=dict)
    # The periods whose mail may have reached somebody.
    delivered: set[str] = field(default_factory=set)


def recall(record: Path, report: Identity) -> Memory:
    """Read without creating or changing anything, so that a preview is what ``--send`` would send."""
    files = [path for path in report.records(record) if path.exists()]
    memories = []
    for path in files:
        with (
            explained(path),
            closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", 0.5, uri=True)) as connection,
        ):
            try:
                take_turn(connection, "BEGIN", "SELECT count(*) FROM sqlite_master")
            except RecordBusyError:
                raise InputError(f"Another run still holds the record {path}. Try again later.") from None
            memories.append(_read(connection, path, report))
    return _merged(memories)


def remember(files: Mapping[Path, sqlite3.Connection], report: Identity, run: Run, *, anew: bool) -> None:
    """Store a run in records that are held. With ``anew``, its mail replaces an earlier one of the period."""
    stored = {}
    for path, connection in files.items():
        with explained(path):
            stored[path] = _read(connection, path, report)
    memory = _merged(list(stored.values()))
    memory.sightings = _with_sighting(memory.sightings, run.sighting)
    if run.covered and (anew or all(each.period != run.covered.period for each in memory.covered)):
        memory.covered = _by_period([*memory.covered, run.covered])
    memory.references = {**run.references, **memory.references}
    for path, connection in files.items():
        if replace(stored[path], delivered=memory.delivered) != memory:
            with explained(path), connection:
                _write(connection, path, report, memory)


def _with_sighting(known: list[Sighting], new: Sighting) -> list[Sighting]:
    if known and new.first_seen < known[-1].last_seen:
        # A run for a past day has today's settings, which say nothing of that day.
        return known
    if known and known[-1].first_seen == new.first_seen:
        return _with_sighting(known[:-1], new)
    if known and known[-1].policy == new.policy and new.model in (None, known[-1].model):
        return [*known[:-1], replace(known[-1], last_seen=new.last_seen, result=new.result)]
    return [*known, replace(new, model=new.model or (known[-1].model if known else None))]


def _by_period(covered: list[Covered]) -> list[Covered]:
    return sorted({each.period: each for each in covered}.values(), key=lambda each: each.period)


def _merged(memories: list[Memory]) -> Memory:
    """Of several files, the one that was written last has the whole history of policies."""
    ordered = sorted(memories, key=lambda each: each.sightings[-1].last_seen if each.sightings else "")
    return Memory(
        ordered[-1].sightings if ordered else [],
        _by_period([covered for each in ordered for covered in each.covered]),
        {period: name for each in ordered for period, name in each.references.items()},
        {period for each in ordered for period in each.delivered},
    )


def _own_rows(connection: sqlite3.Connection, path: Path, report: Identity, query: str) -> list[Any]:
    """The rows, less their first column, in which that column is one of the report's names."""
    rows = connection.execute(query).fetchall()
    names = {name for name in {row[0] for row in rows} if report.goes_by(name, path)}
    return [row[1:] for row in rows if row[0] in names]


def _read(connection: sqlite3.Connection, path: Path, report: Identity) -> Memory:
    def own(query: str) -> list[Any]:
        return _own_rows(connection, path, report, query)

    memory, version = Memory(), stored_format(connection, path)
    if version >= 1:
        memory.delivered = {
            each for (each,) in own("SELECT report, period FROM delivery WHERE state != 'failed'")
        }
    if version >= 2:
        memory.sightings = [Sighting(*row) for row in own("SELECT * FROM policy ORDER BY first_seen")]
        memory.covered = _by_period([Covered(*row) for row in own("SELECT * FROM summary")])
        memory.references = dict(own("SELECT * FROM reference"))
    return memory


def _write(connection: sqlite3.Connection, path: Path, report: Identity, memory: Memory) -> None:
    """The rows move to the report's present name."""
    tables: dict[str, list[tuple[Any, ...]]] = {
        "policy": [astuple(each) for each in memory.sightings],
        "summary": [astuple(each) for each in memory.covered],
        "reference": list(memory.references.items()),
    }
    name = report.name_in(path)
    for table, rows in tables.items():
        former = _own_rows(connection, path, report, f"SELECT DISTINCT report, report FROM {table}")
        connection.executemany(f"DELETE FROM {table} WHERE report = ?", former)
        for row in rows:
            connection.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", (name, *row))
