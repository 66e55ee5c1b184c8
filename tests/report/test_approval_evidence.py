"""Groups, gates, grades, features, findings and the model's hash, against statsmodels and SciPy."""

import datetime
import hashlib
import json
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pypdf import PdfReader
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import reportgen
from reportgen import InputError
from reportgen.analysis.approval.grades import jeffreys_p_value
from reportgen.analysis.core.policy import Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.gates import place_of
from reportgen.analysis.groups import compare_groups
from reportgen.analysis.segments import break_down
from reportgen.cases import Cases, Categories
from reportgen.cli.app import run
from reportgen.document.blocks import Bullets, plain_text
from reportgen.settings.gates import Gates
from tests.scenarios import sigmoid

ROWS, CUT = 6000, 0.4
JOB = {"label": "label", "score": "score", "report_date": "2027-01-04"}
SPLIT = {"date": "day", "split_date": "2026-04-11"}
IMPACT = {"adverse_impact": "team", "favourable": "not_flagged"}
# A limit for each gate that the data meets, and one that it breaks.
LIMITS = {
    "min_auc": (0.6, 0.99),
    "min_recall": (0.2, 0.99),
    "min_precision": (0.2, 0.99),
    "max_false_alarm_rate": (0.6, 0.01),
    "max_bad_rate": (0.5, 0.01),
    "min_gain": (-5, 5),
    "max_flagged_share": (0.9, 0.01),
    "max_psi": (5, None),
    "min_segment_auc": (0.5, 0.99),
    "min_segment_recall": (0.1, 0.99),
    "min_segment_precision": (0.1, 0.99),
    "max_segment_false_alarm_rate": (0.8, 0.01),
    "min_adverse_impact_ratio": (0.2, 1),
    "min_gini": (0.2, 0.99),
    "min_ks": (0.1, 0.99),
    "max_auc_drop": (0.2, None),
    "max_brier": (0.4, 0.01),
    "min_calibration_slope": (0.3, 3),
    "max_calibration_slope": (4, 0.2),
    "min_observed_over_expected": (0.3, 3),
    "max_observed_over_expected": (4, 0.2),
}


@pytest.fixture(scope="module")
def frame():
    """Simulated. The scores of team "b" are too high, and the later incomes are higher."""
    random = np.random.default_rng(3)
    team, log_odds = random.choice(["a", "b", "c"], ROWS, p=[0.5, 0.3, 0.2]), random.normal(-1, 1.4, ROWS)
    score, later = sigmoid(log_odds + (team == "b")), np.arange(ROWS) >= ROWS // 2
    return pd.DataFrame(
        {
            "label": (random.random(ROWS) < sigmoid(log_odds)).astype(int),
            "score": score,
            "team": team,
            "rating": np.array(["AA", "A", "BB"])[np.digitize(score, [0.1, 0.5])],
            "income": np.where(
                random.random(ROWS) < 0.05 + 0.1 * later, np.nan, random.normal(50 + 6 * later, 10)
            ),
            "home": np.where(random.random(ROWS) < 0.3 + 0.05 * later, "rents", "owns"),
            "day": np.datetime64("2026-01-01") + np.arange(ROWS) // 30,
        }
    )


def approve(frame, **settings):
    return reportgen.approval(frame, **{**JOB, "threshold": CUT, **settings})


def ends(estimate):
    return pytest.approx((estimate["low"], estimate["high"]))


def page_one_findings(report):
    (bullets,) = (each for each in report.document.sections[0].blocks if isinstance(each, Bullets))
    return [plain_text(each) for each in bullets.items]


def test_each_groups_errors_and_gaps_equal_statsmodels(frame):
    found = approve(frame, segment="team").to_dict()["groups"]["team"]
    assert found["reference"] == "a"
    for measure, outcome in (("false_alarm_rate", 0), ("miss_rate", 1)):
        wrong = (
            ((frame.score >= CUT) != frame.label)[frame.label == outcome]
            .groupby(frame.team)
            .agg(["sum", "size"])
        )
        for team, counts in wrong.iterrows():
            assert proportion_confint(*counts, method="wilson") == ends(found["figures"][team][measure])
        newcombe = confint_proportions_2indep(*wrong.loc["b"], *wrong.loc["a"], method="newcomb")
        assert newcombe == ends(found["gaps"]["b"][measure])
    own = frame[frame.team == "b"]
    observed = proportion_confint(own.label.sum(), len(own), method="wilson")
    assert tuple(np.array(observed) / own.score.mean()) == ends(
        found["figures"]["b"]["observed_over_expected"]
    )


