"""The period's large numbers, each beside its usual value, and what the reader must know about them."""

import datetime
from collections.abc import Callable

from reportgen.analysis.summary.failing import lagging
from reportgen.analysis.summary.figures import Findings
from reportgen.analysis.summary.results import SummaryResults
from reportgen.document.blocks import KeyFigure, KeyFigures
from reportgen.sections.actions import what_flagged_means
from reportgen.sections.segments import gap_clause
from reportgen.sections.summary.alerts import gate_sentence, is_past
from reportgen.sections.summary.changes import limits_of_comparison, missed_periods
from reportgen.sections.summary.wording import SummaryWording
from reportgen.sections.wording import capital


def _figure(value: str, *lines: str | None) -> KeyFigure:
    return KeyFigure(value, tuple(filter(None, lines)))


def _usually(value: float | None, wording: Callable[[float], str]) -> str | None:
    return None if value is None else f"usually {wording(value)}"


def key_figures(r: SummaryResults, w: SummaryWording) -> KeyFigures:
    numbers, load, findings = w.numbers, r.now.workload, r.judged.findings if r.judged else None
    room = None if load.capacity is None else f"capacity {numbers.count(load.capacity)}"

    def counted(number: float, what: str, *beside: str | None) -> KeyFigure:
        text = numbers.count(number)
        return _figure(text, f"{w.case if text == '1' else w.cases} {what}", ", ".join(filter(None, beside)))

    workload = counted(load.flagged, f"to {w.action}", room, _usually(r.usual_flagged, numbers.count))
    if (action := load.fullest_action) is not None:
        own = load.actions[action]
        room = None if own.capacity is None else f"capacity {numbers.count(own.capacity)}"
        others = (
            f"{numbers.count(x.flagged)} to {name}" for name, x in load.actions.items() if name != action
        )
        workload = counted(own.flagged, f"to {action}", room)
        workload = _figure(workload.value, *workload.lines, f"and {', '.join(others)}")
    volume = counted(load.cases, "scored", _usually(r.check("volume").expected, numbers.count))
    if r.judged is None or findings is None:
        return KeyFigures((workload, volume))
    when = None if r.judged is r.now else w.during(r.judged.span)
    caught = _figure("Unknown", f"share of {w.positives} caught")
    if findings.recall is not None:
        usual = _usually(r.check("recall").expected, numbers.percent)
        caught = _figure(numbers.percent(findings.recall.value), f"of {w.positives} caught", when, usual)
    elif findings.base_rate is not None:
        caught = _figure("None", f"{w.positives} to catch", when)
    hits = _figure("No flags", "so no hit rate", when)
    if findings.precision is not None:
        usual = _usually(r.check("precision").expected, numbers.percent)
        hits = _figure(numbers.percent(findings.precision.value), "of flags were right", when, usual)
    caught, hits = _of_preset(r, w, findings, when) or (caught, hits)
    if findings.gain is None or r.against is None:
        return KeyFigures((volume, workload, caught, hits))
    unit = "" if numbers.currency else "points "
    lost, short = findings.gain.value < 0, numbers.short_money
    gain = _figure(
        short(abs(findings.gain.value)),
        f"{unit}{'lost' if lost else w.saved} against {w.rival(r.against)}",
        when,
        f"if all {numbers.count(flagged)} were handled" if (flagged := _past_capacity(r)) else None,
        # Beside a loss, a bare figure would read as the usual loss.
        _usually(r.usual_gain, w.earned if lost or (r.usual_gain or 0) < 0 else short),
    )
    return KeyFigures((gain, workload, caught, hits))


def _past_capacity(r: SummaryResults) -> float | None:
    """The workload, if the figures count more cases as handled than there was room for."""
    if r.check("capacity").state != "alert" or r.judged is not r.now:
        return None
    return r.now.workload.of_action(r.now.workload.fullest_action).flagged


