"""What the mail says of the past: the policies in force, what changed, and the periods that had no mail."""

import datetime

from reportgen.analysis.summary.figures import PeriodFigures
from reportgen.analysis.summary.results import SummaryResults
from reportgen.analysis.summary.schedule import AsDecided, Stint
from reportgen.document.blocks import Paragraph, Strong
from reportgen.sections.summary.wording import SummaryWording
from reportgen.sections.wording import capital, series

_MOST_LISTED, _MOST_LEFT_OUT = 3, 5
# After this many periods, a break no longer explains why so few are compared with.
_RECENT_PERIODS = 12
_BREAKS = {
    "scores": "the scores shifted",
    "ranking": "the model’s ranking changed",
    "base_rate": "the share of {positives} changed",
}


def policy_sentence(r: SummaryResults, w: SummaryWording) -> str:
    stint, changes = r.schedule.current, r.schedule.change_days
    since = f" since {w.numbers.date(changes[-1])}" if changes else ""
    source = f", from {stint.source}" if stint.source else ""
    sentence = f"The policy in use{since}{source}: {stint.policy.instruction(w)}."
    if w.settings.decision and not isinstance(stint.policy, AsDecided):
        sentence += f" The figures count what was really done, as “{w.settings.decision}” records it."
    return sentence


def policy_history(r: SummaryResults, w: SummaryWording) -> str:
    """The policies before today's, as far back as the periods that are shown."""
    changes = [each for each in r.schedule.changes() if each[0] > r.periods[0].span.first_day]
    return " ".join(
        f"Before {w.numbers.date(day)}: {old.policy.instruction(w)}{_model(old, ', with model ')}."
        for day, old, _ in reversed(changes)
    )


def assumed_for(r: SummaryResults, period: PeriodFigures) -> bool:
    """Whether nothing says which policy was in force when a period began."""
    known = r.schedule.known_from
    return not isinstance(period.policy, AsDecided) and (known is None or period.span.first_day < known)


def assumption(r: SummaryResults, w: SummaryWording) -> str:
    first = next((each for each in r.periods if each.workload.cases), None)
    if first is None or not assumed_for(r, first):
        return ""
    known = r.schedule.known_from
    if known is None or len(r.schedule.stints) == 1:
        when = "" if known is None else f" before {w.numbers.date(known)}"
        return (
            f"Nothing is on record of which policy was in use{when or ' earlier'}, so every {w.every} "
            "is counted as if this one had been in use."
        )
    return (
        f"Nothing is on record of the policy before {w.numbers.date(known)}, so the first that is known "
        f"stands for that time too: {r.schedule.stints[0].policy.instruction(w)}."
    )


def _model(stint: Stint, words: str) -> str:
    return f"{words}“{stint.model}”" if stint.model else ""


def _what_is_new(old: Stint, new: Stint) -> str:
    if old.model != new.model:
        return "model"
    return "threshold" if old.policy.rule == new.policy.rule == "threshold" else "policy"


def news_phrase(r: SummaryResults, w: SummaryWording) -> str | None:
    """For the subject of the one mail that covers a change."""
    if not r.news:
        return None
    day, old, new = r.news[-1]
    return f"a new {_what_is_new(old, new)} since {w.day(day)}"


def news(r: SummaryResults, w: SummaryWording) -> list[Paragraph]:
    """The changes in the periods that this mail covers, and one that has come since."""
    found = []
    for day, old, new in r.news[-_MOST_LISTED:]:
        what = _what_is_new(old, new)
        rule = f"The policy is now to {new.policy.instruction(w)}."
        if what == "threshold":
            rule = f"It went from {old.policy.noun(w)} to {new.policy.noun(w)}."
        counted = (
            "" if w.settings.decision else " Earlier days are counted under the policy that was in force."
        )
        compared = f" No {w.every} is compared with those of the former model." if what == "model" else ""
        lead = f"The {what} changed{_model(new, ' to ') if what == 'model' else ''} on {w.day(day)}."
        found.append(Paragraph((Strong(lead), f" {rule}{counted}{compared}{_unsure(day, new, w)}")))
    for day, old, new in r.schedule.changes()[-1:]:
        if day > r.now.span.last_day:
            what = _what_is_new(old, new)
            since = f"The {what} changed on {w.day(day)}.{_unsure(day, new, w)}"
            found.append(Paragraph(f"{since} These figures are from before that day."))
    return found


