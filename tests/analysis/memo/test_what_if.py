from dataclasses import asdict

import numpy as np
import pytest

import reportgen
from reportgen.analysis.memo.what_if import explore
from tests.scenarios import FRAUD, MONTHLY, simulate

AMOUNTS = {"tp": "0.8*amount-120", "fp": -300}
CASES = simulate(1500, -2).assign(
    deciles=lambda f: f.score.round(1), weight=lambda f: 1 + f.noise, customer=lambda f: f.index % 60
)
SETTINGS = {
    "plain": {"payoff": {"fp": -10, "fn": -14}},
    "capacity": {"payoff": FRAUD, "capacity": 400, **MONTHLY},
    "in_use": {"payoff": FRAUD, "current_threshold": 0.0613, "weight": "weight", "base_rate": 0.05},
    "constraint": {"payoff": FRAUD, "min_recall": "45%", "capacity": "25%", "group": "customer"},
    "ties": {"payoff": {"tp": 30, "tn": 5}, "score": "deciles", "capacity": "30%"},
    "models": {"payoff": FRAUD, "score": ["weaker", "score"]},
    "amounts": {"payoff": AMOUNTS, "capacity": "10%"},
    "everything": {"payoff": AMOUNTS, "score": ["weaker", "score"], "min_precision": "30%"},
    "noise": {"payoff": FRAUD, "score": "noise"},
    "no_payoff": {"score": ["weaker", "score"]},
    "recall_only": {"min_recall": "50%"},
}


def analyze(settings, cases=CASES):
    return reportgen.analyze(cases, **{"label": "label", "score": "score", **settings})


def check_against_a_rerun(outcome, settings, cases=CASES):
    """Returns the rerun's reason."""
    results = analyze(settings | {"payoff": outcome.payoff, "capacity": outcome.capacity}, cases).results
    option = results.options.get("recommended")
    if option is None:
        assert outcome.policy is None
        return "unreachable"
    if option.policy.rule == "per_case":
        assert (outcome.policy.rule, outcome.policy.column) == ("per_case", option.policy.column)
    else:
        assert outcome.policy == option.policy
    printed = option.expected if outcome.payoff else option.counts
    assert asdict(outcome.counts) == pytest.approx(asdict(printed), abs=1e-7)
    return results.decision and results.decision.reason


@pytest.mark.parametrize("name", SETTINGS)
def test_each_position_equals_a_rerun(name):
    found = explore(analyze(SETTINGS[name])._analysis)
    picked = np.random.default_rng(0).permutation(len(found.outcomes))[:6]
    for outcome in (found.start, *(found.outcomes[index] for index in picked)):
        check_against_a_rerun(outcome, SETTINGS[name])


def test_the_verdict_overrides_the_tuned_threshold_as_in_a_rerun():
    cases, settings = simulate(30_000, 0, 0.8), {"payoff": {"fp": -10, "fn": -10.4}}
    found = explore(analyze(settings, cases)._analysis)
    by_ratio = {
        round(each.payoff.formula_threshold, 9): each for each in found.outcomes if each.capacity is None
    }
    ratios = sorted(by_ratio, key=lambda ratio: abs(ratio - 0.5))
    reasons = {check_against_a_rerun(by_ratio[each], settings, cases) for each in (*ratios[:4], ratios[-1])}
    assert reasons >= {"gain", "negligible", "no_lead"}
    assert found.start.stays and found.start.policy.threshold == 0.5


def test_the_loss_is_what_the_memo_s_counts_earn_less_at_the_new_payoff():
    found = explore(analyze(SETTINGS["capacity"])._analysis)
    kept, losses = found.start.counts, []
    for outcome in found.outcomes:
        if outcome.capacity.share_of(4000) < 0.1:
            assert outcome.loss is None
        elif outcome.policy == found.start.policy:
            assert outcome.loss == 0
        else:
            earned = sum(getattr(kept, name) * cell.constant for name, cell in outcome.payoff.cells.items())
            assert outcome.loss == pytest.approx(outcome.counts.payoff_per_case - earned / len(CASES))
            losses.append(outcome.loss)
    assert max(losses) > 100


def test_no_stop_makes_being_wrong_pay():
    found = explore(analyze({"payoff": {"tp": -100, "fp": -100, "fn": -200}})._analysis)
    assert [cell.constant for cell in found.stakes[0].stops] == [-150, -200, -300, -400, -800]


def test_an_error_with_no_cost_gets_none():
    assert [stake.cell for stake in explore(analyze({"payoff": {"tp": 5}})._analysis).stakes] == ["tp"]
    found = explore(analyze({})._analysis)
    assert not found.stakes and {each.payoff for each in found.outcomes} == {None}
