"""How well a score ranks and forecasts, whatever the threshold."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import ScoreTable
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.stats.estimate import Estimate, critical_value, denoised, kish_size, wilson
from reportgen.analysis.stats.influence import ByPosition, variance_by_score, weighted_sums, within_classes
from reportgen.analysis.stats.intervals import unseen_weight
from reportgen.analysis.stats.probability_curve import logit, sigmoid
from reportgen.cases import Floats

# DeLong's interval is too narrow to decide a gate with fewer cases of a class than the first of these. With
# fewer than the second, its variance cannot be trusted either.
FEW_FOR_AUC, _VERY_FEW = 100, 30


@dataclass(frozen=True)
class Metrics:
    auc: Estimate
    # By DeLong's method; with groups, summed over them.
    auc_variance: float
    # The AUC's standard error under the null hypothesis that the scores are noise.
    auc_noise: float
    average_precision: float
    brier: float | None

    @property
    def above_chance(self) -> float:
        """How many of those standard errors the AUC lies above one half."""
        return (self.auc.value - 0.5) / self.auc_noise if self.auc_noise > 1e-15 else 0.0


def measure(sample: Sample, column: str) -> Metrics:
    table = sample.table(column)
    auc, variance, average_precision = _along_corners(table, sample.seen)
    groups = sample.groups
    noise = _variance_if_noise(table)
    if groups is not None:
        variance = variance_by_score(sample, table, _auc_influence(table, auc))
        # Taken around a point halfway to chance, since a few lucky groups agree too well among themselves.
        noise = max(noise, variance_by_score(sample, table, _auc_influence(table, (auc + 0.5) / 2)))
    z = critical_value(groups=groups)
    reach, skew = z * math.sqrt(variance), z * z / 2 * _drop_from_unseen(sample, table, auc)
    interval = Estimate(auc, max(auc - skew - math.hypot(reach, skew), 0.0), min(auc + reach, 1.0))
    return Metrics(
        # Where the classes separate, DeLong's interval is a point.
        auc=interval if 1e-9 < auc < 1 - 1e-9 else wilson(auc, rarer_size(sample, column)),
        auc_variance=variance,
        auc_noise=math.sqrt(noise),
        average_precision=average_precision,
        brier=brier_score(sample, column) if sample.is_probability(column) else None,
    )


def _drop_from_unseen(sample: Sample, table: ScoreTable, auc: float) -> float:
    """How much further than DeLong's variance allows one missing positive could lower the AUC.

    It could where low scores were sampled thinly, since it would outweigh the positives that were seen.
    """
    if sample.cases.weight is None:
        return 0.0
    negatives, positives = table.total[:, 0]
    excess = unseen_weight(stratify(sample, []), 1.0) - positives / table.effective_size(1)
    # It would rank as the heavy negatives do.
    candidates = table.classes[0].position(np.append(table.score_at(np.linspace(1, 0.01, 100)), np.inf))
    beaten = 1 - table.classes[0].weight_from(candidates) / negatives
    place = np.average(
        (beaten[:-1] + beaten[1:]) / 2, weights=-np.diff(table.classes[0].squares_from(candidates))
    )
    return float(max(excess, 0.0) * max(auc - place, 0.0) / positives)


def cautious_auc(sample: Sample, column: str, metrics: Metrics) -> Estimate:
    """DeLong's interval, widened where groups or few cases make it too narrow.

    A sample that lacks its hardest positives shows both a high AUC and a small variance. The interval on the
    scale of log odds allows for that, and Student's t for how few cases or groups the variance rests on.
    """
    auc, size, group = metrics.auc, rarer_size(sample, column), sample.cases.group
    if group is None and denoised(size) >= FEW_FOR_AUC:
        return auc
    found, units = [auc], size
    if denoised(size) < _VERY_FEW:
        found.append(wilson(auc.value, size))
    if group is not None:
        weights = sample.row_weights()
        units = min(kish_size(np.bincount(group, weights * (sample.positive == each))) for each in (0, 1))
    if 1e-9 < auc.value < 1 - 1e-9:
        # A few of the units carry most of the variance, so each counts for half a degree of freedom.
        reach = critical_value(groups=1 + max(units / 2, 3)) * math.sqrt(
            metrics.auc_variance * (1 + 2 / units)
        )
        found.append(around_log_odds(auc.value, reach))
    return Estimate(auc.value, min(each.low for each in found), max(each.high for each in found))


def around_log_odds(share: float, half: float) -> Estimate:
    """``share`` give or take ``half``, carried to the scale of log odds by the delta method, and back."""
    odds = around(float(logit(share)), half / (share * (1 - share)))
    return Estimate(share, min(float(sigmoid(odds.low)), share), max(float(sigmoid(odds.high)), share))


def rarer_size(sample: Sample, column: str) -> float:
    """The smaller of the classes' effective sizes, or the number of groups if that is smaller still.

    The AUC's variance is at most ``auc * (1 - auc)`` over this (Birnbaum and Klose, 1957).
    """
    table = sample.table(column)
    return min(table.effective_size(0), table.effective_size(1), sample.groups or math.inf)


def above_chance(table: ScoreTable, seen: Floats) -> float:
    """As ``Metrics.above_chance``, for a ranking that is not a model's."""
    noise = math.sqrt(_variance_if_noise(table))
    return (_along_corners(table, seen)[0] - 0.5) / noise if noise > 1e-15 else 0.0


