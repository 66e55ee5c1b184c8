"""Every kind of memo says what its figures say."""

import itertools
import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen import InputError
from reportgen.document.blocks import Heading, KeyFigures, Table, plain_text
from tests.scenarios import SCENARIOS, report_for, simulate

HEADLINES = {
    "capacity": r"Lower the threshold from 0\.5 to 0\.18\d* to save about \$(19|20)\d,000 a month",
    "raise": r"Raise the threshold from 0\.5 to 0\.8\d to gain about €[\d,]+ per 1,000 cases",
    "keep": r"Keep the threshold at 0\.5: ",
    "comply": r"Raise the threshold from 0\.05 to [\d.]+ to stay within capacity, giving up about \$",
    "unclear": r".* but the data is too thin to be sure",
    "no_lead": "Skip the model, which does not pay at these stakes: the best course is to flag every case",
    "noise": "Skip the model, which is no better than chance",
    "thirty_rows": "Too little data",
    "integers": r"Investigate claims that score \d+ or less to save",
    "no_payoff": r"The top 10% of cases holds 4\d% of positive cases",
    "everything": "Choose the claims to investigate by both “score” and amount, .* over today’s process",
}


def visible_text(report):
    page = re.sub(r"(?s)<(style|script)\b.*?</\1>", " ", report.to_html())
    return re.sub(r"<[^>]+>", " ", page)


def assert_reads_cleanly(report):
    assert not re.findall(r"\b(?:None|nan|inf|NaN)\b|[{}]", visible_text(report))
    assert json.loads(report.to_json())["headline"] == report.headline


def amount(text):
    digits = float(re.sub(r"[^\d.]", "", text) or 0) * {"k": 1e3, "m": 1e6}.get(text[-1], 1)
    return -digits if text.startswith("−") else digits


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_memo_reads_cleanly_and_its_table_adds_up_to_its_key_figure(name):
    report = report_for(name)
    assert_reads_cleanly(report)
    assert re.match(HEADLINES.get(name, "."), report.headline)
    if report.verdict != "change":
        return
    blocks = report.document.sections[0].blocks
    table = next(each for each in blocks if isinstance(each, Table))
    figure = next(each for each in blocks if isinstance(each, KeyFigures)).figures[0]
    reference = next(row for row in table.rows if row[-1] == "–")
    sign = -1 if table.header[-2] == "Total cost" else 1
    for row in table.rows:
        # Each is rounded on its own, to three digits.
        slack = sum(abs(amount(each)) for each in (row[-2], reference[-2], row[-1])) / 200
        assert sign * (amount(row[-2]) - amount(reference[-2])) == pytest.approx(amount(row[-1]), abs=slack)
    assert amount(figure.value) == amount(table.rows[0][-1])
    gain = report.results.decision.gain.value * (
        report.settings.volume or amount(re.search(r"per ([\d,]+)", report.headline)[1])
    )
    assert amount(table.rows[0][-1]) == pytest.approx(gain, rel=0.005)


def test_page_one_states_all_four_payoffs():
    assert (
        "Each catch is worth 80% of its amount less $120, each false alarm costs $120, each miss is worth "
        "nothing, and each claim rightly left alone is worth nothing."
    ) in visible_text(report_for("everything", one_page=True))


def test_a_gain_that_needs_no_model_is_called_that():
    assert "Most of the gain needs no model" in visible_text(report_for("raise", one_page=True))


@pytest.mark.parametrize(
    ("score", "warning"),
    [
        (lambda f: 0.3, "Every score is the same"),
        (lambda f: (f.score > 0.1) * 1, "only two values"),
        (lambda f: f.label + f.noise / 2, "nearly perfect"),
        (lambda f: 0.5 + f.score / 2, "No score is below 0.5"),
    ],
)
def test_odd_scores_are_called_out_on_page_one_and_in_the_terminal(score, warning):
    report = reportgen.analyze(
        simulate(500).assign(score=score),
        label="label",
        score="score",
        payoff="fp=-1,fn=-9",
        one_page=True,
        probability=("0.5" in warning) or None,
    )
    assert warning in visible_text(report)
    assert warning in " ".join(report.notices)


def test_rows_left_out_are_counted_on_page_one():
    frame = simulate(500)
    frame.loc[:6, "score"] = np.nan
    report = reportgen.analyze(frame, label="label", score="score", one_page=True)
    assert "Left out: 7 rows" in visible_text(report)
    assert report.to_dict()["data"]["excluded"] == 7


def test_a_section_appears_only_with_its_input():
    def keys(name):
        return {section.key for section in report_for(name).document.sections}

    assert keys("everything") - keys("lower") == {"models", "baseline", "amounts", "segments"}
    assert keys("no_payoff") - keys("lower") == {"trades"}


