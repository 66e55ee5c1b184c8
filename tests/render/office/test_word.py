import docx
import pytest
from docx.shared import Inches

from reportgen import InputError
from reportgen.render.writers.office.word import to_docx
from reportgen.settings import Settings
from tests.render import samples
from tests.render.office import reading, templates


def written(**settings):
    return to_docx(samples.memo(), Settings.read(settings))


def styled(content, name):
    return [each.text for each in reading.word(content).paragraphs if each.style.name == name]


def fields(content, part):
    return [each.values()[0].split() for each in reading.elements(content, part, "fldSimple")]


def test_it_has_real_headings_captions_header_rows_and_page_numbers():
    content = written(paper="A4")
    assert styled(content, "Title") == [samples.memo().headline]
    assert "Most of the saving comes early" in styled(content, "Heading 1")
    assert styled(content, "Heading 2") == ["Data"]
    assert len(styled(content, "List Bullet")) == 3
    assert len(styled(content, "Caption")) == 6
    assert [each[:2] for each in fields(content, "document")] == [["SEQ", "Figure"], ["SEQ", "Table"]] * 3
    assert len(reading.elements(content, "document", "tblHeader")) == 3
    assert fields(content, "footer") == [["PAGE"]]
    assert round(reading.word(content).sections[0].page_width.mm) == 210


def test_a_template_keeps_its_letterhead_and_styles_and_gains_those_it_lacks(tmp_path):
    content = written(office_template=str(templates.letter(tmp_path / "a.dotx")))
    file = reading.word(content)
    assert file.sections[0].header.paragraphs[0].text == "Letterhead"
    assert file.styles["Heading 1"].font.size.pt == 15
    assert len(styled(content, "Caption")) == 6


def test_a_template_in_another_language_with_comments_and_two_sections(tmp_path):
    file = docx.Document()
    file.styles["Heading 1"].style_id = "berschrift1"
    file.add_comment(file.add_paragraph("Words").runs, "A private remark")
    file.sections[0].header.paragraphs[0].text = "Letterhead"
    file.add_section().different_first_page_header_footer = True
    file.save(path := tmp_path / "a.docx")
    content = written(office_template=str(path))
    assert "Data and method" in styled(content, "Heading 1")
    assert reading.word(content).sections[0].header.paragraphs[0].text == "Letterhead"
    assert fields(content, "footer") == [["PAGE"]] * 2
    assert b"private remark" not in b"".join(reading.parts(content).values())


def test_a_template_with_a_narrow_page_is_told_what_it_needs(tmp_path):
    file = docx.Document()
    file.sections[0].page_width = Inches(5)
    file.save(path := tmp_path / "a.docx")
    with pytest.raises(InputError, match="one column, 11 cm wide"):
        written(office_template=str(path))
