"""Which of the settings given a document does not use. One file may serve all three, so that is no error."""

from collections.abc import Collection

from reportgen.errors import listing
from reportgen.settings import Settings
from reportgen.settings.decision import CONSTRAINTS
from reportgen.settings.section_keys import DocumentKind
from reportgen.settings.summary import SummarySettings
from reportgen.settings.words import Nouns

_FOR_SUMMARIES = (*SummarySettings.model_fields, "email")
NEVER_USED: dict[DocumentKind, tuple[str, ...]] = {
    "memo": ("approval", "gates", *_FOR_SUMMARIES),
    "approval": ("owner", "decide_by", "sections", "one_page", "audit", "target_recall", *_FOR_SUMMARIES),
    "summary": ("since", "owner", "decide_by", "ranges", "audit", "target_recall", "approval"),
}
# Settings that only qualify another.
_QUALIFIED = {
    "baseline_direction": "baseline",
    "outcomes_sheet": "outcomes",
    "date_order": "date",
    "timezone": "date",
    "maturity_days": "date",
    "currency": "payoff",
}
_SUBJECTS: dict[DocumentKind, str] = {
    "memo": "A memo",
    "approval": "An approval report",
    "summary": "A summary",
}


def unused_notices(settings: Settings, document: DocumentKind, arrays: Collection[str] = ()) -> list[str]:
    """Sentences that name them. ``arrays`` are the settings that were given as arrays."""

    def given(name: str) -> bool:
        return name in arrays or getattr(settings, name) != Settings.model_fields[name].default

    never = [name for name in NEVER_USED[document] if given(name)]
    if document == "summary" and "min_adverse_impact_ratio" in settings.gate_limits:
        # That gate takes its groups from [approval].
        never = [name for name in never if name != "approval"]
    idle = {
        name: f"without {other!r}"
        for name, other in _QUALIFIED.items()
        if given(name) and not given(other) and name not in never
    }
    idle |= _idle_scale(settings, document, given("date"))
    named = {*settings.score, *settings.segment, settings.baseline, *getattr(settings.payoff, "columns", ())}
    for column in (settings.names or {}).keys() - named:
        idle[f"names.{column}"] = "here: no score, baseline, amount or segment is in that column"
    if document != "summary" and given("as_of") and not (given("date") and given("maturity_days")):
        idle["as_of"] = "without 'date' and 'maturity_days'"
    if given("confidence") and not any(map(given, ("capacity", *CONSTRAINTS))):
        idle["confidence"] = "without a capacity or a constraint"
    named = {name for cell in settings.all_cells for name in cell.assumed}
    idle |= {
        f"assumptions.{name}": "as no formula names it" for name in settings.assumed if name not in named
    }
    if document == "approval" and settings.approving.favourable and not settings.approving.adverse_impact:
        idle["approval.favourable"] = "without 'adverse_impact'"
    if (
        settings.action_names
        and settings.nouns
        and settings.nouns.action != Nouns.model_fields["action"].default
    ):
        idle["nouns.action"] = "with [actions], whose names are used instead"
    subject, names = _SUBJECTS[document], dict.fromkeys([*never, *settings.set_aside_by(document)])
    notices = [f"{subject} does not use {name!r} {when}." for name, when in idle.items()]
    return [*notices, f"{subject} does not use {listing(names, 100)}."] if names else notices


def _idle_scale(settings: Settings, document: DocumentKind, is_dated: bool) -> dict[str, str]:
    """``volume`` and ``period``, where they scale nothing, each with the words that say when."""
    if document != "summary":
        scales = settings.volume is not None or (document == "memo" and is_dated and settings.capacity)
        return {"period": "without 'volume'"} if settings.period and not scales else {}
    idle = {}
    if settings.budget is None and (settings.capacity is None or settings.capacity.count is None):
        if settings.volume is not None:
            idle["volume"] = "here: it counts each period's own cases"
        if settings.period not in (None, settings.summary_period):
            idle["period"] = f"here: it covers a {settings.summary_period}, and 'every' changes that"
    return idle
