"""A lender's memo, and a scorecard's approval report and its verification, on simulated applications."""

from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

HERE = Path(__file__).parent
OUTPUT = HERE.parent / "output"
GRADE_EDGES = (0.01, 0.02, 0.04, 0.08, 0.16, 0.32)


def chance(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))


def simulated_applications(rows: int = 60_000) -> pd.DataFrame:
    generator = np.random.default_rng(5)
    day = np.sort(generator.integers(731, size=rows))
    channel = generator.choice(["online", "branch", "broker"], rows, p=[0.6, 0.28, 0.12])
    age = generator.choice(["18 to 29", "30 to 49", "50 and over"], rows, p=[0.3, 0.45, 0.25])
    # Applicants grow a little riskier over the two years.
    known_to_both = generator.normal(0.3 * day / 731 + 0.3 * (age == "18 to 29"), 1.2)
    known_to_new = generator.normal(0, 0.7, rows)
    # Neither scorecard knows that brokers bring more defaults.
    risk = -3.3 + known_to_both + known_to_new + 0.5 * (channel == "broker")
    score = chance(-3.25 + known_to_both + known_to_new).round(5)
    default = (generator.random(rows) < chance(risk)).astype(int)
    # Incomes rise with time, and more applicants rent.
    income = generator.lognormal(10.3 + 0.36 * day / 731 - 0.1 * known_to_both, 0.42).round(-2)
    income[generator.random(rows) < 0.03] = np.nan
    debt = chance(generator.normal(-1 + 0.3 * known_to_both, 0.5)).round(3)
    housing = np.where(
        generator.random(rows) < 0.35 + 0.1 * day / 731,
        "renting",
        generator.choice(["mortgage", "owner"], rows),
    )
    return pd.DataFrame(
        {
            "applied": np.datetime64("2024-01-01") + day,
            "channel": channel,
            "age_band": age,
            "scorecard_v2": chance(-3.05 + known_to_both).round(5),
            "scorecard_v3": score,
            "grade": np.array(list("ABCDEFG"))[np.digitize(score, GRADE_EDGES)],
            "income": income,
            "debt_to_income": debt,
            "housing": housing,
            "default": default,
        }
    )


if __name__ == "__main__":
    OUTPUT.mkdir(exist_ok=True)
    simulated_applications().to_csv(OUTPUT / "applications.csv", index=False)
    # A stand-in for the file that the model is deployed from.
    (OUTPUT / "scorecard-v3.txt").write_text("Simulated scorecard, version 3.0\n")
    memo = reportgen.analyze(HERE / "report.toml")
    memo.save(*(OUTPUT / f"credit-memo.{suffix}" for suffix in ("pdf", "html", "json")))
    print(memo.headline)
    report = reportgen.approval(HERE / "report.toml")
    report.save(
        *(OUTPUT / f"credit-approval.{suffix}" for suffix in ("pdf", "html", "json", "pptx", "docx", "md"))
    )
    print(report.headline)
    print(
        reportgen.verify(
            OUTPUT / "credit-approval.pdf",
            data=OUTPUT / "applications.csv",
            model=OUTPUT / "scorecard-v3.txt",
        )
    )
