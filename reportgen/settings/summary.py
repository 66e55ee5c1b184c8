"""Settings for the scheduled summary: which period, which policy, and how long outcomes take."""

from typing import Literal

from pydantic import Field

from reportgen.settings.base import SettingsTable
from reportgen.settings.data import Location
from reportgen.settings.values import Day

Every = Literal["day", "week", "month", "quarter", "year"]


class SummarySettings(SettingsTable):
    every: Every | None = Field(
        None,
        description="What one summary covers: day, week, month, quarter or year. "
        "By default, period if that is a month or less, else a week.",
    )
    as_of: Day | None = Field(
        None, description="Report on the last period that ended before this day. By default, today."
    )
    policy: Location | None = Field(
        None, description="An approved result (.json or .pdf), whose policy replaces current_threshold."
    )
    maturity_days: int = Field(
        0, ge=0, le=3660, description="Days after a period ends until its outcomes are complete."
    )
    history: int | None = Field(
        None,
        ge=1,
        le=400,
        description="Earlier periods to compare with: 56 days, 26 weeks, 12 months, 8 quarters or 5 years.",
    )
    only_alerts: bool = Field(False, description="Send only when there is an alert, or data is missing.")
