"""The SQL queries, written once for all engines. Scores are oriented so that high is positive."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy import func

from reportgen.analysis.core.codes import DOUBLINGS, STEPS_PER_DOUBLING
from reportgen.analysis.core.policy import PerCase
from reportgen.inputs.engines.base import Engine, Sql
from reportgen.inputs.engines.grid import EXACT, Grid
from reportgen.inputs.engines.groups import number_columns, size_columns
from reportgen.settings import Settings
from reportgen.settings.formula import Formula

_ROUGH_STEPS = 32.0


@dataclass(frozen=True)
class Grouping:
    """How finely the rows are grouped."""

    grid: Grid
    # The greatest size of each weight and amount column. One that is left out is grouped by its values.
    largest: Mapping[str, float]
    # For each per-case rule (without its ``least_gain``), the expected gains at which groups are split.
    bars: Mapping[PerCase, tuple[float, ...]] = field(default_factory=dict)


def steps(value: Sql, starts: Sequence[float], results: Sequence[float]) -> Sql:
    """A step function as a binary search of CASEs. It gives ``results[i]`` from ``starts[i - 1]`` up."""
    if not starts:
        return sa.literal(float(results[0]), sa.Double)
    half = len(starts) // 2
    above = steps(value, starts[half + 1 :], results[half + 1 :])
    return sa.case((value >= starts[half], above), else_=steps(value, starts[:half], results[: half + 1]))


def _floor(value: Sql) -> Sql:
    return sa.cast(func.floor(value), sa.Double)


def _ln(value: Sql) -> Sql:
    return func.ln(value, type_=sa.Double)


def _least(first: Any, second: Any) -> Sql:
    return sa.type_coerce(sa.case((first < second, first), else_=second), sa.Double)


def _greatest(first: Any, second: Any) -> Sql:
    return sa.type_coerce(sa.case((first > second, first), else_=second), sa.Double)


def _size_bin(value: Sql, largest: float) -> Sql:
    """The steps of the analysis's own strata. The largest value, zero and the two signs each stand alone."""
    size = func.abs(value, type_=sa.Double)
    below = _floor((math.log(largest) - _ln(size)) * (STEPS_PER_DOUBLING / math.log(2)) + 1e-9)
    step = sa.case(
        (size >= largest, 1.0),
        (size > largest * 2.0**-DOUBLINGS, below + 2.0),
        (size > 0.0, STEPS_PER_DOUBLING * DOUBLINGS + 2.0),
        else_=size,
    )
    return step * sa.case((value < 0.0, -1.0), else_=1.0)


