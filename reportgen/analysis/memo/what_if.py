"""The fitted candidates that the what-if panel picks from. None of them depends on a payoff or a capacity.

Every array of sums is per case, and has only the measures that some payoff can use.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reportgen.analysis.core.action_policy import Bands, BestAction
from reportgen.analysis.core.counts import by_step
from reportgen.analysis.core.policy import Cut, PerCase, Policy, oriented
from reportgen.analysis.core.score_table import digits, roundest
from reportgen.analysis.memo.analysis import MemoAnalysis
from reportgen.analysis.stats.probability_curve import logit
from reportgen.analysis.tuning.per_case import CaseTypes, typical_amounts
from reportgen.analysis.tuning.verdict import UNRANKED
from reportgen.cases import Bools, Floats, Ints

# The page stays small if all models together have no more numbers than this.
_MOST_NUMBERS = 26_000
# Workloads from the smallest up, in steps so fine that any capacity is nearly filled.
_SMALLEST_SHARE, _MOST_CUTS = 0.001, 1500
# A kind of case never holds fewer cases than this, so that the page shows no single case.
_FEWEST_OF_A_KIND = 5
# Kinds that are gathered from the rows place a rule's bar more finely, but take time.
_MOST_ROWS = 50_000


@dataclass(frozen=True)
class Cuts:
    """One model's cutoffs, rising from one that every case reaches to one that none does."""

    cutoffs: Floats
    # What each really flags: (cuts, 2, measures).
    counted: Floats
    # The capacity that each needs. With a confidence, that is more than its share of the cases.
    loads: Floats
    digits: Floats
    # Which are candidates whatever the capacity, and what the curve expects those to flag.
    always: Bools
    expected: Floats
    # Which meet the constraints.
    allowed: Bools


@dataclass(frozen=True)
class Kinds:
    """Cases of like chance and amounts, for a per-case rule."""

    chances: Floats
    counted: Floats
    # The rule's curve: the score from which each chance holds.
    steps: tuple[tuple[float, float], ...]
    # A few round amounts, each with its measures. Empty if the payoffs use several columns.
    rungs: dict[float, Floats]


@dataclass(frozen=True)
class Fixed:
    """A policy that needs no tuning, with the sums that take each step from one action to the next."""

    policy: Policy
    steps: Floats
    load: float
    allowed: bool


@dataclass(frozen=True)
class WhatIf:
    # The amount of each measure after the first.
    amounts: tuple[str, ...]
    total: Floats
    cuts: dict[str, Cuts]
    kinds: dict[str, Kinds]
    # The memo's advice as page one counts it, its reference, and "current", "baseline" and "default".
    fixed: dict[str, Fixed]
    # Where today's process is a ranking: shares of the cases, and what it flags at each.
    ranking: tuple[Floats, Floats] | None
    # The least and the greatest share that a pick by lot may take under the constraints, if any may.
    lots: tuple[float, float] | None
    # Whether the model is shown to rank cases. If not, no setting makes it the advice.
    is_ranked: bool


def explore(analysis: MemoAnalysis) -> WhatIf | None:
    """None where the memo has no policy to start from, or has one that the panel could not tune again."""
    advice = analysis.results.options.get("recommended")
    by_case = advice is not None and isinstance(advice.policy, PerCase | BestAction)
    if analysis.results.doubt == "unreachable" or (by_case and analysis.limits.confidence):
        return None
    return _Explorer(analysis).what_if()


