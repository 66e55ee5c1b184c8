"""Simulated cases, policies of every kind that can be written as SQL, and a check against ``apply``."""

import numpy as np

import reportgen
from tests.scenarios import FRAUD, simulate

# A name that breaks any query that does not quote it.
SCORE = 'p"; --'
ACTIONS = {
    "approve": {"positive": "-amount", "negative": 0},
    "review": {"positive": -40, "negative": -40, "capacity": "10%"},
    "o'clock": {"positive": 0, "negative": "-0.1 * amount"},
}
FLAT = {
    name: cells | {"positive": a, "negative": b}
    for (name, cells), a, b in zip(ACTIONS.items(), (-900, -40, 0), (0, -40, -200), strict=True)
}
RULES = {
    "threshold": {"payoff": FRAUD},
    "low": {"payoff": FRAUD, "score": "points", "direction": "low"},
    "float32": {"payoff": FRAUD, "score": "single", "current_threshold": 0.05},
    "per_case": {
        "payoff": {"tp": "0.8 * min(amount, 3000) / (1 + noise) - 120", "fp": -120},
        "capacity": "9%",
    },
    "budget": {
        "payoff": {"tp": "amount", "fp": 0},
        "action_cost": "0.05 * amount",
        "budget": 9000,
        "volume": 1000,
    },
    "all": {"payoff": {"fp": -1, "fn": -1e6}},
    "bands": {"actions": FLAT},
    "best_action": {"actions": ACTIONS},
}


def cases(seed):
    frame = simulate(3000, -2.5, seed=seed)
    columns = {
        SCORE: frame.score,
        "points": (600 - 30 * np.log(frame.score)).round(),
        "single": frame.score.round(2).astype("float32"),
    }
    return frame[["label", "amount", "noise"]].assign(**columns, position=frame.index)


def check_against_apply(name, run):
    """``run(frame, expression)`` gives the expression's value for each row, in order of ``position``."""
    report = reportgen.analyze(cases(0), **{"label": "label", "score": SCORE} | RULES[name])
    assert report.policy.rule == {
        "low": "threshold",
        "float32": "threshold",
        "best_action": "per_case",
        "budget": "per_case",
    }.get(name, name)
    # The memo's own cases hold the one whose expected gain is exactly at the bar.
    for frame in (cases(0), cases(1).assign(amount=lambda f: f.amount.mask(f.index == 7))):
        queue, found = reportgen.apply(report, frame), np.array(run(frame, report.to_sql()), dtype=object)
        wanted = np.full(len(frame), next(iter(RULES[name].get("actions", ["leave"]))), dtype=object)
        listed = queue.to_frame()
        wanted[queue.flagged] = listed["action"][: len(queue.flagged)] if "action" in listed else "flag"
        wanted[queue.undecided] = None
        assert found.tolist() == wanted.tolist()
        assert len(set(wanted)) > 1 or name == "all"
