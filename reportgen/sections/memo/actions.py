"""The memo's words for three or more actions: parts of page one, and a section on what each action adds."""

from reportgen.analysis.core.action_policy import Bands, BestAction
from reportgen.analysis.core.policy import Blanket
from reportgen.analysis.memo.actions import ActionFinding, ActionFindings, ThresholdMove
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.tuning.verdict import UNRANKED
from reportgen.document.blocks import Block, Heading, KeyFigure, Paragraph, Section, Strong, Table
from reportgen.document.charts import Axis, Chart, Line, Mark, Marker, Panel, Shade
from reportgen.sections import policies
from reportgen.sections.actions import action_table, brief, over_capacity, room, workloads
from reportgen.sections.wording import Wording, capital, series

Parts = list[str | Strong]
# A capacity is worth a word when this much of it stands idle although more would pay.
_IDLE = 0.1
# A chance of running over that is worth a sentence.
_RARELY_OVER = 0.01


def action_headline(r: MemoResults, w: Wording) -> str | None:
    """None where the words for two actions serve: without a model, or for a per-case rule."""
    decision = r.decision
    if decision is None or not isinstance(policy := r.options["recommended"].policy, Bands):
        return None
    do, gain = brief(w, policy), decision.gain
    against = policies.option_noun(w, r.against, r.options[r.against].policy)
    match decision.reason:
        case "gain":
            return f"{capital(do)}, to {w.save} about {w.worth(gain.value)} over {against}"
        case "complying":
            cost = f", {w.giving_up(gain)} against {against}" * (gain.value < 0)
            return f"To stay within capacity, {do}{cost}"
        case "negligible" if gain.high <= 0:
            return f"Continue to {do}: nothing else does better"
        case "negligible":
            return f"Continue to {do}: a change would {w.save} at most {w.worth(gain.high)}"
        case "unclear" if decision.subject == "recommended":
            worth = f"may {w.save} about {w.worth(gain.value)}" if gain.value > 0 else "is the best estimate"
            return f"To {do} {worth}, but the data is too thin to be sure"
        case "unclear":
            return f"Continue to {do} for now: the data is too thin to show anything better"
    return None


def action_advice(r: MemoResults, w: Wording) -> Parts | None:
    """Page one's first paragraph. None where the advice is to do without the model, or to wait for data."""
    decision, found = r.decision, r.actions
    if found is None or decision is None or decision.reason in (*UNRANKED, "no_lead"):
        return None
    chosen, reference = r.options["recommended"], r.options[r.against]
    parts: Parts = []
    if isinstance(chosen.policy, BestAction):
        parts.append(f"The rule weighs each {w.case}’s {w.chance} against its {policies.amounts(w)}.")
    percent = w.numbers.percent
    caught = percent(chosen.expected.recall)
    parts.append(f"That way you {workloads(w, chosen.expected)}, which catches {caught} of {w.positives}.")
    if chosen.policy != reference.policy and not isinstance(reference.policy, Blanket):
        noun, caught = policies.option_noun(w, r.against, reference.policy), percent(reference.counts.recall)
        parts.append(f"With {noun} you {workloads(w, reference.counts)}, and catch {caught}.")
        if not reference.within_limits:
            parts.append(Strong(f"That is more than {over_capacity(w, reference.counts)}."))
    if decision.reason == "unclear" and decision.subject == "recommended":
        parts.append(
            f"A change could lose money, but a loss above {w.worth(-decision.gain.low)} is unlikely."
        )
    for name, each in found.actions.items():
        if each.unused:
            parts.append(Strong(f"“{capital(name)}” is unused:"))
            parts.append(f"{_why_unused(each, w)}.")
        elif each.adds is not None and len(found.actions) == 3:
            parts.append(_adds(name, each, w))
    return parts


def _why_unused(action: ActionFinding, w: Wording) -> str:
    if action.unused == "never_pays":
        return "at these stakes it never pays, whatever the score"
    if action.unused == "no_room":
        return f"it would pay, but the {w.cases} that it suits tie in groups too large for its capacity"
    return "this data does not show that it would pay"