class _Explorer:
    def __init__(self, analysis: MemoAnalysis) -> None:
        self._analysis, self._fit, dials = analysis, analysis.cross_fit, analysis.settings.dials
        used = {key for each in dials.coefficients.values() for key in each} if dials else set()
        self._amounts = tuple(name for name in analysis.sample.amounts if name in used)
        self._measures = [0, *(1 + analysis.sample.amounts.index(name) for name in self._amounts)]
        limits = analysis.limits
        # A capacity that binds nothing keeps each constraint's part of the confidence as it is.
        self._constraints = replace(
            limits, capacity=limits.capacity and 1.0, action_capacities=(), budget=None
        )

    def _per_case(self, sums: Floats) -> Floats:
        return np.asarray(sums[..., self._measures] / self._fit.weight)

    def what_if(self) -> WhatIf:
        analysis, total = self._analysis, self._fit.total
        by_case = analysis.tuner.per_case if self._amounts and not analysis.limits.confidence else {}
        size, models = 2 * len(self._measures), self._fit.models
        # The bins' edges are always there, each with two sets of sums.
        edges = sum(len(each.bins) for each in models.values()) * (2 * size + 4)
        room = max(_MOST_NUMBERS - edges, _MOST_NUMBERS / 4) / len(models)
        most_cuts = min(int(room / (2 if by_case else 1) / (size + 3)), _MOST_CUTS)
        most_kinds = int((room - most_cuts * (size + 3)) / (size + 1))
        lots = [self._constraints.best_without_model(total, pays) for pays in (False, True)]
        reason = analysis.ruling.reason if analysis.ruling else None
        return WhatIf(
            amounts=self._amounts,
            total=self._per_case(total),
            cuts={column: self._cuts(column, most_cuts) for column in self._fit.models},
            kinds={
                column: self._kinds(column, each.case_types, most_kinds) for column, each in by_case.items()
            },
            fixed=self._fixed(),
            ranking=self._ranking(),
            lots=(lots[0].portion, lots[1].portion) if lots[0] and lots[1] else None,
            is_ranked=reason not in UNRANKED,
        )

    def _loads(self, shares: Floats) -> Floats:
        limits = self._analysis.limits
        if limits.confidence is None:
            return shares
        capacities = np.geomspace(1e-5, 1 - 1e-9, 200)
        usable = [replace(limits, capacity=each).usable_capacity or 0.0 for each in capacities.tolist()]
        return np.where(shares > 0, np.interp(shares, usable, capacities, right=1.0), 0.0)

    def _cuts(self, column: str, most: int) -> Cuts:
        analysis, model = self._analysis, self._fit.models[column]
        bins, table, tuner = model.bins, model.bins.table, analysis.tuner
        usual, advice = tuner.in_use or tuner.default(column), analysis.results.options.get("recommended")
        familiar = _cutoffs_of(usual, column)
        always = [*bins.edges, *familiar, *self._constraints.without_capacity.cutoffs(table)]
        marks = np.unique(table.score_at(np.geomspace(_SMALLEST_SHARE, 1, most))).tolist()
        fine = [roundest(low, high, table.precision) for low, high in pairwise(marks)]
        cutoffs = np.unique([*always, *fine, *_cutoffs_of(advice.policy if advice else None, column)])
        shares = table.share(cutoffs)
        # A threshold that everyone or nobody reaches goes by those names.
        distinct = np.isinf(cutoffs) | ((shares > 0) & (shares < 1 - 1e-12))
        cutoffs, shares = cutoffs[distinct], shares[distinct]
        is_always, counted = np.isin(cutoffs, always), table.sums(cutoffs)
        from_edges = np.append(model.expected[0, ::-1].cumsum(axis=0)[::-1], [0 * self._fit.total], axis=0)
        expected = [
            from_edges[np.searchsorted(bins.edges, cutoff)]
            if cutoff in bins.edges
            else model.expected_of(analysis.sample.policy_at(column, cutoff))
            for cutoff in cutoffs[is_always].tolist()
        ]
        return Cuts(
            cutoffs=cutoffs,
            counted=self._per_case(counted),
            loads=self._loads(shares),
            digits=np.array([0 if each in familiar else digits(each) for each in cutoffs.tolist()]),
            always=is_always,
            expected=self._per_case(np.array(expected)),
            allowed=self._constraints.allow(counted, table.total),
        )

    def _finest(self, column: str, types: CaseTypes) -> tuple[Floats, Floats, Floats]:
        """The sums, the chance and the number of cases of each row or, with many rows, of each type."""
        sample, model = self._fit.sample, self._fit.models[column]
        cases = sample.cases
        if len(cases) > _MOST_ROWS:
            expected = types.expected[..., 0]
            return (
                self._per_case(types.learned[0]),
                expected[:, 1] / expected.sum(axis=-1),
                types.counts,
            )
        sums = np.zeros((len(cases), *self._fit.total.shape))
        sums[np.arange(len(cases)), cases.outcome] = np.transpose(sample.measures)
        chances = model.chances[0][model.bins.index(sample.scores(column))]
        counts = np.ones(len(cases)) if cases.count is None else cases.count
        return self._per_case(sums * sample.scale[:, None]), chances, counts

    def _kinds(self, column: str, types: CaseTypes, most: int) -> Kinds:
        fit, settings = self._fit, self._analysis.settings
        counted, chances, counts = self._finest(column, types)
        weights = counted[..., 0].sum(axis=-1)
        sizes = counted.sum(axis=1)[:, 1:] / weights[:, None]
        typical = np.abs(sizes).T @ weights + 1e-300
        features = np.column_stack([logit(chances), np.arcsinh(10 * sizes / typical)])
        # Fine steps matter most where much is at stake.
        stakes = weights * (0.1 + chances) * (0.1 + np.abs(sizes / typical).mean(axis=1))
        kind = _gather(features, stakes, counts, most)
        merged = np.zeros((kind.max() + 1, *counted.shape[1:]))
        np.add.at(merged, kind, counted)
        model, direction = fit.models[column], fit.sample.direction_of(column)
        starts = oriented(np.maximum(model.bins.edges[:-1], model.bins.table.lowest), direction)
        rungs: dict[float, Floats] = {}
        derived = settings.derived_amounts
        for amount in typical_amounts(fit) if len(settings.amount_columns) == 1 else ():
            row = {settings.amount_columns[0]: np.float64(amount)}
            with np.errstate(all="ignore"):
                measures = [
                    1.0,
                    *(row[name] if name in row else derived[name].at(row) for name in self._amounts),
                ]
            rungs |= {amount: np.array(measures)} if np.isfinite(measures).all() else {}
        return Kinds(
            chances=np.bincount(kind, weights * chances) / np.bincount(kind, weights),
            counted=merged,
            steps=tuple(zip(starts.tolist(), model.chances[0].tolist(), strict=True)),
            rungs=rungs,
        )

    def _fixed(self) -> dict[str, Fixed]:
        analysis, tuner, results = self._analysis, self._analysis.tuner, self._analysis.results
        policies: dict[str, Policy] = {
            key: results.options[key].policy for key in ("current", "baseline") if key in results.options
        }
        policies["reference"] = results.options[results.against].policy
        if default := tuner.default(results.model):
            policies["default"] = default
        trials = {key: tuner.fixed(policy) for key, policy in policies.items()}
        if analysis.ruling is not None:
            trials["advice"] = analysis.ruling.recommended
        elif "recommended" in results.options:
            trials["advice"] = tuner.fixed(results.options["recommended"].policy)
        found = {}
        for key, trial in trials.items():
            counted = by_step(tuner.fixed(trial.policy).sums, self._fit.total)[0]
            found[key] = Fixed(
                trial.policy,
                self._per_case(by_step(trial.sums, self._fit.total)),
                float(self._loads(counted[:, 0].sum() / self._fit.weight)),
                bool(self._constraints.allow(counted, self._fit.total)),
            )
        return found

    def _ranking(self) -> tuple[Floats, Floats] | None:
        sample = self._analysis.sample
        if sample.cases.baseline is None:
            return None
        table = sample.baseline_table(self._analysis.settings.baseline_direction)
        shares = np.append(0.0, np.geomspace(_SMALLEST_SHARE, 1, 300))
        return None if table.has_two_values else (shares, self._per_case(table.top(shares)))


