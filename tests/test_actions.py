"""Three or more actions, from the settings to every document."""

import json
import pickle
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.cli.app import run
from reportgen.inputs.engines import aggregate
from tests.test_no_document_misleads import leaves, texts

SCHEMA = json.loads((Path(__file__).parents[1] / "docs/results.schema.json").read_text(encoding="utf-8"))
ACTIONS = {
    "approve": {"positive": -160},
    "review": {"positive": -8, "negative": -8, "capacity": "4%"},
    "decline": {"negative": -50},
}
BY_AMOUNT = ACTIONS | {"approve": {"positive": "-amount"}, "decline": {"negative": "-0.3 * amount"}}
BASE = {"label": "fraud", "score": "p", "currency": "USD", "report_date": "2027-01-04"}
WEEKLY = {"date": "day", "as_of": "2027-01-04"}


@pytest.fixture(scope="module")
def payments():
    """Simulated, over eight weeks."""
    random, rows = np.random.default_rng(0), 12_000
    chance = 1 / (1 + np.exp(-random.normal(-4, 2.3, rows)))
    return pd.DataFrame(
        {
            "fraud": (random.random(rows) < chance).astype(int),
            "p": chance.round(5),
            "amount": random.lognormal(4.5, 1.1, rows).round(2),
            "day": pd.Timestamp("2027-01-03") - pd.to_timedelta(np.arange(rows) % 56, "D"),
        }
    )


def memo(frame, actions=ACTIONS, **settings):
    return reportgen.analyze(frame, actions=actions, **BASE | settings)


def by_hand(frame, bands):
    """Each case's action, from the JSON of bands on scores where high means positive."""
    edges = [each["threshold"] for each in bands[1:]]
    return np.array([each["action"] for each in bands])[np.searchsorted(edges, frame.p, "right")]


def values(frame, action):
    worth = {"approve": -160 * frame.fraud, "review": -8, "decline": -50 * (1 - frame.fraud)}
    return np.select([action == name for name in worth], list(worth.values()))


def test_a_memo_recommends_bands_within_the_capacity(payments):
    stored = memo(payments, current_threshold=[0.6, 0.8]).to_dict()
    jsonschema.validate(stored, SCHEMA)
    advice = stored["policies"]["recommended"]
    action = by_hand(payments, advice["bands"])
    assert (advice["rule"], stored["verdict"], stored["gain"]["against"]) == ("bands", "change", "current")
    assert [(each["action"], each["share"]) for each in advice["bands"]] == [
        (name, pytest.approx((action == name).mean())) for name in ACTIONS
    ]
    assert advice["bands"][0]["threshold"] is None and 0.039 < advice["bands"][1]["share"] <= 0.04
    assert advice["out_of_sample"]["by_action"]["review"]["share"] <= 0.04 + 1e-9
    assert advice["payoff_per_case"] == pytest.approx(values(payments, action).mean())
    assert stored["policies"]["best_in_sample"]["payoff_per_case"] >= advice["payoff_per_case"]
    assert [each["action"] for each in stored["policies"]["default"]["bands"]] == ["approve", "decline"]

    review = stored["actions"]["review"]
    assert review["adds"]["low"] > 0 and review["adds"] == stored["gain_over_one_threshold"]
    extras = [each["extra"]["value"] for each in review["more_capacity"]]
    assert [each["capacity"] for each in review["more_capacity"]] == [0.06, 0.08, None]
    assert 0 < extras[0] < extras[1] < extras[2]


@pytest.mark.parametrize("actions", [ACTIONS, BY_AMOUNT])
def test_the_sensitivity_moves_each_actions_own_values(payments, actions):
    report = memo(payments, actions)
    stored = report.to_dict()
    driver, advice = stored["sensitivity"]["review.negative"], stored["policies"]["recommended"]
    wasted = advice["out_of_sample"]["by_action"]["review"]["negatives"] / len(payments)
    # The default reviews nothing, so doubling the cost takes just that much off the gain.
    assert driver["gains"][0]["value"] == pytest.approx(stored["gain"]["value"] - 8 * wasted)
    losses = [each["loss"] for each in stored["sensitivity"]["decline.negative"]["scenarios"]]
    assert losses[8] == 0 < min(losses[0], losses[-1])
    assert "Cost of “review” for a negative case" in texts(report.document)


