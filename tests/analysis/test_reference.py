"""What a gain is measured against, and advice that no allowed option beats."""

import itertools

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.document.blocks import Bullets, Heading, Table, plain_text
from reportgen.document.charts import Chart, Marker
from tests.scenarios import FRAUD, simulate

# Five weeks that end on the Sunday before ``as_of``.
CASES = simulate(7000).assign(
    rule=lambda f: (f.weaker > 0.1).astype(int),
    day=lambda f: pd.Timestamp("2026-11-30") + pd.to_timedelta(f.index % 35, "D"),
)
NAMES = {"label": "label", "score": "score", "payoff": FRAUD}


def memo(frame=CASES, **settings):
    return reportgen.analyze(frame, **NAMES | settings)


def earned(flags, frame=CASES):
    return np.where(flags, -120, -2400 * frame.label).mean()


def page_one(report, kind):
    return [each for each in report.document.sections[0].blocks if isinstance(each, kind)]


def page_one_text(report):
    blocks = report.document.sections[0].blocks
    texts = [item for each in page_one(report, Bullets) for item in each.items]
    return " ".join(map(plain_text, [*texts, *(each.text for each in blocks if hasattr(each, "text"))]))


@pytest.mark.parametrize(
    ("settings", "against", "flags"),
    [
        ({"current_threshold": 0.2, "baseline": "rule"}, "current", CASES.score >= 0.2),
        ({"baseline": "rule"}, "baseline", CASES.rule),
        ({}, "default", CASES.score >= 0.5),
        (
            {"max_false_alarm_rate": 0.001, "capacity": "0.5%", "payoff": "tp=-120,fp=-120,fn=-1000"},
            "flag_none",
            None,
        ),
        ({"min_recall": "90%"}, "flag_all", True),
    ],
)
def test_new_advice_is_measured_against_the_first_rule_that_applies(settings, against, flags):
    result = memo(**settings).to_dict()
    assert result["gain"]["against"] == against
    if flags is not None:
        advice = result["policies"]["recommended"]["out_of_sample"]["payoff_per_case"]
        assert result["gain"]["value"] == pytest.approx(advice - earned(flags))
    approval = reportgen.approval(CASES, **NAMES | settings).to_dict()
    assert approval["gain"] == pytest.approx({key: result["gain"][key] for key in approval["gain"]})


@pytest.mark.parametrize(
    ("settings", "against"),
    [
        ({}, "flag_all"),
        ({"payoff": "tp=-120,fp=-120,fn=-600"}, "default"),
        ({"payoff": "tp=-120,fp=-120,fn=-600", "min_recall": "30%"}, "random"),
        ({"baseline": "rule"}, "baseline"),
        ({"baseline": "weaker"}, "baseline"),
    ],
)
def test_an_approval_and_a_summary_measure_a_policy_in_use_alike(settings, against):
    frame, settings = CASES[CASES.day >= "2026-12-28"], NAMES | {"current_threshold": 0.1} | settings
    approval = reportgen.approval(frame, **settings, approval={"threshold": 0.1}).to_dict()["gain"]
    summary = reportgen.summary(frame, **settings, date="day", as_of="2027-01-04").to_dict()["gain"]
    assert approval["against"] == against
    assert summary == pytest.approx(approval)


def test_a_ranking_is_given_the_workload_of_the_advice():
    result = memo(baseline="weaker", capacity="10%").to_dict()
    today, advice = (result["policies"][key]["out_of_sample"] for key in ("baseline", "recommended"))
    assert today["flagged_share"] == pytest.approx(advice["flagged_share"])
    top = CASES.nlargest(round(today["flagged_share"] * len(CASES)), "weaker")
    assert today["tp"] == pytest.approx(top.label.sum(), abs=1)


def test_the_interval_against_todays_flags_is_the_paired_one():
    report = memo(baseline="rule")
    gain = report.results.decision.gain
    stakes = np.where(CASES.label, 2280, -120)
    paired = stakes * ((CASES.score >= report.threshold) * 1 - CASES.rule)
    assert (gain.high - gain.low) / 2 == pytest.approx(1.96 * paired.std() / len(CASES) ** 0.5, rel=0.15)


def test_page_one_gives_the_default_and_no_model_beside_the_reference():
    report = memo(baseline="rule", capacity="20%", currency="USD")
    decision, text = report.results.decision, page_one_text(report)
    assert report.headline.endswith("over today’s process")
    advice = report.results.options["recommended"].expected.payoff_per_case
    assert decision.gain_over_default.value == pytest.approx(advice - earned(CASES.score >= 0.5))
    assert "Against the default threshold of 0.5, the advice saves $" in text
    assert "Against a random pick, the best course without a model, the advice saves $" in text


def test_a_process_that_beats_the_model_is_kept(tmp_path):
    frame = CASES.assign(rule=(CASES.score > 0.05).astype(int), score=CASES.weaker)
    report = memo(frame, baseline="rule")
    assert (report.verdict, report.policy.rule, report.threshold) == ("keep", "baseline", None)
    assert report.headline.startswith("Keep to today’s process")
    report.save(tmp_path / "memo.json")
    with pytest.raises(reportgen.InputError, match="keeping today's process"):
        reportgen.apply(tmp_path / "memo.json", frame)


