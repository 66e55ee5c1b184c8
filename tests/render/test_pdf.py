import io
import re
import subprocess
import sys
from dataclasses import replace
from itertools import count

import pytest
from pypdf import PdfReader

from reportgen.document.blocks import Commentary, Heading, Paragraph, Section, Table
from reportgen.errors import InputError, ReportWarning
from reportgen.render.fonts import typeface
from reportgen.render.pagination.ruler import Ruler
from reportgen.render.pango import load_weasyprint
from reportgen.render.templating import copy_originals
from reportgen.render.theme import TEXT_WIDTH
from reportgen.render.writers.html import fill_page
from reportgen.render.writers.pdf import to_pdf
from reportgen.report.verify.content import PageContent
from reportgen.settings import Settings
from tests.render.samples import AWKWARD, LEAD, curve_grid, document, everywhere, memo, opening, options

SHORT = Section("decision", None, (LEAD,))


def boxes(content):
    """For each page: the top and the bottom of each section and block in points, by an id such as "h2-7"."""
    page, numbers = fill_page(content, Settings.read({"paper": "A4"}), "pdf"), count()
    page = re.sub(r"<(h2|h3|p|table|figure)\b", lambda tag: f'{tag[0]} id="{tag[1]}-{next(numbers)}"', page)
    return [
        {name: (0.75 * box[1], 0.75 * box[3]) for name, box in sheet.anchors.items()}
        for sheet in load_weasyprint().HTML(string=page).render().pages
    ]


def test_a_memo_has_bookmarks_numbers_metadata_and_described_vector_charts(printed):
    pdf = printed(memo(), brand={"confidentiality": 'For the "board"'})
    for number, page in enumerate(pdf.pages, 1):
        assert f"Page {number} of {len(pdf.pages)}" in page.extract_text()
        assert 'For the "board"' in page.extract_text() and not page.images
    assert "Recommended: $293k" in pdf.pages[0].extract_text()
    assert [entry.title for entry in pdf.outline if not isinstance(entry, list)][1:] == [
        section.heading for section in memo().sections[1:]
    ]
    assert pdf.metadata.author == "Risk analytics" and pdf.metadata.title.startswith(
        "Claims fraud model: Lower"
    )
    assert pdf.root_object["/Lang"] == "en"
    objects = (pdf.get_object(number) for number in range(1, pdf.trailer["/Size"]))
    assert "Six curves." in [each.get("/Alt") for each in objects if isinstance(each, dict)]


@pytest.mark.parametrize(
    ("settings", "width"),
    [({}, 612), ({"locale": "en_GB"}, 595), ({"locale": "fr_CA"}, 612), ({"paper": "a4"}, 595)],
)
def test_paper(printed, settings, width):
    assert round(printed(document(SHORT), **settings).pages[0].mediabox.width) == width


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_crowded_page_one_is_one_page(printed, logo, paper):
    crowded = document(
        opening(crowded=True), headline="Lower the threshold " * 15, subtitle="Long name " * 55
    )
    assert len(printed(crowded, paper=paper, brand={"logo": logo}).pages) == 1


def test_page_one_is_tightened_when_a_stylesheet_makes_it_spill(printed, tmp_path):
    (tmp_path / "custom.css").write_text("header { padding-bottom: 70pt }")
    assert len(printed(document(), templates=tmp_path).pages) == 1


def test_too_much_for_one_page_runs_on_unless_one_page_was_asked_for(printed):
    long = document(replace(SHORT, blocks=(Commentary("Words.\n\n" * 70),)))
    assert sum(page.extract_text().count("Words.") for page in printed(long).pages) == 70
    with pytest.raises(InputError, match="Shorten"):
        printed(long, one_page=True)


def test_the_ruler_agrees_with_the_stylesheet(theme):
    wordy = Table(
        "wordy", ("Gate", "Why", "Value"), (("Recall", "Because it matters. " * 9, "0.5"),), None, 2, "Note"
    )
    blocks = (*opening(crowded=True).blocks[:3], Heading("Heading"), options(), wordy, opening().blocks[-1])
    sections = [Section(str(at), None, (block,)) for at, block in enumerate(blocks)]
    found = {
        name: bottom - top
        for page in boxes(document(SHORT, *sections))
        for name, (top, bottom) in page.items()
    }
    for section in sections:
        pieces = [piece for piece in Ruler(theme.typeface).pieces(section.blocks[0]) if piece.height]
        height = (
            sum(piece.height + piece.above + piece.below for piece in pieces)
            - pieces[0].above
            - pieces[-1].below
        )
        assert height == pytest.approx(found[f"section-{section.key}"], abs=2), section.blocks[0]


@pytest.mark.parametrize("paragraphs", [2, 6, 10])
def test_pages_are_full_with_no_stranded_heading_or_split_table(theme, paragraphs):
    grid = replace(curve_grid(), panels=curve_grid().panels[:1])
    first = Section("a", "First", (LEAD,) * paragraphs + (options("a"), Heading("Chart"), grid))
    second = Section(
        "b", "Second", (LEAD, replace(grid), Heading("Table"), options("b"), LEAD, replace(grid))
    )
    pages = boxes(document(SHORT, first, second))[1:]
    blocks = [
        sorted((box, name) for name, box in page.items() if re.fullmatch(r"\w+-\d+", name)) for page in pages
    ]
    assert sum(name.startswith("table") for page in blocks for _, name in page) == 2
    for ((top, _), _), *_, ((_, bottom), last) in blocks[:-1]:
        assert not last.startswith("h") and bottom - top > 0.75 * theme.text_height


