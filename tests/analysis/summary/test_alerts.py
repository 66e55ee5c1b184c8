"""Alerts fire on planted changes, and stay quiet on noise."""

import numpy as np
import pytest

from reportgen.analysis.summary.unusual import Stabilised, is_unusual
from tests.weeks import last_week, summary, weeks


def alerts(frame, **changes):
    return {each.kind for each in summary(frame, **changes).results.alerts}


@pytest.mark.parametrize(
    ("shift", "wanted", "unwanted"),
    [
        ({"volume": 0.6}, {"volume"}, {"score_drift", "base_rate"}),
        ({"volume": 2}, {"volume"}, {"score_drift", "calibration"}),
        ({"scores": 0.8}, {"score_drift", "workload", "calibration"}, {"volume", "base_rate"}),
        ({"risk": 0.8}, {"base_rate", "calibration"}, {"volume", "score_drift", "precision"}),
        ({"risk": -1.2}, {"base_rate", "precision"}, {"volume", "score_drift"}),
    ],
)
def test_a_planted_shift_raises_its_own_alerts(shift, wanted, unwanted):
    raised = alerts(weeks(size=3000, **shift))
    assert wanted <= raised and not raised & unwanted


@pytest.mark.parametrize("size", [30, 1000])
def test_stable_weeks_seldom_raise_an_alert(size):
    assert sum(bool(alerts(weeks(8, size, seed))) for seed in range(40)) <= 2


def test_one_earlier_week_is_enough_to_see_a_halving():
    assert alerts(weeks(2, volume=0.45)) == {"volume"}


def test_an_outage_in_the_past_does_not_hide_the_next():
    earlier = [Stabilised.of_count(count, 1) for count in (1000, 1030, 980, 50, 1010, 990, 1020, 970)]
    assert is_unusual(Stabilised.of_count(650, 1), earlier)
    assert not is_unusual(Stabilised.of_count(930, 1), earlier)


def test_a_volume_that_always_swings_is_allowed_to():
    earlier = [Stabilised.of_count(count, 1) for count in (600, 1400, 900, 1300, 700, 1100, 1500, 650)]
    assert not is_unusual(Stabilised.of_count(550, 1), earlier)


def test_scores_that_stop_ranking_catch_less():
    frame = weeks(size=3000)
    rows = last_week(frame).index
    frame.loc[rows, "p"] = np.roll(frame.p[rows], 1)
    assert "recall" in alerts(frame)


def test_scores_that_were_always_off_are_not_slipping():
    frame = weeks()
    assert not alerts(frame.assign(p=frame.p**0.5), current_threshold=0.05**0.5)


def test_capacity_must_be_clearly_exceeded():
    frame = weeks()
    flagged = round(summary(frame).results.now.workload.flagged)
    assert not alerts(frame, capacity=flagged - 10, volume=1500)
    assert alerts(frame, capacity=flagged * 3 // 4, volume=1500) == {"capacity"}
    assert alerts(frame, capacity="30%") == {"capacity"}


def test_a_gate_is_crossed_only_beyond_luck():
    frame = weeks().assign(region=lambda frame: np.where(frame.index % 2, "north", "south"))
    recall = summary(frame).results.now.findings.recall.value
    close = summary(frame, gates={"min_recall": recall + 0.01})
    assert close.status == "on_track" and "but that may be luck" in close.to_mail_html()
    limits = ("min_recall=99%", "min_precision=50%", "min_auc=0.95", "max_flagged_share=20%", "min_gain=500")
    for limit in (*limits, "min_segment_auc=0.99", "min_segment_precision=60%"):
        assert alerts(frame, gates=limit, segment="region") == {"gate"}
    assert alerts(frame, max_false_alarm_rate="10%") == {"gate"}
    assert "gate" in alerts(weeks(scores=1), gates="max_psi=0.1")


def test_inverted_scores_are_never_on_track():
    frame = weeks()
    assert "inverted" in alerts(frame.assign(p=1 - frame.p), payoff=None)


def test_many_unusable_rows_are_an_alert():
    frame = weeks()
    holes = frame.assign(p=frame.p.mask(frame.index % 8 == 0))
    assert alerts(holes) == {"unusable_rows"} and not alerts(holes, allow_missing=True)


def test_a_policy_that_clearly_loses_is_an_alert():
    assert alerts(weeks(), payoff="tp=-120,fp=-120,fn=-200") == {"loss"}


def test_a_better_threshold_is_proposed_and_not_used():
    frame = weeks()
    results = summary(frame, current_threshold=0.3).results
    between = frame[frame.p.between(0.05, 0.3)]
    assert results.status == "review" and results.policy.threshold == 0.3
    assert results.now.workload.flagged == (last_week(frame).p >= 0.3).sum()
    assert results.review.policy.threshold == pytest.approx(0.05, abs=0.015)
    assert not results.review.gain.excludes((2400 * between.fraud - 120).sum() / 12)


def test_a_proposal_obeys_the_capacity():
    results = summary(weeks(), current_threshold=0.4, capacity=200, volume=1500).results
    assert 150 < results.review.flagged <= 200


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_scores_that_leave_a_tie_raise_an_alert(engine, tmp_path):
    # Enough distinct scores for an engine to put them in bins.
    frame = weeks(4, 130_000 if engine == "duckdb" else 500)
    earlier = ~frame.index.isin(last_week(frame).index)
    frame.assign(p=frame.p.mask(earlier & (frame.p < 0.3), 0.0)).to_parquet(tmp_path / "weeks.parquet")
    results = summary(tmp_path / "weeks.parquet", engine=engine).results
    assert results.check("score_drift").state == "alert" and results.drift.psi.low > 1
