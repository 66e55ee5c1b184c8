"""The two measures of separation that credit risk quotes beside the AUC: Gini and KS."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.cases import Floats, Ints


def gini(auc: Estimate) -> Estimate:
    return Estimate(2 * auc.value - 1, 2 * auc.low - 1, 2 * auc.high - 1)


def kolmogorov_smirnov(sample: Sample, column: str, seed: int) -> Estimate:
    """The widest gap between the classes' distributions, with Newcombe's interval for the gap there."""
    table, scores = sample.table(column), sample.scores(column)
    corners, reach = table.corners.scores, table.corners.positions
    past = [each.past(corners, at) for each, at in zip(table.classes, reach, strict=True)]

    def lead(positions: Sequence[Ints]) -> Floats:
        """How much more of the positives than of the negatives lie from these positions up."""
        pairs = zip(table.classes, positions, table.total[:, 0], strict=True)
        negatives, positives = (each.weight_from(at) / weight for each, at, weight in pairs)
        return np.asarray(positives - negatives)

    # Rounded, so that equal gaps give the same cut on every machine.
    gaps = np.append(lead(reach), -lead(past)).round(12)
    backwards, at = divmod(int(gaps.argmax()), len(corners))
    flags = scores > corners[at] if backwards else scores >= corners[at]
    strata = stratify(sample, [flags.view(np.int8)], seed)
    weights = (strata.weight * (strata.positive == each) for each in (backwards, 1 - backwards))
    lower, upper = (intervals.proportion(strata, each * strata.codes[0], each) for each in weights)
    assert lower is not None and upper is not None
    gap = upper.less(lower)
    return Estimate(gap.value, max(gap.low, 0.0), min(gap.high, 1.0))
