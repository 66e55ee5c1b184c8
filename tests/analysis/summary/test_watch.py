"""Broken feeds, holidays, failing segments and the fixed reference."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.weeks import PAYOFF, last_week, summary, weeks

WEEKS = weeks(8)
DAY = WEEKS.day == "2026-12-30"


def scrambled(frame, share, seed=0):
    """Each case has this chance of getting the score of another."""
    random = np.random.default_rng(seed)
    return frame.assign(p=np.where(random.random(len(frame)) < share, np.roll(frame.p, 1), frame.p))


@pytest.mark.parametrize(
    ("frame", "kind", "words"),
    [
        (WEEKS[~DAY], "missing_day", "the data holds no cases on Dec 30"),
        (WEEKS.assign(p=WEEKS.p.mask(DAY)), "unscored_day", "cases were not scored on Dec 30"),
        (
            WEEKS.assign(p=WEEKS.p.mask(DAY, 0.0)),
            "constant_scores",
            "every case got the same score on Dec 30",
        ),
        (pd.concat([WEEKS, WEEKS[DAY]]), "repeated_rows", "rows are repeated on Dec 30"),
        (pd.concat([WEEKS, WEEKS[DAY][::2]]), "repeated_rows", "rows are repeated on Dec 30"),
    ],
)
def test_a_broken_day_is_named_once(frame, kind, words):
    report = summary(frame, payoff=None)
    assert report.results.alert_kinds[0] == kind and f"needs attention, {words}" in report.subject
    next_week = last_week(weeks(1, seed=5))
    later = pd.concat([frame, next_week.assign(day=next_week.day + pd.Timedelta(days=7))])
    assert summary(later, as_of="2027-01-11", payoff=None).status == "on_track"


@pytest.mark.parametrize(
    "frame",
    [
        WEEKS[WEEKS.day.dt.day_of_week < 5],
        WEEKS.round({"p": 2}),
        WEEKS.assign(p=WEEKS.p.where(WEEKS.p > 0.6, 0.0)),
        pd.concat([WEEKS, WEEKS]),
        weeks(8, 12),
    ],
    ids=["no weekends", "rounded", "mostly zero", "always twice", "few cases"],
)
def test_an_ordinary_feed_has_no_fault(frame):
    assert not any(each.faults for each in summary(frame, payoff=None).results.periods)


def test_a_day_that_was_quiet_last_year_too_is_not_missing():
    frame = weeks(56, 150)
    for closed, faults in ((["2026-12-30"], 1), (["2025-12-30", "2026-12-30"], 0)):
        assert (
            len(summary(frame[~frame.day.isin(pd.to_datetime(closed))], payoff=None).results.now.faults)
            == faults
        )


def test_a_week_without_scores_says_so():
    frame = WEEKS.assign(p=WEEKS.p.mask(WEEKS.day >= "2026-12-28"))
    assert "cases were not scored on 7 days from Dec 28" in summary(frame).subject


def test_an_unscored_day_after_the_period_plays_no_part():
    assert summary(WEEKS.assign(p=WEEKS.p.mask(DAY)), as_of="2026-12-31", payoff=None).status == "on_track"


def test_a_listed_holiday_is_no_alert():
    closed = ["2026-12-31", "2027-01-01", "2027-01-02", "2027-01-03"]
    frame = WEEKS[WEEKS.day < closed[0]]
    assert summary(frame).status == "stale"
    report = summary(frame, holidays=closed)
    assert report.status == "on_track" and "Allowing for the holiday" in report.to_mail_html()
    assert summary(frame, holidays=closed, every="day").status == "holiday"
    # It explains its own days, and no more.
    thin = frame[(frame.day < "2026-12-28") | (frame.index % 8 == 0)]
    assert summary(thin, holidays=closed).results.alert_kinds == ("volume",)


def test_nothing_flagged_is_an_alert_unless_luck_explains_it():
    assert "nothing_flagged" in summary(WEEKS, current_threshold=0.9999).results.alert_kinds
    rare = summary(WEEKS, current_threshold=last_week(WEEKS).p.max() + 1e-6, payoff=None).results
    assert sum(each.workload.flagged for each in rare.periods) and not rare.alerts


def test_a_losing_week_is_never_on_track():
    frame, statuses = weeks(8, 150), set()
    for as_of in pd.date_range("2026-11-23", periods=7, freq="7D"):
        report = summary(frame, as_of=as_of, payoff="tp=-120,fp=-120,fn=-400", current_threshold=0.3)
        lost = report.results.now.findings.gain.value < 0
        assert ("on track" in report.subject) != lost and ("lost" in report.subject) == lost
        statuses.add(report.status)
    assert statuses == {"watch", "on_track"}


def test_a_failing_segment_is_an_alert_and_a_steady_gap_is_a_line():
    frame = weeks(6, 4000).assign(region=lambda frame: np.array(list("ABCDEFGH"))[frame.index % 8])
    in_a = frame.region == "A"
    dead = summary(frame.assign(p=frame.p.mask(in_a & (frame.day >= "2026-12-21"), 0.001)), segment="region")
    assert dead.results.alert_kinds[0] == "segment" and "failing where region is “A”" in dead.subject
    steady = summary(frame.assign(p=frame.p.mask(in_a, frame.p / 4)), segment="region", payoff=None)
    assert steady.status == "on_track" and "By region, the share caught is" in steady.to_mail_html()


def test_a_segment_that_was_never_caught_fails_unless_its_risk_is_low():
    frame = weeks(3, 4000).assign(low=lambda frame: frame.p < 0.04, half=lambda frame: frame.index % 2 == 0)
    assert not summary(frame, segment="low").results.failures
    blind = summary(frame.assign(p=frame.p.mask(frame.half, frame.p / 100)), segment="half").results
    assert [(each.gap.segment.lower(), each.before) for each in blind.failures] == [("true", None)]


def test_a_slow_decline_does_not_become_the_usual():
    frame = weeks(30, 2000)
    report = summary(scrambled(frame, np.linspace(0, 0.4, len(frame))), history=6, payoff=None)
    decay = report.results.decay
    assert report.results.alert_kinds == ("decay",) and "ranks worse than it used to" in report.subject
    assert decay.first.first_day == frame.day.min().date() and decay.reference - decay.value > 0.05


def test_an_incident_that_is_over_raises_nothing():
    frame = weeks(16)
    report = summary(scrambled(frame, frame.day.between("2026-12-14", "2026-12-27")), payoff=None)
    assert "decay" not in report.results.alert_kinds


def test_an_approval_is_the_reference_and_its_gates_are_watched(tmp_path):
    frame = WEEKS.assign(region=WEEKS.index % 2)
    gates = {"min_auc": 0.75, "min_segment_recall": 0.5}
    approved = reportgen.approval(
        frame, label="fraud", score="p", payoff=PAYOFF, gates=gates, segment="region"
    )
    approved.save(tmp_path / "approval.json")
    following = {"policy": tmp_path / "approval.json", "current_threshold": None}
    sound = summary(frame, segment="region", **following)
    assert sound.status == "on_track" and {each.name for each in sound.results.gates} == set(gates)
    worse = summary(scrambled(frame, 0.7), **following)
    assert {"gate", "decay"} <= set(worse.results.alert_kinds)
    assert worse.results.decay.reference == approved.to_dict()["metrics"]["auc"]
    assert "'min_segment_recall' in approval.json is not watched: it needs 'segment'" in worse.notices[-1]
    own = summary(frame, gates={"min_auc": 0.6}, **following)
    assert [each.limit for each in own.results.gates] == [0.6]


def test_a_proposal_states_both_workloads_over_one_window():
    # The volume has doubled, so the usual workload of half a year is no guide to that of the last weeks.
    early, late = weeks(26, 500), weeks(13, 500, seed=1)
    frame = pd.concat([early, late])
    report = summary(frame, current_threshold=0.3)
    recent = frame[frame.day >= late.day.min()]
    assert report.results.review.flagged_now == pytest.approx((recent.p >= 0.3).sum() / 13)
    assert f"in place of {report.results.review.flagged_now:.0f}." in report.to_mail_html()


def test_a_clear_loss_is_an_alert_until_its_policy_is_replaced():
    costly = {"current_threshold": 0.9, "maturity_days": 7}
    assert "loss" in summary(WEEKS, **costly).results.alert_kinds
    policies = [{"since": "2026-01-01", "threshold": 0.9}, {"since": "2026-12-28", "threshold": 0.05}]
    mended = summary(WEEKS, policies=policies, maturity_days=7)
    assert mended.status == "watch" and mended.subject.endswith("Dec 21, under the former policy")
