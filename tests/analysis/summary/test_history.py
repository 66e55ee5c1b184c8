"""Each period is counted under the policy that was in force, and nothing is pooled across a change."""

import datetime

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from tests.scenarios import sigmoid
from tests.weeks import PAYOFF, THRESHOLD, last_week, summary, weeks, without_outcomes

WEEKS = weeks(8)
EARLY, WEDNESDAY = "2026-01-01", "2026-12-16"


def in_force(*entries):
    policies = [dict(zip(("since", "threshold", "model"), each, strict=False)) for each in entries]
    return {"policies": policies, "current_threshold": None}


def worth(rows, flags):
    return np.where(flags, -120, -2400 * rows.fraud).sum()


def rescored(frame, since, by):
    """From that day, the same cases as a model would score them whose log odds are higher."""
    odds = np.log(frame.p / (1 - frame.p))
    return frame.assign(p=sigmoid(odds + by * (frame.day >= since)))


@pytest.mark.parametrize("direction", ["high", "low"])
def test_each_case_is_counted_under_the_threshold_of_its_day(direction):
    turned = (lambda p: p) if direction == "high" else (lambda p: 1 - p)
    changes = in_force((EARLY, turned(0.5)), (WEDNESDAY, turned(0.1)))
    report = summary(WEEKS.assign(p=turned(WEEKS.p)), direction=direction, **changes)
    flags = WEEKS.p >= np.where(WEEKS.day >= WEDNESDAY, 0.1, 0.5)
    for period in report.to_dict()["periods"]:
        rows = WEEKS[WEEKS.day.between(period["first_day"], period["last_day"])]
        rival = {"flag_all": True, "flag_none": False, "default": rows.p >= 0.5}[period["against"]]
        assert period["flagged"] == flags[rows.index].sum()
        gain = worth(rows, flags[rows.index]) - worth(rows, rival)
        assert period["findings"]["gain"]["value"] == pytest.approx(gain)
    rules = [each["policy"]["rule"] for each in report.to_dict()["periods"]]
    assert rules[-4:] == ["threshold", "in_turn", "threshold", "threshold"]
    assert not report.needs_attention and "Nothing is on record" not in report.to_mail_html()


def test_an_engine_counts_each_threshold_exactly(tmp_path):
    frame = weeks(3, 45_000)
    frame.loc[frame.day == "2026-12-30", "p"] = np.nan
    frame.to_parquet(tmp_path / "weeks.parquet")
    changes = in_force((EARLY, 0.3123), ("2026-12-23", 0.0517))
    found = summary(tmp_path / "weeks.parquet", engine="duckdb", payoff=None, **changes)
    flags = frame.p >= np.where(frame.day >= "2026-12-23", 0.0517, 0.3123)
    by_week = flags.groupby(frame.day.dt.to_period("W")).sum()
    assert [each.workload.flagged for each in found.results.periods] == by_week.tolist()
    assert "cases were not scored on Dec 30" in found.subject


def test_without_a_history_the_mail_says_what_it_assumes():
    assert "counted as if this one had been in use" in summary(WEEKS).to_mail_html()
    late = summary(WEEKS, **in_force(("2026-12-01", 0.2), (WEDNESDAY, 0.1)))
    assert "Nothing is on record of the policy before December 1, 2026" in late.to_mail_html()


def test_a_change_is_news_once_and_no_alert():
    frame = rescored(weeks(10), "2026-12-14", 1.5)
    changes = in_force((EARLY, THRESHOLD), ("2026-12-14", 0.19, "v2"))
    before, first, second = (
        summary(frame, as_of=day, **changes) for day in ("2026-12-14", "2026-12-21", "2026-12-28")
    )
    assert "on track" in before.subject and "These figures are from before that" in before.to_mail_html()
    assert "a new model since Dec 14" in first.subject and first.status == "first"
    assert "on track" in second.subject and second.results.compared == 1


@pytest.mark.parametrize("as_of", ["2026-12-21", "2027-01-04"])
@pytest.mark.parametrize("maturity_days", [0, 14])
def test_no_proposal_pools_an_unstated_new_model_with_the_old(as_of, maturity_days):
    # On the old model's scores, 0.05 is far better than 0.28. On the new one's, 0.28 is best.
    frame = rescored(weeks(14), "2026-12-14", 2)
    results = summary(frame, current_threshold=0.28, as_of=as_of, maturity_days=maturity_days).results
    assert results.review is None
    assert [each.on for each in results.breaks if each.what == "scores"][:1] == [datetime.date(2026, 12, 14)]
    assert (results.check("score_drift").state == "alert") == (as_of == "2026-12-21")