def test_without_a_capacity_each_threshold_is_near_its_formula(payments):
    report = memo(payments, ACTIONS | {"review": {"positive": -8, "negative": -8}})
    assert report.policy.thresholds == pytest.approx((8 / 160, 42 / 50), rel=0.15)


def test_low_scores_list_the_bands_from_the_lowest_up(payments):
    high = memo(payments, current_threshold=[0.6, 0.8], probability=False).to_dict()["policies"]
    low = memo(payments.assign(p=-payments.p), direction="low", current_threshold=[-0.8, -0.6]).to_dict()[
        "policies"
    ]
    for key in ("current", "recommended"):
        assert [each["action"] for each in low[key]["bands"]] == ["decline", "review", "approve"]
        assert low[key]["by_action"] == high[key]["by_action"]


def test_an_action_that_never_pays_is_said_to_be_unused(payments):
    report = memo(payments, ACTIONS | {"review": {"positive": -60, "negative": -60}})
    stored = report.to_dict()
    assert [each["action"] for each in stored["policies"]["recommended"]["bands"]] == ["approve", "decline"]
    assert stored["actions"]["review"]["unused"] == "never_pays"
    assert "“Review” is unused:" in texts(report.document.sections[0])


def test_where_amounts_decide_the_rule_is_per_case_and_apply_follows_it(payments):
    report = memo(payments, BY_AMOUNT)
    stored = report.to_dict()
    jsonschema.validate(stored, SCHEMA)
    advice = stored["policies"]["recommended"]
    assert advice["rule"] == "per_case" and stored["decision"]["per_case_gain"]["low"] > 0
    queue = reportgen.apply(report, payments).to_frame()
    for name in ("review", "decline"):
        assert (queue.action == name).sum() == pytest.approx(
            advice["by_action"][name]["share"] * len(payments)
        )
    assert 0.039 < (queue.action == "review").sum() / len(payments) <= 0.04
    assert queue.groupby("action").amount.median().idxmax() == "review"
    assert queue.expected_gain.is_monotonic_decreasing


def test_apply_gives_each_case_the_action_of_its_band(payments):
    report = memo(payments)
    new = payments.head(2000).assign(p=lambda frame: frame.p.mask(frame.index == 0) ** 0.8)
    queue = reportgen.apply(report, new)
    action = by_hand(new, report.to_dict()["policies"]["recommended"]["bands"])
    assert sorted(queue.flagged) == [row for row in np.flatnonzero(action != "approve") if row]
    assert queue.to_frame().action.tolist() == [*action[queue.flagged], ""]
    assert any("would review" in each and "more than the capacity" in each for each in queue.notices)


def test_a_useless_model_is_skipped_and_the_room_is_filled_by_lot(payments):
    noise = payments.assign(p=np.random.default_rng(1).permutation(payments.p))
    report = memo(noise)
    assert report.verdict == "skip_model" and report.policy.shares == (0.96, 0.04, 0)
    assert reportgen.apply(report, noise.head(1000)).actions == ("review",) * 40


@pytest.mark.parametrize("miss", [-160, "-amount"])
@pytest.mark.parametrize("write", [reportgen.analyze, reportgen.approval, reportgen.summary])
def test_two_actions_give_exactly_the_results_of_a_payoff(payments, write, miss):
    settings = BASE | {"current_threshold": 0.3} | (WEEKLY if write is reportgen.summary else {})
    actions = {"approve": {"positive": miss}, "review": ACTIONS["review"]}
    frame, payoff = payments.head(2500), {"tp": -8, "fp": -8, "fn": miss}
    first, second = (
        {
            key: value
            for key, value in write(frame, **settings, **own).to_dict().items()
            if key not in ("settings", "provenance")
        }
        for own in ({"actions": actions}, {"payoff": payoff, "capacity": "4%"})
    )
    assert dict(leaves(first)) == dict(leaves(second))


