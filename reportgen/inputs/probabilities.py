"""Scores that are probabilities but for a few just outside 0 to 1."""

from dataclasses import replace

import numpy as np

from reportgen.cases import Cases
from reportgen.settings import Settings

# How far outside rounding can lead, as a share of the scores' range.
ROUNDING = 1e-3
# Beyond rounding, scores still pass for probabilities at a glance while so few lie so little outside.
_FEW, _NEAR = 0.05, 0.25


def within_unit_range(cases: Cases, settings: Settings) -> Cases:
    """Rounding is undone. Scores that lie further out stay, with a note on what that means."""
    if settings.probability is False or not len(cases):
        return cases
    scores, notes = dict(cases.scores), []
    for name, values in cases.scores.items():
        low, high = float(values.min()), float(values.max())
        excess = max(-low, high - 1)
        if excess <= 0:
            continue
        found = f"The scores in {name!r} run from {low:.8g} to {high:.8g}"
        if excess <= ROUNDING * (1 if settings.probability else min(high - low, 1)):
            scores[name] = values.clip(0, 1)
            notes.append(f"{found}. Took them as probabilities, and those just outside 0 to 1 as 0 or 1.")
        elif excess <= _NEAR and np.average((values < 0) | (values > 1), weights=cases.count) <= _FEW:
            notes.append(f"{found}, so they are not read as probabilities, and 0.5 is no default for them.")
    return replace(cases, scores=scores, origin=cases.origin.noting(*notes)) if notes else cases
