"""Each alert in a few words, in a sentence, and as something to do."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import get_args

from reportgen.analysis.gates import GateResult
from reportgen.analysis.summary.alerts import Check, CheckKind
from reportgen.analysis.summary.feed import FaultKind
from reportgen.analysis.summary.figures import PeriodFigures
from reportgen.analysis.summary.results import SummaryResults
from reportgen.analysis.summary.watch import WITHOUT_OUTCOMES
from reportgen.sections.policies import quoted
from reportgen.sections.segments import gap_clause
from reportgen.sections.summary.changes import assumed_for, fixed_reference
from reportgen.sections.summary.wording import SummaryWording
from reportgen.sections.wording import capital, series

_MOST_GATES_NAMED = 3
# An alert that only repeats another is left to the table of checks.
_REPEATS: dict[CheckKind, tuple[CheckKind, ...]] = {
    "workload": ("score_drift", "constant_scores", "nothing_flagged"),
    "precision": ("calibration",),
    "score_drift": ("constant_scores",),
    "nothing_flagged": ("constant_scores",),
    "recall": ("constant_scores", "nothing_flagged", "segment"),
}
WATCHED = {
    "auc": "the ranking quality (AUC)",
    "recall": "the share caught",
    "false_alarm_rate": "the false alarm rate",
    "precision": "the hit rate",
}
_DECAYED = {
    "auc": "the model ranks worse than ",
    "recall": "the model catches a smaller share than ",
    "false_alarm_rate": "the model has a higher false alarm rate than ",
    "precision": "the model’s flags are right less often than ",
}
_FEED = get_args(FaultKind)
_ASK_WHAT_CHANGED = "Ask the model’s owner what changed."
_ASK_THE_OWNER = "Ask the model’s owner to look into it."


@dataclass(frozen=True)
class Told:
    # To follow "needs attention:".
    phrase: str
    detail: str
    advice: str


def most_pressing_first(r: SummaryResults) -> list[Check]:
    """A broken day that hardly touches the period's figures is the least of its problems."""
    return sorted(r.alerts, key=lambda each: each.kind in _FEED and r.now.is_sound)


def told(r: SummaryResults, w: SummaryWording) -> tuple[Told, ...]:
    """An alert of a period that had no mail is told too, unless a later period raises the same."""
    found: list[Told] = []
    later: set[CheckKind] = set()
    for part in (r, *reversed(r.missed)):
        kinds = {each.kind for each in part.alerts}
        for check in most_pressing_first(part):
            if check.kind in later or not kinds.isdisjoint(_REPEATS.get(check.kind, ())):
                continue
            item = _TELLERS[check.kind](check, part, w)
            dated = part is r or check.kind in _FEED
            found.append(item if dated else replace(item, phrase=f"{item.phrase} ({w.name(part.now.span)})"))
        later |= kinds.difference(_FEED)
    return tuple(found)


def gate_subject(gate: GateResult) -> str:
    return f"the {gate.figure.words if gate.figure.unit == 'share' else gate.figure.name}" + (
        f" where {gate.segment[0]} is {gate.segment[1]}" if gate.segment else ""
    )


def gate_figure(gate: GateResult, value: float, w: SummaryWording) -> str:
    return w.numbers.money(value) if gate.figure.unit == "money" else w.printer(gate.figure)(value)


def is_past(gate: GateResult) -> bool:
    """Whether the figure itself is on the wrong side of its limit, by luck or not."""
    return gate.estimate is not None and (gate.estimate.value - gate.limit) * (1 if gate.is_floor else -1) < 0


def gate_sentence(gate: GateResult, r: SummaryResults, w: SummaryWording) -> str:
    assert gate.estimate is not None
    value, limit = (gate_figure(gate, each, w) for each in (gate.estimate.value, gate.limit))
    when = "" if gate.measure in WITHOUT_OUTCOMES else _when(r, w)
    side = "below" if gate.is_floor else "above"
    return f"{gate_subject(gate)} was {value}{when}, {side} its limit of {limit}"


def _pair(check: Check) -> tuple[float, float]:
    assert check.value is not None and check.expected is not None
    return check.value, check.expected


def _when(r: SummaryResults, w: SummaryWording) -> str:
    """Outcomes may be those of an earlier period."""
    return "" if r.judged is None or r.judged is r.now else f" {w.during(r.judged.span)}"


def _against_usual(check: Check, w: SummaryWording, what: str) -> str:
    value, usual = map(w.numbers.percent, _pair(check))
    return f"{value} {what}, against a usual {usual}."


def _if_assumed(r: SummaryResults, period: PeriodFigures | None) -> str:
    assumed = period is not None and assumed_for(r, period)
    return " If another policy was in use then, list it in “policies” first." * assumed


