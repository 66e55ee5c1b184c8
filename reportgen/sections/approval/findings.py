"""Open findings: what the evidence shows that a validator should weigh before signing."""

from collections.abc import Iterator, Sequence
from typing import get_args

from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.gates import GateResult, is_for_segments, overall
from reportgen.analysis.groups import FOUR_FIFTHS
from reportgen.analysis.reference import TODAY
from reportgen.analysis.time.results import is_withheld
from reportgen.document.blocks import Paragraph, plain_text
from reportgen.sections import policies
from reportgen.sections.actions import over_capacity, workloads
from reportgen.sections.approval.about import gaps
from reportgen.sections.approval.gates import gate_name, weakest, worst_first
from reportgen.sections.approval.grades import grade_name, grade_noun, shortfall
from reportgen.sections.approval.over_time import time_findings
from reportgen.sections.approval.phrases import option_noun
from reportgen.sections.approval.population import shifted
from reportgen.sections.approval.segments import clear_gaps
from reportgen.sections.band_order import in_natural_order
from reportgen.sections.data import how_read, rows_left_out, warnings
from reportgen.sections.wording import Wording, series
from reportgen.settings.approval import Finding, Severity

_MOST_NAMED = 3


def findings(r: ApprovalResults, w: Wording) -> tuple[Finding, ...]:
    """The most severe first."""
    odd = (plain_text(each.text) for each in warnings(r.oddities) if isinstance(each, Paragraph))
    missing, read = gaps(w), how_read(r.data.origin, w)
    found = (
        *(Finding(each, "high") for each in odd),
        *time_findings(r, w),
        *gate_findings(r, w),
        *(each for each in w.settings.approving.findings if each.text.strip()),
        *_policy(r, w),
        *(each for column in r.groups for each in group_findings(r, w, column)),
        *_time(r, w),
        *_model(r, w),
        *_pooled(r, w),
        read and Finding(read, "low"),
        Finding(f"Not provided: {series(missing)}.", "low") if missing else None,
    )
    distinct = dict.fromkeys(each for each in found if each)
    return tuple(sorted(distinct, key=lambda each: get_args(Severity).index(each.severity)))


def sentence(finding: Finding, w: Wording) -> str:
    """The finding, with whose it is and when it is due."""
    if finding.source == "report":
        return finding.text
    facts = [f"Owner: {finding.owner}."] if finding.owner else []
    if (due := finding.due) is not None:
        facts.append(f"{'Overdue since' if due < w.settings.dated() else 'Due by'} {w.numbers.date(due)}.")
    stop = "." if facts and finding.text.rstrip()[-1].isalnum() else ""
    return " ".join((f"From the authors: {finding.text.rstrip()}{stop}", *facts))


def gate_findings(r: ApprovalResults, w: Wording) -> list[Finding]:
    return [_gate(group, r, w) for group in worst_first(r.gates) if overall(group) != "pass"]


def _gate(group: Sequence[GateResult], r: ApprovalResults, w: Wording) -> Finding:
    gate = weakest(group)
    names = in_natural_order(each.segment[1] for each in group if each.segment and each.status == gate.status)
    where = f" for {_some(names)}" if names else ""
    name = f"The gate on {gate_name(gate, r, w)}"
    if gate.status == "fail":
        side = "under" if gate.is_floor else "over"
        return Finding(f"{name} fails{where}: the figure is clearly {side} its limit.", "high")
    if gate.estimate is None:
        return Finding(f"{name} lacks evidence{where}: {_why_undefined(gate, r, w)}.")
    if is_withheld(gate, r.over_time.late if r.over_time else None):
        return Finding(f"{name} lacks evidence: it depends on outcomes that may not all be in.")
    return Finding(f"{name} lacks evidence{where}: this data cannot tell on which side of the limit it lies.")


def _why_undefined(gate: GateResult, r: ApprovalResults, w: Wording) -> str:
    if gate.measure == "adverse_impact_ratio" and gate.segment is None:
        return "there is only one group" if r.impacts else "no column was named in “adverse_impact”"
    if is_for_segments(gate.name) and gate.segment is None:
        return "no segment column was named"
    match gate.figure.needs:
        case "earlier":
            return "the earlier scores are all the same" if r.earlier else "there is no earlier data"
        case "payoff":
            return "no payoff was given"
        case "probabilities" if r.reliability is None:
            return "the scores are not probabilities"
        case "policy" if r.judgement is None:
            return "there is no policy"
    return {
        "precision": f"no {w.case} is flagged",
        "bad_rate": f"every {w.case} is flagged",
        "calibration_slope": "the scores are constant, or separate the outcomes wholly",
        "observed_over_expected": "the scores predict no positive",
        "adverse_impact_ratio": "nobody in the reference group gets the favourable result",
    }.get(gate.measure, "only one outcome occurs")


