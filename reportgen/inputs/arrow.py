"""Move values between Python, numpy and Arrow, without importing pandas.

Importing pandas would add about a third to the time of a CSV or Parquet memo. pyarrow imports it in
``to_numpy``, ``np.asarray``, ``pa.array`` and ``pa.scalar``, and so in any compute function that is given a
Python value. ``to_numpy`` here goes through DLPack, which does not. In the other direction pyarrow has no
such call, so ``from_numpy`` and ``from_texts`` lay out the buffers for ``Array.from_buffers``. pandas and
Polars columns use those libraries' own conversions, in ``formats/frames.py``.
"""

import datetime
import json
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.cases import Bools, Ints

TEXT = pa.large_string()


def _chunks(values: Any) -> list[Any]:
    return [chunk for chunk in getattr(values, "chunks", [values]) if len(chunk)]


def to_numpy(values: Any, dtype: Any, missing: Any = 0) -> NDArray[Any]:
    """Copy numbers, booleans or times into a numpy array of ``dtype``, with ``missing`` for each null."""
    result, filler = np.empty(len(values), dtype), np.array([missing], dtype)
    # DLPack carries only numbers, with no nulls.
    carrier = {"b": np.uint8, "m": np.int64, "M": np.int64}.get(result.dtype.kind, dtype)
    start = 0
    for chunk in _chunks(values):
        numbers = chunk.cast(pa.from_numpy_dtype(carrier))
        if numbers.null_count:
            numbers = numbers.fill_null(from_numpy(filler.view(carrier))[0])
        result.view(carrier)[start : (start := start + len(chunk))] = np.from_dlpack(numbers)
    return result


def _packed(flags: Bools) -> Any:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def from_numpy(values: NDArray[Any], missing: Bools | None = None) -> Any:
    """An Arrow array of numbers or booleans."""
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    data = _packed(values) if values.dtype == bool else pa.py_buffer(values)
    validity = None if missing is None else _packed(~missing)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def from_texts(texts: Sequence[str]) -> Any:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(TEXT, len(encoded), buffers)


