"""One TOML file serves the memo, the approval report and the summary."""

import pytest

import reportgen
from reportgen import InputError
from reportgen.document.blocks import Commentary
from reportgen.sections.approval.document import EVIDENCE
from reportgen.sections.memo import document
from reportgen.sections.summary import document as summary
from reportgen.settings import Settings
from reportgen.settings.section_keys import SECTION_KEYS
from tests.weeks import weeks

TOML = """
data = "weeks.csv"
label = "fraud"
score = "p"
date = "day"
as_of = 2027-01-04
current_threshold = 0.05
sections = ["decision", "payoff", "summary", "history"]
payoff = {tp = -120, fp = -120, fn = -2400}
commentary = {payoff = "For the memo.", deciles = "For the approval.", history = "For the summary."}
"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    file = tmp_path_factory.mktemp("shared") / "report.toml"
    weeks(4).to_csv(file.with_name("weeks.csv"), index=False)
    file.write_text(TOML)
    makers = {"memo": reportgen.analyze, "approval": reportgen.approval, "summary": reportgen.summary}
    return {name: make(file) for name, make in makers.items()}


def keys(report):
    return [section.key for section in report.document.sections]


def test_the_known_keys_are_the_real_sections(reports):
    assert SECTION_KEYS == {  # noqa: SIM300
        "memo": tuple(document.SECTIONS),
        "approval": (*EVIDENCE, keys(reports["approval"])[-1]),
        "summary": tuple(summary.SECTIONS),
    }
    assert set(keys(reports["approval"])) <= set(SECTION_KEYS["approval"])


def test_each_document_takes_what_is_its_own(reports):
    for name, report in reports.items():
        blocks = [block for section in report.document.sections for block in section.blocks]
        assert [each for each in blocks if isinstance(each, Commentary)] == [Commentary(f"For the {name}.")]
    assert keys(reports["memo"]) == ["decision", "payoff"]
    assert keys(reports["summary"]) == ["summary", "history"]
    assert "calibration" in keys(reports["approval"])
    assert [report.notices[-1] for report in reports.values()] == [
        "A memo does not use 'commentary.deciles', 'commentary.history'.",
        "An approval report does not use 'sections', 'commentary.payoff', 'commentary.history'.",
        "A summary does not use 'commentary.payoff', 'commentary.deciles'.",
    ]


def test_the_memo_ignores_a_list_that_is_the_summarys():
    settings = Settings.read({"sections": ["history", "segments"]})
    assert (settings.for_document("memo").sections, settings.set_aside_by("memo")) == ((), ["sections"])


@pytest.mark.parametrize(("name", "value"), [("sections", "histroy"), ("commentary", {"histroy": "Words"})])
def test_a_misspelt_key_is_a_settings_error(name, value):
    with pytest.raises(InputError, match=f"Setting '{name}': There is no section 'histroy'.* mean 'history'"):
        Settings.read({name: value})
