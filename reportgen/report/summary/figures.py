"""A summary's figures: from the policy in use, and settings with nothing left open."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.analysis.core.policy import PerCase, Policy, Threshold
from reportgen.analysis.gates import is_for_segments
from reportgen.analysis.summary.reported import Reported
from reportgen.analysis.summary.results import SummaryResults, summarise
from reportgen.analysis.summary.schedule import Stint
from reportgen.cases import Cases
from reportgen.delivery.identity import Identity
from reportgen.errors import InputError, listing
from reportgen.inputs.columns import with_directions
from reportgen.inputs.engines.grid import Printed
from reportgen.inputs.table import spellings
from reportgen.report.exact import analyse_exactly, policies_in
from reportgen.report.sources import Source, with_scores_of
from reportgen.report.stored import stored_policy
from reportgen.report.summary.in_force import approved_result, schedule_of, with_todays_entry
from reportgen.report.summary.remembered import read_past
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


def analyse_summary(source: Source, arrays: Mapping[str, object], record: Path | None = None) -> Summarised:
    """``record`` is where earlier runs have noted what they saw and sent."""
    given = source.settings
    _check(given, arrays)
    as_of = given.as_of or _today(given.timezone)
    update: dict[str, Any] = {"every": given.summary_period, "as_of": as_of}
    update["score"], notices = given.score[:1], unused_notices(given, "summary", arrays)
    given = with_todays_entry(given, as_of, notices)
    if given.score:
        given = with_directions(given)
        update["direction"] = given.direction_of(given.score[0])
    paths = dict.fromkeys(filter(None, (given.policy, *(each.policy for each in reversed(given.policies)))))
    results = {path: approved_result(path) for path in paths}
    for path, result in results.items():
        policy, given = stored_policy(result), with_scores_of(result, given)
        if path == given.policy and given.current_threshold not in (None, policy.threshold):
            notices.append(f"Followed the policy in {short_name(path)}, and not 'current_threshold'.")
        update |= _as_stored(policy, Path(path).name, given, "score" in arrays)
        if policy.column is not None:
            # The next result must be for the same scores.
            same = {name: update[name] for name in ("score", "direction", "payoff")}
            given = given.model_copy(update=same | ({"score": given.score} if given.score else {}))
    past = read_past(record, Identity(given.title, source.settings_file and source.settings_file.absolute()))
    return analyse_exactly(
        source.frame,
        given.for_document("summary").model_copy(update=update),
        lambda cases, settings: _summarised(cases, settings, given, results, past, list(notices)),
        lambda each: Printed(policies_in(each.results)),
        arrays=arrays,
        outcomes="partial",
    )


def _summarised(
    cases: Cases,
    settings: Settings,
    given: Settings,
    results: Mapping[str, Mapping[str, Any]],
    past: tuple[list[Stint], Reported],
    notices: list[str],
) -> Summarised:
    column, (seen, reported) = settings.score[0], past
    if len(given.score) > 1 or len(settings.score) > 1:
        notices.append(f"A summary follows one score: {column!r}.")
    schedule = schedule_of(settings, results, seen, notices)
    for stint in schedule.stints:
        if not set(stint.policy.amounts) <= set(cases.amounts):
            raise InputError(
                f"The policy in {stint.source} picks cases by {listing(stint.policy.amounts)}. "
                "Use that column, spelt the same, in the data and in 'payoff'."
            )
    policy = schedule.current.policy
    if "min_gain" in settings.gate_limits and settings.payoff is None:
        raise InputError("'gates.min_gain' is in the payoff's units, so it needs 'payoff'.")
    if "min_adverse_impact_ratio" in settings.gate_limits:
        settings.approving.check_columns(settings.segment)
    cases = replace(cases, scores={column: cases.scores[column]})
    threshold = policy.threshold if isinstance(policy, Threshold) else None
    settings = settings.model_copy(update={"score": (column,), "current_threshold": threshold})
    found = summarise(cases, schedule, settings, reported)
    return Summarised(found, settings, (*cases.origin.notes, *notices))


def _check(settings: Settings, arrays: Mapping[str, object]) -> None:
    lacking = []
    if settings.date is None and "date" not in arrays:
        lacking.append("A summary goes by each case's date. Set 'date' (--date) to that column.")
    decided = settings.decision is not None or "decision" in arrays
    if settings.current_threshold is None and not (settings.policy or settings.policies or decided):
        lacking.append(
            "A summary reports on the policy in use. Set 'current_threshold' (--current-threshold), or set "
            "'policy' to an approved result file, or list them in 'policies'."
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


def _as_stored(policy: Policy, name: str, given: Settings, own_scores: bool) -> dict[str, Any]:
    """The settings that a stored policy decides. It is never applied to another column or direction."""
    if policy.column is None:
        return {}
    if given.score and not spellings(policy.column, list(given.score)):
        raise InputError(
            f"The policy in {name} is for {policy.column!r}, but 'score' is {listing(given.score)}. "
            "Give the column that name, or leave 'score' out."
        )
    column = next(iter(spellings(policy.column, given.score)), policy.column)
    if "direction" in given.model_fields_set and given.direction_of(column) != policy.direction:
        raise InputError(f"The policy in {name} flags {policy.direction} scores. Leave 'direction' out.")
    payoff = policy.real_payoff if isinstance(policy, PerCase) else None
    update: dict[str, Any] = {"direction": policy.direction, "payoff": given.payoff or payoff}
    return update if own_scores else update | {"score": (policy.column,)}
