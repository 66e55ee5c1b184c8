"""Where the threshold comes from: the payoffs or, without them, the trade between the two errors."""

import math
from dataclasses import replace

from reportgen.analysis.core.policy import Blanket, Threshold
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.tuning.verdict import UNRANKED
from reportgen.document.blocks import Paragraph, Section, Table
from reportgen.sections import policies
from reportgen.sections.memo.options_table import first_label
from reportgen.sections.policies import trade
from reportgen.sections.wording import Wording, capital


def _formula_falls_short(r: MemoResults) -> bool:
    """Whether the advice is far from the formula for no limit's sake, and earns more on this data."""
    formula, decision = r.options.get("formula"), r.decision
    if formula is None or decision is None or not formula.within_limits:
        return False
    chosen, near, threshold = r.options["recommended"], decision.near_best, formula.policy.threshold
    is_far = near is not None and threshold is not None and not near.low <= threshold <= near.high
    earns_more = (chosen.counts.payoff_per_case or 0.0) > (formula.counts.payoff_per_case or 0.0)
    return earns_more and (is_far or isinstance(chosen.policy, Blanket))


def _if_sound(r: MemoResults, w: Wording, use: str) -> str:
    if not _formula_falls_short(r):
        return f"So the scores are about right there, and you can trust {use}."
    amounts = f", whatever the {policies.amounts(w)}" if r.data.mean_amounts else ""
    return (
        "So the scores are about right there. Yet on this data the formula does worse than the advice: it "
        f"needs true chances at every score{amounts}, and not only near its threshold."
    )


def calibration_sentence(r: MemoResults, w: Wording) -> str:
    found, numbers = r.calibration, w.numbers
    if found is None:
        return (
            "These scores are not probabilities, so the chance at each score is estimated from the outcomes."
        )
    use = "the formula" if r.formula_threshold is not None else "them as chances"
    conclusion = {
        "sound": _if_sound(r, w, use),
        "overstates": f"So the scores overstate the chance there, and you cannot trust {use}.",
        "understates": f"So the scores understate the chance there, and you cannot trust {use}.",
        "unknown": f"That is too little evidence to say whether you can trust {use}.",
    }[found.finding]
    seen, percent = found.observed, numbers.percent
    return (
        f"Of the {w.counted(found.cases)} that score {numbers.exact(found.low_score)} to "
        f"{numbers.exact(found.high_score)}, the model expects {percent(found.predicted)} to be positive, "
        f"and {percent(seen.value)} were ({w.level} interval {percent(seen.low)} to {percent(seen.high)}). "
        f"{conclusion}"
    )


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
            f"{rule} Your limits rule that out, so the advice differs.",
        )
    if _formula_falls_short(r):
        return f"If the scores were true chances, it would pay {heading}", rule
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
        if key not in r.options or (r.options[key].policy in listed and key.startswith(("flag", "default"))):
            continue
        policy, counts = r.options[key].policy, r.options[key].counts
        listed.add(policy)
        if key == "formula" and isinstance(policy, Threshold) and r.formula_shortened is not None:
            policy = replace(policy, threshold=r.formula_shortened)
        label = policies.labelled(w, key, policy, first_label(r) if key == "recommended" else None)
        tallies = policies.tallies(w, r.options[key])
        per_case = numbers.short_money(w.total_sign * (counts.payoff_per_case or 0.0))
        rows.append(
            (
                policies.starred(label, r.options[key].within_limits),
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
        f"These are plain counts, which flatter a policy that was tuned on them. The figures given with the "
        f"advice allow for that, so quote those for new {w.cases}."
    )


def trades(r: MemoResults, w: Wording) -> Section | None:
    if not r.trades:
        return None
    percent, audit = w.numbers.percent, r.main_audit
    views = [
        (
            policies.starred(capital(trade(w, each.false_alarms_per_miss)), each.within_limits),
            each.policy,
            each.counts,
        )
        for each in r.trades
    ]
    for key, label in (("current", "Today’s threshold"), ("default", "The default, for comparison")):
        if (option := r.options.get(key)) and all(option.policy != policy for _, policy, _ in views):
            views.append((policies.starred(label, option.within_limits), option.policy, option.counts))
    rows = tuple(
        (
            view,
            policy.name(w),
            w.workload(counts.flagged_share),
            percent(counts.recall),
            percent(counts.precision),
        )
        for view, policy, counts in views
    )
    header = ("If you hold that", "The best policy is", f"To {w.action}", "Caught", "Hit rate")
    intro = (
        "You need no money figures to choose: find the trade that you would accept. "
        f"Stopping at the top {percent(audit.share)} is right if {trade(w, audit.implied_trade)}."
    )
    note = f"Workloads are for {w.batch}. {policies.star_note(w, rows)}"
    table = Table("trades", header, rows, text_columns=2, note=note.strip())
    blocks = (Paragraph(intro), table, Paragraph(calibration_sentence(r, w)))
    return Section("trades", "Every threshold trades misses against false alarms", blocks)
