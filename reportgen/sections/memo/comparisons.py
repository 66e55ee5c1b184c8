"""The model against other models, and against today's process."""

from itertools import cycle

from reportgen.analysis.memo.models import Contest, Deficit
from reportgen.analysis.memo.results import MemoResults
from reportgen.document.blocks import Block, Paragraph, Section, Table
from reportgen.document.charts import Chart, Dash, Panel, Tone
from reportgen.document.numbers import UNDEFINED
from reportgen.sections.memo.curves import line, share_axis
from reportgen.sections.wording import Wording, capital, series

_STYLES: tuple[tuple[Tone, Dash], ...] = (
    ("contrast", "dashed"),
    ("ink", "dotted"),
    ("muted", "dashdot"),
    ("muted", "solid"),
)


def standing(contest: Contest, w: Wording) -> str:
    """Which model is best, as a sentence without its full stop. A lead can be wide and still not be sure."""
    best = w.cited(contest.best)
    rivals = [
        w.cited(name)
        for name, each in contest.models.items()
        if name != contest.best and not each.clearly_behind
    ]
    if not rivals:
        return f"The best model is {best}"
    if contest.is_narrow:
        return f"It is too close to call between {series([best, *rivals])}"
    return f"The best guess among the models is {best}, but it is not shown to beat {series(rivals, 'or')}"


def models(r: MemoResults, w: Wording) -> Section | None:
    contest = r.contest
    if contest is None:
        return None
    others = {name: each for name, each in contest.models.items() if name != contest.best}
    sentences = []
    deficits = {name: each.deficit for name, each in others.items() if each.deficit is not None}
    if deficits:
        name = min(deficits, key=lambda each: deficits[each].total.value)
        sentences.append(_lead(w, w.cited(contest.best), w.cited(name), deficits[name]))
    sentences.append(_stretches(contest, w))
    blocks: list[Block] = [Paragraph(" ".join(sentences)), _chart(r, contest, w)]
    if deficits:
        blocks.append(_own_policies(contest, w))
    return Section("models", standing(contest, w), (*blocks, _equal_capacity(contest, w)))


def _lead(w: Wording, best: str, next_best: str, deficit: Deficit) -> str:
    total = deficit.total
    if total.value <= 0 or w.short(total.value) == w.short(0.0):
        return (
            f"With each at its own best policy, {best} is not ahead of {next_best} (interval for its lead: "
            f"{w.span(total)} {w.per}). So other grounds, such as running cost, may decide."
        )
    sentence = (
        f"With each at its own best policy, {best} leads {next_best} by {w.worth(total.value)} (interval "
        f"{w.span(total)})."
    )
    if total.low <= 0:
        return f"{sentence} Luck could explain that, so other grounds, such as running cost, may decide."
    catches = deficit.from_catches >= deficit.from_false_alarms
    return (
        f"{sentence} The lead comes mainly from "
        f"{'catching more (recall)' if catches else 'fewer false alarms (precision)'}."
    )


def _stretches(contest: Contest, w: Wording) -> str:
    percent = w.numbers.percent
    if not contest.stretches:
        return "At no range of workloads does one model catch visibly more."
    ranges: dict[str, list[str]] = {}
    for each in contest.stretches[:4]:
        ranges.setdefault(each.column, []).append(f"{percent(each.low)} to {percent(each.high)}")
    return " ".join(
        f"{capital(w.cited(name))} catches the most when you {w.action} {series(spans, 'or')} of {w.cases}."
        for name, spans in ranges.items()
    )


def _chart(r: MemoResults, contest: Contest, w: Wording) -> Chart:
    others = [name for name in contest.models if name != contest.best]
    styles: list[tuple[str, tuple[Tone, Dash]]] = [
        *zip(others, cycle(_STYLES)),
        (contest.best, ("accent", "solid")),
    ]
    panels = tuple(
        Panel(
            share_axis(r, w),
            w.share_axis(),
            tuple(
                line(contest.models[name].performance, metric, w.called(name) * (metric == "recall"), *style)
                for name, style in styles
            ),
            title,
        )
        for metric, title in (("recall", "Caught (recall)"), ("precision", "Hit rate (precision)"))
    )
    caption = f"Each model against the share of {w.cases} checked, likeliest first"
    return Chart("models", caption, f"{caption}. {_stretches(contest, w)}", panels, 2, 52)


def _own_policies(contest: Contest, w: Wording) -> Table:
    rows = []
    for name, model in contest.models.items():
        option = model.options.get("recommended")
        if option is None:
            rows.append((f"{w.called(name)}: cannot meet the constraint", *[UNDEFINED] * 5))
            continue
        counts, said = option.expected, option.policy.name(w)
        rows.append((
            capital(said) if option.policy.column else f"{w.called(name)}: {said}",
            w.workload(counts.flagged_share),
            w.numbers.percent(counts.recall),
            w.numbers.percent(counts.precision),
            w.total(counts.payoff_per_case),
            w.with_interval(model.deficit.total if model.deficit else None, w.short),
        ))  # fmt: skip
    header = (
        "Each model, tuned",
        f"To {w.action}",
        "Caught",
        "Hit rate",
        f"Total {w.total_name}",
        "Behind the best",
    )
    note = (
        f"{w.money_note} Each is judged on {w.cases} that it was not tuned on, so it can trail a policy that "
        "was set beforehand. The advice’s own figures also allow for the luck in picking a winner."
    )
    return Table("models", header, tuple(rows), list(contest.models).index(contest.best), note=note)


def _equal_capacity(contest: Contest, w: Wording) -> Table:
    percent, has_payoff = w.numbers.percent, w.settings.payoff is not None and not w.settings.action_names
    first = next(each.equal_capacity for each in contest.models.values() if each.equal_capacity)
    rows = []
    for name, model in contest.models.items():
        paired = model.equal_capacity
        counts = paired.second if paired else first.first
        row = [
            w.called(name),
            percent(counts.recall),
            percent(counts.precision),
            w.with_interval(paired.recall_lead if paired else None),
        ]
        if has_payoff:
            row.append(w.with_interval(paired.payoff_lead if paired else None, w.short))
        rows.append(tuple(row))
    header = (
        capital(f"all at the top {percent(first.share)}"),
        "Caught",
        "Hit rate",
        "Behind in share caught",
        *["Behind in value"] * has_payoff,
    )
    return Table(
        "models_at_equal_capacity",
        header,
        tuple(rows),
        list(contest.models).index(contest.best),
        note="Brackets hold intervals on the paired difference, widened so that all hold together at "
        f"{w.level}.",
    )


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
        f"{percent(compared.first.recall)} of {w.positives} and {w.cited(str(w.settings.baseline))} catches "
        f"{percent(compared.second.recall)} ({w.level} interval for the difference: {percent(lead.low)} to "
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
