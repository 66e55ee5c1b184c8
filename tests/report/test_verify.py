"""Reports that are filed, signed, moved and edited, as ``verify`` meets them."""

import json
import re
import shutil

import pytest
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import FreeText, Rectangle
from pypdf.generic import ContentStream, RectangleObject

import reportgen
from reportgen import InputError
from reportgen.cli.app import run
from reportgen.errors import ReportWarning
from reportgen.sections.approval.findings import Finding
from tests.scenarios import simulate

SETTINGS = {"label": "label", "score": "score", "threshold": 0.2, "gates": "min_auc=0.7,min_recall=99%"}
STAMP = FreeText(text="Approved", rect=(100, 70, 200, 90))
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 30"><text x="5" y="20">Acme</text></svg>'


@pytest.fixture(scope="module")
def filed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filed")
    simulate(600, -1).to_csv(folder / "scores.csv", index=False)
    words = {"owner": "Відділ ії", "sign_off": ["Validator"]}
    report = reportgen.approval(folder / "scores.csv", **SETTINGS, probability=False, approval=words)
    report.save(folder / "approval.pdf", folder / "approval.json")
    return folder


def after(edit, filed, tmp_path):
    pdf = PdfWriter(clone_from=filed / "approval.pdf")
    edit(pdf)
    pdf.write(tmp_path / "edited.pdf")
    return reportgen.verify(tmp_path / "edited.pdf", filed / "scores.csv")


def redraw(pdf, change, page=0):
    content = ContentStream(None, pdf)
    before = pdf.pages[page].get_contents().get_data().decode("latin-1")
    assert change(before) != before
    content.set_data(change(before).encode("latin-1"))
    pdf.pages[page].replace_contents(content)


def embedded(pdf, name, change):
    file = next(each for each in pdf.attachment_list if each.name == name).pdf_object["/EF"]["/F"]
    stored = json.loads(file.get_data())
    change(stored)
    file.set_data((json.dumps(stored, ensure_ascii=False, indent=1) + "\n").encode())


def font(pdf, cut):
    fonts = (each.get_object() for each in pdf.pages[0]["/Resources"]["/Font"].values())
    return next(each for each in fonts if each["/BaseFont"].endswith(cut))


def shown(pdf, word, cut="Bold"):
    """A pattern for the operand that prints a word, and that word's glyphs."""
    claims = re.findall(r"<(\w{4})> <(\w{4})>", font(pdf, cut)["/ToUnicode"].get_data().decode())
    codes = [next(code for code, text in claims if int(text, 16) == ord(each)) for each in word]
    return r"\[<" + r"(?:>-?\d+<)?".join(codes) + r">-?\d*\]", f"[<{''.join(codes)}>]"


def fail_becomes_pass(pdf):
    redraw(pdf, lambda text: re.sub(shown(pdf, "Fail")[0], shown(pdf, "Pass")[1], text))


def and_the_results_agree(pdf):
    fail_becomes_pass(pdf)
    embedded(pdf, "results.json", lambda stored: stored["gates"][1].update(status="pass"))


def results_change_places(pdf):
    def swap(text):
        places = [
            re.search(r"([\d.]+) Tm\s+\S+ \S+ Tf\s+" + shown(pdf, word)[0], text) for word in ("Pass", "Fail")
        ]
        one, two = (each.span(1) for each in places)
        return text[: one[0]] + places[1][1] + text[one[1] : two[0]] + places[0][1] + text[two[1] :]

    redraw(pdf, swap)


def glyphs_lie_about_their_letters(pdf):
    """The page shows 8 for 9 and 9 for 8, while extracted text stays the same."""
    eight, nine = (shown(pdf, digit, "SansPro")[1][2:6] for digit in "89")
    swap = {eight: nine, nine: eight}

    def swapped(text):
        return re.sub(
            r"(?<=<)\w+(?=>)", lambda run: re.sub("....", lambda c: swap.get(c[0], c[0]), run[0]), text
        )

    for page in range(len(pdf.pages)):
        redraw(pdf, swapped, page)
    for cut in ("SansPro", "Bold"):
        claims = font(pdf, cut)["/ToUnicode"]
        text = re.sub(
            r"(?m)^<(\w+)> ", lambda found: f"<{swap.get(found[1], found[1])}> ", claims.get_data().decode()
        )
        claims.set_data(text.encode())


