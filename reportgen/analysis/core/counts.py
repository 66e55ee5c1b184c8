"""The four counts of a policy, and what they are worth.

All counting is done on *sums*: arrays whose last two axes are the class (negative, positive) and the
measure (weight, then weight times each amount column). Payoffs are linear in those.

With three or more actions, a policy's sums are those of each of its steps, side by side along the measures.
The first step is being flagged, so whatever reads the weight of the flagged cases needs no change.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from reportgen.cases import Floats
from reportgen.settings.cell import Cell
from reportgen.settings.dials import Coefficients
from reportgen.settings.payoff import Payoff

# Where each payoff cell stands: its action and its class.
CELL_PLACES = {"tp": (1, 1), "fp": (1, 0), "fn": (0, 1), "tn": (0, 0)}


def join_steps(steps: Sequence[Floats] | Floats) -> Floats:
    """The sums of each step as one array, of the shape (..., 2, steps * measures)."""
    return np.concatenate(list(steps), axis=-1)


def by_step(sums: Floats, total: Floats) -> Floats:
    """The inverse of ``join_steps``: (steps, ..., 2, measures)."""
    return np.moveaxis(sums.reshape(*sums.shape[:-1], -1, total.shape[-1]), -2, 0)


def by_action(steps: Floats, whole: Any) -> Floats:
    """What gets each action, from what takes each step. Both have that as their first axis."""
    return np.stack([whole - steps[0], *(steps[:-1] - steps[1:]), steps[-1]])


def as_steps(actions: Floats) -> Floats:
    """The inverse of ``by_action``: a step is taken by its own action and every later one."""
    return np.asarray(actions[:0:-1].cumsum(axis=0)[::-1])


def action_shares(sums: Floats, total: Floats) -> Floats:
    """The share of the cases that gets each action."""
    weights = by_action(by_step(sums, total), total)[..., 0].sum(axis=-1)
    return np.asarray(weights / total[..., 0].sum(axis=-1))


def coefficients(cell: Cell, amounts: tuple[str, ...]) -> Floats:
    """What multiplies each measure, to give this cell's total over some cases."""
    row = np.zeros(1 + len(amounts))
    row[0] = cell.constant
    for name, slope in cell.slopes.items():
        row[1 + amounts.index(name)] = slope
    return row


def row_at(coefficients: Coefficients, position: Mapping[str, Any], amounts: tuple[str, ...]) -> Floats:
    """What multiplies each measure. Where the position holds arrays, the result has their shape first."""
    shape = np.broadcast_shapes(*(np.shape(each) for each in position.values()))
    row = np.zeros((*shape, 1 + len(amounts)))
    for amount, formula in coefficients.items():
        measure = 0 if amount is None else 1 + amounts.index(amount)
        with np.errstate(all="ignore"):
            row[..., measure] = formula.at(
                {name: np.asarray(position[name], float) for name in formula.names}, np.minimum, np.maximum
            )
    return row


@dataclass(frozen=True)
class PayoffMatrix:
    """What each action is worth for each class, as coefficients on sums.

    ``matrix`` has the shape (actions, 2, measures). A miss that costs 2,400 is ``matrix[0, 1, 0] = -2400``,
    and a catch worth 80% of the first amount column is ``matrix[1, 1, 1] = 0.8``.
    """

    matrix: Floats
    # The names of the actions, where there are three or more.
    actions: tuple[str, ...] = ()

    @classmethod
    def of(cls, payoff: Payoff, amounts: tuple[str, ...]) -> Self:
        return cls(cls.of_cells(payoff.rows, amounts).matrix, payoff.actions)

    @classmethod
    def of_cells(cls, actions: Sequence[tuple[Cell, Cell]], amounts: tuple[str, ...]) -> Self:
        """From each action's cells for a negative and for a positive."""
        return cls(np.array([[coefficients(cell, amounts) for cell in pair] for pair in actions]))

    @cached_property
    def stakes(self) -> Floats:
        """What the last action adds over the first, by class and measure. With two, that is flagging."""
        return np.asarray(self.matrix[-1] - self.matrix[0])

    @cached_property
    def step_stakes(self) -> Floats:
        """What each action adds over the one before it, by step, class and measure."""
        return np.diff(self.matrix, axis=0)

    @cached_property
    def _joined_stakes(self) -> Floats:
        return join_steps(self.step_stakes).ravel()

    def between(self, earlier: int, later: int) -> "PayoffMatrix":
        """The choice between two of the actions."""
        return PayoffMatrix(self.matrix[[earlier, later]])

    def reweighted(self, factors: Floats) -> "PayoffMatrix":
        """The payoffs that give the same totals as making each class ``factors[class]`` times as common."""
        return PayoffMatrix(self.matrix * factors[:, None], self.actions)

    def gain(self, flagged: Floats) -> Any:
        """What flagging these sums adds over flagging nobody."""
        return flagged.reshape(*flagged.shape[:-2], -1) @ self._joined_stakes

    def payoff(self, flagged: Floats, total: Floats) -> float:
        return self.worth(by_action(by_step(flagged, total), total))

    def worth(self, sums: Floats) -> float:
        """The payoff of the sums that get each action."""
        return float((sums * self.matrix).sum(axis=0).sum())

    def headroom(self, total: Floats) -> float:
        """What a perfect model adds over the better of flagging everyone and nobody."""
        by_class = np.abs((total * self.stakes).sum(axis=-1))
        return float(by_class.min() or by_class.max())


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 0 else None


