"""Page one's opening paragraph: why the decision is what it is."""

from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import FLAG_ALL, FLAG_NONE, Blanket, PerCase, Policy, Threshold
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.memo.decision import Decision
from reportgen.analysis.memo.head_to_head import Baseline
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.reference import TODAY
from reportgen.document.blocks import Paragraph, Strong
from reportgen.sections import policies
from reportgen.sections.memo.actions import action_advice, more_capacity
from reportgen.sections.memo.amounts import rule_in_brief, simpler_choice
from reportgen.sections.memo.comparisons import standing
from reportgen.sections.memo.presets import words as presets
from reportgen.sections.presets import job_effect
from reportgen.sections.wording import Wording, capital

Parts = list[str | Strong]
# Ties are worth a word when they leave this much of the capacity idle.
_IDLE = 0.05


def lead(r: MemoResults, w: Wording) -> tuple[Paragraph, ...]:
    """What to do and why, and then how it compares."""
    compared: Parts = []
    if r.doubt == "unreachable":
        advice = _unreachable(r, w)
    elif own := presets.own_opening(r, w):
        advice = [*own]
    elif r.decision is None:
        advice = _without_payoff(r, w)
    else:
        advice = action_advice(r, w) or _with_payoff(r, r.decision, w)
        compared = _comparisons(r, r.decision, w) + more_capacity(r, w)
        compared += _idle_capacity(r, w) or _more_capacity(r, r.decision, w)
        advice += _models_part(r, r.decision, w)
    advice += presets.findings(r, w)
    if r.contest is not None and r.contest.too_close and r.doubt is None:
        advice.append(f"{standing(r.contest, w)}.")
    if r.baseline is not None and r.decision is None:
        advice.append(_against_today(r.baseline, w))
    spaced = ([each for part in parts for each in (part, " ")] for parts in (advice, compared) if parts)
    return tuple(Paragraph(tuple(parts[:-1])) for parts in spaced)


def _effect(r: MemoResults, w: Wording, option: Evaluation) -> str:
    """What a policy asks and what it gives."""
    counts, policy, percent = option.expected, option.policy, w.numbers.percent
    start = "That way"
    if isinstance(policy, Threshold):
        start = f"{'With' if len(w.settings.score) > 1 else 'At'} {policy.noun(w)}"
    if own := job_effect(w, counts, r.oddities):
        return f"{start} {own}."
    share, caught = counts.flagged_share, percent(counts.recall)
    work = f"{w.counted(share * w.scale)} {w.per}" if w.period else f"{percent(share)} of {w.cases}"
    value = f", holding {percent(counts.value_recall)} of their value" if isinstance(policy, PerCase) else ""
    return f"{start} you {w.action} {work} and catch {caught} of {w.positives}{value}."