def drawn(operators):
    return lambda pdf: redraw(pdf, lambda text: f"q {text} Q {operators}")


def before_fail(operators):
    return lambda pdf: redraw(pdf, lambda text: re.sub(shown(pdf, "Fail")[0], rf"{operators} \g<0>", text))


def annotated(note):
    return lambda pdf: pdf.add_annotation(0, dict(note))


def field_moves_over_the_gates(pdf):
    pdf.pages[0]["/Annots"][0].get_object()["/Rect"][:] = RectangleObject((50, 500, 560, 700))


def page_is_cropped(pdf):
    pdf.pages[0].cropbox = RectangleObject((0, 0, 500, 792))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (fail_becomes_pass, "Page 1 prints .*Pass.* where the data gives .*Fail"),
        (and_the_results_agree, r"gates\[1\].status is 'pass' in the report"),
        (results_change_places, "text has been moved"),
        (glyphs_lie_about_their_letters, "a letter is drawn as another"),
        (drawn("1 g 50 500 520 150 re f"), "hidden or covered"),
        (drawn("0 g 100 80 60 20 re f"), "drawing that is no part"),
        (before_fail("3 Tr"), "hidden or covered"),
        (before_fail("1 g"), "hidden or covered"),
        (annotated(Rectangle((50, 500, 560, 700), interior_color="ffffff")), r"annotation \(Square\) covers"),
        (annotated(STAMP), "outside the sign-off"),
        (field_moves_over_the_gates, r"annotation \(Widget\) covers"),
        (page_is_cropped, "hidden or covered"),
        (lambda pdf: pdf.add_blank_page(), "is blank"),
        (lambda pdf: pdf.remove_page(len(pdf.pages) - 1), "instead of"),
        (lambda pdf: embedded(pdf, "settings.json", lambda stored: stored.update(seed=1)), "settings.json"),
    ],
)
def test_a_changed_report_does_not_verify(filed, tmp_path, edit, message):
    result = after(edit, filed, tmp_path)
    assert not result and re.search(message, str(result)), str(result)


def sign(pdf):
    pdf.update_page_form_field_values(pdf.pages[0], {"name-1": "Name", "date-1": "2027-02-01"})
    pdf.add_annotation(0, FreeText(text="Signed", rect=pdf.pages[0]["/Annots"][2].get_object()["/Rect"]))


def test_signing_is_no_change(filed, tmp_path):
    assert after(sign, filed, tmp_path)
    assert PdfReader(tmp_path / "edited.pdf").get_fields()["name-1"]["/V"] == "Name"


def test_another_day_other_versions_and_a_renamed_file(filed, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "2000000000")
    monkeypatch.setattr("reportgen.report.approval.record.version", lambda name: "999")
    shutil.copy(filed / "scores.csv", tmp_path / "renamed.txt")
    assert run(["verify", str(filed / "approval.pdf"), "--data", str(tmp_path / "renamed.txt")]) == 0
    assert "does not show who wrote the file" in capsys.readouterr().out


def test_a_changed_score_fails(filed, tmp_path, capsys):
    header, first, rest = (filed / "scores.csv").read_text().split("\n", 2)
    cells = first.split(",")
    (tmp_path / "d.csv").write_text("\n".join([header, ",".join([cells[0], "0.999", *cells[2:]]), rest]))
    assert run(["verify", str(filed / "approval.pdf"), "--data", str(tmp_path / "d.csv")]) == 3
    assert re.search(r"(?s)its SHA-256 is .* in the report, and .* from the data", capsys.readouterr().out)


def test_last_bit_differences_pass_but_a_changed_value_does_not(tmp_path):
    frame = simulate(900, -1).assign(weight=lambda f: 0.1 + f.noise)
    settings = {
        "label": "label",
        "score": "score",
        "weight": "weight",
        "payoff": "fp=-1,fn=-9",
        "min_recall": "95%",
    }
    reportgen.approval(frame, **settings).save(tmp_path / "a.pdf", tmp_path / "a.json")
    # Weights summed in another order differ as they do on another processor.
    assert reportgen.verify(tmp_path / "a.pdf", frame.sample(frac=1, random_state=0))
    assert "SHA-256" in str(reportgen.verify(tmp_path / "a.json", frame.assign(score=frame.score + 1e-13)))


