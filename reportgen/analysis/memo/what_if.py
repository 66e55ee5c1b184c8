"""The recommendation at other costs and capacities, as a rerun with those settings would give it."""

from dataclasses import dataclass, replace
from itertools import product

from reportgen.analysis.core.counts import CELL_PLACES, Counts, PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.evaluation import Trial
from reportgen.analysis.memo.analysis import MemoAnalysis
from reportgen.analysis.tuning.verdict import Ruling
from reportgen.settings.cell import LARGEST_VALUE, Cell
from reportgen.settings.formula import Constant
from reportgen.settings.payoff import Payoff
from reportgen.settings.values import Quota

# The most work that each set of stops suits, and its multiples of a cost and of a capacity.
_STOPS = (
    (1.0, (0.25, 0.5, 0.75, 1, 1.5, 2, 4), (0.25, 0.5, 0.75, 1, 1.5, 2)),
    (3.0, (0.25, 0.5, 1, 2, 4), (0.5, 1, 1.5, 2)),
    (float("inf"), (0.5, 1, 2), (0.5, 1, 2)),
)
# One model's threshold is one unit of work, and so is ranking this many kinds of case for a per-case rule.
# Constraints make that ranking three times the work.
_KINDS_PER_UNIT = 1500
# Finding a per-case rule's bar takes a pass over the rows. With more than these, a draft comes close enough.
_MOST_ROWS_FOR_EXACT_RULES = 20_000
_EVERYONE = Quota(share=1.0)


@dataclass(frozen=True)
class Stake:
    """The payoff cell that a slider moves, and the values that it stops at."""

    cell: str
    stops: tuple[Cell, ...]


@dataclass(frozen=True)
class WhatIfPoint:
    payoff: Payoff | None
    capacity: Quota | None
    # None where no policy meets the constraints. A per-case rule may lack its bar.
    policy: Policy | None
    # As page one gives them: out of sample, if the policy was tuned for a payoff.
    counts: Counts | None = None
    # Whether the policy is the one that gains are stated against.
    stays: bool = False
    # Per case, what the memo's policy earns less. None where it breaks this capacity, or there is none.
    loss: float | None = None


@dataclass(frozen=True)
class WhatIf:
    stakes: tuple[Stake, ...]
    capacities: tuple[Quota | None, ...]
    # One for each combination of stops, with the capacity changing fastest.
    outcomes: tuple[WhatIfPoint, ...]
    # The one at the memo's own settings.
    start: WhatIfPoint


def explore(analysis: MemoAnalysis) -> WhatIf:
    settings, tuner = analysis.settings, analysis.tuner
    case_types = sum(each.case_types.learned.shape[1] for each in tuner.per_case.values())
    work = len(analysis.cross_fit.models) + case_types / _KINDS_PER_UNIT * (
        3 if analysis.limits.constrained else 1
    )
    _, costs, workloads = next(stops for stops in _STOPS if work <= stops[0])
    stakes = _stakes(analysis, costs)
    capacities, capacity = _capacities(analysis, workloads if stakes else _STOPS[0][1])
    payoffs: list[Payoff | None] = [None]
    if settings.payoff is not None:
        strata, names = settings.payoff.cells, [stake.cell for stake in stakes]
        changes = product(*(stake.stops for stake in stakes))
        payoffs = [Payoff(**strata | dict(zip(names, change, strict=True))) for change in changes]
    explorer = _Explorer(analysis, capacities)
    outcomes = tuple(outcome for payoff in payoffs for outcome in explorer.at(payoff))
    start = payoffs.index(settings.payoff) * len(capacities) + capacities.index(capacity)
    return WhatIf(stakes, capacities, outcomes, outcomes[start])


def _stakes(analysis: MemoAnalysis, multiples: tuple[float, ...]) -> tuple[Stake, ...]:
    """The two payoff sliders. Each moves an error's cost or, if it has none, the value of being right."""
    payoff, cross_fit = analysis.settings.payoff, analysis.cross_fit
    if payoff is None:
        return ()
    worth = (PayoffMatrix.of(payoff, cross_fit.sample.amounts).matrix * cross_fit.total).sum(axis=-1)
    stakes = []
    for wrong, right in (("fn", "tp"), ("fp", "tn")):
        name = wrong if payoff.cells[wrong] != Cell() else right
        cell, margin = payoff.cells[name], worth[CELL_PLACES[right]] - worth[CELL_PLACES[wrong]]
        slope = worth[CELL_PLACES[name]] * (1 if name == right else -1)
        # Being right must still be worth more than being wrong.
        possible = (
            times
            for times in multiples
            if times == 1
            or (
                margin + (times - 1) * slope > 1e-9 * abs(slope)
                and times * max(map(abs, (cell.constant, *cell.slopes.values()))) <= LARGEST_VALUE
            )
        )
        stops = tuple(dict.fromkeys(_scaled(cell, times) for times in possible))
        if len(stops) > 1:
            stakes.append(Stake(name, stops))
    return tuple(stakes)


