"""Compares the glyphs on the pages with the expected text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from unicodedata import bidirectional

from reportgen.report.verify.content import Box, Glyph, overlap
from reportgen.report.verify.expected import ExpectedText, Passage, is_shaped, letters

_QUOTED = 40
_SIGNS = set("−≥≤£€")
_WIDE_SPACE = re.compile(r"[^\S \t\r\n]\s|\s[^\S \t\r\n]|[\u2001\u2003\u3000]")
# Brackets are mirrored in text that runs leftwards, and the PDF then names their glyphs either way.
_MIRRORED = str.maketrans(")]}>»", "([{<«")


def spelt(glyphs: Sequence[Glyph]) -> str:
    """The glyphs as readable text, with a space wherever there is a gap between them."""
    words = [each.text for each in glyphs[:1]]
    words += (" " * (not _adjacent(last, each, 0.5)) + each.text for last, each in pairwise(glyphs))
    return " ".join("".join(words).split())


def _adjacent(last: Glyph, this: Glyph, most: float) -> bool:
    return abs(this.y - last.y) < 0.3 * this.size and last.x < this.x < last.core[2] + most * this.size


def _may_overhang(text: str) -> bool:
    """An accent, or a letter with one, can start left of the letter before it."""
    return not text.isascii() and not _SIGNS.intersection(text)


def _runs_leftwards(text: str) -> bool:
    return any(bidirectional(each) in ("R", "AL") for each in text)


class Proofreading:
    """Reads the pages against the expected text. ``fault`` describes the first difference, or is None."""

    def __init__(self, glyphs: Sequence[Glyph], expected: ExpectedText) -> None:
        # Drawings are painted after the rest of their page, so they are found by their place.
        self._drawings: dict[tuple[int, Box], list[Glyph]] = {
            (each.page, each.frame): [] for each in glyphs if each.frame is not None
        }
        flow: list[Glyph] = []
        for each in glyphs:
            # Labels in joined scripts lie over their drawing, and not in it.
            under = (box for page, box in self._drawings if page == each.page and overlap(box, each.core))
            frame = each.frame or next(under, None)
            (self._drawings[each.page, frame] if frame else flow).append(each)
        glyphs = flow
        self._expected, self._glyphs = expected, glyphs
        self._mirrored = any(
            _runs_leftwards(each.text) for each in (*expected.passages, Passage((expected.footer,)))
        )
        keys = [self._key(each.text) for each in glyphs]
        self._text = "".join(keys)
        # For each letter of the text, the position of its glyph.
        self._owner = [at for at, key in enumerate(keys) for _ in key]
        pages = [glyphs[at].page for at in self._owner]
        self._page_starts = [at for at in range(1, len(pages)) if pages[at] != pages[at - 1]]
        self._at = 0
        self.found: list[tuple[Passage, list[Glyph]]] = []
        self.added: list[str] = []
        self.fault = self._read()

    def _key(self, text: str) -> str:
        key = letters(text).casefold() if self._expected.templated else letters(text)
        return key.translate(_MIRRORED) if self._mirrored else key

    def _read(self) -> str | None:
        for passage in self._expected.passages:
            if passage.kind == "chart":
                if fault := self._chart(passage):
                    return fault
            elif not self._key(passage.text):
                continue
            elif (glyphs := self._match(passage)) is None:
                return self._difference(passage)
            elif self._is_in_order(passage, glyphs):
                self.found.append((passage, glyphs))
            else:
                return f"On page {glyphs[0].page}, text has been moved near “{passage.text[: 2 * _QUOTED]}”."
        if self._at < len(self._text) and not self._expected.templated:
            page, rest = self._printed(self._at)
            return f"Page {page} prints more than the report: “{rest}”."
        self._skip_to(len(self._text))
        for (page, _), glyphs in self._drawings.items():
            if not self._expected.templated:
                return f"Page {page} prints more than the report: “{spelt(glyphs[: 2 * _QUOTED])}”."
            self.added.append(spelt(glyphs))
        return None

    def _chart(self, passage: Passage) -> str | None:
        """Check the labels of the chart right below the caption that was just read.

        Returns a fault or None.
        """
        caption = self.found[-1][1][-1]
        below = [key for key in self._drawings if key[0] == caption.page and 0 < caption.y - key[1][3] < 40]
        if not below:
            return f"Page {caption.page} lacks the chart under “{self.found[-1][0].text}”."
        glyphs = self._drawings.pop(below[0])
        self.found.append((passage, [each for each in glyphs if letters(each.text)]))
        wanted, printed = letters(passage.text), "".join(letters(each.text) for each in glyphs)
        if printed == wanted or not self._expected.bundled_font:
            return None
        return (
            f"A chart on page {caption.page} prints “{spelt(glyphs)}” where the data gives “{passage.text}”."
        )

    def _match(self, passage: Passage) -> list[Glyph] | None:
        if self._expected.templated and passage.opens and (start := self._find(passage)) is not None:
            self._skip_to(start)
        elif self._expected.templated and not self._is_at(passage, self._at):
            # A template's margins are unknown, so its footer text may interrupt a passage at a page break.
            if passage.opens:
                return self._across_pages(self._key(passage.text))
            turn = self._next_page()
            if turn is None or not self._is_at(passage, self._after_header(passage, turn)):
                return None
            self._skip_to(turn)
        self._take(self._after_header(passage, self._at))
        return self._take(self._at + len(self._key(passage.text))) if self._is_at(passage, self._at) else None

    def _across_pages(self, wanted: str) -> list[Glyph] | None:
        start, glyphs = self._at, list[Glyph]()
        while (same := self._same_start(wanted)) < len(wanted):
            turn = self._next_page()
            # The footer may begin with the same letters as the rest of the paragraph, so try earlier splits
            # too.
            splits = range(same, max(same - _QUOTED, 0), -1)
            split = next(
                (at for at in splits if self._text.startswith(wanted[at : at + _QUOTED], turn)), None
            )
            if turn is None or split is None:
                self._at = start
                return None
            glyphs += self._take(self._at + split)
            self._skip_to(turn)
            wanted = wanted[split:]
        return glyphs + self._take(self._at + same)

    def _next_page(self) -> int | None:
        return next((at for at in self._page_starts if at > self._at), None)

    def _same_start(self, wanted: str) -> int:
        there = self._text[self._at : self._at + len(wanted)]
        return next((at for at, each in enumerate(there) if each != wanted[at]), len(there))

    def _after_header(self, passage: Passage, at: int) -> int:
        header = Passage(passage.header)
        repeated = at in self._page_starts and self._is_at(header, at)
        return at + len(self._key(header.text)) * repeated

    def _is_at(self, passage: Passage, at: int) -> bool:
        wanted = self._key(passage.text)
        there = self._text[at : at + len(wanted)]
        return there == wanted or (
            self._mirrored and _runs_leftwards(passage.text) and sorted(there) == sorted(wanted)
        )

    def _find(self, passage: Passage) -> int | None:
        if _runs_leftwards(passage.text):
            return next((at for at in range(self._at, len(self._text)) if self._is_at(passage, at)), None)
        found = self._text.find(self._key(passage.text), self._at)
        return None if found < 0 else found

    def _take(self, end: int) -> list[Glyph]:
        """Advance to ``end``, and return the glyph of each letter passed."""
        start, self._at = self._at, end
        return [self._glyphs[at] for at in self._owner[start:end]]

    def _skip_to(self, end: int) -> None:
        if end > self._at:
            self.added.append(spelt(self._glyphs[self._owner[self._at] : self._owner[end - 1] + 1]))
        self._at = end

    def _is_in_order(self, passage: Passage, glyphs: list[Glyph]) -> bool:
        """Each letter lies right of the last or below it, and close to it within a cell."""
        last = next(
            (each[-1] for other, each in reversed(self.found) if each and other.kind != "chart"), None
        )
        if (
            last
            and last.page == glyphs[0].page
            and not self._expected.templated
            and glyphs[0].y > last.y + 0.1
        ):
            return False
        if _runs_leftwards(passage.text):
            return True
        starts = set(accumulate(len(self._key(part)) for part in passage.parts))
        loose = passage.kind == "markdown" or self._expected.templated or any(map(is_shaped, passage.text))
        loose = loose or bool(_WIDE_SPACE.search(passage.text))
        if last and last.page == glyphs[0].page and not loose and glyphs[0].y > last.y - 0.5 * last.size:
            return False
        for at, (one, two) in enumerate(pairwise(glyphs), 1):
            drop = (one.y - two.y) / two.size
            if one is two or one.page != two.page or _may_overhang(one.text + two.text):
                continue
            if loose or at in starts:
                follows = two.x > one.x or drop > 0.5
            else:
                follows = _adjacent(one, two, 1.5) or (0.5 < drop < 2 and two.x <= one.x + one.size)
            if not follows:
                return False
        return True

    def _printed(self, at: int) -> tuple[int, str]:
        first = self._owner[min(at, len(self._owner) - 1)]
        return self._glyphs[first].page, spelt(self._glyphs[first : first + 2 * _QUOTED])

    def _difference(self, passage: Passage) -> str:
        same = self._same_start(self._key(passage.text))
        skipped = max(same - _QUOTED // 2, 0)
        reached = [0, *accumulate(len(self._key(each)) for each in passage.text)]
        expected = passage.text[min(bisect_right(reached, skipped) - 1, len(passage.text)) :][: 2 * _QUOTED]
        if self._at + same >= len(self._text):
            return f"The pages end before “{expected}”."
        page, printed = self._printed(self._at + skipped)
        return f"Page {page} prints “{printed}” where the data gives “{expected}”."
