"""What must hold for every document, on simulated jobs that combine the features at random.

``REPORTGEN_SEEDS=0:500`` runs those seeds in place of the usual few.
"""

import inspect
import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.analysis.core.policy import Policy
from reportgen.cases import Cases
from reportgen.document.blocks import KeyFigures, Table, plain_text
from reportgen.document.charts import Chart, Marker
from reportgen.document.numbers import Numbers
from reportgen.sections.memo.options_table import shown_options
from reportgen.sections.wording import Wording
from tests.random_jobs import DOCUMENTS, random_job

# Seeds 164 and 255 have shares next to 0 or 1, and 139 has a preset that gives way to the usual headline.
# Seed 216 has a budget, and a type of case that one fold holds alone.
SEEDS = sorted({*range(*map(int, os.environ.get("REPORTGEN_SEEDS", "0:30").split(":"))), 139, 164, 216, 255})
each_seed = pytest.mark.parametrize("seed", SEEDS)
each_document = pytest.mark.parametrize("document", DOCUMENTS)

# In standard errors. A plain interval is too narrow on few rows, so this is more than 1.96.
CLEARLY = 2.6
INTERVAL_LEVEL = 0.95
MONEY_OR_SHARE = re.compile(r"\$\d[\d,.]*(?<![,.])(?:m|bn|tn)?|\d[\d,.]*(?:%| of 100\b)")
# What prints each kind of figure.
PRINTERS = {
    "short_money": "money",
    "exact_money": "money",
    "percent": "share",
    "of_100": "share",
    "exact_percent": "share",
    "count": "count",
    "fixed": "decimal",
    "number": "decimal",
}


@cache
def written(seed, document):
    """The job and its report. A job that is refused has nothing to check."""
    job = random_job(seed)
    try:
        return job, job.write(document)
    except InputError as error:
        pytest.skip(f"refused: {error}")


def texts(part):
    """Every string in a part of a document."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, tuple):
        for each in part:
            yield from texts(each)
    elif is_dataclass(part):
        for field in fields(part):
            yield from texts(getattr(part, field.name))


def leaves(value, place=""):
    """Every value in the JSON and the length of every list, with its place."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(each, f"{place}.{key}")
        yield f"{place}.length", len(value)
    else:
        yield place, value


def read(text):
    """A printed number's size, and the step of its last digit."""
    digits, unit = re.search(r"(\d[\d,.]*(?:e−\d+)?)(m|bn|tn|%| of 100)?", text).groups()
    number = Decimal(digits.replace(",", "").replace("−", "-"))
    factor = {"m": 1e6, "bn": 1e9, "tn": 1e12, "%": 0.01, " of 100": 0.01, None: 1}[unit]
    step = 10.0 ** number.as_tuple().exponent
    if "$" in text and number:
        # Three digits: zeros past them are rounding, and zeros within them may be left off.
        third = 10.0 ** (number.adjusted() - 2)
        step = third if unit or number >= 100 else min(step, third)
    return float(number) * factor, step * factor


def is_rounded(figure):
    size, step = read(figure.text)
    if figure.text[0] in "<>":
        return 0 < figure.value < size if figure.text[0] == "<" else size < figure.value < 1
    if figure.kind == "decimal" and size >= 10:
        step *= 10 ** (len(f"{size:.0f}") - len(f"{size:.0f}".rstrip("0")))
    right_sign = size == 0 or figure.text.startswith("−") == (figure.value < 0)
    return right_sign and abs(size - abs(figure.value)) <= step * 0.500001


def cases_per_figure(report):
    """The numbers of cases that a figure per case may be stated for: only those that the document names."""
    cases = Wording(report.settings).cases
    said = re.findall(rf"(?:per|for|In|of) (\d[\d,]*) {cases}", " ".join(texts(report.document)))
    sizes = {1, 1000, report.settings.volume or 1, *(read(each)[0] for each in said)}
    stored = dict(leaves(report.to_dict()))
    positives = {each * stored.get(".data.base_rate", 1) for each in sizes}
    return sizes | positives | {value for place, value in stored.items() if place.endswith("data.weight")}


class Printed(NamedTuple):
    kind: str
    value: float
    text: str
    where: str


