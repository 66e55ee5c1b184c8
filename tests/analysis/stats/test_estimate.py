import pytest

from reportgen.analysis.stats.estimate import critical_value, two_sided_p_value


@pytest.mark.parametrize(("groups", "printed"), [(2, 12.706), (3, 4.303), (12, 2.201), (None, 1.960)])
def test_critical_values_are_those_of_the_t_table(groups, printed):
    assert critical_value(groups=groups) == pytest.approx(printed, abs=5e-4)


@pytest.mark.parametrize("groups", [2, 12, None])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_an_interval_that_just_reaches_zero_has_the_p_value_of_its_level(groups, level):
    assert two_sided_p_value(-critical_value(level, groups), groups) == pytest.approx(1 - level)
