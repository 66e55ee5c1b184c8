"""Globs, and outcomes in a table of their own."""

import gzip

import pyarrow as pa
import pyarrow.parquet
import pytest

from reportgen.inputs.paths import input_files
from reportgen.settings import Settings
from tests.weeks import summary, weeks

SCORES = "id,score\n1,0.9\n2,0.2\n3,0.6\n"


def test_a_glob_is_one_table(load, write):
    first = write("label,score\n1,0.9\n", "days [new]/1.csv")
    others = [write("SCORE;Label\n0,2;0\n", "days [new]/2.csv"), write("", "days [new]/3.csv")]
    cases = load(first.with_name("*.csv"))
    assert (cases.outcome.tolist(), cases.scores["score"].tolist()) == ([1, 0], [0.9, 0.2])
    settings = Settings.read({"data": first.with_name("*.csv"), "outcomes": write("", "o.csv"), "id": "id"})
    assert input_files(None, settings) == [first, *others, first.parents[1] / "o.csv"]


@pytest.mark.parametrize("other", [pa.float64(), pa.string(), pa.int8()])
def test_a_float32_score_stays_at_its_threshold_among_other_types(load, tmp_path, other):
    for name, scores in (("a", pa.array([0.7, None], pa.float32())), ("b", pa.array([1, 0]).cast(other))):
        pyarrow.parquet.write_table(
            pa.table({"label": [1, 0], "score": scores}), tmp_path / f"{name}.parquet"
        )
    assert load(tmp_path / "*.parquet", allow_missing=True).scores["score"].tolist() == [0.7, 1, 0]


@pytest.mark.parametrize(
    ("second", "cause"),
    [("label,score\n0,0.1\n0,x\n", "row 3 of 2.csv"), ("label,p\n0,0.1\n", "2.csv has no column")],
)
def test_a_fault_names_its_file(refusal, write, second, cause):
    write(second, "2.csv")
    assert cause in refusal(write("label,score\n1,0.9\n", "1.csv").with_name("?.csv"), score="score")


def test_missing_files(refusal, write):
    path = write(SCORES)
    assert "Did you mean 'scores.csv'" in refusal(path.with_name("score.csv"))
    assert "No file matches" in refusal(path.with_name("*.tsv"))
    assert "is a folder" in refusal(path.parent)


def test_a_join_goes_by_id(load, write):
    outcomes = write("ID;fraud;loss\n3.0;yes;30\n1;yes;10\n2;no;20\n", "outcomes.csv")
    cases = load(SCORES, outcomes=outcomes, id="id", payoff="fn=-loss")
    assert (cases.outcome.tolist(), cases.amounts["loss"].tolist()) == ([1, 0, 1], [10, 20, 30])


def test_what_does_not_match_is_reported(load, refusal, write):
    options = {"outcomes": write("id,label\n2,0\n1,1\n9,1\n", "outcomes.csv"), "id": "id"}
    assert "allow_missing" in refusal(SCORES, **options)
    origin = load(SCORES, allow_missing=True, **options).origin
    assert origin.excluded == {"had no outcome": 1, "had an outcome but no row of scores": 1}
    assert "2 matched, 1 only in scores.csv, 1 only in outcomes.csv" in " ".join(origin.notes)
    assert load(SCORES, mode="partial", **options).outcome.tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    ("outcomes", "cause"),
    [
        ("id,label\n1,1\n2,0\n1,0\n", "'1' in row 4 of o.csv repeats that of row 2"),
        ("id,label\n001,1\n002,0\n", "leading zeros"),
        ("id,label\n7,1\n8,0\n", "No row"),
        ("case,label\n1,1\n", "o.csv has no column 'id'"),
    ],
)
def test_refused_joins(refusal, write, outcomes, cause):
    assert cause in refusal(SCORES, outcomes=write(outcomes, "o.csv"), id="id")


@pytest.mark.parametrize("extra", [{}, {"id": "id"}, {"engine": "duckdb"}])
def test_a_file_delivered_twice_counts_once(write, extra):
    frame = weeks(3, 200).reset_index(names="id")
    first, second = (part.to_csv(index=False).encode() for part in (frame[:300], frame[300:]))
    folder = write(first, "a.csv").parent
    write(second, "b.csv")
    once = summary(folder / "*.csv*", **extra)
    write(second, "b_again.csv")
    write(gzip.compress(second), "c.csv.gz")
    twice = summary(folder / "*.csv*", **extra)
    assert sum(each["cases"] for each in twice.to_dict()["periods"]) == len(frame)
    assert twice.to_dict()["gain"] == pytest.approx(once.to_dict()["gain"])
    assert "Counted b.csv once: the same file was also delivered as 'b_again.csv'" in twice.notices[0]
    assert "Counted b.csv once" in twice.to_mail_html()


def test_files_of_one_size_and_days_without_cases_are_no_repeats(load, write):
    for name, rows in {"a": "1,0.9\n", "b": "0,0.2\n", "c": "", "d": ""}.items():
        path = write(f"label,score\n{rows}", f"{name}.csv")
    cases = load(path.with_name("*.csv"))
    assert (len(cases), cases.origin.repeats) == (2, ())