def _adds(name: str, action: ActionFinding, w: Wording) -> str:
    assert action.adds is not None
    if action.adds.low > 0:
        return f"Being able to {name} {w.save}s {w.worth(action.adds.value)} over the best policy without it."
    return f"Being able to {name} is not shown to {w.save} anything over the best policy without it."


def more_capacity(r: MemoResults, w: Wording) -> Parts:
    """For page one: the capacity that would pay most."""
    actions = r.actions.actions if r.actions else {}
    steps = {name: step for name, each in actions.items() if (step := each.paying_capacity)}
    if not steps:
        return []
    name = max(steps, key=lambda each: steps[each].extra.value)
    return [
        Strong("More capacity would pay:"),
        f"room to {name} {room(w, steps[name].share)} would {w.save} {w.worth(steps[name].extra.value)} "
        "more, less what that room costs.",
    ]


def workload_figures(r: MemoResults, w: Wording) -> tuple[KeyFigure, ...]:
    """The workload of each action after the first, where there are only two of those."""
    later = list(r.options["recommended"].expected.actions.items())[1:]
    figures = []
    for name, each in later if len(later) == 2 else ():
        rate = each.positive_rate
        hits = (f"{w.percent(rate)} of them {w.are_positive}",) if rate else ()
        if w.period:
            figures.append(KeyFigure(w.workload(each.share), (f"{w.cases} to {name} {w.per}", *hits)))
        else:
            figures.append(KeyFigure(w.percent(each.share), (f"of {w.cases} to {name}", *hits)))
    return tuple(figures)


def who_gets_what(r: MemoResults, w: Wording) -> tuple[Block, ...]:
    chosen = r.options["recommended"]
    heading = f"What each action gets, for {w.batch}" + ("" if w.numbers.currency else ", in points")
    return Heading(heading), action_table(w, chosen.policy, chosen.expected)


def overflow(r: MemoResults, w: Wording) -> str | None:
    period, sentences = w.settings.period or "period", []
    for name, each in r.actions.actions.items() if r.actions else ():
        if each.capacity and each.overflow and each.overflow.chance >= _RARELY_OVER:
            sentences.append(
                f"The room to {name} {room(w, each.capacity)} is enough on average, but about "
                f"{w.percent(each.overflow.chance)} of {period}s will run over it."
            )
    return " ".join(sentences) or None


def actions(r: MemoResults, w: Wording) -> Section | None:
    found, decision = r.actions, r.decision
    if found is None or decision is None or found.gain_over_one_threshold is None:
        return None
    first, *middle, last = found.actions
    gain, able = found.gain_over_one_threshold, f"Being able to {series(middle, 'or')}"
    own = [found.actions[name].adds for name in middle]
    sentences = [
        f"Against the best single threshold between “{first}” and “{last}”, the best policy {w.effect(gain)}."
    ]
    if not any(own):
        heading, sentences = f"{able} is not shown to add anything", []
    elif decision.per_case_gain is not None or len(middle) > 1:
        heading = f"{able} {'pays' if any(x and x.low > 0 for x in own) else 'is not shown to pay'}"
        sentences += [
            f"Against the best policy without it, being able to {name} {w.effect(adds)}."
            for name, adds in zip(middle, own, strict=True)
            if adds is not None
        ]
    elif gain.low > 0:
        heading = f"{able} {w.save}s about {w.worth(gain.value)} over one threshold"
    else:
        heading = f"{able} is not shown to beat one threshold"
    for name, each in found.actions.items():
        if each.unused:
            sentences.append(f"“{capital(name)}” is unused: {_why_unused(each, w)}.")
    if decision.per_case_gain is not None:
        sentences.append(
            f"The per-case rule gives each {w.case} the action that is expected to be worth most, by its "
            f"{w.chance} and its {policies.amounts(w)}, which must be known before the decision. Against "
            f"the best bands of scores it {w.effect(decision.per_case_gain)}."
        )
    elif r.data.amounts_follow_outcome:
        sentences.append(
            f"{capital(policies.amounts(w))} is zero for nearly all {w.cases} of one outcome, so it "
            "seems to be known only afterwards. It is used to value the results, but not to choose an action."
        )
    blocks: list[Block] = [Paragraph(" ".join(sentences))] if sentences else []
    return Section(
        "actions", heading, (*blocks, *_ladder(found, w), *_moves(r, found, w), *_more_room(r, found, w))
    )


