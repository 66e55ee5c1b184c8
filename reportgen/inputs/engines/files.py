"""Files for DuckDB. Plain Parquet is read in place; all else is parsed once into a private Parquet copy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from reportgen.errors import InputError
from reportgen.inputs.arrow import TEXT, as_text, from_numpy, is_text, release_memory, widened
from reportgen.inputs.build import column_kinds
from reportgen.inputs.columns import choose_columns, named_columns
from reportgen.inputs.dates import read_dates
from reportgen.inputs.engines.base import Engine, Sql
from reportgen.inputs.engines.cells import number_columns, read_checked_numbers
from reportgen.inputs.engines.duck import Duck
from reportgen.inputs.engines.pieces import LargeFile, LargeParquet, open_large
from reportgen.inputs.formats.lake import current_files
from reportgen.inputs.formats.stacked import Stacked
from reportgen.inputs.names import match_column
from reportgen.inputs.scratch import Scratch
from reportgen.inputs.source import Column
from reportgen.settings import Settings
from reportgen.settings.locations import short_name


def open_files(location: str, settings: Settings, scratch: Scratch) -> tuple[Engine, Settings]:
    """The engine, and the settings with their columns chosen."""
    wanted = [name for _, name in named_columns(settings)]
    paths, left_out = current_files(location)
    files = [open_large(path, settings, scratch, wanted) for path in paths]
    head = files[0].head if len(files) == 1 else Stacked(short_name(location), [each.head for each in files])
    if not head.names:
        raise InputError(f"{head.name} is empty. Check the export that made it.")
    settings, choices = choose_columns(head.names, head.sample, settings, head.name)
    parquet = [each for each in files if isinstance(each, LargeParquet)]
    if len(parquet) == len(files) and _readable_in_place(parquet, settings):
        engine = Duck(head.name, [each.path for each in parquet], parquet[0].schema, scratch)
    else:
        engine = _Copy(head.name, [each for each in files if each.head.names], settings, scratch)
    engine.notes[:0] = [*left_out, *dict.fromkeys(head.notes), *choices]
    return engine, settings


def _readable_in_place(files: Sequence[LargeParquet], settings: Settings) -> bool:
    schema = files[0].schema
    types = dict(zip(files[0].head.names, schema.types, strict=True))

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
    """One column may be both an amount and a segment, so the copy has a column for each use."""

    def __init__(self, name: str, files: Sequence[LargeFile], settings: Settings, scratch: Scratch) -> None:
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
            for file in files:
                own = {each: match_column(each, file.head.names, "data", file.head.name) for each in kinds}
                for piece in file.pieces({own[each]: kind for each, kind in kinds.items()}):
                    parsed = self._parse({each: piece[own[each]] for each in kinds}, settings)
                    writer.write_table(pa.Table.from_arrays(parsed, schema=schema), 2**17)
        release_memory()
        if len(self._date_notes) > 1:
            raise InputError(
                f"Column {settings.date!r} writes its dates in several ways. Write them one way."
            )
        super().__init__(name, [path], schema, scratch)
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

    def day(self, name: str, settings: Settings, period: str | None) -> tuple[Sql, list[Sql]]:
        return super().day("day", settings, period)
