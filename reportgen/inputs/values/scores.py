"""Columns that are easily misread as a probability or as the true outcome.

These are a predicted class, the confidence in that class, and scores just outside 0 to 1.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.cases import NEGATIVE, POSITIVE, Bools, Cases, Floats
from reportgen.errors import InputError, listing
from reportgen.inputs.arrow import distinct
from reportgen.inputs.table import Column, FirstRows, words
from reportgen.inputs.values.labels import LabelReading, is_standard, label_key
from reportgen.inputs.values.numbers import refuse_any
from reportgen.inputs.values.spelling import is_missing, rough_value
from reportgen.settings import Settings

_CALL = re.compile(r"\b(pred|preds|predict|predicted|predictions?|y ?hat|scored|flag|flagged|decision)\b")
_CLASS = re.compile(r"\b(labels?|class|classification)\b")
_TRUTH = re.compile(r"\b(true|truth|actual|observed|test)\b")
# Fewer cases than this can all score 0.5 or more by chance.
_FEWEST_CASES = 30
# The likeliest of k classes has a chance of at least 1/k. Up to ten classes are recognised.
LEAST_CONFIDENCE = 0.1
# A good model can separate this few cases from the rest by luck.
_FEWEST_A_SIDE, _MOST_TIED = 5, 0.05


def named_as_prediction(name: str) -> bool:
    return _CALL.search(words(name)) is not None


def named_as_truth(name: str) -> bool:
    """Whether the name can only mean the true outcome. Some tools use "label" for a prediction."""
    return _TRUTH.search(words(name)) is not None and not named_as_prediction(name)


def is_cut(scores: Floats, side: Bools) -> bool:
    """Whether some threshold on the scores separates the rows in ``side`` from the others."""
    rows, inside = len(side), int(np.count_nonzero(side))
    if min(inside, rows - inside) < _FEWEST_A_SIDE:
        return False
    # In most data the first rows already overlap.
    for part in (slice(1000), slice(None)):
        one, other = scores[part][side[part]], scores[part][~side[part]]
        edge = min(one.max(initial=-np.inf), other.max(initial=-np.inf))
        start = max(one.min(initial=np.inf), other.min(initial=np.inf))
        if edge > start:
            return False
    # Rounding can put both sides on the threshold itself.
    return bool(edge < start or np.count_nonzero(scores == edge) <= _MOST_TIED * rows)


def follows_score(cells: Sequence[str], scores: Sequence[str]) -> bool:
    """Whether a threshold on the scores reproduces a column of two classes, in a table's first rows."""
    pairs = [
        (label_key(cell), value)
        for cell, score in zip(cells, scores, strict=False)
        if not is_missing(cell) and not is_missing(score) and (value := rough_value(score)) is not None
    ]
    if len({key for key, _ in pairs}) != 2:
        return False
    keys, values = zip(*pairs, strict=True)
    return is_cut(np.array(values), np.array([key == keys[0] for key in keys]))


def check_guessed_label(cases: Cases, label: str) -> None:
    """Check on all cases that a guessed label is not a thresholded score. The first rows may not show it."""
    known = cases.labelled()
    for name, scores in known.scores.items():
        if not named_as_truth(label) and is_cut(scores, known.outcome == POSITIVE):
            raise InputError(
                f"Which column of {cases.origin.name} holds the true outcomes? Set 'label' (--label). "
                + looks_predicted(label, name)
            )


def looks_predicted(label: str, score: str) -> str:
    return f"A cut of {score!r} reproduces {label!r}, so that looks like the model's own prediction."


def class_key(text: str) -> str:
    """Hugging Face calls classes that were given no names LABEL_0 and LABEL_1."""
    return re.sub(r"^label_(\d+)$", r"\1", label_key(text))


