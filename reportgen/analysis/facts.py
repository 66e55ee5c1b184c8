"""Plain facts about the data, for the subtitle and the appendix."""

import datetime
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.policy import oriented
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.per_case import amounts_follow_outcome
from reportgen.cases import Origin


@dataclass(frozen=True)
class DataFacts:
    origin: Origin
    # Cases used: a row with a count stands for that many.
    rows: int
    positives: int
    # After weights and any stated base rate.
    base_rate: float
    weight: float
    # How many equally weighted positives tell as much as these.
    effective_positives: float
    groups: int | None
    first_date: datetime.date | None
    last_date: datetime.date | None
    is_probability: bool
    lowest_score: float
    highest_score: float
    # Whether the scores are float32, and so are compared with thresholds in that precision.
    single_precision: bool
    # Each amount column's mean over the positives.
    mean_amounts: dict[str, float]
    amounts_follow_outcome: bool


def describe(cross_fit: CrossFit, column: str) -> DataFacts:
    sample, table = cross_fit.sample, cross_fit.sample.table(column)
    cases = sample.cases
    # These pass over a missing date, and give None if all are missing.
    days = [
        None if cases.date is None else end.reduce(cases.date).astype("datetime64[D]").item()
        for end in (np.fmin, np.fmax)
    ]
    # By way of text, a float32 keeps the digits that it was written with.
    ends = (
        float(str(table.precision(oriented(end, sample.direction_of(column)))))
        for end in (table.lowest, table.highest)
    )
    lowest, highest = sorted(ends)
    return DataFacts(
        origin=cases.origin,
        rows=round(sample.seen.sum()),
        positives=round(sample.seen[1]),
        base_rate=float(table.total[1, 0] / table.weight),
        weight=table.weight,
        effective_positives=table.effective_size(1),
        groups=sample.groups,
        first_date=days[0],
        last_date=days[1],
        is_probability=sample.is_probability(column),
        lowest_score=lowest,
        highest_score=highest,
        single_precision=table.precision is np.float32,
        mean_amounts=dict(
            zip(sample.amounts, (table.total[1, 1:] / table.total[1, 0]).tolist(), strict=True)
        ),
        amounts_follow_outcome=amounts_follow_outcome(cross_fit),
    )
