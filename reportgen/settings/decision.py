"""Settings that describe the decision: its stakes, its limits and the questions asked."""

import math
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, SerializerFunctionWrapHandler, model_serializer, model_validator

from reportgen.errors import InputError
from reportgen.settings.actions import Actions, Thresholds, check_thresholds, payoff_of
from reportgen.settings.assumptions import Range, TypedAssumptions, TypedRange
from reportgen.settings.base import SettingsTable
from reportgen.settings.cell import LARGEST_VALUE, Cell, columns_of, derived_of
from reportgen.settings.dials import Dials
from reportgen.settings.formula import Formula
from reportgen.settings.payoff import CELLS, EXTRAS, ActionCost, Payoff, SuccessRate, TypedPayoff, check_order
from reportgen.settings.values import (
    Fraction,
    Many,
    Number,
    Percent,
    Quota,
    TypedQuota,
)

Period = Literal["day", "week", "month", "quarter", "year"]
# The settings that limit an error. Each is a field of the analysis's ``Limits`` too.
CONSTRAINTS = ("min_recall", "min_precision", "max_false_alarm_rate", "max_bad_rate")


class Ranges(SettingsTable):
    """How far each figure could be wrong. One left out ranges from half to double."""

    tp: TypedRange | None = None
    fp: TypedRange | None = None
    fn: TypedRange | None = None
    tn: TypedRange | None = None
    base_rate: TypedRange | None = None
    success_rate: TypedRange | None = None
    action_cost: TypedRange | None = None


