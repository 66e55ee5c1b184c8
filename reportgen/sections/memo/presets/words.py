"""A preset's headline, and its sentences in page one's opening."""

from reportgen.analysis.core.policy import FLAG_NONE, Policy, Threshold
from reportgen.analysis.memo.classes import ClassErrors
from reportgen.analysis.memo.presets import SwapGroup, SwapSet, Told
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.tuning.verdict import UNRANKED
from reportgen.sections import policies
from reportgen.sections.presets import job_effect
from reportgen.sections.wording import Wording, capital


def preset_headline(r: MemoResults, w: Wording) -> str | None:
    """None where the verdict matters more than the job's figures, and the usual headline says it."""
    if r.preset is None or r.preset.subject is None or r.actions is not None:
        return None
    subject, decision = r.preset.subject, r.decision
    policy = subject.option.policy
    if w.settings.automates and (decision.reason if decision else r.doubt) in ("no_lead", *UNRANKED):
        return _without_a_threshold(r, w, policy)
    if "approved_only" in r.oddities and policy == FLAG_NONE:
        # "Approve every application" would take in the declined, of whom nothing is known.
        return f"Decline no more {w.cases} than today: this data does not show that more would pay"
    if r.doubt is not None or not isinstance(policy, Threshold) or subject.option.expected.bad_rate is None:
        return None
    if decision is None:
        return _aim(r, subject, w)
    if decision.reason not in ("gain", "complying"):
        return None
    aim, gain, reference = _aim(r, subject, w), decision.gain.value, r.options[r.against].policy
    against = policies.option_noun(w, r.against, reference)
    if gain < 0:
        return f"{aim}. Meeting your limits means {w.giving_up(decision.gain)} against {against}"
    if r.preset.name == "screening" and not w.numbers.currency:
        return aim
    over = "" if reference == FLAG_NONE and not w.passing else f" over {against}"
    return f"{aim}. That {w.save}s about {w.worth(gain)}{over}"


def _without_a_threshold(r: MemoResults, w: Wording, policy: Policy) -> str:
    """The model still gives the answers, so it is only its confidence that is of no use."""
    reason = r.decision.reason if r.decision else r.doubt
    finding = {
        "no_lead": "At these stakes no threshold on the confidence pays",
        "no_ranking": "The confidence does not tell right answers from wrong ones",
    }.get(str(reason), "There is too little data to tell whether confident answers are safer")
    return f"{finding}: the best course for now is to {policy.instruction(w)}" if r.decision else finding


def _aim(r: MemoResults, subject: Told, w: Wording) -> str:
    """What to do and what it gives. Where nothing is advised, it is put as a fact and not as a command."""
    policy, figures, percent = subject.option.policy, subject.figures, w.numbers.percent
    do, advised = policy.instruction(w), "recommended" in r.options
    if w.passing and policy.column:
        side = f"{'below' if policy.direction == 'high' else 'above'} {policies.threshold(w, policy)}"
        on = f" on {w.score(policy.column)}" if w.names_scores else ""
        do = f"{w.passing[0]} {w.cases} that score {side}{on}"
        if w.settings.automates:
            share = percent(figures["automated_share"])
            whom = f"nearly all {w.cases}, those" if ">" in share else f"the {share} of {w.cases}"
            do = f"automate {whom} with a confidence {side}"

    def rate(name: str) -> str:
        return f"{'an' if name[0] in 'ae' else 'a'} {name.replace('_', ' ')} of {percent(figures[name])}"

    match w.settings.preset:
        case "lending" if "approved_only" in r.oddities:
            do = f"also {policy.instruction(w)}"
            result = f"keep {percent(figures['approval_rate'])} of today’s loans at {rate('bad_rate')}"
        case "lending" | "screening":
            names = ("approval_rate", "bad_rate") if w.passing else ("sensitivity", "specificity")
            rates = " and ".join(map(rate, names))
            return f"{capital(do)}, for {rates}" if advised else f"If you {do}, you get {rates}"
        case "automation":
            errors = rate("error_rate")
            return f"{capital(do)}, at {errors}" if advised else f"If you {do}, they have {errors}"
        case "fraud":
            result = f"catch {percent(figures['frauds_caught'])} of the fraud"
            if figures["share_of_losses_stopped"] is not None:
                result = f"stop {percent(figures['share_of_losses_stopped'])} of fraud losses"
        case _:
            result = f"reach {percent(subject.option.expected.recall)} of {w.positives}"
            if figures["saved_share"] is not None:
                result = f"keep about {w.workload(figures['saved_share'])} {w.per}"
    return f"{capital(do)}, to {result}" if advised else f"If you {do}, you {result}"


