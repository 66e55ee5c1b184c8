"""What each workload catches, what each recall takes, and which trade of errors each threshold implies."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.counts import Counts, PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy, oriented
from reportgen.analysis.core.score_table import ScoreTable
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate, binomial_cdf, critical_value
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.tuner import Tuner
from reportgen.settings.payoff import Payoff


@dataclass(frozen=True)
class Audit:
    """Checking the top share of the cases. A tied group at the cut counts pro rata."""

    share: float
    recall: float
    precision: float
    lift: float
    recall_interval: Estimate | None
    value_recall: float | None
    payoff_per_case: float | None
    # Where the checks stop, and how many false alarms one miss must be worth for that to be right.
    threshold: float | None
    implied_trade: float
    baseline_recall: float | None


@dataclass(frozen=True)
class RecallTarget:
    recall: float
    # The smallest share that reaches it on this data, in whole tied groups.
    share: float
    # As a share of all cases, the work saved over picking at random until the target is reached.
    work_saved: float
    threshold: float | None
    # The share that reaches it on new cases with 95% confidence; None with too few positives.
    confident_share: float | None
    # The fewest positives that allow such a promise; None for 100%, which cannot be promised.
    positives_needed: int | None
    baseline_share: float | None


def audit(
    cross_fit: CrossFit,
    column: str,
    shares: list[float],
    payoffs: PayoffMatrix | None,
    baseline: ScoreTable | None,
) -> tuple[Audit, ...]:
    cross_fit = cross_fit.on(column)
    model = cross_fit.models[column]
    table, strata = model.bins.table, cross_fit.strata
    wanted = np.array(shares)
    audits = []
    for share, sums, cut, rival in zip(
        shares,
        table.top(wanted),
        table.score_at(wanted).tolist(),
        [None] * len(shares) if baseline is None else baseline.top(wanted)[:, 1, 0] / baseline.total[1, 0],
        strict=True,
    ):
        counts = Counts.of(sums, table.total, payoffs)
        recall, chance = counts.recall or 0.0, model.chance_at(cut)
        cutoff = table.round_cutoff(cut)
        flags = strata.look_up(model.bins.portions(cutoff), model.code)
        audits.append(
            Audit(
                share=share,
                recall=recall,
                precision=counts.precision or 0.0,
                lift=recall / share,
                recall_interval=intervals.between_sizes(
                    strata, recall, intervals.recall_sizes(strata, flags)
                ),
                value_recall=counts.value_recall,
                payoff_per_case=counts.payoff_per_case,
                threshold=_as_printed(cross_fit, column, cutoff),
                implied_trade=(1 - chance) / chance,
                baseline_recall=None if rival is None else float(rival),
            )
        )
    return tuple(audits)


def _as_printed(cross_fit: CrossFit, column: str, cutoff: float) -> float | None:
    return float(oriented(cutoff, cross_fit.sample.direction_of(column))) if math.isfinite(cutoff) else None


def recall_target(
    cross_fit: CrossFit, column: str, recall: float, baseline: ScoreTable | None
) -> RecallTarget:
    table = cross_fit.models[column].bins.table
    score = table.score_for_recall(recall)
    share, cutoff = float(table.share(score)), table.round_cutoff(score)
    return RecallTarget(
        recall=recall,
        share=share,
        work_saved=recall - share,
        threshold=_as_printed(cross_fit, column, cutoff),
        confident_share=_confident_share(cross_fit, column, recall),
        positives_needed=math.ceil(math.log(0.05) / math.log(recall)) if recall < 1 else None,
        baseline_share=None if baseline is None else share_for_recall(baseline, recall),
    )


def _confident_share(cross_fit: CrossFit, column: str, recall: float) -> float | None:
    cross_fit = cross_fit.on(column)
    model, strata = cross_fit.models[column], cross_fit.strata
    table = model.bins.table
    score = reaching = table.score_for_recall(recall)
    positives = table.effective_size(1)
    # A positive that the sample lacks may weigh more below the promised cut than below the target's.
    for _ in range(2):
        if strata.group is not None or cross_fit.sample.cases.weight is not None:
            flags = strata.look_up(model.bins.portions(table.round_cutoff(score)), model.code)
            # The promise is one-sided, so it is the lower end of a 90% interval.
            positives = min(positives, intervals.recall_sizes(strata, flags, 0.9)[0])
        needed = _recall_to_promise(recall, math.floor(positives + 1e-6))
        if needed is None:
            return None
        score = table.score_for_recall(needed)
    # How many negatives lie above a cut is in doubt too, most of all where they were thinned.
    share, negatives = float(table.share(reaching)), table.classes[0]
    above, everywhere = negatives.squares_from(negatives.position(reaching)), negatives.squares_from(0)
    error = math.sqrt(above * (1 - share) ** 2 + (everywhere - above) * share**2) / table.weight
    margin = math.hypot(table.share(score) - share, critical_value(0.9) * error)
    return float(table.share(table.score_at(min(share + margin, 1.0))))


def _recall_to_promise(recall: float, positives: int) -> float | None:
    """The recall to reach on these positives, for the true one to be ``recall`` with 95% confidence."""
    misses, chances = binomial_cdf(positives, 1 - recall)
    tolerable = misses[chances <= 0.05]
    return 1 - float(tolerable[-1]) / positives if tolerable.size else None


def share_for_recall(table: ScoreTable, recall: float) -> float:
    """The share to check for a recall, picking at random within the last tied group."""
    score = table.score_for_recall(recall)
    ends = np.stack([table.sums(score, "right"), table.sums(score)])[..., 0]
    return float(np.interp(recall * table.total[1, 0], ends[:, 1], ends.sum(axis=1)) / table.weight)


# On calibrated scores these give the thresholds 0.9, 0.75, 0.5, 0.2, 0.1, 0.05 and so on.
_FALSE_ALARMS_PER_MISS = (1 / 9, 1 / 3, 1, 4, 9, 19, 49, 99, 199, 499, 999, 4999, 9999)
_MOST_TRADES = 6


@dataclass(frozen=True)
class Trade:
    false_alarms_per_miss: float
    policy: Policy
    counts: Counts
    within_limits: bool


def trades(tuner: Tuner, column: str, limits: Limits) -> tuple[Trade, ...]:
    """One for each distinct threshold, those nearest to the odds against a positive first to stay."""
    candidates, total = tuner.candidates(column, Limits()), tuner.cross_fit.total
    odds = total[0, 0] / total[1, 0]
    found: dict[float, Trade] = {}
    for ratio in sorted(_FALSE_ALARMS_PER_MISS, key=lambda each: max(2 * each / odds, odds / each / 2)):
        best = candidates.best(PayoffMatrix.of(Payoff(fp=-1, fn=-ratio), tuner.cross_fit.sample.amounts))
        counts, within = (
            Counts.of(candidates.sums[best], total),
            bool(limits.allow(candidates.sums[best], total)),
        )
        found.setdefault(candidates.shares[best], Trade(ratio, candidates.policy(best), counts, within))
    return tuple(sorted(list(found.values())[:_MOST_TRADES], key=lambda each: each.false_alarms_per_miss))
