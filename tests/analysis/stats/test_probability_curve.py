import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from benchmarks.sampling import simple
from benchmarks.simulated import COMMON, RARE, population
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.stats.probability_curve import fit_logistic, sigmoid
from reportgen.analysis.tuning.candidates import best_in_sample
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.cases import Cases
from reportgen.settings import Settings
from reportgen.settings.payoff import Payoff


def draw(scores, chances, seed=0):
    outcome = np.random.default_rng(seed).random(len(scores)) < chances
    return Cases(outcome.astype(np.int8), {"score": scores})


def fitted(cases):
    return CrossFit(Sample(cases)).models["score"]


def test_each_model_and_data_set_gets_scikit_learns_coefficients():
    random = np.random.default_rng(0)
    x = np.linspace(-2, 2, 30)
    cases = random.integers(5, 50, (3, 30))
    positives = random.binomial(cases, sigmoid(x - 0.3 * x**2))
    design = np.array([np.stack([x**0, x, last], axis=1) for last in (0 * x, x**2)])
    found = fit_logistic(design, np.zeros((2, 1, 30)), positives, cases, np.zeros(3), tolerance=1e-8)
    for model, data in np.ndindex(2, 3):
        peer = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10, max_iter=1000).fit(
            np.tile(design[model], (2, 1)),
            np.repeat([1, 0], 30),
            sample_weight=np.append(positives[data], cases[data] - positives[data]),
        )
        assert found[model, data] == pytest.approx(peer.coef_[0], abs=1e-5)


def test_an_offset_is_taken_as_given():
    offset, cases = np.linspace(-3, 1, 9), np.full((1, 9), 100.0)
    found = fit_logistic(
        np.ones((1, 9, 1)), offset[None, None], cases * sigmoid(offset + 0.7), cases, np.zeros(1), 1e-8
    )
    assert found.item() == pytest.approx(0.7)


@pytest.mark.parametrize(
    "truth",
    [lambda z: z, lambda z: z / 2, lambda z: z - 2, lambda z: z + 0.6 * np.sin(1.6 * z)],
    ids=["calibrated", "over-confident", "undersampled", "plateaus"],
)
def test_many_cases_give_the_true_curve(truth):
    z = np.random.default_rng(1).normal(-1, 1.8, 200_000)
    model = fitted(draw(sigmoid(z), sigmoid(truth(z))))
    at = np.linspace(-3, 1, 9)
    assert [model.chance_at(each) for each in sigmoid(at)] == pytest.approx(sigmoid(truth(at)), abs=0.02)


def test_a_leaf_that_is_out_of_order_keeps_its_own_chance():
    scores, chances = np.linspace(0, 1, 8), np.array([0.05, 0.1, 0.5, 0.2, 0.3, 0.7, 0.5, 0.8])
    model = fitted(draw(np.repeat(scores, 3000), np.repeat(chances, 3000)))
    assert model.chances[0, model.bins.index(scores)] == pytest.approx(chances, abs=0.03)


def test_a_perfectly_separated_sample_is_not_taken_for_certain():
    scores = np.arange(40.0)
    chances = fitted(draw(scores, scores >= 20)).chances[0]
    assert 0 < chances[0] < chances[19] < 0.5 < chances[20] < chances[-1] < 1
    assert chances[19] > 0.1


def test_row_order_and_counts_leave_the_curve_as_it_is():
    random = np.random.default_rng(2)
    scores, count = random.random(300), random.integers(1, 5, 300)
    cases = draw(scores, scores**2)
    repeated = cases.take(random.permutation(np.repeat(np.arange(300), count)))
    counted = Cases(cases.outcome, cases.scores, count=count.astype(float))
    assert fitted(counted).chances == pytest.approx(fitted(repeated).chances)


def test_a_lead_that_only_the_curve_shows_is_unclear_and_not_absent():
    # The top ten cases should pay, but only three of them turned out positive.
    scores = np.append(np.linspace(0.01, 0.2, 490), np.linspace(0.42, 0.49, 10))
    cases = draw(scores, np.append(scores[:490], np.arange(10) % 3 == 1))
    tuning, ruling = Recommender(cases, Settings()).recommend(Payoff(fp=-1, fn=-2), Limits())
    assert ruling.alternatives.no_model == "flag_none"
    assert ruling.payoffs.gain(tuning.best.sums) <= 0
    assert ruling.reason == "unclear"


def leaves(scores, cases, positives):
    outcome = np.concatenate([np.arange(size) < hits for size, hits in zip(cases, positives, strict=True)])
    return Cases(outcome.astype(np.int8), {"score": np.repeat(scores, cases)})


def test_leaves_that_claim_certainty_do_not_bend_the_curve():
    scores = np.linspace(0.05, 0.95, 19)
    model = fitted(leaves([0, *scores, 1], [60, *[20] * 19, 60], [24, *np.rint(20 * scores), 33]))
    chances = model.chances[0, model.bins.index(np.array([0, *scores, 1]))]
    assert chances[1:-1] == pytest.approx(scores, abs=0.02)
    assert chances[[0, -1]] == pytest.approx([0.4, 0.55], abs=0.02)


def test_on_trees_the_tuned_threshold_loses_less_than_the_best_cut():
    lost = np.zeros(2)
    for run in range(60):
        random = np.random.default_rng([0, run])
        world = population("tree", (RARE, COMMON)[run % 2], random)
        recommenders = [Recommender(simple(world, 500, random), Settings()) for _ in range(3)]
        for payoff in (Payoff(fp=-1, fn=-ratio) for ratio in (1, 4, 20, 100)):
            worth = world.worth(payoff)
            for each in recommenders:
                tuned = each.tuner.tune(payoff, Limits()).best.policy
                cut = best_in_sample(each.sample, "score", PayoffMatrix.of(payoff, ()))
                lost += (worth.best - np.array([worth.of(tuned), worth.of(cut)])) / world.prize(payoff)
    assert lost[0] < lost[1]
