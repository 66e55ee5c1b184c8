"""The columns that a preset gives to a table of policies."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reportgen.analysis.memo.presets import Figures
from reportgen.analysis.memo.results import MemoResults
from reportgen.document.numbers import UNDEFINED
from reportgen.sections.wording import Wording, capital, series
from reportgen.settings.presets import Preset


@dataclass(frozen=True)
class Column:
    figure: str
    header: str
    word: Callable[[float], str]


@dataclass(frozen=True)
class Columns:
    columns: tuple[Column, ...]
    # Says what the headers mean.
    note: str

    @property
    def header(self) -> list[str]:
        return [each.header for each in self.columns]

    def cells(self, figures: Figures) -> list[str]:
        values = ((each, figures[each.figure]) for each in self.columns)
        return [UNDEFINED if value is None else each.word(value) for each, value in values]


def columns_of(r: MemoResults, w: Wording) -> Columns:
    """A column that no policy has a figure for is left out."""
    preset = r.preset
    assert preset is not None
    known = {name for each in preset.options.values() for name, value in each.items() if value is not None}
    if "saved_share" in known:
        known.remove("churners_reached_share")
    columns = tuple(each for each in _all_columns(preset.name, w) if each.figure in known)
    note = _note(preset.name, w, known)
    if "approved_only" in r.oddities:
        columns = (replace(columns[0], header="Still approved"), *columns[1:])
        note = f"Every row is of the loans that are approved today, and of no others. {note}"
    return Columns(columns, note)


def _all_columns(preset: Preset, w: Wording) -> list[Column]:
    percent, to_act = w.percent, f"To {w.action}"
    if w.settings.action_names:
        _, *middle, last = w.settings.action_names
        return [
            Column("reviewed_share", f"To {series(middle, 'or')}", w.workload),
            Column("declined_share", f"To {last}", w.workload),
            Column("good_declined_share", "Good ones", w.workload),
            Column("losses_stopped_per_case", "Losses stopped", w.short),
        ]
    return {
        "fraud": [
            Column("flagged_share", to_act, w.workload),
            Column("good_flagged_share", "Good ones", w.workload),
            Column("frauds_caught", "Fraud caught", percent),
            Column("losses_stopped_per_case", "Losses stopped", w.short),
        ],
        "churn": [
            Column("contacted_share", to_act, w.workload),
            Column("churners_reached_share", f"{capital(w.positives)} reached", w.workload),
            Column("saved_share", "Saved", w.workload),
            Column("spend_per_case", "Spend", w.short),
            Column("net_return_per_case", "Net return", w.short),
        ],
        "lending": [
            Column("approval_rate", "Approval rate", percent),
            Column("bad_rate", "Bad rate", percent),
            Column("declined_bad_rate", "Bad among declined", percent),
        ],
        "screening": [
            Column("referred_share", to_act, w.workload),
            Column("sensitivity", "Sensitivity", percent),
            Column("specificity", "Specificity", percent),
            Column(
                "referrals_per_case_found", "For each case found", lambda ratio: w.numbers.fixed(ratio, 1)
            ),
        ],
        "automation": [
            Column("automated_share", "Automated", percent),
            Column("error_rate", "Error rate", percent),
            Column("manual_share", "Left for people", w.workload),
        ],
    }[preset]


def _note(preset: Preset, w: Wording, known: set[str]) -> str:
    saved = "Saved are those who would have left, and stay. " * ("saved_share" in known)
    net = "The net return is over doing nothing, after all costs." * ("net_return_per_case" in known)
    losses = " Losses stopped are before the cost of stopping them." * ("losses_stopped_per_case" in known)
    if w.settings.action_names:
        first, *_, last = w.settings.action_names
        losses = f" Losses stopped are how much less the frauds cost than if you {first} them all." * bool(
            losses
        )
        return f"Good ones are the {w.cases} that you {last} wrongly.{losses}"
    return {
        "fraud": f"Good ones are the {w.cases} that you {w.action} needlessly.{losses}",
        "churn": f"{saved}{net}".strip(),
        "lending": "The bad rate is the share of approved loans that go bad.",
        "screening": (
            f"Sensitivity is the share of {w.positives} that you {w.action}, and specificity the share of "
            "the others that you clear."
        ),
        "automation": f"The error rate is the share of automated {w.cases} that get a wrong answer.",
    }[preset]
