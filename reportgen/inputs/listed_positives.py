"""A table of outcomes that lists only the positives, as chargebacks do. All other cases are negative."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.cases import Ints
from reportgen.errors import InputError, listing
from reportgen.inputs.arrow import distinct, from_numpy, from_texts, plain
from reportgen.inputs.combine import Joined
from reportgen.inputs.table import Column, ColumnKind, RawTable, spellings
from reportgen.inputs.values.keys import id_codes, repeats
from reportgen.inputs.values.labels import label_key
from reportgen.settings import Settings

_LABEL = "listed"


class ListedPositives(Joined):
    """The rows of ``scores``, with a label that says whether ``outcomes`` lists them."""

    def __init__(self, scores: RawTable, outcomes: RawTable, settings: Settings) -> None:
        super().__init__(scores, outcomes, str(settings.id), settings.label)
        self._positive = settings.positive
        self._negative = settings.negative
        amounts = settings.payoff.columns if settings.payoff else ()
        self._amounts = {name for amount in amounts for name in spellings(amount, self._added)}

    def _find_label(self, outcomes: RawTable, label: str | None) -> str:
        return next(iter(spellings(label, outcomes.names)), label) if label else _LABEL

    def sample(self) -> dict[str, list[str]]:
        scores, outcomes = (side.sample() for side in self._sides)
        return {name: (outcomes if name in self._added else scores).get(name, []) for name in self.names}

    def read(self, kinds: Mapping[str, ColumnKind]) -> dict[str, Column]:
        scores, outcomes = self._sides
        in_files = {name: kind for name, kind in kinds.items() if name != self.label or name in self._added}
        left, right = self._read_sides(in_files)
        positive = self._positive_in(right.pop(self.label, None))
        ids = right[self._ids[1]]
        if len(right) == 1:
            # A payment can be charged back twice, and is still one positive.
            ids = ids.take(np.delete(np.arange(len(ids.values)), repeats(*id_codes(ids))[0]))
        rows = self._match(left[self._ids[0]], ids)
        matched = int(np.count_nonzero(rows >= 0))
        self.outcomes_without_score = len(ids.values) - matched
        if self.outcomes_without_score and len(rows) and not matched:
            raise InputError(
                f"No id in {outcomes.name}, such as {ids.show(0)}, is in {scores.name}, so every case would "
                "be negative. Check 'id', and that both tables cover the same time."
            )
        self.notes = [
            *scores.notes,
            *outcomes.notes,
            f"Took the {matched:,} rows that {outcomes.name} lists as positive, and the other "
            f"{len(rows) - matched:,} as negative.",
        ]
        negative = self._negative or ("1" if label_key(positive) == "0" else "0")
        labels = pa.DictionaryArray.from_arrays(
            from_numpy((rows >= 0).astype(np.int32)), from_texts([negative, positive])
        )
        columns = left | {name: self._beside(right[name], rows) for name in right if name in self._added}
        columns[self.label] = Column(self.label, labels, left[self._ids[0]].place)
        return {name: columns[name] for name in kinds}

    def _positive_in(self, labels: Column | None) -> str:
        """The label that the listed cases get. The list's own column of labels must agree with it."""
        positive = self._positive or "1"
        found = {label_key(text): text for text in distinct(labels.values)[1].to_pylist()} if labels else {}
        found.pop("", None)
        if len(found) > 1 or ((self._positive or "0" in found) and found.keys() - {label_key(positive)}):
            raise InputError(
                f"'only_positives' is set, but column {self.label!r} of {self._sides[1].name} holds "
                f"{listing(found.values())}. If every listed case is positive, leave 'label' out. "
                "Otherwise remove 'only_positives'."
            )
        return positive

    def _beside(self, column: Column, rows: Ints) -> Column:
        """A column of the list, for each case. An amount is 0 for a case that is not listed."""
        if column.name not in self._amounts:
            return column.take(rows)
        values = plain(column.values)
        if pa.types.is_null(values.type):
            values = values.cast(pa.float64())
        chunks = [*getattr(values, "chunks", [values]), from_texts(["0"]).cast(values.type)]
        padded = replace(column, values=pa.chunked_array(chunks, values.type))
        return padded.take(np.where(rows < 0, len(values), rows))