def test_only_the_files_that_the_user_names_are_read(tmp_path):
    frame = simulate(900, -1).rename_axis("id")
    frame[:450].to_csv(tmp_path / "old.csv")
    frame[450:].drop(columns="label").to_csv(tmp_path / "new.csv")
    frame[450:].label.to_csv(tmp_path / "seen.csv")
    files = {"reference": tmp_path / "old.csv", "outcomes": tmp_path / "seen.csv"}
    result = reportgen.approval(tmp_path / "new.csv", **SETTINGS, **files, id="id").to_dict()
    (tmp_path / "a.json").write_text(json.dumps(result))
    assert reportgen.verify(tmp_path / "a.json", tmp_path / "new.csv", **files)
    # Even where the record names files that exist, by their whole paths.
    result["settings"] |= {"outcomes": str(files["outcomes"]), "query": "select 1", "table": "scores"}
    result["settings"]["approval"]["reference"] = str(files["reference"])
    (tmp_path / "a.json").write_text(json.dumps(result))
    for role, path in files.items():
        with pytest.raises(InputError, match="so give it too"):
            reportgen.verify(tmp_path / "a.json", tmp_path / "new.csv", **{role: path})
    (only,) = reportgen.verify(tmp_path / "a.json", tmp_path / "new.csv", **files).differences
    assert only.startswith("provenance.settings_sha256")


def test_a_look_that_the_verifier_lacks(filed, tmp_path):
    look = tmp_path / "look"
    look.mkdir()
    (look / "logo.svg").write_text(LOGO)
    (look / "custom.css").write_text(
        'h2 { text-transform: uppercase } @page { @top-left { content: "Draft" } }'
    )
    brand = {"logo": look / "logo.svg", "font": "DejaVu Sans", "organisation": "Acme"}
    words = {
        "title": "מודל (3)",
        "commentary": "1. One\n2. [Two](https://example.com)\n\n" + "On and on. " * 700,
    }
    report = reportgen.approval(
        filed / "scores.csv", **SETTINGS, **words, probability=False, brand=brand, templates=look
    )
    report.save(tmp_path / "approval.pdf")
    shutil.rmtree(look)
    shutil.copy(filed / "scores.csv", tmp_path)
    result = after(lambda pdf: None, tmp_path, tmp_path)
    assert result and "Draft" in str(result)
    assert not after(fail_becomes_pass, tmp_path, tmp_path)
    assert not after(lambda pdf: pdf.add_blank_page(), tmp_path, tmp_path)


def test_templates_that_hide_a_result_are_refused(filed, tmp_path):
    (tmp_path / "custom.css").write_text(".bad { color: white }")
    report = reportgen.approval(filed / "scores.csv", **SETTINGS, probability=False, templates=tmp_path)
    with pytest.raises(InputError, match="hidden or covered at “Fail"):
        report.to_pdf()


def markdown_table(columns, cell):
    return "\n".join("|" + f"{each}|" * columns for each in ("Heading", "-", cell))


@pytest.mark.parametrize(
    "words",
    [
        {"title": "W" * 192, "approval": {"model": "m" * 200, "owner": "z" * 200}},
        {"commentary": markdown_table(16, "1,234,567.89") + "\n\n" + markdown_table(2, "y" * 300)},
        {"commentary": "~~Struck~~ out\n\n" + ">" * 60 + " deep\n\n123456789. Nine"},
        {"title": "a\x01b\ufffe", "commentary": "x\x1b\x0by"},
    ],
)
def test_odd_text_stays_on_the_page_and_verifies(filed, tmp_path, words):
    # A logo rules out a reprint, so this passes only if every letter is found on the page.
    (tmp_path / "logo.svg").write_text(LOGO)
    brand = {"logo": tmp_path / "logo.svg"}
    report = reportgen.approval(filed / "scores.csv", **SETTINGS, **words, probability=False, brand=brand)
    report.save(tmp_path / "a.pdf")
    assert (found := reportgen.verify(tmp_path / "a.pdf", filed / "scores.csv")), str(found)


def test_a_resumed_list_prints_its_own_numbers(filed, tmp_path):
    commentary = "1. One\n\nBetween.\n\n2. Two\n3. Three"
    reportgen.approval(filed / "scores.csv", **SETTINGS, commentary=commentary).save(tmp_path / "a.pdf")
    printed = PdfReader(tmp_path / "a.pdf").pages[1].extract_text()
    assert sorted(re.findall(r"(?m)(?<![\d.])(\d)\.(?= |$)", printed)) == ["1", "2", "3"]
    assert reportgen.verify(tmp_path / "a.pdf", filed / "scores.csv")