def caller():
    """The line that asked for a figure, for a failure's message."""
    frame = inspect.currentframe().f_back.f_back
    while Path(frame.f_code.co_filename).name in ("numbers.py", "wording.py"):
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}"


@pytest.fixture
def printed(monkeypatch):
    """Each figure that is put into words from here on."""
    calls = []

    def watch(name):
        real = getattr(Numbers, name)

        def watched(self, value, *rest, **named):
            text = real(self, value, *rest, **named)
            if value is not None:
                calls.append(Printed(PRINTERS[name], float(value), text, caller()))
            return text

        monkeypatch.setattr(Numbers, name, watched)

    for name in PRINTERS:
        watch(name)
    return calls


def stated_values(settings):
    """What the user gave, and the steps from it that the pages spell out."""
    values = [settings.volume, settings.capacity_share, settings.base_rate, settings.min_recall]
    values += [
        settings.min_precision,
        settings.max_false_alarm_rate,
        settings.max_bad_rate,
        settings.confidence,
        settings.budget,
        *(settings.dials.position({}).values() if settings.dials else ()),
        *settings.gate_limits.values(),
    ]
    if cost := settings.cost_of_acting:
        values += [cost.constant, *cost.slopes.values()]
    if settings.action_names:
        cells = settings.payoff.cells.values()
        values += [part for cell in cells for part in (cell.constant, *cell.slopes.values())]
        values += settings.action_capacities
    elif settings.payoff is not None:
        tp, fp, fn, tn = cells = list(settings.payoff.cells.values())
        values += [part for cell in cells for part in (cell.constant, *cell.slopes.values())]
        chance = settings.payoff.formula_threshold
        values += [tp.constant - fn.constant, tn.constant - fp.constant, chance and (1 - chance) / chance]
    return list(filter(None, values))


@each_document
@each_seed
def test_each_figure_is_its_json_value_rounded_and_is_printed_one_way(seed, document, printed):
    job, _ = written(seed, document)
    printed.clear()
    report = job.write(document)
    beside = getattr(report, "key_figures", ()), getattr(report, "subject", ""), tuple(report.notices)
    page = " | ".join(texts((report.document, beside)))
    found = list(leaves(report.to_dict()))
    numbers, stored = [value for _, value in found if type(value) in (int, float)], dict(found)
    # Those left alone are the misses and the rightly left together.
    pairs = (
        (value, stored.get(f"{place[:-3]}.tn")) for place, value in stored.items() if place.endswith(".fn")
    )
    numbers += [sum(pair) for pair in pairs if all(type(each) in (int, float) for each in pair)]
    known = np.abs([0, 0.5, *numbers, *stated_values(report.settings)])
    scaled = np.outer(known, list(cases_per_figure(report)))
    sources = {
        "money": scaled,
        "count": scaled,
        # A share may be told from its other side, and a trade the other way round.
        "share": np.array([*known, *(1 - known), INTERVAL_LEVEL]),
        "decimal": np.append(known, 1 / known[known > 1e-12]),
    }
    shown = {each for each in printed if each.text.lstrip("+−") in page}
    assert len(shown) > 5

    assert not [each for each in shown if not is_rounded(each)]
    absent = [
        each
        for each in shown
        if not np.isclose(sources[each.kind], abs(each.value), rtol=1e-8, atol=1e-9).any()
    ]
    assert not absent, " ".join(sorted({each.where for each in absent}))
    ways = defaultdict(set)
    # A rule's own chances keep every digit, as thresholds do, and may equal some other share by accident.
    for each in (each for each in shown if not each.where.startswith("by_hand.py")):
        # One sum of money may be told as a cost or as a value.
        value = abs(each.value) if each.kind == "money" else each.value
        ways[each.kind, f"{value:.9g}"].add(read(each.text)[0])
    assert not {key: each for key, each in ways.items() if len(each) > 1 and key[0] != "decimal"}
    assert not re.findall(r"\$[\d.]+e|\de[−-]\d+%", page)
    # Nothing is printed by another route.
    routed = {each.text.lstrip("+−<>") for each in shown}
    assert not set(MONEY_OR_SHARE.findall(page)) - routed - set(MONEY_OR_SHARE.findall(str(job.settings)))


