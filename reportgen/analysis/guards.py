"""Refuse data that would give a wrong memo, and notice data that is odd."""

import shlex
from typing import Literal

from reportgen.analysis.core.counts import CELL_PLACES, PayoffMatrix
from reportgen.analysis.core.policy import Policy, oriented
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.stats.estimate import critical_value
from reportgen.analysis.stats.metrics import Metrics, above_chance
from reportgen.cases import NEVER_LENT
from reportgen.errors import InputError, listing
from reportgen.settings import Settings
from reportgen.settings.actions import check_action_order
from reportgen.settings.data import Direction
from reportgen.settings.payoff import Payoff, check_order

Oddity = Literal["constant", "two_values", "near_perfect", "never_below_half", "approved_only"]

# Noise is refused as inverted once in 200 runs.
_INVERTED = -critical_value(0.99)
_NEAR_PERFECT_AUC = 0.997
FEWEST_GROUPS = 10
# Up to this share of a lender's loans may have been made against the threshold.
_OVERRIDES = 0.01
# A threshold just past 0 or 1 is a way to say everyone or nobody.
_SLACK = 0.25


def check_sample(sample: Sample, payoff: Payoff | None) -> None:
    origin, cases = sample.cases.origin, sample.cases
    if not sample.seen.all() and cases.classes is not None:
        raise InputError(
            f"All {sample.seen.sum():,.0f} predictions are {'wrong' if sample.seen[1] else 'right'}, and a "
            "threshold can be judged only on some of each. Add cases, or check 'label' and 'predicted'."
        )
    if not sample.seen.all():
        present, absent = (origin.positive, origin.negative)[:: 1 if sample.seen[1] else -1]
        raise InputError(
            f"Column {origin.label!r} holds only one class: all {sample.seen.sum():,.0f} cases are "
            f"{present!r}, and none is {absent!r}. A threshold can be judged only on both outcomes. "
            "Add cases of the other, or check 'label' and 'positive'."
        )
    if sample.groups is not None and sample.groups < FEWEST_GROUPS:
        raise InputError(
            f"The 'group' column has only {sample.groups} values, and resampling needs {FEWEST_GROUPS}. "
            "It is meant for repeated customers. To break results down by it, use 'segment'."
        )
    for column in cases.scores:
        if sample.is_probability(column) and not sample.in_unit_range(column):
            raise InputError(
                f"'probability' is set, but column {column!r} has scores outside 0 to 1. "
                "Leave the setting out, or give probabilities."
            )
    if payoff is not None and payoff.columns:
        # A single case may be too small to act on, but being wrong cannot pay on average.
        # An action may cost more than it brings, so the cells are taken as they were stated.
        stated = [
            (payoff.stated[negative], payoff.stated[positive]) for negative, positive in payoff.row_names
        ]
        matrix = PayoffMatrix.of_cells(stated, sample.amounts).matrix
        means = (matrix * sample.total).sum(axis=-1) / sample.total[:, 0]
        if payoff.actions:
            check_action_order(payoff.actions, means.tolist())
        else:
            check_order(**{name: float(means[place]) for name, place in CELL_PLACES.items()})


def check_threshold(threshold: float | tuple[float, ...] | None, column: str, is_probability: bool) -> None:
    """20 typed for 20% would flag nobody, and every gain against it would be overstated."""
    if isinstance(threshold, tuple):
        for each in threshold:
            check_threshold(each, column, is_probability)
    elif threshold is not None and is_probability and not -_SLACK <= threshold <= 1 + _SLACK:
        fix = f"For {threshold:g}%, write {threshold / 100:g}" if 0 < threshold <= 100 else "Correct it"
        raise InputError(
            f"The threshold {threshold:g} is not on the scale of {column!r}, whose scores lie from 0 to 1. "
            f"{fix}. If the scores are not probabilities, use --no-probability (probability = false)."
        )


def check_actions(stored: Policy, actions: tuple[str, ...]) -> None:
    """A stored policy can be valued only with payoffs for its own actions."""
    if stored.actions != actions:
        own, given = (
            listing(each, 10) if each else "flagging a case or not" for each in (stored.actions, actions)
        )
        raise InputError(
            f"The stored policy chooses between {own}, but the settings describe {given}. Use the [actions] "
            "or the payoff that the policy was made with."
        )


def check_direction(sample: Sample, column: str, metrics: Metrics) -> None:
    if metrics.above_chance >= _INVERTED:
        return
    origin, direction = sample.cases.origin, sample.direction_of(column)
    if sample.cases.classes is not None:
        raise InputError(
            f"Predictions with a high {column!r} are wrong more often than those with a low one (AUC "
            f"{metrics.auc.value:.2f}). Set 'score' to the confidence in the predicted class. For a measure "
            "of doubt, such as entropy, give its negative."
        )
    other = "low" if direction == "high" else "high"
    option, line = other, f'"{other}"'
    if len(sample.cases.scores) > 1:
        # The other columns keep theirs, so that the advice cannot turn a sound one round.
        wanted = {name: sample.direction_of(name) for name in sample.cases.scores} | {column: other}
        option = shlex.quote(",".join(f"{name}={each}" for name, each in wanted.items()))
        line = "{" + ", ".join(f'"{name}" = "{each}"' for name, each in wanted.items()) + "}"
    raise InputError(
        f"The scores in {column!r} are inverted: {direction} scores go with {origin.negative!r} "
        f"outcomes, not {origin.positive!r} (AUC {metrics.auc.value:.2f}). There are three likely causes.\n"
        f"- A {other} score means positive"
        f"{', as in credit scorecards' if other == 'low' else ''}. Then use --direction {option} "
        f"(direction = {line}).\n"
        "- The column is the confidence in the predicted class. Then set 'predicted' to its column.\n"
        f"- It is the probability of the other class. Then set 'score' to that of {origin.positive!r}."
    )


def check_baseline(sample: Sample, direction: Direction) -> None:
    if above_chance(sample.baseline_table(direction), sample.seen) < _INVERTED:
        other = "low" if direction == "high" else "high"
        raise InputError(
            f"The 'baseline' column is inverted: its {direction} values go with negatives. If {other} values "
            f"are checked first{', as rank 1 is' if other == 'low' else ''}, "
            f"use --baseline-direction {other}."
        )


def oddities(sample: Sample, column: str, metrics: Metrics, settings: Settings) -> tuple[Oddity, ...]:
    table = sample.table(column)
    if table.lowest == table.highest:
        return ("constant",)
    found: list[Oddity] = []
    if table.has_two_values:
        found.append("two_values")
    if metrics.auc.value >= _NEAR_PERFECT_AUC and metrics.above_chance > critical_value():
        found.append("near_perfect")
    least = min(oriented(end, sample.direction_of(column)) for end in (table.lowest, table.highest))
    if sample.default_policy(column) and least >= 0.5 and sample.seen.sum() >= 30:
        found.append("never_below_half")
    if settings.preset == "lending" and _lacks_declined(sample, settings.current_threshold):
        found.append("approved_only")
    return tuple(found)


def _lacks_declined(sample: Sample, in_use: float | tuple[float, ...] | None) -> bool:
    """Whether the risky applications have no outcome, or today's threshold declines almost none that have."""
    if NEVER_LENT in sample.cases.origin.excluded:
        return True
    first = next(iter(sample.cases.scores))
    # Of several thresholds, the last is the one that declines.
    in_use = in_use[-1] if isinstance(in_use, tuple) else in_use
    cutoff = None if in_use is None else oriented(in_use, sample.direction_of(first))
    return cutoff is not None and bool(sample.table(first).share(cutoff) < _OVERRIDES)
