"""The what-if panel, in Chromium, against reruns of the command that it prints."""

import json
import math
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

import reportgen
from reportgen.analysis.core.action_policy import Allotment, Bands, BestAction
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.policy import Blanket, PerCase, TopLottery
from reportgen.analysis.memo.what_if import explore
from reportgen.cli.app import run
from reportgen.document.blocks import KeyFigures, Sliders
from reportgen.document.numbers import Limit, Numbers
from reportgen.render.templating import originals
from reportgen.settings.cell import Cell
from reportgen.settings.payoff import Payoff
from tests.random_jobs import random_job
from tests.scenarios import CLAIMS, FRAUD, MONTHLY, report_for, simulate

HOSTILE = "</script><script>window.ran=1</script> {{7*7}} $x$ <!--"
CAMPAIGN = {
    "payoff": {"tp": "margin * amount"},
    "assumptions": {"margin": "60%", "offer": 20},
    "success_rate": "30%",
    **MONTHLY,
}
ACTIONS = {
    "approve": {"positive": -900},
    "review": {"positive": -60, "negative": -20, "capacity": "8%"},
    "decline": {"negative": -300},
}
JOBS = {
    "threshold": {"payoff": FRAUD, "capacity": 400, **MONTHLY, **CLAIMS},
    "per case": {"payoff": {"tp": "0.8*amount-120", "fp": -120}, "capacity": "10%", "currency": "EUR"},
    "campaign": {**CAMPAIGN, "action_cost": "offer + 5", "budget": 15_000},
    "priced by case": {**CAMPAIGN, "action_cost": "offer + amount / 100", "budget": 15_000},
    "bands": {"actions": ACTIONS, "current_threshold": [0.1, 0.5], **MONTHLY},
    "best action": {"actions": ACTIONS | {"approve": {"positive": "-amount"}}, **MONTHLY},
}


def has_panel(report):
    return '<div class="sliders">' in report.to_html()


def test_only_the_whole_html_memo_has_the_panel():
    report = report_for("unclear")
    assert has_panel(report)
    assert not any(isinstance(block, Sliders) for part in report.document.sections for block in part.blocks)
    assert not has_panel(report_for("unclear", one_page=True))
    assert not has_panel(report_for("unclear", sections="appendix"))
    assert has_panel(report_for("unclear", sections="appendix,what_if"))
    assert not has_panel(report_for("unreachable"))


def test_the_page_is_small_and_no_kind_of_case_is_a_single_one():
    report = report_for("everything")
    assert len(report.to_html().encode()) < 500_000
    for kinds in explore(report._analysis).kinds.values():
        cases = kinds.counted[..., 0].sum(axis=-1) * 20_000
        assert len(cases) > 500 and cases.min() > 4.99 and cases.sum() == pytest.approx(20_000)


