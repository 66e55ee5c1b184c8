"""Outcomes by band of score: deciles, and bins of equal width. Tied scores stay together."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.policy import in_precision
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.drift import Quantiles
from reportgen.analysis.stats.estimate import Estimate
from reportgen.cases import Floats, Ints


@dataclass(frozen=True)
class Band:
    lowest_score: float
    highest_score: float
    # As seen; all else is after weights and base rate.
    rows: float
    positives: float
    share: float
    # None where scores are not probabilities.
    predicted: float | None
    observed: Estimate
    lift: float
    # The share of the positives in this band and all likelier ones.
    cumulative_recall: float


def deciles(sample: Sample, column: str, seed: int) -> tuple[Band, ...]:
    edges = Quantiles.of(sample.cases, column, sample.weights).edges()
    return _bands(sample, column, in_precision(edges, sample.cases.scores[column]), seed)


def equal_widths(sample: Sample, column: str, seed: int) -> tuple[Band, ...]:
    """Tenths of the probability scale. A score on an edge belongs to the bin below it."""
    edges = np.nextafter(in_precision(np.arange(1, 10) / 10, sample.cases.scores[column]), np.inf)
    return _bands(sample, column, edges, seed)


def stated_sums(sample: Sample, column: str, code: Ints) -> Floats:
    """By code, the weight of positives that the scores claim."""
    scores = sample.scores(column)

    def claimed(part: slice) -> Floats:
        return sample.stated_chance(column, scores[part].astype(float)) * sample.row_weights(part)

    return bulk.tally(code.__getitem__, int(code.max()) + 1, [claimed], len(code))[0]


def _bands(sample: Sample, column: str, edges: Floats, seed: int) -> tuple[Band, ...]:
    """The likeliest positives first. Empty bands are left out."""
    scores = sample.cases.scores[column]
    code = bulk.digitize(edges, scores)
    strata = stratify(sample, [code], seed)
    lowest, highest = (np.full(len(edges) + 1, end, scores.dtype) for end in (np.inf, -np.inf))
    np.minimum.at(lowest, code, scores)
    np.maximum.at(highest, code, scores)
    claimed = stated_sums(sample, column, code) if sample.is_probability(column) else None
    weight, positives = float(strata.weight.sum()), float(sample.total[1, 0])
    bands, caught = [], 0.0
    for index in np.unique(strata.codes[0])[:: -1 if sample.direction_of(column) == "high" else 1]:
        inside = strata.codes[0] == index
        weights = strata.weight * inside
        observed = intervals.precision(strata, inside)
        assert observed is not None
        caught += float(weights @ strata.positive)
        bands.append(
            Band(
                # By way of text, a float32 keeps the digits that it was written with.
                lowest_score=float(str(lowest[index])),
                highest_score=float(str(highest[index])),
                rows=float(strata.count[inside].sum()),
                positives=float(strata.count[inside] @ strata.positive[inside]),
                share=float(weights.sum()) / weight,
                predicted=None if claimed is None else float(claimed[index] / weights.sum()),
                observed=observed,
                lift=observed.value * weight / positives,
                cumulative_recall=min(caught / positives, 1.0),
            )
        )
    return tuple(bands)
