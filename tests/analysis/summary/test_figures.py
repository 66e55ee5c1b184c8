"""Each period's figures against plain counting, with and without all the outcomes."""

import numpy as np
import pandas as pd
import pytest

from tests.weeks import THRESHOLD, last_week, summary, weeks, without_outcomes


def figures(report):
    """Every number of every period."""
    table = pd.json_normalize(report.to_dict()["periods"]).select_dtypes("number")
    return table.drop(columns=table.filter(regex="promised|mean_score|threshold").columns).to_numpy()


def test_weights_and_amounts_reach_every_figure():
    frame, random = weeks(3), np.random.default_rng(1)
    frame = frame.assign(w=random.uniform(1, 4, len(frame)), amount=random.lognormal(7, 1, len(frame)))
    latest = summary(frame, weight="w", payoff="tp=-120,fp=-120,fn=-amount").results.now
    week = last_week(frame)
    w, y, flagged = week.w, week.fraud, week.p >= THRESHOLD

    def payoff(flags):
        return (w * np.where(flags, -120, -week.amount * y)).sum()

    found = latest.findings
    assert (latest.workload.cases, latest.workload.flagged) == pytest.approx((w.sum(), w[flagged].sum()))
    assert found.recall.value == pytest.approx((w * y)[flagged].sum() / (w * y).sum())
    assert found.precision.value == pytest.approx((w * y)[flagged].sum() / w[flagged].sum())
    assert found.promised == pytest.approx(np.average(week.p[flagged], weights=w[flagged]))
    assert found.base_rate.value == pytest.approx(np.average(y, weights=w))
    assert found.payoff == pytest.approx(payoff(flagged))
    assert found.gain.value == pytest.approx(
        payoff(flagged) - max(payoff(week.p >= 0.5), payoff(week.p >= 0))
    )


def test_counts_order_and_direction_change_nothing():
    frame = weeks(4).round({"p": 2})
    expected = figures(summary(frame))
    counted = frame.value_counts().rename("n").reset_index()
    assert figures(summary(counted, count="n")) == pytest.approx(expected)
    assert figures(summary(frame.sample(frac=1, random_state=0))) == pytest.approx(expected)
    turned = summary(frame.assign(p=(1 - frame.p).round(2)), direction="low", current_threshold=0.95)
    assert figures(turned) == pytest.approx(expected)


def test_groups_widen_the_intervals():
    frame = weeks(2).rename_axis("customer").reset_index()
    repeated = pd.concat([frame] * 9)
    plain, grouped = (summary(repeated, group=group).results.now for group in (None, "customer"))
    assert grouped.findings.recall.size == pytest.approx(plain.findings.recall.size / 9, rel=0.3)
    assert grouped.workload.clump == pytest.approx(9)


def test_fresh_periods_show_workload_and_only_matured_ones_show_outcomes():
    frame = weeks()
    results = summary(frame, maturity_days=14).results
    assert [each.outcomes for each in results.periods[-3:]] == ["known", "immature", "immature"]
    assert results.now.findings is None and results.now.workload.cases == len(last_week(frame))
    assert results.judged.findings == summary(frame, as_of="2026-12-21").results.now.findings
    assert summary(frame, maturity_days=15).results.judged.span.key == "2026-W50"


def test_rows_with_no_outcome_count_in_workload_and_are_stood_in_for():
    frame = weeks(size=8000, count=3)
    whole = summary(frame).results.now
    partial = summary(without_outcomes(frame, frame.index % 3 == 0)).results.now
    assert partial.workload == whole.workload and partial.outcomes == "known"
    assert not partial.findings.gain.excludes(whole.findings.gain.value)
    assert not partial.findings.recall.excludes(whole.findings.recall.value)


@pytest.mark.parametrize("reviewed_from", [THRESHOLD, 0.03])
def test_recall_is_withheld_where_only_high_scores_have_outcomes(reviewed_from):
    frame = weeks()
    report = summary(without_outcomes(frame, frame.p < reviewed_from))
    found, whole = report.results.now.findings, summary(frame).results.now.findings
    assert (found.recall, found.payoff, found.base_rate, found.fn) == (None,) * 4
    assert found.precision.value == pytest.approx(whole.precision.value)
    # What flagging everyone earns cannot be counted, so the gain is against 0.5.
    added = last_week(frame).query("@THRESHOLD <= p < 0.5")
    assert found.gain.value == pytest.approx(2400 * added.fraud.sum() - 120 * len(added))
    assert not report.to_dict()["reviewed"] and report.status == "on_track"


def test_no_gain_is_stated_against_a_policy_whose_flags_have_no_outcomes():
    frame = weeks(size=6000, count=3)
    results = summary(without_outcomes(frame, frame.p < 0.6), current_threshold=0.6).results
    assert results.against.rule == "none"


@pytest.mark.parametrize("others", [1.0, np.nan, 0.0, 10.0, "removed"])
def test_a_weighted_audit_gives_recall_and_counts_no_case_twice(others):
    frame = weeks(size=8000, count=3)
    whole = summary(frame).results.now
    skipped = (frame.p < THRESHOLD) & (frame.index % 10 != 0)
    audit = without_outcomes(frame, skipped).assign(w=np.where(frame.p < THRESHOLD, 10.0, 1.0))
    audit = audit[~skipped] if others == "removed" else audit.assign(w=audit.w.mask(skipped, others))
    latest = summary(audit, weight="w").results.now
    assert latest.workload.flagged == whole.workload.flagged
    assert latest.workload.cases == pytest.approx(whole.workload.cases, rel=0.05)
    assert not latest.findings.recall.excludes(whole.findings.recall.value)


def test_an_audit_that_finds_no_miss_is_no_proof_of_none():
    flagged = pd.DataFrame({"p": 0.6, "fraud": [1, 0] * 50, "w": 1})
    audited = pd.DataFrame({"p": 0.01, "fraud": [0] * 40, "w": 50})
    recall = summary(
        pd.concat([flagged, audited]).assign(day="2027-01-03"), weight="w"
    ).results.now.findings.recall
    assert recall.value == 1 and recall.low < 0.3


@pytest.mark.parametrize("lost", ["all", "half", "negatives"])
def test_outcomes_that_are_due_and_missing_are_an_alert(lost):
    frame = weeks()
    gone = {"all": True, "half": frame.index % 2 == 0, "negatives": frame.fraud == 0}[lost]
    results = summary(without_outcomes(frame, (frame.day >= "2026-12-28") & gone)).results
    assert [each.kind for each in results.alerts] == ["outcomes"]
    assert results.now.findings is None and results.judged.span.key == "2026-W52"
