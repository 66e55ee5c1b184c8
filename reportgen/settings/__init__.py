"""What the user asked for. One model serves the command line, the TOML file and Python."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import ModelWrapValidatorHandler, model_validator

from reportgen.errors import InputError
from reportgen.settings.actions import check_thresholds
from reportgen.settings.approval import ApprovalSettings
from reportgen.settings.data import DataSettings
from reportgen.settings.decision import CONSTRAINTS, DecisionSettings
from reportgen.settings.email import MailSettings
from reportgen.settings.engines import EngineSettings
from reportgen.settings.gates import GateSettings
from reportgen.settings.look import LookSettings
from reportgen.settings.placement import check_placement
from reportgen.settings.summary import Every, SummarySettings
from reportgen.settings.time import TimeSettings
from reportgen.settings.words import WordSettings, groups_with_points

# These describe the choice between flagging a case and leaving it alone.
_FOR_TWO_ACTIONS = ("baseline", "decision", "ranges", "audit", "target_recall", *CONSTRAINTS, "confidence")
_SUMS = ("payoff", "actions", "assumptions", "action_cost", "budget", "ranges", "volume", "capacity")
_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}\.\d{3}(?![\d%*xe])")


def _values_in(typed: Any) -> list[Any]:
    return (
        [each for part in typed.values() for each in _values_in(part)]
        if isinstance(typed, Mapping)
        else [typed]
    )


class Settings(
    MailSettings,
    SummarySettings,
    ApprovalSettings,
    GateSettings,
    LookSettings,
    WordSettings,
    TimeSettings,
    DecisionSettings,
    EngineSettings,
    DataSettings,
):
    """Every setting. Build it with ``Settings.read``, which raises ``InputError``."""

    @property
    def summary_period(self) -> Every:
        """What one summary covers. A volume for a quarter or a year does not make the mail that rare."""
        return self.every or (self.period if self.period in ("day", "month") else "week")

    @model_validator(mode="after")
    def _fit_the_actions(self) -> Self:
        check_thresholds("approval.threshold", self.approving.threshold, self.action_names)
        if self.action_names and self.preset not in (None, "fraud"):
            raise InputError(
                f"The {self.preset} preset is for the choice between two actions, and [actions] has "
                f"{len(self.action_names)}. Leave out 'preset', and give your words in 'nouns'."
            )
        if self.actions is not None and self.approving.payoffs is not None:
            raise InputError(
                "With [actions], give 'source' and 'owner' in each action's table, and "
                "leave out 'approval.payoffs'."
            )
        for name in _FOR_TWO_ACTIONS if self.action_names else ():
            if getattr(self, name) not in (None, ()):
                raise InputError(
                    f"{name!r} is for the choice between two actions, and does not work with the "
                    f"{len(self.action_names)} in [actions]. Leave it out."
                )
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _no_doubtful_point(cls, given: Any, read: ModelWrapValidatorHandler[Self]) -> Self:
        """Refuse a number such as 2.400 in a locale where the point may be a thousands mark."""
        settings = read(given)
        for name in _SUMS if isinstance(given, Mapping) else ():
            typed = given.get(name)
            for text in _values_in(typed):
                found = _THOUSANDS.search(text) if isinstance(text, str) else None
                if found and groups_with_points(settings.locale):
                    raise InputError(
                        f"Setting {name!r}: {found[0]} has two readings in {settings.locale}. "
                        f"Write {found[0].replace('.', '')}, or {found[0]}0 if the point is a decimal one."
                    )
        return settings

    # Defined last, so that it runs before the check for unknown keys.
    @model_validator(mode="before")
    @classmethod
    def _each_in_its_table(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            check_placement(cls, given)
        return given
