import pytest

from reportgen.analysis.evaluation import Effect
from reportgen.analysis.gates import (
    FIGURES,
    Evidence,
    judge,
    judge_all,
    measure_of,
    overall,
)
from reportgen.analysis.segments import Breakdown, Segment
from reportgen.analysis.stats.estimate import Estimate
from reportgen.settings.gates import Gates


@pytest.mark.parametrize(
    ("limit", "floor", "ceiling"),
    [
        (0.3, "pass", "fail"),
        (0.4, "pass", "lacks_evidence"),
        (0.45, "lacks_evidence", "lacks_evidence"),
        (0.6, "lacks_evidence", "pass"),
        (0.7, "fail", "pass"),
    ],
)
def test_the_whole_interval_decides(limit, floor, ceiling):
    estimate = Estimate(0.5, 0.4, 0.6)
    assert judge("min_recall", limit, estimate).status == floor
    assert judge("max_psi", limit, estimate).status == ceiling


def test_what_cannot_be_measured_never_passes():
    results = judge_all({"min_gain": -1, "min_segment_recall": 0}, Evidence(None, "score"))
    assert [each.status for each in results] == ["lacks_evidence"] * 2
    assert overall([]) is None


def test_every_gate_has_a_figure():
    assert {measure_of(name) for name in Gates.model_fields} == set(FIGURES)


def test_one_failing_segment_fails_the_whole():
    good, bad = Estimate(0.9, 0.8, 1), Estimate(0.1, 0, 0.2)
    recalls = zip("abc", (good, None, bad), strict=True)
    segments = {name: Segment(10, 1 / 3, {}, None, recall, None, None) for name, recall in recalls}
    effect = Effect(good, None, None, None, None)
    evidence = Evidence(None, "score", effect, breakdowns={"region": Breakdown(segments, 0, ())})
    results = judge_all({"min_recall": 0.5, "min_segment_recall": 0.5}, evidence)
    assert [each.status for each in results] == ["pass", "pass", "lacks_evidence", "fail"]
    assert overall(results) == "fail"
