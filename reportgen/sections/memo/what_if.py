"""The what-if panel of the HTML memo. Every position is worded here, so its script only looks them up."""

import shlex
from functools import cache

from reportgen.analysis.core.policy import PerCase, Policy
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.memo.what_if import WhatIf, WhatIfPoint
from reportgen.document.blocks import KeyFigure, Paragraph, Position, Section, Slider, Sliders
from reportgen.document.numbers import UNDEFINED
from reportgen.sections import policies
from reportgen.sections.memo.headline import no_threshold_can
from reportgen.sections.wording import Wording, capital, series
from reportgen.settings.cell import Cell
from reportgen.settings.payoff import Payoff
from reportgen.settings.values import Quota

KEY = "what_if"


def what_if(found: WhatIf, r: MemoResults, w: Wording) -> Section | None:
    if len(found.outcomes) < 2 or all(each.policy is None for each in found.outcomes):
        return None
    start, sliders = found.start, []
    for stake in found.stakes:
        assert start.payoff is not None
        stops = tuple(policies.value_of(w, stop) for stop in stake.stops)
        at = stake.stops.index(start.payoff.cells[stake.cell])
        sliders.append(Slider(f"Each {policies.outcome(w, stake.cell)}", stops, at))
    if len(found.capacities) > 1:
        stops = tuple(_capacity(w, each) for each in found.capacities)
        sliders.append(Slider("Capacity:", stops, found.capacities.index(start.capacity)))
    panel = Sliders(tuple(sliders), tuple(map(_Writer(found, r, w).position, found.outcomes)))
    heading = f"What if the {'costs or the capacity were' if found.stakes else 'capacity were'} different?"
    return Section(KEY, heading, (panel, Paragraph(_note(found, r, w), "note")))


def _capacity(w: Wording, quota: Quota | None) -> str:
    share = quota.share_of(w.settings.volume) if quota else 1
    return "no limit" if share >= 1 else policies.capacity(w, share)


def _note(found: WhatIf, r: MemoResults, w: Wording) -> str:
    sentences = ["Each position shows what this memo would say if it were rerun with those settings."]
    if r.doubt in ("too_little", "no_ranking"):
        sentences.append("The data does not show that the model beats chance, and no setting changes that.")
    elif w.settings.payoff is None:
        sentences.append("No costs were given, so only the capacity moves.")
    else:
        sentences.append(
            "The figures are estimates, so small differences mean little: a rerun says how sure a gain is."
        )
    if any(each.policy and isinstance(each.policy, PerCase) for each in found.outcomes):
        sentences.append(f"A rule by score and {policies.amounts(w)} is set afresh at each position.")
    fixed = ["the other payoffs"] if found.stakes else []
    if r.limits.constrained:
        fixed.append(f"the need to {policies.constraints(w)}")
    if fixed:
        sentences.append(f"{capital(series(fixed))} {'stay' if found.stakes else 'stays'} as stated.")
    return " ".join(sentences)


class _Writer:
    """Many positions share a policy, a count or a sum of money, so each is worded once."""

    def __init__(self, found: WhatIf, r: MemoResults, w: Wording) -> None:
        self._found, self._r, self._w = found, r, w
        self._money = cache(w.short)
        self._decision, self._counts = cache(self._word_decision), cache(self._word_counts)
        self._payoff = cache(self._type_payoff)

    def position(self, outcome: WhatIfPoint) -> Position:
        counts = outcome.counts
        figures = self._counts(counts.flagged_share, counts.recall) if counts else self._counts(None, None)
        if self._w.settings.payoff is not None:
            figures += self._values(outcome)
        options = [self._payoff(outcome.payoff)] if outcome.payoff else []
        if outcome.capacity is not None:
            options.append(f"--capacity {outcome.capacity.as_typed()}")
        decision = self._decision(outcome.policy, outcome.stays)
        return Position(decision, figures, " ".join(options))

    def _word_decision(self, policy: Policy | None, stays: bool) -> str:
        w = self._w
        if policy is None:
            return no_threshold_can(w, "this capacity")
        do = policy.instruction(w)
        if self._r.doubt == "too_little":
            return f"Until there is more data: {do}"
        if policy.column is None and w.settings.payoff is not None:
            return f"Use no model: {do}"
        return f"Keep the threshold: {do}" if stays else capital(do)

    def _word_counts(self, share: float | None, recall: float | None) -> tuple[KeyFigure, ...]:
        w = self._w
        if w.period:
            workload = UNDEFINED if share is None else w.workload(share)
            work = KeyFigure(workload, (f"{w.cases} to {w.action} {w.per}",))
        else:
            work = KeyFigure(w.numbers.percent(share), (f"of {w.cases} to {w.action}",))
        return work, KeyFigure(w.numbers.percent(recall), (f"of {w.positives} caught",))

    def _values(self, outcome: WhatIfPoint) -> tuple[KeyFigure, ...]:
        w, kept = self._w, self._found.start.counts
        unit = "" if w.numbers.currency else "points "
        total = KeyFigure(
            UNDEFINED
            if outcome.counts is None
            else self._money(w.total_sign * (outcome.counts.payoff_per_case or 0.0)),
            (f"{unit}total {'cost' if w.only_costs else 'value'} {w.per}",),
        )
        if kept is None:
            return (total,)
        if outcome.loss is None:
            return total, KeyFigure(UNDEFINED, ("the memo’s policy would exceed this capacity",))
        loss = self._money(max(outcome.loss, 0.0))
        return total, KeyFigure(loss, (f"{unit}lost {w.per} by keeping the memo’s policy",))

    def _type_payoff(self, payoff: Payoff) -> str:
        cells = (f"{name}={_typed(cell)}" for name, cell in payoff.cells.items() if cell != Cell())
        option = f"--payoff {shlex.quote(','.join(cells))}"
        # A range that leaves out the new value would be refused.
        for name, cell in payoff.cells.items():
            span = getattr(self._w.settings.ranges, name, None)
            if span is not None and not span.relative and not span.low <= cell.constant <= span.high:
                option += f"{',' if ' --ranges ' in option else ' --ranges '}{name}=0.5x:2x"
        return option


def _typed(cell: Cell) -> str:
    return str(cell.as_typed()).removesuffix(".0")
