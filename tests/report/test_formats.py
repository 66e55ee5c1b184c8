import pytest

import reportgen
from reportgen.report.formats import FORMATS, Format, output_help
from tests.scenarios import simulate


def test_one_entry_adds_a_format_to_the_documents_that_it_names(monkeypatch, tmp_path):
    headline = Format(lambda report: report.headline.encode(), documents=("memo",))
    monkeypatch.setitem(FORMATS, ".txt", headline)
    frame, columns = simulate(300, -1), {"label": "label", "score": "score"}
    memo = reportgen.analyze(frame, **columns)
    memo.save(tmp_path / "memo.TXT")
    assert (tmp_path / "memo.TXT").read_text("utf-8") == memo.headline
    assert "or .txt." in output_help("memo") and ".txt" not in output_help("approval")
    with pytest.raises(reportgen.InputError, match="the suffix picks the format"):
        reportgen.approval(frame, **columns).save(tmp_path / "approval.txt")
