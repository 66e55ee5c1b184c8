"""Settings for what a document says: its title, its nouns and its units."""

import datetime
import os
from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from reportgen.errors import InputError
from reportgen.settings.base import SettingsTable
from reportgen.settings.values import Day, parse_pairs


def groups_with_points(locale: str) -> bool:
    from babel.numbers import get_group_symbol

    return get_group_symbol(locale) == "."


class Nouns(SettingsTable):
    """The user's own words, as in "investigate a claim for fraud"."""

    case: str = Field("case", min_length=1, max_length=80)
    cases: str | None = Field(None, min_length=1, max_length=80)
    action: str = Field("flag", min_length=1, max_length=80)
    event: str | None = Field(None, min_length=1, max_length=80)
    positives: str | None = Field(None, min_length=1, max_length=80)


Names = Annotated[
    dict[str, Annotated[str, Field(min_length=1, max_length=80)]],
    BeforeValidator(lambda given: parse_pairs(given) if isinstance(given, str) else given),
]


class WordSettings(SettingsTable):
    title: str | None = Field(None, max_length=500, description="Names the model or the decision.")
    author: str | None = Field(None, max_length=200, description="Who the document is from.")
    owner: str | None = Field(None, max_length=200, description="Who makes the memo's decision.")
    decide_by: Day | None = Field(None, description="The day by which the memo's decision is due.")
    data_note: str | None = Field(
        None, max_length=200, description="A few words on the data, for the footer."
    )
    nouns: Nouns | None = Field(None, description="Your words: case=claim,action=investigate,event=fraud.")
    names: Names | None = Field(None, description="What the pages call a column: p_new=the new model.")
    currency: str | None = Field(None, description="A code such as USD. Without one, values are points.")
    locale: str = Field("en_US", description="Sets numbers, currency, dates and paper size: de_DE, en_IN.")
    report_date: Day | None = Field(None, description="The document's date. By default, today.")

    @field_validator("currency")
    @classmethod
    def _known_currency(cls, code: str | None) -> str | None:
        from babel.core import get_global

        if code is not None and code.strip().upper() not in get_global("all_currencies"):
            raise InputError(f"{code!r} is not a currency code. Use its three letters, such as USD or EUR.")
        return code and code.strip().upper()

    @field_validator("locale")
    @classmethod
    def _known_locale(cls, name: str) -> str:
        from babel import Locale, UnknownLocaleError

        try:
            return str(Locale.parse(name.replace("-", "_")))
        except (UnknownLocaleError, ValueError):
            raise InputError(f"{name!r} is not a locale. Write it like en_GB, de_DE or en_IN.") from None

    def dated(self) -> datetime.date:
        """The date to print: the one set, else that of SOURCE_DATE_EPOCH, else today."""
        if self.report_date is not None:
            return self.report_date
        epoch = os.environ.get("SOURCE_DATE_EPOCH", "")
        if epoch.isdecimal():
            return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date()
        return datetime.date.today()
