"""``verify`` on approval reports that earlier releases wrote: honest ones, and edited copies."""

import json
import re
from pathlib import Path

import pytest

import reportgen
from reportgen.analysis.core.policy import Threshold
from reportgen.cli.app import run
from reportgen.report.stored import read_result
from reportgen.report.verify.releases import Comparison

STORED = Path(__file__).parent / "stored"
REPORTS = {
    "approval.pdf": {"data": STORED / "scores.csv"},
    "chosen.json": {"data": STORED / "later.csv"},
    "weighted.json": {"data": STORED / "later.csv"},
    "out_of_time.json": {"data": STORED / "later.csv", "reference": STORED / "earlier.csv"},
}


def edited(name, tmp_path, **changes):
    """Each keyword is a place in the JSON, with the function that changes its value."""
    result = read_result(STORED / name)
    for place, change in changes.items():
        *path, last = (int(key) if key.isdigit() else key for key in place.split("."))
        holder = result
        for key in path:
            holder = holder[key]
        holder[last] = change(holder[last])
    (tmp_path / "edited.json").write_text(json.dumps(result))
    return reportgen.verify(tmp_path / "edited.json", **REPORTS[name])


def test_the_pages_keep_their_words_within_a_release():
    """If this fails, honest reports would look edited: raise the version, and store a report made by it."""
    assert reportgen.verify(STORED / "pages.pdf", STORED / "later.csv").ok


def test_a_report_in_the_words_of_0_2_0_is_reproduced_but_for_the_best_policy_at_its_capacity():
    found = reportgen.verify(STORED / "assumptions.pdf", STORED / "later.csv")
    assert found.reproduced and found.unchecked, str(found)
    assert [each.partition(",")[0] for each in found.made_differently] == [
        "The best policy under other figures"
    ]
    assert "and the printed pages can be checked only" in str(found)
    assert reportgen.verify(STORED / "assumptions.pdf", STORED / "later.csv", figures_only=True).ok


@pytest.mark.parametrize("name", REPORTS)
def test_an_honest_report_is_reproduced(name):
    """If this fails, a method has changed: list it in ``CHANGES``."""
    found = reportgen.verify(STORED / name, **REPORTS[name])
    assert found.reproduced, str(found)
    assert found.ok or str(found).startswith("Reproduced, but")


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize(
    "place",
    ["policies.proposed.tp", "policies.default.fp", "metrics.auc", "data.rows", "deciles.0.positives"],
)
def test_an_edited_figure_is_named(name, place, tmp_path):
    found = edited(name, tmp_path, **{place: lambda value: value + 1})
    assert not found and not found.reproduced
    assert re.sub(r"\.(\d)", r"[\1]", place) in found.differences[0]


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("weighted.json", "effect.recall.value"),
        ("weighted.json", "gain.value"),
        ("weighted.json", "segments.region.N.recall.value"),
        ("out_of_time.json", "gain.low"),
        ("out_of_time.json", "effect.precision.high"),
        ("out_of_time.json", "policy.threshold"),
        ("chosen.json", "policy.threshold"),
        ("chosen.json", "gates.1.estimate.low"),
        ("chosen.json", "gates.1.limit"),
        ("chosen.json", "choice.formula_threshold"),
        ("weighted.json", "discrimination.auc_variance"),
    ],
)
def test_a_changed_method_excuses_only_its_own_figures(name, place, tmp_path):
    assert not edited(name, tmp_path, **{place: lambda value: value + 0.2}).reproduced


def test_a_verdict_must_follow_from_figures_that_cannot_be_made_again(tmp_path):
    assert not edited("chosen.json", tmp_path, passed=lambda was: not was).reproduced
    flip = {"gates.1.status": lambda was: "fail" if was == "pass" else "pass"}
    assert not edited("chosen.json", tmp_path, **flip).reproduced
    assert not edited(
        "chosen.json", tmp_path, **{"policies.flag_all.within_limits": lambda was: not was}
    ).reproduced
    assert not edited("chosen.json", tmp_path, gates=lambda gates: gates[:1]).reproduced
    assert not edited("weighted.json", tmp_path, segments=lambda _: {"region": {}}).reproduced


def test_what_cannot_be_made_again_is_listed_and_never_passed(tmp_path):
    found = edited("chosen.json", tmp_path, **{"effect.precision.value": lambda _: 0.999})
    assert not found and any(each.startswith("Cross-fitted figures") for each in found.made_differently)


def test_other_data_is_caught():
    assert not reportgen.verify(STORED / "chosen.json", STORED / "earlier.csv").reproduced


def test_the_stored_policy_is_judged_against_the_stored_reference(monkeypatch):
    from reportgen.analysis.approval import results

    choose, judge = results.choose, results.judge_policy

    def another_policy(recommender, column, settings, stored):
        return choose(recommender, column, settings, stored or Threshold(column, "high", 0.9))

    def another_reference(tuner, trial, column, settings, against):
        return judge(tuner, trial, column, settings, against or "flag_none")

    monkeypatch.setattr(results, "choose", another_policy)
    monkeypatch.setattr(results, "judge_policy", another_reference)
    found = reportgen.verify(STORED / "out_of_time.json", **REPORTS["out_of_time.json"])
    assert found.reproduced, str(found)
    assert re.search("(?s)would choose another.*against 'flag_none'.*the stored 'current'", str(found))


@pytest.mark.parametrize("name", REPORTS)
def test_figures_only_passes_and_prints_the_reports_own_gates(name, capsys):
    files = [f"--{role}={path}" for role, path in REPORTS[name].items()]
    assert run(["verify", str(STORED / name), *files, "--figures-only"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Reproduced: ") and "Verified" not in printed
    for gate in read_result(STORED / name)["gates"]:
        assert re.search(rf"{gate['name']}.*: {gate['estimate']['value']:.4g} \(", printed)


def test_figures_only_fails_on_an_edit_and_on_a_gate_that_turns_out_otherwise(tmp_path):
    def passes(name, **changes):
        edited(name, tmp_path, **changes)
        return reportgen.verify(tmp_path / "edited.json", **REPORTS[name], figures_only=True)

    assert not passes("approval.pdf", **{"effect.recall.low": lambda value: value + 0.01})
    # Intervals under weights are now made differently, and this edit agrees with itself.
    raised = dict.fromkeys(("gates.2.estimate.low", "gain.low"), lambda _: 0.02)
    found = passes("weighted.json", **raised, **{"gates.2.status": lambda _: "pass"})
    assert found.reproduced and "min_gain is “Pass” in the report" in found.differences[0]


def test_no_number_of_the_stored_pdf_can_be_altered_alone(monkeypatch):
    compared, compare = [], Comparison.of
    monkeypatch.setattr(Comparison, "of", lambda *given: compared.append(given) or compare(*given))
    assert reportgen.verify(STORED / "approval.pdf", **REPORTS["approval.pdf"], figures_only=True)
    stored, found, loaded = compared[0]

    def numbers(holder):
        for key, value in holder.items() if isinstance(holder, dict) else list(enumerate(holder))[::7]:
            if isinstance(value, dict | list):
                yield from numbers(value)
            elif type(value) in (int, float):
                yield holder, key, value

    places = list(numbers(stored))
    assert len(places) > 400
    for holder, key, value in places:
        holder[key] = 1.05 * value + 0.01
        assert compare(stored, found, loaded).faults, (key, holder)
        holder[key] = value
