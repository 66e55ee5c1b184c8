"""The decision in one sentence."""

from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import FLAG_NONE, Cut, Policy, Threshold
from reportgen.analysis.memo.decision import Decision
from reportgen.analysis.memo.results import MemoResults
from reportgen.sections import policies
from reportgen.sections.memo.actions import action_headline
from reportgen.sections.memo.over_time import hangs_on_late_outcomes
from reportgen.sections.memo.presets.words import preset_headline
from reportgen.sections.wording import Wording, capital


def headline(r: MemoResults, w: Wording) -> str:
    if r.doubt == "unreachable":
        return no_threshold_can(w, policies.room(w) if w.settings.capacity or w.settings.budget else None)
    own = action_headline(r, w) or preset_headline(r, w)
    text = own or (_with_payoff(r, r.decision, w) if r.decision else _without_payoff(r, w))
    return text + ", but only if the latest outcomes are just late" * hangs_on_late_outcomes(r)


def no_threshold_can(w: Wording, capacity: str | None) -> str:
    # A threshold that catches nothing can meet every constraint but one on the recall.
    goal = policies.constraints(w) + (
        ""
        if w.settings.min_recall or w.settings.max_bad_rate is not None
        else f" and still catch any {w.positives}"
    )
    can = f"is {w.percent(w.settings.confidence)} sure to" if w.settings.confidence else "can"
    return f"No threshold {can} {goal}" + (f" within {capacity}" if capacity else "")


def _with_payoff(r: MemoResults, decision: Decision, w: Wording) -> str:
    policy, reference = r.options["recommended"].policy, r.options[r.against].policy
    gain, do = decision.gain, policy.instruction(w)
    against = policies.option_noun(w, r.against, reference)
    # "Lower the threshold from 0.5" names the reference, and doing nothing goes without saying.
    implied = reference == FLAG_NONE or (_is_a_move(policy, reference) and len(w.settings.score) == 1)
    match decision.reason:
        case "gain" | "unproven":
            joint = ", and" if not isinstance(policy, Cut) else " to"
            over = "" if implied else f" over {against}"
            return f"{_change(w, policy, reference)}{joint} {w.save} about {w.worth(gain.value)}{over}"
        case "complying":
            cost = f", {w.giving_up(gain)}" + ("" if implied else f" against {against}")
            goal = (
                "meet the constraint"
                if r.options[r.against].within_capacity
                else f"stay within {policies.room_name(w)}"
            )
            if not isinstance(policy, Cut):
                return f"To {goal}, {do}{cost * (gain.value < 0)}"
            return f"{_change(w, policy, reference)} to {goal}{cost * (gain.value < 0)}"
        case "negligible":
            stay = capital(do)
            if isinstance(policy, Threshold):
                stay = f"Keep the threshold at {policies.threshold(w, policy)}"
            if gain.high <= 0:
                other = "no other" if isinstance(policy, Threshold) else "no threshold"
                return f"{stay}: {other} does better{' within your limits' * (r.limits != Limits())}"
            return f"{stay}: a change would {w.save} at most {w.worth(gain.high)}"
        case "unclear" if decision.subject == "recommended":
            subject = policy.noun(w)
            subject = (
                f"a threshold of {subject}" if isinstance(policy, Threshold) and not r.contest else subject
            )
            subject = f"using {subject}" if isinstance(policy, Threshold) and r.contest else subject
            if gain.value <= 0:
                return f"{capital(subject)} is the best estimate, but the data is too thin to show a gain"
            return (
                f"{capital(subject)} may {w.save} about {w.worth(gain.value)} over {against}, but the data "
                "is too thin to be sure"
            )
        case "unclear":
            stay = f"Stay at {policy.noun(w)}" if policy.column else capital(do)
            return f"{stay} for now: the data is too thin to show anything better"
        case "no_lead":
            return f"Skip the model, which does not pay at these stakes: the best course is to {do}"
        case "no_ranking":
            return f"Skip the model, which is no better than chance: the best course is to {do}"
    return f"Too little data to tell whether the model helps: for now, {do}"


def _is_a_move(policy: Policy, reference: Policy) -> bool:
    return isinstance(policy, Threshold) and isinstance(reference, Threshold)


def _change(w: Wording, policy: Policy, reference: Policy) -> str:
    if policy.threshold is None or reference.threshold is None or not _is_a_move(policy, reference):
        return capital(policy.instruction(w))
    new = policies.threshold(w, policy)
    if policy.column != reference.column:
        return f"Switch to {w.cited(str(policy.column))} with a threshold of {new}"
    if len(w.settings.score) > 1:
        return f"Use {w.cited(str(policy.column))} with a threshold of {new}"
    verb = "Lower" if policy.threshold < reference.threshold else "Raise"
    return f"{verb} the threshold from {policies.threshold(w, reference)} to {new}"


def _without_payoff(r: MemoResults, w: Wording) -> str:
    percent = w.numbers.percent
    if r.doubt == "too_little":
        return f"Too little data to tell whether the model beats picking {w.cases} at random"
    if r.doubt == "no_ranking":
        return f"The model does no better than picking {w.cases} at random"
    if option := r.options.get("recommended"):
        do = capital(option.policy.instruction(w))
        if not r.limits.constrained and isinstance(option.policy, Threshold):
            do += f", the top {percent(option.counts.flagged_share)},"
        hits = f", at a hit rate of {percent(option.counts.precision)}" if r.limits.min_precision else ""
        return f"{do} to catch {percent(option.counts.recall)} of {w.positives}{hits}"
    if w.settings.target_recall and not w.settings.audit:
        target = next(each for each in r.recall_targets if each.recall == w.settings.target_recall[0])
        most = "all" if target.recall == 1 else f"{percent(target.recall)} of"
        return f"To catch {most} {w.positives}, {w.action} the top {percent(target.share)} of {w.cases}"
    audit = r.main_audit
    top = f"the top {percent(audit.share)} of {w.cases}"
    if not w.settings.audit:
        return f"{capital(top)} holds {percent(audit.recall)} of {w.positives}"
    return f"{capital(w.action)} {top} to catch {percent(audit.recall)} of {w.positives}"
