"""Scores and outcomes from two tables, joined on an id."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.cases import Ints
from reportgen.errors import InputError
from reportgen.inputs.arrow import from_numpy, to_numpy
from reportgen.inputs.columns import choose_label
from reportgen.inputs.ids import read_ids, repeats
from reportgen.inputs.names import fold, match_column
from reportgen.inputs.source import Column, Kind, Source


class Joined(Source):
    """The rows of ``scores``, with the columns of ``outcomes`` beside them."""

    def __init__(self, scores: Source, outcomes: Source, id_column: str, label: str | None) -> None:
        self._sides = (scores, outcomes)
        self._ids = [match_column(id_column, side.names, "id", side.name) for side in self._sides]
        self._choice = []
        if label is None:
            sample = {name: cells for name, cells in outcomes.sample().items() if name != self._ids[1]}
            label = choose_label(sample, outcomes.name)
            self._choice = [f"Took the outcomes from column {label!r} of {outcomes.name}."]
        self.label = match_column(label, outcomes.names, "label", outcomes.name)
        # A name that both tables have means the scores' column, unless it is the label.
        own = [name for name in scores.names if fold(name) != fold(label)]
        shared = {fold(name) for name in own} & {fold(name) for name in outcomes.names}
        self._added = [name for name in outcomes.names if fold(name) not in shared]
        super().__init__(scores.name, own + self._added)
        self.outcomes_without_score = 0

    def sample(self) -> dict[str, list[str]]:
        scores, outcomes = (side.sample() for side in self._sides)
        return {name: (outcomes if name in self._added else scores)[name] for name in self.names}

    def read(self, kinds: Mapping[str, Kind]) -> dict[str, Column]:
        scores, outcomes = self._sides
        added = {name: kind for name, kind in kinds.items() if name in self._added}
        left = scores.read(
            {**{name: kinds[name] for name in kinds if name not in added}, self._ids[0]: "text"}
        )
        right = outcomes.read({**added, self._ids[1]: "text"})
        rows = self._match(left[self._ids[0]], right[self._ids[1]])
        matched = int(np.count_nonzero(rows >= 0))
        self.outcomes_without_score = len(right[self._ids[1]].values) - matched
        self.notes = [
            *scores.notes,
            *outcomes.notes,
            *self._choice,
            f"Joined {outcomes.name} on {self._ids[0]!r}: {matched:,} matched, {len(rows) - matched:,} "
            f"only in {scores.name}, {self.outcomes_without_score:,} only in {outcomes.name}.",
        ]
        return {name: right[name].take(rows) if name in added else left[name] for name in kinds}

    def _match(self, left: Column, right: Column) -> Ints:
        """For each row on the left, its row on the right, or -1."""
        ids = [_unique_ids(column) for column in (left, right)]
        rows = to_numpy(pc.index_in(ids[0], value_set=ids[1], skip_nulls=True), np.int32, -1)
        alone = np.flatnonzero(rows < 0)
        if len(alone):
            bare = [pc.utf8_lower(pc.utf8_ltrim(each, "0")) for each in ids]
            spare = np.ones(len(ids[1]), bool)
            spare[rows[rows >= 0]] = False
            others = pc.if_else(from_numpy(spare), bare[1], pa.nulls(1, bare[1].type)[0])
            near = pc.index_in(bare[0].take(from_numpy(alone)), value_set=others, skip_nulls=True)
            # Case-sensitive keys may have a few such twins by chance.
            if len(near) - near.null_count > 0.01 * min(len(alone), int(spare.sum())):
                first = int(to_numpy(near.is_valid(), bool).argmax())
                raise InputError(
                    f"The ids {left.show(alone[first])} and {right.show(near[first].as_py())} differ only in "
                    "leading zeros or case. Write the ids of both tables one way."
                )
        return rows


def _unique_ids(column: Column) -> Any:
    ids = read_ids(column)
    again, first = repeats(ids)
    if len(again):
        raise InputError(
            f"The id {column.show(again[0])} repeats that of {column.place(int(first[0]))}. "
            "A join needs one row for each id: remove the repeats, or set 'id' to another column."
        )
    return ids
