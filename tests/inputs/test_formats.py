"""Workbooks, Parquet, JSON, frames and arrays."""

import datetime
import json
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from reportgen.inputs.load import load_cases
from reportgen.settings import Settings

FRAME = pd.DataFrame(
    {
        "label": [True, False, True],
        "score": [0.123456789012345, 1e-12, 0.7],
        "region": pd.Categorical(["b", None, "a"], ["z", "b", "a"]),
        "day": pd.to_datetime(["2026-01-31", "2026-02-01", "2026-03-04"]),
    }
)
WRITERS = {
    "xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    "parquet": FRAME.to_parquet,
    "jsonl": lambda path: FRAME.to_json(
        path, orient="records", lines=True, date_format="iso", double_precision=15
    ),
    "json": lambda path: FRAME.to_json(
        path, orient="records", indent=2, date_format="iso", double_precision=15
    ),
    "columns.json": lambda path: FRAME.to_json(path, date_format="iso", double_precision=15),
}
FRAMES = {
    "pandas": FRAME,
    "objects": FRAME.astype(object),
    "indexed": FRAME.set_index("day"),
    "nullable": FRAME.convert_dtypes(),
    "polars": pl.from_pandas(FRAME),
    "lazy": pl.from_pandas(FRAME).lazy(),
    "arrow": pa.table(FRAME),
    "sliced": pa.concat_tables([pa.table(FRAME)] * 2).slice(3),
}


def check(cases):
    assert cases.outcome.tolist() == [1, 0, 1]
    assert cases.scores["score"].tolist() == FRAME["score"].tolist()
    assert cases.segments["region"].names == ("(missing)", "a", "b")
    assert cases.segments["region"].codes.tolist() == [2, 0, 1]
    assert (cases.date == FRAME["day"].to_numpy()).all()


@pytest.mark.parametrize("suffix", WRITERS)
def test_files_are_told_by_content(load, tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"scores.{suffix}")
    check(load(path.rename(tmp_path / "scores.csv"), segment="region", date="day"))


@pytest.mark.parametrize("kind", FRAMES)
def test_frames(load, kind):
    check(load(FRAMES[kind], segment="region", date="day"))


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


TABLE = [["label", "score"], [1, 0.9], [0, 0.2]]


def test_the_only_sheet_with_a_table_is_chosen(load, workbook):
    assert "'Data'" in load(workbook(Notes=[["Read me"], ["Scores from May"]], Data=TABLE)).origin.notes[0]


def test_two_tables_are_a_question(load, refusal, workbook):
    path = workbook(Train=TABLE, Test=[*TABLE, [1, 0.5]])
    assert "'Train', 'Test'" in refusal(path)
    assert "Did you mean 'Test'" in refusal(path, sheet="Tesst")
    assert len(load(path, sheet="test")) == 3


def test_stored_numbers_keep_their_value_beside_typed_ones(load, workbook):
    rows = [["Claims"], [], ["label", "score"], [1, 1.234], [], ["0", "2,5"], [0, "1.234"], ["Total", 1237.7]]
    assert load(workbook(Data=rows)).scores["score"].tolist() == [1.234, 2.5, 1234]


@pytest.mark.parametrize("cell", ["#DIV/0!", datetime.date(2026, 1, 2)])
def test_a_bad_cell_is_named_by_its_row_in_the_sheet(refusal, workbook, cell):
    assert "in row 6 of book.xlsx" in refusal(workbook(Data=[[], *TABLE, [], [1, cell]]))


def test_json_with_nested_late_and_mixed_values(load):
    records = [{"model": {"p": 0.25}}] * 1500 + [{"model": {"p": "75%"}, "fraud": "yes"}]
    cases = load("\n".join(map(json.dumps, records)), mode="partial", label="fraud", score="model.p")
    assert (cases.outcome[-2:].tolist(), cases.scores["model.p"][-2:].tolist()) == ([-1, 1], [0.25, 0.75])


