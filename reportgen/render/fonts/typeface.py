"""The document's typeface: which font file prints each character, and how wide text is."""

import base64
import re
import string
import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from html import unescape
from itertools import groupby
from typing import Any

from reportgen.errors import ReportWarning
from reportgen.render.fonts.files import (
    SOURCE_SANS,
    FontFile,
    font_to_install,
    installed_family,
    installed_with,
)


class MissingFontWarning(ReportWarning):
    """No installed font has some of the document's characters."""

    @property
    def topic(self) -> str:
        """The font to install. Each format and chart may lack other characters of it."""
        return str(self).rpartition(" Install ")[2]


def _is_drawn(character: str) -> bool:
    """Controls, joiners, spaces and variation selectors need no glyph."""
    category = unicodedata.category(character)
    return category[0] != "Z" and category not in ("Cc", "Cf") and not "\ufe00" <= character <= "\ufe0f"


@dataclass(frozen=True)
class Family:
    regular: FontFile
    bold: FontFile
    italic: FontFile | None = None

    @property
    def css_name(self) -> str:
        """Differs from the installed font's name, so that the embedded copy is the one used."""
        return "Embedded " + "".join(filter(str.isalnum, self.regular.family))


@cache
def _source_sans() -> Family:
    return Family(
        *(FontFile(SOURCE_SANS / f"SourceSansPro-{cut}.ttf") for cut in ("Regular", "Semibold", "It"))
    )


class Typeface:
    """The brand's font or Source Sans, and behind it whichever installed font has the character."""

    def __init__(self, name: str | None, locale: str) -> None:
        self.main = Family(*installed_family(name)) if name else _source_sans()
        self._locale = locale
        self._warned: dict[Any, Any] = {}
        self._families: dict[str, Family | None] = {}
        self._advances: dict[tuple[str, bool], float] = {}

    def family_of(self, character: str) -> Family | None:
        if character not in self._families:
            self._families[character] = self._find(character)
        return self._families[character]

    def _find(self, character: str) -> Family | None:
        if not _is_drawn(character) or self.main.regular.has(character):
            return self.main
        if _source_sans().regular.has(character):
            return _source_sans()
        name = installed_with(character, self._locale)
        return Family(*installed_family(name)) if name else None

    def font_of(self, character: str, bold: bool) -> FontFile:
        family = self.family_of(character) or self.main
        return family.bold if bold else family.regular

    def families(self, text: Iterable[str]) -> dict[Family, str]:
        """The characters that each family prints, the main family first."""
        found = {self.main: ""}
        for character in sorted(set(text)):
            if family := self.family_of(character):
                found[family] = found.get(family, "") + character
        return found

    def css_stack(self, text: Iterable[str]) -> str:
        return ",".join([*(f"'{family.css_name}'" for family in self.families(text)), "sans-serif"])

    def runs(self, line: str, bold: bool) -> list[tuple[FontFile, str]]:
        """Split a line into runs of one font.

        A space joins the run before it, so a phrase is shaped whole.
        """
        fonts: list[FontFile] = []
        for character in line:
            stays = fonts and not _is_drawn(character) and fonts[-1].has(character)
            fonts.append(fonts[-1] if stays else self.font_of(character, bold))
        pairs = groupby(zip(fonts, line, strict=True), key=lambda pair: pair[0])
        return [(font, "".join(character for _, character in run)) for font, run in pairs]

    def width(self, line: str, size: float, bold: bool = False) -> float:
        """In the unit of ``size``. Kerning is left out, which errs on the wide side."""
        total = 0.0
        for character in line:
            if (character, bold) not in self._advances:
                self._advances[character, bold] = self.font_of(character, bold).advance(character)
            total += self._advances[character, bold]
        return total * size

    def wrap(self, text: str, size: float, width: float, bold: bool = False) -> list[str]:
        """Lines no wider than ``width``. They break where the text does, then at spaces, then anywhere."""
        lines = []
        for typed in text.replace("\t", " ").splitlines():
            start, space, used = 0, 0, 0.0
            for at, character in enumerate(typed):
                used += self.width(character, size, bold)
                if character == " ":
                    space = at
                elif used > width + 1e-6 and at > start:
                    end = space if space > start else at
                    lines.append(typed[start:end])
                    start = end + (typed[end] == " ")
                    used = self.width(typed[start : at + 1], size, bold)
            lines.append(typed[start:])
        return lines

    def with_boxes(self, text: str) -> str:
        """Replace each character that no font has with a box, or matplotlib would warn of it too."""
        return "".join(each if self.family_of(each) else "□" for each in text)

    def missing(self, text: Iterable[str]) -> str | None:
        """A message that names the font to install, if some characters have none."""
        lacking = [character for character in sorted(set(text)) if self.family_of(character) is None]
        if not lacking:
            return None
        shown = ", ".join(f"{character!r} (U+{ord(character):04X})" for character in lacking[:5])
        fonts = " and ".join(list(dict.fromkeys(map(font_to_install, lacking)))[:3])
        return f"No installed font has {shown}, so a box may print instead. Install {fonts}."

    def warn_of_missing(self, text: Iterable[str]) -> None:
        if message := self.missing(text):
            # No line of code is at fault, so none is quoted.
            warnings.warn_explicit(message, MissingFontWarning, "reportgen", 0, registry=self._warned)


@cache
def typeface_for(name: str | None, locale: str) -> Typeface:
    return Typeface(name, locale)


# A script or a stylesheet may print these, though the markup does not hold them.
_ALWAYS = string.ascii_letters + string.digits + string.punctuation + " \xa0\u2002\u202f−–≥≤·•…’×"
# What people may type into a form field: the Latin alphabets of Europe.
_TYPED = _ALWAYS + "".join(map(chr, range(0xC0, 0x180)))


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def characters_of(page: str) -> set[str]:
    return {*unescape(page), *_ALWAYS}


def font_style(page: str, typeface: Typeface) -> str:
    """A style element with each font that the page needs, cut down to the characters that it prints."""
    characters = characters_of(page)
    rules = [f"html{{font-family:{typeface.css_stack(characters)}}}"]
    for family, printed in typeface.families(characters).items():
        cuts = {"font-weight:400": family.regular}
        if family.bold != family.regular:
            cuts["font-weight:600"] = family.bold
        if family.italic and re.search(r"<(em|i)\b|font-style: *italic", page):
            cuts["font-style:italic"] = family.italic
        for descriptor, font in cuts.items():
            # Capitals, since the stylesheet may set any word in them.
            source = data_uri("font/ttf", font.subset(printed + printed.upper() + " "))
            rules.append(f"@font-face{{font-family:'{family.css_name}';{descriptor};src:url({source})}}")
    if '<input type="text"' in page:
        # A font of their own: WeasyPrint maps a field's font to text by its cmap, which loses other glyphs.
        source = data_uri("font/ttf", typeface.main.regular.subset(_TYPED))
        rules.append(f"@font-face{{font-family:'Embedded Fields';src:url({source})}}")
        rules.append("input[type=text]{font-family:'Embedded Fields',sans-serif!important}")
    return "<style>" + "\n".join(rules) + "</style>"
