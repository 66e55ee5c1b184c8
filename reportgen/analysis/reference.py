"""What a gain is measured against. The memo, the approval, the summary and their gates all ask here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.action_policy import Allotment
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import FLAG_ALL, FLAG_NONE, Blanket, Policy
from reportgen.analysis.stats.estimate import denoised
from reportgen.cases import Floats

# The alternatives that the user really runs.
TODAY = ("current", "baseline")


@dataclass(frozen=True)
class Alternatives:
    """The policies that need no tuning, by their names in the JSON."""

    policies: dict[str, Policy]
    # What gains are measured against.
    against: str
    # The best course without a model. None where no such course is within the limits.
    no_model: str | None


def best_without_model(limits: Limits, payoffs: PayoffMatrix | None, total: Floats) -> Blanket | None:
    if payoffs is not None and payoffs.actions:
        return _best_allotment(limits, payoffs, total)
    return limits.best_without_model(total, payoffs is not None and payoffs.gain(total) > 0)


def _best_allotment(limits: Limits, payoffs: PayoffMatrix, total: Floats) -> Allotment:
    """Fill the actions by lot, from the one that is worth most for an average case."""
    capacities, worth = limits.room_for(payoffs.actions), (payoffs.matrix * total).sum(axis=(1, 2))
    shares, left = [0.0] * len(capacities), 1.0
    for action in np.argsort(-denoised(worth), kind="stable").tolist():
        shares[action] = min(left, 1.0 if capacities[action] is None else capacities[action])
        left -= shares[action]
    return Allotment.of(payoffs.actions, shares)


def _without_model(course: Blanket, limits: Limits) -> dict[str, Policy]:
    """The courses that need no model. With three or more actions, "flag_all" is the last one for all."""
    if isinstance(course, Allotment):
        ends = {"flag_all": len(course.actions) - 1, "flag_none": 0}
        found: dict[str, Policy] = {key: Allotment.all_to(course.actions, at) for key, at in ends.items()}
        key = "one_action" if course.sole_action else "random"
        return found if course in found.values() else found | {key: course}
    lot = course if 0 < course.portion < 1 else Blanket(limits.capacity or 0.0)
    return {"flag_all": FLAG_ALL, "flag_none": FLAG_NONE} | ({"random": lot} if 0 < lot.portion < 1 else {})


def alternatives(
    judged: Policy | None,
    given: Mapping[str, Policy | None],
    limits: Limits,
    payoffs: PayoffMatrix | None,
    total: Floats,
    *,
    is_allowed: Callable[[Policy], bool],
    worth: Callable[[Policy], float],
) -> Alternatives:
    """``given`` holds ``current``, ``baseline`` and ``default``, each None where there is none.

    ``judged`` is None for a memo, which judges whatever change it can find. The reference is the first of:

    1. Today's policy, unless that is the policy being judged.
    2. Today's process.
    3. The default of 0.5, if it is within the limits. A policy that is already in use must also beat
       rule 4, so it is measured against the better of the two.
    4. The best course without a model, within the limits or, if there is none, within the capacity.
    """
    within_limits = best_without_model(limits, payoffs, total)
    if payoffs is None and judged is not None and judged.actions:
        # Where nothing shows what a blind pick is worth, no case goes past the first action.
        within_limits = Allotment.all_to(judged.actions, 0)
    course = within_limits or best_without_model(limits.without_constraints, payoffs, total)
    assert course is not None
    blind = _without_model(course, limits)
    policies = {key: policy for key, policy in given.items() if policy is not None} | blind
    no_model = next(key for key, policy in blind.items() if policy == course)

    others = {key: policy for key, policy in policies.items() if policy != judged}
    against = next((key for key in TODAY if key in others), no_model)
    if against == no_model and "default" in others and is_allowed(others["default"]):
        in_use = "current" in policies
        if not in_use or within_limits is None or worth(others["default"]) >= worth(course):
            against = "default"
    return Alternatives(policies, against, no_model if within_limits else None)
