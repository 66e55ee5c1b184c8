"""The checks of a period against earlier ones and against its limits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal, get_args

import numpy as np

from reportgen.analysis.core.policy import FLAG_NONE
from reportgen.analysis.stats.drift import Drift
from reportgen.analysis.stats.estimate import denoised
from reportgen.analysis.stats.probability_curve import logit
from reportgen.analysis.summary.feed import FaultKind
from reportgen.analysis.summary.figures import Findings, PeriodFigures, Share, Spending
from reportgen.analysis.summary.timeline import CLEARLY_MISSING
from reportgen.analysis.summary.unusual import FALSE_ALARMS, Stabilised, is_clearly_above, is_unusual, widened

# Most pressing first.
CheckKind = Literal[
    "constant_scores",
    "unscored_day",
    "missing_day",
    "repeated_rows",
    "nothing_flagged",
    "inverted",
    "unusable_rows",
    "gate",
    "segment",
    "score_drift",
    "volume",
    "capacity",
    "budget",
    "loss",
    "decay",
    "workload",
    "recall",
    "calibration",
    "precision",
    "base_rate",
    "outcomes",
]
CheckState = Literal["alert", "clear", "not_run"]

# At large volumes anything differs clearly. Smaller changes than these are no news.
_LEAST_RATIO, _LEAST_LOG_ODDS, LEAST_PSI = 1.2, 0.2, 0.1
_LEAST_OVERFLOW, _RUN_OF_PERIODS, _AMPLE_CATCHES = 1.05, 4, 20
# A policy that has never flagged any of this many cases is taken to be set wrong.
_MANY_CASES = 100


@dataclass(frozen=True)
class Check:
    kind: CheckKind
    state: CheckState
    value: float | None = None
    # The median of earlier periods, or the limit.
    expected: float | None = None


def verdict(kind: CheckKind, fired: bool, value: float | None = None, expected: float | None = None) -> Check:
    return Check(kind, "alert" if fired else "clear", value, expected)


def feed(now: PeriodFigures) -> list[Check]:
    """A check for each kind of fault, whose value is the number of days that had it."""
    days = {kind: sum(each.kind == kind for each in now.faults) for kind in get_args(FaultKind)}
    return [verdict(kind, count > 0, count, 0) for kind, count in days.items()]


def nothing_flagged(now: PeriodFigures, earlier: Sequence[PeriodFigures]) -> Check:
    load, loads = now.workload, [each.workload for each in (*earlier, now)]
    cases, flagged = sum(each.cases for each in loads), sum(each.flagged for each in loads)
    expected = load.cases * flagged / (cases - load.cases) if earlier else 0.0
    beyond_luck = expected / load.clump >= CLEARLY_MISSING if flagged else cases >= _MANY_CASES
    return verdict("nothing_flagged", not load.flagged and beyond_luck and now.policy != FLAG_NONE)


def volume(now: PeriodFigures, earlier: Sequence[PeriodFigures], shortfall: float = 0.0) -> Check:
    """``shortfall`` is what listed holidays and a broken feed explain, and so is no news here."""
    if not earlier:
        return Check("volume", "not_run", now.workload.cases)
    # A month is compared by its cases a day.
    usual = median(each.workload.cases / each.span.days for each in earlier) * now.span.days
    others = [
        Stabilised.of_count(each.workload.cases, each.workload.clump, each.span.days) for each in earlier
    ]

    def is_odd(cases: float) -> bool:
        large = denoised(max(cases, usual)) >= denoised(_LEAST_RATIO * min(cases, usual))
        return bool(large) and is_unusual(
            Stabilised.of_count(cases, now.workload.clump, now.span.days), others
        )

    cases = now.workload.cases
    return verdict("volume", is_odd(cases) and is_odd(cases + shortfall), cases, usual)


def share_moved(
    kind: CheckKind, now: Share | None, earlier: Sequence[Share | None], *, up: bool = True
) -> Check:
    """Without ``up``, only a fall is an alert."""
    shares = [each for each in earlier if each is not None]
    if now is None or not shares:
        return Check(kind, "not_run", now.value if now else None)
    usual = usual_share(shares)
    change = log_odds(now.value) - log_odds(usual)
    large = change < -_LEAST_LOG_ODDS or (up and change > _LEAST_LOG_ODDS)
    fired = large and is_unusual(Stabilised.of_share(now), [Stabilised.of_share(each) for each in shares])
    return verdict(kind, fired, now.value, usual)


def usual_share(shares: Sequence[Share]) -> float:
    """The median; with few events a period it would be jumpy or zero, so then the pooled share."""
    values, sizes = [each.value for each in shares], [each.size for each in shares]
    pooled = float(np.average(values, weights=sizes))
    return median(values) if denoised(median(sizes) * min(pooled, 1 - pooled)) >= 10 else pooled


def of_findings(
    kind: CheckKind,
    share: Callable[[Findings], Share | None],
    now: Findings | None,
    earlier: Sequence[Findings],
    *,
    up: bool = True,
) -> Check:
    return share_moved(kind, share(now) if now else None, [share(each) for each in earlier], up=up)


def calibration(now: Findings | None, earlier: Sequence[Findings]) -> Check:
    """Whether the hit rate has moved away from what the scores promise. A steady gap is not slipping."""
    pairs = [
        (each.precision, each.promised) for each in earlier if each.precision and each.promised is not None
    ]
    if now is None or now.precision is None or now.promised is None or not pairs:
        return Check("calibration", "not_run")
    gap = log_odds(now.precision.value) - log_odds(now.promised)
    usual = log_odds(usual_share([seen for seen, _ in pairs])) - log_odds(median(said for _, said in pairs))
    worse = abs(gap - usual) > _LEAST_LOG_ODDS and abs(gap) > _LEAST_LOG_ODDS
    worse = worse and (abs(gap) > abs(usual) or gap * usual < 0)
    this, *others = (Stabilised.of_share(*pair) for pair in ((now.precision, now.promised), *pairs))
    return verdict("calibration", worse and is_unusual(this, others), now.precision.value, now.promised)


def score_drift(drift: Drift | None) -> Check:
    if drift is None:
        return Check("score_drift", "not_run")
    fired = drift.p_value < FALSE_ALARMS and drift.psi.value - drift.expected_by_chance > LEAST_PSI
    return verdict("score_drift", fired, drift.psi.value, LEAST_PSI)


def capacity(now: PeriodFigures, earlier: Sequence[PeriodFigures]) -> Check:
    assert now.workload.capacity is not None
    loads = (each.workload for each in earlier)
    before = [(each.flagged, each.capacity) for each in loads if each.capacity]
    return _overrun("capacity", now.workload.flagged, now.workload.capacity, before, _flagged_clump(now))


def budget(now: Spending, earlier: Sequence[PeriodFigures]) -> Check:
    before = [(own.spent, own.budget) for each in earlier if (own := each.workload.spending)]
    return _overrun("budget", now.spent, now.budget, before, now.clump)


def _overrun(
    kind: CheckKind, used: float, room: float, earlier: Sequence[tuple[float, float]], clump: float
) -> Check:
    """A policy that fills a limit passes it in half of all periods, so the excess must be clear.

    It is if this period's is large, or if it comes on top of an excess in the last few.
    """
    # What each period used, as if it had had this one's room.
    others = [Stabilised.of_count(own * room / own_room, clump) for own, own_room in earlier]
    this, limit = Stabilised.of_count(used, clump), Stabilised.of_count(room, clump)
    run = [*others, this][-_RUN_OF_PERIODS:]
    # Averaged, sampling shrinks, while the movement between periods is allowed for in full.
    lasting = Stabilised(median(each.level for each in run), 1.2 * this.variance / len(run), this.slope)
    clear = is_clearly_above(this, limit, others) or is_clearly_above(lasting, limit, others)
    large = bool(denoised(used) > denoised(_LEAST_OVERFLOW * room))
    return verdict(kind, large and clear, used, room)


def _flagged_clump(period: PeriodFigures) -> float:
    """How many flagged cases arrive together. In a weighted audit they weigh less than the others."""
    load = period.workload
    assert load.flagged_share is not None
    return max(min(load.clump, load.cases / load.flagged_share.size), 1e-9)


def loss(now: Findings | None, earlier: Sequence[Findings]) -> Check:
    if now is None or now.gain is None:
        return Check("loss", "not_run")
    # A policy that lives on a few large catches loses a little in most periods. Then history must agree.
    gains = [each.gain.value for each in (*earlier, now) if each.gain]
    ample = denoised(max(now.tp, now.rival_tp - now.tp)) >= _AMPLE_CATCHES
    telling = ample or (len(gains) >= _RUN_OF_PERIODS and sum(gains) < 0)
    return verdict("loss", telling and widened(now.gain).high < 0, now.gain.value, 0.0)


def log_odds(share: float) -> float:
    return float(logit(np.clip(share, 1e-9, 1 - 1e-9)))
