"""Every setting changes a document, or is named as unused."""

import re

import numpy as np
import pytest

import reportgen
from reportgen import InputError
from reportgen.settings import Settings
from tests.weeks import AS_OF, PAYOFF, weeks

BASE = {
    "label": "fraud",
    "score": "p",
    "date": "day",
    "current_threshold": 0.5,
    "payoff": PAYOFF,
    "as_of": AS_OF,
}
CHANGES = {
    "preset": "lending",
    "baseline": "rule",
    "baseline_direction": "low",
    "weight": "size",
    "count": "size",
    "segment": "region",
    "group": "customer",
    "id": "customer",
    "sheet": "First",
    "outcomes_sheet": "First",
    "encoding": "cp1252",
    "ranges": "fn=0.1x:9x",
    "assumptions": "margin=60%",
    "success_rate": "50%",
    "action_cost": 7,
    "budget": 900,
    "capacity": "3%",
    "volume": 77,
    "period": "quarter",
    "audit": "33%",
    "target_recall": "33%",
    "base_rate": "30%",
    "min_recall": "95%",
    "min_precision": "25%",
    "max_false_alarm_rate": "2%",
    "max_bad_rate": "1%",
    "confidence": "95%",
    "owner": "Head of claims",
    "decide_by": "2027-03-12",
    "author": "Risk",
    "data_note": "simulated",
    "currency": "EUR",
    "one_page": True,
    "sections": "calibration",
    "commentary": {"deciles": "Words."},
    "gates": "min_auc=0.99",
    "approval": "model=Scorecard",
    "every": "day",
    "maturity_days": 7,
    "since": "2026-12-07",
    "history": 1,
    "policies": "since=2026-12-30,threshold=0.3",
    "decision": "region",
    "holidays": "2026-12-31",
}
# These say how to read a table or set a page, alike for all documents, or steer the mail.
ELSEWHERE = {
    "office_template",
    "only_positives",
    # It takes the place of the payoff, and tests/test_actions.py follows it through every document.
    "actions",
    *("data", "positive", "negative", "others", "predicted", "direction", "probability", "timezone"),
    *("outcomes", "allow_missing", "decimal", "date_order", "table", "query", "engine", "seed", "title"),
    *(
        "names",
        "nouns",
        "locale",
        "report_date",
        "paper",
        "brand",
        "templates",
        "email",
        "only_alerts",
        "policy",
    ),
}


def outcome(report):
    result = {key: value for key, value in report.to_dict().items() if key not in ("settings", "provenance")}
    # An approval's last section prints the settings, whether they act or not.
    sections = report.document.sections[: -1 if result["kind"] == "approval" else None]
    return re.sub(r" at 0x\w+", "", repr((result, sections, report.document.author, report.document.footer)))


@pytest.fixture(scope="module")
def table():
    frame = weeks(6, 500)
    random = np.random.default_rng(0)
    whole = {name: random.integers(1, most, len(frame)) for name, most in (("size", 4), ("customer", 40))}
    return frame.assign(rule=frame.p * random.random(len(frame)), region=whole["size"] % 2, **whole)


def test_every_setting_is_accounted_for():
    assert {*BASE, *CHANGES, *ELSEWHERE} == set(Settings.model_fields)


@pytest.mark.parametrize("write", [reportgen.analyze, reportgen.approval, reportgen.summary])
def test_a_setting_acts_or_is_named(table, write):
    before, silent, wronged = outcome(write(table, **BASE)), [], []
    for name, value in CHANGES.items():
        try:
            report = write(table, **BASE, **{name: value})
        except InputError as error:
            assert f"'{name}'" in str(error)
            continue
        named = any(f"'{name}" in each and "not use" in each for each in report.notices)
        acts = outcome(report) != before
        silent += [name] * (not named and not acts)
        wronged += [name] * (named and acts and name not in ("sheet", "encoding"))
    assert (silent, wronged) == ([], [])


def test_a_setting_that_qualifies_an_absent_one_is_named(table):
    report = reportgen.analyze(table, label="fraud", score="p", timezone="Europe/Paris", currency="EUR")
    assert report.notices == (
        "A memo does not use 'timezone' without 'date'.",
        "A memo does not use 'currency' without 'payoff'.",
    )


def test_a_summary_says_what_it_covers_in_place_of_a_quarter(table):
    notices = reportgen.summary(table, **BASE, period="quarter").notices
    assert "A summary does not use 'period' here: it covers a week, and 'every' changes that." in notices
    shared_out = reportgen.summary(table, **BASE, period="quarter", capacity=900, volume=6000)
    assert not [each for each in shared_out.notices if "not use" in each]


def test_apply_names_a_seed_and_an_encoding_that_do_nothing(table, tmp_path):
    table.to_parquet(tmp_path / "new.parquet")
    memo = reportgen.analyze(table, **BASE)
    notices = " ".join(reportgen.apply(memo, tmp_path / "new.parquet", seed=1, encoding="cp1252").notices)
    assert "not use 'seed'" in notices
    assert "'encoding' is not used" in notices
