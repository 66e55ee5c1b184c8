"""Page one's opening paragraph: why the decision is what it is."""

from reportgen.analysis.baseline import Baseline
from reportgen.analysis.decision import Decision
from reportgen.analysis.memo_results import MemoResults
from reportgen.analysis.options import Option
from reportgen.document.blocks import Paragraph, Strong
from reportgen.sections import policies
from reportgen.sections.amounts import rule_in_brief
from reportgen.sections.wording import Wording

Parts = list[str | Strong]
# Ties are worth a word when they leave this much of the capacity idle.
_IDLE = 0.05


def lead(r: MemoResults, w: Wording) -> Paragraph:
    if r.doubt == "unreachable":
        parts = _unreachable(r, w)
    elif r.decision is None:
        parts = _without_payoff(r, w)
    else:
        parts = _with_payoff(r, r.decision, w) + (_idle_capacity(r, w) or _more_capacity(r, r.decision, w))
    if r.contest is not None and r.contest.too_close and r.doubt is None:
        parts.append(
            f"The models are too close to call; {policies.quoted(r.contest.best)} is narrowly ahead."
        )
    if r.baseline is not None:
        parts.append(_against_today(r.baseline, w))
    spaced = [each for part in parts for each in (part, " ")]
    return Paragraph(tuple(spaced[:-1]))


def _effect(w: Wording, option: Option, *, brief: bool = False) -> str:
    """What a policy asks and what it gives. A brief one follows a full one."""
    counts, policy, percent = option.expected, option.policy, w.numbers.percent
    start = "That way"
    if policy.rule == "threshold":
        start = f"{'With' if len(w.settings.score) > 1 else 'At'} {policies.as_noun(w, policy)}"
    share, caught = counts.flagged_share, percent(counts.recall)
    if brief:
        return (
            f"{start} you {w.action} {w.workload(share) if w.period else percent(share)} and catch {caught}."
        )
    work = f"{w.counted(share * w.scale)} {w.per}" if w.period else f"{percent(share)} of {w.cases}"
    value = f", holding {percent(counts.value_recall)} of their value" if policy.rule == "per_case" else ""
    return f"{start} you {w.action} {work} and catch {caught} of {w.positives}{value}."


def _more_data(decision: Decision, w: Wording) -> Strong:
    return Strong(f"About {w.numbers.number(decision.cases_needed, 1)} {w.cases} in all should settle it.")