def _of_preset(
    r: SummaryResults, w: SummaryWording, findings: Findings, when: str | None
) -> tuple[KeyFigure, KeyFigure] | None:
    """The job's own two measures, in place of the share caught and the hit rate."""
    percent, flagged, alarms = w.numbers.percent, r.now.workload.flagged_share, findings.false_alarm_rate
    if w.passing and flagged is not None and findings.bad_rate is not None:
        passed = f"of {w.cases} {w.passing[0]}d"
        among = f"{w.bad_rate} among those {w.passing[0]}d"
        return _figure(percent(1 - flagged.value), passed), _figure(
            percent(findings.bad_rate.value), among, when
        )
    if w.settings.preset == "screening" and findings.recall is not None and alarms is not None:
        usual = _usually(r.check("recall").expected, percent)
        return (
            _figure(percent(findings.recall.value), "sensitivity", when, usual),
            _figure(percent(1 - alarms.value), "specificity", when),
        )
    return None


def caveats(r: SummaryResults, w: SummaryWording) -> tuple[str, ...]:
    """Why a figure is absent, older or estimated, and which limits are close."""
    found = [
        _luck(r, w),
        _in_all(r, w),
        _timing(r, w),
        *missed_periods(r, w),
        _coverage(r, w),
        _lagging(r, w),
        *limits_of_comparison(r, w),
    ]
    load = r.now.workload.of_action(r.now.workload.fullest_action)
    if r.policy.actions and r.judged is not None:
        found.append(what_flagged_means(w))
    if (
        load.capacity is not None
        and load.flagged >= load.capacity + 0.5
        and r.check("capacity").state == "clear"
    ):
        found.append("The workload was over capacity, but by no more than ordinary ups and downs explain.")
    if flagged := _past_capacity(r):
        found.append(f"The figures assume that all {w.numbers.count(flagged)} were handled.")
    close = [each for each in r.gates if each.status != "fail" and is_past(each)]
    found += [f"{capital(gate_sentence(each, r, w))}, but that may be luck." for each in close[:2]]
    return tuple(filter(None, found))


def _luck(r: SummaryResults, w: SummaryWording) -> str | None:
    gain = r.judged.findings.gain if r.judged and r.judged.findings else None
    if gain is None or not gain.low < 0 < gain.value:
        return None
    return f"The {w.earned(gain.value)} may be luck {w.likely(gain)}."


def _in_all(r: SummaryResults, w: SummaryWording) -> str | None:
    """A usual loss needs the total beside it, unless the first words have given that."""
    if r.tally is None or r.against is None or (r.behind and r.status in ("watch", "review")):
        return None
    return w.in_all(r.tally, r.against) if r.behind or (r.usual_gain or 0) < 0 else None


def _timing(r: SummaryResults, w: SummaryWording) -> str | None:
    if r.judged is r.now:
        return None
    days = w.settings.maturity_days or 0
    wait = f"Outcomes take {w.counted(days, 'day')} to come in. " if r.now.outcomes == "immature" else ""
    if r.judged is not None:
        return f"{wait}The latest {w.every} that has them is {w.named(r.judged.span)}."
    if r.due is not None:
        return None
    first = next(each for each in r.periods if each.workload.cases)
    ready = w.numbers.date(first.span.last_day + datetime.timedelta(days + 1))
    return f"{wait}What the model catches cannot be known until the first are complete, on {ready}."


def _lagging(r: SummaryResults, w: SummaryWording) -> str | None:
    """A clear gap in the attachment is never left out of the mail, even where it raises no alert."""
    gaps = [] if r.failures else lagging(r.segments)
    return f"By {gaps[0][0]}, {gap_clause(gaps[0][1], w)}." if gaps else None


def _coverage(r: SummaryResults, w: SummaryWording) -> str | None:
    judged = r.judged or r.due
    if judged is None or judged.coverage is None:
        return None
    if judged.outcomes == "flagged_only":
        return (
            f"The share caught is unknown: mainly flagged {w.cases} get an outcome, so nobody sees the "
            "misses. Checking a random sample of the others would show them."
        )
    if judged.outcomes == "approved_only":
        return (
            "Outcomes exist only for approved loans, so the bad rate is known, but not what declining saved."
        )
    if judged.outcomes == "audited":
        return f"The misses are estimated from a random audit of the {w.cases} that were not flagged."
    if judged.findings and judged.coverage < 0.95:
        return f"{capital(w.cases)} with no outcome are taken to be like those with similar scores."
    history = [each for each in (*r.earlier_findings, judged.findings) if each]
    if r.policy.column and sum(each.tp for each in history) >= 100 and all(each.fn == 0 for each in history):
        return f"No miss is on record. If unchecked {w.cases} are marked negative, the misses are hidden."
    return None
