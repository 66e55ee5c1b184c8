"""How often the bridge names the right cause, and how near the implied saving comes, on simulated data."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

SETTINGS = {"label": "fraud", "score": "p", "payoff": {"tp": -20, "fp": "-5-0.1*amount", "fn": "-amount"}}
CAUSES = ("base_rate", "ranking", "amounts")
CHANGES = {
    "Nothing": {},
    "Positives from 10% to 8%": {"share": 0.08},
    "AUC from 0.92 to 0.86": {"lead": 1.5},
    "Amounts up by 20%": {"scale": 1.2},
}
RUNS = 100


def quarter(generator, share=0.1, lead=2.0, scale=1.0, rows=18_400):
    """Its scores overstate the odds of fraud by half."""
    fraud = generator.random(rows) < share
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2026-10-01") + pd.to_timedelta(np.arange(rows) % 92, "D"),
            "p": 1 / (1 + np.exp(3.8 - 2 * generator.normal(lead * fraud))),
            "amount": scale * generator.lognormal(5, 0.4, rows),
            "fraud": fraud.astype(int),
        }
    )


def main(seed=2027):
    generator, named, errors = np.random.default_rng(seed), {name: [] for name in CHANGES}, []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memo.json")
        stated = SETTINGS | {"date": "day", "policy": path, "as_of": "2027-01-01"}
        for run in range(RUNS):
            reportgen.analyze(quarter(generator), **SETTINGS, current_threshold=0.99).save(path)
            # Every run tries the first change, and one of the others.
            for name in ("Nothing", list(CHANGES)[1 + run % 3]):
                found = reportgen.summary(quarter(generator, **CHANGES[name]), **stated, every="quarter")
                named[name].append([found.results.business.bridge.parts[each] != 0 for each in CAUSES])
            if run % 4 == 0:
                frame = quarter(generator)
                early, late = (
                    reportgen.summary(frame, **stated, every="month", maturity_days=days).results
                    for days in (30, 0)
                )
                if early.business.implied:
                    errors.append(early.business.implied.gain / late.now.findings.gain.value - 1)
    print("| What changed | Runs | Share named | Ranking named | Amounts named |\n|---|---|---|---|---|")
    for name, runs in named.items():
        print(f"| {name} | {len(runs)} | {' | '.join(f'{each:.0%}' for each in np.mean(runs, axis=0))} |")
    print(
        f"\nImplied over counted saving, in {len(errors)} months: {np.mean(errors):+.1%} on average, "
        f"with a standard deviation of {np.std(errors):.1%}."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
