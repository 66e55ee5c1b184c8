import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import reportgen
from reportgen import InputError
from reportgen.cli.app import run
from tests.scenarios import FRAUD, SCENARIOS, simulate

COLUMNS = {"label": "label", "score": "score"}


@pytest.fixture(scope="module")
def frame():
    return simulate(4000, -1.5).assign(day=np.datetime64("2026-01-01") + np.arange(4000) // 20)


def approve(frame, **settings):
    return reportgen.approval(frame, **{**COLUMNS, **settings})


@pytest.mark.parametrize(
    ("gates", "code", "passed", "headline"),
    [
        ("min_auc=0.7,min_recall=50%", 0, True, "passes both gates"),
        ("min_auc=0.7,min_recall=99%", 3, False, "fails 1 of its 2 gates"),
        ("min_auc=0.7,max_psi=0.1", 3, False, "lacks evidence for 1 of its 2 gates"),
        (None, 0, None, "No gates were set"),
    ],
)
def test_gates_set_the_exit_code_and_the_report_is_written(
    frame, tmp_path, capsys, gates, code, passed, headline
):
    frame.to_csv(tmp_path / "d.csv", index=False)
    options = [
        "--label",
        "label",
        "--score",
        "score",
        "--threshold",
        "0.2",
        *["--gates", gates] * bool(gates),
    ]
    assert run(["approval", str(tmp_path / "d.csv"), *options, "-o", str(tmp_path / "a.json")]) == code
    assert json.loads((tmp_path / "a.json").read_text())["passed"] is passed
    assert headline in capsys.readouterr().out


def test_the_policy_is_chosen_earlier_and_judged_later(frame):
    earlier, later = frame[:2000], frame[2000:]
    split = approve(frame, payoff=FRAUD, date="day", split_date="2026-04-11")
    assert split.policy == reportgen.analyze(earlier, **COLUMNS, payoff=FRAUD).policy
    result = split.to_dict()
    assert (result["earlier"]["data"]["rows"], result["data"]["rows"]) == (2000, 2000)
    caught = later.score[later.label == 1] >= split.policy.threshold
    assert result["effect"]["recall"]["value"] == pytest.approx(caught.mean())
    apart = approve(later, payoff=FRAUD, date="day", reference=earlier).to_dict()
    assert all(apart[key] == result[key] for key in ("policy", "gain", "drift", "effect"))


def test_a_model_that_has_turned_round_fails_and_is_not_refused(frame):
    later = frame[2000:].assign(score=1 - frame.score)
    report = approve(later, payoff=FRAUD, reference=frame[:2000], gates="min_auc=0.6,max_psi=0.25")
    assert [gate.status for gate in report.gates] == ["fail", "fail"]
    assert any("Scores have shifted" in each for each in report.findings)


def test_without_earlier_data_the_gain_is_the_memos_cross_fitted_one(frame):
    memo = reportgen.analyze(frame, **COLUMNS, payoff=FRAUD, capacity="10%").to_dict()
    result = approve(frame, payoff=FRAUD, capacity="10%").to_dict()
    assert (
        result["cross_fitted"]
        and result["policies"]["recommended"]["tp"] == memo["policies"]["recommended"]["tp"]
    )
    assert [result["gain"][end] for end in ("value", "low")] == pytest.approx(
        [memo["gain"][e] for e in ("value", "low")]
    )


def test_a_stated_threshold_is_not_retuned():
    cases = pd.DataFrame({"label": [1, 0, 1], "score": np.float32([0.7, 0.7, 0.9])})
    result = approve(cases, payoff=FRAUD, threshold=0.7).to_dict()
    assert (result["policies"]["proposed"]["tp"], result["policies"]["proposed"]["fp"]) == (2, 1)
    assert result["policy"]["threshold"] == 0.7 and "recommended" not in result["policies"]


def test_a_stored_per_case_policy_is_judged_as_it_is_and_verifies_without_its_file(frame, tmp_path):
    payoff = {"tp": "0.8*amount-400", "fp": -400}
    memo = reportgen.analyze(frame[:2000], **COLUMNS, payoff=payoff)
    memo.save(tmp_path / "memo.json")
    later = frame[2000:]
    report = approve(later, payoff=payoff, policy=tmp_path / "memo.json", segment="region")
    assert report.policy == memo.policy and report.policy.rule == "per_case"
    chance = report.policy.chance_map.at(later.score.to_numpy())
    flagged = chance * 0.8 * later.amount - 400 > report.policy.least_gain
    assert report.to_dict()["effect"]["flagged_share"]["value"] == pytest.approx(flagged.mean())
    report.save(tmp_path / "a.json")
    (tmp_path / "memo.json").unlink()
    assert reportgen.verify(tmp_path / "a.json", later)


def test_segment_floors_and_adverse_impact(frame):
    cases = frame.assign(score=frame.score.where(frame.region != "East", frame.noise))
    impact = {"adverse_impact": "region", "favourable": "not_flagged"}
    report = approve(cases, threshold=0.3, segment="region", gates="min_segment_auc=0.7", approval=impact)
    assert [gate.segment[1] for gate in report.gates if gate.status != "pass"] == ["East"]
    rates = (cases.score < 0.3).groupby(cases.region).mean()
    ratio = report.to_dict()["adverse_impact"]["region"]["ratios"]["East"]
    assert ratio["low"] < ratio["value"] == pytest.approx(rates["East"] / rates.max()) and ratio["high"] < 0.8
    assert "By region, the adverse-impact ratio is under four fifths for “East”:" in " ".join(report.findings)
    assert not approve(cases, threshold=0.3, segment="region").to_dict()["adverse_impact"]


def test_a_baseline_is_a_challenger(frame):
    result = approve(
        frame.assign(rank=-frame.score), score="weaker", baseline="rank", baseline_direction="low"
    )
    assert any("“rank” ranks better" in each for each in result.findings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"split_date": "2026-04-11"}, "needs 'date'"),
        ({"split_date": "2030-01-01", "date": "day"}, "runs from 2026-01-01"),
        ({"approval": {"onwer": "Risk"}}, "Did you mean 'owner'"),
        ({"gates": {"min_acu": 0.7}}, "Did you mean 'min_auc'"),
        ({"gates": {"min_recall": 60}}, "not a share"),
        ({"approval": {"score": "weaker"}}, "not in 'score'"),
        ({"approval": {"adverse_impact": "region"}}, "needs 'favourable'"),
        ({"approval": {"adverse_impact": "region", "favourable": "flagged"}}, "List it in 'segment'"),
        ({"min_recall": "99%", "min_precision": "90%"}, "no policy to approve"),
        ({"threshold": 0.2, "policy": "memo.json"}, "Keep one"),
    ],
)
def test_refusals(frame, settings, message):
    with pytest.raises(InputError, match=message):
        approve(frame, **settings)