def _with_payoff(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    chosen, reference = r.options["recommended"], r.options[decision.against]
    if decision.reason == "too_little":
        stays = decision.against == "current" and chosen.policy == reference.policy
        return [
            f"With {w.counted(r.data.rows)}, {w.numbers.count(r.data.positives)} of them {w.positive}, luck "
            "could explain how well the scores rank them.",
            _more_data(decision, w),
            f"Until then, stay as you are: {policies.instruction(w, chosen.policy)}."
            if stays
            else "Without a model, the cheapest course on this small sample is to "
            f"{policies.instruction(w, chosen.policy)}.",
        ]
    if r.verdict == "skip_model":
        return _skipping(r, decision, w)
    if chosen.policy == reference.policy:
        return [_effect(w, chosen), *_staying(r, decision, w)]
    return _changing(r, decision, w)


def _skipping(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    chosen, reference = r.options["recommended"].policy, r.options[decision.against].policy
    parts: Parts = [f"The scores do not put {w.positives} ahead of the others."]
    if decision.reason == "no_lead":
        parts = [
            f"The model does rank {w.positives} higher, but not well enough to pay at these stakes: on "
            f"{w.cases} that it was not tuned on, it did no better than {policies.as_noun(w, chosen)}."
        ]
    if reference.column is not None and decision.gain.value > 0:
        parts.append(
            f"Going without the model would {w.save} about {w.worth(decision.gain.value)} against "
            f"{policies.as_noun(w, reference)}."
        )
    if chosen.rule == "all":
        parts.append(
            Strong(f"If you cannot really {w.action} every {w.case}, check the costs or set a limit.")
        )
    return parts


def _staying(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    if decision.subject == "recommended":
        return [f"Tuning the threshold to your stakes leads back to the same {w.cases}."]
    other = f"The best other choice, {policies.as_noun(w, r.options['candidate'].policy)},"
    if decision.reason == "negligible":
        return [f"{other} is worth so nearly the same that a change would not repay the trouble."]
    return [f"{other} did no better on {w.cases} that it was not tuned on.", _more_data(decision, w)]


def _changing(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    chosen, reference, gain = r.options["recommended"], r.options[decision.against], decision.gain
    parts: Parts = []
    if chosen.policy.rule == "per_case":
        parts.append(rule_in_brief(decision, w))
    elif r.formula_threshold not in (None, 0, 1) and not (r.limits.capacity or r.limits.constrained):
        parts.append(policies.stakes_sentence(w))
    parts.append(_effect(w, chosen))
    if reference.policy.rule == "threshold":
        parts.append(_effect(w, reference, brief=True))
    if not reference.within_capacity:
        parts.append(Strong(f"That is over the capacity of {policies.capacity(w)}."))
    elif not reference.within_limits:
        parts.append(Strong(f"But the policy must {policies.constraints(w)}."))
    if decision.reason == "unclear":
        parts += [
            "The trend of the outcomes favours a change. It could lose money, but a loss above "
            f"{w.worth(-gain.low)} is unlikely.",
            _more_data(decision, w),
        ]
    if decision.lead is not None and decision.rival is not None and 0 < decision.lead.value < gain.value / 2:
        # Where the reference is easy to beat, the gain must not pass for the model's worth.
        rival = policies.as_noun(w, r.options[decision.rival].policy)
        parts.append(
            f"Most of the {w.saving} needs no model: the model itself adds about "
            f"{w.worth(decision.lead.value)} over {rival}."
        )
    return parts


def _idle_capacity(r: MemoResults, w: Wording) -> Parts:
    """A threshold takes a tied group whole or not at all, so ties can leave capacity unused."""
    chosen, capacity = r.options["recommended"], r.limits.capacity
    if capacity is None or chosen.policy.rule != "threshold" or r.limits.constrained:
        return []
    filled = next(each for each in r.audits if each.share == capacity)
    extra = (filled.payoff_per_case or 0.0) - (chosen.counts.payoff_per_case or 0.0)
    wanted = r.decision is not None and r.decision.more_capacity
    if not wanted or extra <= 0 or chosen.counts.flagged_share > (1 - _IDLE) * capacity:
        return []
    return [
        Strong("Tied scores leave some of the capacity idle:"),
        f"filling it by lot from the next score would {w.save} about {w.worth(extra)} more.",
    ]


def _more_capacity(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    if not decision.more_capacity or decision.more_capacity[-1].extra.low <= 0:
        return []
    step = decision.more_capacity[-1]
    share = step.option.expected.flagged_share
    room = w.counted(share * w.scale) if w.period else f"{w.numbers.percent(share)} of {w.cases}"
    more = "" if decision.gain.value < 0 else "another "
    return [
        Strong("More capacity would pay:"),
        f"room to {w.action} {room} would {w.save} {more}{w.worth(step.extra.value)}, before its own cost.",
    ]


def _without_payoff(r: MemoResults, w: Wording) -> Parts:
    audit, numbers, settings = r.main_audit, w.numbers, w.settings
    share = numbers.percent(audit.share)
    if r.doubt is not None:
        return [
            f"The top {share} of {w.cases} holds {numbers.percent(audit.recall)} of {w.positives}, and a "
            f"random pick {share}. Luck alone could explain that difference."
        ]
    wanted = settings.target_recall[0] if settings.target_recall else 0.9
    target = next(each for each in r.recall_targets if each.recall == wanted)
    goal = f"all {w.positives}" if wanted == 1 else numbers.percent(wanted)
    reach = f"Catching {goal} takes the top {numbers.percent(target.share)}."
    if r.limits.constrained:
        return [
            _effect(w, r.options["recommended"]),
            f"It is the best way to {policies.constraints(w)}.",
            reach,
        ]
    parts: Parts = [f"That is {numbers.fixed(audit.lift, 1)} times as many as a random pick catches."]
    if settings.target_recall and not (settings.audit or settings.capacity):
        sure = "This data cannot say how many make it sure."
        if target.confident_share is not None:
            sure = f"To be 95% sure, take the top {numbers.percent(target.confident_share)}."
        return [*parts, f"On new {w.cases} it will fall short of the target about half the time.", sure]
    for each in r.period_audits[:1]:
        parts.append(
            f"Taking the {numbers.count(each.count)} likeliest in each {w.period or 'period'} on its own "
            f"catches {numbers.percent(each.recall)}."
        )
    if "recommended" in r.options:
        parts.append(f"As a fixed threshold: {policies.instruction(w, r.options['recommended'].policy)}.")
    elif not settings.audit:
        reach += f" The {share} is an example: give costs or a capacity to get a recommendation."
    return [*parts, reach]


def _unreachable(r: MemoResults, w: Wording) -> Parts:
    parts: Parts = [Strong("No policy is recommended: relax a limit, or improve the model.")]
    percent = w.numbers.percent
    for name in r.limits.each_constraint():
        if alone := r.options.get(f"{name}_alone"):
            counts = alone.counts
            parts.append(
                f"To {policies.constraints(w, name)} you would {w.action} {percent(counts.flagged_share)} "
                f"and catch {percent(counts.recall)}, at a hit rate of {percent(counts.precision)}."
            )
    if free := r.options.get("unconstrained"):
        parts.append(f"With no constraint, the best course is to {policies.instruction(w, free.policy)}.")
    return parts


def _against_today(baseline: Baseline, w: Wording) -> Strong:
    if baseline.advice_lead is not None:
        return Strong(f"Against today’s practice, this {w.effect(baseline.advice_lead, w.save + 's')}.")
    compared, percent = baseline.same_workload, w.numbers.percent
    lead = compared.recall_lead
    finding = "" if lead.low > 0 else ": the model is worse" if lead.high < 0 else ": no clear difference"
    return Strong(
        f"Given {percent(compared.share)} of {w.cases}, today’s practice catches "
        f"{percent(compared.second.recall)} and the model {percent(compared.first.recall)}{finding}."
    )
