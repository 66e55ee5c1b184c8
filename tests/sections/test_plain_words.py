"""Sentences, titles and digits that a reader could take the wrong way."""

import re
from dataclasses import replace
from decimal import Decimal

import pandas as pd
import pytest

import reportgen
from reportgen.document.blocks import KeyFigure, KeyFigures, Paragraph, plain_text
from reportgen.document.charts import Chart, Marker
from reportgen.document.numbers import Limit, Numbers
from reportgen.render.charts.layout import lay_out
from reportgen.render.charts.shapes import Words
from reportgen.render.theme import theme_for
from reportgen.render.writers.office.storyboard import storyboard
from tests.random_jobs import DOCUMENTS
from tests.scenarios import FRAUD, SCENARIOS, report_for, simulate
from tests.sections.test_comparisons import COLUMNS, table
from tests.test_no_document_misleads import texts, written

CAMPAIGN = {
    "payoff": {"tp": "fee * months"},
    "action_cost": "offer + 5",
    "assumptions": {"offer": {"value": 40, "label": "the cost of the offer"}, "fee": 10, "months": 24},
}
# A threshold of 0.5 catches 34.97% of the positives.
NEARLY_35 = pd.DataFrame(
    [(1, 0.9, 3497), (1, 0.1, 6503), (0, 0.9, 1500), (0, 0.1, 88_500)], columns=["label", "score", "n"]
)


def assumptions_chart(report):
    blocks = (block for section in report.document.sections for block in section.blocks)
    return next(each for each in blocks if isinstance(each, Chart) and each.key == "assumptions")


def page_one(report):
    blocks = report.document.sections[0].blocks
    return " ".join(plain_text(each.text) for each in blocks if isinstance(each, Paragraph))


@pytest.mark.parametrize(("old", "is_minor"), [("nearly", True), ("noise", False)])
def test_the_new_models_part_of_the_gain_is_told_from_the_rules(old, is_minor):
    frame = simulate(20_000).assign(nearly=lambda f: (f.score**2 * f.weaker) ** (1 / 3))
    payoff = {"tp": "0.8*amount-120", "fp": -120} if is_minor else {"fp": -120, "fn": -1000}
    settings = COLUMNS | {"score": [old, "score"], "payoff": payoff}
    report = reportgen.analyze(frame, current_threshold=0.5 if is_minor else 0.99, **settings)
    stored = report.to_dict()
    lead = stored["models"][old]["behind_best"]["total"]["value"]
    assert (lead < stored["gain"]["value"] / 2) == is_minor
    worth = Numbers(currency="USD").money(1000 * lead)
    assert f"“score” leads “{old}” by {'only ' * is_minor}{worth} per 1,000 cases." in page_one(report)
    assert ("comes from the better rule, not from “score”" in page_one(report)) == is_minor


def test_todays_model_keeps_its_article():
    settings = COLUMNS | {"score": ["weaker", "score"], "names": {"weaker": "the old model"}}
    report = reportgen.analyze(simulate(), current_threshold=0.5, payoff=FRAUD, **settings)
    assert report.headline.endswith("over today’s use of the old model at 0.5")


def test_an_assumption_has_a_currency_only_where_it_must_be_money():
    report = reportgen.analyze(simulate(4000, -1), **COLUMNS, **CAMPAIGN)
    said = "These figures assume $40 for the cost of the offer, 10 for “fee” and 24 for “months”."
    assert any(each.endswith(said) for each in texts(report.document.sections[0]))
    assert ("The cost of the offer", "$40", "$20 to $80") in [
        x[:3] for x in table(report, "assumptions").rows
    ]
    labels = {each.label for each in assumptions_chart(report).panels[0].marks if isinstance(each, Marker)}
    assert {"if it is $80", "if it is 12"} <= labels
    assert "Main risk: If " in page_one(report)


@pytest.mark.parametrize("stretch", [0.7, 1.25])
def test_each_end_of_an_assumptions_range_is_labelled_in_its_own_row(stretch):
    report = reportgen.analyze(simulate(4000, -1), **COLUMNS, **CAMPAIGN)
    drawing = lay_out(assumptions_chart(report), theme_for(report.settings), stretch=stretch)
    heights = [
        each.y for each in drawing.shapes if isinstance(each, Words) and each.text.startswith("if it is")
    ]
    assert len(heights) >= 8 and heights[::2] == pytest.approx(heights[1::2])


