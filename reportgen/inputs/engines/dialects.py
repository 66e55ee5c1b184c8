"""What sets SQLite, PostgreSQL and MySQL apart from any other database."""

import re
from typing import Any, ClassVar

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from reportgen.inputs.arrow import is_text
from reportgen.inputs.cells import MISSING
from reportgen.inputs.engines.base import Engine, Sql, word
from reportgen.inputs.engines.database import Database
from reportgen.inputs.scratch import Scratch
from reportgen.settings import Settings


class Sqlite(Database):
    """Any cell may hold any type, and a cast would turn text such as NA into 0."""

    TITLE = "SQLite"

    def _begin(self) -> None:
        self._connection.exec_driver_sql("BEGIN")

    def number(self, name: str) -> Sql:
        return sa.case((self._is_number(name), sa.cast(self.key(name), sa.Double)))

    def stray(self, name: str) -> Sql:
        text = sa.func.lower(sa.func.trim(self.key(name)))
        return sa.case((self._is_number(name), sa.null()), (text.not_in(MISSING), self.key(name)))

    def _is_number(self, name: str) -> Sql:
        return sa.func.typeof(self.key(name)).in_([word("integer"), word("real")])


class Postgres(Database):
    TITLE = "PostgreSQL"
    TYPES: ClassVar[dict[Any, Any]] = {
        16: pa.bool_(),
        700: pa.float32(),
        1082: pa.date32(),
        1114: pa.timestamp("us"),
        1184: pa.timestamp("us", "UTC"),
        **dict.fromkeys((20, 21, 23, 701, 1700), pa.float64()),
    }

    def _begin(self) -> None:
        self._connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        if self._connection.dialect.driver == "psycopg":
            _keep_odd_times_as_text(self._connection.connection.driver_connection)

    def without_nan(self, number: Sql) -> Sql:
        return Engine.without_nan(self, number)

    def wall_clock(self, instants: Sql, timezone: str) -> Sql:
        # CET is first looked up as an abbreviation, with no summer time. A colon makes it a zone's file.
        is_abbreviation = timezone in ("CET", "EET", "MET", "WET")
        return sa.func.timezone(sa.literal(f":{timezone}") if is_abbreviation else word(timezone), instants)


def _keep_odd_times_as_text(connection: Any) -> None:
    """Python has no 'infinity', year BC or 24:00, and one such cell would fail the whole query."""
    from psycopg import DataError
    from psycopg.adapt import Loader
    from psycopg.pq import Format

    kinds = ("date", "time", "timetz", "timestamp", "timestamptz", "interval")
    oids = [connection.adapters.types[kind].oid for kind in kinds]
    usual = {oid: connection.adapters.get_loader(oid, Format.TEXT) for oid in oids}

    class Lenient(Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            self._usual = usual[oid](oid, context)

        def load(self, data: Any) -> Any:
            try:
                return self._usual.load(data)
            except (DataError, OverflowError):
                return bytes(data).decode()

    for oid in oids:
        connection.adapters.register_loader(oid, Lenient)


class MySql(Database):
    TITLE = "MySQL"
    TYPES: ClassVar[dict[Any, Any]] = {
        4: pa.float32(),
        10: pa.date32(),
        **dict.fromkeys((7, 12), pa.timestamp("us")),
        **dict.fromkeys((1, 2, 3, 5, 8, 9, 246), pa.float64()),
    }

    def _begin(self) -> None:
        self._connection.exec_driver_sql("START TRANSACTION READ ONLY")

    def without_nan(self, number: Sql) -> Sql:
        """It stores none, and reads the word as 0."""
        return number

    def rounded_to_float32(self, number: Sql) -> Sql:
        return sa.cast(sa.cast(number, sa.Float), sa.Double)

    def key(self, name: str) -> Sql:
        column = super().key(name)
        if not is_text(self._types[name]):
            return column
        # The usual collations would put "Sur", "sur" and "sûr" in one group.
        return sa.cast(column, mysql.CHAR(charset="utf8mb4")).collate("utf8mb4_bin")

    def day(self, name: str, settings: Settings, period: str | None) -> tuple[Sql, list[Sql]]:
        """It has no date_trunc, so every day is kept apart."""
        day, _ = super().day(name, settings, period)
        return day, [day]


class MariaDb(MySql):
    TITLE = "MariaDB"


def open_database(url: str, settings: Settings, scratch: Scratch) -> Database:
    known = {
        "sqlite": Sqlite,
        "postgres": Postgres,
        "postgresql": Postgres,
        "mysql": MySql,
        "mariadb": MariaDb,
    }
    return known.get(re.split("[+:]", url)[0], Database)(url, settings, scratch)
