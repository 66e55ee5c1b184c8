"""A retention campaign in its own assumptions, on simulated subscribers."""

from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

HERE = Path(__file__).parent
OUTPUT = HERE.parent / "output"


def simulated_subscribers(rows: int = 12_000) -> pd.DataFrame:
    generator = np.random.default_rng(11)
    p_churn = 1 / (1 + np.exp(-generator.normal(-1.9, 1.3, rows)))
    return pd.DataFrame(
        {
            "monthly_fee": generator.choice([19, 39, 69, 99], rows, p=[0.3, 0.35, 0.25, 0.1]),
            "p_churn": p_churn.round(4),
            "left": (generator.random(rows) < p_churn).astype(int),
        }
    )


if __name__ == "__main__":
    OUTPUT.mkdir(exist_ok=True)
    simulated_subscribers().to_csv(OUTPUT / "subscribers.csv", index=False)
    report = reportgen.analyze(HERE / "report.toml")
    report.save(*(OUTPUT / f"churn-campaign.{suffix}" for suffix in ("pdf", "html", "json")))
    print(report.headline)
