"""Files counted by DuckDB, within a fixed amount of memory.

Plain Parquet is read in place. Any other file is parsed once into a temporary Parquet copy.
"""

import glob
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import sqlalchemy as sa

from reportgen.errors import InputError
from reportgen.inputs.arrow import TEXT, as_text, from_numpy, is_text, release_memory, widened
from reportgen.inputs.build import column_kinds
from reportgen.inputs.combine import Stacked
from reportgen.inputs.engines.base import Engine, Sql, as_sql, numbered, word
from reportgen.inputs.engines.groups import number_columns, read_checked_numbers
from reportgen.inputs.formats.parquet import Parquet
from reportgen.inputs.scratch import Scratch
from reportgen.inputs.table import Column, RawTable
from reportgen.inputs.values.dates import read_dates
from reportgen.settings import Settings

_MEGABYTES, _MEGABYTES_A_THREAD = 768, 96


class Duck(Engine):
    """``paths`` all have the Arrow ``schema``."""

    def __init__(self, name: str, paths: Sequence[Path], schema: Any, scratch: Scratch) -> None:
        super().__init__(name, "DuckDB", schema.names, schema.types, numbered("cases", len(schema)))
        self._patterns = [glob.escape(str(path.absolute())) for path in paths]
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": str(scratch.new_path()),
        }
        self._connection = scratch.enter_context(duckdb.connect(config=config))
        ((threads,),) = self._connection.sql("SELECT current_setting('threads')").fetchall()
        self._connection.execute(f"SET memory_limit = '{_MEGABYTES + _MEGABYTES_A_THREAD * threads}MB'")
        self._connection.execute("SET enable_progress_bar = false")

    def fetch(self, query: sa.Select[Any]) -> list[Any]:
        cases = (
            f"WITH cases({', '.join(self.relation.c.keys())}) AS NOT MATERIALIZED "
            "(SELECT * FROM read_parquet($paths, hive_partitioning = false))"
        )
        try:
            result = self._connection.sql(f"{cases} {as_sql(query)}", params={"paths": self._patterns})
            return list(result.to_arrow_table().columns)
        except duckdb.Error as error:
            raise InputError(f"DuckDB could not read {self.name}: {str(error).splitlines()[0]}") from None

    def wall_clock(self, instants: Sql, timezone: str) -> Sql:
        if timezone == "UTC":
            return sa.func.make_timestamp(sa.func.epoch_us(instants))
        return sa.func.timezone(word(timezone), instants)


def open_duckdb(table: RawTable, settings: Settings, scratch: Scratch) -> Engine:
    """An engine for the files of this table. ``settings`` must already name its columns."""
    files = table.parts if isinstance(table, Stacked) else [table]
    parquet = [each for each in files if isinstance(each, Parquet)]
    if len(parquet) == len(files) and _readable_in_place(parquet, settings):
        return Duck(table.name, [each.path for each in parquet], parquet[0].schema, scratch)
    return _Copy(table, settings, scratch)


def _readable_in_place(files: Sequence[Parquet], settings: Settings) -> bool:
    schema = files[0].schema
    types = dict(zip(files[0].names, schema.types, strict=True))

    def is_number(kind: Any) -> bool:
        return pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64(), pa.bool_())

    def is_key(kind: Any) -> bool:
        return is_number(kind) or is_text(kind.value_type if pa.types.is_dictionary(kind) else kind)

    date = types[settings.date] if settings.date else pa.date32()
    return (
        # DuckDB would cast every file to the types of the first, and takes "a" and "A" for one name.
        all(each.schema.equals(schema) for each in files)
        and len({name.lower() for name in schema.names}) == len(schema)
        and all(is_number(types[name]) for name in number_columns(settings))
        and all(is_key(types[name]) for name in (str(settings.label), *settings.segment))
        and (pa.types.is_timestamp(date) or pa.types.is_date(date))
    )


class _Copy(Duck):
    """A temporary Parquet copy of the parsed columns. A column with two uses is stored once for each."""

    def __init__(self, table: RawTable, settings: Settings, scratch: Scratch) -> None:
        self._keys = list(dict.fromkeys([str(settings.label), *settings.segment]))
        self._numbers = number_columns(settings)
        fields = [(f"key{at}", TEXT) for at in range(len(self._keys))]
        fields += [(f"number{at}", pa.float64()) for at in range(len(self._numbers))]
        fields += [("day", pa.date32())] if settings.date else []
        schema, path, kinds = pa.schema(fields), scratch.new_path(".parquet"), column_kinds(settings)
        self._date_notes: set[str] = set()
        with pyarrow.parquet.ParquetWriter(
            path, schema, use_dictionary=schema.names[: len(self._keys)], write_statistics=False
        ) as writer:
            for piece in table.pieces(kinds):
                writer.write_table(pa.Table.from_arrays(self._parse(piece, settings), schema=schema), 2**17)
        release_memory()
        if len(self._date_notes) > 1:
            raise InputError(
                f"Column {settings.date!r} writes its dates in several ways. Write them one way."
            )
        super().__init__(table.name, [path], schema, scratch)
        self.notes += self._date_notes

    def _parse(self, columns: Mapping[str, Column], settings: Settings) -> list[Any]:
        parsed = [as_text(columns[name].values) for name in self._keys]
        for name, values in read_checked_numbers(columns, settings).items():
            array = from_numpy(values)
            parsed.append(widened(array) if name in settings.score else array.cast(pa.float64()))
        if settings.date:
            dates, notes = read_dates(columns[settings.date], settings)
            self._date_notes.update(notes)
            days = dates.astype("datetime64[D]").view(np.int64).astype(np.int32)
            parsed.append(from_numpy(days, np.isnat(dates)).cast(pa.date32()))
        return parsed

    def is_float32(self, name: str) -> bool:
        return False

    def key(self, name: str) -> Sql:
        return super().key(f"key{self._keys.index(name)}")

    def number(self, name: str) -> Sql:
        return super().number(f"number{self._numbers.index(name)}")

    def day(self, name: str, settings: Settings, period: str) -> tuple[Sql, list[Sql]]:
        return super().day("day", settings, period)
