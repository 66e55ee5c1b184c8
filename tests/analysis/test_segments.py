"""A segment is pointed out only where luck does not explain its difference."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import fisher_exact

from benchmarks import honesty
from reportgen.analysis.core.policy import Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.segments import break_down
from reportgen.cases import Cases, Categories


def differences(cases, threshold):
    policy = Threshold("score", "high", threshold)
    return break_down(Sample(cases), "region", {"policy": policy}, "policy", None, 0).differences


@pytest.mark.parametrize(("positives", "missed", "pointed_out"), [(2, 2, False), (3, 2, False), (6, 6, True)])
def test_a_small_segment_is_pointed_out_as_fishers_exact_test_would(positives, missed, pointed_out):
    # Eleven other segments each catch 18 of 20 positives. No negative is flagged.
    count = np.array([[30, missed, positives - missed], *[[30, 2, 18]] * 11], dtype=float).ravel()
    cases = Cases(
        np.tile(np.int8([0, 1, 1]), 12),
        {"score": np.tile([0.0, 0, 1], 12)},
        count=count,
        segments={"region": Categories(np.repeat(np.arange(12), 3), tuple("ABCDEFGHIJKL"))},
    ).take(count > 0)
    assert (fisher_exact([[missed, positives - missed], [22, 198]]).pvalue < 0.05 / 24) == pointed_out
    assert bool(differences(cases, 0.5)) == pointed_out


def test_score_stratified_weights_seldom_set_equal_segments_apart():
    experiment, found = honesty.Experiment(0, *honesty.SAMPLES["score-stratified weights"]), []
    for cases in experiment.samples(300):
        segments = {"region": Categories(experiment.random.integers(2, size=len(cases)), ("A", "B"))}
        found.append(bool(differences(replace(cases, segments=segments), 0.05)))
    assert np.mean(found) <= 0.05
