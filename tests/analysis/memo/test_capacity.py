"""Capacity answers against simulation and known values."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import reportgen
from benchmarks import honesty
from reportgen.analysis.stats.estimate import binomial_cdf
from tests.scenarios import simulate

WEEKLY = {"label": "label", "score": "score", "capacity": 10, "volume": 25, "period": "week"}


def test_a_weekly_count_catches_what_drawing_weeks_does():
    frame = simulate(3000, -1)
    (found,) = reportgen.analyze(frame, **WEEKLY).results.period_audits
    weeks = np.random.default_rng(0).integers(len(frame), size=(40_000, 25))
    labels = np.take_along_axis(frame.label.to_numpy()[weeks], np.argsort(-frame.score.to_numpy()[weeks]), 1)
    assert found.recall == pytest.approx(labels[:, :10].sum() / labels.sum(), abs=0.003)
    assert found.recall < found.pooled_recall
    assert not found.by_date


def test_dated_weeks_are_counted_as_they_were():
    frame = simulate(1000, -1).assign(
        day=pd.Timestamp("2026-01-05") + pd.to_timedelta(np.arange(1000) * 7 // 25, "D")
    )
    report = reportgen.analyze(frame, date="day", **WEEKLY)
    weeks = frame.groupby(frame.day.dt.to_period("W"))
    caught = sum(week.nlargest(10, "score").label.sum() for _, week in weeks)
    assert report.results.period_audits[0].recall == pytest.approx(caught / frame.label.sum())
    overflows = [(week.score >= report.threshold).sum() > 10 for _, week in weeks]
    assert report.results.overflow.chance == pytest.approx(np.mean(overflows))


def test_overflow_without_dates_is_binomial():
    results = reportgen.analyze(simulate(3000, -1), **WEEKLY).results
    assert results.overflow.chance == pytest.approx(
        binom.sf(10, 25, results.options["recommended"].counts.flagged_share)
    )


@pytest.mark.parametrize(("trials", "chance"), [(1, 0.3), (29, 0.1), (4000, 0.0997), (10**7, 0.05)])
def test_binomial_equals_scipy(trials, chance):
    counts, found = binomial_cdf(trials, chance)
    assert found == pytest.approx(binom.cdf(counts, trials, chance), abs=1e-8)


@pytest.mark.parametrize(("positives", "promised"), [(28, False), (29, True)])
def test_promising_ninety_percent_needs_29_positives(positives, promised):
    labels = np.repeat([0, 1], [100, positives])
    targets = reportgen.analyze(label=labels, score=np.arange(len(labels))).results.recall_targets
    by_recall = {each.recall: each for each in targets}
    assert by_recall[0.9].positives_needed == 29
    # All the positives, and two cases more, since new data may hold a larger share of them.
    assert by_recall[0.9].confident_share == (pytest.approx(31 / 129) if promised else None)
    assert by_recall[1].confident_share is None
    assert by_recall[1].work_saved == pytest.approx(100 / len(labels))


def test_curves_lie_in_their_bands_between_random_and_perfect():
    frame = simulate(4000)
    performance = reportgen.analyze(
        frame, label="label", score="score", payoff="fp=-1,fn=-9"
    ).results.performance
    assert set(performance.curves) == {"recall", "precision", "lift", "accuracy", "f1", "payoff"}
    for curve in performance.curves.values():
        assert (curve.low <= curve.values).all() and (curve.values <= curve.high).all()
        assert (curve.random - 1e-9 <= curve.values).all() and (curve.values <= curve.perfect + 1e-9).all()
    tenth = list(performance.shares).index(0.1)
    recall = performance.curves["recall"]
    assert recall.values[tenth] == pytest.approx(frame.nlargest(400, "score").label.sum() / frame.label.sum())
    assert 0.07 < recall.high[tenth] - recall.low[tenth] < 0.14


def test_with_no_payoff_thresholds_imply_trades_and_no_cost_is_invented():
    result = reportgen.analyze(simulate(50_000), label="label", score="score").to_dict()
    trades = {each["false_alarms_per_miss"]: each["policy"]["threshold"] for each in result["trades"]}
    assert trades[19] == pytest.approx(0.05, abs=0.006)
    assert (result["verdict"], result["gain"], result["formula_threshold"]) == (None, None, None)
    assert {each["payoff_per_case"] for each in result["policies"].values()} == {None}


def test_resamples_that_lose_a_class_leave_the_bands_finite():
    amounts = [5e6, 7e6, 2e7, 4e7]
    report = reportgen.analyze(
        label=[0, 1, 0, 1],
        score=[0.1, 0.9, 0.1, 0.9],
        weight=amounts,
        amounts={"amount": amounts},
        payoff="fn=-amount,fp=-90",
        base_rate=0.9,
    )
    assert np.isfinite(report.results.payoff_curve.curve.high).all()


@pytest.mark.parametrize("design", ["score-stratified weights", "case-control weights"])
def test_the_sure_share_reaches_its_recall_in_a_weighted_audit(design):
    reached = honesty.sure_recalls(honesty.Experiment(0, *honesty.SAMPLES[design]), 300)[0.8]
    assert len(reached) > 250 and np.mean(np.array(reached) >= 0.8) >= 0.95


def test_nothing_is_promised_where_a_few_unseen_positives_would_break_it():
    # All 40 positives are among the top scores, and each of the 300 cases below them stands for 20.
    weight = np.repeat([20.0, 1.0], [300, 100])
    results = reportgen.analyze(label=np.arange(400) >= 360, score=np.arange(400), weight=weight).results
    assert {each.confident_share for each in results.recall_targets} == {None}