@pytest.fixture
def open_memo(browser, tmp_path):
    """Opens a report, and fails the test if the page logged anything or asked for anything."""
    path, trouble = tmp_path / "memo.html", []

    def open_page(report, width=1200, **options):
        report.save(path)
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.set_default_timeout(20_000)
        page.on("request", lambda request: request.url.startswith("data:") or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.goto(path.as_uri())
        return page

    yield open_page
    assert {each.partition("#")[0] for each in trouble} == {path.as_uri()}


def shown(page):
    return page.locator(
        ".sliders-decision, .sliders .value, .sliders-rule, .sliders code"
    ).all_text_contents()


def panel_policy(page, rerun):
    """The panel's policy as one that can be applied to the rows, with the payoffs of its rerun."""
    found = json.loads(page.locator(".sliders").get_attribute("data-policy"))
    analysis, payoff, column = rerun._analysis, rerun.settings.payoff, found["column"]
    cutoffs = tuple({"all": -math.inf, "none": math.inf}.get(each, each) for each in found.get("cutoffs", ()))
    if "shares" in found:
        return (
            Allotment.of(payoff.actions, found["shares"]) if payoff.actions else Blanket(found["shares"][1])
        )
    if found["rule"] == "bands":
        return Bands(column, "high", payoff.actions, cutoffs)
    if found["rule"] == "random":
        return TopLottery(column, "high", cutoffs[0], found["portion"])
    if found["rule"] == "threshold":
        return analysis.sample.policy_at(column, cutoffs[0])
    chances = analysis.tuner.per_case[column].chance_map
    if payoff.actions:
        return BestAction(column, "high", chances, payoff, tuple(found["prices"]))
    if found["costFactor"] > 1:
        cost = Cell(found["costFactor"] * payoff.stated["action_cost"].formula)
        payoff = Payoff.assuming({**payoff.stated, "action_cost": cost}, payoff.assumed)
    return PerCase(column, "high", chances, payoff, found["prices"][1])


def paste(page, monkeypatch):
    """Runs the panel's command, and gives the report that it would have saved."""
    program, *arguments = shlex.split(page.locator(".sliders code").text_content())
    saved = []
    with monkeypatch.context() as patch:
        patch.setattr(reportgen.Report, "save", lambda report, *_, **__: saved.append(report) or [])
        assert (program, run(arguments)) == ("reportgen", 0)
    return saved[0]


def differences(open_memo, monkeypatch, folder, settings, positions, seed=0):
    """At random typed positions, the share by which the panel's policy is worth more than a rerun's."""
    monkeypatch.chdir(folder)
    simulate(20_000).to_parquet("cases.parquet")
    page = open_memo(reportgen.analyze("cases.parquet", label="label", score="score", **settings))
    fields = page.locator(".slider-typed input").all()
    stated, random, found = (
        [each.input_value().replace(",", "") for each in fields],
        np.random.default_rng(seed),
        [],
    )
    while len(found) < positions:
        for field, text in zip(fields, stated, strict=True):
            if text:
                field.fill(f"{float(f'{float(text) * random.uniform(0.6, 1.6):.3g}'):g}")
        if "a mistake would pay" in shown(page)[0]:
            continue
        rerun = paste(page, monkeypatch)
        analysis = rerun._analysis
        payoffs = PayoffMatrix.of(rerun.settings.payoff, analysis.sample.amounts)
        (own, total), (theirs, _) = (
            analysis.sample.flagged(x) for x in (panel_policy(page, rerun), rerun.policy)
        )
        limits = analysis.limits
        roomier = replace(
            limits,
            capacity=limits.capacity and 1.02 * limits.capacity,
            action_capacities=tuple(each and 1.02 * each for each in limits.action_capacities),
            budget=limits.budget and replace(limits.budget, per_case=1.02 * limits.budget.per_case),
        )
        assert roomier.allow(own, total)
        found.append(payoffs.gain(own) / payoffs.gain(theirs) - 1)
    return np.array(found)


@pytest.mark.external
@pytest.mark.parametrize("name", JOBS)
def test_the_panel_s_policy_is_worth_what_a_rerun_s_is(open_memo, monkeypatch, tmp_path, name):
    found = differences(open_memo, monkeypatch, tmp_path, JOBS[name], 50 if name == "threshold" else 4)
    # That budget pays for about 500 cases, and one large amount at its edge is worth over half a percent.
    assert np.abs(found).max() < (0.025 if name == "priced by case" else 0.01)


@pytest.mark.external
@pytest.mark.parametrize("seed", range(6))
def test_the_panel_starts_at_page_one_s_figures_and_its_command_repeats_the_memo(
    open_memo, monkeypatch, tmp_path, seed
):
    monkeypatch.chdir(tmp_path)
    job = random_job(seed)
    job.frame.to_parquet("my cases.parquet")
    report = job.write("memo", "my cases.parquet")
    page = open_memo(report)
    if report.policy is None or not has_panel(report):
        return
    blocks = report.document.sections[0].blocks
    figures = [each.value for block in blocks if isinstance(block, KeyFigures) for each in block.figures]
    if report.settings.preset is None:
        assert set(figures[: 3 if report.settings.payoff else 1]) <= set(shown(page))
        assert figures[0] == shown(page)[1]
    assert paste(page, monkeypatch).policy == report.policy
    # Any other position must be worked out without a fault.
    for slider in page.locator(".slider [type=range]").all():
        for key in ("Home", "End", "ArrowLeft"):
            slider.press(key)
            assert not re.search(
                "NaN|undefined|Infinity|false(?! alarm)",
                page.locator(".sliders-body").inner_html().replace('aria-invalid="false"', ""),
            )


@pytest.mark.external
def test_a_typed_position_is_kept_in_the_address_and_prints(open_memo, tmp_path):
    page = open_memo(report_for("capacity"))
    start, line = shown(page), page.locator(".sliders polyline").get_attribute("points")
    page.get_by_label("Cost of each miss", exact=True).fill("$3,100")
    page.get_by_label("Capacity", exact=True).fill("350")
    moved = shown(page)
    assert "fn=-3100" in moved[-1] and "--capacity 350" in moved[-1] and moved[1] != start[1]
    assert page.locator(".sliders polyline").get_attribute("points") != line
    assert page.url.endswith("#what-if:fn=3100&capacity=350")
    page.reload()
    assert shown(page) == moved
    page.pdf(path=tmp_path / "printed.pdf")
    printed = " ".join(each.extract_text() for each in PdfReader(tmp_path / "printed.pdf").pages)
    assert "3,100" in printed and moved[1] in printed

    page.get_by_label("Capacity", exact=True).fill("3,5")
    assert "Type a number" in page.locator(".slider").last.inner_text() and shown(page) == moved
    page.get_by_label("Cost of each miss", exact=True).fill("5")
    assert "a mistake would pay better" in shown(page)[0]
    page.get_by_role("button", name="Reset").press("Enter")
    assert shown(page) == start and "#" not in page.url


@pytest.mark.external
@pytest.mark.parametrize(
    ("locale", "currency"),
    [("en_US", "USD"), ("de_DE", "EUR"), ("en_IN", "INR"), ("fr_FR", None), ("ja_JP", "JPY")],
)
def test_the_script_prints_numbers_as_page_one_does(browser, locale, currency):
    numbers = Numbers(locale, currency, stated=[123.456], limits=[Limit(0.95, True), Limit(0.125, False)])
    random = np.random.default_rng(0)
    sizes = [0, 0.5, 2.5, 12.5, 99.995, 123.456, 999.5, 999_600, 1245, *10 ** random.uniform(-4, 13, 400)]
    shares = [
        0,
        1,
        0.125,
        0.1251,
        0.9496,
        0.9996,
        0.999997,
        1 - 1e-12,
        3e-9,
        0.045,
        *random.random(200),
        *10 ** random.uniform(-6, 0, 100),
    ]
    page = browser.new_page()
    script = f"""([rules, sizes, shares]) => {{ {originals()["sliders-numbers.js"].read_text("utf-8")}
        const n = numberFormats(rules);
        const readBack = sizes.map(x => n.read(n.exact(x)));
        return [sizes.map(x => n.money(-x)), sizes.map(n.count), shares.map(n.percent), readBack];
    }}"""
    assert page.evaluate(script, [json.loads(json.dumps(numbers.rules())), sizes, shares]) == [
        [numbers.short_money(-each) for each in sizes],
        [numbers.count(each) for each in sizes],
        [numbers.percent(each) for each in shares],
        sizes,
    ]


@pytest.mark.external
@pytest.mark.parametrize("width", [360, 1200])
def test_hostile_words_stay_text_and_the_panel_is_accessible(open_memo, axe_script, width):
    nouns = {"case": HOSTILE, "action": "<b>check</b>\nit", "event": "&amp;"}
    cases = simulate(4000).rename(columns={"amount": "</code>'$(id)"})
    payoff = {"fp": -120, "fn": "-`</code>'$(id)`"}
    page = open_memo(reportgen.analyze(cases, payoff=payoff, title=HOSTILE, nouns=nouns), width)
    page.locator("#slider-1").press("End")
    decision, *_, rule, command = shown(page)
    assert HOSTILE in decision and "<b>check</b>\nit" in decision and "Score to" in rule
    words = shlex.split(command)
    assert words[words.index("--payoff") + 1] == "fp=-120,fn=4*(-`</code>'$(id)`)"
    assert page.evaluate("window.ran") is None
    assert page.locator(".sliders").evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    page.evaluate(axe_script.read_text("utf-8"))
    assert [violation["id"] for violation in page.evaluate("axe.run()")["violations"]] == []


@pytest.mark.external
def test_without_javascript_the_panel_offers_nothing_that_does_not_work(open_memo):
    page = open_memo(report_for("lower"), java_script_enabled=False)
    assert page.locator("#slider-1").is_hidden()
