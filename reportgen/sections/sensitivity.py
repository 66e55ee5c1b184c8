"""What if the figures are wrong: break-even values, the best thresholds, and what a wrong guess costs."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.analysis.core.action_policy import Bands
from reportgen.analysis.core.policy import Cut, PerCase, Policy, Threshold
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.tuning.all_at_once import Outlook
from reportgen.analysis.tuning.sensitivity import Driver, Scenario
from reportgen.document.blocks import Block, Heading, Paragraph, Section, Table
from reportgen.document.charts import Axis, Chart, Guide, Line, Marker, Panel
from reportgen.document.numbers import UNDEFINED, significant
from reportgen.sections import named_assumptions, policies
from reportgen.sections.wording import Wording, capital, series

_MOST_CHARTED = 3


@dataclass(frozen=True)
class Varied:
    """What the section prints, whichever document it stands in."""

    drivers: tuple[Driver, ...]
    # What the policy gains over. None where it gains nothing.
    beats: Policy | None
    set_by_capacity: bool = False
    noun: str = "advice"
    # A per-case rule has no threshold that could move.
    has_threshold: bool = True
    outlook: Outlook | None = None


def _settled(value: float) -> float:
    """For ranking. Two payoffs often tie on paper, and the order of the rows must not break the tie."""
    return float(significant(value, 8))


class _Figure:
    """One driver in the reader's terms. A cost is shown as a positive number."""

    def __init__(self, driver: Driver, w: Wording) -> None:
        self.driver, self._w = driver, w
        self.is_rate = driver.name == "base_rate"
        values = [each.value for each in driver.scenarios]
        self.named = named = named_assumptions.Figure(driver.name, w, max(values) <= 0)
        self.is_cost, self.sign, self.title = named.is_cost, named.sign, capital(named.title)
        self.scenarios = driver.scenarios[:: self.sign]
        self.gains = driver.gains[:: self.sign]

    @property
    def importance(self) -> float:
        """What a wrong guess loses; where none loses much, how far it moves the gain."""
        return _settled(self.driver.worst_loss + abs(self.gains[0].value - self.gains[2].value) / 100)

    def text(self, shown: float) -> str:
        return self.named.text(shown)

    def condition(self) -> str | None:
        """To follow "while": "each miss costs more than $401"."""
        driver, w = self.driver, self._w
        if driver.break_even is None:
            return None
        side = "more" if driver.gains_above == (self.sign > 0) else "less"
        if self.is_rate:
            return f"{side} than {w.numbers.percent(driver.break_even)} of {w.cases} are positive"
        if self.named.is_cell and w.settings.action_names:
            limit, stated = (self.text(self.sign * each) for each in (driver.break_even, driver.stated))
            return f"{self.named.noun} is {side} than {limit} (you assumed {stated})"
        if not self.named.is_cell:
            limit, stated = self.text(driver.break_even), self.named.exact(driver.stated)
            return f"{self.named.noun} is {side} than {limit} (you assumed {stated})"
        assumed = (
            f"{w.numbers.money(self.sign * driver.break_even)} (you assumed "
            f"{w.numbers.exact_money(self.sign * driver.stated)})"
        )
        limit = (
            f"{w.numbers.number(driver.break_even)} times what you assumed" if driver.is_multiple else assumed
        )
        verb = "costs" if self.is_cost else "is worth"
        return f"each {policies.outcome(w, driver.name)} {verb} {side} than {limit}"


def _gains(r: MemoResults) -> bool:
    return r.decision is not None and r.decision.subject == "recommended" and r.decision.gain.value > 0


def firmness(r: MemoResults, w: Wording) -> str | None:
    """For page one: what is at risk if the stated figures are wrong."""
    if r.decision is None or r.decision.reason in ("too_little", "no_ranking"):
        return None
    if r.outlook is not None and r.outlook.value > 0:
        beats = r.options[r.decision.against].policy if _gains(r) else None
        return named_assumptions.firmness(r.sensitivity, r.outlook, beats, w)
    return f"The stated figures may be wrong. {_firmness(r, w)}"


def _firmness(r: MemoResults, w: Wording) -> str:
    assert r.decision is not None
    if not _gains(r):
        return f"{_worst_loss(r.sensitivity, w)}."
    against = r.options[r.decision.against].policy.noun(w)
    # The base rate is measured and not stated, so it is named only where it puts a loss into the range.
    breaking = [
        each
        for each in r.sensitivity
        if each.break_even is not None and (each.name != "base_rate" or any(x.value < 0 for x in each.gains))
    ]
    if not breaking and r.outlook is not None:
        return f"{_gain_range(r.sensitivity, w)}."
    if not breaking:
        return (
            f"{_gain_range(r.sensitivity, w)}. On this data, no single cost or value can make {against} the "
            "better choice."
        )

    def distance(driver: Driver) -> float:
        low, high = sorted((abs(driver.break_even or 0.0), abs(driver.stated)))
        return _settled(high / low) if low else float("inf")

    start = "The advice" if r.decision.gain.low > 0 else "On the best estimate, the advice"
    condition = _Figure(min(breaking, key=distance), w).condition()
    return f"{start} beats {against} only as long as {condition}. {_gain_range(r.sensitivity, w)}."


