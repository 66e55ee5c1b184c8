"""The colours and fonts of an Office theme: read from a template, or written from the brand."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lxml import etree

from reportgen.render.fonts.typeface import Typeface
from reportgen.render.theme import WHITE, Theme, contrast_ratio, mix
from reportgen.render.writers.office.package import find, related, remove
from reportgen.render.writers.passages import one_line

# Every copy of Office has it.
_STANDARD_FONT = "Calibri"
# Text is measured in the PDF's typeface, since a template's may not be installed. These allow for the rest.
_WIDTHS = {"calibri": 1.0, "carlito": 1.0, "verdana": 1.3, "dejavu": 1.3, "montserrat": 1.3, "century": 1.25}
_USUAL_WIDTH = 1.16
_USUAL_ROLES = {"tx1": "dk1", "bg1": "lt1", "tx2": "dk2", "bg2": "lt2"}
_STATUSES = {"good": "#17703a", "bad": "#b3261e", "doubt": "#8a5a00"}
_BLACK = "#000000"


@dataclass(frozen=True)
class Colour:
    hex: str
    # Its name in the theme, if it has one. It then follows a change of theme.
    name: str | None = None

    @property
    def digits(self) -> str:
        return self.hex[1:].upper()

    def fill(self, opacity: float = 1) -> str:
        tag, value = ("a:schemeClr", self.name) if self.name else ("a:srgbClr", self.digits)
        alpha = f'<a:alpha val="{round(opacity * 100_000)}"/>' if opacity < 1 else ""
        return f'<a:solidFill><{tag} val="{value}">{alpha}</{tag}></a:solidFill>'


@dataclass(frozen=True)
class Font:
    """Measures text as a font would set it, erring on the wide side."""

    typeface: Typeface
    widening: float

    def width(self, text: str, size: float, bold: bool = False) -> float:
        return self.typeface.width(text, self._size(size, bold), bold)

    def lines(self, text: str, size: float, width: float, bold: bool = False) -> int:
        return max(len(self.typeface.wrap(text, self._size(size, bold), width, bold)), 1)

    def _size(self, size: float, bold: bool) -> float:
        # The typeface's bold is a semibold.
        return size * self.widening * (1.04 * self.widening**0.3 if bold else 1)


@dataclass(frozen=True)
class Look:
    theme: Theme
    # By tone, by status, and "background", "rule" and "tint".
    colours: Mapping[str, Colour]
    body: Font
    headings: Font

    def __getitem__(self, name: str) -> Colour:
        return self.colours[name]


def font_named(name: str, theme: Theme) -> Font:
    if name == theme.typeface.main.regular.family:
        return Font(theme.typeface, 1.02)
    return Font(theme.typeface, _WIDTHS.get(name.lower().partition(" ")[0], _USUAL_WIDTH))


def theme_of(part: Any) -> Any:
    """The theme's XML. A Word file need not have one."""
    theme = related(part, "theme")
    return etree.fromstring(theme.blob if theme else b"<none/>", etree.XMLParser(resolve_entities=False))


def apply_brand(part: Any, theme: Theme, font: str | None) -> None:
    """Put the brand's colours and font into the theme of this slide master or Word document."""
    root = theme_of(part)
    colours = {"dk1": theme.ink, "lt1": WHITE, "dk2": theme.muted, "lt2": theme.shade, "hlink": theme.accent}
    for name, colour in (colours | {"accent1": theme.accent, "accent2": theme.contrast}).items():
        (entry,) = find(root, f"//a:clrScheme/a:{name}")
        entry[:] = [entry.makeelement(etree.QName(entry, "srgbClr"), val=Colour(colour).digits)]
    for latin in find(root, "//a:fontScheme/*/a:latin"):
        latin.attrib.clear()
        latin.set("typeface", one_line(theme.typeface.main.regular.family) if font else _STANDARD_FONT)
    # The stock theme gives each new shape a gradient and a shadow.
    remove(root, "//a:objectDefaults/*")
    related(part, "theme")._blob = etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def theme_colours(root: Any, roles: Mapping[str, str] = _USUAL_ROLES) -> dict[str, Colour]:
    """By the names that shapes use. ``roles`` says which of the theme's colours each name stands for."""
    given = {"dk1": _BLACK, "lt1": WHITE} | {
        etree.QName(each.getparent()).localname: "#" + (each.get("lastClr") or each.get("val")).lower()
        for each in find(root, "//a:themeElements/a:clrScheme/*/*[self::a:srgbClr or @lastClr]")
    }
    names = {name: roles.get(name, name) for name in (*given, *roles)}
    is_themed = bool(find(root, "//a:clrScheme"))
    return {name: Colour(given[to], name if is_themed else None) for name, to in names.items() if to in given}


def theme_font(root: Any, kind: str) -> str:
    """``kind`` is "major" for headings, and "minor" for the rest."""
    return "".join(find(root, f"//a:fontScheme/a:{kind}Font/a:latin/@typeface")[:1])


def contrast(one: Colour, other: Colour) -> float:
    ratio = contrast_ratio(one.hex, other.hex)
    return max(ratio, 1 / ratio)


def palette(themed: Mapping[str, Colour], background: Colour, theme: Theme) -> dict[str, Colour]:
    """The theme's own colours wherever they can be read on this background."""
    inks = (themed["tx1"], themed["bg1"], Colour(_BLACK), Colour(WHITE))
    ink = next(each for each in inks if contrast(each, background) >= 4.5)

    def legible(colour: Colour, least: float) -> Colour:
        shades = (Colour(mix(colour.hex, ink.hex, step / 10)) for step in range(1, 11))
        return next((each for each in (colour, *shades) if contrast(each, background) >= least), ink)

    # Thin lines and labels fade sooner on a dark ground.
    least = 4.5 if contrast_ratio(background.hex, ink.hex) > 1 else 3
    accent = legible(themed.get("accent1", Colour(theme.accent)), least)
    return {
        "background": background,
        "ink": ink,
        "muted": legible(Colour(mix(ink.hex, background.hex, 0.32)), 4.5),
        "rule": Colour(mix(ink.hex, background.hex, 0.82)),
        "tint": Colour(mix(accent.hex, background.hex, 0.88)),
        "accent": accent,
        "contrast": legible(themed.get("accent2", Colour(theme.contrast)), least),
        **{status: legible(Colour(colour), 4.5) for status, colour in _STATUSES.items()},
    }
