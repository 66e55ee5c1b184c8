"""What the policy does on the data that judges it."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis import intervals
from reportgen.analysis.cells import Cells, gather
from reportgen.analysis.counts import Prices
from reportgen.analysis.estimate import Estimate
from reportgen.analysis.limits import Limits
from reportgen.analysis.options import Appraiser, Option
from reportgen.analysis.policy import FLAG_ALL, FLAG_NONE, Policy
from reportgen.analysis.sensitivity import Driver, vary
from reportgen.analysis.tuning import Trial, Tuner
from reportgen.cases import Floats
from reportgen.settings import Settings


@dataclass(frozen=True)
class Effect:
    recall: Estimate | None
    precision: Estimate | None
    false_alarm_rate: Estimate | None
    flagged_share: Estimate | None
    payoff_per_case: Estimate | None


@dataclass(frozen=True)
class Judgement:
    policy: Policy
    # Whether the effect and the gains come from cross-fitting, since the policy was tuned on these cases.
    cross_fitted: bool
    effect: Effect
    # "proposed", and the policies that it is set against.
    options: dict[str, Option]
    # Keys of options: what the gain is against, and the best use of no model. None without a payoff.
    against: str | None = None
    rival: str | None = None
    gain: Estimate | None = None
    lead: Estimate | None = None
    sensitivity: tuple[Driver, ...] = ()


def judge_policy(
    tuner: Tuner, trial: Trial, column: str, settings: Settings, stored_against: str | None = None
) -> Judgement:
    """``stored_against`` is a stored report's ``gain.against``, which takes the place of today's rule."""
    study, limits, payoff = tuner.study, Limits.of(settings), settings.payoff
    sample, policy = study.sample, trial.policy
    prices = Prices.of(payoff, sample.amounts) if payoff else None
    rival = FLAG_NONE
    if prices is not None:
        pays = prices.gain(study.total) > 0
        rival = (
            limits.best_without_model(study.total, pays)
            or limits.without_constraints.best_without_model(study.total, pays)
            or rival
        )
    named = {"current": tuner.in_use, "default": sample.default_policy(column)}
    named |= {
        "flag_all": FLAG_ALL,
        "flag_none": FLAG_NONE,
        "random": rival if rival.rule == "random" else None,
    }
    others = {key: each for key, each in named.items() if each is not None}
    appraiser = Appraiser(tuner, prices, limits)
    options = {"proposed": appraiser.appraise(trial)} | {k: appraiser.count(v) for k, v in others.items()}
    cells, flags = _gathered(tuner, trial, others)
    found = Judgement(policy, trial.tuned, effect_of(cells, flags["proposed"], prices), options)
    if payoff is None or prices is None:
        return found
    rival_key = next(key for key, each in others.items() if each == rival)
    against = next((key for key in ("current", "default") if key in others), rival_key)
    # A policy gains nothing over itself, so the one in use is set against having no model.
    against = rival_key if others[against] == policy else against
    against = stored_against if stored_against in others else against
    stakes, own = cells.stakes(prices), flags["proposed"]
    wavering = trial.wavering if trial.tuned else 0.0
    gains = {
        key: intervals.paired_gain(cells, stakes, own, flags[key], wavering=wavering)
        for key in (against, rival_key)
    }
    pair = (trial, tuner.fixed(others[against]))
    return replace(
        found,
        against=against,
        rival=rival_key,
        gain=gains[against],
        lead=gains[rival_key],
        sensitivity=vary(tuner, column, pair, payoff, settings.ranges, limits),
    )


def _gathered(tuner: Tuner, trial: Trial, others: dict[str, Policy]) -> tuple[Cells, dict[str, Floats]]:
    """Cells that no fixed policy splits, and each policy's flags on them. A tuned one keeps its own cells."""
    study = tuner.study
    if trial.tuned:
        return study.cells, {"proposed": trial.flags} | {
            key: study.flags(each) for key, each in others.items()
        }
    policies = {"proposed": trial.policy, **others}
    codes = [(each.flags(study.sample.cases) > 0).view(np.int8) for each in policies.values()]
    cells = gather(study.sample, codes, study.seed)
    pairs = zip(policies.items(), cells.codes, strict=True)
    return cells, {key: code * float(each.portion) for (key, each), code in pairs}


def effect_of(cells: Cells, flags: Floats, prices: Prices | None) -> Effect:
    negatives = cells.weight * (1 - cells.positive)
    return Effect(
        intervals.recall(cells, flags),
        intervals.precision(cells, flags),
        intervals.proportion(cells, negatives * flags, negatives),
        intervals.flagged_share(cells, flags),
        intervals.payoff(cells, flags, prices) if prices else None,
    )


def earlier_effect(tuner: Tuner, trial: Trial, settings: Settings) -> Effect:
    """The same on the data that the policy was chosen on: cross-fitted, if it was tuned there."""
    cells, flags = _gathered(tuner, trial, {})
    prices = Prices.of(settings.payoff, tuner.study.sample.amounts) if settings.payoff else None
    return effect_of(cells, flags["proposed"], prices)
