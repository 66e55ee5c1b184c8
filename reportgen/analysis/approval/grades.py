"""A back-test of each rating grade or score band: the predicted share of positives against the observed."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.bulk import digitize
from reportgen.analysis.core.policy import in_precision
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.bands import stated_sums
from reportgen.analysis.stats.estimate import Estimate, denoised
from reportgen.cases import Bools
from reportgen.errors import InputError
from reportgen.settings.approval import MOST_GRADES, Approval


@dataclass(frozen=True)
class Grade:
    # A column's value, or else the scores from which and below which the band runs. Neither, for all cases.
    name: str | None
    scores: tuple[float, float] | None
    # As seen; all else is after weights and base rate.
    rows: float
    positives: float
    # The mean stated chance.
    predicted: float
    observed: Estimate
    p_value: float
    # Whether the p-value is under 5%, divided by the number of grades.
    understated: bool


@dataclass(frozen=True)
class BackTest:
    # The safest first. Empty ones are left out.
    grades: tuple[Grade, ...]
    overall: Grade


def jeffreys_p_value(predicted: float, observed: float, size: float) -> float:
    """The chance that the true share is at most ``predicted``, under Beta(d + 1/2, n - d + 1/2).

    Here ``n`` is ``size``, and ``d`` the positives among them. A small value says that the prediction is low.
    """
    from scipy.special import betainc

    return float(betainc(observed * size + 0.5, (1 - observed) * size + 0.5, min(predicted, 1.0)))


def back_test(sample: Sample, column: str, asked: Approval, seed: int) -> BackTest | None:
    """With weights or groups, each grade's size is its effective one."""
    given, scores = sample.cases.grade, sample.cases.scores[column]
    if given is None and not asked.score_bands:
        return None
    if not sample.is_probability(column):
        raise InputError(
            f"A back-test by grade needs a predicted chance, but the scores in {column!r} are not "
            "probabilities. Give each case its grade's chance as the score, or leave out 'grade' and "
            "'score_bands'."
        )
    code = given.codes if given else digitize(in_precision(asked.score_bands, scores), scores)
    strata, edges = stratify(sample, [code], seed), (0.0, *asked.score_bands, 1.0)
    present = np.unique(strata.codes[0]).tolist()
    if len(present) > MOST_GRADES:
        raise InputError(
            f"Column {asked.grade!r} holds {len(present):,} different values, and 'grade' takes at most "
            f"{MOST_GRADES}. To cut the scores into bands, use 'score_bands'."
        )
    expected = stated_sums(sample, column, code)

    def grade(inside: Bools, claimed: float, tests: int, at: int | None = None) -> Grade:
        weights, observed = strata.weight * inside, intervals.precision(strata, inside)
        assert observed is not None
        predicted = claimed / float(weights.sum())
        size = intervals.effective_size(strata, weights * strata.positive, weights)
        p_value = jeffreys_p_value(predicted, observed.value, size)
        return Grade(
            name=given.names[at] if given and at is not None else None,
            scores=None if given or at is None else (edges[at], edges[at + 1]),
            rows=float(strata.count[inside].sum()),
            positives=float(strata.count[inside] @ strata.positive[inside]),
            predicted=predicted,
            observed=observed,
            p_value=p_value,
            # The prior alone would reject a tiny prediction for a grade that holds no positive at all.
            understated=p_value < 0.05 / tests and observed.value > predicted,
        )

    grades = [grade(strata.codes[0] == at, float(expected[at]), len(present), at) for at in present]
    grades.sort(key=lambda each: denoised(each.predicted))
    return BackTest(tuple(grades), grade(np.ones(len(strata), bool), float(expected.sum()), 1))
