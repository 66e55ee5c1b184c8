"""The columns that a folder of Parquet files keeps in its paths, as in ``region=North/``."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from reportgen.inputs.arrow import from_numpy, from_texts
from reportgen.inputs.table import Column, ColumnKind, RawTable, numbered_from_one, spellings

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def with_partitions(table: RawTable, within: Path) -> RawTable:
    """A file's table, with a column for each ``name=value`` in its path ``within`` the folder."""
    pairs = (map(unquote, part.split("=", 1)) for part in within.parent.parts if "=" in part)
    values = {key: "" if value == _NO_VALUE else value for key, value in pairs}
    values = {key: value for key, value in values.items() if not spellings(key, table.names)}
    return _Partition(table, values) if values and table.names else table


class _Partition(RawTable):
    def __init__(self, table: RawTable, values: Mapping[str, str]) -> None:
        super().__init__(table.name, [*table.names, *values])
        self._table, self._values = table, values
        self.notes = table.notes

    def sample(self) -> dict[str, list[str]]:
        sample = self._table.sample()
        rows = len(sample[self.names[0]])
        return sample | {key: [value] * rows for key, value in self._values.items()}

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        return self._completed(self._table.read(self._stored(kinds)), kinds)

    def pieces(self, kinds: Mapping[str, ColumnKind]) -> Iterator[dict[str, Column]]:
        return (self._completed(piece, kinds) for piece in self._table.pieces(self._stored(kinds)))

    def _stored(self, kinds: Mapping[str, ColumnKind]) -> dict[str, ColumnKind]:
        """Those that the file holds. At least one is read, to count the rows."""
        stored = {name: kind for name, kind in kinds.items() if name not in self._values}
        return stored or {self.names[0]: "text"}

    def _completed(self, columns: dict[str, Column], kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        codes = from_numpy(np.zeros(len(next(iter(columns.values())).values), np.int8))
        for name in kinds.keys() & self._values.keys():
            values = pa.DictionaryArray.from_arrays(codes, from_texts([self._values[name]]))
            columns[name] = Column(name, values, numbered_from_one(self.name))
        return {name: columns[name] for name in kinds}
