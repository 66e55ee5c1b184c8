"""Policies, payoffs and limits in words."""

from collections.abc import Iterable, Sequence

from reportgen.analysis.core.action_policy import Bands
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Budgeted, Policy, Threshold
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.memo.decision import CapacityStep
from reportgen.sections.wording import Wording, capital, series
from reportgen.settings.cell import Cell

OUTCOMES = {"tp": "catch", "fp": "false alarm", "fn": "miss"}
_LABELS = {
    "recommended": "Recommended",
    "candidate": "Best other",
    "default": "Default",
    "current": "Today",
    "formula": "Formula",
    "best_in_sample": "Best in hindsight",
    "unlimited": "With no capacity limit",
    "unconstrained": "Without the constraint",
    "one_threshold": "One threshold",
    "bands": "By score alone",
}


def quoted(name: str | None) -> str:
    return f"“{name}”"


def threshold(w: Wording, policy: Policy) -> str:
    assert policy.threshold is not None
    return w.numbers.exact(policy.threshold)


def amounts(w: Wording) -> str:
    columns = w.settings.payoff.columns if w.settings.payoff else ()
    return series(map(w.called, columns)) if columns else "amount"


def labelled(w: Wording, key: str, policy: Policy, label: str | None = None) -> str:
    if key == "best_in_sample" and w.settings.amount_columns:
        label = "Best by score alone, in hindsight"
    if key == "unlimited" and w.settings.budget is not None:
        label = f"With no {'capacity or ' * bool(w.settings.own_capacity)}budget limit"
    label = label or _LABELS.get(key)
    return f"{label}: {policy.name(w)}" if label else capital(policy.name(w))


def starred(label: str, within_limits: bool) -> str:
    """A table marks every row that breaks a limit, and ``star_note`` says so under it."""
    return label if within_limits else f"{label}\N{NO-BREAK SPACE}*"


def star_note(w: Wording, rows: Iterable[Sequence[str]]) -> str:
    if not any(row[0].split()[-1:] == ["*"] for row in rows):
        return ""
    given = (
        (
            "the capacity",
            w.settings.capacity not in (None, w.settings.affordable) or w.settings.action_capacities,
        ),
        ("the budget", w.settings.budget),
        ("the constraint", Limits.of(w.settings).constrained),
    )
    return f"* Breaks {' or '.join(words for words, applies in given if applies)}."


def tallies(w: Wording, option: Evaluation) -> tuple[str, ...]:
    """Catches, false alarms, misses and cases left alone, as they were really seen."""
    counts = option.unweighted or option.counts
    return tuple(w.numbers.count(each) for each in (counts.tp, counts.fp, counts.fn, counts.tn))


def tallies_note(w: Wording) -> str:
    if not (w.settings.weight or w.settings.base_rate):
        return ""
    return f"The counts are of the real {w.cases} in the sample. Shares and money are weighted."


def option_noun(w: Wording, key: str, policy: Policy) -> str:
    """As ``Policy.noun``, but saying whose threshold it is: "the default threshold of 0.5"."""
    noun = policy.noun(w)
    if isinstance(policy, Bands) and key in ("current", "default"):
        return f"{'today’s' if key == 'current' else 'the default'} {noun.removeprefix('a ')}"
    if not isinstance(policy, Threshold):
        return noun
    whose = {"current": "today’s", "default": "the default"}.get(key, "a")
    if len(w.settings.score) > 1:
        use = "use of " * noun.startswith("the ")
        return f"{whose} {use}{noun}" if key == "current" else noun
    return f"{whose} threshold of {noun}"


def outcome(w: Wording, cell: str) -> str:
    return {**OUTCOMES, **w.outcomes}.get(cell, "{case} rightly left alone").replace("{case}", w.case)


def value_of(w: Wording, cell: Cell) -> str:
    """As "costs $120", "is worth 80% of its amount less $120" or "costs nothing"."""
    if not (parts := _parts(cell)):
        return "costs nothing" if w.only_costs else "is worth nothing"
    return f"{'costs' if parts[0][0] < 0 else 'is worth'} {sum_of(w, cell)}"


def _parts(cell: Cell) -> list[tuple[float, str]]:
    """Each factor that is not zero, and the amount that it multiplies. The fixed part has none."""
    return [(factor, name) for name, factor in (*cell.slopes.items(), ("", cell.constant)) if factor]


def sum_of(w: Wording, cell: Cell) -> str:
    """A cell that is not zero, without its sign: "80% of its amount less $120"."""

    def size(value: float, amount: str) -> str:
        if not amount:
            return w.numbers.exact_money(value)
        times = (
            f"{w.numbers.exact_percent(value)} of " if value < 1 else f"{w.numbers.number(value, 10)} times "
        )
        called = " × ".join(map(w.called, amount.split(" * ")))
        return f"{times * (value != 1)}its {called}"

    (leading, first), *rest = _parts(cell)
    others = (
        f" {'plus' if value * leading > 0 else 'less'} {size(abs(value), name)}" for value, name in rest
    )
    return size(abs(leading), first) + "".join(others)


