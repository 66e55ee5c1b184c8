"""Numbers as readers see them."""

import pytest

from reportgen.document.numbers import Limit, Numbers


@pytest.mark.parametrize(
    ("locale", "currency", "value", "text"),
    [
        ("en_US", "USD", -1234.5, "−$1,234.50"),
        ("de_DE", "EUR", 1234.5, "1.234,50\xa0€"),
        ("en_IN", "INR", 1234567, "₹12,34,567"),
        ("en_US", None, 1, "1 point"),
    ],
)
def test_money_follows_the_locale(locale, currency, value, text):
    assert Numbers(locale, currency).exact_money(value) == text


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (0.00004, "0.004%"), (0.476, "48%"), (0.9996, "99.96%"), (1, "100%"), (None, "–")],
)
def test_some_is_never_shown_as_none_or_all(share, text):
    assert Numbers().percent(share) == text


@pytest.mark.parametrize(
    ("value", "text"), [(0.99994, "0.99994"), (1e-10, "1e−10"), (2e17, "2e+17"), (-0.0, "0"), (620.0, "620")]
)
def test_a_threshold_keeps_every_digit(value, text):
    assert Numbers().exact(value) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (32_449.9, "$32,400"),
        (1_054, "$1,050"),
        (999_600, "$1m"),
        (-1_174_000, "−$1.17m"),
        (45.674, "$45.67"),
        (0.0123456, "$0.0123"),
        (-7.8e-10, "$0"),
    ],
)
def test_money_reads_the_same_in_a_sentence_and_in_a_table(value, text):
    numbers = Numbers(currency="USD")
    assert numbers.money(value) == numbers.short_money(value) == text


def test_the_order_of_a_sum_does_not_decide_a_half():
    numbers = Numbers()
    assert numbers.money(1055 - 1e-12) == numbers.money(1055 + 1e-12)
    assert numbers.count(10.5 - 1e-14) == numbers.count(10.5 + 1e-14)
    assert numbers.percent(0.475 - 1e-16) == numbers.percent(0.475 + 1e-16)


@pytest.mark.parametrize(("share", "digits"), [(0.476, "48"), (0.0476, "4.8"), (0.995, "99.5")])
def test_a_share_has_the_same_digits_in_both_its_forms(share, digits):
    assert (Numbers().percent(share), Numbers().of_100(share)) == (f"{digits}%", f"{digits} of 100")


def test_a_stated_value_is_never_rounded():
    numbers = Numbers(currency="USD", stated=[0.125, 2451])
    assert (numbers.percent(0.125), numbers.percent(0.126), numbers.money(2451)) == ("12.5%", "13%", "$2,451")


def test_no_figure_is_rounded_across_a_limit():
    numbers = Numbers(limits=[Limit(0.8, is_floor=True), Limit(0.126, is_floor=False)])
    assert [numbers.percent(each) for each in (0.7996, 0.8004, 0.1255)] == ["79.96%", "80%", "12.6%"]
    assert numbers.percent(0.12600000001) == "12.6%"
    assert numbers.fixed(0.79996) == "0.79996"


def test_tenths_keep_their_zero():
    assert [Numbers(tenths=True).percent(each) for each in (0.48, 0.05, 0.0017, 1)] == [
        "48.0%", "5.0%", "0.17%", "100%",
    ]  # fmt: skip
