"""The finding: as a subject, as a headline, and as the first words that say whether to act."""

import datetime
from textwrap import shorten

from reportgen.analysis.core.policy import PerCase
from reportgen.analysis.summary.results import SummaryResults, SummaryStatus
from reportgen.document import blocks
from reportgen.document.blocks import Block, Bullets, Paragraph, Strong
from reportgen.sections.summary.alerts import phrases, told
from reportgen.sections.summary.changes import news, news_phrase
from reportgen.sections.summary.wording import SummaryWording
from reportgen.sections.wording import capital

TONES: dict[SummaryStatus, blocks.Status] = {
    "on_track": "good",
    "holiday": "good",
    "watch": "doubt",
    "first": "doubt",
    "review": "doubt",
    "alert": "bad",
    "empty": "bad",
    "stale": "bad",
}
# A longer title would push the finding out of the inbox's view.
_LONGEST_TITLE = 80
_FEW_CASES = 100


def _unscored_days(r: SummaryResults) -> list[datetime.date]:
    return [each.day for each in r.now.faults if each.kind == "unscored_day"]


def _state(r: SummaryResults, w: SummaryWording) -> tuple[str, str]:
    """The status in a few words, and what follows it."""
    if r.status == "holiday":
        return "a listed holiday", f"no {w.cases} came in"
    if r.status == "empty" and (days := _unscored_days(r)):
        return "needs attention", f"{w.cases} were not scored on {w.days(days)}"
    if r.status == "empty":
        return "needs attention", f"the data holds no {w.cases} for this {w.every}"
    if r.status == "stale":
        assert r.data_ends is not None
        if days := [day for day in _unscored_days(r) if day > r.data_ends]:
            return "needs attention", f"{w.cases} were not scored on {w.days(days)}"
        return "needs attention", f"the data stops on {w.day(r.data_ends)}"
    if r.status == "alert":
        return "needs attention", phrases(told(r, w))
    if r.status == "review" and r.review is not None:
        amount = w.numbers.money(r.review.gain.value)
        return "worth a review", f"a change could {w.save} about {amount} a {w.every}"
    if r.behind and not r.losing:
        return "worth watching", f"{w.earned(r.behind.gain.value)} over {w.periods(r.behind.periods)}"
    if (losing := r.losing) and losing.findings and losing.findings.gain:
        when = "" if losing is r.now else f" {w.during(losing.span)}"
        former = ", under the former policy" * (
            r.schedule.has_replaced(losing.span) and losing.policy.rule != "in_turn"
        )
        return "worth watching", w.earned(losing.findings.gain.value) + when + former
    first = "too early to compare" if r.schedule.model_days or r.breaks else "first summary"
    state = news_phrase(r, w) or (first if r.status == "first" else "on track")
    if r.judged is None or r.judged.findings is None:
        waiting = "no outcomes yet"
        return (state, waiting) if state != "on track" else ("steady so far", waiting)
    findings, when = r.judged.findings, "" if r.judged is r.now else f" {w.during(r.judged.span)}"
    if findings.gain is not None and findings.gain.value > 0:
        return state, w.earned(findings.gain.value) + when
    if w.passing and findings.bad_rate is not None:
        return state, f"the {w.bad_rate} was {w.numbers.percent(findings.bad_rate.value)}{when}"
    if findings.recall is not None:
        return state, f"{w.numbers.percent(findings.recall.value)} of {w.positives} caught{when}"
    action = r.now.workload.fullest_action
    return state, f"{w.counted(r.now.workload.of_action(action).flagged)} to {action or w.action}"


def headline(r: SummaryResults, w: SummaryWording) -> str:
    return capital(": ".join(_state(r, w)))


def subject(r: SummaryResults, w: SummaryWording) -> str:
    title = " ".join((w.settings.title or "Model summary").split())
    if len(title) > _LONGEST_TITLE:
        title = shorten(title, _LONGEST_TITLE, placeholder="…").removeprefix("…") or title[:_LONGEST_TITLE]
    return " ".join(f"{title}, {w.name(r.now.span)}: {', '.join(_state(r, w))}".split())


