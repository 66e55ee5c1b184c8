"""Figures that stand side by side are on a base that lets them be compared."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import reportgen
from reportgen.analysis.gates import judge
from reportgen.analysis.stats.estimate import Estimate
from reportgen.document.blocks import Table
from reportgen.sections.approval.gates import gates_table
from reportgen.sections.sensitivity import firmness
from reportgen.sections.wording import Wording
from tests.scenarios import simulate

COLUMNS = {"label": "label", "score": "score", "currency": "USD"}


def table(report, key):
    blocks = (block for section in report.document.sections for block in section.blocks)
    return next(each for each in blocks if isinstance(each, Table) and each.key == key)


def cases(catches, false_alarms, left_alone):
    rows = [(1, 0.9)] * catches + [(0, 0.9)] * false_alarms + [(0, 0.1)] * left_alone
    return pd.DataFrame(rows, columns=["label", "score"])


def test_a_value_that_fell_with_the_volume_is_given_on_both_bases():
    report = reportgen.approval(
        cases(40, 10, 150),
        reference=cases(200, 200, 1600),
        threshold=0.5,
        payoff="tp=100,fp=-10",
        volume=200,
        period="quarter",
        **COLUMNS,
    )
    rows = {name: [each.split()[0] for each in sides] for name, *sides in table(report, "out_of_time").rows}
    assert rows["Value per 1,000 cases"] == ["$9,000", "$19,500"]
    assert rows["Value of all these cases"] == ["$18,000", "$3,900"]
    assert not [name for name in rows if "quarter" in name]


@pytest.mark.parametrize("volume", [{}, {"volume": 300, "period": "week"}])
def test_a_large_segment_costs_no_more_per_case_than_a_small_one_like_it(volume):
    small = cases(20, 10, 70)
    frame = pd.concat([small.assign(region="small"), *[small.assign(region="large")] * 8])
    report = reportgen.approval(
        frame, threshold=0.5, payoff="tp=-10,fp=-10,fn=-90", segment="region", **volume, **COLUMNS
    )
    found = table(report, "segments_region")
    assert found.header[-1] == "Cost per 1,000 cases"
    assert [row[-1].split()[0] for row in found.rows] == ["$3,000", "$3,000"]


@pytest.mark.parametrize(
    ("limit", "said"),
    [
        (0.7, "(lowest: branch)"),
        (0.78, "(lowest that lacks evidence: broker)"),
        (0.9, "(lowest: branch)"),
    ],
)
def test_a_gate_names_the_lowest_segment_or_says_why_not(limit, said):
    report = reportgen.approval(simulate(300), **COLUMNS)
    aucs = {"broker": Estimate(0.812, 0.76, 0.86), "branch": Estimate(0.811, 0.80, 0.82)}
    gates = tuple(judge("min_segment_auc", limit, auc, ("channel", name)) for name, auc in aucs.items())
    (row,) = gates_table("gates", [gates], report.results, Wording(report.settings)).rows
    assert row[0].endswith(said)


def test_an_approval_has_no_lead_where_no_course_without_a_model_is_allowed():
    limits = {"min_recall": "50%", "capacity": "40%"}
    stored = reportgen.approval(simulate(2000), payoff="fp=-1,fn=-9", **limits, **COLUMNS).to_dict()
    assert stored["gain"]["value"] is not None and stored["lead"] is None


def test_a_break_even_multiple_reads_alike_on_page_one_and_in_its_table():
    frame = simulate(4000, -1.5)
    report = reportgen.analyze(frame, payoff="tn=0.08*amount,fn=-0.6*amount", **COLUMNS)
    (times,) = re.findall(r"than ([\d.]+) times what you assumed", str(report.document.sections[0]))
    assert f"{times}×" in [row[-2] for row in table(report, "sensitivity").rows]


def test_rounding_noise_does_not_choose_between_two_equally_near_break_even_values():
    report = reportgen.analyze(simulate(4000, -1.5), payoff="fp=-1,fn=-9", **COLUMNS)
    first, *rest = report.results.sensitivity

    def said(noise):
        drivers = (replace(first, break_even=first.break_even * (1 + noise)), *rest)
        return firmness(replace(report.results, sensitivity=drivers), Wording(report.settings))

    assert said(1e-14) == said(-1e-14)


def test_an_approval_says_when_todays_process_beats_its_policy():
    frame = simulate(3000, -1.5).assign(rule=lambda f: (f.score > 0.2) * 1, score=lambda f: f.noise)
    report = reportgen.approval(
        frame, payoff="fp=-1,fn=-4", current_threshold=0.7, baseline="rule", **COLUMNS
    )
    assert report.to_dict()["gain"]["against"] == "current"
    assert any(each.startswith("The policy does worse than today’s process") for each in report.findings)
