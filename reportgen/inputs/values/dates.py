"""Columns of dates, however they are written."""

import datetime
import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.cases import Floats, Ints
from reportgen.inputs.arrow import blanks_as_nulls, distinct, from_numpy, matches, plain, to_numpy, trimmed
from reportgen.inputs.table import Column, fold
from reportgen.inputs.values.numbers import read_numbers, refuse_any
from reportgen.inputs.values.spelling import is_missing
from reportgen.settings import Settings

Dates = NDArray[np.datetime64]

_UNIT = "datetime64[us]"
_DAY = 86_400
_NOT_A_DATE = "which is not a date. Write it like 2026-01-31 or 2026-01-31 14:30."
_PARTS = (
    r"(?is)^(?P<day>.*?)(?:[T\s,:_]+(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:[.,](?P<fraction>\d+))?[\s\pZ]*"
    r"(?P<half>[AP]M)?\s*(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$"
)
# Spreadsheets count days from 30 December 1899. These are the years 1954 to 2119.
_SERIALS, _SERIAL_OF_1970 = (20_000, 80_000), 25_569


def read_dates(column: Column, settings: Settings) -> tuple[Dates, list[str]]:
    """Wall-clock times in the report's zone, with NaT for each missing one, and notes on the reading."""
    values = plain(column.values)
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        return _from_timestamps(values, settings.timezone), []
    texts = trimmed(values)
    for zone in (None, "UTC"):
        try:
            # A cast that fails is slow, so it is tried on the first rows before the whole column.
            blanks_as_nulls(texts.slice(0, 100)).cast(pa.timestamp("us", zone))
            return _from_timestamps(
                blanks_as_nulls(texts).cast(pa.timestamp("us", zone)), settings.timezone
            ), []
        except pa.ArrowInvalid:
            continue
    rows, texts = distinct(texts)
    filled = matches(texts, r"\d")
    numeric = matches(texts, r"^\d+(?:[.,]\d+)?(?:e\+?\d+)?$")
    if filled.any() and (numeric == filled).all():
        return _from_numbers(column, read_numbers(column, settings.decimal), settings.timezone)
    return _from_text(column, texts, rows, settings)


def _from_timestamps(values: Any, timezone: str) -> Dates:
    if getattr(values.type, "tz", None) is None:
        values = values.cast(pa.timestamp("us"), safe=False)
    elif timezone == "UTC":
        values = values.cast(pa.timestamp("us", "UTC"), safe=False)
    else:
        values = pc.local_timestamp(values.cast(pa.timestamp("us", timezone), safe=False))
    return to_numpy(values, _UNIT, np.datetime64("NaT", "us"))


def _in_zone(instants: Dates, timezone: str) -> Dates:
    stamps = from_numpy(instants.view(np.int64), np.isnat(instants)).cast(pa.timestamp("us", "UTC"))
    return _from_timestamps(stamps, timezone)


def _from_seconds(seconds: Floats) -> Dates:
    dates = np.round(np.nan_to_num(seconds) * 1e6).astype(np.int64).view(_UNIT)
    dates[np.isnan(seconds)] = np.datetime64("NaT", "us")
    return dates


