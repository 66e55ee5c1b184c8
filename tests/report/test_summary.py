"""``reportgen.summary``: its policy, its refusals, and what it says in each state."""

import datetime
import json
import re

import numpy as np
import pytest

import reportgen
from reportgen import InputError
from reportgen.analysis.core.calendar import Span
from reportgen.analysis.summary.timeline import passed_over
from reportgen.report.verify.differences import differences
from tests.weeks import PAYOFF, THRESHOLD, last_week, summary, weeks, without_outcomes

WEEKS = weeks()
STATES = {
    "on track": (WEEKS, {}, r"week of Dec 28: on track, \$\d\d,\d00 saved$", "No action is needed."),
    "no payoff": (WEEKS, {"payoff": None}, "on track, 8.% of positive cases caught", "usually"),
    "points": (WEEKS, {"currency": None}, r"on track, [\d,]+ points saved", "points saved against"),
    "alert": (weeks(volume=0.5), {}, "needs attention, the number of cases is down", "no data is missing"),
    "drift": (weeks(scores=1), {}, "needs attention, the scores have shifted", "The scores have moved away"),
    "review": (
        WEEKS,
        {"current_threshold": 0.3},
        r"could save about \$[\d,]+ a week",
        "Nothing has been changed",
    ),
    "first": (weeks(1), {}, "first summary", "no earlier week to compare with"),
    "empty": (WEEKS[:0], {}, "the data holds no cases", "Ask for the data feed"),
    "stale": (WEEKS, {"as_of": "2027-01-11"}, "the data stops on Jan 3", "Nothing can be said"),
    "late": (WEEKS, {"maturity_days": 14}, "saved in the week of Dec 14", "Outcomes take 14 days"),
    "no outcomes": (
        weeks(3),
        {"maturity_days": 60},
        "steady so far, no outcomes yet",
        "on February 19, 2027",
    ),
    "flagged only": (without_outcomes(WEEKS, WEEKS.p < THRESHOLD), {}, "on track", "nobody sees the misses"),
    "nothing flagged": (WEEKS, {"current_threshold": 1.1, "payoff": None}, "no case was flagged", "No flags"),
    "no positives": (WEEKS.assign(fraud=0), {"payoff": None}, "cases to flag", "positive cases to catch"),
    "monthly": (weeks(30), {"every": "month"}, "December 2026: on track", "Monthly summary"),
    "daily": (WEEKS, {"period": "day"}, "Sun, Jan 3: on track", "Daily summary"),
}


@pytest.mark.parametrize("state", STATES)
def test_each_state_says_what_it_is(state):
    frame, changes, subject, words = STATES[state]
    report = summary(frame, **changes)
    assert re.search(subject, report.subject)
    assert words in report.to_html()
    assert json.loads(report.to_json())["subject"] == report.subject


def test_arrays_stand_in_for_columns():
    arrays = {"label": WEEKS.fraud.to_numpy(), "score": WEEKS.p.to_numpy(), "date": WEEKS.day.to_numpy()}
    assert summary(None, **arrays).subject == summary(WEEKS).subject


@pytest.mark.parametrize("audited", [False, True])
def test_a_count_equals_repeated_rows(audited):
    frame, random = weeks(6, 600), np.random.default_rng(3)
    # Rows stand for more cases at some scores, so a median of the rows would not do.
    frame = frame.assign(times=np.where((frame.p < 0.015) | (frame.p > 0.15), 4, 1), weight=1.0)
    unflagged, lot = frame.p < THRESHOLD, random.random(len(frame))
    frame = without_outcomes(frame, unflagged & (lot > 0.2) if audited else lot < 0.1 + frame.p / 2)
    if audited:
        frame.loc[unflagged & frame.fraud.notna(), "weight"] = 5.0
    frame.loc[frame.index[::40], "p"] = np.nan
    weight = "weight" if audited else None
    counted = summary(frame, count="times", weight=weight)
    repeated = summary(frame.loc[frame.index.repeat(frame.times)], weight=weight)
    assert counted.results.now.outcomes == ("audited" if audited else "known")
    assert counted.results.check("unusable_rows").state != "not_run"
    got, wanted = (each.to_dict() | {"data": None, "settings": None} for each in (counted, repeated))
    assert list(differences(wanted, got)) == []


def test_a_stored_per_case_policy_is_followed(tmp_path):
    frame = WEEKS.assign(amount=np.random.default_rng(0).lognormal(7, 1.3, len(WEEKS)))
    memo = reportgen.analyze(frame, label="fraud", score="p", payoff=PAYOFF | {"fn": "-amount"})
    memo.save(tmp_path / "memo.json")
    assert memo.policy.rule == "per_case"
    report = summary(frame, policy=tmp_path / "memo.json", payoff=None, score=None)
    week = last_week(frame)
    pays = memo.policy.chance_map.at(week.p.to_numpy()) * week.amount > 120
    assert report.results.now.workload.flagged == pays.sum() and report.status == "on_track"
    assert "not 'current_threshold'" in report.notices[-1]
    assert str(tmp_path) not in report.to_json() + report.to_html()
    with pytest.raises(InputError, match="picks cases by 'amount'"):
        summary(frame, policy=tmp_path / "memo.json")