def estimates_of_one_thing(document, stored):
    """Groups of places in the JSON that different parts of a document print as the same figure."""
    if document == "summary":
        for at, check in enumerate(stored["checks"]):
            name = {"loss": "gain"}.get(check["kind"], check["kind"])
            yield f".checks.{at}.value", f".judged.findings.{name}.value"
    else:
        own = "proposed" if document == "approval" else (stored["gain"] or {}).get("of")
        as_stated = (f".sensitivity.{name}.gains.1.value" for name in stored["sensitivity"])
        yield ".gain.value", f".policies.{own}.gain.value", *(as_stated if own != "candidate" else ())
        for name in ("recall", "precision", "flagged_share", "payoff_per_case"):
            yield f".effect.{name}.value", f".policies.proposed.out_of_sample.{name}"
    for at, gate in enumerate(stored.get("gates", ())):
        name = gate["name"].partition("_")[2]
        others = (f".effect.{name}", f".{name}", f".discrimination.{name}", f".drift.{name}")
        yield f".gates.{at}.estimate.value", *(f"{each}.value" for each in others)


@each_document
@each_seed
def test_estimates_of_one_thing_agree(seed, document):
    stored = written(seed, document)[1].to_dict()
    values = dict(leaves(stored))
    for places in estimates_of_one_thing(document, stored):
        found = {place: values[place] for place in places if values.get(place) is not None}
        assert np.allclose(list(found.values()), next(iter(found.values()), 0), rtol=1e-7), found


@each_document
@each_seed
def test_row_order_changes_nothing(seed, document):
    job, report = written(seed, document)
    again = job.write(document, job.shuffled())
    first, second = (dict(leaves(each.to_dict())) for each in (report, again))
    assert first.keys() == second.keys()
    assert not {
        place: (value, second[place])
        for place, value in first.items()
        if second[place] != (pytest.approx(value, rel=1e-7, abs=1e-9) if type(value) is float else value)
    }
    assert list(texts(again.document)) == list(texts(report.document))


@each_seed
def test_every_approval_verifies_on_its_rows_in_another_order(seed, tmp_path):
    job, report = written(seed, "approval")
    # Setting and reading pages is slow, so most are checked by their JSON.
    path = tmp_path / ("approval.json" if seed % 15 else "approval.pdf")
    report.save(path)
    assert reportgen.verify(path, job.shuffled()).differences == ()


def blocks_of(section, kind):
    return [each for each in section.blocks if isinstance(each, kind)]


def row_values(job, report, policy):
    """What each row is worth under a policy, from the payoff alone."""
    frame = job.frame
    amounts = {"amount": frame.amount.to_numpy()}
    rows = report.settings.payoff.rows
    values = [
        np.where(frame.label, positive.at(amounts), negative.at(amounts)) for negative, positive in rows
    ]
    scores = {name: frame[name].to_numpy() for name in ("score", "other")}
    baseline = frame[report.settings.baseline].to_numpy(float) if report.settings.baseline else None
    given = policy.assign(Cases(frame.label.to_numpy("int8"), scores, baseline, amounts=amounts))
    return (given.chances[given.tier].T * values).sum(axis=0)


def standard_errors_ahead(job, settings, differences):
    """The weighted mean of paired differences over its standard error, with groups kept whole."""
    frame = job.frame
    weights = frame.weight.to_numpy(float) if settings.weight else np.ones(len(frame))
    if settings.base_rate:
        shares = np.array([1 - settings.base_rate, settings.base_rate]) / np.bincount(frame.label, weights)
        weights = weights * shares[frame.label]
    weights = weights / weights.sum()
    mean = weights @ differences
    parts = np.bincount(frame.customer if settings.group else frame.index, weights * (differences - mean))
    return mean / np.sqrt(parts @ parts + 1e-18)


def is_flattered(option, advice):
    """Whether an option was tuned on these rows, and fell behind the advice on those held out."""
    held_out = option["out_of_sample"]["payoff_per_case"]
    return held_out != option["payoff_per_case"] and held_out <= advice["out_of_sample"]["payoff_per_case"]


