"""The kinds of value that settings take, as people type them."""

import datetime
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, PlainSerializer, PlainValidator

from reportgen.errors import InputError

_Item = TypeVar("_Item")


def parse_pairs(text: str) -> dict[str, str]:
    """Split ``a=1,b=2``. A comma that no ``key=`` follows belongs to the value."""
    pairs: dict[str, str] = {}
    for part in re.split(r"[,;]\s*(?=\w+\s*=)", text.strip().rstrip(",")):
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if not equals:
            raise InputError(f"{text[:60]!r} is not a list of pairs. Write it as key=value,key=value.")
        if key in pairs:
            raise InputError(f"{key!r} is given twice. Keep one.")
        pairs[key] = value
    return pairs


def parse_number(given: Any) -> float:
    """A finite number. Commas are refused, since 1,234 has two readings."""
    try:
        number = math.nan if isinstance(given, bool) else float(str(given).replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(
            f"{str(given)[:60]!r} is not a number. Write it like 1234.5, with no thousands mark or unit."
        )
    return number


def percentage(given: Any) -> float | None:
    if not (isinstance(given, str) and given.strip().endswith("%")):
        return None
    # Decimal keeps 7% from becoming 0.07000000000000001.
    return float(Decimal(str(parse_number(given.strip()[:-1]))) / 100)


def as_percentage(share: float) -> str:
    return f"{(Decimal(str(share)) * 100).normalize():f}%"


def parse_figure(given: Any) -> float:
    """A number or a percentage."""
    share = percentage(given)
    return parse_number(given) if share is None else share


def parse_fraction(given: Any) -> float:
    """A share from 0 to 1, written as 0.07 or as 7%."""
    share = parse_figure(given)
    if not 0 <= share <= 1:
        raise InputError(f"{given!r} is not a share. Write it like 7% or 0.07, from 0% to 100%.")
    return share


def _parse_percent(given: Any) -> float:
    """A share above 0. It is stored as a percentage."""
    share = parse_fraction(given)
    if share == 0:
        raise InputError(f"{given!r} must be a share above 0% and up to 100%, such as '95%'.")
    return share


@dataclass(frozen=True)
class Quota:
    """How many cases get checked: a share of them all, or a whole count each period."""

    share: float | None = None
    count: int | None = None

    def share_of(self, volume: float | None) -> float:
        if self.share is not None:
            return self.share
        assert self.count is not None and volume is not None
        return min(1.0, self.count / volume)

    def as_typed(self) -> str | int | None:
        return self.count if self.share is None else as_percentage(self.share)


def _parse_quota(given: Any) -> Quota:
    if isinstance(given, Quota):
        return given
    if percentage(given) is not None:
        return Quota(share=_parse_percent(given))
    count = parse_number(given)
    if count < 1 or not count.is_integer():
        raise InputError(
            f"{given!r} is neither a share nor a whole count. Write a share with its % sign, such as '40%', "
            "or a count per period, such as 400, together with 'volume'."
        )
    return Quota(count=int(count))


def as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else list(given) if getattr(given, "ndim", 0) else [given]


def _parse_day(given: Any) -> datetime.date:
    """A date, or a timestamp's date. A time with a UTC offset is refused: its date depends on the zone."""
    try:
        moment = datetime.datetime.fromisoformat(str(given).strip())
    except ValueError:
        raise InputError(
            f"{str(given)[:60]!r} is not a date. Write it year first, like 2027-01-04."
        ) from None
    if moment.tzinfo is not None and moment.time() != datetime.time():
        raise InputError(
            f"The day of {moment} depends on the time zone. Give the date alone: {moment.date()}."
        )
    return moment.date()


Number = Annotated[float, BeforeValidator(parse_number)]
Day = Annotated[datetime.date, BeforeValidator(_parse_day)]
Fraction = Annotated[float, BeforeValidator(parse_fraction)]
Percent = Annotated[float, BeforeValidator(_parse_percent), PlainSerializer(as_percentage)]
TypedQuota = Annotated[Quota, PlainValidator(_parse_quota), PlainSerializer(Quota.as_typed)]
# A repeatable setting also takes one value on its own.
Many = Annotated[tuple[_Item, ...], BeforeValidator(as_list)]
