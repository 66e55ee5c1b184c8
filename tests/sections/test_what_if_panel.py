import json
import re
import shlex
from html import unescape

import pytest

import reportgen
from reportgen.document.blocks import KeyFigures, Sliders
from tests.scenarios import CLAIMS, FRAUD, MONTHLY, SCENARIOS, report_for, simulate

HOSTILE = "</script><script>window.ran=1</script> {{7*7}} $x$ <!--"


def lookup(report):
    found = re.search(r'<script type="application/json">(.*?)</script>', report.to_html())
    return found and json.loads(found[1])


def rerun_settings(options):
    words = shlex.split(options)
    return {name.removeprefix("--"): value for name, value in zip(words[::2], words[1::2], strict=True)}


@pytest.mark.parametrize("name", ["comply", "raise", "unclear", "no_lead", "weekly_audit", "everything"])
def test_the_panel_starts_at_page_one_s_figures(name):
    report = report_for(name)
    page = report.to_html()
    _, workload, _, caught, *rest = map(unescape, re.findall(r"data-text>([^<]*)<", page))
    blocks = report.document.sections[0].blocks
    figures = [each.value for block in blocks if isinstance(block, KeyFigures) for each in block.figures]
    assert workload in figures and caught in figures
    if report.settings.payoff:
        table = next(block for block in blocks if getattr(block, "key", "") == "options")
        assert rest[1] in table.rows[0]
    assert len(page.encode()) < 500_000


def test_only_the_whole_html_memo_has_the_panel():
    report = report_for("unclear")
    assert lookup(report)
    assert not any(isinstance(block, Sliders) for part in report.document.sections for block in part.blocks)
    assert not lookup(report_for("unclear", one_page=True))
    assert not lookup(report_for("unclear", sections="appendix"))
    assert lookup(report_for("unclear", sections="appendix,what_if"))
    assert not lookup(report_for("unreachable"))


def test_the_settings_to_rerun_with_are_accepted_beside_a_range():
    ranges = {"fn": "-20:-15", "fp": "-12:-8"}
    table = lookup(report_for("unclear", ranges=ranges))
    given = rerun_settings(table["texts"][table["positions"][0][-1]])
    assert report_for("unclear", **given).settings.payoff == reportgen.Payoff(fp=-2.5, fn=-4.25)
    assert given["ranges"] == "fp=0.5x:2x,fn=0.5x:2x"


@pytest.fixture
def open_memo(browser, tmp_path):
    """Opens a report, and fails the test if the page logged anything or asked for anything."""
    path, trouble = tmp_path / "memo.html", []

    def open_page(report, width=1200, **options):
        report.save(path)
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("request", lambda request: request.url.startswith("data:") or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.goto(path.as_uri())
        return page

    yield open_page
    assert trouble == [path.as_uri()]


def shown(page):
    return page.locator("[data-text]").all_text_contents()


def number(text):
    digits = float(re.sub(r"[^\d.]", "", text)) * {"k": 1e3, "m": 1e6}.get(text[-1], 1)
    return -digits if "−" in text else digits


@pytest.mark.external
@pytest.mark.parametrize("name", ["capacity", "keep", "everything"])
def test_the_keyboard_moves_the_panel_to_the_figures_of_a_rerun(open_memo, name):
    page = open_memo(report_for(name))
    start, seen = shown(page), set()
    for slider, key in ((3, "End"), (1, "ArrowRight"), (2, "Home"), (1, "End"), (3, "Home"), (2, "End")):
        page.locator(f"#slider-{slider}").press(key)
        decision, workload, _, caught, _, total, meaning, _, _, options = shown(page)
        option = report_for(name, **rerun_settings(options)).results.options["recommended"]
        counts, policy = option.expected, option.policy
        words = {"threshold": f"score {policy.threshold} or more", "per_case": "and amount"}
        assert words.get(policy.rule, "Use no model") in decision
        assert number(workload) == round(4000 * counts.flagged_share)
        part, whole = map(number, caught.split(" of "))
        assert part == pytest.approx(whole * counts.recall, abs=0.5)
        value = 4000 * counts.payoff_per_case * (-1 if "cost" in meaning else 1)
        assert number(total) == pytest.approx(value, rel=0.01)
        seen.add(options)
    assert len(seen) >= 5
    page.get_by_role("button").press("Enter")
    assert shown(page) == start


@pytest.mark.external
@pytest.mark.parametrize("width", [360, 1200])
def test_hostile_words_stay_text_and_the_panel_is_accessible(open_memo, axe_script, width):
    nouns = {"case": HOSTILE, "action": "<b>check</b>\nit", "event": "&amp;"}
    cases = simulate(2000).rename(columns={"amount": "</code>'$(id)"})
    payoff = {"fp": -120, "fn": "-`</code>'$(id)`"}
    page = open_memo(reportgen.analyze(cases, payoff=payoff, title=HOSTILE, nouns=nouns), width)
    page.locator("#slider-1").press("End")
    texts = shown(page)
    assert HOSTILE in texts[2] and "<b>check</b>\nit" in texts[2] and "&amp;" in texts[4]
    assert "`</code>'$(id)`" in rerun_settings(texts[-1])["payoff"]
    assert page.evaluate("window.ran") is None and page.locator("script").count() == 3
    assert page.locator(".sliders").evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    page.evaluate(axe_script.read_text("utf-8"))
    assert [violation["id"] for violation in page.evaluate("axe.run()")["violations"]] == []


@pytest.mark.external
def test_without_javascript_the_panel_shows_the_memo_s_figures(open_memo):
    report = reportgen.analyze(SCENARIOS["lower"][0](), payoff=FRAUD, **MONTHLY, **CLAIMS)
    page = open_memo(report, java_script_enabled=False)
    assert f"score {report.threshold} or more" in shown(page)[0]
    assert page.locator("#slider-1").is_disabled()
