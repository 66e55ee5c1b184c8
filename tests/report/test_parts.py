import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen import InputError
from reportgen.report.batch.parts import load_parts
from reportgen.report.file_names import file_names, source_names
from reportgen.settings import Settings
from tests.scored_files import write_scores


@pytest.fixture
def parts(tmp_path):
    columns = {"region": ["N", "N", "S", ""], "w": [1, 1, 6, 2], "kind": ["x", "y", "z"], "claim": range(600)}
    data = write_scores(tmp_path / "scores.csv", rows=600, **columns)

    def load(column="region", **settings):
        loaded = load_parts(
            None, Settings.read({"data": data, "label": "label", "score": "score"} | settings), column
        )
        return {part.value: part for part in loaded}

    return load


def test_each_value_gets_its_rows_and_its_title(parts):
    found = parts(title="Claims", segment=["region", "kind"])
    assert {value: len(part.cases) for value, part in found.items()} == {"N": 300, "S": 150, "(missing)": 150}
    assert found["S"].settings.title == "Claims, region: S"
    assert found["S"].settings.segment == tuple(found["S"].cases.segments) == ("kind",)


def test_the_volume_is_shared_out_by_weight(parts):
    volumes = {value: part.settings.volume for value, part in parts(volume=1000, weight="w").items()}
    assert volumes == pytest.approx({"N": 200, "S": 600, "(missing)": 200})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"capacity": 400, "volume": 4000}, "'capacity' is a count.*such as 10%"),
        ({"audit": ["5%", 40], "volume": 4000}, "'audit' is a count"),
        ({"base_rate": "2%"}, "'base_rate' is for all cases"),
        ({"payoff": "fp=-1,fn=-9", "ranges": "base_rate=1%:9%"}, "'ranges.base_rate' is for all cases"),
        ({"column": "claim"}, "600 values"),
        ({"column": "regoin"}, "Did you mean 'region'"),
    ],
)
def test_what_has_no_meaning_for_a_part_is_refused_by_name(parts, settings, message):
    with pytest.raises(InputError, match=message):
        parts(**settings)


def test_gaps_are_counted_and_checked_in_each_part(tmp_path):
    frame = pd.read_csv(write_scores(tmp_path / "s.csv", rows=1000, region=["large"] * 19 + ["small"]))
    frame.loc[[0, *range(19, 400, 20)], "label"] = None
    large, small = load_parts(frame, Settings.read({"volume": 100}), "region")
    assert large.cases.origin.excluded == {"had no outcome": 1} and large.settings.volume == 95
    assert "40.0% of the rows" in str(small.cases)


def test_points_do_not_become_probabilities_in_a_part():
    frame = {"label": [0, 1, 0, 1], "score": [0, 1, 2, 9], "region": ["a", "a", "b", "b"]}
    parts = load_parts(frame, Settings.read({"label": "label", "score": "score"}), "region")
    assert [part.settings.probability for part in parts] == [False, False]


def test_file_names_stay_readable():
    texts = ["a/b", "A b", "a-b-2", "../Köln", "", "NUL", "दिल्ली"]
    assert file_names(texts) == ["a-b", "A-b-3", "a-b-2", "Köln", "blank", "NUL_", "दिल्ली"]


@given(st.lists(st.text(max_size=200) | st.sampled_from(["a", "A", "a-2", "..", "a 2"])))
def test_file_names_are_safe_and_distinct(texts):
    names = file_names(texts)
    assert len({name.casefold() for name in names}) == len(texts)
    assert all(0 < len(name.encode()) < 120 and not set(name) & set('/\\.:*?"<>|\0 {}') for name in names)


def test_a_source_is_named_by_its_file_and_never_by_a_password():
    sources = ["eu/report.toml", "us/report.toml", "in/loans.csv.gz", "postgresql://me:secret@db/claims"]
    assert source_names(sources) == ["eu report", "us report", "loans", "claims"]
