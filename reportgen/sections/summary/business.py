"""The business review: promised against delivered, the gain that is implied, and the other yardsticks."""

from collections.abc import Callable
from itertools import accumulate

from reportgen.analysis.reference import TODAY
from reportgen.analysis.summary.alerts import CheckKind
from reportgen.analysis.summary.promise import Bridge, Cause
from reportgen.analysis.summary.results import SummaryResults
from reportgen.document.blocks import Block, Paragraph, Section, Strong, Table, Text
from reportgen.document.charts import Axis, Bars, Chart, Line, Mark, Marker, Panel, Tone
from reportgen.document.numbers import UNDEFINED
from reportgen.sections.summary.wording import SummaryWording
from reportgen.sections.wording import capital, series

_NAMES: dict[Cause, str] = {
    "volume": "Volume",
    "base_rate": "Share of positives",
    "ranking": "Ranking",
    "amounts": "Amounts",
    "luck": "Luck",
    "unexplained": "All else",
}
# The part of the bridge that says whether a check's figure has clearly changed.
_CAUSES: dict[CheckKind, Cause] = {"recall": "ranking", "base_rate": "base_rate"}
_BAR = 0.62


def business_paragraphs(r: SummaryResults, w: SummaryWording) -> list[Block]:
    """For page one, below the large numbers."""
    blocks: list[Block] = []
    if bridge := r.business.bridge:
        blocks.append(Paragraph((Strong(_kept(bridge, r, w)), " ", _why(bridge, w))))
    if others := " ".join(filter(None, (_yardsticks(r, w), _implied(r, w)))):
        blocks.append(Paragraph(others))
    return blocks


def leading_bridge(r: SummaryResults, w: SummaryWording) -> Chart | None:
    """A review of a quarter or a year leads with the bridge, in place of the trend."""
    leads = w.every in ("quarter", "year")
    return _chart(r.business.bridge, r, w) if r.business.bridge and leads else None


def promise(r: SummaryResults, w: SummaryWording) -> Section | None:
    bridge = r.business.bridge
    if bridge is None:
        return None
    money, kind = w.numbers.money, bridge.promise.kind
    ranges = (
        f"The {kind}’s promise had a {w.level} interval of {money(bridge.promised.low)} to "
        f"{money(bridge.promised.high)}. Both figures are against {_reference(bridge, r, w)}, as "
        f"the {kind}’s was, for the days from {w.numbers.date(bridge.first_day)} to "
        f"{w.numbers.date(bridge.last_day)}."
    )
    if bridge.promise.cases_a_day is None:
        ranges += f" The {kind} stated no volume for a period, so its promise is for the {w.cases} that came."
    if bridge.promise.data_ends is not None and bridge.promise.data_ends >= bridge.first_day:
        ranges += f" The {kind} was itself written on data up to {w.numbers.date(bridge.promise.data_ends)}, "
        ranges += "so these days are no fresh test of it."
    chart = [] if leading_bridge(r, w) else [_chart(bridge, r, w)]
    side = "short of" if bridge.difference < 0 else "above"
    heading = f"The result was {money(abs(bridge.difference))} {side} the {kind}’s promise"
    return Section("promise", heading, (*chart, _table(bridge, w), Paragraph(ranges, "note")))


def against_promise(
    kind: CheckKind, name: str, r: SummaryResults, w: SummaryWording
) -> tuple[Text, ...] | None:
    """The row of a check that has no history to go by, where the promise gives a figure to compare with."""
    bridge = r.business.bridge
    if bridge is None or bridge.factors is None or r.judged is None or kind not in _CAUSES:
        return None
    both, findings = (bridge.factors, bridge.promise.factors), r.judged.findings
    now, then = (float(each.reach[0, 1]) if kind == "recall" else each.base_rate for each in both)
    seen = (findings.recall if kind == "recall" else findings.base_rate) if findings else None
    if seen is None:
        return None
    is_clear, said = seen.excludes(then), "promised" if kind == "recall" else "expected"
    if bridge.first_day > r.judged.span.first_day:
        # The period's own interval takes in days for which nothing was promised.
        name, is_clear = f"{name}, from {w.day(bridge.first_day)}", bridge.parts[_CAUSES[kind]] != 0
    result: Text = f"As {said}"
    if w.percent(now) != w.percent(then):
        words = f"{'Lower' if now < then else 'Higher'} than {said}" + ", perhaps by luck" * (not is_clear)
        result = Strong(words, "doubt") if kind == "recall" and now < then else words
    return name, result, w.percent(now), f"{said} {w.percent(then)}"


