"""Fraud audits under a weekly capacity, on half a year of simulated claims."""

from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

HERE = Path(__file__).parent
OUTPUT = HERE.parent / "output"


def simulated_claims(weeks: int = 26, a_week: int = 1000) -> pd.DataFrame:
    generator = np.random.default_rng(7)
    claims = weeks * a_week
    chance = 1 / (1 + np.exp(-generator.normal(-3.4, 1.55, claims)))
    days = np.sort(generator.integers(7 * weeks, size=claims))
    return pd.DataFrame(
        {
            "filed": np.datetime64("2026-06-01") + days,
            "p_fraud": chance.round(5),
            "fraud": (generator.random(claims) < chance).astype(int),
        }
    )


if __name__ == "__main__":
    OUTPUT.mkdir(exist_ok=True)
    simulated_claims().to_csv(OUTPUT / "claims.csv", index=False)
    report = reportgen.analyze(HERE / "report.toml")
    report.save(
        *(OUTPUT / f"fraud-audits.{suffix}" for suffix in ("pdf", "html", "json", "pptx", "docx", "md"))
    )
    print(report.headline)
