"""What holds for a deck and a Word file alike."""

import time
import zipfile
from dataclasses import fields, replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.document.blocks import Block, Commentary, Section, SignOff, Sliders
from reportgen.document.charts import Axis, Bars, Chart, Dots, Guide, Line, Mark, Marker, Panel, Shade
from reportgen.document.numbers import Numbers
from reportgen.errors import ReportWarning
from reportgen.render.writers.office.deck import to_pptx
from reportgen.render.writers.office.word import to_docx
from reportgen.settings import Settings
from tests.random_jobs import DOCUMENTS, random_job
from tests.render import samples
from tests.render.office import reading, templates

WRITERS = {"pptx": to_pptx, "docx": to_docx}
COUNT = Axis(samples.NUMBERS.count)


@pytest.fixture(params=WRITERS)
def suffix(request):
    return request.param


@pytest.fixture
def write(suffix):
    return lambda document, **settings: WRITERS[suffix](document, Settings.read(settings))


def charted(*marks, x=COUNT, y=COUNT):
    chart = Chart("chart", "Caption", "What it shows.", (Panel(x, y, marks),))
    return samples.document(Section("decision", None, (chart,)))


def values_of(content, name):
    return [each.get("val") for each in reading.elements(content, "charts/", name)]


def test_every_kind_of_block_and_mark_is_written(write):
    more = Section("more", "More", (Commentary("Ours."), SignOff(("Owner",), "Sign here.")))
    document = samples.document(*samples.memo().sections, more)
    blocks = [block for section in document.sections for block in section.blocks]
    panels = [panel for block in blocks if isinstance(block, Chart) for panel in block.panels]
    assert {*map(type, blocks), Sliders} == set(get_args(Block))
    assert {type(mark) for panel in panels for mark in panel.marks} == set(get_args(Mark))
    content = write(document)
    assert reading.missing_texts(document, content) == []
    assert len(reading.parts(content, ".xlsx")) == len(panels)
    assert not reading.parts(content, "media/")


def test_the_writers_know_every_field_of_a_mark():
    """A new field must be drawn in ``office/series.py`` before it is listed here."""
    known = {
        "x",
        "y",
        "label",
        "tone",
        "dash",
        "low",
        "high",
        "steps",
        "width",
        "base",
        "start",
        "end",
        "axis",
        "at",
        "in_row",
    }
    assert {field.name for mark in get_args(Mark) for field in fields(mark)} == known


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_a_real_document_loses_no_text(kind, suffix):
    for seed in range(3):
        try:
            report = random_job(seed).write(kind)
        except InputError:
            continue
        assert reading.missing_texts(report.document, getattr(report, f"to_{suffix}")()) == []


def test_a_chart_carries_its_data_band_labels_and_alt_text(write):
    line = Line([1, 2, 4], [10, None, 30], "Saving", low=[8, 9, 25], high=[12, 19, 36])
    dots = Dots([1, 3], [20, 22], "Seen", low=[19, 20], high=[23, 26])
    content = write(
        charted(line, dots, Marker(4, 30, "Best"), Shade(1, 2, "Too many"), Guide("y", 15, "Goal"))
    )
    (book,) = reading.workbooks(content)
    data = reading.columns(book)
    assert (data["Saving"], data["Saving: low"], data["Saving: high"]) == ([10, 30], [8, 9, 25], [12, 19, 36])
    assert (data["Seen: below"], data["Seen: above"], data["Best"]) == ([1, 2], [3, 4], [30])
    labels = {"".join(each.itertext()) for each in reading.elements(content, "charts/", "dLbl")}
    assert {"Saving", "Seen", "Best", "Too many", "Goal"} <= labels
    assert b'descr="What it shows."' in b"".join(reading.parts(content).values())
    for reference in reading.elements(content, "charts/", "numRef"):
        sheet, cells = reference.findtext("{*}f").split("!")
        stored = [cell.value for (cell,) in book[sheet][cells] if cell.value is not None]
        assert [float(each.text) for each in reference.iter("{*}v")] == pytest.approx(stored)


def test_bars_are_a_column_chart_and_a_bridge_stands_on_unseen_bars(write):
    names = Axis(lambda at: "ABC"[round(at)], ticks=range(3))
    bars = Bars([0, 1, 2], [50, -20, -30], 0.7, "Step", base=[0, 50, -20])
    content = write(charted(bars, Line((0.35, 0.65), (50, 50), "Level"), x=names))
    assert values_of(content, "grouping")[0] == "stacked"
    assert reading.columns(reading.workbooks(content)[0]) == {
        "Category": ["A", "B", "C"],
        "Step: start": [0, 0, -20],
        "Step: below zero": [0, -20, -10],
        "Step": [50, 50, 0],
        "Level": [50, 50],
    }


def test_the_workbook_names_each_period(write):
    weeks = Axis(lambda at: f"Week {round(at) + 1}", ticks=(0, 2))
    (book,) = reading.workbooks(write(charted(Line(range(3), [5, 6, 7]), x=weeks)))
    assert reading.columns(book)["Name"] == ["Week 1", "Week 2", "Week 3"]


@pytest.mark.parametrize(
    ("wording", "top", "code"),
    [
        (samples.NUMBERS.short_money, 5000, '"$"#,##0'),
        (samples.NUMBERS.short_money, 2.2e6, '"$"#,##0.0,,"m"'),
        (samples.NUMBERS.exact_percent, 1, "#,##0%"),
        # Office would word these by the reader's locale, so each is written out.
        (Numbers("de_DE", "EUR").short_money, 5000, "General"),
    ],
)
def test_an_axis_reads_as_it_does_in_the_pdf(write, wording, top, code):
    content = write(charted(Line([0, 1], [0, top]), y=Axis(wording, low=0, high=top)))
    assert reading.elements(content, "charts/", "numFmt")[1].get("formatCode").split(";")[0] == code
    assert (wording(top) in [each.text for each in reading.elements(content, "charts/", "t")]) == (
        code == "General"
    )


