from itertools import combinations

import pytest

from reportgen import InputError
from reportgen.document.blocks import Commentary, Paragraph, Section, Table
from reportgen.render.writers.office.deck import to_pptx
from reportgen.settings import Settings
from tests.render import samples
from tests.render.office import reading, templates


def deck(document, template=None):
    return to_pptx(document, Settings.read({"office_template": str(template)} if template else {}))


def words(slide):
    return " ".join(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame)


def test_the_decision_comes_first_then_a_finding_a_slide_and_then_the_detail():
    slides = reading.slides(deck(samples.memo()))
    assert [slide.shapes.title.text for slide in slides] == [
        "Lower the threshold from 0.5 to 0.2 to save about $200,000 a month",
        "The saving grows as the threshold falls, until the team is full",
        "The options, for a month of 4,000 claims",
        "What this rests on",
        "Most of the saving comes early",
        "The top tenth holds half the fraud",
        "In detail: Most of the saving comes early",
        "In detail: The top tenth holds half the fraud",
        "Data and method: Data",
    ]
    assert "$198k" in words(slides[0])
    assert "puts the rest to work." in words(slides[4])
    assert "More staff would pay" not in words(slides[4])
    assert "More staff would pay" in slides[4].notes_slide.notes_text_frame.text
    assert all("simulated data" in words(slide) for slide in slides)


def test_warnings_commentary_and_a_tables_introduction_are_never_left_to_the_notes():
    blocks = (samples.LEAD, Paragraph("Few cases.", "warning"), samples.saving_chart(), Commentary("Ours."))
    blocks += (Paragraph("Against last year:"), samples.options())
    *_, finding, detail = reading.slides(deck(samples.document(samples.opening(), Section("x", "X", blocks))))
    assert "Few cases." in words(finding)
    assert "Ours." in words(finding)
    assert "Against last year:" in words(detail)


def test_a_long_table_continues_under_its_header():
    table = Table("long", ("Name", "Count"), tuple((f"row {at}", "1") for at in range(50)), highlight=30)
    slides = reading.slides(
        deck(samples.document(Section("decision", None, ()), Section("x", "X", (table,))))
    )[1:]
    tables = [shape.table for slide in slides for shape in slide.shapes if shape.has_table]
    cells = [[row.cells[0] for row in each.rows] for each in tables]
    assert slides[1].shapes.title.text == "X (continued)"
    assert {each[0].text for each in cells} == {"Name"}
    body = [cell for each in cells for cell in each[1:]]
    assert [cell.text for cell in body] == [name for name, _ in table.rows]
    assert [cell.text for cell in body if cell.text_frame.paragraphs[0].runs[0].font.bold] == ["row 30"]


@pytest.mark.parametrize("make", [None, templates.narrow_deck, templates.dark_deck])
def test_shapes_stay_on_the_slide_and_off_each_other(make, tmp_path):
    long = Section("x", "A long finding " * 12, (Commentary("Many words. " * 600), samples.options(extra=30)))
    content = deck(samples.document(samples.opening(crowded=True), long), make and make(tmp_path / "a.potx"))
    (size,) = reading.elements(content, "ppt/presentation.xml", "sldSz")
    for slide in reading.slides(content):
        boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes]
        assert all(
            min(box) >= 0 and box[2] <= int(size.get("cx")) and box[3] <= int(size.get("cy")) for box in boxes
        )
        for one, other in combinations(boxes, 2):
            assert (
                min(one[2], other[2]) - max(one[0], other[0]) < 9
                or min(one[3], other[3]) - max(one[1], other[1]) < 9
            )
        assert all(shape.text_frame.text for shape in slide.placeholders)


def test_on_a_dark_template_a_dark_accent_is_lightened(tmp_path):
    content = deck(samples.document(), templates.dark_deck(tmp_path / "dark.pptx"))
    named = {each.get("val") for each in reading.elements(content, "charts/", "schemeClr")}
    assert named == {"accent1", "tx1"}
    assert {slide.slide_layout.name for slide in reading.slides(content)} == {
        "Title and Content",
        "Title Only",
    }


def test_a_template_without_a_footer_still_says_that_the_data_is_simulated(tmp_path):
    bare = templates.deck(tmp_path / "a.pptx", ("slideLayout", 'type="ftr"', 'type="dt"'))
    assert all("simulated data" in words(slide) for slide in reading.slides(deck(samples.document(), bare)))


def test_a_template_without_a_content_layout_is_told_what_to_add(tmp_path):
    bare = templates.deck(tmp_path / "a.pptx", ("slideLayout", 'type="title"/>', 'type="ctrTitle"/>'))
    with pytest.raises(InputError, match="no layout with a title and a content placeholder"):
        deck(samples.document(), bare)