def _with_payoff(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    chosen = r.options["recommended"]
    if decision.reason in ("too_little", "unproven"):
        return _too_little(r, decision, w)
    if r.verdict == "skip_model":
        return _skipping(r, decision, w)
    if chosen.policy == r.options[r.against].policy:
        return [_effect(r, w, chosen), *_staying(r, decision, w)]
    return _changing(r, decision, w)


def _too_little(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    chosen, reference = r.options["recommended"].policy, r.options[r.against].policy
    doubt = (
        f"With {w.counted(r.data.rows)}, {w.numbers.count(r.data.positives)} of them {w.positive}, luck "
        "could explain how well the scores rank them."
    )
    if decision.reason == "unproven":
        return [
            f"At these stakes, {chosen.noun(w)} clearly beats "
            f"{policies.option_noun(w, r.against, reference)}, and it needs no model.",
            f"Whether the model could do better still is not known. {doubt}",
            *_if_all(chosen, w),
        ]
    if r.against in TODAY and chosen == reference:
        until = "Until there is more data, stay as you are: nothing within your reach is shown to do better."
    elif isinstance(chosen, Blanket):
        until = f"Until there is more data, {chosen.noun(w)} is the best course that needs no model."
    else:
        until = f"Until there is more data, {chosen.noun(w)} is the best course that this data shows."
    return [doubt, until]


def _if_all(policy: Policy, w: Wording) -> Parts:
    if policy != FLAG_ALL:
        return []
    return [f"If you cannot really {w.action} every {w.case}, check the costs or set a limit."]


def _skipping(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    chosen, reference = r.options["recommended"].policy, r.options[r.against].policy
    parts: Parts = [f"The scores do not put {w.positives} ahead of the others."]
    if decision.reason == "no_lead":
        parts = [
            f"The model does rank {w.positives} higher, but not well enough to pay at these stakes: on "
            f"{w.cases} that it was not tuned on, it did no better than {chosen.noun(w)}."
        ]
    if chosen != reference and decision.gain.value > 0:
        parts.append(
            f"{capital(chosen.noun(w))} would {w.save} about {w.worth(decision.gain.value)} "
            f"over {policies.option_noun(w, r.against, reference)}."
        )
    return [*parts, *_if_all(chosen, w)]


def _staying(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    if decision.subject == "recommended":
        return [f"Tuning the threshold to your stakes leads back to the same {w.cases}."]
    other = f"The best other choice, {r.options['candidate'].policy.noun(w)},"
    if decision.gain.high < 0:
        return [f"{other} does worse, by {w.worth(-decision.gain.value)}."]
    if decision.reason == "negligible":
        return [f"{other} is worth so nearly the same that a change would not repay the trouble."]
    return [f"{other} did no better on {w.cases} that it was not tuned on."]


def _changing(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    chosen, reference, gain = r.options["recommended"], r.options[r.against], decision.gain
    parts: Parts = []
    if isinstance(chosen.policy, PerCase):
        parts.append(rule_in_brief(decision, w))
    elif r.formula_threshold not in (None, 0, 1) and r.limits == Limits() and r.preset is None:
        parts.append(policies.stakes_sentence(w))
    parts.append(_effect(r, w, chosen))
    if r.doubt is not None:
        parts.append(f"The {w.saving} is clear, although the scores alone are not shown to rank {w.cases}.")
    if not isinstance(reference.policy, Blanket):
        counts, percent = reference.counts, w.numbers.percent
        work = w.workload(counts.flagged_share) if w.period else percent(counts.flagged_share)
        noun = policies.option_noun(w, r.against, reference.policy)
        own = job_effect(w, counts, r.oddities, briefly=True)
        parts.append(f"With {noun} {own or f'you {w.action} {work} and catch {percent(counts.recall)}'}.")
        if not reference.within_capacity:
            parts.append(Strong(f"That is over {policies.room(w)}."))
    if reference.within_capacity and not reference.within_limits:
        parts.append(Strong(f"But the policy must {policies.constraints(w)}."))
    if isinstance(chosen.policy, PerCase):
        parts += simpler_choice(r, w)
    if decision.reason == "unclear":
        parts += [
            "The trend of the outcomes favours a change. It could lose money, but a loss above "
            f"{w.worth(-gain.low)} is unlikely.",
        ]
    return parts


def _models_part(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    """Where the advice changes the model and the rule at once, the gain must not pass for the model's."""
    chosen, reference, contest = r.options["recommended"].policy, r.options[r.against].policy, r.contest
    if contest is None or chosen.column != contest.best or decision.gain.value <= 0:
        return []
    behind = {name: each.deficit.total for name, each in contest.models.items() if each.deficit}
    if reference.column in behind:
        other = reference.column
    elif behind and chosen.amounts and r.against != "current":
        other = min(behind, key=lambda name: behind[name].value)
    else:
        return []
    best, rival, lead = w.cited(contest.best), w.cited(other), behind[other]
    is_minor, said = lead.value < decision.gain.value / 2, "With each model at its own best policy,"
    margin = f"leads {rival} by {'only ' * is_minor}{w.worth(lead.value)}"
    parts: Parts = [f"{said} {best} {margin if lead.value > 0 else f'is not shown to lead {rival}'}."]
    source = f"comes from the better rule, not from {best}" if other == reference.column else None
    most = Strong(f"Most of the {w.saving} {source or 'does not depend on which model you use'}.")
    return [most, *parts] if is_minor else parts


def _comparisons(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    """The advice against 0.5, today's process and no model, where the key figure is not already that."""
    parts: Parts = []
    reference, lead = r.options[r.against].policy, decision.lead
    if lead is not None and decision.subject == "recommended" and 0 < lead.value < decision.gain.value / 2:
        # Where the reference is easy to beat, the gain must not pass for the model's worth.
        parts.append(Strong(f"Most of the {w.saving} needs no {w.no_model}."))
    others = {
        "default": decision.gain_over_default,
        "baseline": r.baseline.advice_lead if r.baseline else None,
        decision.rival: lead,
    }
    for key, gain in others.items():
        if key is None or gain is None:
            continue
        option = r.options[key]
        noun = policies.option_noun(w, key, option.policy)
        if option.policy == reference and isinstance(reference, Blanket) and reference != FLAG_NONE:
            parts.append(f"{capital(noun)} is the best course without a {w.no_model}.")
        if option.policy in (reference, r.options["recommended"].policy):
            continue
        if key == decision.rival:
            noun += f", the best course without a {w.no_model}"
        elif not option.within_limits:
            noun += f", which breaks the {'constraint' if option.within_capacity else policies.room_name(w)}"
        parts.append(f"Against {noun}, the advice {w.difference(gain.value)}.")
    return parts


def _idle_capacity(r: MemoResults, w: Wording) -> Parts:
    """A threshold takes a tied group whole or not at all, so ties can leave capacity unused."""
    chosen, capacity = r.options["recommended"], r.limits.capacity
    extra = r.idle_capacity_worth
    if capacity is None or extra is None or r.limits.constrained:
        return []
    wanted = r.decision is not None and r.decision.more_capacity
    if not wanted or extra <= 0 or chosen.counts.flagged_share > (1 - _IDLE) * capacity:
        return []
    return [
        Strong("Tied scores leave some of the capacity idle:"),
        f"filling it by lot from the next score would {w.save} about {w.worth(extra)} more.",
    ]


def _more_capacity(r: MemoResults, decision: Decision, w: Wording) -> Parts:
    step = decision.paying_capacity
    if step is None:
        return []
    share = step.option.expected.flagged_share
    room = w.counted(share * w.scale) if w.period else f"{w.numbers.percent(share)} of {w.cases}"
    more = f"would {w.save} {w.worth(step.extra.value)} more"
    how = f"room to {w.action} {room} {more}, less what that room costs."
    if w.settings.budget is not None and step.spend is not None:
        how = f"spending {w.worth(step.spend)} to {w.action} {room} {more}, after that spending."
    return [Strong(f"{policies.more_room(w, step)} would pay:"), how]


def _without_payoff(r: MemoResults, w: Wording) -> Parts:
    audit, numbers, settings = r.main_audit, w.numbers, w.settings
    chosen = r.options.get("recommended")
    if r.doubt is not None:
        found = chosen.counts if chosen else None
        share, recall = (found.flagged_share, found.recall) if found else (audit.share, audit.recall)
        return [
            f"The top {numbers.percent(share)} of {w.cases} holds {numbers.percent(recall)} of "
            f"{w.positives}, and a random pick {numbers.percent(share)}. Luck alone could explain that "
            "difference."
        ]
    wanted = settings.target_recall[0] if settings.target_recall else 0.9
    target = next(each for each in r.recall_targets if each.recall == wanted)
    goal = f"all {w.positives}" if wanted == 1 else numbers.percent(wanted)
    reach = f"Catching {goal} takes the top {numbers.percent(target.share)}."
    if chosen is not None:
        aim = f"It is the best way to {policies.constraints(w)}." if r.limits.constrained else None
        why = aim or f"That fits the capacity of {policies.capacity(w)}."
        return [_effect(r, w, chosen), why, *([] if r.preset else [reach])]
    parts: Parts = [f"That is {numbers.fixed(audit.lift, 1)} times as many as a random pick catches."]
    if settings.target_recall and not settings.audit:
        sure = "This data cannot say how many make it sure."
        if target.confident_share is not None:
            sure = f"To be {w.level} sure, take the top {numbers.percent(target.confident_share)}."
        parts += [f"On new {w.cases} it will fall short of the target about half the time.", sure]
        return [*parts, *_thresholds_as_they_are(r, w)]
    for each in r.period_audits[:1]:
        parts.append(
            f"Taking the {numbers.count(each.count)} likeliest in each {w.period or 'period'} on its own "
            f"catches {numbers.percent(each.recall)}."
        )
    if not settings.audit:
        reach += f" The {numbers.percent(audit.share)} is an example: give costs or a capacity to get advice."
    return [*parts, *_thresholds_as_they_are(r, w), reach]


def _thresholds_as_they_are(r: MemoResults, w: Wording) -> Parts:
    """For a page one that has no table of options."""
    percent = w.numbers.percent
    keys = {r.options[key].policy: key for key in ("default", "current") if key in r.options}
    return [
        f"With {policies.option_noun(w, key, policy)} you {w.action} "
        f"{percent(r.options[key].counts.flagged_share)} and catch {percent(r.options[key].counts.recall)}."
        for policy, key in keys.items()
    ]


def _unreachable(r: MemoResults, w: Wording) -> Parts:
    parts: Parts = [Strong("No policy is recommended.")]
    percent = w.numbers.percent
    for name in r.limits.each_constraint():
        if alone := r.options.get(f"{name}_alone"):
            counts = alone.counts
            parts.append(
                f"To {policies.constraints(w, name)} you would {w.action} {percent(counts.flagged_share)} "
                f"and catch {percent(counts.recall)}, at a hit rate of {percent(counts.precision)}."
            )
    if free := r.options.get("unconstrained"):
        parts.append(f"With no constraint, the best course is to {free.policy.instruction(w)}.")
    return parts


def _against_today(baseline: Baseline, w: Wording) -> Strong:
    compared, percent = baseline.same_workload, w.numbers.percent
    lead = compared.recall_lead
    finding = "" if lead.low > 0 else ": the model is worse" if lead.high < 0 else ": no clear difference"
    return Strong(
        f"Given {percent(compared.share)} of {w.cases}, today’s process catches "
        f"{percent(compared.second.recall)} and the model {percent(compared.first.recall)}{finding}."
    )
