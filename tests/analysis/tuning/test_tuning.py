"""The choice between one threshold and a per-case rule."""

import numpy as np
import pytest

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.cases import Cases
from reportgen.settings import Settings


@pytest.mark.parametrize(("spread", "rule"), [(0.1, "threshold"), (0.5, "per_case")])
def test_a_per_case_rule_must_earn_more_than_a_trifle(spread, rule):
    random = np.random.default_rng(0)
    score, amount = random.random(200_000), random.lognormal(0, spread, 200_000)
    cases = Cases(np.int8(random.random(200_000) < score), {"score": score}, amounts={"amount": amount})
    settings = Settings.read({"payoff": "fp=-1,fn=-amount"})
    tuning = Recommender(cases, settings).tuner.tune(settings.payoff, Limits())
    assert (
        PayoffMatrix.of(settings.payoff, ("amount",)).gain(
            tuning.per_case["score"].sums - tuning.thresholds["score"].sums
        )
        > 0
    )
    assert tuning.best.policy.rule == rule
