"""With many rows and models, each figure is found on strata that are merged over the other models."""

import numpy as np
import pytest

import reportgen
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.tuning import cross_fitting
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.cases import Cases

ROWS, MODELS = 30_000, ["a", "b", "c"]
ACTIONS = {
    "approve": {"positive": "-amount"},
    "review": {"positive": -20, "negative": -20, "capacity": "10%"},
    "decline": {"negative": -90},
}


@pytest.fixture
def data(monkeypatch):
    """Simulated. The last two models are equally good, so the folds disagree on the winner."""
    monkeypatch.setattr(cross_fitting, "MANY_STRATA", 1000)
    random = np.random.default_rng(2)
    log_odds = random.normal(-2, 1.5, ROWS)
    noisy = (log_odds + noise * random.standard_normal(ROWS) for noise in (1.0, 0.5, 0.5))
    return {
        "label": (random.random(ROWS) < 1 / (1 + np.exp(-log_odds))).astype(np.int8),
        **{name: 1 / (1 + np.exp(-each)) for name, each in zip(MODELS, noisy, strict=True)},
        "amount": random.lognormal(5, 1, ROWS),
        "rule": 1.0 * (log_odds + 2 * random.standard_normal(ROWS) > 0),
        "customer": random.integers(5000, size=ROWS),
    }


def test_merged_strata_keep_each_row_and_each_fold(data):
    whole = CrossFit(Sample(Cases(data["label"], {name: data[name] for name in MODELS})))
    pair = whole.on("c", "a")
    assert list(pair.models) == ["a", "c"] and len(pair.strata) < len(whole.strata)
    stratum = pair.strata.of_rows(np.arange(ROWS))
    assert np.array_equal(np.bincount(stratum), pair.strata.count)
    assert np.array_equal(pair.strata.positive[stratum], data["label"])
    for name, model in pair.models.items():
        assert np.array_equal(model.code[stratum], model.bins.index(data[name]))
        unmerged = whole.folds.training(whole.models[name].code, len(model.bins))
        np.testing.assert_allclose(pair.folds.training(model.code, len(model.bins)), unmerged, atol=1e-9)
        np.testing.assert_allclose(model.learned, unmerged, atol=1e-9)


def estimates(value):
    if isinstance(value, dict) and value.keys() == {"value", "low", "high"}:
        yield value["value"], value["low"], value["high"]
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from estimates(each)


@pytest.mark.parametrize(
    "settings",
    [
        {"payoff": "fp=-1,fn=-6", "capacity": "10%", "current_threshold": 0.31},
        {"payoff": "fp=-1,fn=-6", "baseline": "rule", "group": "customer"},
        {"payoff": "tp=-20,fp=-20,fn=-amount", "capacity": "10%"},
        {"actions": ACTIONS},
    ],
    ids=" ".join,
)
def test_merging_moves_no_estimate_by_a_tenth_of_its_interval(data, settings, monkeypatch):
    merged = reportgen.analyze(data, score=MODELS, **settings).to_dict()
    monkeypatch.setattr(CrossFit, "on", lambda self, *columns: self)
    unmerged = reportgen.analyze(data, score=MODELS, **settings).to_dict()
    assert (merged["verdict"], merged["best_model"]) == (unmerged["verdict"], unmerged["best_model"])
    found, expected = (np.array(list(estimates(each))) for each in (merged, unmerged))
    assert len(found) > 20
    assert (np.abs(found - expected) <= 0.1 * (expected[:, 2:] - expected[:, 1:2]) + 1e-9).all()
