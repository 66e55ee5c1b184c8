"""Page one, which stands alone: the decision, its worth, the options and what it rests on."""

from reportgen.analysis.memo_results import MemoResults
from reportgen.document.blocks import Block, Heading, Section
from reportgen.sections.assumptions import rests_on, warnings
from reportgen.sections.capacity import audit_table, audits_lead
from reportgen.sections.curves import recall_chart
from reportgen.sections.lead import lead
from reportgen.sections.options_table import key_figures, options_table
from reportgen.sections.payoff_chart import payoff_chart
from reportgen.sections.wording import Wording


def opening(r: MemoResults, w: Wording) -> Section:
    figures = key_figures(r, w)
    evidence: tuple[Block, ...]
    if w.settings.payoff is not None:
        evidence = (*payoff_chart(r, w), *options_table(r, w))
    else:
        finding = (
            "The model cannot be told from a random pick"
            if r.doubt in ("too_little", "no_ranking")
            else "The first checks catch the most"
        )
        workloads = (Heading(f"What each workload catches, for {w.batch}"), audit_table(r, w))
        table = workloads if audits_lead(r, w) else options_table(r, w)
        evidence = (Heading(finding), recall_chart(r, w), *table)
    blocks = (*lead(r, w), *warnings(r.oddities), *([figures] if figures else []), *evidence, *rests_on(r, w))
    return Section("decision", None, blocks)
