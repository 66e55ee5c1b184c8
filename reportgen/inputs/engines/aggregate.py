"""Cases that an engine has grouped, and grouped again until what gets printed is counted exactly."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reportgen.analysis.core.action_policy import BestAction
from reportgen.analysis.core.policy import Cut, PerCase, in_precision
from reportgen.cases import Cases, Origin
from reportgen.errors import InputError
from reportgen.inputs.amounts import division_by_zero
from reportgen.inputs.engines.base import LOAD_ROWS, Engine
from reportgen.inputs.engines.grid import EXACT, Grid, Printed, Spans, scale_for
from reportgen.inputs.engines.groups import (
    Grouped,
    cases_from_groups,
    check_extremes,
    floats,
    largest_sizes,
    number_columns,
    ranges,
    size_columns,
)
from reportgen.inputs.engines.queries import Grouping, Queries
from reportgen.inputs.exclusions import OutcomeUse
from reportgen.inputs.values.scores import within_unit_range
from reportgen.settings import Settings
from reportgen.settings.decision import Period

# Up to so many rows, or distinct scores, are fetched as they are.
FEW = 100_000
FEWEST_BINS, MOST_BINS = 400, 20_000
# The number of groups that one query aims for, and the most that are accepted.
AIMED_GROUPS, MOST_GROUPS = 600_000, 5_000_000
MOST_VALUES = 10_000
_MOST_DATED_GROUPS = 1_500_000
_COARSER: dict[str | None, tuple[Period, ...]] = {None: ("week", "month"), "day": (), "week": ("week",)}
# A bin with this many times its share of the cases is split before the analysis sees it.
_CROWDED = 10


def _around(bar: float) -> list[float]:
    """Round numbers near a rule's least gain, among which the next analysis can find the best."""
    if bar == 0:
        return []
    scale = scale_for(0.97 * abs(bar), 1.03 * abs(bar), 40)
    return [(round(bar * scale) + step) / scale for step in range(-12, 13)] if scale else []


