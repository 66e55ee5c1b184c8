"""A panel as a native chart: the XML part that PowerPoint and Word share, and its workbook."""

import datetime
from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.document.charts import Chart, Panel
from reportgen.render.charts.scale import Scale
from reportgen.render.writers.office.categories import Categories
from reportgen.render.writers.office.frame import Frame, Numbering
from reportgen.render.writers.office.look import Colour, Look
from reportgen.render.writers.office.package import NAMESPACES, declared, emu, xml_text
from reportgen.render.writers.office.series import Label, Series, Stroke, series_of
from reportgen.render.writers.office.workbook import ChartData

_DASHES = {"solid": "solid", "dashed": "dash", "dotted": "sysDot", "dashdot": "dashDot"}
_TYPES = "application/vnd.openxmlformats-officedocument"
_NO_LINE = "<a:ln><a:noFill/></a:ln>"
_CLEAR = f"<c:spPr><a:noFill/>{_NO_LINE}</c:spPr>"
_AXES = '<c:axId val="1"/><c:axId val="2"/>'
# Whether Office draws a line to a label that has been moved.
_LEADERS = (
    '<c:extLst><c:ext uri="{CE6537A1-D6FC-4f65-9D91-7224C49458BB}" '
    'xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart">'
    '<c15:showLeaderLines val="%d"/></c:ext></c:extLst>'
)


def description(chart: Chart, panel: Panel) -> str:
    """A panel's alt text."""
    return f"{panel.title}. {chart.alt}" if panel.title else chart.alt


def chart_graphic(
    owner: Any, new_part: Callable[[str, str, bytes], Any], frame: Frame, look: Look, date: datetime.date
) -> str:
    """Add the chart to a slide's or a document's part, and return the graphic that shows it.

    ``new_part`` takes a pattern for the name, a content type and the content.
    """
    writer = _ChartWriter(frame, look)
    chart = new_part("charts/chart%d.xml", f"{_TYPES}.drawingml.chart+xml", writer.xml().encode())
    key = owner.relate_to(chart, f"{NAMESPACES['r']}/chart")
    book = new_part("embeddings/chart%d.xlsx", f"{_TYPES}.spreadsheetml.sheet", writer.data.workbook(date))
    # The part's first relationship, so it is rId1.
    chart.relate_to(book, f"{NAMESPACES['r']}/package")
    return (
        f'<a:graphic><a:graphicData uri="{NAMESPACES["c"]}"><c:chart {declared("c")} r:id="{key}"/>'
        "</a:graphicData></a:graphic>"
    )


def _line(stroke: Stroke | None) -> str:
    if stroke is None:
        return _NO_LINE
    return (
        f'<a:ln w="{emu(stroke.width)}" cap="flat">{stroke.colour.fill(stroke.opacity)}'
        f'<a:prstDash val="{_DASHES[stroke.dash]}"/><a:round/></a:ln>'
    )


def _shown(value: bool) -> str:
    return (
        f'<c:showLegendKey val="0"/><c:showVal val="{value:d}"/><c:showCatName val="0"/>'
        '<c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>'
    )


