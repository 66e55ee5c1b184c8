"""Three or more actions in words and as a table, for all three documents."""

from reportgen.analysis.core.action_policy import Bands
from reportgen.analysis.core.counts import Counts
from reportgen.analysis.core.policy import Policy
from reportgen.document.blocks import Table
from reportgen.document.numbers import UNDEFINED
from reportgen.sections.wording import Wording, capital, series


def workloads(w: Wording, counts: Counts) -> str:
    """To follow "you": "review 200 and decline 50 cases a month"."""
    first, *later = counts.actions
    shares = {name: counts.actions[name].share for name in later if counts.actions[name].share}
    if not shares:
        return f"{first} every {w.case}"
    if w.period:
        return f"{series(f'{name} {w.workload(share)}' for name, share in shares.items())} {w.cases} {w.per}"
    return f"{series(f'{name} {w.percent(share)}' for name, share in shares.items())} of {w.cases}"


def what_flagged_means(w: Wording) -> str:
    return f"Here, to flag is to {series(w.settings.action_names[1:], 'or')}."


def room(w: Wording, share: float) -> str:
    """As "200 a month" or "2% of cases"."""
    return f"{w.workload(share)} {w.per}" if w.settings.volume else f"{w.percent(share)} of {w.cases}"


def capacities(w: Wording) -> dict[str, float]:
    """Those that are set, by action."""
    given = zip(w.settings.action_names, w.settings.action_capacities, strict=False)
    return {name: capacity for name, capacity in given if capacity is not None}


def over_capacity(w: Wording, counts: Counts) -> str:
    """To follow "more than": "the room to review 200 a month"."""
    over = (
        f"{name} {room(w, most)}" for name, most in capacities(w).items() if counts.actions[name].share > most
    )
    return f"the room to {series(over)}"


def brief(w: Wording, policy: Policy) -> str:
    """For a headline: "review from a score of 0.3 and decline from 0.8"."""
    if not isinstance(policy, Bands):
        return policy.instruction(w)
    reach = "from" if policy.direction == "high" else "up to"
    (name, first), *rest = ((name, w.exact(at)) for name, at in policy.starts.items() if at is not None)
    on = f" on {w.score(policy.column)}" if w.names_scores else ""
    return series([f"{name} {reach} a score of {first}{on}", *(f"{name} {reach} {at}" for name, at in rest)])


def _scores(w: Wording, policy: Bands, name: str) -> str:
    """The band of one action, with the end that belongs to it made plain."""
    starts = policy.starts
    if name not in starts:
        return "unused"
    used = list(starts)
    start, end = starts[name], starts[used[used.index(name) + 1]] if name != used[-1] else None
    if policy.direction == "high":
        words = ("{0} or more", "under {1}", "{0} to under {1}")
    else:
        words = ("{0} or less", "over {1}", "over {1}, up to {0}")
    pattern = words[0] if end is None else words[1] if start is None else words[2]
    return pattern.format(*("" if each is None else w.exact(each) for each in (start, end)))


def action_table(w: Wording, policy: Policy, counts: Counts) -> Table:
    """Each action's scores, workload and share of the money, for ``w.batch``."""
    limited, rows = capacities(w), []
    for name, each in counts.actions.items():
        row = [capital(name), *([_scores(w, policy, name)] if isinstance(policy, Bands) else [])]
        row.append(w.workload(each.share))
        if limited:
            row.append(w.workload(limited[name]) if name in limited else UNDEFINED)
        rate = UNDEFINED if each.positive_rate is None else w.percent(each.positive_rate)
        rows.append((*row, rate, w.numbers.percent(each.share_of_positives), w.total(each.payoff_per_case)))
    header = [
        "Action",
        *["Score"] * isinstance(policy, Bands),
        capital(w.cases),
        *["Capacity"] * bool(limited),
    ]
    header += ["Hit rate", "Share of positives", capital(w.total_name)]
    note = (
        f"The hit rate is the share of an action’s {w.cases} that {w.are_positive}. The next column says how "
        f"all {w.positives} are shared out."
    )
    return Table("actions", tuple(header), tuple(rows), text_columns=1 + isinstance(policy, Bands), note=note)
