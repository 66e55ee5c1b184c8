"""Several models: each at its own best policy, all at equal capacity, and where each leads."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from reportgen.analysis.evaluation import Evaluation, Trial
from reportgen.analysis.memo.curves import METRICS, Performance, performance, share_grid
from reportgen.analysis.memo.head_to_head import HeadToHead, Ranking, head_to_head
from reportgen.analysis.memo.options import Options
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.metrics import Metrics
from reportgen.analysis.tuning.tuner import Tuning
from reportgen.settings.payoff import Payoff

# A model leads at a share only if it catches this much more of the positives than the next.
_VISIBLE_LEAD = 0.01
_SHORTEST_STRETCH = 4
# A lead is narrow within this share of the positives, or of what a perfect model would add.
_NARROW = 0.02


@dataclass(frozen=True)
class Deficit:
    """Per case, how far a model at its own policy is behind the best, and what that comes from."""

    total: Estimate
    from_catches: float
    from_false_alarms: float


@dataclass(frozen=True)
class Model:
    options: dict[str, Evaluation]
    metrics: Metrics
    performance: Performance
    # The best model against this one. None for the best itself.
    deficit: Deficit | None
    equal_capacity: HeadToHead | None

    @property
    def clearly_behind(self) -> bool:
        if self.deficit is not None:
            return self.deficit.total.low > 0
        return self.equal_capacity is not None and self.equal_capacity.recall_lead.low > 0


@dataclass(frozen=True)
class Stretch:
    """A range of shares over which one model catches the most."""

    column: str
    low: float
    high: float


@dataclass(frozen=True)
class Contest:
    best: str
    models: dict[str, Model]
    # The confidence of each paired interval, so that all pairs together hold at 95%.
    level: float
    # Whether some model is not clearly behind, and whether all such are only narrowly behind.
    too_close: bool
    is_narrow: bool
    stretches: tuple[Stretch, ...]


def compare_models(
    menu: Options,
    tuning: Tuning | None,
    best: str,
    metrics: dict[str, Metrics],
    payoff: Payoff | None,
    share: float,
) -> Contest:
    cross_fit, payoffs = menu.tuner.cross_fit, menu.payoffs
    sample = cross_fit.sample
    if payoffs is not None and payoffs.actions:
        # Equal workloads are compared by what they catch, since they do not say which action a case gets.
        payoffs = None
    # Under 5%, since a threshold's own luck can set two equally good models apart.
    level = 1 - 0.035 / (len(metrics) * (len(metrics) - 1) / 2)
    trials = tuning.models if tuning else {}
    leader = Ranking(sample.scores(best), sample.table(best))
    models = {}
    for column in metrics:
        options = menu.standard(column, payoff)
        if "current" in options and options["current"].policy.column != column:
            del options["current"]
        if column in trials:
            options = {"recommended": menu.valued(trials[column]), **options}
        deficit = equal = None
        if column != best:
            pair = (leader, Ranking(sample.scores(column), sample.table(column)))
            equal = head_to_head(sample, pair, share, payoffs, cross_fit.seed, level)
            if column in trials:
                deficit = _deficit(menu, trials[best], trials[column], level)
        curves = performance(sample.table(column), None, payoffs, METRICS, share_grid(sample.table(column)))
        models[column] = Model(options, metrics[column], curves, deficit, equal)
    rivals = [model for column, model in models.items() if column != best and not model.clearly_behind]
    is_narrow = all(_is_narrowly_behind(each, menu) for each in rivals)
    return Contest(best, models, level, bool(rivals), is_narrow, _stretches(models))


def _is_narrowly_behind(model: Model, menu: Options) -> bool:
    if model.deficit is not None and menu.payoffs is not None:
        fit = menu.tuner.cross_fit
        return model.deficit.total.value <= _NARROW * menu.payoffs.headroom(fit.total) / fit.weight
    return model.equal_capacity is not None and model.equal_capacity.recall_lead.value <= _NARROW


def _deficit(menu: Options, best: Trial, other: Trial, level: float) -> Deficit | None:
    tuner, payoffs = menu.tuner, menu.payoffs
    if payoffs is None:
        return None
    strata, steps = best.change_from(other)
    change = np.stack([strata.flagged(each) for each in steps])
    false_alarms, catches = (
        (change * payoffs.step_stakes).sum(axis=(0, 2)) / tuner.cross_fit.weight
    ).tolist()
    return Deficit(best.gain_over(other, payoffs, level), catches, false_alarms)


def _stretches(models: dict[str, Model]) -> tuple[Stretch, ...]:
    names = list(models)
    shares = models[names[0]].performance.shares.tolist()
    recalls = np.array([model.performance.curves["recall"].values for model in models.values()])
    runner_up, top = np.sort(recalls, axis=0)[-2:]
    leaders = np.where(top - runner_up >= _VISIBLE_LEAD, recalls.argmax(axis=0), -1).tolist()
    runs = (
        (leader, [share for _, share in run])
        for leader, run in groupby(zip(leaders, shares, strict=True), lambda each: each[0])
    )
    return tuple(
        Stretch(names[leader], run[0], run[-1])
        for leader, run in runs
        if leader >= 0 and len(run) >= _SHORTEST_STRETCH
    )
