"""Capacity both ways, and what more of it would be worth."""

from reportgen.analysis.core.limits import Limits
from reportgen.analysis.memo.capacity import RecallTarget
from reportgen.analysis.memo.overflow import PeriodAudit
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.tuning.verdict import UNRANKED
from reportgen.document.blocks import Block, Heading, Paragraph, Section, Table
from reportgen.document.numbers import UNDEFINED
from reportgen.sections import policies
from reportgen.sections.memo.curves import performance_chart
from reportgen.sections.wording import Wording, capital


def audits_lead(r: MemoResults, w: Wording) -> bool:
    """With no costs and no limits there is nothing to advise, so page one says what each workload catches."""
    return w.settings.payoff is None and r.limits == Limits()


def capacity(r: MemoResults, w: Wording) -> Section:
    audit, percent = r.main_audit, w.numbers.percent
    blocks: list[Block] = [performance_chart(r, w)]
    if not audits_lead(r, w):
        blocks.append(audit_table(r, w))
    blocks += [Paragraph(_period_by_period(each, w)) for each in r.period_audits]
    blocks += _targets(r, w)
    blocks += _more_capacity(r, w)
    heading = (
        f"The top {percent(audit.share)} of {w.cases} by score holds {percent(audit.recall)} of {w.positives}"
    )
    if r.doubt == "too_little":
        heading = "What each workload would catch is too uncertain to plan on"
    elif audits_lead(r, w):
        heading = "Each measure, beside a random and a perfect model"
        heading = heading if r.doubt else "The further down the list you go, the less each check finds"
    return Section("capacity", heading, tuple(blocks))


def _period_by_period(audit: PeriodAudit, w: Wording) -> str:
    period, percent = w.settings.period or "period", w.numbers.percent
    how = f"in the data’s own {period}s" if audit.by_date else f"in {period}s drawn at random from the data"
    own, pooled = percent(audit.recall), percent(audit.pooled_recall)
    taken = f"Taking the {w.numbers.count(audit.count)} top scores of each {period} catches {own} {how}"
    if own == pooled:
        return f"{taken}: just as many as one threshold for all {period}s."
    why = ", since positives do not arrive evenly" if audit.recall < audit.pooled_recall else ""
    return f"{taken}. The same share of all {w.cases} pooled catches {pooled}{why}."


def audit_table(r: MemoResults, w: Wording) -> Table:
    numbers = w.numbers
    header = [
        f"Top {w.cases}",
        f"To {w.action}",
        f"Caught ({w.level} interval)",
        "Hit rate",
        "Today catches" if r.baseline else "Times random",
    ]
    if r.data.mean_amounts:
        header.append("Value caught")
    header.append("Score near the cut")
    rows = []
    for each in r.audits:
        row = [
            numbers.percent(each.share),
            w.workload(each.share),
            w.with_interval(each.recall_interval),
            numbers.percent(each.precision),
            numbers.percent(each.baseline_recall) if r.baseline else numbers.fixed(each.lift, 1),
        ]
        if r.data.mean_amounts:
            row.append(numbers.percent(each.value_recall))
        rows.append((*row, _about(w, each.threshold)))
    note = f"Workloads are for {w.batch}. Where scores tie at the cut, the pick among them is at random."
    if r.decision is not None:
        note += " These are plain counts of the top scores, so the figures given with the advice can differ."
    return Table("audits", tuple(header), tuple(rows), r.audits.index(r.main_audit), note=note)


def _about(w: Wording, score: float | None) -> str:
    """A guide to where the cut falls. It is not a threshold to use, so three digits do."""
    if score is None:
        return UNDEFINED
    if 0.999 < score < 1:
        return f"over {w.numbers.exact(0.999)}"
    return w.numbers.number(score, 3 if abs(score) < 1000 else 6)


def _targets(r: MemoResults, w: Wording) -> list[Block]:
    percent = w.numbers.percent

    def sure(target: RecallTarget) -> str:
        if target.confident_share is not None:
            return percent(target.confident_share)
        if target.positives_needed is None:
            return "cannot be promised"
        return "too little data"

    rows = tuple(
        (
            percent(each.recall),
            percent(each.share),
            w.workload(each.share),
            percent(each.baseline_share or each.recall),
            percent(each.work_saved if on_baseline is None else on_baseline),
            sure(each),
        )
        for each, on_baseline in zip(r.recall_targets, r.work_saved_on_baseline, strict=True)
    )
    rival = "Needed today" if r.baseline else "Needed at random"
    header = (
        "To catch",
        "Share needed",
        f"To {w.action}",
        rival,
        "Work saved",
        f"Share to be {w.level} sure",
    )
    note = (
        f"Shares are of all {w.cases}. One that just reaches its target here misses it on new {w.cases} "
        "about half the time; the last column allows for that."
    )
    heading = f"Catching all {w.positives} took the top {percent(r.recall_targets[-1].share)} in this data"
    asked = [
        index for index, each in enumerate(r.recall_targets) if each.recall in w.settings.target_recall[:1]
    ]
    return [Heading(heading), Table("recall_targets", header, rows, next(iter(asked), None), note=note)]


def _more_capacity(r: MemoResults, w: Wording) -> list[Block]:
    if r.decision is None or r.limits == r.limits.without_capacity or r.decision.reason in UNRANKED:
        return []
    steps = r.decision.more_capacity
    if not steps:
        return [Paragraph(f"{capital(policies.room(w))} is enough: no more of it would be used.")]
    rows = tuple(
        (
            "No limit"
            if step.capacity is None
            else w.workload(step.capacity)
            if w.period
            else w.numbers.percent(step.capacity),
            capital(step.option.policy.name(w))
            if step.option.policy.column is None
            else step.option.policy.name(w),
            w.workload(step.option.expected.flagged_share),
            w.numbers.percent(step.option.expected.recall),
            w.with_interval(step.extra, w.short),
        )
        for step in steps
    )
    paying = r.decision.paying_capacity
    heading = f"{policies.more_room(w, paying or steps[-1])} {'would' if paying else 'is not shown to'} pay"
    header = ("Capacity", "Best policy", f"To {w.action}", "Caught", f"Extra {w.saving} ({w.level} interval)")
    note = "After the cost of the checks themselves, but before any cost of adding the capacity."
    return [Heading(heading), Table("more_capacity", header, rows, text_columns=2, note=note)]