class Aggregate:
    """Dates are kept by day. Where that gives too many groups, they are kept by week or by month.

    ``period`` is a span of time that must still be told apart; None if there is none.
    """

    def __init__(self, engine: Engine, settings: Settings, outcomes: OutcomeUse, period: str | None) -> None:
        self._engine, self.settings, self._outcomes = engine, settings, outcomes
        self._queries = Queries(engine, settings, "day")
        self._grain: Period = "day"
        self._coarser = _COARSER.get(period, ("month",)) if settings.date else ()
        self._scores_at_first, *self._variety = self._queries.variety(FEW)
        self._check_variety()
        self._bins = self._kinds = 1
        self._grouping = self._plan()
        self._check_divisors()
        self._fetch()
        if outcomes == "required" and not len(self._grouped.cases):
            reason = "every weight or count is 0" if self._rows else "it has column names but no rows"
            raise InputError(f"{engine.name} holds no cases: {reason}.")
        for _ in range(3):
            spans = self._grouped.spans
            crowded = np.flatnonzero((spans.share > _CROWDED / self._bins) & (spans.low < spans.high))
            if not crowded.size:
                break
            self._part({int(at): spans.share[at] * self._bins for at in crowded})
            self._fetch()
        if outcomes == "required" or (self._grouped.cases.outcome >= 0).any():
            self.settings = settings.model_copy(update={"positive": self._grouped.cases.origin.positive})

    @property
    def cases(self) -> Cases:
        cases = within_unit_range(self._grouped.cases, self.settings)
        return replace(cases, origin=cases.origin.noting(self._method()))

    def sharpen(self, printed: Printed) -> bool:
        """Ask again where a count is not yet exact. False if all are, and nothing has changed."""
        spans, before = self._grouped.spans, self._grouping
        scores = self._grouped.cases.scores[self.settings.score[0]]
        # A rule for three or more actions is counted exactly once each of its two-way choices is.
        policies = [
            part
            for each in printed.policies
            for part in (each.duels if isinstance(each, BestAction) else each.cuts or [each])
        ]
        rules = [each for each in dict.fromkeys(policies) if isinstance(each, PerCase)]

        def parting(cutoffs: Iterable[float]) -> set[float]:
            exact = in_precision(list(cutoffs), scores).tolist()
            return {cutoff for cutoff in exact if spans.parted_by(cutoff) is not None}

        cuts = parting(each.cutoff for each in policies if isinstance(each, Cut) and each.column)
        unsettled = {*map(spans.parted_by, cuts), *map(spans.blurring, printed.ranks)}
        self._open([at for at in unsettled if at is not None])
        cuts |= parting(edge for rule in rules for edge in rule.chance_map.edges)
        self._grouping = replace(self._grouping, grid=self._grouping.grid.cut_at(cuts))
        if self._grouping == before and self._grouped.sizes_binned:
            # A rule is fitted to the bins, so it is followed only once the bins have stopped changing.
            self._follow(rules)
        if self._grouping == before:
            return False
        self._fetch()
        return True

    def unsettled(self) -> InputError:
        return InputError(
            f"{self._engine.title} cannot count exactly what the rules for {self._engine.name} flag. "
            f"If the payoff names a column, give its average instead; or {LOAD_ROWS}."
        )

    def _follow(self, rules: list[PerCase]) -> None:
        bars = dict(self._grouping.bars)
        for rule in rules:
            assert rule.least_gain is not None
            gain, bar = replace(rule, least_gain=None), rule.least_gain
            if bar not in bars.get(gain, ()):
                # Earlier bars stay. Groups then only ever get finer, so the refinement cannot cycle.
                bars[gain] = tuple(sorted({bar, *_around(bar), *bars.get(gain, ())}))
            elif bar in self._grouping.bars.get(gain, ()):
                flagged = self._bars_passed[gain] > self._grouping.bars[gain].index(bar)
                if (flagged != rule.flags(self._grouped.cases)).any():
                    raise self.unsettled()
        self._grouping = replace(self._grouping, bars=bars)

    def _open(self, places: list[int]) -> None:
        """Fetch these bins score by score, or in finer bins where that would be too many groups."""
        room = AIMED_GROUPS / max(len(places), 1)
        rows = self._grouped.spans.rows
        self._part({at: None if rows[at] <= room else min(max(room / self._kinds, 8), 1000) for at in places})

    def _part(self, bins: dict[int, float | None]) -> None:
        spans, grid = self._grouped.spans, self._grouping.grid
        for at, wanted in bins.items():
            low, high = float(spans.low[at]), float(spans.high[at])
            grid = grid.finer(low, high, EXACT if wanted is None else scale_for(low, high, float(wanted)))
        self._grouping = replace(self._grouping, grid=grid)

    def _check_divisors(self) -> None:
        for formula in self.settings.derived_amounts.values():
            for divisor in formula.divisors:
                if divisor.names and (rows := self._queries.zeros(divisor)):
                    raise division_by_zero(divisor, f"{rows:,} of the rows of {self._engine.name}")

    def _plan(self) -> Grouping:
        engine, settings, census = self._engine, self.settings, self._queries.census()
        for at, name in enumerate(number_columns(settings)):
            if f"stray{at}" in census.column_names and len(strays := census[f"stray{at}"].drop_null()):
                raise engine.not_numbers(name, f"text such as {str(strays[0].as_py())[:60]!r}")
        check_extremes(census, settings, engine.name)
        rows, low = floats(census, "n"), floats(census, "low")
        self._rows = rows.sum()
        if self._rows <= FEW:
            return Grouping(Grid(), {})
        ends = ranges(census, settings)
        largest = largest_sizes({name: ends[name] for name in size_columns(settings)})
        plain = not (largest or settings.segment or settings.date)
        self._kinds = 2 if plain else self._queries.kinds(largest, MOST_GROUPS)
        for grain in self._coarser:
            if min(self._kinds * FEWEST_BINS, self._rows) > _MOST_DATED_GROUPS:
                queries = Queries(engine, settings, grain)
                if (kinds := queries.kinds(largest, MOST_GROUPS)) < self._kinds:
                    self._queries, self._kinds, self._grain = queries, kinds, grain
        # There are never more groups than rows, so dates need not make the bins of a small table coarse.
        room = MOST_BINS if settings.date and self._rows <= AIMED_GROUPS else AIMED_GROUPS // self._kinds
        self._bins = min(max(room, FEWEST_BINS), MOST_BINS)
        few = max(self._bins, min(room, FEW))
        # Where most of the first scores differ, there is no need to count the rest.
        tied = self._scores_at_first <= min(few, 0.7 * FEW)
        scored = ~np.isnan(low)
        if not scored.any() or (tied and self._queries.distinct_scores(few + 1) <= few + (not scored.all())):
            return Grouping(Grid(), largest)
        weight = np.nan_to_num(floats(census, "weighed"))
        rough, _ = Spans.of(low[scored], floats(census, "high")[scored], rows[scored], weight[scored])
        return Grouping(Grid.of(rough, self._bins), largest)

    def _fetch(self) -> None:
        engine = self._engine
        groups = self._queries.groups(self._grouping, MOST_GROUPS)
        if groups.num_rows > MOST_GROUPS:
            raise self._too_varied()
        if floats(groups, "n").sum() != self._rows:
            raise InputError(
                f"The rows of {engine.name} changed between two readings. Give rows that stay the same, "
                "such as a saved table or a cached DataFrame."
            )
        origin, float32 = (
            Origin(engine.name, notes=tuple(engine.notes)),
            engine.is_float32(self.settings.score[0]),
        )
        self._grouped: Grouped = cases_from_groups(
            groups, self.settings, self._outcomes, origin, float32, self._grain
        )
        self._bars_passed = {
            gain: floats(groups, f"bars{at}")[self._grouped.kept]
            for at, gain in enumerate(self._grouping.bars)
        }
        if self._grouping.largest:
            # From now on, sizes are measured against the rows that are used, as the analysis does.
            self._grouping = replace(self._grouping, largest=self._grouped.largest)

    def _check_variety(self) -> None:
        label, *segments = self._variety[: 1 + len(self.settings.segment)]
        if label > MOST_VALUES:
            raise InputError(
                f"Column {self.settings.label!r} holds over {MOST_VALUES:,} different values, and an "
                "outcome needs two. Set 'label' to the column of true outcomes."
            )
        for name, values in zip(self.settings.segment, segments, strict=True):
            if values > MOST_VALUES:
                raise InputError(
                    f"The 'segment' column {name!r} holds over {MOST_VALUES:,} different values, so it "
                    "looks like an id. Choose a column such as a region."
                )

    def _too_varied(self) -> InputError:
        settings = self.settings
        named = [f"'segment' {name!r}" for name in settings.segment]
        named += [f"'date' {settings.date!r}"] if settings.date else []
        named += [f"the sizes of {name!r}" for name in size_columns(settings)]
        return InputError(
            f"Grouped by {', '.join(['score', 'outcome', *named])}, {self._engine.name} has over "
            f"{MOST_GROUPS:,} kinds of case, too many to fetch. Leave one of these out, or {LOAD_ROWS}."
        )

    def _method(self) -> str:
        grouped, title = self._grouped, self._engine.title
        sentences = [f"The cases were counted in {title}, score by score."]
        if (grouped.spans.low < grouped.spans.high).any():
            sentences = [
                f"The cases were counted in {title}, in {len(grouped.spans.low):,} bins of scores that were "
                "checked and refined until the counts at each printed threshold were exact. Figures that "
                "span many thresholds, such as curves, AUC and what-ifs, come from the bins."
            ]
        if self._grain != "day":
            sentences.append(f"Each case is dated by the start of its {self._grain}.")
        if grouped.sizes_binned:
            sentences.append("Sums of weights and amounts are exact, and intervals take like ones as equal.")
        return " ".join(sentences)