def _listed(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def cell_text(cell: Any) -> str:
    """A Python value as a text file would hold it."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float | np.floating) and cell != cell):
        return ""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else repr(float(cell))
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    if isinstance(cell, list | np.ndarray):
        return json.dumps(cell, ensure_ascii=False, default=_listed)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else str(cell)


def _unmistakable(cell: Any) -> str:
    """Write 1.234 as 1234e-3, so that its point cannot be taken for a thousands separator."""
    if not isinstance(cell, float | Decimal) or not Decimal(cell).is_finite():
        return cell_text(cell)
    sign, digits, exponent = Decimal(str(cell)).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"


def from_cells(cells: Sequence[Any], numeric: bool) -> Any:
    """Python values of any mix of types. They stay numbers if all are, and else become text."""
    if set(map(type, cells)) <= {float, type(None)}:
        numbers = np.array(cells, np.float64)
        return from_numpy(numbers, np.isnan(numbers))
    return from_texts(list(map(_unmistakable if numeric else cell_text, cells)))


def is_text(kind: Any) -> bool:
    return kind in (pa.string(), TEXT, pa.string_view())


def plain(values: Any) -> Any:
    """Decode a dictionary-encoded array. Any other array is returned as it is."""
    if not pa.types.is_dictionary(values.type):
        return values
    kind = TEXT if is_text(values.type.value_type) else values.type.value_type
    parts = [chunk.dictionary.cast(kind).take(chunk.indices) for chunk in _chunks(values)]
    return pa.chunked_array(parts, kind)


def as_text(values: Any, numeric: bool = False) -> Any:
    """Values of any type as text. Nulls may stay null."""
    values = plain(values)
    if pa.types.is_floating(values.type) and values.type != pa.float16() and not numeric:
        numbers = to_numpy(values, np.float32 if values.type == pa.float32() else np.float64, np.nan)
        missing = np.isnan(numbers)
        numbers[missing] = 0
        # Arrow would write a long id as 1.2345678901e+10.
        whole = (np.abs(numbers) < 1e16).all() and (numbers == np.round(numbers)).all()
        return from_numpy(numbers.astype(np.int64) if whole else numbers, missing).cast(TEXT)
    if not (pa.types.is_floating(values.type) or pa.types.is_duration(values.type)):
        try:
            return values.cast(TEXT)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            pass
    return from_texts(list(map(_unmistakable if numeric else cell_text, values.to_pylist())))


def widened(values: Any) -> Any:
    """Narrow floats as float64, by way of their shortest text, so that a float32 0.7 stays at least 0.7."""
    values = plain(values)
    if values.type not in (pa.float16(), pa.float32()):
        return values
    return values.cast(pa.float32()).cast(pa.string()).cast(pa.float64())


def trimmed(values: Any, numeric: bool = False) -> Any:
    """Text with no space around it, and "" for each null."""
    return pc.fill_null(pc.utf8_trim_whitespace(as_text(values, numeric)), from_texts([""])[0])


def normalized(texts: Any, form: Literal["NFC", "NFKC"]) -> Any:
    """Text without nulls, in a Unicode normal form."""
    return from_texts([unicodedata.normalize(form, text) for text in texts.to_pylist()])


def blanks_as_nulls(texts: Any) -> Any:
    return pc.if_else(pc.binary_length(texts).cast(pa.bool_()), texts, pa.nulls(1, texts.type)[0])


def matches(texts: Any, pattern: str) -> Bools:
    return to_numpy(pc.match_substring_regex(texts, pattern), bool, False)


def filled(values: Any) -> Bools:
    """Which cells hold more than spaces."""
    values = plain(values)
    if is_text(values.type) or values.type == pa.binary():
        return matches(values, r"\S")
    return to_numpy(values.is_valid(), bool)


def distinct(values: Any) -> tuple[Ints, Any]:
    """Dictionary-encode: each row's code, and each code's trimmed text. " a" and "a" keep two codes."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        chunks = _chunks(pa.chunked_array(_chunks(values), kind).unify_dictionaries())
    else:
        simple = is_text(kind) or pa.types.is_integer(kind) or kind in (pa.float64(), pa.bool_())
        # All the chunks of the result share one dictionary.
        chunks = _chunks((values if simple else as_text(values)).dictionary_encode())
    if not chunks:
        return np.empty(0, np.int32), from_texts([])
    # Fixed-width exports pad with NUL.
    texts = pc.utf8_rtrim(trimmed(chunks[0].dictionary), "\0 ")
    width = np.int8 if len(texts) < 127 else np.int32
    indices = pa.chunked_array([chunk.indices.cast(pa.from_numpy_dtype(width)) for chunk in chunks])
    if indices.null_count:
        texts = pa.concat_arrays([texts, from_texts([""])])
    return to_numpy(indices, width, len(texts) - 1), texts


def dictionary_codes(texts: Sequence[Any]) -> Ints:
    """For several arrays of text laid end to end, a code for each text, and -1 for each null."""
    encoded = pa.chunked_array([chunk for each in texts for chunk in _chunks(each)], TEXT).dictionary_encode()
    return to_numpy(pa.chunked_array([chunk.indices for chunk in encoded.chunks], pa.int32()), np.int32, -1)


def release_memory() -> None:
    """Return the memory that Arrow has freed to the system, so that numpy can use it."""
    pa.default_memory_pool().release_unused()


def pick(values: Any, rows: Ints) -> Any:
    """The values in these rows, and a null for each row that is -1."""
    values = plain(values)
    # The result is one array, and Arrow's ordinary text type ends at 2 GiB.
    return (values.cast(TEXT) if is_text(values.type) else values).take(from_numpy(rows, rows < 0))
