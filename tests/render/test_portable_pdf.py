"""The PDF on a machine without Pango."""

import io
import sys

import pytest
from pypdf import PdfReader

from reportgen.document.blocks import Paragraph, Section
from reportgen.errors import InputError
from reportgen.render.writers.pdf import to_pdf
from reportgen.settings import Settings
from tests.render.samples import LEAD, curve_grid, document, memo

OPENING = Section("decision", None, (LEAD,))


@pytest.fixture
def no_pango(monkeypatch):
    class Failing:
        def find_spec(self, name, *_):
            if name == "weasyprint":
                raise OSError("cannot load library 'libpango-1.0-0'")

    def remove():
        monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
        monkeypatch.setattr(sys, "meta_path", [Failing(), *sys.meta_path])

    return remove


def pages(content, **settings):
    return PdfReader(io.BytesIO(to_pdf(content, Settings.read(settings)))).pages


def letters(page):
    return sorted("".join(page.extract_text().split()))


def test_page_one_has_the_same_text_as_weasyprint_s_and_the_engine_is_named(no_pango, logo):
    usual = pages(memo(), brand={"logo": logo})
    no_pango()
    pdf = to_pdf(memo(), Settings.read({"brand": {"logo": logo}}))
    portable = PdfReader(io.BytesIO(pdf))
    assert "PlutoBook" in portable.metadata.creator
    assert letters(portable.pages[0]) == letters(usual[0]) and portable.pages[0].images
    assert pdf == to_pdf(memo(), Settings.read({"brand": {"logo": logo}}))


@pytest.mark.parametrize("first", [Paragraph("Words follow. " * 40), curve_grid()], ids=["text", "chart"])
def test_no_heading_is_left_at_the_foot_of_a_page(no_pango, first):
    no_pango()
    for lines in range(22, 36):
        filler = Section("data", "Filler", (Paragraph("A line."),) * lines)
        for page in pages(document(OPENING, filler, Section("capacity", "The heading", (first,)))):
            after = page.extract_text().partition("The heading")
            assert not after[1] or len(after[2]) > 150


@pytest.mark.parametrize("markup", ['<img src="{}" alt="x">', '<link rel="stylesheet" href="{}">'])
def test_nothing_is_fetched(no_pango, tmp_path, logo, markup):
    no_pango()
    (tmp_path / "header.html").write_text(markup.format(logo.as_uri()))
    with pytest.raises(InputError, match="loads no file"):
        pages(document(OPENING), templates=tmp_path)


def test_with_neither_engine_the_reason_and_both_ways_are_given(no_pango, monkeypatch):
    no_pango()
    monkeypatch.setitem(sys.modules, "plutoprint", None)
    with pytest.raises(InputError, match=r"(?s)libpango-1.0-0'.*conda-forge pango.*pip install plutoprint"):
        pages(document(OPENING))
