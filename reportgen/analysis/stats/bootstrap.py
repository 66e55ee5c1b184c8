"""A bootstrap over a model's score bins, for the bands around curves."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.core.bins import Bins
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.strata import Strata
from reportgen.analysis.stats.estimate import TOLERANCE
from reportgen.cases import Floats, Ints

RESAMPLES = 200


@dataclass(frozen=True)
class Bootstrap:
    """Totals at or above each bin edge, in each resample."""

    # (resamples, edges, 2): the weight of each class.
    weights: Floats
    # (resamples, edges): the gain over flagging nobody.
    gains: Floats


def draw_bootstrap(
    strata: Strata, bins: Bins, code: Ints, payoffs: PayoffMatrix | None, seed: int
) -> Bootstrap:
    """``code`` is each stratum's bin."""
    return _draw(strata, code, len(bins), bins.table.total[:, 0], payoffs, seed)


def draw_gains_over(
    flags: Floats, strata: Strata, bins: Bins, code: Ints, payoffs: PayoffMatrix, seed: int
) -> Floats:
    """By resample and edge, the gain over a policy that flags this portion of each stratum.

    Both are counted on the same resampled cases, so the luck that they share cancels.
    """
    # The cases that the policy flags get a second set of bins, above the first.
    portions, size = np.stack([1 - flags, flags], axis=-1), len(bins)
    stratum, flagged = np.nonzero(portions > TOLERANCE)
    portion = portions[stratum, flagged]
    halves = Strata(
        strata.positive[stratum],
        strata.count[stratum] * portion,
        strata.sums[stratum] * portion[:, None],
        (code[stratum] + size * flagged,),
        group=None if strata.group is None else strata.group[stratum],
        base_rate_stated=strata.base_rate_stated,
    )
    gains = _draw(halves, halves.codes[0], 2 * size, bins.table.total[:, 0], payoffs, seed).gains
    reference = gains[:, size, None]
    added, dropped = gains[:, : size + 1] - reference, reference - gains[:, size:]
    return np.asarray(added - dropped)


def _draw(
    strata: Strata, code: Ints, codes: int, class_weights: Floats, payoffs: PayoffMatrix | None, seed: int
) -> Bootstrap:
    """A cluster bootstrap where there are groups, else a Poisson bootstrap.

    Each resample is rescaled to the sample's total weight; under a stated base rate, to that of each class.
    """
    generator = np.random.default_rng(seed)
    size = 2 * codes
    place = 2 * code.astype(np.intp) + strata.positive
    stakes = np.zeros(len(strata)) if payoffs is None else strata.stakes(payoffs)
    weights: Any
    gains: Any
    if strata.group is not None:
        groups = int(strata.group.max()) + 1
        picks = generator.multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
        weights, gains = (
            picks @ np.bincount(strata.group * size + place, values, groups * size).reshape(groups, size)
            for values in (strata.weight, stakes)
        )
    else:
        # One Poisson draw for each bin and class, on its effective size, stands for a draw for each case.
        weight, gain, weight_squares, gain_squares = (
            np.bincount(place, values, size)
            for values in (strata.weight, stakes, strata.weight**2 / strata.count, stakes**2 / strata.count)
        )
        effective = np.divide(weight**2, weight_squares, out=np.ones(size), where=weight > 0)
        drawn = generator.poisson(effective, (RESAMPLES, size)) / effective
        weights, gains = drawn * weight, drawn * gain
        if payoffs is not None and payoffs.stakes[:, 1:].any():
            # Amounts vary within a bin, which adds variance beyond that of its count.
            unexplained = gain_squares - gain**2 / effective
            unexplained *= unexplained > TOLERANCE * gain_squares
            gains += np.sqrt(unexplained) * generator.standard_normal((RESAMPLES, size))
    weights, gains = (each.reshape(RESAMPLES, -1, 2) for each in (weights, gains))
    # A resample that lost a whole class has no curve.
    whole = (weights.sum(axis=1) > 0).all(axis=-1)
    weights, gains = weights[whole], gains[whole]
    drawn_totals = weights.sum(axis=1, keepdims=True)
    wanted = class_weights
    if not strata.base_rate_stated:
        drawn_totals, wanted = drawn_totals.sum(axis=-1, keepdims=True), wanted.sum()
    factor = wanted / drawn_totals
    return Bootstrap(_from_the_top(weights * factor), _from_the_top((gains * factor).sum(axis=-1)))


def _from_the_top(by_bin: Floats) -> Floats:
    padded = np.concatenate([by_bin, np.zeros_like(by_bin[:, :1])], axis=1)
    return padded[:, ::-1].cumsum(axis=1)[:, ::-1]


def band(values: Floats, resampled: Floats) -> tuple[Floats, Floats]:
    """The pointwise 95% percentile band of ``resampled`` (resamples, points), widened to hold ``values``."""
    ordered, outside = np.sort(resampled, axis=0), len(resampled) // 40
    return np.fmin(ordered[outside], values), np.fmax(ordered[-1 - outside], values)
