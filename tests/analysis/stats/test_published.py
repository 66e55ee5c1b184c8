"""Figures that others have published for public score files."""

import pytest

import reportgen
from reportgen import InputError

pytestmark = pytest.mark.external


@pytest.fixture
def analyze(reference_data):
    return lambda name, **settings: reportgen.analyze(reference_data / f"{name}.csv", **settings)


@pytest.mark.parametrize(
    ("threshold", "sensitivity", "specificity"),
    [(0.5, 0.714, 0.825), (0.6, 0.639, 0.869), (0.7, 0.561, 0.911), (0.8, 0.451, 0.937), (0.9, 0.249, 0.977)],
)
def test_segment_logistic(analyze, threshold, sensitivity, specificity):
    report = analyze(
        "segment_logistic", label="Class", positive="good", score=".pred_good", current_threshold=threshold
    )
    counts = report.results.options["current"].counts
    assert (counts.recall, 1 - counts.false_alarm_rate) == pytest.approx((sensitivity, specificity), abs=5e-4)


@pytest.mark.parametrize(
    ("weight", "published"),
    [
        (None, (0.939313857, 0.946557024, 0.819494585, 0.879844961)),
        ("weight", (0.932440522, 0.942203168, 0.821356470, 0.873987297)),
    ],
)
def test_two_class_example(analyze, weight, published):
    result = analyze(
        "two_class_example", label="truth", positive="Class1", score="Class1", weight=weight
    ).to_dict()
    metrics, default = result["metrics"], result["policies"]["default"]
    found = (metrics["auc"], metrics["average_precision"], default["precision"], default["recall"])
    assert found == pytest.approx(published, abs=1e-9)


@pytest.mark.parametrize(
    ("score", "auc", "variance"),
    [
        ("wfns", 0.823678862, 0.001469915),
        ("s100b", 0.731368564, 0.002668682),
        ("ndka", 0.611957995, 0.003190811),
    ],
)
def test_asah(analyze, score, auc, variance):
    metrics = analyze("asah", label="outcome", positive="Poor", score=score).results.metrics
    assert (metrics.auc.value, metrics.auc_variance) == pytest.approx((auc, variance), abs=1e-9)


def test_german_credit_is_better_off_without_its_model(analyze):
    result = analyze(
        "german_credit_j48", label="actual", positive="bad", score="p_bad", payoff="fp=-1,fn=-5"
    ).to_dict()
    costs = {key: -1000 * each["payoff_per_case"] for key, each in result["policies"].items()}
    assert [costs[key] for key in ("flag_none", "flag_all", "best_in_sample")] == pytest.approx(
        [1500, 700, 700]
    )
    assert (result["verdict"], result["policies"]["recommended"]["rule"]) == ("skip_model", "all")


def test_niamey_rain(analyze):
    models = analyze("niamey_rain", label="obs", score=["Logistic", "EMOS", "ENS", "EPC"]).to_dict()["models"]
    briers = [each["metrics"]["brier"] for each in models.values()]
    assert briers == pytest.approx([0.206, 0.232, 0.266, 0.234], abs=5e-4)


def test_nfl_games_without_draws(analyze):
    result = analyze("nfl_elo_games", label="result1", score="elo_prob1", positive=1, negative=0).to_dict()
    assert (result["metrics"]["brier"], result["metrics"]["auc"]) == pytest.approx(
        (0.211705, 0.709286), abs=1e-6
    )
    assert result["data"]["excluded"] == 316


def test_confidence_in_the_predicted_class_is_named_as_the_cause(analyze):
    assert analyze("sas_em_audit_native", label="Adjusted", score="EM_EVENTPROBABILITY").to_dict()["metrics"][
        "auc"
    ] == pytest.approx(0.893854, abs=1e-6)
    with pytest.raises(InputError, match="confidence in the predicted class"):
        analyze("sas_em_audit_native", label="Adjusted", score="EM_PROBABILITY")


@pytest.mark.parametrize(
    ("name", "score"), [("sas_em_audit_native", "R_Adjusted1"), ("rapidminer_audit_native", "confidence(1)")]
)
def test_a_leak_is_questioned_on_page_one(analyze, name, score):
    assert "nearly perfect" in analyze(name, label="Adjusted", score=score, one_page=True).to_html()


def test_an_amount_known_only_afterwards_gets_no_per_case_rule(analyze):
    payoff = {"tp": "Adjustment-500", "fp": -500}
    result = analyze(
        "rapidminer_audit_joined", label="Adjusted", score="confidence(1)", payoff=payoff
    ).to_dict()
    assert [result["policies"]["default"][cell] for cell in ("tp", "fp", "fn", "tn")] == [226, 59, 209, 1365]
    assert result["data"]["amounts_follow_outcome"]
    assert "per_case" not in result["policies"]
