import numpy as np
import pytest

from reportgen.cases import UNKNOWN


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    score = random.random(2000)
    return {"label": (random.random(2000) < score).astype(float), "score": score}


def test_a_few_gaps_are_left_out_and_counted(load, table):
    table["label"][:60], table["score"][50:100] = np.nan, np.nan
    cases = load(table)
    assert cases.origin.excluded == {"had no score": 50, "had no outcome": 50}
    assert cases.scores["score"].tolist() == table["score"][100:].tolist()


def test_over_five_percent_needs_consent(load, refusal, table):
    table["label"][:101] = np.nan
    assert "allow_missing" in refusal(table)
    assert len(load(table, allow_missing=True)) == 1899


def test_counts_decide_the_share(refusal, table):
    table["label"][0], table["n"] = np.nan, np.r_[500, np.ones(1999)]
    assert "500 had no outcome" in refusal(table, count="n")


@pytest.mark.parametrize("direction", ["high", "low"])
def test_outcomes_only_for_reviewed_cases_are_refused(refusal, table, direction):
    table["label"][table["score"] < 0.7] = np.nan
    table["score"] *= 1 if direction == "high" else -1
    assert "Audit a random sample" in refusal(table, allow_missing=True, direction=direction)


def test_a_third_label_for_unreviewed_cases_is_refused(refusal, table):
    table["label"][table["score"] < 0.7] = 9
    assert "Audit a random sample" in refusal(table, positive=1, negative=0, others="exclude")


def test_only_a_weighted_audit_lifts_that_refusal(load, refusal, table):
    low, audited = table["score"] < 0.7, np.arange(2000) % 20 == 0
    table["label"][low & ~audited] = np.nan
    options = {"weight": "w", "allow_missing": True}
    assert "Audit a random sample" in refusal(table | {"w": np.ones(2000)}, **options)
    assert load(table | {"w": np.where(low, 20, 1)}, **options).weight.sum() == pytest.approx(2000, rel=0.1)


def test_losing_much_of_a_rare_class_is_refused(refusal, table):
    table["label"] = np.arange(2000) < 40
    table["amount"] = np.where(np.arange(2000) < 30, np.nan, 5)
    assert "30 of the 40 positive cases" in refusal(table, payoff="fn=-amount")


@pytest.mark.parametrize("mode", ["required", "partial", "unused"])
def test_no_scores_at_all_are_refused(refusal, table, mode):
    table["score"][:] = np.nan
    assert "No row" in refusal(table, mode=mode, allow_missing=True)


def test_partial_keeps_unlabelled_rows(load, table):
    table["label"][table["score"] < 0.7] = np.nan
    cases = load(table, mode="partial")
    assert ((cases.outcome == UNKNOWN) == (table["score"] < 0.7)).all()


@pytest.mark.parametrize("text", ["", "label,score,day,k\n", "[]"])
def test_partial_allows_an_empty_table(load, text):
    cases = load(text, mode="partial", date="day", segment="k")
    assert len(cases) == len(cases.date) == len(cases.scores["score"]) == 0


def test_zero_weight_rows_are_as_if_absent(load):
    cases = load("label,score,w,k\n1,0.9,2,a\n7,,0,b\n0,0.1,1,c\n", weight="w", segment="k")
    assert (len(cases), cases.origin.excluded, cases.segments["k"].names) == (2, {}, ("a", "c"))


@pytest.mark.parametrize(("role", "cell", "cause"), [("weight", -1, "negative"), ("count", 1.5, "whole")])
def test_impossible_weights_and_counts(refusal, role, cell, cause):
    assert cause in refusal(f"label,score,n\n1,0.9,1\n0,0.1,{cell}\n", **{role: "n"})


def test_blank_segments_and_groups(load):
    cases = load("label,score,k\n1,.9,b\n0,.1,NA\n1,.8,\n0,.2, b\n0,.3,\n", segment="k", group="k")
    assert cases.segments["k"].names == ("(missing)", "NA", "b")
    assert cases.segments["k"].codes.tolist() == [2, 1, 0, 2, 0]
    assert cases.group.tolist() == [1, 0, 2, 1, 3]


def test_an_empty_date_column_is_not_an_empty_period(refusal):
    assert "2 had no date" in refusal("label,score,day\n1,0.9,\n0,0.1,\n", mode="partial", date="day")


def test_an_amount_that_only_positives_have_gets_its_own_advice(refusal, table):
    table["loss"] = np.where(table["label"] == 1, 500, np.nan)
    assert "write 0" in refusal(table, payoff="fp=-1,fn=-loss")
