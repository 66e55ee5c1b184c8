"""The per-case rule for three or more actions: each case gets the one that is expected to be worth most.

An action with a capacity goes to the cases for which it adds most. That is done by charging it a price, the
Lagrange multiplier of its capacity, which is raised until the workload fits.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.action_policy import BestAction
from reportgen.analysis.core.counts import PayoffMatrix, as_steps, join_steps
from reportgen.analysis.core.policy import oriented
from reportgen.analysis.core.score_table import SLACK, roundest
from reportgen.analysis.stats.estimate import TOLERANCE
from reportgen.analysis.tuning.bands import ROUNDING_ROOM, Capacities
from reportgen.analysis.tuning.candidates import FoldChoices
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.per_case import PerCaseTuner, typical_amounts
from reportgen.cases import Floats, Ints
from reportgen.settings.actions import ActionPayoff

# Raising one price sends cases to other actions, whose prices may then have to rise too.
_MOST_ROUNDS = 12
# The price of an action that has no room at all.
_PROHIBITIVE = 1e300


def _advantage(values: Floats, prices: Floats, action: int, rivals: list[int]) -> Floats:
    """What an action adds before its own price, over the best of its rivals after theirs."""
    return np.asarray(values[action] - np.max([values[each] - prices[each] for each in rivals], axis=0))


def _price(advantage: Floats, weights: Floats, room: float) -> float:
    """A short price that leaves no more than ``room`` of the weight with an advantage above it."""
    wanted = np.flatnonzero(advantage > 0)
    order, falling = bulk.sort_with_order(-advantage[wanted])
    taken = np.cumsum(weights[wanted][order])
    left_out = int(np.searchsorted(taken, room * (1 + SLACK), "right"))
    if left_out == len(taken):
        return 0.0
    # The margin keeps cases that differ only by rounding on one side.
    lowest = -float(falling[left_out]) * (1 + TOLERANCE)
    above = int(np.searchsorted(falling, -lowest))
    if not above:
        return roundest(lowest, lowest * (1 + ROUNDING_ROOM))
    nearly_full = int(np.searchsorted(taken, room * (1 - ROUNDING_ROOM)))
    highest = -float(falling[min(nearly_full, above - 1)])
    return roundest(lowest, max(highest * (1 - TOLERANCE), lowest * (1 + TOLERANCE)))


def find_prices(values: Floats, weights: Floats, rooms: Capacities) -> tuple[Floats, bool]:
    """Each action's price, from values by action and case; and whether every workload then fits."""
    prices = np.array([_PROHIBITIVE if room == 0 else 0.0 for room in rooms])
    limited = {action: room for action, room in enumerate(rooms) if room}
    for _ in range(_MOST_ROUNDS):
        before = prices.copy()
        for action, room in limited.items():
            advantage = _advantage(values, prices, action, [x for x in range(len(rooms)) if x != action])
            if weights[advantage >= max(prices[action], 1e-300)].sum() > room * (1 + SLACK):
                prices[action] = _price(advantage, weights, room)
        if len(limited) < 2 or (prices == before).all():
            return prices, True
    return prices, False


def share_out(values: Floats, weights: Floats, rooms: Capacities) -> Floats:
    """How much of each type of case gets each action. The type at the edge of a capacity is split."""
    limited = {action: room for action, room in enumerate(rooms) if room}
    free = [action for action, room in enumerate(rooms) if room is None]
    prices = find_prices(values, weights, rooms)[0] if len(limited) > 1 else np.zeros(len(rooms))
    shares, left = np.zeros(values.shape), np.ones(len(weights))
    for action, room in limited.items():
        advantage = _advantage(values, prices, action, free + [each for each in limited if each > action])
        wanted = np.flatnonzero(advantage > 0)
        order = wanted[np.argsort(-advantage[wanted], kind="stable")]
        sizes = (left * weights)[order]
        shares[action, order] = left[order] * ((room - sizes.cumsum()) / (sizes + 1e-300) + 1).clip(0, 1)
        left = left - shares[action]
    shares[np.take(free, values[free].argmax(axis=0)), np.arange(len(weights))] = left
    return shares


def tune_best_action(
    by_case: PerCaseTuner, payoff: ActionPayoff, capacities: Capacities, *, draft: bool = False
) -> FoldChoices | None:
    """The rule for this payoff, or None if no prices make it fit the capacities.

    A ``draft`` leaves out the prices, since finding them takes a pass over the rows.
    """
    cross_fit, types, folds = by_case.cross_fit, by_case.case_types, by_case.cross_fit.folds
    rooms = [None if each is None else each * cross_fit.weight for each in capacities]
    rule = BestAction(by_case.column, by_case.direction, by_case.chance_map, payoff, None)
    policy = rule if draft else _priced(cross_fit, rule, rooms)
    if policy is None:
        return None
    values = types.values(PayoffMatrix.of(payoff, cross_fit.sample.amounts))
    weights = types.learned[0, :, :, 0].sum(axis=-1)
    shares = np.stack([share_out(each, weights, rooms) for each in values], axis=1)
    # By step, fit and type.
    steps = as_steps(shares)
    held = join_steps([(each[:, None] @ by_case.held).reshape(folds.fits, 2, -1) for each in steps])
    return FoldChoices(policy, held, partial(by_case.by_piece, steps), (by_case.column,))


def _priced(cross_fit: CrossFit, draft: BestAction, rooms: Capacities) -> BestAction | None:
    sample, limited = cross_fit.sample, np.array([room is not None for room in rooms])
    if not limited.any():
        return replace(draft, prices=(0.0,) * len(rooms))

    def contested(part: slice) -> tuple[Ints, Floats]:
        """Only the cases that would rather have an action with a capacity bear on the prices."""
        values = draft.expected_values(sample.cases.take(part))
        rows = np.flatnonzero(values[limited].max(axis=0) > values[~limited].max(axis=0))
        return part.start + rows, values[:, rows]

    rows, values = (
        np.concatenate(x, axis=-1) for x in zip(*bulk.in_parts(contested, len(sample.cases)), strict=True)
    )
    prices, fitting = find_prices(values, sample.row_weights(rows), rooms)
    return replace(draft, prices=tuple(prices.tolist())) if fitting else None


def action_ladder(cross_fit: CrossFit, policy: BestAction) -> dict[float, dict[str, float | None]]:
    """At a few round amounts, about the score from which a case gets each action after the first.

    The score is None where no case of that amount gets the action. A rule on several amounts has no ladder.
    """
    if len(policy.amounts) > 1:
        return {}
    bins, chances = cross_fit.models[policy.column].bins, np.asarray(policy.chance_map.chances)
    found = {}
    for amount in typical_amounts(cross_fit):
        best = policy.best_of(policy.values_at(chances, {policy.amounts[0]: amount}))
        starts = (bins.edges[:-1][best == action] for action in range(1, len(policy.actions)))
        found[amount] = {
            name: oriented(max(float(edges[0]), bins.table.lowest), policy.direction) if edges.size else None
            for name, edges in zip(policy.actions[1:], starts, strict=True)
        }
    return found
