"""Which policy was in force on each day, and the policies that stand for a change or for what was done."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from reportgen.analysis.core.calendar import Span
from reportgen.analysis.core.policy import Assignment, Policy, Rule, Vocabulary
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.promise import Promise
from reportgen.cases import Cases


@dataclass(frozen=True)
class Stint:
    """A policy, from the day on which it took effect until the next one did."""

    policy: Policy
    # None where nothing says when it began.
    since: datetime.date | None = None
    model: str | None = None
    # Where the record dates the change: the last earlier day on which a run saw the former policy.
    former_seen: datetime.date | None = None
    # The result file that holds the policy: its name, its kind, its gates and the AUC that it found.
    source: str | None = None
    source_kind: str | None = None
    gates: Mapping[str, float] = field(default_factory=dict)
    auc: Estimate | None = None
    # Its gates that these settings give no means to watch.
    unwatched: tuple[str, ...] = ()
    # The gain that it expected, where that can be checked.
    promise: Promise | None = None


@dataclass(frozen=True)
class Schedule:
    # Oldest first. The first also stands for the days before it, and the last is in use now.
    stints: tuple[Stint, ...]
    # Whether ``policies`` lists them, the record of earlier runs does, or only today's is known.
    basis: Literal["stated", "record", "assumed"] = "assumed"

    @property
    def current(self) -> Stint:
        return self.stints[-1]

    @property
    def known_from(self) -> datetime.date | None:
        return self.stints[0].since

    def on(self, day: datetime.date) -> Stint:
        begun = (each for each in reversed(self.stints) if each.since is None or each.since <= day)
        return next(begun, self.stints[0])

    def changes(self) -> list[tuple[datetime.date, Stint, Stint]]:
        """Each day on which the policy or the model changed, with the stints before and after."""
        return [
            (new.since, old, new)
            for old, new in pairwise(self.stints)
            if new.since and (old.policy, old.model) != (new.policy, new.model)
        ]

    @property
    def change_days(self) -> list[datetime.date]:
        return [day for day, _, _ in self.changes()]

    @property
    def model_days(self) -> list[datetime.date]:
        return [day for day, old, new in self.changes() if old.model != new.model]

    def has_replaced(self, span: Span) -> bool:
        """Whether the policy that a period began under is no longer in use."""
        then = self.on(span.first_day)
        return (then.policy, then.model) != (self.current.policy, self.current.model)

    def during(self, span: Span) -> Policy:
        first = self.on(span.first_day).policy
        later = tuple(
            (day, new.policy)
            for day, old, new in self.changes()
            if span.first_day < day <= span.last_day and old.policy != new.policy
        )
        return InTurn(first, later) if later else first


@dataclass(frozen=True)
class InTurn(Policy):
    """The policies of a period in which one took over from another. Each case gets that of its day."""

    first: Policy
    later: tuple[tuple[datetime.date, Policy], ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "actions", self.first.actions)

    @property
    def rule(self) -> Rule:
        return "in_turn"

    def assign(self, cases: Cases) -> Assignment:
        assert cases.date is not None
        found = self.first.assign(cases)
        tier, chances = found.tier.astype(np.int16), found.chances
        for day, policy in self.later:
            found, rows = policy.assign(cases), cases.date >= np.datetime64(day)
            # In every policy, tier 0 is left alone.
            own = found.tier[rows].astype(np.int16)
            tier[rows] = np.where(own > 0, own + len(chances) - 1, 0)
            chances = np.concatenate([chances, found.chances[1:]])
        return Assignment(tier, chances)

    def _each(self) -> list[Policy]:
        return [self.first, *(policy for _, policy in self.later)]

    def name(self, words: Vocabulary) -> str:
        return ", then ".join(each.name(words) for each in self._each())

    def instruction(self, words: Vocabulary) -> str:
        return ", then ".join(each.instruction(words) for each in self._each())

    def noun(self, words: Vocabulary) -> str:
        return ", then ".join(each.noun(words) for each in self._each())

    def to_dict(self) -> dict[str, Any]:
        later = [{"since": day.isoformat(), **policy.to_dict()} for day, policy in self.later]
        return super().to_dict() | {"policies": [{"since": None, **self.first.to_dict()}, *later]}


@dataclass(frozen=True)
class AsDecided(Policy):
    """Flags the cases that were really acted on, as the column ``decision`` records."""

    decision: str

    @property
    def rule(self) -> Rule:
        return "decision"

    def assign(self, cases: Cases) -> Assignment:
        assert cases.decision is not None
        return Assignment.of_flags(cases.decision.view(np.int8), 0.0, 1.0)

    def name(self, words: Vocabulary) -> str:
        return f"as “{self.decision}” records"

    def instruction(self, words: Vocabulary) -> str:
        return f"{words.action} the {words.cases} that “{self.decision}” marks"

    def noun(self, words: Vocabulary) -> str:
        return "what was done"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"decision": self.decision}
