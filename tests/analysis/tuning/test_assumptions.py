"""Named assumptions, from the settings to the documents, against sums over the rows."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.analysis.core.policy import FLAG_NONE, PerCase
from reportgen.document.blocks import Chart
from tests.scenarios import sigmoid

COLUMNS = {"label": "churn", "score": "p"}
CAMPAIGN = {
    **COLUMNS,
    "payoff": {"tp": "margin * min(fee * months, cap)", "fn": -10},
    "assumptions": {
        "margin": {"value": "60%", "range": ["50%", "70%"], "source": "Finance"},
        "cap": {"value": 1500, "label": "Ceiling on worth"},
        "offer": 30,
    },
    "success_rate": "30%",
    "action_cost": "offer + fee / 10",
    "volume": 10_000,
    "period": "month",
    "currency": "USD",
}
STATED = {"margin": 0.6, "cap": 1500, "offer": 30, "success_rate": 0.3}


@pytest.fixture(scope="module")
def frame():
    random, rows = np.random.default_rng(5), 3000
    chance = sigmoid(random.normal(-1.5, 1.5, rows))
    return pd.DataFrame(
        {
            "churn": (random.random(rows) < chance).astype(int),
            "p": chance.round(4),
            "fee": random.lognormal(4, 0.7, rows).round(2),
            "months": random.integers(6, 37, rows),
            "day": pd.Timestamp("2026-12-07") + pd.to_timedelta(np.arange(rows) % 28, "D"),
        }
    )


def value_per_case(frame, flags, **moved):
    """What acting on the flagged rows adds over doing nothing."""
    margin, cap, offer, rate = (STATED | moved).values()
    saved = rate * (margin * np.minimum(frame.fee * frame.months, cap) + 10)
    return float((flags * (frame.churn * saved - offer - frame.fee / 10)).mean())


@pytest.fixture(scope="module")
def approved(frame):
    return reportgen.approval(frame, **CAMPAIGN, approval={"threshold": 0.25})


def test_each_assumption_moves_the_value_as_the_rows_say(frame, approved):
    found, flags = approved.to_dict()["sensitivity"], frame.p >= 0.25
    assert set(found) == {*STATED, "action_cost", "fn", "base_rate"}
    ends = {"margin": (0.5, 0.7), "cap": (750, 3000), "offer": (15, 60), "success_rate": (0.15, 0.6)}
    for name, (low, high) in ends.items():
        points = (low, STATED[name], high)
        assert found[name]["values"] == pytest.approx(
            [value_per_case(frame, flags, **{name: x}) for x in points]
        )
        gains = [value_per_case(frame, 1.0 * flags - (frame.p >= 0.5), **{name: x}) for x in points]
        assert [each["value"] for each in found[name]["gains"]] == pytest.approx(gains)
    for name in ("margin", "offer", "success_rate"):
        assert value_per_case(frame, flags, **{name: found[name]["value_break_even"]}) == pytest.approx(
            0, abs=1e-6
        )
        even = {name: found[name]["break_even"]}
        assert value_per_case(frame, 1.0 * flags - (frame.p >= 0.5), **even) == pytest.approx(0, abs=1e-6)


def test_a_break_even_is_found_where_the_gain_is_not_a_straight_line(frame):
    settings = {"payoff": {"tp": "900 / (1 + rate) / (1 + rate)", "fp": -400}, "assumptions": {"rate": 0.1}}
    found = reportgen.approval(frame, **COLUMNS, **settings, approval={"threshold": 0.4}).to_dict()
    flagged = frame.churn[frame.p >= 0.4]
    expected = np.sqrt(900 * flagged.sum() / (400 * (1 - flagged).sum())) - 1
    assert found["sensitivity"]["rate"]["value_break_even"] == pytest.approx(expected, rel=1e-6)


def test_all_at_once_agrees_with_plain_draws_over_the_rows(frame, approved):
    random, flagged = np.random.default_rng(0), frame[frame.p >= 0.25]
    spans = {"margin": (0.5, 0.7), "cap": (750, 3000), "offer": (15, 60), "rate": (0.15, 0.6), "fn": (5, 20)}
    margin, cap, offer, rate, miss = (
        (stated + random.random(4000) * (random.choice(span, 4000) - stated))[:, None]
        for stated, span in zip((*STATED.values(), 10), spans.values(), strict=True)
    )
    fee, months, churn = (flagged[name].to_numpy() for name in ("fee", "months", "churn"))
    values = (churn * rate * (margin * np.minimum(fee * months, cap) + miss) - offer - fee / 10).sum(1) / len(
        frame
    )
    found = approved.to_dict()["assumptions"]["all_at_once"]["value"]
    assert 0.5 < found["pays"] < 1
    assert found["pays"] == pytest.approx((values > 0).mean(), abs=0.015)
    assert [found[key] for key in ("low", "median", "high")] == pytest.approx(
        np.quantile(values, (0.05, 0.5, 0.95)), abs=values.std() / 8
    )


def test_page_one_says_what_halving_the_success_rate_does_to_the_value(frame):
    report = reportgen.analyze(frame, **CAMPAIGN)
    result = report.to_dict()
    low, stated, _ = (
        f"${round(10_000 * each, -2):,.0f}" for each in result["sensitivity"]["success_rate"]["values"]
    )
    page = repr(report.document.sections[0])
    risk = "If the success rate is 15% and not 30%, the advice’s lead over doing nothing falls from "
    assert risk + stated[:3] in page and f" to {low} a month. With all" in page
    section = next(each for each in report.document.sections if each.key == "sensitivity")
    axis = next(each for each in section.blocks if isinstance(each, Chart)).panels[0].y
    assert axis.wording(max(axis.ticks)) == "Success rate"
    schema = json.loads((Path(__file__).parents[3] / "docs/results.schema.json").read_text())
    jsonschema.validate(result, schema)


def test_campaign_profit_is_that_of_empulse():
    from empulse.metrics import mpc_score

    data = {"churn": [0, 1, 0, 1, 0, 1, 0, 1], "p": [0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.8, 0.9]}
    terms = {"payoff": {"tp": "clv - offer", "fp": "-offer"}, "assumptions": {"clv": 200, "offer": 10}}
    result = reportgen.analyze(data, **COLUMNS, **terms, success_rate="30%", action_cost=1).to_dict()
    theirs = mpc_score(data["churn"], data["p"], accept_rate=0.3, clv=200, incentive_cost=10, contact_cost=1)
    assert max(each["payoff_per_case"] for each in result["policies"].values()) == pytest.approx(theirs)
    assert theirs == pytest.approx(23.875)


def test_a_budget_at_one_price_is_a_capacity(frame):
    settings = {**COLUMNS, "payoff": {"tp": 900}, "action_cost": 45, "volume": 10_000}
    paid, capped = (
        reportgen.analyze(frame, **settings, **each) for each in ({"budget": 50_000}, {"capacity": 1111})
    )
    assert paid.policy == capped.policy != reportgen.analyze(frame, **settings).policy
    assert "budget of 50,000" in repr(paid.document.sections[0])


def test_a_budget_goes_to_the_cases_that_return_most_on_their_cost(frame, tmp_path):
    settings = CAMPAIGN | {"action_cost": "offer / 6 + fee", "budget": 40_000}
    report = reportgen.analyze(frame, **settings)
    assert isinstance(report.policy, PerCase)
    report.save(tmp_path / "memo.json")
    queue = reportgen.apply(tmp_path / "memo.json", frame)
    cost, room = 5 + frame.fee, 40_000 / 10_000 * len(frame)
    assert 0.97 * room < cost[queue.flagged].sum() <= room
    expected = frame.p * 0.3 * (0.6 * np.minimum(frame.fee * frame.months, 1500) + 10) - cost
    best = (expected / cost).sort_values(ascending=False).index
    assert expected[queue.flagged].sum() > 0.96 * expected[best][cost[best].cumsum() <= room].sum()
    for option in report.results.options.values():
        if option.policy.rule == "threshold":
            assert option.within_limits == (cost[frame.p >= option.policy.threshold].sum() <= room)
    alone = {**COLUMNS, "date": "day", "as_of": "2027-01-04", "policy": tmp_path / "memo.json"}
    assert reportgen.summary(frame, **alone).settings.payoff == report.settings.payoff


@pytest.mark.parametrize("tp", [100, "fee"])
def test_an_action_that_costs_more_than_it_brings_is_not_advised(frame, tp):
    report = reportgen.analyze(frame, **COLUMNS, payoff={"tp": tp}, success_rate="1%", action_cost=45)
    assert report.policy == FLAG_NONE
    assert "sensitivity" in [each.key for each in report.document.sections]


@pytest.mark.parametrize("extra", [{}, {"action_cost": "offer / 6 + fee", "budget": 40_000}])
def test_an_engine_gives_what_the_rows_give(frame, tmp_path, extra):
    frame.to_parquet(tmp_path / "cases.parquet")
    counted, loaded = (
        reportgen.analyze(tmp_path / "cases.parquet", engine=engine, **CAMPAIGN | extra).to_dict()
        for engine in ("duckdb", "memory")
    )
    assert counted["data"]["mean_amounts"] == pytest.approx(loaded["data"]["mean_amounts"])
    assert counted["assumptions"]["value"] == pytest.approx(loaded["assumptions"]["value"], rel=0.01)


def test_an_approval_with_assumptions_is_verified(frame, tmp_path):
    frame.to_csv(tmp_path / "cases.csv", index=False)
    reportgen.approval(tmp_path / "cases.csv", **CAMPAIGN, budget=40_000).save(tmp_path / "approval.pdf")
    assert reportgen.verify(tmp_path / "approval.pdf", tmp_path / "cases.csv").ok


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"payoff": {"tp": "margn * fee"}}, "neither an assumption nor a column.*Did you mean 'margin'"),
        ({"assumptions": {"margin": 1, "cap": 9, "offer": 1, "Months": 2}}, "'Months' is an assumption"),
        (
            {"payoff": {"tp": "fee / (months - 6)"}},
            r"divides by months - 6, which is zero in row \d+ of cases",
        ),
        ({"payoff": {"tp": "fee / (months - 6)"}, "engine": "duckdb"}, r"zero in \d+ of the rows"),
        ({"payoff": {"tp": "fee / (offer - 20)"}}, "reaches zero as 'offer' ranges from 15 to 60"),
        ({"budget": 9, "volume": None}, "needs 'volume'"),
        ({"budget": 9, "action_cost": 10}, "one action costs 10"),
        ({"budget": 9, "confidence": "95%"}, "cannot vouch"),
    ],
)
def test_bad_input_is_refused_with_its_cause(frame, tmp_path, changes, message):
    frame.to_csv(tmp_path / "cases.csv", index=False)
    with pytest.raises(InputError, match=message):
        reportgen.analyze(tmp_path / "cases.csv", **CAMPAIGN | changes)


@pytest.mark.parametrize("loss", ["-900 * lost", "-fee * months * lost"])
def test_assumptions_move_the_value_of_three_actions(frame, loss):
    actions = {
        "approve": {"positive": loss},
        "review": {"positive": "-3 * minutes", "negative": "-minutes", "capacity": "10%"},
        "decline": {"negative": -300},
    }
    report = reportgen.analyze(frame, **COLUMNS, actions=actions, assumptions={"lost": "80%", "minutes": 20})
    found, cases = report.to_dict()["sensitivity"], report._analysis.sample.cases
    action, positive = report.policy.assign(cases).tier, frame.churn.to_numpy()
    at_stake = positive * (900 if "900" in loss else (frame.fee * frame.months).to_numpy())
    # Out of sample, the policy is a little different from the one on all rows.
    moved = np.diff(found["lost"]["values"])[0]
    assert moved == pytest.approx(0.4 * (at_stake * (action > 0)).mean(), rel=0.03)
    losses = {each["value"]: each["loss"] for each in found["lost"]["scenarios"]}
    assert losses[0.4] > 10 * losses[0.8] >= 0
    assert "If “lost” is 40% and not 80%, the advice’s lead over" in repr(report.document.sections[0])
    assert "sensitivity" in [each.key for each in report.document.sections]
