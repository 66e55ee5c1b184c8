"""Read what a stored memo or approval promised of its policy."""

import datetime
from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.analysis.core.calendar import DAYS_IN
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.policy import Policy, TodaysProcess
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.promise import Factors, Promise
from reportgen.cases import Floats
from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.settings.decision import DecisionSettings

Stored = Mapping[str, Any]


def read_promise(result: Stored, settings: Settings, notices: list[str]) -> Promise | None:
    """Where a promise was made but cannot be checked, a notice says why."""
    if not result.get("gain"):
        return None
    column = settings.score[0]
    try:
        promise = None if settings.action_names else _promise(result, column)
        obstacle = "there are three or more actions" if settings.action_names else None
    except (KeyError, TypeError, ValueError, AttributeError, ZeroDivisionError, InputError):
        promise, obstacle = None, "its figures cannot be read"
    if promise is not None:
        obstacle = _obstacle(promise, result, settings, column)
    if obstacle:
        notices.append(f"The {result['kind']}'s promise is not set against the results, since {obstacle}.")
    return None if obstacle else promise


def _obstacle(promise: Promise, result: Stored, settings: Settings, column: str) -> str | None:
    currency = result["settings"].get("currency")
    if settings.payoff is None:
        return "there is no 'payoff'"
    if currency and settings.currency and currency != settings.currency:
        return f"it was made in {currency}"
    if isinstance(promise.reference, TodaysProcess) and settings.baseline is None:
        return "it was measured against today's process, and there is no 'baseline'"
    if promise.reference.column not in (None, column):
        return f"it was measured against another score, {promise.reference.column!r}"
    return None


def _promise(result: Stored, column: str) -> Promise | None:
    options, data, is_memo = result["policies"], result["data"], result["kind"] == "memo"
    own, gain = options["recommended" if is_memo else "proposed"], result["gain"]
    against, policy = gain["against"], Policy.from_dict(own)
    if Policy.from_dict(options[against]) == policy:
        # Advice to stay as you are promises its lead over using no model.
        gain = result["decision"]["lead"] if is_memo else result["lead"]
        if gain is None:
            return None
        against = result["decision"]["rival"] if is_memo else gain["against"]
    elif gain.get("of") == "candidate":
        gain = own["gain"]
    reference = Policy.from_dict(options[against])
    stated = {key: value for key, value in result["settings"].items() if key in DecisionSettings.model_fields}
    then = Settings.read({key: value for key, value in stated.items() if value is not None})
    if then.payoff is None:
        return None
    payoffs = PayoffMatrix.of(then.payoff, tuple(data["mean_amounts"]))
    ends = data["last_date"]
    return Promise(
        kind=result["kind"],
        reference=reference.reading(column) if reference.column == policy.column else reference,
        against=against,
        gain=Estimate(*(float(gain[key]) for key in ("value", "low", "high"))),
        factors=_factors(result, own, options[against], payoffs, gain["value"]),
        cases_a_day=then.volume / DAYS_IN[then.period] if then.volume and then.period else None,
        positives=max(float(data["effective_positives"]), 1.0),
        data_ends=ends and datetime.date.fromisoformat(ends),
    )


def _factors(result: Stored, own: Stored, reference: Stored, payoffs: PayoffMatrix, gain: float) -> Factors:
    theirs, idle = reference["out_of_sample"], result["policies"]["flag_none"]["payoff_per_case"]
    # The gain is from the held-out counts, unless those beat what the policy earns on its own data.
    ours = min(
        (own["out_of_sample"], own),
        key=lambda each: abs(each["payoff_per_case"] - theirs["payoff_per_case"] - gain),
    )
    classes = np.array([ours["fp"] + ours["tn"], ours["tp"] + ours["fn"]], dtype=float)
    means = np.array(list(result["data"]["mean_amounts"].values()), dtype=float)

    def worth(counts: Stored) -> Floats:
        """What flagging adds in all, by class. A result keeps the amounts of its positives only."""
        whole = (counts["payoff_per_case"] - idle) * classes.sum()
        of_negatives = counts["fp"] * payoffs.stakes[0, 0]
        if payoffs.stakes[0, 1:].any():
            caught = counts["recall"] if counts["value_recall"] is None else counts["value_recall"]
            amounts = caught * classes[1] * means
            of_negatives = whole - payoffs.stakes[1] @ np.append(counts["tp"], amounts)
        return np.array([of_negatives, whole - of_negatives])

    flagged = np.array([[each["fp"], each["tp"]] for each in (ours, theirs)], dtype=float)
    totals = np.stack([worth(ours), worth(theirs)])
    each_case = np.divide(totals, flagged, out=np.zeros((2, 2)), where=flagged > 0)
    return Factors(float(classes[1] / classes.sum()), flagged / classes, each_case)