def test_broken_json_names_its_line(refusal):
    assert "Line 3 " in refusal('{"label": 1, "score": 0.9}\n\n{"label": 0, "sco\n')


def test_float32_stays_and_decimals_round_correctly(load):
    table = pa.table({"label": [1], "a": pa.array([0.7], pa.float32()), "b": [Decimal("0.30000001")]})
    scores = load(table, score=["a", "b"]).scores
    assert (scores["a"].dtype, scores["a"][0], scores["b"][0]) == (np.float32, np.float32(0.7), 0.30000001)


def test_arrays_are_named_and_may_stand_beside_a_frame():
    arrays = {
        "score": {"old": [0.1, 0.2, 0.3], "new": np.ones((3, 1))},
        "cost": (1, 2, 3),
        "segment": FRAME["region"],
    }
    cases, settings = load_cases(FRAME[["label"]], Settings.read({"payoff": "fn=-cost"}), arrays=arrays)
    assert (settings.label, settings.score, settings.segment) == ("label", ("old", "new"), ("region",))
    assert cases.amounts["cost"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "score", [np.ma.array([0.9, 5, 0.1], mask=[0, 1, 0]), [0.9, None, 0.1], ["0.9", np.nan, 0.1]]
)
def test_gaps_in_arrays(load, score):
    cases = load(None, arrays={"label": [1, 1, 0], "score": score}, allow_missing=True)
    assert cases.scores["score"].tolist() == [0.9, 0.1]


@pytest.mark.parametrize(
    ("data", "arrays", "cause"),
    [
        (None, {"label": [1, 0], "score": [[0.1, 0.9], [0.8, 0.2]]}, "proba[:, 1]"),
        (None, {"label": [1, 0, 1], "score": [0.9, 0.1]}, "differ in length"),
        (FRAME, {"score": [0.9, 0.1]}, "differ in length"),
        (None, {"label": pd.Series([1, 0]), "score": pd.Series([0.1, 0.9], [1, 0])}, "different indexes"),
        (FRAME, {"score": FRAME["score"].sort_values()}, "different indexes"),
        (None, {"label": {0, 1}, "score": [0.9, 0.1]}, "is a set"),
        (None, {"label": [1, 0], "score": [0.9, 0.1], "wieght": [1, 2]}, "Did you mean 'weight'"),
        (np.ones((3, 2)), None, "Give a path"),
        (None, None, "no data"),
    ],
)
def test_arrays_that_could_be_misread(refusal, data, arrays, cause):
    assert cause in refusal(data, arrays=arrays)


def test_bands_from_pandas_keep_their_names(load):
    cases = load(FRAME.assign(band=pd.cut([1, 7, 2], [0, 5, 10])), segment="band")
    assert cases.segments["band"].names == ("(0, 5]", "(5, 10]")


def test_values_that_first_occur_in_a_later_chunk(load):
    table = pa.table(
        {"label": [1, 0, 0], "score": [0.9, 0.1, 0.2], "k": pa.chunked_array([["b"], ["c", "a"]])}
    )
    assert load(table, group="k").group.tolist() == [1, 2, 0]


@pytest.mark.parametrize("clock", [None, datetime.datetime(2026, 1, 2, 15, 30)], ids=str)
def test_pandas_columns_of_python_objects(load, clock):
    days = [datetime.date(2026, 1, 2), clock or datetime.date(2026, 1, 3), None, datetime.date(2026, 1, 2)]
    columns = {"day": days, "region": ["north", None, "south", "\ud800" if clock else "?"]}
    frame = pd.DataFrame(columns, dtype=object).assign(label=[0, 1, 0, 1], score=[0.1, 0.9, 0.2, 0.8])
    cases = load(frame, date="day", segment="region", allow_missing=True)
    assert np.array_equal(cases.date, np.array([*days[:2], days[3]], "datetime64[us]"))
    regions = cases.segments["region"]
    assert [regions.names[each] for each in regions.codes] == ["north", "(missing)", "?"]