def test_only_an_approved_policy_is_followed(tmp_path):
    path = tmp_path / "approval.json"

    def approve(floor):
        gates = {"min_auc": floor}
        reportgen.approval(WEEKS, label="fraud", score="p", payoff=PAYOFF, gates=gates).save(path)

    approve(0.7)
    followed = summary(WEEKS, policy=path).results.policy
    assert followed.threshold == json.loads(path.read_text())["policy"]["threshold"]
    with pytest.raises(InputError, match="is for 'p'"):
        summary(WEEKS.assign(other=0.1), policy=path, score="other")
    with pytest.raises(InputError, match="flags high scores"):
        summary(WEEKS, policy=path, direction="low")
    approve(0.95)
    with pytest.raises(InputError, match="was not approved"):
        summary(WEEKS, policy=path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"date": None}, "Set 'date'"),
        ({"date": None, "current_threshold": None}, "Set 'date'.*\n.*Set 'current_threshold'"),
        ({"current_threshold": None}, "Set 'current_threshold'"),
        ({"base_rate": "5%"}, "'base_rate' would fix"),
        ({"gates": "min_gain=1", "payoff": None}, "needs 'payoff'"),
        ({"gates": "min_segment_recall=50%"}, "needs 'segment'"),
        ({"as_of": "0001-01-01"}, "Give a date from"),
        ({"every": "fortnight"}, "'day', 'week', 'month'"),
        ({"sections": "histroy"}, "Did you mean 'history'"),
    ],
)
def test_refusals_name_the_setting(changes, message):
    with pytest.raises(InputError, match=message):
        summary(WEEKS, **changes)


def test_the_settings_of_a_memo_serve_too():
    report = summary(WEEKS, audit="10%", sections=["payoff", "segments"], commentary={"payoff": "Memo only."})
    assert report.notices[-1] == "A summary does not use 'audit', 'sections', 'commentary.payoff'."
    assert [each.key for each in report.document.sections] == ["summary", "history", "basis"]


def test_sending_needs_a_place_for_the_record():
    email = {"host": "127.0.0.1", "sender": "a@example.com", "to": "b@example.com"}
    with pytest.raises(InputError, match=r"Set 'email\.record'"):
        summary(WEEKS, email=email).send()


@pytest.mark.parametrize("days", [0, 14, 28, 29, 30, 31, 45, 59, 60, 61, 90, 92])
@pytest.mark.parametrize("day", [1, 2, 5])
def test_no_month_goes_unchecked_and_none_is_checked_early(days, day):
    checked = set()
    for number in range(50):
        as_of = datetime.date(2025 + number // 12, number % 12 + 1, day)
        latest = Span.last_before(as_of - datetime.timedelta(days), "month")
        for span in filter(None, (latest, passed_over(as_of, "month", days))):
            assert (as_of - span.last_day).days > days
            checked.add(span.number)
    assert checked == set(range(min(checked), max(checked) + 1))


def test_a_bad_month_that_matures_with_the_next_raises_its_alerts():
    frame = weeks(40, 800)
    frame["day"] += np.timedelta64(91, "D")
    monthly = {"every": "month", "maturity_days": 30, "as_of": "2027-04-01", "gates": {"min_recall": 0.6}}
    calm = summary(frame, **monthly)
    assert calm.status == "on_track" and "January 2027 were checked too" in calm.to_html()
    missed = (frame.day.dt.month == 1) & frame.p.between(0.04, THRESHOLD, "left")
    report = summary(frame.assign(fraud=frame.fraud.mask(missed, 1.0)), **monthly)
    assert report.results.judged.span.key == "2027-02" and not report.results.alerts
    assert report.status == "alert" and "a limit is crossed (January 2027)" in report.subject
    stored = report.to_dict()
    assert {"gate", "recall"} <= set(stored["alerts"]) and stored["also_checked"]["period"] == "2027-01"


def test_a_figure_of_an_earlier_period_is_dated():
    page = summary(WEEKS, maturity_days=14).to_html()
    assert re.search(r"Flags that were right: \d+% \(Dec 14\)", page)
    assert not re.search(r"Cases scored: [\d,]+ \(", page)


def test_a_loss_is_not_called_a_saving():
    page = summary(WEEKS, current_threshold=0.9).to_mail_html()
    assert "lost against" in page and not re.search(r"−\$[^<]*</div><div[^>]*>saved", page)
