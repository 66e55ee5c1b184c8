"""A table of outcomes that lists only the positives."""

import pytest

import reportgen
from tests.weeks import SETTINGS, summary, weeks

SCORES = "id,score\n1,0.9\n2,0.2\n3,0.6\n4,0.1\n"


@pytest.fixture
def listing(write):
    return lambda content: {"outcomes": write(content, "list.csv"), "id": "id", "only_positives": True}


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("id\n1\n3\n", {}),
        ("id,reason\n3,stolen\n1,lost\n3,lost\n", {}),
        ("id,fraud\n1,yes\n3,Yes\n", {"label": "fraud"}),
        ("id,kind\n1,chargeback\n3,chargeback\n", {"label": "kind"}),
        ("id\n1\n3\n", {"label": "fraud", "positive": "bad", "negative": "good"}),
    ],
)
def test_the_others_are_negative(load, listing, content, settings):
    assert load(SCORES, **listing(content), **settings).outcome.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize("content", ["id,loss\n3,7.5\n1,20\n", "id;loss\n3;7,5\n1;20\n"])
def test_an_amount_of_the_list_is_zero_for_the_others(load, listing, content):
    cases = load(SCORES, **listing(content), payoff="fp=-1,fn=-loss")
    assert cases.amounts["loss"].tolist() == [20, 0, 7.5, 0]


def test_an_empty_list_is_no_positive_yet(load, listing):
    assert (
        load(SCORES, "partial", **listing("id,loss\n"), payoff="fp=-1,fn=-loss").outcome.tolist() == [0] * 4
    )


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("id,fraud\n1,1\n2,0\n", {"label": "fraud"}, "holds '1', '0'|holds '1' and '0'"),
        ("id,fraud\n2,0\n", {"label": "fraud"}, "holds '0'"),
        ("id\nA1\n", {}, "every case would be negative"),
        ("id,loss\n1,5\n1,6\n", {"payoff": "fp=-1,fn=-loss"}, "repeats"),
    ],
)
def test_a_list_that_is_something_else_is_refused(load, listing, content, settings, message):
    with pytest.raises(reportgen.InputError, match=message):
        load(SCORES, **listing(content), **settings)


def test_all_documents_count_as_on_the_whole_table(tmp_path):
    frame = weeks(4, 400).reset_index(names="claim")
    frame[frame.fraud == 1][["claim"]].to_csv(tmp_path / "list.csv", index=False)
    frame.drop(columns="fraud").to_csv(scores := tmp_path / "scores.csv", index=False)
    listed = {"outcomes": tmp_path / "list.csv", "id": "claim", "only_positives": True}
    for write in (reportgen.analyze, reportgen.approval):
        report = write(scores, **SETTINGS, **listed)
        assert report.to_dict()["gain"] == pytest.approx(write(frame, **SETTINGS).to_dict()["gain"])
        assert "not in the list of outcomes count as negative" in report.to_html()
    report.save(tmp_path / "approval.json")
    assert reportgen.verify(tmp_path / "approval.json", scores, outcomes=listed["outcomes"]).reproduced
    found, whole = (
        each.to_dict()["gain"] for each in (summary(scores, **listed, maturity_days=0), summary(frame))
    )
    assert found == pytest.approx(whole)
    with pytest.raises(reportgen.InputError, match="Set 'maturity_days'"):
        summary(scores, **listed)
