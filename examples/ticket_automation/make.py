"""Which support tickets a model may route by itself, on simulated tickets of six topics."""

from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

HERE = Path(__file__).parent
OUTPUT = HERE.parent / "output"
TOPICS = np.array(["Billing", "Refund", "Delivery", "Login", "Outage", "Cancellation"])


def simulated_tickets(rows: int = 8000) -> pd.DataFrame:
    generator = np.random.default_rng(2)
    topic = generator.choice(len(TOPICS), rows, p=[0.28, 0.14, 0.22, 0.18, 0.1, 0.08])
    evidence = generator.normal(0, 1.6, (rows, len(TOPICS)))
    evidence[np.arange(rows), topic] += 4.6
    # A request for a refund reads much like a question about a bill.
    evidence[topic == 1, 0] += 2.4
    chances = np.exp(evidence) / np.exp(evidence).sum(axis=1, keepdims=True)
    return pd.DataFrame(
        {
            "topic": TOPICS[topic],
            "answer": TOPICS[chances.argmax(axis=1)],
            "confidence": chances.max(axis=1).round(4),
        }
    )


if __name__ == "__main__":
    OUTPUT.mkdir(exist_ok=True)
    simulated_tickets().to_csv(OUTPUT / "tickets.csv", index=False)
    report = reportgen.analyze(HERE / "report.toml")
    report.save(*(OUTPUT / f"ticket-automation.{suffix}" for suffix in ("pdf", "html", "json")))
    print(report.headline)
