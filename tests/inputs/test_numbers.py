import numpy as np
import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from reportgen.errors import InputError
from reportgen.inputs.arrow import from_texts
from reportgen.inputs.table import Column, numbered_from_one
from reportgen.inputs.values.numbers import read_numbers


def parse(cells, **marks):
    return read_numbers(Column("x", from_texts(cells), numbered_from_one("t")), **marks).tolist()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["12.5%", "7 %", "-0.1%"], [0.125, 0.07, -0.001]),
        (["12,5%", "100%"], [0.125, 1]),
        (["$1,234.50", "-$5", "$-6", "($7.25)", "$(8)", "$ -"], [1234.5, -5, -6, -7.25, -8, 0]),
        (["1.234,50 €", "5 €", "3,5-"], [1234.5, 5, -3.5]),
        (["5-", "12-", "7"], [-5, -12, 7]),
        (["1\u202f234,567", "1\xa0000"], [1234.567, 1000]),
        (["CHF 1'234.50", "CHF 2"], [1234.5, 2]),
        (["12,34,567", "1,234"], [1234567, 1234]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["−1.5", "+2", ".5", "5.", "1E-3", "０．５"], [-1.5, 2, 0.5, 5, 0.001, 0.5]),
        (["1,5E-03"], [0.0015]),
        (["Yes", "no", "TRUE"], [1, 0, 1]),
    ],
)
def test_spellings(cells, numbers):
    assert parse(cells) == numbers


def test_missing_cells():
    assert np.isnan(parse(["", " ", "NA", "n/a", "#N/A", "NULL", "nan", ".", "-"])).all()


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1,234", "12"], "'1,234' in row 1 of t, where the mark could be .* 'decimal'"),
        (["0.5", "0,5"], "mixes decimal marks"),
        (["1", "about 2"], "'about 2' in row 2 of t, which is not a number"),
        (["1", "#DIV/0!"], "not a number"),
        (["1", "ABC123"], "not a number"),
        (["1", "2026-01-02"], "not a number"),
        (["1,23,4"], "not a number"),
        (["5k"], "not a number"),
        (["1e999"], "not a finite number"),
        (["$5", "€5"], "mixes currencies"),
        (["12%", "15"], "no % sign"),
    ],
)
def test_refusals(cells, cause):
    with pytest.raises(InputError, match=cause):
        parse(cells)


def test_the_setting_settles_an_unclear_mark():
    assert parse(["1,234"], stated=".") == parse(["1.234"], stated=",") == [1234]
    assert parse(["1,234"], stated=",") == [1.234]
    with pytest.raises(InputError, match="'decimal' is ','"):
        parse(["1.234", "12.5"], stated=",")


def test_other_columns_settle_an_unclear_mark(load, refusal):
    def amounts(text):
        return load(text, payoff="fn=-amount").amounts["amount"].tolist()

    assert amounts("label;score;amount\n1;0,9;1.234\n0;0,1;5\n") == [1234, 5]
    assert amounts('label,score,amount\n1,0.9,"1,234"\n0,0.1,5\n') == [1234, 5]
    assert amounts("label;score;amount\n" + "1;0,9;5\n" * 2000 + "0;0,1;1.234\n")[-1] == 1234
    assert "'decimal'" in refusal("label;score;amount\n1;90;1.234\n0;10;5\n", payoff="fn=-amount")


@given(st.lists(st.floats(-1e300, 1e300), min_size=1))
def test_text_is_correctly_rounded(numbers):
    assert parse([f"{number:.17e}" for number in numbers]) == numbers


def test_the_fast_path_is_correctly_rounded(load):
    cells = [f"{score:.22f}" for score in np.random.default_rng(0).random(3000)]
    cases = load("score\n" + "\n".join(cells), mode="unused")
    assert cases.scores["score"].tolist() == [float(cell) for cell in cells]


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=5),
    st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "nl_NL", "pt_BR", "sv_SE"]),
    st.sampled_from(["standard", "accounting"]),
)
def test_money_as_each_locale_writes_it(cents, locale, style):
    cells = [format_currency(each / 100, "EUR", locale=locale, format_type=style) for each in cents]
    assert parse(cells) == [each / 100 for each in cents]
