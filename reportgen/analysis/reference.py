"""What a gain is measured against. The memo, the approval, the summary and their gates all ask here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import FLAG_ALL, FLAG_NONE, Blanket, Policy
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
    return limits.best_without_model(total, payoffs is not None and payoffs.gain(total) > 0)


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
    course = within_limits or best_without_model(limits.without_constraints, payoffs, total)
    assert course is not None
    lot = course if 0 < course.portion < 1 else Blanket(limits.capacity or 0.0)
    policies = {key: policy for key, policy in given.items() if policy is not None}
    policies |= {"flag_all": FLAG_ALL, "flag_none": FLAG_NONE}
    if 0 < lot.portion < 1:
        policies["random"] = lot
    no_model = {FLAG_ALL: "flag_all", FLAG_NONE: "flag_none"}.get(course, "random")

    others = {key: policy for key, policy in policies.items() if policy != judged}
    against = next((key for key in TODAY if key in others), no_model)
    if against == no_model and "default" in others and is_allowed(others["default"]):
        in_use = "current" in policies
        if not in_use or within_limits is None or worth(others["default"]) >= worth(course):
            against = "default"
    return Alternatives(policies, against, no_model if within_limits else None)
