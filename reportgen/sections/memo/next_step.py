"""The end of the memo's first screen: the main risk, and what the reader should do now."""

from reportgen.analysis.memo.results import MemoResults
from reportgen.document.blocks import Paragraph, Strong
from reportgen.sections.memo.over_time import changed_rival, hangs_on_late_outcomes
from reportgen.sections.wording import Wording


def risk_and_next_step(r: MemoResults, w: Wording, risk: str | None) -> tuple[Paragraph, ...]:
    step = Paragraph((Strong("Next step:"), " ", " ".join(filter(None, (_step(r, w), _who_and_when(w))))))
    return (Paragraph((Strong("Main risk:"), " ", risk)), step) if risk else (step,)


def _step(r: MemoResults, w: Wording) -> str:
    if r.doubt == "unreachable":
        return "Relax a limit, or ask for a better model."
    if r.decision is None:
        if r.doubt is not None:
            return f"Gather more {w.cases}, or ask for a better model, before relying on these scores."
        if "recommended" in r.options:
            return "Approve this policy, and have it put into use."
        if w.passing:
            return f"Give the costs, or the highest {w.bad_rate} that you accept, to get a threshold."
        if w.settings.preset == "screening":
            return "Give the least sensitivity that you accept, or weigh a missed case against a referral."
        return "Put a cost on a miss and on a false alarm, or state a capacity, to get a threshold."
    if hangs_on_late_outcomes(r):
        return "Change nothing until you know whether the latest outcomes are all in."
    if r.verdict == "change":
        return "Approve this change, and have it put into use."
    if r.verdict == "keep":
        return "Change nothing. Look again when the costs or the model change."
    if r.verdict == "skip_model" and w.settings.automates:
        return "Approve this course, or ask for a model whose confidence says more."
    if r.verdict == "skip_model":
        return "Approve going without the model, or ask for a better one."
    if (found := r.over_time) and found.advice_from and found.change and found.change.kind == "fade":
        if rival := changed_rival(r):
            without = f"without {w.cited(rival)}, whose drift keeps the earlier {w.cases} out"
            return f"Have this memo written again {without}."
        return f"Find the cause of the drift. While it goes on, more {w.cases} will not settle this."
    if r.decision.cases_needed is None:
        return f"Gather more {w.cases}, and have this memo written again."
    needed = w.numbers.number(r.decision.cases_needed, 1)
    return f"Have this memo written again once there are about {needed} {w.cases}, which should settle it."


def _who_and_when(w: Wording) -> str | None:
    owner, day = w.settings.owner, w.settings.decide_by
    if owner and day:
        return f"The decision is for {owner}, by {w.numbers.date(day)}."
    if day:
        return f"The decision is due by {w.numbers.date(day)}."
    return f"The decision is for {owner}." if owner else None