def test_an_approval_judges_stated_bands_and_verifies(payments, tmp_path):
    report = reportgen.approval(payments, actions=ACTIONS, threshold=[0.1, 0.7], gates="min_gain=0", **BASE)
    stored = report.to_dict()
    jsonschema.validate(stored, SCHEMA)
    own, default = (by_hand(payments, stored["policies"][key]["bands"]) for key in ("proposed", "default"))
    assert stored["gain"]["value"] == pytest.approx(
        (values(payments, own) - values(payments, default)).mean()
    )
    assert stored["passed"] and any("more than the room to review" in each for each in stored["findings"])
    report.save(tmp_path / "approval.pdf")
    assert reportgen.verify(tmp_path / "approval.pdf", payments).ok
    with pytest.raises(InputError, match="stored policy chooses between 'approve'"):
        reportgen.approval(payments, payoff="fp=-1,fn=-9", policy=tmp_path / "approval.pdf", **BASE)


def summary(frame, **settings):
    return reportgen.summary(frame, actions=ACTIONS, **BASE, **WEEKLY, **settings).to_dict()


def test_a_summary_counts_each_action_and_watches_its_capacity(payments):
    stored = summary(payments, current_threshold=[0.1, 0.7])
    week = payments[payments.day >= "2026-12-28"]
    own = by_hand(week, stored["latest"]["policy"]["bands"])
    default = np.where(week.p >= 0.5, "decline", "approve")
    assert stored["latest"]["by_action"] == {
        "review": {"cases": (own == "review").sum(), "capacity": pytest.approx(0.04 * len(week))},
        "decline": {"cases": (own == "decline").sum(), "capacity": None},
    }
    gain = stored["judged"]["findings"]["gain"]["value"]
    assert gain == pytest.approx((values(week, own) - values(week, default)).sum())
    assert [each["kind"] for each in stored["checks"] if each["state"] == "alert"] == ["capacity"]


def test_a_summary_follows_a_stored_rule_and_a_change_within_the_week(payments, tmp_path):
    memo(payments).save(tmp_path / "memo.json")
    entries = [
        {"since": "2026-01-01", "threshold": [0.5, 0.6]},
        {"since": "2026-12-31", "policy": str(tmp_path / "memo.json")},
    ]
    latest = summary(payments, policies=entries)["latest"]
    week = payments[payments.day >= "2026-12-28"]
    before, after = (by_hand(week, each["bands"]) for each in latest["policy"]["policies"])
    assert (
        latest["by_action"]["review"]["cases"]
        == (np.where(week.day < "2026-12-31", before, after) == "review").sum()
    )


def test_reviewed_cases_do_not_stand_for_declined_ones_that_have_no_outcome(payments, tmp_path):
    report = memo(payments, BY_AMOUNT)
    report.save(tmp_path / "memo.json")
    queue = reportgen.apply(report, payments)
    declined = queue.flagged[np.array(queue.actions) == "decline"]
    # Both halves of the flagged scores keep outcomes, and so would pass for a sample of them.
    frame = payments.assign(fraud=payments.fraud.mask(payments.index.isin(declined)))
    stored = reportgen.summary(
        frame, actions=BY_AMOUNT, policy=tmp_path / "memo.json", **BASE, **WEEKLY
    ).to_dict()
    assert (stored["latest"]["outcomes"], stored["latest"]["findings"]) == ("missing", None)


def test_a_summary_with_outcomes_only_for_flagged_cases_still_counts_the_gain(payments):
    stored = summary(
        payments.assign(fraud=payments.fraud.mask(payments.p < 0.3)), current_threshold=[0.3, 0.7]
    )
    assert (
        stored["latest"]["outcomes"] == "flagged_only" and stored["latest"]["findings"]["gain"]["value"] > 0
    )


@pytest.mark.parametrize("actions", [ACTIONS, BY_AMOUNT])
def test_an_engine_counts_the_advice_exactly(payments, actions, tmp_path, monkeypatch):
    for name, value in (("FEW", 100), ("MOST_BINS", 400), ("AIMED_GROUPS", 4000)):
        monkeypatch.setattr(aggregate, name, value)
    payments.to_parquet(tmp_path / "payments.parquet")
    report = memo(tmp_path / "payments.parquet", actions, engine="duckdb")
    assert any("bins of scores" in each for each in report.notices)
    queue = reportgen.apply(report, payments).to_frame()
    counted = report.to_dict()["policies"]["recommended"]["by_action"]
    for name, rows in queue.groupby("action"):
        assert (counted[name]["positives"], counted[name]["negatives"]) == pytest.approx(
            (rows.fraud.sum(), len(rows) - rows.fraud.sum())
        )