def test_the_judged_data_cannot_be_its_own_reference(frame):
    with pytest.raises(InputError, match="also the data to be judged"):
        approve(frame, reference=frame[::-1], threshold=0.2)


@pytest.mark.parametrize("name", ["no_lead", "noise", "thirty_rows", "integers", "hard", "no_payoff"])
def test_odd_data_gives_a_whole_report(name):
    cases, settings, _ = SCENARIOS[name]
    report = approve(cases().head(3000), **settings, segment="region", gates="min_precision=0.5,min_gain=0")
    page = report.to_html().partition("<body>")[2]
    assert "Provenance" in page and not re.search(r"\b(None(?!\.| of)|nan|inf)\b", page)


def test_the_pdf_holds_its_record_and_fields_but_no_path_or_secret(frame, tmp_path):
    frame.to_csv(tmp_path / "d.csv", index=False)
    (tmp_path / "report.toml").write_text(
        'data = "d.csv"\nlabel = "label"\nscore = "score"\npolicy = "a.pdf"\n[approval]\nthreshold = 0.2\n'
        'owner = "<b>Risk</b>"\nnext_review = 2028-01-31\n[email]\nto = "board@example.com"\n'
        'host = "mail.example.com"\nsender = "risk@example.com"\n'
    )
    (tmp_path / "a.pdf").write_text("The summary's policy, which this run may replace.")
    assert run(["approval", str(tmp_path / "report.toml"), "-o", str(tmp_path / "a.pdf")]) == 0
    pdf = PdfReader(tmp_path / "a.pdf")
    text = " ".join(page.extract_text() for page in pdf.pages)
    assert all(
        words in text for words in ("<b>Risk</b>", "2028-01-31", "not provided", "nothing as approved")
    )
    assert sorted(pdf.attachments) == ["results.json", "settings.json"]
    everything = text + "".join(files[0].decode() for files in pdf.attachments.values())
    assert tmp_path.name not in everything and "example.com" not in everything
    fields = pdf.get_fields()
    assert len(fields) == 12 and not any(field.get("/V") for field in fields.values())


@pytest.mark.external
def test_verapdf_passes_the_report(frame, program, tmp_path):
    everything = {
        "score": ["score", "weaker"],
        "segment": "region",
        "date": "day",
        "split_date": "2026-04-11",
    }
    approve(frame, **everything, payoff=FRAUD, gates="min_auc=0.7", title="Росії").save(tmp_path / "a.pdf")
    command = [program("verapdf"), "--format", "text", "--verbose", "--flavour", "3a", tmp_path / "a.pdf"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith("PASS")


def test_page_one_states_a_loss_as_a_loss_and_the_risks_as_counted(frame):
    report = approve(frame, threshold=0.9, current_threshold=0.2, payoff={"fp": -1, "fn": -4})
    page, flagged = report.to_html(), frame.score >= 0.9
    assert "Against today’s threshold of 0.2, it loses" in page
    missed = re.search(r"It misses ([\d.]+)% of", page)[1]
    assert float(missed) == pytest.approx(100 * (~flagged[frame.label == 1]).mean(), abs=0.5)


@pytest.mark.parametrize(("miss", "fragile"), [(-2, True), (-30, False)])
def test_page_one_says_when_a_wrong_cost_would_undo_the_saving(frame, miss, fragile):
    report = approve(frame, threshold=0.3, payoff={"fp": -1, "fn": miss})
    assert ("can vanish if" in report.to_html()) is fragile


def test_page_one_gives_the_values_at_which_the_saving_vanishes(frame):
    page = approve(frame, threshold=0.3, currency="USD", payoff={"fp": -10, "fn": -20}).to_html()
    added = frame.label[(frame.score >= 0.3) & (frame.score < 0.5)]
    odds = added.mean() / (1 - added.mean())
    assert f"each false alarm rises from $10 to ${20 * odds:.2f}" in page
    assert f"each miss falls from $20 to ${10 / odds:.2f}" in page


def test_segments_with_unlike_workloads_are_not_called_alike_and_quotes_do_not_nest(frame):
    frame = frame.assign(half=np.arange(len(frame)) % 2, other=frame.score**2)
    page = approve(frame, score=["score", "other"], threshold=0.2, segment="half").to_html()
    assert "The error rates show no clear difference by half" in page
    assert not re.search("“[^”]*“", page)
