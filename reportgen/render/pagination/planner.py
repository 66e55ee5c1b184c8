"""Type and charts are sized so that page one is one page, and the other pages are full.

Nothing here forces a page break, so a wrong guess costs only some white space.
"""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from reportgen.document.blocks import Block, Document, Paragraph, Section, Table
from reportgen.document.charts import Chart
from reportgen.render.charts.layout import lay_out
from reportgen.render.pagination.ruler import BODY_SIZE, Piece, Ruler
from reportgen.render.theme import MM, TEXT_WIDTH, Theme

# Tried in order for page one: a type size, and the smallest share of their height that charts may keep.
_STEPS = ((10, 0.88), (9.6, 0.82), (9.2, 0.76), (8.8, 0.7), (8.4, 0.64), (8, 0.58), (7.6, 0.5), (7.2, 0.45))
_LEAST_STRETCH, _MOST_STRETCH = 0.8, 1.25
# Points left free at the foot of a page, to absorb errors in the estimated heights.
_SLACK = 12
# Short closing sections, which the stylesheet keeps on one page.
_UNSPLIT = ("appendix", "basis")
# The same for later pages. Used when a page is under half full and smaller type saves a page or much space.
_LATER_STEPS, _THIN_PAGE = ((9.6, 0.75), (9.2, 0.7)), 0.5


@dataclass(frozen=True)
class Plan:
    # On page one, in points.
    type_size: float
    # As a multiple of the type size.
    headline_size: float
    # By the chart's id: the multiple of its own height that it is drawn at.
    stretches: dict[int, float]
    later_type_size: float


class _Flow(NamedTuple):
    cost: float
    stretches: dict[int, float]
    # How full each page is.
    fills: tuple[float, ...]


def plan_pages(document: Document, theme: Theme, *, has_logo: bool, reserve: float = 0) -> Plan:
    """``reserve`` keeps that many more points free on page one."""
    charts = [block for section in document.sections for block in section.blocks if isinstance(block, Chart)]
    planner = _Planner(document, theme, has_logo, reserve)
    plan = planner.plan()
    # Named rows and keys can make a chart taller than planned. The first pass plans again with the extra
    # height. If the chart still overgrows, the second pass fixes its size.
    for settle in (False, True):
        overgrown = False
        for chart in charts:
            stretch = plan.stretches.get(id(chart), 1)
            height = lay_out(chart, theme, stretch=stretch).height
            excess = height - chart.height_mm * MM * stretch
            if excess > planner.extra.get(id(chart), 0) + 1:
                overgrown = True
                planner.extra[id(chart)] = height if settle else excess
                if settle:
                    planner.settled[id(chart)] = stretch
        if overgrown:
            plan = planner.plan()
    return plan