def test_a_limit_adds_digits_only_to_its_own_measure():
    def today(**limit):
        report = reportgen.analyze(
            NEARLY_35, count="n", current_threshold=0.5, payoff=FRAUD, **COLUMNS, **limit
        )
        return next(row[2] for row in table(report, "options").rows if "score ≥ 0.5" in row[0])

    assert today(min_recall="35%") == "34.97%"
    assert today(min_precision="35%") == "35%"


def test_a_share_next_to_none_or_all_is_a_bound_unless_a_limit_lies_beyond_it():
    shares = (3e-9, 3e-6, 0.999997, 1 - 1e-12)
    assert [Numbers().percent(each) for each in shares] == ["<0.0001%", "0.0003%", ">99.99%", "100%"]
    strict = Limit(0.99999, True, "recall", {Decimal("0.999997")})
    assert Numbers(limits=[strict]).percent(0.999997) == "99.9997%"


def test_a_segment_in_which_nobody_is_flagged_is_worth_a_plain_zero():
    frame = simulate(4000, -1).assign(band=lambda f: (f.score < 0.02).map({True: "low", False: "rest"}))
    report = reportgen.analyze(frame, payoff={"tp": 10, "fp": -10}, segment="band", **COLUMNS)
    worth = {row[0]: row[-1] for row in table(report, "segments_band").rows}
    assert worth["low"] == "$0" and " to " in worth["rest"]


def test_the_best_threshold_in_hindsight_says_that_it_ignores_amounts_and_keeps_its_star():
    (label,) = (row[0] for row in table(report_for("everything"), "counts").rows if "hindsight" in row[0])
    assert label.startswith("Best by score alone, in hindsight: ") and label.endswith("\xa0*")


@pytest.mark.parametrize("name", SCENARIOS)
def test_slides_state_findings_and_speak_of_no_page(name):
    document = report_for(name).document
    assert not [each for each in texts(document) if "page one" in each.lower()]
    titles = [scene.title for scene in storyboard(document, "")]
    assert not [each for each in titles if each.startswith(("The options", "What this", "What other"))]


def test_the_options_slide_keeps_its_scale_and_owns_up_to_a_better_option():
    scenes = storyboard(report_for("capacity").document, "")
    scene = next(each for each in scenes if any(getattr(x, "key", "") == "options" for x in each.items))
    assert scene.title == "Every option that does better than the advice breaks a limit"
    assert scene.items[0].text == "The options, for a month with 4,000 claims"


def test_a_key_figure_on_one_line_reads_as_a_sentence():
    report = reportgen.analyze(simulate(), audit="10%", **COLUMNS)
    for text in ("\n".join(report.key_figures), report.to_markdown()):
        assert "as many as a random pick, which catches 10%" in text and "caught; 95% interval" in text
    lines = ("saved a week", "against 0.5", "if all 40 were handled", "usually $90")
    assert KeyFigure("$80", lines).meaning == "saved a week against 0.5, if all 40 were handled; usually $90"


@pytest.mark.parametrize("document", DOCUMENTS)
@pytest.mark.parametrize("seed", range(8))
def test_every_share_is_written_as_the_locale_has_it(seed, document):
    job, _ = written(seed, document)
    report = replace(job, settings=job.settings | {"locale": "de_DE"}).write(document)
    # An approval also quotes its settings, as they were typed.
    said = [each for each in texts(report.document) if " = " not in each]
    assert any("\xa0%" in each for each in said)
    assert not [each for each in said if re.search(r"\d%|\d\.\.", each)]


def test_an_approval_has_the_memos_words_and_verifies(tmp_path):
    frame = simulate(4000, -1).assign(band=lambda f: (f.score < 0.02).map({True: "low", False: "rest"}))
    report = reportgen.approval(frame, threshold=0.2, capacity="1%", segment="band", **COLUMNS, **CAMPAIGN)
    said = list(texts(report.document))
    assert ("The cost of the offer", "$40", "$20 to $80") in [
        x[:3] for x in table(report, "assumptions").rows
    ]
    assert "if it is $80" in said and "To approve: score ≥ 0.2\xa0*" in said
    assert {row[0]: row[-1] for row in table(report, "segments_band").rows}["low"] == "$0"
    report.save(tmp_path / "approval.pdf")
    found = reportgen.verify(tmp_path / "approval.pdf", frame)
    assert found.ok and not found.notes, str(found)