def _if_wrong(w: Wording) -> str:
    has_ranges = w.settings.ranges or (w.settings.dials and w.settings.dials.are_named)
    return f"If any one figure is {'anywhere in its range' if has_ranges else 'halved or doubled'}"


def _gain_range(drivers: tuple[Driver, ...], w: Wording) -> str:
    values = [gain.value for each in drivers for gain in each.gains]
    span = w.span(Estimate(drivers[0].gains[1].value, min(values), max(values)))
    return f"{_if_wrong(w)}, the {w.saving} is {span}"


def _worst_loss(drivers: tuple[Driver, ...], w: Wording, noun: str = "advice") -> str:
    worst = max(each.worst_loss for each in drivers)
    if worst <= 0 and any(each.kept_breaks for driver in drivers for each in driver.scenarios):
        return f"{_if_wrong(w)}, the {noun} stays the same for as long as it meets your limits"
    if worst <= 0:
        return f"{_if_wrong(w)}, the {noun} stays the same"
    return f"{_if_wrong(w)}, another policy would {w.save} at most {w.worth(worst)} more"


def sensitivity(r: MemoResults, w: Wording) -> Section | None:
    if r.decision is None or r.decision.reason in ("too_little", "no_ranking"):
        return None
    slight = abs(r.decision.gain.value) / 1000
    fixed = bool(r.decision.more_capacity) and all(each.worst_loss <= slight for each in r.sensitivity[:-1])
    beats = r.options[r.decision.against].policy if _gains(r) else None
    return sensitivity_of(
        Varied(
            r.sensitivity,
            beats,
            fixed,
            has_threshold=not isinstance(r.options["recommended"].policy, PerCase),
            outlook=r.outlook,
        ),
        w,
    )


def sensitivity_of(v: Varied, w: Wording) -> Section:
    figures = [_Figure(each, w) for each in named_assumptions.shown(v.drivers, w)]
    worst = max(figures, key=lambda each: _settled(each.driver.worst_loss))
    loss = worst.driver.worst_loss
    heading = f"{_gain_range(v.drivers, w)} {w.per}" if v.beats else _worst_loss(v.drivers, w, v.noun)
    sentences = ["Each figure below moves over the range shown, while the others stay as stated."]
    if v.beats:
        losing = [each.named.noun for each in figures if any(gain.value <= 0 for gain in each.gains)]
        against = v.beats.noun(w)
        sentences.append(
            f"The {v.noun} loses to {against} at one end of the range for {series(losing, 'or')}."
            if losing
            else f"The {v.noun} beats {against} over every range."
        )
        if loss > 0:
            sentences.append(
                f"A policy chosen for the true figure would {w.save} at most {w.worth(loss)} more."
            )
    if v.set_by_capacity:
        sentences.append(
            f"The {policies.room_name(w)} sets the policy, so doubt about the stakes changes only its worth."
        )
    elif loss > 0:
        sentences.append(f"{capital(worst.named.noun)} matters most to the choice, so check it first.")
    sentences += _past_limits(v, w, figures)
    if v.outlook is not None:
        finding, first = named_assumptions.ranking(v.drivers, v.outlook, v.beats, v.noun, w)
        choice = (
            Heading(f"Would the {v.noun} change?", _worst_loss(v.drivers, w, v.noun)),
            Paragraph(" ".join(sentences[1:] or sentences)),
        )
        return Section("sensitivity", finding or heading, (*first, *choice, _table(v, w, figures)))
    blocks: tuple[Block, ...] = (
        Paragraph(" ".join(sentences)),
        *_chart(v, w, figures),
        _table(v, w, figures),
    )
    return Section("sensitivity", heading, blocks)


def _past_limits(v: Varied, w: Wording, figures: list[_Figure]) -> Iterator[str]:
    """Where a figure in its range takes the unchanged policy past a limit."""
    moves = [(figure, each) for figure in figures for each in figure.scenarios]

    def supposing(figure: _Figure, scenario: Scenario) -> str:
        return f"If {figure.named.noun} is {figure.text(figure.sign * scenario.value)}"

    figure, tightest = min(moves, key=lambda move: _settled(move[1].kept_done))
    if tightest.kept_done < 1:
        yield (
            f"{supposing(figure, tightest)}, {policies.room(w)} covers only "
            f"{w.numbers.percent(tightest.kept_done)} of the {w.counted(tightest.kept_share * w.scale)} that "
            f"the {v.noun} picks. The figures assume that the rest are dropped at random."
        )
    if broken := [move for move in moves if move[1].kept_breaks]:
        nearest = min(broken, key=lambda move: abs(move[1].value - move[0].driver.stated))
        limit = "keep within its capacities" if w.settings.action_names else policies.constraints(w)
        yield f"{supposing(*nearest)}, the {v.noun} would no longer {limit}, and must be tuned again."


