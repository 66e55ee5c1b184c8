"""The record of what was sent: a SQLite file that one run holds at a time.

The lock is the operating system's and ends with the process. So whoever holds it knows that an
``unknown`` row was left by a run that is over, and not by one that is still sending.
"""

import datetime
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from reportgen.delivery.identity import Identity
from reportgen.delivery.outcome import Outcome
from reportgen.errors import InputError

LONGEST_WAIT_SECONDS = 1800
_APPLICATION_ID = int.from_bytes(b"RGen")
_DELIVERY = """
CREATE TABLE delivery (
    report TEXT NOT NULL,
    period TEXT NOT NULL,
    recipient TEXT NOT NULL COLLATE NOCASE,
    state TEXT NOT NULL CHECK (state IN ('sent', 'failed', 'unknown')),
    detail TEXT NOT NULL,
    retry TEXT NOT NULL CHECK (retry IN ('soon', 'next_run', 'never')),
    message_id TEXT NOT NULL,
    updated TEXT NOT NULL,
    PRIMARY KEY (report, period, recipient)
)"""
_POLICY = """
CREATE TABLE policy (
    report TEXT NOT NULL,
    first_seen TEXT NOT NULL,
    last_seen TEXT NOT NULL,
    policy TEXT NOT NULL,
    model TEXT,
    result TEXT NOT NULL,
    PRIMARY KEY (report, first_seen)
)"""
_SUMMARY = """
CREATE TABLE summary (
    report TEXT NOT NULL,
    period TEXT NOT NULL,
    as_of TEXT NOT NULL,
    matured TEXT,
    proposal TEXT CHECK (proposal IN ('more', 'fewer')),
    PRIMARY KEY (report, period)
)"""
_REFERENCE = """
CREATE TABLE reference (
    report TEXT NOT NULL,
    period TEXT NOT NULL,
    against TEXT NOT NULL,
    PRIMARY KEY (report, period)
)"""
# What each format adds to the one before it.
_MIGRATIONS = ((_DELIVERY,), (_POLICY, _SUMMARY, _REFERENCE))
FORMAT_VERSION = len(_MIGRATIONS)


class RecordBusyError(Exception):
    """Another run has held the record for longer than a delivery should take."""


@dataclass(frozen=True)
class Record:
    """The rows of one report and period. They are in several files where a link may move on from one."""

    files: dict[Path, sqlite3.Connection]
    report: Identity
    period: str

    def earlier(self, recipient: str) -> Outcome | None:
        """The latest outcome under any of the report's names. Each file that lacks it gets it."""
        rows = []
        for path, connection in self.files.items():
            with explained(path):
                found = connection.execute(
                    "SELECT report, state, detail, retry, message_id, updated FROM delivery "
                    "WHERE period = ? AND recipient = ?",
                    (self.period, recipient),
                ).fetchall()
            rows += [row[1:] for row in found if self.report.goes_by(row[0], path)]
        if not rows:
            return None
        # A mail that may have arrived outweighs a failure to send it again under another name.
        latest = max(rows, key=lambda row: (("failed", "unknown", "sent").index(row[0]), row[4]))
        self._store([(recipient, *latest)])
        return Outcome(recipient, latest[0], latest[1], latest[2], earlier=True)

    def write(self, outcomes: Iterable[Outcome], message_id: str) -> None:
        """Store the outcomes together. They are on the disk when this returns."""
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        self._store(
            [(each.recipient, each.state, each.detail, each.retry, message_id, now) for each in outcomes]
        )

    def _store(self, rows: list[tuple[str, ...]]) -> None:
        for path, connection in self.files.items():
            with explained(path), connection:
                stored = connection.execute(
                    "SELECT DISTINCT report FROM delivery WHERE period = ?", (self.period,)
                )
                # Under every name that it has had, so that no stale row outweighs this one.
                names = {name for (name,) in stored if self.report.goes_by(name, path)}
                names.add(self.report.name_in(path))
                wanted = {(name, self.period, *row) for name in names for row in rows}
                wanted -= set(connection.execute("SELECT * FROM delivery WHERE period = ?", (self.period,)))
                connection.executemany(
                    "REPLACE INTO delivery VALUES (?, ?, ?, ?, ?, ?, ?, ?)", sorted(wanted)
                )


@contextmanager
def held_record(record: Path, report: str | Identity, period: str) -> Iterator[Record]:
    """Open or create the record, once any other run has let go of it."""
    identity, files = Identity(report) if isinstance(report, str) else report, {}
    with ExitStack() as stack:
        for path in identity.records(record):
            with explained(path):
                files[path] = connection = stack.enter_context(closing(sqlite3.connect(path, timeout=0.5)))
                _lock(connection)
                _migrate(connection, stored_format(connection, path))
                connection.commit()
        yield Record(files, identity, period)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise InputError(
            f"The record of sent mail, {path}, cannot be used: {error}. Check that it is a record and that "
            "its folder exists and can be written, or set 'email.record' to another file."
        ) from None


def take_turn(connection: sqlite3.Connection, *statements: str) -> None:
    """Run statements that take a lock, once any other run has let go of the record."""
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    # Short waits in a loop, since Ctrl-C cannot break into SQLite's own.
    while True:
        try:
            for statement in statements:
                connection.execute(statement)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            connection.rollback()
            if time.monotonic() > deadline:
                raise RecordBusyError from None
        else:
            return


def _lock(connection: sqlite3.Connection) -> None:
    take_turn(connection, "BEGIN EXCLUSIVE")
    # Keeps the lock across commits. Set any sooner, two waiting runs could each keep a shared lock.
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")


def stored_format(connection: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file. One that is no record, or is from a later release, raises ``InputError``."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if (application, tables) == (0, 0):
        return 0
    if application != _APPLICATION_ID:
        raise InputError(f"{path} is another program's database. Set 'email.record' to another file.")
    if not 1 <= version <= FORMAT_VERSION:
        raise InputError(
            f"The record {path} has format {version}, and this release reads up to format {FORMAT_VERSION}. "
            "Upgrade reportgen."
        )
    return int(version)


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    """Inside the transaction that holds the lock, so a run that is killed leaves the former format whole."""
    if version == FORMAT_VERSION:
        return
    for statements in _MIGRATIONS[version:]:
        for statement in statements:
            connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
