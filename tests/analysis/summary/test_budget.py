"""A summary watches a budget where the cost of acting differs by case."""

import numpy as np
import pytest

from tests.weeks import LAST_MONDAY, THRESHOLD, last_week, summary, weeks

COSTS = {"payoff": {"fn": -2400}, "action_cost": "0.1*amount + 20", "volume": 1500}


def priced(seed, rise=1.0):
    frame = weeks(6, seed=seed)
    amounts = np.random.default_rng(seed).lognormal(6.5, 0.9, len(frame))
    return frame.assign(amount=amounts * np.where(frame.day >= LAST_MONDAY, rise, 1))


def spent(frame):
    return (0.1 * frame.amount + 20)[frame.p >= THRESHOLD].sum()


@pytest.mark.parametrize(("period", "budget"), [("week", 77_000), ("day", 11_000)])
def test_dearer_cases_raise_an_alert_at_the_same_workload(period, budget):
    frame = priced(0, rise=1.6)
    report = summary(frame, **COSTS, budget=budget, period=period, every="week")
    check = next(each for each in report.to_dict()["checks"] if each["kind"] == "budget")
    assert (check["value"], check["expected"]) == pytest.approx((spent(last_week(frame)), 77_000))
    assert report.subject.endswith("needs attention, spending is over budget") and not report.notices


def test_a_budget_that_is_filled_on_average_raises_none():
    frames = [priced(seed) for seed in range(12)]
    budget = np.mean([spent(each) / 6 for each in frames])
    checks = [summary(each, **COSTS, budget=budget, period="week").results.check("budget") for each in frames]
    assert any(each.value > budget for each in checks) and {each.state for each in checks} == {"clear"}