def test_the_command_reads_actions_from_a_file_or_from_an_option(payments, tmp_path):
    payments.head(3000).to_csv(tmp_path / "payments.csv", index=False)
    (tmp_path / "job.toml").write_text(
        'data = "payments.csv"\nlabel = "fraud"\nscore = "p"\ncurrent_threshold = [0.3, 0.8]\n'
        "[assumptions]\nfee = 8\n[actions.approve]\npositive = -160\n"
        '[actions.review]\npositive = "-fee"\nnegative = "-fee"\ncapacity = "4%"\n'
        "[actions.decline]\nnegative = -50\n"
    )
    typed = "approve={positive=-160},review={positive=-8,negative=-8,capacity='4%'},decline={negative=-50}"
    options = ["--label=fraud", "--score=p", f"--actions={typed}", "--current-threshold=0.3:0.8"]
    assert run(["memo", str(tmp_path / "job.toml"), "-o", str(tmp_path / "a.json")]) == 0
    assert run(["memo", str(tmp_path / "payments.csv"), *options, "-o", str(tmp_path / "b.json")]) == 0
    first, second = (
        json.loads((tmp_path / name).read_text("utf-8"))["policies"] for name in ("a.json", "b.json")
    )
    assert first == second and first["current"]["bands"][2]["threshold"] == 0.8
    assert len(reportgen.apply(tmp_path / "a.json", payments)) > 0


def test_stored_settings_read_back_and_gain_no_key_without_actions(payments):
    frame = payments.head(500)
    assert "capacity" not in memo(frame, None, payoff="fp=-1,fn=-9").to_dict()["settings"]
    report = memo(frame)
    assert reportgen.analyze(frame, **report.to_dict()["settings"]).policy == report.policy


def test_a_report_pickles_with_its_policy(payments):
    report = memo(payments.head(3000), BY_AMOUNT)
    again = pickle.loads(pickle.dumps(report))
    assert again.policy == report.policy and again.to_dict() == report.to_dict()


def reordered(actions, *names):
    return {name: actions[name] for name in names}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"actions": reordered(ACTIONS, "approve", "decline", "review")},
            "out of order.*'approve', 'review', 'decline'",
        ),
        ({"actions": reordered(BY_AMOUNT, "decline", "review", "approve")}, "out of order"),
        (
            {"actions": {"approve": {"positive": 9}, "review": {}, "decline": {"negative": 5}}},
            "costs are negative",
        ),
        ({"actions": reordered(ACTIONS, "approve")}, "from 2 to 6 actions"),
        ({"actions": {"approve": -1, "decline": -2}}, "a table of its own"),
        ({"actions": "approve=(1"}, "cannot be read"),
        ({"actions": ACTIONS | {"review": {"postive": -8}}}, "'positive'"),
        ({"actions": ACTIONS | {"review": {"positive": "-fee"}}}, "'fee'"),
        ({"actions": ACTIONS | {"approve": {"positive": -160, "capacity": "9%"}}}, "takes every case"),
        ({"actions": ACTIONS | {"review": {"capacity": 200}}}, "actions.review.capacity.*needs 'volume'"),
        ({"current_threshold": [0.8, 0.3]}, "out of order"),
        ({"current_threshold": 0.5}, "a list of 2 thresholds"),
        ({"current_threshold": [30, 80]}, "write 0.3"),
        ({"actions": None, "current_threshold": [0.3, 0.8]}, "only two actions"),
        ({"payoff": "fp=-1"}, "Leave out 'payoff'"),
        ({"capacity": "5%"}, "Leave out 'capacity'"),
        ({"min_recall": "50%"}, "'min_recall' is for the choice between two actions"),
        ({"baseline": "amount"}, "'baseline' is for the choice between two actions"),
    ],
)
def test_bad_input_is_refused_with_its_cause(payments, settings, message):
    with pytest.raises(InputError, match=message):
        memo(payments.head(500), **settings)
