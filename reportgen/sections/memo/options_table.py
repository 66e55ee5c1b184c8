"""Page one's key figures and table of options."""

from reportgen.analysis.core.policy import Blanket, Policy, Threshold
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.tuning.verdict import UNRANKED
from reportgen.document.blocks import Block, Heading, KeyFigure, KeyFigures, Table
from reportgen.document.numbers import UNDEFINED
from reportgen.sections import policies
from reportgen.sections.memo.actions import workload_figures
from reportgen.sections.memo.presets.columns import columns_of
from reportgen.sections.memo.presets.figures import preset_figures
from reportgen.sections.wording import Wording, capital

_ORDER = (
    "recommended", "candidate", "current", "baseline", "default", "bands", "one_threshold", "unlimited",
    "unconstrained", "random", "one_action", "flag_none", "flag_all",
)  # fmt: skip
# The first to go when the table is too long.
_SPARE = ("random", "flag_all", "unconstrained", "one_threshold", "unlimited", "flag_none", "candidate")
_MOST_ROWS, _LINE_LENGTH = 7, 36


def first_label(r: MemoResults) -> str:
    """What the recommendation may honestly be called."""
    if r.decision is None:
        return "Best estimate" if r.doubt else "Recommended"
    if r.verdict != "inconclusive":
        return "Recommended"
    return (
        "Best estimate"
        if r.decision.reason == "unclear" and r.decision.subject == "recommended"
        else "For now"
    )


def shown_options(r: MemoResults) -> dict[str, Evaluation]:
    """Each policy once. The recommendation and what it is compared with have first claim to a name."""
    needed = ("recommended", r.against, r.decision.rival if r.decision else None)
    hidden = set()
    if "candidate" in r.options:
        same = r.options["candidate"].counts == r.options["recommended"].counts
        hidden |= {"candidate"} if same or (r.decision and r.decision.reason in UNRANKED) else set()
    if r.options["flag_none"].counts.payoff_per_case is None:
        hidden |= {"flag_all"} if r.preset and r.preset.bad_rate_curve else {"flag_all", "flag_none"}
    names: dict[Policy, str] = {}
    for key in (*needed, *_ORDER):
        if key is not None and key in r.options and key not in hidden:
            names.setdefault(r.options[key].policy, key)
    shown = {key: r.options[key] for key in _ORDER if key in names.values()}
    for key in _SPARE:
        if len(shown) > _MOST_ROWS and key not in needed:
            shown.pop(key, None)
    return shown


def option_label(r: MemoResults, w: Wording, key: str) -> str:
    return policies.labelled(w, key, r.options[key].policy, first_label(r) if key == "recommended" else None)


def key_figures(r: MemoResults, w: Wording) -> KeyFigures | None:
    decision, numbers = r.decision, w.numbers
    if decision is None:
        return None if r.doubt == "unreachable" else preset_figures(r, w, None) or _capacity_figures(r, w)
    reference, chosen = r.options[r.against], r.options["recommended"]
    counts, before = chosen.expected, reference.expected
    against, gain = reference.policy.noun(w), decision.gain
    unit = "" if numbers.currency else "points "
    by_reference = f"{'by' if isinstance(reference.policy, Blanket) else 'with'} {against}"
    stays = chosen.policy == reference.policy
    if stays:
        lines = (
            f"{unit}total {w.total_name} {w.per}",
            by_reference,
        )
        money = KeyFigure(w.total(counts.payoff_per_case), lines)
    else:
        earned = f"perhaps {w.saved}" if r.verdict == "inconclusive" else w.saved
        money = KeyFigure(
            w.short(gain.value),
            _lines(
                f"{unit}{f'{earned} ' * (gain.value >= 0)}{w.per}",
                f"against {against}",
                f"{w.level} interval {w.short(gain.low)} to {w.short(gain.high)}",
            ),
        )
    if own := preset_figures(r, w, money):
        return own
    recall = counts.recall or 0.0
    beside = f"{numbers.percent(before.recall or 0.0)} {by_reference}"
    if stays:
        beside = f"{numbers.percent(1 - recall)} missed"
    caught = KeyFigure(numbers.percent(recall), (f"of {w.positives} caught", beside))
    work = workload_figures(r, w) or (_workload(w, counts.flagged_share, counts.precision),)
    return KeyFigures((money, caught, *work))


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
    times: float | None = audit.lift
    if "recommended" in r.options:
        counts = r.options["recommended"].counts
        share, recall, precision = counts.flagged_share, counts.recall or 0.0, counts.precision or 0.0
        interval, times = r.effect.recall, counts.lift
    doubt = (
        (f"{w.level} interval {numbers.percent(interval.low)} to {numbers.percent(interval.high)}",)
        if interval
        else ()
    )
    lift = f"{numbers.fixed(times, 1)}×" if times is not None else UNDEFINED
    return KeyFigures((
        KeyFigure(numbers.percent(recall), (f"of {w.positives} caught", *doubt)),
        KeyFigure(lift, ("as many as a random pick", f"which catches {numbers.percent(share)}")),
        _workload(w, share, precision),
    ))  # fmt: skip


