"""Estimates judged against limits. A gate passes only when the whole interval clears its limit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.stats.estimate import Estimate

Status = Literal["pass", "fail", "lacks_evidence"]
_WORST_FIRST: tuple[Status, ...] = ("fail", "lacks_evidence", "pass")


@dataclass(frozen=True)
class GateResult:
    # The setting, such as "min_recall".
    name: str
    limit: float
    # None where the figure is not defined on this data.
    estimate: Estimate | None
    status: Status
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
    status: Status = "lacks_evidence"
    if estimate is not None:
        side = 1 if name.startswith("min_") else -1
        turned = estimate.times(side)
        if turned.low >= limit * side:
            status = "pass"
        elif turned.high < limit * side:
            status = "fail"
    return GateResult(name, limit, estimate, status, segment)


def judge_all(
    limits: Mapping[str, float],
    estimates: Mapping[str, Estimate | None],
    segments: Mapping[tuple[str, str], Mapping[str, Estimate | None]] | None = None,
) -> tuple[GateResult, ...]:
    """Estimates are by measure, overall and for each (column, value). One that is absent lacks evidence."""
    results: list[GateResult] = []
    for name, limit in limits.items():
        measure = measure_of(name)
        if not is_for_segments(name):
            results.append(judge(name, limit, estimates.get(measure)))
        elif segments:
            results += (judge(name, limit, own.get(measure), segment) for segment, own in segments.items())
        else:
            results.append(judge(name, limit, None))
    return tuple(results)


def overall(results: Iterable[GateResult]) -> Status | None:
    """The worst status; None with no gates, since then nothing has passed."""
    return min((each.status for each in results), key=_WORST_FIRST.index, default=None)
