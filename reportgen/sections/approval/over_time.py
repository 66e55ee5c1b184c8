"""The policy's results by month or vintage, and the findings that they raise."""

from collections.abc import Iterator

from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.time.results import OverTime
from reportgen.document.blocks import Paragraph, Section, Table
from reportgen.sections import changes
from reportgen.sections.approval.phrases import option_noun
from reportgen.sections.dates import period_name
from reportgen.sections.over_time import KEY, heading, periods_chart
from reportgen.sections.wording import Wording, capital
from reportgen.settings.approval import Finding

_MOST_ROWS = 40


def time_findings(r: ApprovalResults, w: Wording) -> Iterator[Finding]:
    found = r.over_time
    if found is None:
        return
    if (late := found.unfinished) is not None:
        readings = f"{changes.late_shift(late, w)} {changes.both_readings(late, w)}"
        yield Finding(f"The latest outcomes look unfinished. {readings} {changes.HOW_TO_SETTLE}", "high")
    if (change := found.change) is not None:
        text = f"{changes.what_happened(found, w)}. {changes.evidence_of(change, w)}"
        if r.data.first_date is None or r.data.first_date >= change.since:
            yield Finding(text)
        else:
            advice = f"To judge the model as it is now, set “since” to {change.since}."
            yield Finding(f"{text} The figures mix {w.cases} from before and after. {advice}", "high")
    yield from _latest_workload(r, found, w)
    if gone := changes.left_out(found, w):
        yield Finding(gone, "low")


def _latest_workload(r: ApprovalResults, found: OverTime, w: Wording) -> Iterator[Finding]:
    """A workload that creeps up can pass its gate on the whole, and already be past it."""
    gate = next((each for each in r.gates if each.name == "max_flagged_share"), None)
    if gate is None or gate.status == "fail" or len(found.periods) < 2:
        return
    span, latest = list(found.periods.items())[-1]
    if latest.counts is not None and (share := latest.counts.flagged_share) > gate.limit:
        yield Finding(
            f"In the latest {found.every}, {period_name(span, w)}, the policy flags "
            f"{w.numbers.percent(share)} of {w.counted(latest.cases)}. Its gate allows "
            f"{w.numbers.percent(gate.limit)}."
        )


def over_time(r: ApprovalResults, w: Wording) -> Section | None:
    found, judgement = r.over_time, r.judgement
    if found is None or len(found.periods) < 2:
        return None
    against = option_noun(w, judgement, found.against) if judgement and found.against else None
    sentences = [f"Each {w.case} is counted in the {found.every} of its date."]
    if found.change is not None:
        sentences.append(changes.evidence_of(found.change, w))
    if found.unfinished is not None:
        sentences += [changes.late_shift(found.unfinished, w), changes.both_readings(found.unfinished, w)]
        if found.finished is not None and (counts := found.finished.counts) and counts.precision is not None:
            sentences.append(
                f"Before that day, the policy’s hit rate is {w.numbers.percent(counts.precision)}, and it "
                f"catches {w.numbers.percent(counts.recall)} of {w.positives}."
            )
    if r.choice is not None and r.choice.tuned and (r.earlier is None or w.settings.approving.split_date):
        sentences.append(
            f"These plain counts flatter the policy a little on the {w.cases} that it was tuned on."
        )
    uses_model = judgement is not None and judgement.policy.column is not None
    chart = periods_chart(found, w, against, uses_model=uses_model)
    return Section(
        KEY,
        heading(found, w),
        (Paragraph(" ".join(sentences)), chart, Paragraph("The results in each period:"), _table(found, w)),
    )


def _table(found: OverTime, w: Wording) -> Table:
    numbers, rows = w.numbers, []
    for span, each in list(found.periods.items())[-_MOST_ROWS:]:
        cells = {
            capital(found.every): period_name(span, w),
            capital(w.cases): numbers.count(each.cases),
            "Positive": numbers.percent(each.levels.base_rate),
            "AUC": numbers.fixed(each.levels.auc, 2),
        }
        if each.counts is not None:
            cells["Flagged"] = numbers.percent(each.counts.flagged_share)
            cells["Caught"] = numbers.percent(each.counts.recall)
            cells["Hit rate"] = numbers.percent(each.counts.precision)
        if each.gain is not None:
            cells[capital(w.saving)] = w.short(each.gain.value, signed=True)
        rows.append(tuple(cells.values()))
    notes = ["The AUC is from bins of scores.", *[w.money_note] * (found.against is not None)]
    if len(found.periods) > _MOST_ROWS:
        notes.append("Earlier periods are in the chart and in results.json.")
    return Table("periods", tuple(cells), tuple(rows), note=" ".join(notes))
