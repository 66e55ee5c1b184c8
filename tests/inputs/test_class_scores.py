"""Score columns with an entry for every class."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

LABELS, CHANCES = [0, 1, 1, 0], [0.123456789012345, 0.75, 1.0, 0.0]
VECTORS = [[1 - chance, chance] for chance in CHANCES]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def pairs(chance, key="prob", names=("0", "1")):
    """The likelier class comes first, so its place says nothing."""
    entries = [{"label": names[0], key: 1 - chance}, {"label": names[1], key: chance}]
    return sorted(entries, key=lambda entry: -entry[key])


def with_column(cells):
    return [{"label": label, "p": cell} for label, cell in zip(LABELS, cells, strict=True)]


FORMS = {
    "text": pd.DataFrame({"label": LABELS, "p": VECTORS}).to_csv(index=False),
    "json": lines(with_column(VECTORS)),
    "arrow": pa.table({"label": LABELS, "p": VECTORS}),
    "polars array": pl.DataFrame({"label": LABELS, "p": np.array(VECTORS)}),
    "pandas arrays": pd.DataFrame({"label": LABELS, "p": list(np.array(VECTORS))}),
    "spark": pa.Table.from_pylist(
        with_column({"type": 1, "size": None, "indices": None, "values": each} for each in VECTORS)
    ),
    "one output": pa.table({"label": LABELS, "p": [[chance] for chance in CHANCES]}),
    "bigquery": lines(with_column(map(pairs, CHANCES))),
    "bigquery parquet": pa.Table.from_pylist(with_column(map(pairs, CHANCES))),
    "hugging face": lines(with_column(pairs(each, "score", ("LABEL_0", "LABEL_1")) for each in CHANCES)),
    "datarobot csv": pd.DataFrame(with_column(pairs(each, "value", (0.0, 1.0)) for each in CHANCES)).to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_positive_class_s_entry_is_the_score_and_the_choice_is_noted(load, form):
    cases = load(FORMS[form], label="label", score="p")
    assert cases.scores["p"].tolist() == CHANCES
    assert any(note.endswith("in 'p' as the chance of '1'.") for note in cases.origin.notes)


@pytest.mark.parametrize("form", ["text", "arrow", "bigquery"])
def test_the_entry_follows_the_positive_label(load, form):
    cases = load(FORMS[form], label="label", score="p", positive="0")
    assert cases.scores["p"].tolist() == [1 - chance for chance in CHANCES]


def test_arrays_as_numpy_prints_them(load):
    text = pd.DataFrame({"label": LABELS, "p": list(np.array(VECTORS))}).to_csv()
    assert "[0. 1.]" in text
    assert load(text, label="label", score="p").scores["p"].tolist() == pytest.approx(CHANCES, abs=1e-8)


def test_classes_listed_beside_their_scores_may_change_order(load):
    def vertex(chance):
        entries = pairs(chance)
        return {"classes": [each["label"] for each in entries], "scores": [each["prob"] for each in entries]}

    cases = load(lines(with_column(map(vertex, CHANCES))), label="label", score="p.scores")
    assert cases.scores["p.scores"].tolist() == CHANCES


def test_a_row_without_a_vector_has_no_score(load):
    table = pa.table({"label": [0, 1] * 50, "p": [None, *[[0.7, 0.3], [0.2, 0.8]] * 49, [0.5, 0.5]]})
    assert len(load(table, label="label", score="p")) == 99


@pytest.mark.parametrize(("labels", "positive"), [(["stay", "leave"], "leave"), ([1, 2], "1"), ([1, 2], "2")])
def test_a_vector_s_order_is_not_guessed(refusal, labels, positive):
    table = pa.table({"label": labels * 2, "p": VECTORS})
    assert "do not say which entry" in refusal(table, label="label", score="p", positive=positive)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([pairs(chance)[:1] for chance in CHANCES], "needs one entry for the positive class"),
        ([*VECTORS[:3], [0.2, 0.3, 0.5]], "other rows have 3 entries"),
        ([*VECTORS[:3], "[0.2, 0.8"], "not a list"),
        ([[{"label": 1, "a": 0.1, "b": 0.2}]] * 4, "does not pair"),
    ],
)
def test_lists_that_do_not_give_the_chance_are_refused_with_their_row(refusal, cells, reason):
    message = refusal(lines(with_column(cells)), label="label", score="p")
    assert reason in message and "record" in message