def action_sentence(w: Wording, name: str, cells: tuple[Cell, Cell]) -> str:
    negative, positive = (value_of(w, cell) for cell in cells)
    if negative == positive:
        return f"To {name} any {w.case} {positive}."
    return f"To {name} one of the {w.positives} {positive}, and to {name} any other {negative}."


def payoff_sentence(w: Wording) -> str:
    """All four cells, the zeros too."""
    assert w.settings.payoff is not None
    if actions := w.settings.action_names:
        return " ".join(
            action_sentence(w, *each) for each in zip(actions, w.settings.payoff.rows, strict=True)
        )
    tp, fp, fn, tn = (value_of(w, cell) for cell in w.settings.payoff.cells.values())
    return (
        f"Each {outcome(w, 'tp')} {tp}, each {outcome(w, 'fp')} {fp}, each {outcome(w, 'fn')} {fn}, and each "
        f"{outcome(w, 'tn')} {tn}."
    )


def capacity(w: Wording, share: float | None = None) -> str:
    """As "400 a month" or "10% of claims"."""
    share = share or w.settings.capacity_share
    assert share is not None
    return f"{w.workload(share)} {w.per}" if w.settings.volume else f"{w.numbers.percent(share)} of {w.cases}"


def room_name(w: Wording) -> str:
    """The word for what holds the work down."""
    settings = w.settings
    if settings.budget is None or settings.affordable not in (None, settings.capacity):
        return "capacity"
    return "budget" if settings.capacity == settings.affordable else "capacity or budget"


def room(w: Wording) -> str:
    """What limits the work: "the capacity of 400 a month", or "the budget of $50,000 a month"."""
    settings, limits = w.settings, []
    if settings.capacity not in (None, settings.affordable):
        limits.append(f"the capacity of {capacity(w)}")
    if settings.budget is not None and settings.affordable in (None, settings.capacity):
        limits.append(f"the budget of {w.numbers.exact_money(settings.budget)} {w.per}")
    return series(limits, "or")


def more_room(w: Wording, step: CapacityStep) -> str:
    """What this step takes, to open a sentence: "More capacity", "A larger budget", or both."""
    settings, own = w.settings, w.settings.own_capacity
    if settings.budget is None or (step.spend or 0.0) * w.scale <= settings.budget:
        return "More capacity" if own else "A larger budget"
    is_crowded = own is not None and step.option.expected.flagged_share > own.share_of(settings.volume)
    return "More capacity and a larger budget" if is_crowded else "A larger budget"


def budget_markup(w: Wording, budgeted: Budgeted) -> str:
    return (
        f"To keep within the budget, the rule counts the cost of each action "
        f"{w.numbers.exact(budgeted.cost_factor)} times over, and so picks the {w.cases} that return most "
        "on what is spent."
    )


def constraints(w: Wording, only: str | None = None) -> str:
    """To follow "must" or "can": "catch at least 90% of positive cases". ``only`` names one setting."""
    clauses = {
        "min_recall": ("catch at least ", f" of {w.positives}"),
        "min_precision": ("keep a hit rate of at least ", ""),
        "max_false_alarm_rate": ("raise false alarms on at most ", f" of the negative {w.cases}"),
        "max_bad_rate": (f"keep {w.positives} to at most ", f" of the {w.cases} left alone"),
    }
    if w.passing:
        clauses["max_bad_rate"] = (f"keep the {w.bad_rate} to at most ", "")
    elif w.settings.preset == "screening":
        clauses["min_recall"] = ("have a sensitivity of at least ", "")
    return series(
        start + w.numbers.percent(limit) + end
        for name, (start, end) in clauses.items()
        if (limit := getattr(w.settings, name)) is not None and only in (None, name)
    )


def trade(w: Wording, false_alarms_per_miss: float) -> str:
    if false_alarms_per_miss >= 0.95:
        count = w.numbers.number(false_alarms_per_miss, 2 if false_alarms_per_miss < 10 else 3)
        return f"one miss is worth {count} false alarm{'' if count == '1' else 's'}"
    return f"one false alarm is worth {w.numbers.number(1 / false_alarms_per_miss, 2)} misses"


def stakes_sentence(w: Wording) -> str:
    """The step from four payoffs to one trade."""
    assert w.settings.payoff is not None
    if w.settings.payoff.columns:
        chance = w.settings.payoff.formula_threshold
        assert chance is not None
        return f"Whatever each {w.case}’s {amounts(w)}, {trade(w, (1 - chance) / chance)}."
    tp, fp, fn, tn = (cell.constant for cell in w.settings.payoff.cells.values())
    catch, false_alarm = (w.numbers.exact_money(each) for each in (tp - fn, tn - fp))
    return (
        f"A catch is {catch} better than a miss, and a false alarm wastes {false_alarm}, so "
        f"{trade(w, (tp - fn) / (tn - fp))}."
    )
