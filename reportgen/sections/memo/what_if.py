"""The what-if panel of the HTML memo: its controls, its words and the candidates, as data for its script."""

import copy
from itertools import combinations
from typing import Any, Literal

import numpy as np

from reportgen.analysis.core.action_policy import Allotment, Bands, BestAction
from reportgen.analysis.core.policy import (
    FLAG_ALL,
    FLAG_NONE,
    Blanket,
    ChanceMap,
    PerCase,
    Policy,
    Threshold,
    TopLottery,
    oriented,
)
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.memo.what_if import Cuts, Fixed, Kinds, WhatIf
from reportgen.analysis.tuning.candidates import PRICE_OF_A_DIGIT
from reportgen.analysis.tuning.tuner import PRICE_OF_PER_CASE
from reportgen.analysis.tuning.verdict import EXPECTED_LEAD
from reportgen.cases import Floats
from reportgen.document.blocks import Paragraph, Section, Slider, Sliders
from reportgen.sections import policies
from reportgen.sections.memo.headline import no_threshold_can
from reportgen.sections.memo.rerun import NO_FILE, capacity_key, data_file, rerun_command, slot, template
from reportgen.sections.named_assumptions import Figure
from reportgen.sections.wording import Wording, capital
from reportgen.settings.actions import ActionPayoff
from reportgen.settings.dials import Coefficients, Dial
from reportgen.settings.formula import ZERO, Chain, Extreme, Formula, Name
from reportgen.settings.values import Quota

KEY = "what_if"
Data = dict[str, Any]


def what_if(found: WhatIf | None, r: MemoResults, w: Wording) -> Section | None:
    if found is None:
        return None
    settings, dials = w.settings, w.settings.dials
    sliders = [
        _dial_slider(each, w) for each in (dials.by_name.values() if dials else ()) if not each.follows
    ]
    sliders += _limit_sliders(r, w)
    data = {
        "numbers": w.numbers.rules(),
        "scale": w.scale,
        "words": _words(r, w),
        "rerun": rerun_command(settings, {each.key for each in sliders}),
        "candidates": _candidates(found, r, w) | _stakes(found, r, w),
    }
    heading = f"What if the {'figures or the limits were' if dials else 'capacity were'} different?"
    name = data_file(settings)
    where = f"run this in the folder that holds {name}"
    rerun = f"run this with your data in place of {NO_FILE}" if name == NO_FILE else where
    panel = Sliders(tuple(sliders), f"For the full memo at these figures, {rerun}:", data)
    return Section(KEY, heading, (panel, Paragraph(_note(found, r, w), "note")))


def _note(found: WhatIf, r: MemoResults, w: Wording) -> str:
    sentences = ["Type any figure, or move its slider. The panel then picks a policy as this memo did."]
    if not found.is_ranked or r.doubt in ("too_little", "no_ranking"):
        sentences.append("The data does not show that the model beats chance, and no figure changes that.")
    elif w.settings.payoff is None:
        sentences.append("No costs were given, so only the capacity moves.")
    else:
        sentences.append(
            f"A new policy is counted on the same {w.cases} that it was picked on, so a rerun may show a "
            f"little less. Only a rerun says how sure the {w.saving} is."
        )
    if r.limits.constrained:
        sentences.append(f"The policy must still {policies.constraints(w)}.")
    return " ".join(sentences)


def _dial_slider(dial: Dial, w: Wording) -> Slider:
    figure = Figure(dial.name, w, dial.stated <= 0 and dial.high <= 0)
    factor = figure.sign * (100 if figure.is_share else 1)
    stated = factor * dial.stated
    low, high = sorted((factor * dial.low, factor * dial.high))
    # Only a figure that is already below zero, or whose range is, may be typed so.
    least, most = (0.0 if low >= 0 else None), (100.0 if dial.is_share else None)
    if dial.is_curved:
        least, most = low, high
    else:
        low, high = min(low, stated / 4), min(max(high, 4 * stated, 10.0 * (low == high)), most or np.inf)
    unit = (
        "%" if figure.is_share else "× as stated" if figure.is_multiple else _money_unit(w) * figure.is_money
    )
    return Slider(dial.name, capital(figure.title), unit, stated, low, high, least, most, factor)


def _money_unit(w: Wording) -> str:
    return w.numbers.currency or "points"


