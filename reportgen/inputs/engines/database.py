"""A table or a query at a database URL, read in one read-only transaction.

SQLite, PostgreSQL and MySQL each have a subclass. Passwords and query text are kept out of messages.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import parse_qsl, quote, unquote

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from reportgen.errors import InputError, listing, suggestion
from reportgen.inputs.arrow import as_text, from_cells, is_text
from reportgen.inputs.engines.base import Engine, Sql, word
from reportgen.inputs.scratch import Scratch
from reportgen.inputs.source import backend_of
from reportgen.inputs.table import SAMPLE_ROWS, spellings
from reportgen.inputs.values.spelling import MISSING
from reportgen.settings import Settings
from reportgen.settings.locations import short_name

_ROWS_AT_ONCE = 50_000


class Database(Engine):
    """What the tested databases share. Any other one only hands over its rows, as ``OtherDatabase``."""

    TITLE = "the database"
    # By the driver's code for a type. Any other type is taken from the first rows.
    TYPES: ClassVar[dict[Any, Any]] = {}

    def __init__(self, url: str, settings: Settings, scratch: Scratch) -> None:
        self._url, self._query = url, None if settings.query is None else settings.query.get_secret_value()
        with self._explained():
            self._connection = _connect(url, scratch)
            self._begin()
            if self._query is None:
                schema, table = _find_table(self._connection, settings.table, short_name(url))
                name = f"table {table}"
                rows: Any = sa.table(self._name(table), schema=schema and self._name(schema))
            else:
                name = "the query"
                # A colon would start a parameter, and a comment may end the last line.
                statement = one_statement(self._query).replace(":", r"\:")
                rows = sa.text(f"({statement}\n) cases")
            everything = sa.select(sa.text("*")).select_from(rows)
            first = self._connection.execute(everything.limit(SAMPLE_ROWS))
            header, codes = list(first.keys()), [each[1] for each in first.cursor.description]
            types = [each.type for each in _as_arrow(first.all(), len(header))]
        if self.TYPES:
            types = [self.TYPES.get(code, seen) for code, seen in zip(codes, types, strict=True)]
        if repeated := [each for each in header if header.count(each) > 1]:
            raise InputError(f"The query gives several columns called {repeated[0]!r}. Rename all but one.")
        columns: list[Sql] = [sa.column(self._name(each)).label(f"c{at}") for at, each in enumerate(header)]
        relation = sa.select(*columns).select_from(rows).subquery("numbered")
        super().__init__(name, self.TITLE, header, types, relation)

    def _name(self, name: str) -> str:
        return sa.quoted_name(name, True)

    def _begin(self) -> None:
        """Start a transaction in which every query sees the same snapshot."""

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """The driver's error is dropped whole, since it holds the statement and may hold the password."""
        try:
            yield
        except sa.exc.SQLAlchemyError as error:
            reason = without_secrets(str(getattr(error, "orig", None) or error), self._url, self._query)
            raise InputError(f"Cannot read from {short_name(self._url)}: {reason}.") from None

    def fetch(self, query: sa.Select[Any]) -> list[Any]:
        width = len(query.selected_columns)
        with self._explained(), self._connection.execute(query) as result:
            parts = [_as_arrow(rows, width) for rows in result.partitions(_ROWS_AT_ONCE)]
        return [_joined(chunks) for chunks in zip(*parts or [_as_arrow([], width)], strict=True)]

    def wall_clock(self, instants: Sql, timezone: str) -> Sql:
        return sa.func.timezone(word(timezone), instants)


class OtherDatabase(Database):
    def __init__(self, url: str, settings: Settings, scratch: Scratch) -> None:
        super().__init__(url, settings, scratch)
        self.notes.append(f"Fetched the columns in use from {self.name}, and counted them in memory.")

    def _name(self, name: str) -> str:
        """Oracle and Snowflake store names in capitals, and SQLAlchemy reports those in lower case."""
        return name


def _connect(location: str, scratch: Scratch) -> sa.Connection:
    url = _parsed(location)
    backend, options = url.get_backend_name(), {}
    if backend == "sqlite":
        path = Path(url.database or "").expanduser()
        if not path.is_file():
            raise InputError(
                f"There is no SQLite file {str(path)!r}. Write sqlite:///name or sqlite:////path."
            )
        options["creator"] = lambda: sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
    try:
        engine = sa.create_engine(url, poolclass=sa.NullPool, **options)
    except sa.exc.NoSuchModuleError:
        raise InputError(f"SQLAlchemy knows no {url.drivername!r} database. Install its dialect.") from None
    except ImportError as error:
        if backend in ("mysql", "mariadb") and "+" not in url.drivername:
            raise InputError(
                f"{backend}:// needs the library mysqlclient. Or install PyMySQL with "
                f'pip install ".[mysql]", and write {backend}+pymysql://.'
            ) from None
        extra = {"psycopg": "postgres", "pymysql": "mysql"}.get(str(error.name))
        fix = f'pip install ".[{extra}]"' if extra else "pip"
        raise InputError(
            f"{url.drivername}:// needs the library {error.name}. Install it with {fix}."
        ) from None
    return scratch.enter_context(engine.connect())


