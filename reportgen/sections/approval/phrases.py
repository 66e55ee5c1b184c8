"""Wording that the approval report's sections share."""

from functools import partial

from reportgen.analysis.approval.policy import Judgement
from reportgen.analysis.stats.estimate import Estimate
from reportgen.document.charts import Axis
from reportgen.sections import policies
from reportgen.sections.wording import Wording

NOT_PROVIDED, NOT_DEFINED = "not provided", "not defined"


def decimals(w: Wording, estimate: Estimate | None, places: int = 3) -> str:
    """As "0.812 (0.801 to 0.823)"."""
    return w.with_interval(estimate, partial(w.numbers.fixed, places=places)) if estimate else NOT_DEFINED


def shares(w: Wording, estimate: Estimate | None) -> str:
    return w.with_interval(estimate) if estimate else NOT_DEFINED


def option_noun(w: Wording, judgement: Judgement, key: str) -> str:
    """To follow "against": "the default threshold of 0.5", "doing nothing"."""
    return policies.option_noun(w, key, judgement.options[key].policy)


def p_value(w: Wording, value: float) -> str:
    return f"< {w.numbers.exact(0.001)}" if value < 0.001 else w.numbers.number(value, 2)


def score_axis(w: Wording, label: str, low: float, high: float) -> Axis:
    return Axis(lambda tick: w.numbers.number(tick, 8), label, low, high)
