"""What page one's decision rests on."""

from collections.abc import Sequence

from reportgen.analysis.core.policy import Blanket
from reportgen.analysis.gates import judge, measure_of
from reportgen.analysis.memo.results import MemoResults
from reportgen.document.blocks import Block, Bullets, Heading
from reportgen.sections import policies
from reportgen.sections.changes import left_out
from reportgen.sections.data import how_read
from reportgen.sections.memo.actions import overflow
from reportgen.sections.memo.over_time import recent_loss
from reportgen.sections.memo.presets.words import unseen_applicants
from reportgen.sections.named_assumptions import payoffs_in_full, spend_sentence
from reportgen.sections.sensitivity import firmness
from reportgen.sections.wording import Wording, capital

# A result is called fragile when this few cases could undo it, or earn half of it.
_FEW_CASES, _FEW_AMOUNTS = 10, 20
# An interval is worth a sentence when its ends are this far apart: as a ratio, and as a difference.
_LOOSE_WORKLOAD, _LOOSE_HIT_RATE = 1.5, 0.2


def risks(r: MemoResults, w: Wording) -> list[str]:
    """What could make the advice wrong, the most pressing first."""
    pressing, ordinary = (_constraint(r, w), _few_cases(r, w)), (firmness(r, w), _thin_workload(r, w))
    found = (*pressing, *ordinary) if _is_at_risk(r) else (*pressing[1:], *ordinary, pressing[0])
    return [each for each in (recent_loss(r, w), *found, _overflow(r, w), overflow(r, w)) if each]


def _is_at_risk(r: MemoResults) -> bool:
    """Whether a constraint could be missed on new cases."""
    chosen = r.options.get("recommended")
    if chosen is None or isinstance(chosen.policy, Blanket) or r.limits.confidence is not None:
        return False
    return any(
        judge(name, limit, getattr(r.effect, measure_of(name))).status != "pass"
        for name, limit in r.limits.constraints.items()
    )


def rests_on(r: MemoResults, w: Wording, other_risks: Sequence[str]) -> tuple[Block, ...]:
    payoff = payoffs_in_full(w)
    stated = ", as you stated" if w.settings.base_rate is not None else ""
    rate = w.numbers.percent(r.data.base_rate)
    alike = f"future {w.cases} resemble these, where {rate} {w.are_positive}{stated}."
    if r.against == "default" and r.verdict == "change":
        alike = f"you use the default of {w.numbers.exact(0.5)} now, and {alike}"
    if w.settings.payoff and not w.numbers.currency:
        payoff += " Points are your own relative values."
    items = (
        payoff,
        spend_sentence(r.outlook, w),
        *other_risks,
        capital(alike),
        unseen_applicants(r, w),
        left_out(r.over_time, w),
        how_read(r.data.origin, w),
    )
    needs = f"future {w.cases} resemble these" + " and the stated figures are right" * bool(w.settings.payoff)
    return Heading("What this rests on", f"These results hold while {needs}"), Bullets(
        tuple(each for each in items if each)
    )


