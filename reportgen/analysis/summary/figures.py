"""One period's workload, and what its outcomes say of the policy."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.core.counts import Counts, PayoffMatrix
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import Strata, stratify
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.coverage import Outcomes
from reportgen.analysis.summary.timeline import Span
from reportgen.cases import Bools, Cases, Floats

# The upper end of the 95% interval for a Poisson count of 0.
_AT_MOST_UNSEEN = 3.69


@dataclass(frozen=True)
class Share(Estimate):
    # How many independent, equal cases it rests on.
    size: float


@dataclass(frozen=True)
class Workload:
    """Of all cases, with an outcome or not."""

    cases: float
    flagged: float
    flagged_share: Share | None
    # How many cases the capacity allowed in this period.
    capacity: float | None
    # How many cases arrive together: 1, unless there are weights or groups.
    clump: float
    mean_score: float | None = None


@dataclass(frozen=True)
class Findings:
    """Where only flagged cases have outcomes, all that needs the others is None."""

    tp: float
    fp: float
    precision: Share | None
    # The hit rate that the scores promise, if they are probabilities.
    promised: float | None
    # In all, over the policy that is compared with.
    gain: Estimate | None
    fn: float | None = None
    tn: float | None = None
    base_rate: Share | None = None
    recall: Share | None = None
    false_alarm_rate: Share | None = None
    value_recall: float | None = None
    payoff: float | None = None


@dataclass(frozen=True)
class Period:
    span: Span
    workload: Workload
    outcomes: Outcomes
    coverage: float | None = None
    findings: Findings | None = None


def without_outcomes(cases: Cases) -> Sample:
    """All of the cases, whether their outcomes are known or not, for figures that need none."""
    return Sample(replace(cases, outcome=np.zeros(len(cases), np.int8), amounts={}))


def count_workload(cases: Cases, policy: Policy, count: float | None, share: float | None) -> Workload:
    """The capacity is a ``count`` for this period, or a ``share`` of its cases."""
    if not len(cases):
        return Workload(0.0, 0.0, None, count, 1.0)
    sample, (tier, chances) = without_outcomes(cases), policy.tiers(cases)
    strata = stratify(sample, [tier])
    flagged, total = strata.weight * chances[strata.codes[0]], float(strata.weight.sum())
    clump = float((strata.weight**2 / strata.count).sum()) / total
    if cases.group is not None:
        by_group = np.bincount(cases.group, sample.row_weights())
        # A few large customers return each period, and must not hide every change in volume.
        clump = min(float(by_group @ by_group) / total, clump + total / 100)
    capacity = count if share is None else share * total
    scores = next(iter(cases.scores.values())).astype(float, copy=False)
    mean_score = float(np.average(scores, weights=sample.measures[0] if sample.measures else None))
    flagged_share = _share(strata, flagged, strata.weight)
    return Workload(total, float(flagged.sum()), flagged_share, capacity, clump, mean_score)


def count_findings(
    sample: Sample,
    outcomes: Outcomes,
    policy: Policy,
    against: Policy | None,
    payoffs: PayoffMatrix | None,
    probability: str | None,
) -> Findings:
    """``probability`` names the score column if it holds probabilities."""
    cases, pair = sample.cases, [sample.tiers(each) for each in (policy, against or policy)]
    flagged_rows = sample.reached(policy)
    strata = stratify(sample, [tier for tier, _ in pair])
    flags, others = (chances[code] for (_, chances), code in zip(pair, strata.codes, strict=True))
    counts = Counts.of(strata.flagged(flags), strata.flagged(1.0), payoffs)
    weight, flagged = float(strata.weight.sum()), strata.weight * flags
    promised = gain = None
    if probability is not None and flagged_rows.any():
        chances = sample.stated_chance(probability, sample.scores(probability)[flagged_rows].astype(float))
        promised = float(np.average(chances, weights=sample.row_weights()[flagged_rows]))
    if payoffs is not None and against is not None:
        gain = _gain(strata, payoffs, flags, others)
    findings = Findings(
        counts.tp, counts.fp, _share(strata, flagged * strata.positive, flagged), promised, gain
    )
    if outcomes == "flagged_only":
        return findings
    positives = strata.weight * strata.positive
    found = float(positives.sum())
    base_rate_size = recall_size = np.inf
    if cases.weight is not None and found > 0 and flags.any() and not flags.all():
        # An audit that happens to find no miss is no proof of none, and each that it finds weighs much.
        light, heavy = _typical_weight(strata, flags > 0), _typical_weight(strata, flags == 0)
        missed = (counts.fn + heavy / 2) / (found + (light + heavy) / 2)
        base_rate_size = weight / (missed * heavy + (1 - missed) * light)
        recall_size = found / (counts.tp * heavy + counts.fn * light) * found
    return replace(
        findings,
        fn=counts.fn,
        tn=counts.tn,
        base_rate=_share(strata, positives, strata.weight, base_rate_size),
        recall=_share(strata, flags * positives, positives, recall_size),
        false_alarm_rate=_share(strata, flags * (strata.weight - positives), strata.weight - positives),
        value_recall=counts.value_recall,
        payoff=None if counts.payoff_per_case is None else counts.payoff_per_case * weight,
    )


def _gain(strata: Strata, payoffs: PayoffMatrix, flags: Floats, others: Floats) -> Estimate:
    weight = float(strata.weight.sum())
    gain = intervals.paired_gain(strata, strata.stakes(payoffs), flags, others).times(weight)
    if strata.positive.any():
        return gain
    # A period with no positive at all could as well have had a few, each of about the average amount.
    stake = float(payoffs.stakes[1] @ strata.sums.sum(axis=0) / strata.count.sum())
    ends = _AT_MOST_UNSEEN * stake * np.append(flags - others, 0.0)
    return Estimate(gain.value, gain.low + float(ends.min()), gain.high + float(ends.max()))


def _typical_weight(strata: Strata, chosen: Bools) -> float:
    weight = strata.weight[chosen]
    return float((weight**2 / strata.count[chosen]).sum() / weight.sum())


def _share(strata: Strata, part: Floats, whole: Floats, largest_size: float = np.inf) -> Share | None:
    if not whole.sum() > 0:
        return None
    size = min(intervals.effective_size(strata, part, whole), largest_size)
    estimate = intervals.share_interval(strata, float(part.sum() / whole.sum()), size)
    return Share(estimate.value, estimate.low, estimate.high, size)
