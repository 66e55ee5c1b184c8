"""Payoff cells as arithmetic over numbers, assumptions and columns."""

import random

import numpy as np
import pytest

from reportgen import InputError, Payoff
from reportgen.settings import Settings
from reportgen.settings.cell import parse_cell, parse_stored_cell

COLUMNS = {"fee": np.array([20.0, 75.0, -3.0]), "months": np.array([1.0, 24.0, 7.0])}
ASSUMED = {"margin": 0.6, "cap": 50.0}


@pytest.mark.parametrize(
    ("text", "constant", "slopes"),
    [
        ("-amount", 0, {"amount": -1}),
        ("0.8*amount-120", -120, {"amount": 0.8}),
        ("-120 + amount / 4", -120, {"amount": 0.25}),
        ("`Loss (EUR)`*2", 0, {"Loss (EUR)": 2}),
        ("−2*Monthly Charges 2", 0, {"Monthly Charges 2": -2}),
        ("max - order.total", 0, {"max": 1, "order.total": -1}),
        ("0*amount + 1e3", 1000, {}),
        ("7% * (a + 100) - b", 7.000000000000001, {"a": 0.07, "b": -1}),
        ("margin * fee * (months - 2)", 0, {"fee * months": 0.6, "fee": -1.2}),
        ("-min(fee, cap) / (1 + margin)", 0, {"min(fee, 50)": -0.625}),
    ],
)
def test_a_cell_is_a_sum_of_amounts(text, constant, slopes):
    cell = parse_cell("tp", text).under(ASSUMED, "tp")
    assert (cell.constant, cell.slopes) == (constant, slopes)
    assert parse_stored_cell("tp", cell.as_numbers()) == cell


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("__import__('os')", "out of place"),
        ("2,400", "thousands"),
        ("min(amount, 2,400)", "thousands"),
        ("$120", "currency"),
        ("amount**2", "'\\*' is out of place"),
        ("", "ends too early"),
        ("max(amount)", "cannot be read"),
        ("amount/0", "divides by zero"),
        ("amount/(cap - 50)", "divides by zero with cap = 50"),
        ("1e400", "beyond"),
        ("1e14*cap", "beyond"),
        ("1+" * 250 + "1", "limit is 500"),
        ("(" * 11 + "1" + ")" * 11, "more than 10 deep"),
        ("*".join(f"(a{at}+b{at})" for at in range(30)), "more than 20 terms"),
    ],
)
def test_any_other_cell_is_refused(text, cause):
    with pytest.raises(InputError, match=f"Payoff tp.*{cause}"):
        Settings.read({"payoff": {"tp": text}, "assumptions": ASSUMED})


def random_formula(draw, depth=3):
    if not depth or draw.random() < 0.2:
        return draw.choice(["fee", "months", "margin", "cap", "2", "0.5", "-3", "-fee", "1", "0"])
    a, b = random_formula(draw, depth - 1), random_formula(draw, depth - 1)
    forms = [f"{a} {sign} {b}" for sign in "+-*/"] + [f"({a}) {sign} ({b})" for sign in "-*/"]
    return draw.choice([*forms, f"min({a}, {b})", f"max({a}, {b}, 4)"])


def test_a_formula_is_worth_what_python_makes_of_it():
    draw, compared = random.Random(1), 0
    for _ in range(1500):
        text = random_formula(draw)
        rows = [{name: float(each[row]) for name, each in COLUMNS.items()} for row in range(3)]
        try:
            expected = [eval(text, {}, ASSUMED | row) for row in rows]
        except ZeroDivisionError:
            continue
        cell = parse_cell("tp", text).under(ASSUMED, "tp")
        retyped = parse_cell("tp", str(cell.formula)).under(ASSUMED, "tp")
        for each in (cell, retyped, parse_stored_cell("tp", cell.as_numbers())):
            assert each.at(COLUMNS) + np.zeros(3) == pytest.approx(expected, abs=1e-7), text
        compared += 1
    assert compared > 1000


def test_a_damaged_formula_gives_a_payoff_or_an_input_error():
    draw, outcomes = random.Random(2), {"read": 0, "refused": 0}
    pieces = [*"()+-*/,.%`'\"\\ \n\x00e_²٣−$;[]", "min(", "1e308", "1e-320", "9" * 400, "((((((", "/0", "nan"]
    for _ in range(4000):
        text = random_formula(draw)
        for _ in range(draw.randint(1, 3)):
            at = draw.randint(0, len(text))
            text = text[:at] + draw.choice([*pieces, ""]) + text[at + draw.randint(0, 2) :]
        try:
            payoff = Settings.read({"payoff": {"tp": text, "fp": -1}, "assumptions": ASSUMED}).payoff
        except InputError as error:
            assert "cannot be read" in str(error) or "Value error" not in str(error)
            outcomes["refused"] += 1
        else:
            assert np.isfinite([payoff.tp.constant, *payoff.tp.slopes.values()]).all(), text
            assert parse_stored_cell("tp", payoff.tp.as_numbers()).constant == pytest.approx(
                payoff.tp.constant
            )
            outcomes["read"] += 1
    assert min(outcomes.values()) > 300


def test_success_rate_and_action_cost_are_worked_into_the_cells():
    given = {
        "payoff": {"tp": "margin * fee", "fn": -10, "fp": -1},
        "assumptions": {"margin": {"value": "60%", "range": ["50%", "70%"]}, "offer": 40},
        "success_rate": "25%",
        "action_cost": "offer + 5",
    }
    settings = Settings.read(given)
    assert settings.payoff == Payoff(tp="0.15*fee - 52.5", fp=-46, fn=-10)
    assert Settings.read(settings.model_dump(mode="json")) == settings
    assert settings.model_dump()["payoff"]["tp"] == "margin * fee"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"budget": 100}, "needs 'action_cost'"),
        ({"success_rate": 30}, "like 30% or 0.3"),
        ({"success_rate": "saves"}, "not an assumption"),
        ({"action_cost": -5}, "without a minus sign"),
        ({"payoff": None, "action_cost": 5}, "needs 'payoff'"),
        ({"ranges": "success_rate=10%:50%"}, "needs 'success_rate'"),
        ({"assumptions": {"save rate": 1}}, "cannot name an assumption"),
        ({"assumptions": {"budget": 1}}, "top of the file"),
        ({"assumptions": {"m": {"vlaue": 1}}}, "Did you mean 'value'"),
        ({"assumptions": {"m": {"value": "60%", "range": [50, 70]}}}, "leaves out its value"),
        ({"assumptions": "m=1,200"}, "not a number"),
    ],
)
def test_bad_assumptions_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        Settings.read({"payoff": "tp=100,fp=-1"} | given)