def _parsed(location: str) -> sa.URL:
    try:
        url = sa.make_url(location)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # The rest of a password with a bare @ would be looked up as the host.
    if url is None or (url.host and "@" in f"{url.host}{url.database}"):
        raise InputError(
            "The database URL cannot be read. Write it like postgresql://user:password@host:5432/database, "
            "with %40 for an @ in the password."
        )
    return url.set(drivername="postgresql") if url.drivername == "postgres" else url


def _find_table(connection: sa.Connection, wanted: str | None, database: str) -> tuple[str | None, str]:
    inspector = sa.inspect(connection)

    def tables(schema: str | None) -> list[str]:
        stored = (
            inspector.get_materialized_view_names(schema) if connection.dialect.name == "postgresql" else []
        )
        return sorted([*inspector.get_table_names(schema), *inspector.get_view_names(schema), *stored])

    schema, known = None, tables(None)
    if wanted is None:
        found = f" It has {listing(known)}." if known else ""
        raise InputError(
            f"Which table of {database} holds the cases? Set 'table' (--table) or 'query'.{found}"
        )
    name = wanted
    if "." in wanted and not spellings(wanted, known):
        prefix, _, name = wanted.partition(".")
        schemas = inspector.get_schema_names()
        if not spellings(prefix, schemas):
            raise InputError(f"{database} has no schema {prefix[:60]!r}. {suggestion(prefix, schemas)}")
        schema = spellings(prefix, schemas)[0]
        known = tables(schema)
    matches = spellings(name, known)
    if len(matches) == 1:
        return schema, matches[0]
    if inspector.has_table(name, schema):
        return schema, name
    hint = suggestion(name, known) if known else "Write schema.table for one in another schema."
    raise InputError(f"{database} has no table {wanted[:60]!r}. {hint}")


def _as_arrow(rows: Sequence[Sequence[Any]], width: int) -> list[Any]:
    def column(cells: Sequence[Any]) -> Any:
        try:
            return pa.array(cells)
        except (pa.ArrowException, TypeError, ValueError, OverflowError):
            return from_cells(cells, numeric=False)

    return [column(cells) for cells in (zip(*rows, strict=True) if rows else [()] * width)]


def _joined(chunks: Sequence[Any]) -> Any:
    kinds = {chunk.type for chunk in chunks} - {pa.null()}
    if len(kinds) > 1 and kinds != {pa.int64(), pa.float64()}:
        return pa.chunked_array([as_text(chunk) for chunk in chunks])
    kind = kinds.pop() if len(kinds) == 1 else pa.float64()
    return pa.chunked_array([chunk.cast(kind, safe=False) for chunk in chunks], kind)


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
        """MySQL stores no NaN, and would read the word as 0."""
        return number

    def rounded_to_float32(self, number: Sql) -> Sql:
        return sa.cast(sa.cast(number, sa.Float), sa.Double)

    def key(self, name: str) -> Sql:
        column = super().key(name)
        if not is_text(self._types[name]):
            return column
        # The usual collations would put "Sur", "sur" and "sûr" in one group.
        return sa.cast(column, mysql.CHAR(charset="utf8mb4")).collate("utf8mb4_bin")

    def day(self, name: str, settings: Settings, period: str) -> tuple[Sql, list[Sql]]:
        """MySQL has no date_trunc, so rows are grouped by day."""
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
    return known.get(backend_of(url), OtherDatabase)(url, settings, scratch)


# Text constants, quoted names and comments.
_QUOTED = re.compile(
    r"""\b[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|\$(\w*)\$.*?\$\1\$|"[^"]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL
)
_SECRET_OPTION = re.compile("pass|pwd|secret|token|key|odbc", re.IGNORECASE)


def one_statement(query: str) -> str:
    """The query without its closing semicolon. A second statement is refused."""
    bare = _QUOTED.sub(lambda found: (" " if found[0][0] in "-/" else "x") * len(found[0]), query)
    bare = bare.rstrip("; \t\r\n")
    if ";" in bare or not re.match(r"[\s(]*(select|with|values|table)\b", bare, re.IGNORECASE):
        raise InputError("'query' must be one SELECT statement, since reportgen only reads.")
    return query[: len(bare)]


def without_secrets(message: str, url: str, query: str | None) -> str:
    """A driver's message down to its first line, which says why and leaves out the statement."""
    rest = url.partition("://")[2]
    password = rest.rpartition("@")[0].partition(":")[2]
    options = [value for key, value in parse_qsl(rest.rpartition("?")[2]) if _SECRET_OPTION.search(key)]
    secrets = {form for each in (password, *options) for form in (each, unquote(each), quote(each, safe=""))}
    message = next(iter(message.strip().splitlines()), "")
    if query:
        constants = [found[0].strip("'$") for found in _QUOTED.finditer(query) if found[0][0] != '"']

        def hidden(found: re.Match[str]) -> str:
            # A server quotes the token that it stumbled on. A lone name is worth showing.
            is_name = re.fullmatch(r"[^\W\d][\w.]*", found[1]) and not any(found[1] in c for c in constants)
            return found[0] if is_name or found[1].strip("'") not in query else '"…"'

        message = re.sub('"([^"]*)(?:"|$)', hidden, message)
        secrets |= {constant for constant in constants if len(constant) > 3}
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, "…")
    return message[:300].rstrip(".")
