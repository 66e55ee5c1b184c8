"""The limits that a recommendation obeys: a capacity, and constraints on the errors."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from reportgen.analysis.core.policy import Blanket
from reportgen.analysis.core.score_table import SLACK, ScoreTable
from reportgen.cases import Floats
from reportgen.settings.decision import DecisionSettings

# A threshold may stop this far short of a limit, relatively, to be a shorter number.
_ROUNDING_ROOM = 0.01


@dataclass(frozen=True)
class Limits:
    capacity: float | None = None
    min_recall: float | None = None
    min_precision: float | None = None
    max_false_alarm_rate: float | None = None

    @classmethod
    def of(cls, settings: DecisionSettings) -> Self:
        return cls(
            settings.capacity_share,
            settings.min_recall,
            settings.min_precision,
            settings.max_false_alarm_rate,
        )

    @property
    def without_capacity(self) -> Self:
        return replace(self, capacity=None)

    @property
    def without_constraints(self) -> "Limits":
        return Limits(self.capacity)

    @property
    def constrained(self) -> bool:
        return self != self.without_constraints

    def each_constraint(self) -> dict[str, "Limits"]:
        """Each constraint that is set, on its own, by the name of its setting."""
        given = {
            name: limit for name, limit in asdict(self).items() if name != "capacity" and limit is not None
        }
        return {name: Limits(**{name: limit}) for name, limit in given.items()}

    def allow(self, flagged: Floats, total: Floats, share: Any = None) -> Any:
        """Whether flagging the sums ``flagged``, of shape (..., 2, measures), is within every limit.

        If ``share`` is given, the capacity is checked against that, and not against their share of ``total``.
        """
        fp, tp = flagged[..., 0, 0], flagged[..., 1, 0]
        negatives, positives = total[..., 0, 0], total[..., 1, 0]
        allowed = np.ones(tp.shape, dtype=bool)
        if self.capacity is not None:
            share = (tp + fp) / (negatives + positives) if share is None else share
            allowed &= share <= self.capacity * (1 + SLACK)
        if self.min_recall is not None:
            allowed &= tp >= self.min_recall * positives * (1 - SLACK)
        if self.min_precision is not None:
            allowed &= tp >= self.min_precision * (tp + fp) * (1 - SLACK)
        if self.max_false_alarm_rate is not None:
            allowed &= fp <= self.max_false_alarm_rate * negatives * (1 + SLACK)
        return allowed

    def reachable(self, table: ScoreTable) -> bool:
        """Whether some threshold meets the constraints and catches anything."""
        return not self.constrained or bool(self._allowed_corners(table).size)

    def _allowed_corners(self, table: ScoreTable) -> Floats:
        corners = table.corners
        return np.asarray(corners.scores[self.allow(table.sums_from(corners.positions), table.total)])

    def cutoffs(self, table: ScoreTable) -> list[float]:
        """Short cutoffs that lie just inside the limits."""
        # The score at each end of the allowed range, and a factor on its flagged share that moves inwards.
        ends: list[tuple[float | None, float]] = []
        if self.capacity is not None:
            cut = float(table.score_at(self.capacity))
            fits = self.without_constraints.allow(table.sums(cut), table.total)
            ends.append((cut if fits else table.next_above(cut), 1 - _ROUNDING_ROOM))
        if self.constrained and (allowed := self._allowed_corners(table)).size:
            ends += [(float(allowed[0]), 1 - _ROUNDING_ROOM), (float(allowed[-1]), 1 + _ROUNDING_ROOM)]
        found = []
        for score, factor in ends:
            if score is not None:
                inside = float(table.score_at(min(table.share(score) * factor, 1.0)))
                cutoff = table.round_cutoff(*sorted((score, inside)))
                found.append(
                    cutoff if self.allow(table.sums(cutoff), table.total) else table.round_cutoff(score)
                )
        return found

    def best_without_model(self, total: Floats, flagging_pays: bool) -> Blanket | None:
        """The best pick by lot within the limits, which may be everyone or nobody."""
        most = min(each for each in (self.capacity, self.max_false_alarm_rate, 1.0) if each is not None)
        if not Limits(min_precision=self.min_precision).allow(total, total):
            most = 0.0
        least = self.min_recall or 0.0
        return None if least > most else Blanket(most if flagging_pays else least)
