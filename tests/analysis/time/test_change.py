import datetime
from dataclasses import replace

import numpy as np
import pytest

from reportgen.analysis.core.sample import Sample
from reportgen.analysis.time.change import find_changes, latest_change
from reportgen.analysis.time.ledger import Ledger, day_numbers
from tests.dated import as_cases, history, step

WEEK_12 = datetime.date(2026, 3, 30)


def changes(columns, matured=False):
    cases = as_cases(columns)
    return find_changes(Ledger.of(Sample(cases), "p", day_numbers(cases)), matured=matured)


def near(day, other, days=3):
    return abs((day - other).days) <= days


@pytest.mark.parametrize("seed", range(5))
def test_steady_and_seasonal_cases_show_no_change(seed):
    assert latest_change(as_cases(history(seed=seed)), "p") is None
    seasons = history(60, rate=lambda week: 0.1 + 0.04 * np.sin(week / 4 + seed), seed=seed)
    assert latest_change(as_cases(seasons), "p") is None


def test_a_dead_model_is_a_break_in_the_ranking():
    found = latest_change(as_cases(history(separation=step(12, 1.5, 0))), "p")
    assert (found.kind, found.what, found.since) == ("break", "ranking", found.on)
    assert near(found.on, WEEK_12)
    assert found.before.auc == pytest.approx(0.856, abs=0.02)
    assert found.after.auc == pytest.approx(0.5, abs=0.03)


def test_a_rescaled_model_is_a_break_in_the_scores():
    columns = history()
    columns["p"] = np.where(columns["date"] < np.datetime64("2026-04-01"), columns["p"], columns["p"] ** 0.5)
    found = latest_change(as_cases(columns), "p")
    assert (found.what, found.on) == ("scores", datetime.date(2026, 4, 1))


def test_the_later_of_two_breaks_is_found():
    found = latest_change(as_cases(history(separation=step(5, 2.5, 1), rate=step(12, 0.1, 0.25))), "p")
    assert found.what == "base_rate"
    assert near(found.on, WEEK_12)


def test_after_a_fade_only_the_last_weeks_are_like_today():
    found = latest_change(as_cases(history(40, 2000, separation=lambda week: 1.8 - week / 30)), "p")
    assert (found.kind, found.what) == ("fade", "ranking")
    assert found.on < datetime.date(2026, 5, 1) < datetime.date(2026, 8, 15) < found.since


def test_a_short_outage_long_ago_is_no_change():
    columns = history(30, separation=lambda week: np.where((week >= 8) & (week < 9), 0, 1.5))
    assert latest_change(as_cases(columns), "p") is None


@pytest.mark.parametrize("after", [0.02, 0.3])
def test_a_shift_at_the_very_end_may_be_late_outcomes(after):
    columns = history(15, rate=step(12, 0.1, after))
    found = changes(columns)
    assert found.latest is None
    assert near(found.unfinished.on, WEEK_12)
    assert changes(columns, matured=True).latest.on == found.unfinished.on


def test_among_noisy_weeks_a_last_one_with_hardly_any_positives_is_suspect():
    rates = np.array([*[0.08, 0.2, 0.14, 0.06, 0.18] * 3, 0.03])
    found = changes(history(16, 1500, rate=lambda week: rates[week.astype(int)]))
    assert (found.latest, found.unfinished.on) == (None, datetime.date(2026, 4, 20))


def test_positives_that_only_begin_at_the_end_are_a_change_and_not_late_outcomes():
    found = changes(history(15, rate=step(12, 0, 0.2)))
    assert (found.unfinished, found.latest.what) == (None, "base_rate")


def test_row_order_and_counts_play_no_part():
    cases = as_cases(history(separation=step(12, 1.5, 0.5)))
    twice = cases.take(np.random.default_rng(1).permutation(np.tile(np.arange(len(cases)), 2)))
    counted = latest_change(replace(cases, count=np.full(len(cases), 2.0)), "p")
    found = latest_change(twice, "p")
    assert (found.on, found.before.cases, found.after.auc) == (
        counted.on,
        counted.before.cases,
        pytest.approx(counted.after.auc),
    )


def test_one_day_one_class_or_no_dates_show_no_change():
    cases = as_cases(history(3))
    assert latest_change(cases.take(slice(50)), "p") is None
    assert latest_change(cases.take(cases.outcome == 0), "p") is None
    assert latest_change(replace(cases, date=None), "p") is None
