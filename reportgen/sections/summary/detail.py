"""The pages behind the mail: the checks, the periods, the segments and what it all rests on."""

from collections.abc import Callable

from reportgen.analysis.gates import GateStatus
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.alerts import Check, CheckKind, CheckState
from reportgen.analysis.summary.figures import PeriodFigures
from reportgen.analysis.summary.results import SummaryResults
from reportgen.document.blocks import Block, Bullets, Paragraph, Section, Strong, Table, Text
from reportgen.document.charts import Axis, Bars, Chart, Line, Panel
from reportgen.document.numbers import UNDEFINED
from reportgen.sections import policies
from reportgen.sections.data import rows_left_out
from reportgen.sections.named_assumptions import payoffs_in_full
from reportgen.sections.segments import segments_of
from reportgen.sections.summary.alerts import WATCHED, gate_figure, gate_subject, is_past
from reportgen.sections.summary.business import against_promise
from reportgen.sections.summary.changes import assumption, policy_history, policy_sentence
from reportgen.sections.summary.trends import all_trends
from reportgen.sections.summary.wording import SummaryWording
from reportgen.sections.wording import Wording, capital, extent, series

_STATES: dict[CheckState, Text] = {
    "alert": Strong("Alert", "bad"),
    "clear": Strong("No alert", "good"),
    "not_run": "Not checked",
}
_GATES: dict[GateStatus, Text] = {
    "fail": Strong("Crossed", "bad"),
    "pass": Strong("Met", "good"),
}
_MAYBE_CROSSED = Strong("Crossed, perhaps by luck", "doubt")
_CHECK_HEADER = ("Check", "Result", "Latest", "Against")
_NO_FINDINGS = {"immature": "not yet", "missing": "missing", "flagged_only": "unknown"}
_MOST_ROWS, _MOST_MISSED = 5, 26


def checks(r: SummaryResults, w: SummaryWording) -> Table:
    numbers = w.numbers
    kinds: dict[CheckKind, tuple[str, Callable[[float], str], str]] = {
        "volume": (f"{capital(w.cases)} scored", numbers.count, "usually"),
        "score_drift": ("Shift in scores (PSI)", numbers.fixed, "at most"),
        "workload": ("Share flagged", numbers.percent, "usually"),
        "capacity": (
            f"{capital(w.cases)} to {r.now.workload.fullest_action or w.action}",
            numbers.count,
            "capacity",
        ),
        "budget": ("Cost of acting", numbers.short_money, "budget"),
        "loss": (capital(w.saving), numbers.short_money, "at least"),
        "recall": ("Share caught (recall)", numbers.percent, "usually"),
        "precision": ("Hit rate (precision)", numbers.percent, "usually"),
        "calibration": ("Hit rate against the scores (calibration)", numbers.percent, "promised"),
        "base_rate": (
            f"{capital(w.positives)} among those with an outcome"
            if w.settings.preset
            else f"{capital(w.positives)}, as a share of all (base rate)",
            numbers.percent,
            "usually",
        ),
    }
    made = {each.kind: each for each in r.checks}
    rows: list[tuple[Text, ...]] = []
    for kind, (name, wording, against) in kinds.items():
        if check := made.get(kind):
            value = UNDEFINED if check.value is None else wording(check.value)
            expected = UNDEFINED if check.expected is None else f"{against} {wording(check.expected)}"
            promised = against_promise(kind, name, r, w) if check.state == "not_run" else None
            rows.append(promised or (name, _state(check), value, expected))
    if r.decay is not None:
        wording = numbers.fixed if r.decay.measure == "auc" else numbers.percent
        name = (
            f"{capital(WATCHED[r.decay.measure][4:])}, last {w.periods(r.decay.periods).removeprefix('1 ')}"
        )
        then = "at first" if r.decay.first else "expected"
        rows.append(
            (name, _state(made["decay"]), wording(r.decay.value), f"{then} {wording(r.decay.reference)}")
        )
    note = (
        "An alert needs a change that is large enough to matter, and too large for luck and the ordinary "
        "ups and downs. A figure is not checked while it lacks outcomes or history."
    )
    if w.every == "month" and r.check("volume").expected is not None:
        note += f" The usual number of {w.cases} allows for the length of the month."
    if r.judged and r.judged is not r.now:
        note += f" Figures that need outcomes are those {w.during(r.judged.span)}."
    return Table("checks", _CHECK_HEADER, tuple(rows), text_columns=2, note=note)


def _state(check: Check) -> Text:
    """A figure past its limit needs a reason for raising no alert."""
    side = {"score_drift": 1, "capacity": 1, "budget": 1, "loss": -1}.get(check.kind, 0)
    known = check.value is not None and check.expected is not None
    if check.state == "clear" and known and side * ((check.value or 0) - (check.expected or 0)) > 0:
        return Strong("No alert: may be luck", "doubt")
    return _STATES[check.state]


def limits(r: SummaryResults, w: SummaryWording) -> Section | None:
    if not r.gates:
        return None
    rows = []
    for gate in r.gates:
        limit = f"{'at least' if gate.is_floor else 'at most'} {gate_figure(gate, gate.limit, w)}"
        value = gate_figure(gate, gate.estimate.value, w) if gate.estimate else UNDEFINED
        state = _GATES.get(gate.status, _MAYBE_CROSSED if is_past(gate) else "Met, perhaps by luck")
        name = capital(gate_subject(gate).removeprefix("the "))
        rows.append((name, state if gate.estimate else _STATES["not_run"], value, limit))
    crossed = sum(each.status == "fail" for each in r.gates)
    heading = (
        f"{w.counted(crossed, 'limit is', 'limits are')} crossed"
        if crossed
        else "None of the gates below is clearly crossed"
    )
    return Section("limits", heading, (Table("limits", _CHECK_HEADER, tuple(rows), text_columns=2),))


