"""What the aggregation needs of an engine: its columns as expressions, and a way to run a SELECT."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql.compiler import SQLCompiler

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.arrow import is_text, trimmed
from reportgen.inputs.table import SAMPLE_ROWS, Column, ColumnKind, RawTable, numbered_from_one, tidy_names
from reportgen.settings import Settings

Sql = sa.ColumnElement[Any]
LOAD_ROWS = "set 'engine' to \"memory\" (--engine memory), which loads every row"


class Engine(RawTable):
    """A table that answers SQL. ``relation`` has one column for each of ``types``, in order."""

    def __init__(self, name: str, title: str, header: list[str], types: list[Any], relation: Any) -> None:
        limits.check_columns(len(header), name)
        super().__init__(name, tidy_names(header))
        # What the appendix calls the engine.
        self.title = title
        self.relation = relation
        self._types = dict(zip(self.names, types, strict=True))
        self._columns: dict[str, Sql] = dict(zip(self.names, relation.c, strict=True))

    @abstractmethod
    def fetch(self, query: sa.Select[Any]) -> list[Any]:
        """The result's columns, as Arrow arrays."""

    @abstractmethod
    def wall_clock(self, instants: Sql, timezone: str) -> Sql:
        """Timestamps with an offset, as the time of day in a zone."""

    def sample(self) -> dict[str, list[str]]:
        columns = self.fetch(sa.select(self.relation).limit(SAMPLE_ROWS))
        return {name: trimmed(each).to_pylist() for name, each in zip(self.names, columns, strict=True)}

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        query = sa.select(*(self._columns[name] for name in kinds))
        # Counted first, so that a table that is too large is refused before it is sent.
        rows = self.fetch(sa.select(sa.func.count()).select_from(query.limit(limits.ROWS + 1).subquery("t")))
        limits.check_rows(rows[0][0].as_py(), self.name)
        place = numbered_from_one(self.name)
        return {
            name: Column(name, values.cast(pa.float32()) if self.is_float32(name) else values, place)
            for name, values in zip(kinds, self.fetch(query), strict=True)
        }

    def is_float32(self, name: str) -> bool:
        return bool(self._types[name] == pa.float32())

    def key(self, name: str) -> Sql:
        """A label or a segment, as it is stored."""
        return self._columns[name]

    def number(self, name: str) -> Sql:
        """A double, with NULL for NaN."""
        column, kind = self._columns[name], self._types[name]
        if kind == pa.bool_():
            column = sa.cast(column, sa.Integer)
        elif not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)):
            raise self.not_numbers(name, "text" if is_text(kind) else str(kind))
        return self.without_nan(sa.cast(column, sa.Double))

    def without_nan(self, number: Sql) -> Sql:
        return sa.func.nullif(number, sa.cast(word("NaN"), sa.Double), type_=sa.Double)

    def rounded_to_float32(self, number: Sql) -> Sql:
        return sa.cast(sa.cast(number, sa.REAL), sa.Double)

    def stray(self, name: str) -> Sql | None:
        """The cells of a number column that are neither numbers nor missing, where there can be any."""
        return None

    def not_numbers(self, name: str, held: str) -> InputError:
        return InputError(
            f"Column {name!r} of {self.name} holds {held}, and {self.title} can count only numbers. "
            f"Cast it to a number, or {LOAD_ROWS}."
        )

    def day(self, name: str, settings: Settings, period: str) -> tuple[Sql, list[Sql]]:
        """Each row's day, in a form that ``read_dates`` can parse, and the keys to group periods by."""
        column, kind = self._columns[name], self._types[name]
        if not (pa.types.is_timestamp(kind) or pa.types.is_date(kind)):
            day = without_clock(column, settings.timezone) if is_text(kind) else column
            return day, [day]
        day = sa.cast(
            self.wall_clock(column, settings.timezone) if getattr(kind, "tz", None) else column, sa.Date
        )
        return day, [sa.func.date_trunc(word(period), day)]


def word(text: str) -> Sql:
    """An SQL string literal. It is not escaped, so pass only constants or a validated time zone."""
    return sa.literal_column(f"'{text}'")


def without_clock(texts: Sql, timezone: str) -> Sql:
    """ISO times cut to their day, unless an offset may move them to another. All else stays as it is."""
    clock = sa.func.substr(texts, 11)
    if timezone == "UTC":
        clock = sa.func.replace(sa.func.replace(clock, "+00:00", ""), "Z", "")
    local = (clock.not_like(f"%{sign}%") for sign in "+-ZC")
    plain = sa.and_(texts.like("____-__-_____:__%"), clock.not_like("%GMT"), *local)
    return sa.case((plain, sa.func.substr(texts, 1, 10)), else_=texts)


def numbered(table: str, width: int) -> Any:
    """A relation with columns named c0, c1 and so on, so that no name of the user's enters the SQL."""
    return sa.table(sa.quoted_name(table, False), *(sa.column(f"c{at}") for at in range(width)))


class _Doubles(SQLCompiler):
    def render_literal_value(self, value: Any, type_: Any) -> str:
        # Without an exponent, DuckDB and Spark read a number as a DECIMAL.
        return f"{value:.17e}" if isinstance(value, float) else super().render_literal_value(value, type_)


class _Standard(DefaultDialect):
    statement_compiler = _Doubles
    supports_native_boolean = True


def as_sql(query: sa.Select[Any]) -> str:
    """The text of a query, for an engine that SQLAlchemy has no dialect for."""
    return str(query.compile(dialect=_Standard(), compile_kwargs={"literal_binds": True}))
