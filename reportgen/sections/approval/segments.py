"""Each group's errors, calibration and ranking, the gaps between groups, and the adverse-impact ratio."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.gates import FIGURES
from reportgen.analysis.groups import FOUR_FIFTHS, GroupMeasure, Groups
from reportgen.analysis.stats.estimate import Estimate
from reportgen.document.blocks import Block, Heading, Paragraph, Section, Table, Text
from reportgen.sections import policies
from reportgen.sections.approval.gates import RESULTS, grouped, limit_text
from reportgen.sections.approval.phrases import NOT_DEFINED, decimals, shares
from reportgen.sections.band_order import in_natural_order
from reportgen.sections.segments import gap_clause, segment_table
from reportgen.sections.wording import Wording, capital, series

_MEASURES: dict[GroupMeasure, str] = {
    "false_alarm_rate": "false-alarm rate",
    "miss_rate": "miss rate",
    "observed_over_expected": "ratio of observed to expected positives",
}
# More gates than this get a table of their own.
_GATES_BESIDE = 1
# A table's heading, and its cell for each group.
_Column = tuple[str, Callable[[str], Text]]


def _printer(measure: GroupMeasure, w: Wording) -> Callable[[float], str]:
    return w.printer(FIGURES[measure]) if measure in FIGURES else w.numbers.percent


def clear_gaps(column: str, r: ApprovalResults, w: Wording) -> list[str]:
    """A clause for each figure in which groups differ clearly."""
    groups, clauses = r.groups[column], []
    for gap in groups.clear_gaps:
        higher, lower = (
            f"{_printer(gap.measure, w)(estimate.value)} for {policies.quoted(name)}"
            for name in (gap.higher, gap.lower)
            if (estimate := groups.figures[name][gap.measure])
        )
        clauses.append(f"the {_MEASURES[gap.measure]} is {higher}, against {lower}")
    # The miss rate is the share caught, told from its other side.
    told = {"recall" for gap in groups.clear_gaps if gap.measure == "miss_rate"}
    for each in r.segments[column].differences if column in r.segments else ():
        if each.measure not in told:
            told.add(each.measure)
            clauses.append(gap_clause(each, w))
    return clauses


def segments(r: ApprovalResults, w: Wording) -> Section | None:
    parts = [_by_column(column, r, w, explained=not at) for at, column in enumerate(r.groups)]
    if not parts:
        return None
    rest = (block for part in parts[1:] for block in (Heading(str(part.heading)), *part.blocks))
    return replace(parts[0], blocks=(*parts[0].blocks, *rest))


def _by_column(column: str, r: ApprovalResults, w: Wording, explained: bool) -> Section:
    groups, aucs, clauses = r.groups[column], r.segment_aucs[column], clear_gaps(column, r, w)
    names, compared = in_natural_order(groups.figures), groups.figures[groups.reference]
    called = w.called(column)

    against = f"against {policies.quoted(groups.reference)}"

    def table(key: str, title: str, columns: Sequence[_Column], note: str | None = None) -> list[Block]:
        rows = tuple((name, *(cell(name) for _, cell in columns)) for name in names)
        header = (called, *(heading for heading, _ in columns))
        return [Paragraph(title), Table(f"{key}_{column}", header, rows, note=note if explained else None)]

    ranking: list[_Column] = [(f"AUC ({w.level} interval)", lambda name: decimals(w, aucs[name]))]
    title = "How well the model ranks within each group:"
    note = "The AUC’s interval is DeLong’s, widened for a group with few cases of either outcome."
    if "observed_over_expected" in compared:
        ranking += _with_gap("observed_over_expected", "Observed over expected", groups, w)
        title = f"Ranking and calibration within each group, with the gap {against}:"
        note += " Observed over expected is above 1 where the scores understate the group’s positives."
    limits = _limits(column, r, w)
    tables = table("floors", title, ranking + limits * (len(limits) <= _GATES_BESIDE), note)
    if len(limits) > _GATES_BESIDE:
        tables += table("gates", "The gates in each group:", limits)
    if not compared:
        return Section("segments", f"Ranking by {called}", tuple(tables))

    tested = series([f"the {_MEASURES[each]}" for each in compared], "or")
    found = " ".join(f"{capital(each)}." for each in clauses) or (
        f"Allowing for the number of groups, any gap in {tested} is small or could be luck."
    )
    blocks: list[Block] = [Paragraph(found)]
    if r.judgement is not None:
        errors = [
            *_with_gap("false_alarm_rate", "False-alarm rate", groups, w),
            *_with_gap("miss_rate", "Miss rate", groups, w),
        ]
        note = (
            "The false-alarm rate is the share of a group’s negatives that are flagged, and the miss rate "
            "the share of its positives that are not."
        )
        blocks.append(segment_table(column, r.segments[column], r.judgement.policy, w))
        blocks += table(
            "errors", f"Each group’s errors, with the gap {against} in percentage points:", errors, note
        )
    # The workload and the cost are not tested, and may still differ.
    subject = "The error rates show" if r.judgement else "Calibration shows"
    heading = (
        f"Results by {called} differ clearly" if clauses else f"{subject} no clear difference by {called}"
    )
    return Section("segments", heading, (*blocks, *tables))


def _with_gap(measure: GroupMeasure, heading: str, groups: Groups, w: Wording) -> list[_Column]:
    def cell(estimate: Estimate | None) -> str:
        return w.with_interval(estimate, _printer(measure, w)) if estimate else NOT_DEFINED

    return [
        (heading, lambda name: cell(groups.figures[name][measure])),
        ("Gap", lambda name: cell(groups.gaps[name][measure]) if name in groups.gaps else "reference"),
    ]


def _limits(column: str, r: ApprovalResults, w: Wording) -> list[_Column]:
    """The result of each gate on this column, for each group."""
    columns: list[_Column] = []
    for group in grouped(r.gates):
        gate = group[0]
        if gate.segment and gate.segment[0] == column:
            results: dict[str, Text] = dict.fromkeys(r.groups[column].figures, "reference")
            results |= {each.segment[1]: RESULTS[each.status] for each in group if each.segment}
            heading = f"{capital(gate.figure.term or gate.figure.words)} {limit_text(gate, w)}"
            columns.append((heading, results.__getitem__))
    return columns


def adverse_impact(r: ApprovalResults, w: Wording) -> Section | None:
    if not r.impacts:
        return None
    favourable = "being flagged" if w.settings.approving.favourable == "flagged" else "not being flagged"
    text = (
        f"Here, {favourable} counts as favourable. Each group’s rate of it is divided by that of the "
        "reference. Unless the authors name one, that is the group with the highest rate, leaving aside "
        "tiny ones. Four fifths is a rule of thumb for when to look closer, and no test of what is lawful "
        "or fair."
    )
    blocks: list[Block] = [Paragraph(text)]
    for column, impact in r.impacts.items():
        rows = tuple(
            (
                name,
                shares(w, impact.rates[name]),
                "reference" if name == impact.against else decimals(w, impact.ratios[name], 2),
            )
            for name in in_natural_order(impact.rates)
        )
        blocks.append(
            Table(
                f"impact_{column}", (w.called(column), "Favourable rate", f"Ratio ({w.level} interval)"), rows
            )
        )
    low = [
        column
        for column, impact in r.impacts.items()
        if any(ratio and ratio.value < FOUR_FIFTHS for ratio in impact.ratios.values())
    ]
    heading = (
        f"An adverse-impact ratio by {series(map(w.called, low))} is under four fifths"
        if low
        else "On the best estimate, no adverse-impact ratio is under four fifths"
    )
    return Section("adverse_impact", heading, tuple(blocks))
