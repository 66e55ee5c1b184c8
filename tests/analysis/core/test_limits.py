"""Limits on the sample, and with a confidence."""

import numpy as np
import pytest
from scipy.stats import binomtest

import reportgen
from benchmarks.limits import measure
from reportgen.analysis.core.limits import Confidence, Limits
from tests.scenarios import FRAUD, simulate

TOTAL = np.array([[900.0], [100.0]])


def sure(**limits):
    return Limits(**limits, confidence=Confidence(0.95, (1.0, 1.0), 1000))


def upper_bound(errors, cases, level):
    return binomtest(errors, cases, alternative="less").proportion_ci(level, "exact").high


def test_a_sure_limit_is_clopper_and_pearsons_bound():
    for count in range(1, 100):
        flagged = np.array([[float(count)], [100.0 - count]])
        assert sure(min_recall=0.8).allow(flagged, TOTAL) == (upper_bound(count, 100, 0.95) <= 0.2)
        assert sure(max_false_alarm_rate=0.05).allow(flagged, TOTAL) == (
            upper_bound(count, 900, 0.95) <= 0.05
        )
        assert sure(max_bad_rate=0.06).allow(flagged, TOTAL) == (upper_bound(count, 900, 0.975) <= 0.06)
        assert sure(capacity=0.06).allow(flagged * [[1], [0]], TOTAL) == (
            upper_bound(count, 1000, 0.95) <= 0.06
        )


def test_without_a_model_only_flagging_everyone_lowers_the_bad_rate():
    assert Limits(max_bad_rate=0.05).best_without_model(TOTAL, False).rule == "all"
    assert Limits(max_bad_rate=0.11).best_without_model(TOTAL, False).rule == "none"
    assert sure(max_bad_rate=0.11).best_without_model(TOTAL, False).rule == "all"
    assert Limits(0.5, max_bad_rate=0.05).best_without_model(TOTAL, False) is None


def test_a_limit_breaks_half_the_time_unless_it_is_sure():
    broken, sure_broken, alone, _ = measure("bad rate 2%, rare positives", 3, 40, with_peer=False)
    assert broken > 0.3 and sure_broken <= 0.1 and alone > 0.4


@pytest.mark.parametrize("payoff", [None, FRAUD, {"tp": "amount-120", "fp": -120}])
def test_page_one_says_whether_a_limit_will_hold(payoff):
    given = {"label": "label", "score": "score", "payoff": payoff, "max_bad_rate": "1.5%", "one_page": True}
    just, safe = (reportgen.analyze(simulate(), **given, confidence=level) for level in (None, "95%"))
    rates = [each.to_dict()["policies"]["recommended"]["bad_rate"] for each in (just, safe)]
    assert rates[1] < rates[0] <= 0.015
    assert "missed about half the time" in just.to_html() or "may well be missed" in just.to_html()
    assert "holds with 95% confidence" in safe.to_html()
