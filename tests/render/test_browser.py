import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import reportgen
from reportgen.document.blocks import Commentary, Section
from reportgen.document.charts import Axis, Chart, Line, Marker, Panel
from reportgen.render.writers.html import to_html
from reportgen.settings import Settings
from tests.render.samples import document, memo, opening
from tests.weeks import weeks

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


# The numbers whose characters stand on more than one line.
BROKEN_NUMBERS = r"""() => {
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const broken = [];
    while (walker.nextNode()) {
        const node = walker.currentNode, range = document.createRange();
        if (node.parentElement.closest("svg, thead")) continue;
        for (const found of node.data.matchAll(/(?<!\w)[−+]?[$€£]?\d[\d,.]*\d%?(?!\w)/g)) {
            range.setStart(node, found.index);
            range.setEnd(node, found.index + found[0].length);
            const lines = new Set([...range.getClientRects()].map(box => Math.round(box.top)));
            if (lines.size > 1) broken.push(found[0]);
        }
    }
    return broken;
}"""


@pytest.fixture(scope="module")
def pages():
    frame = weeks(6, 500)
    frame["region"] = np.array(["North", "South", "A region with a long name"])[frame.index % 3]
    job = {"label": "fraud", "score": "p", "segment": "region", "payoff": "tp=-120,fp=-120,fn=-2400"}
    job |= {"currency": "USD", "volume": 90_000, "period": "month", "capacity": "10%"}
    return {
        "memo": reportgen.analyze(frame, **job).to_html(),
        "approval": reportgen.approval(frame, **job).to_html(),
    }


@pytest.mark.parametrize("kind", ["memo", "approval"])
def test_no_table_is_cut_off_and_no_number_broken_at_any_width(browser, axe_script, pages, kind):
    page = browser.new_page()
    page.set_content(pages[kind])
    page.evaluate("document.fonts.ready")
    for width in range(700, 319, -20):
        page.set_viewport_size({"width": width, "height": 800})
        assert (width, page.evaluate(CUT_OFF), page.evaluate(BROKEN_NUMBERS)) == (width, False, [])
    page.evaluate(axe_script.read_text("utf-8"))
    page.locator("figure").first.focus()
    assert [violation["id"] for violation in page.evaluate("axe.run()")["violations"]] == []
    assert len(pages[kind].encode()) < 500_000


def test_the_contents_lead_to_each_section_and_calibration_can_be_found(browser, pages):
    page = browser.new_page()
    page.set_content(pages["approval"])
    assert page.locator("nav a").count() == page.locator("section").count() - 1
    page.get_by_role("link", name="Calibration").click()
    section = page.locator("#section-calibration")
    assert abs(section.bounding_box()["y"]) < 2 and "calibration" in section.inner_text().lower()


def chart_page(browser, **options):
    line = Line([0, 1, 2, 3], [10, 20.04, None, 40], "Model", low=[9, 18, None, 35], high=[11, 22, None, 45])
    axes = Axis("day {:g}".format), Axis("${:g}".format, low=0, high=50)
    chart = Chart("worth", "Worth", "Worth by day.", (Panel(*axes, (line, Marker(1.5, 30, "<b>Best</b>"))),))
    page = browser.new_page(**options)
    page.set_content(to_html(document(Section("decision", None, (chart,))), Settings.read({})))
    return page


@pytest.mark.parametrize("width", [360, 1200])
def test_a_chart_gives_its_values_to_a_pointer_a_finger_and_the_keyboard(browser, width):
    page = chart_page(browser, viewport={"width": width, "height": 900}, has_touch=True)
    reading = page.get_by_role("status")
    page.keyboard.press("Tab")
    assert reading.text_content() == "<b>Best</b>\n$30 at day 1.5"
    ring, dot = (page.locator(each).last.bounding_box() for each in (".ring", "svg:visible circle"))
    x, y = dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2
    assert (ring["x"] + 7, ring["y"] + 7) == pytest.approx((x, y), abs=1.5)
    said = []
    for _ in range(3):
        page.keyboard.press("ArrowRight")
        said.append(reading.text_content().removeprefix("Model\n"))
    assert said == ["$10 ($9 to $11) at day 0", "$20 ($18 to $22) at day 1", "$40 ($35 to $45) at day 3"]
    page.keyboard.press("Escape")
    assert reading.text_content() == ""
    page.touchscreen.tap(x + 3, y)
    assert "$30" in reading.text_content()
    page.mouse.move(page.locator("figure").bounding_box()["x"] + 30, y)
    assert "$10" in reading.text_content()
    page.mouse.move(0, 0)
    assert reading.text_content() == ""


@pytest.mark.parametrize("darkened", ["automatically", "by forced colours"])
def test_a_chart_stays_dark_on_light_when_the_browser_darkens_the_page(browser, darkened):
    page = chart_page(
        browser, color_scheme="dark", forced_colors="none" if darkened == "automatically" else "active"
    )
    if darkened == "automatically":
        page.context.new_cdp_session(page).send("Emulation.setAutoDarkModeOverride", {"enabled": True})

    def greys(selector):
        return np.asarray(Image.open(io.BytesIO(page.locator(selector).first.screenshot())).convert("L"))

    tick = greys("svg:visible text")
    assert np.median(greys("h1")) < 60
    assert np.median(tick) > 200 and tick.min() < 130
