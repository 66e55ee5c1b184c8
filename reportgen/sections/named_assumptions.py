"""The user's named assumptions: what they are, which matters most, and whether acting pays if all are off."""

from collections.abc import Sequence

from reportgen.analysis.core.action_policy import Allotment
from reportgen.analysis.core.policy import FLAG_NONE, Policy
from reportgen.analysis.tuning.all_at_once import DRAWS, Outlook, Spread
from reportgen.analysis.tuning.sensitivity import Driver
from reportgen.document.blocks import Block, Paragraph, Table
from reportgen.document.charts import Axis, Chart, Guide, Line, Mark, Marker, Panel, Tone
from reportgen.document.numbers import UNDEFINED, significant
from reportgen.sections import policies
from reportgen.sections.wording import Wording, capital, series
from reportgen.settings.formula import Chain, Extreme, Formula, Name

_MOST_CHARTED, _MOST_LISTED = 8, 6
_TITLES = {
    "base_rate": "share of positives",
    "success_rate": "success rate",
    "action_cost": "cost of each action",
}


def _added_names(formula: Formula) -> set[str]:
    """The names that a formula only adds, subtracts or compares, and that therefore share its unit."""
    if isinstance(formula, Name):
        return {formula.name}
    parts: Sequence[Formula] = ()
    if isinstance(formula, Extreme):
        parts = formula.among
    elif isinstance(formula, Chain) and all(sign in "+-" for sign, _ in formula.rest):
        parts = (formula.first, *(part for _, part in formula.rest))
    return {name for part in parts for name in _added_names(part)}


class Figure:
    """One figure that could be wrong, in the reader's terms. A cell that is a cost is shown as positive."""

    def __init__(self, name: str, w: Wording, is_never_positive: bool = False) -> None:
        self._w, payoff, dials = w, w.settings.payoff, w.settings.dials
        assert payoff is not None and dials is not None
        self.assumption, dial = (w.settings.assumptions or {}).get(name), dials.by_name.get(name)
        self.is_cell, self.is_multiple = name in payoff.cells, dial is not None and dial.is_multiple
        self.is_share = dial is None or dial.is_share or bool(self.assumption and self.assumption.is_share)
        self.is_cost = self.is_cell and is_never_positive
        self.sign = -1 if self.is_cost else 1
        if self.is_cell and self.is_multiple:
            self.is_cost = sum(payoff.stated[name].slopes.values()) < 0
        # An assumption that is multiplied may be money, months or a count.
        sums = (cell.formula for key, cell in payoff.stated.items() if key != "success_rate")
        is_added = any(name in _added_names(each) for each in sums)
        self.is_money = not (self.is_share or self.is_multiple) and (self.assumption is None or is_added)
        if self.assumption is not None:
            self.title = self.assumption.label or name.replace("_", " ")
            self.noun = self.title if self.title.startswith("the ") else policies.quoted(self.title)
        else:
            kind = "cost" if self.is_cost else "value"
            self.title = _TITLES.get(name) or f"{kind} of each {policies.outcome(w, name)}"
            if self.is_cell and payoff.actions:
                action, _, side = name.rpartition(".")
                self.title = f"{kind} of “{action}” for a {side} {w.case}"
            self.noun = f"the {self.title}"

    def text(self, shown: float) -> str:
        numbers = self._w.numbers
        if self.is_share:
            return numbers.percent(shown)
        if self.is_multiple:
            return f"{numbers.number(shown)}×"
        if self.is_money and self.assumption and shown == self.assumption.value:
            return self.exact(shown)
        return numbers.short_money(shown) if self.is_money else numbers.number(shown)

    def exact(self, shown: float) -> str:
        """For a value that the user gave."""
        numbers = self._w.numbers
        if self.is_share:
            return numbers.exact_percent(shown)
        if self.assumption is None:
            return self.text(shown)
        return numbers.exact_money(shown) if self.is_money and numbers.currency else numbers.number(shown, 12)


def _figure(driver: Driver, w: Wording) -> Figure:
    return Figure(driver.name, w, driver.scenarios[-1].value <= 0)


def _values(driver: Driver) -> tuple[float, float, float]:
    assert driver.values is not None
    return driver.values


