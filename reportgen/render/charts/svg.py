"""A drawing as SVG markup to stand inside a page. Its text stays text, in the page's fonts."""

from html import escape
from unicodedata import bidirectional, category

from markupsafe import Markup

from reportgen.render.charts.layout import Drawing
from reportgen.render.charts.shapes import BASELINE, LEADING, Disc, Outline, Points, Shape, Words
from reportgen.render.theme import Theme


def inline_svg(drawing: Drawing, alt: str, theme: Theme, *, for_pdf: bool = False) -> Markup:
    words = [shape for shape in drawing.shapes if isinstance(shape, Words)]
    # Inside an SVG, WeasyPrint sets letters one by one. Those that join or run leftwards are laid over it.
    laid_over = {shape: _span(shape) for shape in words if for_pdf and _needs_shaping(shape.text)}
    shapes = (shape for shape in drawing.shapes if not (isinstance(shape, Words) and shape in laid_over))
    fonts = theme.typeface.css_stack("".join(shape.text for shape in words))
    svg = (
        f'<svg role="img" viewBox="0 0 {drawing.width:.1f} {drawing.height:.1f}" font-family="{fonts}" '
        f'stroke-linejoin="round"><title>{escape(alt)}</title>{"".join(map(_element, shapes))}</svg>'
    )
    return Markup(
        f'<div style="position:relative">{svg}{"".join(laid_over.values())}</div>' if laid_over else svg
    )


def _needs_shaping(text: str) -> bool:
    return any(category(letter)[0] == "M" or bidirectional(letter) in ("R", "AL") for letter in text)


def _span(words: Words) -> str:
    return (
        f'<span style="position:absolute;white-space:pre;line-height:{LEADING};left:{words.x:.1f}pt;'
        f"top:{words.y - BASELINE * words.size:.1f}pt;font-size:{words.size:g}pt;color:{words.colour};"
        f'font-weight:{600 if words.bold else 400}">{escape(words.text)}</span>'
    )


def _element(shape: Shape) -> str:
    match shape:
        case Words():
            weight = ' font-weight="600"' if shape.bold else ""
            return (
                f'<text x="{shape.x:.1f}" y="{shape.y:.1f}" font-size="{shape.size:g}" '
                f'fill="{shape.colour}"{weight}>{escape(shape.text)}</text>'
            )
        case Disc():
            return f'<circle cx="{shape.x:.1f}" cy="{shape.y:.1f}" r="{shape.radius:g}"{_paint(shape)}/>'
        case Outline():
            path = "".join(_path(points) + ("Z" if shape.fill else "") for points in shape.paths)
            opacity = f' fill-opacity="{shape.opacity:g}"' if shape.opacity < 1 else ""
            dash = f' stroke-dasharray="{" ".join(map(str, shape.dash))}"' if shape.dash else ""
            return f'<path d="{path}"{_paint(shape)}{opacity}{dash}/>' if path else ""


def _paint(shape: Disc | Outline) -> str:
    stroke = f' stroke="{shape.stroke}" stroke-width="{shape.width:g}"' if shape.stroke else ""
    return f' fill="{shape.fill or "none"}"{stroke}'


def _path(points: Points) -> str:
    return "M" + "L".join(f"{x:g} {y:g}" for x, y in points.round(1).tolist())
