"""Sums of weights such as 0.1 depend on row order in their last bits. No figure may."""

from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis import intervals
from reportgen.analysis.cells import gather
from reportgen.analysis.metrics import measure
from reportgen.analysis.resampling import resample
from reportgen.analysis.sample import Sample
from reportgen.analysis.study import Study
from reportgen.cases import Cases
from tests.scenarios import sigmoid


def orders(size, **columns):
    """The same weighted cases in twelve orders."""
    random = np.random.default_rng(size)
    given = {"outcome": np.int8(np.arange(size) % 2), "weight": random.lognormal(0, 0.3, size)} | columns
    cases = Cases(scores={"score": given.pop("score", np.zeros(size))}, **given)
    return [Sample(cases.take(random.permutation(size))) for _ in range(12)]


@pytest.mark.parametrize("size", [20, 50, 200])
def test_a_pick_by_lot_has_one_interval(size):
    lows = [intervals.recall(gather(each, []), 0.3).low for each in orders(size)]
    assert np.ptp(lows) < 1e-12


def test_scores_that_tell_nothing_have_one_auc_interval():
    samples = orders(60, score=np.int8(np.arange(60) % 2) * (np.arange(60) > 20) * 1.0)
    variances = [measure(each, "score").auc_variance for each in (*samples, *orders(60))]
    assert np.ptp(variances[:12]) < 1e-15 and not any(variances[12:])


def numbers(value):
    if is_dataclass(value):
        value = [getattr(value, each.name) for each in fields(value)]
    if isinstance(value, dict | np.ndarray):
        value = value.tolist() if isinstance(value, np.ndarray) else list(value.items())
    return [leaf for each in value for leaf in numbers(each)] if isinstance(value, list | tuple) else [value]


def test_bands_rest_on_the_same_draws():
    # Ten cases to a cell, whose weights differ only in their last bits.
    weight = 0.1 + np.arange(200) * 3e-17
    first, *others = (
        resample(Study(each), "score", None)
        for each in orders(200, score=np.arange(200.0) // 20, weight=weight)
    )
    for each in others:
        np.testing.assert_allclose(each.weights, first.weights)


@pytest.mark.parametrize("write", [reportgen.analyze, reportgen.approval])
@pytest.mark.parametrize("seed", range(24))
def test_no_result_depends_on_row_order(write, seed):
    random = np.random.default_rng(seed)
    size = random.choice([20, 40, 100, 200])
    chance = sigmoid(random.normal(-0.7, 1.5, size))
    label = random.random(size) < random.choice([chance, chance > 0.5, np.full(size, 0.3)])
    frame = pd.DataFrame(
        {
            "label": label,
            "score": random.choice([chance, chance.round(1), chance.round(), np.full(size, 0.4)]),
            "second": chance.round(2),
            "weight": random.choice([random.choice([0.1, 0.2, 0.3], size), np.where(label, 0.7, 1.1)]),
            "amount": random.choice([10.1, 20.2, 30.3], size),
            "customer": random.integers(15, size=size),
            "region": random.choice(list("abc"), size),
        }
    )
    optional = {
        "capacity": "25%",
        "group": "customer",
        "segment": "region",
        "base_rate": 0.2,
        "current_threshold": 0.3,
        "score": ["score", "second"],
        "payoff": "fp=-10,fn=-amount",
    }
    given = {"label": "label", "score": "score", "weight": "weight", "payoff": "fp=-1,fn=-3"}
    given |= {name: value for name, value in optional.items() if random.random() < 0.4}
    first, second = (
        numbers(write(each, **given).results) for each in (frame, frame.sample(frac=1, random_state=1))
    )
    assert first == [
        pytest.approx(each, rel=1e-9, abs=1e-10, nan_ok=True) if isinstance(each, float) else each
        for each in second
    ]