def shown(drivers: Sequence[Driver], w: Wording) -> list[Driver]:
    """With named assumptions, the one that moves the value most comes first."""
    if any(each.values is None for each in drivers):
        return list(drivers)
    assert w.settings.payoff is not None
    # A success rate of "save_rate" is that assumption over again.
    stated = w.settings.payoff.stated
    again = [name for name, cell in stated.items() if cell.assumed and isinstance(cell.formula, Name)]
    own = [each for each in drivers if each.name not in again or getattr(w.settings.ranges, each.name, None)]
    return sorted(own, key=lambda each: -significant(max(_values(each)) - min(_values(each)), 8))


def payoffs_in_full(w: Wording) -> str:
    """What each outcome is worth, and the assumptions that this follows from."""
    dials = w.settings.dials
    if dials is None:
        return "No costs were given, and none is assumed."
    figures = ((Figure(name, w), dial) for name, dial in dials.by_name.items() if not dial.follows)
    items = [
        f"{figure.exact(dial.stated)} for {figure.noun}"
        for figure, dial in figures
        if not (figure.is_cell or figure.is_multiple)
    ]
    if len(items) > _MOST_LISTED:
        items[_MOST_LISTED - 1 :] = ["the given values for the rest"]
    return policies.payoff_sentence(w) + (f" These figures assume {series(items)}." if items else "")


def spend_sentence(outlook: Outlook | None, w: Wording, noun: str = "advice") -> str | None:
    if outlook is None or not outlook.spend:
        return None
    budget = w.settings.budget
    within = f", out of a budget of {w.numbers.exact_money(budget)}" if budget else ""
    return f"The {noun} spends {w.worth(outlook.spend)} on actions{within}."


def _greatest_risk(drivers: Sequence[Driver], w: Wording) -> tuple[Figure, float, float, float] | None:
    """The user's own figure that can lower the value most: it, its stated and worst ends, and that value."""
    own = [each for each in shown(drivers, w) if each.name != "base_rate"]
    worst = min(own, key=lambda each: significant(min(_values(each)), 8), default=None)
    if worst is None or min(_values(worst)) >= _values(worst)[1]:
        return None
    figure, end = _figure(worst, w), 0 if _values(worst)[0] <= _values(worst)[2] else -1
    return figure, figure.sign * worst.stated, figure.sign * worst.scenarios[end].value, _values(worst)[end]


def idle_policy(w: Wording) -> Policy:
    """What a value is measured against: acting on nobody, or the first of several actions for all."""
    return Allotment.all_to(w.settings.action_names, 0) if w.settings.action_names else FLAG_NONE


def _in_draws(spread: Spread, w: Wording) -> str:
    share = f"{w.numbers.percent(spread.pays)} of the draws"
    return {0.0: "none of the draws", 1.0: "every draw"}.get(spread.pays, share)


def _still_pays(outlook: Outlook, beats: Policy | None, w: Wording) -> str:
    """To follow "it": "beats doing nothing in 93% of the draws"."""
    pays = f"beats {idle_policy(w).noun(w)} in {_in_draws(outlook.values, w)}"
    if beats in (None, idle_policy(w)):
        return pays
    assert beats is not None
    return f"{pays}, and it beats {beats.noun(w)} in {_in_draws(outlook.gains, w)}"


def firmness(drivers: Sequence[Driver], outlook: Outlook, beats: Policy | None, w: Wording) -> str:
    """For page one, where acting is worth something."""
    idle = idle_policy(w).noun(w)
    found = f"The stated figures may be wrong. The advice is worth {w.worth(outlook.value)} more than {idle}."
    if risk := _greatest_risk(drivers, w):
        figure, stated, end, value = risk
        then = f"falls from {w.short(outlook.value)} to {w.worth(value)}"
        if value < 0:
            then = f"turns from {w.worth(outlook.value)} into a loss of {w.amount(-value)}"
        found = (
            f"If {figure.noun} is {figure.text(end)} and not {figure.exact(stated)}, the advice’s lead over "
            f"{idle} {then}."
        )
    pays = _still_pays(outlook, beats, w)
    return f"{found} With all assumptions drawn at once from their ranges, the advice {pays}."