@pytest.mark.parametrize("document", ["memo", "approval"])
@each_seed
def test_no_allowed_option_clearly_beats_the_advice(seed, document):
    job, report = written(seed, document)
    options = report.to_dict()["policies"]
    if report.settings.payoff is None or "recommended" not in options:
        pytest.skip("no advice, or no payoff to judge it by")
    if split := report.settings.approving.split_date:
        # Advice can only be blamed for what it was chosen on.
        pytest.skip(f"chosen before {split}")
    if (first := report.results.data.first_date) is not None:
        days = pd.Timestamp(first), pd.Timestamp(report.results.data.last_date)
        job = replace(job, frame=job.frame[job.frame.day.between(*days)].reset_index(drop=True))
    advice = row_values(job, report, report.policy)
    ahead = {
        key: standard_errors_ahead(
            job, report.settings, row_values(job, report, Policy.from_dict(options[key])) - advice
        )
        for key in (shown_options(report.results) if document == "memo" else options)
        if options[key]["within_limits"] and not is_flattered(options[key], options["recommended"])
    }
    if document == "approval" and any("today’s process" in each for each in report.findings):
        # What is approved is a policy for this model, so a better process is a finding and not the advice.
        ahead.pop("baseline", None)
    assert not {key: each for key, each in ahead.items() if each > CLEARLY}


def shows(text, value):
    return is_rounded(Printed("", value, text.lstrip("+"), ""))


def check_page_one_with_actions(report, advice):
    page, by_action = report.document.sections[0], advice["out_of_sample"]["by_action"]
    actions, options = blocks_of(page, Table)
    cases = read(next(each for each in texts(page) if each.startswith("The options")))[0]
    label, *workloads, caught, _, gain = map(plain_text, options.rows[options.highlight])
    thresholds = [each["threshold"] for each in advice.get("bands", ())][1:]
    assert [float(each) for each in re.findall(r"≥ ([\d.]+)", label)] == thresholds
    assert all(f"{each:g}" in report.headline for each in thresholds)
    listed = [row[actions.header.index("Cases")] for row in actions.rows]
    assert listed[1:] == workloads
    assert all(
        shows(text, cases * each["share"]) for text, each in zip(listed, by_action.values(), strict=True)
    )
    assert shows(caught, advice["out_of_sample"]["recall"])
    assert advice["gain"]["value"] == 0 if gain == "–" else shows(gain, cases * advice["gain"]["value"])


@each_seed
def test_page_one_is_all_about_the_recommended_policy(seed):
    _, report = written(seed, "memo")
    stored, page, settings = report.to_dict(), report.document.sections[0], report.settings
    if "recommended" not in stored["policies"] or settings.preset:
        pytest.skip("no advice, or a preset's page")
    advice = stored["policies"]["recommended"]
    expected, gain = advice["out_of_sample"], advice["gain"] and advice["gain"]["value"]
    if settings.action_names:
        check_page_one_with_actions(report, advice)
        return
    ((table,), (chart,), (figures,)) = (blocks_of(page, kind) for kind in (Table, Chart, KeyFigures))
    heading = next(each for each in texts(page) if each.startswith("The options"))
    cases = read(heading)[0]
    # The bold row.
    label, workload, caught, *rest = map(plain_text, table.rows[table.highlight])
    threshold = "".join(re.findall(r"≥ ([\d.]+)", label))
    assert (float(threshold) if threshold else None) == advice["threshold"]
    assert shows(workload, cases * expected["flagged_share"]) and shows(caught, expected["recall"])
    if settings.payoff:
        assert shows(rest[1].lstrip("−"), abs(cases * expected["payoff_per_case"]))
        assert gain == 0 if rest[2] == "–" else shows(rest[2], cases * gain)
    # The large figures.
    large = [each.value for each in figures.figures]
    assert caught in large
    assert shows(large[-1], expected["flagged_share"] * (cases if settings.period else 1))
    if settings.payoff:
        assert large[0] == (rest[1] if rest[2] == "–" else rest[2].lstrip("+"))
    # The marked point.
    (point,) = (each for each in chart.panels[0].marks if isinstance(each, Marker) and each.tone == "accent")
    assert point.label.startswith(label.partition(":")[0])
    assert point.x in (advice["threshold"], pytest.approx(expected["flagged_share"]))
    assert point.y == pytest.approx(cases * gain if settings.payoff else expected["recall"])
    # The headline names no other policy, and no other policy's figures.
    headline = report.headline
    words = {"all": "every case|acting on all", "none": "no cases|doing nothing", "random": "random"}
    words |= {"per_case": "amount|per-case", "baseline": "today’s process", "threshold": rf"{threshold}\b"}
    if stored["doubt"] is None or settings.payoff:
        assert re.search(words[advice["rule"]], headline, re.IGNORECASE), headline
    for amount in re.findall(r"about (\$[\d.,]+\w*)", headline):
        assert amount == large[0].lstrip("−")
    assert set(re.findall(r"catch ([\d.]+%)", headline)) <= {caught}


