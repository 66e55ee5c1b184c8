"""The recommendation under a payoff: its verdict, its worth, its alternatives and how firm it is."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix, coefficients
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import PerCase
from reportgen.analysis.evaluation import Evaluation, Trial
from reportgen.analysis.memo.options import Options
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.metrics import Metrics
from reportgen.analysis.tuning.per_case import Rung, ladder
from reportgen.analysis.tuning.sensitivity import NearBest, near_best
from reportgen.analysis.tuning.tuner import Tuner, Tuning
from reportgen.analysis.tuning.verdict import NEGLIGIBLE, UNRANKED, Reason, Ruling
from reportgen.settings.payoff import Payoff

# The standard errors at which a test at 5% has 80% power, and the least AUC worth detecting.
_POWER, _MODEST_AUC = 2.8, 0.6


@dataclass(frozen=True)
class CapacityStep:
    # None for neither a capacity nor a budget.
    capacity: float | None
    option: Evaluation
    # Per case, over the recommendation.
    extra: Estimate
    # Per case, what its actions cost. None where no cost of acting was given.
    spend: float | None


@dataclass(frozen=True)
class Decision:
    reason: Reason
    # Keys of options: what gains are against, what the gain is of, and the best use of no model.
    against: str
    subject: str
    rival: str | None
    gain: Estimate
    # The recommendation's gain over the best use of no model, and over the default of 0.5.
    lead: Estimate | None
    gain_over_default: Estimate | None
    near_best: NearBest | None
    # How many outcomes, had they gone the other way, would wipe out the gain, and the lead.
    cases_to_erase_gain: int | None
    cases_to_erase_lead: int | None
    # The fewest cases that earn half of the gain.
    cases_for_half: int | None
    cases_needed: float | None
    more_capacity: tuple[CapacityStep, ...]
    # Per case: what the constraints cost, and what a per-case rule adds over one threshold.
    constraint_cost: Estimate | None
    per_case_gain: Estimate | None
    ladder: tuple[Rung, ...]

    @property
    def paying_capacity(self) -> CapacityStep | None:
        """The most capacity that is shown to pay."""
        return next((step for step in reversed(self.more_capacity) if step.extra.low > 0), None)


def decide(
    tuner: Tuner, tuning: Tuning, ruling: Ruling, payoff: Payoff, limits: Limits, metrics: Metrics
) -> tuple[Decision, dict[str, Evaluation]]:
    cross_fit, column, chosen = tuner.cross_fit, tuning.column, ruling.recommended
    alternatives, ranked = ruling.alternatives, ruling.reason not in UNRANKED
    payoffs = PayoffMatrix.of(payoff, cross_fit.sample.amounts)
    menu = Options(tuner, payoffs, limits, alternatives)
    options = {"recommended": menu.valued(chosen, with_effect=True), **menu.standard(column, payoff)}
    candidate = tuning.best if ruling.subject is chosen else ruling.subject
    if chosen is not candidate:
        options["candidate"] = menu.valued(candidate)

    per_case_gain = constraint_cost = None
    rungs: tuple[Rung, ...] = ()
    if column in tuning.per_case and ranked:
        # One policy has one value throughout the memo, and for the advice that is page one's.
        rule, threshold = (
            chosen if each.policy == chosen.policy else each
            for each in (tuning.per_case[column], tuning.thresholds[column])
        )
        by_score = "bands" if payoffs.actions else "one_threshold"
        options |= {"per_case": menu.valued(rule), by_score: menu.valued(threshold)}
        per_case_gain = rule.gain_over(threshold, payoffs)
        rungs = ladder(cross_fit, rule.policy) if isinstance(rule.policy, PerCase) else ()
    if ranked and limits.constrained and (free := tuner.tune(payoff, limits.without_constraints, (column,))):
        options["unconstrained"] = menu.valued(free.best)
        constraint_cost = free.best.gain_over(chosen, payoffs)
    steps = _more_capacity(menu, chosen, column, payoff) if ranked else ()
    if steps:
        options["unlimited"] = steps[-1].option

    def gain_over(key: str | None) -> Estimate | None:
        policy = alternatives.policies.get(key or "")
        if policy is None or policy == chosen.policy:
            return None
        return chosen.gain_over(tuner.fixed(policy), payoffs)

    lead = gain_over(alternatives.no_model) if chosen.policy.column else None
    return Decision(
        reason=ruling.reason,
        against=alternatives.against,
        subject="recommended" if ruling.subject is chosen else "candidate",
        rival=alternatives.no_model,
        gain=ruling.gain,
        lead=lead,
        gain_over_default=gain_over("default"),
        near_best=near_best(tuner, chosen.policy, payoffs, limits),
        cases_to_erase_gain=_cases_to_erase(tuner, ruling.gain, payoffs),
        cases_to_erase_lead=_cases_to_erase(tuner, lead, payoffs),
        cases_for_half=_cases_for_half(ruling, payoffs),
        cases_needed=_cases_needed(tuner, ruling, payoffs, metrics),
        more_capacity=steps,
        constraint_cost=constraint_cost,
        per_case_gain=per_case_gain,
        ladder=rungs,
    ), options


def _more_capacity(menu: Options, chosen: Trial, column: str, payoff: Payoff) -> tuple[CapacityStep, ...]:
    """Half as much again, twice as much and no limit, as far as each would be used.

    A budget for costs that differ by case is only lifted, since each step takes passes over the rows.
    """
    tuner, limits, payoffs = menu.tuner, menu.limits, menu.payoffs
    if limits == limits.without_capacity or payoffs is None:
        return ()
    cost = payoff.stated.get("action_cost")

    def step(capacity: float | None) -> CapacityStep:
        tuning = tuner.tune(payoff, replace(limits.without_capacity, capacity=capacity), (column,))
        assert tuning is not None
        best = tuning.best
        prices = None if cost is None else coefficients(cost, best.sample.amounts)
        spend = None if prices is None else float((best.sums @ prices).sum()) / best.weight
        return CapacityStep(capacity, menu.valued(best), best.gain_over(chosen, payoffs), spend)

    unlimited = step(None)
    if limits.budget is not None:
        return () if unlimited.option.within_capacity else (unlimited,)
    assert limits.capacity is not None
    wanted = unlimited.option.counts.flagged_share
    if wanted <= limits.capacity:
        return ()
    between = (limits.capacity * factor for factor in (1.5, 2))
    return (*(step(capacity) for capacity in between if capacity < 0.9 * wanted), unlimited)


def _cases_to_erase(tuner: Tuner, gain: Estimate | None, payoffs: PayoffMatrix) -> int | None:
    if gain is None or gain.value <= 0 or payoffs.actions:
        return None
    strata = tuner.cross_fit.on().strata
    stakes = strata.stakes(payoffs)
    swing = sum(abs(intervals.typical_stake(strata, stakes, True, positive)) for positive in (0, 1))
    return int(np.ceil(gain.value * tuner.cross_fit.weight / swing))


def _cases_for_half(ruling: Ruling, payoffs: PayoffMatrix) -> int | None:
    strata, change = ruling.subject.change_from(ruling.reference)
    earned = np.sum(
        [each * strata.stakes(payoffs.between(at, at + 1)) for at, each in enumerate(change)], axis=0
    )
    if not payoffs.step_stakes[..., 1:].any() or earned.sum() <= 0:
        return None
    half, earning = earned.sum() / 2, earned > 0
    earned, count = earned[earning], strata.count[earning]
    order = np.argsort(-earned / count)
    return int(
        np.ceil(np.interp(half, np.append(0, earned[order].cumsum()), np.append(0, count[order].cumsum())))
    )


def _cases_needed(tuner: Tuner, ruling: Ruling, payoffs: PayoffMatrix, metrics: Metrics) -> float | None:
    """About how many cases in all would settle an inconclusive verdict, if they look like these."""
    gain = ruling.gain
    if ruling.reason in ("too_little", "unproven"):
        factor = (_POWER * metrics.auc_noise / (max(metrics.auc.value, _MODEST_AUC) - 0.5)) ** 2
    elif ruling.reason == "unclear":
        negligible = NEGLIGIBLE * payoffs.headroom(tuner.cross_fit.total) / tuner.cross_fit.weight
        to_zero = (gain.value - gain.low) / max(gain.value, negligible / 2)
        to_negligible = (gain.high - gain.value) / max(negligible - gain.value, negligible / 2)
        factor = 2 * (to_zero if gain.value > negligible / 2 else to_negligible) ** 2
    else:
        return None
    return float(tuner.cross_fit.sample.seen.sum() * max(factor, 2.0))
