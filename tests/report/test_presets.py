"""The presets, against plain counts of simulated cases."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.cli.app import run
from reportgen.document.blocks import KeyFigures
from tests.scenarios import sigmoid
from tests.test_no_document_misleads import texts

TOPICS = np.array(["billing", "outage", "refund", "other"])
AUTOMATION = {"preset": "automation", "label": "topic", "predicted": "said", "score": "sure"}


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    risk = random.normal(-2, 1.4, 3000)
    return pd.DataFrame(
        {
            "label": (random.random(3000) < sigmoid(risk)).astype(int),
            "score": sigmoid(risk).round(4),
            "rule": (risk + random.normal(0, 1.5, 3000) > -0.5).astype(int),
            "amount": random.integers(100, 2000, 3000),
        }
    )


@pytest.fixture(scope="module")
def tickets():
    random = np.random.default_rng(1)
    said, sure = random.integers(4, size=3000), random.beta(6, 1, 3000).round(3)
    # A wrong answer of "billing" is always a refund.
    other = np.where(said == 0, 2, (said + random.integers(1, 4, 3000)) % 4)
    topic = np.where(random.random(3000) < sure, said, other)
    days = pd.Timestamp("2026-12-07") + pd.to_timedelta(np.arange(3000) % 28, "D")
    return pd.DataFrame({"topic": TOPICS[topic], "said": TOPICS[said], "sure": sure, "day": days})


def memo(frame, **settings):
    return reportgen.analyze(frame, **{"label": "label", "score": "score"} | settings)


def page_one(report):
    return " ".join(texts(report.document.sections[0]))


@pytest.mark.parametrize("preset", ["fraud", "churn", "lending", "screening"])
def test_a_preset_changes_the_words_and_not_the_advice(loans, preset):
    plain, worded = (memo(loans, payoff="fp=-10,fn=-90", preset=each) for each in (None, preset))
    for key in ("policies", "gain", "verdict"):
        assert plain.to_dict()[key] == worded.to_dict()[key]
    assert plain.headline != worded.headline
    assert "trades" not in [each.key for each in memo(loans, preset=preset).document.sections]


def test_each_presets_figures_are_the_plain_counts(loans):
    flagged, bad = loans.score >= 0.3, loans.label == 1
    job = {"current_threshold": 0.3, "success_rate": "40%", "action_cost": "0.01*amount+2"}
    spend, kept = (0.01 * loans.amount + 2)[flagged].sum(), 0.4 * loans.amount[flagged & bad].sum()
    expected = {
        "lending": {"approval_rate": 1 - flagged.mean(), "bad_rate": bad[~flagged].mean()},
        "screening": {
            "sensitivity": flagged[bad].mean(),
            "specificity": 1 - flagged[~bad].mean(),
            "referrals_per_case_found": flagged.sum() / (flagged & bad).sum(),
        },
        "fraud": {
            "losses_stopped_per_case": kept / len(loans),
            "share_of_losses_stopped": kept / loans.amount[bad].sum(),
            "good_flagged_share": (flagged & ~bad).mean(),
        },
        "churn": {
            "saved_share": 0.4 * (flagged & bad).mean(),
            "spend_per_case": spend / len(loans),
            "return_on_spend": (kept - spend) / spend,
        },
    }
    for preset, figures in expected.items():
        found = memo(loans, preset=preset, payoff="fn=-amount", **job).to_dict()["preset"]["policies"][
            "current"
        ]
        assert {name: found[name] for name in figures} == pytest.approx(figures)


def test_fraud_with_three_actions_counts_the_good_customers_declined(loans):
    actions = {
        "approve": {"positive": "-amount", "negative": 0},
        "review": {"positive": "-0.1*amount-8", "negative": -8, "capacity": "10%"},
        "decline": {"positive": 0, "negative": "-0.5*amount"},
    }
    report = memo(loans, preset="fraud", actions=actions, current_threshold=[0.3, 0.6])
    declined, fraud = loans.score >= 0.6, loans.label == 1
    reviewed = (loans.score >= 0.3) & ~declined
    stopped = loans.amount[declined & fraud].sum() + (0.9 * loans.amount - 8)[reviewed & fraud].sum()
    found = report.to_dict()["preset"]["policies"]["current"]
    assert (
        found["reviewed_share"],
        found["good_declined_share"],
        found["losses_stopped_per_case"],
    ) == pytest.approx((reviewed.mean(), (declined & ~fraud).mean(), stopped / len(loans)))
    assert "good transactions that you decline" in page_one(report)
    with pytest.raises(InputError, match="between two actions"):
        memo(loans, preset="churn", actions=actions)


def test_nobody_is_claimed_as_saved_without_a_success_rate(loans):
    page = page_one(memo(loans, preset="churn", payoff="tp=90,fp=-10"))
    assert "churners reached" in page and "saved" not in page.lower()


def test_the_swap_set_is_the_plain_count(loans):
    report = memo(loans, preset="lending", baseline="rule", payoff="fp=-10,fn=-40")
    new, old = loans.score >= report.threshold, loans.rule == 1
    groups = {
        "newly_approved": old & ~new,
        "newly_declined": new & ~old,
        "approved_by_both": ~old & ~new,
        "declined_by_both": old & new,
    }
    for name, rows in groups.items():
        found = report.to_dict()["preset"]["swap_set"][name]
        counted = (rows.sum(), rows.mean(), loans.label[rows].mean())
        assert (found["cases"], found["share"], found["bad_rate"]["value"]) == pytest.approx(counted)
    assert "are newly approved" in page_one(report)


def test_outcomes_for_approved_loans_alone_are_said_to_be(loans):
    blank = loans.assign(label=loans.label.mask(loans.rule == 1))
    cut = memo(loans[loans.score < 0.4], preset="lending", current_threshold=0.4, max_bad_rate="8%")
    for report in (memo(blank, preset="lending", max_bad_rate="8%"), cut):
        assert "only for approved loans" in page_one(report) and "approval rate" not in report.headline
    assert memo(blank, preset="lending", payoff="fp=-900,fn=-1").headline.startswith("Decline no more")
    approval = reportgen.approval(blank, label="label", score="score", preset="lending", threshold=0.2)
    assert any("only for approved loans" in each for each in approval.findings)
    assert "only for approved" not in page_one(memo(loans, preset="lending", current_threshold=0.4))
    with pytest.raises(InputError, match="allow_missing"):
        memo(loans.assign(label=loans.label.mask(loans.index % 4 == 0)), preset="lending")


def test_a_lenders_summary_gives_the_bad_rate_of_the_approved_and_claims_no_saving(loans):
    days = pd.Timestamp("2026-12-07") + pd.to_timedelta(loans.index % 28, "D")
    frame = loans.assign(day=days, label=loans.label.mask(loans.score >= 0.3))
    job = {"label": "label", "score": "score", "date": "day", "as_of": "2027-01-04", "current_threshold": 0.3}
    report = reportgen.summary(frame, preset="lending", payoff="fp=-10,fn=-40", **job)
    found = report.to_dict()["judged"]["findings"]
    assert found["bad_rate"]["value"] == pytest.approx(frame.label[days >= "2026-12-28"].mean())
    assert (found["gain"], found["recall"], report.status) == (None, None, "on_track")
    assert "only for approved loans" in page_one(report)


def test_automation_finds_the_most_that_meets_the_error_rate(tickets):
    report = reportgen.analyze(tickets, **AUTOMATION, max_bad_rate="6%")
    stored, automated = report.to_dict(), tickets[tickets.sure > report.threshold]
    wrong = automated[automated.topic != automated.said]
    errors = tickets.topic != tickets.said
    most = max(
        (tickets.sure > cut).mean()
        for cut in tickets.sure.unique()
        if errors[tickets.sure > cut].mean() <= 0.06
    )
    assert len(wrong) / len(automated) <= 0.06 and len(automated) / len(tickets) > most - 0.02
    assert "default" not in stored["policies"] and stored["oddities"] == []
    answers = {each["name"]: each for each in stored["preset"]["classes"]["answers"]}
    assert {name: each["errors"] for name, each in answers.items()} == wrong.said.value_counts().to_dict()
    rates = {name: each["error_rate"]["value"] for name, each in answers.items()}
    assert rates == pytest.approx((wrong.said.value_counts() / automated.said.value_counts()).to_dict())
    assert "The commonest mistake is “refund” taken for “billing”" in page_one(report)


def test_a_count_column_gives_the_same_errors_by_class(tickets):
    counted = tickets.value_counts(["topic", "said", "sure"]).reset_index()
    rows, grouped = (
        reportgen.analyze(frame, **AUTOMATION, **own).to_dict()["preset"]["classes"]
        for frame, own in ((tickets, {}), (counted, {"count": "count"}))
    )
    assert rows == grouped


def test_classes_are_matched_however_they_are_written(tickets):
    numbers = {name: number for number, name in enumerate(TOPICS)}
    others = tickets.assign(
        topic=tickets.topic.map(numbers) * 1.0, said="LABEL_" + tickets.said.map(numbers).astype(str)
    )
    named_none = tickets.replace("other", "None")
    named_none.loc[::7, "topic"] += "."
    for frame in (others, tickets.assign(said=" " + tickets.said.str.upper()), named_none):
        data = reportgen.analyze(frame, **AUTOMATION).to_dict()["data"]
        assert (data["rows"], data["positives"]) == (3000, (tickets.topic != tickets.said).sum())


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({}, {"predicted": None}, "needs three columns"),
        ({}, {"positive": "billing"}, "Leave out 'positive'"),
        ({}, {"direction": "high"}, "Leave out 'direction'"),
        ({"said": lambda frame: frame.said.str[0]}, {}, "Write the classes alike"),
        ({"said": lambda frame: frame.said.replace("refund", "refunds")}, {}, "never predicted"),
        ({"topic": lambda frame: frame.topic.replace("refund", "money back")}, {}, "never predicted"),
        ({"said": lambda frame: frame.topic}, {}, "predictions are right"),
        ({"sure": lambda frame: 1 - frame.sure}, {}, "wrong more often"),
    ],
)
def test_automation_refuses_what_it_would_misread(tickets, change, settings, message):
    with pytest.raises(InputError, match=message):
        reportgen.analyze(tickets.assign(**change), **AUTOMATION | settings)


def test_an_automation_policy_is_applied_approved_and_watched(tickets, tmp_path):
    job = AUTOMATION | {"payoff": "tp=-4,fp=-4,fn=-30"}
    report = reportgen.analyze(tickets, **job)
    report.save(tmp_path / "memo.json")
    manual = tickets.sure <= report.threshold
    queue = reportgen.apply(tmp_path / "memo.json", tickets.drop(columns="topic"))
    assert sorted(queue.to_frame().sure) == sorted(tickets.sure[manual])
    report.save(tmp_path / "rule.sql")
    with closing(sqlite3.connect(":memory:")) as database:
        tickets.to_sql("tickets", database)
        chosen = database.execute(f"SELECT {(tmp_path / 'rule.sql').read_text()} FROM tickets").fetchall()
    assert [action == "review" for (action,) in chosen] == manual.tolist()

    approval = reportgen.approval(tickets, **job)
    approval.save(tmp_path / "approval.json")
    assert "you automate" in page_one(approval)
    assert reportgen.verify(tmp_path / "approval.json", tickets).differences == ()

    summary = reportgen.summary(
        tickets, label="topic", policy=tmp_path / "memo.json", date="day", as_of="2027-01-04"
    )
    week = tickets[tickets.day >= "2026-12-28"]
    passed = week[week.sure > report.threshold]
    (figures,) = (each for each in summary.document.sections[0].blocks if isinstance(each, KeyFigures))
    shown = {each.lines[0]: float(each.value.strip("%")) for each in figures.figures if "%" in each.value}
    assert shown["of cases automated"] == pytest.approx(100 * len(passed) / len(week), abs=0.5)
    assert shown["error rate among those automated"] == pytest.approx(
        100 * (passed.topic != passed.said).mean(), abs=0.05
    )


@pytest.mark.parametrize("preset", ["fraud", "churn", "lending", "screening", "automation"])
def test_a_starter_file_runs_as_it_is_and_once_filled_in(loans, tickets, preset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    automates = preset == "automation"
    # A column may have the name of a suggested assumption.
    (tickets if automates else loans.assign(offer=30)).to_csv("cases.csv", index=False)
    columns = ["--label", "topic", "--predicted", "said", "--score", "sure"] if automates else []
    assert run(["init", "cases.csv", "--preset", preset, *columns]) == 0
    path = Path("report.toml")
    assert reportgen.analyze(path).settings.payoff is None
    path.write_text(re.sub(r"(?m)^# (\w+ = |\[)", r"\1", path.read_text()))
    filled = reportgen.analyze(path)
    assert filled.settings.assumptions and filled.to_dict()["preset"]["name"] == preset
    assert ("amount" in filled.settings.payoff.columns) == (preset in ("fraud", "churn", "lending"))
