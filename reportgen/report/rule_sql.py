"""A policy as one SQL expression that gives each case's action, exactly as ``apply`` would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from reportgen.analysis.core.action_policy import Allotment, Bands, BestAction
from reportgen.analysis.core.policy import FLAG_ALL, FLAG_NONE, PerCase, Policy, Threshold, oriented
from reportgen.errors import InputError
from reportgen.sections.wording import Wording
from reportgen.version import __version__

# The action for a case that is not flagged, where the user has not named the actions.
LEAVE = "leave"


def _arithmetic(sign: str, *, reflected: bool = False) -> Callable[["_Value", Any], "_Value"]:
    def operate(own: "_Value", other: Any) -> "_Value":
        left, right = (other, own) if reflected else (own, other)
        return _Value(f"({_sql(left)} {sign} {_sql(right)})")

    return operate


@dataclass(frozen=True)
class _Value:
    """SQL for a number. Arithmetic on it writes SQL, so a rule's own formula serves here too."""

    sql: str

    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", reflected=True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", reflected=True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", reflected=True)
    __truediv__, __rtruediv__ = _arithmetic("/"), _arithmetic("/", reflected=True)


def _sql(value: "_Value | float") -> str:
    if isinstance(value, _Value):
        return value.sql
    text = repr(float(value))
    # Without an exponent DuckDB reads a decimal, which it may round otherwise when it has many digits.
    text += "e0" if "e" not in text and len(text) > 15 else ""
    return f"({text})" if text.startswith("-") else text


def _extreme(comparison: str, of_numbers: Callable[[float, float], float]) -> Callable[[Any, Any], Any]:
    """SQLite has no LEAST or GREATEST, and PostgreSQL's MIN and MAX are only aggregates."""

    def pick(first: Any, second: Any) -> Any:
        if not (isinstance(first, _Value) or isinstance(second, _Value)):
            return of_numbers(first, second)
        one, other = _sql(first), _sql(second)
        return _Value(f"(CASE WHEN {one} {comparison} {other} THEN {one} ELSE {other} END)")

    return pick


_MIN_AND_MAX = _extreme("<", min), _extreme(">", max)


def _name(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def _text(words: str) -> str:
    return "'" + words.replace("'", "''") + "'"


def rule_sql(policy: Policy | None, words: Wording, *, single_precision: bool) -> str:
    """``single_precision`` says that scores were float32."""
    if policy is None:
        raise InputError("There is no policy to write as SQL. Give a 'payoff', a 'capacity' or a constraint.")
    if words.settings.predicted is not None and not words.settings.automates and policy.column is not None:
        raise InputError(
            "With 'predicted', the policy is on a chance that is worked out from two columns, so it cannot "
            "be written as SQL. Give the chance of a positive as 'score', or use reportgen apply."
        )
    header = f"/* Each case's action, or NULL if an input is missing. Made with reportgen {__version__}. */"
    return f"{header}\n{_expression(policy, words.action, single_precision)}\n"


def _expression(policy: Policy, action: str, single_precision: bool) -> str:
    if isinstance(policy, Allotment) and policy.sole_action:
        return _text(policy.sole_action)
    if policy in (FLAG_ALL, FLAG_NONE):
        return _text(action if policy == FLAG_ALL else LEAVE)
    amounts = {name: _Value(f"CAST({_name(name)} AS DOUBLE PRECISION)") for name in policy.amounts}
    cutoffs: Sequence[float]
    if isinstance(policy, Threshold):
        cutoffs, results = [policy.cutoff], [_text(LEAVE), _text(action)]
    elif isinstance(policy, Bands):
        cutoffs, results = policy.cutoffs, list(map(_text, policy.actions))
    elif isinstance(policy, PerCase):
        assert policy.least_gain is not None
        cutoffs = policy.chance_map.edges
        gains = (policy.gain_at(chance, amounts, *_MIN_AND_MAX) for chance in policy.chance_map.chances)
        results = [_best_of([policy.least_gain, gain], (LEAVE, action)) for gain in gains]
    elif isinstance(policy, BestAction):
        assert policy.prices is not None
        cutoffs, results = policy.chance_map.edges, []
        for chance in policy.chance_map.chances:
            values = zip(policy.values_at(chance, amounts, *_MIN_AND_MAX), policy.prices, strict=True)
            results.append(_best_of([value - price for value, price in values], policy.actions))
    else:
        raise InputError(
            f"This advice is not a rule on the scores, so it cannot be written as SQL: {policy} "
            "Leave out the .sql file. reportgen apply can draw a pick by lot."
        )
    return _by_score(policy, cutoffs, results, single_precision)


def _best_of(values: Sequence[Any], actions: Sequence[str]) -> str:
    """The action with the highest value. Of equal ones, the first wins."""
    branches = (
        f"WHEN {' AND '.join(f'{_sql(values[at])} > {_sql(other)}' for other in values[:at])} "
        f"THEN {_text(actions[at])}"
        for at in reversed(range(1, len(values)))
    )
    return f"CASE {' '.join(branches)} ELSE {_text(actions[0])} END"


def _by_score(policy: Policy, cutoffs: Sequence[float], results: list[str], single_precision: bool) -> str:
    """``results[i]`` holds from ``cutoffs[i - 1]`` up, in oriented scores."""
    assert policy.column is not None
    score, sign = _name(policy.column), ">=" if policy.direction == "high" else "<="
    missing = " OR ".join(f"{_name(column)} IS NULL" for column in (policy.column, *policy.amounts))
    lines = [f"WHEN {missing} THEN NULL"]
    starts = [step for step in zip((-np.inf, *cutoffs), results, strict=True) if step[0] < np.inf]
    for result, steps in groupby(reversed(starts), lambda step: step[1]):
        cutoff = min(start for start, _ in steps)
        if cutoff == -np.inf:
            lines.append(f"ELSE {result}")
            break
        # A float32 0.7 is a little under 0.7, and must still reach a threshold of 0.7.
        threshold = oriented(float(np.float32(cutoff)) if single_precision else cutoff, policy.direction)
        lines.append(f"WHEN {score} {sign} {_sql(threshold)} THEN {result}")
    return "\n".join(["CASE", *(f"    {line}" for line in lines), "END"])
