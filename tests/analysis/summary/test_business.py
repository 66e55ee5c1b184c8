"""Promised against delivered, the gain that scores imply, and the differences from 0.5 and no model."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.cases import Cases
from reportgen.document.charts import Bars
from reportgen.render.charts.layout import lay_out
from reportgen.render.theme import theme_for
from tests.scenarios import sigmoid
from tests.weeks import PAYOFF, THRESHOLD, last_week, summary, weeks, without_outcomes

COLUMNS = {"label": "fraud", "score": "p", "currency": "USD"}
AMOUNTS = {"tp": "-20", "fp": "-5-0.1*amount", "fn": "-amount"}
STORED = Path(__file__).parents[2] / "report/stored"


def quarter(seed, rows=27_600, share=0.1, lead=2.0, scale=1.0):
    random = np.random.default_rng(seed)
    fraud = random.random(rows) < share
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2026-10-01") + pd.to_timedelta(np.arange(rows) % 92, "D"),
            "p": sigmoid(2 * random.normal(lead * fraud) - 4.2),
            "amount": scale * random.lognormal(5, 0.4, rows),
            "fraud": 1.0 * fraud,
        }
    )


@pytest.fixture(scope="module")
def memo(tmp_path_factory):
    path = tmp_path_factory.mktemp("promise") / "memo.json"
    stated = {"payoff": AMOUNTS, "current_threshold": 0.7, "volume": 300, "period": "day"}
    reportgen.analyze(quarter(0), **COLUMNS, **stated).save(path)
    return path


def review(frame, policy, **changes):
    given = {"payoff": AMOUNTS, "policy": policy, "current_threshold": None, "every": "quarter"}
    return summary(frame, **given | changes)


def test_both_ends_are_against_the_memos_own_reference(memo):
    frame = quarter(1, 31_000)
    report = review(frame, memo)
    promise = report.to_dict()["promise"]
    assert promise["promised"] == pytest.approx(json.loads(memo.read_text())["gain"]["value"] * 300 * 92)
    flags = report.results.policy.flags(
        Cases(frame.fraud.values, {"p": frame.p.values}, amounts={"amount": frame.amount.values})
    )
    stakes = np.where(frame.fraud, frame.amount - 20, -5 - 0.1 * frame.amount)
    assert promise["delivered"] == pytest.approx((flags - (frame.p >= 0.7)) @ stakes)
    assert sum(promise["bridge"].values()) == pytest.approx(promise["delivered"] - promise["promised"])
    assert "Against the threshold of 0.7 (in use before the memo), the memo promised" in report.to_html()
    assert "promise" in report.figures()


def test_a_first_review_holds_the_share_caught_against_the_promise(memo):
    frame = quarter(2, rows=31_000, lead=1.2)
    report = review(frame, memo)
    blocks = report.document.sections[0].blocks
    checks, chart = (next(x for x in blocks if getattr(x, "key", "") == key) for key in ("checks", "promise"))
    promised = json.loads(memo.read_text())["policies"]["recommended"]["out_of_sample"]["recall"]
    row = next(each for each in checks.rows if each[0] == "Share caught (recall)")
    caught = report.results.judged.findings.recall.value
    assert (row[1].text, *row[2:]) == ("Lower than promised", f"{caught:.0%}", f"promised {promised:.0%}")
    (panel,) = chart.panels
    bars = (each for each in panel.marks if isinstance(each, Bars))
    tones = {panel.x.wording(at): each.tone for each in bars for at in each.x}
    assert [tones[name] for name in ("Promised", "Volume", "Ranking")] == ["ink", "accent", "contrast"]
    on_a_phone = lay_out(chart, theme_for(report.settings), narrow=True).rows[0][0].axes.x_ticks
    assert {" ".join(lines).strip() for _, lines in on_a_phone} == tones.keys()


def test_a_former_threshold_of_one_half_has_one_name(tmp_path):
    reportgen.analyze(quarter(0), **COLUMNS, payoff=AMOUNTS, current_threshold=0.5).save(tmp_path / "m.json")
    page = review(quarter(1), tmp_path / "m.json").to_html()
    assert "saved against the default threshold of 0.5" in page
    assert "Against the default threshold of 0.5 (in use before the memo), the memo promised" in page


@pytest.mark.parametrize(
    ("change", "cause", "sign"),
    [
        ({"rows": 9_200}, "volume", -1),
        ({"share": 0.06}, "base_rate", -1),
        ({"lead": 0.8}, "ranking", -1),
        ({"scale": 1.5}, "amounts", 1),
    ],
)
def test_a_change_is_put_down_to_its_cause(memo, change, cause, sign):
    promise = review(quarter(2, **change), memo).to_dict()["promise"]
    parts = promise["bridge"]
    assert sign * parts[cause] > 0.7 * abs(promise["difference"])
    assert max(abs(value) for name, value in parts.items() if name != cause) < 0.4 * abs(parts[cause])
    assert sum(parts.values()) == pytest.approx(promise["difference"])


def test_the_memos_own_cases_deliver_its_promise(tmp_path):
    frame = quarter(3)
    settings = {"payoff": {"fp": "-offer", "fn": "-margin * amount"}, "assumptions": "offer=9,margin=60%"}
    reportgen.approval(frame, **COLUMNS, **settings, threshold=0.1, gates="min_auc=0.7").save(
        tmp_path / "a.json"
    )
    promise = review(frame, tmp_path / "a.json", **settings).to_dict()["promise"]
    assert promise["delivered"] == pytest.approx(promise["promised"])
    assert promise["seen"] == pytest.approx(promise["expected"])
    assert not any(promise["bridge"].values())


def test_only_the_days_under_the_policy_count(memo):
    policies = [{"since": "2026-01-01", "threshold": 0.7}, {"since": "2026-12-01", "policy": memo}]
    frame = quarter(1)
    promise = review(frame, None, policies=policies).to_dict()["promise"]
    assert promise["first_day"] == "2026-12-01"
    assert promise["seen"]["cases"] == promise["expected"]["cases"] == 31 * 300


def test_with_outcomes_of_flagged_cases_only_volume_is_told_apart(tmp_path):
    frame, settings = quarter(1), {"payoff": {"fp": -10, "fn": -90}}
    memo = reportgen.analyze(quarter(0), **COLUMNS, **settings)
    memo.save(tmp_path / "memo.json")
    reviewed = without_outcomes(frame, frame.p < memo.policy.threshold)
    partial, whole = (review(each, tmp_path / "memo.json", **settings) for each in (reviewed, frame))
    promise = partial.to_dict()["promise"]
    assert promise["delivered"] == pytest.approx(whole.to_dict()["promise"]["delivered"])
    assert list(promise["bridge"]) == ["volume", "unexplained"] and "cannot be told from" in partial.to_html()


def test_a_promise_that_cannot_be_checked_is_named(memo):
    report = review(quarter(1), memo, currency="EUR")
    assert report.to_dict()["promise"] is None and "it was made in USD" in report.notices[-1]


def test_a_memo_of_the_first_release_has_a_promise():
    frame = pd.read_csv(STORED / "scores.csv").assign(day="2027-01-03")
    report = reportgen.summary(
        frame, label="label", date="day", policy=STORED / "memo.json", as_of="2027-01-04"
    )
    promise = report.to_dict()["promise"]
    assert promise["promised"] == pytest.approx(123.236384 * 500)
    assert promise["delivered"] == pytest.approx((317.527376 - 188.848448) * 500)


def gain_of(frame, flags, chances):
    return (flags * (chances * (PAYOFF["tp"] - PAYOFF["fn"]) + (1 - chances) * PAYOFF["fp"])).sum()


def test_without_any_outcomes_the_scores_are_taken_as_they_stand():
    frame = last_week(weeks())
    report = summary(without_outcomes(frame, frame.p > 0), maturity_days=14)
    extra = (frame.p >= THRESHOLD) & (frame.p < 0.5)
    implied = report.to_dict()["implied"]
    assert implied == {
        "period": "2026-W53",
        "gain": pytest.approx(gain_of(frame, extra, frame.p)),
        "corrected": False,
    }
    assert "That is an estimate" in report.to_mail_html()


def test_earlier_outcomes_correct_scores_that_are_too_high():
    frame = weeks()
    overstated = frame.assign(p=sigmoid(np.log(frame.p / (1 - frame.p)) + 1))
    found = summary(overstated, maturity_days=14, current_threshold=0.125, capacity="40%").to_dict()
    assert found["latest"]["against"] == "default" and found["implied"]["corrected"]
    now, true = last_week(overstated), last_week(frame).p
    extra = now.p.between(0.125, 0.5, inclusive="left")
    assert found["implied"]["gain"] == pytest.approx(gain_of(now, extra, true), rel=0.15)
    assert gain_of(now, extra, now.p) > 2 * found["implied"]["gain"]


def test_nothing_is_implied_by_drifted_scores_or_amounts_that_come_with_the_outcome():
    assert summary(weeks(scores=1.0), maturity_days=14).to_dict()["implied"] is None
    frame = weeks()
    pending = frame.day >= "2026-12-21"
    frame = without_outcomes(frame.assign(loss=(2400 * frame.fraud).mask(pending)), pending)
    assert summary(frame, maturity_days=14, payoff="tp=-120,fp=-120,fn=-loss").to_dict()["implied"] is None


def test_page_one_gives_the_differences_from_the_default_and_from_no_model():
    frame = weeks().assign(rule=lambda frame: 1 * (frame.index % 10 == 0))
    report, now = summary(frame, baseline="rule"), last_week(frame)
    others = report.to_dict()["also_against"]
    for role, flags in (
        ("default", now.p >= 0.5),
        ("no_model", others["no_model"]["policy"]["rule"] == "all"),
    ):
        assert others[role]["gain"]["value"] == pytest.approx(
            gain_of(now, 1 * (now.p >= THRESHOLD) - 1 * flags, now.fraud)
        )
    assert "against the default threshold of 0.5 and" in report.to_mail_html()
    assert len(summary(frame).to_dict()["also_against"]) == 1
