"""The column of what was really done with each case."""

import numpy as np

from reportgen.cases import Bools
from reportgen.inputs.arrow import distinct
from reportgen.inputs.table import Column
from reportgen.inputs.values.labels import label_key


def read_decisions(column: Column, rows: Bools) -> Bools:
    """Whether each of these rows was acted on. A blank means no only where nothing else does."""
    codes, texts = distinct(column.values)
    keys = np.array([label_key(text or "") for text in texts.to_pylist()], dtype=object)
    left_alone = "0" if (keys == "0")[codes[rows]].any() else ""
    odd = np.flatnonzero(((keys != "1") & (keys != left_alone))[codes] & rows)
    if odd.size:
        raise column.fault(
            odd[0],
            "but 'decision' needs 1, true or yes for a case that was acted on, and 0, false or no otherwise.",
        )
    return np.asarray((keys == "1")[codes[rows]], dtype=bool)
