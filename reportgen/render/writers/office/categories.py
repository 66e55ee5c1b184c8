"""Whether a panel's bars can be a real column chart, whose x axis is a row of categories."""

from dataclasses import dataclass

import numpy as np

from reportgen.document.charts import Bars, Dots, Guide, Line, Mark, Marker, Panel

_MOST_CATEGORIES = 400


@dataclass(frozen=True)
class Categories:
    # The whole numbers on the x axis, a category each.
    places: range
    # The share of a category that one bar fills.
    bar_width: float
    # How many bars stand side by side in a category.
    abreast: int
    # Bars that do not start at zero stand on unseen ones.
    is_stacked: bool


def categories_of(panel: Panel) -> Categories | None:
    """None unless every mark stands at whole numbers, or bars in groups around them."""
    bars = [mark for mark in panel.marks if isinstance(mark, Bars) and len(mark.x)]
    if not bars or panel.x.log or panel.y.log or not all(map(_fits, panel.marks)):
        return None
    places = np.concatenate([np.array(getattr(mark, "x", []), dtype=float, ndmin=1) for mark in panel.marks])
    offsets = [set(_offsets(each).tolist()) for each in bars]
    if not np.ptp(places) < _MOST_CATEGORIES or len({each.width for each in bars}) > 1:
        return None
    width, is_stacked = bars[0].width, any(each.base is not None for each in bars)
    shifts = np.array([min(each) for each in offsets])
    abreast = len(bars) if shifts.any() else 1
    # Office sets the bars of a group side by side in the order given, centred on the category.
    is_grouped = np.allclose(shifts, (np.arange(len(bars)) - (abreast - 1) / 2) * width, atol=0.05)
    taken = [at for each in bars for at in each.x]
    if any(len(each) > 1 for each in offsets) or abreast * width > 1 or len(set(taken)) < len(taken):
        return None
    if abreast > 1 and (is_stacked or not is_grouped):
        return None
    return Categories(range(round(places.min()), round(places.max()) + 1), width, abreast, is_stacked)


def _offsets(mark: Bars | Line | Dots | Marker) -> np.ndarray:
    places = np.array(mark.x, dtype=float, ndmin=1)
    return np.asarray((places - places.round()).round(6))


def _fits(mark: Mark) -> bool:
    if isinstance(mark, Line):
        skips = np.diff(np.array(mark.x, dtype=float).round()) != 1
        if mark.steps or mark.low is not None or skips.any():
            return False
        # A level line from one bar to the next may as well run between their middles.
        if len(mark.y) == 2 and mark.y[0] == mark.y[1]:
            return True
    if isinstance(mark, Line | Dots | Marker):
        return not _offsets(mark).any()
    return isinstance(mark, Bars) or (isinstance(mark, Guide) and mark.axis == "y")
