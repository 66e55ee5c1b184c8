"""The gain that a period's scores imply, while its outcomes are not in."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.stats.probability_curve import fit_logistic, logit, sigmoid
from reportgen.analysis.summary.figures import without_outcomes
from reportgen.cases import Cases, Floats

# Fewer earlier cases than this say less of the chances than the scores do.
_FEWEST_TO_CORRECT = 30
_EXTREME = 1e-6
# An amount that is 0 this much more often than for earlier positives is one that comes with the outcome.
_MORE_ZEROS = 0.25


@dataclass(frozen=True)
class Implied:
    # In all, over the reference.
    gain: float
    # Whether the scores were corrected by earlier outcomes, or taken as they stand.
    corrected: bool


def implied_gain(
    pending: Cases,
    earlier: Sample | None,
    policy: Policy,
    against: Policy,
    payoffs: PayoffMatrix,
    stated: Policy | None,
) -> Implied | None:
    """``stated`` is a policy that reads the scores, if those are probabilities.

    Only cases that the two policies treat differently add to a gain. For those that the policy flags, and
    again for those that the reference flags, the log odds of the scores are shifted until they give the
    number of positives that such cases had in ``earlier``.
    """
    if _amounts_are_pending(pending, earlier):
        return None
    extra = policy.flags(pending) - against.flags(pending)
    weights = without_outcomes(pending).row_weights()
    extra_before = None if earlier is None else policy.flags(earlier.cases) - against.flags(earlier.cases)
    gain, corrected = 0.0, True
    for side in (1, -1):
        rows = np.flatnonzero(side * extra > 0)
        if not rows.size:
            continue
        shift = None
        if earlier is not None and extra_before is not None:
            shift = _shift(earlier, np.maximum(side * extra_before, 0), stated)
        if shift is None and stated is None:
            return None
        corrected &= shift is not None
        cases = pending.take(rows)
        chances = sigmoid(_log_odds(cases, stated) + (shift or 0.0))
        measures = np.stack([np.ones(len(rows)), *cases.amounts.values()])
        by_class = np.stack([1 - chances, chances]) * weights[rows] * extra[rows]
        gain += float(payoffs.gain(by_class @ measures.T))
    return Implied(gain, corrected) if extra.any() else None


def _log_odds(cases: Cases, stated: Policy | None) -> Floats:
    if stated is None:
        return np.zeros(len(cases))
    chances = stated.scores(cases).astype(float) + (stated.direction == "low")
    return logit(chances.clip(_EXTREME, 1 - _EXTREME))


def _shift(earlier: Sample, portions: Floats, stated: Policy | None) -> float | None:
    rows = np.flatnonzero(portions)
    cases = earlier.cases.take(rows)
    seen = len(rows) if cases.count is None else float(cases.count.sum())
    if seen < _FEWEST_TO_CORRECT:
        return None
    weights, offset = earlier.row_weights(rows) * portions[rows], _log_odds(cases, stated)
    # One more case, which turns out as its score says, keeps the shift finite.
    positives = weights * (cases.outcome + sigmoid(offset) / seen)
    design = np.ones((1, len(rows), 1))
    fitted = fit_logistic(
        design, offset[None, None], positives[None], (weights * (1 + 1 / seen))[None], np.zeros(1), 1e-6
    )
    return float(fitted.item())


def _amounts_are_pending(pending: Cases, earlier: Sample | None) -> bool:
    """Whether an amount is filled in only with the outcome, as a loss is."""

    def zeros(cases: Cases, name: str) -> float:
        return float(np.average(cases.amounts[name] == 0, weights=cases.count)) if len(cases) else 0.0

    positives = pending.take(slice(0)) if earlier is None else earlier.cases.take(earlier.positive)
    return any(zeros(pending, name) > zeros(positives, name) + _MORE_ZEROS for name in pending.amounts)