def _policy(r: ApprovalResults, w: Wording) -> Iterator[Finding]:
    judgement = r.judgement
    if judgement is None:
        yield Finding("There is no policy to approve: no threshold, payoff or limit was given.")
        return
    if judgement.policy.column is None:
        yield Finding(
            "The policy makes no use of the model, since no threshold was shown to do better.", "high"
        )
    elif judgement.lead is not None and judgement.rival is not None and judgement.lead.low <= 0:
        rival = option_noun(w, judgement, judgement.rival)
        falls = "does worse than" if judgement.lead.high < 0 else "is not shown to beat"
        yield Finding(f"The policy {falls} {rival}.", "high" if judgement.lead.high < 0 else "medium")
    if judgement.gain and judgement.against in TODAY and judgement.gain.high < 0:
        yield Finding(
            f"The policy does worse than {option_noun(w, judgement, str(judgement.against))}.", "high"
        )
    if (over := judgement.over_baseline) is not None and over.value < 0:
        falls = "does worse than" if over.high < 0 else "is not shown to beat"
        yield Finding(
            f"The policy {falls} today’s process: against that, it {w.effect(over)}.",
            "high" if over.high < 0 else "medium",
        )
    proposed = judgement.proposed
    if proposed.counts.actions and not proposed.within_capacity:
        yield Finding(
            f"On these {w.cases} you would {workloads(w, proposed.counts)}, which is more than "
            f"{over_capacity(w, proposed.counts)}."
        )
    elif not proposed.within_capacity:
        flagged = w.numbers.percent(proposed.counts.flagged_share)
        yield Finding(f"The policy flags {flagged} of these {w.cases}, over {policies.room(w)}.")
    elif not proposed.within_limits:
        yield Finding(f"On these {w.cases} the policy does not {policies.constraints(w)}.")


def _time(r: ApprovalResults, w: Wording) -> Iterator[Finding]:
    earlier, fixed = r.earlier, w.numbers.fixed
    if earlier is None:
        yield Finding(
            "There is no out-of-time test (one on later data), so nothing here shows that the results last."
        )
        return
    last, first = earlier.data.last_date, r.data.first_date
    if last is not None and first is not None and last > first:
        yield Finding(
            "The reference data runs on past the start of the data judged, so this is no out-of-time test."
        )
    if earlier.drift is not None and earlier.drift.is_notable:
        yield Finding(f"Scores have shifted since the earlier data (PSI {fixed(earlier.drift.psi.value)}).")
    if moved := list(map(w.called, shifted(r))):
        subject = (
            f"The feature {_some(moved)} has" if len(moved) == 1 else f"The features {_some(moved)} have"
        )
        yield Finding(f"{subject} shifted since the earlier data.")
    if r.auc_drop is not None and r.auc_drop.low > 0:
        yield Finding(
            f"The model ranks worse than on the earlier data: its AUC fell from {fixed(earlier.auc.value)} "
            f"to {fixed(r.discrimination.auc.value)}."
        )
    if w.settings.approving.split_date is None and (left := rows_left_out(earlier.data.origin, w)):
        yield Finding(f"Reference data. {left}", "low")


def _model(r: ApprovalResults, w: Wording) -> Iterator[Finding]:
    fixed, found = w.numbers.fixed, r.reliability
    if r.discrimination.auc.low <= 0.5:
        yield Finding("The model is not shown to rank better than chance.", "high")
    for name, each in r.challengers.items():
        if each.difference.high < 0:
            lead = fixed(-each.difference.value)
            yield Finding(f"The challenger {policies.quoted(name)} ranks better, by {lead} in AUC.")
    if found and found.observed_over_expected and found.level_is_off:
        ratio = found.observed_over_expected.value
        yield Finding(
            f"Scores {'overstate' if ratio < 1 else 'understate'} the {w.chance}: for every 100 "
            f"{w.positives} that they predict, there are {w.numbers.count(100 * ratio)}."
        )
    if r.back_test and (low := [grade_name(each, w) for each in r.back_test.grades if each.understated]):
        noun = grade_noun(w) + "s" * (len(low) > 1)
        yield Finding(
            f"The back-test shows that the predicted {w.chance} is too low in the {noun} {_some(low)}."
        )
    elif r.back_test and r.back_test.overall.understated:
        figures = shortfall(r.back_test.overall, w)
        yield Finding(f"Overall, the predicted {w.chance} is too low: {figures}.", "low")
    if found and found.slope and found.slope_is_off:
        kind = "too extreme" if found.slope.value < 1 else "too timid"
        yield Finding(f"Scores are {kind} as chances (calibration slope {fixed(found.slope.value, 2)}).")


def group_findings(r: ApprovalResults, w: Wording, column: str) -> Iterator[Finding]:
    if impact := r.impacts.get(column):
        low = {name: ratio for name, ratio in impact.ratios.items() if ratio and ratio.value < FOUR_FIFTHS}
        if low:
            is_clear = any(ratio.high < FOUR_FIFTHS for ratio in low.values())
            yield Finding(
                f"By {w.called(column)}, the adverse-impact ratio is under four fifths for "
                f"{_some(in_natural_order(low))}: the favourable result is much rarer there than for "
                f"{policies.quoted(impact.against)}."
                + ("" if is_clear else " The interval reaches above four fifths."),
                "high" if is_clear else "medium",
            )
    if clauses := clear_gaps(column, r, w):
        yield Finding(f"Results differ by {w.called(column)}: {'; '.join(clauses[:_MOST_NAMED])}.")


def _pooled(r: ApprovalResults, w: Wording) -> Iterator[Finding]:
    limited = {each.segment[0] for each in r.gates if each.segment}
    for column, breakdown in r.segments.items():
        if column in limited and breakdown.pooled_values > 1:
            values = f"{breakdown.pooled_values} small values of {w.called(column)}"
            yield Finding(f"The gates judge {values} as one segment.", "low")


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return series([*map(policies.quoted, names[:_MOST_NAMED]), *([f"{rest} more"] if rest > 0 else [])])
