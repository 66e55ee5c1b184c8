"""Columns of numbers, however they are written."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.cases import Bools, Floats
from reportgen.errors import InputError, listing
from reportgen.inputs.arrow import (
    from_numpy,
    from_texts,
    is_text,
    matches,
    normalized,
    plain,
    to_numpy,
    trimmed,
)
from reportgen.inputs.table import SAMPLE_ROWS, Column
from reportgen.inputs.values.spelling import MISSING, NO, YES

_OTHER = {".": ",", ",": "."}
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3}|kr\.?|zł|Kč|Ft|S?Fr\.|Rs\.?|lei|円|元)"
# 1,234 and 1.234: a decimal in one convention, and over a thousand in the other.
_UNCLEAR = r"^\D*[1-9]\d{0,2}[%s]\d{3}\D*$"
_EXPONENT = r"(?:[eE][-+]?\d+)?"


def _shape(decimal: str) -> str:
    """The pattern of a number with this decimal mark. Groups of two are the Indian lakh and crore."""
    thousands = "|".join(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+" for mark in (_OTHER[decimal], "'’", " "))
    grouped = thousands + (r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else "")
    return rf"^[-+]?(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}$"


def decimal_evidence(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove: "0,5" proves the comma, and "1,234" proves nothing."""
    bare = {re.sub(r"^[^\d.,]+|\D+$", "", cell) for cell in cells}
    fits = {mark: {cell for cell in bare if re.match(_shape(mark), cell)} for mark in _OTHER}
    return {mark for mark in _OTHER if fits[mark] - fits[_OTHER[mark]]}


def shared_decimal(columns: Iterable[Column]) -> str | None:
    """The decimal mark that the columns agree on. It settles those that are unclear on their own."""
    marks = set()
    for column in columns:
        if column.decimal:
            marks.add(column.decimal)
        elif is_text(column.values.type):
            marks |= decimal_evidence(trimmed(column.values.slice(0, SAMPLE_ROWS)).to_pylist())
    return marks.pop() if len(marks) == 1 else None


def read_numbers(column: Column, stated: str | None = None, shared: str | None = None) -> Floats:
    """Finite numbers, with NaN for each missing one. ``stated`` is the ``decimal`` setting."""
    values = plain(column.values)
    kind = values.type
    if kind in (pa.float16(), pa.float32()):
        numbers = to_numpy(values.cast(pa.float32()), np.float32, np.nan)
    elif kind in (pa.float64(), pa.bool_(), pa.null()) or pa.types.is_integer(kind):
        numbers = to_numpy(values.cast(pa.float64(), safe=False), np.float64, np.nan)
    elif pa.types.is_decimal(kind):
        # Through text, since Arrow's direct cast is not correctly rounded.
        numbers = to_numpy(values.cast(pa.string()).cast(pa.float64()), np.float64, np.nan)
    else:
        numbers = _parse(column, trimmed(values, numeric=True), stated, shared)
    # Such a number stands in for infinity, as numpy's nan_to_num writes it, and any sum of it would overflow.
    problem = "which is not a finite number, or is beyond 1e300. Correct the cell or empty it."
    refuse_any(column, (numbers > np.float64(1e300)) | (numbers < np.float64(-1e300)), problem)
    return numbers


def refuse_any(column: Column, wrong: Bools, problem: str) -> None:
    if wrong.any():
        others = np.count_nonzero(wrong) - 1
        raise column.fault(
            int(wrong.argmax()), problem + (f" The column has {others:,} more." if others else "")
        )


def _replace(texts: Any, pattern: str, replacement: str) -> Any:
    return pc.replace_substring_regex(texts, pattern, replacement)


def _among(lowered: Any, words: Iterable[str]) -> Bools:
    return to_numpy(pc.is_in(lowered, value_set=from_texts(list(words))), bool)