def own_opening(r: MemoResults, w: Wording) -> list[str] | None:
    """Where the usual opening would not fit: with neither costs nor limits, or a confidence of no use."""
    if w.settings.automates and r.decision is not None and r.decision.reason in ("no_lead", "no_ranking"):
        best = r.options["recommended"].policy.noun(w)
        return [
            f"In all, {w.percent(r.data.base_rate)} of the answers are wrong. On {w.cases} that it was not "
            f"tuned on, automating only the most confident did no better than {best}."
        ]
    if r.preset is None or r.preset.subject is None or "recommended" in r.options or r.doubt is not None:
        return None
    option, settings = r.preset.subject.option, w.settings
    counts, percent = option.counts, w.numbers.percent
    effect = job_effect(w, counts, r.oddities) or (
        f"you {w.action} {percent(counts.flagged_share)} of {w.cases} and catch {percent(counts.recall)} of "
        f"{w.positives}"
    )
    why = "This threshold is an example."
    if settings.audit:
        why = "This is the workload that you asked about."
    elif settings.target_recall:
        why = (
            f"That only just reaches your target, so on new {w.cases} it will fall short about half the time."
        )
    elif "current" in r.options:
        why = "This is the threshold in use today."
    return [f"At {option.policy.noun(w)} {effect}.", why]


def unseen_applicants(r: MemoResults, w: Wording) -> str | None:
    """For a lender whose data does not show whether it holds the declined."""
    if w.settings.preset != "lending" or "approved_only" in r.oddities or "current" in r.options:
        return None
    return (
        f"If this data holds only approved loans, the rates are of those alone, and say nothing of the "
        f"{w.cases} that you decline today."
    )


def findings(r: MemoResults, w: Wording) -> list[str]:
    """What only this kind of job asks: the swap set, or the classes that go wrong."""
    if r.preset is None:
        return []
    swaps, classes = r.preset.swap_set, r.preset.classes
    found = (swaps and swap_sentence(swaps, w), classes and classes_sentences(classes, w))
    return [each for each in found if each]


def swap_sentence(swaps: SwapSet, w: Wording) -> str | None:
    def moved(group: SwapGroup, how: str) -> str:
        if group.bad_rate is None:
            return f"none is newly {how}"
        share, bad = w.percent(group.share), w.percent(group.bad_rate.value)
        return f"{share} of {w.cases} are newly {how}, with a bad rate of {bad}"

    clauses = [moved(swaps.newly_approved, "approved"), moved(swaps.newly_declined, "declined")]
    if swaps.newly_approved.bad_rate is None:
        if swaps.newly_declined.bad_rate is None:
            return None
        clauses.reverse()
    return f"Against today’s policy, {', and '.join(clauses)}."


def classes_sentences(classes: ClassErrors, w: Wording) -> str | None:
    commonest = _commonest_mistake(classes, w)
    over = next((each for each in classes.answers if each.over_limit), None)
    if over is None or over.error_rate is None:
        return commonest
    return (
        f"{commonest} The limit is for all classes together: {w.percent(over.error_rate.value)} of the "
        f"automated answers of {policies.quoted(over.name)} are wrong."
    )


def _commonest_mistake(classes: ClassErrors, w: Wording) -> str | None:
    if not classes.mix_ups:
        return None
    first, count = classes.mix_ups[0], w.numbers.count
    taken = f"{policies.quoted(first.actual)} taken for {policies.quoted(first.predicted)}"
    if len(classes.mix_ups) == 1:
        return f"Every automated error in this data is {taken}."
    if first.errors < 2 and first.share == classes.mix_ups[1].share:
        return f"No two of the {count(classes.errors)} automated errors in this data are alike."
    tied = abs(first.share - classes.mix_ups[1].share) < 1e-9
    return (
        f"{'One of the commonest mistakes' if tied else 'The commonest mistake'} is {taken}: "
        f"{count(first.errors)} of the {count(classes.errors)} automated errors in this data."
    )
