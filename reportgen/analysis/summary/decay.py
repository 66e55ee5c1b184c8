"""The latest periods against a fixed reference, so that a slow decline never becomes the usual."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.stats.estimate import Estimate, critical_value, wilson
from reportgen.analysis.summary.alerts import log_odds
from reportgen.analysis.summary.figures import PeriodFigures, Share
from reportgen.analysis.summary.unusual import FALSE_ALARMS

Measure = Literal["auc", "recall", "false_alarm_rate", "precision"]
Beside = Literal["base_rate", "precision"]

# How many first periods make the reference, and the runs of latest periods that are set against it.
FIRST_PERIODS = {"day": 28, "week": 8, "month": 3, "quarter": 2, "year": 1}
_RUNS = {"day": (7, 14, 28, 56), "week": (2, 4, 8)}
_OTHER_RUNS = (1, 2, 4)
# The least decline that matters, and the ordinary movement between periods: in AUC, and in log odds.
_LEAST_AUC, _AUC_MOVEMENT = 0.025, 0.008
_LEAST_LOG_ODDS, _MOVEMENT = 0.5, 0.12


@dataclass(frozen=True)
class Moved:
    measure: Beside
    value: float
    reference: float


@dataclass(frozen=True)
class Decay:
    measure: Measure
    # The mean over the latest periods, and how many those are.
    value: float
    periods: int
    reference: float
    # The first and the last of the periods that gave the reference. None if a result file did.
    first: Span | None
    last: Span | None
    clear: bool
    # How many periods within the two stretches could not be counted.
    skipped: int
    # The other rates that moved between the two stretches, and so help to read this one.
    also_moved: tuple[Moved, ...]


def against_reference(
    measure: Measure,
    first: Sequence[PeriodFigures],
    recent: Sequence[PeriodFigures],
    stated: Estimate | None = None,
) -> Decay | None:
    """The reference is ``stated``, or else the ``first`` periods. None while there are too few periods."""
    first, recent = ([each for each in part if _figure(each, measure)] for part in (first, recent))
    found = []
    for length in _RUNS.get(recent[0].span.every, _OTHER_RUNS) if recent else ():
        run = recent[-length:]
        before = [] if stated else [each for each in first if each.span.number < run[0].span.number]
        if len(run) == length and (stated or len(before) >= min(length, len(first))):
            found += [_compare(measure, before, run, stated)] if stated or before else []
    return next((each for each in reversed(found) if each.clear), found[-1] if found else None)


def _figure(period: PeriodFigures, measure: Measure | Beside) -> Share | None:
    return getattr(period.findings, measure) if period.findings else None


def _pooled(periods: Sequence[PeriodFigures], measure: Beside) -> Estimate | None:
    shares = [share for each in periods if (share := _figure(each, measure))]
    size = sum(each.size for each in shares)
    return wilson(sum(each.value * each.size for each in shares) / size, size) if size else None


def _moved(measure: Beside, before: Sequence[PeriodFigures], run: Sequence[PeriodFigures]) -> Moved | None:
    then, now = _pooled(before, measure), _pooled(run, measure)
    if then is None or now is None or not now.less(then).excludes(0):
        return None
    large = abs(log_odds(now.value) - log_odds(then.value)) >= _LEAST_LOG_ODDS
    return Moved(measure, now.value, then.value) if large else None


def _compare(
    measure: Measure, before: Sequence[PeriodFigures], run: Sequence[PeriodFigures], stated: Estimate | None
) -> Decay:
    then, now = (
        np.array([(share.value, share.size) for each in part if (share := _figure(each, measure))]).T
        for part in (before, run)
    )
    reference = stated.value if stated else float(np.average(then[0], weights=then[1]))
    value = float(np.average(now[0], weights=now[1]))
    level = min(max((reference + value) / 2, 0.01), 0.99)
    # One case's variance; for the AUC, that of Hanley and McNeil.
    unit = level**2 * (1 - level) / (1 + level) if measure == "auc" else level * (1 - level)
    between = (_AUC_MOVEMENT if measure == "auc" else _MOVEMENT * unit) ** 2
    if stated:
        doubt = ((stated.high - stated.low) / 2 / critical_value()) ** 2 + between
    else:
        if len(before) > 2:
            between = max(between, float(then[0].var(ddof=1) - (unit / then[1]).mean()))
        doubt = unit / then[1].sum() + between / len(before)
    reach = critical_value(1 - FALSE_ALARMS) * math.sqrt(doubt + unit / now[1].sum() + between / len(run))
    worse = -1 if measure == "false_alarm_rate" else 1
    # Most of the run must be worse, and its end too, so that an incident that is over raises nothing.
    middle = worse * float(np.sort(worse * now[0])[len(run) // 2])
    recovered = worse * (now[0][-1] - middle) > critical_value(0.99) * math.sqrt(unit / now[1][-1] + between)
    large = all(
        reference - each >= _LEAST_AUC
        if measure == "auc"
        else worse * (log_odds(reference) - log_odds(each)) >= _LEAST_LOG_ODDS
        for each in (value, middle)
    )
    typical = worse * (reference - middle) >= worse * (reference - value) / 2
    clear = worse * (reference - value) > reach and large and typical and not recovered
    first, last = (before[0].span, before[-1].span) if before else (None, None)
    skipped = sum(
        part[-1].span.number - part[0].span.number + 1 - len(part) for part in (before, run) if part
    )
    moved = tuple(filter(None, (_moved(each, before, run) for each in get_args(Beside) if each != measure)))
    return Decay(measure, value, len(run), reference, first, last, bool(clear), skipped, moved)
