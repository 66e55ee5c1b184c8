import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.cli.app import run
from tests.scenarios import FRAUD, MONTHLY, simulate

AMOUNTS = {"tp": "0.8*amount-120", "fp": -300}
CASES = simulate(3000, -2).assign(id=lambda f: f.index.map("{:05}".format))
POINTS = CASES.assign(score=(600 - 30 * np.log(CASES.score / (1 - CASES.score))).round())
SINGLE = CASES.assign(score=CASES.score.round(2).astype("float32"))
HARD = CASES.assign(score=(CASES.score > 0.1).astype(int))
# By name: the cases, the settings, and the rule that they lead to.
RULES = {
    "threshold": (CASES, {"payoff": FRAUD, "capacity": "20%"}, "threshold"),
    "float32": (SINGLE, {"payoff": FRAUD, "current_threshold": 0.7, "capacity": "20%"}, "threshold"),
    "low": (POINTS, {"payoff": FRAUD, "direction": "low"}, "threshold"),
    "second_model": (CASES, {"payoff": FRAUD, "score": ["weaker", "score"]}, "threshold"),
    "per_case": (CASES, {"payoff": AMOUNTS, "capacity": "10%"}, "per_case"),
    "per_case_float32": (SINGLE, {"payoff": AMOUNTS}, "per_case"),
    "per_case_low": (POINTS, {"payoff": AMOUNTS, "direction": "low"}, "per_case"),
    "all": (CASES, {"payoff": FRAUD, "score": "noise"}, "all"),
    "none": (CASES, {"payoff": {"fp": -10, "fn": -1}, "score": "noise"}, "none"),
    "lot": (CASES, {"payoff": FRAUD, "score": "noise", "capacity": "10%"}, "random"),
    "lot_among_ties": (HARD, {"payoff": FRAUD, "capacity": "10%"}, "random"),
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def memo(name="threshold", **changes):
    cases, settings, _ = RULES[name]
    report = reportgen.analyze(cases, **{"label": "label", "score": "score", **settings, **changes})
    report.save("memo.json")
    return report


def rows_of(path="queue.csv", delimiter=","):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def queue_of(text, *options):
    Path("new.csv").write_text(text, "utf-8")
    assert run(["apply", "memo.json", "new.csv", *options]) == 0
    return rows_of(delimiter=";" if text.startswith("id;") else ",")


@pytest.mark.parametrize("name", RULES)
def test_the_original_data_gives_the_cases_that_the_memo_counted(name):
    cases, _, rule = RULES[name]
    counted = memo(name).to_dict()["policies"]["recommended"]
    assert counted["rule"] == rule
    cases.to_parquet("cases.parquet")
    cases.drop(columns="label").to_csv("cases.csv", index=False)
    for data in (cases, "cases.parquet", "cases.csv"):
        queue = reportgen.apply("memo.json", data)
        assert len(queue) == round(counted["tp"] + counted["fp"])
        assert rule == "random" or cases.label.iloc[queue.flagged].sum() == counted["tp"]
        assert not queue.notices or name in ("all", "none", "lot")


def test_a_float32_score_at_the_threshold_is_flagged():
    memo()
    stored = json.loads(Path("memo.json").read_text())
    stored["policies"]["recommended"]["threshold"] = 0.7
    Path("memo.json").write_text(json.dumps(stored))
    assert reportgen.apply("memo.json", {"score": np.float32([0.69, 0.7])}).flagged.tolist() == [1]


@pytest.mark.parametrize("name", ["lot", "lot_among_ties"])
def test_a_lot_depends_on_the_seed_and_not_on_row_order(name):
    report, cases = memo(name), RULES[name][0]

    def drawn(frame, **options):
        return set(reportgen.apply(report, frame, **options).to_frame().id)

    assert drawn(cases) == drawn(cases.sample(frac=1, random_state=1)) != drawn(cases, seed=1)
    assert name == "lot" or drawn(cases) < set(cases.id[cases.score == 1])


def test_small_batches_get_their_share_of_a_lot():
    report = memo("lot")
    drawn = sum(len(reportgen.apply("memo.json", CASES[start : start + 4])) for start in range(0, 400, 4))
    assert report.policy.portion == 0.1 and 25 <= drawn <= 55


def test_the_most_valuable_come_first():
    by_score = reportgen.apply(memo(), CASES).to_frame()
    assert by_score.score.is_monotonic_decreasing and by_score.queue_rank.iloc[0] == 1
    assert reportgen.apply(memo("low"), POINTS).to_frame().score.is_monotonic_increasing
    by_gain = reportgen.apply(memo("per_case"), CASES).to_frame()
    assert by_gain.expected_gain.is_monotonic_decreasing and not by_gain.score.is_monotonic_decreasing
    calibrated = by_gain.score * (0.8 * by_gain.amount - 120) - (1 - by_gain.score) * 300
    assert by_gain.expected_gain.sum() == pytest.approx(calibrated.sum(), rel=0.1)


def test_amounts_order_a_threshold_s_queue_but_never_change_it():
    report = memo(payoff={"fp": -120, "fn": "-0.001*amount-600"}, capacity=None)
    assert report.policy.rule == "threshold"
    new = pd.DataFrame({"score": [0.9, 0.8, 0.7, 0.0], "Amount": [None, 1.0, 1e7, 1e9]})
    assert reportgen.apply(report, new).flagged.tolist() == [2, 1, 0]
    without = reportgen.apply(report, new[["score"]])
    assert without.flagged.tolist() == [0, 1, 2] and "ordered by score" in without.notices[0]


def test_rows_that_cannot_be_judged_end_the_queue(capsys):
    memo("per_case")
    rows = queue_of("id,score,amount\na,,900\nb,0.9,90000\nc,0.9,\nd,0.01,5\n")
    assert [row[3] for row in rows] == ["id", "b", "a", "c"]
    assert rows[2][:3] == ["", "", "No score or amount: decide by hand"]
    assert "ends with 2 cases with no score or amount" in capsys.readouterr().err
    with pytest.raises(InputError, match="no column 'amount'"):
        reportgen.apply("memo.json", CASES.drop(columns="amount"))


def test_cells_stay_as_written():
    memo()
    rows = queue_of('id,Score,note,note,queue_rank\n007,90%,"Zoë, ""A""",1.50,3\n008,1%,,,\n')
    assert rows == [
        ["new_queue_rank", "id", "Score", "note", "note", "queue_rank"],
        ["1", "007", "90%", 'Zoë, "A"', "1.50", "3"],
    ]
    assert queue_of("id,score\n") == [["queue_rank", "id", "score"]]


def test_decimal_commas_keep_their_semicolons():
    memo("per_case")
    (_, (_, gain, *own)) = queue_of("id;score;amount\na;0,9;12.000,50\n")
    assert own == ["a", "0,9", "12.000,50"] and float(gain.replace(",", ".")) > 5000 and "." not in gain


def test_no_cell_or_header_is_a_formula_and_numbers_stay_numbers():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1", "-cmd|' /C calc'!A0", "-1\n=2"]
    harmless = ["-12.5", "-1,200.00", "-1e-05", "+44 20 7946", "-$5", "-5 €", "-7%", "-", "a=b", "a; -b"]
    cells = [*formulas, *harmless, "a;=1+1"]
    reportgen.apply(memo(), pd.DataFrame({"score": 0.9, "=A1": cells, "number": -3.5}), "queue.csv")
    header, *rows = rows_of()
    written = [row[2] for row in rows]
    assert header[2] == "'=A1" and {row[3] for row in rows} == {"-3.5"}
    assert all(cell.startswith("'") for cell in written[: len(formulas)])
    assert written[len(formulas) :] == [*harmless, "a;'=1+1"]


def test_it_says_when_the_queue_is_over_capacity_or_unlike_the_memo_s():
    busy = CASES.assign(score=CASES.score**0.3)
    surprise, excess = reportgen.apply(memo(), busy).notices
    assert "against 20% in the memo" in surprise and "capacity of 20%, which is 600 here" in excess
    queue = reportgen.apply(memo(capacity=400, **MONTHLY), pd.concat([CASES] * 4))
    assert len(queue) > 1100 and "capacity of 400 a month. The data is 3 times" in queue.notices[0]


def test_it_says_when_the_queue_costs_more_than_the_budget():
    costs = {"payoff": {"tp": "0.3*amount"}, "action_cost": "0.02*amount + fee", "assumptions": {"fee": 5}}
    report = memo(**costs, capacity=None, budget=30_000, volume=3000, period="week", currency="USD")
    assert reportgen.apply("memo.json", CASES).notices == ()
    dearer = CASES.assign(amount=1.5 * CASES.amount)
    queue = reportgen.apply(report, dearer)
    spend = (0.02 * dearer.amount + 5).iloc[queue.flagged].sum()
    assert f"costs ${round(spend, -2):,.0f}, more than the budget of $30,000 a week." in queue.notices[0]


def test_it_says_when_the_memo_was_inconclusive():
    report = reportgen.analyze(simulate(300, -0.5, seed=1), payoff={"fp": -10, "fn": -17})
    assert report.verdict == "inconclusive"
    assert "inconclusive" in reportgen.apply(report, CASES).notices[0]


def test_an_approval_s_policy_applies_too_with_a_word_on_failed_gates():
    approval = reportgen.approval(CASES, threshold=0.2, gates={"min_auc": 0.99})
    queue = reportgen.apply(approval, CASES)
    assert len(queue) == (CASES.score >= 0.2).sum() and "did not pass" in queue.notices[0]


def test_scores_on_another_scale_are_refused():
    percent = CASES.assign(score=100 * CASES.score)
    on_percent = reportgen.analyze(percent, payoff=FRAUD)
    for report, new in ((memo(), percent), (memo("low"), CASES), (on_percent, CASES)):
        with pytest.raises(InputError, match="would flag the wrong cases"):
            reportgen.apply(report, new, "queue.csv")
        assert not Path("queue.csv").exists()
    assert len(reportgen.apply(memo(), percent, any_scale=True)) > 2900
    assert len(reportgen.apply(on_percent, {"score": [0.5, 0.8]})) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["memo.json", "new.csv", "-o", "new.csv"], "it is an input"),
        (["memo.json", "new.csv", "-o", "memo.json"], "Use .csv"),
        (["memo.json", "new.csv", "--score", "p"], "no column 'p'"),
        (["new.csv", "memo.json"], "not a result of reportgen"),
        (["damaged.json", "new.csv"], "damaged"),
    ],
)
def test_a_mistake_changes_no_file(arguments, message, capsys):
    Path("damaged.json").write_text(json.dumps(memo().to_dict() | {"data": None}))
    Path("new.csv").write_text("score\n0.9\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(["apply", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_score_column_may_have_another_name_and_nothing_else_may_change():
    report = memo()
    assert reportgen.apply(report, {"p": [0.0, 0.9]}, score="p").flagged.tolist() == [1]
    with pytest.raises(InputError, match="'capacity' cannot be set"):
        reportgen.apply(report, CASES, capacity="5%")


def test_bare_scores_can_be_the_new_cases():
    report = memo()
    flagged = set(reportgen.apply(report, CASES).flagged)
    for scores in (CASES.score.to_numpy(), CASES.score.tolist(), CASES.score.rename("p")):
        assert set(reportgen.apply(report, scores).flagged) == flagged
