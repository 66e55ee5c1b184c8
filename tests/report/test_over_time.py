"""Dated memos and approval reports, on simulated histories."""

import datetime
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from jsonschema import Draft202012Validator
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen import InputError
from reportgen.document.blocks import Paragraph, plain_text
from tests.dated import history, step

DOCS = Path(__file__).parents[2] / "docs"
BASE = {"label": "y", "score": "p", "payoff": "tp=500,fp=-100", "currency": "USD", "current_threshold": 0.5}
DATED = BASE | {"date": "date"}
WEEK_12 = "2026-03-30"


def table(**how):
    return pd.DataFrame(history(**how))


def page_one(report):
    blocks = report.document.sections[0].blocks
    return " ".join(plain_text(each.text) for each in blocks if isinstance(each, Paragraph))


def gain(rows, threshold):
    """Per case, over 0.5."""
    flags = (rows.p >= threshold).astype(int) - (rows.p >= 0.5)
    return (flags * np.where(rows.y, 500, -100)).mean()


def between(rows, stretch):
    return rows[(rows.date >= stretch["first_day"]) & (rows.date <= stretch["last_day"])]


def late_positives(weeks=16):
    """The positives of the last four weeks are mostly still recorded as negatives."""
    rows = table(weeks=weeks)
    return rows.assign(y=rows.y * ((rows.date < WEEK_12) | (rows.index % 4 == 0)))


@pytest.fixture(scope="module")
def steady():
    rows = table()
    return rows, reportgen.analyze(rows, **DATED)


def test_steady_cases_are_pooled_as_without_dates(steady):
    rows, report = steady
    dated, plain = report.to_dict(), reportgen.analyze(rows, **BASE).to_dict()
    assert (dated["over_time"]["changed_on"], dated["over_time"]["unfinished"]) == (None, None)
    assert (dated["policies"], dated["gain"]) == (plain["policies"], plain["gain"])
    assert "over_time" not in plain
    assert report.document.sections[1].heading == "Does it hold over time? No change is both clear and large"


def test_each_period_is_counted_as_its_rows_are(steady):
    rows, report = steady
    periods = report.to_dict()["over_time"]["periods"]
    assert [each["period"] for each in periods] == [f"2026-W{week:02}" for week in range(2, 22)]
    for period in periods:
        own = between(rows, period)
        flagged = own[own.p >= report.threshold]
        assert period["cases"] == len(own)
        assert period["flagged_share"] == pytest.approx(len(flagged) / len(own))
        assert period["precision"]["value"] == pytest.approx(flagged.y.mean())
        assert period["gain"]["value"] == pytest.approx(gain(own, report.threshold))
        assert period["auc"] == pytest.approx(roc_auc_score(own.y, own.p), abs=0.003)


def test_the_walk_forward_is_judged_on_real_rows_and_never_sees_their_outcomes(steady):
    rows, report = steady
    walk = report.to_dict()["over_time"]["walk_forward"]
    for each in walk["steps"]:
        assert each["gain"]["value"] == pytest.approx(gain(between(rows, each), each["threshold"]))
    shares = [each["cases"] / walk["cases"] for each in walk["steps"]]
    assert walk["gain"]["value"] == pytest.approx(
        np.dot(shares, [each["gain"]["value"] for each in walk["steps"]])
    )
    last = rows.date >= walk["steps"][-1]["first_day"]
    spoilt = reportgen.analyze(rows.assign(y=rows.y.mask(last, np.roll(rows.y, 1))), **DATED)
    steps = spoilt.to_dict()["over_time"]["walk_forward"]["steps"]
    assert [each["threshold"] for each in steps] == [each["threshold"] for each in walk["steps"]]


@pytest.mark.parametrize("after", [0, -1])
def test_a_dead_model_is_not_recommended(after):
    rows = table(separation=step(12, 1.5, after))
    report = reportgen.analyze(rows, **DATED)
    found = report.to_dict()["over_time"]
    assert reportgen.analyze(rows, **BASE).policy.rule == "threshold"
    assert (report.verdict, found["changed_on"]) == ("skip_model", WEEK_12)
    assert report.results.data.rows == (rows.date >= WEEK_12).sum()
    assert "The model stopped working around March 30, 2026." in page_one(report)
    assert found["walk_forward"]["gain"]["low"] > found["walk_forward"]["pooled_gain"]["value"]


def test_after_a_break_the_memo_is_that_of_the_cases_since():
    rows = table(rate=step(12, 0.1, 0.3))
    report = reportgen.analyze(rows, **DATED)
    day = report.to_dict()["over_time"]["advice_from"]
    alone = reportgen.analyze(rows[rows.date >= day], **BASE).to_dict()
    asked = reportgen.analyze(rows, **DATED, since=day).to_dict()
    assert report.to_dict()["gain"] == asked["gain"] == alone["gain"]
    assert asked["over_time"]["left_out"]["earlier"] == (rows.date < day).sum()


