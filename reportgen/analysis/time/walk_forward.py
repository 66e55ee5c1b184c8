"""The walk-forward test: choose a threshold on the past alone, and judge it on the cases that follow."""

import datetime
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Cut, Rule, oriented
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import Strata
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.time.history import History
from reportgen.analysis.time.ledger import as_date, as_number
from reportgen.analysis.time.stretches import Stretch, Stretches
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.recommender import aim_without_payoff
from reportgen.analysis.tuning.tuner import Tuner
from reportgen.cases import Cases, Floats, Ints

_MOST_STEPS = 6
# The first choice needs this share of the periods, and every choice this many of each class.
_FIRST_SHARE, _FEWEST_OF_EACH = 0.25, 10


@dataclass(frozen=True)
class Plan:
    """Choose on the days from ``since`` to ``until``, and judge on those from ``first`` to ``end``."""

    since: int | None
    until: int
    first: int
    end: int | None


@dataclass(frozen=True)
class Step:
    # The first day of the cases that the policy was chosen on.
    chosen_from: datetime.date
    rule: Rule
    threshold: float | None
    judged: Stretch
    # Per case, of a policy that was chosen on all earlier cases, whatever had changed.
    pooled_gain: Estimate | None


@dataclass(frozen=True)
class WalkForward:
    steps: tuple[Step, ...]
    # All steps as one.
    whole: Stretch
    pooled_gain: Estimate | None
    # Whether some step left earlier cases out, so that pooling differs.
    narrowed: bool


def plan_walk(history: History, column: str, starts: Ints) -> list[Plan]:
    """``starts`` are the first days of the periods. Each step sees only what was known before it."""
    ledger, end = history.ledgers[column], history.end
    starts = starts if end is None else starts[starts < end]
    later = starts[max(round(_FIRST_SHARE * len(starts)), 1) :]
    firsts = [int(each[0]) for each in np.array_split(later, _MOST_STEPS) if len(each)]
    plans = []
    for first, following in zip(firsts, [*firsts[1:], end], strict=False):
        until = first - (history.settings.maturity_days or 0)
        past = ledger.between(end=until)
        if not len(past) or past.sizes.min() < _FEWEST_OF_EACH:
            continue
        found = history.changes_in(past)
        if (
            found.unfinished
            and ledger.between(end=as_number(found.unfinished.on)).sizes.min() >= _FEWEST_OF_EACH
        ):
            until = as_number(found.unfinished.on)
        since = history.first_day_after(found.latest, past.between(end=until))
        plans.append(Plan(since, until, first, following))
    return plans


def _choose(history: History, stretches: Stretches, strata: Strata) -> Cut | None:
    """Tune one threshold as a memo does, on one case for each bin of scores and class."""
    bins, settings, whole = stretches.bins, history.settings, history.sample
    sums = strata.tally(strata.codes[1], len(bins))
    counts = np.bincount(2 * strata.codes[1].astype(np.intp) + strata.positive, strata.count, 2 * len(bins))
    code, positive = np.nonzero(sums[..., 0] > 0)
    sums, counts = sums[code, positive], counts[2 * code + positive].astype(float)
    cases = Cases(
        positive.astype(np.int8),
        {bins.column: oriented(bins.centres[code], whole.direction_of(bins.column))},
        weight=None if whole.cases.weight is None and not whole.base_rate_stated else sums[:, 0] / counts,
        count=counts,
        amounts={name: sums[:, at] / sums[:, 0] for at, name in enumerate(whole.amounts, 1)},
    )
    sample = Sample(cases, whole.direction, None, whole.is_probability(bins.column))
    tuner = Tuner(CrossFit(sample, settings.seed))
    limits = tuner.limits(settings)
    if not limits.reachable(sample.table(bins.column)):
        return None
    payoffs = stretches.payoffs or PayoffMatrix.of(aim_without_payoff(limits), whole.amounts)
    policy = tuner.candidates(bins.column, limits).tune(payoffs).policy
    assert isinstance(policy, Cut)
    return policy


def _first_bin(stretches: Stretches, policy: Cut) -> int:
    return int(stretches.bins.centres.searchsorted(policy.cutoff))


def _flags(stretches: Stretches, policy: Cut, strata: Strata) -> Floats:
    return np.asarray(policy.portion * (strata.codes[1] >= _first_bin(stretches, policy)))


def walk_forward(history: History, stretches: Stretches, plans: list[Plan]) -> WalkForward | None:
    """None where nothing says how to choose, or some step has no policy within the limits."""
    settings, bins = history.settings, stretches.bins
    if not plans or (settings.payoff is None and Limits.of(settings) == Limits()):
        return None
    whole = stretches.strata(plans[0].first, plans[-1].end)
    own_flags, pooled_flags, steps = np.zeros(len(whole)), np.zeros(len(whole)), []
    for plan in plans:
        own = pooled = _choose(history, stretches, stretches.strata(plan.since, plan.until))
        known = plan.first - (settings.maturity_days or 0)
        if plan.since is not None or plan.until != known:
            pooled = _choose(history, stretches, stretches.strata(None, known))
        if own is None or pooled is None:
            return None
        strata = stretches.strata(plan.first, plan.end)
        trials = [stretches.trial(each, strata, _flags(stretches, each, strata)) for each in (own, pooled)]
        inside = np.isin(whole.codes[0], np.unique(strata.codes[0]))
        own_flags[inside], pooled_flags[inside] = (each.flags for each in trials)
        # The edge of a bin flags the real cases as the chosen cutoff does their bins.
        exact = history.sample.policy_at(bins.column, float(bins.edges[_first_bin(stretches, own)]))
        steps.append(
            Step(
                as_date(history.ledgers[bins.column].between(plan.since).days[0]),
                exact.rule if own.portion in (0, 1) else "random",
                exact.threshold,
                stretches.between(plan.first, plan.end, trials[0]),
                stretches.gain(trials[1]),
            )
        )
    together, together_pooled = (
        stretches.trial(trials[0].policy, whole, each) for each in (own_flags, pooled_flags)
    )
    return WalkForward(
        tuple(steps),
        stretches.between(plans[0].first, plans[-1].end, together),
        stretches.gain(together_pooled),
        not np.array_equal(own_flags, pooled_flags),
    )
