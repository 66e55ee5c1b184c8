"""Page one's key figures and table of options."""

from reportgen.analysis.counts import Counts
from reportgen.analysis.memo_results import MemoResults
from reportgen.analysis.options import Option
from reportgen.analysis.policy import Policy
from reportgen.document.blocks import Block, Heading, KeyFigure, KeyFigures, Table
from reportgen.document.numbers import UNDEFINED
from reportgen.sections import policies
from reportgen.sections.wording import Wording, capital

_ORDER = (
    "recommended", "candidate", "one_threshold", "unlimited", "unconstrained", "current", "default",
    "no_model", "random", "flag_none", "flag_all",
)  # fmt: skip
_MOST_ROWS, _LINE_LENGTH = 7, 36


def first_label(r: MemoResults) -> str:
    """What the recommendation may honestly be called."""
    if r.verdict != "inconclusive" or r.decision is None:
        return "Recommended"
    return (
        "Best estimate"
        if r.decision.reason == "unclear" and r.decision.subject == "recommended"
        else "For now"
    )


def shown_options(r: MemoResults) -> dict[str, Option]:
    """Each policy once. The recommendation and what it is compared with have first claim to a name."""
    needed = ("recommended", *((r.decision.against, r.decision.rival) if r.decision else ()))
    same = "candidate" in r.options and r.options["candidate"].counts == r.options["recommended"].counts
    hidden = {"candidate"} if r.doubt or same else set()
    if r.baseline is not None and not (r.decision and r.decision.against == "random"):
        hidden.add("random")
    names: dict[Policy, str] = {}
    for key in (*needed, *_ORDER):
        if key is not None and key in r.options and key not in hidden:
            names.setdefault(r.options[key].policy, key)
    shown = {key: r.options[key] for key in _ORDER if key in names.values()}
    for key in ("default", "random", "unconstrained", "unlimited"):
        if len(shown) + bool(r.baseline) > _MOST_ROWS and key not in needed:
            shown.pop(key, None)
    return shown


def reference_option(r: MemoResults) -> Option:
    return r.options[r.decision.against if r.decision else "flag_none"]


def gain_over(counts: Counts, reference: Option) -> float:
    """Per case."""
    return (counts.payoff_per_case or 0.0) - (reference.expected.payoff_per_case or 0.0)


def key_figures(r: MemoResults, w: Wording) -> KeyFigures | None:
    decision, numbers = r.decision, w.numbers
    if decision is None:
        return None if r.doubt == "unreachable" else _capacity_figures(r, w)
    if decision.reason == "too_little":
        needed = (f"{w.cases} needed in all", "to tell the model from chance")
        figures = (
            KeyFigure(numbers.number(decision.cases_needed, 1), needed),
            KeyFigure(numbers.count(r.data.rows), (f"{w.cases} in the data", "with a known outcome")),
            KeyFigure(numbers.count(r.data.positives), (w.positives, "among them")),
        )
        return KeyFigures(figures)
    reference, chosen = reference_option(r), r.options["recommended"]
    counts, before = chosen.expected, reference.expected
    against, gain = policies.as_noun(w, reference.policy), decision.gain
    unit = "" if numbers.currency else "points "
    by_reference = f"{'with' if reference.policy.column else 'by'} {against}"
    stays = chosen.policy == reference.policy
    if stays:
        lines = (
            f"{unit}total {w.total_name} {w.per}",
            by_reference,
        )
        money = KeyFigure(w.total(counts.payoff_per_case), lines)
    else:
        ends = (w.short(end) for end in (gain.low, gain.high))
        money = KeyFigure(
            w.short(gain.value),
            _lines(
                f"{unit}{f'{w.saved} ' * (gain.value >= 0)}{w.per}",
                f"against {against}",
                "95% interval {} to {}".format(*ends),
            ),
        )
    recall = counts.recall or 0.0
    beside = f"{numbers.of_100(before.recall or 0.0)} {by_reference}"
    if stays:
        beside = f"{numbers.of_100(1 - recall)} missed"
    caught = KeyFigure(numbers.of_100(recall), (f"{w.positives} caught", beside))
    return KeyFigures((money, caught, _workload(w, counts.flagged_share, counts.precision)))