@pytest.mark.parametrize(("gate", "printed"), [("min_recall", "34.97%"), ("min_precision", "35.0%")])
def test_a_gate_adds_digits_only_to_its_own_measure(gate, printed):
    report = reportgen.approval(NEARLY_35, count="n", threshold=0.5, gates={gate: "35%"}, **COLUMNS)
    assert {found for each in texts(report.document) for found in re.findall(r"34\.97%|35\.0%", each)} == {
        printed
    }


def test_a_groups_auc_is_not_rounded_up_to_the_gate_on_the_whole():
    """The north's AUC is (0.3497 + 87,500 / 90,000) / 2 = 0.66096."""
    north, south = NEARLY_35.assign(n=[3497, 6503, 2500, 87_500]), NEARLY_35.assign(n=[90, 10, 10, 90])
    frame = pd.concat([north.assign(region="north"), south.assign(region="south")])
    report = reportgen.approval(frame, count="n", segment="region", gates={"min_auc": 0.661}, **COLUMNS)
    assert table(report, "floors_region").rows[0][1].startswith("0.66096 (")


@pytest.mark.parametrize(
    ("positives", "calibration", "back_test"),
    [
        ((1000, 3000, 6000), "In level and slope, the scores are close to true chances", "No score band’s"),
        (
            (1045, 3070, 6080),
            "Overall, the scores slightly understate the chance",
            "The prediction is too low overall",
        ),
        (
            (1000, 3200, 5900),
            "The scores understate the chance of a positive in 1 of 3",
            "The prediction is too low in 1 of 3",
        ),
    ],
)
def test_calibration_and_the_back_test_agree(positives, calibration, back_test):
    rows = [
        (y, score, n if y else 10_000 - n)
        for score, n in zip((0.1, 0.3, 0.6), positives, strict=True)
        for y in (0, 1)
    ]
    frame = pd.DataFrame(rows, columns=["label", "score", "n"])
    report = reportgen.approval(
        frame, count="n", threshold=0.5, approval={"score_bands": [0.2, 0.5]}, **COLUMNS
    )
    headings = {each.key: each.heading for each in report.document.sections}
    assert headings["calibration"].startswith(calibration) and headings["grades"].startswith(back_test)


def test_a_wide_lead_that_could_be_luck_is_not_called_close():
    report = reportgen.analyze(
        simulate(100, -0.5, seed=2), label="label", score=["score", "weaker"], audit="40%"
    )
    behind = report.to_dict()["models"]["weaker"]["best_at_equal_capacity"]["recall_lead"]
    assert behind["low"] < 0 and behind["value"] > 0.05
    assert "is “score”, but it is not shown to beat “weaker”" in page_one(report)
    assert "too close" not in report.to_html()


def test_a_copy_of_a_model_does_not_lead_by_nothing():
    frame = simulate().assign(copy=lambda f: f.score)
    page = reportgen.analyze(frame, payoff=FRAUD, **COLUMNS | {"score": ["score", "copy"]}).to_html()
    assert "“score” is not ahead of “copy”" in page


@pytest.mark.parametrize(("bad_among_lowest", "is_trusted"), [(20, True), (700, False)])
def test_the_formula_is_not_to_be_trusted_where_it_loses(bad_among_lowest, is_trusted):
    """The scores are true chances, but for the lowest."""
    bad = {0.01: bad_among_lowest, 0.15: 300, 0.19: 380, 0.25: 500, 0.6: 1200}
    rows = [row for score, n in bad.items() for row in ((1, score, n), (0, score, 2000 - n))]
    frame = pd.DataFrame(rows, columns=["label", "score", "n"])
    report = reportgen.analyze(frame, count="n", preset="lending", payoff="tn=1,fn=-4", **COLUMNS)
    page = report.to_html()
    assert "the scores are about right there" in page
    assert ("you can trust the formula" in page) is is_trusted
    assert ("the formula does worse than the advice" in page) is not is_trusted
    # With no loan approved there is no bad rate to show.
    figures = next(each for each in report.document.sections[0].blocks if isinstance(each, KeyFigures))
    assert ("bad rate" in str(figures)) is is_trusted


def test_the_best_thresholds_of_several_actions_name_their_action_and_their_end():
    actions = {
        "pass": {"positive": -40},
        "check": {"positive": -3, "negative": -3},
        "stop": {"negative": -12},
    }
    report = reportgen.analyze(simulate(centre=-1.5), actions=actions, **COLUMNS)
    found = table(report, "sensitivity")
    assert found.header[2:4] == ("Best at the low end", "Best at the high end")
    lowest = report.results.sensitivity[-1].scenarios[0].best
    assert found.rows[-1][2] == "check {}, stop {}".format(*lowest.thresholds)
