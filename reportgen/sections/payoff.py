"""How the threshold was chosen, and the plain counts behind page one."""

import math
from dataclasses import replace

from reportgen.analysis.memo_results import MemoResults
from reportgen.analysis.verdict import UNRANKED
from reportgen.document.blocks import Paragraph, Section, Table
from reportgen.sections import policies
from reportgen.sections.calibration import calibration_sentence
from reportgen.sections.options_table import first_label
from reportgen.sections.wording import Wording, capital

_ORDER = (
    "recommended",
    "current",
    "baseline",
    "default",
    "formula",
    "best_in_sample",
    "flag_none",
    "flag_all",
)


def payoff(r: MemoResults, w: Wording) -> Section | None:
    if w.settings.payoff is None:
        return None
    heading, rule = _rule(r, w)
    paragraphs = (f"{rule} {calibration_sentence(r, w)}", _choice(r, w))
    return Section("payoff", heading, (*(Paragraph(each) for each in paragraphs if each), counts_table(r, w)))


def _rule(r: MemoResults, w: Wording) -> tuple[str, str]:
    """A heading, and the reasoning behind it."""
    formula, numbers = r.formula_threshold, w.numbers
    if formula is None:
        heading = f"The stakes depend on each {w.case}’s {policies.amounts(w)}"
        return heading, f"So no single {w.chance} marks where acting starts to pay."
    if formula == 0:
        return "At these stakes acting costs nothing extra", "A false alarm is free."
    if formula == 1:
        return "At these stakes a catch earns nothing", "A catch is worth no more than a miss."
    bar = numbers.one_in(formula) if formula < 0.3 else numbers.percent(formula)
    heading, rule = f"to {w.action} once the {w.chance} reaches {bar}", policies.stakes_sentence(w)
    if r.formula_shortened is not None:
        rule += (
            " If scores are true chances, that gives the formula threshold, "
            f"{numbers.exact(r.formula_shortened)}."
        )
    if r.decision is not None and (
        r.decision.more_capacity or not r.options.get("formula", r.options["recommended"]).within_limits
    ):
        return (
            f"Without your limits, it would pay {heading}",
            f"{rule} Your limits rule that out, so page one’s advice differs.",
        )
    return f"It pays {heading}", rule


def _choice(r: MemoResults, w: Wording) -> str:
    if r.decision is None or r.options["recommended"].policy.column is None:
        return ""
    sentences = []
    if r.decision.reason not in UNRANKED:
        sentences.append(
            "The advice follows the trend of the outcomes across scores. The best cut in hindsight also "
            f"fits the luck of these {w.cases}, so it would not do as well again."
        )
    near = r.decision.near_best
    if near is not None and near.low < near.high:
        ends = f"{w.numbers.exact(near.low)} to {w.numbers.exact(near.high)}"
        sentences.append(
            f"By that trend, any threshold from {ends} is within {w.worth(near.loss)} of the best."
        )
    return " ".join(sentences)


def counts_table(r: MemoResults, w: Wording) -> Table:
    rows, numbers, listed = [], w.numbers, set()
    for key in _ORDER:
        if key not in r.options or (r.options[key].policy in listed and key.startswith("flag")):
            continue
        policy, counts = r.options[key].policy, r.options[key].counts
        listed.add(policy)
        if key == "formula":
            policy = replace(policy, threshold=r.formula_shortened)
        label = policies.labelled(w, key, policy, first_label(r) if key == "recommended" else None)
        tallies = policies.tallies(w, r.options[key])
        per_case = numbers.short_money(w.total_sign * (counts.payoff_per_case or 0.0))
        rows.append(
            (
                policies.starred(label, r.options[key]),
                *tallies,
                per_case,
                w.total(counts.payoff_per_case),
            )
        )
    money = (f"{capital(w.total_name)} per {w.case}", capital(w.per))
    header = (f"In all {w.counted(r.data.rows)}", "Catches", "False alarms", "Misses", "Left alone", *money)
    notes = [
        _against_page_one(r, w),
        policies.tallies_note(w),
        policies.star_note(w, rows),
    ]
    return Table("counts", header, tuple(rows), 0 if r.decision else None, note=" ".join(filter(None, notes)))


def _against_page_one(r: MemoResults, w: Wording) -> str:
    chosen = r.options.get("recommended")
    # Summed in two ways, equal payoffs differ in their last digits.
    if chosen is None or math.isclose(
        chosen.expected.payoff_per_case or 0.0, chosen.counts.payoff_per_case or 0.0, abs_tol=1e-9
    ):
        return "These are plain counts on this data."
    return (
        f"These are plain counts, which flatter a policy that was tuned on them. Page one allows for that, "
        f"so quote it for new {w.cases}."
    )