@each_seed
def test_a_presets_page_one_is_all_about_the_recommended_policy(seed):
    _, report = written(seed, "memo")
    stored, page = report.to_dict(), report.document.sections[0]
    if "recommended" not in stored["policies"] or "preset" not in stored:
        pytest.skip("no advice, or no preset")
    advice, own = stored["policies"]["recommended"], stored["preset"]["policies"]["recommended"]
    ((table,), (figures,)) = (blocks_of(page, kind) for kind in (Table, KeyFigures))
    label, *row = map(plain_text, table.rows[table.highlight])
    thresholds = re.findall(r"(?:≥|≤|below|above) ([\d.]+)", label)
    assert next(map(float, thresholds), None) == advice["threshold"]
    shares = [text for text in (*row, *(each.value for each in figures.figures)) if "%" in text]
    shares += re.findall(r"(?:the|rate of|ity of|stop|keep|reach) ([\d.]+%)", report.headline)
    plain = (advice["out_of_sample"][name] for name in ("recall", "precision"))
    known = [each for each in (*own.values(), *plain) if each is not None]
    assert all(any(shows(text, value) for value in known) for text in shares)
    assert {each.value.lstrip("−") for each in figures.figures} <= {each.lstrip("+−") for each in row}


@each_seed
def test_an_approvals_page_one_is_all_about_the_policy_to_approve(seed):
    _, report = written(seed, "approval")
    stored = report.to_dict()
    if stored["policy"] is None:
        pytest.skip("no policy")
    said = {name: plain_text(text) for name, text in blocks_of(report.document.sections[0], Table)[0].rows}
    thresholds = re.findall(r"score ([\d.]+) or", said["Policy\xa0to\xa0approve"])
    # Of several bands, the highest is named first.
    assert (
        next(map(float, thresholds), None)
        == stored["policy"].get("bands", [stored["policy"]])[-1]["threshold"]
    )
    flagged, caught, *money = MONEY_OR_SHARE.findall(said["Effect"].rpartition("It flags")[2])
    effect = {name: each["value"] for name, each in stored["effect"].items() if each}
    if said["Effect"].startswith(("With it you approve", "With it you automate")):
        assert shows(flagged, 1 - effect["flagged_share"]) and shows(caught, effect["bad_rate"])
    else:
        assert shows(flagged, effect["flagged_share"]) and shows(caught, effect["recall"])
    money = [each for each in money if "$" in each]
    if money:
        cases = report.settings.volume or read(said["Effect"].partition(" per ")[2])[0]
        assert shows(money[0], abs(cases * stored["gain"]["value"]))


@each_seed
def test_a_summarys_subject_and_large_figures_are_of_one_period_and_policy(seed):
    _, report = written(seed, "summary")
    stored, page = report.to_dict(), report.document.sections[0]
    gain = stored["judged"] and (stored["judged"]["findings"] or {}).get("gain")
    if not gain:
        pytest.skip("no payoff, or no outcomes")
    money, workload, *_ = (each.value for each in blocks_of(page, KeyFigures)[0].figures)
    loads = [each["cases"] for each in stored["latest"].get("by_action", {}).values()]
    assert shows(money, abs(gain["value"]))
    assert any(shows(workload, each) for each in loads or [stored["latest"]["flagged"]])
    assert set(re.findall(r"(\$[\d.,]+\w*) (?:saved|gained)", report.subject)) <= {money}


@each_document
def test_most_jobs_are_written_and_not_refused(document):
    """Else the checks above would all be skipped, and prove nothing."""
    count = 0
    for seed in SEEDS:
        with suppress(pytest.skip.Exception):
            count += bool(written(seed, document))
    assert count >= 0.7 * len(SEEDS)