class _ChartWriter:
    def __init__(self, frame: Frame, look: Look) -> None:
        self._frame, self._look = frame, look
        # A legend counts the bars first.
        self._series = sorted(series_of(frame, look), key=lambda each: each.column is None)
        self.data = ChartData()

    def xml(self) -> str:
        frame, box = self._frame, self._frame.plot.frame
        title = self._title()
        return (
            f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?><c:chartSpace {declared("a", "c", "r")}>'
            f'<c:roundedCorners val="0"/><c:chart>{title}'
            f'<c:autoTitleDeleted val="{not title:d}"/><c:plotArea>'
            + self._place(box.left, box.top, box.width, box.height, '<c:layoutTarget val="inner"/>')
            + (self._columns(frame.categories) if frame.categories else self._scatter())
            + self._value_axis(2, frame.plot.y, frame.y_numbering)
            + f'{_CLEAR}</c:plotArea>{self._legend()}<c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/>'
            f"</c:chart>{_CLEAR}{self._type()}"
            '<c:externalData r:id="rId1"><c:autoUpdate val="0"/></c:externalData></c:chartSpace>'
        )

    def _place(self, left: float, top: float, width: float = 0, height: float = 0, target: str = "") -> str:
        across, down = self._frame.width, self._frame.height
        size = f'<c:w val="{width / across:.5f}"/><c:h val="{height / down:.5f}"/>' if width else ""
        return (
            f'<c:layout><c:manualLayout>{target}<c:xMode val="edge"/><c:yMode val="edge"/>'
            f'<c:x val="{left / across:.5f}"/><c:y val="{top / down:.5f}"/>{size}</c:manualLayout></c:layout>'
        )

    def _style(self, tag: str, colour: Colour, bold: bool = False) -> str:
        return f'<a:{tag} sz="{round(self._frame.size * 100)}" b="{bold:d}">{colour.fill()}</a:{tag}>'

    def _type(self, colour: Colour | None = None, body: str = "") -> str:
        style = self._style("defRPr", colour or self._look["muted"])
        return f"<c:txPr><a:bodyPr {body}/><a:p><a:pPr>{style}</a:pPr></a:p></c:txPr>"

    def _words(self, lines: list[tuple[str, Colour, bool]], align: str = "ctr") -> str:
        paragraphs = "".join(
            f'<a:p><a:pPr algn="{align}">{self._style("defRPr", colour, bold)}</a:pPr>'
            f"<a:r>{self._style('rPr', colour, bold)}<a:t>{xml_text(text)}</a:t></a:r></a:p>"
            for text, colour, bold in lines
        )
        return f'<c:tx><c:rich><a:bodyPr rot="0" vert="horz" wrap="none"/>{paragraphs}</c:rich></c:tx>'

    def _title(self) -> str:
        """The panel's title and the y axis's label, which stand over the frame as in the PDF."""
        axes = self._frame.layout.axes
        lines = [(line, self._look["ink"], True) for line in axes.title]
        lines += [(line, self._look["muted"], False) for line in axes.y_label]
        if not lines:
            return ""
        return f'<c:title>{self._words(lines, "l")}{self._place(2, 0)}<c:overlay val="0"/></c:title>'

    def _legend(self) -> str:
        if not any(each.in_legend for each in self._series):
            return ""
        hidden = "".join(
            f'<c:legendEntry><c:idx val="{at}"/><c:delete val="1"/></c:legendEntry>'
            for at, each in enumerate(self._series)
            if not each.in_legend
        )
        frame, top = self._frame, self._frame.layout.cell.bottom
        place = self._place(0, top, frame.width, frame.height - top)
        return f'<c:legend><c:legendPos val="b"/>{hidden}{place}<c:overlay val="0"/>{self._type()}</c:legend>'

    def _scatter(self) -> str:
        series = "".join(map(self._points, range(len(self._series)), self._series))
        return (
            f'<c:scatterChart><c:scatterStyle val="lineMarker"/><c:varyColors val="0"/>{series}{_AXES}'
            f"</c:scatterChart>{self._value_axis(1, self._frame.plot.x, self._frame.x_numbering)}"
        )

    def _columns(self, categories: Categories) -> str:
        """Bars, and over them a line chart of the other marks."""
        frame, axis = self._frame, self._frame.panel.x
        names = [axis.wording(at) for at in categories.places]
        if len(set(names)) < len(names):
            # Only the ticks have names of their own.
            names = [axis.wording(at) if at in (axis.ticks or ()) else "" for at in categories.places]
        across = f"<c:cat>{self.data.values(axis.label or 'Category', names)}</c:cat>"
        bars = lines = ""
        for at, each in enumerate(self._series):
            opening = f"<c:ser>{self._opening(at, each)}"
            values = f"{across}<c:val>{self.data.values(each.name, each.y, each.is_data)}</c:val>"
            if each.column:
                colour, opacity = each.column
                fill = colour.fill(opacity) if opacity else "<a:noFill/>"
                bars += f'{opening}<c:spPr>{fill}</c:spPr><c:invertIfNegative val="0"/>{values}</c:ser>'
            else:
                lines += f'{opening}{self._marks(each)}{values}<c:smooth val="0"/></c:ser>'
        gap = min(round(100 * (1 / categories.bar_width - categories.abreast)), 500)
        if lines:
            lines = (
                f'<c:lineChart><c:grouping val="standard"/><c:varyColors val="0"/>{lines}'
                f'<c:marker val="1"/>{_AXES}</c:lineChart>'
            )
        return (
            '<c:barChart><c:barDir val="col"/>'
            f'<c:grouping val="{"stacked" if categories.is_stacked else "clustered"}"/>'
            f'<c:varyColors val="0"/>{bars}<c:gapWidth val="{gap}"/>'
            f'<c:overlap val="{100 * (categories.abreast == 1)}"/>{_AXES}</c:barChart>{lines}'
            '<c:catAx><c:axId val="1"/><c:scaling><c:orientation val="minMax"/></c:scaling>'
            f'<c:delete val="0"/><c:axPos val="b"/>{self._x_title()}'
            + self._axis_style(True, frame.names_each_category)
            + '<c:crossAx val="2"/><c:crosses val="autoZero"/><c:tickLblSkip val="1"/></c:catAx>'
        )

    def _marks(self, series: Series) -> str:
        line = f"<c:spPr>{_line(series.line)}</c:spPr>"
        return line + self._symbol(series) + self._labels(series) + self._error_bars(series)

    def _points(self, at: int, series: Series) -> str:
        axis, places = self._frame.panel.x, [each or 0 for each in series.x]
        x = self.data.values(axis.label or "Across", series.x, series.is_data)
        if series.is_data and axis.ticks is not None and len(places) > 2 and set(np.diff(places)) == {1}:
            # Periods are numbered, so their names stand beside them.
            names = [axis.wording(each) for each in places]
            if len(set(names)) == len(names):
                self.data.values("Name", names)
        y = self.data.values(series.name, series.y, series.is_data)
        return (
            f"<c:ser>{self._opening(at, series)}{self._marks(series)}"
            f'<c:xVal>{x}</c:xVal><c:yVal>{y}</c:yVal><c:smooth val="0"/></c:ser>'
        )

    def _opening(self, at: int, series: Series) -> str:
        name = self.data.name(series.name, series.y, series.is_data)
        return f'<c:idx val="{at}"/><c:order val="{at}"/><c:tx>{name}</c:tx>'

    def _symbol(self, series: Series) -> str:
        if (symbol := series.symbol) is None:
            return '<c:marker><c:symbol val="none"/></c:marker>'
        return (
            f'<c:marker><c:symbol val="{symbol.shape}"/><c:size val="{symbol.size}"/>'
            f"<c:spPr>{symbol.colour.fill()}{_line(Stroke(symbol.colour, 0.75))}</c:spPr></c:marker>"
        )

    def _labels(self, series: Series) -> str:
        if not series.labels:
            return ""
        style = self._type(series.labels[0].colour, 'wrap="none"')
        labels = "".join(map(self._label, series.labels))
        leaders = _LEADERS % any(label.has_leader for label in series.labels)
        return f"<c:dLbls>{labels}{_CLEAR}{style}{_shown(False)}{leaders}</c:dLbls>"

    def _label(self, label: Label) -> str:
        shift = ""
        if label.shift:
            x, y = label.shift[0] / self._frame.width, label.shift[1] / self._frame.height
            shift = (
                f'<c:layout><c:manualLayout><c:x val="{x:.5f}"/>'
                f'<c:y val="{y:.5f}"/></c:manualLayout></c:layout>'
            )
        words = self._words([(line, label.colour, label.bold) for line in label.lines or [""]])
        return (
            f'<c:dLbl><c:idx val="{label.point}"/>{shift}{words}'
            f'<c:dLblPos val="{label.side}"/>{_shown(True)}</c:dLbl>'
        )

    def _error_bars(self, series: Series) -> str:
        if series.whiskers is None:
            return ""
        stroke, below, above = series.whiskers
        plus = self.data.values(f"{series.name}: above", above, series.is_data)
        minus = self.data.values(f"{series.name}: below", below, series.is_data)
        return (
            '<c:errBars><c:errDir val="y"/><c:errBarType val="both"/><c:errValType val="cust"/>'
            f'<c:noEndCap val="1"/><c:plus>{plus}</c:plus>'
            f"<c:minus>{minus}</c:minus>"
            f"<c:spPr>{_line(stroke)}</c:spPr></c:errBars>"
        )

    def _value_axis(self, number: int, scale: Scale, numbering: Numbering | None) -> str:
        """Axis 1 runs across, and axis 2 up."""
        look, is_across = self._look, number == 1
        # A hair wider, or rounding could hide a point at the very end. Native ticks count from the start.
        start, end = scale.value(0 if numbering else -1e-9), scale.value(1 + 1e-9)
        grid = f"<c:majorGridlines><c:spPr>{_line(Stroke(look['rule'], 0.5))}</c:spPr></c:majorGridlines>"
        other = self._frame.plot.y if is_across else self._frame.plot.x
        return (
            f'<c:valAx><c:axId val="{number}"/><c:scaling>'
            + ('<c:logBase val="10"/>' if scale.axis.log else "")
            + f'<c:orientation val="{"minMax" if start < end else "maxMin"}"/>'
            f'<c:max val="{max(start, end)}"/><c:min val="{min(start, end)}"/></c:scaling>'
            f'<c:delete val="0"/><c:axPos val="{"b" if is_across else "l"}"/>'
            + (self._x_title() if is_across else grid if numbering else "")
            + f'<c:numFmt formatCode="{xml_text(numbering.code) if numbering else "General"}" '
            'sourceLinked="0"/>'
            + self._axis_style(is_across, numbering is not None)
            + f'<c:crossAx val="{3 - number}"/>'
            f'<c:crosses val="{"min" if other.low < other.high else "max"}"/>'
            f'<c:crossBetween val="{"between" if self._frame.categories else "midCat"}"/>'
            + (f'<c:majorUnit val="{numbering.step}"/>' if numbering else "")
            + "</c:valAx>"
        )

    def _x_title(self) -> str:
        frame, box = self._frame, self._frame.plot.frame
        lines = frame.layout.axes.x_label
        if not lines:
            return ""
        width = max(self._look.body.width(line, frame.size) for line in lines)
        top = frame.layout.cell.bottom - (1.2 * len(lines) + 0.5) * frame.size
        words = self._words([(line, self._look["muted"], False) for line in lines])
        place = self._place(max(box.left + (box.width - width) / 2, 0), top)
        return f'<c:title>{words}{place}<c:overlay val="0"/></c:title>'

    def _axis_style(self, is_across: bool, has_ticks: bool) -> str:
        line = _line(Stroke(self._look["muted"], 0.5) if is_across else None)
        return (
            f'<c:majorTickMark val="{"out" if is_across and has_ticks else "none"}"/>'
            '<c:minorTickMark val="none"/>'
            f'<c:tickLblPos val="{"low" if has_ticks else "none"}"/><c:spPr>{line}</c:spPr>'
            + self._type(body='rot="0" vert="horz"')
        )