def options_table(r: MemoResults, w: Wording) -> tuple[Block, ...]:
    reference, percent = r.options[r.against].policy, w.numbers.percent
    has_payoff, rows = w.settings.payoff is not None, []
    later = w.settings.action_names[1:]
    own = columns_of(r, w) if r.preset else None
    # Beside a campaign's spend and return, the total would be one sum of money too many.
    has_total = w.settings.preset != "churn"
    for key, option in shown_options(r).items():
        counts = option.expected
        row = [policies.starred(option_label(r, w, key), option.within_limits)]
        if r.preset and own:
            row += own.cells(r.preset.options[key])
        elif r.actions is not None:
            row += [*(w.workload(counts.actions[name].share) for name in later), percent(counts.recall)]
        else:
            row += [w.workload(counts.flagged_share), percent(counts.recall), percent(counts.precision)]
        if option.gain is not None:
            gain = UNDEFINED if option.policy == reference else w.short(option.gain.value, signed=True)
            row += [w.total(counts.payoff_per_case)] * has_total + [gain]
        rows.append(tuple(row))
    header = ["Policy", f"To {w.action}", "Caught", "Hit rate"]
    notes = [
        f"Of those you {w.action}, the hit rate is the share that {w.are_positive}; the rest are false "
        "alarms."
    ]
    if r.actions is not None:
        header[1:] = [*map(capital, later), "Caught"]
        notes = [f"“Caught” is the share of {w.positives} that you {w.action}."]
    if own:
        header, notes = ["Policy", *own.header], [own.note]
    if has_payoff:
        header += [f"Total {w.total_name}"] * has_total + [capital(w.saving)]
        if isinstance(reference, Threshold) and not w.names_scores:
            header[-1] += f" against {policies.threshold(w, reference)}"
        else:
            notes.append(f"{header[-1]} is against {reference.noun(w)}.")
    if "baseline" in r.options and r.baseline is not None and not r.baseline.is_flags:
        notes.append("Today’s process is a ranking, taken from its top.")
    heading = f"The options, for {w.batch}" + (", in points" if has_payoff and not w.numbers.currency else "")
    note = " ".join(filter(None, (*notes, policies.star_note(w, rows))))
    bold = 0 if "recommended" in r.options else None
    table = Table("options", tuple(header), tuple(rows), bold, note=note)
    return Heading(heading, _standing(r, w)), table


def _standing(r: MemoResults, w: Wording) -> str:
    """Where the advice stands among the options in the table."""
    shown = shown_options(r)
    chosen = shown.pop("recommended", None)
    if chosen is None:
        return "No option meets all your limits" if r.doubt == "unreachable" else "No option is recommended"
    if chosen.gain is None:
        return f"With the advice, you {w.action} {w.percent(chosen.expected.flagged_share)} of {w.cases}"
    ahead = [each for each in shown.values() if each.gain and each.gain.value > chosen.gain.value]
    if any(each.within_limits for each in ahead):
        return "No option within your reach is clearly better than the advice"
    if ahead:
        return "Every option that does better than the advice breaks a limit"
    return "No other option does better than the advice" + ", on the best estimate" * (
        r.verdict == "inconclusive"
    )
