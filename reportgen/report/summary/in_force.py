"""Which policies were in force: from the settings, the result files that they name, and the record."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.analysis.core.policy import Policy
from reportgen.analysis.gates import is_for_segments
from reportgen.analysis.guards import check_actions
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.schedule import AsDecided, Schedule, Stint
from reportgen.analysis.tuning.recommender import stated_policy
from reportgen.errors import InputError, listing
from reportgen.report.stored import read_result, stored_policy
from reportgen.report.summary.promise import read_promise
from reportgen.settings import Settings
from reportgen.settings.actions import check_thresholds
from reportgen.settings.gates import Gates
from reportgen.settings.locations import short_name
from reportgen.settings.summary import PolicyInForce


def with_todays_entry(settings: Settings, as_of: datetime.date, notices: list[str]) -> Settings:
    """``policies`` up to the day of the run, with its last entry as ``policy`` or ``current_threshold``."""
    if not settings.policies:
        return settings
    begun = tuple(each for each in settings.policies if each.since <= as_of)
    if not begun:
        raise InputError(
            f"The first of 'policies' takes effect on {settings.policies[0].since}, after the day of the "
            f"summary, {as_of}. Add the policy that was in force before it."
        )
    today = {"policy": begun[-1].policy, "current_threshold": begun[-1].threshold}
    if others := [name for name, value in today.items() if getattr(settings, name) not in (None, value)]:
        notices.append(f"Followed 'policies', and not {listing(others)}.")
    return settings.model_copy(update={"policies": begun, **today})


def approved_result(path: str) -> dict[str, Any]:
    result = read_result(path)
    if result["kind"] == "approval" and result.get("passed") is not True:
        raise InputError(
            f"The policy in {Path(path).name} was not approved: its gates did not all pass, or it has none. "
            "Name an approved result. To follow a threshold all the same, set 'current_threshold' in its "
            "place."
        )
    return result


def schedule_of(
    settings: Settings, results: Mapping[str, Mapping[str, Any]], seen: Sequence[Stint], notices: list[str]
) -> Schedule:
    """``results`` are by their paths, and ``seen`` is what earlier runs found in the settings."""
    column, as_of = settings.score[0], settings.as_of
    assert as_of is not None
    today = PolicyInForce.model_construct(
        since=as_of, threshold=settings.current_threshold, policy=settings.policy
    )
    stints: list[Stint] = []
    for entry in settings.policies or (today,):
        model = entry.model or (stints[-1].model if stints else None)
        stint = Stint(_typed(entry.threshold, settings), entry.since, model)
        if entry.policy is not None:
            own = notices if entry.policy == settings.policy else []
            stint = _from_result(stint, short_name(entry.policy), results[entry.policy], settings, own)
            check_actions(stint.policy, settings.action_names)
        stints.append(replace(stint, policy=stint.policy.reading(column)))
    if settings.policies:
        return Schedule(tuple(stints), "stated")
    return _remembered(stints[0], seen, settings)


def _typed(threshold: float | tuple[float, ...] | None, settings: Settings) -> Policy:
    check_thresholds("policies.threshold", threshold, settings.action_names)
    column = settings.score[0]
    return stated_policy(column, threshold, settings) or AsDecided(str(settings.decision))


def _remembered(today: Stint, seen: Sequence[Stint], settings: Settings) -> Schedule:
    """Each of ``seen`` has the last day on which a run saw it as ``former_seen``."""
    assert today.since is not None
    past: list[Stint] = []
    for each in seen:
        # A rule for another column or direction says nothing of these scores.
        past = [*past, each] if _fits(each.policy, settings) else []
    past = [each for each in past if each.since and each.since <= today.since]
    if past and past[-1].since == today.since and past[-1].policy != today.policy:
        # It was corrected on the day that it was first seen, so it never held.
        past.pop()
    if not past:
        return Schedule((replace(today, since=None),))
    last_seen = [None, *(each.former_seen for each in past)]
    stints = [replace(each, former_seen=day) for each, day in zip(past, last_seen, strict=False)]
    if today.policy == past[-1].policy:
        stints[-1] = replace(today, since=past[-1].since, model=past[-1].model, former_seen=last_seen[-2])
    elif today.since >= (max(each.former_seen or today.since for each in seen)):
        # Otherwise this is a look back at a day that later runs have passed, and the record knows best.
        stints.append(replace(today, model=past[-1].model, former_seen=last_seen[-1]))
    return Schedule(tuple(stints), "record")


def _fits(policy: Policy, settings: Settings) -> bool:
    if isinstance(policy, AsDecided):
        return policy.decision == settings.decision
    column, amounts = settings.score[0], settings.payoff.columns if settings.payoff else ()
    same_scores = (policy.column, policy.direction) == (column, settings.direction_of(column))
    same_choice = policy.actions == settings.action_names and set(policy.amounts) <= set(amounts)
    return (policy.column is None or same_scores) and same_choice


def _from_result(
    stint: Stint, name: str, result: Mapping[str, Any], settings: Settings, notices: list[str]
) -> Stint:
    try:
        metrics = result.get("metrics") or {}
        ends = [metrics.get(key) for key in ("auc", "auc_low", "auc_high")]
        auc = None if None in ends else Estimate(*map(float, ends))  # type: ignore[arg-type]
        stored = result["gates"] if result["kind"] == "approval" else ()
        gates = {str(each["name"]): float(each["limit"]) for each in stored}
        against = (result.get("gain") or {}).get("against")
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"The figures in {name} are damaged. Write the result again.") from None
    unwatched = {gate: why for gate in gates if (why := _why_unwatched(gate, against, settings))}
    notices += [
        f"The gate {gate!r} in {name} is not watched: {why}."
        for gate, why in unwatched.items()
        if gate not in settings.gate_limits
    ]
    watched = {gate: limit for gate, limit in gates.items() if gate not in unwatched}
    unwatched_names = tuple(gate for gate in unwatched if gate not in settings.gate_limits)
    found = {"source": name, "source_kind": result["kind"], "unwatched": unwatched_names}
    promise = read_promise(result, settings, notices)
    return replace(stint, policy=stored_policy(result), gates=watched, auc=auc, promise=promise, **found)


def _why_unwatched(gate: str, against: str | None, settings: Settings) -> str | None:
    if gate not in Gates.model_fields:
        return "a summary does not measure it"
    if is_for_segments(gate) and not settings.segment:
        return "it needs 'segment'"
    if gate == "min_adverse_impact_ratio" and not settings.approving.adverse_impact:
        return "it needs 'approval.adverse_impact'"
    if gate == "min_gain" and settings.payoff is None:
        return "it needs 'payoff'"
    if gate == "min_gain" and against == "current":
        return "it limits the gain over the former policy, which a summary does not measure"
    return None
