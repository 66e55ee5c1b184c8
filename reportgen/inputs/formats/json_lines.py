"""JSON Lines, and JSON that holds a list of records or an object of columns."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.arrow import cell_text, from_cells
from reportgen.inputs.encoding import undecodable
from reportgen.inputs.formats.text import TextFile
from reportgen.inputs.table import (
    SAMPLE_ROWS,
    Column,
    ColumnKind,
    RawTable,
    numbered_from_one,
    spellings,
    tidy_names,
)

_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


class JsonLines(RawTable):
    def __init__(self, text: TextFile, wanted: Sequence[str]) -> None:
        super().__init__(text.name, [])
        self._text = text
        self._one_a_line = True
        self._document: list[dict[str, Any]] | None = None
        self._first = list(islice(self._records(), SAMPLE_ROWS))
        keys = dict.fromkeys(key for record in self._first for key in record)
        # A key may be left out where it has no value, as an outcome often is.
        if not all(spellings(name, list(keys)) for name in wanted):
            keys = dict.fromkeys(key for record in self._records() for key in record)
        limits.check_columns(len(keys), self.name)
        self.names = tidy_names(list(keys))
        self._keys = dict(zip(self.names, keys, strict=True))

    def sample(self) -> dict[str, list[str]]:
        return {name: [cell_text(each.get(key)) for each in self._first] for name, key in self._keys.items()}

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        keys = [self._keys[name] for name in kinds]
        values = self._read_with_arrow(keys, list(kinds.values()))
        if values is None:
            cells: list[list[Any]] = [[] for _ in keys]
            for record in self._records():
                for key, column in zip(keys, cells, strict=True):
                    column.append(record.get(key))
            values = [
                from_cells(each, kind == "number") for each, kind in zip(cells, kinds.values(), strict=True)
            ]
        place = numbered_from_one(self.name, "record")
        return {name: Column(name, each, place) for name, each in zip(kinds, values, strict=True)}

    def _read_with_arrow(self, keys: list[str], kinds: list[ColumnKind]) -> list[Any] | None:
        """The fast path, for flat records in which each key keeps one type."""
        fields = []
        for key, kind in zip(keys, kinds, strict=True):
            types = {type(record.get(key)) for record in self._first} - {type(None)}
            if types == {int, float} or (types == {int} and kind == "number"):
                types = {float}
            if len(types) != 1 or "." in key or not key.isprintable() or not types <= set(_TYPES):
                return None
            fields.append((key, _TYPES[types.pop()]))
        if not self._one_a_line:
            return None
        options = pyarrow.json.ParseOptions(
            explicit_schema=pa.schema(fields), unexpected_field_behavior="ignore"
        )
        try:
            with pa.OSFile(str(self._text.path)) as file:
                table = pyarrow.json.read_json(file, parse_options=options)
            table.validate(full=True)
        except pa.ArrowException:
            return None
        return [table[key] for key in keys]

    def _records(self) -> Iterator[dict[str, Any]]:
        try:
            with self._text.path.open(encoding="utf-8-sig") as file:
                lines = (
                    (number, bare)
                    for number, line in enumerate(file, 1)
                    if (bare := line.strip().removesuffix(",")) and not bare.startswith(("//", "```"))
                )
                for position, (number, line) in enumerate(lines):
                    if position == 0 and self._is_document(line):
                        yield from self._whole()
                        return
                    yield self._flat(self._parse(line, number), f"Line {number:,}")
        except UnicodeError:
            raise undecodable(self.name, "UTF-8") from None

    def _is_document(self, line: str) -> bool:
        if line.startswith("[") or line == "{" or self._text.line_ends <= 1:
            self._one_a_line = False
        return not self._one_a_line

    def _whole(self) -> list[dict[str, Any]]:
        if self._document is None:
            limits.check(
                self._text.size, limits.JSON_ARRAY_BYTES, "bytes of JSON", self.name, "Use JSON Lines."
            )
            whole = self._parse(self._text.path.read_text("utf-8-sig"), 1)
            records = whole if isinstance(whole, list) else self._from_columns(whole)
            self._document = [self._flat(each, f"Item {at:,}") for at, each in enumerate(records, 1)]
        return self._document

    def _from_columns(self, whole: dict[str, Any]) -> list[Any]:
        """Records from an object of lists, or of objects keyed by row as pandas writes them."""
        if not whole or not all(isinstance(each, list | dict) for each in whole.values()):
            return [whole]
        columns = {
            key: each if isinstance(each, dict) else dict(enumerate(each)) for key, each in whole.items()
        }
        rows = next(iter(columns.values())).keys()
        if any(column.keys() != rows for column in columns.values()):
            raise InputError(f"The columns of {self.name} differ in length. Write one object for each case.")
        return [{key: column[row] for key, column in columns.items()} for row in rows]

    def _parse(self, text: str, first_line: int) -> Any:
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            line = first_line + getattr(error, "lineno", 1) - 1
            reason = getattr(error, "msg", "it is too long or too deeply nested")
            raise InputError(
                f"Line {line:,} of {self.name} is not valid JSON: {reason}. Correct it."
            ) from None

    def _flat(self, record: Any, place: str) -> dict[str, Any]:
        """Nested objects give dotted names: ``model.score``."""
        if not isinstance(record, dict):
            raise InputError(f'{place} of {self.name} is not an object such as {{"label": 1, "score": 0.9}}.')
        while nested := [key for key, value in record.items() if type(value) is dict]:
            record = dict(record)
            for key in nested:
                record |= {f"{key}.{inner}": value for inner, value in record.pop(key).items()}
        return dict(record)
