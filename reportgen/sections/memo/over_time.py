"""Whether the advice holds over time: page one's warnings, and the section with the evidence."""

from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.time.results import OverTime
from reportgen.analysis.time.stretches import Stretch
from reportgen.analysis.time.walk_forward import Step, WalkForward
from reportgen.document.blocks import Block, Heading, Paragraph, Section, Strong, Table
from reportgen.sections import changes, policies
from reportgen.sections.dates import short_date
from reportgen.sections.over_time import KEY, heading, periods_chart
from reportgen.sections.wording import Wording, capital


def time_warnings(r: MemoResults, w: Wording) -> tuple[Paragraph, ...]:
    """For page one: what changed and when, and which cases the advice is for."""
    found, warnings = r.over_time, []
    if found is not None and found.change is not None:
        rest = f" {changes.evidence_of(found.change, w)} {_basis(r, found, w)}"
        warnings.append((Strong(f"{changes.what_happened(found, w)}."), rest))
    if found is not None and found.unfinished is not None:
        rest = (
            f" {changes.both_readings(found.unfinished, w)} This memo leaves those {w.cases} out. "
            f"{_if_real(r, found, w)}{changes.HOW_TO_SETTLE}"
        )
        warnings.append((Strong(changes.late_shift(found.unfinished, w)), rest))
    return tuple(Paragraph(each, "warning") for each in warnings)


def changed_rival(r: MemoResults) -> str | None:
    """The model that changed, if it is neither advised nor in use."""
    found = r.over_time
    if found is None or found.change is None or found.change.what == "base_rate":
        return None
    used = {r.model, *(r.options[key].policy.column for key in (r.focus, "current") if key in r.options)}
    return None if found.changed_column in used else found.changed_column


def _basis(r: MemoResults, found: OverTime, w: Wording) -> str:
    assert found.change is not None
    if found.advice_from is not None:
        is_only_date = found.advice_from == found.change.on and found.change.follows is None
        day = "then" if is_only_date else w.numbers.date(found.advice_from)
        when = f"since {day}"
        if r.data.last_date is not None and (found.unfinished or found.left_out.immature):
            when = f"from {day} to {w.numbers.date(r.data.last_date)}"
        so = "So"
        if changed_rival(r):
            so = f"The advice does not use that model, but all are compared on the same {w.cases}. So"
        return f"{so} the advice and its figures rest only on the {w.counted(r.data.rows)} {when}."
    why = "“since” asks for that" if w.settings.since else f"too few {w.cases} have followed it"
    return f"The advice mixes {w.cases} from both sides of this change, as {why}. It may not hold today."


def _if_real(r: MemoResults, found: OverTime, w: Wording) -> str:
    gain = found.if_finished.gain if found.if_finished else None
    if gain is None or found.against != r.against or r.options[r.focus].policy == r.options[r.against].policy:
        return ""
    return f"If the change is real, the advice {w.difference(gain.value)}. "


def hangs_on_late_outcomes(r: MemoResults) -> bool:
    """Whether the advised change loses, if the latest outcomes are all in."""
    found = r.over_time
    gain = found.if_finished.gain if found and found.if_finished and found.against == r.against else None
    return gain is not None and gain.value < 0 and r.verdict == "change"


def recent_loss(r: MemoResults, w: Wording) -> str | None:
    """For page one: no change was clear, and yet the last step of the walk forward clearly lost."""
    found = r.over_time
    if found is None or found.walk_forward is None or found.change or found.against != r.against:
        return None
    last = found.walk_forward.steps[-1].judged
    if last.gain is None or last.gain.high >= 0 or r.verdict != "change":
        return None
    return (
        f"From {w.numbers.date(last.first_day)} to {w.numbers.date(last.last_day)}, the last days tested, a "
        f"threshold chosen on earlier {w.cases} lost {w.worth(-last.gain.value)}. That may be a bad spell, "
        "or the start of a change."
    )


