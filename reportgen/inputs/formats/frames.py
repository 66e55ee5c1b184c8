"""pandas, Polars and Arrow frames, and mappings of columns. Only the columns asked for are converted."""

import datetime
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.arrow import from_cells, from_numpy, pick, trimmed
from reportgen.inputs.table import SAMPLE_ROWS, Column, ColumnKind, RawTable, numbered_from_one, tidy_names


class Frame(RawTable):
    """Columns in memory, which ``column_at`` gives by position."""

    def __init__(
        self, name: str, header: Sequence[object] = (), column_at: Callable[[int], Any] = [].__getitem__
    ) -> None:
        limits.check_columns(len(header), name)
        super().__init__(name, tidy_names([str(each) for each in header]))
        self._column_at = column_at

    def sample(self) -> dict[str, list[str]]:
        return {
            name: trimmed(to_arrow(_first_rows(self._column_at(at)), name)).to_pylist()
            for at, name in enumerate(self.names)
        }

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        columns = {
            name: Column(
                name,
                to_arrow(self._column_at(self.names.index(name)), name, kind == "number"),
                numbered_from_one(self.name),
            )
            for name, kind in kinds.items()
        }
        check_lengths(columns)
        return columns


def check_lengths(columns: Mapping[str, Column]) -> None:
    if len({len(column.values) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name!r} has {len(column.values):,}" for name, column in columns.items())
        raise InputError(f"The columns differ in length: {lengths}. Give one value for each case.")


def is_from(library: str, value: object, *classes: str) -> bool:
    """``isinstance``, without importing a library that the caller has not."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


def open_frame(data: Any) -> Frame:
    if is_from("polars", data, "LazyFrame"):
        # Separate queries need not give their rows in the same order, so it is collected once.
        data = data.collect()
    if is_from("polars", data, "DataFrame"):
        return Frame("data", data.columns, data.to_series)
    if is_from("pandas", data, "DataFrame"):
        levels = [name for name in data.index.names if name is not None and name not in data.columns]
        width = data.shape[1]
        return Frame(
            "data",
            [*data.columns, *levels],
            lambda at: data.iloc[:, at] if at < width else data.index.get_level_values(levels[at - width]),
        )
    if isinstance(data, Mapping):
        return Frame("data", list(data), list(data.values()).__getitem__)
    try:
        table = pa.table(data) if hasattr(data, "__arrow_c_stream__") else None
    except (pa.ArrowException, TypeError):
        table = None
    if table is None:
        raise InputError(
            f"The data is a {type(data).__name__}. Give a path or a pandas, Polars or Arrow frame, or give "
            "arrays as label= and score=."
        )
    return Frame("data", table.column_names, table.column)


def _first_rows(values: Any) -> Any:
    rows = getattr(values, "iloc", values)
    return rows[:SAMPLE_ROWS] if hasattr(rows, "__getitem__") and not isinstance(rows, Mapping) else rows


def to_arrow(values: Any, name: str, numeric: bool = False) -> Any:
    """One column, from anything like an array."""
    if is_from("polars", values, "Series"):
        # Arrow has no type for these.
        values = (
            values.to_list() if str(values.dtype) in ("Object", "Int128", "UInt128") else values.to_arrow()
        )
    if is_from("pandas", values, "DataFrame") and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if is_from("pandas", values, "Series", "Index", "Categorical"):
        return _from_pandas(values, numeric)
    return values if isinstance(values, pa.Array | pa.ChunkedArray) else _from_array(values, name, numeric)


def _from_pandas(values: Any, numeric: bool) -> Any:
    try:
        kind = sys.modules["pandas"].api.types.infer_dtype(values) if values.dtype == object else None
        if kind == "date":
            # Arrow converts each date slowly, and there are few that differ. pandas counts times as dates.
            codes, days = values.factorize()
            if set(map(type, days)) == {datetime.date}:
                return pick(pa.array(days, pa.date32()), codes)
        # Arrow would turn True into 1.0 or drop an offset to make mixed objects fit one type.
        if kind in (None, "string"):
            converted = pa.array(values)
            # Periods and the intervals of pd.cut are named by pandas alone.
            if not isinstance(getattr(converted.type, "value_type", converted.type), pa.BaseExtensionType):
                return converted
    except (pa.ArrowException, TypeError, UnicodeError):
        pass
    cells = zip(values.tolist(), values.isna().tolist(), strict=True)
    return from_cells([None if missing else cell for cell, missing in cells], numeric)


def _from_array(values: Any, name: str, numeric: bool) -> Any:
    try:
        array = np.asanyarray(values)
    except (ValueError, TypeError, RuntimeError):
        array = np.empty(())
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        fix = (
            "For predict_proba, pass the positive class's column: proba[:, 1] where that is classes_[1]. "
            "For several models, pass a dict of name to scores."
            if array.ndim == 2 and numeric
            else "Give a list or an array."
        )
        shape = f"has shape {array.shape}" if array.ndim else f"is a {type(values).__name__}"
        raise InputError(f"{name!r} {shape}, but needs one value for each case. {fix}")
    limits.check_rows(len(array), repr(name))
    if array.dtype.kind in "biuf" and array.itemsize <= 8:
        return from_numpy(np.ma.getdata(array), np.ma.getmaskarray(array) if np.ma.is_masked(array) else None)
    if array.dtype.kind == "M":
        stamps = np.asarray(array, "datetime64[us]")
        return from_numpy(stamps.view(np.int64), np.isnat(stamps)).cast(pa.timestamp("us"))
    # numpy turns a list of numbers and text into text, NaN included.
    return from_cells(
        values if isinstance(values, list) and np.ndim(values) == 1 else array.tolist(), numeric
    )
