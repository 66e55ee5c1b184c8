"""Several models, today's practice, segments and the user's own metrics."""

import numpy as np
import pytest

import reportgen
from reportgen import InputError
from tests.scenarios import FRAUD, sigmoid, simulate


def analyze(frame, **given):
    return reportgen.analyze(frame, **{"label": "label", "score": "score", "payoff": FRAUD, **given})


def test_the_better_model_wins_and_each_keeps_its_own_figures():
    frame = simulate()
    result = analyze(frame, score=["weaker", "score"], capacity="10%").to_dict()
    assert (result["best_model"], result["too_close_to_call"]) == ("score", False)
    assert {each["column"] for each in result["model_leads"]} == {"score"}
    alone = analyze(frame, score="weaker", capacity="10%").to_dict()
    assert result["models"]["weaker"]["metrics"] == alone["metrics"]
    behind = result["models"]["weaker"]["behind_best"]
    assert behind["from_catches"] + behind["from_false_alarms"] == pytest.approx(behind["total"]["value"])
    caught = [frame.nlargest(1000, name).label.sum() / frame.label.sum() for name in ("score", "weaker")]
    lead = result["models"]["weaker"]["best_at_equal_capacity"]["recall_lead"]["value"]
    assert lead == pytest.approx(caught[0] - caught[1])


def test_a_copy_of_a_model_is_too_close_to_call():
    report = analyze(simulate().assign(copy=lambda f: f.score * 100), score=["score", "copy"])
    assert report.results.contest.too_close
    assert "too close to call" in report.to_html()


def test_the_current_threshold_belongs_to_the_first_model():
    result = analyze(simulate(), score=["weaker", "score"], current_threshold=0.2).to_dict()
    assert result["gain"]["against"] == "current"
    assert [result["policies"][key]["column"] for key in ("current", "recommended")] == ["weaker", "score"]


def test_a_rule_is_compared_at_its_own_workload():
    frame = simulate().assign(rule=lambda f: (f.weaker > 0.2).astype(int))
    baseline = analyze(frame, baseline="rule").results.baseline
    model = frame.index.isin(frame.nlargest(frame.rule.sum(), "score").index)
    today, positives = frame.rule == 1, frame.label == 1
    compared = baseline.same_workload
    assert compared.share == pytest.approx(frame.rule.mean())
    assert [compared.caught_by_both, compared.first_only, compared.second_only] == pytest.approx(
        [cases[positives].mean() for cases in (model & today, model & ~today, ~model & today)]
    )
    reached = frame.sort_values("score", ascending=False).label.cumsum().to_numpy()
    needed = np.searchsorted(reached, (today & positives).sum()) + 1
    assert baseline.work_saved == pytest.approx((frame.rule.sum() - needed) / len(frame))


def test_a_ranking_that_starts_at_one_needs_its_direction():
    frame = simulate(3000).assign(rank=lambda f: f.weaker.rank(ascending=False))
    with pytest.raises(InputError, match="baseline-direction low"):
        analyze(frame, baseline="rank")
    ranked, scored = (
        analyze(frame, **given).results.baseline.same_workload
        for given in ({"baseline": "rank", "baseline_direction": "low"}, {"baseline": "weaker"})
    )
    assert ranked == scored


@pytest.mark.parametrize("given", [{}, {"base_rate": 0.02}, {"payoff": {"tp": "amount-120", "fp": -120}}])
def test_segments_sum_to_the_total(given):
    result = analyze(
        simulate(4000).assign(weight=lambda f: 1 + f.noise), segment="region", weight="weight", **given
    ).to_dict()
    segments = result["segments"]["region"].values()
    assert sum(each["rows"] for each in segments) == 4000
    for key, total in result["policies"].items():
        for cell in ("tp", "fp", "fn", "tn"):
            assert sum(each["policies"][key][cell] for each in segments) == pytest.approx(
                total[cell], abs=1e-6
            )
    worth = sum(each["share"] * each["payoff_per_case"]["value"] for each in segments)
    assert worth == pytest.approx(result["policies"]["recommended"]["payoff_per_case"])


