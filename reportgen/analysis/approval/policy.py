"""The policy to be approved: how it was chosen, and what it does on the data that judges it."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Blanket, Policy
from reportgen.analysis.evaluation import Effect, Evaluation, Trial, evaluate, exact_trials
from reportgen.analysis.guards import check_actions, check_threshold
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.tuning.all_at_once import Outlook, outlook
from reportgen.analysis.tuning.recommender import Recommender, stated_policy
from reportgen.analysis.tuning.sensitivity import Driver, NearBest, near_best, vary
from reportgen.analysis.tuning.tuner import Tuner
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
    if stored is not None:
        check_actions(stored, settings.action_names)
    if stored is not None and stored.column is not None:
        if (stored.column, stored.direction) != (column, settings.direction_of(column)):
            raise InputError(
                f"The stored policy flags {stored.direction} scores of {stored.column!r}, but the settings "
                f"name {settings.direction_of(column)} scores of {column!r}. "
                "Correct 'direction' or 'approval.score'."
            )
        if not set(stored.amounts) <= set(getattr(settings.payoff, "columns", ())):
            raise InputError(
                "The stored policy weighs each case's amount, so give the 'payoff' that names it."
            )
    return column


def choose(
    recommender: Recommender, column: str, settings: Settings, stored: Policy | None
) -> tuple[Choice, Trial] | None:
    """None where nothing says what the policy should be."""
    tuner, payoff, limits = recommender.tuner, settings.payoff, recommender.tuner.limits(settings)
    threshold = settings.approving.threshold
    formula = payoff.formula_threshold if payoff else None
    stated = stated_policy(column, threshold, settings)
    if policy := stored or stated:
        check_threshold(policy.thresholds, column, recommender.sample.is_probability(column))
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
        trial = (
            advice if isinstance(advice.policy, Blanket) or advice.policy.column == column else tuning.best
        )
        near = near_best(tuner, trial.policy, PayoffMatrix.of(payoff, recommender.sample.amounts), limits)
        return Choice("payoff", ruling.reason, formula, near), trial
    raise InputError(
        f"No threshold on {column!r} meets the limits together ('capacity', 'min_recall', 'min_precision', "
        "'max_false_alarm_rate', 'max_bad_rate'), so there is no policy to approve. Loosen one, or state a "
        "'threshold'."
    )


@dataclass(frozen=True)
class Judgement:
    # "proposed", and the policies that it is set against.
    options: dict[str, Evaluation]
    # Keys of options: what the gain is against, and the best course without a model. None without a payoff.
    against: str | None = None
    rival: str | None = None
    lead: Estimate | None = None
    sensitivity: tuple[Driver, ...] = ()
    # The gains over today's process and over 0.5, where ``gain`` is against something else.
    over_baseline: Estimate | None = None
    over_default: Estimate | None = None
    outlook: Outlook | None = None

    @property
    def proposed(self) -> Evaluation:
        return self.options["proposed"]

    @property
    def policy(self) -> Policy:
        return self.proposed.policy

    @property
    def effect(self) -> Effect:
        assert self.proposed.effect is not None
        return self.proposed.effect

    @property
    def gain(self) -> Estimate | None:
        return self.proposed.gain


def judge_policy(
    tuner: Tuner, trial: Trial, column: str, settings: Settings, stored_against: str | None = None
) -> Judgement:
    """``stored_against`` is a stored report's ``gain.against``, which takes the place of today's rule."""
    limits, payoff = tuner.limits(settings), settings.payoff
    payoffs = PayoffMatrix.of(payoff, trial.sample.amounts) if payoff else None
    found = tuner.alternatives(column, payoffs, limits, trial.share, trial.policy)
    against = stored_against if stored_against in found.policies else found.against
    assert against is not None
    proposed, *rest = _trials(tuner, trial, list(found.policies.values()))
    others = dict(zip(found.policies, rest, strict=True))
    options = {"proposed": evaluate(proposed, others[against], payoffs, limits, with_effect=True)}
    options |= {key: evaluate(each, None, payoffs, limits) for key, each in others.items()}
    if payoff is None or payoffs is None:
        return Judgement(options)
    lead = proposed.gain_over(others[found.no_model], payoffs) if found.no_model else None
    drivers = vary(tuner, column, (proposed, others[against]), settings, limits)
    ahead = outlook((proposed, others[against]), settings)
    over_baseline, over_default = (
        proposed.gain_over(others[key], payoffs) if key in others and key != against else None
        for key in ("baseline", "default")
    )
    return Judgement(options, against, found.no_model, lead, drivers, over_baseline, over_default, ahead)


def earlier_effect(tuner: Tuner, trial: Trial, settings: Settings) -> Effect | None:
    """On the data that the policy was chosen on: cross-fitted, if it was tuned there."""
    payoffs = PayoffMatrix.of(settings.payoff, trial.sample.amounts) if settings.payoff else None
    return evaluate(_trials(tuner, trial, [])[0], None, payoffs, Limits(), with_effect=True).effect


def _trials(tuner: Tuner, trial: Trial, others: list[Policy]) -> list[Trial]:
    """A tuned policy stays on the strata of its folds. Any other gets exact ones."""
    if trial.cross_fitted:
        return [trial, *map(tuner.fixed, others)]
    return exact_trials(trial.sample, [trial.policy, *others], tuner.cross_fit.seed)