def lead(r: SummaryResults, w: SummaryWording) -> tuple[Block, ...]:
    def opening(action: str, reason: str) -> Paragraph:
        return Paragraph((Strong(action, TONES[r.status]), " ", reason))

    if r.status == "holiday":
        return (opening("No action is needed.", f"No {w.cases} were expected {w.during(r.now.span)}."),)
    if not r.has_data:
        return (opening("Ask for the data feed to be checked.", _no_data(r, w)),)
    rest = (*news(r, w), *(() if r.review is None else (_proposal(r, w),)))
    if r.status == "alert":
        items = [(Strong(f"{capital(each.phrase)}."), f" {each.detail} {each.advice}") for each in told(r, w)]
        return Bullets(tuple(items)), *rest
    if r.status == "review":
        calm = "There is no alert" if r.losing or r.behind else "Nothing is wrong"
        return opening(f"{calm}, but the policy could do better.", _loss(r, w) or _calm(r, w)), *rest
    if r.status == "watch":
        clear = r.behind and r.behind.is_clearly_behind
        action = "Have the policy reviewed." if clear else f"Watch the next {w.every}s."
        return opening(action, _loss(r, w)), *rest
    return opening("Nothing new needs action." if r.review else "No action is needed.", _calm(r, w)), *rest


def _loss(r: SummaryResults, w: SummaryWording) -> str:
    if r.behind and r.against:
        return w.in_all(r.behind, r.against)
    period = r.losing
    if period is None or period.findings is None or period.findings.gain is None or period.against is None:
        return ""
    why = f"One such {w.every} can be bad luck"
    if r.schedule.has_replaced(period.span):
        why = "That policy has been replaced"
    return (
        f"The policy did {w.numbers.money(-period.findings.gain.value)} worse than {w.rival(period.against)} "
        f"{w.during(period.span)}. {why}, so it raises no alert."
    )


def _calm(r: SummaryResults, w: SummaryWording) -> str:
    if not r.compared:
        whose = " of this model" if r.schedule.model_days else ""
        return f"There is no earlier {w.every}{whose} to compare with yet, so a change would not show."
    what = "The figures are" if r.earlier_findings else "The volume and the scores are"
    earlier = w.counted(r.compared, f"earlier {w.every}")
    began = (r.judged or r.now).span.first_day
    if r.earlier_findings and any(
        r.periods[0].span.first_day < day <= began for day in r.schedule.change_days
    ):
        earlier = f"{w.counted(len(r.earlier_findings), f'earlier {w.every}')} under the same policy"
    if r.now.holidays and r.check("volume").state == "clear":
        what = f"Allowing for the holiday on {w.days(r.now.holidays)}, {what[0].lower()}{what[1:]}"
    calm = f"{what} in line with {earlier}."
    if r.now.workload.cases < _FEW_CASES:
        calm += f" With only {w.counted(r.now.workload.cases)}, though, even a large change may not show."
    return calm


def _no_data(r: SummaryResults, w: SummaryWording) -> str:
    unknown = f"Nothing can be said of how the model did {w.during(r.now.span)}."
    if unscored := sum(each.cases for each in r.now.faults if each.kind == "unscored_day"):
        return f"{capital(w.counted(unscored))} came in without a score. {unknown}"
    if r.status == "stale":
        assert r.data_ends is not None
        last, end = w.numbers.date(r.data_ends), w.numbers.date(r.now.span.last_day)
        return f"The last {w.case} is dated {last}, though the {w.every} ran to {end}. {unknown}"
    return f"Either no {w.cases} came in, or they were not scored or not exported. {unknown}"


def _proposal(r: SummaryResults, w: SummaryWording) -> Paragraph:
    better = r.review
    assert better is not None
    value = w.numbers.money(better.gain.value)
    if better.proposed_on is not None:
        return Paragraph(
            f"The review that was proposed on {w.day(better.proposed_on)} is still open: to "
            f"{better.policy.instruction(w)} could {w.save} about {value} more a {w.every}."
        )
    kind = "rule" if isinstance(r.policy, PerCase) or r.policy.actions else "threshold"
    usual = f" in place of {w.numbers.count(better.flagged_now)}"
    over = w.periods(better.periods).removeprefix("1 ")
    return Paragraph(
        (
            Strong(f"Ask for a review of the {kind}."),
            f" The proposal is to {better.policy.instruction(w)}. Over the last {over} with "
            f"outcomes, that would have {w.saved} another {value} a {w.every} {w.likely(better.gain)}, with "
            f"{w.counted(better.flagged)} a {w.every} to {w.action}{usual}. Nothing has been changed.",
        ),
        "warning",
    )
