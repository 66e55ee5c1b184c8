"""Intervals for shares and for paired differences in payoff, allowing for weights, groups and rare cases.

Arrays have one entry for each stratum. ``flags`` and ``region`` give the portion of each stratum, from 0 to
1, or one number for all. A *stake* is the payoff of flagging less that of not flagging.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.counts import PayoffMatrix, by_action
from reportgen.analysis.core.strata import Strata
from reportgen.analysis.stats.estimate import TOLERANCE, Estimate, critical_value, kish_size, wilson
from reportgen.cases import Bools, Floats, Ints

# A sample can miss a rare, costly case, so each end of an interval adds this many to its variance.
_UNSEEN_CASES = 0.5
# Groups differ in size, and one that was missed may be on the large side.
_UNSEEN_GROUP = 1.3
# It holds at most this many times the positives that were seen.
_MOST_UNSEEN = 6
# The measured variance and Kish's get equal weight when the rarer side has this many cases or groups.
_FEW = 5


def moments(strata: Strata, residuals: Floats) -> tuple[float, float]:
    """The variance and third central moment of ``residuals.sum()``.

    The independent units are the groups, or else the cases. ``residuals`` holds each stratum's total and sums
    to zero. Under a stated base rate, it is centred within each class.
    """
    if strata.base_rate_stated:
        by_class = np.bincount(strata.positive, residuals, 2) / np.bincount(strata.positive, strata.weight, 2)
        residuals = residuals - strata.weight * by_class[strata.positive]
    if strata.group is None:

        def powers(part: slice) -> tuple[float, float]:
            each = residuals[part] / strata.count[part]
            squares = each * residuals[part]
            return squares.sum(), (squares * each).sum()

        variance, third = bulk.total(powers, len(strata)).tolist()
        return variance, third
    by_group, groups = np.bincount(strata.group, residuals), strata.groups or 1
    return float(by_group @ by_group) * groups / max(groups - 1, 1), float((by_group**3).sum())


def clustering(strata: Strata) -> float:
    """The design effect of the groups on the base rate: its variance with them over that without, or 1."""
    if strata.group is None:
        return 1.0
    residuals = strata.weight * (strata.positive - np.average(strata.positive, weights=strata.weight))
    together, alone = (np.bincount(strata.group, residuals) ** 2).sum(), (residuals**2 / strata.count).sum()
    return float(together / alone) if together > alone else 1.0


def effective_size(strata: Strata, part: Floats, whole: Floats) -> float:
    """The effective sample size of ``p = part.sum() / whole.sum()``: ``p * (1 - p) / variance(p)``.

    The variance is by linearisation. The size is shrunk towards Kish's where that is smaller and few cases
    lie on the rarer side, and it never exceeds the number of cases seen.
    """
    total = float(whole.sum())
    share = float(part.sum()) / total
    variance, _ = moments(strata, part - share * whole)
    squares = whole**2 / strata.count if strata.group is None else np.bincount(strata.group, whole) ** 2
    kish = total**2 / float(squares.sum())
    # A pick by lot takes the same part of every stratum, which leaves no variance but that of rounding.
    if not (TOLERANCE < share < 1 - TOLERANCE and variance > TOLERANCE**2 * float(squares.sum())):
        return kish
    measured = share * (1 - share) * total**2 / variance
    # A variance that rests on few cases or groups is often too small, so it is averaged with Kish's.
    rarer = kish * min(share, 1 - share)
    leaning = (rarer + _FEW) / (rarer / measured + _FEW / kish)
    seen = float((strata.count * whole / strata.weight).sum())
    return min(measured, leaning, max(seen, 1.0))


def proportion(strata: Strata, part: Floats, whole: Floats, level: float = 0.95) -> Estimate | None:
    """The share that ``part`` is of ``whole``, both given as a weight for each stratum."""
    if not whole.sum() > 0:
        return None
    return share_interval(strata, float(part.sum() / whole.sum()), effective_size(strata, part, whole), level)


def share_interval(strata: Strata, share: float, size: float, level: float = 0.95) -> Estimate:
    return wilson(share, size, critical_value(level, strata.groups))


def recall(strata: Strata, flags: Any, level: float = 0.95) -> Estimate | None:
    positives = strata.weight * strata.positive
    if not positives.sum() > 0:
        return None
    share = float((flags * positives).sum() / positives.sum())
    return between_sizes(strata, share, recall_sizes(strata, flags, level), level)


def recall_sizes(strata: Strata, flags: Any, level: float = 0.95) -> tuple[float, float]:
    """The effective sizes for a recall's lower end and for its upper end."""
    positives = strata.weight * strata.positive
    caught, missed = flags * positives, (1 - flags) * positives
    size = effective_size(strata, caught, positives)
    return (
        size / _hidden_variance(strata, missed, caught, unseen_weight(strata, 1 - flags), level),
        size / _hidden_variance(strata, caught, missed, unseen_weight(strata, flags), level),
    )


