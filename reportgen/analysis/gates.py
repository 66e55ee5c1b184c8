"""Estimates judged against limits. A gate passes only when the whole interval clears its limit."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Literal

from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import Effect
from reportgen.analysis.groups import Impact
from reportgen.analysis.segments import Breakdown, Segment, segment_aucs
from reportgen.analysis.stats.drift import Drift
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.metrics import Metrics, cautious_auc, measure
from reportgen.analysis.stats.reliability import Reliability, reliability
from reportgen.analysis.stats.separation import gini, kolmogorov_smirnov

# Estimates by segment column, and then by value.
BySegment = dict[str, dict[str, Estimate | None]]
GateStatus = Literal["pass", "fail", "lacks_evidence"]
_WORST_FIRST: tuple[GateStatus, ...] = ("fail", "lacks_evidence", "pass")


@dataclass(frozen=True)
class GateResult:
    # The setting, such as "min_recall".
    name: str
    limit: float
    # None where the figure is not defined on this data.
    estimate: Estimate | None
    status: GateStatus
    # The column and the value, for a limit that holds for every segment.
    segment: tuple[str, str] | None = None

    @property
    def is_floor(self) -> bool:
        return self.name.startswith("min_")

    @property
    def measure(self) -> str:
        return measure_of(self.name)

    @property
    def figure(self) -> "Figure":
        return FIGURES[self.measure]


def measure_of(name: str) -> str:
    """What a gate limits: "recall" for both ``min_recall`` and ``min_segment_recall``."""
    return name[len("min_") :].removeprefix("segment_")


def is_for_segments(name: str) -> bool:
    return name[len("min_") :].startswith("segment_") or measure_of(name) == "adverse_impact_ratio"


def judge(
    name: str, limit: float, estimate: Estimate | None, segment: tuple[str, str] | None = None
) -> GateResult:
    """Pass if the interval lies at the limit or on its right side, fail if wholly on the wrong side."""
    status: GateStatus = "lacks_evidence"
    if estimate is not None:
        side = 1 if name.startswith("min_") else -1
        turned = estimate.times(side)
        if turned.low >= limit * side:
            status = "pass"
        elif turned.high < limit * side:
            status = "fail"
    return GateResult(name, limit, estimate, status, segment)


@dataclass(frozen=True)
class Evidence:
    """What gates are judged on. Whatever is not known is None, and a gate on it lacks evidence."""

    # The cases, if their outcomes speak for all of them, and the score column.
    sample: Sample | None
    column: str
    effect: Effect | None = None
    gain: Estimate | None = None
    drift: Drift | None = None
    breakdowns: Mapping[str, Breakdown] = field(default_factory=dict)
    # The column's metrics, where they are already known.
    metrics: Metrics | None = None
    earlier_auc: Estimate | None = None
    impacts: Mapping[str, Impact] = field(default_factory=dict)
    seed: int = 0

    @property
    def _two_classes(self) -> Sample | None:
        return self.sample if self.sample is not None and self.sample.seen.all() else None

    @cached_property
    def auc(self) -> Estimate | None:
        sample = self._two_classes
        return (
            cautious_auc(sample, self.column, self.metrics or measure(sample, self.column))
            if sample
            else None
        )

    @property
    def auc_drop(self) -> Estimate | None:
        return self.earlier_auc and self.auc and self.earlier_auc.less(self.auc)

    @cached_property
    def ks(self) -> Estimate | None:
        sample = self._two_classes
        return kolmogorov_smirnov(sample, self.column, self.seed) if sample else None

    @cached_property
    def reliability(self) -> Reliability | None:
        sample = self._two_classes
        return (
            reliability(sample, self.column, self.seed)
            if sample and sample.is_probability(self.column)
            else None
        )

    @cached_property
    def segment_aucs(self) -> BySegment:
        sample = self.sample
        return (
            {name: segment_aucs(sample, name, self.column) for name in sample.cases.segments}
            if sample
            else {}
        )

    def by_segment(self, figure: Callable[[Segment], Estimate | None]) -> BySegment:
        if not self.breakdowns:
            return {name: dict.fromkeys(each) for name, each in self.segment_aucs.items()}
        return {
            name: {value: figure(each) for value, each in breakdown.segments.items()}
            for name, breakdown in self.breakdowns.items()
        }


@dataclass(frozen=True)
class Figure:
    """A figure that a gate can limit."""

    # In plain words, and the field's own term where that is another.
    words: str
    term: str | None
    unit: Literal["share", "index", "ratio", "error", "money"]
    # The keys that lead to it in an approval's JSON.
    place: tuple[str, ...]
    overall: Callable[[Evidence], Estimate | None] = lambda found: None
    by_segment: Callable[[Evidence], BySegment] = lambda found: {}
    # What it cannot be measured without, beside the scores.
    needs: Literal["policy", "payoff", "probabilities", "earlier"] | None = None
    # False if it is known as soon as cases are scored.
    rests_on_outcomes: bool = True

    @property
    def name(self) -> str:
        return f"{self.words} ({self.term})" if self.term else self.words


def _of_policy(key: str, words: str, term: str | None = None, *, rests_on_outcomes: bool = True) -> Figure:
    return Figure(
        words,
        term,
        "share",
        ("effect", key),
        lambda found: getattr(found.effect, key) if found.effect else None,
        lambda found: found.by_segment(attrgetter(key)),
        "policy",
        rests_on_outcomes,
    )


def _of_calibration(key: str, words: str, unit: Literal["ratio", "error"]) -> Figure:
    def read(found: Evidence) -> Estimate | None:
        return getattr(found.reliability, key) if found.reliability else None

    return Figure(words, None, unit, ("calibration", key), read, needs="probabilities")


# ``min_recall`` and ``min_segment_recall`` limit "recall", and so on.
FIGURES: dict[str, Figure] = {
    "auc": Figure(
        "ranking quality",
        "AUC",
        "index",
        ("discrimination", "auc"),
        attrgetter("auc"),
        attrgetter("segment_aucs"),
    ),
    "gini": Figure(
        "ranking quality",
        "Gini",
        "index",
        ("discrimination", "gini"),
        lambda found: found.auc and gini(found.auc),
    ),
    "ks": Figure("separation of the outcomes", "KS", "index", ("discrimination", "ks"), attrgetter("ks")),
    "auc_drop": Figure(
        "fall in AUC since the earlier data",
        None,
        "index",
        ("earlier", "auc_drop"),
        attrgetter("auc_drop"),
        needs="earlier",
    ),
    "brier": _of_calibration("brier", "Brier score", "error"),
    "calibration_slope": _of_calibration("slope", "calibration slope", "ratio"),
    "observed_over_expected": _of_calibration(
        "observed_over_expected", "ratio of observed to expected positives", "ratio"
    ),
    "recall": _of_policy("recall", "share caught", "recall"),
    "precision": _of_policy("precision", "hit rate", "precision"),
    "false_alarm_rate": _of_policy("false_alarm_rate", "false-alarm rate"),
    "bad_rate": _of_policy("bad_rate", "bad rate"),
    "flagged_share": _of_policy("flagged_share", "share flagged", rests_on_outcomes=False),
    "gain": Figure("gain per case", None, "money", ("gain",), attrgetter("gain"), needs="payoff"),
    "psi": Figure(
        "shift in scores",
        "PSI",
        "index",
        ("drift", "psi"),
        lambda found: found.drift.psi if found.drift else None,
        needs="earlier",
        rests_on_outcomes=False,
    ),
    "adverse_impact_ratio": Figure(
        "adverse-impact ratio",
        None,
        "ratio",
        ("adverse_impact",),
        by_segment=lambda found: {name: each.ratios for name, each in found.impacts.items()},
        needs="policy",
        rests_on_outcomes=False,
    ),
}


def place_of(name: str, segment: Sequence[str] | None) -> tuple[str, ...]:
    """The keys that lead to a gate's figure in an approval's JSON."""
    measure, (column, value) = measure_of(name), segment or ("", "")
    if measure == "adverse_impact_ratio":
        return (*FIGURES[measure].place, column, "ratios", value)
    if is_for_segments(name):
        return ("segments", column, value, measure)
    return FIGURES[measure].place if measure in FIGURES else ()


def judge_all(
    limits: Mapping[str, float], evidence: Evidence, widen: Callable[[Estimate, int], Estimate] | None = None
) -> tuple[GateResult, ...]:
    """``widen`` stretches each interval, given how many gates are judged together."""
    asked: list[tuple[str, float, Estimate | None, tuple[str, str] | None]] = []
    for name, limit in limits.items():
        if not is_for_segments(name):
            asked.append((name, limit, FIGURES[measure_of(name)].overall(evidence), None))
            continue
        columns = FIGURES[measure_of(name)].by_segment(evidence)
        asked += [
            (name, limit, estimate, (column, value))
            for column, estimates in columns.items()
            for value, estimate in estimates.items()
        ] or [(name, limit, None, None)]
    return tuple(
        judge(name, limit, widen(estimate, len(asked)) if widen and estimate else estimate, segment)
        for name, limit, estimate, segment in asked
    )


def overall(results: Iterable[GateResult]) -> GateStatus | None:
    """The worst status; None with no gates, since then nothing has passed."""
    return min((each.status for each in results), key=_WORST_FIRST.index, default=None)
