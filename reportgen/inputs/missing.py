"""When rows may be left out. The rules need only counts."""

from collections.abc import Mapping

import numpy as np

from reportgen.cases import Floats, Ints
from reportgen.errors import InputError
from reportgen.inputs.labels import ONE_AGAINST_THE_REST
from reportgen.settings import Settings
from reportgen.settings.data import Direction

MOST_MISSING = 0.05
# How often a row with an outcome may outrank one without, and by how many standard errors.
_MOST_SKEW, _SURE = 0.7, 3.0


def check_missing_share(missing: Mapping[str, float], total: float, settings: Settings, table: str) -> None:
    """Refuse to leave out many rows unasked. ``missing`` counts them by reason; ``total`` includes them."""
    lost = sum(missing.values())
    reasons = ", ".join(f"{count:,.0f} {reason}" for reason, count in missing.items() if count)
    if lost and lost >= total:
        raise InputError(f"No row of {table} can be used: {reasons}. Check that these are the right columns.")
    if lost > MOST_MISSING * total and not settings.allow_missing:
        amounts = settings.payoff.columns if settings.payoff else ()
        zero = " Where a blank amount means none, write 0." * any(repr(name) in reasons for name in amounts)
        raise InputError(
            f"{lost / total:.1%} of the rows of {table} would be left out ({reasons}), which is more than "
            f"{MOST_MISSING:.0%} and may bias the result. Fill them in, or set 'allow_missing' "
            f"(--allow-missing) if they are like the rest.{zero}"
        )


def check_other_share(other: float, total: float, settings: Settings, table: str) -> None:
    """Cases with a third label still get a score and may be flagged, so they are not left out unasked."""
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
    step = -1 if direction == "low" else 1
    labelled, unlabelled = labelled[::step], unlabelled[::step]
    below = np.cumsum(unlabelled) - unlabelled / 2
    outranks = (labelled * below).sum() / (known * unknown)
    error = np.sqrt((known + unknown + 1) / (12 * known * unknown))
    if outranks < max(_MOST_SKEW, 0.5 + _SURE * error):
        return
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


def score_bins(scores: Floats, bins: int = 256) -> Ints:
    """For each score, one of at most ``bins`` rising bins of about equal size."""
    edges = np.unique(np.sort(scores)[:: max(1, -(-len(scores) // (bins - 1)))])
    return np.searchsorted(edges, scores)