def _along_corners(table: ScoreTable, seen: Floats) -> tuple[float, float, float]:
    """The AUC, DeLong's variance of it, and the average precision, in one pass over the ROC's corners.

    A case's *placement* is the share of the other class that it ranks correctly against, with ties as half.
    The AUC is either class's mean placement. ``seen`` holds the numbers of negatives and of positives.
    """
    negatives, positives = table.classes
    corners, (all_negatives, all_positives) = table.corners, table.total[:, 0]

    def powers(squares: Floats, placement: Floats) -> Floats:
        """Sums of squared weight times placement to the powers 0, 1 and 2."""
        placed = squares * placement
        return np.array([squares.sum(), placed.sum(), (placed * placement).sum()])

    def along(part: slice) -> tuple[float, float, Floats]:
        scores = corners.scores[part]
        reach, own = (
            np.append(at[part.start : part.stop + 1], len(each.scores))[: len(scores) + 1]
            for at, each in zip(corners.positions, table.classes, strict=True)
        )
        past = negatives.past(scores, reach[:-1])
        caught, false_alarms = positives.weight_from(own), negatives.weight_from(reach[:-1])
        gained = -np.diff(caught) / all_positives
        beaten = 1 - (false_alarms + negatives.weight_from(past)) / (2 * all_negatives)
        reaching, passing = negatives.squares_from(reach), negatives.squares_from(past)
        tied = powers(reaching[:-1] - passing, (caught[:-1] + caught[1:]) / (2 * all_positives))
        between = powers(passing - reaching[1:], caught[1:] / all_positives)
        return (
            (gained * beaten).sum(),
            (gained * caught[:-1] / (caught[:-1] + false_alarms)).sum(),
            np.array([tied + between, powers(-np.diff(positives.squares_from(own)), beaten)]),
        )

    by_part = zip(*bulk.in_parts(along, len(corners.scores)), strict=True)
    auc, average_precision, spread = (np.sum(each, axis=0) for each in by_part)
    # These negatives lie below every positive.
    spread[0] += negatives.squares_from(0) - negatives.squares_from(corners.positions[0][0])
    by_class = (spread @ [auc**2, -2 * auc, 1]).clip(min=0) / table.total[:, 0] ** 2
    return min(float(auc), 1.0), within_classes(seen, by_class), min(float(average_precision), 1.0)


def _placements(table: ScoreTable, own: int, rising: Floats) -> Floats:
    other = table.classes[1 - own]
    reach = other.positions(rising)
    above = (other.weight_from(reach) + other.weight_from(other.past(rising, reach))) / (
        2 * table.total[1 - own, 0]
    )
    return np.asarray(1 - above if own else above)


def _auc_influence(table: ScoreTable, auc: float) -> ByPosition:
    """``(placement - auc)`` over the weight of the case's class."""
    return lambda own, part: (
        (_placements(table, own, table.classes[own].scores[part]) - auc) / table.total[own, 0]
    )


def auc_influence(sample: Sample, column: str, auc: float) -> Floats:
    """Each row's weighted influence on the AUC. The difference for two models gives DeLong's paired test."""
    table, scores = sample.table(column), sample.scores(column)
    influence, by_position = np.empty(len(scores)), _auc_influence(table, auc)

    def fill_in(own: int) -> None:
        rows = np.flatnonzero(sample.cases.outcome == own).astype(np.int32)
        order = bulk.sort_with_order(scores[rows])[0]

        def place(part: slice) -> None:
            influence[rows.take(order[part])] = by_position(own, part)

        bulk.in_parts(place, len(rows))

    bulk.side_by_side(fill_in, (0, 1), len(scores))
    return bulk.fill(influence, lambda part: influence[part] * sample.row_weights(part))


def _variance_if_noise(table: ScoreTable) -> float:
    """The AUC's variance if the scores are noise: ``(1 - sum(tie ** 3)) * (1 / n0 + 1 / n1) / 12``.

    This is Mann and Whitney's, where ``tie`` is each tied score's share of the cases. Unlike DeLong's, it
    does not vanish when a few cases separate perfectly.
    """
    # Only large ties matter, and each of them holds one of these scores.
    scores = np.unique(table.score_at(np.linspace(0.01, 1, 100)))
    ties = float(((table.share(scores) - table.share(scores, "right")) ** 3).sum())
    return max(1 - ties, 0.0) / 12 * (1 / table.effective_size(0) + 1 / table.effective_size(1))


def stated_chances(sample: Sample, column: str) -> ByPosition:
    table = sample.table(column)
    return lambda own, part: sample.stated_chance(column, table.classes[own].scores[part].astype(float))


def brier_score(sample: Sample, column: str) -> float:
    table, chances = sample.table(column), stated_chances(sample, column)
    return float(weighted_sums(table, lambda own, part: (chances(own, part) - own) ** 2).sum()) / table.weight


def around(value: float, half: float, least: float = -math.inf, most: float = math.inf) -> Estimate:
    return Estimate(value, max(value - half, least), min(value + half, most))
