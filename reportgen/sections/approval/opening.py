"""Page one: the model, the policy, the gates, the open findings, and room to sign."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen.analysis.approval.policy import Judgement
from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.gates import GateStatus, overall
from reportgen.analysis.guards import Oddity
from reportgen.analysis.tuning.sensitivity import Driver
from reportgen.document.blocks import (
    Block,
    Bullets,
    Heading,
    Paragraph,
    Section,
    SignOff,
    Strong,
    Table,
    Text,
)
from reportgen.sections.actions import what_flagged_means, workloads
from reportgen.sections.approval.about import model_name, or_gap
from reportgen.sections.approval.findings import findings, gate_findings, group_findings, sentence
from reportgen.sections.approval.gates import gates_table, grouped, worst_first
from reportgen.sections.approval.phrases import option_noun
from reportgen.sections.named_assumptions import Figure, shown
from reportgen.sections.presets import job_effect
from reportgen.sections.wording import Wording, capital, series
from reportgen.settings.approval import Finding, Severity

# Page one lists this many gates at most, and findings up to this many and this many characters.
_MOST_GATES, _MOST_FINDINGS, _MOST_CHARACTERS = 9, 8, 1100
# That is with three signers. Each further one takes the room of a gate, a finding and these characters.
_CHARACTERS_A_SIGNER = 100
_SEVERITIES: dict[Severity, Strong] = {
    "high": Strong("High.", "bad"),
    "medium": Strong("Medium.", "doubt"),
    "low": Strong("Low."),
}
_NEXT_STEPS: dict[GateStatus | None, str] = {
    "pass": "Every limit that was set is met. Weigh the risks and any open findings, then sign or refuse.",
    "fail": "A limit that was set is not met. Before signing, have that put right or record a waiver.",
    "lacks_evidence": "Not every limit is shown to be met. Ask for the missing evidence before signing.",
    None: "Agree on limits, set them as gates, and have this report written again.",
}
_SIGNING = (
    "This report is evidence for a validation. It approves nothing by itself, and makes no claim of "
    "compliance with any regulation."
)


def headline(r: ApprovalResults, w: Wording) -> str:
    results = [overall(group) for group in grouped(r.gates)]
    total, failed, open_ = len(results), results.count("fail"), results.count("lacks_evidence")
    subject = "The policy" if r.judgement else "The model"
    if not total:
        return "No gates were set, so nothing has passed or failed"
    if r.judgement is not None and r.judgement.policy.column is None:
        subject = "The policy, which uses no model,"
    among = "its one gate" if total == 1 else f"{failed or open_} of its {total} gates"
    if failed:
        return f"{subject} fails {among}" + (f", and lacks evidence for {open_} more" if open_ else "")
    if open_:
        return f"{subject} lacks evidence for {among}"
    passed = among if total == 1 else "both gates" if total == 2 else f"all {total} gates"
    differ = any(any(group_findings(r, w, name)) for name in r.groups)
    return f"{subject} passes {passed}" + (", but its results differ between groups" if differ else "")


def _room(w: Wording) -> tuple[int, int, int]:
    """How many gates, findings and characters of findings page one has room for."""
    further = max(len(w.settings.approving.sign_off) - 3, 0)
    return _MOST_GATES - further, _MOST_FINDINGS - further, _MOST_CHARACTERS - further * _CHARACTERS_A_SIGNER


def _on_page_one(found: tuple[Finding, ...], r: ApprovalResults, w: Wording) -> list[Finding]:
    """Gaps between groups get room first. A gate's finding gets it last, since the table shows its result."""
    first, last = {each for name in r.groups for each in group_findings(r, w, name)}, set(gate_findings(r, w))
    shown: set[Finding] = set()
    _, most, room = _room(w)
    for each in sorted(found, key=lambda each: (each not in first, each.severity == "low", each in last)):
        if len(shown) < most and (length := len(sentence(each, w))) <= room:
            shown.add(each)
            room -= length
    return [each for each in found if each in shown]


def _bullets(found: Iterable[Finding], w: Wording) -> Bullets:
    return Bullets(tuple((_SEVERITIES[each.severity], " ", sentence(each, w)) for each in found))


def _gates(r: ApprovalResults, w: Wording) -> Block:
    groups = grouped(r.gates)
    if not groups:
        return Paragraph(
            "No limits were set beforehand, so this report shows nothing as approved.", "warning"
        )
    most = _room(w)[0]
    if len(groups) <= most:
        return gates_table("gates", groups, r, w)
    ranked = worst_first(r.gates)
    table = gates_table("gates", ranked[:most], r, w)
    rest = "The others pass" if overall(ranked[most]) == "pass" else "None of the others does worse"
    more = f"These are {most} of the {len(groups)} gates. {rest}: see “All gates”."
    return replace(table, note=f"{more} {table.note}")


def all_gates(r: ApprovalResults, w: Wording) -> Section | None:
    groups = grouped(r.gates)
    if len(groups) <= _room(w)[0]:
        return None
    return Section("gates", "All gates", (replace(gates_table("all_gates", groups, r, w), note=None),))


