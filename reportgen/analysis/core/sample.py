"""Labelled cases, with weights, counts and base rate applied in one place."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reportgen.analysis.core import bulk
from reportgen.analysis.core.codes import join, size_code
from reportgen.analysis.core.counts import join_steps
from reportgen.analysis.core.policy import (
    Assignment,
    Cut,
    Policy,
    Threshold,
    TodaysProcess,
    cut_at,
    oriented,
)
from reportgen.analysis.core.score_table import ClassScores, ScoreTable
from reportgen.cases import Bools, Cases, Floats, Ints
from reportgen.settings.data import Direction, Directions, direction_in

# More groups than this are pooled at random, which keeps every group whole.
MOST_GROUPS = 200


class Sample:
    """The labelled cases that every figure is counted on.

    A stated base rate multiplies each class's weights by ``scale[class]``, so that the positives have that
    share of an unchanged total weight.
    """

    def __init__(
        self,
        cases: Cases,
        direction: Directions = "high",
        base_rate: float | None = None,
        probability: bool | None = None,
        *,
        has_default: bool = True,
    ) -> None:
        # A confidence has none: 0.5 is where a chance turns into a yes, and nobody automates from there.
        self.has_default = has_default
        self.cases = cases = cases.labelled()
        self.direction = direction
        self.base_rate_stated = base_rate is not None
        self.amounts = tuple(cases.amounts)
        self._probability = probability
        self._tables: dict[str, ScoreTable] = {}
        self._baselines: dict[Direction, ScoreTable] = {}
        self._assignments: dict[Policy, Assignment] = {}
        self._counted: dict[Policy, Floats] = {}
        self._pooled: dict[int, Ints] = {}
        self.positive = cases.outcome.view(bool)
        # The numbers of negatives and of positives, without weights.
        self.seen = self._by_class(cases.count)
        self.scale = np.ones(2)
        if base_rate is not None and (weights := self._by_class(self._row_weight)).all():
            self.scale = np.array([1 - base_rate, base_rate]) * weights.sum() / weights

    def _by_class(self, values: Floats | None) -> Floats:
        if values is None:
            positives = np.count_nonzero(self.positive)
            return np.array([len(self.cases) - positives, positives], dtype=float)

        def sums(part: slice) -> tuple[float, float]:
            own, positive = values[part], self.positive[part]
            return (own * ~positive).sum(), (own * positive).sum()

        return np.asarray(bulk.total(sums, len(values)))

    @cached_property
    def _row_weight(self) -> Floats | None:
        return self.cases.row_weights()

    @cached_property
    def measures(self) -> list[Floats]:
        """Each row's weight and weighted amounts, before ``scale``. Empty where every row just counts 1."""
        weight = self._row_weight
        if weight is None and not self.amounts:
            return []
        if weight is None:
            return [np.broadcast_to(1.0, len(self.cases)), *self.cases.amounts.values()]
        return [weight, *(weight * amount for amount in self.cases.amounts.values())]

    def row_weights(self, rows: Ints | slice = slice(None)) -> Floats:
        """Each row's weight in every figure."""
        positive = self.cases.outcome[rows]
        scale = self.scale.take(positive) if self.base_rate_stated else np.ones(len(positive))
        return scale if self._row_weight is None else scale * self._row_weight[rows]

    @property
    def weights(self) -> Floats | None:
        """``row_weights``, or None where every row weighs 1."""
        return self.row_weights() if self.base_rate_stated else self._row_weight

    @cached_property
    def total(self) -> Floats:
        by_class = [self._by_class(measure) for measure in self.measures] or [self.seen]
        return np.stack(by_class, axis=-1) * self.scale[:, None]

    @cached_property
    def groups(self) -> int | None:
        return None if self.cases.group is None else int(np.count_nonzero(np.bincount(self.cases.group)))

    def pooled_groups(self, seed: int) -> Ints | None:
        """Each row's group, as one of at most ``MOST_GROUPS``."""
        if self.cases.group is None:
            return None
        if seed not in self._pooled:
            present, size = join([self.cases.group])
            pools = np.random.default_rng(seed).permutation(size) % MOST_GROUPS
            self._pooled[seed] = bulk.take(pools.astype(np.int16), present)
        return self._pooled[seed]

    @cached_property
    def amount_code(self) -> Ints | None:
        """Equal for rows whose amounts are all alike."""
        amounts = self.cases.amounts.values()
        return join([size_code(each) for each in amounts])[0] if amounts else None

    @cached_property
    def weight_code(self) -> Ints | None:
        return None if self.cases.weight is None else size_code(self.cases.weight)

    def direction_of(self, column: str) -> Direction:
        return direction_in(self.direction, column)

    def scores(self, column: str) -> Floats:
        return np.asarray(oriented(self.cases.scores[column], self.direction_of(column)))

    def table(self, column: str) -> ScoreTable:
        if column not in self._tables:
            self._tables[column] = self.rank(self.scores(column))
        return self._tables[column]

    def baseline_table(self, direction: Direction) -> ScoreTable:
        if direction not in self._baselines:
            self._baselines[direction] = self.rank(oriented(self.cases.baseline, direction))
        return self._baselines[direction]

    def baseline_policy(self, direction: Direction, share: float | None) -> Policy | None:
        """Today's process: its flags, or the top ``share`` of its ranking. None where there is neither."""
        if self.cases.baseline is None:
            return None
        table = self.baseline_table(direction)
        if table.has_two_values:
            cut, portion = table.highest, 1.0
        elif share is None:
            return None
        else:
            cut = float(table.score_at(share))
            # Rounded, since sums of weights differ in their last bits with the order of the rows.
            portion = round(float(table.tied_portion(share, cut)), 9)
        return TodaysProcess(direction=direction, cut=oriented(cut, direction), portion=portion)

    def rank(self, scores: Floats, *, in_full: bool = True) -> ScoreTable:
        """The table of any ranking of these rows in which high means positive.

        Unless it is ``in_full``, it leaves out the amounts and the groups.
        """
        weights, weight = self._row_weight, self.cases.weight
        amounts, groups = (self.measures[1:], self.cases.group) if in_full else ([], None)

        def class_scores(positive: int) -> ClassScores:
            rows = self.cases.outcome == positive
            own = None if weights is None else weights[rows]
            return ClassScores(
                scores[rows],
                own,
                [each[rows] for each in amounts],
                None if weight is None or own is None else own * (own if weight is weights else weight[rows]),
                None if groups is None else groups[rows],
                float(self.scale[positive]),
            )

        return ScoreTable(*bulk.side_by_side(class_scores, (0, 1), len(scores)))

    def is_probability(self, column: str) -> bool:
        """As the user says; else whether every score lies from 0 to 1."""
        if self._probability is not None:
            return self._probability
        return self.in_unit_range(column)

    def in_unit_range(self, column: str) -> bool:
        table = self.table(column)
        return all(
            0 <= oriented(end, self.direction_of(column)) <= 1 for end in (table.lowest, table.highest)
        )

    def stated_chance(self, column: str, scores: Floats) -> Floats:
        """Oriented probabilities as chances of a positive. A score ``p`` where low is positive is ``-p``."""
        return scores if self.direction_of(column) == "high" else 1 + scores

    def policy_at(self, column: str, cutoff: float) -> Cut:
        """The policy that flags from an oriented cutoff up."""
        return cut_at(column, self.direction_of(column), cutoff)

    def default_policy(self, column: str) -> Threshold | None:
        if not (self.has_default and self.is_probability(column)):
            return None
        return Threshold(column, self.direction_of(column), 0.5)

    def assign(self, policy: Policy) -> Assignment:
        """``policy.assign`` for these rows. It is kept, since a per-case rule is slow to work out."""
        if policy not in self._assignments:
            self._assignments[policy] = policy.assign(self.cases)
        return self._assignments[policy]

    def reached(self, policy: Policy) -> Bools:
        """Which rows are flagged or, in a pick by lot, may be."""
        return self.assign(policy).tier > 0

    def unweighted(self, policy: Policy) -> Floats:
        """How many of the negatives and of the positives that were really seen a policy flags."""
        if self.cases.weight is None:
            return np.asarray(self.flagged(policy)[0][:, 0] / self.scale)
        assignment = self._assignments.get(policy) or policy.assign(self.cases)
        return self._tally(assignment, [self.cases.count])[0, :, 0]

    def sums_by_step(self, assignment: Assignment) -> Floats:
        """The sums over the rows that take each step, side by side. With two actions, those flagged."""
        return join_steps(self._tally(assignment, self.measures or [None]) * self.scale[:, None])

    def _tally(self, assignment: Assignment, columns: Sequence[Floats | None]) -> Floats:
        """By step, class and column."""
        chances, outcome = assignment.step_chances, self.cases.outcome

        def sums(part: slice) -> Floats:
            rows = assignment.rows_with_steps(part)
            place, size = 2 * assignment.tier[rows].astype(np.intp) + outcome[rows], 2 * chances.shape[1]
            found = [np.bincount(place, None if each is None else each[rows], size) for each in columns]
            return np.stack(found, axis=-1, dtype=float).reshape(-1, 2, len(columns))

        return np.tensordot(chances, bulk.total(sums, len(outcome)), 1)

    def flagged(self, policy: Policy) -> tuple[Floats, Floats]:
        """The sums over the cases that a policy flags, and over all cases. Each is (2, measures).

        With three or more actions, the first holds the sums of every step: see ``join_steps``.
        """
        if policy.actions and policy.cuts:
            steps = [self.flagged(cut) for cut in policy.cuts]
            return join_steps([sums for sums, _ in steps]), steps[0][1]
        if isinstance(policy, Cut):
            table = self.table(policy.column or next(iter(self.cases.scores)))
            return policy.portion * table.sums(policy.cutoff), table.total
        if isinstance(policy, TodaysProcess):
            table, cutoff = self.baseline_table(policy.direction), oriented(policy.cut, policy.direction)
            past = table.sums(cutoff, "right")
            return past + policy.portion * (table.sums(cutoff) - past), table.total
        if policy not in self._counted:
            self._counted[policy] = self.sums_by_step(self.assign(policy))
        return self._counted[policy], self.total
