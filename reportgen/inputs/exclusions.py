"""Leave out the rows that cannot be used, and refuse the data where that would bias the result.

In this module an entry is one row in memory, or one group of rows that an engine returned.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.cases import NEGATIVE, NEVER_LENT, POSITIVE, UNKNOWN, Bools, Floats, Ints, Origin
from reportgen.errors import InputError
from reportgen.inputs.values.labels import ONE_AGAINST_THE_REST, OTHER
from reportgen.settings import Settings
from reportgen.settings.data import Direction

# "required" leaves out the rows with no outcome, "partial" keeps them, and "unused" reads no label at all.
OutcomeUse = Literal["required", "partial", "unused"]

_NO_OUTCOME, _NO_SCORE, _OTHER_OUTCOME = "had no outcome", "had no score", "had another outcome"


def present_entries(numbers: Mapping[str, Floats], settings: Settings) -> Bools:
    """Which entries hold cases. One with a weight or count of 0 is dropped, and not reported as missing."""
    present = np.ones(len(numbers[settings.score[0]]), bool)
    for name in filter(None, (settings.weight, settings.count)):
        present &= numbers[name] != 0
    return present


def with_pending_filled(
    numbers: Mapping[str, Floats], outcome: NDArray[np.int8], settings: Settings
) -> dict[str, Floats]:
    """Fill blank weights with 1 and amounts with 0 for cases with no outcome yet: they are workload."""
    blanks = dict.fromkeys(settings.amount_columns, 0)
    if settings.weight:
        blanks[settings.weight] = 1
    return {
        name: np.where(np.isnan(values) & (outcome < NEGATIVE), blanks[name], values)
        if name in blanks and name not in settings.score
        else values
        for name, values in numbers.items()
    }


def usable_entries(
    numbers: Mapping[str, Floats],
    outcome: NDArray[np.int8],
    dates: NDArray[np.datetime64] | None,
    present: Bools,
    settings: Settings,
    outcomes: OutcomeUse,
    origin: Origin,
    *,
    count: Floats | None,
    rows: Floats | None = None,
) -> tuple[Bools, Origin]:
    """The entries to keep, and ``origin`` with the rest noted.

    ``count`` and ``rows`` are the cases and the rows that each entry stands for; None is one each.
    """
    required = outcomes == "required"
    sizes = None if count is None else np.where(np.isnan(count), 1 if rows is None else rows, count)
    if outcome.min(initial=0) == OTHER:
        other = _total(present & (outcome == OTHER), sizes)
        check_other_share(other, _total(present, sizes), settings, origin.name)
    gaps = {_NO_SCORE: reduce(np.logical_or, (np.isnan(numbers[name]) for name in settings.score))}
    if required:
        riskier = _check_unlabelled(numbers, outcome, count, present & ~gaps[_NO_SCORE], settings)
        unlabelled = NEVER_LENT if riskier and settings.preset == "lending" else _NO_OUTCOME
        gaps |= {unlabelled: outcome == UNKNOWN, _OTHER_OUTCOME: outcome == OTHER}
    gaps |= {f"had no {name!r}": np.isnan(numbers[name]) for name in numbers if name not in settings.score}
    if dates is not None:
        gaps["had no date"] = np.isnat(dates)
    keep, excluded = present.copy(), dict(origin.excluded)
    for reason, gap in gaps.items():
        gap &= keep
        if gap.any():
            excluded[reason] = excluded.get(reason, 0) + int(_total(gap, rows))
            keep &= ~gap
    if not excluded:
        return keep, origin
    lost = {reason: _total(gap, sizes) for reason, gap in gaps.items()}
    if dates is not None and (blank := gaps[_NO_SCORE] & ~np.isnat(dates)).any():
        days, day = np.unique(dates[blank].astype("datetime64[D]"), return_inverse=True)
        counts = np.bincount(day, None if sizes is None else sizes[blank]).astype(float)
        origin = replace(origin, unscored_days=dict(zip(days.tolist(), counts.tolist(), strict=True)))
    unmatched = origin.excluded if required else {}
    if required or not keep.any():
        missing = {
            reason: size for reason, size in lost.items() if reason not in (_OTHER_OUTCOME, NEVER_LENT)
        }
        whole = _total(present, sizes) + sum(unmatched.values())
        check_missing_share({**missing, **unmatched}, whole, settings, origin.name)
        _check_classes(outcome, present, keep, rows, settings)
    return keep, replace(origin, excluded=excluded, lost_cases=sum([*lost.values(), *unmatched.values()]))


def _total(chosen: Bools, sizes: Floats | None) -> float:
    return float(np.count_nonzero(chosen) if sizes is None else sizes[chosen].sum())


def _sums(bins: Ints, values: Floats) -> Floats:
    return np.bincount(bins, values).astype(np.float64)


def _check_unlabelled(
    numbers: Mapping[str, Floats],
    outcome: NDArray[np.int8],
    count: Floats | None,
    scored: Bools,
    settings: Settings,
) -> bool:
    """Also returns whether some score ranks the cases with no outcome as the likelier positives."""
    # A third label may mean "not reviewed". Only the user can say that it does not.
    rows = scored & (outcome != OTHER) if settings.allow_missing else scored
    known = outcome[rows] >= NEGATIVE if outcome.min(initial=0) < NEGATIVE else None
    if known is None or known.all():
        return False
    riskier = False
    sizes = 1.0 if count is None else np.nan_to_num(count[rows])
    for name in settings.score:
        bins = score_bins(numbers[name][rows])
        labelled, unlabelled = (_sums(bins, side * sizes) for side in (known, ~known))
        direction = settings.direction_of(name)
        riskier |= _clearly_outranks(unlabelled, labelled, direction, _DECLINED_SKEW)
        weighted = None
        if settings.weight:
            weighted = _sums(bins, known * sizes * np.nan_to_num(numbers[settings.weight][rows]))
        try:
            check_unlabelled_scores(labelled, unlabelled, direction, weighted)
        except InputError as error:
            if (outcome[rows] == OTHER).any():
                raise InputError(
                    f"{error} If the other labels are real outcomes, set 'others' to \"negative\", or "
                    "set 'allow_missing' to leave them out all the same."
                ) from None
            raise
    return riskier


def _check_classes(
    outcome: NDArray[np.int8], present: Bools, keep: Bools, rows: Floats | None, settings: Settings
) -> None:
    """Refuse to leave out much of one class. With a rare outcome, that can be a few percent of the rows."""
    for value, name in ((POSITIVE, "positive"), (NEGATIVE, "negative")):
        members = present & (outcome == value)
        lost, total = _total(members & ~keep, rows), _total(members, rows)
        if lost > max(4, total / 4) and not settings.allow_missing:
            raise InputError(
                f"{lost:,.0f} of the {total:,.0f} {name} cases have an empty cell in a column in use, "
                "and leaving them out would bias the result. Fill them in, or set 'allow_missing' "
                "(--allow-missing) if they are like the rest."
            )


MOST_MISSING = 0.05
# Data is refused if the AUC of labelled against unlabelled rows reaches 0.7, and is 3 standard errors
# above 0.5.
_MOST_SKEW, _SURE = 0.7, 3.0
# Applications were declined by an older score, so they need not stand out as far on this one.
_DECLINED_SKEW = 0.6


def check_missing_share(missing: Mapping[str, float], total: float, settings: Settings, table: str) -> None:
    """Refuse to leave out many rows, unless allowed. ``missing`` counts by reason; ``total`` has all rows."""
    lost = sum(missing.values())
    reasons = ", ".join(f"{count:,.0f} {reason}" for reason, count in missing.items() if count)
    if lost and lost >= total:
        raise InputError(f"No row of {table} can be used: {reasons}. Check that these are the right columns.")
    if lost > MOST_MISSING * total and not settings.allow_missing:
        amounts = settings.amount_columns
        zero = " Where a blank amount means none, write 0." * any(repr(name) in reasons for name in amounts)
        raise InputError(
            f"{lost / total:.1%} of the rows of {table} would be left out ({reasons}), which is more than "
            f"{MOST_MISSING:.0%} and may bias the result. Fill them in, or set 'allow_missing' "
            f"(--allow-missing) if they are like the rest.{zero}"
        )


def check_other_share(other: float, total: float, settings: Settings, table: str) -> None:
    """Refuse to leave out many cases with a third label, unless allowed: they may be flagged too."""
    if other > MOST_MISSING * total and settings.others is None:
        raise InputError(
            f"{other / total:.1%} of the cases in {table} are neither {settings.positive!r} nor "
            f"{settings.negative!r}. Without them, the hit rate and the workload would not be those of all "
            f"cases. {ONE_AGAINST_THE_REST} Only if such cases never reach this decision, or have no outcome "
            'yet, set it to "exclude".'
        )


def check_unlabelled_scores(
    labelled: Floats, unlabelled: Floats, direction: Direction, weighted: Floats | None = None
) -> None:
    """Refuse data in which mainly the cases that the model ranks low lack an outcome.

    Each array counts the rows in bins of rising score; ``weighted`` sums the labelled rows' weights.
    """
    known, unknown = labelled.sum(), unlabelled.sum()
    if not known or unknown <= MOST_MISSING * (known + unknown):
        return
    if not _clearly_outranks(labelled, unlabelled, direction, _MOST_SKEW):
        return
    step = -1 if direction == "low" else 1
    labelled, unlabelled = labelled[::step], unlabelled[::step]
    if weighted is not None:
        # A weighted audit makes the labelled rows stand for the low scores too.
        low = np.cumsum(unlabelled) - unlabelled < unknown / 2
        if (
            weighted[::step][low].sum() / weighted.sum()
            >= (labelled + unlabelled)[low].sum() / (known + unknown) / 2
        ):
            return
    raise InputError(
        f"{unknown / (known + unknown):.0%} of the cases have no outcome, mainly those that the model ranks "
        "low, as when only reviewed cases get one. The positives among them are unseen, so recall and payoff "
        "cannot be known. Audit a random sample of the unreviewed cases, say 1 in 20. Give each audited case "
        "a weight of 20 and each reviewed case 1, remove the other rows, and name that column as 'weight'."
    )


def _clearly_outranks(one: Floats, other: Floats, direction: Direction, least: float) -> bool:
    """Whether the AUC of one set of rows against another reaches ``least``. Both are counted in bins."""
    pairs, step = one.sum() * other.sum(), -1 if direction == "low" else 1
    if not pairs:
        return False
    one, other = one[::step], other[::step]
    outranks = (one * (np.cumsum(other) - other / 2)).sum() / pairs
    error = np.sqrt((one.sum() + other.sum() + 1) / (12 * pairs))
    return bool(outranks >= max(least, 0.5 + _SURE * error))


def score_bins(scores: Floats, bins: int = 256) -> Ints:
    """For each score, one of at most ``bins`` rising bins of about equal size."""
    edges = np.unique(np.sort(scores)[:: max(1, -(-len(scores) // (bins - 1)))])
    return np.searchsorted(edges, scores)
