"""A mail's pictures. They are PNG, since Gmail shows no SVG."""

from dataclasses import dataclass
from io import BytesIO
from xml.etree import ElementTree

from PIL import Image

from reportgen.document.charts import Chart
from reportgen.errors import InputError
from reportgen.render.logo import read_logo
from reportgen.render.theme import WHITE, Theme

_CHART_WIDTH = 440
# Low, so that the words and the chart share one screen of a phone.
_CHART_STRETCH = 0.55
_LOGO_BOX = (110, 30)
# Phones show about this many dots for each pixel.
_SHARPNESS = 3


@dataclass(frozen=True)
class Picture:
    png: bytes
    # As it is shown, in CSS pixels.
    width: int
    height: int


def chart_picture(chart: Chart, theme: Theme) -> Picture:
    from reportgen.render.charts.picture import draw, to_png

    figure = draw(chart, theme, narrow=True, stretch=_CHART_STRETCH)
    width, height = figure.get_size_inches()
    return Picture(to_png(figure, dpi=300), _CHART_WIDTH, round(_CHART_WIDTH * height / width))


def logo_picture(location: str) -> Picture:
    logo = read_logo(location)
    content = logo.content if logo.media_type == "image/png" else _painted(logo.content, location)
    with Image.open(BytesIO(content)) as picture:
        # On white, so that it stays visible where a mail program darkens the page.
        flat = Image.alpha_composite(Image.new("RGBA", picture.size, WHITE), picture.convert("RGBA"))
    flat.convert("RGB").save(saved := BytesIO(), "PNG")
    scale = min(room / size for room, size in zip(_LOGO_BOX, flat.size, strict=True))
    width, height = (max(1, round(size * scale)) for size in flat.size)
    return Picture(saved.getvalue(), width, height)


def _painted(svg: bytes, location: str) -> bytes:
    import resvg_py

    root = ElementTree.fromstring(svg)
    # The painter would read any local file that the logo links to.
    for element in root.iter():
        element.attrib = {
            name: value
            for name, value in element.items()
            if not name.endswith("href") or value.startswith(("#", "data:"))
        }
    width, height = (_SHARPNESS * size for size in _LOGO_BOX)
    try:
        return resvg_py.svg_to_bytes(
            ElementTree.tostring(root, "unicode"), width=width, height=height, dpi=96
        )
    except ValueError as error:
        raise InputError(f"Setting 'brand.logo': Cannot draw {location}: {error}. Use a PNG file.") from None
