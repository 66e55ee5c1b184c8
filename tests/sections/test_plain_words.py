"""Sentences, titles and digits that a reader could take the wrong way."""

from decimal import Decimal

import pandas as pd
import pytest

import reportgen
from reportgen.document.blocks import Paragraph, plain_text
from reportgen.document.charts import Chart, Marker
from reportgen.document.numbers import Limit, Numbers
from reportgen.render.writers.office.storyboard import storyboard
from tests.scenarios import FRAUD, SCENARIOS, report_for, simulate
from tests.sections.test_comparisons import COLUMNS, table
from tests.test_no_document_misleads import texts

CAMPAIGN = {
    "payoff": {"tp": "fee * months"},
    "action_cost": "offer + 5",
    "assumptions": {"offer": {"value": 40, "label": "the cost of the offer"}, "fee": 10, "months": 24},
}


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
    blocks = (block for section in report.document.sections for block in section.blocks)
    chart = next(each for each in blocks if isinstance(each, Chart) and each.key == "assumptions")
    labels = {each.label for each in chart.panels[0].marks if isinstance(each, Marker)}
    assert {"if it is $80", "if it is 12"} <= labels
    assert "Main risk: If " in page_one(report)


def test_a_limit_adds_digits_only_to_its_own_measure():
    """The threshold catches 34.97% of the positives."""

    def today(**limit):
        rows = [(1, 0.9, 3497), (1, 0.1, 6503), (0, 0.9, 1500), (0, 0.1, 88_500)]
        frame = pd.DataFrame(rows, columns=["label", "score", "n"])
        report = reportgen.analyze(frame, count="n", current_threshold=0.5, payoff=FRAUD, **COLUMNS, **limit)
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