def _from_numbers(column: Column, numbers: Floats, timezone: str) -> tuple[Dates, list[str]]:
    numbers = numbers.astype(np.float64)
    typical = np.nanmedian(numbers)

    def lies(low: float, high: float) -> bool:
        if low <= typical < high:
            refuse_any(column, (numbers < low) | (numbers >= high), _NOT_A_DATE)
        return bool(low <= typical < high)

    if lies(*_SERIALS):
        dates = _from_seconds(np.round((numbers - _SERIAL_OF_1970) * _DAY))
        return dates, [f"Read {column.name!r} as spreadsheet dates, counted from 1900."]
    if lies(1900_01_01, 2200_01_01) or lies(1900_01, 2200_01):
        packed, codes = np.unique(numbers if typical > 1e7 else numbers * 100 + 1, return_inverse=True)
        days = [np.nan if np.isnan(n) else _seconds(n // 10_000, n // 100 % 100, n % 100) for n in packed]
        refuse_any(column, np.isinf(days)[codes] | (numbers % 1 > 0), _NOT_A_DATE)
        return _from_seconds(np.array(days)[codes]), []
    for scale, unit in ((1, "seconds"), (1e3, "milliseconds"), (1e6, "microseconds"), (1e9, "nanoseconds")):
        if lies(3e8 * scale, 5e9 * scale):
            dates = _in_zone(_from_seconds(numbers / scale), timezone)
            return dates, [f"Read {column.name!r} as {unit} since 1970, in UTC."]
    raise column.fault(int(np.isfinite(numbers).argmax()), _NOT_A_DATE)


def _from_text(column: Column, texts: Any, rows: Ints, settings: Settings) -> tuple[Dates, list[str]]:
    """Each part has few distinct values, so each is parsed once. Infinity marks what cannot be read.

    ``texts`` are the distinct cells, and ``rows`` says which of them each row holds.
    """
    parts = pc.extract_regex(texts, _PARTS)

    def part(name: str, parse: Callable[[str], float]) -> Floats:
        codes, values = distinct(pc.struct_field(parts, name))
        return np.array([parse(value) for value in values.to_pylist()], np.float64)[codes][rows]

    codes, days = distinct(pc.struct_field(parts, "day"))
    seconds, notes = _read_days(column, codes[rows], days.to_pylist(), settings)
    clock, half, offset = part("clock", _clock), part("half", _half), part("zone", _offset)
    refuse_any(column, np.isinf(clock) | ((half >= 0) & (clock >= 13 * 3600)), _NOT_A_DATE)
    dates = _from_seconds(
        seconds + np.where(half >= 0, clock % (_DAY / 2) + half, clock) - np.nan_to_num(offset)
    )
    micros = pc.utf8_slice_codeunits(pc.utf8_rpad(pc.struct_field(parts, "fraction"), 6, "0"), 0, 6)
    dates += to_numpy(micros.cast(pa.int64()), "timedelta64[us]")[rows]
    zoned = ~np.isnan(offset)
    dates[zoned] = _in_zone(dates[zoned], settings.timezone)
    return dates, notes


def _clock(text: str) -> float:
    hours, minutes, seconds, *_ = (*map(int, re.findall(r"\d+", text)), 0, 0, 0)
    return hours * 3600 + minutes * 60 + seconds if hours < 24 and minutes < 60 and seconds <= 60 else np.inf


def _half(text: str) -> float:
    return {"AM": 0, "PM": _DAY / 2}.get(text.upper(), -1)


def _offset(text: str) -> float:
    if not text or text.isalpha():
        return 0 if text else np.nan
    digits = text[1:].replace(":", "")
    return (int(digits[:2]) * 3600 + int(digits[2:] or 0) * 60) * (-1 if text[0] == "-" else 1)


def _read_days(column: Column, codes: Ints, days: list[str], settings: Settings) -> tuple[Floats, list[str]]:
    """Try each order of day, month and year on the whole column. Those that fit it must agree."""
    orders = [settings.date_order] if settings.date_order else ["dmy", "mdy", "ymd"]
    readings = {order: np.array([_day(text, order, settings.locale) for text in days]) for order in orders}
    fitting = [order for order in orders if not np.isinf(readings[order]).any()]
    if "dmy" in fitting and "ymd" in fitting and all("." in text or is_missing(text) for text in days):
        # 31.01.26 is how much of Europe writes a date, and nobody's way of writing 2031.
        fitting.remove("ymd")
    if not fitting:
        wrong = {order: np.isinf(reading)[codes] for order, reading in readings.items()}
        refuse_any(
            column,
            np.all(list(wrong.values()), axis=0),
            _NOT_A_DATE + " Check 'date_order'." * (len(orders) == 1),
        )
        best = min(wrong.values(), key=np.count_nonzero)
        refuse_any(
            column, best, "but other rows have the day and month the other way round. Write them one way."
        )
    seconds = readings[fitting[0]]
    for order in fitting[1:]:
        differs = (readings[order] != seconds) & ~np.isnan(seconds)
        if differs.any():
            raise column.fault(
                int(differs[codes].argmax()),
                "and no row shows the order of day, month and year. "
                f"Set 'date_order' (--date-order) to {' or '.join(fitting)}.",
            )
    first = {"d": "day", "m": "month", "y": "year"}[fitting[0][0]]
    notes = [f"Read {column.name!r} with the {first} first."] if len(fitting) < len(orders) else []
    return seconds[codes], notes


def _day(text: str, order: str, locale: str) -> float:
    if is_missing(text):
        return np.nan
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[年月日]", " ", fold(text))
    numbers = re.findall(r"\d+", text)
    months, fillers = _month_names(locale)
    names = [word for word in re.findall(r"[^\W\d_]+", text) if word in months or word not in fillers]
    if ":" in text or any(len(number) > 4 for number in numbers) or any(name not in months for name in names):
        return np.inf
    long = [len(number) == 4 for number in numbers]
    if names:
        # In Spanish "mar" is both a weekday and a month, and the weekday comes first.
        month = months[names[-1]]
        if long == [True]:
            return _seconds(int(numbers[0]), month, 1)
        if len(numbers) != 2:
            return np.inf
        day, year = numbers[::-1] if long[0] else numbers
        return _seconds(_year(year), month, int(day))
    if sorted(long) == [False, True]:
        return _seconds(int(numbers[long.index(True)]), int(numbers[long.index(False)]), 1)
    if len(numbers) != 3 or (order == "ymd" and long[2]):
        return np.inf
    fields = dict(zip("ymd" if long[0] else order, numbers, strict=True))
    return _seconds(_year(fields["y"]), int(fields["m"]), int(fields["d"]))


def _year(digits: str) -> int:
    """Two-digit years mean 1969 to 2068, as in POSIX."""
    year = int(digits)
    return year if len(digits) == 4 else year + (1900 if year >= 69 else 2000) if len(digits) == 2 else 0


def _seconds(year: float, month: float, day: float) -> float:
    try:
        return (datetime.date(int(year), int(month), int(day)) - datetime.date(1970, 1, 1)).days * _DAY
    except ValueError:
        return np.inf


@cache
def _month_names(locale: str) -> tuple[dict[str, int], set[str]]:
    """Months by name, in English and the report's language, and the words that may stand beside them."""
    from babel import Locale

    months, fillers = {"sept": 9}, {"of", "de", "at", "г"}
    for language in (Locale.parse("en"), Locale.parse(locale)):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                months |= {fold(name).strip("."): n for n, name in language.months[context][width].items()}
                fillers |= {fold(name).strip(".") for name in language.days[context][width].values()}
    return months, fillers
