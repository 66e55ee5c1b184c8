"""What the policy does on the data that judges it."""

from dataclasses import dataclass, replace

from reportgen.analysis.cells import gather
from reportgen.analysis.counts import Prices
from reportgen.analysis.estimate import Estimate
from reportgen.analysis.evaluation import Effect, effect_of
from reportgen.analysis.intervals import paired_gain
from reportgen.analysis.limits import Limits
from reportgen.analysis.options import Appraiser, Option
from reportgen.analysis.policy import Policy
from reportgen.analysis.sensitivity import Driver, vary
from reportgen.analysis.tuning import Trial, Tuner
from reportgen.settings import Settings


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
    # The gain over today's process, where ``gain`` is against something else.
    over_baseline: Estimate | None = None


def judge_policy(
    tuner: Tuner, trial: Trial, column: str, settings: Settings, stored_against: str | None = None
) -> Judgement:
    """``stored_against`` is a stored report's ``gain.against``, which takes the place of today's rule."""
    study, limits, payoff = tuner.study, Limits.of(settings), settings.payoff
    sample, policy = study.sample, trial.policy
    prices = Prices.of(payoff, sample.amounts) if payoff else None
    found = tuner.alternatives(column, prices, limits, tuner.share(trial), policy)
    if stored_against is not None and stored_against in found.policies:
        found = replace(found, against=stored_against)
    appraiser = Appraiser(tuner, prices, limits, found)
    options = {"proposed": replace(appraiser.appraise(trial), gain=None)}
    options |= {key: appraiser.count(each) for key, each in found.policies.items()}
    judgement = Judgement(policy, trial.tuned, effect_of_trial(tuner, trial, settings), options)
    if payoff is None or prices is None:
        return judgement
    reference = tuner.fixed(found.policies[found.against])
    rival = found.no_model and tuner.fixed(found.policies[found.no_model])
    process = found.policies.get("baseline") if found.against != "baseline" else None
    return replace(
        judgement,
        over_baseline=_gain(tuner, trial, tuner.fixed(process), prices) if process else None,
        against=found.against,
        rival=found.no_model,
        gain=_gain(tuner, trial, reference, prices),
        lead=_gain(tuner, trial, rival, prices) if rival else None,
        sensitivity=vary(tuner, column, (trial, reference), payoff, settings.ranges, limits),
    )


def _gain(tuner: Tuner, trial: Trial, against: Trial, prices: Prices) -> Estimate:
    if trial.tuned:
        return tuner.gain(trial, against, prices)
    study = tuner.study
    pair = [study.sample.tiers(each.policy) for each in (trial, against)]
    cells = gather(study.sample, [tier for tier, _ in pair], study.seed)
    flags, others = (chances[code] for (_, chances), code in zip(pair, cells.codes, strict=True))
    return paired_gain(cells, cells.stakes(prices), flags, others)


def effect_of_trial(tuner: Tuner, trial: Trial, settings: Settings) -> Effect:
    """Cross-fitted, if the policy was tuned on these cases."""
    study = tuner.study
    prices = Prices.of(settings.payoff, study.sample.amounts) if settings.payoff else None
    if trial.tuned:
        payoff = prices.payoff(trial.sums, study.total) / study.weight if prices else None
        return effect_of(study.cells, trial.flags, prices, payoff)
    tier, chances = study.sample.tiers(trial.policy)
    cells = gather(study.sample, [tier], study.seed)
    return effect_of(cells, chances[cells.codes[0]], prices)
