"""A period beside its past: runs of losses, the periods that are left out, and changes in the cases."""

import numpy as np
import pandas as pd
import pytest

from reportgen.document.charts import Chart
from tests.scenarios import sigmoid
from tests.weeks import LAST_MONDAY, summary, weeks


def calls(misses):
    """Weeks of 140 cases. Each flags 35 positives, and leaves 105 cases with this many positives among them.

    A catch is worth what a false alarm costs, so the gain over acting on all is 105 - 2 * misses.
    """
    parts = []
    for back, missed in enumerate(reversed(misses)):
        days = LAST_MONDAY + pd.to_timedelta(np.arange(140) % 7 - 7 * back, "D")
        outcome = 1.0 * (np.arange(140) < 35 + missed)
        parts.append(pd.DataFrame({"day": days, "p": np.where(np.arange(140) < 35, 9, 2), "fraud": outcome}))
    return pd.concat(parts, ignore_index=True)


def of_calls(misses, **changes):
    return summary(calls(misses), current_threshold=5, payoff="tp=10,fp=-10", **changes)


def test_one_good_week_after_a_run_of_losses_is_not_on_track():
    misses = [55] * 6 + [50]
    report = of_calls(misses)
    gains = [10 * (105 - 2 * each) for each in misses]
    assert [each.findings.gain.value for each in report.results.periods] == pytest.approx(gains)
    tally = report.to_dict()["tally"]
    assert (tally["periods"], tally["lost"], tally["gain"]["value"]) == (7, 6, pytest.approx(sum(gains)))
    # Each of the 735 cases that were left alone adds or takes $10.
    assert tally["gain"]["high"] - sum(gains) == pytest.approx(1.96 * 10 * 735**0.5, rel=0.05)
    assert report.status == "watch" and report.subject.endswith("worth watching, $250 lost over 7 weeks")
    page = report.to_mail_html()
    assert "in 6 of the 7 weeks compared" in page and "$250 worse, which may be luck" in page
    assert "The $50 gained may be luck" in page and "No action is needed" not in page


def test_one_bad_week_does_not_spoil_those_after_it():
    assert of_calls([70, 50, 50, 50]).status == "on_track"


def test_a_loss_that_a_quarter_cannot_show_is_reviewed_over_the_whole_history():
    report = of_calls([56] * 13 + [57] * 3 + [62, 50] * 5 + [50])
    assert report.results.behind.is_clearly_behind
    assert report.status == "review" and report.results.review.periods == 27
    assert "no clearly better policy" not in report.to_markdown()


def test_a_search_that_finds_nothing_says_how_far_back_it_went():
    assert "A search of the last 13 weeks with outcomes found no" in summary(weeks(16)).to_markdown()


def test_a_month_with_a_few_empty_days_is_part_of_the_usual():
    frame = weeks(40, 150)
    frame = frame[frame.day >= "2026-04-01"]
    few = pd.to_datetime([f"2026-{month:02}-{day}" for month in (6, 8, 11) for day in (10, 11, 12)])
    frame = frame[~frame.day.isin(few) & ~frame.day.between("2026-09-21", "2026-09-26")]
    report = summary(frame, every="month", payoff=None)
    flagged = (frame.p >= 0.05).groupby(frame.day.dt.month).sum()
    assert report.to_dict()["usual"]["left_out"] == ["2026-09"] and report.results.compared == 7
    assert report.results.usual_flagged == flagged[[4, 5, 6, 7, 8, 10, 11]].median()
    assert "The comparisons leave out September 2026," in report.to_mail_html()


def test_a_false_alarm_rate_that_rose_with_the_risk_says_so_and_is_charted():
    frame, random = weeks(70, 600), np.random.default_rng(1)
    chance = sigmoid(np.log(frame.p / (1 - frame.p)) + 1.5 * (frame.day >= "2026-01-05"))
    frame = frame.assign(p=chance, fraud=1.0 * (random.random(len(frame)) < chance))
    frame = frame[frame.day != "2026-12-09"]
    report = summary(frame, payoff=None)
    first = frame[frame.day < frame.day.min() + pd.Timedelta(weeks=8)]
    last = frame[(frame.day >= "2026-11-02") & ~frame.day.between("2026-12-07", "2026-12-13")]
    decay, page = report.results.decay, report.to_mail_html()
    assert decay.measure == "false_alarm_rate" and decay.skipped == 1
    assert decay.value == pytest.approx((last.p >= 0.05)[last.fraud == 0].mean())
    rate = decay.also_moved[0]
    assert (rate.reference, rate.value) == pytest.approx((first.fraud.mean(), last.fraud.mean()))
    assert "higher false alarm rate" in report.subject and "That leaves out 1 week" in page
    assert f"to {last.fraud.mean():.0%} and the hit rate rose" in page
    chart = next(each for each in report.document.sections[0].blocks if isinstance(each, Chart))
    assert chart.caption == "False alarm rate, by week"
    assert chart.panels[0].marks[1].y == (decay.reference, decay.reference)


def test_a_day_that_is_long_past_has_its_year():
    frame = weeks(50, 100)
    late = summary(frame, as_of="2027-09-06", every="quarter", payoff=None)
    assert late.subject.endswith("the data stops on Jan 3")
    assert "in the week of Mar 2, 2026" in summary(frame, maturity_days=300).to_markdown()
    assert "in the week of Dec 14" in (page := summary(frame, maturity_days=14).to_markdown())
    assert "Dec 14, 2026" not in page
