"""A score column with an entry for every class, such as ``[0.6, 0.4]`` or a list of labels and scores."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.cases import UNKNOWN
from reportgen.errors import InputError, listing
from reportgen.inputs.arrow import distinct, from_cells, from_numpy, is_text, plain, to_numpy
from reportgen.inputs.table import Column, RawTable
from reportgen.inputs.values.labels import MOST_LABELS, LabelReading, outcomes_by_code, read_labels
from reportgen.inputs.values.scores import class_key
from reportgen.inputs.values.spelling import is_missing
from reportgen.settings import Settings

_LABEL_KEYS = ("label", "class")
# Vertex AI lists the classes beside their scores, in an order that may change from row to row.
_CLASSES_BESIDE = {"scores": "classes", "confidences": "displayNames"}
_OWN_COLUMN = "Export the positive class's probability as a column of its own."


def with_positive_entries(
    columns: Mapping[str, Column], table: RawTable, settings: Settings
) -> tuple[dict[str, Column], list[str]]:
    """The columns, with each score that lists all classes cut down to the positive one, and notes on that."""
    lists = [name for name in settings.score if _holds_lists(columns[name].values)]
    found, notes = dict(columns), list[str]()
    if not lists:
        return found, notes
    if settings.predicted is not None:
        raise InputError(
            f"Column {lists[0]!r} has a score for each class, so 'predicted' is not needed. Remove it, or "
            "set 'score' to the confidence in the predicted class."
        )
    reading = _reading(columns.get(settings.label or ""), settings)
    for name in lists:
        column = columns[name]
        values, entry = _by_label(column, _classes_beside(name, table), reading) or _by_place(column, reading)
        found[name] = replace(column, values=values, decimal=None)
        notes.append(f"Took {entry} in {name!r} as the chance of {reading.positive!r}.")
    return found, notes


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _holds_lists(values: Any) -> bool:
    if _is_list(values.type) or pa.types.is_struct(values.type):
        return True
    first = plain(values.slice(0, 1000))
    cells = [cell.strip() for cell in first.to_pylist() if cell] if is_text(first.type) else []
    return next((cell for cell in cells if not is_missing(cell)), "").startswith("[")


def _reading(label: Column | None, settings: Settings) -> LabelReading:
    if label is None:
        return read_labels({}, settings)
    codes, texts = distinct(label.values)
    if len(texts) > MOST_LABELS:
        raise InputError(
            f"Column {label.name!r} has too many different values to be the outcome. Set 'label'."
        )
    times = np.bincount(codes, minlength=len(texts))
    return outcomes_by_code(texts.to_pylist(), times, settings, partial=True)[1]


def _classes_beside(name: str, table: RawTable) -> Column | None:
    prefix, dot, last = name.rpartition(".")
    beside = prefix + dot + _CLASSES_BESIDE.get(last, "")
    return table.read({beside: "text"})[beside] if beside in table.names else None


def _lists(column: Column, rows: int | None = None) -> list[list[Any] | None]:
    """Each cell as a Python list."""

    def parsed(row: int, cell: Any) -> list[Any] | None:
        if isinstance(cell, dict) and cell.get("type") == 1:
            # A dense vector, as Spark stores it in Parquet.
            cell = cell.get("values")
        if cell is None or (isinstance(cell, str) and is_missing(cell)):
            return None
        if isinstance(cell, str):
            # numpy prints its arrays with no commas, and 1.0 as "1."; Python quotes text with apostrophes.
            printed = f"[{','.join(re.sub(r'[.](?![0-9])', '.0', cell).strip('[] ').split())}]"
            for text in (cell, cell.replace("'", '"'), *([] if "," in cell else [printed])):
                try:
                    cell = json.loads(text)
                    break
                except (ValueError, RecursionError):
                    continue
        if not isinstance(cell, list):
            raise column.fault(row, f"which is not a list with a score for each class. {_OWN_COLUMN}")
        return cell

    return [parsed(row, cell) for row, cell in enumerate(column.values.slice(0, rows).to_pylist())]


def _by_label(column: Column, classes: Column | None, reading: LabelReading) -> tuple[Any, str] | None:
    """The positive class's scores, if the entries say which class they belong to."""
    first = next(filter(None, _lists(column, 1000)), [None])[0]
    if classes is None and not isinstance(first, dict):
        return None
    beside, positive = _lists(classes) if classes else None, class_key(reading.positive)
    keys: dict[str, str] = {}
    scores: list[float | None] = []
    for row, entries in enumerate(_lists(column)):
        try:
            pairs = (
                zip(beside[row] or (), entries or (), strict=True) if beside else map(_pair, entries or ())
            )
            named = {str(label): float(score) for label, score in pairs}
        except (ValueError, TypeError, AttributeError):
            raise column.fault(row, f"which does not pair each class with one score. {_OWN_COLUMN}") from None
        keys |= {label: class_key(label) for label in named.keys() - keys.keys()}
        found = [score for label, score in named.items() if keys[label] == positive]
        if named and len(found) != 1:
            raise column.fault(
                row,
                f"which scores {listing(named)}, but needs one entry for the positive class "
                f"{reading.positive!r}. Export every class's score, named as the outcomes are.",
            )
        scores.append(found[0] if found else None)
    return from_cells(scores, numeric=True), f"the entry labelled {reading.positive!r}"


def _pair(entry: dict[str, Any]) -> tuple[Any, Any]:
    (key,) = (key for key in entry if key.lower() in _LABEL_KEYS)
    (score,) = (value for other, value in entry.items() if other != key)
    return entry[key], score


def _by_place(column: Column, reading: LabelReading) -> tuple[Any, str]:
    """The positive class's scores from vectors, whose order is known only if the classes are 0, 1, 2..."""
    values = column.values
    is_arrow = _is_list(values.type) and pa.types.is_floating(values.type.value_type)
    lists = [] if is_arrow else _lists(column)
    lengths = (
        to_numpy(pc.list_value_length(values), np.int64, -1)
        if is_arrow
        else np.array([-1 if each is None else len(each) for each in lists])
    )
    width = int(lengths.max(initial=0))
    if len(short := np.flatnonzero((lengths != width) & (lengths >= 0))):
        raise column.fault(short[0], f"but other rows have {width} entries. {_OWN_COLUMN}")
    known = [text for text, outcome in reading.outcomes.items() if outcome != UNKNOWN]
    places = {str(place): place for place in range(width)}
    labels = {class_key(text) for text in (*known, reading.positive)}
    # A network with one output gives the chance of class 1.
    place = 0 if width == 1 and class_key(reading.positive) == "1" else None
    if place is None and width > 1 and labels <= places.keys():
        place = places[class_key(reading.positive)]
    if place is None:
        raise InputError(
            f"Column {column.name!r} holds lists of {width} scores, which do not say which entry belongs to "
            f"{reading.positive!r}. {_OWN_COLUMN}"
        )
    entry = f"entry {place + 1} of {width}"
    if is_arrow:
        return pc.list_element(values, from_numpy(np.array([place]))[0]), entry
    return from_cells([None if each is None else each[place] for each in lists], numeric=True), entry
