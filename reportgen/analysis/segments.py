"""One policy's results in each segment, and the differences that luck does not explain."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.counts import Counts, PayoffMatrix, join_steps
from reportgen.analysis.core.policy import Blanket, Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import Strata, stratify
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate, denoised
from reportgen.analysis.stats.metrics import cautious_auc, measure
from reportgen.cases import Bools, Cases, Categories, Floats

POOLED = "(other)"
MOST_SEGMENTS = 60
# A segment is tiny if it is under both.
_FEWEST_CASES, _LEAST_SHARE = 20, 0.05


@dataclass(frozen=True)
class Segment:
    rows: float
    # Its share of all cases, after weights.
    share: float
    # By the key of each policy.
    policies: dict[str, Counts]
    # The rest is of the policy in focus.
    flagged_share: Estimate | None
    recall: Estimate | None
    precision: Estimate | None
    payoff_per_case: Estimate | None
    false_alarm_rate: Estimate | None = None
    # The share of its cases that are positive.
    base_rate: Estimate | None = None


@dataclass(frozen=True)
class SegmentGap:
    segment: str
    measure: str
    value: float
    elsewhere: float


@dataclass(frozen=True)
class Breakdown:
    segments: dict[str, Segment]
    # How many values were too small to list, and the name that they go under.
    pooled_values: int
    differences: tuple[SegmentGap, ...]


def pool_tiny(sample: Sample, column: str) -> tuple[Categories, int]:
    """The segments, largest first, with the tiny ones as one; and how many those were."""
    given = sample.cases.segments[column]
    sizes = np.bincount(given.codes, sample.cases.count, len(given.names))
    listed = (sizes >= _FEWEST_CASES) | ((sizes >= _LEAST_SHARE * sizes.sum()) & (sizes.max() > 1))
    candidates = np.flatnonzero(listed)
    kept = [
        each
        for each in candidates[np.argsort(-sizes[candidates], kind="stable")].tolist()
        if given.names[each] != POOLED
    ]
    kept = kept[:MOST_SEGMENTS]
    renumbered = np.full(len(sizes), len(kept), dtype=np.int16)
    renumbered[kept] = np.arange(len(kept))
    pooled = int(np.count_nonzero(sizes)) - len(kept)
    names = (*(given.names[each] for each in kept), *([POOLED] if pooled else []))
    return Categories(renumbered[given.codes], names), pooled


def break_down(
    sample: Sample,
    column: str,
    policies: Mapping[str, Policy],
    focus: str,
    payoffs: PayoffMatrix | None,
    seed: int,
) -> Breakdown:
    """Plain counts, so that the segments sum to the total. ``focus`` is a key of ``policies``."""
    categories, pooled = pool_tiny(sample, column)
    varying = list(dict.fromkeys(policy for policy in policies.values() if not isinstance(policy, Blanket)))
    strata = stratify(sample, [categories.codes, *(sample.assign(each).tier for each in varying)], seed)

    def steps_of(policy: Policy) -> Floats:
        if isinstance(policy, Blanket):
            return np.stack([np.full(len(strata), cut.portion) for cut in policy.cuts])
        return sample.assign(policy).step_chances[:, strata.codes[1 + varying.index(policy)]]

    size, code, steps = len(categories.names), strata.codes[0], steps_of(policies[focus])
    totals, flags = strata.tally(code, size), steps[0]
    tallies = {
        key: join_steps([strata.tally(code, size, each) for each in steps_of(policy)])
        for key, policy in policies.items()
    }
    # Every segment of every column is tested on two measures.
    level = 1 - 0.05 / (2 * (size if size > 2 else 1) * len(sample.cases.segments))
    segments, differences = {}, []
    for index, name in enumerate(categories.names):
        inside = code == index
        own, own_flags = strata.take(inside), flags[inside]
        segments[name] = Segment(
            rows=float(own.count.sum()),
            share=float(own.weight.sum() / strata.weight.sum()),
            policies={key: Counts.of(tally[index], totals[index], payoffs) for key, tally in tallies.items()},
            flagged_share=intervals.flagged_share(own, own_flags),
            recall=intervals.recall(own, own_flags),
            precision=intervals.precision(own, own_flags),
            payoff_per_case=intervals.payoff(own, steps[:, inside], payoffs) if payoffs else None,
            false_alarm_rate=intervals.false_alarm_rate(own, own_flags),
            base_rate=intervals.precision(own, 1.0),
        )
        for figure, interval in (("recall", intervals.recall), ("precision", intervals.precision)):
            # With two segments, one differs exactly when the other does.
            if (size > 2 or index) and (apart := _apart(strata, flags, inside, interval, level)):
                differences.append(SegmentGap(name, figure, *apart))
    differences.sort(key=lambda each: -denoised(abs(each.value - each.elsewhere)))
    return Breakdown(segments, pooled, tuple(differences))


def _apart(
    strata: Strata,
    flags: Floats,
    inside: Bools,
    interval: Callable[[Strata, Floats, float], Estimate | None],
    level: float,
) -> tuple[float, float] | None:
    """A segment's figure and that of the rest, if Newcombe's interval sets them apart."""
    here, rest = (interval(strata.take(side), flags[side], level) for side in (inside, ~inside))
    if here is None or rest is None:
        return None
    lower, upper = sorted((here, rest), key=lambda each: each.value)
    # With few cases and many segments, Newcombe's interval alone raises over twice its share of false alarms.
    gap = upper.less(lower)
    return (here.value, rest.value) if gap.value > 1.2 * (gap.value - gap.low) else None


def segment_aucs(sample: Sample, segment: str, column: str) -> dict[str, Estimate | None]:
    """None where a segment holds only one class."""
    categories, _ = pool_tiny(sample, segment)
    cases, found = sample.cases, {}
    ranked = Cases(
        cases.outcome, {column: cases.scores[column]}, None, cases.weight, cases.count, group=cases.group
    )
    for index, name in enumerate(categories.names):
        # The AUC does not depend on the base rate.
        own = Sample(
            ranked.take(np.flatnonzero(categories.codes == index)),
            sample.direction_of(column),
            probability=False,
        )
        found[name] = cautious_auc(own, column, measure(own, column)) if own.seen.all() else None
    return found
