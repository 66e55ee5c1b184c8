"""A memo on a quarter of simulated payments, and the review of the next: was its promise kept?"""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

HERE = Path(__file__).parent
OUTPUT = HERE.parent / "output"


def simulated_quarter(start: str, payments: int, fraud: float, lead: float, seed: int) -> pd.DataFrame:
    """``lead`` is how far the model sets fraud apart, in standard deviations."""
    generator = np.random.default_rng(seed)
    is_fraud = generator.random(payments) < fraud
    signal = generator.normal(lead * is_fraud)
    return pd.DataFrame(
        {
            "paid": pd.Timestamp(start) + pd.to_timedelta(generator.integers(92, size=payments), "D"),
            "p_fraud": (1 / (1 + np.exp(5.9 - 2 * signal))).round(5),
            "amount": generator.lognormal(5.5, 0.6, payments).round(2),
            "fraud": is_fraud.astype(int),
        }
    )


if __name__ == "__main__":
    folder = OUTPUT / "business-review"
    folder.mkdir(parents=True, exist_ok=True)
    settings = tomllib.loads((HERE / "report.toml").read_text())
    shared = {key: each for key, each in settings.items() if key not in ("data", "policy", "every")}
    before = simulated_quarter("2026-07-01", 120_000, fraud=0.02, lead=2.0, seed=1)
    memo = reportgen.analyze(before, **shared, current_threshold=0.5, volume=40_000, period="month")
    memo.save(folder / "memo.json")
    # The business grows and fraud becomes more common, but the model finds it harder to tell.
    after = simulated_quarter("2026-10-01", 138_000, fraud=0.024, lead=1.6, seed=2)
    after.to_csv(folder / "payments.csv", index=False)
    review = reportgen.summary(HERE / "report.toml", as_of="2027-01-04")
    review.save(*(OUTPUT / f"business-review.{suffix}" for suffix in ("eml", "pdf", "html", "json")))
    print(review.subject)
