"""The recommendation: its verdicts, its limits, and what must not change it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from examples.breast_cancer.make import screening_memo
from reportgen import InputError
from tests.scenarios import FRAUD, SCENARIOS, report_for, simulate

FIGURES = ("verdict", "policies", "gain", "audits", "recall_targets", "metrics", "performance")


def figures(frame, **given):
    return reportgen.analyze(
        frame, **{"label": "label", "score": "score", "payoff": FRAUD, **given}
    ).to_dict()


def leaves(value):
    if isinstance(value, dict):
        return [leaf for each in value.values() for leaf in leaves(each)]
    return [leaf for each in value for leaf in leaves(each)] if isinstance(value, list) else [value]


def assert_same(first, second, keys=FIGURES):
    for key in keys:
        near = [
            pytest.approx(each, rel=1e-7, abs=1e-9) if isinstance(each, float) else each
            for each in leaves(second[key])
        ]
        assert leaves(first[key]) == near, key


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_scenario_has_its_verdict(name):
    decision = report_for(name).results.decision
    assert (decision and decision.reason) == SCENARIOS[name][2]


def test_breast_cancer_changes_with_a_caveat():
    report = screening_memo()
    assert report.verdict == "change"
    assert report.threshold < 0.05
    assert report.results.decision.lead.low < 0
    assert "would erase it" in report.to_html()


def test_calibrated_scores_are_cut_near_the_formula_and_distorted_ones_where_it_maps():
    frame = simulate(50_000)
    assert figures(frame)["policies"]["recommended"]["threshold"] == pytest.approx(0.05, abs=0.008)
    distorted = figures(frame.assign(score=np.sqrt(frame.score)))
    assert distorted["policies"]["recommended"]["threshold"] == pytest.approx(0.05**0.5, abs=0.02)
    assert distorted["calibration"]["finding"] == "overstates"


@pytest.mark.parametrize(
    "given",
    [
        {"capacity": "10%"},
        {"score": ["score", "weaker"], "payoff": {"tp": "amount-120", "fp": -120}, "weight": "weight"},
        {"group": "customer", "segment": "region"},
    ],
)
def test_row_order_plays_no_part(given):
    frame = (
        simulate(3000).round({"score": 2}).assign(weight=lambda f: 1 + f.noise, customer=np.arange(3000) // 4)
    )
    shuffled = frame.sample(frac=1, random_state=1)
    assert_same(
        figures(frame, **given), figures(shuffled, **given), (*FIGURES, "segments", "separate_thresholds")
    )


@pytest.mark.parametrize(
    "given",
    [{}, {"score": ["score", "weaker"]}, {"payoff": {"tp": "amount-120", "fp": -120}, "capacity": "9%"}],
)
def test_a_count_equals_repeating_the_rows(given):
    frame = simulate(1500).assign(times=lambda f: 1 + (4 * f.noise).astype(int))
    repeated = frame.loc[frame.index.repeat(frame.times)].reset_index(drop=True)
    counted = figures(frame, count="times", segment="region", **given)
    assert counted["data"]["rows"] == len(repeated)
    assert_same(counted, figures(repeated, segment="region", **given), (*FIGURES, "segments"))


def test_a_constant_amount_equals_the_plain_payoff():
    frame = simulate(4000).assign(amount=2400.0)
    with_amount, plain = figures(frame, payoff={**FRAUD, "fn": "-amount"}), figures(frame)
    assert_same(with_amount, plain, ("verdict", "gain"))
    for key in ("threshold", "payoff_per_case"):
        assert with_amount["policies"]["recommended"][key] == pytest.approx(
            plain["policies"]["recommended"][key]
        )


def width(result):
    return result["gain"]["high"] - result["gain"]["low"]


def test_weights_do_not_shrink_intervals_as_counts_do():
    frame = simulate(2000).assign(nine=9)
    plain = figures(frame)
    assert_same(figures(frame, weight="nine"), plain, ("gain", "metrics"))
    assert width(figures(frame, count="nine")) == pytest.approx(width(plain) / 3, rel=0.2)


def test_repeated_customers_count_once_when_grouped():
    frame = simulate(2000).assign(customer=np.arange(2000))
    copied = frame.loc[frame.index.repeat(9)]
    assert width(figures(copied, group="customer")) == pytest.approx(width(figures(frame)), rel=0.25)


def test_a_base_rate_equals_the_weights_that_give_it():
    frame = simulate(3000, centre=0)
    rate = frame.label.mean()
    weighted = figures(
        frame.assign(weight=np.where(frame.label, 0.05 / rate, 0.95 / (1 - rate))), weight="weight"
    )
    rebalanced = figures(frame, base_rate=0.05)
    for key in ("recommended", "default"):
        for figure in ("threshold", "precision", "flagged_share", "payoff_per_case"):
            assert rebalanced["policies"][key][figure] == pytest.approx(weighted["policies"][key][figure])


def test_low_direction_mirrors_high():
    frame = simulate(4000).assign(score=lambda f: (1000 * f.score).round())
    high, low = figures(frame), figures(frame.assign(score=-frame.score), direction="low")
    assert low["policies"]["recommended"]["threshold"] == -high["policies"]["recommended"]["threshold"]
    assert_same(low, high, ("gain", "metrics"))


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 60), st.sampled_from([1, 2, 6]), st.booleans())
def test_the_recommendation_never_exceeds_the_capacity(seed, percent, places, amounts):
    frame = simulate(700, -1.5, seed=seed).round({"score": places})
    payoff = {"tp": "amount-50", "fp": -50} if amounts else FRAUD
    chosen = figures(frame, capacity=f"{percent}%", payoff=payoff)["policies"]["recommended"]
    assert max(chosen["flagged_share"], chosen["out_of_sample"]["flagged_share"]) <= percent / 100 + 1e-9
    if chosen["rule"] == "threshold":
        assert (frame.score >= chosen["threshold"]).mean() == pytest.approx(chosen["flagged_share"])


def test_spare_capacity_is_left_idle():
    result = figures(simulate(), capacity="80%")
    assert result["policies"]["recommended"]["flagged_share"] < 0.5
    assert result["decision"]["more_capacity"] == []


@pytest.mark.parametrize(
    ("setting", "limit", "figure", "sign"),
    [
        ("min_recall", 0.95, "recall", 1),
        ("min_precision", 0.4, "precision", 1),
        ("max_false_alarm_rate", 0.05, "false_alarm_rate", -1),
        ("max_bad_rate", 0.013, "bad_rate", -1),
    ],
)
@pytest.mark.parametrize("payoff", [FRAUD, None, {"tp": "amount-120", "fp": -120}])
def test_a_constraint_is_met_closely(setting, limit, figure, sign, payoff):
    result = figures(simulate(), payoff=payoff, **{setting: limit})
    assert 0 <= sign * (result["policies"]["recommended"][figure] - limit) < 0.02
    if payoff == FRAUD:
        assert result["decision"]["constraint_cost"]["value"] > 0


def test_constraints_that_nothing_meets_give_no_policy():
    report = report_for("unreachable")
    assert (report.policy, report.verdict) == (None, "inconclusive")
    assert report.headline.startswith("No threshold can")


def test_the_gain_is_out_of_sample():
    gaps = []
    for seed in range(12):
        result = figures(simulate(300, -1, 0.9, seed), payoff={"fp": -3, "fn": -7})["policies"]
        tuned = result.get("candidate", result["recommended"])
        gaps.append(tuned["payoff_per_case"] - tuned["out_of_sample"]["payoff_per_case"])
    assert np.mean(gaps) > 0.005


def test_at_a_break_even_value_the_gain_is_zero():
    result = figures(simulate(), capacity="10%")
    chosen, default = result["policies"]["recommended"]["out_of_sample"], result["policies"]["default"]
    for name in ("fn", "fp"):
        payoff = {**FRAUD, name: result["sensitivity"][name]["break_even"]}
        assert sum(value * (chosen[cell] - default[cell]) for cell, value in payoff.items()) == pytest.approx(
            0, abs=1e-4
        )


def test_a_scenario_gives_the_threshold_that_a_fresh_run_would():
    frame = simulate()
    scenarios = figures(frame, ranges={"fn": [-9000, -600]})["sensitivity"]["fn"]["scenarios"]
    assert [scenarios[0]["value"], scenarios[-1]["value"]] == [-9000, -600]
    for scenario in (scenarios[0], scenarios[-1]):
        fresh = figures(frame, payoff={**FRAUD, "fn": scenario["value"]})
        assert scenario["best"]["threshold"] == fresh["policies"]["recommended"]["threshold"]
        assert scenario["loss"] > 0


def test_the_per_case_rule_beats_one_threshold_and_counts_what_it_flags():
    frame = simulate(20_000)
    report = reportgen.analyze(
        frame, label="label", score="score", payoff={"tp": "0.8*amount-120", "fp": -120}
    )
    policy, counts = report.policy, report.results.options["recommended"].counts
    assert report.results.decision.per_case_gain.low > 0
    steps = policy.chance_map
    chance = np.array(steps.chances)[np.searchsorted(steps.edges, frame.score, "right")]
    flagged = frame[chance * 0.8 * frame.amount > 120]
    caught = flagged[flagged.label == 1]
    assert (counts.tp, counts.fp) == (len(caught), len(flagged) - len(caught))
    assert counts.value_recall == pytest.approx(caught.amount.sum() / frame.amount[frame.label == 1].sum())


def test_costs_entered_as_positive_amounts_are_refused():
    with pytest.raises(InputError, match="positive numbers"):
        figures(simulate(200), payoff={"fn": "amount", "fp": -1})


def test_the_look_up_table_gives_the_score_that_each_amount_needs():
    ladder = figures(simulate(30_000), payoff={"tp": "0.8*amount-120", "fp": -120})["decision"]["ladder"]
    assert len(ladder) >= 4
    for rung in ladder:
        assert rung["score"] == pytest.approx(120 / (0.8 * rung["amount"]), rel=0.25)


def test_the_payoff_curve_is_zero_at_the_reference_and_its_band_is_paired():
    curve = figures(simulate())["payoff_curve"]
    at = curve["thresholds"].index(0.5)
    assert [curve["curve"][key][at] for key in ("values", "low", "high")] == pytest.approx(
        [0, 0, 0], abs=1e-9
    )
