"""One period's workload, and what its outcomes say of the policy."""

import datetime
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import Strata, stratify
from reportgen.analysis.evaluation import evaluate, exact_trials
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.metrics import cautious_auc, measure, rarer_size
from reportgen.analysis.summary.coverage import OutcomeState
from reportgen.analysis.summary.feed import Fault
from reportgen.cases import Bools, Cases, Floats
from reportgen.settings.cell import Cell

# The share of a period's cases that faults may touch, and the share of its days that may be empty.
_MOST_BROKEN, _MOST_EMPTY = 0.06, 0.1


@dataclass(frozen=True)
class Share(Estimate):
    # How many independent, equal cases it rests on.
    size: float


@dataclass(frozen=True)
class Spending:
    """What acting on a period's flagged cases costs, where that differs by case."""

    spent: float
    budget: float
    # The size of the sums in which the cost arrives. It sets how far the total moves by luck.
    clump: float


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
    # With three or more actions, the workload of each after the first, as if it alone were flagging.
    actions: "dict[str, Workload]" = field(default_factory=dict)
    spending: Spending | None = None

    @property
    def fullest_action(self) -> str | None:
        """Of three or more actions, the one that is nearest to its capacity, or else the second."""
        return max(self.actions, key=lambda name: self.actions[name]._fullness, default=None)

    @property
    def _fullness(self) -> float:
        return self.flagged / self.capacity if self.capacity else -1.0

    def of_action(self, name: str | None) -> "Workload":
        return self.actions[name] if name else self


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
    bad_rate: Estimate | None = None
    auc: Share | None = None
    # How many positives the policy that is compared with would have caught.
    rival_tp: float = 0.0


@dataclass(frozen=True)
class PeriodFigures:
    span: Span
    workload: Workload
    outcomes: OutcomeState
    # The policy that it is counted under.
    policy: Policy
    coverage: float | None = None
    findings: Findings | None = None
    # What its gain is measured against, and that policy's name in the JSON.
    against: Policy | None = None
    against_name: str | None = None
    faults: tuple[Fault, ...] = ()
    holidays: tuple[datetime.date, ...] = ()

    @property
    def is_sound(self) -> bool:
        """Whether it can stand for the usual. One broken day spoils a week, but not a quarter.

        An empty day leaves the other cases as they were. Judged by its cases, it would rule out the quiet
        months and keep the busy ones, and so raise the usual.
        """
        cases, others = self.workload.cases, [each for each in self.faults if each.kind != "missing_day"]
        faults = others if len(self.faults) - len(others) <= _MOST_EMPTY * self.span.days else self.faults
        return cases > 0 and sum(each.cases for each in faults) <= _MOST_BROKEN * cases


def is_whole(outcomes: str) -> bool:
    """Whether the outcomes speak for the unflagged cases too."""
    return outcomes in ("known", "audited")


def without_outcomes(cases: Cases) -> Sample:
    """All of the cases, whether their outcomes are known or not, for figures that need none."""
    return Sample(replace(cases, outcome=np.zeros(len(cases), np.int8), amounts={}))


def count_workload(
    cases: Cases, policy: Policy, count: float | None, share: float | None, action: int | None = None
) -> Workload:
    """The capacity is a ``count`` for this period, or a ``share`` of its cases.

    With an ``action``, only the cases that get that one count as flagged.
    """
    if not len(cases):
        return Workload(0.0, 0.0, None, count, 1.0)
    sample, assignment = without_outcomes(cases), policy.assign(cases)
    strata = stratify(sample, [assignment.tier])
    chances = assignment.flag_chances if action is None else assignment.chances[:, action]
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


def count_spending(cases: Cases, policy: Policy, cost: Cell, budget: float) -> Spending:
    sums = np.nan_to_num(cost.at(cases.amounts)) * without_outcomes(cases).row_weights()
    flags, rows = policy.flags(cases), 1 if cases.count is None else np.maximum(cases.count, 1)
    spent = float(flags @ sums)
    return Spending(spent, budget, float(flags @ (sums**2 / rows)) / spent if spent > 0 else 1.0)


