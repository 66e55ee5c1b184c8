"""Bands and the per-case rule for three or more actions, against brute force."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest

from reportgen.analysis.core.action_policy import Allotment, Bands
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy, Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import evaluate, exact_trials
from reportgen.analysis.reference import best_without_model
from reportgen.analysis.tuning.bands import best_bands_in_sample
from reportgen.analysis.tuning.best_action import find_prices, share_out
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.cases import Cases
from reportgen.settings import Settings

NAMES = ("approve", "review", "decline")
# By action, the worth of a negative and of a positive.
PAYOFFS = PayoffMatrix(np.array([[0.0, -100], [-8, -8], [-50, 0]])[..., None], NAMES)


def small_problem(seed):
    """A few tied scores, three to five actions, and capacities on some of them."""
    random = np.random.default_rng(seed)
    rows, size = random.integers(6, 30), random.integers(3, 6)
    scores = random.integers(0, 7, rows) / 7
    outcome = (random.random(rows) < scores).astype(np.int8)
    outcome[:2] = 0, 1
    weight = random.choice([1, 2.5], rows) if seed % 3 == 0 else None
    values = np.stack(
        [-np.sort(random.integers(0, 30, size)), np.sort(random.integers(-30, 0, size))], axis=1
    )
    values[[0, -1], [1, 0]] -= 1
    capacities = (None, *(random.choice([None, 0.1, 0.25, 0.5]) for _ in range(size - 1)))
    payoffs = PayoffMatrix(values[..., None] + 0.0, tuple("abcde"[:size]))
    return Cases(outcome, {"p": scores}, weight=weight), payoffs, capacities


def worth_within(cases, payoffs, capacities, action):
    """The total payoff if each case gets this action, or None if that breaks a capacity."""
    weight = np.ones(len(cases)) if cases.weight is None else cases.weight
    shares = np.bincount(action, weight, len(capacities)) / weight.sum()
    if any(most is not None and share > most + 1e-12 for share, most in zip(shares, capacities, strict=True)):
        return None
    return weight @ payoffs.matrix[action, cases.outcome, 0]


def actions_of(policy, cases):
    assignment = policy.assign(cases)
    return assignment.chances[assignment.tier].argmax(axis=1)


@pytest.mark.parametrize("direction", ["high", "low"])
def test_the_best_bands_equal_brute_force_with_capacities_and_ties(direction):
    for seed in range(120):
        cases, payoffs, capacities = small_problem(seed)
        scores = cases.scores["p"] * (1 if direction == "high" else -1)
        every = (
            worth_within(cases, payoffs, capacities, (scores[:, None] >= cuts).sum(axis=1))
            for cuts in combinations_with_replacement([*np.unique(scores), np.inf], len(capacities) - 1)
        )
        found = best_bands_in_sample(Sample(cases, direction), "p", payoffs, capacities)
        assert worth_within(cases, payoffs, capacities, actions_of(found, cases)) == pytest.approx(
            max(each for each in every if each is not None)
        ), seed
        assert Policy.from_dict(found.to_dict()) == found


def test_the_recommended_bands_equal_brute_force_where_each_score_has_many_cases():
    rates = np.array([0.01, 0.04, 0.12, 0.3, 0.55, 0.7, 0.95])
    sizes = np.array([40, 25, 12, 8, 7, 5, 3]) * 1000.0
    counts = np.stack([sizes * (1 - rates), sizes * rates], axis=1).round().ravel()
    cases = Cases(np.tile([0, 1], 7).astype(np.int8), {"p": np.repeat(np.arange(7.0), 2)}, count=counts)
    weighed = Cases(cases.outcome, cases.scores, weight=counts)
    actions = {
        name: {"negative": row[0], "positive": row[1]}
        for name, row in zip(NAMES, PAYOFFS.matrix[..., 0], strict=True)
    }
    settings = Settings.read({"actions": actions})
    recommender = Recommender(cases, settings)
    for room in product([None], [None, 0.075, 0.08, 0.15, 0.21], [None, 0.04, 0.09]):
        every = (
            worth_within(weighed, PAYOFFS, room, (cases.scores["p"][:, None] >= cuts).sum(axis=1))
            for cuts in combinations_with_replacement(range(8), 2)
        )
        policy = recommender.recommend(settings.payoff, Limits(action_capacities=room))[1].recommended.policy
        best = max(each for each in every if each is not None)
        assert worth_within(weighed, PAYOFFS, room, actions_of(policy, cases)) == pytest.approx(best), room


def test_prices_give_the_best_choice_of_cases_for_a_capacity():
    for seed in range(20):
        values = np.random.default_rng(seed).normal(size=(3, 7))
        every = np.array(list(product(range(3), repeat=7)))
        best = values[every[(every == 1).sum(axis=1) <= 2], np.arange(7)].sum(axis=1).max()
        prices, fitting = find_prices(values, np.ones(7), (None, 2.0, None))
        chosen = (values - prices[:, None]).argmax(axis=0)
        assert fitting and values[chosen, np.arange(7)].sum() == pytest.approx(best)
        assert (share_out(values, np.ones(7), (None, 2.0, None)) * values).sum() == pytest.approx(best)


def test_two_capacities_are_both_kept():
    values = np.random.default_rng(0).normal(size=(4, 500))
    rooms = (None, 40.0, 25.0, None)
    prices, fitting = find_prices(values, np.ones(500), rooms)
    taken = np.bincount((values - prices[:, None]).argmax(axis=0))
    assert fitting and 38 <= taken[1] <= 40 and 23 <= taken[2] <= 25
    assert share_out(values, np.ones(500), rooms).sum(axis=1)[1:3] == pytest.approx([40, 25])


def simulated(rows=3000):
    random = np.random.default_rng(0)
    scores = random.beta(1, 4, rows)
    return Cases((random.random(rows) < scores).astype(np.int8), {"p": scores})


def test_a_gain_is_the_mean_difference_with_about_its_standard_error():
    cases = simulated()
    policies = [Bands("p", "high", NAMES, cuts) for cuts in ((0.08, 0.3), (0.4, 0.7))]
    first, second = (PAYOFFS.matrix[actions_of(each, cases), cases.outcome, 0] for each in policies)
    found = evaluate(*exact_trials(Sample(cases), policies), PAYOFFS, Limits(), with_effect=True)
    assert found.gain.value == pytest.approx((first - second).mean())
    assert found.counts.payoff_per_case == found.effect.payoff_per_case.value == pytest.approx(first.mean())
    assert found.gain.high - found.gain.low == pytest.approx(
        2 * 1.96 * (first - second).std() / 3000**0.5, rel=0.05
    )
    assert [each.share for each in found.counts.actions.values()] == pytest.approx(
        np.bincount(actions_of(policies[0], cases)) / 3000
    )


def test_bands_that_skip_the_middle_action_are_judged_as_a_threshold_is():
    sample = Sample(simulated())
    three = exact_trials(sample, [Bands("p", "high", NAMES, (at, at)) for at in (0.3, 0.5)])
    two = exact_trials(sample, [Threshold("p", "high", at) for at in (0.3, 0.5)])
    gains = three[0].gain_over(three[1], PAYOFFS), two[0].gain_over(two[1], PAYOFFS.between(0, 2))
    assert vars(gains[0]) == pytest.approx(vars(gains[1]))


def test_without_a_model_the_best_action_is_filled_by_lot():
    total = np.array([[80.0], [20.0]])
    assert best_without_model(Limits(), PAYOFFS, total) == Allotment.all_to(NAMES, 1)
    course = best_without_model(Limits(action_capacities=(None, 0.1, None)), PAYOFFS, total)
    assert str(course) == "Review a random 10% of cases and approve the rest."
    assert Policy.from_dict(course.to_dict()) == course
