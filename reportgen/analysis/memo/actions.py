"""What only a memo with three or more actions asks: what each action adds, and what more room is worth."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.analysis.core.action_policy import Bands, BestAction
from reportgen.analysis.core.counts import PayoffMatrix, action_shares, join_steps
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Blanket, Policy, oriented
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import Evaluation, Trial
from reportgen.analysis.memo.options import Options
from reportgen.analysis.memo.overflow import Overflow, Periods
from reportgen.analysis.stats.estimate import TOLERANCE, Estimate
from reportgen.analysis.tuning.best_action import action_ladder
from reportgen.analysis.tuning.tuner import Tuning
from reportgen.analysis.tuning.verdict import UNRANKED, Ruling
from reportgen.cases import Floats
from reportgen.settings import Settings

# Why the advice leaves an action unused: no policy gains by it; it would pay, but the cases that it suits do
# not fit its capacity; or the policy that uses it is not shown to beat the advice.
Unused = Literal["never_pays", "no_room", "unproven"]
_MORE_ROOM = (1.5, 2)
# More room is tried only where the policy would use more than this share of it.
_NEARLY_FULL = 0.9


@dataclass(frozen=True)
class MoreRoom:
    # None for no limit.
    capacity: float | None
    # The share of the cases that the action then gets, and what that adds per case.
    share: float
    extra: Estimate


@dataclass(frozen=True)
class ActionFinding:
    capacity: float | None
    unused: Unused | None
    # Per case, the best policy with this action over the best without it. Only for a middle action.
    adds: Estimate | None
    more_capacity: tuple[MoreRoom, ...]
    overflow: Overflow | None

    @property
    def paying_capacity(self) -> MoreRoom | None:
        """The most capacity that is shown to pay."""
        return next((step for step in reversed(self.more_capacity) if step.extra.low > 0), None)


@dataclass(frozen=True)
class ThresholdMove:
    """What moving one threshold changes per case, on this data, while the others stay."""

    earlier: str
    later: str
    threshold: float
    thresholds: Floats
    changes: Floats
    within_capacity: tuple[bool, ...]


@dataclass(frozen=True)
class ActionFindings:
    actions: dict[str, ActionFinding]
    # The best policy over the best single cut between the first action and the last.
    gain_over_one_threshold: Estimate | None
    # For a per-case rule: by amount and action, about the score from which the action applies.
    ladder: dict[float, dict[str, float | None]]
    moves: tuple[ThresholdMove, ...]


def weigh_actions(
    menu: Options, tuning: Tuning, ruling: Ruling, settings: Settings
) -> tuple[ActionFindings, dict[str, Evaluation]]:
    """The findings, and the options that they add to the memo's table."""
    tuner, payoffs, payoff = menu.tuner, ruling.payoffs, settings.payoff
    assert payoff is not None and settings.actions is not None
    names, sample, column = payoffs.actions, tuner.cross_fit.sample, tuning.column
    capacities, best, advice = menu.limits.room_for(names), tuning.models[column], ruling.recommended
    ranked, middle = ruling.reason not in UNRANKED, range(1, len(names) - 1)

    uses_model = ranked and advice.policy.column is not None
    # More room must add to the advice too, which may be a policy that earns more than the tuned one.
    ahead = max((best, advice), key=lambda trial: float(payoffs.gain(trial.sums)))

    def with_room(changes: dict[int, float | None]) -> Tuning:
        room = tuple(changes.get(action, capacity) for action, capacity in enumerate(capacities))
        found = tuner.tune(payoff, replace(menu.limits, action_capacities=room), (column,), draft=True)
        assert found is not None
        return found

    def share(trial: Trial, action: int) -> float:
        return float(action_shares(trial.sums, trial.total)[action])

    def uses(trial: Trial, action: int) -> bool:
        """The folds' policies may stray into an action that the final policy does not use."""
        final = trial if _is_draft(trial.policy) else tuner.fixed(trial.policy)
        return share(final, action) > TOLERANCE

    def more_room(action: int) -> tuple[MoreRoom, ...]:
        capacity = capacities[action]
        if capacity is None or not ranked:
            return ()

        def step(room: float | None) -> MoreRoom:
            trial = with_room({action: room}).best
            return MoreRoom(room, share(trial, action), trial.gain_over(ahead, payoffs))

        unlimited = step(None)
        between = (capacity * x for x in _MORE_ROOM if capacity * x < _NEARLY_FULL * unlimited.share)
        return (*map(step, between), unlimited) if unlimited.share > capacity else ()

    periods, found = Periods(sample, settings.period, settings.volume), {}
    for action, (name, stated) in enumerate(settings.actions.items()):
        steps, capacity, adds, overflow = more_room(action), capacities[action], None, None
        unused: Unused | None = None
        if not uses(advice, action):
            unused = "unproven" if not ranked or uses(best, action) else "no_room" if steps else "never_pays"
        if uses_model and action in middle and uses(best, action) and not unused:
            adds = best.gain_over(with_room({action: 0.0}).best, payoffs)
        if capacity and stated.capacity and not unused and not isinstance(advice.policy, Blanket):
            workload = share(tuner.fixed(advice.policy), action)
            overflow = periods.overflow(advice.policy, workload, capacity, stated.capacity.count, action)
        found[name] = ActionFinding(capacity, unused, adds, steps, overflow)

    options, over_one = {}, None
    if uses_model:
        one_cut = with_room(dict.fromkeys(middle, 0.0)).thresholds[column]
        options["one_threshold"], over_one = menu.valued(one_cut), best.gain_over(one_cut, payoffs)
    policy = advice.policy
    ladder = action_ladder(tuner.cross_fit, policy) if isinstance(policy, BestAction) else {}
    moves: tuple[ThresholdMove, ...] = ()
    if isinstance(policy, Bands):
        edges = tuner.cross_fit.models[policy.column].bins.edges
        moves = _moves(sample, policy, edges, payoffs, menu.limits)
    return ActionFindings(found, over_one, ladder, moves), options


def _is_draft(policy: Policy) -> bool:
    return isinstance(policy, BestAction) and policy.prices is None


def _moves(
    sample: Sample, policy: Bands, edges: Floats, payoffs: PayoffMatrix, limits: Limits
) -> tuple[ThresholdMove, ...]:
    """Each threshold moves as far as its neighbours."""
    table, used, (stay, total) = sample.table(policy.column), list(policy.starts), sample.flagged(policy)
    cutoffs = sorted({each for each in policy.cutoffs if np.isfinite(each)})
    ends, moves = (table.lowest, *cutoffs, table.highest), []
    for at, cutoff in enumerate(cutoffs):
        reach = np.append(
            edges[(edges >= ends[at]) & (edges <= ends[at + 2])], cutoffs[max(at - 1, 0) : at + 2]
        )
        tried = np.unique(reach)
        sums = join_steps(
            [table.sums(tried if x == cutoff else np.full(len(tried), x)) for x in policy.cutoffs]
        )
        moves.append(
            ThresholdMove(
                used[at],
                used[at + 1],
                oriented(cutoff, policy.direction),
                oriented(tried, policy.direction),
                payoffs.gain(sums - stay) / table.weight,
                tuple(limits.allow(sums, total).tolist()),
            )
        )
    return tuple(moves)
