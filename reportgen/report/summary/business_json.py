"""The business review's keys in a summary's JSON. ``docs/business-review.md`` describes them."""

from typing import Any

from reportgen.analysis.summary.promise import Bridge, Factors
from reportgen.analysis.summary.results import SummaryResults


def business_json(r: SummaryResults) -> dict[str, Any]:
    bridge, implied = r.business.bridge, r.business.implied
    return {
        "promise": bridge and r.judged and {"period": r.judged.span.key, **_promise(bridge)},
        "implied": implied
        and {"period": r.now.span.key, "gain": implied.gain, "corrected": implied.corrected},
        "also_against": {
            each.role: {"policy": each.policy, "gain": each.gain} for each in r.business.yardsticks
        },
    }


def _promise(bridge: Bridge) -> dict[str, Any]:
    promise = bridge.promise
    return {
        "first_day": bridge.first_day,
        "last_day": bridge.last_day,
        "against": promise.against,
        "reference": promise.reference,
        "promised": bridge.promised.value,
        "promised_low": bridge.promised.low,
        "promised_high": bridge.promised.high,
        "delivered": bridge.delivered.value,
        "delivered_low": bridge.delivered.low,
        "delivered_high": bridge.delivered.high,
        "difference": bridge.difference,
        "bridge": bridge.parts,
        "expected": {"cases": bridge.expected_cases, **_factors(promise.factors)},
        "seen": {"cases": bridge.cases, **(_factors(bridge.factors) if bridge.factors else {})},
    }


def _factors(factors: Factors) -> dict[str, Any]:
    return {
        "base_rate": factors.base_rate,
        "recall": factors.reach[0, 1],
        "false_alarm_rate": factors.reach[0, 0],
        "worth_of_catch": factors.worth[0, 1],
        "worth_of_false_alarm": factors.worth[0, 0],
    }
