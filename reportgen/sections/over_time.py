"""Results by period, as the chart that the memo and the approval report share."""

import datetime
from collections.abc import Callable, Sequence

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.time.results import OverTime
from reportgen.analysis.time.stretches import Stretch
from reportgen.document.charts import Axis, Chart, Dots, Guide, Line, Mark, Panel, Shade
from reportgen.sections.changes import what_happened
from reportgen.sections.dates import period_name
from reportgen.sections.wording import Wording, capital

KEY = "over_time"
# With more periods than this, points and their error bars become a line and a band.
_MOST_DOTS = 40


def heading(found: OverTime, w: Wording) -> str:
    answer = "No change is both clear and large"
    if found.change is not None:
        answer = what_happened(found, w)
    elif found.unfinished is not None:
        answer = "The latest outcomes may not all be in"
    return f"Does it hold over time? {answer}"


def _place(day: datetime.date, found: OverTime) -> float:
    """Where a day begins, on an axis on which each period is centred on its number."""
    span = Span.last_before(day, found.every).shifted(1)
    return span.number - 0.5 + (day - span.first_day).days / span.days


def _backdrop(found: OverTime, labelled: bool) -> list[Mark]:
    marks: list[Mark] = []
    if found.unfinished is not None:
        end = max(span.number for span in found.periods) + 1
        marks.append(Shade(_place(found.unfinished.on, found), end, "Unfinished?" * labelled))
    if found.change is not None:
        name = "Change" if found.change.kind == "break" else "Drift begins"
        marks.append(Guide("x", _place(found.change.on, found), name * labelled, "contrast"))
    return marks


def _marks(found: OverTime, values: Sequence[Estimate | float | None]) -> Mark:
    x = [span.number for span in found.periods]
    y = [each.value if isinstance(each, Estimate) else each for each in values]
    ranged = any(isinstance(each, Estimate) for each in values)
    low, high = ([getattr(each, end, None) for each in values] if ranged else None for end in ("low", "high"))
    return Dots(x, y, low=low, high=high) if len(x) <= _MOST_DOTS else Line(x, y, low=low, high=high)


def periods_chart(found: OverTime, w: Wording, against: str | None, *, uses_model: bool) -> Chart:
    """``against`` is what the gain is measured against, in words."""
    spans = list(found.periods)
    first, last = spans[0].number, spans[-1].number
    x = Axis(
        lambda at: period_name(Span(found.every, round(at)), w, with_year=False),
        low=first - 0.7,
        high=last + 0.7,
        ticks=range(first, last + 1, (last - first) // 4 + 1),
    )
    share = w.share_axis(high=None)
    figures: list[tuple[str, Callable[[Stretch], Estimate | float | None], Axis]] = []
    if against is not None:
        title = f"{capital(w.saving)} {w.in_units}"
        figures.append((title, lambda each: each.gain and each.gain.times(w.scale), w.money_axis()))
    if uses_model:
        figures += [
            (
                f"Workload, as a share of {w.cases}",
                lambda each: each.counts.flagged_share if each.counts else None,
                share,
            ),
            ("Hit rate", lambda each: each.precision, share),
            (
                f"Share of {w.positives} caught",
                lambda each: each.counts.recall if each.counts else None,
                share,
            ),
        ]
    figures += [
        (f"{capital(w.positives)}, as a share of all", lambda each: each.levels.base_rate, share),
        ("Ranking quality (AUC)", lambda each: each.levels.auc, Axis(w.numbers.exact)),
    ]
    if len(figures) % 2:
        figures.append((capital(w.cases), lambda each: each.cases, Axis(w.numbers.count, low=0)))
    panels: list[Panel] = []
    for title, figure, axis in figures:
        values = [figure(each) for each in found.periods.values()]
        # A line of reference also keeps luck from filling the whole height of a panel.
        level = 0.5 if "AUC" in title else 0.0
        guides = [Guide("y", level)] if axis.low is None else []
        if any(each is not None for each in values):
            panels.append(
                Panel(x, axis, (*_backdrop(found, not panels), *guides, _marks(found, values)), title)
            )
    caption = f"By {found.every}" + (f". The {w.saving} is against {against}" if against else "")
    if against or uses_model:
        caption += f". {'Bars' if len(spans) <= _MOST_DOTS else 'Bands'} are {w.level} intervals."
    alt = f"{', '.join(each.title for each in panels)}, by {found.every}. {heading(found, w)}."
    return Chart(KEY, caption, alt, tuple(panels), 2, 35 * ((len(panels) + 1) // 2))