def precision(strata: Strata, flags: Any, level: float = 0.95) -> Estimate | None:
    """The share of positives among the flagged cases, or in any other part of the strata."""
    flagged = strata.weight * flags
    if not flagged.sum() > 0:
        return None
    hits = flagged * strata.positive
    size = effective_size(strata, hits, flagged)
    # Under a base rate, even the lightest false alarm that the sample lacks can outweigh all of the hits.
    negatives = (strata.weight / strata.count)[strata.classes[0]]
    lightest = float(negatives.min()) if len(negatives) else 0.0
    sizes = (
        size / _hidden_variance(strata, flagged - hits, hits, lightest, level),
        size / _hidden_variance(strata, hits, flagged - hits, unseen_weight(strata, flags), level),
    )
    return between_sizes(strata, float(hits.sum() / flagged.sum()), sizes, level)


def between_sizes(strata: Strata, share: float, sizes: tuple[float, float], level: float = 0.95) -> Estimate:
    """Wilson's interval, with ``sizes`` as the effective sizes for its lower and its upper end."""
    lower, upper = (share_interval(strata, share, size, level) for size in sizes)
    return Estimate(lower.value, lower.low, upper.high)


def _hidden_variance(strata: Strata, part: Floats, rest: Floats, heavy: float, level: float) -> float:
    """The factor on the variance of ``part / (part + rest)`` that allows for heavy cases not sampled.

    Where low scores were sampled thinly, the positives that a sample lacks weigh more than those it holds.
    So the cases that ``part`` gains at the interval's end take the weight ``heavy``, as in Fay and Feuer
    (1997). The factor is 1 if those of ``part`` are as heavy already.
    """
    seen, others = float(part.sum()), float(rest.sum())
    if others <= TOLERANCE * seen:
        return 1.0
    other_weight = _typical_weight(strata, rest)
    own_weight = _typical_weight(strata, part) if seen > TOLERANCE * others else other_weight
    if heavy <= own_weight:
        return 1.0
    pull = critical_value(level) ** 2

    def variance(weight: float) -> float:
        """``(end - share) ** 2 / (end * (1 - end))``, if the added cases have this weight."""
        hidden = pull * weight / 2 + math.sqrt(pull * seen * own_weight + (pull * weight / 2) ** 2)
        most = seen + math.sqrt(hidden**2 + pull * seen**2 * other_weight / others)
        end = most / (most + others)
        return (end - seen / (seen + others)) ** 2 / (end * (1 - end))

    return variance(heavy) / variance(own_weight)


def unseen_weight(strata: Strata, region: Any) -> float:
    """The weight that an unsampled positive in the region would have, judged by the negatives there."""
    each = strata.weight / strata.count
    negatives, positives = (each[own] for own in strata.classes)
    if not len(negatives):
        return 0.0
    # Where negatives alone were thinned, even the lightest of them outweighs a positive.
    thinning = min(float(positives.min(initial=np.inf) / negatives.min()), 1.0)
    return thinning * _typical_weight(
        strata, strata.weight * (1 - strata.positive) * region * (region > TOLERANCE)
    )


