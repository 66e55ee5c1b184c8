"""Estimates judged against limits. A gate passes only when the whole interval clears its limit."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import Effect
from reportgen.analysis.segments import Breakdown, Segment, segment_aucs
from reportgen.analysis.stats.drift import Drift
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.metrics import Metrics, cautious_auc, measure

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
    # The column and the value, for a floor that holds for every segment.
    segment: tuple[str, str] | None = None

    @property
    def is_floor(self) -> bool:
        return self.name.startswith("min_")

    @property
    def measure(self) -> str:
        return measure_of(self.name)


def measure_of(name: str) -> str:
    """What a gate limits: "recall" for both ``min_recall`` and ``min_segment_recall``."""
    return name[len("min_") :].removeprefix("segment_")


def is_for_segments(name: str) -> bool:
    return name.startswith("min_segment_")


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

    @cached_property
    def auc(self) -> Estimate | None:
        if self.sample is None or not self.sample.seen.all():
            return None
        return cautious_auc(self.sample, self.column, self.metrics or measure(self.sample, self.column))

    @cached_property
    def segment_aucs(self) -> dict[str, dict[str, Estimate | None]]:
        sample = self.sample
        return (
            {name: segment_aucs(sample, name, self.column) for name in sample.cases.segments}
            if sample
            else {}
        )

    def by_segment(
        self, figure: Callable[[Segment], Estimate | None]
    ) -> dict[str, dict[str, Estimate | None]]:
        if not self.breakdowns:
            return {name: dict.fromkeys(each) for name, each in self.segment_aucs.items()}
        return {
            name: {value: figure(each) for value, each in breakdown.segments.items()}
            for name, breakdown in self.breakdowns.items()
        }


# Every figure that a gate can limit: ``min_recall`` limits "recall", and so on.
FIGURES: dict[str, Callable[[Evidence], Estimate | None]] = {
    "auc": lambda found: found.auc,
    "gain": lambda found: found.gain,
    "psi": lambda found: found.drift.psi if found.drift else None,
    "recall": lambda found: found.effect.recall if found.effect else None,
    "precision": lambda found: found.effect.precision if found.effect else None,
    "false_alarm_rate": lambda found: found.effect.false_alarm_rate if found.effect else None,
    "bad_rate": lambda found: found.effect.bad_rate if found.effect else None,
    "flagged_share": lambda found: found.effect.flagged_share if found.effect else None,
}
# Those that can be limited in every segment, by column and value.
SEGMENT_FIGURES: dict[str, Callable[[Evidence], dict[str, dict[str, Estimate | None]]]] = {
    "auc": lambda found: found.segment_aucs,
    "recall": lambda found: found.by_segment(lambda segment: segment.recall),
    "precision": lambda found: found.by_segment(lambda segment: segment.precision),
}


def judge_all(
    limits: Mapping[str, float], evidence: Evidence, widen: Callable[[Estimate, int], Estimate] | None = None
) -> tuple[GateResult, ...]:
    """``widen`` stretches each interval, given how many gates are judged together."""
    asked: list[tuple[str, float, Estimate | None, tuple[str, str] | None]] = []
    for name, limit in limits.items():
        if not is_for_segments(name):
            asked.append((name, limit, FIGURES[measure_of(name)](evidence), None))
            continue
        columns = SEGMENT_FIGURES[measure_of(name)](evidence)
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