def over_time(r: MemoResults, w: Wording) -> Section | None:
    found = r.over_time
    if found is None or len(found.periods) < 2:
        return None
    policy, against = r.options[r.focus].policy, None
    if found.against is not None:
        against = policies.option_noun(w, found.against, r.options[found.against].policy)
    differs = found.against is not None and r.options[found.against].policy != policy
    subject = "the advice" if r.focus == "recommended" else "the policy"
    text = (
        f"{_reading(found, w)} The charts apply {subject}, to {policy.instruction(w)}, "
        f"to every {found.every} in the data."
    )
    chart = periods_chart(found, w, against if differs else None, uses_model=policy.column is not None)
    walked = _walk(found.walk_forward, r, w, against) if found.walk_forward else ()
    return Section(KEY, heading(found, w), (Paragraph(text), chart, *walked))


def _reading(found: OverTime, w: Wording) -> str:
    if found.change is not None:
        return changes.evidence_of(found.change, w)
    until = f"Up to {w.numbers.date(found.unfinished.on)}, the" if found.unfinished else "The"
    return (
        f"{until} model’s ranking, its scores and the share of {w.positives} show no lasting shift that is "
        f"both clear and large, so those {w.cases} are pooled."
    )


def _walk(walk: WalkForward, r: MemoResults, w: Wording, against: str | None) -> tuple[Block, ...]:
    whole, percent = walk.whole, w.numbers.percent
    assert whole.counts is not None
    text = (
        f"In this walk-forward test, each threshold was chosen on earlier {w.cases} alone, and judged on "
        f"those that followed. Overall you would {w.action} {percent(whole.counts.flagged_share)} of "
        f"{w.cases} and catch {percent(whole.counts.recall)} of {w.positives}."
    )
    if whole.gain is not None:
        text += f" Against {against}, that {w.effect(whole.gain, f'{w.save}s')}."
    pooling = walk.narrowed and walk.pooled_gain is not None
    if walk.narrowed and walk.pooled_gain is not None:
        pooled = w.difference(walk.pooled_gain.value)
        text += f" Choosing on all earlier {w.cases} instead, whatever had changed, {pooled}."
    header: tuple[str, ...] = (
        "Judged on",
        "Chosen on data from",
        "Threshold",
        "Workload",
        "Caught",
        "Hit rate",
    )
    header += (capital(w.saving),) * (whole.gain is not None) + ("If pooled",) * pooling
    rows = tuple(
        (
            f"{short_date(step.judged.first_day, w)} to {short_date(step.judged.last_day, w)}",
            short_date(step.chosen_from, w),
            _threshold(step, w),
            *_results(step.judged, w),
            *([w.short(step.pooled_gain.value, signed=True)] if pooling and step.pooled_gain else []),
        )
        for step in walk.steps
    )
    notes = [w.money_note] * (whole.gain is not None)
    if r.options[r.focus].policy.rule == "per_case":
        notes.append("The test is of one threshold, and not of the per-case rule.")
    if r.contest is not None:
        notes.append(f"The test uses {policies.quoted(r.model)}, which was itself picked on all the data.")
    table = Table("walk_forward", header, rows, text_columns=2, note=" ".join(notes) or None)
    result = f"caught {percent(whole.counts.recall)} of {w.positives}"
    if whole.gain is not None and whole.gain.value:
        result = f"{w.saved if whole.gain.value > 0 else 'lost'} {w.worth(abs(whole.gain.value))}"
        result += f" against {against}" + ", perhaps by luck" * (not whole.gain.excludes(0))
    return Heading(f"Thresholds chosen on the past would have {result}"), Paragraph(text), table


def _threshold(step: Step, w: Wording) -> str:
    if step.threshold is None:
        return {"all": "All", "none": "None"}.get(step.rule, "By lot")
    return w.numbers.exact(step.threshold) + (", by lot" if step.rule == "random" else "")


def _results(judged: Stretch, w: Wording) -> list[str]:
    counts = judged.counts
    assert counts is not None
    shares = [w.numbers.percent(each) for each in (counts.flagged_share, counts.recall, counts.precision)]
    return shares + ([w.short(judged.gain.value, signed=True)] if judged.gain else [])
