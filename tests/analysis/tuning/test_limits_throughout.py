"""Every figure in a document keeps to the budget and the other limits. Checked by brute force on the rows."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.core.policy import PerCase
from reportgen.sections.memo.what_if import _limit_sliders
from reportgen.sections.wording import Wording
from reportgen.settings import Settings
from tests.scenarios import sigmoid

ROWS, BUDGET, CATCH = 20_000, 120_000, 300
JOB = {"label": "churn", "score": "p", "payoff": {"tp": CATCH}, "volume": ROWS, "period": "month"}
JOB |= {"currency": "USD"}
FLAT, BY_CASE = ({**JOB, "action_cost": cost, "budget": BUDGET} for cost in (50, "offer"))


def simulated(rows=ROWS, seed=3, spread=0.1):
    random = np.random.default_rng(seed)
    chance = sigmoid(random.normal(-1.3, 1.4, rows))
    return pd.DataFrame(
        {
            "churn": (random.random(rows) < chance).astype(int),
            "p": chance.round(5),
            "offer": (50 * random.lognormal(0, spread, rows)).round(2),
            "region": random.choice(["North", "South", "West"], rows),
        }
    )


@pytest.fixture(scope="module")
def frame():
    return simulated().sort_values("p", ascending=False, ignore_index=True)


def costs_of(frame, job):
    return frame.offer if job is BY_CASE else pd.Series(50.0, frame.index)


def driver(results, name):
    return next(each for each in results.sensitivity if each.name == name)


def words(report):
    return report.to_markdown().replace("\n", " ")


@pytest.mark.parametrize("job", [FLAT, BY_CASE], ids=["flat", "by case"])
def test_the_same_budget_buys_more_or_fewer_actions_as_their_cost_moves(frame, job):
    found = reportgen.approval(frame, **job, approval={"threshold": 0.62}).results.judgement
    moved, flags = driver(found, "action_cost"), frame.p >= 0.62
    for scenario, value in zip(moved.scenarios[::8], moved.values, strict=True):
        cost = costs_of(frame, job) * scenario.value / moved.stated
        earned = CATCH * frame.churn - cost
        kept = earned[flags].sum() * min(1, BUDGET / cost[flags].sum())
        best = earned.cumsum()[cost.cumsum() <= BUDGET].max()
        assert value * ROWS == pytest.approx(kept)
        assert 0.98 * BUDGET < cost[frame.p >= scenario.best.threshold].sum() <= BUDGET
        assert scenario.loss * ROWS == pytest.approx(best - kept, abs=0.03 * best)
    assert [each.value for each in moved.gains] == pytest.approx(
        [value - lot for value, lot in zip(moved.values, random_pick_values(frame, job), strict=True)]
    )


def random_pick_values(frame, job):
    """Per case, at half, the stated and twice the cost. At twice the cost, half of the pick is paid for."""
    cost = costs_of(frame, job)
    portion = BUDGET / cost.sum()
    return [portion * (CATCH * frame.churn - times * cost).mean() / max(times, 1) for times in (0.5, 1, 2)]


@pytest.mark.parametrize("job", [FLAT, BY_CASE], ids=["flat", "by case"])
def test_no_draw_spends_more_than_the_budget(frame, job):
    found = reportgen.approval(frame, **job, ranges={"tp": "0.9999x:1x"}, approval={"threshold": 0.62})
    flags = frame.p >= 0.62
    # The 5th percentile of the value is at the 95th of the cost.
    spend = 1.9 * costs_of(frame, job)[flags].sum()
    worth = (CATCH * frame.churn[flags].sum() - spend) * BUDGET / spend
    assert found.results.judgement.outlook.values.low * ROWS == pytest.approx(worth, rel=1e-3)


def test_a_capacity_still_holds_where_cheaper_actions_would_outrun_it(frame):
    report = reportgen.analyze(frame, **FLAT, capacity=3000)
    cheapest = driver(report.results, "action_cost").scenarios[0]
    assert 2950 < cheapest.best_share * ROWS <= 3000
    assert _limit_sliders(report.results, Wording(report.settings))[0].stated == pytest.approx(3000)
    assert "More capacity and a larger budget would pay" in words(report)
    again = Settings.read(report.settings.model_dump(mode="json"))
    assert (again.capacity.count, again.own_capacity.count) == (BUDGET // 50, 3000)


def test_a_budget_that_no_longer_pays_for_one_action_is_no_fault(frame):
    report = reportgen.analyze(frame, **FLAT | {"budget": 60, "volume": 20})
    assert driver(report.results, "action_cost").scenarios[-1].best_share == 0


def test_more_positives_do_not_bring_more_capacity(frame):
    report = reportgen.analyze(frame, **JOB, action_cost=50, capacity="10%")
    moved, flags = driver(report.results, "base_rate"), frame.p >= report.policy.threshold
    for scenario in moved.scenarios[::4]:
        weight = np.where(
            frame.churn, scenario.value / moved.stated, (1 - scenario.value) / (1 - moved.stated)
        )
        earned = weight * (CATCH * frame.churn - 50)
        done = min(1, 0.1 * ROWS / weight[flags].sum())
        best = earned.cumsum()[weight.cumsum() <= 0.1 * ROWS].max()
        assert scenario.kept_done == pytest.approx(done)
        assert 0.098 < scenario.best_share <= 0.1 + 1e-6
        assert scenario.loss * ROWS == pytest.approx(best - done * earned[flags].sum(), abs=0.02 * best)
    assert f"the capacity of 2,000 a month covers only {done:.0%} of" in words(report)


def test_it_says_where_fewer_positives_break_a_constraint(frame):
    report = reportgen.analyze(frame, **JOB, action_cost=50, min_precision="60%")
    moved, flags = driver(report.results, "base_rate"), frame.p >= report.policy.threshold
    for scenario in moved.scenarios:
        weight = np.where(
            frame.churn, scenario.value / moved.stated, (1 - scenario.value) / (1 - moved.stated)
        )
        assert scenario.kept_breaks == (np.average(frame.churn[flags], weights=weight[flags]) < 0.6)
    assert "would no longer keep a hit rate of at least 60%" in words(report)


@pytest.mark.parametrize("seed", range(4))
def test_segments_that_are_alike_gain_nothing_from_their_own_thresholds_under_a_budget(seed):
    results = reportgen.analyze(simulated(4000, seed), **BY_CASE, segment="region").results
    value = results.options["recommended"].expected.payoff_per_case
    assert -0.04 * value < results.separate_thresholds["region"].gain.value < 0.01 * value


@pytest.mark.parametrize(
    "limit",
    [{"budget": BUDGET}, {"capacity": "12%"}, {"min_recall": "93%"}, {"min_precision": "70%"}],
    ids=str,
)
@pytest.mark.parametrize("seed", range(3))
def test_the_thresholds_listed_for_segments_keep_to_the_limits(limit, seed):
    frame = simulated(4000, seed)
    frame["p"] = frame.p.where(frame.region != "North", frame.p / 3)
    found = reportgen.analyze(frame, **JOB, action_cost="offer", **limit, segment="region").results
    listed = found.separate_thresholds["region"].policies
    flags = frame.p >= frame.region.map({name: each.threshold for name, each in listed.items()})
    assert len(listed) == 3
    assert frame.offer[flags].sum() * ROWS / 4000 <= limit.get("budget", np.inf)
    assert flags.mean() <= (0.12 if "capacity" in limit else 1)
    assert frame.churn[flags].sum() / frame.churn.sum() >= 0.93 * ("min_recall" in limit)
    assert frame.churn[flags].mean() >= 0.7 * ("min_precision" in limit)


@pytest.mark.parametrize("job", [FLAT, BY_CASE], ids=["flat", "by case"])
def test_page_one_says_what_a_larger_budget_would_bring(frame, job):
    report = reportgen.analyze(frame, **job)
    step, cost = report.results.decision.paying_capacity, costs_of(frame, job)
    earned = CATCH * frame.churn - cost
    pays = CATCH * frame.p > cost
    assert step.spend * ROWS == pytest.approx(cost[pays].sum(), rel=0.05)
    kept = earned[reportgen.apply(report, frame).flagged].sum()
    assert step.extra.value * ROWS == pytest.approx(earned[pays].sum() - kept, rel=0.03)
    assert "A larger budget would pay:" in repr(report.document.sections[0])
    assert "would pay:" not in words(reportgen.analyze(frame, **job | {"budget": 10 * BUDGET}))


def test_a_policy_has_one_value_and_page_one_says_if_one_threshold_may_do():
    kinds = set()
    for seed in range(16):
        report = reportgen.analyze(simulated(2000, seed), **BY_CASE)
        found = report.results
        advice, rule, threshold = (found.options[key] for key in ("recommended", "per_case", "one_threshold"))
        kinds.add(type(advice.policy))
        same = rule if isinstance(advice.policy, PerCase) else threshold
        assert same.expected == advice.expected
        lead = rule.expected.payoff_per_case - threshold.expected.payoff_per_case
        assert found.decision.per_case_gain.value == pytest.approx(lead)
        is_unclear = same is rule and found.decision.per_case_gain.low <= 0
        assert ("may do as well" in repr(report.document.sections[0])) == is_unclear
    assert len(kinds) == 2


def test_the_queue_s_headline_gives_the_rule_that_cuts_it():
    frame = simulated(3000, spread=0.6)
    report = reportgen.analyze(frame, **BY_CASE)
    queue, factor = reportgen.apply(report, frame), report.policy.budgeted.cost_factor
    assert f"above 0 even with the cost of acting counted {factor:g} times" in queue.headline
    assert (queue.expected_gains - (factor - 1) * frame.offer[queue.flagged]).min() == pytest.approx(0, abs=1)
