"""The decision memo, as an ordered list of sections. Page one stands alone."""

from collections.abc import Callable

from reportgen.analysis.memo.results import MemoResults
from reportgen.document.blocks import Block, Document, Heading, Section
from reportgen.sections.data import warnings
from reportgen.sections.memo.actions import actions, who_gets_what
from reportgen.sections.memo.amounts import amounts
from reportgen.sections.memo.appendix import appendix
from reportgen.sections.memo.assumptions import rests_on, risks
from reportgen.sections.memo.capacity import audit_table, audits_lead, capacity
from reportgen.sections.memo.comparisons import baseline, models
from reportgen.sections.memo.curves import recall_chart
from reportgen.sections.memo.headline import headline
from reportgen.sections.memo.lead import lead
from reportgen.sections.memo.next_step import risk_and_next_step
from reportgen.sections.memo.options_table import key_figures, options_table
from reportgen.sections.memo.over_time import over_time, time_warnings
from reportgen.sections.memo.payoff_chart import payoff_chart
from reportgen.sections.memo.presets import sections as presets
from reportgen.sections.memo.threshold import payoff, trades
from reportgen.sections.segments import segments
from reportgen.sections.sensitivity import sensitivity
from reportgen.sections.wording import Wording, capital
from reportgen.settings import Settings


def opening(r: MemoResults, w: Wording) -> Section:
    figures = key_figures(r, w)
    evidence: tuple[Block, ...]
    if r.actions is not None:
        evidence = (*who_gets_what(r, w), *options_table(r, w))
    elif w.settings.payoff is not None:
        evidence = (*payoff_chart(r, w), *options_table(r, w))
    elif r.preset is not None:
        evidence = presets.evidence_without_costs(r, w)
    else:
        finding = (
            "The model cannot be told from a random pick"
            if r.doubt in ("too_little", "no_ranking")
            else "The first checks catch the most"
        )
        workloads = (Heading(f"What each workload catches, for {w.batch}"), audit_table(r, w))
        table = workloads if audits_lead(r, w) else options_table(r, w)
        evidence = (Heading(finding), recall_chart(r, w), *table)
    (advice, *compared), found = lead(r, w), risks(r, w)
    first_screen = (
        *time_warnings(r, w),
        advice,
        *warnings(r.oddities),
        *([figures] if figures else []),
        *risk_and_next_step(r, w, found[0] if found else None),
    )
    blocks = (*first_screen, *evidence, *compared, *rests_on(r, w, found[1:]))
    return Section("decision", None, blocks)


# By key. A section that has nothing to say gives None.
SECTIONS: dict[str, Callable[[MemoResults, Wording], Section | None]] = {
    "decision": opening,
    # Report.to_html adds this one, so that no other format waits for it.
    "what_if": lambda r, w: None,
    "actions": actions,
    "swap_set": presets.swap_set,
    "classes": presets.classes,
    "cutoffs": presets.cutoffs,
    "over_time": over_time,
    "payoff": payoff,
    "trades": trades,
    "sensitivity": sensitivity,
    "models": models,
    "baseline": baseline,
    "amounts": amounts,
    "capacity": capacity,
    "segments": segments,
    "appendix": appendix,
}


# These are about one threshold, and what flagging a case or not is worth.
_FOR_TWO_ACTIONS = ("payoff", "amounts", "capacity")


def compose_memo(r: MemoResults, settings: Settings) -> Document:
    w = Wording(settings, r.data.base_rate, results=r)
    basis = f"based on {w.counted(r.data.rows)}, {w.numbers.count(r.data.positives)} of them {w.positive}"
    keys = (key for key in SECTIONS if not (r.actions and key in _FOR_TWO_ACTIONS))
    sections = (SECTIONS[key](r, w) for key in keys if not presets.leaves_out(key, settings))
    return Document(
        kind="Decision memo",
        headline=headline(r, w),
        subtitle=f"{settings.title} · {basis}" if settings.title else capital(basis),
        footer=" · ".join(filter(None, (settings.title or "Decision memo", settings.data_note))),
        date=settings.dated(),
        sections=tuple(each for each in sections if each is not None),
        title=settings.title,
        author=settings.author,
    )
