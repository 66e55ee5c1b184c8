"""The mail as a recipient's program reads it."""

import email
import email.policy
import re
from io import BytesIO

import pytest
from PIL import Image

from reportgen import InputError
from reportgen.render.writers.email import logo_picture
from tests.weeks import summary, weeks

WEEKS = weeks(6)
TYPED = "<script>{{7*7}} $x$\nBcc: x@example.com =?utf-8?q?a=0Ab?= Ünï"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="20mm" height="10mm" viewBox="0 0 20 10">{}</svg>'


def received(report):
    return email.message_from_bytes(report.to_eml(), policy=email.policy.default)


def colours(png):
    return {colour for _, colour in Image.open(BytesIO(png)).convert("RGB").getcolors(2**24)}


@pytest.fixture(scope="module")
def branded(tmp_path_factory):
    logo = tmp_path_factory.mktemp("brand") / "logo.svg"
    logo.write_text(SVG.format('<rect width="20" height="10" fill="#7a1fa2"/>'))
    brand = {"logo": logo, "accent": "#7a1fa2", "organisation": TYPED, "confidentiality": "Internal"}
    words = {"title": TYPED, "nouns": {"cases": TYPED}, "commentary": "**Ours** <img src=x>"}
    return summary(WEEKS, brand=brand, locale="de_DE", currency="EUR", **words)


def test_the_parts_and_headers(branded):
    message = received(branded)
    assert [part.get_content_type() for part in message.walk()] == [
        "multipart/mixed",
        "multipart/alternative",
        "text/plain",
        "multipart/related",
        "text/html",
        "image/png",
        "image/png",
        "application/pdf",
    ]
    assert message["Date"].datetime and message["Message-ID"]
    assert not any(part.defects for part in message.walk())
    assert branded.to_eml().isascii() and max(map(len, branded.to_eml().splitlines())) < 998
    html = message.get_body(("html",)).get_content()
    pictures = {part["Content-ID"].strip("<>") for part in message.walk() if part["Content-ID"]}
    images = [
        dict(re.findall(r'(\w+)="([^"]*)"', tag)) for tag in re.findall(r'<img((?: \w+="[^"]*")+)>', html)
    ]
    assert {image["src"].removeprefix("cid:") for image in images if image["alt"]} == pictures
    assert len(html.encode()) < 100_000 and "<style" not in html and "data:" not in html
    (attachment,) = message.iter_attachments()
    assert (attachment.get_filename(), attachment.get_content()) == ("summary-2026-W53.pdf", branded.to_pdf())


def test_users_text_comes_out_as_typed_and_adds_nothing(branded):
    message = received(branded)
    assert message["Subject"].startswith(TYPED.replace("\n", " ") + ", week of 28.12.2026: on track")
    assert "Bcc" not in message
    assert TYPED in message.get_body(("plain",)).get_content().replace("\r\n", "\n")
    html = message.get_body(("html",)).get_content()
    assert "&lt;script&gt;{{7*7}} $x$<br>Bcc: x@example.com" in html
    assert "<script" not in re.sub(r'alt="[^"]*"', "", html) and "<strong>Ours</strong> &lt;img" in html


def test_the_brand_and_the_locale_reach_the_body_and_its_pictures(branded):
    message = received(branded)
    html = message.get_body(("html",)).get_content()
    assert (
        "#7a1fa2" in html and "Internal" in html and re.search(r"\d\.\d{3}&nbsp;€", html) and "0,05" in html
    )
    for part in message.walk():
        if part.get_content_type() == "image/png":
            assert (0x7A, 0x1F, 0xA2) in colours(part.get_content())


def test_a_logo_draws_no_other_file(tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "private.png")
    logo = tmp_path / "logo.svg"
    logo.write_text(SVG.format(f'<image width="20" height="10" href="{tmp_path / "private.png"}"/>'))
    assert colours(logo_picture(str(logo)).png) == {(255, 255, 255)}


def test_a_body_that_would_be_clipped_is_refused():
    with pytest.raises(InputError, match="over 100 KB"):
        summary(weeks(1), commentary="é & " * 12_000, one_page=False).to_eml()


@pytest.mark.external
@pytest.mark.parametrize("width", [320, 1200])
def test_the_body_fits_its_screen(browser, branded, width):
    page = browser.new_page(viewport={"width": width, "height": 700})
    page.set_content(summary(WEEKS, title="Claims model").to_mail_html())
    assert page.evaluate("document.querySelector('.chart').getBoundingClientRect().bottom") < 700
    page.set_content(branded.to_mail_html())
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    assert TYPED in page.inner_text(".subtitle") and page.evaluate("document.scripts.length") == 0
