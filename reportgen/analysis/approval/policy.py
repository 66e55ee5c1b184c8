"""The policy to be approved: how it was chosen, and what it does on the data that judges it."""

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.evaluation import Effect, effect_of
from reportgen.analysis.guards import check_threshold
from reportgen.analysis.memo.decision import NearBest, near_best
from reportgen.analysis.options import Appraiser, Option
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.intervals import paired_gain
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.analysis.tuning.sensitivity import Driver, vary
from reportgen.analysis.tuning.tuner import Trial, Tuner
from reportgen.analysis.tuning.verdict import Reason
from reportgen.errors import InputError, suggestion
from reportgen.settings import Settings

Basis = Literal["stated", "stored", "current", "payoff", "limits"]


@dataclass(frozen=True)
class Choice:
    basis: Basis
    # Why the memo's verdict is what it is, where a payoff chose.
    reason: Reason | None = None
    formula_threshold: float | None = None
    near_best: NearBest | None = None

    @property
    def tuned(self) -> bool:
        return self.basis in ("payoff", "limits")


def model_column(settings: Settings, stored: Policy | None) -> str:
    column = settings.approving.score or (stored and stored.column) or settings.score[0]
    if column not in settings.score:
        raise InputError(
            f"The column to approve, {column!r}, is not in 'score'. {suggestion(column, settings.score)}"
        )
    if stored is not None and stored.column is not None:
        if (stored.column, stored.direction) != (column, settings.direction_of(column)):
            raise InputError(
                f"The stored policy flags {stored.direction} scores of {stored.column!r}, but the settings "
                f"name {settings.direction_of(column)} scores of {column!r}. "
                "Correct 'direction' or 'approval.score'."
            )
        if stored.payoff and not set(stored.payoff.columns) <= set(getattr(settings.payoff, "columns", ())):
            raise InputError(
                "The stored policy weighs each case's amount, so give the 'payoff' that names it."
            )
    return column


def choose(
    recommender: Recommender, column: str, settings: Settings, stored: Policy | None
) -> tuple[Choice, Trial] | None:
    """None where nothing says what the policy should be."""
    tuner, payoff, limits = recommender.tuner, settings.payoff, Limits.of(settings)
    threshold = settings.approving.threshold
    formula = payoff.formula_threshold if payoff else None
    if threshold is not None or stored is not None:
        policy = stored or Policy("threshold", column, settings.direction_of(column), threshold)
        check_threshold(policy.threshold, column, recommender.sample.is_probability(column))
        return Choice("stored" if stored else "stated", formula_threshold=formula), tuner.fixed(policy)
    if payoff is None and limits == Limits():
        in_use = tuner.in_use
        return (Choice("current"), tuner.fixed(in_use)) if in_use and in_use.column == column else None
    if payoff is None:
        if tuning := recommender.without_payoff(limits, (column,)):
            return Choice("limits"), tuning.best
    elif found := recommender.recommend(payoff, limits, (column,)):
        tuning, ruling = found
        # Keeping today's process, or another model's threshold, is no policy for this model.
        advice = ruling.recommended
        trial = advice if advice.policy.is_by_lot or advice.policy.column == column else tuning.best
        near = near_best(tuner, trial.policy, PayoffMatrix.of(payoff, recommender.sample.amounts), limits)
        return Choice("payoff", ruling.reason, formula, near), trial
    raise InputError(
        f"No threshold on {column!r} meets the limits together ('capacity', 'min_recall', 'min_precision', "
        "'max_false_alarm_rate'), so there is no policy to approve. Loosen one, or state a 'threshold'."
    )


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
    cross_fit, limits, payoff = tuner.cross_fit, Limits.of(settings), settings.payoff
    sample, policy = cross_fit.sample, trial.policy
    payoffs = PayoffMatrix.of(payoff, sample.amounts) if payoff else None
    found = tuner.alternatives(column, payoffs, limits, tuner.share(trial), policy)
    if stored_against is not None and stored_against in found.policies:
        found = replace(found, against=stored_against)
    appraiser = Appraiser(tuner, payoffs, limits, found)
    options = {"proposed": replace(appraiser.appraise(trial), gain=None)}
    options |= {key: appraiser.count(each) for key, each in found.policies.items()}
    judgement = Judgement(policy, trial.tuned, effect_of_trial(tuner, trial, settings), options)
    if payoff is None or payoffs is None:
        return judgement
    reference = tuner.fixed(found.policies[found.against])
    rival = found.no_model and tuner.fixed(found.policies[found.no_model])
    process = found.policies.get("baseline") if found.against != "baseline" else None
    return replace(
        judgement,
        over_baseline=_gain(tuner, trial, tuner.fixed(process), payoffs) if process else None,
        against=found.against,
        rival=found.no_model,
        gain=_gain(tuner, trial, reference, payoffs),
        lead=_gain(tuner, trial, rival, payoffs) if rival else None,
        sensitivity=vary(tuner, column, (trial, reference), payoff, settings.ranges, limits),
    )


def _gain(tuner: Tuner, trial: Trial, against: Trial, payoffs: PayoffMatrix) -> Estimate:
    if trial.tuned:
        return tuner.gain(trial, against, payoffs)
    cross_fit = tuner.cross_fit
    pair = [cross_fit.sample.tiers(each.policy) for each in (trial, against)]
    strata = stratify(cross_fit.sample, [tier for tier, _ in pair], cross_fit.seed)
    flags, others = (chances[code] for (_, chances), code in zip(pair, strata.codes, strict=True))
    return paired_gain(strata, strata.stakes(payoffs), flags, others)


def effect_of_trial(tuner: Tuner, trial: Trial, settings: Settings) -> Effect:
    """Cross-fitted, if the policy was tuned on these cases."""
    cross_fit = tuner.cross_fit
    payoffs = PayoffMatrix.of(settings.payoff, cross_fit.sample.amounts) if settings.payoff else None
    if trial.tuned:
        payoff = payoffs.payoff(trial.sums, cross_fit.total) / cross_fit.weight if payoffs else None
        return effect_of(cross_fit.strata, trial.flags, payoffs, payoff)
    tier, chances = cross_fit.sample.tiers(trial.policy)
    strata = stratify(cross_fit.sample, [tier], cross_fit.seed)
    return effect_of(strata, chances[strata.codes[0]], payoffs)
