import io
import pickle

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text

from reportgen.document.charts import Axis, Bars, Chart, Dots, Guide, Line, Marker, Shade
from reportgen.render.charts.figure import to_figure
from tests.render.samples import curve_grid, other_marks, saving_chart
from tests.render.test_charts import chart_of


def drawn(chart, theme):
    figure = to_figure(chart, theme)
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return figure


def tick_labels(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def test_marks_are_artists_in_data_coordinates(theme):
    chart = chart_of(
        Line([1, 2, 3], [10, 20, None], "Model", low=[9, 18, None], high=[11, 23, None], steps=True),
        Dots([2], [5], "Observed", low=[4], high=[7]),
        Marker(2, 20, "Best"),
        Bars([1, 3], [2, 4], 0.5, "Cases"),
        Guide("y", 15, "Limit"),
        Shade(1.5, 2.5),
    )
    (ax,) = drawn(chart, theme).axes
    lines = {line.get_label(): line for line in ax.lines}
    np.testing.assert_equal(lines["Model"].get_xydata(), [[1, 10], [2, 20], [3, np.nan]])
    assert lines["Model"].get_drawstyle() == "steps-pre" and lines["Model"].get_transform() == ax.transData
    assert lines["Best"].get_xydata().tolist() == [[2, 20]] and list(lines["Limit"].get_ydata()) == [15, 15]
    band, interval = ax.collections
    assert band.get_paths()[0].get_extents().extents.tolist() == [1, 9, 2, 23]
    assert interval.get_segments()[0].tolist() == [[2, 4], [2, 7]]
    assert [(bar.get_center()[0], bar.get_height()) for bar in ax.containers[0]] == [(1, 2), (3, 4)]
    assert set(ax.get_legend_handles_labels()[1]) == {"Model", "Observed", "Best", "Cases", "Limit"}
    best = next(text for text in ax.texts if text.get_text() == "Best")
    assert best.get_position() == pytest.approx((2, 20), rel=0.2)


@pytest.mark.parametrize("log", [False, True])
def test_ticks_keep_their_wording_when_the_limits_change(theme, log):
    share = Axis("{:.0%}".format, "Share flagged", low=0.01, high=1, log=log)
    (ax,) = drawn(chart_of(Line([0.01, 1], [0, 1]), x=share), theme).axes
    assert (ax.get_xscale() == "log", ax.get_xlabel()) == (log, "Share flagged")
    assert ax.get_xlim() == pytest.approx((0.01, 1)) and tick_labels(ax.xaxis)[-1] == "100%"
    ax.set_xlim(0.02, 0.06)
    assert tick_labels(ax.xaxis) == ["2%", "3%", "4%", "5%", "6%"]


def test_a_figure_pickles_with_its_tick_labels(theme):
    figure = to_figure(chart_of(Line([0, 1], [0, 1]), x=Axis(lambda at: f"{at:.0%}")), theme)
    copied = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(figure))))
    copied.draw_without_rendering()
    assert "100%" in tick_labels(copied.axes[0].xaxis)
    assert tick_labels(copied.axes[0].xaxis) == tick_labels(figure.axes[0].xaxis)


def test_named_rows_run_downwards(theme):
    rows = Axis(["North", "South"].__getitem__, low=1.5, high=-0.5, ticks=[0, 1])
    (ax,) = drawn(chart_of(Dots([1, 2], [0, 1]), y=rows), theme).axes
    assert ax.yaxis_inverted() and tick_labels(ax.yaxis) == ["North", "South"]


@pytest.mark.parametrize("sample", [saving_chart, curve_grid, other_marks])
def test_each_panel_is_an_axes_and_nothing_global_changes(sample, theme):
    chart, before = sample(), matplotlib.rcParams.copy()
    assert len(drawn(chart, theme).axes) == len(chart.panels)
    assert matplotlib.rcParams.copy() == before


def test_text_is_never_read_as_a_formula(theme):
    chart = chart_of(Marker(1, 1, "$x^$"), y=Axis(lambda _: "$y^$", "$z^$", ticks=[1]))
    with matplotlib.rc_context({"text.usetex": True}):
        figure = drawn(chart, theme)
    assert {r"\$x^\$", r"\$y^\$", r"\$z^\$"} <= {text.get_text() for text in figure.findobj(Text)}
    figure.axes[0].legend()
    figure.draw_without_rendering()


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("values", [[], [0], [None, None], [0, 1e-300], [-1e18, 1e18], [1, np.inf]])
def test_odd_values_still_draw(theme, values, log):
    axis = Axis("{:g}".format, log=log)
    marks = (Line(values, values, "A", low=values, high=values), Bars(values, values, 1, "B"))
    (ax,) = drawn(chart_of(*marks, x=axis, y=axis), theme).axes
    assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all()


def test_a_chart_with_no_panel_has_only_its_caption(theme):
    figure = drawn(Chart("empty", "Caption", "", ()), theme)
    assert (figure.axes, figure.get_suptitle()) == ([], "Caption")
