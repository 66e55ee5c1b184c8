"""Font files: reading one, cutting it down to the characters used, and finding those installed."""

import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import font_source_sans_pro
import uharfbuzz as hb

from reportgen.errors import InputError, suggestion

SOURCE_SANS = Path(font_source_sans_pro.font_directory)
_REGULAR, _BOLD = 400, 620
# Chinese, Japanese and Korean share characters but draw them differently.
_CJK_FORMS = {"ja": "JP", "ko": "KR", "TW": "TC", "Hant": "TC", "HK": "HK"}
_CJK_SCRIPTS = {"CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH", "BOPOMOFO"}


@dataclass(frozen=True)
class FontFile:
    path: Path
    # Which font of a collection.
    index: int = 0
    # Set for a variable font, which holds all weights in one file.
    weight: int | None = None

    @cached_property
    def face(self) -> Any:
        return hb.Face(hb.Blob.from_file_path(str(self.path)), self.index)

    @cached_property
    def _font(self) -> Any:
        font = hb.Font(self.face)
        if self.weight:
            font.set_variations({"wght": self.weight})
        return font

    @cached_property
    def family(self) -> str:
        names = (hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY, hb.OTNameIdPredefined.FONT_FAMILY)
        return str(next(filter(None, map(self.face.get_name, names)), self.path.stem))

    def style(self, name: str) -> float:
        return float(self._font.get_style_value(hb.StyleTag[name]))

    def has(self, character: str) -> bool:
        return bool(self._font.get_nominal_glyph(ord(character)))

    def advance(self, character: str) -> float:
        """The character's width, as a share of the type size."""
        glyph = self._font.get_nominal_glyph(ord(character)) or 0
        return float(self._font.get_glyph_h_advance(glyph) / self.face.upem)

    def subset(self, characters: str) -> bytes:
        plan = hb.SubsetInput()
        plan.unicode_set.update(set(map(ord, characters)))
        plan.flags = hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.DESUBROUTINIZE | hb.SubsetFlags.NOTDEF_OUTLINE
        # PDF/A wants a CJK font's glyphs numbered as the PDF numbers them.
        plan.flags |= hb.SubsetFlags.CFF_IDENTITY_CHARSET
        plan.layout_feature_tag_set.add(int.from_bytes(b"tnum"))
        if self.weight:
            plan.pin_all_axes_to_default(self.face)
            plan.pin_axis_location(self.face, "wght", self.weight)
        return bytes(hb.subset(self.face, plan).blob.data)


@cache
def _installed() -> dict[str, list[FontFile]]:
    """Outline fonts by family. Only a brand font or a character that Source Sans lacks leads here."""
    from matplotlib import font_manager, get_data_path

    families: dict[str, list[FontFile]] = {}
    bundled = [*SOURCE_SANS.glob("*.ttf"), *Path(get_data_path(), "fonts", "ttf").glob("DejaVuSans*.ttf")]
    for path in (*sorted(map(Path, font_manager.findSystemFonts())), *sorted(bundled)):
        for index in range(FontFile(path).face.count if path.is_file() else 0):
            font = FontFile(path, index)
            if {"glyf", "CFF ", "CFF2"}.intersection(font.face.table_tags):
                families.setdefault(font.family, []).append(font)
    return families


@cache
def installed_family(name: str) -> tuple[FontFile, FontFile, FontFile | None]:
    """The regular, bold and italic cuts."""
    fonts = next(
        (cuts for family, cuts in _installed().items() if family.casefold() == name.casefold()), None
    )
    if fonts is None:
        raise InputError(
            f"Setting 'brand.font': No font called {name!r} is installed. "
            f"{suggestion(name, sorted(_installed()))}"
        )
    slanted = [font for font in fonts if font.style("ITALIC") or font.style("SLANT_ANGLE")]
    upright = [font for font in fonts if font not in slanted] or fonts
    italic = _nearest(slanted, _REGULAR) if slanted else None
    return _nearest(upright, _REGULAR), _nearest(upright, _BOLD), italic


def _nearest(fonts: list[FontFile], weight: int) -> FontFile:
    font = min(fonts, key=lambda cut: (abs(cut.style("WIDTH") - 100), abs(cut.style("WEIGHT") - weight)))
    return FontFile(font.path, font.index, weight) if font.face.has_var_data else font


@cache
def _families_by_preference(locale: str) -> list[str]:
    forms = next((_CJK_FORMS[part] for part in locale.split("_") if part in _CJK_FORMS), "SC")

    def rank(name: str) -> tuple[bool | str, ...]:
        words = name.split()
        other_forms = "CJK" in words and forms not in words
        return "Mono" in words, "Sans" not in words, "Noto" not in words, other_forms, name

    return sorted(_installed(), key=rank)


def installed_with(character: str, locale: str) -> str | None:
    """The family that best suits the document, of those that have this character."""
    having = (name for name in _families_by_preference(locale) if installed_family(name)[0].has(character))
    return next(having, None)


def font_to_install(character: str) -> str:
    script = unicodedata.name(character, "").replace("-", " ").partition(" ")[0]
    if script in _CJK_SCRIPTS:
        return "Noto Sans CJK (on Debian and Ubuntu: apt install fonts-noto-cjk)"
    if script and unicodedata.category(character)[0] in "LMN":
        return f"Noto Sans {script.title()} (on Debian and Ubuntu: apt install fonts-noto-core)"
    return "Symbola (on Debian and Ubuntu: apt install fonts-symbola)"
