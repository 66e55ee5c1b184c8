"""Simulated cases, and the comparison of an engine's memo with the rows themselves."""

import numpy as np
import pyarrow as pa
import pytest

import reportgen
from reportgen.analysis.core.policy import Threshold
from reportgen.inputs.load import load_cases
from tests.scenarios import sigmoid

PAYOFF = {"fp": -120, "tp": -120, "fn": -2400}
BY_AMOUNT = {"fp": -120, "tp": -120, "fn": "-amount"}
BASE = {"label": "label", "score": "score"}
# Settings that every engine is tried with.
SCENARIOS = {
    "capacity": {"payoff": PAYOFF, "capacity": "7%", "audit": "3.3%", "current_threshold": 0.123457},
    "no payoff, low, float32": {"score": "low32", "direction": "low", "target_recall": "77%"},
    "per case": {"payoff": BY_AMOUNT},
    "weights, counts, segments, weeks": {
        "payoff": PAYOFF,
        "weight": "weight",
        "count": "times",
        "segment": "region",
        "date": "at",
        "period": "week",
        "timezone": "America/New_York",
        "capacity": "10%",
    },
}


def simulated(rows=30_000, seed=1):
    """With gaps in the labels, the scores and the segments."""
    random = np.random.default_rng(seed)
    chance = sigmoid(random.normal(-3, 1.5, rows))
    score = np.where(random.random(rows) < 0.005, np.nan, chance**0.8)
    seconds = 1_772_000_000 + random.integers(0, 35 * 86_400, rows)
    return pa.table(
        {
            "label": pa.array((random.random(rows) < chance).astype(int), mask=random.random(rows) < 0.01),
            "score": pa.array(score, mask=random.random(rows) < 0.005),
            "low32": np.round(1 - chance, 5).astype(np.float32),
            "amount": np.round(random.lognormal(7, 1, rows), 2),
            "weight": np.where(random.random(rows) < 0.01, 0, random.uniform(1, 2, rows)),
            "times": random.integers(0, 4, rows),
            "region": pa.array(
                random.choice(["north", "NA", " south"], rows), mask=random.random(rows) < 0.1
            ),
            "at": pa.array(seconds * 10**6, pa.timestamp("us", "UTC")),
        }
    )


def assert_as_in_memory(report, table, within=1e-3, **settings):
    """Each printed threshold has the counts of the rows, and the recommendation earns as much as theirs."""
    memory = reportgen.analyze(table, **settings)
    cases, completed = load_cases(table, memory.settings)
    weights = np.ones(len(cases))
    for factor in (cases.weight, cases.count):
        weights *= 1 if factor is None else factor

    def counted(policy, rows=True):
        flagged = policy.flags(cases) * weights * rows
        return pytest.approx((flagged @ cases.outcome, flagged @ (1 - cases.outcome)), rel=1e-9, abs=1e-6)

    got, wanted = report.results, memory.results
    steps = [step.option for step in got.decision.more_capacity] if got.decision else []
    for each in (*got.options.values(), *got.trades, *steps):
        assert (each.counts.tp, each.counts.fp) == counted(each.policy), each.policy
    for column, breakdown in got.segments.items():
        names, codes = cases.segments[column].names, cases.segments[column].codes
        assert set(breakdown.segments) == set(names)
        for name, segment in breakdown.segments.items():
            for key, counts in segment.policies.items():
                assert (counts.tp, counts.fp) == counted(got.options[key].policy, codes == names.index(name))
    for own, theirs in zip(got.audits, wanted.audits, strict=True):
        assert (own.threshold, own.recall) == (theirs.threshold, pytest.approx(theirs.recall, rel=1e-9))
    for own, theirs in zip(got.recall_targets, wanted.recall_targets, strict=True):
        assert own.share == pytest.approx(theirs.share, rel=1e-9)
        at = Threshold(got.model, completed.direction, own.threshold)
        assert own.threshold is None or at.flags(cases) @ weights / weights.sum() == pytest.approx(own.share)
    for fact in ("rows", "positives", "first_date", "last_date", "lowest_score", "highest_score"):
        assert getattr(got.data, fact) == getattr(wanted.data, fact), fact
    assert got.data.origin.excluded == wanted.data.origin.excluded
    assert got.data.mean_amounts == pytest.approx(wanted.data.mean_amounts, rel=1e-9)
    assert got.metrics.auc.value == pytest.approx(wanted.metrics.auc.value, abs=2e-4)
    assert report.verdict == memory.verdict
    if report.policy is not None and completed.payoff is not None:
        earned = [each.options["recommended"].counts.payoff_per_case for each in (got, wanted)]
        assert earned[0] == pytest.approx(earned[1], rel=within)
    return memory
