"""Page one's chart: what each threshold, or each workload, is worth."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.core.policy import PerCase, Threshold
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.memo.curves import PayoffCurve
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.reference import TODAY
from reportgen.cases import Floats, Ints
from reportgen.document.blocks import Block, Heading
from reportgen.document.charts import Axis, Chart, Guide, Line, Mark, Marker, Panel, Shade, Tone
from reportgen.sections import policies
from reportgen.sections.memo.options_table import option_label, shown_options
from reportgen.sections.wording import Wording, capital

_TONES: dict[str, Tone] = {"recommended": "accent", **dict.fromkeys((*TODAY, "default"), "contrast")}
# A log axis is needed for a threshold this near 0, or this many times the highest of the usual scores.
_NEAR_ZERO, _FAR = 0.03, 3


def payoff_chart(r: MemoResults, w: Wording) -> tuple[Block, ...]:
    curve, recommended = r.payoff_curve, r.options.get("recommended")
    assert curve is not None
    # Every policy has a workload, but only a threshold has a place on the scale of scores.
    by_share = len(curve.thresholds) < 5 or (
        recommended is not None and not isinstance(recommended.policy, Threshold)
    )
    reference = r.options[r.against]
    marks = _options(r, w, reference, by_share)
    points = [each for each in marks if isinstance(each, Marker)]
    panel = (_by_share if by_share else _by_threshold)(r, curve, w, points)
    panel = replace(panel, marks=(*panel.marks, *(each for each in marks if isinstance(each, Guide))))
    against = reference.policy.noun(w)
    caption = f"{capital(w.saving)} {w.in_units} against {against}, with its {w.level} band"
    alt = f"{caption}. " + " ".join(f"{each.label}." for each in marks)
    return Heading(_finding(r, w)), Chart("payoff", caption, alt, (panel,))


def _finding(r: MemoResults, w: Wording) -> str:
    decision = r.decision
    if decision is None:
        return "What each threshold would be worth without the constraint"
    policy = r.options["recommended"].policy
    if decision.reason == "unclear":
        subject, reference = (r.options[key].policy for key in (decision.subject, r.against))
        return f"The data cannot yet tell {subject.noun(w)} from {reference.noun(w)}"
    if decision.reason == "too_little":
        return "The data cannot yet show which threshold is best"
    if policy.column is None:
        return f"No threshold is shown to beat {policy.noun(w)}"
    if isinstance(policy, PerCase):
        clear = decision.per_case_gain is not None and decision.per_case_gain.low > 0
        beats = "beats" if clear else "is not shown to beat"
        return f"Choosing {policy.by_what(w)} {beats} choosing by score alone"
    if decision.paying_capacity:
        if w.settings.budget is not None:
            return f"More work would {w.save} more, but {policies.room(w)} does not allow it"
        return f"More work would {w.save} more, but the capacity is {policies.capacity(w)}"
    if decision.more_capacity:
        return f"The advice uses {policies.room(w)}, and more is not shown to pay"
    if (
        "unconstrained" in shown_options(r)
        and decision.constraint_cost
        and decision.constraint_cost.value > 0
    ):
        return f"Meeting the constraint costs about {w.worth(decision.constraint_cost.value)}"
    near = decision.near_best
    if near is not None and near.low < near.high:
        return (
            f"Any threshold from {w.numbers.exact(near.low)} to {w.numbers.exact(near.high)} is nearly as "
            "good"
        )
    return f"The {w.saving} at each threshold, and where the options stand"


def _options(r: MemoResults, w: Wording, reference: Evaluation, by_share: bool) -> list[Marker | Guide]:
    """A dot for each option on this curve; a level for the advice or the reference where it is not on it."""
    marks: list[Marker | Guide] = []
    for key, option in shown_options(r).items():
        policy, is_reference = option.policy, option.policy == reference.policy
        if key == "candidate" or option.gain is None:
            continue
        label, gain, tone = option_label(r, w, key), option.gain.value * w.scale, _TONES.get(key, "ink")
        worth = "" if is_reference else f": {w.short(option.gain.value, signed=True)}"
        leading = key == "recommended" or is_reference
        on_scale = isinstance(policy, Threshold) and policy.column == r.model
        if (leading or policy.column == r.model) if by_share else on_scale:
            name = "Today’s process" if key == "baseline" else label.partition(":")[0]
            if isinstance(policy, Threshold) and key in _TONES:
                name += f" {policies.threshold(w, policy)}"
            x = option.expected.flagged_share if by_share else policy.threshold
            assert x is not None
            marks.append(Marker(x, gain, name + worth, tone))
        elif leading:
            marks.append(Guide("y", gain, label, tone))
    return marks


def _floor(values: Floats, points: list[Marker]) -> float:
    """Deep losses far from every option are cut off here, so that the part that matters can be read."""
    marked = [0.0, float(values.max(initial=0)), *(each.y for each in points)]
    return min(marked) - 0.4 * (max(marked) - min(marked)) if max(marked) > min(marked) else -np.inf


def _value_axis(w: Wording, values: Floats, points: list[Marker]) -> Axis:
    floor = _floor(values, points)
    return w.money_axis(floor if values.min(initial=0) < floor else None)


def _over_capacity(w: Wording, start: float, end: float) -> Shade:
    return Shade(min(start, end), max(start, end), f"Needs more than {policies.capacity(w)}")


def _by_threshold(r: MemoResults, curve: PayoffCurve, w: Wording, points: list[Marker]) -> Panel:
    x, shares, marked = curve.thresholds[:-1], curve.flagged_shares[:-1], [each.x for each in points]
    # The last few cases of each tail would take up most of the width.
    gains = curve.curve.values[:-1] * w.scale
    in_bulk = (shares <= 0.995) & (shares >= 0.005 * min(r.data.base_rate * 10, 1))
    bulk = x[in_bulk & (gains >= _floor(gains, points))]
    ends = [*(bulk if len(bulk) > 3 else x).tolist(), *marked]
    low, high = min(ends), max(ends)
    least = min(marked, default=1.0)
    is_lopsided = least < _NEAR_ZERO or (len(bulk) > 3 and max(marked, default=0) > _FAR * bulk.max())
    log = r.data.is_probability and low >= 0 and least > 0 and is_lopsided
    margin = 0.04 * (high - low)
    if log:
        low, high = max(low, min(marked) / 20), min(high * 1.3, 1.0)
    elif r.data.is_probability and high - low > 0.3:
        low, high = 0.0 if low < 0.1 else low - margin, min(high + margin, 1.0)
    else:
        low, high = low - margin, high + margin
    low = min([low, *(each / 1.5 for each in marked if log)])
    inside = (x >= low) & (x <= high)
    order = np.flatnonzero(inside | np.append(inside[1:], False) | np.append(False, inside[:-1]))
    order = order[np.argsort(x[order])]
    order = order[x[order] > 0] if log else order
    line, values = _line(curve, x, order, w)
    marks: list[Mark] = [line, *points]
    if r.limits.capacity is not None and r.limits.capacity < 1:
        edge = float(np.interp(r.limits.capacity, shares[::-1], x[::-1]))
        marks.insert(0, _over_capacity(w, low if w.settings.direction_of(r.model) == "high" else high, edge))
    side = "least" if w.settings.direction_of(r.model) == "high" else "most"
    label = f"Threshold: {w.action} those whose score is at {side} this" + (" (log scale)" if log else "")
    axis = Axis(lambda tick: w.numbers.number(tick, 10), label, low, high, log)
    return Panel(axis, _value_axis(w, values, points), tuple(marks))


def _by_share(r: MemoResults, curve: PayoffCurve, w: Wording, points: list[Marker]) -> Panel:
    high = min(1.0, max(0.1, 1.5 * max((each.x for each in points), default=1.0)))
    rising = np.arange(len(curve.flagged_shares))[::-1]
    order = rising[: int(np.searchsorted(curve.flagged_shares[rising], high)) + 1]
    line, values = _line(curve, curve.flagged_shares, order, w, "By score alone" * bool(r.data.mean_amounts))
    marks: list[Mark] = [line, *points]
    if r.limits.capacity is not None and r.limits.capacity < high:
        marks.insert(0, _over_capacity(w, r.limits.capacity, high))
    axis = w.share_axis(f"Share of {w.cases} to {w.action}", high)
    return Panel(axis, _value_axis(w, values, points), tuple(marks))


def _line(curve: PayoffCurve, x: Floats, order: Ints, w: Wording, label: str = "") -> tuple[Line, Floats]:
    assert curve.curve.low is not None and curve.curve.high is not None
    values, lows, highs = (
        each[order] * w.scale for each in (curve.curve.values, curve.curve.low, curve.curve.high)
    )
    return Line(x[order].tolist(), values.tolist(), label, low=lows.tolist(), high=highs.tolist()), values
