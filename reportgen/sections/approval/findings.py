"""Open findings: what the evidence shows that a validator should weigh before signing."""

from collections.abc import Iterator, Sequence

from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.approval.segments import FOUR_FIFTHS
from reportgen.analysis.gates import GateResult, is_for_segments
from reportgen.analysis.reference import TODAY
from reportgen.document.blocks import Paragraph, plain_text
from reportgen.sections import policies
from reportgen.sections.approval.about import gaps
from reportgen.sections.approval.gates import gate_name, grouped, weakest
from reportgen.sections.approval.out_of_time import has_drifted
from reportgen.sections.approval.phrases import option_noun
from reportgen.sections.data import how_read, rows_left_out, warnings
from reportgen.sections.segments import gap_clause
from reportgen.sections.wording import Wording, series

_MOST_NAMED = 3


def findings(r: ApprovalResults, w: Wording) -> tuple[str, ...]:
    """The weightiest first, and the user's own after those about the gates."""
    odd = (plain_text(each.text) for each in warnings(r.oddities) if isinstance(each, Paragraph))
    failed_first = sorted(grouped(r.gates), key=lambda group: weakest(group).status != "fail")
    gates = (_gate(group, r, w) for group in failed_first)
    missing = gaps(w)
    found = (
        *odd,
        *gates,
        *(f"From the authors: {each}" for each in w.settings.approving.findings if each.strip()),
        *_policy(r, w),
        *_time(r, w),
        *_model(r, w),
        *_segments(r, w),
        how_read(r.data.origin, w),
        f"Not provided: {series(missing)}." if missing else None,
    )
    return tuple(each for each in found if each)


def _gate(group: Sequence[GateResult], r: ApprovalResults, w: Wording) -> str | None:
    gate = weakest(group)
    if gate.status == "pass":
        return None
    names = [each.segment[1] for each in group if each.segment and each.status == gate.status]
    where = f" for {_some(names)}" if names else ""
    name = f"The gate on {gate_name(gate, r, w)}"
    if gate.status == "fail":
        side = "under" if gate.is_floor else "over"
        return f"{name} fails{where}: the figure is clearly {side} its limit."
    if gate.estimate is not None:
        return f"{name} lacks evidence{where}: this data cannot tell on which side of the limit it lies."
    return f"{name} lacks evidence{where}: {_why_undefined(gate, r, w)}."


def _why_undefined(gate: GateResult, r: ApprovalResults, w: Wording) -> str:
    if is_for_segments(gate.name) and gate.segment is None:
        return "no segment column was named"
    if gate.measure == "psi":
        return "the earlier scores are all the same" if r.earlier else "there is no earlier data"
    if gate.measure == "gain":
        return "no payoff was given"
    if gate.measure != "auc" and r.judgement is None:
        return "there is no policy"
    return f"no {w.case} is flagged" if gate.measure == "precision" else "only one outcome occurs"


def _policy(r: ApprovalResults, w: Wording) -> Iterator[str]:
    judgement = r.judgement
    if judgement is None:
        yield "There is no policy to approve: no threshold, payoff or limit was given."
        return
    if judgement.policy.column is None:
        yield "The policy makes no use of the model, since no threshold was shown to do better."
    elif judgement.lead is not None and judgement.rival is not None and judgement.lead.low <= 0:
        rival = option_noun(w, judgement, judgement.rival)
        falls = "does worse than" if judgement.lead.high < 0 else "is not shown to beat"
        yield f"The policy {falls} {rival}."
    if judgement.gain and judgement.against in TODAY and judgement.gain.high < 0:
        yield f"The policy does worse than {option_noun(w, judgement, str(judgement.against))}."
    if (over := judgement.over_baseline) is not None and over.value < 0:
        falls = "does worse than" if over.high < 0 else "is not shown to beat"
        yield f"The policy {falls} today’s process: against that, it {w.effect(over)}."
    proposed = judgement.proposed
    if not proposed.within_capacity:
        flagged = w.numbers.percent(proposed.counts.flagged_share)
        yield f"The policy flags {flagged} of these {w.cases}, over the capacity of {policies.capacity(w)}."
    elif not proposed.within_limits:
        yield f"On these {w.cases} the policy does not {policies.constraints(w)}."


def _time(r: ApprovalResults, w: Wording) -> Iterator[str]:
    earlier, fixed = r.earlier, w.numbers.fixed
    if earlier is None:
        yield "There is no out-of-time test (one on later data), so nothing here shows that the results last."
        return
    last, first = earlier.data.last_date, r.data.first_date
    if last is not None and first is not None and last > first:
        yield "The reference data runs on past the start of the data judged, so this is no out-of-time test."
    if earlier.drift is not None and has_drifted(earlier.drift):
        yield f"Scores have shifted since the earlier data (PSI {fixed(earlier.drift.psi.value)})."
    if r.discrimination.auc.high < earlier.auc.low:
        yield (
            f"The model ranks worse than on the earlier data: its AUC fell from {fixed(earlier.auc.value)} "
            f"to {fixed(r.discrimination.auc.value)}."
        )
    if w.settings.approving.split_date is None and (left := rows_left_out(earlier.data.origin, w)):
        yield f"Reference data. {left}"


def _model(r: ApprovalResults, w: Wording) -> Iterator[str]:
    fixed, found = w.numbers.fixed, r.reliability
    if r.discrimination.auc.low <= 0.5:
        yield "The model is not shown to rank better than chance."
    for name, each in r.challengers.items():
        if each.difference.high < 0:
            lead = fixed(-each.difference.value)
            yield f"The challenger {policies.quoted(name)} ranks better, by {lead} in AUC."
    if found and found.observed_over_expected and found.level_is_off:
        ratio = found.observed_over_expected.value
        yield (
            f"Scores {'overstate' if ratio < 1 else 'understate'} the {w.chance}: for every 100 "
            f"{w.positives} that they predict, there are {w.numbers.count(100 * ratio)}."
        )
    if found and found.slope and found.slope_is_off:
        kind = "too extreme" if found.slope.value < 1 else "too timid"
        yield f"Scores are {kind} as chances (calibration slope {fixed(found.slope.value, 2)})."


def _segments(r: ApprovalResults, w: Wording) -> Iterator[str]:
    for column, impact in r.impacts.items():
        low = [name for name, ratio in impact.ratios.items() if ratio and ratio.value < FOUR_FIFTHS]
        if low:
            yield (
                f"By {column}, the adverse-impact ratio is under four fifths for {_some(low)}: the "
                f"favourable result is much rarer there than for {policies.quoted(impact.against)}."
            )
    floors = {each.segment[0] for each in r.gates if each.segment}
    for column, breakdown in r.segments.items():
        for gap in breakdown.differences[:1]:
            yield f"Results differ by {column}: {gap_clause(gap, w)}."
        if column in floors and breakdown.pooled_values > 1:
            yield f"The gates judge {breakdown.pooled_values} small values of {column} as one segment."


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return series([*map(policies.quoted, names[:_MOST_NAMED]), *([f"{rest} more"] if rest > 0 else [])])
