"""The names in the payoff's formulas, as columns of a table, and the amounts that are derived from them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from reportgen.cases import Bools, Floats
from reportgen.errors import InputError, suggestion
from reportgen.inputs.table import Column, spellings
from reportgen.settings import Settings
from reportgen.settings.cell import LARGEST_VALUE
from reportgen.settings.formula import Formula


def check_names(settings: Settings, names: Sequence[str], table: str) -> None:
    """Each name in a formula must be an assumption or a column, and not both."""
    for name in settings.assumed:
        if found := spellings(name, names):
            raise InputError(
                f"{name!r} is an assumption, and {table} also has a column {found[0]!r}, so a formula could "
                f"mean either. Rename the assumption, as in assumed_{name}."
            )
    for name in settings.amount_columns if settings.assumed else ():
        if not spellings(name, names):
            raise InputError(
                f"A formula names {name[:60]!r}, which is neither an assumption nor a column of {table}. "
                f"{suggestion(name, [*settings.assumed, *names])}"
            )


def worked_out(formula: Formula, numbers: Mapping[str, Floats]) -> Floats:
    """A derived amount for each row. It is NaN where a column has a gap."""
    own = {name: numbers[name].astype(np.float64, copy=False) for name in formula.names}
    with np.errstate(all="ignore"):
        return np.asarray(formula.at(own, np.minimum, np.maximum))


def division_by_zero(divisor: Formula, where: str) -> InputError:
    return InputError(
        f"A payoff divides by {divisor}, which is zero in {where}. Correct the data, or set a floor, as in "
        f"max({divisor}, 1)."
    )


def check_derived(
    derived: Iterable[Formula], numbers: Mapping[str, Floats], columns: Mapping[str, Column]
) -> None:
    """Refuse a row for which an amount cannot be worked out."""

    def where(formula: Formula, wrong: Bools) -> str:
        others = int(wrong.sum()) - 1
        return columns[formula.names[0]].place(int(wrong.argmax())) + f" and {others:,} more" * (others > 0)

    for formula in derived:
        for divisor in formula.divisors:
            if divisor.names and (wrong := worked_out(divisor, numbers) == 0).any():
                raise division_by_zero(divisor, where(divisor, wrong))
        if (wrong := np.abs(worked_out(formula, numbers)) > LARGEST_VALUE).any():
            raise InputError(
                f"In a payoff, {formula} is beyond {LARGEST_VALUE:g} in {where(formula, wrong)}. Correct it."
            )


def amounts_of(numbers: Mapping[str, Floats], settings: Settings) -> dict[str, Floats]:
    """Every amount that the payoff needs: its columns, and then what is derived from them."""
    amounts: dict[str, Floats] = {
        name: numbers[name].astype(np.float64, copy=False) for name in settings.amount_columns
    }
    # Only a case with no outcome yet can have gaps, and its amounts count as 0.
    return amounts | {
        name: np.nan_to_num(worked_out(formula, amounts), copy=False, posinf=0, neginf=0)
        for name, formula in settings.derived_amounts.items()
    }
