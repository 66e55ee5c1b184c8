"""The memo's segments, with each one's AUC and floors, and the adverse-impact ratio."""

from dataclasses import replace

from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.approval.segments import FOUR_FIFTHS
from reportgen.analysis.stats.metrics import FEW_FOR_AUC
from reportgen.document.blocks import Block, Heading, Paragraph, Section, Table, Text
from reportgen.sections.approval.gates import RESULTS, grouped, limit_text
from reportgen.sections.approval.phrases import decimals, shares
from reportgen.sections.segments import segments_of
from reportgen.sections.wording import Wording, series

_MEASURES = {"auc": "AUC", "recall": "Recall", "precision": "Precision"}


def segments(r: ApprovalResults, w: Wording) -> Section | None:
    parts = [_by_column(column, r, w) for column in r.segment_aucs]
    if not parts:
        return None
    rest = (block for part in parts[1:] for block in (Heading(str(part.heading)), *part.blocks))
    return replace(parts[0], blocks=(*parts[0].blocks, *rest))


def _by_column(column: str, r: ApprovalResults, w: Wording) -> Section:
    floors = [group for group in grouped(r.gates) if group[0].segment and group[0].segment[0] == column]
    header = (
        column,
        "AUC (95% interval)",
        *(f"{_MEASURES[g[0].measure]} {limit_text(g[0], w)}" for g in floors),
    )
    rows: tuple[tuple[Text, ...], ...] = tuple(
        (name, decimals(w, auc), *(RESULTS[group[at].status] for group in floors))
        for at, (name, auc) in enumerate(r.segment_aucs[column].items())
    )
    note = (
        f"The interval is DeLong’s, widened for any segment with fewer than {FEW_FOR_AUC} of either outcome."
    )
    if r.judgement is None:
        return Section(
            "segments", f"Ranking by {column}", (Table(f"floors_{column}", header, rows, note=note),)
        )
    shared = segments_of({column: r.segments[column]}, r.judgement.policy, w, {})
    assert shared is not None
    note = f"Caught is recall, and the hit rate is precision. {note}"
    return replace(shared, blocks=(*shared.blocks, Table(f"floors_{column}", header, rows, note=note)))


def adverse_impact(r: ApprovalResults, w: Wording) -> Section | None:
    if not r.impacts:
        return None
    favourable = "being flagged" if w.settings.approving.favourable == "flagged" else "not being flagged"
    text = (
        f"Here, {favourable} counts as favourable. Each group’s rate of it is divided by that of the "
        "reference, the named group with the highest rate. "
        "Four fifths is a rule of thumb for when to look closer, and no test of what is lawful or fair."
    )
    blocks: list[Block] = [Paragraph(text)]
    for column, impact in r.impacts.items():
        rows = tuple(
            (
                name,
                shares(w, rate),
                "reference" if name == impact.against else decimals(w, impact.ratios[name], 2),
            )
            for name, rate in impact.rates.items()
        )
        blocks.append(Table(f"impact_{column}", (column, "Favourable rate", "Ratio (95% interval)"), rows))
    low = [
        column
        for column, impact in r.impacts.items()
        if any(ratio and ratio.value < FOUR_FIFTHS for ratio in impact.ratios.values())
    ]
    heading = (
        f"An adverse-impact ratio by {series(low)} is under four fifths"
        if low
        else "On the best estimate, no adverse-impact ratio is under four fifths"
    )
    return Section("adverse_impact", heading, tuple(blocks))
