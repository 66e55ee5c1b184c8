"""Whether scores are true chances, and what acting on them as chances is worth."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.approval.grades import BackTest
from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.gates import FIGURES
from reportgen.analysis.stats.bands import Band
from reportgen.analysis.stats.reliability import Reliability
from reportgen.document.blocks import Paragraph, Section, Table
from reportgen.document.charts import Axis, Chart, Dots, Guide, Line, Mark, Panel
from reportgen.sections.approval.grades import low_grades
from reportgen.sections.approval.phrases import decimals
from reportgen.sections.wording import Wording

# An interval within this of 1 vouches for a ratio or a slope.
_CLOSE = 0.25


def calibration(r: ApprovalResults, w: Wording) -> Section:
    found, brier = r.reliability, w.printer(FIGURES["brier"])
    if found is None:
        text = "Calibration, the Brier score and the decision curve need probabilities, so they are left out."
        return Section("calibration", "The scores are not probabilities", (Paragraph(text),))
    rows = (
        ("Observed over expected positives", decimals(w, found.observed_over_expected, 2), "1"),
        ("Intercept, with the slope held at 1", decimals(w, found.intercept, 2), "0"),
        ("Slope, unpenalised", decimals(w, found.slope, 2), "1"),
        (
            f"Brier score; the base rate alone gives {brier(found.brier_without_model)}",
            w.with_interval(found.brier, brier),
            "0",
        ),
    )
    note = "Intercept and slope come from a logistic regression of the outcome on the score’s log odds."
    if found.certain:
        note += f" For it, the scores of exactly 0 or 1 ({w.counted(found.certain)}) move in by a millionth."
    table = Table("calibration", ("Measure", f"Estimate ({w.level} interval)", "Ideal"), rows, note=note)
    panels = (_panel(r.deciles, "By decile", w), _panel(found.bins, "In ten bins of equal width", w))
    caption = f"The observed share of positives against the predicted, with {w.level} intervals"
    heading = _finding(found, r.back_test, w)
    return Section(
        "calibration",
        heading,
        (Chart("calibration", caption, f"{caption}. {heading}.", panels, 2, 64), table),
    )


def _finding(found: Reliability, tested: BackTest | None, w: Wording) -> str:
    ratio, slope = found.observed_over_expected, found.slope
    if ratio and found.level_is_off:
        return f"The scores {'understate' if ratio.value > 1 else 'overstate'} the chance of a positive"
    if slope and found.slope_is_off:
        return f"The scores are too {'extreme' if slope.value < 1 else 'timid'} to be read as chances"
    is_close = all(each and each.low > 1 - _CLOSE and each.high < 1 + _CLOSE for each in (ratio, slope))
    # The back-test marks a shortfall of any size, and this heading must not deny what it shows.
    if tested and (low := low_grades(tested, w)):
        return f"The scores understate the chance of a positive in {low}"
    if tested and tested.overall.understated:
        return f"Overall, the scores {'slightly ' * is_close}understate the chance of a positive"
    if is_close:
        return "In level and slope, the scores are close to true chances"
    return "This data cannot show whether the scores are true chances"


def _panel(bands: Sequence[Band], title: str, w: Wording) -> Panel:
    x, seen = [band.predicted or 0.0 for band in bands], [band.observed for band in bands]
    top = min(1.0, 1.1 * max(*x, *(each.high for each in seen)))
    dots = Dots(
        x, [each.value for each in seen], low=[each.low for each in seen], high=[each.high for each in seen]
    )
    ideal = Line((0, top), (0, top), "Ideal", "muted", "dashed")
    return Panel(w.share_axis("Predicted", top), w.share_axis(high=top), (ideal, dots), title)


def decision_curve(r: ApprovalResults, w: Wording) -> Section | None:
    found = r.net_benefit
    if found is None:
        return None
    rate, chances = r.data.base_rate, found.chances
    # The longest run of thresholds at which the interval lies above both ways of using no model.
    ahead = found.low > np.maximum(found.flag_all, 0)
    starts, ends = np.flatnonzero(np.diff(ahead, prepend=False, append=False)).reshape(-1, 2).T
    heading = "Acting on the scores as chances is not shown to beat flagging all or none"
    if len(starts):
        longest = int(np.argmax(ends - starts))
        low, high = (w.numbers.percent(float(chances[at])) for at in (starts[longest], ends[longest] - 1))
        heading = f"The model beats flagging all or none at chances from {low} to {high}"
    asked = r.choice.formula_threshold if r.choice else None
    useful = float(chances[found.model > 0.02 * rate].max(initial=min(2 * rate, 1.0)))
    end = min(1.0, max(1.2 * useful, 1.2 * (asked or 0.0), float(chances[2])))
    shown = slice(int(np.searchsorted(chances, end)) + 1)
    x = chances[shown].tolist()
    model, low_band, high_band, everyone = (
        (100 * each[shown]).tolist() for each in (found.model, found.low, found.high, found.flag_all)
    )
    marks: tuple[Mark, ...] = (
        *([Guide("x", asked, "At these payoffs")] if asked and asked < end else []),
        Line((0, end), (0, 0), "Flag none", "muted", "dotted"),
        Line(x, everyone, "Flag all", "contrast", "dashed"),
        Line(x, model, "The model", low=low_band, high=high_band),
    )
    panel = Panel(
        w.share_axis("Flag from this predicted chance up", end),
        Axis(lambda tick: w.numbers.number(tick, 6), low=-15 * rate, high=110 * rate),
        marks,
    )
    caption = f"Decision curve: net benefit per 100 {w.cases}, with its {w.level} band"
    text = (
        "Net benefit is the catches less the false alarms, each false alarm weighed by the odds of the "
        "threshold. It needs no payoffs, so a reader who doubts them can pick another threshold."
    )
    chart = Chart("net_benefit", caption, f"{caption}. {heading}.", (panel,), height_mm=55)
    return Section("decision_curve", heading, (chart, Paragraph(text, "note")))
