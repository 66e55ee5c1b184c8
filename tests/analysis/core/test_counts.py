"""The sorted table against brute force and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from reportgen import Payoff
from reportgen.analysis.core.counts import Counts, PayoffMatrix
from reportgen.analysis.core.policy import Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.score_table import roundest
from reportgen.analysis.stats.influence import variance_by_row
from reportgen.analysis.stats.metrics import auc_influence, measure
from reportgen.analysis.tuning.candidates import best_in_sample
from reportgen.cases import Cases

SCORES = st.sampled_from([0.0, 1e-10, 0.1, 0.5, 0.7, 1.0]) | st.floats(0, 1)
ROWS = st.lists(st.tuples(st.integers(0, 1), SCORES, st.floats(0.1, 50), st.integers(0, 500)), max_size=40)


@st.composite
def samples(draw):
    rows = [(0, draw(SCORES), 1.0, 10), (1, draw(SCORES), 2.0, 300), *draw(ROWS)]
    labels, scores, weights, amounts = (np.array(column) for column in zip(*rows, strict=True))
    weighted = draw(st.booleans())
    cases = Cases(
        labels.astype(np.int8),
        {"s": scores},
        weight=weights if weighted else None,
        amounts={"a": amounts.astype(float)} if draw(st.booleans()) else {},
    )
    return Sample(cases), labels, scores, weights if weighted else np.ones(len(rows))


@given(samples(), SCORES)
def test_counts_equal_scikit_learn(drawn, threshold):
    sample, labels, scores, weights = drawn
    counts = Counts.of(*sample.flagged(Threshold("s", "high", threshold)))
    expected = reference.confusion_matrix(labels, scores >= threshold, sample_weight=weights, labels=[0, 1])
    assert [counts.tn, counts.fp, counts.fn, counts.tp] == pytest.approx(expected.ravel(), abs=1e-9)


@given(samples())
def test_metrics_equal_scikit_learn(drawn):
    sample, labels, scores, weights = drawn
    found = measure(sample, "s")
    assert found.auc.value == pytest.approx(reference.roc_auc_score(labels, scores, sample_weight=weights))
    assert found.average_precision == pytest.approx(
        reference.average_precision_score(labels, scores, sample_weight=weights)
    )
    assert found.brier == pytest.approx(reference.brier_score_loss(labels, scores, sample_weight=weights))
    by_rows = variance_by_row(sample, auc_influence(sample, "s", found.auc.value))
    assert found.auc_variance == pytest.approx(by_rows, abs=1e-12)


@given(samples(), st.integers(1, 60), st.integers(1, 60))
def test_best_cut_equals_brute_force(drawn, false_alarm, miss):
    sample, labels, scores, weights = drawn
    payoff = Payoff(fp=-false_alarm, fn=-miss)
    if sample.amounts:
        payoff = Payoff(tp="a-100", fp=f"0.1*a-{false_alarm}", fn=-miss)
    tp, fp, fn, tn = (cell.at(sample.cases.amounts) for cell in payoff.cells.values())

    def worth(flags):
        return np.average(np.where(labels, np.where(flags, tp, fn), np.where(flags, fp, tn)), weights=weights)

    payoffs = PayoffMatrix.of(payoff, sample.amounts)
    policy = best_in_sample(sample, "s", payoffs)
    best = max(worth(scores >= cut) for cut in [*scores, np.inf])
    assert worth(policy.flags(sample.cases) > 0) == pytest.approx(best, abs=1e-9)
    assert Counts.of(*sample.flagged(policy), payoffs).payoff_per_case == pytest.approx(best, abs=1e-9)


@given(samples(), st.floats(0.001, 1))
def test_top_share_takes_ties_pro_rata(drawn, share):
    sample, labels, scores, weights = drawn
    headroom, caught = share * weights.sum(), 0.0
    for score in np.unique(scores)[::-1]:
        tied = scores == score
        taken = min(headroom, weights[tied].sum())
        caught += taken * np.average(labels[tied], weights=weights[tied])
        headroom -= taken
    assert sample.table("s").top(share)[1, 0] == pytest.approx(caught, abs=1e-6)


@given(samples(), st.floats(0.01, 1))
def test_recall_target_is_the_smallest_share_that_reaches_it(drawn, target):
    sample, labels, scores, weights = drawn
    reaching = [
        cut for cut in scores if weights @ (labels * (scores >= cut)) >= target * (weights @ labels) - 1e-11
    ]
    assert sample.table("s").score_for_recall(target) == max(reaching)


@pytest.mark.parametrize(("precision", "width"), [(np.float64, 64), (np.float32, 32)])
@given(data=st.data())
def test_a_rounded_threshold_separates_its_two_scores(precision, width, data):
    pair = data.draw(st.lists(st.floats(-1e6, 1e6, width=width), min_size=2, max_size=2, unique=True))
    low, high = sorted(pair)
    assert low < float(precision(roundest(low, high, precision))) <= high


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(0.187, 0.204, 0.2), (2, 3, 3), (-0.4, 0.3, 0), (612, 655, 630), (0, 1e-10, 1e-10)],
)
def test_a_rounded_threshold_is_short(low, high, expected):
    assert roundest(low, high) == expected


# The larger table is searched, and the smaller is listed.
@pytest.mark.parametrize("rows", [50, 40_000])
@pytest.mark.parametrize("asked", [1, 7, 300])
def test_the_score_at_a_share_equals_brute_force(rows, asked):
    random = np.random.default_rng(rows + asked)
    scores, weights = random.random(rows).round(4), random.uniform(1, 9, rows)
    table = Sample(Cases(random.integers(2, size=rows, dtype=np.int8), {"s": scores}, weight=weights)).table(
        "s"
    )
    shares = random.random(asked)
    assert np.array_equal(
        table.score_at(shares), -np.quantile(-scores, shares, weights=weights, method="inverted_cdf")
    )
    assert table.score_at([0, 1]).tolist() == [scores.max(), scores.min()]