def chance_of_positive(
    score: Column, confidence: Floats, predicted: Column, reading: LabelReading, settings: Settings
) -> Floats:
    """The confidence where the prediction is positive, 1 minus it elsewhere, and NaN with no prediction."""
    refuse_any(
        score,
        (confidence < 0) | (confidence > 1),
        "but with 'predicted' a score is a confidence from 0 to 1. Divide percentages by 100.",
    )
    codes, values = distinct(predicted.values)
    texts = values.to_pylist()
    positive = class_key(reading.positive)
    negatives = {class_key(text) for text, outcome in reading.outcomes.items() if outcome == NEGATIVE}
    negatives |= {class_key(settings.negative)} if settings.negative is not None else set()
    keys = {code: class_key(texts[code]) for code in np.flatnonzero(np.bincount(codes)).tolist()}
    keys = {code: key for code, key in keys.items() if key in {positive, *negatives} or not is_missing(key)}
    rest = set(keys.values()) - {positive}
    holds = f"Column {predicted.name!r} holds {listing(sorted({texts[code].strip() for code in keys}))}"
    if (len(rest) > 1 and positive in keys.values()) or len(negatives) > 1:
        raise InputError(
            f"{holds}. With more than two classes, the confidence in another class does not give the chance "
            f"of {reading.positive!r}. Set 'score' to that chance, and leave out 'predicted'."
        )
    standard = all(is_standard({positive, *side}) for side in (rest, negatives))
    if len(rest) > 1 or (negatives and rest - negatives and not standard):
        raise InputError(
            f"{holds}, but the outcomes are {reading.positive!r} and {reading.negative!r}. Set 'predicted' "
            "to the column of the predicted class, written as the outcomes are."
        )
    side = np.full(len(texts), np.nan)
    side[list(keys)] = [key == positive for key in keys.values()]
    # Rounded, so that 1 - 0.9 is 0.1 and reaches a threshold of 0.1.
    remainder = (1 - confidence.astype(np.float64)).round(7 if confidence.dtype == np.float32 else 15)
    said = side[codes]
    return np.where(said == 1, confidence, np.where(said == 0, remainder, np.nan)).astype(confidence.dtype)


def check_not_confidence(
    cases: Cases, settings: Settings, spare: Sequence[str], sample: Callable[[], FirstRows], *, whole: bool
) -> None:
    """Refuse scores that look like the confidence in the predicted class, unless the user says what they are.

    ``spare`` are the columns not in use. Unless the cases are the ``whole`` population, they may be only
    those that were flagged, and then high scores alone show nothing.
    """
    if settings.predicted is not None or settings.probability is not None:
        return
    if (len(cases) if cases.count is None else cases.count.sum()) < _FEWEST_CASES:
        return
    named = [name for name in spare if named_as_prediction(name) or _CLASS.search(words(name))]
    for name, scores in cases.scores.items():
        low, high = float(scores.min()), float(scores.max())
        if low < LEAST_CONFIDENCE or high > 1 or not ((scores > low) & (scores < high)).any():
            continue
        calls = _calls(sample(), named, name, low, cases) if named else []
        if calls or (whole and low >= 0.5 and len(cases.scores) == 1):
            column = f": --predicted {calls[0]!r}" if calls else " (--predicted)"
            raise InputError(
                f"No score in {name!r} is below {math.floor(low * 100) / 100:g}, so it looks like the "
                f"confidence in the predicted class, and not the chance of {cases.origin.positive!r}. Set "
                f"'predicted' to the column of that class{column}. If the scores are that chance after "
                "all, set 'probability' (--probability)."
            )


def _calls(sample: FirstRows, names: Sequence[str], score: str, lowest: float, cases: Cases) -> list[str]:
    """The columns that could hold the class in which ``score`` is the confidence."""
    outcomes = {class_key(cases.origin.positive), class_key(cases.origin.negative)}
    found = []
    for name in names:
        classes = {class_key(cell) for cell in set(sample.get(name, ())) if not is_missing(cell)}
        fits = len(classes) > 1 and classes & outcomes and round(lowest * len(classes), 2) >= 1
        if fits and not follows_score(sample[name], sample.get(score, ())):
            found.append(name)
    return found


# A score this far outside 0 to 1, as a share of the scores' range, is taken for a rounding error.
ROUNDING = 1e-3
# Scores still look like probabilities if at most 5% lie outside 0 to 1, by at most 0.25. That gets a note.
_FEW, _NEAR = 0.05, 0.25


def within_unit_range(cases: Cases, settings: Settings) -> Cases:
    """Clip scores that rounding has put just outside 0 to 1. Those further out stay, and get a note."""
    if settings.probability is False or not len(cases):
        return cases
    scores, notes = dict(cases.scores), []
    for name, values in cases.scores.items():
        low, high = float(values.min()), float(values.max())
        excess = max(-low, high - 1)
        if excess <= 0:
            continue
        found = f"The scores in {name!r} run from {low:.8g} to {high:.8g}"
        if excess <= ROUNDING * (1 if settings.probability else min(high - low, 1)):
            scores[name] = values.clip(0, 1)
            notes.append(f"{found}. Took them as probabilities, and those just outside 0 to 1 as 0 or 1.")
        elif excess <= _NEAR and np.average((values < 0) | (values > 1), weights=cases.count) <= _FEW:
            notes.append(f"{found}, so they are not read as probabilities, and 0.5 is no default for them.")
    return replace(cases, scores=scores, origin=cases.origin.noting(*notes)) if notes else cases