def _unsure(day: datetime.date, new: Stint, w: SummaryWording) -> str:
    if new.former_seen is None or (day - new.former_seen).days <= 1:
        return ""
    return (
        f" That is the day on which a run first saw it. It may have begun as early as "
        f"{w.day(new.former_seen)}; if so, list it in “policies”."
    )


def fixed_reference(r: SummaryResults, w: SummaryWording) -> str:
    """To follow a figure: "in the approval", "in its first 8 weeks, from Jan 5"."""
    assert r.decay is not None and r.judged is not None
    if r.decay.first is None or r.decay.last is None:
        return f"in the {r.schedule.on(r.judged.span.last_day).source_kind} that set the policy"
    first, last = w.numbers.date(r.decay.first.first_day), w.numbers.date(r.decay.last.last_day)
    return f"from {first} to {last}"


def limits_of_comparison(r: SummaryResults, w: SummaryWording) -> list[str]:
    found = []
    sudden = [each for each in r.breaks if each.sudden]
    if sudden and r.now.span.shifted(-_RECENT_PERIODS).first_day < sudden[-1].on < r.now.span.first_day:
        what = _BREAKS[sudden[-1].what].format(positives=w.positives)
        found.append(
            f"{capital(what)} around {w.day(sudden[-1].on)}, and it has lasted. The figures that it moved "
            f"are compared only with {w.every}s on the same side of that day."
        )
    if unwatched := r.schedule.current.unwatched:
        found.append(f"Not watched, of the approval’s gates: {series(f'“{each}”' for each in unwatched)}.")
    return found


def left_out(r: SummaryResults, w: SummaryWording) -> str:
    """The earlier periods that are charted, but are no part of the usual."""
    if not r.left_out:
        return ""
    older, latest = r.left_out[:-_MOST_LEFT_OUT], r.left_out[-_MOST_LEFT_OUT:]
    names = [w.day(each.first_day) if w.every == "week" else w.name(each) for each in latest]
    which = series([*names, w.counted(len(older), "earlier one")] if older else names)
    weeks = f"the week{'s' * (len(names) > 1)} of " * (w.every == "week")
    return f"The comparisons leave out {weeks}{which}, in which data is missing or faulty."


def missed_periods(r: SummaryResults, w: SummaryWording) -> list[str]:
    """The periods that had no mail, and the outcomes that no mail has judged."""
    unmailed = [each for each in r.missed if each.check("missing_day").state != "not_run"]
    judged = [each for each in r.missed if each.due]
    found = []
    if unmailed:
        loads = [each.now.workload for each in unmailed]
        cases, flagged = sum(each.cases for each in loads), sum(each.flagged for each in loads)
        found.append(
            f"No mail covered {_named(unmailed, w)}, so this one does: {w.counted(cases)} came in, with "
            f"{w.numbers.count(flagged)} to {w.action}."
        )
    if judged:
        calm = "" if any(each.alerts for each in judged) else ", and raised no alert"
        found.append(f"The outcomes of {_named(judged, w)} were checked too{calm}.")
        for each in judged if len(judged) <= _MOST_LISTED else ():
            if each.judged and (findings := each.judged.findings) and findings.gain and each.against:
                when = w.during(each.now.span)
                found.append(
                    f"There was {w.earned(findings.gain.value)} {when}, against {w.rival(each.against)}."
                )
    return found


def _named(parts: list[SummaryResults], w: SummaryWording) -> str:
    spans = [each.now.span for each in parts]
    if len(spans) > _MOST_LISTED:
        return f"{w.periods(len(spans))} from {w.day(spans[0].first_day)} to {w.day(spans[-1].last_day)}"
    return series(map(w.named, spans))
