"""Reports as Python objects: their tables, their pickles, and results that are loaded again."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import reportgen
from reportgen.document.blocks import Table, plain_text
from tests.weeks import AS_OF, SETTINGS, weeks

STORED = Path(__file__).parent / "stored"
GIVEN = SETTINGS | {"as_of": AS_OF, "segment": "region", "gates": {"min_auc": 0.6}, "report_date": AS_OF}
WRITERS = [reportgen.analyze, reportgen.approval, reportgen.summary]


@pytest.fixture(scope="module")
def frame():
    return weeks(4, 5000).assign(region=lambda f: f.index % 2)


@pytest.mark.parametrize("write", WRITERS)
def test_a_report_pickles_without_its_rows_before_and_after_rendering(write, frame):
    report = write(frame, **GIVEN)
    before = pickle.dumps(report)
    page = report.to_html()
    report.to_pdf()
    for content in (before, pickle.dumps(report), pickle.dumps(pickle.loads(before))):
        copy = pickle.loads(content)
        assert (copy.to_html(), copy.to_json()) == (page, report.to_json())
        # A few scores are printed, as the ends of bands. A column of them would show here.
        assert sum(score.tobytes() in content for score in frame.p.to_numpy()[:200]) < 5


@pytest.mark.parametrize(("write", "own"), list(zip(WRITERS, ["audits", "gates", "periods"], strict=True)))
def test_tables_hold_page_one_as_printed_and_load_gives_the_numbers_back(write, own, frame, tmp_path):
    report = write(frame, **GIVEN)
    tables = report.tables()
    printed = next(
        each for each in report.document.sections[0].blocks if isinstance(each, Table) and each.header
    )
    assert tables.pop("page_one").to_numpy().tolist() == [list(map(plain_text, row)) for row in printed.rows]
    assert {own, "segments"} <= set(tables)
    report.save(tmp_path / "result.json")
    stored = reportgen.load(tmp_path / "result.json")
    assert stored.to_dict() == report.to_dict() and stored.policy.rule == "threshold"
    assert all(frame.equals(tables[name]) for name, frame in stored.tables().items())


@pytest.mark.parametrize("name", ["memo.json", "approval.pdf"])
def test_a_result_of_the_first_release_loads_and_applies(name):
    stored = reportgen.load(STORED / name)
    assert stored.kind == Path(name).stem and stored.headline and not stored.tables()["policies"].empty
    queue, direct = (reportgen.apply(each, STORED / "scores.csv") for each in (stored, STORED / name))
    assert len(queue) and np.array_equal(queue.flagged, direct.flagged)
    assert pickle.loads(pickle.dumps(queue)).to_frame().equals(queue.to_frame())


def test_a_damaged_result_is_refused(tmp_path):
    (tmp_path / "memo.json").write_text('{"kind": "memo", "schema": 1}')
    with pytest.raises(reportgen.InputError, match="damaged"):
        reportgen.load(tmp_path / "memo.json")
