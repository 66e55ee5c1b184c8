import io
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from reportgen.document.blocks import Section
from reportgen.document.charts import Axis, Bars, Chart, Dots, Guide, Line, Marker, Panel, Shade
from reportgen.render.charts.layout import lay_out
from reportgen.render.charts.picture import chart_files, draw, to_png, to_svg
from reportgen.render.charts.shapes import Box, Disc, Outline, Words, clipped_line, spaced, thinned
from reportgen.render.charts.svg import inline_svg
from reportgen.settings import Settings
from tests.render.samples import curve_grid, document, other_marks, saving_chart

PLAIN = Axis("{:g}".format)


def chart_of(*marks, x=PLAIN, y=PLAIN, columns=1):
    return Chart("chart", "Caption", "Alt", (Panel(x, y, marks),) * columns, columns, 50)


def of_kind(drawing, kind):
    return [shape for shape in drawing.shapes if isinstance(shape, kind)]


def assert_legible(drawing, theme):
    """By matplotlib's geometry, not the layout's own: no words touch other words, a line or the edge."""
    boxes = []
    for words in of_kind(drawing, Words):
        width = theme.typeface.width(words.text, words.size, words.bold)
        boxes.append(Bbox.from_bounds(words.x, words.y - 0.72 * words.size, width, 0.92 * words.size))
    assert not any(one.fully_overlaps(other) for one, other in combinations(boxes, 2))
    lines = [Path(path) for shape in of_kind(drawing, Outline) if shape.stroke for path in shape.paths]
    for box in boxes:
        assert -0.01 <= box.x0 <= box.x1 <= drawing.width and 0 <= box.y0 <= box.y1 <= drawing.height
        assert not any(line.intersects_bbox(box, filled=False) for line in lines)
        assert not any(box.padded(disc.radius).contains(disc.x, disc.y) for disc in of_kind(drawing, Disc))


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("chart", [saving_chart, curve_grid, other_marks])
def test_samples_are_legible(chart, narrow, theme):
    assert_legible(lay_out(chart(), theme, narrow=narrow), theme)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10**6), lines=st.integers(1, 6), markers=st.integers(0, 4), columns=st.integers(1, 3)
)
def test_every_label_is_printed_and_none_overlaps(theme, seed, lines, markers, columns):
    random = np.random.default_rng(seed)
    x = np.linspace(0, 1, 30)
    marks = [Line(x, random.normal(0, 1, 30).cumsum(), f"Line{at}") for at in range(lines)]
    marks += [Marker(x[at], marks[0].y[at], f"Marker{at} is worth $293k") for at in range(markers)]
    marks += [Guide("x", random.random(), "Guide"), Shade(0, random.uniform(0.01, 1), "Shade of doubt")]
    drawing = lay_out(chart_of(*marks, columns=columns), theme)
    assert_legible(drawing, theme)
    printed = " ".join(words.text for words in of_kind(drawing, Words))
    assert all(printed.count(mark.label) == columns for mark in marks)


@pytest.mark.parametrize("rows", [3, 50, 200])
def test_named_rows_stay_apart_and_on_the_page(theme, rows):
    names = Axis(lambda at: f"Region {at}" + " and more" * (at % 3 * 9), low=rows, high=-1, ticks=range(rows))
    drawing = lay_out(chart_of(Dots(range(rows), range(rows)), y=names), theme)
    assert_legible(drawing, theme)
    assert drawing.height < theme.text_height
    assert rows > 50 or sum(words.text.startswith("Region") for words in of_kind(drawing, Words)) == rows


@pytest.mark.parametrize(("log", "values"), [(False, [-10, 0, 10]), (True, [0.001, 0.01, 0.1])])
def test_a_point_stands_at_its_tick(theme, log, values):
    axis = Axis("{:g}".format, low=values[0], high=values[-1], log=log)
    drawing = lay_out(chart_of(Dots(values, values), x=axis, y=axis), theme)
    first, middle, last = of_kind(drawing, Disc)
    assert (middle.x, middle.y) == pytest.approx(((first.x + last.x) / 2, (first.y + last.y) / 2))
    assert first.x < last.x and first.y > last.y
    side, below = (words for words in of_kind(drawing, Words) if words.text == f"{values[1]:g}")
    assert side.y - 0.3 * side.size == pytest.approx(middle.y, abs=0.5)
    assert below.x + theme.typeface.width(below.text, below.size) / 2 == pytest.approx(middle.x)


