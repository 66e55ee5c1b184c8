"""A preset's own evidence: page one's chart without costs, the cutoffs, the swap set and the classes."""

from dataclasses import replace

from reportgen.analysis.memo.presets import PresetResults
from reportgen.analysis.memo.results import MemoResults
from reportgen.document.blocks import Block, Heading, Paragraph, Section, Table
from reportgen.document.charts import Chart, Guide, Line, Mark, Marker, Panel
from reportgen.document.numbers import UNDEFINED
from reportgen.sections import policies
from reportgen.sections.memo.curves import recall_chart
from reportgen.sections.memo.options_table import first_label, options_table
from reportgen.sections.memo.presets.columns import columns_of
from reportgen.sections.memo.presets.words import classes_sentences, swap_sentence
from reportgen.sections.wording import Wording, capital, extent
from reportgen.settings import Settings

_MOST_CLASSES, _MOST_MIX_UPS = 12, 5


def leaves_out(key: str, settings: Settings) -> bool:
    """The cutoffs say the same in the job's own measures, so these are printed only when asked for."""
    if settings.preset is None or key in settings.sections or key in (settings.commentary or {}):
        return False
    about_work = settings.capacity or settings.audit or settings.target_recall
    return key == "trades" or (key == "capacity" and not about_work)


def evidence_without_costs(r: MemoResults, w: Wording) -> tuple[Block, ...]:
    preset = r.preset
    assert preset is not None
    subject = preset.subject
    label = (
        first_label(r) if "recommended" in r.options else subject and capital(subject.option.policy.name(w))
    )
    if preset.bad_rate_curve:
        assert w.passing is not None
        *others, everyone = (each.bad_rate for each in preset.bad_rate_curve)
        finding = f"The {w.bad_rate} is not shown to fall if you {w.passing[0]} fewer"
        if any(each.high < everyone.value for each in others):
            finding = f"Holding back the riskiest {w.cases} lowers the {w.bad_rate}"
        chart = _bad_rate_chart(preset, w, str(label))
    else:
        finding, chart = (
            f"The more {w.cases} you {w.action}, the more {w.positives} you reach",
            recall_chart(r, w),
        )
        if subject and "recommended" not in r.options:
            counts, (panel,) = subject.option.counts, chart.panels
            point = Marker(
                counts.flagged_share,
                counts.recall or 0.0,
                f"{label}: {w.percent(counts.recall or 0.0)} caught",
            )
            panel = replace(panel, marks=(*panel.marks[:-1], point))
            chart = replace(chart, alt=f"{chart.caption}. {point.label}.", panels=(panel,))
    if r.doubt in ("too_little", "no_ranking"):
        finding = "The scores cannot be told from a random pick"
    if _cutoffs_lead(r):
        return (
            Heading(finding),
            chart,
            Heading(f"What each threshold gives, for {w.batch}"),
            _cutoff_table(r, w),
        )
    return Heading(finding), chart, *options_table(r, w)


def _cutoffs_lead(r: MemoResults) -> bool:
    return "recommended" not in r.options and not r.limits.constrained


def _bad_rate_chart(preset: PresetResults, w: Wording, label: str) -> Chart:
    assert w.passing is not None
    points = preset.bad_rate_curve
    rates = [each.bad_rate for each in points]
    line = Line(
        [each.passed_share for each in points],
        [each.value for each in rates],
        low=[each.low for each in rates],
        high=[each.high for each in rates],
    )
    marks: list[Mark] = [line]
    caption = alt = f"The {w.bad_rate} among the {w.cases} that you {w.passing[0]}, with its {w.level} band"
    if (limit := w.settings.max_bad_rate) is not None:
        marks.append(Guide("y", limit, f"Limit: {w.percent(limit)}", "contrast"))
    if preset.subject and (counts := preset.subject.option.expected).bad_rate is not None:
        said = f"{label}: {w.percent(counts.bad_rate)}"
        marks.append(Marker(1 - counts.flagged_share, counts.bad_rate, said))
        alt = f"{caption}. {said}."
    # The band over the first few cases is so wide that it would flatten the rest.
    top = min(1.0, 1.15 * max(rates[-1].high, limit or 0.0, *(each.value for each in rates)))
    axes = w.share_axis(f"Share of {w.cases} to {w.passing[0]}, safest first"), w.share_axis(high=top)
    return Chart("bad_rate", caption, alt, (Panel(*axes, tuple(marks)),))


