"""The policy to be approved: one that was stated, or the one that the memo would recommend."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.counts import Prices
from reportgen.analysis.decision import NearBest, near_best
from reportgen.analysis.guards import check_threshold
from reportgen.analysis.limits import Limits
from reportgen.analysis.policy import Policy
from reportgen.analysis.recommender import Recommender
from reportgen.analysis.tuning import Trial
from reportgen.analysis.verdict import Reason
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
        near = near_best(tuner, trial.policy, Prices.of(payoff, recommender.sample.amounts), limits)
        return Choice("payoff", ruling.reason, formula, near), trial
    raise InputError(
        f"No threshold on {column!r} meets the limits together ('capacity', 'min_recall', 'min_precision', "
        "'max_false_alarm_rate'), so there is no policy to approve. Loosen one, or state a 'threshold'."
    )