def _cutoffs_of(policy: Policy | None, column: str) -> tuple[float, ...]:
    if policy is None or policy.column != column:
        return ()
    return (
        policy.cutoffs if isinstance(policy, Bands) else (policy.cutoff,) if isinstance(policy, Cut) else ()
    )


def _gather(features: Floats, stakes: Floats, counts: Floats, most: int) -> Ints:
    """Each type's kind. Kinds are halved along their widest feature, the widest and weightiest first."""
    kind, size = np.zeros(len(stakes), np.intp), 1
    while size < most:

        def mean(values: Floats, kind: Ints = kind) -> Floats:
            return np.asarray(np.bincount(kind, stakes * values) / np.bincount(kind, stakes))

        offsets = np.stack([each - mean(each)[kind] for each in features.T])
        spreads = np.stack([mean(each**2) for each in offsets])
        upper = offsets[spreads.argmax(axis=0)[kind], np.arange(len(kind))] > 0
        smaller = np.minimum(np.bincount(kind, counts * upper), np.bincount(kind, counts * ~upper))
        worth = np.where(smaller >= _FEWEST_OF_A_KIND, spreads.max(axis=0) * np.bincount(kind, stakes), 0)
        due = np.argsort(-worth, kind="stable")[: min(most - size, size // 2 + 1)]
        due = due[worth[due] > 0]
        if not due.size:
            break
        new = np.arange(size)
        new[due] = size + np.arange(len(due))
        kind, size = np.where(upper, new[kind], kind), size + len(due)
    return kind
