"""Where the model or the cases changed for good, and so which earlier periods another can be set against."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.policy import in_precision
from reportgen.analysis.stats.drift import Quantiles
from reportgen.analysis.stats.estimate import denoised
from reportgen.analysis.summary.alerts import LEAST_PSI
from reportgen.analysis.summary.figures import PeriodFigures, is_whole
from reportgen.analysis.summary.history import History
from reportgen.analysis.summary.review import pooled
from reportgen.analysis.time.change import latest_change
from reportgen.analysis.time.ledger import as_date, as_number, day_numbers, present
from reportgen.cases import Cases, Floats, Ints

# By luck, the best of a few hundred splits of ten bands reaches about half of this.
_CLEAR_CHI_SQUARED = 70
_CASES_TO_PLACE_BANDS = 200_000
# Weekdays differ, so a shorter stretch is no new level.
_SHORTEST_DAYS = 7


@dataclass(frozen=True)
class Break:
    """A change that the data shows, and that nobody stated."""

    what: Literal["scores", "ranking", "base_rate"]
    on: datetime.date
    # The cases from this day are like today's. It is later than ``on`` if the change was gradual.
    since: datetime.date

    @property
    def sudden(self) -> bool:
        return self.since == self.on


def find_breaks(history: History, periods: Sequence[PeriodFigures]) -> tuple[Break, ...]:
    """The latest in the scores and the latest in the outcomes, oldest first. ``periods`` share a model."""
    sound = [each for each in periods if each.is_sound]
    found = [_in_scores(history, sound)] if len(sound) > 1 else []
    whole = [each.span for each in sound if is_whole(each.outcomes) and history.sample(each.span)]
    if len(whole) > 1:
        change = latest_change(history.counted(whole), history.column, history.direction)
        found.append(Break(change.what, change.on, change.since) if change else None)
    return tuple(sorted(filter(None, found), key=lambda each: each.since))


def since_last(
    days: Iterable[datetime.date], now: PeriodFigures, periods: Sequence[PeriodFigures]
) -> list[PeriodFigures]:
    """The periods that lie wholly after the last of these days to have come by the end of ``now``."""
    start = max((day for day in days if day <= now.span.last_day), default=datetime.date.min)
    return [each for each in periods if each.span.first_day >= start]


def on_same_side(
    breaks: Iterable[Break], now: PeriodFigures, earlier: Sequence[PeriodFigures]
) -> list[PeriodFigures]:
    """The first whole period after a break is set against those before it, so that the break is noticed."""
    alike = list(earlier)
    for day in (each.on for each in breaks if each.sudden):
        alike = since_last([day], now, alike) or [each for each in alike if each.span.last_day < day]
    return alike


def _in_scores(history: History, periods: Sequence[PeriodFigures]) -> Break | None:
    """Needs no outcomes, so it sees a new model while they are still pending."""
    parts = [history.cases(each.span, each.span) for each in periods]
    # The first cases place the bands as well as all would, and spare a long sort.
    enough = int(np.cumsum([each.workload.cases for each in periods]).searchsorted(_CASES_TO_PLACE_BANDS)) + 1
    edges = Quantiles.of(pooled(parts[:enough]), history.column).edges()
    days, counts = map(
        np.concatenate, zip(*(_by_day(each, history.column, edges) for each in parts), strict=True)
    )
    table = counts / (max(each.workload.clump for each in periods) if parts[0].group is not None else 1.0)
    last_period = table[days.searchsorted(as_number(periods[-1].span.first_day)) :]
    start, most = 0, int(days.searchsorted(days[-1] - _SHORTEST_DAYS + 1, "right"))
    while split := _split(table[start:], most - start, last_period.sum(axis=0)):
        start += split
    return Break("scores", as_date(days[start]), as_date(days[start])) if start else None


def _by_day(cases: Cases, column: str, edges: tuple[float, ...]) -> tuple[Ints, Floats]:
    """The days that hold cases, and each one's cases by band of scores."""
    scores, bands = cases.scores[column], len(edges) + 1
    days, entry = present(day_numbers(cases))
    cells = entry * bands + bulk.digitize(in_precision(edges, scores), scores)
    return days, np.bincount(cells, cases.count, len(days) * bands).reshape(-1, bands).astype(float)


def _split(table: Floats, most: int, latest: Floats) -> int:
    """The entry from which the bands' shares clearly differ, and still do in the ``latest`` period; or 0."""
    before = table.cumsum(axis=0)[: max(most - 1, 0)]
    if not len(before):
        return 0
    after = table.sum(axis=0) - before
    psi = _psi(before, after)
    chi_squared = psi / (1 / before.sum(axis=1) + 1 / after.sum(axis=1))
    at = int(denoised(chi_squared).argmax())
    clear = (
        chi_squared[at] > _CLEAR_CHI_SQUARED and psi[at] * (1 - table.shape[1] / chi_squared[at]) > LEAST_PSI
    )
    return at + 1 if clear and _psi(latest, after[at]) < _psi(latest, before[at]) else 0


def _psi(one: Floats, other: Floats) -> Floats:
    first, second = ((each + 0.5) / (each + 0.5).sum(axis=-1, keepdims=True) for each in (one, other))
    return np.asarray(((first - second) * np.log(first / second)).sum(axis=-1))