class DecisionSettings(SettingsTable):
    payoff: TypedPayoff | None = Field(
        None, description="The value of each outcome, costs negative: tp=-120,fp=-120,fn=-2400,tn=0."
    )
    actions: Actions | None = Field(
        None,
        description="In place of payoff, from the lowest scores up: approve={positive=-500},"
        "review={positive=-8,negative=-8,capacity='2%'},decline={negative=-50}.",
    )
    assumptions: TypedAssumptions | None = Field(
        None, description="Named figures that the payoff's formulas use: margin=60%,offer=40."
    )
    success_rate: SuccessRate | None = Field(
        None, description="How often acting on a positive works, such as 30%. Otherwise it ends as a miss."
    )
    action_cost: ActionCost | None = Field(
        None, description="What is paid for every case acted on: a positive number, or a formula."
    )
    budget: Number | None = Field(
        None, gt=0, le=1e15, description="The most to spend on actions in a period. Needs action_cost."
    )
    ranges: Ranges | None = Field(
        None, description="How wrong the figures could be: fn=-4800:-1200,fp=0.5x:3x,base_rate=3%:10%."
    )
    current_threshold: Thresholds | None = Field(
        None, description="The threshold in use today. With three actions, two of them: 0.3:0.8."
    )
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
    # The capacity that was given, where the budget pays for less and has taken its place.
    _unaffordable_capacity: Quota | None = PrivateAttr(None)

    @property
    def capacity_share(self) -> float | None:
        return None if self.capacity is None else self.capacity.share_of(self.volume)

    @property
    def assumed(self) -> dict[str, float]:
        """Each assumption's value."""
        return {name: each.value for name, each in (self.assumptions or {}).items()}

    @property
    def all_cells(self) -> tuple[Cell, ...]:
        """Every cell that says what an action is worth, with the assumptions filled in."""
        return self.payoff.all_cells if self.payoff else ()

    @property
    def amount_columns(self) -> tuple[str, ...]:
        """The columns that those cells use."""
        return columns_of(self.all_cells)

    @property
    def derived_amounts(self) -> dict[str, Formula]:
        """The amounts that are worked out from those columns for each case, such as ``fee * months``."""
        dials = self.dials
        return derived_of(self.all_cells) | (dials.derived if dials else {})

    @property
    def dials(self) -> Dials | None:
        """The figures that sensitivity and the what-if panel move."""
        ranges = dict(self.ranges) if self.ranges else {}
        return Dials(self.payoff, self.assumptions or {}, ranges) if self.payoff else None

    @property
    def cost_of_acting(self) -> Cell | None:
        """``action_cost``, with the assumptions filled in."""
        return self.payoff.stated.get("action_cost") if self.payoff else None

    @property
    def budgeted_cost(self) -> Cell | None:
        """The cost of acting, where it depends on a column and there is a budget to hold it to."""
        cost = self.cost_of_acting
        return cost if self.budget is not None and cost is not None and cost.columns else None

    @property
    def affordable(self) -> Quota | None:
        """How many actions the budget pays for in a period, where they all cost the same."""
        cost = self.cost_of_acting
        if self.budget is None or cost is None or cost.columns or cost.constant <= 0:
            return None
        return Quota(count=math.floor(min(self.budget / cost.constant * (1 + 1e-12), LARGEST_VALUE)))

    @property
    def own_capacity(self) -> Quota | None:
        """The capacity, apart from what the budget pays for."""
        return self._unaffordable_capacity if self.capacity == self.affordable else self.capacity

    @property
    def action_names(self) -> tuple[str, ...]:
        """Empty unless there are three or more actions."""
        return self.payoff.actions if self.payoff else ()

    @property
    def action_capacities(self) -> tuple[float | None, ...]:
        """The share of the cases that each of three or more actions has room for. Empty if all are free."""
        quotas = [each.capacity for each in (self.actions or {}).values() if self.action_names]
        return tuple(quota.share_of(self.volume) if quota else None for quota in quotas if any(quotas))

    @model_validator(mode="after")
    def _actions_give_the_payoff(self) -> Self:
        if self.actions is not None:
            for name in ("payoff", "capacity", "success_rate", "action_cost", "budget"):
                if getattr(self, name) is not None:
                    raise InputError(
                        f"With [actions], each action has its own payoffs and capacity. Leave out {name!r}."
                    )
            self.__dict__["payoff"] = payoff_of(self.actions, self.assumed)
            if len(self.actions) == 2:
                self.__dict__["capacity"] = list(self.actions.values())[1].capacity
        check_thresholds("current_threshold", self.current_threshold, self.action_names)
        return self

    @model_serializer(mode="wrap")
    def _without_what_is_derived(self, dump: SerializerFunctionWrapHandler) -> Any:
        """Or the dump could not be read back."""
        given = self._unaffordable_capacity
        dumped = dump(self if given is None else self.model_copy(update={"capacity": given}))
        derived = ("payoff", "capacity") if self.actions is not None else ()
        return dumped | {name: None for name in derived if name in dumped}

    @model_validator(mode="after")
    def _work_out_payoff(self) -> Self:
        """From here on, ``payoff`` holds what each outcome is worth, all things considered."""
        extras = {name: cell for name in EXTRAS if (cell := getattr(self, name))}
        if self.budget is not None and self.action_cost is None:
            raise InputError("'budget' limits what is spent on actions, so it needs 'action_cost'.")
        if self.payoff is None:
            for name in extras:
                raise InputError(f"{name!r} changes what a catch is worth, so it needs 'payoff'.")
            return self
        if self.action_names:
            return self
        stated = {name: self.payoff.stated[name] for name in CELLS}
        self.__dict__["payoff"] = payoff = Payoff.assuming(stated | extras, self.assumed)
        _check_worth(payoff)
        return self

    @model_validator(mode="after")
    def _counts_have_a_volume(self) -> Self:
        quotas = [(f"actions.{name}.capacity", each.capacity) for name, each in (self.actions or {}).items()]
        for name, quota in [*quotas, ("capacity", self.capacity), *(("audit", each) for each in self.audit)]:
            if quota is not None and quota.count is not None and self.volume is None:
                raise InputError(
                    f"'{name}' is a count ({quota.count}), so it needs 'volume', the number of cases per "
                    f"period. For a share, write it with its % sign."
                )
        return self

    @model_validator(mode="after")
    def _budget_limits_the_work(self) -> Self:
        """Where all actions cost the same, ``capacity`` becomes what the budget pays for, if that is less."""
        cost, affordable = self.cost_of_acting, self.affordable
        if self.budget is None or cost is None:
            return self
        if cost == Cell():
            raise InputError("'budget' limits what is spent on actions, but 'action_cost' is 0. Set a cost.")
        if self.volume is None:
            raise InputError("'budget' is for one period, so it needs 'volume', the number of cases in one.")
        if affordable is None:
            if self.confidence is not None:
                raise InputError(
                    "'confidence' cannot vouch for a 'budget' where 'action_cost' depends on a column. "
                    "Give the average cost, or leave one of them out."
                )
        elif not affordable.count:
            raise InputError(
                f"'budget' is {self.budget:g}, and one action costs {cost.constant:g}. Raise it."
            )
        elif self.capacity is None or affordable.share_of(self.volume) < self.capacity.share_of(self.volume):
            self._unaffordable_capacity = self.capacity
            self.__dict__["capacity"] = affordable
        return self

    @model_validator(mode="after")
    def _ranges_fit(self) -> Self:
        if self.ranges is None:
            return self
        if self.payoff is None:
            raise InputError("'ranges' says how wrong the payoff could be, so it needs 'payoff'.")
        for name in () if self.action_names else (*CELLS, *EXTRAS):
            _check_range(name, getattr(self.ranges, name), self.payoff.stated.get(name))
        rate = self.ranges.base_rate
        if rate is not None and not (rate.low > 0 and (rate.relative or rate.high < 1)):
            raise InputError("'ranges.base_rate' must lie above 0% and below 100%, such as 3%:10%.")
        return self

    @model_validator(mode="after")
    def _ranges_can_be_worked_out(self) -> Self:
        """Building the dials refuses a range within which a formula divides by zero."""
        _ = self.dials
        return self


