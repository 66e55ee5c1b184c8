"""Whether a policy holds over time: the figures that the memo and the approval report print."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.core.calendar import Span, period_numbers
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.gates import GateResult
from reportgen.analysis.time.change import Change
from reportgen.analysis.time.history import History, LeftOut
from reportgen.analysis.time.ledger import Ledger, as_date, shortest_period
from reportgen.analysis.time.stretches import Stretch, Stretches
from reportgen.analysis.time.walk_forward import WalkForward, plan_walk, walk_forward
from reportgen.settings.decision import Period

_MOST_PERIODS, _MOST_DAYS = 40, 27
# An approval report goes by month once there are this many days.
_DAYS_FOR_MONTHS = 85


@dataclass(frozen=True)
class OverTime:
    every: Period
    # The key of the option that gains are against. None without a payoff.
    against: str | None
    # Those that hold cases.
    periods: dict[Span, Stretch]
    change: Change | None
    # The score column that shows the change.
    changed_column: str | None
    # The first day of the cases that a memo's advice is for, where the change made it leave earlier ones out.
    advice_from: datetime.date | None
    # A shift at the end that late outcomes would explain. Then the policy on the cases before it, and on
    # those from it on as they stand.
    unfinished: Change | None
    finished: Stretch | None
    if_finished: Stretch | None
    left_out: LeftOut
    walk_forward: WalkForward | None

    @property
    def late(self) -> str | None:
        """The class whose outcomes may not all be in."""
        if self.unfinished is None:
            return None
        return "negatives" if self.unfinished.is_rise else "positives"


def _period_for(ledger: Ledger, by_month: bool) -> Period:
    days = ledger.last_day - int(ledger.days[0]) + 1
    period = "day" if days <= _MOST_DAYS else shortest_period(max(days, _MOST_PERIODS + 1), _MOST_PERIODS)
    # Cases that are dated by their week or their month fit no periods but those and their multiples.
    inner = ledger.days[1:-1].astype("datetime64[D]")
    if len(inner) > 1 and (inner == inner.astype("datetime64[M]")).all():
        return "month" if period in ("day", "week") else period
    if len(inner) > 1 and ((inner.astype(np.int64) + 3) % 7 == 0).all():
        return "week"
    return "month" if by_month and period == "week" and days >= _DAYS_FOR_MONTHS else period


def over_time(
    history: History,
    column: str,
    options: Mapping[str, Evaluation],
    focus: str,
    against: str | None,
    *,
    advising: bool,
) -> OverTime:
    """Of the option in ``focus``, if any. ``advising`` is for a memo, which tests how it chooses."""
    policy = options[focus].policy if options else None
    reference = options[against].policy if against and history.settings.payoff else None
    ledger, change = history.ledgers[column], history.change
    every = _period_for(ledger, by_month=not advising)
    starts = ledger.by(every).days
    plans = plan_walk(history, column, starts) if advising and not history.settings.action_names else []
    known = (each.first - (history.settings.maturity_days or 0) for each in plans)
    cuts = [*starts.tolist(), history.end, *known]
    cuts += [day for each in plans for day in (each.since, each.until)]
    stretches = Stretches(history, column, policy, reference, (each for each in cuts if each is not None))
    spans = (Span(every, each) for each in period_numbers(starts.astype("datetime64[D]"), every).tolist())
    ends = [*starts[1:].tolist(), None]
    return OverTime(
        every,
        against if reference else None,
        {span: stretches.between(*days) for span, *days in zip(spans, starts.tolist(), ends, strict=True)},
        change,
        history.changed_column,
        as_date(history.first) if advising and history.first is not None else None,
        history.unfinished,
        stretches.between(None, history.end) if history.unfinished else None,
        stretches.between(history.end, None) if history.unfinished else None,
        history.left_out,
        walk_forward(history, stretches, plans),
    )


def is_withheld(gate: GateResult, late: str | None) -> bool:
    """Whether outcomes still to come could overturn a gate. ``late`` is the class that they would be of.

    Late positives are counted as negatives meanwhile. Late negatives are missing, which bends every figure.
    """
    return late == "negatives" or (late == "positives" and gate.measure not in ("flagged_share", "psi"))


def withheld(gates: Iterable[GateResult], late: str | None) -> tuple[GateResult, ...]:
    return tuple(
        replace(each, status="lacks_evidence") if is_withheld(each, late) else each for each in gates
    )