def _cutoff_table(r: MemoResults, w: Wording) -> Table:
    preset, columns = r.preset, columns_of(r, w)
    assert preset is not None
    listed = [each.option.policy for each in preset.cutoffs]
    rows = tuple(
        (
            policies.starred(capital(each.option.policy.name(w)), each.option.within_limits),
            *columns.cells(each.figures),
        )
        for each in preset.cutoffs
    )
    own = preset.subject and preset.subject.option.policy
    bold = listed.index(own) if own in listed else None
    note = " ".join(filter(None, (columns.note, policies.star_note(w, rows))))
    return Table("cutoffs", ("Policy", *columns.header), rows, bold, note=note or None)


def _reach_of_cutoffs(r: MemoResults, w: Wording) -> str:
    assert r.preset is not None
    shares = [each.option.counts.flagged_share for each in r.preset.cutoffs]
    if w.passing:
        passed = extent([1 - each for each in shares], w.percent)
        return f"Depending on the threshold, you {w.passing[0]} {passed} of {w.cases}"
    work = extent(shares, w.workload) + f" {w.cases}" * bool(w.period)
    return f"Depending on the threshold, you {w.action} {work} {w.per}"


def cutoffs(r: MemoResults, w: Wording) -> Section | None:
    if r.preset is None or _cutoffs_lead(r) or len(r.preset.cutoffs) < 2:
        return None
    words = f"Each row is counted on this data as it stands, and scaled to {w.batch}."
    return Section("cutoffs", _reach_of_cutoffs(r, w), (Paragraph(words), _cutoff_table(r, w)))


def swap_set(r: MemoResults, w: Wording) -> Section | None:
    swaps = r.preset and r.preset.swap_set
    if not swaps or not (words := swap_sentence(swaps, w)):
        return None
    groups = {
        "Approved by both": swaps.approved_by_both,
        "Newly approved": swaps.newly_approved,
        "Newly declined": swaps.newly_declined,
        "Declined by both": swaps.declined_by_both,
    }
    rows = tuple(
        (
            name,
            w.percent(each.share),
            w.workload(each.share),
            w.numbers.count(each.cases),
            w.with_interval(each.bad_rate),
        )
        for name, each in groups.items()
    )
    gained, lost = swaps.newly_approved.bad_rate, swaps.newly_declined.bad_rate
    if gained is None or lost is None:
        heading = f"The advice only {'declines' if gained is None else 'approves'} more {w.cases} than today"
    elif gained.high < lost.low:
        heading = "The advice swaps riskier loans for safer ones"
    else:
        heading = "The newly approved are not shown to be safer than the newly declined"
    header = ("The swap set", "Share", capital(w.per), "In the data", f"Bad rate ({w.level} interval)")
    note = "These are plain counts, so they can differ a little from the advice’s, which are out of sample."
    fitted = r.options["recommended"].cross_fitted
    return Section(
        "swap_set",
        heading,
        (Paragraph(words), Table("swap_set", header, rows, note=note if fitted else None)),
    )


def classes(r: MemoResults, w: Wording) -> Section | None:
    found = r.preset and r.preset.classes
    if not found or not (words := classes_sentences(found, w)):
        return None
    quoted, count = policies.quoted, w.numbers.count
    rows = tuple(
        (
            each.name,
            w.percent(each.share),
            w.percent(each.automated_share),
            count(each.errors),
            w.with_interval(each.error_rate),
            each.mostly or UNDEFINED,
        )
        for each in found.answers[:_MOST_CLASSES]
    )
    header = (
        "The model’s answer",
        f"Share of {w.cases}",
        "Automated",
        "Errors",
        f"Error rate ({w.level} interval)",
        "Most often really",
    )
    note = f"Errors are those among the automated {w.cases} in this data."
    if len(found.answers) > len(rows):
        note += (
            f" These are the classes with the most, of {count(len(found.answers))}. The JSON has them all."
        )
    heading = f"No class of answer has more automated errors than {quoted(found.answers[0].name)}"
    if over := [each for each in found.answers if each.over_limit]:
        heading = f"Automated answers of {quoted(over[0].name)} are wrong more often than your limit"
    blocks: list[Block] = [Paragraph(words), Table("classes", header, rows, note=note)]
    if len(found.answers) > 2 and len(repeated := [each for each in found.mix_ups if each.errors >= 2]) > 1:
        mix_ups = tuple(
            (each.actual, each.predicted, count(each.errors), w.percent(each.share))
            for each in repeated[:_MOST_MIX_UPS]
        )
        header_of_pairs = ("True class", "Taken for", "Errors", "Share of automated errors")
        blocks += [
            Heading(f"No mistake is commoner than {quoted(mix_ups[0][0])} taken for {quoted(mix_ups[0][1])}"),
            Table("mix_ups", header_of_pairs, mix_ups, text_columns=2),
        ]
    return Section("classes", heading, tuple(blocks))