class Queries:
    def __init__(self, engine: Engine, settings: Settings, period: str) -> None:
        self._engine, self._settings = engine, settings
        self._numbers = number_columns(settings)
        score = engine.number(settings.score[0])
        columns = {"score": score if settings.direction_of(settings.score[0]) == "high" else 0.0 - score}
        columns |= {f"number{at}": engine.number(name) for at, name in enumerate(self._numbers)}
        for at, name in enumerate(self._numbers):
            if (stray := engine.stray(name)) is not None:
                columns[f"stray{at}"] = stray
        keys = [engine.key(name) for name in (str(settings.label), *settings.segment)]
        if settings.date:
            columns["case_day"], periods = engine.day(settings.date, settings, period)
            keys += periods
        self._keys = [f"key{at}" for at in range(len(keys))]
        columns |= dict(zip(self._keys, keys, strict=True))
        self._rows = _select(columns).select_from(engine.relation).subquery("typed")

    def _fetch(self, columns: Mapping[str, Sql], keys: Sequence[Sql] = (), limit: int | None = None) -> Any:
        query = _select(columns).group_by(*keys).limit(limit)
        return pa.table(self._engine.fetch(query), names=list(columns))

    def _number(self, rows: Any, name: str) -> Sql:
        number: Sql = rows.c[f"number{self._numbers.index(name)}"]
        return number

    def _weighted(self, rows: Any, *amounts: Sql) -> Sql:
        """The sum of count, times weight, times any amount. A blank weight is 1, where its row is kept."""
        count, weight, factors = self._settings.count, self._settings.weight, list(amounts)
        if weight:
            factors.insert(0, func.coalesce(self._number(rows, weight), 1.0))
        if count:
            factors.insert(0, self._number(rows, count))
        return func.sum(math.prod(factors[1:], start=factors[0])) if factors else func.count()

    def _extremes(self, rows: Any) -> dict[str, Sql]:
        ends = {"low": func.min(rows.c.score), "high": func.max(rows.c.score)}
        for at, name in enumerate(self._numbers[1:], 1):
            number = self._number(rows, name)
            ends |= {f"least{at}": func.min(number), f"most{at}": func.max(number)}
        return {"n": func.count(), "weighed": self._weighted(rows), **ends}

    def variety(self, first_rows: int) -> list[int]:
        """How many values the score, the label, each segment and the periods have in the first rows."""
        first = sa.select(*(self._rows.c[name] for name in ("score", *self._keys)))
        head = first.limit(first_rows).subquery("head")
        counts = self._fetch({f"n{at}": func.count(sa.distinct(each)) for at, each in enumerate(head.c)})
        return [each[0].as_py() for each in counts.columns]

    def census(self) -> Any:
        """A rough histogram, in steps of 3% away from 0 and from 1, with the extremes of each column."""
        score = self._rows.c.score
        size = func.abs(score, type_=sa.Double)
        distance = sa.case((sa.and_(size > 0.5, size < 1.0), 1.0 - size), else_=size)
        step = sa.case((sa.and_(size > 0.0, size < 1e308), _floor(_ln(distance) * _ROUGH_STEPS)), else_=0.5)
        rows, keys = _with_keys(self._rows, [step, steps(score, (-0.5, 0.0, 0.5), range(4)), size < 1.0])
        columns = self._extremes(rows)
        columns |= {each.name: func.max(each) for each in rows.c if each.name.startswith("stray")}
        if self._settings.count:
            count = self._number(rows, self._settings.count)
            fraction = sa.case((func.abs(count) < 1e15, sa.case((_floor(count) < count, count))))
            columns["fraction"] = func.max(fraction)
        return self._fetch(columns, keys)

    def _worked_out(self, rows: Any, formula: Formula) -> Sql:
        value: Sql = formula.at({name: self._number(rows, name) for name in formula.names}, _least, _greatest)
        return value

    def zeros(self, divisor: Formula) -> int:
        """In how many rows this is zero."""
        query = sa.select(func.count()).select_from(self._rows)
        return int(
            self._engine.fetch(query.where(self._worked_out(self._rows, divisor) == 0.0))[0][0].as_py()
        )

    def distinct_scores(self, most: int) -> int:
        return self._distinct([self._rows.c.score], most)

    def kinds(self, largest: Mapping[str, float], most: int) -> int:
        """How many groups one bin of scores may fall into."""
        return self._distinct(self._kind(self._rows, largest), most)

    def _distinct(self, values: Sequence[Sql], most: int) -> int:
        found = _select({f"v{at}": each for at, each in enumerate(values)}).distinct().limit(most + 1)
        query = sa.select(func.count()).select_from(found.subquery("found"))
        return int(self._engine.fetch(query)[0][0].as_py())

    def _kind(self, rows: Any, largest: Mapping[str, float]) -> list[Sql]:
        keys = [rows.c[name] for name in self._keys]
        for name in size_columns(self._settings):
            value = self._number(rows, name)
            keys.append(_size_bin(value, largest[name]) if name in largest else value)
        if self._settings.count:
            count = self._number(rows, self._settings.count)
            keys.append(sa.case((count > 0.0, 1.0), else_=count))
        return keys

    def groups(self, grouping: Grouping, most: int) -> Any:
        """One row for each group of like cases, or ``most + 1`` of them."""
        grid, settings = grouping.grid, self._settings
        scale = sa.cast(steps(self._rows.c.score, grid.starts, grid.scales), sa.Double).label("scale")
        gains = [self._gain(self._rows, rule).label(f"gain{at}") for at, rule in enumerate(grouping.bars)]
        scaled = sa.select(self._rows, scale, *gains).subquery("scaled")
        score = scaled.c.score
        named = {"scale": scaled.c.scale, "step": self._score_bin(score, scaled.c.scale)}
        if grid.cuts:
            named["cuts"] = steps(score, grid.cuts, range(len(grid.cuts) + 1))
        for at, bars in enumerate(grouping.bars.values()):
            passed = [math.nextafter(bar, math.inf) for bar in bars]
            named[f"bars{at}"] = steps(scaled.c[f"gain{at}"], passed, range(len(bars) + 1))
        rows, keys = _with_keys(scaled, [*named.values(), *self._kind(scaled, grouping.largest)])

        fetched = [*named, *self._keys[: 1 + len(settings.segment)]]
        columns = self._extremes(rows) | dict(zip(fetched, keys, strict=False))
        if settings.count:
            columns["counted"] = func.sum(self._number(rows, settings.count))
        for at, name in enumerate(settings.amount_columns):
            columns[f"amount{at}"] = self._weighted(rows, self._number(rows, name))
        for at, formula in enumerate(settings.derived_amounts.values()):
            columns[f"derived{at}"] = self._weighted(rows, self._worked_out(rows, formula))
        if settings.date:
            columns |= {"first_day": func.min(rows.c.case_day), "last_day": func.max(rows.c.case_day)}
        return self._fetch(columns, keys, most + 1)

    def _score_bin(self, score: Sql, scale: Sql) -> Sql:
        """A score is compared with its nearest edge, since 0.29 * 100 falls short of 29."""
        nearest = _floor(score * scale + 0.5)
        edge: Sql = nearest.op("/", precedence=8, return_type=sa.Double)(scale)
        if self._engine.is_float32(self._settings.score[0]):
            edge = self._engine.rounded_to_float32(edge)
        return sa.case(
            (sa.or_(score.is_(None), scale == EXACT), score),
            (scale > 0.0, nearest - sa.case((score < edge, 1.0), else_=0.0)),
            # The half keeps the two signs apart.
            else_=_floor(_ln(func.abs(score)) * scale) + sa.case((score < 0.0, 0.5), else_=0.0),
        )

    def _gain(self, rows: Any, rule: PerCase) -> Sql:
        edges = rule.chance_map.edges
        if self._engine.is_float32(self._settings.score[0]):
            edges = tuple(float(np.float32(edge)) for edge in edges)
        chance = steps(rows.c.score, edges, rule.chance_map.chances)
        amounts = {name: self._number(rows, name) for name in rule.amounts}
        return sa.cast(rule.gain_at(chance, amounts, _least, _greatest), sa.Double)


def _select(columns: Mapping[str, Sql]) -> sa.Select[Any]:
    return sa.select(*(each.label(name) for name, each in columns.items()))


def _with_keys(rows: Any, keys: Sequence[Sql]) -> tuple[Any, list[Sql]]:
    """The rows with the keys as columns, since not every engine groups by an expression with parameters."""
    named = [key.label(f"group{at}") for at, key in enumerate(keys)]
    keyed = sa.select(rows, *named).subquery("keyed")
    return keyed, [keyed.c[each.name] for each in named]
