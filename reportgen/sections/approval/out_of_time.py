"""The earlier data beside the later, and the drift between them."""

from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.evaluation import Effect
from reportgen.analysis.facts import DataFacts
from reportgen.analysis.stats.drift import SMALL_SHIFT, Drift
from reportgen.document.blocks import Block, Paragraph, Section, Table
from reportgen.document.charts import Axis, Bars, Chart, Panel
from reportgen.sections.approval.phrases import decimals, p_value
from reportgen.sections.approval.policy import effect_rows
from reportgen.sections.wording import Wording, capital


def out_of_time(r: ApprovalResults, w: Wording) -> Section | None:
    earlier = r.earlier
    if earlier is None:
        return None
    before = _facts(earlier.data, w) | {"AUC": decimals(w, earlier.auc)}
    after = _facts(r.data, w) | {"AUC": decimals(w, r.discrimination.auc)}
    note = f"Brackets hold {w.level} intervals."
    if earlier.effect is not None and r.judgement is not None:
        before |= effect_rows(earlier.effect, w) | _value(earlier.effect, earlier.data, w)
        after |= effect_rows(r.judgement.effect, w) | _value(r.judgement.effect, r.data, w)
        if earlier.effect.payoff_per_case is not None:
            note += f" The last row also follows the number of {w.cases} on each side."
    note += f" The earlier AUC less the later is {decimals(w, r.auc_drop)}."
    if r.choice is not None and r.choice.tuned:
        note += " The earlier results of a policy that was tuned there are cross-fitted."
    if w.settings.base_rate is not None:
        note += " Both sides are reweighted to the stated base rate, which hides any change in it."
    rows = tuple((name.partition(":")[0], before[name], after[name]) for name in before)
    blocks: list[Block] = [Table("out_of_time", ("Figure", "Earlier", "Later"), rows, note=note)]
    drift, fixed = earlier.drift, w.numbers.fixed
    if drift is None:
        return Section(
            "out_of_time", "The earlier scores are all the same, so drift is not defined", (*blocks,)
        )
    chance = p_value(w, drift.p_value)
    text = (
        f"The population stability index (PSI) is {decimals(w, drift.psi)}, on {len(drift.reference.shares)} "
        f"bins frozen on the earlier data. At these sizes, sampling alone would give about "
        f"{w.numbers.number(drift.expected_by_chance, 2)} (p {chance if '<' in chance else '= ' + chance}). "
        f"By a common rule of thumb, a PSI under {fixed(SMALL_SHIFT, 1)} is a small shift."
    )
    moved = "have shifted" if drift.is_notable else "have shifted a little" if drift.p_value < 0.05 else None
    heading = f"The scores {moved or 'show no clear shift'} since the earlier data"
    return Section(
        "out_of_time",
        heading,
        (Paragraph(text), _chart(drift, heading, w), Paragraph("The two periods side by side:"), *blocks),
    )


def _facts(data: DataFacts, w: Wording) -> dict[str, str]:
    facts = {
        capital(w.cases): w.numbers.count(data.rows),
        "Share of positives": w.numbers.percent(data.base_rate),
    }
    if data.first_date is None or data.last_date is None:
        return facts
    return {"Period": f"{w.numbers.date(data.first_date)} to {w.numbers.date(data.last_date)}"} | facts


def _value(effect: Effect, data: DataFacts, w: Wording) -> dict[str, str]:
    """On both bases, and neither is the stated volume: the earlier data may have had quite another."""
    if effect.payoff_per_case is None:
        return {}
    value = "Value" if w.numbers.currency else "Value in points"
    cases = f"weighted {w.cases}" if w.settings.weight else w.cases
    return {
        f"{value} {w.per_round_size}": w.with_interval(effect.payoff_per_case, w.rate),
        f"{value} of all these {cases}": w.with_interval(
            effect.payoff_per_case.times(data.weight), w.numbers.short_money
        ),
    }


def _chart(drift: Drift, heading: str, w: Wording) -> Chart:
    places = range(1, len(drift.reference.shares) + 1)
    marks = (
        Bars([at - 0.19 for at in places], drift.reference.shares, 0.36, "Earlier", "muted"),
        Bars([at + 0.19 for at in places], drift.current.shares, 0.36, "Later"),
    )
    axis = Axis(
        w.numbers.count, "Bin, from the lowest scores to the highest", 0.4, len(places) + 0.6, ticks=places
    )
    top = 1.3 * max(*drift.reference.shares, *drift.current.shares)
    caption = f"The share of {w.cases} in each bin"
    panel = Panel(axis, w.share_axis(high=min(top, 1.0)), marks)
    return Chart("drift", caption, f"{caption}. {heading}.", (panel,), height_mm=42)
