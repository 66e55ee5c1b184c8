"""A summary's figures: from the policy in use, and settings with nothing left open."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.analysis.core.policy import PerCase, Policy, Threshold
from reportgen.analysis.gates import is_for_segments
from reportgen.analysis.summary.results import SummaryResults, summarise
from reportgen.analysis.tuning.recommender import stated_policy
from reportgen.cases import Cases
from reportgen.errors import InputError, listing
from reportgen.inputs.columns import with_directions
from reportgen.inputs.engines.grid import Printed
from reportgen.inputs.table import spellings
from reportgen.report.exact import analyse_exactly, policies_in
from reportgen.report.sources import Source, with_scores_of
from reportgen.report.stored import read_result, stored_policy
from reportgen.settings import Settings
from reportgen.settings.locations import short_name
from reportgen.settings.unused import unused_notices

_YEARS = range(1900, 3000)


@dataclass(frozen=True)
class Summarised:
    results: SummaryResults
    settings: Settings
    # Choices that the user should know of.
    notices: tuple[str, ...]


def analyse_summary(source: Source, arrays: Mapping[str, object]) -> Summarised:
    given = source.settings
    _check(given, arrays)
    update: dict[str, Any] = {"every": given.summary_period, "as_of": given.as_of or _today(given.timezone)}
    update["score"], notices = given.score[:1], unused_notices(given, "summary", arrays)
    if given.score:
        given = with_directions(given)
        update["direction"] = given.direction_of(given.score[0])
    policy = None
    if given.policy is not None:
        result = read_result(given.policy)
        policy, given = _stored(result, given, notices), with_scores_of(result, given)
        update |= _as_stored(policy, given, "score" in arrays)
    return analyse_exactly(
        source.frame,
        given.for_document("summary").model_copy(update=update),
        lambda cases, settings: _summarised(cases, settings, given, policy, list(notices)),
        lambda each: Printed(policies_in(each.results)),
        arrays=arrays,
        outcomes="partial",
    )


def _summarised(
    cases: Cases, settings: Settings, given: Settings, policy: Policy | None, notices: list[str]
) -> Summarised:
    column = settings.score[0]
    if len(given.score) > 1 or len(settings.score) > 1:
        notices.append(f"A summary follows one score: {column!r}.")
    if policy is None:
        policy = stated_policy(column, settings.current_threshold, settings)
        assert policy is not None
    policy = policy.reading(column)
    if not set(policy.amounts) <= set(cases.amounts):
        raise InputError(
            f"The policy in {Path(str(given.policy)).name} picks cases by {listing(policy.amounts)}. "
            "Use that column, spelt the same, in the data and in 'payoff'."
        )
    if "min_gain" in settings.gate_limits and settings.payoff is None:
        raise InputError("'gates.min_gain' is in the payoff's units, so it needs 'payoff'.")
    if "min_adverse_impact_ratio" in settings.gate_limits:
        settings.approving.check_columns(settings.segment)
    cases = replace(cases, scores={column: cases.scores[column]})
    threshold = policy.threshold if isinstance(policy, Threshold) else None
    settings = settings.model_copy(update={"score": (column,), "current_threshold": threshold})
    return Summarised(summarise(cases, policy, settings), settings, (*cases.origin.notes, *notices))


def _check(settings: Settings, arrays: Mapping[str, object]) -> None:
    lacking = []
    if settings.date is None and "date" not in arrays:
        lacking.append("A summary goes by each case's date. Set 'date' (--date) to that column.")
    if settings.current_threshold is None and settings.policy is None:
        lacking.append(
            "A summary reports on the policy in use. Set 'current_threshold' (--current-threshold), or set "
            "'policy' to an approved result file."
        )
    if lacking:
        raise InputError("\n".join(lacking))
    if settings.only_positives and settings.maturity_days is None:
        raise InputError(
            "With 'only_positives', a positive that is not listed yet looks like a negative. Set "
            "'maturity_days' to how long they take to be listed, or to 0 if they are listed at once."
        )
    if settings.base_rate is not None:
        raise InputError(
            "'base_rate' would fix the very figure that a summary watches. Remove it. If the data is a "
            "sample, give each row its 'weight'."
        )
    if settings.as_of is not None and settings.as_of.year not in _YEARS:
        raise InputError(f"'as_of' is {settings.as_of}. Give a date from {_YEARS[0]} to {_YEARS[-1]}.")
    for name in filter(is_for_segments, settings.gate_limits):
        if not settings.segment and "segment" not in arrays:
            raise InputError(f"'gates.{name}' holds for every segment, so it needs 'segment'.")
    if "min_adverse_impact_ratio" in settings.gate_limits and not settings.approving.adverse_impact:
        raise InputError(
            "'gates.min_adverse_impact_ratio' needs 'adverse_impact' and 'favourable' in [approval]."
        )


def _today(timezone: str) -> datetime.date:
    from zoneinfo import ZoneInfo

    return datetime.datetime.now(datetime.UTC if timezone == "UTC" else ZoneInfo(timezone)).date()


def _stored(result: Mapping[str, Any], settings: Settings, notices: list[str]) -> Policy:
    path = Path(str(settings.policy))
    policy = stored_policy(result)
    if result["kind"] == "approval" and result.get("passed") is not True:
        raise InputError(
            f"The policy in {path.name} was not approved: its gates did not all pass, or it has none. Name "
            "an approved result. To follow a threshold all the same, set 'current_threshold' in its place."
        )
    if settings.current_threshold not in (None, policy.threshold):
        notices.append(f"Followed the policy in {short_name(path.name)}, and not 'current_threshold'.")
    return policy


def _as_stored(policy: Policy, given: Settings, own_scores: bool) -> dict[str, Any]:
    """The settings that a stored policy decides. It is never applied to another column or direction."""
    if policy.column is None:
        return {}
    name = Path(str(given.policy)).name
    if given.score and not spellings(policy.column, list(given.score)):
        raise InputError(
            f"The policy in {name} is for {policy.column!r}, but 'score' is {listing(given.score)}. "
            "Give the column that name, or leave 'score' out."
        )
    column = next(iter(spellings(policy.column, given.score)), policy.column)
    if "direction" in given.model_fields_set and given.direction_of(column) != policy.direction:
        raise InputError(f"The policy in {name} flags {policy.direction} scores. Leave 'direction' out.")
    payoff = policy.payoff if isinstance(policy, PerCase) else None
    update: dict[str, Any] = {"direction": policy.direction, "payoff": given.payoff or payoff}
    return update if own_scores else update | {"score": (policy.column,)}
