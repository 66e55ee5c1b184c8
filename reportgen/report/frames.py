"""A result's figures as pandas data frames, from what its JSON holds."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from reportgen.document.blocks import Document, Table, plain_text

Result = Mapping[str, Any]


def result_frames(result: Result) -> dict[str, pd.DataFrame]:
    """Nested figures become columns such as ``gain.low``. A table with no rows is left out."""
    segments = [
        {"column": column, "segment": name, **segment}
        for column, breakdown in result["segments"].items()
        for name, segment in breakdown.items()
    ]
    frames = _BY_KIND[result["kind"]](result) | {"segments": _frame(segments, "column", "segment")}
    if "over_time" in result:
        frames["over_time"] = _frame(result["over_time"]["periods"], "period")
    return {name: frame for name, frame in frames.items() if not frame.empty}


def page_one_frame(document: Document) -> dict[str, pd.DataFrame]:
    """Page one's main table as text, exactly as it is printed."""
    tables = [block for block in document.sections[0].blocks if isinstance(block, Table)]
    # An approval opens with a table of names and values, which stands in only where it has no gates.
    table = next((each for each in tables if each.header), next(iter(tables), None))
    if table is None:
        return {}
    rows = [[plain_text(text) for text in row] for row in table.rows]
    return {"page_one": pd.DataFrame(rows, columns=list(table.header) or None)}


def _decision(result: Result) -> dict[str, pd.DataFrame]:
    scenarios = [
        {"figure": name, **scenario}
        for name, driver in result["sensitivity"].items()
        for scenario in driver["scenarios"]
    ]
    return {
        "policies": _frame([{"policy": key, **each} for key, each in result["policies"].items()], "policy"),
        "sensitivity": _frame(scenarios, "figure", "value"),
    }


def _memo(result: Result) -> dict[str, pd.DataFrame]:
    performance = result["performance"]
    curves = {name: curve["values"] for name, curve in performance["curves"].items()}
    models = [
        {"model": name, **model["metrics"], **model["policies"].get("recommended", {})}
        for name, model in result["models"].items()
    ]
    return _decision(result) | {
        "audits": _frame(result["audits"], "share"),
        "recall_targets": _frame(result["recall_targets"], "recall"),
        "performance": pd.DataFrame(curves, pd.Index(performance["shares"], name="share")),
        "trades": _frame(result["trades"], "false_alarms_per_miss"),
        "models": _frame(models, "model"),
    }


def _approval(result: Result) -> dict[str, pd.DataFrame]:
    challengers = [{"model": name, **each} for name, each in result["challengers"].items()]
    return _decision(result) | {
        "gates": _frame(result["gates"], "name"),
        "deciles": _frame(result["deciles"]),
        "calibration": _frame((result["calibration"] or {}).get("bins", [])),
        "challengers": _frame(challengers, "model"),
    }


def _summary(result: Result) -> dict[str, pd.DataFrame]:
    return {
        "periods": _frame(result["periods"], "period"),
        "checks": _frame(result["checks"], "kind"),
        "gates": _frame(result["gates"], "name"),
    }


_BY_KIND: dict[str, Callable[[Result], dict[str, pd.DataFrame]]] = {
    "memo": _memo,
    "approval": _approval,
    "summary": _summary,
}


def _frame(records: list[dict[str, Any]], *index: str) -> pd.DataFrame:
    if not records:
        return pd.DataFrame()
    frame = pd.json_normalize(records).dropna(axis="columns", how="all")
    return frame.set_index(list(index)) if index else frame
