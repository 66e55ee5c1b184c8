"""Charts of one figure over the periods."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.analysis.summary.alerts import CheckKind
from reportgen.analysis.summary.figures import Workload
from reportgen.analysis.summary.results import SummaryResults
from reportgen.document.charts import Axis, Bars, Chart, Line, Mark, Marker, Panel
from reportgen.sections.summary.alerts import most_pressing_first
from reportgen.sections.summary.wording import SummaryWording
from reportgen.sections.wording import capital

# The trend that shows each alert best.
_FOR_ALERT: dict[CheckKind, str] = {
    "capacity": "workload",
    "workload": "workload",
    "loss": "gain",
    "missing_day": "volume",
    "unscored_day": "volume",
    "repeated_rows": "volume",
    "constant_scores": "score",
    "segment": "recall",
    "score_drift": "score",
    "volume": "volume",
    "recall": "recall",
    "calibration": "precision",
    "precision": "precision",
    "base_rate": "base_rate",
}
_FOR_GATE = {
    "flagged_share": "workload",
    "psi": "score",
    "bad_rate": "recall",
}


@dataclass(frozen=True)
class Trend:
    title: str
    values: list[float | None]
    wording: Callable[[float], str]
    # Amounts are bars from zero; levels are a line.
    bars: bool = False

    @property
    def points(self) -> list[tuple[int, float]]:
        return [(at, value) for at, value in enumerate(self.values) if value is not None]


def trends(r: SummaryResults, w: SummaryWording) -> dict[str, Trend]:
    """Those with at least two points."""
    whole = "those approved" if r.judged and r.judged.outcomes == "approved_only" else "all"

    def of_load(name: str) -> list[float | None]:
        return [getattr(each.workload, name) for each in r.periods]

    def found(name: str) -> list[float | None]:
        estimates = (each.findings and getattr(each.findings, name) for each in r.periods)
        return [each.value if each else None for each in estimates]

    numbers, unit = w.numbers, "" if w.numbers.currency else ", in points"
    saved = f"{capital(w.saved)} against {w.rival(r.against)}{unit}" if r.against else ""
    # Gains over another reference do not belong under this title.
    alike = (each.against_name == r.against_name for each in r.periods)
    gains = [gain if same else None for gain, same in zip(found("gain"), alike, strict=True)]
    action = r.now.workload.fullest_action
    workloads: list[float | None] = [each.flagged for each in _loads(r)]
    all_trends = {
        "gain": Trend(saved, gains, numbers.short_money, bars=True),
        "workload": Trend(f"{capital(w.cases)} to {action or w.action}", workloads, numbers.count, bars=True),
        "recall": Trend(f"Share of {w.positives} caught", found("recall"), numbers.percent),
        "precision": Trend("Flags that were right", found("precision"), numbers.percent),
        "volume": Trend(f"{capital(w.cases)} scored", of_load("cases"), numbers.count, bars=True),
        "base_rate": Trend(
            f"{capital(w.positives)}, as a share of {whole}", found("base_rate"), numbers.percent
        ),
        "score": Trend("Average score", of_load("mean_score"), numbers.number),
        "auc": Trend("Ranking quality (AUC)", found("auc"), numbers.fixed),
        "false_alarm_rate": Trend("False alarm rate", found("false_alarm_rate"), numbers.percent),
    }
    return {key: trend for key, trend in all_trends.items() if len(trend.points) > 1}


def main_trend(r: SummaryResults, w: SummaryWording) -> Chart | None:
    """The one that shows the most pressing alert; with none, what the policy earns."""
    wanted = ["gain", "recall", "workload"] if r.has_data else ["volume"]
    if r.alert_kinds:
        crossed = [_FOR_GATE.get(each.measure, each.measure) for each in r.gates if each.status == "fail"]
        charts = _FOR_ALERT | {"decay": r.decay.measure if r.decay else ""}
        checks = (each for part in (r, *r.missed) for each in most_pressing_first(part))
        shown = [charts.get(each.kind, "workload") for each in checks]
        # A workload says more to the reader than an average score.
        shown = [each for each in shown if each != "score" or "workload" not in shown]
        wanted = [*crossed, *shown, *wanted]
    available = trends(r, w)
    key = next((each for each in wanted if each in available), None)
    if key is None:
        return None
    trend = available[key]
    caption = f"{trend.title}, by {w.every}"
    if key == "gain" and any(x.findings and x.against_name != r.against_name for x in r.periods):
        caption += f". {capital(w.every)}s that were measured against something else are left out"
    return Chart("trend", caption, f"{caption}. {_in_words(trend, r, w)}", (_panel(key, trend, r, w),))


def all_trends(r: SummaryResults, w: SummaryWording) -> Chart | None:
    shown = list(trends(r, w).items())[:6]
    if not shown:
        return None
    panels = tuple(_panel(key, trend, r, w, small=True) for key, trend in shown)
    alt = " ".join(f"{trend.title}. {_in_words(trend, r, w)}" for _, trend in shown)
    return Chart(
        "trends",
        f"By {w.every}. Each title ends with the latest figure that is known.",
        alt,
        panels,
        2,
        37 * ((len(panels) + 1) // 2),
    )


def _in_words(trend: Trend, r: SummaryResults, w: SummaryWording) -> str:
    *before, (at, latest) = trend.points
    low, high = (trend.wording(end(value for _, value in before)) for end in (min, max))
    return f"{trend.wording(latest)} {w.during(r.periods[at].span)}; before that, from {low} to {high}."


def _panel(key: str, trend: Trend, r: SummaryResults, w: SummaryWording, *, small: bool = False) -> Panel:
    *before, (at, latest) = trend.points
    end = len(r.periods) - 1
    marks: list[Mark] = [Line(range(end + 1), trend.values)]
    if trend.bars:
        earlier = Bars([x for x, _ in before], [y for _, y in before], 0.72, tone="muted")
        marks = [earlier, Bars([at], [latest], 0.72)]
    if key == "workload":
        marks += _capacity(_loads(r))
    values = [value for _, value in trend.points]
    if r.decay and r.decay.clear and key == r.decay.measure and not small:
        # The first periods may lie before all that are drawn.
        level, name = r.decay.reference, "At first" if r.decay.first else "Expected"
        marks.append(Line((0, end), (level, level), name, "contrast", "dashed"))
        values.append(level)
    marks.append(Marker(at, latest, "" if small else trend.wording(latest)))
    ticks = range(end, -1, -max(1, end // 3, 2 * (end > 3)))[::-1]
    x = Axis(
        lambda at: w.tick(r.periods[0].span.shifted(round(at))),
        low=-0.7,
        high=(1 if small else 1.13) * end + 0.7,
        ticks=ticks,
    )
    low = 0.0 if min(values) >= 0 and (trend.bars or max(values) <= 1) else None
    if key == "auc":
        # Chance is at one half.
        low = min(0.5, min(values) - 0.02)
    # Room above the highest mark, as on the right, for labels.
    high = 1.15 * max(values) if max(values) > 0 and low == 0 else None
    if high is not None and key == "workload":
        high = max(high, *(1.15 * (each.capacity or 0) for each in _loads(r)))
    if high is not None and not trend.bars:
        high = min(high, 1.0)
    when = "" if at == end else f" ({w.tick(r.periods[at].span)})"
    title = f"{trend.title}: {trend.wording(latest)}{when}" if small else ""
    tick = w.numbers.exact_percent if trend.wording == w.numbers.percent else trend.wording
    return Panel(x, Axis(tick, low=low, high=high), tuple(marks), title)


def _loads(r: SummaryResults) -> list[Workload]:
    """Each period's workload. Of three or more actions, it is that of the one with least room to spare."""
    return [each.workload.of_action(r.now.workload.fullest_action) for each in r.periods]


def _capacity(loads: list[Workload]) -> list[Mark]:
    rooms = [each.capacity for each in loads]
    return [Line(range(len(rooms)), rooms, "Capacity", "contrast", "dashed")] if any(rooms) else []