def scores(r: SummaryResults, w: SummaryWording) -> Section | None:
    if r.drift is None or r.check("score_drift").state != "alert":
        return None
    now, usual = r.drift.current.shares, r.drift.reference.shares
    bands = range(len(now))
    marks = (Bars(bands, now, 0.72), Line(bands, usual, "Usually", "contrast", "dashed"))
    x = Axis(lambda at: "Highest scores" if at else "Lowest scores", ticks=(0, bands[-1]))
    caption = f"Share of {w.cases} in each band of scores {w.during(r.now.span)}"
    alt = f"{caption}, from the lowest: {', '.join(map(w.numbers.percent, now))}."
    chart = Chart("scores", caption, alt, (Panel(x, w.share_axis(high=None), marks),), height_mm=42)
    return Section("scores", "The scores have moved away from their usual spread", (chart,))


def history(r: SummaryResults, w: SummaryWording) -> Section | None:
    if not any(each.workload.cases for each in r.periods):
        return None
    header: tuple[str, ...] = (capital(w.every), capital(w.cases), f"To {w.action}", "Caught", "Hit rate")
    note = f"Brackets hold {w.level} intervals."
    if r.against is not None:
        header += (capital(w.saving),)
        note += (
            f" The {w.saving} is against {w.rival(r.against)}{'' if w.numbers.currency else ', in points'}."
        )
    missed = r.now.span.number - r.missed[0].now.span.number + 1 if r.missed else 0
    shown = r.periods[::-1][: max(_MOST_ROWS, min(missed, _MOST_MISSED))]
    others = [x for x in shown if x.findings and x.findings.gain and x.against_name != r.against_name]
    for rival in dict.fromkeys(w.rival(each.against) for each in others if each.against):
        own = [w.tick(each.span) for each in others[::-1] if each.against and w.rival(each.against) == rival]
        note += f" For {series(own)} it is against {rival}."
    if r.status == "stale" and r.data_ends is not None:
        note += f" The data stops on {w.numbers.date(r.data_ends)}, so its last {w.every} may be incomplete."
    rows = tuple(_row(each, w)[: len(header)] for each in shown)
    chart = all_trends(r, w)
    blocks: tuple[Block, ...] = (*([chart] if chart else []), Table("periods", header, rows, 0, note=note))
    return Section("history", _course(r, w), blocks)


def _course(r: SummaryResults, w: SummaryWording) -> str:
    last = f"last {w.periods(len(r.periods)).removeprefix('1 ')}"
    found = [each.findings for each in r.periods if each.findings]
    figures, verb = [each.recall.value for each in found if each.recall], "the share caught was"
    if not figures or w.passing:
        shares = (each.workload.flagged_share for each in r.periods)
        figures, verb = [each.value for each in shares if each], "the share flagged was"
    return f"In the {last}, {verb} {extent(figures, w.percent)}"


def _row(period: PeriodFigures, w: SummaryWording) -> tuple[str, ...]:
    load, findings = period.workload, period.findings

    def cell(estimate: Estimate | None, wording: Callable[[float], str] | None = None) -> str:
        return (
            w.with_interval(estimate, wording) if estimate else _NO_FINDINGS.get(period.outcomes, UNDEFINED)
        )

    return (
        w.tick(period.span),
        w.numbers.count(load.cases),
        w.numbers.count(load.flagged),
        cell(findings.recall if findings else None),
        cell(findings.precision if findings else None),
        cell(findings.gain if findings else None, w.numbers.short_money),
    )


def segments(r: SummaryResults, w: SummaryWording) -> Section | None:
    # The memo's table, without its column of value per volume.
    unpriced = Wording(w.settings.model_copy(update={"payoff": None}), results=r)
    section = segments_of(r.segments, (r.judged or r.now).policy, unpriced, {})
    if section is None or r.judged is None:
        return None
    when = Paragraph(f"These are the {w.cases} with an outcome {w.during(r.judged.span)}.", "note")
    return Section(section.key, section.heading, (*section.blocks, when))


def _no_better(r: SummaryResults, w: SummaryWording) -> str | None:
    # Beside a clear loss, the reference itself is the better policy.
    if not r.reviewed_periods or r.review or (r.behind and r.behind.is_clearly_behind):
        return None
    over = w.periods(r.reviewed_periods).removeprefix("1 ")
    return f"A search of the last {over} with outcomes found no clearly better policy."


def basis(r: SummaryResults, w: SummaryWording) -> Section:
    settings, findings = w.settings, r.judged.findings if r.judged else None
    worth = None
    if r.judged and findings and findings.payoff is not None:
        total = w.numbers.money(abs(findings.payoff))
        worth = (
            f"At those figures, the {w.cases} {w.during(r.judged.span)} "
            f"{'cost' if findings.payoff < 0 else 'earned'} {total} in all."
        )
    if findings and findings.value_recall is not None:
        worth = f"{worth} By {policies.amounts(w)}, {w.numbers.percent(findings.value_recall)} was caught."
    items = (
        " ".join(filter(None, (policy_sentence(r, w), policy_history(r, w), assumption(r, w)))),
        payoffs_in_full(w),
        worth,
        _no_better(r, w),
        f"Read from “{r.origin.name}” as of {w.numbers.date(r.as_of)} ({settings.timezone}). "
        f"In column “{r.origin.label}”, “{r.origin.positive}” is positive.",
        rows_left_out(r.origin, w),
    )
    return Section("basis", "What this rests on", (Bullets(tuple(filter(None, items))),))