def test_a_step_holds_up_to_its_own_x_and_none_is_a_gap(theme):
    line = Line([0, 1, 2, 3, 4], [3, 1, None, 2, 2], steps=True)
    drawn = next(
        shape for shape in of_kind(lay_out(chart_of(line), theme), Outline) if shape.stroke == theme.accent
    )
    (start, corner, end), second = drawn.paths
    assert start[0] == corner[0] < end[0] < second[0, 0] and start[1] < corner[1] == end[1]


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "values",
    [
        [],
        [0],
        [5, 5],
        [None, None],
        [0, 1e-300],
        [-1e18, 1e18],
        [1, np.inf],
        [0.99991, 0.99996],
        [1, 1 + 1e-14],
    ],
)
def test_odd_values_still_draw(theme, values, log):
    axis = Axis("{:g}".format, log=log)
    marks = (
        Line(values, values, "A", low=values, high=values),
        Bars(values, values, 1, "B"),
        Dots(values, values),
    )
    svg = inline_svg(lay_out(chart_of(*marks, x=axis, y=axis), theme), "", theme)
    assert "nan" not in svg and "inf" not in svg


@given(st.integers(0, 10**6))
def test_clipping_keeps_just_what_is_in_the_frame(seed):
    line = np.random.default_rng(seed).uniform(-50, 150, (8, 2))
    kept = sum(np.hypot(*np.diff(part, axis=0).T).sum() for part in clipped_line(line, Box(0, 0, 100, 100)))
    samples = spaced(line, 0.02)
    assert kept == pytest.approx(((samples >= 0) & (samples <= 100)).all(axis=1).sum() * 0.02, abs=1)


def test_thinning_keeps_the_shape_and_a_spike():
    x = np.linspace(0, 400, 100_000)
    y = 50 * np.sin(x / 60)
    y[777] += 30
    thin = thinned(np.column_stack([x, y]))
    assert len(thin) < 100 and y[777] in thin[:, 1]
    assert np.median(np.abs(np.interp(x, *thin.T) - y)) < 0.1


def test_a_long_number_on_an_axis_is_not_broken(theme):
    chart = chart_of(Line([0, 1], [0, -1e13]), y=Axis("{:,.0f}".format), columns=3)
    assert "-10,000,000,000,000" in [words.text for words in of_kind(lay_out(chart, theme), Words)]


def test_on_a_phone_a_column_stays_under_its_title(theme):
    panels = [
        Panel(Axis(str, label), PLAIN, (), title)
        for title, label in zip(["A", "B", "", ""], "abcd", strict=True)
    ]
    drawing = lay_out(Chart("grid", "", "", tuple(panels), columns=2), theme, narrow=True)
    assert "".join(words.text for words in of_kind(drawing, Words) if words.text.isalpha()) == "AacBbd"


def test_formats_share_one_layout(theme):
    chart = saving_chart()
    assert lay_out(chart, theme) is lay_out(chart, theme)


def test_a_figure_prints_text_as_typed_whatever_matplotlib_is_set_to(theme):
    chart = chart_of(Marker(1, 1, "$x^$ <b>\n{{7*7}}"))
    figure = draw(chart, theme)
    assert {"$x^$ <b>", "{{7*7}}"} <= {text.get_text() for text in figure.findobj(Text)}
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight", "figure.facecolor": "k"}):
        assert to_png(draw(chart, theme)) == to_png(figure)
    assert to_svg(figure) == to_svg(draw(chart, theme))


def test_files_for_slides():
    chart = Chart("../by region", "Caption", "What it shows", saving_chart().panels)
    files = chart_files(
        document(Section("decision", None, (chart,))), Settings.read({"brand": "accent=#006400"})
    )
    assert list(files) == ["01-by-region.png", "01-by-region.svg"]
    picture = np.asarray(Image.open(io.BytesIO(files["01-by-region.png"])).convert("RGB"))
    assert (picture == (0, 100, 0)).all(axis=2).sum() > 1000
    svg = ElementTree.fromstring(files["01-by-region.svg"])
    assert svg.findtext("{*}title") == "What it shows" and svg.find(".//{*}text") is None


def test_in_a_small_panel_a_line_that_is_hemmed_in_is_named_in_a_key(theme):
    x = np.linspace(0, 1, 50)
    names = {"Upper": 0.56, "Middle": 0.5, "Lower": 0.44}
    marks = tuple(Line(x, level + 0.2 * x, name) for name, level in names.items())
    panel = Panel(Axis(str, low=0, high=1), Axis(str, low=0, high=1), marks)
    shapes = lay_out(
        Chart("hemmed", "", "", (panel, *[Panel(panel.x, panel.y, ())] * 2), 3, 45), theme
    ).shapes
    heights = {each.text: each.y for each in shapes if isinstance(each, Words)}
    lowest_tick = max(y for text, y in heights.items() if text not in names)
    assert heights["Upper"] < heights["Lower"] < lowest_tick < heights["Middle"]
