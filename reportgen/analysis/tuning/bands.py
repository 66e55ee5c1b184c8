"""The best bands of scores for three or more actions, each within its capacity."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.core.action_policy import Allotment, Bands
from reportgen.analysis.core.counts import PayoffMatrix, join_steps
from reportgen.analysis.core.policy import Policy, in_precision
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import SLACK, ScoreTable, digits
from reportgen.analysis.stats.estimate import TOLERANCE
from reportgen.analysis.tuning.candidates import PRICE_OF_A_DIGIT, FoldChoices
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.cases import Floats, Ints

Capacities = Sequence[float | None]
# A band may leave this much of its capacity idle, so that its threshold is a shorter number.
ROUNDING_ROOM = 0.01
# The exact search looks at every distinct score, so it is made for no more cases than this.
MOST_FOR_EXACT = 100_000


def best_cuts(gains: Floats, shares: Floats, capacities: Capacities) -> Ints:
    """The candidate at which each action after the first starts, of the shape (fits, steps).

    Candidates rise from one that every case reaches to one that none does, and ``shares`` of the cases reach
    each. ``gains[fit, step, candidate]`` is what that step adds for those cases. Without capacities, each
    step would be a problem of its own but for their order. A capacity ties a step to the one before, so this
    is a dynamic programme: the best start of each action, given the start of the next. Ties go to the later
    candidate, which leaves an action that adds nothing unused.
    """
    fits, steps, size = gains.shape
    own, best, earlier = np.arange(size), np.zeros((fits, size)), []
    for step, capacity in enumerate(capacities[1:]):
        lowest = np.zeros(size, np.intp)
        if capacity is not None:
            lowest = np.searchsorted(-shares, -(shares + capacity + SLACK))
        best = best + gains[:, step]
        earlier.append(_window_argmax(best, lowest, own))
        best = np.take_along_axis(best, earlier[-1], axis=1)
    cuts, following = np.empty((fits, steps), np.intp), np.full(fits, size - 1)
    for step in reversed(range(steps)):
        start = earlier[step][np.arange(fits), following]
        # A band that no case falls in is no band.
        cuts[:, step] = following = np.where(shares[start] == shares[following], following, start)
    return cuts


def _window_argmax(values: Floats, first: Ints, last: Ints) -> Ints:
    """For each row and window, the position of its last maximum. Two runs of one length cover a window."""

    def better(left: Ints, right: Ints) -> Ints:
        ahead = np.take_along_axis(values, left, axis=1) > np.take_along_axis(values, right, axis=1)
        return np.where(ahead, left, right)

    found = np.empty(values.shape, np.intp)
    runs: Ints = np.broadcast_to(np.arange(values.shape[1]), values.shape)
    widths, length = last - first + 1, 1
    while length <= widths.max():
        due = np.flatnonzero((length <= widths) & (widths < 2 * length))
        found[:, due] = better(runs[:, first[due]], runs[:, last[due] - length + 1])
        runs, length = better(runs[:, :-length], runs[:, length:]), 2 * length
    return found


def _step_gains(sums: Floats, payoffs: PayoffMatrix) -> Floats:
    """From sums by fit and candidate."""
    return np.asarray(np.einsum("fjcm,scm->fsj", sums, payoffs.step_stakes, optimize=True))


def _policy(sample: Sample, column: str, actions: tuple[str, ...], cutoffs: Sequence[float]) -> Policy:
    bands = Bands(column, sample.direction_of(column), actions, tuple(cutoffs))
    used = list(bands.starts)
    return bands if len(used) > 1 else Allotment.all_to(actions, actions.index(used[0]))


def _filling(table: ScoreTable, ends: Floats, capacity: float) -> Floats:
    """For bands that end at these cutoffs, the short cutoffs from which they just fill the capacity."""
    full = np.unique(table.share(ends)) + capacity
    full = full[full < 1]
    scores, inside = table.score_at(full), table.score_at(full - ROUNDING_ROOM * capacity)
    fitting = table.share(scores) <= full + SLACK
    found = []
    for score, highest, fits in zip(scores.tolist(), inside.tolist(), fitting, strict=True):
        # A tied group that does not fit is left out whole.
        lowest = score if fits else table.next_above(score)
        if lowest is not None:
            found.append(table.round_cutoff(lowest, max(lowest, highest)))
    return np.array(found)


class BandCandidates:
    """The cutoffs at which one model's bands could meet, and the choice among them for a payoff.

    They are the bins' edges, the thresholds in use, and those at which an action's capacity is just full.
    """

    def __init__(self, cross_fit: CrossFit, column: str, capacities: Capacities, familiar: Sequence[float]):
        cross_fit = cross_fit.on(column)
        model = cross_fit.models[column]
        bins, table = model.bins, model.bins.table
        self._cross_fit, self._column, self._capacities = cross_fit, column, capacities
        always = np.append(bins.edges, familiar)
        found = [always]
        for capacity in reversed(capacities):
            found.append(_filling(table, np.append(always, found[-1]), capacity) if capacity else always)
        cutoffs = np.unique(np.concatenate(found))
        shares = table.share(cutoffs)
        # A threshold that everyone or nobody reaches goes by those names.
        distinct = np.isinf(cutoffs) | ((shares > 0) & (shares < 1 - SLACK))
        self.cutoffs, self.shares = cutoffs[distinct], shares[distinct]
        self._digits = np.array([0 if each in familiar else digits(each) for each in self.cutoffs.tolist()])

        # A cutoff within a bin takes its share of what the curve expects of that bin.
        inside = (np.searchsorted(bins.edges, self.cutoffs, "right") - 1).clip(max=len(bins) - 1)
        width = bins.shares[inside] - bins.shares[inside + 1]
        whole = (self.cutoffs == bins.edges[inside]).astype(float)
        part = np.divide(self.shares - bins.shares[inside + 1], width, out=whole, where=width > 0)
        from_edge = model.expected[:, ::-1].cumsum(axis=1)[:, ::-1]
        self._expected = from_edge[:, inside] - (1 - part[:, None, None]) * model.expected[:, inside]
        self._held: dict[int, Floats] = {}

    def tune(self, payoffs: PayoffMatrix) -> FoldChoices:
        """Let each fit choose the bands that its curve expects to earn most within the capacities."""
        chosen, policy = self._choose(self._expected, self.shares, payoffs)
        held = [
            np.hstack([self._held_at(at)[fit] for at in cuts]) for fit, cuts in enumerate(chosen.tolist())
        ]
        return FoldChoices(
            policy,
            np.array(held),
            lambda on: np.stack([self._pieces(each, on) for each in chosen.T]),
            (self._column,),
        )

    def best(self, payoffs: PayoffMatrix, factors: Floats) -> tuple[Policy, Floats]:
        """The best bands and their expected sums, if each class were ``factors[class]`` times as common."""
        weights = self._cross_fit.sample.table(self._column).sums(self.cutoffs)[..., 0] @ factors
        chosen, policy = self._choose(self._expected[:1], weights / weights[0], payoffs.reweighted(factors))
        return policy, join_steps(self._expected[0, chosen[0]])

    def _choose(self, expected: Floats, shares: Floats, payoffs: PayoffMatrix) -> tuple[Ints, Policy]:
        """Each fit's cuts, and the first fit's policy. Each digit of a threshold has a small price."""
        sample = self._cross_fit.sample
        worth = _step_gains(expected, payoffs) / (payoffs.headroom(self._cross_fit.total) or 1.0)
        chosen = best_cuts(
            np.rint((worth - PRICE_OF_A_DIGIT * self._digits) / TOLERANCE), shares, self._capacities
        )
        return chosen, _policy(sample, self._column, payoffs.actions, self.cutoffs[chosen[0]].tolist())

    def _flags(self, index: int, cross_fit: CrossFit) -> Floats:
        return cross_fit.flags(cross_fit.sample.policy_at(self._column, float(self.cutoffs[index])))

    def _held_at(self, index: int) -> Floats:
        """By fit, the sums that reach a candidate among the cases that the fit held out."""
        if index not in self._held:
            folds = self._cross_fit.folds
            self._held[index] = folds.held(self._flags(index, self._cross_fit)[folds.stratum])
        return self._held[index]

    def _pieces(self, chosen: Ints, cross_fit: CrossFit) -> Floats:
        folds = cross_fit.folds
        candidates, which = np.unique(chosen, return_inverse=True)
        return np.stack([self._flags(each, cross_fit) for each in candidates])[
            which[folds.fit], folds.stratum
        ]


def best_bands_in_sample(
    sample: Sample, column: str, payoffs: PayoffMatrix, capacities: Capacities
) -> Policy:
    """The exact best bands on these cases, within the capacities. Tied scores stay together."""
    table = sample.table(column)
    scores = np.unique(np.concatenate([each.scores for each in table.classes]))
    cutoffs = np.append(scores, in_precision([np.inf], scores))
    worth = _step_gains(table.sums(cutoffs)[None], payoffs) / payoffs.headroom(table.total)
    chosen = best_cuts(np.rint(worth / SLACK), table.share(cutoffs), capacities)[0]
    rounded = [each if np.isinf(each) else table.round_cutoff(each) for each in cutoffs[chosen].tolist()]
    return _policy(sample, column, payoffs.actions, rounded)