def _faulty(check: Check, r: SummaryResults, w: SummaryWording) -> tuple[str, float]:
    """The days that had a fault, to follow "on", and the cases that it touched."""
    faults = [each for each in r.now.faults if each.kind == check.kind]
    return w.days([each.day for each in faults]), sum(each.cases for each in faults)


def _constant_scores(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    days, cases = _faulty(check, r, w)
    return Told(
        f"every {w.case} got the same score on {days}",
        f"That is {w.counted(cases)} that the model did not rank.",
        f"Ask the model’s owner whether it was running, and have those {w.cases} scored again.",
    )


def _unscored_day(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    days, cases = _faulty(check, r, w)
    return Told(
        f"{w.cases} were not scored on {days}",
        f"{capital(w.counted(cases))} came in without a score, and are missing from these figures.",
        f"Ask the model’s owner whether it was running, and what was done with those {w.cases}.",
    )


def _missing_day(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    days, cases = _faulty(check, r, w)
    return Told(
        f"the data holds no {w.cases} on {days}",
        f"About {w.counted(cases)} would be usual, and these figures lack them.",
        "Ask for the data feed to be checked. If it was a holiday, list it in “holidays”.",
    )


def _repeated_rows(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    days, cases = _faulty(check, r, w)
    return Told(
        f"rows are repeated on {days}",
        f"About {w.counted(cases, 'row')} look like copies of others, and these figures count them.",
        "Check that no data is loaded twice. With “id” set, a copy is counted once.",
    )


def _nothing_flagged(_: Check, r: SummaryResults, w: SummaryWording) -> Told:
    return Told(
        f"no {w.case} was flagged",
        f"None of the {w.counted(r.now.workload.cases)} {w.during(r.now.span)} was picked to {w.action}.",
        "Check that the threshold is on the same scale as the scores, and that the model is running.",
    )


def _segment(_: Check, r: SummaryResults, w: SummaryWording) -> Told:
    first, sentences = r.failures[0], []
    for each in r.failures[:_MOST_GATES_NAMED]:
        before = "" if each.before is None else f" It used to be {w.numbers.percent(each.before)}."
        sentences.append(f"{capital(gap_clause(each.gap, w))}{_when(r, w)}.{before}")
    one = f"where {first.column} is {quoted(first.gap.segment)}"
    return Told(
        f"the model is failing {one if len(r.failures) == 1 else f'in {len(r.failures)} segments'}",
        " ".join(sentences),
        f"Ask the model’s owner whether the inputs of those {w.cases} have changed.",
    )


def _decay(_: Check, r: SummaryResults, w: SummaryWording) -> Told:
    decay = r.decay
    assert decay is not None
    wording = w.numbers.fixed if decay.measure == "auc" else w.numbers.percent
    over = w.periods(decay.periods).removeprefix("1 ")
    meaning = " (the share flagged, of those that should not be)" * (decay.measure == "false_alarm_rate")
    detail = (
        f"Over the last {over} with outcomes, {WATCHED[decay.measure]}{meaning} was {wording(decay.value)}, "
        f"against {wording(decay.reference)} {fixed_reference(r, w)}."
    )
    if decay.skipped:
        detail += f" That leaves out {w.periods(decay.skipped)} in which data is missing or faulty."
    names = {"base_rate": f"the share of {w.positives}", "precision": WATCHED["precision"]}
    if moved := [
        f"{names[each.measure]} {'rose' if each.value > each.reference else 'fell'} from "
        f"{w.numbers.percent(each.reference)} to {w.numbers.percent(each.value)}"
        for each in decay.also_moved
    ]:
        detail += f" Meanwhile {series(moved)}."
    advice = (
        "Ask the model’s owner whether it needs retraining." if decay.measure == "auc" else _ASK_WHAT_CHANGED
    )
    if any(each.measure == "base_rate" for each in decay.also_moved):
        advice = f"The {w.cases} may have changed, so ask whether the model and the policy still suit them."
    return Told(_DECAYED[decay.measure] + ("it used to" if decay.first else "expected"), detail, advice)


def _inverted(_: Check, r: SummaryResults, w: SummaryWording) -> Told:
    return Told(
        "the scores point the wrong way",
        f"The {w.cases} that the model ranks first are less often {w.positive} than the others.",
        "Check the score column, and the settings “direction” and “positive”.",
    )


def _unusable_rows(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    return Told(
        "much of the data cannot be used",
        f"{w.numbers.percent(check.value)} of all rows have a gap, and are missing from these figures.",
        "Ask for the export to be checked.",
    )


def _gate(_: Check, r: SummaryResults, w: SummaryWording) -> Told:
    crossed = [each for each in r.gates if each.status == "fail"]
    named = [gate_sentence(each, r, w) for each in crossed[:_MOST_GATES_NAMED]]
    rest = " The PDF lists the others." if len(crossed) > len(named) else ""
    return Told(
        "a limit is crossed" if len(crossed) == 1 else f"{len(crossed)} limits are crossed",
        f"{capital('; '.join(named))}.{rest}",
        "Ask whoever approved the model whether it may stay in use.",
    )


def _capacity(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    (flagged, room), action = _pair(check), r.now.workload.fullest_action or w.action
    return Told(
        "the workload is over capacity",
        f"{w.counted(flagged)} to {action}, with room for {w.numbers.count(room)}.",
        "Add capacity, or have the threshold reviewed.",
    )


def _budget(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    spent, budget = map(w.numbers.money, _pair(check))
    return Told(
        "spending is over budget",
        f"Acting on the flagged {w.cases} costs {spent}, against a budget of {budget}.",
        "Raise the budget, or have the policy reviewed.",
    )


def _loss(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    assert r.against is not None
    return Told(
        "the policy is losing money" if w.numbers.currency else "the policy is losing value",
        f"It did {w.numbers.money(-_pair(check)[0])} worse than {w.rival(r.against)}{_when(r, w)}.",
        "Have the threshold reviewed." + _if_assumed(r, r.judged),
    )


def _score_drift(_: Check, r: SummaryResults, w: SummaryWording) -> Told:
    workload = r.check("workload")
    if workload.state == "alert":
        detail = _against_usual(workload, w, f"of {w.cases} were flagged")
    else:
        now, then = (w.numbers.number(each) for each in (r.now.workload.mean_score, r.usual_mean_score))
        detail = f"They are spread differently from earlier {w.every}s. The average is {now}, against {then}."
    return Told("the scores have shifted", detail, _ASK_WHAT_CHANGED)


def _volume(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    cases, usual = _pair(check)
    change = f"{'up' if cases > usual else 'down'} {w.numbers.percent(abs(r.volume_change or 0.0))}"
    return Told(
        f"the number of {w.cases} is {change}",
        f"{w.counted(cases)} came in, against a usual {w.numbers.count(usual)}.",
        f"Unless you know why, check that no data is {'loaded twice' if cases > usual else 'missing'}.",
    )


def _workload(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    share, usual = _pair(check)
    return Told(
        f"the model flags {'more' if share > usual else 'less'} than usual",
        _against_usual(check, w, f"of {w.cases} were flagged"),
        _ASK_WHAT_CHANGED,
    )


def _recall(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    detail = _against_usual(check, w, f"of {w.positives} were caught{_when(r, w)}")
    return Told("the model catches less than usual", detail, _ASK_THE_OWNER)


def _calibration(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    seen, promised = _pair(check)
    return Told(
        f"the scores {'overstate' if promised > seen else 'understate'} the {w.chance}",
        f"They promised a hit rate of {w.numbers.percent(promised)}{_when(r, w)}, and it was "
        f"{w.numbers.percent(seen)}.",
        "Ask why that gap has opened.",
    )


def _precision(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    detail = _against_usual(check, w, f"of flagged {w.cases} were hits{_when(r, w)}")
    return Told("flags are right less often than usual", detail, _ASK_THE_OWNER)


def _base_rate(check: Check, r: SummaryResults, w: SummaryWording) -> Told:
    rate, usual = _pair(check)
    whole = "the approved" if r.judged and r.judged.outcomes == "approved_only" else "all"
    return Told(
        f"{w.positives} are {'more' if rate > usual else 'less'} common",
        _against_usual(check, w, f"of {whole} {w.cases}{_when(r, w)}"),
        "Check that outcomes are recorded as before. If the change is real, have the threshold reviewed.",
    )


def _outcomes(_: Check, r: SummaryResults, w: SummaryWording) -> Told:
    assert r.due is not None
    return Told(
        "outcomes are missing",
        f"Too many {w.cases} {w.during(r.due.span)} have no outcome to tell how the model did.",
        "Check that outcomes are being recorded. If they always take this long, raise “maturity_days”."
        + _if_assumed(r, r.due),
    )


def phrases(items: tuple[Told, ...]) -> str:
    """For a headline: the first two, or the first and a count."""
    if len(items) > 2:
        return f"{items[0].phrase}, and {len(items) - 1} more problems"
    return series(each.phrase for each in items)


_TELLERS: dict[CheckKind, Callable[[Check, SummaryResults, SummaryWording], Told]] = {
    "constant_scores": _constant_scores,
    "unscored_day": _unscored_day,
    "missing_day": _missing_day,
    "repeated_rows": _repeated_rows,
    "nothing_flagged": _nothing_flagged,
    "segment": _segment,
    "decay": _decay,
    "inverted": _inverted,
    "unusable_rows": _unusable_rows,
    "gate": _gate,
    "capacity": _capacity,
    "budget": _budget,
    "loss": _loss,
    "score_drift": _score_drift,
    "volume": _volume,
    "workload": _workload,
    "recall": _recall,
    "calibration": _calibration,
    "precision": _precision,
    "base_rate": _base_rate,
    "outcomes": _outcomes,
}