def _lines(first: str, second: str, last: str) -> tuple[str, ...]:
    """The first two share a line where they fit."""
    return (f"{first} {second}", last) if len(first + second) < _LINE_LENGTH else (first, second, last)


def _workload(w: Wording, share: float, precision: float | None) -> KeyFigure:
    hits = (f"{w.numbers.percent(precision)} of them {w.are_positive}",) if precision else ()
    if w.period:
        return KeyFigure(w.workload(share), (f"{w.cases} to {w.action} {w.per}", *hits))
    return KeyFigure(w.numbers.percent(share), (f"of {w.cases} to {w.action}", *hits))


def _capacity_figures(r: MemoResults, w: Wording) -> KeyFigures:
    numbers, audit = w.numbers, r.main_audit
    share, recall, precision, interval = audit.share, audit.recall, audit.precision, audit.recall_interval
    if r.limits.constrained:
        counts = r.options["recommended"].counts
        share, recall, precision = counts.flagged_share, counts.recall or 0.0, counts.precision or 0.0
        interval = r.focus_recall
    doubt = (
        (f"95% interval {numbers.percent(interval.low)} to {numbers.percent(interval.high)}",)
        if interval
        else ()
    )
    lift = f"{numbers.fixed(recall / share, 1)}×" if share else UNDEFINED
    return KeyFigures((
        KeyFigure(numbers.of_100(recall), (f"{w.positives} caught", *doubt)),
        KeyFigure(lift, ("as many as a random pick", f"which catches {numbers.of_100(share)}")),
        _workload(w, share, precision),
    ))  # fmt: skip


def options_table(r: MemoResults, w: Wording) -> tuple[Block, ...]:
    against, percent, shown = reference_option(r), w.numbers.percent, shown_options(r)
    reference = against.policy

    def row(label: str, counts: Counts, is_reference: bool = False) -> tuple[str, ...]:
        gain = UNDEFINED if is_reference else w.short(gain_over(counts, against), signed=True)
        figures = (w.workload(counts.flagged_share), percent(counts.recall), percent(counts.precision))
        return label, *figures, w.total(counts.payoff_per_case), gain

    rows = []
    for key, option in shown.items():
        label = policies.labelled(w, key, option.policy, first_label(r) if key == "recommended" else None)
        rows.append(
            row(label + " *" * (not option.within_limits), option.expected, option.policy == reference)
        )
    if r.baseline is not None:
        label = (
            f"{'Baseline' if 'current' in shown else 'Today’s practice'}: "
            f"{policies.quoted(w.settings.baseline)}"
        )
        today = r.baseline.same_workload.second
        rows.insert(1, row(label + " *" * (today.flagged_share > (r.limits.capacity or 1) + 1e-9), today))
    total, gain = f"Total {w.total_name}", capital(w.saving)
    notes = [
        f"Of those you {w.action}, the hit rate is the share that {w.are_positive}; the rest are false "
        "alarms."
    ]
    if reference.rule == "threshold":
        gain += f" against {policies.threshold(w, reference)}"
    else:
        notes.append(f"{gain} is against {policies.as_noun(w, reference)}.")
    if any(label.endswith(" *") for label, *_ in rows):
        limits = (("capacity", r.limits.capacity), ("constraint", r.limits.constrained))
        notes.append(f"* Breaks the {' or the '.join(word for word, applies in limits if applies)}.")
    header = ("Policy", f"To {w.action}", "Caught", "Hit rate", total, gain)
    heading = f"The options, for {w.batch}" + ("" if w.numbers.currency else ", in points")
    table = Table("options", header, tuple(rows), 0 if r.decision else None, note=" ".join(notes))
    return Heading(heading), table
