"""Every example's deck and Word file, before a schema validator and LibreOffice."""

import re
import runpy
import shutil
import subprocess
from itertools import combinations
from pathlib import Path

import pytest
from lxml import etree

import reportgen
from reportgen.document.blocks import KeyFigures
from reportgen.report.base import BaseReport
from reportgen.report.formats import FORMATS
from tests.render.office import reading, templates
from tests.test_no_document_misleads import MONEY_OR_SHARE, cases_per_figure, leaves, read

pytestmark = pytest.mark.external
EXAMPLES = Path(__file__).parents[3] / "examples"
SUFFIXES = (".pptx", ".docx")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """What each example saves, by name. Only the JSON is written, which a later step may read."""
    folder = shutil.copytree(
        EXAMPLES, tmp_path_factory.mktemp("all") / "examples", ignore=shutil.ignore_patterns("output")
    )
    found = {}

    def save(report, *paths, **_):
        found[paths[0].stem] = report
        paths[0].with_suffix(".json").write_text(report.to_json(), encoding="utf-8")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BaseReport, "save", save)
        patch.setattr(reportgen, "verify", lambda *_, **__: None)
        for script in sorted(folder.glob("*/make.py")):
            runpy.run_path(str(script), run_name="__main__")
    assert {report.kind for report in found.values()} == {"memo", "approval", "summary"}
    return found


@pytest.fixture(scope="module")
def files(reports, tmp_path_factory):
    """The report of each file. One example of each kind is also written with a template: 4:3, or dark."""
    folder, written = tmp_path_factory.mktemp("office"), {}

    def write(name, report):
        for suffix in SUFFIXES:
            path = folder / f"{name}-{suffix[1:]}{suffix}"
            path.write_bytes(FORMATS[suffix].content(report))
            written[path] = report

    for name, report in reports.items():
        write(name, report)
    narrow = templates.narrow_deck(folder / "a.potx"), templates.letter(folder / "a.dotx")
    dark = templates.dark_deck(folder / "b.potx"), templates.letter(folder / "b.dotx", dark=True)
    for name, look in (("fraud-audits", narrow), ("weekly-drift", dark), ("credit-approval", narrow)):
        report = reports[name]
        report.settings = report.settings.model_copy(update={"office_template": tuple(map(str, look))})
        write(f"{name}-templated", report)
    return written


def test_each_file_is_valid(files):
    from openxml_audit import OpenXmlValidator

    validator = OpenXmlValidator()
    assert [(path.name, str(error)) for path in files for error in validator.validate(path).errors] == []


def test_each_file_has_the_documents_figures_and_no_others(files):
    for path, report in files.items():
        content = path.read_bytes()
        assert reading.missing_texts(report.document, content) == [], path.name
        held = set(MONEY_OR_SHARE.findall(" ".join(reading.paragraphs(content))))
        assert held <= set(MONEY_OR_SHARE.findall(" ".join(reading.texts(report.document)))), path.name


def test_the_headline_and_the_large_figures_equal_the_jsons(files):
    for path, report in files.items():
        result, held = report.to_dict(), reading.paragraphs(path.read_bytes())
        assert report.kind == "summary" or result["headline"] in held
        numbers = [abs(value) for _, value in leaves(result) if type(value) in (int, float)]
        known = [each * cases for cases in cases_per_figure(report) for each in numbers]
        blocks = (block for block in report.document.sections[0].blocks if isinstance(block, KeyFigures))
        for text in (figure.value for block in blocks for figure in block.figures):
            size, step = read(re.sub("[€£]", "$", text))
            assert text in held
            assert any(abs(size - each) <= step * 0.500001 for each in known), (path.name, text)


def test_libreoffice_renders_each_with_no_word_off_the_page_or_on_another(files, program, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [program("soffice"), profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, *files]
    subprocess.run(convert, check=True, capture_output=True, timeout=900)
    faults = []
    for path in files:
        listing = [program("pdftotext"), "-bbox", tmp_path / f"{path.stem}.pdf", "-"]
        pages = list(etree.fromstring(subprocess.check_output(listing)).iter("{*}page"))
        assert path.suffix == ".docx" or len(pages) == len(reading.slides(path.read_bytes()))
        faults += [
            (path.name, number, *fault) for number, page in enumerate(pages, 1) for fault in misplaced(page)
        ]
        # LibreOffice drops a series that it cannot read, and the label with it.
        shown = "".join(word.text for page in pages for word in page)
        labels = {"".join(each.itertext()) for each in reading.elements(path.read_bytes(), "charts/", "dLbl")}
        faults += [
            (path.name, label) for label in labels if not all(word in shown for word in label.split()[:1])
        ]
    assert faults == []


def misplaced(page):
    words = [
        (each.text, *(float(each.get(key)) for key in ("xMin", "yMin", "xMax", "yMax"))) for each in page
    ]
    for text, left, top, right, bottom in words:
        if min(left, top) < 0 or right > float(page.get("width")) or bottom > float(page.get("height")):
            yield (text,)
    for one, other in combinations(words, 2):
        across = min(one[3], other[3]) - max(one[1], other[1])
        down = min(one[4], other[4]) - max(one[2], other[2])
        # A word's box is taller than its letters.
        if across > 1 and down > 0.3 * min(one[4] - one[2], other[4] - other[2]):
            yield one[0], other[0]
