"""Limits that are set beforehand, and that results are judged against."""

from typing import Self

from pydantic import Field, model_validator

from reportgen.errors import InputError
from reportgen.settings.base import SettingsTable
from reportgen.settings.values import Fraction, Number


class Gates(SettingsTable):
    """``min_`` sets a floor and ``max_`` a ceiling. A limit with ``_segment_`` holds for every segment."""

    min_auc: Fraction | None = None
    min_recall: Fraction | None = None
    min_precision: Fraction | None = None
    max_false_alarm_rate: Fraction | None = None
    max_bad_rate: Fraction | None = None
    # Per case, in the payoff's units.
    min_gain: Number | None = None
    max_flagged_share: Fraction | None = None
    max_psi: Number | None = Field(None, gt=0)
    min_segment_auc: Fraction | None = None
    min_segment_recall: Fraction | None = None
    min_segment_precision: Fraction | None = None
    max_segment_false_alarm_rate: Fraction | None = None
    min_adverse_impact_ratio: Fraction | None = None
    min_gini: Fraction | None = None
    min_ks: Fraction | None = None
    # The earlier AUC less the later.
    max_auc_drop: Fraction | None = None
    max_brier: Fraction | None = None
    min_calibration_slope: Number | None = Field(None, gt=0)
    max_calibration_slope: Number | None = Field(None, gt=0)
    min_observed_over_expected: Number | None = Field(None, gt=0)
    max_observed_over_expected: Number | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        for name in ("calibration_slope", "observed_over_expected"):
            low, high = getattr(self, f"min_{name}"), getattr(self, f"max_{name}")
            if low is not None and high is not None and low >= high:
                raise InputError(
                    f"'min_{name}' is {low:g}, so 'max_{name}' must be above that, but it is {high:g}."
                )
        return self


class GateSettings(SettingsTable):
    gates: Gates | None = Field(None, description="Limits to meet: min_auc=0.75,min_recall=60%,max_psi=0.1.")

    @property
    def gate_limits(self) -> dict[str, float]:
        """The gates that are set, by name."""
        return self.gates.model_dump(exclude_none=True) if self.gates else {}