def _reference(bridge: Bridge, r: SummaryResults, w: SummaryWording) -> str:
    """A policy that the large figures also name is called the same here."""
    reference, against = bridge.promise.reference, bridge.promise.against
    if against not in TODAY:
        return w.rival(reference)
    is_default = reference == r.against and r.against_name == "default"
    name = "the process" if against == "baseline" else w.rival(reference, is_default=is_default)
    return f"{name} (in use before the {bridge.promise.kind})"


def _during(r: SummaryResults, w: SummaryWording) -> str:
    assert r.judged is not None
    bridge, during = r.business.bridge, w.during(r.judged.span)
    late = bridge is not None and bridge.first_day > r.judged.span.first_day
    return f"{during}, from {w.day(bridge.first_day)}" if bridge and late else during


def _kept(bridge: Bridge, r: SummaryResults, w: SummaryWording) -> str:
    money, promised, delivered = w.numbers.money, bridge.promised.value, bridge.delivered.value
    what = f"a {w.saving} of {money(promised)}" if promised >= 0 else f"a cost of {money(-promised)}"
    got = f"delivered {money(delivered)}" if delivered >= 0 else f"lost {money(-delivered)}"
    return (
        f"Against {_reference(bridge, r, w)}, the {bridge.promise.kind} promised {what} "
        f"{_during(r, w)}, and the policy {got}."
    )


def _why(bridge: Bridge, w: SummaryWording) -> str:
    """Each part that is not zero, the largest first and luck last."""
    then, now = bridge.promise.factors, bridge.factors
    higher = now is not None and now.base_rate > then.base_rate
    causes: dict[Cause, str] = {
        "volume": f"{'higher' if bridge.cases > bridge.expected_cases else 'lower'} volume",
        "base_rate": f"a {'higher' if higher else 'lower'} share of {w.positives}",
        "ranking": "a change in how the model ranks",
        "amounts": "a change in the amounts",
        "luck": "luck",
        "unexplained": "all other causes",
    }
    parts = sorted(bridge.parts.items(), key=lambda part: (part[0] in ("luck", "unexplained"), -abs(part[1])))
    told = [
        f"{causes[cause]} {'added' if value > 0 else 'took away'} {w.numbers.money(abs(value))}"
        for cause, value in parts
        if w.numbers.money(value) != w.numbers.money(0)
    ]
    return f"{capital(series(told))}." if told else "Nothing differed."


def _table(bridge: Bridge, w: SummaryWording) -> Table:
    numbers, then, now = w.numbers, bridge.promise.factors, bridge.factors
    rows = [(f"Volume: {w.cases} scored", numbers.count(bridge.expected_cases), numbers.count(bridge.cases))]
    effects: list[Cause | None] = ["volume"]
    if now is not None:
        figures: list[tuple[str, Callable[[float], str], float, float]] = [
            (f"{capital(w.positives)}, as a share of all", numbers.percent, then.base_rate, now.base_rate),
            (f"Ranking: share of {w.positives} caught", numbers.percent, then.reach[0, 1], now.reach[0, 1]),
            ("Ranking: share of the others flagged", numbers.percent, then.reach[0, 0], now.reach[0, 0]),
            ("Amounts: what a catch adds", numbers.short_money, then.worth[0, 1], now.worth[0, 1]),
            ("Amounts: what a false alarm adds", numbers.short_money, then.worth[0, 0], now.worth[0, 0]),
        ]
        rows += [(name, word(float(before)), word(float(after))) for name, word, before, after in figures]
        effects += ["base_rate", "ranking", None, "amounts", None]
    rest: Cause = "unexplained" if now is None else "luck"
    rows.append((_NAMES[rest], UNDEFINED, UNDEFINED))

    def effect(cause: Cause | None) -> str:
        if cause is None:
            return "included above"
        if bridge.parts[cause] == 0 and cause not in ("volume", rest):
            return "no clear change"
        return numbers.short_money(bridge.parts[cause], signed=True)

    money = numbers.short_money
    total = (capital(w.saving), money(bridge.promised.value), money(bridge.delivered.value))
    note = (
        f"Only flagged {w.cases} have outcomes, so a change in the share of {w.positives} cannot be told "
        "from one in the model’s ranking."
        if now is None
        else "A change that chance alone could explain is counted as luck. Each effect is worked out after "
        "those above it. The figures are rounded, so they may not add up exactly."
    )
    return Table(
        "promise",
        ("", "Promised", "Delivered", "Effect"),
        (
            *((*row, effect(cause)) for row, cause in zip(rows, [*effects, rest], strict=True)),
            (*total, money(bridge.difference, signed=True)),
        ),
        highlight=len(rows),
        note=note,
    )


