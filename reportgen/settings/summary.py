"""Settings for the scheduled summary: which period, and which policy."""

from itertools import pairwise
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from reportgen.errors import InputError
from reportgen.settings.actions import Thresholds
from reportgen.settings.base import SettingsTable
from reportgen.settings.data import Location
from reportgen.settings.values import Day, Many

Every = Literal["day", "week", "month", "quarter", "year"]


class PolicyInForce(SettingsTable):
    """One entry of ``[[policies]]``. It holds from its day until that of the next."""

    since: Day
    threshold: Thresholds | None = None
    policy: Location | None = None
    # Left out, the model is that of the entry before.
    model: str | None = Field(None, min_length=1, max_length=60)

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if (self.threshold is None) == (self.policy is None):
            raise InputError(
                f"The entry for {self.since} needs either 'threshold' or 'policy', and not both."
            )
        return self


class SummarySettings(SettingsTable):
    every: Every | None = Field(
        None,
        description="What one summary covers: day, week, month, quarter or year. "
        "By default, period if that is a month or less, else a week.",
    )
    policy: Location | None = Field(
        None, description="An approved result (.json or .pdf), whose policy replaces current_threshold."
    )
    history: int | None = Field(
        None,
        ge=1,
        le=400,
        description="Earlier periods to compare with: 56 days, 26 weeks, 12 months, 8 quarters or 5 years.",
    )
    policies: Many[PolicyInForce] = Field(
        (),
        description="A policy and its first day: since=2026-06-05,threshold=0.2,model=v2. Repeatable.",
    )
    decision: str | None = Field(
        None, description="The column of what was really done: 1 if acted on, else 0."
    )
    holidays: Many[Day] = Field(
        (), description="A day on which the volume is expected to differ. Repeatable."
    )
    only_alerts: bool = Field(False, description="Send only when there is an alert, or data is missing.")

    @field_validator("policies")
    @classmethod
    def _one_a_day(cls, entries: tuple[PolicyInForce, ...]) -> tuple[PolicyInForce, ...]:
        ordered = tuple(sorted(entries, key=lambda each: each.since))
        for one, other in pairwise(ordered):
            if one.since == other.since:
                raise InputError(f"Two entries take effect on {one.since}. Keep one.")
        return ordered
