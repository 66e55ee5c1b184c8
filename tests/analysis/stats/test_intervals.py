from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import stats

from benchmarks import honesty, sampling
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.policy import Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import Strata, stratify
from reportgen.analysis.stats import intervals
from reportgen.cases import Cases


def cells_of(positive, count=1.0, weight=1.0, amount=None, group=None):
    positive = np.asarray(positive)
    count = count * np.ones(len(positive))
    measures = [count * weight] + ([] if amount is None else [count * weight * amount])
    return Strata(positive, count, np.stack(measures, axis=1), (), group=group)


def ends(estimate):
    return estimate.low, estimate.high


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize(("hits", "cases"), [(81, 263), (15, 148), (0, 20), (1, 29), (29, 29)])
def test_a_plain_share_gets_wilsons_interval(hits, cases):
    found = intervals.recall(cells_of(np.ones(cases, int)), np.arange(cases) < hits)
    assert ends(found) == pytest.approx(tuple(stats.binomtest(hits, cases).proportion_ci(method="wilson")))


def test_a_share_of_nothing_has_no_interval():
    assert intervals.precision(cells_of([0, 1]), np.zeros(2)) is None


def test_counts_narrow_an_interval_and_weights_do_not():
    positive, flags = np.ones(40, int), np.arange(40) < 30
    plain = intervals.recall(cells_of(positive), flags)
    assert ends(intervals.recall(cells_of(positive, weight=100), flags)) == pytest.approx(ends(plain))
    assert ends(intervals.recall(cells_of(positive, count=100), flags)) == pytest.approx(
        tuple(stats.binomtest(3000, 4000).proportion_ci(method="wilson"))
    )


def test_copies_within_a_group_count_once():
    group = np.repeat(np.arange(40), 5)
    strata = cells_of((group < 10).astype(int), group=group)
    assert intervals.clustering(strata) == pytest.approx(5)
    assert intervals.effective_size(strata, strata.weight * strata.positive, strata.weight) == pytest.approx(
        39, abs=0.5
    )


def test_a_mean_of_symmetric_values_gets_the_normal_interval():
    values = 3 + stats.norm.ppf(np.linspace(0.001, 0.999, 500))
    found = intervals.mean(cells_of(np.zeros(500, int)), values)
    assert ends(found) == pytest.approx(stats.norm.interval(0.95, 3, stats.sem(values, ddof=0)))


def test_a_mean_over_groups_gets_students_interval():
    means = np.linspace(-1, 3, 12)
    strata = cells_of(np.zeros(48, int), group=np.repeat(np.arange(12), 4))
    found = intervals.mean(strata, np.repeat(means, 4))
    assert ends(found) == pytest.approx(stats.t.interval(0.95, 11, 1, stats.sem(means)), abs=1e-3)


def test_seeing_no_miss_is_no_proof_of_none():
    # Leaving 200 negatives alone saves 1 each, but three misses at 100 are within the rule of three.
    strata = cells_of([0, 0, 1], count=np.array([200, 100, 30]))
    gain = intervals.paired_gain(strata, np.array([-200.0, -100, 3000]), np.array([0, 1, 1]), 1.0)
    assert gain.value * 330 == pytest.approx(200)
    assert -300 < gain.low * 330 < -100


def test_large_amounts_among_negatives_widen_the_gain_upwards():
    positive = (np.arange(400) < 40).astype(int)
    amount = 100.0 + np.arange(400) % 50
    stakes = np.where(positive, amount, -5.0)
    usual, heavy = (
        intervals.paired_gain(cells_of(positive, amount=np.append(amount[:-1], last)), stakes, 1.0, 0.0)
        for last in (100, 10_000)
    )
    assert heavy.high > 1.5 * usual.high
    assert heavy.low == pytest.approx(usual.low)


def test_a_given_base_rate_takes_its_doubt_out_of_the_gain():
    strata, stakes = cells_of([0, 1], count=500), np.array([-500.0, 5000])
    free, given = (
        intervals.paired_gain(each, stakes, 1.0, 0.0)
        for each in (strata, replace(strata, base_rate_stated=True))
    )
    assert width(given) < width(free) / 5


@pytest.mark.parametrize(
    "setting",
    ["500 rows", "30 groups", "Pareto amounts (α 1.5)", "score-stratified weights, low threshold in use"],
)
def test_the_gain_interval_holds_the_truth_in_simulation(setting):
    experiment = honesty.Experiment(0, *honesty.COVERAGE[setting])
    worth, held = experiment.truth(), []
    for cases in experiment.samples(150):
        *_, ruling = experiment.recommend(cases)
        held.append(not ruling.gain.excludes(worth(ruling.subject.policy) - worth(ruling.reference.policy)))
    assert np.mean(held) >= 0.92


