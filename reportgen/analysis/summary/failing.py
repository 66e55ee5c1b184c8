"""Segments in which the model has stopped working. One that has always differed is not failing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.segments import POOLED, Breakdown, SegmentGap
from reportgen.analysis.stats.estimate import wilson
from reportgen.analysis.summary.figures import PeriodFigures, Share
from reportgen.analysis.summary.history import History
from reportgen.analysis.summary.unusual import Stabilised, is_unusual

# A segment fails when its figure is under this share of what it was, or of what it is elsewhere.
_OF_ITS_PAST, _OF_THE_REST = 0.7, 0.1


@dataclass(frozen=True)
class Failure:
    column: str
    gap: SegmentGap
    # The segment's own figure in the first periods, if it has fallen from that.
    before: float | None


def lagging(breakdowns: Mapping[str, Breakdown]) -> list[tuple[str, SegmentGap]]:
    """The clear gaps, each from the side of the segment that does worse."""
    found = []
    for column, breakdown in breakdowns.items():
        for gap in breakdown.differences:
            if gap.value < gap.elsewhere:
                found.append((column, gap))
            elif len(breakdown.segments) == 2:
                other = next(name for name in breakdown.segments if name != gap.segment)
                found.append((column, SegmentGap(other, gap.measure, gap.elsewhere, gap.value)))
    return found


def failures(
    history: History,
    judged: PeriodFigures,
    first: Sequence[PeriodFigures],
    breakdowns: Mapping[str, Breakdown],
) -> tuple[Failure, ...]:
    """``first`` are the first periods of the policy, so a segment keeps failing until it is mended."""
    found: dict[tuple[str, str], Failure] = {}
    for column, gap in lagging(breakdowns):
        now = _share(history, judged, column, gap)
        past = [share for each in first if (share := _share(history, each, column, gap))]
        usual = float(np.average([x.value for x in past], weights=[x.size for x in past])) if past else 0.0
        fell = now is not None and gap.value < _OF_ITS_PAST * usual
        fell = (
            fell
            and now is not None
            and is_unusual(Stabilised.of_share(now), [*map(Stabilised.of_share, past)])
        )
        blind = gap.value < _OF_THE_REST * gap.elsewhere and not _is_low_risk(breakdowns[column], gap.segment)
        if fell or blind:
            found.setdefault((column, gap.segment), Failure(column, gap, usual if fell else None))
    return tuple(found.values())


def _is_low_risk(breakdown: Breakdown, segment: str) -> bool:
    """Where positives are under half as common as in all cases, a sound model may rightly flag nobody."""
    counts = {name: each.policies["current"] for name, each in breakdown.segments.items()}
    positives = {name: each.tp + each.fn for name, each in counts.items()}
    return positives[segment] < sum(positives.values()) * breakdown.segments[segment].share / 2


def _share(history: History, period: PeriodFigures, column: str, gap: SegmentGap) -> Share | None:
    sample = history.sample(period.span)
    if sample is None or gap.segment == POOLED:
        return None
    segments, flags = sample.cases.segments[column], sample.assign(period.policy).flags
    weights = sample.row_weights() * (segments.codes == segments.names.index(gap.segment))
    whole = weights * (sample.positive if gap.measure == "recall" else flags)
    if not whole.sum() > 0:
        return None
    value = min(float(weights @ (flags * sample.positive) / whole.sum()), 1.0)
    size = float(
        whole.sum() ** 2 / (whole**2 / (1 if sample.cases.count is None else sample.cases.count)).sum()
    )
    interval = wilson(value, size)
    return Share(value, interval.low, interval.high, size)