def test_since_can_pool_across_a_change_and_page_one_says_so():
    rows = table(separation=step(12, 1.5, 0))
    report = reportgen.analyze(rows, **DATED, since="2026-01-05")
    assert report.results.data.rows == len(rows)
    assert "mixes cases from both sides" in page_one(report)


def test_late_outcomes_get_both_readings_and_do_not_move_the_advice():
    rows = late_positives()
    report = reportgen.analyze(rows, **DATED)
    found = report.to_dict()["over_time"]
    assert (found["changed_on"], found["unfinished"]["late"]) == (None, "positives")
    day = found["unfinished"]["on"]
    assert abs(pd.Timestamp(day) - pd.Timestamp(WEEK_12)).days <= 3
    assert report.threshold == reportgen.analyze(rows[rows.date < day], **BASE).threshold
    assert "Either some outcomes are not in yet, or the change is real." in page_one(report)
    assert found["unfinished"]["if_real"]["gain"]["value"] == pytest.approx(
        gain(rows[rows.date >= day], report.threshold)
    )
    assert "only if" in report.headline
    assert "Approve" not in page_one(report)


def test_a_loss_in_the_last_weeks_is_the_main_risk_though_no_change_is_clear():
    rows = table(a_week=3000).assign(amount=1.0)
    rows.loc[rows.date >= "2026-05-11", "amount"] = 0.1
    report = reportgen.analyze(rows, **DATED | {"payoff": "tp=500*amount,fp=-100"})
    assert report.to_dict()["over_time"]["changed_on"] is None
    assert "Main risk: From May 11, 2026 to May 24, 2026" in page_one(report)


def test_three_actions_are_counted_by_period():
    actions = {
        "approve": {"positive": -500, "negative": 0},
        "review": {"positive": -40, "negative": -40},
        "decline": {"positive": 0, "negative": -100},
    }
    rows = table(rate=step(12, 0.1, 0.25))
    report = reportgen.analyze(rows, label="y", score="p", date="date", actions=actions)
    result = report.to_dict()

    def worth(own, key):
        bands = result["policies"][key]["bands"]
        band = np.searchsorted([each["threshold"] for each in bands[1:]], own.p, "right")
        cells = np.array(
            [[actions[each["action"]][name] for name in ("negative", "positive")] for each in bands]
        )
        return cells[band, own.y].mean()

    assert result["over_time"]["change"]["what"] == "base_rate"
    for period in result["over_time"]["periods"]:
        own = between(rows, period)
        wanted = worth(own, "recommended") - worth(own, result["over_time"]["against"])
        assert period["gain"]["value"] == pytest.approx(wanted)
    assert len(report.tables()["over_time"]) == 20


def test_maturity_days_settles_the_reading():
    rows = late_positives()
    waited = reportgen.analyze(rows, **DATED, maturity_days=28).to_dict()
    assert waited["data"]["last_date"] == "2026-03-29"
    assert (waited["over_time"]["changed_on"], waited["over_time"]["unfinished"]) == (None, None)
    later = reportgen.analyze(rows, **DATED, maturity_days=28, as_of="2026-05-04").to_dict()
    assert later["data"]["last_date"] == "2026-04-05"
    real = reportgen.analyze(rows, **DATED, maturity_days=0).to_dict()["over_time"]
    assert (real["change"]["what"], real["unfinished"]) == ("base_rate", None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (BASE | {"since": "2026-02-01"}, "'since' needs 'date'"),
        (DATED | {"since": "2027-01-01"}, "With 'since', 0 cases are left.*2026-01-05 to 2026-05-24"),
        (DATED | {"maturity_days": 400}, "With 'maturity_days', 0 cases.*'as_of'"),
    ],
)
def test_settings_that_leave_no_cases_are_refused(steady, settings, message):
    with pytest.raises(InputError, match=message):
        reportgen.analyze(steady[0], **settings)


def test_unfinished_outcomes_pass_no_gate(tmp_path):
    rows = table(weeks=40, a_week=300, rate=0.3)
    rows = rows[(rows.date < "2026-06-01") | (rows.y == 1)]
    settings = DATED | {"threshold": 0.2, "gates": "min_precision=80%,max_flagged_share=90%"}
    assert reportgen.approval(rows, **settings, maturity_days=0).passed
    report = reportgen.approval(rows, **settings)
    assert [each.status for each in report.gates] == ["lacks_evidence"] * 2
    assert any("look unfinished" in each for each in report.findings)
    assert report.to_dict()["over_time"]["every"] == "month"
    report.save(tmp_path / "approval.json")
    assert reportgen.verify(tmp_path / "approval.json", rows).differences == ()
    finished = reportgen.approval(rows, **settings, maturity_days=140)
    assert {each.name: each.status for each in finished.gates}["min_precision"] == "fail"