@pytest.mark.parametrize(("rows", "least"), [(500, 0.9), (2000, 0.93)])
def test_shares_and_the_auc_hold_the_truth_under_score_stratified_weights(rows, least):
    experiment = honesty.Experiment(0, honesty.plain, sampling.score_stratified, rows, {})
    assert honesty.shares_held(experiment).min() >= least
    assert honesty.auc_held(experiment) >= least


def audit_cells():
    """50 positives and 50 negatives above the cut, and below it 100 negatives that each stand for 20."""
    return cells_of([0, 0, 1], count=np.array([100, 50, 50]), weight=np.array([20, 1, 1]))


def test_a_miss_that_an_audit_lacks_weighs_as_the_cases_around_it():
    strata, flags = audit_cells(), np.array([0, 1, 1])
    # One such miss would make the recall 71%, and 100 cases with none do not rule out three.
    assert intervals.recall(strata, flags).low < 50 / (50 + 3 * 20) + 0.02
    stakes = strata.weight * np.array([-1, -1, 100])
    gain = intervals.paired_gain(strata, stakes, flags, 1.0).times(strata.weight.sum())
    assert gain.value == pytest.approx(2000) and gain.low < 0


def test_thinning_the_negatives_alone_leaves_recall_as_sure_as_it_was():
    positive, count, flags = [0, 0, 1, 1], np.array([100, 50, 5, 45]), np.array([0, 1, 0, 1])
    plain, thinned = (
        intervals.recall(cells_of(positive, count, np.array([weight, weight, 1, 1])), flags)
        for weight in (1, 20)
    )
    assert ends(thinned) == pytest.approx(ends(plain))


def test_folds_that_disagree_widen_the_gain_as_if_each_case_had_its_own_flag():
    whole, halves = cells_of([0, 1], count=400), cells_of([0, 0, 1, 1], count=200)
    flag_variance = intervals.paired_gain(whole, np.array([-400.0, 400]), 0.5, 0.0, flag_variance=0.25)
    split = intervals.paired_gain(halves, np.array([-200.0, -200, 200, 200]), np.array([0, 1, 0, 1]), 0.0)
    assert ends(flag_variance) == pytest.approx(ends(split), rel=0.01)


def test_the_gain_allows_for_a_final_policy_that_earns_more_than_those_of_the_folds():
    strata = cells_of([0, 1], count=400)
    gain = intervals.gain_of_moves(strata, [(np.array([-400.0, 400]), np.ones(2))], 200**2, 0.95).times(800)
    assert gain.value == 0 and gain.high > 200


def test_a_gain_over_a_few_uneven_groups_holds_the_truth():
    experiment = honesty.Experiment(0, honesty.common, partial(sampling.grouped, 12), 600, honesty.MILD)
    worth, payoffs = experiment.truth(), PayoffMatrix.of(experiment.settings.payoff, ())
    low, high = (Threshold("score", "high", each) for each in (0.25, 0.5))
    held = []
    for cases in experiment.samples(1000):
        strata = stratify(Sample(cases), [each.reaches(cases).view(np.int8) for each in (low, high)])
        gain = intervals.paired_gain(strata, strata.stakes(payoffs), *(1.0 * each for each in strata.codes))
        if gain.high > gain.low:
            held.append(not gain.excludes(worth(low) - worth(high)))
    assert np.mean(held) >= 0.95


@pytest.mark.parametrize("design", ["500 rows", "400 groups"])
def test_the_interval_that_gates_the_auc_covers_with_few_positives(design):
    assert honesty.auc_held(honesty.Experiment(0, *honesty.SAMPLES[design]), 500) >= 0.93


def test_a_fixed_policys_gain_allows_for_a_bad_group_that_was_not_sampled():
    experiment = honesty.Experiment(0, *honesty.FEW_GROUPS["12 groups, 7% positive"])
    assert honesty.fixed_gains_held(experiment, 150).min() >= 0.93


def test_many_large_groups_with_scattered_positives_get_little_allowance():
    random = np.random.default_rng(0)
    outcome, widths = (random.random(200_000) < 0.002).astype(np.int8), []
    for group in (None, np.arange(len(outcome)) % 365):
        strata = stratify(Sample(Cases(outcome, {"score": np.zeros(len(outcome))}, group=group)), [])
        gain = intervals.paired_gain(strata, strata.weight * strata.positive, 1.0, 0.0)
        widths.append(gain.high - gain.low)
    assert widths[1] < 1.25 * widths[0]