def _limit_sliders(r: MemoResults, w: Wording) -> list[Slider]:
    settings, advice = w.settings, r.options.get("recommended")
    used = advice.expected.flagged_share if advice else 0.0
    quotas = {"": settings.own_capacity}
    if settings.action_names and settings.actions:
        quotas = {name: each.capacity for name, each in list(settings.actions.items())[1:]}
    elif advice is None:
        # With nothing else to stop it, a policy needs a capacity.
        quotas = {"": Quota(share=r.main_share)}
    sliders = []
    for action, quota in quotas.items():
        is_count = settings.volume is not None and (quota is None or quota.count is not None)
        whole = w.scale if is_count else 100.0
        share = quota.share_of(settings.volume) if quota else None
        usual = share or (used if 0 < used < 1 else r.main_share)
        label = f"Capacity to {action}" if action else "Capacity"
        unit = f"{w.cases} {w.per}" if is_count else f"% of {w.cases}"
        ends = (whole * usual / 10, whole * min(1.0, 3 * usual))
        key, stated = capacity_key(settings, action), share and whole * share
        kind: Literal["count", "share"] = "count" if is_count else "share"
        sliders.append(Slider(key, label, unit, stated, *ends, 0.0, None, whole, kind))
    if (budget := settings.budget) is not None:
        unit = f"{_money_unit(w)} {w.per}"
        sliders.append(
            Slider("budget", "Budget", unit, budget, budget / 10, 3 * budget, 0.0, None, w.scale, "sum")
        )
    return sliders


def _tree(formula: Formula) -> Any:
    """A number, a name, or a list of an operator and what it joins."""
    if isinstance(formula, Chain):
        return ["chain", _tree(formula.first), *([sign, _tree(part)] for sign, part in formula.rest)]
    if isinstance(formula, Extreme):
        return [formula.function, *map(_tree, formula.among)]
    return formula.name if isinstance(formula, Name) else formula.at({})


def _stakes(found: WhatIf, r: MemoResults, w: Wording) -> Data:
    payoff, dials = w.settings.payoff, w.settings.dials
    if payoff is None or dials is None:
        return {"leastWork": set(r.limits.constraints) <= {"min_recall", "max_bad_rate"}}

    def row(coefficients: Coefficients) -> list[Any]:
        return [_tree(coefficients.get(amount, ZERO)) for amount in (None, *found.amounts)]

    return {
        "cells": [
            [tree for name in pair for tree in row(dials.coefficients[name])] for pair in payoff.row_names
        ],
        "spend": row(dials.spend) if dials.spend else None,
        "mayLose": bool(payoff.stated.keys() - payoff.cells.keys()),
        "stated": dials.position({}),
    }


def _short(values: Floats, figures: int = 6) -> list[float]:
    """A flat list with few digits."""
    return [float(f"{each:.{figures}g}") or 0 for each in np.ravel(values).tolist()]


def _candidates(found: WhatIf, r: MemoResults, w: Wording) -> Data:
    def fixed(key: str, each: Fixed) -> Data:
        policy = each.policy
        return {
            "steps": [_short(step, 13) for step in each.steps],
            "load": each.load,
            "allowed": each.allowed,
            "policy": _described(policy),
            "instruction": policy.instruction(w),
            "noun": policy.noun(w),
        }

    actions = w.settings.action_names
    return {
        "total": _short(found.total, 13),
        "capacities": [None, *(capacity_key(w.settings, name) for name in actions[1:] or [None])],
        "models": [_model(column, cuts, found.kinds.get(column), w) for column, cuts in found.cuts.items()],
        "fixed": {key: fixed(key, each) for key, each in found.fixed.items()},
        "ranking": found.ranking and [_short(each) for each in found.ranking],
        "lots": found.lots,
        "constraints": r.limits.constraints,
        "isRanked": found.is_ranked,
        "keepsToday": r.doubt == "too_little",
        "prices": {"digit": PRICE_OF_A_DIGIT, "perCase": PRICE_OF_PER_CASE, "lead": EXPECTED_LEAD},
    }


def _described(policy: Policy) -> Data:
    """As the script describes the policies that it picks."""
    found: Data = {"rule": policy.rule, "column": policy.column}
    if isinstance(policy, Bands | Threshold | TopLottery):
        cutoffs = policy.cutoffs if isinstance(policy, Bands) else (policy.cutoff,)
        found["cutoffs"] = [each if np.isfinite(each) else "all" if each < 0 else "none" for each in cutoffs]
    if isinstance(policy, Blanket):
        found["shares"] = (
            policy.shares if isinstance(policy, Allotment) else (1 - policy.portion, policy.portion)
        )
    if isinstance(policy, PerCase):
        found |= {
            "prices": (0, policy.least_gain),
            "costFactor": policy.budgeted.cost_factor if policy.budgeted else 1,
        }
    if isinstance(policy, BestAction):
        found |= {"prices": policy.prices, "costFactor": 1}
    return found | ({"portion": policy.portion} if isinstance(policy, TopLottery) else {})


