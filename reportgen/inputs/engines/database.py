"""A table or a query at a database URL, read in one read-only transaction."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa
import sqlalchemy as sa

from reportgen.errors import InputError, listing, suggestion
from reportgen.inputs.arrow import as_text, from_cells
from reportgen.inputs.engines.base import Engine, Sql, word
from reportgen.inputs.engines.secrets import one_statement, without_secrets
from reportgen.inputs.names import spellings
from reportgen.inputs.scratch import Scratch
from reportgen.inputs.source import SAMPLE_ROWS
from reportgen.settings import Settings
from reportgen.settings.locations import short_name

_ROWS_AT_ONCE = 50_000


class Database(Engine):
    """Any database that SQLAlchemy knows. ``dialects`` has what sets the tested ones apart."""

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
                rows: Any = sa.table(_quoted(table), schema=schema and _quoted(schema))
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
        columns: list[Sql] = [sa.column(_quoted(each)).label(f"c{at}") for at, each in enumerate(header)]
        relation = sa.select(*columns).select_from(rows).subquery("numbered")
        super().__init__(name, self.TITLE, header, types, relation)

    def _begin(self) -> None:
        """Start a transaction in which every question is put to the same snapshot."""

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

    def without_nan(self, number: Sql) -> Sql:
        # A database that has no NaN may read the word as 0.
        return sa.case((number == 0.0, number), else_=super().without_nan(number))


def _quoted(name: str) -> str:
    return sa.quoted_name(name, True)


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