def _check_worth(payoff: Payoff) -> None:
    rate, cost = payoff.stated.get("success_rate"), payoff.stated.get("action_cost")
    if rate is not None and rate.columns:
        raise InputError(
            f"'success_rate' names {rate.columns[0]!r}, which is not an assumption. Give a share such as "
            "30%, or a formula over [assumptions]."
        )
    if rate is not None and not 0 < rate.constant <= 1:
        raise InputError(
            f"'success_rate' is {rate.constant:g}. Write it like 30% or 0.3, above 0% and up to 100%."
        )
    if cost is not None and max([cost.constant, *cost.slopes.values()]) <= 0 and cost != Cell():
        raise InputError("'action_cost' is below zero. It is what you pay, so write it without a minus sign.")
    if not payoff.columns:
        check_order(*(payoff.stated[name].constant for name in CELLS))


def _check_range(name: str, given: Range | None, cell: Cell | None) -> None:
    if given is None:
        return
    if cell is None:
        raise InputError(f"'ranges.{name}' says how wrong {name!r} could be, so it needs {name!r}.")
    if name == "success_rate" and not given.relative and not (given.low >= 0 and given.high <= 1):
        raise InputError("'ranges.success_rate' must lie from 0% to 100%, such as 15%:40%.")
    if given.relative:
        if cell == Cell():
            raise InputError(f"'ranges.{name}' is a multiple of a payoff of 0. Give its ends as values.")
    elif cell.columns:
        raise InputError(f"Payoff {name} depends on a column, so give 'ranges.{name}' as multiples: 0.5x:2x.")
    elif not given.low <= cell.constant <= given.high:
        raise InputError(
            f"'ranges.{name}' runs from {given.low:g} to {given.high:g}, which leaves out the payoff itself "
            f"({cell.constant:g}).{' Costs are negative here too.' * (name in CELLS)}"
        )
