"""Settings as people type them."""

import datetime

import numpy as np
import pandas as pd
import pytest

from reportgen import InputError, Payoff
from reportgen.settings import Settings


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"payoff": "fp=120,fn=2400"}, "positive numbers"),
        ({"payoff": "tp=0"}, "every policy is worth the same"),
        ({"payoff": "fnn=-1"}, "Did you mean 'fn'"),
        ({"capacity": 0.4}, "'40%'"),
        ({"capacity": 400}, "needs 'volume'"),
        ({"target_recall": 95}, "not a share"),
        ({"target_recall": 0}, "above 0%"),
        ({"min_auc": 0.7}, r"It belongs in \[gates\]"),
        ({"fp": -1}, r"It belongs in \[payoff\] or \[ranges\]"),
        ({"threshold": 0.2}, r"\[approval\].*'current_threshold'"),
        ({"approval": {"min_auc": 0.7}}, r"part of \[approval\]. It belongs in \[gates\]"),
        ({"nouns": "case=claim,logo=a.png"}, r"It belongs in \[brand\]"),
        ({"ranges": {"currency": "USD"}}, "Move it to the top"),
        ({"base_rate": "150%"}, "not a share"),
        ({"payoff": "fp=-120,fn=-2.400", "locale": "de_DE"}, "Write 2400"),
        ({"currency": "$"}, "USD"),
        ({"locale": "klingon"}, "not a locale"),
        ({"ranges": "fn=0.5x:2x"}, "needs 'payoff'"),
        ({"payoff": "fp=-1,fn=-9", "ranges": "fn=5:20"}, "Costs are negative"),
        ({"payoff": pd.DataFrame([[1, -9], [-1, 0]], [1, 0], [1, 0])}, "which cell is which"),
        ({"payoff": pd.DataFrame([[0, -9], [-1, 1]]).rename_axis("predicted")}, "which cell is which"),
        ({"payoff": {"fn": -pd.Series([5, 6])}}, "amounts="),
        ({"report_date": "04/01/2027"}, "year first"),
        ({"as_of": 20270104.5}, "year first"),
        ({"as_of": "2027-01-03T23:30Z"}, "time zone"),
        ({"nouns": "acton=audit"}, "Did you mean 'action'"),
    ],
)
def test_a_bad_setting_says_how_to_fix_it(given, message):
    with pytest.raises(InputError, match=message):
        Settings.read(given)


@pytest.mark.parametrize("name", ["target_recall", "base_rate", "min_recall", "max_false_alarm_rate"])
def test_a_share_is_a_fraction_or_a_percentage(name):
    assert Settings.read({name: 0.9}) == Settings.read({name: "0.9"}) == Settings.read({name: "90%"})


def test_settings_survive_being_stored():
    settings = Settings.read(
        {
            "payoff": "tp=0.8*amount-120,fp=-120",
            "capacity": "7%",
            "audit": [10, "2.5%"],
            "volume": 25,
            "ranges": "fp=0.5x:3x",
        }
    )
    assert Settings.read(settings.model_dump(mode="json")) == settings


def test_pandas_and_numpy_values_are_settings_too():
    payoff = Payoff(tp=1, fp=-1, fn=-9)
    for given in (pd.DataFrame([[0, -1], [-9, 1]]), pd.Series({"fn": -9, "tp": 1, "fp": -1})):
        assert Settings.read({"payoff": given}).payoff == payoff
    for given in (datetime.datetime(2027, 1, 4, 9), pd.Timestamp("2027-01-04"), np.datetime64("2027-01-04")):
        assert Settings.read({"as_of": given}).as_of == datetime.date(2027, 1, 4)
    assert Settings.read({"target_recall": np.array(["5%", "90%"])}).target_recall == (0.05, 0.9)
