"""The colours, the typeface and the paper that pages and charts share."""

from dataclasses import dataclass

from reportgen.render.fonts.typeface import Typeface, typeface_for
from reportgen.settings import Settings
from reportgen.settings.look import Paper, paper_for

# Lengths are in points.
MM = 72 / 25.4
# The same on both papers, so that lines break alike.
TEXT_WIDTH = 174 * MM
TOP_MARGIN, BOTTOM_MARGIN = 17 * MM, 20 * MM
_PAPER_SIZES = {"A4": (210 * MM, 297 * MM), "Letter": (612.0, 792.0)}
_BLUE, _ORANGE = "#0b5cad", "#b04f08"
WHITE = "#ffffff"


@dataclass(frozen=True)
class Theme:
    typeface: Typeface
    paper: Paper
    # The brand's colour as it was given, for ornament.
    brand: str
    # The same, darkened where text in it would be hard to read.
    accent: str
    contrast: str
    tint: str
    ink: str = "#1b2230"
    muted: str = "#5d6675"
    rule: str = "#dcdfe5"
    shade: str = "#f1f2f5"

    @property
    def side_margin(self) -> float:
        return (_PAPER_SIZES[self.paper][0] - TEXT_WIDTH) / 2

    @property
    def text_height(self) -> float:
        return _PAPER_SIZES[self.paper][1] - TOP_MARGIN - BOTTOM_MARGIN


def theme_for(settings: Settings) -> Theme:
    brand = settings.branding
    accent = colour = brand.accent or _BLUE
    tint = mix(colour, WHITE, 0.91)
    # WCAG asks 4.5 for small text; the margin covers text on a tint or a shade.
    while contrast_ratio(accent, WHITE) < 5.3:
        accent = mix(accent, "#000000", 0.05)
    red, _, blue = _channels(accent)
    return Theme(
        typeface=typeface_for(brand.font, settings.locale),
        paper=settings.paper or paper_for(settings.locale),
        brand=colour,
        accent=accent,
        contrast=_BLUE if red > blue + 40 else _ORANGE,
        tint=tint,
    )


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def mix(colour: str, other: str, share: float) -> str:
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return "#" + bytes(int(one + (two - one) * share) for one, two in pairs).hex()


def contrast_ratio(dark: str, light: str) -> float:
    """As WCAG 2 defines it."""
    return (_luminance(light) + 0.05) / (_luminance(dark) + 0.05)


def _luminance(colour: str) -> float:
    shares = (channel / 255 for channel in _channels(colour))
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
