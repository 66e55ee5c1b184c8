"""A PDF's fonts: what each glyph claims to be, and whether it is drawn as that."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import uharfbuzz as hb

from reportgen.render.fonts.typeface import typeface_for


@dataclass(frozen=True)
class Letter:
    text: str
    # As a share of the type size.
    width: float
    forged: bool


class PdfFont:
    """A font in the PDF.

    With ``bundled``, a glyph whose outline differs from Source Sans is marked as forged.
    """

    def __init__(self, font: Any, bundled: bool) -> None:
        self._bundled = bundled
        self._is_composite = font.get("/Subtype") == "/Type0" and font.get("/Encoding") == "/Identity-H"
        self._inner = font["/DescendantFonts"][0].get_object() if self._is_composite else {}
        claims = font["/ToUnicode"].get_data() if self._is_composite and "/ToUnicode" in font else b""
        self._texts = {
            int(code, 16): bytes.fromhex(text.decode()).decode("utf-16-be", "replace")
            for block in re.findall(rb"beginbfchar(.*?)endbfchar", claims, re.DOTALL)
            for code, text in re.findall(rb"<(\w+)>\s*<(\w*)>", block)
        }
        self._widths: dict[int, float] = {}
        listed = [each.get_object() for each in (self._inner["/W"] if "/W" in self._inner else ())]  # noqa: SIM401
        for first, widths in zip(listed[::2], listed[1::2], strict=False):
            if isinstance(widths, list):
                self._widths.update(enumerate(map(float, widths), int(first)))
        self._letters: dict[int, Letter] = {}

    def letters(self, codes: bytes) -> list[Letter]:
        if not self._is_composite:
            # reportgen never writes this kind of font, so it is decoded only to quote text that was added.
            return [Letter(chr(code), 0.5, forged=True) for code in codes]
        return [self._letter(int.from_bytes(codes[at : at + 2])) for at in range(0, len(codes), 2)]

    def _letter(self, code: int) -> Letter:
        if code not in self._letters:
            text = self._texts.get(code, "\ufffd")
            forged = self._bundled and not (
                self._drawn and _outline(self._drawn, code) in _true_outlines(text)
            )
            self._letters[code] = Letter(text, self._widths.get(code, 1000) / 1000, forged)
        return self._letters[code]

    @cached_property
    def _drawn(self) -> Any:
        descriptor = self._inner["/FontDescriptor"]
        if self._inner.get("/CIDToGIDMap") != "/Identity" or "/FontFile2" not in descriptor:
            return None
        return hb.Font(hb.Face(hb.Blob(descriptor["/FontFile2"].get_data())))


class _Pen(list[Any]):
    """Records whatever is drawn with it."""

    def __getattr__(self, step: str) -> Callable[..., None]:
        return lambda *points: self.append((step, points))


def _outline(font: Any, glyph: int) -> tuple[Any, ...]:
    font.draw_glyph_with_pen(glyph, pen := _Pen())
    return tuple(pen)


@cache
def _true_outlines(text: str) -> list[tuple[Any, ...]]:
    if not text.strip():
        return [()]
    family, outlines = typeface_for(None, "en_US").main, []
    for cut in filter(None, (family.regular, family.bold, family.italic)):
        font, buffer = hb.Font(cut.face), hb.Buffer()
        buffer.add_str(text)
        buffer.guess_segment_properties()
        hb.shape(font, buffer)
        glyphs = [each.codepoint for each in buffer.glyph_infos]
        if len(glyphs) == 1 and glyphs[0]:
            outlines.append(_outline(font, glyphs[0]))
            # Beside some letters the font picks another form, such as a narrower ї.
            if not text.isascii() and (
                other := font.get_glyph_from_name(f"{font.glyph_to_string(glyphs[0])}.a")
            ):
                outlines.append(_outline(font, other))
    return outlines
