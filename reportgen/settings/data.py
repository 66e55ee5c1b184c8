"""Settings that say where the data is and what its columns mean."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from reportgen.errors import InputError, suggestion
from reportgen.settings.base import SettingsTable
from reportgen.settings.presets import RIGHT, WRONG, Preset
from reportgen.settings.values import Many

# Labels are matched as text, so that 1, "1" and true can all be typed.
LabelValue = Annotated[str, BeforeValidator(str)]
Direction = Literal["high", "low"]
# One for all score columns, or each column's own.
Directions = Direction | dict[str, Direction]


def direction_in(directions: Directions, column: str) -> Direction:
    return directions if isinstance(directions, str) else directions.get(column, "high")


def _parse_directions(given: Any) -> Any:
    """``low``, or ``bureau=low,p_new=high``. A column's name may hold spaces and commas."""
    pair = r"\s*([^=]+?)\s*=\s*(\w+)\s*(?:[,;]|$)"
    if isinstance(given, str) and re.fullmatch(f"(?:{pair})+", given):
        pairs = re.findall(pair, given)
        given = dict(pairs)
        if len(given) < len(pairs):
            raise InputError("A column is given twice. Keep one.")
    for each in given.values() if isinstance(given, Mapping) else [given]:
        if each not in get_args(Direction):
            raise InputError(
                f"{str(each)[:60]!r} is not a direction. Write 'high' or 'low', or name the score columns "
                "that differ: bureau=low."
            )
    return given or "high"


def _path_as_text(given: Any) -> Any:
    return given.__fspath__() if hasattr(given, "__fspath__") else given


# settings.locations finds the fields that name a file by this mark.
NAMES_A_FILE = BeforeValidator(_path_as_text)
Location = Annotated[str, NAMES_A_FILE]


class DataSettings(SettingsTable):
    data: Location | None = Field(None, description="The table of scores and outcomes.")
    preset: Preset | None = Field(
        None, description="Word the document for a job: fraud, churn, lending, screening or automation."
    )
    label: str | None = Field(None, description="The column of true outcomes.")
    score: Many[str] = Field((), description="The column of scores. Repeat it to compare models.")
    positive: LabelValue | None = Field(None, description="The label of the outcome that you want to catch.")
    negative: LabelValue | None = Field(None, description="The other label.")
    others: Literal["negative", "exclude"] | None = Field(
        None, description="With more than two labels: count the rest as negative, or exclude them."
    )
    predicted: str | None = Field(
        None, description="The column of the predicted class, if the score is the confidence in it."
    )
    direction: Annotated[Directions, BeforeValidator(_parse_directions)] = Field(
        "high", description="Which scores mean positive: high or low, or for one of several, bureau=low."
    )
    probability: bool | None = Field(
        None, description="Whether scores are probabilities. By default they are if all lie from 0 to 1."
    )
    baseline: str | None = Field(None, description="The column of today's scores, 0/1 flags or ranks.")
    baseline_direction: Direction = Field("high", description="Use low if rank 1 is checked first.")
    weight: str | None = Field(None, description="The column of sampling weights.")
    count: str | None = Field(None, description="The column of how many cases each row stands for.")
    group: str | None = Field(None, description="The column that ties repeated cases, such as a customer.")
    segment: Many[str] = Field((), description="A column to break the results down by. Repeatable.")
    date: str | None = Field(None, description="The column of each case's date.")
    timezone: str = Field("UTC", description="Dates with an offset are converted to this zone: Europe/Paris.")
    outcomes: Location | None = Field(None, description="A second table with the outcomes, joined on id.")
    only_positives: bool = Field(
        False, description="The table of outcomes lists only the positives, so all other cases are negative."
    )
    id: str | None = Field(None, description="The column that names each case once, in both tables if two.")
    allow_missing: bool = Field(False, description="Go on when over 5% of rows lack a label or a score.")
    sheet: str | None = Field(None, description="The sheet of an Excel workbook.")
    outcomes_sheet: str | None = Field(None, description="The sheet that holds the outcomes.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, where 1,234 is unclear.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="The order of day, month and year, where 03/04/2026 is unclear."
    )
    encoding: str | None = Field(None, description="The encoding of a text file, if the one found is wrong.")

    def direction_of(self, column: str) -> Direction:
        return direction_in(self.direction, column)

    @property
    def automates(self) -> bool:
        """Whether the score is a confidence, and a case is positive when its prediction is wrong."""
        return self.preset == "automation"

    @model_validator(mode="before")
    @classmethod
    def _low_confidence_is_positive(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and given.get("preset") == "automation":
            return {"direction": "low", **given}
        return given

    @model_validator(mode="after")
    def _automation_has_its_own_outcomes(self) -> Self:
        fixed = {
            "positive": WRONG,
            "negative": RIGHT,
            "others": None,
            "only_positives": False,
            "direction": "low",
        }
        for name, value in fixed.items() if self.automates else ():
            if getattr(self, name) not in (None, value):
                raise InputError(
                    "With the automation preset, the cases to catch are the wrong predictions, of any class, "
                    f"and the least confident go to people. Leave out {name!r}."
                )
        return self

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, name: str) -> str:
        if name == "UTC":
            return name
        from zoneinfo import ZoneInfo, available_timezones

        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            hint = suggestion(name, sorted(available_timezones()))
            raise InputError(f"{name[:60]!r} is not a time zone such as America/New_York. {hint}") from None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"{name!r} is not an encoding. Write it like utf-8, cp1252 or cp932.") from None
        return name

    @model_validator(mode="after")
    def _others_are_beside_named_labels(self) -> Self:
        if self.others is not None and self.positive is None:
            raise InputError("'others' says what the other labels are, so it needs 'positive'.")
        if self.others == "exclude" and self.negative is None:
            raise InputError("'others' is \"exclude\", so it needs 'negative', the label to keep beside it.")
        return self

    @model_validator(mode="after")
    def _outcomes_have_an_id(self) -> Self:
        if self.outcomes is not None and self.id is None:
            raise InputError("'outcomes' is a second table, so it needs 'id', the column that both share.")
        if self.only_positives and self.outcomes is None:
            raise InputError("'only_positives' describes a second table, so it needs 'outcomes' and 'id'.")
        return self
