"""A capacity that holds on average still overflows in some periods and stands idle in others."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.action_policy import Bands, BestAction
from reportgen.analysis.core.calendar import period_numbers
from reportgen.analysis.core.codes import join
from reportgen.analysis.core.policy import PerCase, Policy, Threshold, in_precision
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import ScoreTable
from reportgen.cases import Floats, Ints
from reportgen.settings.decision import Period

_FEWEST_PERIODS = 4
# Dated rows stand for whole periods only if their typical count is within this factor of the volume.
_LIKE_THE_VOLUME = 1.25
# Top shares of all cases, which part the scores into bands.
_BANDS = np.geomspace(0.8, 0.001, 30)


@dataclass(frozen=True)
class PeriodAudit:
    """Checking the top ``count`` of each period's cases, beside the same share of all cases pooled."""

    count: int
    recall: float
    pooled_recall: float
    by_date: bool


@dataclass(frozen=True)
class Overflow:
    """How often the recommendation flags more than the capacity in one period."""

    chance: float
    by_date: bool


class Periods:
    """The data's own periods where its dates give whole ones; else periods drawn at random from it."""

    def __init__(self, sample: Sample, period: Period | None, volume: float | None) -> None:
        self._sample, self._volume = sample, volume
        self._code: Ints | None = None
        dates = sample.cases.date
        if dates is None or period is None or sample.base_rate_stated or np.isnat(dates).any():
            return
        numbers = period_numbers(dates, period)
        code, size = join([numbers - numbers.min()])
        self._weights = sample.row_weights()
        self._sizes = np.bincount(code, self._weights)
        typical = float(np.median(self._sizes))
        if (
            size >= _FEWEST_PERIODS
            and 1 / _LIKE_THE_VOLUME <= typical / (volume or typical) <= _LIKE_THE_VOLUME
        ):
            self._code = code

    def audit(self, column: str, count: int) -> PeriodAudit:
        assert self._volume is not None
        table = self._sample.table(column)
        pooled = float(table.top(min(count / self._volume, 1.0))[1, 0] / table.total[1, 0])
        if self._code is None:
            return PeriodAudit(count, _expected_recall(table, count, self._volume), pooled, by_date=False)
        scores = self._sample.scores(column)
        rows = self._contenders(table, scores, count)
        rows = rows[bulk.sort_with_order(scores[rows])[0][::-1]]
        rows = rows[bulk.order_of(self._code[rows])]
        ranked, period, weights = scores[rows], self._code[rows], self._weights[rows]
        last_of_tie = np.append((ranked[1:] != ranked[:-1]) | (period[1:] != period[:-1]), True)
        checked = np.append(0, weights.cumsum()[last_of_tie])
        caught = np.append(0, (weights * self._sample.positive[rows]).cumsum()[last_of_tie])
        sizes = np.bincount(period, weights)
        starts = sizes.cumsum() - sizes
        ends = starts + np.minimum(sizes, count)
        found = (np.interp(ends, checked, caught) - np.interp(starts, checked, caught)).sum()
        return PeriodAudit(count, float(found / table.total[1, 0]), pooled, by_date=True)

    def _contenders(self, table: ScoreTable, scores: Floats, count: int) -> Ints:
        """The rows that could be among their period's top ``count``. The rest need no sorting."""
        assert self._code is not None
        band = bulk.digitize(in_precision(table.score_at(_BANDS), scores), scores)
        place = self._code * (len(_BANDS) + 1) + band
        weights = np.bincount(place, self._weights, len(self._sizes) * (len(_BANDS) + 1))
        weights = weights.reshape(len(self._sizes), -1)
        above = weights.sum(axis=1, keepdims=True) - weights.cumsum(axis=1)
        return np.flatnonzero((above < count).take(place))

    def overflow(
        self, policy: Policy, share: float, capacity: float, count: int | None, action: int = 1
    ) -> Overflow | None:
        """None where the size of a period is not known, or a pick by lot fills the capacity exactly."""
        if not isinstance(policy, Threshold | PerCase | Bands | BestAction):
            return None
        if self._code is not None:
            flagged = np.bincount(self._code, self._weights * (self._sample.assign(policy).tier == action))
            return Overflow(float(np.mean(flagged > (count or capacity * self._sizes) + 1e-9)), by_date=True)
        if self._volume is None:
            return None
        from scipy.special import betainc

        # The binomial chance of more than `most` flags. Unlike bdtrc, betainc takes any number of cases.
        cases, most = round(self._volume), math.floor(capacity * self._volume + 1e-9)
        chance = float(betainc(most + 1, cases - most, min(share, 1.0))) if most < cases else 0.0
        return Overflow(chance, by_date=False)


def _expected_recall(table: ScoreTable, count: int, volume: float) -> float:
    """A case is checked if it beats the ``count``-th of the others, whose top share is Beta distributed."""
    from scipy.special import betainc

    rest = volume - count
    if rest <= 0:
        return 1.0
    mean = count / volume
    reach = 10 * np.sqrt(mean * (1 - mean) / (volume + 1))
    bounds = np.linspace(max(mean - reach, 0), min(mean + reach, 1), 801)
    shares = (bounds[:-1] + bounds[1:]) / 2
    recalls = table.top(shares)[:, 1, 0] / table.total[1, 0]
    return float(np.average(recalls, weights=np.diff(betainc(count, rest, bounds))))