def test_a_clear_gap_is_on_page_one_even_when_every_gate_passes(frame):
    own = [{"text": f"Point {at}. " + "Long. " * 40, "severity": "high"} for at in range(9)]
    report = approve(frame, segment="team", gates="min_auc=0.6", approval={"findings": own})
    assert report.headline == "The policy passes its one gate, but its results differ between groups"
    (said,) = (each for each in page_one_findings(report) if "false-alarm rate" in each)
    own = frame[(frame.team == "b") & (frame.label == 0)]
    assert f"is {(own.score >= CUT).mean():.1%} for “b”" in said


def test_groups_that_are_alike_seldom_show_a_gap():
    random, found = np.random.default_rng(0), []
    for shares in ([0.95, 0.05], [0.6, 0.2, 0.1, 0.05, 0.05]) * 100:
        score = sigmoid(random.normal(-2, 1.4, 800))
        teams = Categories(random.choice(len(shares), 800, p=shares), tuple("abcde"))
        sample = Sample(
            Cases((random.random(800) < score).astype(np.int8), {"p": score}, segments={"team": teams})
        )
        breakdown = break_down(sample, "team", {"": Threshold("p", "high", CUT)}, "", None, 0)
        found.append(bool(compare_groups(sample, "team", "p", breakdown, None, True).clear_gaps))
    assert np.mean(found) <= 0.05


def test_the_reference_is_named_or_else_not_tiny(frame):
    lucky = frame.assign(team=frame.team.mask(frame.score.rank() <= 25, "tiny"))

    def reference(**table):
        found = approve(lucky, segment="team", approval=IMPACT | table).to_dict()
        return found["groups"]["team"]["reference"], found["adverse_impact"]["team"]["against"]

    assert reference() == ("a", "c")
    assert reference(reference_group={"team": "tiny"}) == ("tiny", "tiny")
    assert reference(reference_group="team=b") == ("b", "b")


def test_without_a_policy_groups_are_compared_on_calibration(frame):
    found = reportgen.approval(frame, **JOB, segment="team").to_dict()["groups"]["team"]
    assert [(each["measure"], each["lower"]) for each in found["clear_gaps"]] == [
        ("observed_over_expected", "b")
    ]


@pytest.mark.parametrize("write", [reportgen.approval, reportgen.summary])
@pytest.mark.parametrize(("side", "status"), [(0, "pass"), (1, "fail")])
def test_both_documents_judge_every_gate(frame, write, side, status):
    assert set(LIMITS) == set(Gates.model_fields)
    gates = {name: each[side] for name, each in LIMITS.items() if each[side] is not None}
    if side:
        # A floor above the ceiling is refused.
        del gates["min_calibration_slope"], gates["max_observed_over_expected"]
    own = {"threshold": CUT, **SPLIT}
    if write is reportgen.summary:
        own = {"current_threshold": CUT, "date": "day", "every": "month", "as_of": "2026-07-01"}
    report = write(frame, **JOB, **own, payoff="fp=-1,fn=-2", segment="team", approval=IMPACT, gates=gates)
    stored = report.to_dict()
    assert {each["name"] for each in stored["gates"] if each["status"] == status} == set(gates)
    assert "calibration slope" in report.to_html().lower()
    for gate in stored["gates"] if write is reportgen.approval else ():
        figure = stored
        for key in place_of(gate["name"], gate["segment"]):
            figure = figure[key]
        assert gate["estimate"] == {end: figure[end] for end in ("value", "low", "high")}


