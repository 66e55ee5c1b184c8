"""A memo's figures as pandas data frames."""

from typing import Any

import pandas as pd


def memo_frames(stored: dict[str, Any]) -> dict[str, pd.DataFrame]:
    """From what the JSON holds. Nested figures become columns such as ``gain.low``."""
    performance = stored["performance"]
    curves = {name: curve["values"] for name, curve in performance["curves"].items()}
    scenarios = [
        {"figure": name, **scenario}
        for name, driver in stored["sensitivity"].items()
        for scenario in driver["scenarios"]
    ]
    segments = [
        {"column": column, "segment": name, **segment}
        for column, breakdown in stored["segments"].items()
        for name, segment in breakdown.items()
    ]
    models = [
        {"model": name, **model["metrics"], **model["policies"].get("recommended", {})}
        for name, model in stored["models"].items()
    ]
    frames = {
        "policies": _frame([{"policy": key, **each} for key, each in stored["policies"].items()], "policy"),
        "audits": _frame(stored["audits"], "share"),
        "recall_targets": _frame(stored["recall_targets"], "recall"),
        "performance": pd.DataFrame(curves, pd.Index(performance["shares"], name="share")),
        "sensitivity": _frame(scenarios, "figure", "value"),
        "trades": _frame(stored["trades"], "false_alarms_per_miss"),
        "models": _frame(models, "model"),
        "segments": _frame(segments, "column", "segment"),
    }
    return {name: frame for name, frame in frames.items() if not frame.empty}


def _frame(records: list[dict[str, Any]], *index: str) -> pd.DataFrame:
    if not records:
        return pd.DataFrame()
    return pd.json_normalize(records).dropna(axis="columns", how="all").set_index(list(index))
