"""Sums of weights such as 0.1 depend on row order in their last bits. No figure may."""

from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.stats import intervals
from reportgen.cases import Cases
from tests.scenarios import sigmoid


@pytest.mark.parametrize("size", [20, 50, 200])
def test_a_pick_by_lot_has_one_interval(size):
    random = np.random.default_rng(size)
    cases = Cases(np.int8(np.arange(size) % 2), {"s": np.zeros(size)}, weight=random.lognormal(0, 0.3, size))
    orders = (Sample(cases.take(random.permutation(size))) for _ in range(12))
    assert np.ptp([intervals.recall(stratify(each, []), 0.3).low for each in orders]) < 1e-12


def numbers(value):
    if is_dataclass(value):
        value = [getattr(value, each.name) for each in fields(value)]
    if isinstance(value, dict | np.ndarray):
        value = value.tolist() if isinstance(value, np.ndarray) else list(value.items())
    return [leaf for each in value for leaf in numbers(each)] if isinstance(value, list | tuple) else [value]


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
