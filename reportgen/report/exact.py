"""Analyse data wherever it lies. An engine is asked again until every printed count is exact."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import TypeVar

from reportgen.analysis.core.bins import MARKED_SHARES
from reportgen.analysis.core.policy import Policy, oriented
from reportgen.analysis.memo.analysis import MemoAnalysis
from reportgen.analysis.memo.curves import OwnMetric
from reportgen.cases import Cases
from reportgen.inputs.engines.grid import Printed
from reportgen.inputs.exclusions import OutcomeUse
from reportgen.inputs.load import open_cases
from reportgen.settings import Settings

Result = TypeVar("Result")
_MOST_ROUNDS, _NEAREST_MARKS = 12, 6


def analyse_exactly(
    data: object,
    settings: Settings,
    analyse: Callable[[Cases, Settings], Result],
    printed: Callable[[Result], Printed],
    *,
    arrays: Mapping[str, object] | None = None,
    outcomes: OutcomeUse = "required",
    period: str | None = "day",
) -> Result:
    """``analyse`` of the cases. ``period`` is as for ``Aggregate``."""
    with open_cases(data, settings, arrays, outcomes, period) as found:
        if isinstance(found, tuple):
            return analyse(*found)
        for _ in range(_MOST_ROUNDS):
            result = analyse(found.cases, found.settings)
            if not found.sharpen(printed(result)):
                return result
            del result
        raise found.unsettled()


def analyse_memo(
    data: object,
    settings: Settings,
    arrays: Mapping[str, object] | None = None,
    metrics: Mapping[str, OwnMetric] | None = None,
) -> MemoAnalysis:
    def analyse(cases: Cases, completed: Settings) -> MemoAnalysis:
        return MemoAnalysis(cases, completed, metrics)

    # The user's own days must be told apart. A change can be dated by the week or the month.
    by_day = settings.since or settings.maturity_days or (settings.maturity_days == 0 and settings.as_of)
    period = "day" if by_day else settings.period
    return analyse_exactly(data, settings, analyse, _in_memo, arrays=arrays, period=period)


def policies_in(value: object) -> Iterator[Policy]:
    """Every policy in a result, at any depth, so that a new figure cannot be forgotten."""
    if isinstance(value, Policy):
        yield value
    elif is_dataclass(value):
        yield from policies_in([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from policies_in(each)


def _in_memo(analysis: MemoAnalysis) -> Printed:
    results, settings = analysis.results, analysis.settings
    table = analysis.sample.table(results.model)
    thresholds = [results.formula_shortened, *(each.threshold for each in results.audits)]
    thresholds += [each.threshold for each in results.recall_targets]
    policies = [
        analysis.sample.policy_at(results.model, oriented(each, settings.direction_of(results.model)))
        for each in thresholds
        if each is not None
    ]
    shares = [each.share for each in results.audits] + [each.share for each in results.recall_targets]
    shares += [each.confident_share for each in results.recall_targets if each.confident_share]
    ranks = table.score_at(shares).tolist()
    if settings.min_recall:
        ranks.append(table.score_for_recall(settings.min_recall))
    if (option := results.options.get("recommended")) and option.policy.threshold is not None:
        # The candidates around the recommendation lie between these, and so become those of the rows.
        nearest = abs(MARKED_SHARES - option.counts.flagged_share).argsort()[:_NEAREST_MARKS]
        ranks += table.score_at(MARKED_SHARES[nearest]).tolist()
    return Printed([*policies_in(results), *policies], ranks)
