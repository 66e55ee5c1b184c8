"""What is said about a review queue."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from reportgen.analysis.core.policy import PerCase, Policy
from reportgen.analysis.core.score_table import SLACK
from reportgen.analysis.queue import ScoreScale
from reportgen.cases import Floats
from reportgen.errors import listing
from reportgen.sections import policies
from reportgen.sections.wording import Wording, capital, series
from reportgen.settings.values import Quota

Caution = Literal["inconclusive", "failed"]
_CAUTIONS = {
    "inconclusive": "The memo was inconclusive, so this policy is a best guess. Read it before you act.",
    "failed": "The model did not pass the gates of this approval report. Read it before you act.",
}


@dataclass(frozen=True)
class Tally:
    """Cases: a row with a count stands for that many."""

    cases: float
    flagged: float
    undecided: float
    # Each action after the first, where there are three or more.
    by_action: Mapping[str, float] = field(default_factory=dict)
    # What acting on the flagged costs, where a budget limits a cost that differs by case.
    spend: float | None = None


def _needs(policy: Policy) -> str:
    return series(["score", *policy.amounts], "or")


def undecided_note(policy: Policy) -> str:
    return f"No {_needs(policy)}: decide by hand"


def headline(w: Wording, policy: Policy, tally: Tally) -> str:
    if policy.actions:
        given = series(f"{name} {_whole(w, cases)}" for name, cases in tally.by_action.items())
        rest = f"{policy.actions[0]} the rest"
        return f"{capital(given)} of {w.counted(tally.cases)}, and {rest} ({policy.name(w)})"
    if isinstance(policy, PerCase):
        assert policy.least_gain is not None
        rule = f"expected gain above {w.numbers.number(policy.least_gain, 6)}"
        if policy.budgeted is not None:
            factor = w.numbers.exact(policy.budgeted.cost_factor)
            rule += f" even with the cost of acting counted {factor} times, to keep within the budget"
    else:
        rule = policy.name(w)
    return f"{capital(w.action)} {_whole(w, tally.flagged)} of {w.counted(tally.cases)} ({rule})"


def _whole(w: Wording, cases: float) -> str:
    return w.numbers.exact(round(cases))


def notices(
    w: Wording,
    policy: Policy,
    tally: Tally,
    scale: ScoreScale,
    caution: Caution | None,
    absent: Sequence[str],
) -> Iterator[str]:
    if caution is not None:
        yield _CAUTIONS[caution]
    if tally.undecided:
        yield (
            f"The queue ends with {w.counted(tally.undecided)} with no {_needs(policy)}, which the policy "
            "cannot judge. Decide by hand."
        )
    if absent:
        yield f"There is no column {listing(absent)}, so the queue is ordered by score, not by expected gain."
    judged = tally.cases - tally.undecided
    if scale.is_surprising(tally.flagged, judged):
        yield (
            f"The policy flags {w.numbers.percent(tally.flagged / judged)} of these {w.cases}, against "
            f"{w.numbers.percent(scale.flagged_share)} in the memo. Is this the same model?"
        )
    yield from _over_capacity(
        w, w.settings.capacity, "The queue holds", tally.flagged + tally.undecided, tally
    )
    yield from _over_budget(w, tally)
    for name, cases in tally.by_action.items():
        assert w.settings.actions is not None
        yield from _over_capacity(
            w, w.settings.actions[name].capacity, f"The policy would {name}", cases, tally
        )


def _over_budget(w: Wording, tally: Tally) -> Iterator[str]:
    cost, budget = w.settings.budgeted_cost, w.settings.budget
    if cost is None or budget is None:
        return
    if tally.spend is None:
        yield f"The budget was not checked: the cost of acting needs {listing(cost.columns)}."
    elif tally.spend > budget * (1 + SLACK):
        yield (
            f"Acting on the queue costs {w.numbers.money(tally.spend)}, more than the budget of "
            f"{w.numbers.exact_money(budget)} {w.per}.{_periods(w, tally)} None is cut: work from the top."
        )


def _periods(w: Wording, tally: Tally) -> str:
    """A limit is for one period, and the data may hold several."""
    volume = w.settings.volume
    if not volume or tally.cases <= 1.5 * volume:
        return ""
    return f" The data is {w.numbers.number(tally.cases / volume, 2)} times the size of {w.batch}."


def _over_capacity(
    w: Wording, quota: Quota | None, subject: str, queued: float, tally: Tally
) -> Iterator[str]:
    volume = w.settings.volume
    if quota is None:
        return
    room = quota.count or quota.share_of(volume) * tally.cases
    if queued <= room * (1 + SLACK):
        return
    share, periods = w.numbers.percent(quota.share_of(volume)), _periods(w, tally) if quota.count else ""
    limit = (
        policies.capacity(w, quota.share_of(volume))
        if quota.count
        else f"{share}, which is {w.numbers.count(room)} here"
    )
    yield (
        f"{subject} {w.counted(queued)}, more than the capacity of {limit}.{periods} "
        "None is cut: work from the top."
    )


def other_scale(w: Wording, column: str, scores: Floats, scale: ScoreScale) -> str:
    number = w.numbers.number
    low, high = float(np.nanmin(scores)), float(np.nanmax(scores))
    return (
        f"The scores in {column!r} run from {number(low, 7)} to {number(high, 7)}, but the memo's "
        f"{'were probabilities' if scale.is_probability else 'ran'} from {number(scale.lowest)} to "
        f"{number(scale.highest)}, so its policy would flag the wrong {w.cases}. Give scores in the same "
        "units from the same model or, if these are, use --any-scale (any_scale=True)."
    )
