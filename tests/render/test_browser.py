from dataclasses import replace

import pytest

from reportgen.document.blocks import Commentary, Section
from reportgen.render.writers.html import to_html
from reportgen.settings import Settings
from tests.render.samples import memo, opening

pytestmark = pytest.mark.external

# The height in pixels of the smallest words in a chart, and whether any table hides a column.
SMALLEST_WORDS = """Math.min(...[...document.querySelectorAll("svg text")]
    .filter(text => text.checkVisibility())
    .map(text => text.getAttribute("font-size") * text.getScreenCTM().a))"""
CUT_OFF = """[document.documentElement, ...document.querySelectorAll(".table")]
    .some(box => box.scrollWidth > box.clientWidth)"""


@pytest.mark.parametrize("width", [360, 1200])
def test_the_page_reads_well_offline(browser, axe_script, tmp_path, logo, width):
    words = Section(
        "commentary", "Why now", (Commentary("# One\nA [link](https://example.com), *stressed*."),)
    )
    content = replace(memo(), sections=(opening(crowded=True), words, *memo().sections[1:]))
    path = tmp_path / "memo.html"
    path.write_text(to_html(content, Settings.read({"brand": {"logo": logo, "accent": "#fc0"}})), "utf-8")
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.goto(path.as_uri())
    fonts = page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))")
    assert fonts == ["loaded"] * 3
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()] and not messages
    assert page.evaluate(SMALLEST_WORDS) >= 10
    assert not page.evaluate(CUT_OFF)
    page.evaluate(axe_script.read_text("utf-8"))
    assert [violation["id"] for violation in page.evaluate("axe.run()")["violations"]] == []