def _model(column: str, cuts: Cuts, kinds: Kinds | None, w: Wording) -> Data:
    return {
        "column": column,
        "sign": oriented(1, w.settings.direction_of(column)),
        "cutoffs": ["all", *cuts.cutoffs[1:-1].tolist(), "none"],
        "counted": _short(cuts.counted),
        "loads": _short(cuts.loads) if w.settings.confidence else None,
        "digits": _short(2 * cuts.digits),
        "always": np.flatnonzero(cuts.always).tolist(),
        "expected": _short(cuts.expected),
        "refused": np.flatnonzero(~cuts.allowed).tolist(),
        "words": _instructions(column, kinds is not None, w),
        "kinds": kinds
        and {
            "chances": _short(kinds.chances, 4),
            "counted": _short(kinds.counted, 4),
            "steps": [(w.numbers.number(score), float(f"{chance:.4g}")) for score, chance in kinds.steps],
            "rungs": [(w.numbers.short_money(amount), _short(each)) for amount, each in kinds.rungs.items()],
        },
    }


def _with_slots(w: Wording) -> Wording:
    """Words in which a threshold of 1, 2 or 3 and any share leave a slot for the script to fill."""
    blank = copy.copy(w)
    vars(blank).update(exact=lambda value: slot(f"{abs(value):.0f}"), percent=lambda share: slot("share"))
    return blank


def _instructions(column: str, by_case: bool, w: Wording) -> Data:
    """Each rule's own instruction. For bands, the key lists the actions in use."""
    blank, payoff, direction = _with_slots(w), w.settings.payoff, w.settings.direction_of(column)
    actions, flat = w.settings.action_names, ChanceMap((), (0.5,))
    rules: dict[str, Policy] = {}
    if isinstance(payoff, ActionPayoff):
        rules["per_case"] = BestAction(column, direction, flat, payoff, None)
        for used in (
            each for size in range(2, len(actions) + 1) for each in combinations(range(len(actions)), size)
        ):
            # An unused action starts where the next one in use does.
            starts = (
                min((each for each in used if each >= action), default=np.inf)
                for action in range(1, len(actions))
            )
            cutoffs = tuple(-np.inf if each == used[0] else float(each) for each in starts)
            rules["".join(map(str, used))] = Bands(column, direction, actions, cutoffs)
    else:
        rules = {"01": Threshold(column, direction, 1), "random": TopLottery(column, direction, 1, 0.5)}
        rules |= {"per_case": PerCase(column, direction, flat, payoff, None)} if payoff and by_case else {}
    return {key: template(policy.instruction(blank)) for key, policy in rules.items()}


def _words(r: MemoResults, w: Wording) -> Data:
    actions, blank = w.settings.action_names, _with_slots(w)
    sole: list[Blanket] = [Allotment.all_to(actions, at) for at in range(len(actions))]
    unit, later = "" if w.numbers.currency else "points ", actions[1:] or (w.action,)
    amount, each_case = slot("amount"), f"each {w.case}"
    texts = {
        "saved": f"{unit}{w.saved} {w.per} against {slot('reference')}",
        "lost": f"{unit}{w.per} against {slot('reference')}",
        "total": f"{unit}total {w.total_name} {w.per}",
        "caught": f"of {w.positives} caught",
        "kept": f"{unit}lost {w.per} by keeping the memo’s policy",
        "keptBreaks": "the memo’s policy would break these limits",
        "keep": f"No change is needed: {slot('instruction')}",
        "noModel": f"Use no {w.no_model}: {slot('instruction')}"
        if w.settings.payoff
        else slot("instruction"),
        "wait": f"Until there is more data: {slot('instruction')}",
        "lot": Blanket(0.5).instruction(blank),
        "impossible": no_threshold_can(w, "these limits") if r.limits.constrained else "",
        "disorder": "With these figures a mistake would pay better than a right decision. Check them.",
        "bar": f"{capital(w.action)} {each_case} for which that is expected to add more than {amount}.",
        "best": f"Give {each_case} the action that is expected to be worth most.",
        "price": f"To keep within its capacity, “{slot('action')}” must add more than {amount}.",
        "factor": f"To keep within the budget, the cost of each action counts {slot('factor')} times over.",
        "ladder": capital(policies.amounts(w)),
        "across": f"Share of {w.cases} to {w.action}",
        "up": f"{capital(w.saving)} {w.in_units} against {slot('reference')}"
        if w.settings.payoff
        else f"Share of {w.positives} caught",
        "today": "today’s process",
    }
    return {key: template(text) for key, text in texts.items()} | {
        "actions": actions,
        "sole": [(each.instruction(w), each.noun(w)) for each in sole or (FLAG_NONE, FLAG_ALL)],
        "lots": [template(f"{name} a random {slot('share')} of {w.cases}") for name in actions],
        "rests": [f"{name} the rest" for name in actions],
        "randomPick": Blanket(0.5).noun(w),
        "workloads": [
            f"{w.cases} to {name} {w.per}" if w.period else f"of {w.cases} to {name}" for name in later
        ],
        "rungs": [f"Score to {name} at, about" for name in later],
        "hasPeriod": w.period is not None,
        "totalSign": w.total_sign,
    }
