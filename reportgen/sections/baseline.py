"""The model against today's process."""

from reportgen.analysis.memo_results import MemoResults
from reportgen.document.blocks import Paragraph, Section, Table
from reportgen.sections.policies import quoted
from reportgen.sections.wording import Wording


def baseline(r: MemoResults, w: Wording) -> Section | None:
    if r.baseline is None:
        return None
    compared, percent = r.baseline.same_workload, w.numbers.percent
    lead, saved = compared.recall_lead, r.baseline.work_saved
    if lead.excludes(0):
        heading = (
            f"For the same work, the model catches {'more' if lead.value > 0 else 'less'} than today’s "
            "process"
        )
    else:
        heading = "The model is not clearly different from today’s process"
    given = "today’s own workload" if r.baseline.is_flags else "the same workload"
    sentences = [
        f"Given {given}, {percent(compared.share)} of {w.cases}, the model catches "
        f"{percent(compared.first.recall)} of {w.positives} and {quoted(w.settings.baseline)} catches "
        f"{percent(compared.second.recall)} (95% interval for the difference: {percent(lead.low)} to "
        f"{percent(lead.high)})."
    ]
    if compared.payoff_lead is not None:
        sentences.append(f"At that workload, ranking by score {w.effect(compared.payoff_lead)}.")
    sentences.append(
        f"To catch as many as today, the model needs the top {percent(r.baseline.share_for_same_recall)}: "
        f"{w.counted(abs(saved) * w.scale)} {'fewer' if saved >= 0 else 'more'} {w.per}."
    )
    shares = (compared.caught_by_both, compared.first_only, compared.second_only, compared.caught_by_neither)
    rows = (
        (f"Share of {w.positives}", *(percent(each) for each in shares)),
        (f"In {w.batch}", *(w.workload(each * r.data.base_rate) for each in shares)),
    )
    table = Table(
        "baseline", ("Caught by", "Both", "The model only", "Today’s process only", "Neither"), rows
    )
    return Section("baseline", heading, (Paragraph(" ".join(sentences)), table))
