"""Parquet files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.arrow import trimmed
from reportgen.inputs.table import SAMPLE_ROWS, Column, ColumnKind, RawTable, numbered_from_one, tidy_names

PIECE_ROWS = 2**20


class Parquet(RawTable):
    def __init__(self, path: Path, name: str, in_pieces: bool = False) -> None:
        super().__init__(name, [])
        self.path = path
        # Arrow's default depends on its version. Reading ahead would hold more than one piece in memory.
        self._options = {"pre_buffer": False} if in_pieces else {}
        with self._open() as file:
            self.schema = file.schema_arrow
            self.rows: int = file.metadata.num_rows
            stored = self.schema.names
        if not in_pieces:
            limits.check_rows(self.rows, name)
        limits.check_columns(len(stored), name)
        self.names = tidy_names(stored)

    @contextmanager
    def _open(self) -> Iterator[pyarrow.parquet.ParquetFile]:
        try:
            with pyarrow.parquet.ParquetFile(self.path, **self._options) as file:
                yield file
        except (pa.ArrowException, OSError, UnicodeError):
            raise InputError(
                f"{self.name} is a damaged or incomplete Parquet file. Export it again."
            ) from None

    def sample(self) -> dict[str, list[str]]:
        with self._open() as file:
            batch = next(file.iter_batches(SAMPLE_ROWS), None)
            return {
                name: [] if batch is None else trimmed(batch.column(at)).to_pylist()
                for at, name in enumerate(self.names)
            }

    def _stored_names(self, kinds: Mapping[str, ColumnKind]) -> dict[str, str]:
        """The file's own spelling of each of these columns."""
        header = self.schema.names
        stored = {name: header[self.names.index(name)] for name in kinds}
        for name in stored.values():
            if header.count(name) > 1:
                raise InputError(f"{self.name} has several columns called {name!r}. Rename all but one.")
        return stored

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        stored = self._stored_names(kinds)
        with self._open() as file:
            table = file.read(list(stored.values()))
            table.validate(full=True)
        return {name: Column(name, table[stored[name]], numbered_from_one(self.name)) for name in kinds}

    def pieces(self, kinds: Mapping[str, ColumnKind]) -> Iterator[dict[str, Column]]:
        stored, first = self._stored_names(kinds), 0
        with self._open() as file:
            for batch in file.iter_batches(PIECE_ROWS, columns=list(stored.values())):
                place = numbered_from_one(self.name, skipped=first)
                yield {name: Column(name, batch[stored[name]], place) for name in kinds}
                first += batch.num_rows