def ranking(
    drivers: Sequence[Driver], outlook: Outlook, beats: Policy | None, noun: str, w: Wording
) -> tuple[str | None, list[Block]]:
    """The section's heading, if the value gives one, and its first blocks."""
    ranked, risk = shown(drivers, w), _greatest_risk(drivers, w)
    if not any(any(_values(each)) for each in ranked):
        return None, [_table(ranked, w, noun, valued=False)]
    heading = None
    if risk is not None:
        figure, _, end, value = risk
        heading = (
            f"If {figure.noun} is {figure.text(end)}, the value of the {noun} falls from "
            f"{w.short(outlook.value)} to {w.worth(value)}"
        )
    opening = (
        f"The value of the {noun} is what it earns over {idle_policy(w).noun(w)}. The chart "
        f"moves one figure at a time over its range, while the {noun} and the other figures stay as they are."
    )
    if any(each.kept_done < 1 for driver in drivers for each in driver.scenarios):
        opening += f" The work stops where the {policies.room_name(w)} runs out, here and in the draws below."
    blocks: list[Block] = [Paragraph(opening), _chart(ranked[:_MOST_CHARTED], outlook, noun, w)]
    spread = outlook.values
    together = (
        f"Several assumptions can be wrong at once, so they were drawn together {w.numbers.number(DRAWS)} "
        f"times, each from its own range. The {noun} {_still_pays(outlook, beats, w)}. In nine draws out of "
        f"ten, its value is from {w.short(spread.low)} to {w.worth(spread.high)}. This measures doubt about "
        "the assumptions, and leaves out the luck in the data."
    )
    return heading, [*blocks, _table(ranked, w, noun, valued=True), Paragraph(together)]


def _table(ranked: Sequence[Driver], w: Wording, noun: str, *, valued: bool) -> Table:
    figures = [_figure(each, w) for each in ranked]
    sources = [(each.assumption and each.assumption.source) or "" for each in figures]
    rows = []
    for driver, figure, source in zip(ranked, figures, sources, strict=True):
        first, *_, last = (figure.sign * each.value for each in driver.scenarios[:: figure.sign])
        stated = figure.text if driver.name == "base_rate" else figure.exact
        row = [capital(figure.title), *[source or UNDEFINED] * any(sources)]
        row += [stated(figure.sign * driver.stated), f"{figure.text(first)} to {figure.text(last)}"]
        if valued:
            start, _, end = _values(driver)[:: figure.sign]
            even = driver.value_break_even
            row += [
                w.short(start) if w.short(start) == w.short(end) else f"{w.short(start)} to {w.short(end)}",
                UNDEFINED if even is None else figure.text(figure.sign * even),
            ]
        rows.append(tuple(row))
    header = (
        "Figure",
        *["Source"] * any(sources),
        "Stated",
        "Range",
        *("Value", "Worth nothing at") * valued,
    )
    note = f"{w.money_note} " * valued + "A figure that was given no range runs from half to double."
    note += f" A dash means that no value was found at which the {noun} is worth nothing." * any(
        valued and each.value_break_even is None for each in ranked
    )
    return Table("assumptions", header, tuple(rows), text_columns=1 + any(sources), note=note)


def _chart(ranked: Sequence[Driver], outlook: Outlook, noun: str, w: Wording) -> Chart:
    """A line for each figure, the one that matters most at the top."""
    rows = range(len(ranked), 0, -1)
    marks: list[Mark] = [Guide("x", outlook.value * w.scale, f"As stated: {w.short(outlook.value)}", "ink")]
    titles, ends = {}, list[float]()
    for row, driver in zip(rows, ranked, strict=True):
        figure, values = _figure(driver, w), [each * w.scale for each in _values(driver)]
        titles[row], ends = capital(figure.title), [*ends, *values]
        marks.append(Line([min(values), max(values)], [row, row]))
        for at in (0, -1) if values[0] != values[-1] else ():
            # A bare "$90" would read as a value on the axis.
            label = f"if it is {figure.text(figure.sign * driver.scenarios[at].value)}"
            tone: Tone = "contrast" if values[at] < values[1] else "accent"
            marks.append(Marker(values[at], row, label, tone, in_row=True))
    # Room for a label beside each end.
    margin = 0.3 * (max(0.0, *ends) - min(0.0, *ends))
    across = w.money_axis(min(0.0, min(ends) - margin), max(0.0, max(ends) + margin))
    up = Axis(lambda tick: titles.get(round(tick), ""), low=0.4, high=len(ranked) + 1.0, ticks=sorted(titles))
    caption = f"The value of the {noun} {w.in_units}, as each figure moves to the ends of its range"
    alt = f"{caption}. From the most important to the least: {series(titles.values())}."
    return Chart("assumptions", caption, alt, (Panel(across, up, tuple(marks)),), 1, 20 + 8 * len(ranked))