def _ladder(found: ActionFindings, w: Wording) -> tuple[Block, ...]:
    if not found.ladder:
        return ()
    header = (capital(policies.amounts(w)), *map(w.numbers.short_money, found.ladder))
    rows = tuple(
        (
            f"Score to {name} at, about",
            *(
                "never" if each[name] is None else w.numbers.number(each[name])
                for each in found.ladder.values()
            ),
        )
        for name in list(found.actions)[1:]
    )
    return (Table("ladder", header, rows),)


def _moves(r: MemoResults, found: ActionFindings, w: Wording) -> tuple[Block, ...]:
    panels = tuple(_move_panel(each, r, w) for each in found.moves if len(each.thresholds) > 2)
    if not panels:
        return ()
    caption = f"What moving one threshold would have changed on this data, {w.in_units}"
    alt = f"{caption}. " + " ".join(f"{each.title}." for each in panels)
    return (Chart("thresholds", caption, alt, panels, columns=min(len(panels), 2)),)


def _move_panel(move: ThresholdMove, r: MemoResults, w: Wording) -> Panel:
    points = sorted(
        zip(move.thresholds.tolist(), (move.changes * w.scale).tolist(), move.within_capacity, strict=True)
    )
    # Far from the threshold the loss dwarfs everything near it, so the chart stops at the size of the gain.
    assert r.decision is not None
    floor = -max(abs(r.decision.gain.value) * w.scale, *(change for _, change, _ in points))
    near = [at for at, (_, change, _) in enumerate(points) if change >= floor]
    shown = points[max(near[0] - 1, 0) : near[-1] + 2] if len(near) > 4 else points
    x, y, _ = zip(*shown, strict=True)
    marks: list[Mark] = [Line(x, y), Marker(move.threshold, 0.0, w.exact(move.threshold))]
    fitting = [threshold for threshold, _, fits in shown if fits] or [move.threshold]
    for start, end in ((x[0], fitting[0]), (fitting[-1], x[-1])):
        if start < end:
            marks.insert(0, Shade(start, end, "Over capacity"))
    axis = Axis(lambda tick: w.numbers.number(tick, 10), "Threshold", x[0], x[-1])
    return Panel(axis, w.money_axis(), tuple(marks), f"Between “{move.earlier}” and “{move.later}”")


def _more_room(r: MemoResults, found: ActionFindings, w: Wording) -> tuple[Block, ...]:
    blocks: list[Block] = []
    for name, each in found.actions.items():
        if each.capacity is None:
            continue
        if not each.more_capacity:
            blocks.append(Paragraph(f"The room to {name} {room(w, each.capacity)} is enough."))
            continue
        blocks.append(
            Heading(f"More room to {name} {'would pay' if each.paying_capacity else 'is not shown to pay'}")
        )
        rows = tuple(
            (
                "No limit" if step.capacity is None else capital(room(w, step.capacity)),
                w.workload(step.share),
                w.with_interval(step.extra, w.short),
            )
            for step in each.more_capacity
        )
        note = (
            f"Against room for {room(w, each.capacity)}, with the policy tuned again each time, and "
            f"before what the room itself costs. {w.money_note} Brackets hold {w.level} intervals."
        )
        share = r.options["recommended"].counts.actions[name].share
        if 0 < share < (1 - _IDLE) * each.capacity and r.verdict == "change":
            note += f" Some of today’s room stands idle, since {w.cases} with one score are never split."
        blocks.append(Table(f"room_{name}", ("Capacity", f"To {name}", f"Extra {w.saving}"), rows, note=note))
    return tuple(blocks)
