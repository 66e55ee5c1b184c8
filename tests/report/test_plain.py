import dataclasses
import datetime

import numpy as np
import pytest

from reportgen.analysis.stats.estimate import Estimate
from reportgen.report.plain import plain


def test_values_become_strict_json():
    value = {1: (Estimate(0.5, -np.inf, np.nan), np.array([1, 2]), np.True_, datetime.date(2026, 1, 2))}
    assert plain(value) == {"1": [{"value": 0.5, "low": None, "high": None}, [1, 2], True, "2026-01-02"]}


@pytest.mark.parametrize(("bases", "values"), [((), ()), ((Estimate,), (1, 0, 2))])
def test_a_dataclass_with_no_writer_is_an_error(bases, values):
    kind = dataclasses.make_dataclass("Unwritten", ["extra"], bases=bases, frozen=True)
    with pytest.raises(TypeError, match="Unwritten has no JSON writer"):
        plain({"results": [kind(*values, 3)]})
