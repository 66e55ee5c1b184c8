import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from reportgen.analysis.stats.drift import Quantiles, drift
from reportgen.cases import Cases


def cases(scores, **columns):
    return Cases(np.full(len(scores), -1, np.int8), {"s": np.asarray(scores, float)}, **columns)


def between(earlier, later):
    return drift(earlier, later, "s")


@pytest.mark.parametrize("values", [2, 3, 4, 1000])
def test_psi_is_the_textbook_sum_on_bins_of_the_reference(values):
    random = np.random.default_rng(values)
    then, now = random.integers(values, size=2000), random.integers(values, size=500)
    found = between(cases(then), cases(now))
    edges = [-1, *found.reference.edges, values + 1]
    a, b = (np.histogram(each, edges)[0] / len(each) for each in (then, now))
    assert len(a) == min(values, 10) and np.ptp(a) < 0.05
    assert found.psi.value == pytest.approx(((b - a) * np.log(b / a)).sum())
    assert found.expected_by_chance == pytest.approx((len(a) - 1) / 400)
    assert found.p_value == pytest.approx(stats.chi2.sf(found.psi.value * 400, len(a) - 1))


@pytest.mark.parametrize("shift", [0, 0.3, 1])
def test_the_interval_covers_the_true_psi(shift):
    random = np.random.default_rng(0)
    now = np.diff(stats.norm.cdf(stats.norm.ppf(np.linspace(0, 1, 11)), shift))
    truth = round((now - 0.1) @ np.log(now / 0.1), 12)
    found = [between(cases(random.normal(size=500)), cases(random.normal(shift, 1, 300))) for _ in range(400)]
    assert 0.92 <= np.mean([not each.psi.excludes(truth) for each in found]) < 1


def test_counts_are_repeated_rows_and_copies_within_a_group_add_nothing():
    random = np.random.default_rng(1)
    then, now, count = random.random(300), random.random(200) ** 2, random.integers(1, 5, 200)
    counted = between(cases(then), cases(now, count=count.astype(float)))
    assert counted == between(cases(then), cases(np.repeat(now, count)))
    grouped = between(cases(then), cases(np.repeat(now, 5), group=np.repeat(np.arange(200), 5)))
    assert grouped.current.size == pytest.approx(199)
    weighted = between(cases(then), cases(now, weight=count.astype(float)))
    assert weighted.psi.value == counted.psi.value
    assert weighted.current.size == pytest.approx(count.sum() ** 2 / (count**2).sum())


def test_ties_empty_bins_and_few_cases():
    assert Quantiles.of(cases([0] * 99 + [1]), "s").edges() == (1,)
    assert Quantiles.of(cases([0] + [1] * 99), "s").edges() == (1,)
    assert between(cases([3] * 9), cases([3] * 9)) is None
    assert 1 < between(cases(range(100)), cases([500] * 100)).psi.value < 10
    assert between(cases(range(20)), cases(range(20))).psi.high > 0.25


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("tie", "others", "moved"),
    [
        (0, 0.9, 0.1),
        (0, 0.9, -0.1),
        (1, 0.1, 0.9),
        (1, 0.1, 1.1),
        (0, 1e9, 3),
        (0.3, 0.3, 0.4),
        (0.3, 0.3, 0.2),
    ],
)
def test_cases_that_leave_a_tie_are_drift_wherever_they_go(tie, others, moved, precision):
    then, now = (
        Cases(np.zeros(400, np.int8), {"s": np.repeat([most, others], [380, 20]).astype(precision)})
        for most in (tie, moved)
    )
    assert between(then, now).psi.low > 5


def test_a_part_of_a_tie_that_leaves_gives_the_textbook_psi():
    found = between(
        cases(np.repeat([0, 0.1, 0.9], [880, 20, 100])),
        cases(np.repeat([0, 0.1, 0.9], [6, 3, 1]), count=np.full(10, 100.0)),
    )
    then, now = np.array([0.88, 0.02, 0.1]), np.array([0.6, 0.3, 0.1])
    assert found.psi.value == pytest.approx((now - then) @ np.log(now / then))


def test_a_tie_in_another_precision_has_not_moved():
    scores = np.repeat([0.3, 0.5], [380, 20])
    single = Cases(np.zeros(400, np.int8), {"s": scores.astype(np.float32)})
    assert between(single, cases(scores)).psi.value == between(cases(scores), single).psi.value == 0


@pytest.mark.parametrize("sizes", [(5000, 100), (300, 300)])
def test_ties_raise_no_false_alarms(sizes):
    random = np.random.default_rng(0)

    def draw(size):
        return cases(
            np.where(random.random(size) < 0.9, random.choice([0, 0, 0, 0.5], size), random.random(size))
        )

    assert np.mean([between(*map(draw, sizes)).p_value < 0.05 for _ in range(600)]) < 0.07


def test_the_psi_gate_fails_when_cases_leave_a_tie():
    label = np.arange(400) >= 380
    earlier = pd.DataFrame({"label": label, "score": 0.9 * label})
    later = earlier.assign(score=earlier.score + np.linspace(0.001, 0.09, 400))
    report = reportgen.approval(later, reference=earlier, label="label", score="score", gates="max_psi=0.1")
    assert [each.status for each in report.results.gates] == ["fail"]


@pytest.mark.parametrize("seed", range(40))
def test_quantiles_equal_brute_force(seed):
    random = np.random.default_rng(seed)
    scores = random.integers(random.integers(2, 60), size=random.integers(20, 300)) ** 2
    weights = random.lognormal(size=len(scores))
    found, distinct = Quantiles.of(cases(scores), "s", weights), np.unique(scores)
    below = np.array([weights[scores < each].sum() for each in distinct]) / weights.sum()
    nearest = {distinct[1:][np.abs(below[1:] - step / 10).argmin()] for step in range(1, 10)}
    assert found.edges() == tuple(sorted(nearest))
    shares = [0.25, 0.5, 0.75]
    assert found.at(shares) == np.quantile(scores, shares, weights=weights, method="inverted_cdf").tolist()
    large = distinct[np.diff(below, append=1) > 0.05]
    assert np.round(found.around_ties()).tolist() == [*large, *large]
