"""The model's own call is not the outcome, and the confidence in it is not the chance of a positive."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def scored():
    random = np.random.default_rng(0)
    chance = random.random(200).round(3)
    return pd.DataFrame({"truth": 1 * (random.random(200) < chance), "p": chance, "call": 1 * (chance > 0.5)})


@pytest.fixture
def confident(scored):
    confidence = np.maximum(scored.p, 1 - scored.p).round(3)
    return pd.DataFrame({"truth": scored.truth, "prediction": scored.call, "confidence": confidence})


@pytest.mark.parametrize("classes", ["0 1", "LABEL_0 LABEL_1", "False True", "0.0 1.0", "-1 1"])
def test_a_confidence_becomes_the_very_chance(load, scored, confident, classes):
    confident["prediction"] = np.array(classes.split())[confident.prediction]
    assert load(confident, predicted="Prediction").scores["confidence"].tolist() == scored.p.tolist()


def test_the_chance_is_of_the_label_named_positive(load):
    text = "y,said,score\nbad,BAD ,0.9\ngood,good,0.9\ngood,,0.8\nbad,good,60%\n"
    options = {"predicted": "said", "allow_missing": True}
    cases = load(text, positive="bad", **options)
    assert (cases.scores["score"].tolist(), cases.origin.excluded) == ([0.9, 0.1, 0.4], {"had no score": 1})
    assert load(text, positive="good", **options).scores["score"].tolist() == [0.1, 0.9, 0.6]


def test_float32_keeps_its_ties_with_a_threshold(load):
    cases = load({"y": [0, 1], "said": [0, 0], "score": np.float32([0.7, 0.9])}, label="y", predicted="said")
    assert cases.scores["score"].tolist() == np.float32([0.3, 0.1]).tolist()


@pytest.mark.parametrize(
    ("rows", "settings", "cause"),
    [
        ("a,a,.9 b,b,.8 a,c,.7", {"positive": "a"}, "more than two classes"),
        ("a,a,.9 b,b,.8 c,b,.7", {"positive": "a", "others": "negative"}, "more than two classes"),
        ("a,0,.9 b,1,.8", {"positive": "a"}, "written as the outcomes are"),
        ("1,0,.9 2,1,.8", {"positive": 1}, "written as the outcomes are"),
        ("1,1,90 0,0,80", {}, "'90' in row 2.*Divide percentages"),
        ("1,1,.9 0,0,.8", {"direction": "low"}, "Leave out 'direction'"),
        ("1,1,.9 0,0,.8", {"label": "said"}, "Name three columns"),
    ],
)
def test_what_gives_no_chance_is_refused(load, rows, settings, cause):
    with pytest.raises(ValueError, match=cause):
        load("\n".join(["y,said,score", *rows.split()]), predicted="said", **{"label": "y", **settings})


def test_a_confidence_alone_is_refused_until_the_user_says_what_it_is(load, refusal, confident):
    assert "--predicted 'prediction'" in refusal(confident)
    assert "--predicted 'prediction'" in refusal(confident, mode="partial")
    alone = confident.drop(columns="prediction")
    assert "(--predicted)" in refusal(alone)
    assert len(load(alone, probability=True)) == 200


def test_a_log_of_flagged_cases_is_no_confidence(load, scored):
    flagged = scored[scored.p >= 0.5].assign(predicted=lambda frame: 1 * (frame.p > 0.8))
    assert len(load(flagged, "partial", label="truth", score="p")) == len(flagged)


def test_the_confidence_in_one_of_three_classes_is_refused(load, refusal):
    chances, names = np.random.default_rng(0).dirichlet([1, 1, 1], 100), np.array(["a", "b", "c"])
    table = {"y": np.resize(names, 100), "predicted": names[chances.argmax(1)]}
    settings = {"label": "y", "positive": "a", "others": "negative"}
    assert "confidence in the predicted class" in refusal(table | {"score": chances.max(1)}, **settings)
    assert len(load(table | {"score": chances[:, 0]}, **settings)) == 100


@pytest.mark.parametrize("name", ["predict", "Label", "Scored Labels", "churn"])
@pytest.mark.parametrize("score", [{}, {"score": "p"}])
def test_a_cut_of_the_score_is_never_guessed_to_be_the_outcome(load, refusal, scored, name, score):
    table = {name: np.where(scored.p > 0.3, "yes", "no"), "p": scored.p}
    assert f"A cut of 'p' reproduces {name!r}" in refusal(table, **score)
    assert len(load(table, label=name, **score)) == 200


def test_the_question_offers_the_real_outcome(refusal, scored):
    table = {"Label": scored.call, "churn": scored.truth, "p": scored.p}
    assert "Candidates: 'churn'." in refusal(table)


def test_a_cut_is_seen_past_the_first_rows_and_through_rounding(refusal):
    chance = np.linspace(0, 1, 4000)
    assert "own prediction" in refusal({"Label": 1 * (chance > 0.5), "score": chance.round(2)})
