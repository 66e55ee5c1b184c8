"""Numbers as a reader should see them, in the reader's locale.

Each kind of figure is printed one way, which its value alone decides. So within a document, a figure reads
the same in a headline, a table and a chart.
"""

import datetime
import math
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from decimal import Decimal

from babel import Locale
from babel.dates import format_date
from babel.numbers import (
    format_currency,
    format_decimal,
    get_currency_precision,
    get_decimal_symbol,
    get_group_symbol,
)

UNDEFINED = "–"
_LARGE_UNITS = ((10**12, "tn"), (10**9, "bn"), (10**6, "m"))
# Sums that are equal on paper can differ by this much in floating point.
_MONEY_NOISE, _NOISE = 1e-6, 1e-11
# A share nearer to 0 or to 1 than these is printed as a bound, and one within the noise of 1 as all.
_LEAST_SHARE, _MOST_SHARE, _SHARE_NOISE = Decimal("0.000001"), Decimal("0.9999"), Decimal("1e-9")
# A number with more digits before the point is printed with an exponent.
_MOST_DIGITS = 16


def significant(value: float, digits: int) -> Decimal:
    return Decimal(f"{value:.{digits}g}")


def _clean(value: float, noise: float = _NOISE) -> Decimal:
    """Drop floating-point noise, which would otherwise decide which way a half is rounded."""
    return Decimal(0) if abs(value) < noise else significant(value, 12)


def _round(value: Decimal, places: int) -> Decimal:
    """Round to decimal places.

    A huge number is left alone, since Decimal would refuse to add digits to it.
    """
    return round(value, places) if value.adjusted() < _MOST_DIGITS else value


def _places(value: Decimal, digits: int) -> int:
    """The decimal places that leave this many significant digits."""
    return digits - 1 - value.adjusted()


@dataclass(frozen=True)
class Limit:
    value: float
    is_floor: bool
    # What it limits, and the document's figures of that. Without them, any figure may be held against it.
    measure: str | None = None
    figures: Container[Decimal] | None = None

    def is_crossed(self, figure: Decimal, printed: Decimal) -> bool:
        differs = self.is_met_by(figure) != self.is_met_by(printed)
        return differs and (self.figures is None or figure in self.figures)

    def is_met_by(self, figure: Decimal) -> bool:
        return figure >= _clean(self.value) if self.is_floor else figure <= _clean(self.value)


