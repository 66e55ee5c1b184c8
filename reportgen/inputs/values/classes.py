"""A true and a predicted class, of any number of classes, as one outcome: whether the prediction is wrong."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.cases import UNKNOWN, Bools, Classes, Ints
from reportgen.errors import InputError, listing
from reportgen.inputs.arrow import distinct
from reportgen.inputs.table import Column
from reportgen.inputs.values.labels import MOST_LABELS, NOT_KNOWN, LabelReading, without_zeros
from reportgen.inputs.values.scores import class_key
from reportgen.inputs.values.spelling import MISSING
from reportgen.settings.presets import RIGHT, WRONG

# These can name a class, and do where the model predicts them. The other words of MISSING never do.
_MAY_BE_CLASSES = (NOT_KNOWN - set(MISSING)) | {"none", "missing"}
# With fewer cases than this, a class can be absent from one column by luck.
_FEWEST_CASES = 10
# Each class that is checked for another spelling takes a pass over the rows.
_MOST_CHECKED = 20


@dataclass(frozen=True)
class Predictions:
    outcome: NDArray[np.int8]
    has_prediction: Bools
    # None where the true classes were not read.
    classes: Classes | None
    reading: LabelReading


class _ClassColumn:
    """A column's codes, and for each code its class in a normal form."""

    def __init__(self, column: Column, present: Bools) -> None:
        self.name = column.name
        self.codes, values = distinct(column.values)
        if len(values) > MOST_LABELS:
            raise InputError(
                f"Column {column.name!r} holds {len(values):,} different values, and up to {MOST_LABELS:,} "
                "classes can be read. Check 'label' and 'predicted'."
            )
        texts = values.to_pylist()
        self.keys = [
            class_key(text.rstrip(".,;:!") if text.lower() not in MISSING else text) for text in texts
        ]
        times = np.bincount(self.codes[present], minlength=len(texts))
        self.cases: dict[str, int] = {}
        # Each class as it is most often written.
        self.shown: dict[str, str] = {}
        for code in sorted(np.flatnonzero(times).tolist(), key=lambda code: (-times[code], texts[code])):
            self.cases[self.keys[code]] = self.cases.get(self.keys[code], 0) + int(times[code])
            self.shown.setdefault(self.keys[code], without_zeros(texts[code]))

    def numbered(self, numbers: Mapping[str, int]) -> Ints:
        return np.array([numbers.get(key, UNKNOWN) for key in self.keys], np.int16)[self.codes]


def read_predictions(label: Column | None, predicted: Column, present: Bools) -> Predictions:
    said = _ClassColumn(predicted, present)
    offered = {key for key in said.shown if key not in NOT_KNOWN or key in _MAY_BE_CLASSES}
    if label is None:
        known = said.numbered(dict.fromkeys(offered, 0)) != UNKNOWN
        unknown = np.full(len(present), UNKNOWN, np.int8)
        return Predictions(unknown, known, None, LabelReading({}, WRONG, RIGHT, ()))
    truth = _ClassColumn(label, present)
    real = {key for key in truth.shown if key not in NOT_KNOWN or key in offered}
    notes = _check_spellings(truth, said, real, offered)
    if blanks := sorted(truth.shown[key] for key in truth.shown.keys() - real - {""}):
        notes.append(f"Took {listing(blanks)} as an unknown outcome.")
    keys, shown = sorted(real | offered), said.shown | truth.shown
    numbers = {key: number for number, key in enumerate(keys)}
    classes = Classes(truth.numbered(numbers), said.numbered(numbers), tuple(shown[key] for key in keys))
    outcome = (classes.actual != classes.predicted).astype(np.int8)
    outcome[classes.actual == UNKNOWN] = UNKNOWN
    reading = LabelReading({}, WRONG, RIGHT, tuple(notes))
    return Predictions(outcome, classes.predicted != UNKNOWN, classes, reading)


def _check_spellings(truth: _ClassColumn, said: _ClassColumn, real: set[str], offered: set[str]) -> list[str]:
    """Refuse columns that write their classes differently, since every such case would count as wrong."""
    fix = "Write the classes alike in both columns."
    if real and offered and not real & offered:
        raise InputError(
            f"Column {said.name!r} holds {listing(sorted(said.shown[key] for key in offered))}, but "
            f"{truth.name!r} holds {listing(sorted(truth.shown[key] for key in real))}. {fix}"
        )
    never_true = sorted(key for key in offered - real if real and said.cases[key] >= _FEWEST_CASES)
    never_said = sorted(real - offered)
    for key in never_true[:_MOST_CHECKED] if never_said else ():
        behind = truth.numbered({each: at for at, each in enumerate(never_said)})[
            said.numbered({key: 0}) == 0
        ]
        times = np.bincount(behind[behind != UNKNOWN], minlength=1)
        if 2 * times.max() > len(behind):
            raise InputError(
                f"Column {said.name!r} holds {said.shown[key]!r}, which is never the true class. Most of "
                f"those cases are {truth.shown[never_said[times.argmax()]]!r} in {truth.name!r}, which is "
                f"never predicted. {fix}"
            )
    if not never_true:
        return []
    names = listing(said.shown[key] for key in never_true)
    return [f"No case is truly {names}, so each such prediction counts as wrong."]
