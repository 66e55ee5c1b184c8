"""A per-case rule as a look-up table and one sum."""

from itertools import zip_longest

import numpy as np

from reportgen.analysis.core.action_policy import BestAction
from reportgen.analysis.core.policy import ChanceMap, PerCase, oriented
from reportgen.analysis.memo.results import MemoResults
from reportgen.document.blocks import Block, Bullets, Heading, Table
from reportgen.sections import policies
from reportgen.sections.wording import Wording, capital

# The table has this many pairs of columns. With the row for the lowest scores, the steps fill it.
_ABREAST, _MOST_STEPS, _EVEN_STEPS = 4, 27, 14


def rule_by_hand(r: MemoResults, w: Wording) -> tuple[Block, ...]:
    policy = r.options["recommended"].policy if "recommended" in r.options else None
    if not isinstance(policy, PerCase | BestAction) or not policy.chance_map.edges:
        return ()
    edges, chances = policy.chance_map.edges, policy.chance_map.chances
    steps = _listed_steps(policy.chance_map, [oriented(each, policy.direction) for each in _quoted_scores(r)])
    scores = [w.exact(oriented(edges[at], policy.direction)) for at in steps]
    short_of, beyond = ("below", "above") if policy.direction == "high" else ("above", "below")
    pairs = list(
        zip(
            (f"{short_of} {scores[0]}", *scores[:-1], f"{scores[-1]} or {beyond}"),
            (_chance(each, w) for each in (chances[0], *(chances[at + 1] for at in steps))),
            strict=True,
        )
    )
    if len(steps) == len(edges):
        between, note = f"Between two scores in the table, take the one {short_of} its own.", None
    else:
        between = (
            "Between two scores in the table, interpolate: a third of the way from one score to the next, "
            "go a third of the way from one chance to the next."
        )
        note = (
            "If the chances on both sides of a score lead to the same decision, it is the rule’s. If they do "
            "not, the call is close, and the rule’s finer steps may tip it. “reportgen apply” and the SQL "
            "file use every step."
        )
    how = Bullets((f"Look up the {w.case}’s {w.chance} from its score. {between}", _sum(policy, w)))
    return Heading("Applying the rule by hand"), how, _table(pairs, note)


def _quoted_scores(r: MemoResults) -> list[float]:
    """Where other pages say that the decision turns. The table lists them, so that it says the same."""
    scores = [each.score for each in r.decision.ladder] if r.decision else []
    if r.actions is not None:
        scores += [score for rung in r.actions.ladder.values() for score in rung.values()]
    return [each for each in scores if each is not None]


def _listed_steps(chance_map: ChanceMap, quoted: list[float]) -> list[int]:
    """The positions of the edges to list: all of a few, or else those that interpolation most needs."""
    edges, chances = np.array(chance_map.edges), np.array(chance_map.chances[1:])
    if len(edges) <= _MOST_STEPS:
        return list(range(len(edges)))
    # Even steps in the chance, on a scale that is finer where the chance is small.
    wanted = np.linspace(np.sqrt(chances.min()), np.sqrt(chances.max()), _EVEN_STEPS) ** 2
    steps = {0, len(edges) - 1, *(int(np.abs(chances - each).argmin()) for each in wanted)}
    steps |= set(np.flatnonzero(np.isin(edges, quoted)).tolist())
    # With every turn listed, a score's chance lies between those of its neighbours in the table.
    moves = np.flatnonzero(np.diff(chances))
    steps |= set(moves[1:][np.diff(np.sign(np.diff(chances)[moves])) != 0].tolist())
    for _ in range(_MOST_STEPS - len(steps)):
        listed = sorted(steps)
        errors = np.abs(np.interp(edges, edges[listed], chances[listed]) - chances)
        steps.add(int((errors / np.sqrt(chances * (1 - chances) + 1e-9)).argmax()))
    return sorted(steps)


def _chance(chance: float, w: Wording) -> str:
    """With the rule's own digits, since a rounded chance would tip a close call."""
    return w.numbers.exact_percent(chance) if chance >= 1e-6 else w.percent(chance)


def _table(pairs: list[tuple[str, str]], note: str | None) -> Table:
    """To be read down each pair of columns in turn."""
    height = -(-len(pairs) // _ABREAST)
    columns = [pairs[start : start + height] for start in range(0, len(pairs), height)]
    rows = tuple(
        tuple(cell for pair in row for cell in pair) for row in zip_longest(*columns, fillvalue=("", ""))
    )
    return Table("rule", ("Score", "Chance") * len(columns), rows, text_columns=0, note=note)


def _sum(policy: PerCase | BestAction, w: Wording) -> str:
    if isinstance(policy, PerCase):
        bar = w.numbers.exact_money(policy.least_gain or 0.0)
        return (
            "Multiply that chance by what a catch is worth over a miss, and the rest by what a false alarm "
            f"wastes. {capital(w.action)} the {w.case} if the first exceeds the second by more than {bar}. "
            f"{policies.payoff_sentence(w)}{_markup(policy, w)}"
        )
    prices = zip(policy.actions, policy.prices or (), strict=False)
    held_back = "".join(
        f" Take {w.numbers.exact_money(price)} off “{action}”, which keeps it within its capacity."
        for action, price in prices
        if price
    )
    return (
        "For each action, multiply that chance by the action’s value for a positive, and the rest by its "
        f"value for a negative, and add the two.{held_back} Choose the action with the highest sum."
    )


def _markup(policy: PerCase, w: Wording) -> str:
    cost = w.settings.cost_of_acting
    if policy.budgeted is None or cost is None:
        return ""
    return (
        f" Those figures count the cost of acting once: {policies.sum_of(w, cost)}. To keep within the "
        f"budget, count it {w.exact(policy.budgeted.cost_factor)} times instead, for a catch and for a false "
        "alarm alike."
    )
