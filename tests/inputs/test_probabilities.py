import numpy as np
import pytest


@pytest.fixture
def read(load):
    def read(scores, **settings):
        table = {"y": np.resize([0, 1], len(scores)), "s": scores}
        cases = load(table, label="y", score="s", **settings)
        return cases.scores["s"].tolist(), " ".join(cases.origin.notes)

    return read


def test_rounding_past_either_end_is_undone_and_said(read):
    scores, note = read([-1e-7, 0.4, 1.00001])
    assert scores == [0, 0.4, 1]
    assert "from -1e-07 to 1.00001. Took them as probabilities" in note


@pytest.mark.parametrize(
    ("scores", "settings"),
    [([0.1, 1.00001], {"probability": False}), ([-0.0004, 0.0001, 0.0005], {}), ([-2.0, 0.5, 3.0], {})],
)
def test_other_scores_stay_as_they_are(read, scores, settings):
    assert read(scores, **settings) == (scores, "")


def test_a_few_scores_well_past_one_are_named(read):
    scores, note = read([*np.linspace(0, 1, 50), 1.04])
    assert scores[-1] == 1.04
    assert "not read as probabilities" in note
