"""A reader who follows "Applying the rule by hand", and nothing else, decides as the rule does."""

import re

import numpy as np
import pytest

import reportgen
from reportgen.cases import Cases
from reportgen.document.blocks import Bullets
from tests.scenarios import simulate

CHURN = {"payoff": {"tp": "0.3*amount-65", "fp": -65}, "capacity": "20%"}


def churners():
    return simulate(8000, -1.2, 1.6)


def points(frame):
    return frame.assign(score=600 - 30 * np.log(frame.score / (1 - frame.score)))


class Page:
    def __init__(self, frame, **settings):
        self.report = reportgen.analyze(frame, label="label", score="score", currency="USD", **settings)
        blocks = self.report.document.sections[-1].blocks
        self.text = " ".join(next(each.items for each in blocks if isinstance(each, Bullets)))
        table = next(each for each in blocks if getattr(each, "key", None) == "rule")
        cells = [row[at : at + 2] for at in range(0, len(table.header), 2) for row in table.rows]
        listed = [(re.search(r"[\d.]+", score)[0], chance[:-1]) for score, chance in cells if score]
        scores, chances = np.array(listed, dtype=float).T
        self.side = 1 if cells[0][0].startswith("below") else -1
        self.scores, self.chances = self.side * scores[1:], chances / 100

    def number(self, pattern):
        return float(re.search(pattern.replace("#", r"([\d,]+(?:\.\d+)?)"), self.text)[1].replace(",", ""))

    def chances_beside(self, scores):
        at = np.digitize(self.side * scores, self.scores)
        return self.chances[at], self.chances[np.minimum(at + 1, len(self.scores))]

    def chance(self, scores):
        if "interpolate" not in self.text:
            return self.chances_beside(scores)[0]
        return np.interp(self.side * scores, self.scores, self.chances[1:], left=self.chances[0])

    def acts(self, chance, amount):
        return chance * (0.3 * amount - 65) - (1 - chance) * 65 > self.number(r"by more than \$#")

    def assigned(self, scores, amounts):
        cases = Cases(np.zeros(len(scores), np.int8), {"score": scores}, amounts={"amount": amounts})
        return self.report.policy.assign(cases).tier

    def check(self, frame, decide):
        scores, amounts = frame.score.to_numpy(), frame.amount.to_numpy()
        rule = self.assigned(scores, amounts)
        before, after = (decide(each, amounts) for each in self.chances_beside(scores))
        assert np.array_equal(before[before == after], rule[before == after])
        assert np.mean(before != after) < 0.06
        assert np.mean(decide(self.chance(scores), amounts) != rule) < 0.01


@pytest.mark.parametrize(("frame", "direction"), [(churners(), "high"), (points(churners()), "low")])
def test_only_a_close_call_can_differ_and_hardly_any_does(frame, direction):
    page = Page(frame, direction=direction, **CHURN)
    page.check(frame, page.acts)


def test_the_scores_that_page_one_quotes_are_acted_on():
    page = Page(churners(), **CHURN)
    rungs = [each for each in page.report.results.decision.ladder if each.score is not None]
    scores, amounts = np.array([(each.score, each.amount) for each in rungs]).T
    assert len(rungs) > 1 and page.assigned(scores, amounts).all()
    assert page.acts(page.chance(scores), amounts).all()


def test_a_rule_with_few_steps_is_printed_whole():
    frame = points(churners())
    frame = frame.assign(score=frame.score // 25 * 25)
    page = Page(frame, direction="low", **CHURN)
    scores, amounts = frame.score.to_numpy(), frame.amount.to_numpy()
    assert "take the one above its own" in page.text
    assert np.array_equal(page.acts(page.chance(scores), amounts), page.assigned(scores, amounts))


def test_a_budget_says_which_cost_to_count_again():
    frame = churners()
    costs = {"payoff": {"tp": "0.3*amount"}, "action_cost": "0.02*amount+5"}
    page = Page(frame, budget=10_000, volume=1000, period="week", **costs)
    assert "the cost of acting once: 2% of its amount plus $5." in page.text
    factor, bar = page.number("count it # times"), page.number(r"by more than \$#")
    page.check(frame, lambda chance, amount: chance * 0.3 * amount - factor * (0.02 * amount + 5) > bar)


def test_with_three_actions():
    frame = churners()
    actions = {
        "approve": {"positive": "-amount"},
        "review": {"positive": -40, "negative": -40, "capacity": "10%"},
        "decline": {"negative": "-0.3*amount"},
    }
    page = Page(frame, actions=actions)
    review = np.full(len(frame), -40 - page.number(r"Take \$# off “review”"))
    page.check(frame, lambda p, amount: np.argmax([-p * amount, review, -(1 - p) * 0.3 * amount], axis=0))
