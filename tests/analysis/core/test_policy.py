"""Each rule type assigns actions, describes itself, and comes back whole from its JSON."""

import json
import pickle

import numpy as np
import pytest

from reportgen import Payoff
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import (
    FLAG_ALL,
    FLAG_NONE,
    Blanket,
    ChanceMap,
    PerCase,
    Policy,
    Threshold,
    TodaysProcess,
    TopLottery,
)
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import evaluate, exact_trials
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.tuner import Tuner
from reportgen.cases import Cases

PAYOFF = Payoff(tp="amount-10", fp=-10, tn=1)
CASES = Cases(
    outcome=np.array([0, 1, 0, 1], np.int8),
    scores={"p": np.array([0.1, 0.2, 0.6, 0.9])},
    baseline=np.array([1.0, 2, 2, 3]),
    weight=np.array([1.0, 2, 3, 4]),
    amounts={"amount": np.array([500.0, 20, 15, 40])},
)
# Each policy, its flags on those cases, and its sentence.
POLICIES = [
    (Threshold("p", "high", 0.6), [0, 0, 1, 1], "Flag cases that score 0.6 or more on “p”."),
    (Threshold("p", "low", 0.2), [1, 1, 0, 0], "Flag cases that score 0.2 or less on “p”."),
    (
        TopLottery("p", "high", 0.6, 0.25),
        [0, 0, 0.25, 0.25],
        "Flag a random 25% of the cases that score 0.6 or more on “p”.",
    ),
    (FLAG_ALL, [1, 1, 1, 1], "Flag every case."),
    (FLAG_NONE, [0, 0, 0, 0], "Flag no cases."),
    (Blanket(0.1), [0.1] * 4, "Flag a random 10% of cases."),
    (
        PerCase("p", "high", ChanceMap((0.5,), (0.1, 0.6)), PAYOFF, 0.0),
        [1, 0, 0, 1],
        "Choose the cases to flag by both “p” and amount.",
    ),
    (TodaysProcess(direction="low", cut=2.0, portion=0.5), [1, 0.5, 0.5, 0], "Keep to today’s process."),
]


@pytest.mark.parametrize(("policy", "flags", "sentence"), POLICIES)
def test_a_policy_assigns_actions_prints_and_is_stored(policy, flags, sentence):
    assignment = policy.assign(CASES)
    assert assignment.chances[assignment.tier].tolist() == [[1 - flag, flag] for flag in flags]
    assert str(policy) == sentence
    assert Policy.from_dict(json.loads(json.dumps(policy.to_dict()))) == policy
    assert pickle.loads(pickle.dumps(policy)) == policy


@pytest.mark.parametrize(
    ("policy", "flags"), [each[:2] for each in POLICIES if each[0].direction == "high" or not each[0].column]
)
def test_exact_and_binned_trials_both_give_the_brute_force_figures(policy, flags):
    sample, payoffs = Sample(CASES), PayoffMatrix.of(PAYOFF, ("amount",))
    weight, positive, amount = CASES.weight, CASES.outcome, CASES.amounts["amount"]

    def worth(chances):
        flagged = np.where(positive, amount - 10, -10)
        return np.average(chances * flagged + (1 - chances) * (1 - positive), weights=weight)

    tuner = Tuner(CrossFit(sample))
    for trials in (exact_trials(sample, [policy, FLAG_ALL]), map(tuner.fixed, [policy, FLAG_ALL])):
        found = evaluate(*trials, payoffs, Limits(capacity=0.5), with_effect=True)
        assert found.counts.tp == pytest.approx(weight @ (positive * np.array(flags)))
        assert found.effect.payoff_per_case.value == pytest.approx(worth(np.array(flags)))
        assert found.gain.value == pytest.approx(worth(np.array(flags)) - worth(1.0))
        assert found.within_capacity == (np.average(flags, weights=weight) <= 0.5)