def _typical_weight(strata: Strata, weights: Floats) -> float:
    """The size-biased mean weight of a case, ``sum(w ** 2) / sum(w)``, over these parts of the strata."""
    total = float(weights.sum())
    return float((weights * strata.weight / strata.count).sum()) / total if total else 0.0


def false_alarm_rate(strata: Strata, flags: Any) -> Estimate | None:
    negatives = strata.weight * (1 - strata.positive)
    return proportion(strata, negatives * flags, negatives)


def flagged_share(strata: Strata, flags: Any, level: float = 0.95) -> Estimate | None:
    return proportion(strata, strata.weight * flags, strata.weight, level)


def mean(
    strata: Strata,
    totals: Floats,
    *,
    unseen: tuple[float, float] = (0.0, 0.0),
    added_variance: float = 0.0,
    level: float = 0.95,
) -> Estimate:
    """The weighted mean per case of a value that is given as a total for each stratum.

    It is a score interval: each end is the ``d`` that solves ``d ** 2 = z ** 2 * (variance + d * slope)``,
    where ``slope`` is the third moment over the variance. For a rare event that gives Wilson's interval.
    ``unseen`` holds the values of the worst and the best case that the sample could have missed.
    """
    weight = float(strata.weight.sum())
    value = float(totals.sum()) / weight
    residuals = bulk.column(lambda part: totals[part] - value * strata.weight[part], len(strata), float)
    variance, third = moments(strata, residuals)
    z = critical_value(level, strata.groups)

    def half_width(case: float, side: int) -> float:
        spread = variance + added_variance + _UNSEEN_CASES * case**2
        if spread <= 0:
            return 0.0
        # Skew may lengthen a side. It never shortens one, since a few large cases estimate it poorly.
        skew = max(side * (third + _UNSEEN_CASES * case**3) / spread, 0.0) * z * z / 2
        return (skew + math.sqrt(z * z * spread + skew**2)) / weight

    return Estimate(value, value - half_width(unseen[0], -1), value + half_width(unseen[1], 1))


def action_values(strata: Strata, payoffs: PayoffMatrix) -> Floats:
    """Each stratum's payoff under each action: (actions, strata)."""
    return np.stack([np.einsum("cm,cm->c", strata.sums, side[strata.positive]) for side in payoffs.matrix])


def payoff(strata: Strata, flags: Any, payoffs: PayoffMatrix) -> Estimate:
    """A fixed policy's payoff per case. With three or more actions, ``flags`` has a row for each step."""
    worth, steps = action_values(strata, payoffs), np.atleast_2d(flags)
    totals = worth[0] + (steps * np.diff(worth, axis=0)).sum(axis=0)
    centre = float(totals.sum() / strata.weight.sum())
    possible = [
        _unseen_stake(strata, values - centre * strata.weight, True, positive)
        for values, portion in zip(worth, by_action(steps, 1.0), strict=True)
        if np.any(portion > TOLERANCE)
        for positive in (0, 1)
    ]
    return mean(strata, totals, unseen=(min(0.0, *possible), max(0.0, *possible)))


def paired_gain(
    strata: Strata, stakes: Floats, flags: Any, against: Any, *, flag_variance: Any = 0.0, level: float = 0.95
) -> Estimate:
    """The gain per case of the policy with ``flags`` over the one with the flags ``against``.

    ``flag_variance`` is the variance of the flags within each stratum, where folds chose different policies.
    """
    added = float((flag_variance * stakes**2 / strata.count).sum()) if np.any(flag_variance) else 0.0
    return gain_of_moves(strata, [(stakes, np.broadcast_to(flags - against, stakes.shape))], added, level)


