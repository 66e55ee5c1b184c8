"""Which period is reported on, and what is said when its data is not there."""

import datetime

import pandas as pd
import pytest

from reportgen.analysis.core.calendar import Span
from tests.weeks import last_week, summary, weeks


@pytest.mark.parametrize(
    ("every", "as_of", "key", "first", "last"),
    [
        ("week", "2027-01-04", "2026-W53", "2026-12-28", "2027-01-03"),
        ("week", "2027-01-03", "2026-W52", "2026-12-21", "2026-12-27"),
        ("week", "2025-01-06", "2025-W01", "2024-12-30", "2025-01-05"),
        ("month", "2028-03-01", "2028-02", "2028-02-01", "2028-02-29"),
        ("month", "2027-01-31", "2026-12", "2026-12-01", "2026-12-31"),
        ("quarter", "2027-01-01", "2026-Q4", "2026-10-01", "2026-12-31"),
        ("quarter", "2026-06-30", "2026-Q1", "2026-01-01", "2026-03-31"),
        ("year", "2026-12-31", "2025", "2025-01-01", "2025-12-31"),
        ("day", "2027-01-01", "2026-12-31", "2026-12-31", "2026-12-31"),
    ],
)
def test_the_last_complete_period(every, as_of, key, first, last):
    span = Span.last_before(datetime.date.fromisoformat(as_of), every)
    assert (span.key, str(span.first_day), str(span.last_day)) == (key, first, last)


@pytest.mark.parametrize(
    ("every", "name", "first"), [("quarter", "Q4 2026", "2026-10-01"), ("year", "2026", "2026-01-01")]
)
def test_a_quarter_and_a_year_count_their_own_days(every, name, first):
    frame = weeks(110, 100)
    report = summary(frame, every=every, history=400)
    assert report.subject.startswith(f"Model summary, {name}: ")
    assert report.to_dict()["latest"]["cases"] == frame.day.between(first, "2026-12-31").sum()
    assert f"{every.title()}ly summary" in report.to_html()


def test_later_rows_play_no_part():
    frame = weeks(scores=2)
    earlier = frame.drop(last_week(frame).index)
    assert summary(frame, as_of="2026-12-30").to_dict() == summary(earlier, as_of="2026-12-30").to_dict()


def test_the_time_zone_decides_the_period():
    frame = pd.DataFrame({"day": ["2027-01-03T12:00Z", "2027-01-04T02:00Z"], "p": 0.5, "fraud": 1})
    assert summary(frame).results.now.workload.cases == 1
    assert summary(frame, timezone="America/New_York").results.now.workload.cases == 2


@pytest.mark.parametrize("ends", ["2026-12-31", "2026-12-27", "2026-11-01"])
def test_data_that_stops_early_is_stale(ends):
    frame = weeks()
    report = summary(frame[frame.day <= ends])
    assert (report.status, str(report.results.data_ends)) == ("stale", ends)
    assert "needs attention, the data stops on" in report.subject and report.needs_attention


def test_a_file_from_long_ago_is_stale():
    assert summary(weeks(), as_of="2031-01-01").subject.endswith("the data stops on Jan 3, 2027")


def test_a_gap_or_no_rows_is_empty():
    frame = weeks()
    gap = frame[(frame.day < "2026-12-21") | (frame.day >= "2026-12-28")]
    for report in (summary(gap, as_of="2026-12-28"), summary(frame[:0]), summary(frame, as_of="2020-01-01")):
        assert report.status == "empty" and "on track" not in report.subject


def test_days_that_are_always_quiet_are_not_missing():
    frame = weeks()
    assert summary(frame[frame.day.dt.day_of_week < 5]).status == "on_track"
    stamped = frame.assign(day=frame.day.dt.to_period("W").dt.start_time)
    assert summary(stamped).status == "on_track"


def test_a_day_is_compared_with_the_same_weekday():
    frame = weeks(size=4000)
    quiet_sundays = frame[(frame.day.dt.day_of_week < 6) | (frame.index % 5 == 0)]
    report = summary(quiet_sundays, every="day")
    assert report.results.check("volume").expected == pytest.approx(4000 / 35, rel=0.15)
    assert not report.results.alerts


def test_a_first_period_that_began_late_is_no_yardstick():
    frame = weeks(2)
    assert summary(frame[frame.day >= "2026-12-26"]).results.check("volume").state == "not_run"


def test_a_monthly_capacity_is_shared_out_by_days():
    report = summary(weeks(), every="week", period="month", volume=6500, capacity=3000)
    assert report.results.now.workload.capacity == pytest.approx(3000 * 7 * 12 / 365.25)
