"""One period's workload, and what its outcomes say of the policy."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis import intervals
from reportgen.analysis.cells import Cells, gather
from reportgen.analysis.counts import Counts, Prices
from reportgen.analysis.estimate import Estimate
from reportgen.analysis.policy import Policy
from reportgen.analysis.sample import Sample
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
    cells = gather(sample, [tier])
    flagged, total = cells.weight * chances[cells.codes[0]], float(cells.weight.sum())
    clump = float((cells.weight**2 / cells.count).sum()) / total
    if cases.group is not None:
        by_group = np.bincount(cases.group, sample.row_weights())
        # A few large customers return each period, and must not hide every change in volume.
        clump = min(float(by_group @ by_group) / total, clump + total / 100)
    capacity = count if share is None else share * total
    scores = next(iter(cases.scores.values())).astype(float, copy=False)
    mean_score = float(np.average(scores, weights=sample.measures[0] if sample.measures else None))
    flagged_share = _share(cells, flagged, cells.weight)
    return Workload(total, float(flagged.sum()), flagged_share, capacity, clump, mean_score)


def count_findings(
    sample: Sample,
    outcomes: Outcomes,
    policy: Policy,
    against: Policy | None,
    prices: Prices | None,
    probability: str | None,
) -> Findings:
    """``probability`` names the score column if it holds probabilities."""
    cases, pair = sample.cases, [sample.tiers(each) for each in (policy, against or policy)]
    flagged_rows = sample.reached(policy)
    cells = gather(sample, [tier for tier, _ in pair])
    flags, others = (chances[code] for (_, chances), code in zip(pair, cells.codes, strict=True))
    counts = Counts.of(cells.flagged(flags), cells.flagged(1.0), prices)
    weight, flagged = float(cells.weight.sum()), cells.weight * flags
    promised = gain = None
    if probability is not None and flagged_rows.any():
        chances = sample.stated_chance(probability, sample.scores(probability)[flagged_rows].astype(float))
        promised = float(np.average(chances, weights=sample.row_weights()[flagged_rows]))
    if prices is not None and against is not None:
        gain = _gain(cells, prices, flags, others)
    findings = Findings(
        counts.tp, counts.fp, _share(cells, flagged * cells.positive, flagged), promised, gain
    )
    if outcomes == "flagged_only":
        return findings
    positives = cells.weight * cells.positive
    found = float(positives.sum())
    base_rate_size = recall_size = np.inf
    if cases.weight is not None and found > 0 and flags.any() and not flags.all():
        # An audit that happens to find no miss is no proof of none, and each that it finds weighs much.
        light, heavy = _typical_weight(cells, flags > 0), _typical_weight(cells, flags == 0)
        missed = (counts.fn + heavy / 2) / (found + (light + heavy) / 2)
        base_rate_size = weight / (missed * heavy + (1 - missed) * light)
        recall_size = found / (counts.tp * heavy + counts.fn * light) * found
    return replace(
        findings,
        fn=counts.fn,
        tn=counts.tn,
        base_rate=_share(cells, positives, cells.weight, base_rate_size),
        recall=_share(cells, flags * positives, positives, recall_size),
        false_alarm_rate=_share(cells, flags * (cells.weight - positives), cells.weight - positives),
        value_recall=counts.value_recall,
        payoff=None if counts.payoff_per_case is None else counts.payoff_per_case * weight,
    )


def _gain(cells: Cells, prices: Prices, flags: Floats, others: Floats) -> Estimate:
    weight = float(cells.weight.sum())
    gain = intervals.paired_gain(cells, cells.stakes(prices), flags, others).times(weight)
    if cells.positive.any():
        return gain
    # A period with no positive at all could as well have had a few, each of about the average amount.
    stake = float(prices.stakes[1] @ cells.sums.sum(axis=0) / cells.count.sum())
    ends = _AT_MOST_UNSEEN * stake * np.append(flags - others, 0.0)
    return Estimate(gain.value, gain.low + float(ends.min()), gain.high + float(ends.max()))


def _typical_weight(cells: Cells, chosen: Bools) -> float:
    weight = cells.weight[chosen]
    return float((weight**2 / cells.count[chosen]).sum() / weight.sum())


def _share(cells: Cells, part: Floats, whole: Floats, largest_size: float = np.inf) -> Share | None:
    if not whole.sum() > 0:
        return None
    size = min(intervals.effective_size(cells, part, whole), largest_size)
    estimate = intervals.share_interval(cells, float(part.sum() / whole.sum()), size)
    return Share(estimate.value, estimate.low, estimate.high, size)
