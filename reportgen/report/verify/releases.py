"""Reports of earlier releases: which figures are now made differently, and which must still match."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Threshold
from reportgen.analysis.gates import GateResult, judge, overall, place_of
from reportgen.analysis.stats.metrics import FEW_FOR_AUC
from reportgen.analysis.time.results import is_withheld
from reportgen.analysis.tuning.cross_fitting import MANY_STRATA
from reportgen.errors import InputError
from reportgen.report.approval.data import Loaded
from reportgen.report.approval.report import ApprovalReport, Record
from reportgen.report.stored import stored_policy
from reportgen.report.verify.differences import ABSENT, Difference, differences
from reportgen.settings import Settings


@dataclass(frozen=True)
class Change:
    """A method that a release changed. Reports from before it may differ in these places, and in no other."""

    release: str
    what: str
    # A regular expression for the start of a place in the JSON.
    places: str
    # Whether the change affects a report. It looks at the settings, since the stored results may have been
    # edited.
    applies: Callable[[Settings], bool] = lambda settings: True
    # The same, from the results as they are computed now.
    shows: Callable[[Mapping[str, Any]], bool] = lambda found: True
    # Set where the change moves several figures or none, so that a lone difference is an edit.
    moves_several: bool = False
    # Set where the change only leaves out a figure that was given before.
    leaves_out: bool = False

    def covers(self, place: str) -> bool:
        return re.match(rf"(?:{self.places})(?:$|[.\[])", place) is not None


def _is_tuned(settings: Settings) -> bool:
    is_stated = settings.approving.threshold is not None or settings.approving.policy is not None
    return not is_stated and (settings.payoff is not None or Limits.of(settings) != Limits())


def _is_cross_fitted(settings: Settings) -> bool:
    return _is_tuned(settings) and not (settings.approving.reference or settings.approving.split_date)


def _is_weighted(settings: Settings) -> bool:
    return settings.weight is not None or settings.base_rate is not None


def _has_amounts(settings: Settings) -> bool:
    return bool(settings.payoff and settings.payoff.columns)


def _has_group_above_reference(found: Mapping[str, Any]) -> bool:
    return any(
        rate["value"] >= impact["rates"][impact["against"]]["value"]
        for impact in found["adverse_impact"].values()
        for name, rate in impact["rates"].items()
        if name != impact["against"]
    )


def _has_small_segment(found: Mapping[str, Any]) -> bool:
    """Without a policy, the JSON does not count a segment's cases."""
    segments = (each for column in found["segments"].values() for each in column.values())
    counts = (each.get("policies", {}).get("proposed") for each in segments)
    return any(not own or min(own["tp"] + own["fn"], own["fp"] + own["tn"]) < FEW_FOR_AUC for own in counts)


def _has_many_rows(found: Mapping[str, Any]) -> bool:
    return any(each and each["data"]["rows"] > MANY_STRATA for each in (found, found["earlier"]))


