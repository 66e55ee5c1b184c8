"""Results as plain data for strict JSON."""

import dataclasses
import datetime
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.analysis.core.policy import Policy
from reportgen.analysis.evaluation import Evaluation
from reportgen.settings.payoff import CELLS


def plain(value: Any) -> Any:
    """Dataclasses become objects and arrays lists. What is not a finite number becomes null."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Policy):
        return value.to_dict()
    if isinstance(value, Evaluation):
        extras: dict[str, Any] = {
            "out_of_sample": value.expected,
            "gain": value.gain,
            "within_limits": value.within_limits,
        }
        if value.unweighted is not None:
            extras["unweighted"] = {cell: getattr(value.unweighted, cell) for cell in CELLS}
        return plain(value.policy) | plain(value.counts) | plain(extras)
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return value.isoformat() if isinstance(value, datetime.date) else value