def _chart(bridge: Bridge, r: SummaryResults, w: SummaryWording) -> Chart:
    money, parts = w.numbers.short_money, {cause: each for cause, each in bridge.parts.items() if each}
    levels, last = list(accumulate(parts.values(), initial=bridge.promised.value)), len(parts) + 1
    steps, totals = range(1, last), {0: bridge.promised.value, last: bridge.delivered.value}
    marks: list[Mark] = [Bars(list(totals), list(totals.values()), _BAR, tone="ink")]
    changes = dict(zip(steps, parts.values(), strict=True))
    tones: dict[int, Tone] = {at: "accent" if change > 0 else "contrast" for at, change in changes.items()}
    for tone in dict.fromkeys(tones.values()):
        own = [at for at in steps if tones[at] == tone]
        marks.append(
            Bars(own, [levels[at] for at in own], _BAR, tone=tone, base=[levels[at - 1] for at in own])
        )
    for at, level in enumerate(levels):
        marks.append(Line((at + _BAR / 2, at + 1 - _BAR / 2), (level, level), tone="muted"))
    for at, change in changes.items():
        marks.append(Marker(at, max(levels[at - 1 : at + 1]), money(change, signed=True), tones[at]))
    names = ("Promised", *(_NAMES[cause] for cause in parts), "Delivered")
    x = Axis(lambda at: names[round(at)], low=-0.49, high=last + 0.49, ticks=range(last + 1), staggers=True)
    low, high = min(0.0, *levels), max(0.0, *levels)
    room = 0.35 * (high - low) or 1.0
    y = Axis(money, low=low - room * (low < 0), high=high + room)
    promised, delivered = map(w.numbers.money, totals.values())
    caption = f"From the promise of {promised} to the result of {delivered} {_during(r, w)}"
    return Chart("promise", caption, f"{caption}. {_why(bridge, w)}", (Panel(x, y, tuple(marks)),))


def _yardsticks(r: SummaryResults, w: SummaryWording) -> str | None:
    bridge = r.business.bridge
    told = [
        f"{'lost' if each.gain.value < 0 else w.saved} {w.numbers.money(abs(each.gain.value))} against "
        + (f"using no model ({w.rival(each.policy)})" if each.role == "no_model" else w.rival(each.policy))
        for each in r.business.yardsticks
        if bridge is None or each.policy != bridge.promise.reference
    ]
    if not told or r.judged is None:
        return None
    return f"{capital(w.during(r.judged.span))}, the policy {series(told)}."


def _implied(r: SummaryResults, w: SummaryWording) -> str | None:
    implied = r.business.implied
    if implied is None or r.now.against is None:
        return None
    what = f"a {w.saving if implied.gain >= 0 else 'loss'} of about {w.numbers.money(abs(implied.gain))}"
    basis = "mean what they did before" if implied.corrected else "are right as chances"
    return (
        f"The scores imply {what} against {w.rival(r.now.against)} {w.during(r.now.span)}. That is an "
        f"estimate until the outcomes are in, and assumes that the scores {basis}."
    )
