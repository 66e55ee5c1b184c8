"""One policy's results in each segment."""

from collections.abc import Mapping

from reportgen.analysis.core.policy import PerCase, Policy
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.memo.separate_thresholds import SeparateThresholds
from reportgen.analysis.segments import POOLED, Breakdown, SegmentGap
from reportgen.analysis.stats.estimate import Estimate
from reportgen.document.blocks import Block, Heading, Paragraph, Section, Table
from reportgen.sections import policies
from reportgen.sections.band_order import in_natural_order
from reportgen.sections.wording import Wording, capital, series

_MEASURES = {"recall": "the share caught", "precision": "the hit rate"}
_MOST_NAMED = 4


def segments(r: MemoResults, w: Wording) -> Section | None:
    return segments_of(r.segments, r.options[r.focus].policy, w, r.separate_thresholds)


def segments_of(
    breakdowns: Mapping[str, Breakdown],
    policy: Policy,
    w: Wording,
    separate: Mapping[str, SeparateThresholds],
) -> Section | None:
    headings, blocks = [], list[Block]()
    for column, breakdown in breakdowns.items():
        # Only these two are tested. The workload and the cost may still differ.
        alike = f"The share caught and the hit rate show no clear difference by {w.called(column)}"
        headings.append(f"Results by {w.called(column)} differ clearly" if breakdown.differences else alike)
        if len(headings) > 1:
            blocks.append(Heading(headings[-1]))
        sentences = (_differences(breakdown, w), _separate(separate.get(column), policy, w))
        blocks += [Paragraph(" ".join(filter(None, sentences))), segment_table(column, breakdown, policy, w)]
    return Section("segments", headings[0], tuple(blocks)) if headings else None


def gap_clause(gap: SegmentGap, w: Wording) -> str:
    value, elsewhere = map(w.numbers.percent, (gap.value, gap.elsewhere))
    measure, segment = _MEASURES[gap.measure], policies.quoted(gap.segment)
    return f"{measure} is {value} for {segment}, against {elsewhere} elsewhere"


def _differences(breakdown: Breakdown, w: Wording) -> str:
    found = breakdown.differences
    if not found:
        return "Allowing for the number of segments, luck could explain every gap in those two figures."
    sentences = [f"{capital(gap_clause(each, w))}." for each in found[:_MOST_NAMED]]
    rest = len(found) - _MOST_NAMED
    return " ".join(
        [
            *sentences,
            *(
                [f"The table shows {w.counted(rest, 'more gap')} that luck does not explain."]
                if rest > 0
                else []
            ),
        ]
    )


def _separate(separate: SeparateThresholds | None, policy: Policy, w: Wording) -> str:
    if separate is None:
        return ""
    gain = separate.gain
    effect = w.effect(gain)
    if isinstance(policy, PerCase):
        return f"Against a single threshold, not against the per-case rule, one for each segment {effect}."
    if gain.low <= 0:
        return f"A threshold for each segment is not shown to pay: against one for all it {effect}."
    sentence = f"A threshold for each segment would pay: against one for all it {effect}."
    if not 0 < len(separate.policies) <= 6:
        return sentence
    each = (f"{separate.policies[name].name(w)} in {name}" for name in in_natural_order(separate.policies))
    return f"{sentence} They would be {series(each)}."


def segment_table(column: str, breakdown: Breakdown, policy: Policy, w: Wording) -> Table:
    has_payoff, rows = w.settings.payoff is not None, []

    def interval(estimate: Estimate | None) -> str:
        return w.with_interval(estimate) if estimate else "not defined"

    for name in in_natural_order(breakdown.segments):
        each = breakdown.segments[name]
        row = [
            name,
            w.numbers.count(each.rows),
            interval(each.flagged_share),
            interval(each.recall),
            interval(each.precision),
        ]
        if each.payoff_per_case is not None:
            worth = each.payoff_per_case.times(w.total_sign)
            row.append(w.rate(worth.value) if worth.low == worth.high else w.with_interval(worth, w.rate))
        rows.append(tuple(row))
    header = (
        w.called(column),
        capital(w.cases),
        f"Share to {w.action}",
        "Caught",
        "Hit rate",
        *[f"{capital(w.total_name)} {w.per_round_size}"] * has_payoff,
    )
    note = f"Counted on this data, if you {policy.instruction(w)}. Brackets hold {w.level} intervals."
    if has_payoff:
        unit = "" if w.numbers.currency else "in points "
        note += f" The last column is {unit}{w.per_round_size} of that segment."
    if breakdown.pooled_values:
        note += f" {policies.quoted(POOLED)} pools {w.counted(breakdown.pooled_values, 'small segment')}."
    return Table(f"segments_{column}", header, tuple(rows), note=note)
