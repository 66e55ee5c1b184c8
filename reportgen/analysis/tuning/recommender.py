"""The policy to recommend, for the memo, the what-if panel, the approval report and the summary."""

from reportgen.analysis import guards
from reportgen.analysis.core.action_policy import Bands
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy, Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.stats.metrics import measure
from reportgen.analysis.tuning.action_tuner import ActionTuner
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.tuner import Tuner, Tuning
from reportgen.analysis.tuning.verdict import Ruling, ranking_doubt, rule_on
from reportgen.cases import Cases
from reportgen.settings import Settings
from reportgen.settings.payoff import Payoff


def sample_of(cases: Cases, settings: Settings) -> Sample:
    return Sample(
        cases,
        settings.direction,
        settings.base_rate,
        settings.probability,
        has_default=not settings.automates,
    )


def policy_in_use(cases: Cases, settings: Settings) -> Policy | None:
    """The current threshold belongs to the first score column."""
    return stated_policy(next(iter(cases.scores)), settings.current_threshold, settings)


def stated_policy(column: str, given: float | tuple[float, ...] | None, settings: Settings) -> Policy | None:
    """The policy at a threshold that the user gave or, with three or more actions, at several."""
    direction = settings.direction_of(column)
    if isinstance(given, tuple):
        return Bands.at(column, direction, settings.action_names, given)
    return None if given is None else Threshold(column, direction, given)


def tuner_of(cross_fit: CrossFit, settings: Settings) -> Tuner:
    in_use = policy_in_use(cross_fit.sample.cases, settings)
    if settings.action_names:
        return ActionTuner(cross_fit, settings.action_names, in_use)
    return Tuner(cross_fit, in_use, settings.baseline_direction)


def aim_without_payoff(limits: Limits) -> Payoff:
    """The least work, where the limits only ask for enough to be caught. Otherwise the most caught."""
    return Payoff(fp=-1) if limits.wants_least_work else Payoff(tp=1, fp=-1e-6)


class Recommender:
    """Checks and fits the cases once, and then recommends for any payoff and limits."""

    def __init__(self, cases: Cases | Sample, settings: Settings, *, once_ranked: bool = False) -> None:
        """``once_ranked`` says that earlier cases have shown the scores to point the right way."""
        self.sample = sample = cases if isinstance(cases, Sample) else sample_of(cases, settings)
        cases = sample.cases
        guards.check_sample(sample, settings.payoff)
        first = next(iter(cases.scores))
        guards.check_threshold(settings.current_threshold, first, sample.is_probability(first))
        self.metrics = {column: measure(sample, column) for column in cases.scores}
        for column, metrics in self.metrics.items():
            if not once_ranked:
                guards.check_direction(sample, column, metrics)
        self.cross_fit = CrossFit(sample, settings.seed)
        if cases.baseline is not None and settings.payoff is not None:
            guards.check_baseline(sample, settings.baseline_direction)
        self.tuner = tuner_of(self.cross_fit, settings)

    def recommend(
        self, payoff: Payoff, limits: Limits, columns: tuple[str, ...] = (), *, draft: bool = False
    ) -> tuple[Tuning, Ruling] | None:
        """Tune a policy for the payoff and rule on it. None if no policy meets the constraints.

        ``columns`` limits the choice to some of the models. For ``draft``, see ``PerCaseTuner.tune``.
        """
        tuning = self.tuner.tune(payoff, limits, columns, draft=draft)
        if tuning is None:
            return None
        doubt = ranking_doubt(self.tuner, self.metrics[tuning.column])
        return tuning, rule_on(
            self.tuner, tuning, PayoffMatrix.of(payoff, self.sample.amounts), limits, doubt
        )

    def without_payoff(self, limits: Limits, columns: tuple[str, ...] = ()) -> Tuning | None:
        """The best policy when no costs are given."""
        return self.tuner.tune(aim_without_payoff(limits), limits, columns)