@pytest.mark.parametrize("text", ["=1+1", "https://example.com", '<a:t>&"{x}%d', "a\x00b\x0bc"])
def test_the_words_of_users_stay_text(write, text):
    content = write(samples.everywhere(text))
    shown = text.replace("\x00", " ").replace("\x0b", " ")
    assert shown in reading.paragraphs(content)
    cells = [cell for book in reading.workbooks(content) for sheet in book for row in sheet for cell in row]
    assert shown in [cell.value for cell in cells]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert b'TargetMode="External"' not in b"".join(reading.parts(content, ".rels").values())


def test_commentary_keeps_its_emphasis_lists_links_and_tables(write):
    words = "*Mind* [this](https://example.com), [that](/etc/x) <b>\n\n3. three\n\n| A |\n|--|\n| cell |"
    content = write(samples.document(Section("decision", None, (Commentary(words),))))
    held = reading.paragraphs(content)
    assert {"Mind this, [that](/etc/x) <b>", "cell"} <= set(held)
    assert any(each.endswith("three") for each in held)
    links = b"".join(reading.parts(content, ".rels").values())
    assert links.count(b"External") == links.count(b"https://example.com") == 1


def test_the_bytes_do_not_depend_on_the_time(write, monkeypatch):
    first = write(samples.document())
    later = time.time() + 90_000
    monkeypatch.setattr(time, "time", lambda: later)
    assert write(samples.document()) == first
    dates = [reading.parts(each, "core.xml") for each in (first, *reading.parts(first, ".xlsx").values())]
    assert all(part.count(b"2027-01-04T00:00:00Z") == 2 for each in dates for part in each.values())


def test_no_row_of_the_data_is_in_the_file(tmp_path, suffix):
    random = np.random.default_rng(0)
    score, amount = random.random(4000), random.uniform(100, 900, 4000).round(3)
    frame = pd.DataFrame(
        {"y": random.random(4000) < score / 3, "p": score, "amount": amount, "who": "Customer 7"}
    )
    report = reportgen.analyze(frame, label="y", score="p", payoff="fp=-50,fn=-amount", one_page=True)
    report.save(path := tmp_path / f"memo.{suffix}")
    content = path.read_bytes()
    cells = [
        cell for book in reading.workbooks(content) for sheet in book for row in sheet.values for cell in row
    ]
    numbers = np.round([abs(each) for each in cells if isinstance(each, float)], 9)
    assert len(numbers) > 100
    assert not np.isin(amount, numbers).any()
    assert np.isin(score.round(9), numbers).mean() < 0.05
    assert b"Customer 7" not in b"".join(reading.parts(content).values())


def test_the_brand_applies_without_a_template(write, logo):
    brand = {"accent": "#7a1f5c", "logo": str(logo), "organisation": "Acme", "confidentiality": "Internal"}
    content = write(samples.document(), brand=brand)
    assert "7A1F5C" in [each[0].get("val") for each in reading.elements(content, "theme/", "accent1")]
    assert len(reading.parts(content, "media/")) == 1
    assert all(
        word in " ".join(reading.paragraphs(content)) for word in ("Acme", "simulated data · Internal")
    )


@pytest.mark.parametrize("endings", [("pptx", "docx"), ("potx", "dotx")])
def test_a_template_gives_its_theme_and_none_of_its_pages(write, tmp_path, endings):
    given = [
        templates.narrow_deck(tmp_path / f"a.{endings[0]}"),
        templates.letter(tmp_path / f"a.{endings[1]}"),
    ]
    content = write(samples.document(), office_template=list(map(str, given)), brand={"accent": "#008000"})
    whole = b"".join(reading.parts(content).values())
    assert b"7A1F5C" in whole
    assert not any(each in whole for each in (b"008000", templates.SAMPLE.encode(), b"template.main"))
    assert "accent1" in values_of(content, "schemeClr")


def test_a_template_for_the_other_program_is_named_in_a_warning(write, suffix):
    with pytest.warns(ReportWarning, match=f"names no .{suffix}"):
        write(samples.document(), office_template="a.dotx" if suffix == "pptx" else "a.potx")


def test_a_template_that_cannot_be_used_gets_a_message(write, suffix, tmp_path):
    path = tmp_path / f"a.{suffix}"

    def refused(message):
        with pytest.raises(InputError, match=f"office_template.*{message}"):
            write(samples.document(), office_template=str(path))

    refused("cannot be read")
    path.write_text("Not a zip")
    refused("Save it again")
    zipfile.ZipFile(path, "w").close()
    refused("Save it again")
    (templates.letter if suffix == "pptx" else templates.deck)(path)
    refused("Save it again")


@pytest.mark.parametrize(("given", "message"), [("a.ppt", "Save it as"), (["a.pptx", "b.POTX"], "Keep one")])
def test_the_setting_takes_one_file_for_each_program(given, message):
    with pytest.raises(InputError, match=message):
        Settings.read({"office_template": given})


def test_an_output_does_not_replace_the_template(tmp_path):
    path = templates.deck(tmp_path / "ours.pptx")
    report = reportgen.analyze(label=[0, 1] * 20, score=np.linspace(0, 1, 40), office_template=path)
    with pytest.raises(InputError):
        report.save(path)
    assert reading.slides(path.read_bytes())[0].shapes.title.text == templates.SAMPLE


def test_a_chart_with_nothing_to_draw_is_written(write):
    document = charted(Line([], []), Line([0, 1], [None, None], "Gone"), x=replace(COUNT, log=True))
    assert len(reading.workbooks(write(document))) == 1
