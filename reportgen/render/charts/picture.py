"""A chart as a PNG or a font-free SVG, for slides and mail. matplotlib paints the shapes of the page."""

import io
from typing import Any

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Circle, PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from reportgen.document.blocks import Document, Heading
from reportgen.document.charts import Chart
from reportgen.render.charts.layout import lay_out
from reportgen.render.charts.shapes import LEADING, Disc, Outline, Shape, Words, text_lines
from reportgen.render.templating import printable, slug
from reportgen.render.theme import WHITE, Theme, theme_for
from reportgen.settings import Settings

_PADDING = 8


def draw(
    chart: Chart,
    theme: Theme,
    *,
    heading: str = "",
    caption: bool = False,
    narrow: bool = False,
    stretch: float = 1,
) -> Figure:
    """Paint the page's shapes on a figure with no Axes. ``narrow`` suits a phone, and so an email.

    Axes would not do here: they take their look from the caller's rcParams, and a label on them cannot
    combine font files, as text in several scripts needs.
    """
    drawing = lay_out(chart, theme, narrow=narrow, stretch=stretch)
    above: list[Words] = []
    top = 0.0
    for text, size, bold in ((heading, 12, True), (chart.caption if caption else "", 9, False)):
        lines = theme.typeface.wrap(text, size, drawing.width, bold)
        above += text_lines(lines, 0, top, size, theme.ink if bold else theme.muted, bold)
        top += len(lines) * (LEADING * size + 2)
    top += 3 if above else 0
    width, height = drawing.width + 2 * _PADDING, drawing.height + top + 2 * _PADDING
    figure = Figure(figsize=(width / 72, height / 72), facecolor=WHITE)
    figure.set_layout_engine("none")
    for shapes, down in ((above, 0), (drawing.shapes, top)):
        to_inches = Affine2D().translate(_PADDING, _PADDING + down - height).scale(1 / 72, -1 / 72)
        for shape in shapes:
            for artist in _artists(shape, theme):
                artist.set(transform=to_inches + figure.dpi_scale_trans, zorder=1)
                figure.add_artist(artist)
    words = (shape.text for shape in (*above, *drawing.shapes) if isinstance(shape, Words))
    theme.typeface.warn_of_missing(printable("".join(words)))
    return figure


def _artists(shape: Shape, theme: Theme) -> list[Artist]:
    match shape:
        case Words():
            return _texts(shape, theme)
        case Disc():
            edge = shape.stroke or "none"
            return [Circle((shape.x, shape.y), shape.radius, fc=shape.fill, ec=edge, lw=shape.width)]
        case Outline():
            if not shape.paths:
                return []
            closed = shape.fill is not None
            paths = (
                Path([*points, points[0]] if closed else points, closed=closed) for points in shape.paths
            )
            patch = PathPatch(
                Path.make_compound_path(*paths),
                facecolor=(shape.fill, shape.opacity) if shape.fill else "none",
                edgecolor=shape.stroke or "none",
                linewidth=shape.width,
                # matplotlib measures dashes in line widths.
                linestyle=(0, [length / shape.width for length in shape.dash]) if shape.dash else "solid",
                joinstyle="round",
                snap=False,
            )
            return [patch]


def _face(path: str, index: int) -> str:
    """Before 3.11, matplotlib can open only the first face of a font collection."""
    return font_manager.FontPath(path, index) if hasattr(font_manager, "FontPath") else path


def _texts(words: Words, theme: Theme) -> list[Artist]:
    texts: list[Artist] = []
    x = words.x
    for font, run in theme.typeface.runs(theme.typeface.with_boxes(printable(words.text)), words.bold):
        properties = FontProperties(fname=_face(str(font.path), font.index), size=words.size)
        texts.append(
            Text(
                x, words.y, run, color=words.colour, fontproperties=properties, usetex=False, parse_math=False
            )
        )
        x += sum(map(font.advance, run)) * words.size
    return texts


def to_png(figure: Figure, dpi: int = 220) -> bytes:
    figure.set_dpi(dpi)
    canvas: Any = FigureCanvasAgg(_outlined(figure))
    canvas.print_png(saved := io.BytesIO(), metadata={"Software": None})
    return saved.getvalue()


def to_svg(figure: Figure, alt: str = "") -> bytes:
    """Letters are outlines, so the file looks the same wherever it is opened."""
    metadata = {"Date": None, "Creator": None} | ({"Title": printable(alt)} if alt else {})
    canvas: Any = FigureCanvasSVG(_outlined(figure))
    canvas.print_svg(saved := io.BytesIO(), metadata=metadata)
    return saved.getvalue()


def _outlined(figure: Figure) -> Figure:
    """Draw text as outlines, so that the caller's rcParams for fonts have no effect on the file."""
    for text in figure.findobj(Text):
        text.set_path_effects([Normal()])
    return figure


def chart_files(document: Document, settings: Settings) -> dict[str, bytes]:
    """A PNG and an SVG of each chart, by file name, under the heading and caption that it has on the page."""
    theme = theme_for(settings)
    files: dict[str, bytes] = {}
    for section in document.sections:
        heading = section.heading or document.headline
        for block in section.blocks:
            if isinstance(block, Heading):
                heading = block.text
            elif isinstance(block, Chart):
                name = f"{len(files) // 2 + 1:02}-{slug(block.key)}"
                figure = draw(block, theme, heading=heading, caption=True)
                files[f"{name}.png"] = to_png(figure)
                files[f"{name}.svg"] = to_svg(figure, block.alt)
    return files