def gain_of_moves(
    strata: Strata, moves: Iterable[tuple[Floats, Floats]], added_variance: float, level: float
) -> Estimate:
    """The gain per case from moving cases between actions.

    Each move is between two actions. It holds each stratum's stake in the later one over the earlier, and the
    portion of the stratum that moves to the later one, which is negative if it moves back.
    """

    def mean_change(change: Floats, region: Bools) -> float:
        """The size-biased mean of the change over the region."""

        def sums(part: slice) -> tuple[float, float]:
            moved = change[part] * region[part] * strata.weight[part]
            return (moved * change[part]).sum(), moved.sum()

        return float(np.divide(*bulk.total(sums, len(strata))))

    possible, totals = [0.0], np.zeros(len(strata))
    for stakes, change in moves:
        totals += change * stakes
        for region in (change > TOLERANCE, change < -TOLERANCE):
            if region.any():
                shift = mean_change(change, region)
                possible += [shift * _unseen_stake(strata, stakes, region, positive) for positive in (0, 1)]
    return mean(
        strata, totals, unseen=(min(possible), max(possible)), added_variance=added_variance, level=level
    )


def typical_stake(strata: Strata, stakes: Floats, region: Any, positive: int) -> float:
    """The size-biased mean stake of a case of one class, over the strata that ``_of_class`` picks."""
    chosen = _of_class(strata, region, positive)
    return _size_biased(stakes[chosen], strata.count[chosen])


def _unseen_stake(strata: Strata, stakes: Floats, region: Any, positive: int) -> float:
    """The stake of a case of one class, or of a group of them, that the sample could have missed."""
    chosen = _of_class(strata, region, positive)
    stakes = stakes[chosen]
    stake = _size_biased(stakes, strata.count[chosen])
    if positive and stake:
        stake *= max(
            unseen_weight(strata, region) / _size_biased(strata.weight[chosen], strata.count[chosen]), 1.0
        )
    if strata.group is not None:
        stake *= max(_UNSEEN_GROUP * clustering(strata), _unseen_positives(strata) if positive else 0.0)
    growth = 1.0
    each = stakes / strata.weight[chosen] if strata.sums.shape[1] > 1 else stakes[:0]
    if each.size and np.ptp(each) > TOLERANCE * abs(each[0]):
        # A few positives seldom show how large amounts get. The many negatives beside them do.
        beside = np.full(len(strata), region)
        beside[chosen] = True
        for amounts in np.abs(strata.sums.T[1:]):
            own, both = (_size_biased(amounts[part], strata.weight[part]) for part in (chosen, beside))
            growth = max(growth, both / own if own else 1.0)
    return stake * growth


def _unseen_positives(strata: Strata) -> float:
    """The positives of a bad group that the sample lacks, and whose design effect it therefore cannot show.

    Half of a typical group may be positive. That is scaled down as the positives that were seen are spread
    more evenly, and over more groups.
    """
    assert strata.group is not None
    sizes, positives = (np.bincount(strata.group, strata.count * each) for each in (1, strata.positive))
    holders, groups = kish_size(positives), kish_size(sizes)
    most = min(float(sizes.sum()) / groups / 2, _MOST_UNSEEN * max(float(positives.sum()), 1.0))
    return most * max(1 - holders / groups, 0.0) * _FEW / max(holders, _FEW)


def _of_class(strata: Strata, region: Any, positive: int) -> Ints | slice:
    """One class's strata in the region; or all of that class's, if the region has under ten such cases."""
    own = strata.classes[positive]
    inside = np.broadcast_to(region, len(strata))[own]
    if inside.all():
        return own
    chosen: Ints = own.start + np.flatnonzero(inside)
    # No stratum holds less than a case, so the first ten settle it.
    return chosen if strata.count[chosen[:10]].sum() >= 10 else own


def _size_biased(totals: Floats, counts: Floats) -> float:
    """``sum(abs(x) * x) / sum(abs(x))`` over the cases, where a stratum's cases each have its mean ``x``."""

    def sums(part: slice) -> tuple[float, float]:
        sizes = np.abs(totals[part])
        return (sizes * totals[part] / counts[part]).sum(), sizes.sum()

    weighted, size = bulk.total(sums, len(totals))
    return float(weighted / size) if size else 0.0
