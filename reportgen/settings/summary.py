"""Settings for the scheduled summary: which period, and which policy."""

from typing import Literal

from pydantic import Field

from reportgen.settings.base import SettingsTable
from reportgen.settings.data import Location

Every = Literal["day", "week", "month", "quarter", "year"]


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
    only_alerts: bool = Field(False, description="Send only when there is an alert, or data is missing.")
