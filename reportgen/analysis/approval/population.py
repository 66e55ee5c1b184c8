"""The model's features, described, and how far each has moved since the earlier data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.bulk import digitize
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.segments import POOLED
from reportgen.analysis.stats.drift import Drift, Quantiles, drift, drift_of_codes
from reportgen.analysis.stats.estimate import denoised
from reportgen.cases import MISSING_SEGMENT, Cases, Categories, Floats, Ints
from reportgen.errors import InputError

# A category gets a bin and a name of its own only with this many cases on one side, so that no row is shown.
_FEWEST_CASES, _MOST_CATEGORIES = 10, 20


@dataclass(frozen=True)
class Profile:
    """One feature in one period. Figures are after weights and base rate."""

    missing: float
    # Of a number, unless all are missing: the lower quartile, the median and the upper quartile.
    quartiles: tuple[float, ...] | None = None
    # Of a category: each value's share of the cases.
    shares: dict[str, float] | None = None


@dataclass(frozen=True)
class Feature:
    name: str
    earlier: Profile | None
    later: Profile
    # None without earlier data, or where every case on both sides is alike.
    drift: Drift | None


def describe_features(earlier: Sample | None, later: Sample) -> tuple[Feature, ...]:
    """The most shifted first."""
    sides, found = [each for each in (earlier, later) if each is not None], []
    for name in later.cases.features:
        columns = [each.cases.features[name] for each in sides]
        categories = [each for each in columns if isinstance(each, Categories)]
        numbers = [each for each in columns if not isinstance(each, Categories)]
        if categories and not all(np.isnan(each).all() for each in numbers):
            raise InputError(
                f"The feature {name!r} holds numbers in one of the data and the reference, and text in the "
                "other. Write it the same way in both."
            )
        profiles, codes = (
            _of_categories(sides, list(map(_as_categories, columns)))
            if categories
            else _of_numbers(sides, numbers)
        )
        if earlier is None:
            found.append(Feature(name, None, profiles[0], None))
        else:
            coded = [(each.cases, own, each.weights) for each, own in zip(sides, codes, strict=True)]
            found.append(Feature(name, profiles[0], profiles[1], drift_of_codes(coded)))
    return tuple(sorted(found, key=lambda each: -denoised(each.drift.psi.value) if each.drift else 1))


def _as_categories(column: Floats | Categories) -> Categories:
    """A column that is wholly blank was read as numbers."""
    return (
        column
        if isinstance(column, Categories)
        else Categories(np.zeros(len(column), int), (MISSING_SEGMENT,))
    )


def _of_numbers(sides: Sequence[Sample], columns: Sequence[Floats]) -> tuple[list[Profile], list[Ints]]:
    """The bins are those that a score would get, and one more for the missing values."""
    profiles, filled = [], list[Cases]()
    for sample, values in zip(sides, columns, strict=True):
        missing, weights, cases = np.isnan(values), sample.weights, sample.cases
        each = weights if weights is None or cases.count is None else weights / cases.count
        own = Cases(cases.outcome, {"": values}, None, each, cases.count, group=cases.group)
        filled.append(own.take(~missing) if missing.any() else own)
        quartiles = tuple(Quantiles.of(filled[-1], "").at([0.25, 0.5, 0.75])) if len(filled[-1]) else None
        profiles.append(Profile(float(np.average(missing, weights=weights)), quartiles))
    if len(sides) == 1:
        return profiles, []
    moved = drift(filled[0], filled[1], "") if len(filled[0]) else None
    edges = np.array(moved.reference.edges if moved else ())
    return profiles, [np.where(np.isnan(each), len(edges) + 1, digitize(edges, each)) for each in columns]


def _of_categories(
    sides: Sequence[Sample], columns: Sequence[Categories]
) -> tuple[list[Profile], list[Ints]]:
    sizes: dict[str, float] = {}
    for sample, column in zip(sides, columns, strict=True):
        counts = np.bincount(column.codes, sample.cases.count, len(column.names))
        for at in np.flatnonzero(counts >= _FEWEST_CASES).tolist():
            sizes[column.names[at]] = max(sizes.get(column.names[at], 0), counts[at] / counts.sum())
    largest = sorted(sizes.keys() - {MISSING_SEGMENT, POOLED}, key=lambda name: (-sizes[name], name))
    names = [*largest[:_MOST_CATEGORIES], POOLED, MISSING_SEGMENT]
    places = {name: at for at, name in enumerate(names)}
    codes = [
        np.array([places.get(name, places[POOLED]) for name in each.names])[each.codes] for each in columns
    ]
    sums = np.array(
        [np.bincount(own, each.weights, len(names)) for each, own in zip(sides, codes, strict=True)]
    )
    listed = np.flatnonzero(sums[:, :-1].any(axis=0)).tolist()
    shares = (sums / sums.sum(axis=1, keepdims=True)).tolist()
    return [Profile(each[-1], shares={names[at]: each[at] for at in listed}) for each in shares], codes