def test_only_a_real_difference_is_pointed_out_and_earns_its_own_threshold():
    frame = simulate(30_000)
    alike = analyze(frame, segment="region").results
    assert not alike.segments["region"].differences
    assert alike.separate_thresholds["region"].gain.low <= 0
    understated = sigmoid(np.log(frame.score / (1 - frame.score)) - 1.5)
    apart = analyze(
        frame.assign(score=frame.score.where(frame.region != "North", understated)), segment="region"
    ).results
    assert apart.segments["region"].differences[0].segment == "North"
    separate = apart.separate_thresholds["region"]
    assert separate.gain.low > 0
    assert separate.policies["North"].threshold < 0.02 < 0.035 < separate.policies["South"].threshold


def test_an_id_column_lists_no_one():
    report = analyze(
        simulate(300).assign(customer=[f"person-{each}" for each in range(300)]), segment="customer"
    )
    assert list(report.to_dict()["segments"]["customer"]) == ["(other)"]
    assert "person-" not in report.to_json() + report.to_html()


def test_own_metrics_become_curves():
    def specificity(tn, fp, fn, tp):
        return tn / (tn + fp)

    metrics = {
        "specificity": specificity,
        "hits": lambda labels: labels.mean(),
        "found": lambda labels, k: labels[:k].sum() / labels.sum(),
    }
    frame = simulate(2000)
    report = analyze(frame, metrics=metrics)
    curves, tenth = report.results.performance.curves, list(report.results.performance.shares).index(0.1)
    false_alarms = 200 - frame.nlargest(200, "score").label.sum()
    assert curves["specificity"].values[tenth] == pytest.approx(1 - false_alarms / (frame.label == 0).sum())
    assert curves["specificity"].low[tenth] < curves["specificity"].values[tenth]
    assert curves["hits"].values[tenth] == pytest.approx(curves["precision"].values[tenth])
    assert curves["found"].values[tenth] == pytest.approx(curves["recall"].values[tenth])
    assert "specificity" in report.to_html()


def test_a_metric_of_labels_is_refused_with_weights():
    with pytest.raises(InputError, match="'weight'"):
        analyze(simulate(200), weight="amount", metrics={"hits": lambda labels: labels.mean()})


def test_the_advice_is_valued_against_todays_flags():
    frame = simulate().assign(rule=lambda f: (f.weaker > 0.2).astype(int))
    results = analyze(frame, baseline="rule").results
    today = np.where(frame.rule, -120, -2400 * frame.label).mean()
    lead = results.baseline.advice_lead
    assert lead.value == pytest.approx(results.options["recommended"].expected.payoff_per_case - today)
    assert 0 < lead.low < lead.value < lead.high


def test_several_weighted_models_share_one_grid_of_workloads():
    models = analyze(simulate(900), score=["score", "weaker"], weight="amount").results.contest.models
    assert len({tuple(each.performance.shares) for each in models.values()}) == 1


@pytest.mark.parametrize("given", [
    {"score": ["nearly", "score"], "current_threshold": 0.4},
    {"score": ["nearly", "score"], "current_threshold": 0.4, "group": "account"},
    {"baseline": "rule"},
    {"baseline": "rule", "payoff": {"tp": "0.8*amount-20", "fp": -20}},
])  # fmt: skip
def test_the_payoff_band_is_paired_with_a_reference_that_is_not_on_the_curve(given):
    frame = simulate(3000, -1.5).assign(nearly=lambda f: (f.score**4 * f.weaker) ** 0.2)
    frame = frame.assign(rule=1 * (frame.nearly >= 0.4), account=np.arange(3000) // 5)
    results = analyze(frame, **{"payoff": {"tp": 80, "fp": -20}, **given}).results
    assert results.model == "score" and results.against in ("current", "baseline")
    stakes = np.where(frame.label, 0.8 * frame.amount - 20 if "payoff" in given else 80, -20)
    found, rows = results.payoff_curve, np.random.default_rng(0).integers(3000, size=(2000, 3000))
    for threshold in (0.1, 0.4, 0.7):
        at = np.abs(found.thresholds - threshold).argmin()
        gains = stakes * (1 * (frame.score >= found.thresholds[at]) - frame.rule).to_numpy()
        low, high = np.quantile(gains[rows].mean(axis=1), [0.025, 0.975])
        ends = [found.curve.low[at], found.curve.high[at]]
        assert ends == pytest.approx([low, high], abs=0.2 * (high - low))
