import base64
import io
import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest
import uharfbuzz as hb
from PIL import Image

from reportgen.document.blocks import Section, SignOff
from reportgen.errors import InputError
from reportgen.render.fonts import typeface
from reportgen.render.logo import read_logo
from reportgen.render.theme import contrast_ratio, theme_for
from reportgen.render.writers.html import fill_page, to_html
from reportgen.settings import Settings
from tests.render.samples import AWKWARD, document, everywhere, memo


def page_of(content=None, **settings):
    return to_html(content or everywhere("Words"), Settings.read(settings))


def embedded(page):
    return [hb.Face(base64.b64decode(data)) for data in re.findall(r"data:font/ttf;base64,([^)]+)", page)]


def test_text_stays_text():
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed(page_of(everywhere(AWKWARD), brand={"organisation": AWKWARD, "confidentiality": AWKWARD}))
    assert tags.count("script") == page_of().count("<script") == 1
    assert texts.count(AWKWARD) >= 12
    assert set(AWKWARD.splitlines()) <= set(texts)


def test_the_page_is_small_and_needs_nothing_else(logo):
    page = page_of(memo(), brand={"logo": logo})
    assert len(page.encode()) < 200_000
    assert set(re.findall(r'(?:src="|href="|url\()(\w+)', page)) == {"data"}
    assert str(logo.parent) not in page


def test_html_loads_neither_weasyprint_nor_matplotlib():
    code = (
        "import sys; sys.modules.update(weasyprint=None, matplotlib=None)\n"
        "from tests.render.samples import memo; from reportgen.settings import Settings\n"
        "from reportgen.render.writers.html import to_html; print(to_html(memo(), Settings.read({}))[:15])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "<!DOCTYPE html>"


def test_each_character_is_in_an_embedded_font():
    # Source Sans lacks the last two, which come from another font.
    text = "Żółć Ελλάδα Москва ₹ ♞ Ա"
    faces = embedded(page_of(everywhere(text)))
    assert set(map(ord, text)) <= {code for face in faces for code in face.unicodes}


def test_a_character_that_no_font_has_names_the_font_to_install(monkeypatch):
    monkeypatch.setattr(typeface, "installed_with", lambda *_: None)
    with pytest.warns(typeface.MissingFontWarning, match="'東'.*fonts-noto-cjk"):
        # A locale of its own keeps the answer out of other tests' typefaces.
        page_of(everywhere("東"), locale="en_NZ")


def test_brand_font():
    regular, bold, *_ = embedded(page_of(brand={"font": "dejavu sans"}))
    assert regular.get_name(1) == "DejaVu Sans" and bold.get_name(2) == "Bold"
    with pytest.raises(InputError, match="Did you mean 'DejaVu Sans'"):
        page_of(brand={"font": "Dejavu Sanz"})


@pytest.mark.parametrize("accent", ["#fff", "ffe600", "#0b5cad", "#000", "#b04f08", "#0f0"])
def test_any_accent_can_be_read(accent):
    theme = theme_for(Settings.read({"brand": {"accent": accent}}))
    assert contrast_ratio("#000000", "#ffffff") == pytest.approx(21)
    for colour in (theme.accent, theme.contrast, theme.muted):
        assert contrast_ratio(colour, theme.shade) >= 4.5
    assert theme.accent != theme.contrast


def test_the_date_follows_the_locale():
    assert "04.01.2027" in page_of(document(), locale="de_DE")


def test_a_logo_is_shrunk(logo):
    assert Image.open(io.BytesIO(read_logo(logo).content)).size == (500, 150)


def test_a_vector_logo_loses_its_editor_notes(tmp_path):
    (tmp_path / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:e="urn:editor" e:file="/secret"><e:view/><rect/></svg>'
    )
    content = read_logo(tmp_path / "logo.svg").content
    assert b"rect" in content and b"secret" not in content


@pytest.mark.parametrize("name", ["absent.png", "text.png", "text.svg", "."])
def test_a_bad_logo(tmp_path, name):
    for each in ("text.png", "text.svg"):
        (tmp_path / each).write_text("label,score")
    with pytest.raises(InputError, match=r"brand\.logo"):
        page_of(brand={"logo": tmp_path / name})


def test_sign_off_fields_are_only_in_the_pdf():
    content = document(Section("approval", None, (SignOff(("Validator", ""), "A note."),)))
    assert "<input" in fill_page(content, Settings.read({}), "pdf")
    assert "<input" not in page_of(content) and "Validator" in page_of(content)
