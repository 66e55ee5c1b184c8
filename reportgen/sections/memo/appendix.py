"""The data and the method, briefly, for the reader who checks."""

import numpy as np

from reportgen.analysis.core.action_policy import BestAction
from reportgen.analysis.core.policy import PerCase, oriented
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.stats.metrics import Metrics
from reportgen.document.blocks import Block, Heading, Paragraph, Section, Table
from reportgen.sections import policies
from reportgen.sections.data import data_rows
from reportgen.sections.wording import Wording, capital
from reportgen.version import __version__

_STEPS_BY_HAND = 9


def appendix(r: MemoResults, w: Wording) -> Section:
    contenders = (
        {name: each.metrics for name, each in r.contest.models.items()} if r.contest else {r.model: r.metrics}
    )
    rows = [
        *data_rows(r.data, r.model, w),
        *(
            (f"Quality of {name}" if r.contest else "Quality", _quality(each, w))
            for name, each in contenders.items()
        ),
    ]
    blocks = (
        Table("data", (), tuple(rows), text_columns=2),
        *_rule_by_hand(r, w),
        Paragraph(_method(r, w), "note"),
    )
    return Section("appendix", "Appendix: data and method", blocks)


def _rule_by_hand(r: MemoResults, w: Wording) -> tuple[Block, ...]:
    """A per-case rule as a look-up table and one sum."""
    policy = r.options["recommended"].policy if "recommended" in r.options else None
    if not isinstance(policy, PerCase | BestAction):
        return ()
    edges, chances = policy.chance_map.edges, policy.chance_map.chances[1:]
    if not edges:
        return ()
    # Even steps in the chance, on a scale that is finer where the chance is small.
    wanted = np.linspace(np.sqrt(min(chances)), np.sqrt(max(chances)), _STEPS_BY_HAND) ** 2
    steps = sorted({int(np.abs(np.array(chances) - each).argmin()) for each in wanted})
    side = "at least" if policy.direction == "high" else "at most"
    header = (f"Score {side}", *(w.exact(oriented(edges[at], policy.direction)) for at in steps))
    row = (capital(w.chance), *(w.percent(chances[at]) for at in steps))
    text = f"Look up the {w.case}’s {w.chance} from its score. {_sum_by_hand(policy, w)}"
    note = "The rule itself has finer steps, which the JSON and the SQL file hold."
    return Heading("Applying the rule by hand"), Paragraph(text), Table("rule", header, (row,), note=note)


def _sum_by_hand(policy: PerCase | BestAction, w: Wording) -> str:
    if isinstance(policy, PerCase):
        bar = w.numbers.exact_money(policy.least_gain or 0.0)
        markup = f" {policies.budget_markup(w, policy.budgeted)}" if policy.budgeted else ""
        return (
            "Multiply that chance by what a catch is worth over a miss, and the rest by what a false alarm "
            f"wastes. {capital(w.action)} the {w.case} if the first exceeds the second by more than {bar}. "
            f"{policies.payoff_sentence(w)}{markup}"
        )
    prices = zip(policy.actions, policy.prices or (), strict=False)
    held_back = "".join(
        f" Take {w.numbers.money(price)} off “{action}”, which keeps it within its capacity."
        for action, price in prices
        if price
    )
    return (
        "For each action, multiply that chance by the action’s value for a positive, and the rest by its "
        f"value for a negative, and add the two.{held_back} Choose the action with the highest sum."
    )


def _quality(metrics: Metrics, w: Wording) -> str:
    fixed, auc = w.numbers.fixed, metrics.auc
    brier = "" if metrics.brier is None else f"; Brier score {w.numbers.number(metrics.brier)}"
    return (
        f"AUC {fixed(auc.value)}, where {fixed(0.5, 1)} is chance and 1 is perfect (95% interval "
        f"{fixed(auc.low)} to {fixed(auc.high)}); average precision "
        f"{fixed(metrics.average_precision)}{brier}."
    )


def _method(r: MemoResults, w: Wording) -> str:
    tuning = (
        "The chance of a positive is fitted as a smooth curve of the score, and the threshold is the short "
        "number that earns most by that curve within the limits. The whole choice is repeated on nine "
        "tenths of the data and judged on the other tenth, in turn; page one gives those held-out results. "
        "Intervals on gains are paired, and allow for a costly case that the data happened not to hold. "
    )
    return (
        f"{tuning if r.decision else ''}Intervals and bands cover sampling error alone: not a change in "
        f"future {w.cases}, nor scores from data that the model was trained on. Made with reportgen "
        f"{__version__}, seed {w.settings.seed}."
    )
