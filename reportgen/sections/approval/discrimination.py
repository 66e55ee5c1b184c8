"""How well the model ranks: its figures, its curves, its deciles and its challengers."""

import numpy as np

from reportgen.analysis.approval.curves import Trace
from reportgen.analysis.approval.results import ApprovalResults
from reportgen.cases import Floats
from reportgen.document.blocks import Section, Table
from reportgen.document.charts import Chart, Guide, Line, Mark, Marker, Panel
from reportgen.sections import policies
from reportgen.sections.approval.phrases import decimals, p_value, score_axis, shares
from reportgen.sections.wording import Wording, capital, series


def discrimination(r: ApprovalResults, w: Wording) -> Section:
    found, fixed = r.discrimination, w.numbers.fixed
    times = w.numbers.of_100(found.auc.value).replace(" of ", " times in ")
    heading = (
        f"The model ranks a positive above a negative {times}"
        if found.auc.low > 0.5
        else "The model is not shown to rank better than chance"
    )
    rows = (
        ("AUC, with DeLong’s interval", decimals(w, found.auc), fixed(0.5)),
        ("Gini: twice the AUC, less 1", decimals(w, found.gini), fixed(0)),
        ("KS: the widest gap between the classes", decimals(w, found.ks), fixed(0)),
        ("Average precision", decimals(w, found.average_precision), fixed(r.data.base_rate)),
    )
    table = Table("discrimination", ("Measure", f"Estimate ({w.level} interval)", "With no skill"), rows)
    return Section("discrimination", heading, (_curves(r, w), table))


def _line(trace: Trace) -> Line:
    return Line(trace.x.tolist(), trace.y.tolist(), low=trace.low.tolist(), high=trace.high.tolist())


def _curves(r: ApprovalResults, w: Wording) -> Chart:
    counts = r.judgement.proposed.counts if r.judgement else None

    def mark(x: float | None, y: float | None) -> tuple[Marker, ...]:
        return () if x is None or y is None else (Marker(x, y, "Policy", "contrast"),)

    roc = Panel(
        w.share_axis("False alarm rate"),
        w.share_axis(),
        (
            Line((0, 1), (0, 1), "No skill", "muted", "dashed"),
            _line(r.roc),
            *(mark(counts.false_alarm_rate, counts.recall) if counts else ()),
        ),
        "ROC curve: recall",
    )
    precision = Panel(
        w.share_axis("Recall"),
        w.share_axis(),
        (
            Line((0, 1), (r.data.base_rate,) * 2, "No skill", "muted", "dashed"),
            _line(r.precision_recall),
            *(mark(counts.recall, counts.precision) if counts else ()),
        ),
        "Precision against recall",
    )
    caption = f"What each threshold trades, with {w.level} bands"
    alt = f"ROC and precision-recall curves. The AUC is {decimals(w, r.discrimination.auc)}."
    return Chart("curves", caption, alt, (roc, precision), 2, 64)


def distributions(r: ApprovalResults, w: Wording) -> Section:
    found, edges = r.histogram, r.histogram.edges.tolist()

    def stepped(values: Floats) -> list[float]:
        return list(np.append(values[0], values).tolist())

    guides = []
    for threshold in r.judgement.policy.thresholds if r.judgement else ():
        if edges[0] <= threshold <= edges[-1]:
            guides.append(Guide("x", threshold, f"Threshold {w.numbers.exact(threshold)}", "ink"))
    marks: tuple[Mark, ...] = (
        *guides,
        Line(edges, stepped(found.negatives), "Negatives", "contrast", "dashed", steps=True),
        Line(edges, stepped(found.positives), "Positives", steps=True),
    )
    panel = Panel(score_axis(w, "Score", edges[0], edges[-1]), w.share_axis(high=None), marks)
    caption = "The share of each class by score. The outer steps include the tails"
    alt = f"Score distributions by class. Their widest gap is {decimals(w, r.discrimination.ks)}."
    heading = f"The scores of positives and negatives overlap by {w.numbers.percent(found.overlap)}"
    return Section("distributions", heading, (Chart("distributions", caption, alt, (panel,), height_mm=48),))


def deciles(r: ApprovalResults, w: Wording) -> Section:
    numbers, top, predicts = w.numbers, r.deciles[0], r.reliability is not None
    rows = tuple(
        (
            str(place),
            " to ".join(
                dict.fromkeys(numbers.number(end) for end in (band.lowest_score, band.highest_score))
            ),
            numbers.count(band.rows),
            numbers.count(band.positives),
            *([] if band.predicted is None else [w.numbers.percent(band.predicted)]),
            shares(w, band.observed),
            numbers.fixed(band.lift, 2),
            numbers.percent(band.cumulative_recall),
        )
        for place, band in enumerate(r.deciles, 1)
    )
    header = (
        "Decile",
        "Scores",
        capital(w.cases),
        "Positives",
        *["Predicted"] * predicts,
        f"Observed ({w.level} interval)",
        "Lift",
        "Caught so far",
    )
    note = "Likeliest positives first. Equal scores stay together, so bands can be fewer or uneven."
    if w.settings.weight or w.settings.base_rate:
        note += " The two counts are as seen; all else is weighted."
    heading = (
        f"The likeliest {numbers.percent(top.share)} of {w.cases} hold "
        f"{numbers.percent(top.cumulative_recall)} of the positives"
    )
    return Section("deciles", heading, (Table("deciles", header, rows, text_columns=2, note=note),))


def challengers(r: ApprovalResults, w: Wording) -> Section | None:
    if not r.challengers:
        return None
    fixed = w.numbers.fixed
    ahead = [policies.quoted(name) for name, each in r.challengers.items() if each.difference.high < 0]
    others = "its challenger" if len(r.challengers) == 1 else "every challenger"
    if ahead:
        heading = f"The model ranks worse than {series(ahead)}"
    elif all(each.difference.low > 0 for each in r.challengers.values()):
        heading = f"The model ranks better than {others}"
    else:
        heading = f"The model is not shown to rank better than {others}"
    own = r.discrimination
    brier = r.reliability.brier.value if r.reliability else None
    rows = [
        (r.model, decimals(w, own.auc), "", "", fixed(own.average_precision.value), w.numbers.number(brier))
    ]
    rows += (
        (
            name,
            decimals(w, each.auc),
            decimals(w, each.difference),
            p_value(w, each.p_value),
            fixed(each.average_precision),
            w.numbers.number(each.brier),
        )
        for name, each in r.challengers.items()
    )
    header = ("Score", "AUC", "The model’s lead", "p", "Average precision", "Brier")
    text = f"Each is scored on the same {w.cases}, and compared by DeLong’s paired test, two-sided."
    if len(r.challengers) > 1:
        text += " The p-values are not adjusted for the number of challengers."
    return Section("models", heading, (Table("challengers", header, tuple(rows), 0, note=text),))
