"""Charts of performance against the share of cases checked."""

import numpy as np

from reportgen.analysis.memo.curves import Performance
from reportgen.analysis.memo.results import MemoResults
from reportgen.cases import Floats
from reportgen.document.charts import Axis, Chart, Dash, Line, Mark, Marker, Panel, Tone, Values
from reportgen.sections.memo.options_table import first_label
from reportgen.sections.wording import Wording, capital

_TITLES = {
    "recall": "Caught (recall)",
    "precision": "Hit rate (precision)",
    "lift": "Times a random pick (lift)",
    "accuracy": "Right decisions (accuracy)",
    "f1": "Caught and hit rate as one (F1)",
    "value_recall": "Value caught",
}
_SHARES = ("recall", "precision", "accuracy", "f1", "value_recall")
# Below this base rate, all that matters happens in the first few percent.
_RARE = 0.01


def plotted(values: Floats, scale: float = 1.0) -> Values:
    return [each if np.isfinite(each) else None for each in (values * scale).tolist()]


def share_axis(r: MemoResults, w: Wording, label: str = "", marked: float = 1.0) -> Axis:
    if r.data.base_rate < _RARE or 0 < marked < _RARE:
        return w.share_axis(label and f"{label} (log scale)", low=float(r.performance.shares[0]), log=True)
    return w.share_axis(label)


def line(
    of: Performance, name: str, label: str, tone: Tone = "accent", dash: Dash = "solid", scale: float = 1.0
) -> Line:
    curve = of.curves[name]
    low, high = (None if each is None else plotted(each, scale) for each in (curve.low, curve.high))
    return Line(of.shares.tolist(), plotted(curve.values, scale), label, tone, dash, low, high)


def _lines(r: MemoResults, name: str, scale: float, *, named: bool) -> list[Mark]:
    """The model between a perfect one and what it has to beat."""
    shares, curve = r.performance.shares.tolist(), r.performance.curves[name]
    marks: list[Mark] = []
    if curve.perfect is not None:
        marks.append(Line(shares, plotted(curve.perfect, scale), "Perfect" * named, "muted", "dotted"))
    if r.baseline is not None and name in r.baseline.performance.curves:
        marks.append(line(r.baseline.performance, name, "Today" * named, "contrast", "dashed", scale))
    elif curve.random is not None:
        marks.append(Line(shares, plotted(curve.random, scale), "Random" * named, "muted", "dashed"))
    return [*marks, line(r.performance, name, "Model" * named, scale=scale)]


def recall_chart(r: MemoResults, w: Wording) -> Chart:
    """It marks the recommended policy or, where nothing limits the work, the share that was asked about."""
    share, recall, percent = r.main_audit.share, r.main_audit.recall, w.numbers.percent
    said, marks = f"Top {percent(share)}: {percent(recall)} caught", _lines(r, "recall", 1.0, named=True)
    if chosen := r.options.get("recommended"):
        share, recall = chosen.counts.flagged_share, chosen.counts.recall or 0.0
        said = f"{first_label(r)}: {percent(recall)} caught"
    if r.doubt == "unreachable":
        said = "No point on it meets the constraints"
    else:
        marks.append(Marker(share, recall, said))
    caption = f"Share of {w.positives} caught, with its {w.level} band"
    panel = Panel(
        share_axis(r, w, f"Share of {w.cases} to {w.action}, likeliest first", share),
        w.share_axis(),
        tuple(marks),
    )
    return Chart("recall", caption, f"{caption}. {said}.", (panel,))


def performance_chart(r: MemoResults, w: Wording) -> Chart:
    panels: list[Panel] = []
    for name in r.performance.curves:
        if name == "value_recall" or (name == "recall" and w.settings.payoff is None):
            continue
        scale = w.scale if name == "payoff" else 1.0
        title = f"{capital(w.saving)} over doing nothing" if name == "payoff" else _TITLES.get(name, name)
        marks = _lines(r, name, scale, named=not panels)
        panels.append(Panel(share_axis(r, w), _value_axis(w, name), tuple(marks), title))
    caption = f"Each measure against the share of {w.cases} checked, likeliest first, with {w.level} bands"
    audit = r.main_audit
    alt = (
        f"{caption}. Checking {w.numbers.percent(audit.share)} catches {w.numbers.percent(audit.recall)} "
        f"at a hit rate of {w.numbers.percent(audit.precision)}."
    )
    columns = 2 if len(panels) == 4 else 3
    return Chart("performance", caption, alt, tuple(panels), columns, 38 * -(-len(panels) // columns))


def _value_axis(w: Wording, name: str) -> Axis:
    if name in _SHARES:
        return w.share_axis()
    return w.money_axis() if name == "payoff" else Axis(w.numbers.number, low=0 if name == "lift" else None)