def test_an_approval_names_a_change_and_the_day_to_judge_from():
    rows = table(separation=step(12, 1.5, 0))
    report = reportgen.approval(rows, **DATED, threshold=0.2)
    assert any("stopped working" in each and f"“since” to {WEEK_12}" in each for each in report.findings)
    now = reportgen.approval(rows, **DATED, threshold=0.2, since=WEEK_12)
    assert now.results.data.first_date == datetime.date(2026, 3, 30)


@pytest.mark.parametrize("write", [reportgen.analyze, reportgen.approval])
def test_the_json_follows_the_schema_and_is_documented(write):
    rows = table(weeks=24, separation=step(8, 2.2, 1.2), rate=step(21, 0.1, 0.02))
    result = json.loads(write(rows, **DATED).to_json())
    Draft202012Validator(json.loads((DOCS / "results.schema.json").read_text())).validate(result)
    found, page = result["over_time"], (DOCS / "time.md").read_text()
    keys = {*found, *found["periods"][0], *found["change"], *found["unfinished"], *found["left_out"]}
    assert not [key for key in keys if f"`{key}`" not in page]


@pytest.mark.parametrize(("most", "grain"), [(10**6, None), (50_000, "week"), (1_000, "month")])
def test_an_engine_finds_the_same_change_and_counts_its_periods_exactly(most, grain, tmp_path, monkeypatch):
    pytest.importorskip("duckdb")
    from reportgen.inputs.engines import aggregate

    monkeypatch.setattr(aggregate, "FEW", 100)
    monkeypatch.setattr(aggregate, "_MOST_DATED_GROUPS", most)
    rows = table(weeks=30, a_week=2000, separation=step(21, 2.2, 1.2))
    rows.to_parquet(tmp_path / "rows.parquet")
    report = reportgen.analyze(tmp_path / "rows.parquet", **DATED, engine="duckdb")
    found = report.to_dict()["over_time"]
    assert found["changed_on"] == "2026-06-01"
    assert any(f"start of its {grain}" in each for each in report.notices) == bool(grain)
    spans = rows.date.dt.strftime("%Y-%m" if grain == "month" else "%G-W%V")
    for period in found["periods"]:
        assert period["gain"]["value"] == pytest.approx(
            gain(rows[spans == period["period"]], report.threshold)
        )


def test_an_approval_says_when_its_latest_month_is_past_the_workload_gate():
    random = np.random.default_rng(0)
    day = np.repeat(np.arange(365), 100)
    score = random.random(len(day)) ** np.where(day < 334, 2, 1.7)
    cases = {"y": random.random(len(day)) < score, "p": score, "day": np.datetime64("2025-01-01") + day}
    settings = {"label": "y", "score": "p", "date": "day", "threshold": 0.5, "maturity_days": 0}
    for limit, is_said in ((0.31, True), (0.4, False)):
        report = reportgen.approval(cases, gates={"max_flagged_share": limit}, **settings)
        assert ("In the latest month, Dec 2025" in report.to_json()) == is_said


def test_a_model_that_is_still_worse_than_at_first_has_only_partly_recovered():
    rows = table(
        weeks=30, a_week=1500, separation=lambda week: np.select([week < 12, week < 22], [2.5, 0.2], 1.0)
    )
    text = page_one(reportgen.analyze(rows, **DATED))
    first = rows[rows.date < WEEK_12]
    assert "The model partly recovered around June 8, 2026" in text
    assert f"It was {roc_auc_score(first.y, first.p):.2f} until about March 30, 2026" in text
    assert "cases since June 8, 2026" in text


@pytest.mark.parametrize(("first", "is_unused"), [("p", True), ("rival", False)])
def test_page_one_says_when_the_model_that_changed_is_neither_advised_nor_in_use(first, is_unused):
    rows = table()
    blurred = rows.p * np.random.default_rng(1).random(len(rows)) ** 2
    rows["rival"] = blurred + 0.001 + 0.3 * (1 - blurred) * (rows.date >= WEEK_12)
    scores = [first, *({"p", "rival"} - {first})]
    text = page_one(reportgen.analyze(rows, **DATED | {"score": scores}))
    assert "“rival”" in text.partition(".")[0] and "”’s" not in text
    assert ("The advice does not use that model" in text) is is_unused
