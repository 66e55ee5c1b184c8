"""The approval's figures against scikit-learn, SciPy, brute force and published values."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.report.verify.differences import differences
from tests.scenarios import FRAUD, sigmoid, simulate

EVIDENCE = ("discrimination", "calibration", "net_benefit", "challengers", "effect", "gain", "segments")


def results(frame, **settings):
    return reportgen.approval(frame, **{"label": "label", "score": "score", **settings}).to_dict()


def values(result, *keys):
    """Point estimates only, since intervals and counts of rows rightly differ."""

    def walk(node):
        if not isinstance(node, dict):
            return [walk(each) for each in node] if isinstance(node, list) else node
        doubt = ("low", "high", "auc_variance", "p_value", "rows", "positives", "certain")
        return {key: walk(each) for key, each in node.items() if key not in doubt}

    return walk({key: result[key] for key in keys})


def test_weighted_figures_match_other_libraries():
    frame = simulate(3000, -1.5).assign(
        score=lambda f: sigmoid(1.4 * np.log(f.score / (1 - f.score))).round(3)
    )
    frame = frame[frame.score.between(0.001, 0.999)].assign(w=lambda f: 0.2 + 3 * f.noise)
    y, s, w = frame.label, frame.score, frame.w
    found, odds = results(frame, weight="w"), np.log(s / (1 - s))
    false_alarms, recalls, _ = metrics.roc_curve(y, s, sample_weight=w)
    slope = LogisticRegression(C=np.inf, tol=1e-10).fit(odds.to_frame(), y, w).coef_[0, 0]
    expected = {
        "gini": 2 * metrics.roc_auc_score(y, s, sample_weight=w) - 1,
        "ks": (recalls - false_alarms).max(),
        "average_precision": metrics.average_precision_score(y, s, sample_weight=w),
        "brier": metrics.brier_score_loss(y, s, sample_weight=w),
        "observed_over_expected": (w @ y) / (w @ s),
        "intercept": optimize.brentq(lambda shift: w @ (y - sigmoid(odds + shift)), -5, 5),
        "slope": slope,
    }
    figures = found["discrimination"] | found["calibration"]
    assert {key: figures[key]["value"] for key in expected} == pytest.approx(expected, rel=1e-6)
    for chance, benefit in zip(found["net_benefit"]["chances"], found["net_benefit"]["model"], strict=True):
        assert benefit == pytest.approx((w * (s >= chance)) @ (y - (1 - y) * chance / (1 - chance)) / w.sum())
    for band in found["deciles"]:
        inside = s.between(band["lowest_score"], band["highest_score"])
        assert band["rows"] == inside.sum()
        assert band["observed"]["value"] == pytest.approx(np.average(y[inside], weights=w[inside]))
    assert sum(band["rows"] for band in found["deciles"]) == len(frame)


def test_ks_looks_both_ways():
    frame = simulate(200, 0).assign(score=lambda f: f.noise)
    expected = stats.ks_2samp(frame.score[frame.label == 1], frame.score[frame.label == 0]).statistic
    for direction in ("high", "low"):
        assert results(frame, direction=direction)["discrimination"]["ks"]["value"] == pytest.approx(expected)


def test_intervals_are_as_wide_as_repeated_samples_vary():
    runs = [results(simulate(1200, -1.5, seed=seed), probability=True) for seed in range(60)]
    for part, keys in (
        ("discrimination", ("gini", "ks", "average_precision")),
        ("calibration", ("brier", "observed_over_expected", "intercept", "slope")),
    ):
        for key in keys:
            found = pd.DataFrame([run[part][key] for run in runs])
            assert 0.75 < (found.high - found.low).mean() / (3.92 * found.value.std()) < 1.35, key


@pytest.fixture(scope="module")
def stated():
    frame = simulate(1500, -1.5).round(3).assign(n=lambda f: 1 + (3 * f.noise).astype(int))
    return frame, {"score": ["score", "weaker"], "payoff": FRAUD, "threshold": 0.2005, "segment": "region"}


def test_counts_are_repeated_rows(stated):
    frame, settings = stated
    counted, repeated = (
        results(frame, count="n", **settings),
        results(frame.loc[frame.index.repeat(frame.n)], **settings),
    )
    keys = (*EVIDENCE, "deciles", "roc", "distributions")
    assert not list(differences(*({key: each[key] for key in keys} for each in (counted, repeated))))


def test_a_base_rate_reaches_every_figure(stated):
    frame, settings = stated
    rate = frame.label.mean()
    weighted = frame.assign(w=np.where(frame.label, 0.05 / rate, 0.95 / (1 - rate)))
    pair = results(frame, base_rate=0.05, **settings), results(weighted, weight="w", **settings)
    assert not list(differences(*(values(each, *EVIDENCE, "deciles") for each in pair)))


def test_copies_within_a_group_narrow_no_interval(stated):
    frame, settings = stated
    plain = results(frame, **settings)
    copied = results(pd.concat([frame.assign(who=frame.index)] * 4), group="who", **settings)
    for part in ("discrimination", "calibration", "effect"):
        for key, each in plain[part].items():
            if isinstance(each, dict):
                other = copied[part][key]
                ratio = (other["high"] - other["low"]) / (each["high"] - each["low"])
                # So few groups hold a missed positive that the bad rate's interval is cautious.
                assert 0.8 < ratio < (1.5 if key == "bad_rate" else 1.2), key


def test_low_scores_that_mean_positive_give_the_same_evidence():
    frame = simulate(1500, -1.5)
    high = results(frame, payoff=FRAUD, threshold=0.2)
    low = results(frame.assign(score=1 - frame.score), payoff=FRAUD, threshold=0.8, direction="low")
    for each in (high, low):
        each["calibration"]["bins"] = [band["observed"] for band in each["calibration"]["bins"]]
    assert not list(differences(*({key: each[key] for key in EVIDENCE} for each in (high, low))))


def test_scores_that_are_all_equal_or_separate_the_classes():
    flat = results(pd.DataFrame({"label": [0, 0, 0, 1], "score": 0.9}))["calibration"]
    assert [(each["predicted"], each["observed"]["value"]) for each in flat["bins"]] == [(0.9, 0.25)]
    assert flat["slope"] is None
    perfect = results(
        pd.DataFrame({"label": [0, 0, 0, 1, 1], "score": [0, 0.2, 0.3, 0.8, 1]}), gates="min_auc=0.7"
    )
    assert perfect["calibration"]["slope"] is None and perfect["calibration"]["certain"] == 2
    assert perfect["metrics"]["auc_low"] < 0.5 and perfect["gates"][0]["status"] == "lacks_evidence"


@pytest.mark.external
def test_published_values(reference_data):
    def of(name, **settings):
        return reportgen.approval(reference_data / name, **settings).to_dict()

    asah = {"label": "outcome", "positive": "Poor", "score": ["wfns", "s100b", "ndka"]}
    wfns, ndka = of("asah.csv", **asah), of("asah.csv", **asah, approval={"score": "ndka"})
    assert wfns["metrics"]["auc"] == pytest.approx(0.823678862, abs=1e-9)
    assert wfns["discrimination"]["auc_variance"] == pytest.approx(0.001469915, abs=1e-9)
    assert list(ndka["discrimination"]["auc"].values()) == pytest.approx(
        [0.611958, 0.501245, 0.722671], abs=1e-6
    )
    p = [wfns["challengers"]["s100b"], wfns["challengers"]["ndka"], ndka["challengers"]["s100b"]]
    assert [each["p_value"] for each in p] == pytest.approx([0.027175782, 0.005145580, 0.164295175], abs=1e-9)

    curve = of("dcurves_df_binary.csv", label="cancer", score="famhistory")["net_benefit"]
    expected = pd.read_csv(reference_data / "dcurves_expected.csv").query("0 < threshold < 1")
    for variable, key in (("famhistory", "model"), ("all", "flag_all")):
        rows = expected[expected.variable == variable]
        assert curve["chances"] == pytest.approx(rows.threshold.tolist())
        assert curve[key] == pytest.approx(rows.net_benefit.tolist(), abs=1e-8)

    rain = of("niamey_rain.csv", label="obs", score=["Logistic", "EMOS", "ENS", "EPC"])
    briers = [rain["metrics"]["brier"], *(each["brier"] for each in rain["challengers"].values())]
    assert briers == pytest.approx([0.206, 0.232, 0.266, 0.234], abs=5e-4)

    bins = of("segment_logistic.csv", label="Class", positive="good", score=".pred_good")["calibration"][
        "bins"
    ]
    published = "12/343 9/107 24/74 26/71 28/52 26/55 27/55 38/55 70/97 86/101"
    assert " ".join(f"{each['positives']:.0f}/{each['rows']:.0f}" for each in bins[::-1]) == published

    weighted = of("two_class_example.csv", label="truth", positive="Class1", score="Class1", weight="weight")
    assert weighted["metrics"]["auc"] == pytest.approx(0.932440522, abs=1e-9)
    assert weighted["metrics"]["average_precision"] == pytest.approx(0.942203168, abs=1e-9)