def _short_name(w: Wording, policy: Policy) -> str:
    if isinstance(policy, Threshold):
        return policies.threshold(w, policy)
    if isinstance(policy, Bands):
        return ", ".join(f"{name} {w.exact(at)}" for name, at in policy.starts.items() if at is not None)
    return "by lot" if isinstance(policy, Cut) and 0 < policy.portion < 1 else policies.quoted(policy.name(w))


def _table(v: Varied, w: Wording, figures: list[_Figure]) -> Table:
    def ends(first: str, last: str) -> str:
        return first if first == last else f"{first} to {last}"

    # Against doing nothing, the gain is the value that the table of assumptions gives.
    rows, gains = [], v.beats is not None and not (v.outlook and v.beats == named_assumptions.idle_policy(w))
    for figure in figures:
        first, last, driver = figure.scenarios[0], figure.scenarios[-1], figure.driver
        best = [_short_name(w, each.best) for each in (first, last)]
        row = [
            figure.title,
            ends(*(figure.text(figure.sign * each.value) for each in (first, last))),
            *(best if w.settings.action_names else [ends(*best)]),
        ]
        if gains:
            even = UNDEFINED if driver.break_even is None else figure.text(figure.sign * driver.break_even)
            row += [ends(*(w.short(each.value) for each in figure.gains[::2])), even]
        rows.append((*row, w.short(driver.worst_loss)))
    titles = ["Best threshold" if v.has_threshold else "Best single threshold"]
    if w.settings.action_names:
        titles = ["Best at the low end", "Best at the high end"]
    header = (
        "Figure",
        "Range",
        *titles,
        *((capital(w.saving), "Break-even") if gains else ()),
        "Cost of a wrong guess",
    )
    note = f"{w.money_note} The last column is the most that another policy would then add."
    if v.beats is not None and gains:
        note += f" The {w.saving} is measured against {v.beats.noun(w)}." * (v.outlook is not None)
        note += f" At the break-even value the {w.saving} is zero; a dash means that there is none."
    # The actions' names need columns that wrap.
    return Table(
        "sensitivity", header, tuple(rows), text_columns=4 if w.settings.action_names else 1, note=note
    )


def _chart(v: Varied, w: Wording, figures: list[_Figure]) -> tuple[Chart, ...]:
    ranked = sorted(figures, key=lambda each: -each.importance)[:_MOST_CHARTED]
    shown = [each for each in figures if each in ranked]
    thresholds = [each.best.threshold for figure in shown for each in figure.scenarios]
    known = [each for each in thresholds if each is not None]
    panels = []
    if len(set(known)) > 1 and v.has_threshold and not v.set_by_capacity:
        margin = 0.15 * (max(known) - min(known))
        floor = max(min(known) - margin, 0.0) if min(known) >= 0 else min(known) - margin
        axis = Axis(lambda tick: w.numbers.number(tick, 6), low=floor, high=max(known) + margin)
        panels += [_threshold_panel(each, axis) for each in shown]
    caption = "The best threshold as each figure moves"
    if v.beats is not None:
        ends = [
            0.0,
            *(end * w.scale for each in shown for gain in each.gains for end in (gain.low, gain.high)),
        ]
        second = f"the {w.saving} of the {v.noun} {w.in_units}, with its {w.level} band"
        caption = (
            f"Top: the best threshold as each figure moves. Below: {second}" if panels else capital(second)
        )
        panels += [
            _gain_panel(each, w, w.money_axis(min(ends), max(ends)), titled=not panels)
            for each in list(shown)
        ]
    if not panels:
        return ()
    alt = f"{caption}. {_worst_loss(v.drivers, w, v.noun)}."
    return (Chart("sensitivity", caption, alt, tuple(panels), len(shown), 8 + 28 * len(panels) / len(shown)),)


def _figure_axis(figure: _Figure) -> Axis:
    low, high = (figure.sign * each.value for each in (figure.scenarios[0], figure.scenarios[-1]))
    return Axis(
        figure.text, low=low, high=high, ticks=sorted({low, figure.sign * figure.driver.stated, high})
    )


def _threshold_panel(figure: _Figure, axis: Axis) -> Panel:
    x = [figure.sign * each.value for each in figure.scenarios]
    line = Line(x, [each.best.threshold for each in figure.scenarios], tone="ink")
    return Panel(
        _figure_axis(figure), axis, (Guide("x", figure.sign * figure.driver.stated), line), figure.title
    )


def _gain_panel(figure: _Figure, w: Wording, axis: Axis, *, titled: bool) -> Panel:
    x = [
        figure.sign * each
        for each in (figure.scenarios[0].value, figure.driver.stated, figure.scenarios[-1].value)
    ]
    gains = [each.times(w.scale) for each in figure.gains]
    line = Line(
        x,
        [each.value for each in gains],
        low=[each.low for each in gains],
        high=[each.high for each in gains],
    )
    return Panel(_figure_axis(figure), axis, (line, Marker(x[1], gains[1].value)), figure.title * titled)
