"""The gates, each with its limit, its estimate and its result."""

import math
from collections.abc import Callable, Sequence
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
_MEASURES = {
    "auc": "ranking quality (AUC)",
    "recall": "share caught (recall)",
    "precision": "hit rate (precision)",
    "flagged_share": "share flagged",
    "psi": "shift in scores (PSI)",
}
_RULE = (
    "A gate is a limit that the authors set. The interval is the range that luck in the data leaves open. "
    "A gate passes only if all of it meets the limit, and fails if none of it does. Otherwise it lacks "
    "evidence."
)
_SCALES = {"auc": "An AUC of {half} is guessing, and 1 is perfect.", "psi": "A PSI of 0 is no shift."}


def grouped(gates: Sequence[GateResult]) -> list[list[GateResult]]:
    """One group a gate; for a floor on segments, one for each column."""
    return [
        list(group) for _, group in groupby(gates, lambda each: (each.name, each.segment and each.segment[0]))
    ]


def gate_name(gate: GateResult, r: ApprovalResults, w: Wording) -> str:
    judgement = r.judgement
    name = (
        _MEASURES.get(gate.measure) or f"{w.saving}{'' if w.numbers.currency else ' in points'} per {w.case}"
    )
    if gate.measure == "gain" and judgement is not None and judgement.against is not None:
        name += f" against {option_noun(w, judgement, judgement.against)}"
    if is_for_segments(gate.name):
        name += f" in every {gate.segment[0] if gate.segment else 'segment'}"
    return name


def _wording(gate: GateResult, w: Wording) -> Callable[[float], str]:
    if gate.measure in ("auc", "psi"):
        return w.numbers.fixed
    return w.numbers.short_money if gate.measure == "gain" else w.numbers.percent


def limit_text(gate: GateResult, w: Wording) -> str:
    word = w.numbers.exact if gate.measure in ("auc", "psi") else _wording(gate, w)
    return f"{'≥' if gate.is_floor else '≤'}\xa0{word(gate.limit)}"


def estimate_text(gate: GateResult, w: Wording) -> str:
    return w.with_interval(gate.estimate, _wording(gate, w)) if gate.estimate else NOT_DEFINED


def weakest(group: Sequence[GateResult]) -> GateResult:
    """Of those with the worst result, the lowest."""
    status = overall(group)
    return min((each for each in group if each.status == status), key=_value)


def _value(gate: GateResult) -> float:
    return gate.estimate.value if gate.estimate else math.inf


def _which_segment(gate: GateResult, group: Sequence[GateResult]) -> str:
    """A small segment can have the worst result without the lowest estimate, and the reverse."""
    if gate.segment is None:
        return ""
    if gate.estimate is None:
        return f" (for {gate.segment[1]})"
    among = "" if _value(gate) <= min(map(_value, group)) else _AMONG[gate.status]
    return f" (lowest{among}: {gate.segment[1]})"


def gates_table(r: ApprovalResults, w: Wording) -> Table:
    rows: list[tuple[Text, ...]] = []
    for group in grouped(r.gates):
        gate = weakest(group)
        name = capital(gate_name(gate, r, w)) + _which_segment(gate, group)
        rows.append((name, limit_text(gate, w), estimate_text(gate, w), RESULTS[gate.status]))
    widened = any(each.name == "min_auc" and each.estimate != r.discrimination.auc for each in r.gates)
    measures = {each.measure for each in r.gates}
    scales = (text.format(half=w.numbers.exact(0.5)) for name, text in _SCALES.items() if name in measures)
    wider = "DeLong’s interval for the AUC is too narrow on this data, so its gate uses a wider one."
    note = " ".join((_RULE, *scales, *[wider] * widened))
    return Table("gates", ("Gate", "Limit", "Estimate (95% interval)", "Result"), tuple(rows), note=note)