def _parse(column: Column, texts: Any, stated: str | None, shared: str | None) -> Floats:
    lowered = pc.ascii_lower(texts)
    missing = _among(lowered, MISSING)
    if (yes := _among(lowered, YES)).any() and (yes | missing | _among(lowered, NO)).all():
        return np.where(missing, np.nan, yes)
    texts = pc.if_else(from_numpy(missing), from_texts(["0"])[0], texts)
    percent = np.zeros(len(texts), bool)
    if matches(texts, r"[^-0-9.,eE]|\d-").any():
        texts, percent = _strip_signs(column, texts)
    decimal = _decimal_mark(column, texts, stated, shared)
    texts = pc.replace_substring(texts, _OTHER[decimal], "")
    if matches(texts, "['’ ]").any():
        texts = _replace(texts, "['’ ]", "")
    texts = pc.replace_substring(texts, ",", ".")
    if percent.any():
        # Moving the point in the text keeps 7% exactly equal to 0.07.
        texts = pc.if_else(from_numpy(percent), _replace(texts, "^(.+)$", r"\1e-2"), texts)
    numbers: Floats = to_numpy(texts.cast(pa.float64()), np.float64)
    if percent.any():
        refuse_any(column, ~percent & (np.abs(numbers) > 1), "with no % sign, unlike other rows. Add it.")
    numbers[missing] = np.nan
    return numbers


def _strip_signs(column: Column, texts: Any) -> tuple[Any, Bools]:
    """Bare numbers with a leading minus, and which of them were percentages."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = _replace(_replace(texts, r"\p{Zs}", " "), "[−–]", "-")
        if matches(texts, "[０-９]").any():
            texts = normalized(texts, "NFKC")
    if matches(texts, _CURRENCY).any():
        _check_currency(column, texts)
        texts = _replace(texts, rf"^([-+(]?) *{_CURRENCY} *([-+(]?[\d.,])", r"\1\2")
        texts = _replace(texts, rf"([\d)]) *{_CURRENCY}(\)?)$", r"\1\2")
        # Accounting formats show zero as a dash beside the sign.
        texts = _replace(texts, rf"^(?:{_CURRENCY} *-|- *{_CURRENCY})$", "0")
    texts = _replace(texts, r"^\(([\d.,].*)\)$|^((?:[\d.,].*)?\d)-$", r"-\1\2")
    percent = matches(texts, r"^[^eE]*\d ?%$")
    if percent.any():
        texts = pc.if_else(from_numpy(percent), pc.utf8_rtrim(texts, "% "), texts)
    return texts, percent


def _check_currency(column: Column, texts: Any) -> None:
    from babel.core import get_global

    signed = texts.filter(from_numpy(matches(texts, rf"{_CURRENCY}.*\d|\d.*{_CURRENCY}")))
    signs = sorted(
        pc.unique(pc.struct_field(pc.extract_regex(signed, f"(?P<sign>{_CURRENCY})"), 0)).to_pylist()
    )
    for sign in signs:
        if re.fullmatch("[A-Z]{3}", sign) and sign not in get_global("all_currencies"):
            refuse_any(column, matches(texts, sign), "which is not a number. Correct the cell or empty it.")
    if len(signs) > 1:
        raise InputError(f"Column {column.name!r} mixes currencies: {listing(signs)}. Convert them to one.")


def _decimal_mark(column: Column, texts: Any, stated: str | None, shared: str | None) -> str:
    fits = {mark: matches(texts, _shape(mark)) for mark in _OTHER}
    refuse_any(column, ~(fits["."] | fits[","]), "which is not a number. Correct the cell or empty it.")
    possible = [mark for mark in _OTHER if fits[mark].all()]
    if not possible:
        point, comma = (int((~fits[mark]).argmax()) for mark in ",.")
        raise InputError(
            f"Column {column.name!r} mixes decimal marks: {column.show(point)}, and {column.show(comma)}. "
            "Write them all one way."
        )
    unclear = matches(texts, _UNCLEAR % ".,")
    expected = stated or shared
    if not unclear.any():
        return possible[0]
    if expected in possible:
        return expected
    if stated:
        refuse_any(column, ~fits[stated], f"but 'decimal' is {stated!r}. Correct the cell or the setting.")
    if len(possible) == 1 and not shared:
        return possible[0]
    if not shared and column.plain_points and not matches(texts, ",").any():
        return "."
    raise column.fault(
        int(unclear.argmax()),
        "where the mark could be a decimal mark or a thousands mark. Set 'decimal' to the file's decimal "
        "mark: --decimal . or --decimal ,",
    )