def test_a_row_taller_than_a_page_verifies_and_an_edit_to_it_does_not(filed, tmp_path):
    commentary = markdown_table(2, "long words here " * 500)
    shutil.copy(filed / "scores.csv", tmp_path)
    report = reportgen.approval(tmp_path / "scores.csv", **SETTINGS, probability=False, commentary=commentary)
    report.save(tmp_path / "approval.pdf")
    assert after(sign, tmp_path, tmp_path)
    for edit in (fail_becomes_pass, field_moves_over_the_gates, page_is_cropped, annotated(STAMP)):
        assert not after(edit, tmp_path, tmp_path)


@pytest.fixture
def another_weasyprint(monkeypatch):
    """Draws the same pages in a way that proofreading does not know: with colours from a colour space."""
    import pydyf

    def set_color_rgb(stream, *colour, stroke=False):
        *rgb, stroke = colour if len(colour) == 4 else (*colour, stroke)
        operators = "/DeviceRGB CS {} {} {} SC" if stroke else "/DeviceRGB cs {} {} {} sc"
        stream.stream.append(operators.format(*(f"{each:f}" for each in rgb)).encode())

    monkeypatch.setattr(pydyf.Stream, "set_color_rgb", set_color_rgb)


@pytest.mark.usefixtures("another_weasyprint")
def test_another_way_of_drawing_stops_no_report(filed, tmp_path):
    def write(**look):
        report = reportgen.approval(filed / "scores.csv", **SETTINGS, probability=False, **look)
        report.save(tmp_path / "a.pdf")
        return reportgen.verify(tmp_path / "a.pdf", filed / "scores.csv")

    assert write() and write(brand={"font": "DejaVu Sans"})
    (tmp_path / "custom.css").write_text("h2 { color: teal }")
    with pytest.warns(ReportWarning, match="is written, but verify cannot read"):
        assert not write(templates=tmp_path)


def test_what_is_no_approval_report_is_refused(filed, tmp_path):
    whole, blank = (filed / "approval.pdf").read_bytes(), PdfWriter()
    blank.add_blank_page(100, 100)
    blank.write(tmp_path / "blank.pdf")
    (tmp_path / "cut.pdf").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "bare.json").write_text('{"kind": "approval", "schema": 1}')
    reportgen.analyze(filed / "scores.csv", label="label", score="score").save(tmp_path / "memo.json")
    messages = {
        "blank.pdf": "results.json",
        "cut.pdf": "damaged",
        "bare.json": "damaged",
        "memo.json": "is a memo",
    }
    for name, message in messages.items():
        with pytest.raises(InputError, match=message):
            reportgen.verify(tmp_path / name, filed / "scores.csv")


@pytest.mark.parametrize("reworded", ["opening._SIGNING", "findings._time"])
def test_pages_of_another_release_are_not_verified_and_the_user_is_told_why(
    filed, tmp_path, monkeypatch, capsys, reworded
):
    with monkeypatch.context() as older:
        older.setattr("reportgen.report.approval.record.__version__", "0.0.1")
        words = "Other words." if "SIGNING" in reworded else lambda *_: [Finding("Other words.")]
        older.setattr(f"reportgen.sections.approval.{reworded}", words)
        reportgen.approval(filed / "scores.csv", **SETTINGS, probability=False).save(tmp_path / "old.pdf")
    assert run(["verify", str(tmp_path / "old.pdf"), "--data", str(filed / "scores.csv")]) == 3
    assert re.search("figures were reproduced.* 0.0.1 .*only with that version", capsys.readouterr().out)
    simulate(601, -1).to_csv(tmp_path / "other.csv", index=False)
    assert "reproduced" not in str(reportgen.verify(tmp_path / "old.pdf", tmp_path / "other.csv"))


def test_data_saved_again_fails_but_is_told_apart(filed, tmp_path):
    (tmp_path / "d.csv").write_bytes((filed / "scores.csv").read_bytes() + b"\n")
    found = reportgen.verify(filed / "approval.pdf", tmp_path / "d.csv")
    assert not found and "figures are the same" in str(found)
    (tmp_path / "d.csv").write_text("\n".join((filed / "scores.csv").read_text().splitlines()[:-5]))
    assert "figures are the same" not in str(reportgen.verify(filed / "approval.pdf", tmp_path / "d.csv"))