def test_doubt_about_the_ranking_does_not_keep_a_losing_threshold():
    stayed = []
    for seed, spread, threshold, payoff in itertools.product(
        range(3), (0.01, 0.15), (0.33, 0.42), ("tp=72,fp=-8", "tp=8,fp=-72")
    ):
        frame = simulate(150, -0.5, spread, seed)
        frame = frame.assign(score=frame.score + 0.2 * (frame.noise - 0.5))
        try:
            report = memo(frame, payoff=payoff, current_threshold=threshold)
        except reportgen.InputError:
            continue
        options = report.results.options
        if report.results.doubt and max(options[key].gain.low for key in ("flag_all", "flag_none")) > 0:
            stayed.append(report.policy == options["current"].policy)
            assert report.verdict == "skip_model"
    assert len(stayed) > 10 and not any(stayed)


def test_amounts_that_pay_on_their_own_are_used_although_the_scores_are_noise():
    report = memo(CASES.assign(score=CASES.noise), payoff={"tp": "amount-120", "fp": -120})
    assert report.results.doubt and report.policy.rule == "per_case"
    assert "the scores alone are not shown to rank" in page_one_text(report)


def test_page_one_claims_no_more_than_the_policy_earns_on_its_own_data():
    capped = 0
    for seed in range(20):
        settings = {"payoff": {"tp": "amount-120", "fp": -120}, "capacity": "10%"}
        chosen = memo(simulate(1500, seed=seed), **settings).results.options["recommended"]
        assert chosen.expected.payoff_per_case <= chosen.counts.payoff_per_case + 1e-9
        capped += chosen.expected == chosen.counts
    assert capped


def test_without_a_payoff_page_one_marks_the_recommended_policy():
    report = memo(payoff=None, min_precision="60%")
    counts = report.results.options["recommended"].counts
    (chart,), (table,) = page_one(report, Chart), page_one(report, Table)
    (point,) = (each for each in chart.panels[0].marks if isinstance(each, Marker))
    assert (point.x, point.y) == (counts.flagged_share, counts.recall)
    assert table.rows[table.highlight][0] == f"Recommended: score ≥ {report.threshold}"
    assert f"rests on {(CASES.score >= report.threshold).sum()} flagged cases" in page_one_text(report)


def test_todays_process_is_marked_where_it_breaks_a_constraint():
    (table,) = page_one(memo(baseline="rule", min_recall="90%"), Table)
    assert "Today’s process, “rule”\xa0*" in [row[0] for row in table.rows]


def test_no_threshold_can_is_said_of_those_that_catch_anything():
    frame = CASES.assign(label=CASES.label * (CASES.score.rank(pct=True) < 0.97))
    report = memo(frame, max_false_alarm_rate="2%", current_threshold=0.9)
    assert report.results.options["current"].within_limits
    assert report.headline.endswith("and still catch any positive cases")


def test_page_one_and_the_capacity_section_agree_on_more_capacity():
    found = set()
    for seed in range(8):
        report = memo(simulate(3000, -5.5, seed=seed), payoff="fp=-10,fn=-900", capacity="10%")
        headings = [
            each.text
            for part in report.document.sections
            for each in part.blocks
            if isinstance(each, Heading)
        ]
        pays = "More capacity would pay" in headings
        assert pays == any(each.startswith("More work would") for each in headings)
        found.add((pays, "More capacity is not shown to pay" in headings))
    assert (False, True) in found


def test_under_a_base_rate_counts_are_real_and_a_thin_workload_has_an_interval():
    frame = simulate(10_000, -4, 2.5)
    report = memo(frame, base_rate="0.17%", payoff="fp=-100,fn=-300")
    flagged = frame[frame.score >= report.threshold]
    real = report.to_dict()["policies"]["recommended"]["unweighted"]
    assert (real["tp"], real["fp"]) == pytest.approx((flagged.label.sum(), (1 - flagged.label).sum()))
    assert f"rests on the {len(flagged)} cases that the policy flags" in page_one_text(report)


def test_stakes_that_grow_in_step_have_one_threshold():
    report = memo(payoff="tn=0.08*amount,fn=-0.6*amount")
    assert report.to_dict()["formula_threshold"] == pytest.approx(0.08 / 0.68)
    assert "per_case" not in report.results.options
    assert "amounts" not in [section.key for section in report.document.sections]
    assert "per_case" in memo(payoff="tn=0.08*amount,fn=-0.6*amount", capacity="5%").results.options
    assert reportgen.Payoff(fp="-amount-5", fn="-3*amount").formula_threshold is None


def test_under_a_base_rate_no_false_alarm_among_a_few_rows_is_no_proof_of_a_high_hit_rate():
    frame = simulate(10_000, -4, 2.5)
    effect = reportgen.approval(
        frame, label="label", score="score", base_rate="0.17%", approval={"threshold": 0.95}
    ).to_dict()["effect"]
    flagged = frame[frame.score >= 0.95]
    assert flagged.label.all()
    hits = len(flagged) / frame.label.sum() * 0.0017
    one_false_alarm = 0.9983 / (1 - frame.label).sum()
    assert effect["precision"]["low"] < hits / (hits + one_false_alarm) < 0.5


def test_an_approval_gives_the_default_and_no_model_on_page_one():
    report = reportgen.approval(CASES, **NAMES, baseline="rule", currency="USD", approval={"threshold": 0.05})
    over_default = report.to_dict()["policies"]["proposed"]["over_default"]["value"]
    assert over_default == pytest.approx(earned(CASES.score >= 0.05) - earned(CASES.score >= 0.5))
    effect = dict(page_one(report, Table)[0].rows)["Effect"]
    assert "Against the default threshold of 0.5, it saves $" in effect
    assert "Against acting on all, it saves $" in effect
