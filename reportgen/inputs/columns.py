"""Decide which column is the label, the score and so on, from the settings and the table's first rows."""

import re
from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

from reportgen.cases import Cases
from reportgen.errors import InputError, listing, suggestion
from reportgen.inputs.amounts import check_names
from reportgen.inputs.table import FirstRows, RawTable, as_written, match_column, spellings, words
from reportgen.inputs.values.labels import is_standard, label_key
from reportgen.inputs.values.scores import (
    check_guessed_label,
    check_not_confidence,
    follows_score,
    looks_predicted,
    named_as_prediction,
    named_as_truth,
)
from reportgen.inputs.values.spelling import is_missing, looks_numeric, rough_value
from reportgen.settings import Settings
from reportgen.settings.data import Direction

TRUTH_NAMES = frozenset(
    ("label", "labels", "true label", "y", "y true", "y test", "truth", "ground truth", "actual", "target",
     "outcome")
)  # fmt: skip
_SCORE = re.compile(r"\b(scores?|pred|predicted|predictions?|y ?hat|p|pd|confidence|logit)\b|prob")
ONE_COLUMN = ("label", "predicted", "baseline", "weight", "count", "group", "date", "id", "decision")
SEVERAL_COLUMNS = ("score", "segment")


def named_columns(settings: Settings) -> list[tuple[str, str]]:
    """Each setting that names a column to read, with that column."""
    named = [(role, getattr(settings, role)) for role in ONE_COLUMN if getattr(settings, role) is not None]
    named += [(role, name) for role in SEVERAL_COLUMNS for name in getattr(settings, role)]
    return named + [("payoff", name) for name in settings.amount_columns]


def choose_columns(table: RawTable, settings: Settings, labelled: bool = True) -> tuple[Settings, list[str]]:
    """Match the settings to the table's columns, and choose the label and the score if they are not set.

    Returns settings that spell each column as the table does, and a note on each choice. The table's first
    rows are read only when there is a choice to make.
    """
    table.check_not_empty()
    if not labelled:
        settings = settings.model_copy(update={"label": None})
    if settings.automates and settings.predicted is None:
        raise InputError(
            "The automation preset needs three columns: the true class ('label'), the model's answer "
            "('predicted') and its confidence in that answer ('score'). Set 'predicted' (--predicted). From "
            "a chance for each class, the answer is the likeliest class and the confidence is its chance."
        )
    settings = _respell(settings, table.names, table.name)
    notes = []
    if not settings.score or (labelled and settings.label is None):
        taken = {name for role, name in named_columns(settings) if role != "segment"}
        first = table.sample()
        free = {name: cells for name, cells in first.items() if name not in taken and as_written(name)}
        label, calls = [settings.label], {}
        if labelled and not settings.label:
            calls = _predicted_columns(
                free, {name: first[name] for name in settings.score or _score_candidates(free)}
            )
            label = [name for name in _sole_label(free) if name not in calls]
        scores = settings.score or _sole_score({k: cells for k, cells in free.items() if k not in label})
        if not (label and scores):
            rest = {name: cells for name, cells in free.items() if name not in calls}
            lines = _questions(rest, table.name, ask_label=not label, ask_score=not scores)
            lines += [looks_predicted(*pair) for pair in calls.items() if not label]
            raise InputError("\n".join(lines))
        if label[0] != settings.label:
            notes.append(f"Took the outcomes from column {label[0]!r}.")
        if not settings.score:
            notes.append(f"Took the scores from column {scores[0]!r}.")
        settings = settings.model_copy(update={"label": label[0], "score": tuple(scores)})
    if labelled and settings.label in (*settings.score, settings.baseline):
        raise InputError(
            f"Column {settings.label!r} cannot be both the outcome and a score. Name two columns."
        )
    settings = with_directions(settings)
    _check_predicted(settings)
    return settings, notes


def _check_predicted(settings: Settings) -> None:
    if settings.predicted is None:
        return
    if settings.predicted in (settings.label, *settings.score):
        raise InputError(
            f"Column {settings.predicted!r} cannot be both 'predicted' and the outcome or the score. "
            "Name three columns."
        )
    if len(settings.score) > 1:
        raise InputError(
            "'predicted' goes with one 'score', the confidence in it. To compare models, give each one's "
            "chance of a positive."
        )
    if not settings.automates and (settings.direction != "high" or settings.probability is False):
        raise InputError(
            "With 'predicted', the score becomes the chance of a positive. Leave out 'direction' and "
            "'probability'."
        )


def check_reading(cases: Cases, chosen: Settings, given: Settings, table: RawTable, *, whole: bool) -> None:
    """Check on all cases that the label is not a predicted class, and the score not the confidence in one."""
    if given.label is None and chosen.label is not None:
        check_guessed_label(cases, chosen.label)
    used = {name for _, name in named_columns(chosen)}
    check_not_confidence(
        cases, chosen, [name for name in table.names if name not in used], table.sample, whole=whole
    )


