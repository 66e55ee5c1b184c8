"""With no payoff: the trade between misses and false alarms that each threshold implies."""

from reportgen.analysis.memo_results import MemoResults
from reportgen.document.blocks import Paragraph, Section, Table
from reportgen.sections import policies
from reportgen.sections.calibration import calibration_sentence
from reportgen.sections.policies import trade
from reportgen.sections.wording import Wording, capital


def trades(r: MemoResults, w: Wording) -> Section | None:
    if not r.trades:
        return None
    percent, audit = w.numbers.percent, r.main_audit
    views = [
        (
            capital(trade(w, each.false_alarms_per_miss)) + " *" * (not each.within_limits),
            each.policy,
            each.counts,
        )
        for each in r.trades
    ]
    for key, label in (("current", "Today’s threshold"), ("default", "The default, for comparison")):
        if (option := r.options.get(key)) and all(option.policy != policy for _, policy, _ in views):
            views.append((policies.starred(label, option), option.policy, option.counts))
    rows = tuple(
        (
            view,
            policies.name(w, policy),
            w.workload(counts.flagged_share),
            percent(counts.recall),
            percent(counts.precision),
        )
        for view, policy, counts in views
    )
    header = ("If you hold that", "The best policy is", f"To {w.action}", "Caught", "Hit rate")
    intro = (
        "You need no money figures to choose: find the trade that you would accept. "
        f"Stopping at the top {percent(audit.share)} is right if {trade(w, audit.implied_trade)}."
    )
    note = f"Workloads are for {w.batch}. {policies.star_note(w, rows)}"
    table = Table("trades", header, rows, text_columns=2, note=note.strip())
    blocks = (Paragraph(intro), table, Paragraph(calibration_sentence(r, w)))
    return Section("trades", "Every threshold trades misses against false alarms", blocks)
