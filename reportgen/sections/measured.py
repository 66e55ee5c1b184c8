"""Which of a document's figures are of one measure, and so can be held against a limit on it."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from decimal import Decimal
from functools import cached_property

from reportgen.analysis.stats.estimate import Estimate

# The other names that a measure has in the results.
_ALSO_CALLED = {
    "auc": ("segment_aucs",),
    "recall": ("recall_interval", "baseline_recall", "pooled_recall"),
    "bad_rate": ("error_rate",),
    "flagged_share": ("share", "baseline_share", "confident_share", "workload"),
}


@dataclass(eq=False)
class FiguresOf:
    """The values of a measure, wherever they stand in the results.

    They are known by value, so that a figure reads the same wherever it is printed. They are gathered only
    once a rounding would cross a limit.
    """

    measure: str
    results: object

    def __contains__(self, figure: object) -> bool:
        return isinstance(figure, Decimal) and any(
            math.isclose(each, figure, rel_tol=1e-9) for each in self._values
        )

    @cached_property
    def _values(self) -> set[float]:
        return set(_named(self.results, (self.measure, *_ALSO_CALLED.get(self.measure, ()))))


def _named(part: object, names: tuple[str, ...]) -> Iterator[float]:
    inner: list[object] = []
    if isinstance(part, Mapping):
        inner = list(part.values())
        yield from _figures(map(part.get, names))
    elif isinstance(part, tuple | list):
        inner = list(part)
    elif is_dataclass(part):
        inner = [getattr(part, each.name) for each in fields(part)]
        # A gate, a check or a gap says which measure all its figures are of.
        is_about = getattr(part, "measure", getattr(part, "kind", None)) in names
        yield from _figures(inner if is_about else (getattr(part, name, None) for name in names))
    for each in inner:
        yield from _named(each, names)


def _figures(values: Iterable[object]) -> Iterator[float]:
    for each in values:
        if isinstance(each, Estimate):
            yield from (each.value, each.low, each.high)
        elif isinstance(each, float):
            yield each
        elif isinstance(each, Mapping):
            yield from _figures(each.values())