def opening(r: ApprovalResults, w: Wording) -> Section:
    stated, found = w.settings.approving, findings(r, w)
    model = (
        *((name, "; ") if (name := model_name(w)) else ("Name ", or_gap(None), "; ")),
        "version ",
        or_gap(stated.version),
        "; owner ",
        or_gap(stated.owner),
    )
    policy: Text = "None. This report covers the scores alone."
    if r.judgement is not None:
        policy = Strong(capital(r.judgement.policy.instruction(w)))
    rows = (
        ("Model", _joined(model)),
        ("Policy\xa0to\xa0approve", policy),
        *(stakes(r.judgement, w, r.oddities) if r.judgement else ()),
        ("Judged on", _basis(r, w)),
        ("Next step", _NEXT_STEPS[r.status]),
    )
    shown = _on_page_one(found, r, w)
    listed: list[Block] = [_bullets(shown, w)] if shown else []
    if left := [each for each in found if each not in shown]:
        rest, high = w.counted(len(left), "more finding"), sum(each.severity == "high" for each in left)
        severe = f", with {high} of high severity" if high else ""
        columns = [name for name in r.groups if any(each in left for each in group_findings(r, w, name))]
        gaps = f" They include gaps between groups by {series(map(w.called, columns))}." if columns else ""
        listed.append(Paragraph(f"See “Further open findings” for {rest}{severe}.{gaps}", "note"))
    blocks = (
        Table("subject", (), rows, text_columns=2),
        Heading("Gates"),
        _gates(r, w),
        Heading("Open findings"),
        *(listed or [Paragraph("The checks in this report raised none.")]),
        Heading("Sign-off"),
        SignOff(stated.sign_off or ("", "", ""), _SIGNING),
    )
    return Section("approval", None, blocks)


def _joined(texts: tuple[Text, ...]) -> Text:
    return tuple(part for text in texts for part in (text if isinstance(text, tuple) else (text,)))


def further_findings(r: ApprovalResults, w: Wording) -> Section | None:
    found = findings(r, w)
    shown = _on_page_one(found, r, w)
    rest = [each for each in found if each not in shown]
    return Section("findings", "Further open findings", (_bullets(rest, w),)) if rest else None


def _basis(r: ApprovalResults, w: Wording) -> str:
    data, date = r.data, w.numbers.date
    judged = f"{w.counted(data.rows)}, {w.numbers.count(data.positives)} of them {w.positive}"
    if data.first_date is not None and data.last_date is not None:
        judged += f", from {date(data.first_date)} to {date(data.last_date)}"
    if r.choice is None:
        return f"{judged}."
    if not r.choice.tuned:
        return f"{judged}. The policy was stated, and not retuned."
    if r.earlier is not None:
        return f"{judged}. The policy was chosen on {w.numbers.count(r.earlier.data.rows)} earlier ones."
    fitted = ""
    if r.judgement is not None and r.judgement.proposed.cross_fitted:
        fitted = f", so no more is claimed for it than on {w.cases} held out of the choice (cross-fitting)"
    return f"{judged}. The policy was chosen on them too{fitted}."


def stakes(found: Judgement, w: Wording, oddities: tuple[Oddity, ...]) -> list[tuple[str, str]]:
    counts, percent = found.proposed.expected, w.numbers.percent
    flagged, caught = percent(counts.flagged_share), percent(counts.recall)
    effect = f"It flags {flagged} of {w.cases} and catches {caught} of {w.positives}."
    if own := job_effect(w, counts, oddities):
        effect = f"With it {own}."
    if counts.actions:
        effect = f"You {workloads(w, counts)}. {what_flagged_means(w)} {effect}"
    if found.gain is not None and found.against is not None:
        effect += f" Against {option_noun(w, found, found.against)}, it {w.effect(found.gain, w.save + 's')}."
    for key, gain in (("default", found.over_default), (found.rival, found.lead)):
        if (
            key
            and gain
            and found.options[key].policy not in (found.policy, found.options[str(found.against)].policy)
        ):
            effect += f" Against {option_noun(w, found, key)}, it {w.difference(gain.value)}."
    risks = " ".join((*_errors(found, w), *_doubts(found, w)))
    return [("Effect", effect), *([("Risks", risks)] if risks else [])]


def _errors(found: Judgement, w: Wording) -> Iterator[str]:
    counts, percent = found.proposed.expected, w.numbers.percent
    clauses = []
    if counts.recall is not None and counts.recall < 1:
        clauses.append(f"it misses {percent(1 - counts.recall)} of {w.positives}")
    if counts.precision is not None and counts.precision < 1:
        clauses.append(f"{percent(1 - counts.precision)} of the {w.cases} that it flags are flagged wrongly")
    if clauses:
        yield capital(f"{', and '.join(clauses)}.")


def _doubts(found: Judgement, w: Wording) -> Iterator[str]:
    gain = found.gain
    if gain is None or gain.value <= 0:
        return
    if gain.low <= 0:
        yield f"The {w.saving} may be luck."
    fragile = [
        _breaking_move(driver, w)
        for driver in shown(found.sensitivity, w)
        if any(each.value <= 0 for each in driver.gains)
    ]
    if fragile:
        yield f"The {w.saving} can vanish if {series(fragile, 'or')}."


def _breaking_move(driver: Driver, w: Wording) -> str:
    """As "the cost of each miss falls from $100 to $79": the least error that undoes the gain."""
    figure = Figure(driver.name, w, driver.scenarios[-1].value <= 0)
    is_rate = driver.name == "base_rate"
    noun = f"the share of {w.positives}" if is_rate else figure.noun
    if driver.break_even is None:
        return f"{noun} is at one end of its range"
    stated, even = figure.sign * driver.stated, figure.sign * driver.break_even
    verb = "rises" if even > stated else "falls"
    if driver.is_multiple:
        return f"{noun} {verb} to {figure.text(even)} the stated figure"
    return f"{noun} {verb} from {(figure.text if is_rate else figure.exact)(stated)} to {figure.text(even)}"
