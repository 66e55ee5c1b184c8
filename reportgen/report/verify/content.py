"""What a PDF page draws, in order: each glyph with its place, and each patch of paint.

Extracting text would not do, since it also returns text that is hidden or covered. Operators are those of
ISO 32000-1, chapters 8 and 9. Lengths are in points, and y runs upwards.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from typing import Any

from pypdf.generic import ContentStream

from reportgen.report.verify.fonts import PdfFont

# Left, bottom, right and top.
Box = tuple[float, float, float, float]
Matrix = tuple[float, ...]
Point = tuple[float, float]
_IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
_MOST_OPERATIONS, _DEEPEST = 1_000_000, 20
_FILLS, _STROKES = {"f", "F", "f*", "B", "B*", "b", "b*"}, {"S", "s", "B", "B*", "b", "b*"}


@dataclass(frozen=True, slots=True)
class Glyph:
    text: str
    page: int
    # Position in the painting order, shared with ``Paint``. The glyphs of one operator have the same number.
    order: int
    x: float
    y: float
    size: float
    # The middle of the letter, which nothing else may touch.
    core: Box
    # From 0 for black to 1 for white. None where it cannot be relied on to show.
    shade: float | None
    # The frame of the SVG drawing that it stands in, if any.
    frame: Box | None
    forged: bool


@dataclass(frozen=True, slots=True)
class Paint:
    order: int
    box: Box
    # None for a picture or a pattern.
    shade: float | None
    opacity: float
    # An even-odd fill of several outlines, such as a border, which may be hollow.
    may_be_hollow: bool = False


@dataclass
class _State:
    clip: Box
    matrix: Matrix = _IDENTITY
    # A mask, a blend or a clip that is no rectangle, any of which could hide text.
    veiled: bool = False
    shades: tuple[float | None, float | None] = (0.0, 0.0)
    opacities: tuple[float, float] = (1.0, 1.0)
    line_width: float = 1.0
    font: PdfFont | None = None
    # By operator: type size, spacing, width, leading, rise and rendering mode.
    type_: dict[str, float] = field(
        default_factory=lambda: {"Tf": 0, "Tc": 0, "Tz": 100, "TL": 0, "Ts": 0, "Tr": 0}
    )


def bounds(points: Iterable[Point], margin: float = 0) -> Box:
    xs, ys = zip(*points, strict=True)
    return (min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin)


def box_of(rectangle: Sequence[Any]) -> Box:
    left, bottom, right, top = map(float, rectangle)
    return bounds([(left, bottom), (right, top)])


def meet(one: Box, other: Box) -> Box:
    return (max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3]))


def overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def holds(outer: Box, inner: Box) -> bool:
    return meet(outer, inner) == inner


def _times(first: Sequence[Any], then: Matrix) -> Matrix:
    a, b, c, d, e, f = map(float, first)
    linear = (*then[:4], 0, 0)
    return (*_apply(linear, a, b), *_apply(linear, c, d), *_apply(then, e, f))


def _apply(matrix: Matrix, x: float, y: float) -> Point:
    return (matrix[0] * x + matrix[2] * y + matrix[4], matrix[1] * x + matrix[3] * y + matrix[5])


def _shade(colour: Sequence[Any]) -> float | None:
    if len(colour) not in (1, 3) or not all(isinstance(each, int | float) for each in colour):
        return None
    return float(colour[0] if len(colour) == 1 else 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2])


class PageContent:
    """The glyphs and paint of one page.

    ``fonts`` is a cache shared between pages; for ``bundled``, see ``PdfFont``.
    """

    def __init__(self, page: Any, number: int, fonts: dict[int, PdfFont], bundled: bool) -> None:
        self.number, self.paper = number, meet(box_of(page.mediabox), box_of(page.cropbox))
        self.glyphs: list[Glyph] = []
        self.paints: list[Paint] = []
        self._reader, self._fonts, self._bundled, self._orders = page.pdf, fonts, bundled, count()
        self._state, self._order = _State(self.paper), 0
        self._path: list[list[Point]] = []
        self._clips = False
        self._line = self._text = _IDENTITY
        if "/Contents" in page:
            self._run(page["/Contents"], page["/Resources"] if "/Resources" in page else {}, 0)  # noqa: SIM401

    def _run(self, content: Any, resources: Any, depth: int) -> None:
        saved: list[_State] = []
        for values, name in ContentStream(content, self._reader, "bytes").operations:
            operator, state, self._order = name.decode("latin-1"), self._state, next(self._orders)
            if self._order > _MOST_OPERATIONS or depth > _DEEPEST:
                raise ValueError("a page draws far more than a report does")
            if operator == "q":
                saved.append(replace(state))
            elif operator == "Q":
                self._state = saved.pop() if saved else state
            elif operator == "Do":
                self._object(resources["/XObject"][values[0]], resources, depth)
            elif operator in ("INLINE IMAGE", "sh"):
                self._paint(self._unit_square() if operator != "sh" else state.clip, None, 0)
            elif operator[0] in "T'\"" or operator == "BT":
                self._set_text(operator, values, resources)
            else:
                self._set_state(operator, values, resources)
                self._draw(operator, values)

    def _object(self, drawn: Any, resources: Any, depth: int) -> None:
        if drawn["/Subtype"] != "/Form":
            self._paint(self._unit_square(), None, 0)
            return
        outer, self._state = self._state, replace(self._state)
        self._state.matrix = matrix = _times(drawn.get("/Matrix", _IDENTITY), outer.matrix)
        left, bottom, right, top = box_of(drawn["/BBox"])
        corners = (_apply(matrix, x, y) for x in (left, right) for y in (bottom, top))
        self._state.clip = meet(outer.clip, bounds(corners))
        self._state.veiled |= outer.opacities[0] < 0.5
        self._run(drawn, drawn.get("/Resources", resources).get_object(), depth + 1)
        self._state = outer

    def _unit_square(self) -> Box:
        return bounds(_apply(self._state.matrix, x, y) for x in (0, 1) for y in (0, 1))

    def _set_state(self, operator: str, values: Any, resources: Any) -> None:
        state = self._state
        if operator == "cm":
            state.matrix = _times(values, state.matrix)
        elif operator == "w":
            state.line_width = float(values[0])
        elif operator.lower() in ("g", "rg", "k", "cs", "sc", "scn"):
            shade = _shade(values) if operator.lower() in ("g", "rg") else None
            state.shades = (shade, state.shades[1]) if operator.islower() else (state.shades[0], shade)
        elif operator == "gs":
            given = resources["/ExtGState"][values[0]]
            state.opacities = (given.get("/ca", state.opacities[0]), given.get("/CA", state.opacities[1]))
            state.line_width = given.get("/LW", state.line_width)
            state.veiled |= not set(given) <= {"/Type", "/ca", "/CA"}

    def _draw(self, operator: str, values: Any) -> None:
        state = self._state
        if operator == "re":
            x, y, width, height = map(float, values)
            corners = ((x, y), (x + width, y), (x + width, y + height), (x, y + height))
            self._path.append([_apply(state.matrix, *corner) for corner in corners])
        elif operator in ("m", "l", "c", "v", "y"):
            self._path += [[]] if operator == "m" or not self._path else []
            self._path[-1] += (
                _apply(state.matrix, x, y) for x, y in zip(values[::2], values[1::2], strict=True)
            )
        elif operator in ("W", "W*"):
            self._clips = True
        elif operator in _FILLS | _STROKES | {"n"}:
            self._finish_path(operator)

    def _finish_path(self, operator: str) -> None:
        state, path = self._state, self._path
        if operator in _FILLS:
            for outline in path:
                self._paint(bounds(outline), state.shades[0], 0, operator.endswith("*") and len(path) > 1)
        if operator in _STROKES:
            half = max(state.line_width * max(map(abs, state.matrix[:4])) / 2, 0.1)
            for outline in path:
                for ends in pairwise([*outline, outline[0]] if len(outline) <= 4 else outline):
                    self._paint(bounds(ends, half), state.shades[1], 1)
        if self._clips:
            box = bounds(point for outline in path for point in outline) if path else (0, 0, 0, 0)
            square = len(path) == 1 and len(path[0]) == 4 and len({*path[0]}) == 4
            upright = square and all((a[0] == b[0]) != (a[1] == b[1]) for a, b in pairwise(path[0]))
            state.clip, state.veiled = meet(state.clip, box), state.veiled or not upright
        self._path, self._clips = [], False

    def _paint(self, box: Box, shade: float | None, stroked: int, may_be_hollow: bool = False) -> None:
        left, bottom, right, top = shown = meet(box, self._state.clip)
        if left < right and bottom < top:
            self.paints.append(
                Paint(self._order, shown, shade, self._state.opacities[stroked], may_be_hollow)
            )

    def _set_text(self, operator: str, values: Any, resources: Any) -> None:
        state = self._state
        if operator in state.type_:
            state.type_ = {**state.type_, operator: float(values[-1])}
        if operator == "Tf":
            font = resources["/Font"][values[0]]
            if id(font) not in self._fonts:
                self._fonts[id(font)] = PdfFont(font, self._bundled)
            state.font = self._fonts[id(font)]
        elif operator in ("BT", "Tm"):
            self._line = self._text = tuple(map(float, values or _IDENTITY))
        elif operator in ("Td", "TD", "T*", "'", '"'):
            step = values if operator in ("Td", "TD") else (0, -state.type_["TL"])
            self._line = self._text = _times((1, 0, 0, 1, *step), self._line)
        if operator in ("Tj", "TJ", "'", '"'):
            self._show(values[-1] if operator == "TJ" else values[-1:])

    def _show(self, items: Sequence[Any]) -> None:
        state, at = self._state, 0.0
        assert state.font is not None
        size, wide, rise = state.type_["Tf"], state.type_["Tz"] / 100, state.type_["Ts"]
        matrix = _times(self._text, state.matrix)
        height = abs(size) * math.hypot(*matrix[2:4])
        upright = min(matrix[0] * wide, matrix[3]) * size > 0.7 * height
        shows = upright and not state.veiled and state.type_["Tr"] == 0 and state.opacities[0] >= 0.5
        frame = state.clip if state.clip[3] - state.clip[1] < 0.8 * (self.paper[3] - self.paper[1]) else None
        for item in items:
            if isinstance(item, int | float):
                at -= item / 1000 * size * wide
                continue
            for letter in state.font.letters(bytes(item.original_bytes)):
                width = letter.width * size * wide
                ends = ((at + 0.2 * width, rise + 0.1 * size), (at + 0.8 * width, rise + 0.55 * size))
                core = bounds(_apply(matrix, *end) for end in ends)
                shade = state.shades[0] if shows and holds(state.clip, core) else None
                x, y = _apply(matrix, at, rise)
                self.glyphs.append(
                    Glyph(
                        letter.text, self.number, self._order, x, y, height, core, shade, frame, letter.forged
                    )
                )
                at += width + state.type_["Tc"] * wide
        self._text = _times((1, 0, 0, 1, at, 0), self._text)