_CROSS_FITTED = (
    r"cross_fitted|effect|(gain|lead)\.(value|low|high)|policies\.(proposed|recommended)\.out_of_sample"
    r"|sensitivity\..*\.(gains|break_even|gains_above)"
)
CHANGES = (
    Change(
        "0.2.0",
        "How the policy is chosen",
        r"choice\.(basis|reason|near_best)|earlier\.effect|sensitivity\..*\.gains\[\d\]\.(low|high)",
        _is_tuned,
    ),
    Change(
        "0.2.0",
        "Cross-fitted figures",
        _CROSS_FITTED,
        _is_cross_fitted,
    ),
    Change(
        "0.2.0",
        "The best policy under other payoffs",
        r"sensitivity\..*\.scenarios\[\d+\]\.(best|best_share|loss)",
        moves_several=True,
    ),
    Change(
        "0.2.0", "A break-even point at the end of its scale", r"sensitivity\..*\.break_even", leaves_out=True
    ),
    Change(
        "0.2.0",
        "The gain under other payoffs, where amounts decide a tuned policy",
        r"sensitivity\..*\.(gains|break_even)",
        lambda settings: _has_amounts(settings) and _is_tuned(settings),
        moves_several=True,
    ),
    Change(
        "0.2.0",
        "The chance at which acting pays, where amounts cancel out",
        r"choice\.formula_threshold",
        _has_amounts,
    ),
    Change(
        "0.2.0",
        "The lead over no model, where no such course meets the constraints",
        "lead",
        lambda settings: (
            settings.min_recall is not None and Limits.of(settings) != Limits(None, settings.min_recall)
        ),
    ),
    Change(
        "0.2.0",
        "Intervals under weights",
        r".*[._](low|high)|drift\.p_value",
        _is_weighted,
    ),
    Change(
        "0.2.0",
        "Intervals of value, where amounts decide it",
        r"((earlier\.)?effect\.payoff_per_case|gain|lead|sensitivity\..*\.gains\[\d\])\.(low|high)",
        _has_amounts,
    ),
    Change(
        "0.2.0",
        "Intervals of a pick by lot",
        r"(effect|segments|adverse_impact|sensitivity)\..*\.(low|high)",
        shows=lambda found: (found["policy"] or {}).get("rule") == "random",
    ),
    Change("0.2.0", "Which segments differ, under weights", "segment_differences", _is_weighted),
    Change("0.2.0", "The order of segments that differ equally", r"segment_differences\..*\[\d+\]"),
    Change(
        "0.2.0",
        "The reference group for adverse impact, which is no longer a tiny one",
        r"adverse_impact\..*\.(against|ratios)",
        shows=_has_group_above_reference,
    ),
    Change("0.2.0", "The AUC's interval for a gate, on few cases", r"widened_auc\.(low|high)"),
    Change(
        "0.2.0",
        "The AUC's interval in a segment with few cases",
        r"segments\..*\.auc\.(low|high)",
        shows=_has_small_segment,
    ),
    Change("0.2.0", "The bins of the PSI", "drift"),
    Change(
        "0.2.0",
        "Intervals and tests with groups, by the exact t distribution and for a group that was not sampled",
        r".*[._](low|high)|challengers\..*\.p_value",
        lambda settings: settings.group is not None,
    ),
    Change(
        "0.2.1",
        "Intervals and cross-fitted figures, for several models on very many rows",
        rf".*[._](low|high)|choice\.near_best|earlier\.effect|{_CROSS_FITTED}",
        lambda settings: len(settings.score) > 1,
        shows=_has_many_rows,
    ),
    Change(
        "0.2.1",
        "The best policy under other figures, which now reaches a limit that moves with them",
        r"sensitivity\..*\.scenarios\[\d+\]\.(best|best_share|loss)",
        lambda settings: Limits.of(settings) != Limits(),
    ),
    Change(
        "0.2.1",
        "The gain under other figures, where the capacity or the budget then runs out",
        r"sensitivity\.(?!.*\.(gains|values)\[1\]).*\.(gains|values|break_even|gains_above)"
        r"|assumptions\.all_at_once\.(value|gain)",
        lambda settings: settings.capacity is not None or settings.budget is not None,
    ),
)
# Any release may put the same figures in other words.
_WORDING = Change("", "The wording", "headline|findings|finding_details")
# Keys that every release writes: the verdict, and those named after the data. If one is missing from a stored
# report, that is a fault and not a newer key.
_NEVER_ADDED = re.compile(
    r"(segments|challengers|adverse_impact)(\.[^.]+){0,2}|gates|passed|policy|data|metrics|effect|gain|lead"
    r"|policies(\.(proposed|current|default|flag_all|flag_none))?"
)