class Numbers:
    """Formats for one document. Without a currency, values are points.

    A ``stated`` value is never rounded, and no figure is rounded to the other side of one of the ``limits``.
    With ``tenths``, shares are given to a tenth of a percentage point.
    """

    def __init__(
        self,
        locale: str = "en_US",
        currency: str | None = None,
        *,
        stated: Iterable[float] = (),
        limits: Iterable[Limit] = (),
        tenths: bool = False,
    ) -> None:
        self.locale = Locale.parse(locale)
        self.currency = currency
        self._limits, self._tenths = tuple(limits), tenths
        self._stated = {_clean(each) for each in (*stated, *(limit.value for limit in self._limits))}

    def rules(self) -> dict[str, object]:
        """What a page's script needs, to print numbers as these methods do."""
        grouping = self.locale.decimal_formats[None].grouping
        return {
            "decimal": get_decimal_symbol(self.locale),
            "group": get_group_symbol(self.locale),
            "grouping": grouping,
            "percent": self._with_percent_sign("7").split("7"),
            "currency": self.currency and self._priced(Decimal(7), "", signed=False).split("7"),
            "hasCents": bool(self.currency and get_currency_precision(self.currency)),
            "largeUnits": _LARGE_UNITS if grouping == (3, 3) else (),
            "stated": sorted(map(float, self._stated)),
            "limits": [(each.value, each.is_floor, each.measure) for each in self._limits],
        }

    def _rounded(self, value: Decimal, places: int) -> Decimal:
        # A policy that fills a limit exactly can pass it by a rounding error.
        value = next((each for each in self._stated if math.isclose(each, value, rel_tol=1e-8)), value)
        while (rounded := _round(value, places)) != value and self._misleads(value, rounded):
            places += 1
        return rounded

    def _misleads(self, value: Decimal, printed: Decimal) -> bool:
        return value in self._stated or any(each.is_crossed(value, printed) for each in self._limits)

    def exact(self, value: float | Decimal) -> str:
        """Print every digit, so that a printed threshold is exactly the one that was applied."""
        number = (Decimal(str(value)) + 0).normalize()
        if number and not -7 < number.adjusted() < _MOST_DIGITS:
            return _minus(f"{number:e}".replace(".", get_decimal_symbol(self.locale)))
        return _minus(format_decimal(number, locale=self.locale, decimal_quantization=False))

    def number(self, value: float | None, digits: int = 3) -> str:
        return UNDEFINED if value is None else self.exact(significant(value, digits))

    def fixed(self, value: float | None, places: int = 3) -> str:
        if value is None:
            return UNDEFINED
        return self._to_last_place(self._rounded(_clean(value), places) + 0)

    def _to_last_place(self, number: Decimal) -> str:
        if number.adjusted() >= _MOST_DIGITS:
            return self.number(float(number))
        pattern = ("#,##0." + "0" * -int(number.as_tuple().exponent)).removesuffix(".")
        return _minus(format_decimal(number, pattern, locale=self.locale))

    def count(self, value: float) -> str:
        """Whole cases; a small expected count keeps a decimal, so that 0.4 does not read as none."""
        number = _clean(value, _MONEY_NOISE)
        places = 0 if abs(number) >= 10 else _places(number, 2 if abs(number) >= 1 else 1)
        return self.exact(_round(number, places))

    def percent(self, share: float | None) -> str:
        """As "48%" or "4.8%", but never 0% for some, or 100% for nearly all."""
        return UNDEFINED if share is None else self._with_percent_sign(self._hundredths(share))

    def exact_percent(self, share: float) -> str:
        """A percentage without rounding, for a setting or an axis."""
        return self._with_percent_sign(self.exact(significant(100 * share, 10)))

    def of_100(self, share: float) -> str:
        """As "48 of 100", with the digits of ``percent``."""
        return f"{self._hundredths(share)} of 100"

    def _hundredths(self, share: float) -> str:
        value = _clean(share)
        if extreme := self._extreme(value):
            return extreme
        places = 3 if self._tenths else 2
        if 0 < abs(value) < Decimal("0.1"):
            places = _places(value, 2)
        elif Decimal("0.99") < value < 1:
            places = _places(1 - value, 1)
        rounded = self._rounded(value, places).scaleb(2)
        if self._tenths and 1 <= abs(rounded) < 100 and value not in self._stated:
            return self._to_last_place(rounded)
        return self.exact(rounded)

    def _extreme(self, value: Decimal) -> str | None:
        """In hundredths, a share whose own digits would be too many to read."""
        if 0 < value < _LEAST_SHARE and not self._misleads(value, _LEAST_SHARE):
            return f"<{self.exact(_LEAST_SHARE.scaleb(2))}"
        if _MOST_SHARE < value < 1 and not self._misleads(value, _MOST_SHARE):
            return "100" if 1 - value < _SHARE_NOISE else f">{self.exact(_MOST_SHARE.scaleb(2))}"
        return None

    def _with_percent_sign(self, digits: str) -> str:
        return re.sub(r"[#,0]+", digits, self.locale.percent_formats[None].pattern.split(";")[0])

    def one_in(self, share: float) -> str:
        """A chance as "1 in 20", or as "7 in 10" where it is too large for that."""
        if share <= 0 or share > 0.95:
            return self.of_100(share).replace(" of ", " in ")
        if share > 0.36 and abs(share - 0.5) > 0.02:
            return f"{round(share * 10)} in 10"
        odds = 1 / share
        return f"1 in {self.exact(round(odds)) if odds < 1000 else self.number(odds, 2)}"

    def money(self, value: float, *, signed: bool = False) -> str:
        """For a sentence: "$32,400", "$1.17m" or "2.5 points"."""
        return self._with_points(self.short_money(value, signed=signed))

    def short_money(self, value: float, *, signed: bool = False) -> str:
        """As ``money``, without the word "points": three digits, and never fewer than the cents."""
        amount = _clean(value, _MONEY_NOISE)
        has_cents = self.currency and abs(amount) < 100 and get_currency_precision(self.currency)
        rounded = self._rounded(amount, max(_places(amount, 3), 2) if has_cents else _places(amount, 3))
        # Where digits are grouped in lakhs and crores, "m" is not what readers use.
        in_thousands = self.locale.decimal_formats[None].grouping == (3, 3)
        for size, unit in _LARGE_UNITS:
            if in_thousands and abs(rounded) >= size:
                return self._priced(rounded / size, unit, signed)
        return self._priced(rounded, "", signed)

    def exact_money(self, value: float) -> str:
        """An amount without rounding, for a setting that the user typed."""
        return self._with_points(self._priced(significant(value, 15), "", signed=False))

    def _with_points(self, text: str) -> str:
        return text if self.currency else f"{text} point{'' if text.lstrip('+−') == '1' else 's'}"

    def date(self, day: datetime.date) -> str:
        """In words for English; in digits otherwise, since the sentences around it are English."""
        return format_date(day, "long" if self.locale.language == "en" else "medium", locale=self.locale)

    def _priced(self, amount: Decimal, unit: str, signed: bool) -> str:
        sign = "−" if amount < 0 else "+" if signed and amount > 0 else ""
        digits = self.exact(abs(amount))
        if self.currency is None:
            return sign + digits + unit
        if not unit and amount.normalize().as_tuple().exponent == -1:
            digits += "0"
        # The locale says where the symbol goes; the digits are ours.
        frame = format_currency(0, self.currency, locale=self.locale)
        return sign + re.sub(r"0([^\d]0+)?", digits + unit, frame, count=1)


def _minus(text: str) -> str:
    return text.replace("-", "−")
