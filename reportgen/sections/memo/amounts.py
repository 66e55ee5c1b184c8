"""Amounts at stake: the per-case rule against one threshold, and the share of value caught."""

from reportgen.analysis.core.policy import PerCase, Threshold
from reportgen.analysis.memo.decision import Decision
from reportgen.analysis.memo.results import MemoResults
from reportgen.document.blocks import Block, Paragraph, Section, Table
from reportgen.sections import policies
from reportgen.sections.wording import Wording, capital


def _amount(w: Wording, amount: float) -> str:
    return w.numbers.short_money(amount)


def rule_in_brief(decision: Decision, w: Wording) -> str:
    """For page one, by the ends of the look-up table."""
    rungs = [each for each in decision.ladder if each.score is not None]
    if len(rungs) < 2:
        return f"The rule weighs each {w.case}’s {w.chance} against its {policies.amounts(w)}."
    first, last = ((_amount(w, each.amount), w.numbers.number(each.score)) for each in (rungs[0], rungs[-1]))
    amount = policies.amounts(w)
    return (
        f"{capital(w.action)} from a score of about {first[1]} if the {w.case}’s {amount} is {first[0]}, and "
        f"from about {last[1]} if it is {last[0]}."
    )


def simpler_choice(r: MemoResults, w: Wording) -> list[str]:
    """For page one, where a per-case rule is advised but is not shown to repay its trouble."""
    lead, simple = r.decision and r.decision.per_case_gain, r.options.get("one_threshold")
    if not lead or lead.low > 0 or simple is None or not isinstance(simple.policy, Threshold):
        return []
    return [
        f"If the rule is hard to run, one threshold of {policies.threshold(w, simple.policy)} may do as well."
    ]


def amounts(r: MemoResults, w: Wording) -> Section | None:
    decision = r.decision
    if not r.data.mean_amounts or decision is None:
        return None
    # Where both stakes grow in step, amounts change what the advice is worth, but not the advice.
    if r.formula_threshold is not None and decision.per_case_gain is None:
        return None
    percent, counts = w.numbers.percent, r.options["recommended"].expected
    heading = (
        f"The advice catches {percent(counts.recall)} of {w.positives} and {percent(counts.value_recall)} of "
        "their value"
    )
    sentences = []
    if r.data.amounts_follow_outcome:
        sentences.append(
            f"{capital(policies.amounts(w))} is zero for nearly all {w.cases} of one outcome, so it "
            "seems to be known only afterwards. It is used to value the results, but not to choose "
            f"{w.cases}."
        )
    if decision.per_case_gain is not None and isinstance(rule := r.options["per_case"].policy, PerCase):
        bar, gain = rule.least_gain, decision.per_case_gain
        when = (
            f"exceeds {w.numbers.exact_money(bar)}, the bar that fits your limits" if bar else "is above zero"
        )
        sentences.append(
            "The per-case rule weighs what a catch would bring against what a false alarm would cost, by "
            f"the {w.chance}, and acts when the balance {when}."
        )
        sentences += [policies.budget_markup(w, rule.budgeted)] if rule.budgeted else []
        sentences += [
            "It needs the amount to be known before the decision.",
            f"Against one threshold it {w.effect(gain)}.",
        ]
        if r.options["recommended"].policy == rule and gain.low <= 0:
            sentences.append(
                f"It is advised because it led on {w.cases} that it was not tuned on. The figure here also "
                "allows for the luck in picking the leader."
            )
    if decision.cases_for_half is not None:
        sentences.append(
            f"Half of the {w.saving} comes from {w.counted(decision.cases_for_half)} in this data."
        )
    blocks: list[Block] = [Paragraph(" ".join(sentences))] if sentences else []
    if decision.ladder:
        scores = ("never" if each.score is None else w.numbers.number(each.score) for each in decision.ladder)
        header = (capital(policies.amounts(w)), *(_amount(w, each.amount) for each in decision.ladder))
        blocks.append(Table("ladder", header, ((f"Score to {w.action} at, about", *scores),)))
    return Section("amounts", heading, (*blocks, _comparison(r, decision, w)))


def _comparison(r: MemoResults, decision: Decision, w: Wording) -> Table:
    keys = ["per_case", "one_threshold"] if decision.per_case_gain else ["recommended"]
    chosen, percent = r.options["recommended"].policy, w.numbers.percent
    if all(r.options[key].policy != r.options[decision.against].policy for key in keys):
        keys.append(decision.against)
    rows = []
    for key in keys:
        counts = r.options[key].expected
        label = policies.starred(
            policies.labelled(w, key, r.options[key].policy), r.options[key].within_limits
        )
        shares = (percent(counts.recall), percent(counts.value_recall))
        rows.append((label, w.workload(counts.flagged_share), *shares, w.total(counts.payoff_per_case)))
    header = ("Policy", f"To {w.action}", "Caught", "Value caught", f"Total {w.total_name}")
    highlight = next((index for index, key in enumerate(keys) if r.options[key].policy == chosen), None)
    note = f"For {w.batch}. {policies.star_note(w, rows)}"
    return Table("amounts", header, tuple(rows), highlight, note=note.strip())
