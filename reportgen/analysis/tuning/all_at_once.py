"""What a policy is worth on the user's assumptions, and when all of them are wrong at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix, row_at
from reportgen.analysis.evaluation import Trial
from reportgen.analysis.tuning.room import SAME_RATE, Room
from reportgen.cases import Floats
from reportgen.settings.decision import DecisionSettings
from reportgen.settings.dials import Dials
from reportgen.settings.payoff import Payoff

DRAWS = 10_000


def matrix_at(dials: Dials, payoff: Payoff, moved: Mapping[str, Any], amounts: tuple[str, ...]) -> Floats:
    """As ``PayoffMatrix.matrix``, with these dials moved. Arrays of values give a leading axis."""
    position = dials.position(moved)
    rows = [row_at(dials.coefficients[name], position, amounts) for pair in payoff.row_names for name in pair]
    return np.stack(rows, axis=-2).reshape(*rows[0].shape[:-1], -1, 2, 1 + len(amounts))


def gain_per_case(matrix: Floats, sums: Floats, weight: float) -> Floats:
    """What acting on these sums adds over acting on nobody. Either may have a leading axis."""
    one = matrix.shape[-3:]
    # The gain is linear in the matrix, so each entry's part in it is found once.
    parts = [PayoffMatrix(unit.reshape(one)).gain(sums) for unit in np.eye(int(np.prod(one)))]
    return np.asarray(
        (matrix.reshape(*matrix.shape[:-3], -1) * np.stack(parts, axis=-1)).sum(axis=-1) / weight
    )


@dataclass(frozen=True)
class Spread:
    """One figure over all the draws, per case."""

    # The share of the draws in which it is above zero.
    pays: float
    # The 5th, 50th and 95th percentiles.
    low: float
    median: float
    high: float

    @classmethod
    def of(cls, draws: Floats) -> "Spread":
        return cls(float((draws > 0).mean()), *np.quantile(draws, (0.05, 0.5, 0.95)).tolist())


@dataclass(frozen=True)
class Outlook:
    """Per case, on the stated assumptions and over draws of them.

    The policy stays the same throughout, and its work stops where the capacity or the budget runs out.
    """

    # What the policy adds over acting on nobody, and what it spends on actions.
    value: float
    spend: float | None
    # The figures that were drawn.
    moved: tuple[str, ...]
    values: Spread
    gains: Spread


def outlook(pair: tuple[Trial, Trial], settings: DecisionSettings) -> Outlook | None:
    """``pair`` holds the policy and its reference. None unless the user has named assumptions.

    Each figure is drawn on its own: as often below its stated value as above, and evenly on each side.
    The base rate moves only if it was given a range.
    """
    dials, payoff, trial = settings.dials, settings.payoff, pair[0]
    if dials is None or payoff is None or not dials.are_named:
        return None
    generator, amounts, weight = np.random.default_rng(settings.seed), trial.sample.amounts, trial.weight

    def drawn(low: float, stated: float, high: float) -> Floats:
        # One draw from each of many equal slices leaves less to luck than free draws would.
        places = (generator.permutation(DRAWS) + 0.5) / DRAWS
        return np.asarray(np.interp(places, (0, 0.5, 1), (low, stated, high)))

    free = sorted(name for name, dial in dials.by_name.items() if dial.low < dial.high and not dial.follows)
    moved = {name: drawn((dial := dials.by_name[name]).low, dial.stated, dial.high) for name in free}
    matrices, factors, room = matrix_at(dials, payoff, moved, amounts), SAME_RATE, Room(settings, trial)
    if settings.ranges is not None and settings.ranges.base_rate is not None:
        stated = float(trial.total[1, 0]) / weight
        low, high = settings.ranges.base_rate.around(stated)
        moved["base_rate"] = rates = drawn(min(low, stated), stated, min(max(high, stated), 1.0))
        factors = np.stack([(1 - rates) / (1 - stated), rates / stated], axis=-1)
        matrices = matrices * factors[:, None, :, None]
    values, against = (
        gain_per_case(matrices, each.sums, weight) * room.done(each.sums, moved, factors) for each in pair
    )
    return Outlook(
        value=float(PayoffMatrix.of(payoff, amounts).gain(trial.sums)) / weight,
        spend=float((trial.sums @ room.prices({})).sum()) / weight if dials.spend else None,
        moved=tuple(moved),
        values=Spread.of(values),
        gains=Spread.of(values - against),
    )
