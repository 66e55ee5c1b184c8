"""A policy: which cases get flagged. The memo, the queue, the approval and the summary all use this value."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.cases import Bools, Cases, Floats, Ints
from reportgen.settings.data import Direction
from reportgen.settings.payoff import Payoff

Rule = Literal["threshold", "all", "none", "per_case", "random", "baseline"]


def oriented(scores: Any, direction: Direction) -> Any:
    """Scores, or a threshold, turned so that high means positive. Turning twice gives them back."""
    return scores if direction == "high" else 0 - scores


def in_precision(thresholds: Any, scores: Floats) -> Floats:
    """Thresholds in the scores' own type, so that a float32 0.7 is at least 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(thresholds, dtype=scores.dtype)


@dataclass(frozen=True)
class ChanceMap:
    """The chance of a positive as steps: ``chances[i]`` holds from ``edges[i - 1]``, in oriented scores."""

    edges: tuple[float, ...]
    chances: tuple[float, ...]

    def at(self, scores: Floats) -> Floats:
        steps = bulk.steps_reached(in_precision(self.edges, scores), scores)
        return bulk.take(np.asarray(self.chances, dtype=float), steps)


@dataclass(frozen=True)
class Policy:
    """A case is flagged when its score is at least the threshold (at most, if low means positive).

    ``per_case`` flags a case when its expected gain is above ``least_gain``.
    ``random`` picks ``portion`` of the cases by lot: of all, or of those that reach the threshold.
    ``baseline`` is today's process, which uses no model: the cases whose baseline value is past
    ``baseline_cut``, and ``portion`` of those that are exactly at it.
    """

    rule: Rule
    column: str | None = None
    direction: Direction = "high"
    threshold: float | None = None
    portion: float = 1.0
    least_gain: float | None = None
    chance_map: ChanceMap | None = None
    payoff: Payoff | None = None
    baseline_cut: float | None = None

    @property
    def is_by_lot(self) -> bool:
        """Whether all cases stand the same chance: everyone, nobody, or a random pick of all."""
        return self.column is None and self.rule != "baseline"

    @property
    def cutoff(self) -> float:
        """The threshold in oriented scores; infinite where everyone or nobody reaches it."""
        if self.threshold is not None:
            return float(oriented(self.threshold, self.direction))
        return np.inf if self.rule == "none" else -np.inf

    def scores(self, cases: Cases) -> Floats:
        assert self.column is not None
        return np.asarray(oriented(cases.scores[self.column], self.direction))

    def expected_gains(self, cases: Cases) -> Floats:
        """What flagging each case is expected to add."""
        assert self.chance_map is not None
        chances = self.chance_map.at(self.scores(cases))
        return bulk.column(
            lambda part: self.gains_at(chances[part], cases.take(part).amounts), len(chances), float
        )

    def gains_at(self, chances: Floats, amounts: Mapping[str, Any]) -> Floats:
        assert self.payoff is not None
        tp, fp, fn, tn = (stratum.at(amounts) for stratum in self.payoff.cells.values())
        return np.asarray(chances * (tp - fn) - (1 - chances) * (tn - fp))

    def reaches(self, cases: Cases) -> Bools:
        """Which cases are flagged or, in a pick by lot, may be."""
        if self.rule == "per_case":
            assert self.least_gain is not None
            return self.expected_gains(cases) > self.least_gain
        if self.rule == "baseline":
            return self.tiers(cases)[0] > 0
        if self.threshold is None:
            return np.full(len(cases), self.rule != "none")
        scores = self.scores(cases)
        return scores >= in_precision(self.cutoff, scores)

    def tiers(self, cases: Cases) -> tuple[Ints, Floats]:
        """A small code for each case, and the chance of being flagged that each code stands for."""
        if self.rule != "baseline":
            return self.reaches(cases).view(np.int8), np.array([0.0, self.portion])
        assert cases.baseline is not None
        values = oriented(cases.baseline, self.direction)
        cut = in_precision(oriented(self.baseline_cut, self.direction), values)
        return (values >= cut).view(np.int8) + (values > cut), np.array([0.0, self.portion, 1.0])

    def flags(self, cases: Cases) -> Floats:
        """Each case's chance of being flagged: 0 or 1, except in a pick by lot."""
        tier, chances = self.tiers(cases)
        return chances.take(tier)

    def to_dict(self) -> dict[str, Any]:
        stored: dict[str, Any] = {
            key: getattr(self, key) for key in ("rule", "threshold", "column", "direction")
        }
        if self.rule in ("random", "baseline"):
            stored["portion"] = self.portion
        if self.rule == "baseline":
            stored["baseline_cut"] = self.baseline_cut
        if self.chance_map is not None and self.payoff is not None:
            stored["least_gain"] = self.least_gain
            stored["chance_map"] = {key: list(values) for key, values in asdict(self.chance_map).items()}
            stored["payoff"] = self.payoff.as_typed()
        return stored

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """The inverse of ``to_dict``. Counts that stand beside the policy are ignored."""
        steps, payoff = stored.get("chance_map"), stored.get("payoff")
        return cls(
            rule=stored["rule"],
            column=stored["column"],
            direction=stored["direction"],
            threshold=stored["threshold"],
            portion=stored.get("portion", 1.0),
            least_gain=stored.get("least_gain"),
            chance_map=steps and ChanceMap(tuple(steps["edges"]), tuple(steps["chances"])),
            payoff=payoff and Payoff(**payoff),
            baseline_cut=stored.get("baseline_cut"),
        )


FLAG_ALL, FLAG_NONE = Policy("all"), Policy("none")


def without_model(share: float) -> Policy:
    """Flag this share of the cases, whatever their scores."""
    return FLAG_NONE if share <= 0 else FLAG_ALL if share >= 1 else Policy("random", portion=share)
