"""Settings that describe the decision: its stakes, its limits and the questions asked."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, model_validator

from reportgen.errors import InputError
from reportgen.settings.base import SettingsTable
from reportgen.settings.payoff import CELLS, Linear, TypedPayoff
from reportgen.settings.values import (
    Fraction,
    Many,
    Number,
    Percent,
    TypedQuota,
    parse_fraction,
    parse_number,
)

Period = Literal["day", "week", "month", "quarter", "year"]
# The settings that limit an error. Each is a field of the analysis's ``Limits`` too.
CONSTRAINTS = ("min_recall", "min_precision", "max_false_alarm_rate", "max_bad_rate")


@dataclass(frozen=True)
class Range:
    """The ends of a plausible range: values, or multiples of the stated value."""

    low: float
    high: float
    relative: bool = False

    def as_typed(self) -> list[float | str]:
        return [f"{end!r}x" if self.relative else end for end in (self.low, self.high)]


def _parse_range(given: Any) -> Range:
    if isinstance(given, Range):
        return given
    ends = given.split(":") if isinstance(given, str) else given
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise InputError(f"{given!r} is not a range. Give two ends: [-4800, -1200], -4800:-1200 or 0.5x:2x.")
    texts = [str(end).strip() for end in ends]
    relative = all(text.endswith("x") for text in texts)
    if relative:
        texts = [text[:-1] for text in texts]
    low, high = sorted(parse_fraction(text) if text.endswith("%") else parse_number(text) for text in texts)
    if low == high or (relative and low < 0):
        raise InputError(f"The range {given!r} needs two different ends, and a multiple cannot be negative.")
    return Range(low, high, relative)


TypedRange = Annotated[Range, PlainValidator(_parse_range), PlainSerializer(Range.as_typed)]


class Ranges(SettingsTable):
    """How far each figure could be wrong. One left out ranges from half to double."""

    tp: TypedRange | None = None
    fp: TypedRange | None = None
    fn: TypedRange | None = None
    tn: TypedRange | None = None
    base_rate: TypedRange | None = None


class DecisionSettings(SettingsTable):
    payoff: TypedPayoff | None = Field(
        None, description="The value of each outcome, costs negative: tp=-120,fp=-120,fn=-2400,tn=0."
    )
    ranges: Ranges | None = Field(
        None, description="How wrong the figures could be: fn=-4800:-1200,fp=0.5x:3x,base_rate=3%:10%."
    )
    current_threshold: Number | None = Field(None, description="The threshold in use today.")
    capacity: TypedQuota | None = Field(
        None, description="The most that you can check: 40%, or a count per period together with volume."
    )
    volume: Number | None = Field(None, gt=0, le=1e15, description="Cases per period.")
    period: Period | None = Field(None, description="What volume counts: day, week, month, quarter or year.")
    audit: Many[TypedQuota] = Field((), description="Ask what checking the top 40% catches. Repeatable.")
    target_recall: Many[Percent] = Field((), description="Ask what catching 95% takes. Repeatable.")
    base_rate: Fraction | None = Field(
        None, gt=0, lt=1, description="The true share of positives, if the data was rebalanced."
    )
    min_recall: Fraction | None = Field(None, description="Catch at least this share of the positives.")
    min_precision: Fraction | None = Field(None, description="At least this share of flags must be right.")
    max_false_alarm_rate: Fraction | None = Field(None, description="Flag at most this share of negatives.")
    max_bad_rate: Fraction | None = Field(
        None, description="At most this share of the cases left alone may be positive."
    )
    confidence: Fraction | None = Field(
        None, ge=0.5, lt=1, description="Make every limit hold on new cases with this confidence: 95%."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="Seeds the folds. The same seed gives the same figures.")

    @property
    def capacity_share(self) -> float | None:
        return None if self.capacity is None else self.capacity.share_of(self.volume)

    @model_validator(mode="after")
    def _counts_have_a_volume(self) -> Self:
        for name, quota in [("capacity", self.capacity), *(("audit", each) for each in self.audit)]:
            if quota is not None and quota.count is not None and self.volume is None:
                raise InputError(
                    f"'{name}' is a count ({quota.count}), so it needs 'volume', the number of cases per "
                    f"period. For a share, write it with its % sign."
                )
        return self

    @model_validator(mode="after")
    def _ranges_fit(self) -> Self:
        if self.ranges is None:
            return self
        if self.payoff is None:
            raise InputError("'ranges' says how wrong the payoff could be, so it needs 'payoff'.")
        for name in CELLS:
            _check_range(name, getattr(self.ranges, name), self.payoff.cells[name])
        rate = self.ranges.base_rate
        if rate is not None and not (rate.low > 0 and (rate.relative or rate.high < 1)):
            raise InputError("'ranges.base_rate' must lie above 0% and below 100%, such as 3%:10%.")
        return self


def _check_range(name: str, given: Range | None, cell: Linear) -> None:
    if given is None:
        return
    if given.relative:
        if cell == Linear():
            raise InputError(f"'ranges.{name}' is a multiple of a payoff of 0. Give its ends as values.")
    elif cell.column is not None:
        raise InputError(f"Payoff {name} depends on a column, so give 'ranges.{name}' as multiples: 0.5x:2x.")
    elif not given.low <= cell.constant <= given.high:
        raise InputError(
            f"'ranges.{name}' runs from {given.low:g} to {given.high:g}, which leaves out the payoff itself "
            f"({cell.constant:g}). Costs are negative here too."
        )
