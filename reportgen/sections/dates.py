"""Days and periods in few letters, for tables and axes."""

import datetime

from babel.dates import format_skeleton

from reportgen.analysis.core.calendar import Span
from reportgen.sections.wording import Wording


def short_date(day: datetime.date, w: Wording, skeleton: str = "yMMMd") -> str:
    """In words for English; in digits otherwise, since the sentences around it are English."""
    locale = w.numbers.locale
    return format_skeleton(
        skeleton if locale.language == "en" else skeleton.replace("MMM", "M"), day, locale=locale
    )


def period_name(span: Span, w: Wording, *, with_year: bool = True) -> str:
    if span.every in ("quarter", "year"):
        return " ".join(reversed(span.key.split("-")))
    return short_date(
        span.first_day, w, "yMMM" if span.every == "month" else "yMMMd" if with_year else "MMMd"
    )