def count_findings(
    sample: Sample,
    outcomes: OutcomeState,
    policy: Policy,
    against: Policy | None,
    payoffs: PayoffMatrix | None,
    probability: str | None,
) -> Findings:
    """``probability`` names the score column if it holds probabilities."""
    trial, *reference = exact_trials(sample, [policy, against] if against else [policy])
    found = evaluate(trial, next(iter(reference), None), payoffs, Limits(), with_effect=True)
    assert found.effect is not None
    strata, flags, counts, effect = trial.strata, trial.flags, found.counts, found.effect
    flagged_rows, flagged, promised = sample.reached(policy), strata.weight * flags, None
    if probability is not None and flagged_rows.any():
        chances = sample.stated_chance(probability, sample.scores(probability)[flagged_rows].astype(float))
        promised = float(np.average(chances, weights=sample.row_weights()[flagged_rows]))
    precision = _share(strata, flagged * strata.positive, flagged, effect.precision)
    gain = found.gain.times(trial.weight) if found.gain else None
    findings = Findings(counts.tp, counts.fp, precision, promised, gain)
    if against is not None:
        findings = replace(findings, rival_tp=float(sample.sums_by_step(sample.assign(against))[1, 0]))
    if outcomes == "flagged_only":
        return findings
    positives = strata.weight * strata.positive
    if outcomes == "approved_only":
        # The bad rate is the one base rate that a lender can watch.
        rate = _share(strata, positives, strata.weight, effect.bad_rate)
        return replace(findings, base_rate=rate, bad_rate=rate)
    negatives, seen = strata.weight - positives, float(positives.sum())
    base_rate_size = recall_size = np.inf
    if sample.cases.weight is not None and seen > 0 and flags.any() and not flags.all():
        # An audit that happens to find no miss is no proof of none, and each that it finds weighs much.
        light, heavy = _typical_weight(strata, flags > 0), _typical_weight(strata, flags == 0)
        missed = (counts.fn + heavy / 2) / (seen + (light + heavy) / 2)
        base_rate_size = trial.weight / (missed * heavy + (1 - missed) * light)
        recall_size = seen / (counts.tp * heavy + counts.fn * light) * seen
    return replace(
        findings,
        fn=counts.fn,
        tn=counts.tn,
        base_rate=_share(strata, positives, strata.weight, None, base_rate_size),
        recall=_share(strata, flags * positives, positives, effect.recall, recall_size),
        false_alarm_rate=_share(strata, flags * negatives, negatives, effect.false_alarm_rate),
        value_recall=counts.value_recall,
        bad_rate=effect.bad_rate,
        auc=_ranking(sample),
        payoff=None if counts.payoff_per_case is None else counts.payoff_per_case * trial.weight,
    )


def _ranking(sample: Sample) -> Share | None:
    if not sample.seen.all():
        return None
    column = next(iter(sample.cases.scores))
    auc = cautious_auc(sample, column, measure(sample, column))
    return Share(auc.value, auc.low, auc.high, rarer_size(sample, column))


def _typical_weight(strata: Strata, chosen: Bools) -> float:
    weight = strata.weight[chosen]
    return float((weight**2 / strata.count[chosen]).sum() / weight.sum())


def _share(
    strata: Strata, part: Floats, whole: Floats, known: Estimate | None = None, largest_size: float = np.inf
) -> Share | None:
    """With the effective size that alerts need. Its interval is never narrower than the ``known`` one."""
    if not whole.sum() > 0:
        return None
    size = min(intervals.effective_size(strata, part, whole), largest_size)
    own = intervals.share_interval(strata, float(part.sum() / whole.sum()), size)
    known = known or own
    return Share(own.value, min(own.low, known.low), max(own.high, known.high), size)