def with_directions(settings: Settings) -> Settings:
    """Key ``direction`` by the score columns' own spellings, or make it one word if they all agree."""
    if isinstance(settings.direction, str):
        return settings
    by_column: dict[str, Direction] = dict.fromkeys(settings.score, "high")
    for name, direction in settings.direction.items():
        found = spellings(name, settings.score)
        if len(found) != 1:
            hint = suggestion(name, settings.score)
            raise InputError(f"'direction' names {name[:60]!r}, which is not in 'score'. {hint}")
        by_column[found[0]] = direction
    shared = set(by_column.values())
    return settings.model_copy(update={"direction": shared.pop() if len(shared) == 1 else by_column})


def choose_label(sample: FirstRows, table: str) -> str:
    """The column of outcomes in a table that has no scores."""
    if found := _sole_label(sample):
        return found[0]
    raise InputError(_questions(sample, table, ask_label=True, ask_score=False)[0])


def _respell(settings: Settings, names: Sequence[str], table: str) -> Settings:
    check_names(settings, names, table)
    real = {name: match_column(name, names, role, table) for role, name in named_columns(settings)}
    update: dict[str, Any] = {role: real.get(getattr(settings, role)) for role in ONE_COLUMN}
    for role in SEVERAL_COLUMNS:
        update[role] = tuple(dict.fromkeys(real[name] for name in getattr(settings, role)))
    if settings.payoff:
        update["payoff"] = payoff = settings.payoff.renamed(real)
        update["action_cost"] = payoff.stated.get("action_cost")
    return settings.model_copy(update=update)


def _label_candidates(sample: FirstRows) -> list[str]:
    """Columns that could hold outcomes, those that are named so first."""

    def could_be(name: str) -> bool:
        keys: set[str] = set()
        for cell in filterfalse(is_missing, set(sample[name])):
            keys.add(label_key(cell))
            if len(keys) > 4:
                break
        if words(name) in TRUTH_NAMES or len(keys) == 0:
            return True
        fractions = any("." in key for key in keys)
        return (
            not fractions
            if len(keys) <= 2
            else len(keys) <= 4 and (is_standard(keys & {"0", "1"}) or not any(map(looks_numeric, keys)))
        )

    return sorted(filter(could_be, sample), key=lambda name: words(name) not in TRUTH_NAMES)


def _predicted_columns(sample: FirstRows, scores: FirstRows) -> dict[str, str]:
    """Map each label candidate that is only a thresholded score to that score's column."""
    return {
        name: score
        for name in _label_candidates(sample)
        for score, cells in scores.items()
        if name != score and not named_as_truth(name) and follows_score(sample[name], cells)
    }


def _sole_label(sample: FirstRows) -> list[str]:
    candidates = [name for name in _label_candidates(sample) if words(name) != "score"]
    named = [name for name in candidates if words(name) in TRUTH_NAMES]
    # Some tools call the predicted class "Label" and its confidence "Score", beside the real outcome.
    confident = any(words(name) == "score" and _within(cells, 0.5, 1) for name, cells in sample.items())
    if len(named) == 1 and (len(candidates) == 1 or not confident):
        return named
    return candidates if len(candidates) == 1 and not named_as_prediction(candidates[0]) else []


def _within(cells: Sequence[str], low: float, high: float) -> bool:
    values = (value for cell in cells if not is_missing(cell) and (value := rough_value(cell)) is not None)
    inside = (low <= value <= high for value in values)
    return next(inside, False) and all(inside)


def _score_candidates(sample: FirstRows) -> dict[str, tuple[bool, bool]]:
    """For each numeric column that is not 0/1: whether it is named like a score, and lies in 0 to 1."""
    found = {}
    for name, cells in sample.items():
        filled = {cell for cell in cells if not is_missing(cell)}
        if words(name) == "score" or (
            2 * sum(map(looks_numeric, filled)) > len(filled)
            and not is_standard({label_key(cell) for cell in filled})
        ):
            found[name] = (_SCORE.search(words(name)) is not None, _within(cells, 0, 1))
    return found


def _sole_score(sample: FirstRows) -> list[str]:
    candidates = _score_candidates(sample)
    named = [name for name, (is_named, _) in candidates.items() if is_named]
    if len(named) == 1 and words(named[0]) == "score":
        return named
    likely = [name for name, signs in candidates.items() if any(signs)]
    others = [name for name in candidates if name not in likely and not words(name).endswith("id")]
    return likely if len(likely) == 1 and (all(candidates[likely[0]]) or not others) else []


def _questions(sample: FirstRows, table: str, ask_label: bool, ask_score: bool) -> list[str]:
    signs = _score_candidates(sample)
    scores = sorted(signs, key=lambda name: -sum(signs[name]))
    asked = [
        (ask_label, "true outcomes", "label", _label_candidates(sample)),
        (ask_score, "model's scores", "score", scores),
    ]
    return [
        f"Which column of {table} holds the {what}? Set {setting!r} (--{setting}). "
        + (
            f"Candidates: {listing(found)}."
            if found
            else f"None stands out among {listing(sample) or 'the rest'}."
        )
        for ask, what, setting, found in asked
        if ask
    ]