def _numbers(release: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d{1,9}", release)[:3]]


def rebuilt_as_stored(
    stored: Mapping[str, Any], loaded: Loaded, record: Record
) -> tuple[ApprovalReport, list[str]]:
    """Rebuild the report with its stored policy and reference.

    Also returns a sentence for each of the two that this release would have chosen differently.
    """
    policy = stored_policy(stored) if _is_tuned(loaded.settings) else None
    gain = stored.get("gain")
    against = str(gain.get("against")) if isinstance(gain, dict) else None
    try:
        today = ApprovalReport(loaded, record)
    except InputError:
        if policy is None:
            raise
        today = None
    instead = []
    if policy is not None and (today is None or today.policy != policy):
        instead.append(
            "The policy: this release would choose another, so the stored one was judged, by plain counts."
        )
        record = replace(record, policy=policy)
        today = ApprovalReport(loaded, record)
    assert today is not None
    now = today.results.judgement and today.results.judgement.against
    if now and against and now != against:
        instead.append(
            f"The reference: this release would measure the gain against {now!r}, "
            f"so it was checked against the stored {against[:40]!r}."
        )
        today = ApprovalReport(loaded, replace(record, against=against))
    return today, instead


@dataclass(frozen=True)
class Comparison:
    # Differences that no change of method explains.
    faults: list[Difference]
    # The other differences, grouped by the change that explains them.
    explained: dict[str, list[Difference]]
    # The places of figures that the report's release did not yet write.
    added: list[str]

    @classmethod
    def of(cls, stored: Mapping[str, Any], found: dict[str, Any], loaded: Loaded) -> "Comparison":
        """Sort the differences in another release's report into faults, changes of method and new keys."""
        made_with, settings = _numbers(found["version"]), loaded.settings
        changes = [each for each in CHANGES if made_with < _numbers(each.release) and each.applies(settings)]
        changes = [each for each in changes if each.shows(found)]
        if _is_tuned(settings):
            found["policies"].setdefault("recommended", found["policies"]["proposed"])
        result = cls(list(_inconsistencies(stored)), {}, [])
        for each in differences(stored, found):
            places = _sources(each.place, found)
            fitting = (c for c in (*changes, _WORDING) if each.found is None or not c.leaves_out)
            change = next((c for c in fitting if any(map(c.covers, places))), None)
            if each.stored is ABSENT and not _NEVER_ADDED.fullmatch(each.place):
                result.added.append(each.place)
            elif change is None:
                result.faults.append(each)
            else:
                result.explained.setdefault(change.what, []).append(each)
        for change in changes:
            moved = result.explained.get(change.what, [])
            if (
                change.moves_several
                and len(moved) == 1
                and not _flags_alike(moved[0], found["model"], loaded)
            ):
                result.faults.extend(result.explained.pop(change.what))
        return result


def _flags_alike(difference: Difference, column: str, loaded: Loaded) -> bool:
    """Whether the difference is between two thresholds that flag the same cases."""
    ends = difference.stored, difference.found
    if not difference.place.endswith(".threshold") or not all(type(each) in (int, float) for each in ends):
        return False
    direction = loaded.settings.direction_of(column)
    then, now = (Threshold(column, direction, each).reaches(loaded.cases) for each in ends)
    return bool((then == now).all())


def _judged_by(gate: Mapping[str, Any], found: Mapping[str, Any]) -> str:
    """The place of a gate's figure. A widened AUC stands nowhere but in its gate."""
    if gate["name"] == "min_auc" and gate["estimate"] != found["discrimination"]["auc"]:
        return "widened_auc"
    return ".".join(place_of(gate["name"], gate["segment"]))


def _sources(place: str, found: Mapping[str, Any]) -> list[str]:
    """The figures that the one at ``place`` follows from: a gate's result changes with its interval."""
    if place == "passed":
        return [f"{_judged_by(gate, found)}.low" for gate in found["gates"]]
    if named := re.fullmatch(r"gates\[(\d+)\]\.(?:status|estimate(?:\.(\w+))?)", place):
        end = named[2] or ("low" if place.endswith("status") else "value")
        return [f"{_judged_by(found['gates'][int(named[1])], found)}.{end}"]
    return [place]


def _stored_at(stored: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        stored = stored.get(key) if isinstance(stored, dict) else None
    return stored


def _inconsistencies(stored: Mapping[str, Any]) -> Iterator[Difference]:
    """Check that the stored gates and verdict follow from the stored figures, even if those cannot be
    recomputed.
    """
    try:
        gates = TypeAdapter(list[GateResult]).validate_python(stored.get("gates"))
    except ValidationError:
        yield Difference("gates", stored.get("gates", ABSENT), "well-formed gates")
        return
    late = _stored_at(stored, ("over_time", "unfinished", "late"))
    for at, (gate, written) in enumerate(zip(gates, stored["gates"], strict=True)):
        status = (
            "lacks_evidence"
            if is_withheld(gate, late)
            else judge(gate.name, gate.limit, gate.estimate).status
        )
        yield from differences(gate.status, status, f"gates[{at}].status")
        figure = _stored_at(stored, place_of(gate.name, gate.segment))
        # The gates on the AUC and Gini may use a wider interval than the one printed.
        if (
            gate.estimate is not None
            and isinstance(figure, dict)
            and gate.name not in ("min_auc", "min_gini")
        ):
            ends = {end: figure.get(end) for end in ("value", "low", "high")}
            yield from differences(written["estimate"], ends, f"gates[{at}].estimate")
    yield from differences(stored.get("passed"), overall(gates) == "pass" if gates else None, "passed")
