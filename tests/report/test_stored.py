"""The published schema, and files of earlier releases, which every later one must open.

``stored/`` holds simulated scores, and a memo and approval reports that release 0.1.0 made from them.
``assumptions.pdf`` is an approval report of release 0.2.0, and ``pages.pdf`` is the same report by 0.2.1.
Never write them again: add files beside them instead.
"""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import reportgen
from reportgen import InputError
from reportgen.analysis.core.policy import Policy, Threshold
from reportgen.inputs.load import load_cases
from reportgen.report.stored import read_result, stored_policy
from reportgen.settings import Settings
from tests.scenarios import SCENARIOS

STORED, DOCS = Path(__file__).parent / "stored", Path(__file__).parents[2] / "docs"
SCHEMA = json.loads((DOCS / "results.schema.json").read_text())


@pytest.mark.parametrize(("name", "key"), [("memo.json", "recommended"), ("approval.pdf", "proposed")])
def test_a_stored_policy_still_flags_what_it_counted(name, key):
    result = read_result(STORED / name)
    Draft202012Validator(SCHEMA).validate(result)
    policy, counted = stored_policy(result), result["policies"][key]
    assert policy == Policy.from_dict(counted)
    settings = Settings.read({"label": "label", "score": "score", "payoff": result["settings"]["payoff"]})
    cases, _ = load_cases(STORED / "scores.csv", settings)
    flags = policy.flags(cases)
    assert (flags @ cases.outcome, flags @ (1 - cases.outcome)) == (counted["tp"], counted["fp"])


@pytest.mark.parametrize("write", [reportgen.analyze, reportgen.approval])
@pytest.mark.parametrize("name", ["everything", "weekly_audit", "no_payoff", "integers", "thirty_rows"])
def test_results_follow_the_schema_and_every_key_is_documented(write, name):
    cases, settings, _ = SCENARIOS[name]
    settings = {
        "label": "label",
        "score": "score",
        "segment": "region",
        "gates": "min_segment_auc=0.6",
        **settings,
    }
    if write is reportgen.approval and name == "everything":
        impact = {"adverse_impact": "region", "favourable": "flagged"}
        settings |= {"reference": cases().tail(2000), "approval": impact}
    result = json.loads(write(cases().head(3000), **settings).to_json())
    Draft202012Validator(SCHEMA).validate(result)
    # These stand only in the results of jobs that use the feature.
    optional = {"over_time", "assumptions", "preset"}
    optional |= {"actions", "gain_over_one_threshold", "action_ladder", "threshold_moves"}
    assert {*result, *optional} == {
        *SCHEMA["properties"],
        *SCHEMA["$defs"][result["kind"]]["properties"],
        *optional,
    }
    page = (DOCS / "results.md").read_text()
    assert not [key for key in (*result, *optional) if f"`{key}`" not in page]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("label,score\n", "not a result"),
        ("[1]", "not a result"),
        ('{"schema": 1, "kind": "digest"}', "is the result of a digest"),
        ('{"schema": 1, "kind": "summary"}', "is the result of a summary"),
        ('{"schema": 1,\n"kind": "me', "stops being JSON at line 2"),
        ('{"kind": "memo", "schema": 2}', "Upgrade"),
        ('{"kind": "memo", "schema": 1.0}', "has schema 1.0, where reportgen writes a whole number"),
        ('{"kind": "memo", "schema": "1"}', 'has schema "1", where reportgen writes a whole number'),
        ('{"kind": "memo"}', "not a result"),
        ('{"kind": "memo", "schema": 1, "policies": {}}', "no policy"),
        ('{"kind": "approval", "schema": 1, "policy": null}', "no policy"),
        ('{"kind": "approval", "schema": 1, "policy": {"rule": "threshold"}}', "damaged"),
        (
            json.dumps({"kind": "approval", "schema": 1, "policy": Threshold("s", "high", None).to_dict()}),
            "damaged",
        ),
    ],
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "r.json").write_text(content)
    with pytest.raises(InputError, match=message):
        stored_policy(read_result(tmp_path / "r.json"))
