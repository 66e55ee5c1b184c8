"""Settings that say which dated cases count, and how long their outcomes take."""

from pydantic import Field

from reportgen.settings.base import SettingsTable
from reportgen.settings.values import Day


class TimeSettings(SettingsTable):
    since: Day | None = Field(
        None,
        description="Use the cases from this day on. By default, a memo uses those since a clear change.",
    )
    maturity_days: int | None = Field(
        None, ge=0, le=3660, description="Days until a case's outcome is known. 0 says that all are in."
    )
    as_of: Day | None = Field(
        None,
        description="The day on which the outcomes were read. A summary reports on the last period before "
        "it. By default, today for a summary, and else the day after the last case that has an outcome.",
    )
