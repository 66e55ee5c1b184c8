"""The gates, each with its limit, its estimate and its result."""

import math
from collections.abc import Sequence
from itertools import groupby

from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.gates import GateResult, GateStatus, is_for_segments, overall
from reportgen.document.blocks import Strong, Table, Text
from reportgen.sections.approval.phrases import NOT_DEFINED, option_noun
from reportgen.sections.wording import Wording, capital

RESULTS: dict[GateStatus, Strong] = {
    "pass": Strong("Pass", "good"),
    "fail": Strong("Fail", "bad"),
    "lacks_evidence": Strong("Lacks evidence", "doubt"),
}
_AMONG = {"fail": " that fails", "lacks_evidence": " that lacks evidence"}
_RULE = (
    "A gate is a limit that the authors set. The interval is the range that luck in the data leaves open. "
    "A gate passes only if all of it meets the limit, and fails if none of it does. Otherwise it lacks "
    "evidence."
)
_SCALES = {"auc": "An AUC of {half} is guessing, and 1 is perfect.", "psi": "A PSI of 0 is no shift."}


def grouped(gates: Sequence[GateResult]) -> list[list[GateResult]]:
    """One group a gate; for a limit on segments, one for each column."""
    return [
        list(group) for _, group in groupby(gates, lambda each: (each.name, each.segment and each.segment[0]))
    ]


def gate_name(gate: GateResult, r: ApprovalResults, w: Wording) -> str:
    judgement, name = r.judgement, gate.figure.name
    if gate.measure == "gain":
        name = f"{w.saving}{'' if w.numbers.currency else ' in points'} per {w.case}"
        if judgement is not None and judgement.against is not None:
            name += f" against {option_noun(w, judgement, judgement.against)}"
    if is_for_segments(gate.name):
        name += f" in every {w.called(gate.segment[0]) if gate.segment else 'segment'}"
    return name


def limit_text(gate: GateResult, w: Wording) -> str:
    word = w.printer(gate.figure) if gate.figure.unit in ("share", "money") else w.numbers.exact
    return f"{'≥' if gate.is_floor else '≤'}\xa0{word(gate.limit)}"


def estimate_text(gate: GateResult, w: Wording) -> str:
    return w.with_interval(gate.estimate, w.printer(gate.figure)) if gate.estimate else NOT_DEFINED


def weakest(group: Sequence[GateResult]) -> GateResult:
    """Of those with the worst result, the lowest under a floor or the highest under a ceiling."""
    status = overall(group)
    return min((each for each in group if each.status == status), key=_room)


def _room(gate: GateResult) -> float:
    return gate.estimate.value * (1 if gate.is_floor else -1) if gate.estimate else math.inf


def _which_segment(gate: GateResult, group: Sequence[GateResult]) -> str:
    """A small segment can have the worst result without the worst estimate, and the reverse."""
    if gate.segment is None:
        return ""
    if gate.estimate is None:
        return f" (for {gate.segment[1]})"
    among = "" if _room(gate) <= min(map(_room, group)) else _AMONG[gate.status]
    return f" ({'lowest' if gate.is_floor else 'highest'}{among}: {gate.segment[1]})"


def worst_first(gates: Sequence[GateResult]) -> list[list[GateResult]]:
    return sorted(
        grouped(gates), key=lambda group: ("fail", "lacks_evidence", "pass").index(weakest(group).status)
    )


def gates_table(key: str, groups: Sequence[Sequence[GateResult]], r: ApprovalResults, w: Wording) -> Table:
    rows: list[tuple[Text, ...]] = []
    for group in groups:
        gate = weakest(group)
        name = capital(gate_name(gate, r, w)) + _which_segment(gate, group)
        rows.append((name, limit_text(gate, w), estimate_text(gate, w), RESULTS[gate.status]))
    measures = {group[0].measure: group[0].estimate for group in groups if group[0].segment is None}
    printed = {"auc": r.discrimination.auc, "gini": r.discrimination.gini}
    widened = any(measures.get(name, each) != each for name, each in printed.items())
    shown = {group[0].measure for group in groups}
    scales = (text.format(half=w.numbers.exact(0.5)) for name, text in _SCALES.items() if name in shown)
    wider = "DeLong’s interval for the AUC is too narrow on this data, so its gate uses a wider one."
    late = "So does a gate that depends on unfinished outcomes."
    note = " ".join((_RULE, *[late] * bool(r.over_time and r.over_time.late), *scales, *[wider] * widened))
    return Table(key, ("Gate", "Limit", f"Estimate ({w.level} interval)", "Result"), tuple(rows), note=note)