def test_a_wide_table_stays_within_the_margins_and_breaks_no_number(printed):
    wide = Table("wide", ("Name", *["Heading"] * 10), (("x" * 200, *["$1,234,567"] * 10),))
    (page,) = printed(document(replace(SHORT, blocks=(wide,)))).pages
    assert page.extract_text().count("$1,234,567") == 10
    right = max(each.core[2] for each in PageContent(page, 1, {}, bundled=False).glyphs)
    assert right <= (page.mediabox.width + TEXT_WIDTH) / 2 + 1


def test_text_comes_out_as_typed(printed):
    text = "\n".join(page.extract_text() for page in printed(everywhere(AWKWARD)).pages)
    assert all(text.count(line) >= 14 for line in AWKWARD.splitlines())


def test_joined_scripts_are_not_set_letter_by_letter():
    page = fill_page(everywhere("قاهرة"), Settings.read({}), "pdf")
    assert "قاهرة</span>" in page and "قاهرة</text>" not in page


def test_the_same_bytes_from_another_process():
    code = (
        "import sys; from tests.render.samples import document; from reportgen.settings import Settings\n"
        "from reportgen.render.writers.pdf import to_pdf\n"
        "pdf = to_pdf(document(), Settings.read({}), attachments={'a.json': b'1'}, archival=True)\n"
        "sys.stdout.buffer.write(pdf)"
    )
    here = to_pdf(document(), Settings.read({}), attachments={"a.json": b"1"}, archival=True)
    assert subprocess.check_output([sys.executable, "-c", code]) == here
    assert PdfReader(io.BytesIO(here)).attachments == {"a.json": [b"1"]}


@pytest.mark.parametrize("markup", ['<img src="{}" alt="x">', '<link rel="attachment" href="{}">'])
def test_a_template_cannot_embed_a_file(printed, tmp_path, logo, markup):
    (tmp_path / "header.html").write_text(markup.format(logo.as_uri()))
    with pytest.raises(InputError, match="loads no file"):
        printed(document(SHORT), templates=tmp_path)


def test_an_archival_pdf_needs_every_glyph(monkeypatch):
    monkeypatch.setattr(typeface, "installed_with", lambda *_: None)
    with pytest.raises(InputError, match="Noto Sans Thai"):
        to_pdf(
            document(replace(SHORT, blocks=(Paragraph("ก"),))),
            Settings.read({"locale": "en_NZ"}),
            archival=True,
        )


@pytest.mark.external
def test_verapdf_passes_it(program, theme, tmp_path, logo):
    words = "Ελλάδα" if theme.typeface.missing("東京") else "東京"
    content = replace(memo(), sections=(*memo().sections, *everywhere(words).sections[1:]))
    settings = Settings.read({"brand": {"logo": logo, "confidentiality": words}})
    (tmp_path / "a.pdf").write_bytes(to_pdf(content, settings, attachments={"a.json": b"1"}, archival=True))
    command = [program("verapdf"), "--format", "text", "--verbose", "--flavour", "3a", tmp_path / "a.pdf"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith("PASS")


def test_a_rule_that_is_ignored_is_named_by_file_and_line(tmp_path):
    copy_originals(tmp_path)
    (tmp_path / "custom.css").write_text(
        "{% if true %}\nh1 { color: teal }\n{% endif %}\nh2 { colour: {{ theme.ink }} }\nh2 >> p { top: 0 }"
    )
    with pytest.warns(ReportWarning) as caught:
        to_pdf(document(SHORT), Settings.read({"templates": tmp_path}))
    rule, selector = (str(each.message) for each in caught)
    assert "custom.css, line 4: Ignored `colour" in rule and "line 5: Ignored `h2 >> p`" in selector


def test_only_the_ignored_part_of_a_nested_rule_is_named(tmp_path):
    (tmp_path / "custom.css").write_text("@media print {\n  h2 {\n    top: 0;\n    color: 3pt;\n  }\n}")
    with pytest.warns(ReportWarning, match="line 4: Ignored `color: 3pt`") as caught:
        to_pdf(document(SHORT), Settings.read({"templates": tmp_path}))
    assert len(caught) == 1


@pytest.mark.parametrize("lines", [42, 44, 46, 48])
def test_a_heading_and_its_words_stay_with_their_table(lines):
    filler = Section("filler", "Filler", (Paragraph("A line.\n" * lines),))
    led = Section("led", "Heading", (Paragraph("One."), Paragraph("Two."), options()))
    long = Section("long", "More", (Paragraph("A line.\n" * 25),))
    pages = boxes(document(SHORT, filler, led, long))
    assert sum("section-led" in page for page in pages) == 1


def test_a_few_lines_do_not_get_a_last_page_to_themselves():
    full = Section("full", "Full", (Paragraph("A line.\n" * 47),))
    assert len(boxes(document(SHORT, full, Section("end", "End", (Paragraph("One.\nTwo.\nThree."),))))) == 2


def test_no_line_ends_between_a_minus_sign_and_its_amount():
    lines = tuple(Paragraph("i" * count + " lost −$21,700" * 12) for count in range(1, 20))
    content = document(Section("decision", None, lines))
    text = "".join(each.extract_text() for each in PdfReader(io.BytesIO(to_pdf(content, Settings()))).pages)
    assert text.count("−") == 19 * 12 and not re.search(r"−\s*\n", text)
