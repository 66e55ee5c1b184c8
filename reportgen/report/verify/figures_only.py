"""For ``verify --figures-only``: the gates, to hold beside page one, and any that turn out otherwise."""

from collections.abc import Mapping
from typing import Any

PAGES_UNCHECKED = "No printed page was checked. Compare the gates above with those on page one."
_RESULTS = {"pass": "Pass", "fail": "Fail", "lacks_evidence": "Lacks evidence"}


def gate_lines(stored: Mapping[str, Any], found: Mapping[str, Any]) -> list[str]:
    """The report's own gates, each with today's figures where those differ. Both have the same gates."""
    lines = []
    for then, now in zip(stored["gates"], found["gates"], strict=True):
        line = f"{_name(then)}, limit {then['limit']:g}: {_result(then)}"
        lines.append(line if _result(then) == _result(now) else f"{line}. By today's method, {_result(now)}")
    return lines


def overturned_gates(stored: Mapping[str, Any], found: Mapping[str, Any]) -> list[str]:
    """A changed method may move a gate's figures. If it changes the result, the gate has not reproduced."""
    return [
        f"The result of {_name(then)} is “{_RESULTS[then['status']]}” in the report, and "
        f"“{_RESULTS[now['status']]}” by today's method. Only the release that made the report can check it."
        for then, now in zip(stored["gates"], found["gates"], strict=True)
        if then["status"] != now["status"]
    ]


def _name(gate: Mapping[str, Any]) -> str:
    return f"{gate['name']} ({': '.join(gate['segment'])})" if gate.get("segment") else str(gate["name"])


def _result(gate: Mapping[str, Any]) -> str:
    estimate = gate["estimate"]
    figures = "{value:.4g} ({low:.4g} to {high:.4g})".format(**estimate) if estimate else "not defined"
    return f"{figures}, {_RESULTS[gate['status']]}"