def _constraint(r: MemoResults, w: Wording) -> str | None:
    """Whether each constraint will hold on new cases, and what they cost."""
    chosen = r.options.get("recommended")
    if chosen is None or not r.limits.constrained:
        return None
    seen, effect, percent = chosen.unweighted or chosen.counts, r.effect, w.numbers.percent
    passes = f"{w.passing[0]}s" if w.passing else "leaves alone"
    figures = {
        "min_recall": (
            "sensitivity" if w.settings.preset == "screening" else "share caught",
            effect.recall,
            f"{w.numbers.count(seen.tp + seen.fn)} {w.positives}",
        ),
        "min_precision": (
            "hit rate",
            effect.precision,
            f"{w.numbers.count(seen.tp + seen.fp)} flagged {w.cases}",
        ),
        "max_false_alarm_rate": (
            "rate of false alarms",
            effect.false_alarm_rate,
            f"{w.numbers.count(seen.fp + seen.tn)} negative {w.cases}",
        ),
        "max_bad_rate": (
            w.bad_rate,
            effect.bad_rate,
            f"the {w.numbers.count(seen.fn + seen.tn)} {w.cases} that it {passes}",
        ),
    }
    sentences = []
    for setting, (name, estimate, basis) in figures.items():
        limit = getattr(r.limits, setting)
        if limit is None or estimate is None or isinstance(chosen.policy, Blanket) or r.limits.confidence:
            continue
        if judge(setting, limit, estimate).status != "pass":
            sentences.append(
                f"Its {name} rests on {basis}, and could be {percent(estimate.low)} to "
                f"{percent(estimate.high)} on new ones."
            )
            near = abs(estimate.value - limit) < (estimate.high - estimate.low) / 8
            sentences += ["A limit that is only just met here is missed about half the time."] * near
    risk = "The limit may be missed" if sentences else f"If new {w.cases} differ, the limit may be missed"
    subject = "The policy" if isinstance(chosen.policy, Blanket) else f"{risk}: the policy"
    sentences.insert(0, f"{subject} must {policies.constraints(w)}.")
    if r.limits.confidence is not None:
        sure = percent(r.limits.confidence.level)
        sentences.append(
            f"It leaves a margin, so that on {w.cases} like these the limit holds with {sure} confidence."
        )
    if r.decision is not None and (cost := r.decision.constraint_cost) is not None:
        binds = cost.value > 0 and r.options["unconstrained"].policy != chosen.policy
        sentences.append(
            f"The constraint costs {f'about {w.worth(cost.value)}' if binds else 'nothing here'}."
        )
    return " ".join(sentences)


def _thin_workload(r: MemoResults, w: Wording) -> str | None:
    """Where a few rows stand for much of the workload, its size and its hit rate are far from sure."""
    chosen, share, hits = r.options.get("recommended"), r.effect.flagged_share, r.effect.precision
    if chosen is None or isinstance(chosen.policy, Blanket) or share is None or hits is None:
        return None
    if share.high < _LOOSE_WORKLOAD * share.low and hits.high - hits.low < _LOOSE_HIT_RATE:
        return None
    seen, percent = chosen.unweighted or chosen.counts, w.numbers.percent
    work = f"{percent(share.low)} to {percent(share.high)} of {w.cases}"
    if w.period:
        work = f"{w.workload(share.low)} to {w.workload(share.high)} {w.per}"
    basis = (
        f"The workload rests on the {w.counted(seen.tp + seen.fp)} that the policy flags in this data, "
        f"{w.numbers.count(seen.fp)} of them wrongly."
    )
    # A constraint on the hit rate has a sentence of its own.
    also = "" if r.limits.min_precision else f", and the hit rate {percent(hits.low)} to {percent(hits.high)}"
    return f"{basis} It could be {work}{also} ({w.level} interval)."


def _few_cases(r: MemoResults, w: Wording) -> str | None:
    decision = r.decision
    if decision is None:
        return None
    if decision.reason != "too_little" and decision.lead is not None and decision.rival is not None:
        rival, few = r.options[decision.rival].policy.noun(w), decision.cases_to_erase_lead
        if few is not None and (few <= _FEW_CASES or decision.lead.low <= 0):
            return (
                f"The lead over {rival} is thin: {w.counted(few)} turning out the other way would erase it."
            )
        if decision.lead.value <= 0:
            return f"This data does not show that the {w.no_model} beats {rival}."
    if decision.reason != "gain":
        return None
    if decision.cases_for_half is not None and decision.cases_for_half <= _FEW_AMOUNTS:
        return (
            f"A few large amounts carry the result: half of the {w.saving} comes from "
            f"{w.counted(decision.cases_for_half)}."
        )
    if decision.cases_to_erase_gain is not None and decision.cases_to_erase_gain <= _FEW_CASES:
        return (
            f"The {w.saving} rests on few {w.cases}: {w.numbers.count(decision.cases_to_erase_gain)} "
            "turning out the other way would erase it."
        )
    return None


def _overflow(r: MemoResults, w: Wording) -> str | None:
    if r.overflow is None or r.overflow.chance < 0.01:
        return None
    period = w.settings.period or "period"
    first = (
        "most at stake"
        if "recommended" in r.options and r.options["recommended"].policy.amounts
        else "strongest scores"
    )
    return (
        f"The workload fits {policies.room(w)} on average. About "
        f"{w.numbers.percent(r.overflow.chance)} of {period}s will run over. In those, take the "
        f"{w.cases} with the {first} first."
    )