def test_a_matured_week_reads_the_same_in_every_mail():
    # Positives become so common that flagging everyone overtakes 0.5 as the better reference.
    frame = weeks(20, 500)
    random, late = np.random.default_rng(1), frame.day >= "2026-10-19"
    frame["fraud"] = frame.fraud.mask(late & (random.random(len(frame)) < 0.25), 1.0)
    payoff, seen = {"tp": -120, "fp": -120, "fn": -900}, {}
    for as_of in pd.date_range("2026-09-21", "2027-01-04", freq="21D"):
        report = summary(frame, as_of=as_of, payoff=payoff, history=6, capacity="90%", current_threshold=0.13)
        for period in report.to_dict()["periods"]:
            assert seen.setdefault(period["period"], period) == period
    assert {each["against"] for each in seen.values()} == {"default", "random"}


def test_outcomes_of_only_the_reviewed_follow_the_threshold_that_was_in_force():
    frame = without_outcomes(WEEKS, WEEKS.p < np.where(WEEKS.day >= WEDNESDAY, 0.1, 0.13))
    stated = summary(frame, **in_force((EARLY, 0.13), (WEDNESDAY, 0.1))).results
    assert {each.outcomes for each in stated.periods} == {"flagged_only"} and not stated.alerts
    # Where the earlier threshold is not known, the unreviewed are not taken to be like the reviewed.
    assumed = summary(frame, current_threshold=0.1).results
    assert [each.outcomes for each in assumed.periods[:5]] == ["missing"] * 5


@pytest.mark.parametrize("threshold", [THRESHOLD, None])
@pytest.mark.parametrize(
    "words", [(1, 0), ("Yes", "no"), (True, False), ("1", ""), ("Y", "n"), ("t", "f"), (1, -1)]
)
def test_what_was_really_done_is_counted(threshold, words):
    acted = (WEEKS.p >= THRESHOLD) & (WEEKS.index % 3 > 0)
    frame = WEEKS.assign(done=np.where(acted, *words))
    now = summary(frame, decision="done", current_threshold=threshold).results.now
    week = last_week(frame)
    assert now.workload.flagged == acted[week.index].sum()
    assert now.findings.payoff == pytest.approx(worth(week, acted[week.index]))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([""], "'done' is blank in every row"),
        ([None], "'done' is blank in every row"),
        (["Y", "N", ""], "holds '' in row 3"),
        (["1", "0", "-1"], "holds '-1' in row 3"),
    ],
)
def test_decisions_that_may_be_unrecorded_are_refused(words, message):
    with pytest.raises(reportgen.InputError, match=message):
        summary(WEEKS.assign(done=np.resize(words, len(WEEKS))), decision="done")


def test_a_column_of_noes_says_that_nothing_was_acted_on():
    assert summary(WEEKS.assign(done="N"), decision="done").results.now.workload.flagged == 0


def test_a_memo_needs_no_decision_column():
    memo = reportgen.analyze(WEEKS, label="fraud", score="p", decision="done")
    assert "A memo does not use 'decision'." in memo.notices


def test_an_entry_may_name_a_result(tmp_path):
    memo = reportgen.analyze(WEEKS, label="fraud", score="p", payoff=PAYOFF)
    memo.save(tmp_path / "memo.json")
    WEEKS.to_csv(tmp_path / "weeks.csv", index=False)
    (tmp_path / "report.toml").write_text(
        'data = "weeks.csv"\nlabel = "fraud"\ndate = "day"\n'
        "[[policies]]\nsince = 2026-01-01\nthreshold = 0.5\n"
        '[[policies]]\nsince = 2026-12-14\npolicy = "memo.json"\n'
    )
    stored = reportgen.summary(tmp_path / "report.toml", as_of="2027-01-04").to_dict()
    thresholds = [each["policy"]["threshold"] for each in stored["periods"]]
    assert thresholds == [0.5] * 5 + [memo.policy.threshold] * 3
    assert stored["in_force"]["policies"][1]["source"] == "memo.json" and str(tmp_path) not in str(stored)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"policies": [{"since": EARLY}]}, "either 'threshold' or 'policy'"),
        ({"policies": [{"threshold": 0.2}]}, "'policies.since'"),
        (in_force((EARLY, 0.2), (EARLY, 0.3)), "Two entries take effect on 2026-01-01"),
        (in_force(("2027-02-01", 0.2)), "after the day of the summary"),
        ({"decision": "p"}, "'decision' needs 1, true, yes or Y"),
        ({"decision": "partly"}, "holds '' in row 1"),
    ],
)
def test_refusals_name_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        summary(WEEKS.assign(partly=WEEKS.fraud.mask(WEEKS.index == 0)), **changes)