def _scaled(cell: Cell, times: float) -> Cell:
    if times == 1:
        return cell
    if not cell.columns:
        return Cell(Constant(float(f"{times * cell.constant:.12g}")))
    return Cell(times * cell.formula, cell.assumed)


def _capacities(
    analysis: MemoAnalysis, multiples: tuple[float, ...]
) -> tuple[tuple[Quota | None, ...], Quota | None]:
    """The capacity slider's stops, and the one that it starts at.

    They lie around the stated capacity or, without one, around the recommended workload.
    """
    settings, results = analysis.settings, analysis.results
    stated, volume = settings.capacity, settings.volume
    option = results.options.get("recommended")
    workload = option.counts.flagged_share if option else 0.0
    share = settings.capacity_share or (workload if 0 < workload < 1 else results.main_share)
    digits = 3 if stated or option is None else 2

    def quota(times: float) -> Quota:
        if stated is not None and times == 1:
            return stated
        if volume is not None and (stated is None or stated.count is not None):
            return Quota(count=max(round(float(f"{times * share * volume:.{digits}g}")), 1))
        return Quota(share=float(f"{times * share:.{digits}g}"))

    stops = [each for each in dict.fromkeys(map(quota, multiples)) if each.share_of(volume) < 1]
    if settings.payoff is None and analysis.limits == Limits():
        # With nothing else to stop it, a rerun needs a capacity to recommend anything.
        start = quota(1) if quota(1) in stops else _EVERYONE
        return (*stops, _EVERYONE), start
    # A rerun can override a capacity in a settings file, but not remove it.
    return (*stops, stated if stated not in stops else _EVERYONE), stated


def _ratio(payoffs: PayoffMatrix) -> bytes:
    """A key that is the same for payoffs that differ only in scale, and so lead to the same advice."""
    return bytes((payoffs.stakes / abs(payoffs.stakes).max()).round(14).tobytes())


class _Explorer:
    def __init__(self, analysis: MemoAnalysis, capacities: tuple[Quota | None, ...]) -> None:
        self._analysis, self._capacities, self._total = analysis, capacities, analysis.cross_fit.total
        volume = analysis.settings.volume
        self._limits = [
            replace(analysis.limits, capacity=each.share_of(volume) if each else None) for each in capacities
        ]
        self._drafts = len(analysis.sample.cases) > _MOST_ROWS_FOR_EXACT_RULES
        self._kept = kept = analysis.ruling.recommended if analysis.ruling else None
        self._kept_fits = [
            kept is not None and analysis.tuner.within(kept.policy, each) for each in self._limits
        ]
        self._by_ratio: dict[tuple[bytes, Limits], Ruling | None] = {}
        if analysis.payoffs is not None:
            self._by_ratio[_ratio(analysis.payoffs), analysis.limits] = analysis.ruling

    def at(self, payoff: Payoff | None) -> list[WhatIfPoint]:
        """One for each capacity."""
        if payoff is None:
            return [self._without_payoff(*each) for each in zip(self._capacities, self._limits, strict=True)]
        payoffs = PayoffMatrix.of(payoff, self._analysis.sample.amounts)
        ratio, outcomes = _ratio(payoffs), []
        for capacity, limits, fits in zip(self._capacities, self._limits, self._kept_fits, strict=True):
            if (ratio, limits) not in self._by_ratio:
                self._by_ratio[ratio, limits] = self._recommend(payoff, limits)
            ruling = self._by_ratio[ratio, limits]
            if ruling is None:
                outcomes.append(WhatIfPoint(payoff, capacity, None))
                continue
            trial = ruling.recommended
            loss = self._loss(trial, payoffs) if fits else None
            counts = Counts.of(trial.sums, self._total, payoffs)
            outcomes.append(
                WhatIfPoint(payoff, capacity, trial.policy, counts, trial is ruling.reference, loss)
            )
        return outcomes

    def _loss(self, trial: Trial, payoffs: PayoffMatrix) -> float:
        assert self._kept is not None
        # The folds may differ on the way to the same policy.
        if trial.policy == self._kept.policy:
            return 0.0
        return float(payoffs.gain(trial.sums - self._kept.sums)) / self._analysis.cross_fit.weight

    def _recommend(self, payoff: Payoff, limits: Limits) -> Ruling | None:
        found = self._analysis.recommender.recommend(payoff, limits, draft=self._drafts)
        return found[1] if found else None

    def _without_payoff(self, capacity: Quota | None, limits: Limits) -> WhatIfPoint:
        tuning = self._analysis.recommender.without_payoff(limits)
        if tuning is None:
            return WhatIfPoint(None, capacity, None)
        policy = tuning.best.policy
        return WhatIfPoint(
            None, capacity, policy, Counts.of(self._analysis.tuner.fixed(policy).sums, self._total)
        )