def test_the_gates_figures_equal_scipy_and_statsmodels(frame):
    gates = "min_gini=0.1,min_ks=0.1,max_auc_drop=0.1,min_calibration_slope=0.1"
    found = {each.name: each.estimate for each in approve(frame, **SPLIT, gates=gates).gates}
    later = frame[ROWS // 2 :]

    def classes(part):
        return part.score[part.label == 1], part.score[part.label == 0]

    def auc(part):
        return stats.mannwhitneyu(*classes(part)).statistic / np.prod(list(map(len, classes(part))))

    assert found["min_gini"].value == pytest.approx(2 * auc(later) - 1)
    assert found["min_ks"].value == pytest.approx(stats.ks_2samp(*classes(later)).statistic)
    assert found["max_auc_drop"].value == pytest.approx(auc(frame[: ROWS // 2]) - auc(later))
    design = sm.add_constant(np.log(later.score / (1 - later.score)))
    fit = sm.GLM(later.label, design, sm.families.Binomial()).fit(cov_type="HC0")
    slope = found["min_calibration_slope"]
    assert (slope.low, slope.high) == pytest.approx(tuple(fit.conf_int().loc["score"]), rel=1e-3)


def test_a_model_that_has_died_fails_the_gate_on_the_fall_in_auc(frame):
    dead = frame.assign(score=frame.score.mask(frame.index >= ROWS // 2, frame.score[::-1].to_numpy()))
    assert approve(dead, **SPLIT, gates="max_auc_drop=0.1").gates[0].status == "fail"


@pytest.mark.parametrize(
    ("gate", "why"),
    [
        ("max_auc_drop", "there is no earlier data"),
        ("max_brier", "the scores are not probabilities"),
        ("min_adverse_impact_ratio", "no column was named in “adverse_impact”"),
        ("max_segment_false_alarm_rate", "no segment column was named"),
    ],
)
def test_a_gate_without_its_input_says_what_it_lacks(frame, gate, why):
    report = approve(frame[:300].assign(score=frame.score * 10), gates={gate: 0.5})
    assert report.passed is False and f"lacks evidence: {why}." in report.findings[0]


@pytest.mark.parametrize("table", [{"grade": "rating"}, {"score_bands": "0.1,50%"}])
def test_the_back_test_equals_scipy(frame, table):
    low = frame.assign(label=frame.label | ((frame.rating == "AA") & (frame.index % 10 == 0)))
    report = approve(low, approval=table)
    found = report.to_dict()["back_test"]
    parts = [*(low[low.rating == each] for each in ("AA", "A", "BB")), low]
    for grade, part in zip([*found["grades"], found["overall"]], parts, strict=True):
        cases, positives = len(part), part.label.sum()
        assert (grade["rows"], grade["positives"]) == (cases, positives)
        jeffreys = stats.beta.cdf(part.score.mean(), positives + 0.5, cases - positives + 0.5)
        assert grade["p_value"] == pytest.approx(jeffreys, rel=1e-6)
    assert [each["understated"] for each in found["grades"]] == [True, False, False]
    assert any("too low in the" in each for each in report.findings)


def test_the_jeffreys_test_inverts_statsmodels_interval():
    low, _ = proportion_confint(7, 250, alpha=0.1, method="jeffreys")
    assert jeffreys_p_value(low, 7 / 250, 250) == pytest.approx(0.05)


def test_copies_within_a_group_do_not_strengthen_the_back_test(frame):
    few = frame[frame.team != "b"][:200].assign(who=range(200))
    plain, copied = (
        [
            each["p_value"]
            for each in approve(rows, approval={"grade": "rating"}, **more).to_dict()["back_test"]["grades"]
        ]
        for rows, more in ((few, {}), (pd.concat([few] * 5), {"group": "who"}))
    )
    assert copied == pytest.approx(plain, abs=0.01)


def test_each_features_stability_equals_scipy_and_the_most_shifted_is_first(frame, tmp_path):
    frame.to_csv(tmp_path / "d.csv", index=False)
    report = approve(tmp_path / "d.csv", **SPLIT, approval={"features": ["home", "income"]})
    income, home = report.to_dict()["features"]
    earlier, later = frame[: ROWS // 2], frame[ROWS // 2 :]
    edges = [-np.inf, *earlier.income.quantile(np.arange(1, 10) / 10), np.inf]

    def psi(values):
        then, now = (values(each).value_counts(dropna=False).sort_index() for each in (earlier, later))
        return stats.entropy(then, now) + stats.entropy(now, then)

    assert home["psi"]["value"] == pytest.approx(psi(lambda part: part.home))
    assert income["psi"]["value"] == pytest.approx(psi(lambda part: pd.cut(part.income, edges)), rel=0.01)
    quartiles = np.nanquantile(later.income, [0.25, 0.5, 0.75], method="inverted_cdf")
    assert income["later"]["quartiles"] == pytest.approx(list(quartiles))
    assert income["earlier"]["missing"] == pytest.approx(earlier.income.isna().mean())
    assert "The feature “income” has shifted since the earlier data." in report.findings


def test_features_of_a_reference_file_are_matched_by_value_and_show_no_row(frame):
    earlier = frame[:1000].assign(name=[f"Person {at}" for at in range(1000)], flat=1.0, blank=np.nan)
    later = frame[1000:2000].assign(name="Person 7", flat=1.0, blank="x", home="boat")
    later.loc[1000, "name"] = "Rare"
    table = {"features": ["name", "flat", "blank", "home"], "grade": "rating"}
    report = approve(later, reference=earlier.drop(columns="rating"), approval=table)
    found = {each["name"]: each for each in report.to_dict()["features"]}
    assert found["flat"]["psi"] is None and min(found[each]["psi"]["low"] for each in ("blank", "home")) > 5
    assert set(found["name"]["later"]["shares"]) == {"Person 7", "(other)"}


def test_findings_have_a_severity_and_plain_sentences_still_work(frame):
    own = [
        "PSI = 0.3 in March, owner = nobody.",
        {"text": "Stale", "severity": "High", "owner": "Risk", "due": datetime.date(2026, 12, 1)},
    ]
    stored = approve(frame[:300], approval={"findings": own}).to_dict()
    assert stored["findings"][0] == "From the authors: Stale. Owner: Risk. Overdue since December 1, 2026."
    assert (
        f"From the authors: {own[0]}" in stored["findings"]
        and stored["settings"]["approval"]["findings"][0] == own[0]
    )
    details = stored["finding_details"]
    assert details[0] == {
        "text": "Stale",
        "severity": "high",
        "source": "authors",
        "owner": "Risk",
        "due": "2026-12-01",
    }
    assert len(details) == len(stored["findings"]) and details[-1]["severity"] == "low"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"approval": {"reference_group": "a"}}, "Name the column too"),
        ({"approval": {"reference_group": {"home": "owns"}}}, "List it in 'segment'"),
        (
            {"approval": {"reference_group": {"team": "z"}}, "segment": "team"},
            "'z' in 'team', which is not in",
        ),
        ({"approval": {"score_bands": [0.5, 0.1]}}, "rising"),
        ({"approval": {"score_bands": [0.5], "grade": "rating"}}, "Keep one"),
        ({"approval": {"grade": "income"}}, "takes at most 60"),
        ({"approval": {"grade": "rating"}, "probability": False}, "not probabilities"),
        ({"approval": {"features": "incme"}}, "income"),
        ({"approval": {"findings": [{"text": "a", "severity": "grave"}]}}, "'high', 'medium' or 'low'"),
        ({"approval": {"findings": [{"text": "a", "ownr": "Risk"}]}}, "owner"),
        ({"approval": {"model_file": "."}}, "archive"),
        ({"approval": {"model_file": "absent.pkl"}}, "Cannot read"),
        ({"gates": "min_calibration_slope=1.2,max_calibration_slope=0.8"}, "must be above"),
    ],
)
def test_what_cannot_be_done_is_refused(frame, settings, message):
    with pytest.raises(InputError, match=message):
        approve(frame[:300], **settings)


def test_sections_appear_only_with_their_inputs(frame):
    keys = {each.key for each in approve(frame[:300]).document.sections}
    assert not keys & {"gates", "grades", "population", "segments", "adverse_impact"}


def test_an_altered_feature_or_grade_does_not_verify(frame, tmp_path):
    few = frame[:300]
    approve(few, approval={"features": "income", "grade": "rating"}).save(tmp_path / "a.json")
    assert reportgen.verify(tmp_path / "a.json", few[::-1]).ok
    for changed in (
        few.assign(income=few.income.mask(few.income > 70, 99)),
        few.assign(rating=few.rating + "x"),
    ):
        assert "SHA-256" in reportgen.verify(tmp_path / "a.json", changed).differences[0]


def test_a_report_with_everything_keeps_to_page_one_and_verifies(frame, tmp_path):
    """Through a settings file and the command. The model's file is no model, so loading it would fail."""
    frame.to_csv(tmp_path / "d.csv", index=False)
    (model := tmp_path / "model.pkl").write_bytes(b"no pickle")
    gates = "\n".join(
        f"{name} = {broken if 'segment' in name else met}" for name, (met, broken) in LIMITS.items()
    )
    (tmp_path / "r.toml").write_text(
        f"""
        data = "d.csv"
        label = "label"
        score = "score"
        date = "day"
        segment = ["team", "rating"]
        payoff = {{ fp = -1, fn = -2 }}
        [gates]
        {gates}
        [approval]
        split_date = 2026-04-11
        model_file = "model.pkl"
        grade = "rating"
        features = ["income", "home"]
        adverse_impact = ["team", "rating"]
        favourable = "not_flagged"
        sign_off = {json.dumps(list("ABCDEFGH"))}
        findings = [{{ text = "Stale", owner = "Risk", due = 2030-01-01 }}]
        """
    )
    pdf, results = tmp_path / "a.pdf", tmp_path / "a.json"
    assert run(["approval", str(tmp_path / "r.toml"), "-o", str(pdf), "-o", str(results)]) == 3
    stored, digest = json.loads(results.read_text()), hashlib.sha256(b"no pickle").hexdigest()
    jsonschema.validate(
        stored, json.loads((Path(__file__).parents[2] / "docs/results.schema.json").read_text())
    )
    assert stored["provenance"]["inputs"][-1] == {
        "role": "model",
        "of": "file",
        "name": "model.pkl",
        "sha256": digest,
    }
    first = " ".join(PdfReader(pdf).pages[0].extract_text().split())
    assert "no claim of compliance" in first and "Results differ by team" in first
    assert run(["verify", str(pdf), "--data", str(tmp_path / "d.csv"), "--model", str(model)]) == 0
    model.write_bytes(b"retrained")
    changed = reportgen.verify(results, tmp_path / "d.csv", model=model)
    assert not changed and "The model given is not the report's" in str(changed)
    assert "was not compared" in str(reportgen.verify(results, tmp_path / "d.csv"))