class _Planner:
    def __init__(self, document: Document, theme: Theme, has_logo: bool, reserve: float) -> None:
        self._document, self._face = document, theme.typeface
        self._room, self._has_logo, self._reserve = theme.text_height - _SLACK, has_logo, reserve
        # By the chart's id: its height that does not stretch, and its stretch if that can no longer change.
        self.extra: dict[int, float] = {}
        self.settled: dict[int, float] = {}
        # By type size: the pieces after page one.
        self._later: dict[float, list[Piece]] = {}

    def plan(self) -> Plan:
        headline_size = self._headline_size()
        type_size, stretches = self._page_one(headline_size)
        later_size, flow = self._later_pages()
        return Plan(type_size, headline_size, stretches | flow.stretches | self.settled, later_size)

    def _later_pages(self) -> tuple[float, _Flow]:
        def flow_at(size: float, least: float) -> _Flow:
            if size not in self._later:
                ruler, sections = Ruler(self._face, size), self._document.sections[1:]
                self._later[size] = [piece for part in sections for piece in _pieces(part, ruler)]
            return self._flow(self._later[size], least)

        usual = flow_at(BODY_SIZE, _LEAST_STRETCH)
        if len(usual.fills) > 1 and min(usual.fills) < _THIN_PAGE:
            for size, least in _LATER_STEPS:
                smaller = flow_at(size, least)
                if len(smaller.fills) < len(usual.fills) or smaller.cost < usual.cost / 2:
                    return size, smaller
        return BODY_SIZE, usual

    def _headline_size(self) -> float:
        for size, most_lines in ((2.2, 2), (1.9, 2), (1.7, 3), (1.5, 4)):
            if (
                len(self._face.wrap(self._document.headline, size * BODY_SIZE, TEXT_WIDTH, True))
                <= most_lines
            ):
                return size
        return 1.3

    def _page_one(self, headline_size: float) -> tuple[float, dict[int, float]]:
        """The largest type that fits. If none does, the section runs on in the usual type."""
        for size, least in _STEPS:
            ruler = Ruler(self._face, size, on_page_one=True)
            pieces = ruler.header(self._document, headline_size, self._has_logo)
            pieces += _pieces(self._document.sections[0], ruler)
            fixed, charts = self._heights(pieces)
            room = self._room - self._reserve - fixed
            if room >= least * charts:
                return size, _stretched(pieces, _filling(room, charts))
        return BODY_SIZE, {}

    def _heights(self, pieces: list[Piece]) -> tuple[float, float]:
        """The height that is fixed, and that of the charts which may stretch."""
        fixed = sum(piece.height for piece in pieces)
        fixed += sum(max(upper.below, lower.above) for upper, lower in pairwise(pieces))
        charts = 0.0
        for chart in (piece.chart for piece in pieces if piece.chart):
            fixed += self.extra.get(id(chart), 0)
            if id(chart) not in self.settled:
                charts += chart.height_mm * MM
        return fixed, charts

    def _flow(self, pieces: list[Piece], least: float) -> _Flow:
        """Choose the page breaks with the least white space and stretching, by dynamic programming from the
        end.
        """
        breaks = [
            0,
            *(at + 1 for at, piece in enumerate(pieces[:-1]) if not piece.keeps_with_next),
            len(pieces),
        ]
        best = {len(pieces): _Flow(0, {}, ())}
        for index in reversed(range(len(breaks) - 1)):
            start, choices = breaks[index], []
            for end, following in pairwise([*breaks[index + 1 :], len(pieces)]):
                fixed, charts = self._heights(pieces[start:end])
                if fixed + least * charts > self._room:
                    break
                cost, stretch = self._page_cost(fixed, charts, self._heights(pieces[end:following]))
                choices.append((cost + best[end].cost, end, stretch, (fixed + charts * stretch) / self._room))
            # A piece that is taller than a page starts a new page and overflows it.
            overlong = (1 + best[breaks[index + 1]].cost, breaks[index + 1], 1, 1)
            cost, end, stretch, fill = min(choices, default=overlong)
            stretches = _stretched(pieces[start:end], stretch) | best[end].stretches
            best[start] = _Flow(cost, stretches, (fill, *best[end].fills))
        return best[0]

    def _page_cost(self, fixed: float, charts: float, following: tuple[float, float]) -> tuple[float, float]:
        """A page's cost and the stretch of its charts.

        ``following`` is ``_heights`` of what opens the next page.
        """
        stretch = _filling(self._room - fixed, charts)
        is_last = not any(following)
        stretch = min(stretch, 1) if is_last else stretch
        empty = (self._room - fixed - charts * stretch) / self._room
        cost = 0.05 + math.log(stretch) ** 2
        if is_last:
            return cost + 4 * max(empty - 0.6, 0) ** 2, stretch
        # WeasyPrint will not break here if the next piece fits, so such a break is penalised.
        would_fit = following[0] + following[1] < empty * self._room
        return cost + 4 * empty**2 + (10 if would_fit else 0), stretch


def _pieces(section: Section, ruler: Ruler) -> list[Piece]:
    pieces = [ruler.heading(section.heading, of_section=True)] if section.heading else []
    for block, following in zip(section.blocks, (*section.blocks[1:], None), strict=False):
        pieces += ruler.pieces(block)
        if pieces and _leads_to(block, following):
            pieces[-1] = replace(pieces[-1], keeps_with_next=True)
    if section.key in _UNSPLIT:
        pieces[:-1] = [replace(each, keeps_with_next=True) for each in pieces[:-1]]
    return pieces


def _leads_to(block: Block, following: Block | None) -> bool:
    """Whether the stylesheet keeps the two on one page."""

    def is_body(each: Block | None) -> bool:
        return isinstance(each, Paragraph) and each.role == "body"

    if is_body(block):
        return is_body(following) or isinstance(following, Chart | Table)
    return isinstance(block, Chart | Table) and isinstance(following, Table)


def _filling(room: float, charts: float) -> float:
    return min(math.floor(100 * room / charts) / 100, _MOST_STRETCH) if charts else 1


def _stretched(pieces: list[Piece], stretch: float) -> dict[int, float]:
    return {id(piece.chart): stretch for piece in pieces if piece.chart}
