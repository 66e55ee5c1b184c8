"""A policy applied to new cases: which of them to review, in what order, and on what scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.action_policy import BestAction
from reportgen.analysis.core.policy import PerCase
from reportgen.cases import Cases, Floats, Ints

# What happens by chance less often than this is taken as a sign.
_UNLIKELY = 0.001
# Scores may lie beyond those of the memo by this share of their range, and still be on its scale.
_MARGIN = 0.25


def draw(flags: Floats, lots: Callable[[Ints], tuple[Ints, int]], seed: int) -> Ints:
    """The cases to review. Where each has only a chance, the expected number of them is drawn by lot.

    ``lots`` puts cases in an order that their content alone decides, and gives a checksum of that content.
    """
    eligible = np.flatnonzero(flags)
    if not len(eligible) or flags.max() == 1:
        return eligible
    ordered, checksum = lots(eligible)
    generator = np.random.default_rng([seed, checksum])
    # A fraction of a case is rounded by lot too, or small batches would never have one drawn.
    size = math.floor(round(float(flags.sum()), 6) + generator.random())
    return np.sort(generator.permutation(ordered)[:size])


def give_actions(steps: Floats, lots: Callable[[Ints], tuple[Ints, int]], seed: int) -> Ints:
    """Each case's action, from its chance of taking each step. A step draws among those of the one before."""
    actions, before = np.zeros(steps.shape[1], np.int8), np.ones(steps.shape[1])
    for action, chances in enumerate(steps):
        eligible = (actions == action) & (chances > 0)
        actions[draw(np.divide(chances, before, out=np.zeros(len(chances)), where=eligible), lots, seed)] += 1
        before = chances
    return actions


def expected_gains(rule: PerCase | BestAction, cases: Cases, actions: Ints) -> Floats:
    """What each case's action is expected to add over the first."""
    if isinstance(rule, PerCase):
        return rule.expected_gains(cases)
    values = rule.expected_values(cases)
    return np.asarray(values[actions, np.arange(len(actions))] - values[0])


def most_valuable_first(scores: Floats, gains: Floats | None) -> Ints:
    """Scores are oriented. Cases whose gain is not known follow the others, and ties keep their order."""
    return np.lexsort((-scores,) if gains is None else (-scores, -gains))


@dataclass(frozen=True)
class ScoreScale:
    """The scores that a policy was chosen on, and the share of them that it flagged."""

    lowest: float
    highest: float
    is_probability: bool
    flagged_share: float

    def is_unlike(self, scores: Floats, flags: Floats) -> bool:
        """Whether these scores are clearly in other units, such as percentages in place of probabilities."""
        if not len(scores):
            return False
        if self.is_probability:
            return bool(scores.min() < -_MARGIN or scores.max() > 1 + _MARGIN)
        span = self.highest - self.lowest
        beyond = (scores < self.lowest - _MARGIN * span) | (scores > self.highest + _MARGIN * span)
        if beyond.mean() > 0.5:
            return True
        # Probabilities hide inside most other scales, where they fall on one side of the threshold.
        if scores.min() < 0 or scores.max() > 1 or span <= 2 or flags.any() != flags.all():
            return False
        that_side = self.flagged_share if flags.all() else 1 - self.flagged_share
        return that_side ** len(scores) < _UNLIKELY

    def is_surprising(self, flagged: float, cases: float) -> bool:
        """Whether the workload is under half or over twice the memo's, and not by chance."""
        expected = self.flagged_share * cases
        far = not expected / 2 <= flagged <= 2 * expected
        return far and abs(math.sqrt(flagged) - math.sqrt(expected)) > 2