@dataclass(frozen=True)
class ActionCounts:
    """The cases that get one of three or more actions."""

    positives: float
    negatives: float
    # Of all cases, of all positives, and of all negatives.
    share: float
    share_of_positives: float | None
    share_of_negatives: float | None
    # The share of these cases that are positive.
    positive_rate: float | None
    # What they add to the policy's payoff per case.
    payoff_per_case: float | None

    @classmethod
    def of(cls, sums: Floats, total: Floats, row: Floats) -> Self:
        """``row`` holds the action's payoffs."""
        # An unused action is left with a difference of equal sums, which rounding can keep from zero.
        sums = sums * (sums[:, :1] > 1e-11 * total[:, :1])
        (negatives, positives), (all_negatives, all_positives) = sums[:, 0].tolist(), total[:, 0].tolist()
        cases = all_negatives + all_positives
        return cls(
            positives,
            negatives,
            ratio(positives + negatives, cases) or 0.0,
            ratio(positives, all_positives),
            ratio(negatives, all_negatives),
            ratio(positives, positives + negatives),
            ratio(float((sums * row).sum()) + 0.0, cases),
        )


@dataclass(frozen=True)
class Counts:
    """What a policy does, after weights and base rate. A figure that is not defined is None."""

    tp: float
    fp: float
    fn: float
    tn: float
    flagged_share: float
    recall: float | None
    precision: float | None
    false_alarm_rate: float | None
    # The share of the positives' amount that is caught.
    value_recall: float | None
    payoff_per_case: float | None
    # By name, where there are three or more.
    actions: dict[str, ActionCounts] = field(default_factory=dict)

    @property
    def lift(self) -> float | None:
        """How many times as many positives are caught as by a random pick of the same size."""
        return ratio(self.recall or 0.0, self.flagged_share)

    @property
    def bad_rate(self) -> float | None:
        """The share of positives among the cases that are left alone."""
        return ratio(self.fn, self.fn + self.tn) if self.flagged_share < 1 - 1e-12 else None

    @classmethod
    def of(cls, flagged: Floats, total: Floats, payoffs: PayoffMatrix | None = None) -> Self:
        (fp, tp), (negatives, positives) = flagged[:, 0].tolist(), total[:, 0].tolist()
        cases = negatives + positives
        actions = {}
        if payoffs is not None and payoffs.actions:
            each = zip(
                payoffs.actions, by_action(by_step(flagged, total), total), payoffs.matrix, strict=True
            )
            actions = {name: ActionCounts.of(sums, total, row) for name, sums, row in each}
        has_amounts = total.shape[1] > 1 and total[1, 1] != 0
        return cls(
            tp=tp,
            fp=fp,
            fn=max(positives - tp, 0.0),
            tn=max(negatives - fp, 0.0),
            flagged_share=ratio(tp + fp, cases) or 0.0,
            recall=ratio(tp, positives),
            precision=ratio(tp, tp + fp),
            false_alarm_rate=ratio(fp, negatives),
            value_recall=float(flagged[1, 1] / total[1, 1]) if has_amounts else None,
            payoff_per_case=None if payoffs is None else ratio(payoffs.payoff(flagged, total), cases),
            actions=actions,
        )
