"""The column of what was really done with each case."""

import numpy as np

from reportgen.cases import Bools
from reportgen.errors import InputError
from reportgen.inputs.arrow import distinct
from reportgen.inputs.table import Column
from reportgen.inputs.values.labels import label_key

_INITIALS = {"y": "1", "t": "1", "n": "0", "f": "0"}
_NEEDS = (
    "but 'decision' needs 1, true, yes or Y for a case that was acted on, and 0, false, no or N otherwise."
)


def read_decisions(column: Column, rows: Bools) -> Bools:
    """Whether each of these rows was acted on. A -1 or a blank means no only where nothing else does."""
    codes, texts = distinct(column.values)
    spelt = (label_key(text or "") for text in texts.to_pylist())
    keys = np.array([_INITIALS.get(each, each) for each in spelt], dtype=object)
    held = set(keys[np.bincount(codes[rows], minlength=len(keys)) > 0])
    if held == {""}:
        raise InputError(
            f"Column {column.name!r} is blank in every row, so 'decision' cannot tell whether no case was "
            "acted on or nothing was recorded. Write 0 for a case that was left alone, or remove 'decision'."
        )
    left_alone = next((each for each in ("0", "-1") if each in held), "")
    odd = np.flatnonzero(((keys != "1") & (keys != left_alone))[codes] & rows)
    if odd.size:
        raise column.fault(odd[0], _NEEDS)
    return np.asarray((keys == "1")[codes[rows]], dtype=bool)