SHAPES = {
    "as_is": lambda score: score,
    "tied": lambda score: score.round(1),
    "hard": lambda score: (score > score.median()) * 1.0,
    "constant": lambda score: 0 * score + 0.4,
    "points": lambda score: (score * 900 - 300).round(),
    "tiny": lambda score: score * 1e-9,
    "huge": lambda score: np.exp(40 * score),
    "near_one": lambda score: (1 - (1 - score) * 1e-5).astype("float32"),
}
PAYOFFS = [
    None, "fp=-1,fn=-9", "tp=5,fp=-500", "fn=-1", "fp=-1", "tp=1,tn=1", "tp=1e9,fp=-0.001",
    "fn=-amount,fp=-90", "tp=0.1*amount-100,fp=-0.02*amount",
]  # fmt: skip
EXTRAS = {
    "capacity": st.sampled_from(["0.1%", "7%", "60%", "100%"]),
    "current_threshold": st.sampled_from([0, 0.2, 0.5, 1, 700]),
    "min_recall": st.sampled_from([0, 0.5, 1]),
    "min_precision": st.sampled_from([0.2, 0.9]),
    "max_false_alarm_rate": st.sampled_from([0, 0.3]),
    "base_rate": st.sampled_from([0.001, 0.9]),
    "weight": st.just("amount"),
    "group": st.just("customer"),
    "segment": st.sampled_from(["region", "customer"]),
    "baseline": st.sampled_from(["weaker", "noise"]),
    "score": st.just(["score", "weaker"]),
    "volume": st.sampled_from([3, 10**7]),
    "period": st.just("week"),
    "currency": st.just("JPY"),
}


@st.composite
def mixtures(draw):
    rows = draw(st.sampled_from([4, 25, 300, 1500]))
    frame = simulate(
        rows,
        draw(st.sampled_from([-4, -1, 2])),
        draw(st.sampled_from([0.1, 1.5, 9])),
        draw(st.integers(0, 99)),
    )
    frame.loc[:1, "label"] = [0, 1]
    frame = frame.assign(
        score=SHAPES[draw(st.sampled_from(list(SHAPES)))](frame.score), customer=np.arange(rows) // 2
    )
    chosen = draw(st.lists(st.sampled_from(list(EXTRAS)), max_size=5, unique=True))
    return frame, {
        "score": "score",
        "payoff": draw(st.sampled_from(PAYOFFS)),
        **{key: draw(EXTRAS[key]) for key in chosen},
    }


@settings(max_examples=80)
@given(mixtures())
def test_any_mixture_of_features_gives_a_clean_memo_or_a_question(mixture):
    frame, chosen = mixture
    try:
        report = reportgen.analyze(frame, label="label", **chosen)
    except InputError:
        return
    assert_reads_cleanly(report)
    if report.policy is not None and report.results.doubt is None:
        assert report.results.options["recommended"].within_limits


def test_a_recall_target_alone_leads_the_whole_page():
    report = reportgen.analyze(simulate(), label="label", score="score", target_recall="90%")
    assert report.headline.startswith("To catch 90%")
    assert report.key_figures[0].startswith("90% of positive cases caught")


def test_capacity_that_ties_leave_idle_is_pointed_out():
    frame = simulate().assign(score=lambda f: f.score.rank(pct=True).mul(10).apply(np.ceil))
    report = reportgen.analyze(frame, label="label", score="score", payoff="fp=-1,fn=-30", capacity="25%")
    assert report.threshold == 9
    assert "leave some of the capacity idle" in visible_text(report)


def test_a_best_estimate_that_showed_no_gain_claims_none():
    reports = (
        reportgen.analyze(simulate(300, seed=seed), label="label", score="score", payoff="fp=-1,fn=-4")
        for seed in range(60)
    )
    report = next(
        each
        for each in reports
        if each.verdict == "inconclusive"
        and each.threshold not in (None, 0.5)
        and each.results.decision.gain.value < 0
    )
    assert report.headline.endswith("is the best estimate, but the data is too thin to show a gain")
    assert_reads_cleanly(report)


@pytest.mark.parametrize("name", ["capacity", "keep", "unclear", "noise", "unreachable", "no_payoff"])
def test_the_first_screen_ends_with_the_next_step(name):
    blocks = report_for(name, owner="the head of claims", decide_by="2027-03-12").document.sections[0].blocks
    *_, last = itertools.takewhile(lambda block: not isinstance(block, Heading), blocks)
    assert re.fullmatch(r"Next step: .* for the head of claims, by March 12, 2027\.", plain_text(last.text))


def test_a_limit_that_may_be_missed_is_the_main_risk():
    assert "Main risk:  The limit may be missed: the policy must catch at least 95%" in visible_text(
        report_for("recall_floor", one_page=True)
    )


def test_names_keep_columns_out_of_page_one():
    names = {
        "score": "the new model",
        "weaker": "the old model",
        "amount": "claim size",
        "rule": "the red flags",
    }
    report = report_for("everything", names=names | {"absent": "nothing"}, one_page=True)
    assert report.headline.startswith("Choose the claims to investigate by both the new model and claim size")
    assert not re.findall(r"“(?:score|weaker|rule)”|\bamount\b", visible_text(report))
    assert any("'names.absent'" in each for each in report.notices)


def test_page_one_names_the_base_rate_where_only_it_turns_the_gain_into_a_loss():
    """Today's process overruns the capacity, so it gains on the advice as positives grow common."""
    random = np.random.default_rng(0)
    log_odds = random.normal(-1.3, 1.5, 6000)
    chances = 1 / (1 + np.exp(-log_odds))
    rule = log_odds + random.normal(0, 3, 6000)
    report = reportgen.analyze(
        {"label": random.random(6000) < chances, "score": chances, "rule": rule > np.quantile(rule, 0.72)},
        label="label",
        score="score",
        baseline="rule",
        payoff="tp=400,fp=-65",
        capacity="22%",
    )
    drivers = report.to_dict()["sensitivity"]
    assert min(each["value"] for each in drivers["base_rate"]["gains"]) < 0
    assert drivers["tp"]["break_even"] is drivers["fp"]["break_even"] is None
    even = f"{drivers['base_rate']['break_even']:.0%}"
    assert f"only as long as less than {even} of cases are positive" in report.to_markdown()
