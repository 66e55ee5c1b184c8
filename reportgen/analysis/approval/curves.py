"""ROC and precision-recall curves, the scores of each class, and the decision curve."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.bulk import digitize
from reportgen.analysis.core.policy import in_precision, oriented
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.bootstrap import band
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.cases import Floats

_HISTOGRAM_BINS = 25


@dataclass(frozen=True)
class Trace:
    x: Floats
    y: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Histogram:
    """The share of each class between edges, in the user's scores. The outer bins hold the tails too."""

    edges: Floats
    negatives: Floats
    positives: Floats
    # The area that the two have in common.
    overlap: float


@dataclass(frozen=True)
class NetBenefit:
    """True positives less false positives times the odds, per case, acting from each chance up."""

    chances: Floats
    model: Floats
    low: Floats
    high: Floats
    flag_all: Floats


def roc_and_precision(cross_fit: CrossFit, column: str) -> tuple[Trace, Trace]:
    """Exact at each edge of the model's bins. Bands hold 95% of resamples, at the same x."""
    exact = cross_fit.models[column].bins.reached[::-1, :, 0]
    moves = np.append(True, np.diff(exact.sum(axis=-1)) > 0)
    exact, drawn = exact[moves], cross_fit.bootstrap(column, None).weights[:, ::-1][:, moves]
    rates, drawn_rates = exact / exact[-1], drawn / drawn[:, -1:]
    roc = _trace(rates[:, 0], rates[:, 1], drawn_rates[..., 0], drawn_rates[..., 1])
    hits, drawn_hits = (each[..., 1] / np.maximum(each.sum(axis=-1), 1e-300) for each in (exact, drawn))
    caught = exact[:, 1] > 0
    return roc, _trace(rates[caught, 1], hits[caught], drawn_rates[:, caught, 1], drawn_hits[:, caught])


def _trace(x: Floats, y: Floats, drawn_x: Floats, drawn_y: Floats) -> Trace:
    # Rounded, since a vertical step would turn a last-digit difference in x into a jump in y.
    at = x.round(9)
    resampled = [np.interp(at, each.round(9), values) for each, values in zip(drawn_x, drawn_y, strict=True)]
    return Trace(x, y, *band(y, np.array(resampled)))


def histogram(sample: Sample, column: str) -> Histogram:
    table = sample.table(column)
    high, low = (float(each) for each in table.score_at([0.002, 0.998]))
    if low == high:
        low, high = table.lowest, max(table.highest, table.lowest + max(abs(table.lowest), 1) * 1e-3)
    edges = np.linspace(low, high, _HISTOGRAM_BINS + 1)
    reached = table.sums([-np.inf, *edges[1:-1], np.inf])[..., 0] / table.total[:, 0]
    order = slice(None, None, 1 if sample.direction_of(column) == "high" else -1)
    negatives, positives = (reached[:-1] - reached[1:])[order].T
    overlap = float(np.minimum(negatives, positives).sum())
    return Histogram(oriented(edges, sample.direction_of(column))[order], negatives, positives, overlap)


def net_benefit(sample: Sample, column: str, seed: int) -> NetBenefit:
    """Vickers and Elkin's decision curve, for scores that are probabilities."""
    rate = float(sample.total[1, 0] / sample.total[:, 0].sum())
    finer = [step / 10**power for power in (4, 3) if rate < 30 / 10**power for step in range(1, 10)]
    chances = np.array([*finer, *(step / 100 for step in range(1, 100))])
    cutoffs = chances if sample.direction_of(column) == "high" else (chances - 1).round(10)
    scores = sample.scores(column)
    code = digitize(in_precision(cutoffs, scores), scores)
    strata, odds = stratify(sample, [code], seed), chances / (1 - chances)
    estimates = [
        intervals.paired_gain(
            strata, strata.weight * np.where(strata.positive, 1, -cost), strata.codes[0] > at, 0.0
        )
        for at, cost in enumerate(odds)
    ]
    model, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
    return NetBenefit(chances, model, low, high, rate - (1 - rate) * odds)
