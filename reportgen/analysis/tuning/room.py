"""The capacity and the budget, when the cost of acting or the base rate is not as stated."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analysis.core.counts import row_at
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.score_table import SLACK
from reportgen.analysis.evaluation import Trial
from reportgen.cases import Floats
from reportgen.settings.decision import DecisionSettings

SAME_RATE = np.ones(2)


class Room:
    """``moved`` holds the dials that differ, and ``factors`` make each class that many times as common."""

    def __init__(self, settings: DecisionSettings, trial: Trial) -> None:
        self._settings, self._dials = settings, settings.dials
        self._amounts, self._weight = trial.sample.amounts, trial.weight

    def prices(self, moved: Mapping[str, Any]) -> Floats:
        """What multiplies each measure, to give the cost of acting."""
        assert self._dials is not None
        return row_at(self._dials.spend, self._dials.position(moved), self._amounts)

    def limits(self, stated: Limits, moved: Mapping[str, float]) -> Limits:
        """The same budget pays for more actions where they are cheaper, and for fewer where dearer."""
        settings = self._settings
        if settings.budget is None or np.array_equal(prices := self.prices(moved), self.prices({})):
            return stated
        if stated.budget is not None:
            return replace(stated, budget=replace(stated.budget, prices=tuple(prices.tolist())))
        assert settings.volume is not None
        paid = math.floor(settings.budget / prices[0]) / settings.volume if prices[0] > 0 else 1.0
        return replace(stated, capacity=min(paid, self._own_capacity or 1.0))

    @property
    def _own_capacity(self) -> float | None:
        quota = self._settings.own_capacity
        return None if quota is None else quota.share_of(self._settings.volume)

    def _used(self, sums: Floats, moved: Mapping[str, Any], factors: Floats) -> Any:
        """How much of the tighter of the two acting on these sums takes."""
        settings, flagged = self._settings, factors @ sums / self._weight
        used = flagged[..., 0] / (self._own_capacity or np.inf)
        if settings.budget is None or settings.volume is None:
            return used
        return np.maximum(
            used, (flagged * self.prices(moved)).sum(axis=-1) * settings.volume / settings.budget
        )

    def done(self, sums: Floats, moved: Mapping[str, Any], factors: Floats) -> Any:
        """The part of a policy's work that is done before the room runs out. Arrays give an array.

        A policy that overruns the room as stated, as today's process may, is not held to it here either.
        """
        if self._settings.capacity is None and self._settings.budget is None:
            return 1.0
        full = 1 + 2 * SLACK
        if self._used(sums, {}, SAME_RATE) > full:
            return 1.0
        used = self._used(sums, moved, factors)
        return 1 / np.where(used > full, used, 1.0)
