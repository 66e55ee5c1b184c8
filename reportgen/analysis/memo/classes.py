"""Which classes go wrong among the cases that a policy automates."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.stats.estimate import Estimate, critical_value, wilson
from reportgen.cases import Floats, Ints

_MOST_MIX_UPS = 10


@dataclass(frozen=True)
class AnswerErrors:
    """The cases that get one answer from the model."""

    name: str
    # Of all cases, and of these cases.
    share: float
    automated_share: float
    # Among those that are automated: the wrong ones that were really seen, and their weighted share.
    errors: float
    error_rate: Estimate | None
    # The commonest true class of those errors.
    mostly: str | None
    # Whether the error rate is clearly over the limit, allowing for the number of answers that are checked.
    over_limit: bool


@dataclass(frozen=True)
class MixUp:
    actual: str
    predicted: str
    errors: float
    # Of all automated errors.
    share: float


@dataclass(frozen=True)
class ClassErrors:
    # The automated errors that were really seen.
    errors: float
    # In both, the most errors come first.
    answers: tuple[AnswerErrors, ...]
    mix_ups: tuple[MixUp, ...]


def class_errors(sample: Sample, policy: Policy, limit: float | None) -> ClassErrors | None:
    """By predicted class, since that is all that is known of a case when it is automated."""
    cases, classes = sample.cases, sample.cases.classes
    if classes is None:
        return None
    names, size = classes.names, len(classes.names)
    weight, automated = sample.row_weights(), 1 - sample.assign(policy).flags
    count = 1.0 if cases.count is None else cases.count
    passed = weight * automated

    def by_answer(values: Floats) -> Floats:
        return np.bincount(classes.predicted, values, size).astype(float)

    whole, automated_weight, squares = map(by_answer, (weight, passed, passed * weight / count))
    rows = np.flatnonzero(sample.positive & (automated > 0))
    pairs, pair_of_row = np.unique(
        classes.predicted[rows].astype(np.int64) * size + classes.actual[rows], return_inverse=True
    )
    weighted, seen = (
        np.bincount(pair_of_row, each[rows]).astype(float) for each in (passed, automated * count)
    )
    said, actual = np.divmod(pairs, size)
    wrong, errors = (np.bincount(said, each, size).astype(float) for each in (weighted, seen))
    ranked = _largest_first(weighted)
    mostly = {int(said[at]): names[actual[at]] for at in ranked[::-1]}
    if sample.groups is not None:
        squares = np.maximum(squares, _squares_by_group(sample, passed))

    sure = critical_value(1 - 0.1 / max(int(np.count_nonzero(automated_weight)), 2))

    def answer(code: int) -> AnswerErrors:
        total, rate, over = float(automated_weight[code]), None, False
        if total > 0:
            share, cases = float(wrong[code] / total), float(total**2 / squares[code])
            rate, over = wilson(share, cases), limit is not None and wilson(share, cases, sure).low > limit
        shares = float(whole[code] / whole.sum()), total / float(whole[code])
        return AnswerErrors(names[code], *shares, float(errors[code]), rate, mostly.get(code), over)

    return ClassErrors(
        float(errors.sum()),
        tuple(answer(code) for code in _largest_first(wrong).tolist() if whole[code] > 0),
        tuple(
            MixUp(names[actual[at]], names[said[at]], float(seen[at]), float(weighted[at] / weighted.sum()))
            for at in ranked[:_MOST_MIX_UPS]
        ),
    )


def _largest_first(sums: Floats) -> Ints:
    # Rounded, since sums of weights differ in their last bits with the order of the rows.
    return np.argsort(-np.round(sums / (sums.max(initial=0) or 1), 9), kind="stable")


def _squares_by_group(sample: Sample, weights: Floats) -> Floats:
    """For each answer, the sum of its groups' squared weights. To be safe, a group counts as one case."""
    classes, group = sample.cases.classes, sample.cases.group
    assert classes is not None and group is not None
    size = len(classes.names)
    pairs, pair_of_row = np.unique(group.astype(np.int64) * size + classes.predicted, return_inverse=True)
    return np.bincount(pairs % size, np.bincount(pair_of_row, weights) ** 2, size).astype(float)
