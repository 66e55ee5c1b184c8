"""How the threshold was chosen, and what it does."""

from reportgen.analysis.approval.policy import Choice, Judgement
from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.core.action_policy import BestAction
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import PerCase, Policy
from reportgen.analysis.evaluation import Effect
from reportgen.analysis.tuning.verdict import UNRANKED
from reportgen.document.blocks import Block, Paragraph, Section, Table
from reportgen.sections import policies
from reportgen.sections.actions import action_table, capacities, room
from reportgen.sections.approval.phrases import option_noun, shares
from reportgen.sections.sensitivity import Varied, sensitivity_of
from reportgen.sections.wording import Wording, capital

_STATED = {
    "stated": "The threshold was stated in the settings",
    "stored": "The policy was taken from a stored result",
    "current": "The threshold is the one in use",
}


def policy(r: ApprovalResults, w: Wording) -> Section | None:
    judgement, choice = r.judgement, r.choice
    if judgement is None or choice is None:
        return None
    counts, percent = judgement.proposed.expected, w.numbers.percent
    heading = (
        f"The policy flags {percent(counts.flagged_share)} of {w.cases} and catches "
        f"{percent(counts.recall)} of the positives"
    )
    effect = effect_rows(judgement.effect, w)
    if judgement.effect.payoff_per_case is not None:
        effect[f"Value {w.in_units}"] = w.with_interval(judgement.effect.payoff_per_case, w.short)
    for key, gain in {judgement.against: judgement.gain, judgement.rival: judgement.lead}.items():
        if key is not None and gain is not None and judgement.options[key].policy != judgement.policy:
            name = f"{capital(w.saving)} {w.in_units} against {option_noun(w, judgement, key)}"
            effect[name] = w.with_interval(gain, w.short)
    basis = (
        "Cross-fitted"
        if judgement.proposed.cross_fitted
        else "On the later data"
        if r.earlier
        else "On this data"
    )
    blocks: tuple[Block, ...] = (
        Paragraph(" ".join(_how_chosen(r, choice, judgement.policy, w))),
        Table("effect", (basis, f"Estimate ({w.level} interval)"), tuple(effect.items())),
        *([action_table(w, judgement.policy, counts)] if counts.actions else []),
        # A line before a table also lets a page break there.
        Paragraph("The policy beside the alternatives:"),
        _counts(judgement, w),
    )
    return Section("policy", heading, blocks)


def effect_rows(effect: Effect, w: Wording) -> dict[str, str]:
    return {
        "Share flagged": shares(w, effect.flagged_share),
        "Recall: the share of positives that is flagged": shares(w, effect.recall),
        "Precision: the share of flags that is positive": shares(w, effect.precision),
        "False alarm rate: the share of negatives that is flagged": shares(w, effect.false_alarm_rate),
    }


def _is_familiar(r: ApprovalResults, chosen: Policy, w: Wording) -> bool:
    if chosen.actions and r.judgement is not None:
        options = r.judgement.options
        return any(options[key].policy == chosen for key in ("current", "default") if key in options)
    return chosen.threshold in (w.settings.current_threshold, 0.5)


def _how_chosen(r: ApprovalResults, choice: Choice, chosen: Policy, w: Wording) -> list[str]:
    settings, numbers = w.settings, w.numbers
    if not choice.tuned:
        return [
            f"{_STATED[choice.basis]}, and is judged as it is. If it was picked after a look at these "
            f"{w.cases}, the results below flatter it."
        ]
    data = "the earlier data alone" if r.earlier else "this data"
    if choice.basis == "limits":
        aim = "needs the least work" if Limits.of(settings).wants_least_work else "catches the most"
        sentences = [
            f"No payoff was given, so the policy is the one that {aim} within the limits, on {data}."
        ]
    elif choice.reason in (*UNRANKED, "no_lead"):
        sentences = [f"On {data}, no threshold was shown to earn clearly more than this policy."]
    elif choice.reason in ("negligible", "unclear") and _is_familiar(r, chosen, w):
        sentences = [f"The threshold is kept, since on {data} no other was shown to earn clearly more."]
    else:
        sentences = [
            f"The policy was chosen on {data}. The {w.chance} is fitted as a smooth curve of the score, and "
            "the policy is the one that earns most by that curve."
        ]
    if isinstance(chosen, PerCase):
        bar = numbers.exact_money(chosen.least_gain or 0.0)
        sentences.append(
            f"It flags each {w.case} whose expected gain is above {bar}. The curve is in results.json."
        )
    if isinstance(chosen, PerCase) and chosen.budgeted is not None:
        sentences.append(policies.budget_markup(w, chosen.budgeted))
    if isinstance(chosen, BestAction):
        sentences.append(
            f"It gives each {w.case} the action that is expected to be worth most, less a price on any "
            "action that is short of room. The curve and the prices are in results.json."
        )
    sentences += [f"There is room to {name} {room(w, most)}." for name, most in capacities(w).items()]
    if settings.budget is not None:
        sentences.append(f"It must keep within {policies.room(w)}.")
    elif settings.capacity is not None:
        sentences.append(f"The capacity is {policies.capacity(w)}.")
    if Limits.of(settings).constrained:
        sentences.append(f"It must {policies.constraints(w)}.")
    if settings.confidence is not None and Limits.of(settings) != Limits():
        sentences.append(
            f"It leaves a margin, so that the limits hold with {w.percent(settings.confidence)} confidence."
        )
    if choice.formula_threshold is not None:
        sentences.append(
            f"The payoffs alone say to act from a chance of {w.numbers.percent(choice.formula_threshold)}."
        )
    if (near := choice.near_best) is not None and near.low < near.high:
        ends = f"{numbers.exact(near.low)} to {numbers.exact(near.high)}"
        sentences.append(f"By the curve, any threshold from {ends} gives up less than {w.worth(near.loss)}.")
    if r.judgement is not None and r.judgement.proposed.cross_fitted:
        sentences.append(
            "To judge it, the choice is repeated on nine tenths of the data and tried on the rest."
        )
    return sentences


def _counts(judgement: Judgement, w: Wording) -> Table:
    priced, rows = w.settings.payoff is not None, []
    for key, option in judgement.options.items():
        if key in ("default", "flag_all", "flag_none") and option.policy == judgement.policy:
            continue
        counts = option.counts
        label = policies.labelled(w, key, option.policy, "To approve" if key == "proposed" else None)
        rows.append(
            (
                policies.starred(label, option.within_limits),
                *policies.tallies(w, option),
                *[w.short(counts.payoff_per_case)] * priced,
            )
        )
    header = ("Plain counts", "Catches", "False alarms", "Misses", "Left alone", *[f"Value {w.per}"] * priced)
    notes = (
        policies.tallies_note(w),
        f"{w.money_note} Costs are negative." if priced else "",
        "These counts can flatter a policy that was tuned on them."
        if judgement.proposed.cross_fitted
        else "",
        policies.star_note(w, rows),
    )
    return Table("counts", header, tuple(rows), 0, note=" ".join(filter(None, notes)) or None)


def sensitivity(r: ApprovalResults, w: Wording) -> Section | None:
    found = r.judgement
    if found is None or found.gain is None or found.against is None:
        return None
    beats = found.options[found.against].policy if found.gain.value > 0 else None
    single = not isinstance(found.policy, PerCase)
    varied = Varied(
        found.sensitivity,
        beats,
        noun="policy",
        has_threshold=single,
        outlook=found.outlook,
    )
    return sensitivity_of(varied, w)
