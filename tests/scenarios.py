"""Simulated cases and settings that lead to each kind of memo."""

import numpy as np
import pandas as pd

FRAUD = {"tp": -120, "fp": -120, "fn": -2400}
CLAIMS = {"nouns": "case=claim,action=investigate,event=fraud", "currency": "USD"}
MONTHLY = {"volume": 4000, "period": "month"}


def sigmoid(log_odds):
    return 1 / (1 + np.exp(-log_odds))


def simulate(rows=10_000, centre=-3.3, spread=1.4, seed=0):
    """Calibrated scores, with a weaker model, amounts and a region beside them."""
    generator = np.random.default_rng(seed)
    log_odds = generator.normal(centre, spread, rows)
    return pd.DataFrame(
        {
            "label": (generator.random(rows) < sigmoid(log_odds)).astype(int),
            "score": sigmoid(log_odds),
            "weaker": sigmoid(log_odds + generator.normal(0, 1.2, rows)),
            "noise": generator.random(rows),
            "amount": generator.lognormal(7, 1.2, rows).round(2),
            "region": generator.choice(["North", "South", "East", "West"], rows),
        }
    )


def _with_score(frame, change):
    return frame.assign(score=change(frame))


# By name: the cases, the settings, and the reason for the verdict.
SCENARIOS = {
    "capacity": (lambda: simulate(24_000), {"payoff": FRAUD, "capacity": 400, **MONTHLY, **CLAIMS}, "gain"),
    "lower": (simulate, {"payoff": FRAUD}, "gain"),
    "raise": (lambda: simulate(centre=0), {"payoff": {"tp": 10, "fp": -60}, "currency": "EUR"}, "gain"),
    "keep": (lambda: simulate(60_000, 0), {"payoff": {"fp": -10, "fn": -10.3}, **MONTHLY}, "negligible"),
    "comply": (
        simulate,
        {"payoff": FRAUD, "current_threshold": 0.05, "capacity": "10%", **MONTHLY, **CLAIMS},
        "complying",
    ),
    "unclear": (lambda: simulate(300, -0.5, seed=1), {"payoff": {"fp": -10, "fn": -17}, **CLAIMS}, "unclear"),
    "no_lead": (lambda: simulate(2000, 0, 0.5), {"payoff": {"fp": -1, "fn": -30}}, "no_lead"),
    "noise": (lambda: _with_score(simulate(), lambda f: f.noise), {"payoff": FRAUD, **CLAIMS}, "no_ranking"),
    "thirty_rows": (lambda: simulate(30, -1, 0.6, seed=2), {"payoff": FRAUD, **CLAIMS}, "too_little"),
    "rare": (lambda: simulate(100_000, -8.9, 2), {"payoff": {"fp": -5, "fn": -900}, **CLAIMS}, "gain"),
    "integers": (
        lambda: _with_score(simulate(), lambda f: (600 - 30 * np.log(f.score / (1 - f.score))).round()),
        {"payoff": FRAUD, "direction": "low", **CLAIMS},
        "gain",
    ),
    "hard": (
        lambda: _with_score(simulate(), lambda f: (f.score > 0.06).astype(int)),
        {"payoff": FRAUD, "capacity": "10%"},
        "gain",
    ),
    "long_title": (
        simulate,
        {
            "payoff": FRAUD,
            "title": "Motor claims fraud model, third generation, " * 8,
            "author": "Risk",
            **CLAIMS,
        },
        "gain",
    ),
    "recall_floor": (simulate, {"payoff": FRAUD, "min_recall": "95%", **MONTHLY, **CLAIMS}, "gain"),
    "unreachable": (simulate, {"payoff": FRAUD, "min_recall": "90%", "min_precision": "60%"}, None),
    "no_payoff": (simulate, {}, None),
    "weekly_audit": (
        lambda: simulate(1300, -1.5),
        {"capacity": 10, "volume": 25, "period": "week", "target_recall": "100%", **CLAIMS},
        None,
    ),
    "everything": (
        lambda: simulate(20_000).assign(rule=lambda f: (f.weaker > 0.25).astype(int)),
        {
            "score": ["weaker", "score"],
            "baseline": "rule",
            "segment": "region",
            "payoff": {"tp": "0.8*amount-120", "fp": -120},
            "capacity": 400,
            **MONTHLY,
            **CLAIMS,
        },
        "gain",
    ),
}


def report_for(name, **changes):
    import reportgen

    cases, settings, _ = SCENARIOS[name]
    return reportgen.analyze(cases(), **{"label": "label", "score": "score", **settings, **changes})
