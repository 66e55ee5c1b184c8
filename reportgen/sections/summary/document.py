"""The summary, as an ordered list of sections. The first, less its table, is the body of the mail."""

from collections.abc import Callable

from reportgen.analysis.summary.results import SummaryResults
from reportgen.document.blocks import Block, Document, Paragraph, Section
from reportgen.sections.data import how_read
from reportgen.sections.summary import detail
from reportgen.sections.summary.business import business_paragraphs, leading_bridge, promise
from reportgen.sections.summary.changes import assumption, left_out, policy_sentence
from reportgen.sections.summary.figures import caveats, key_figures
from reportgen.sections.summary.finding import headline, lead
from reportgen.sections.summary.trends import main_trend
from reportgen.sections.summary.wording import SummaryWording
from reportgen.sections.wording import capital

_MOST_REPEATS = 2
_HOW_OFTEN = {"day": "Daily", "week": "Weekly", "month": "Monthly", "quarter": "Quarterly", "year": "Yearly"}


def opening(r: SummaryResults, w: SummaryWording) -> Section:
    blocks: list[Block] = [*lead(r, w)]
    if r.has_data:
        blocks.append(key_figures(r, w))
        blocks += business_paragraphs(r, w)
        if notes := caveats(r, w):
            blocks.append(Paragraph(" ".join(notes)))
    if chart := leading_bridge(r, w) or main_trend(r, w):
        blocks.append(chart)
    if r.has_data:
        blocks.append(detail.checks(r, w))
    small_print = (
        policy_sentence(r, w),
        assumption(r, w),
        left_out(r, w) if r.has_data else "",
        how_read(r.origin, w),
        *r.origin.repeats[:_MOST_REPEATS],
    )
    blocks.append(Paragraph(" ".join(filter(None, small_print)), "note"))
    return Section("summary", None, tuple(blocks))


# By key. A section that has nothing to say gives None.
SECTIONS: dict[str, Callable[[SummaryResults, SummaryWording], Section | None]] = {
    "summary": opening,
    "promise": promise,
    "limits": detail.limits,
    "scores": detail.scores,
    "history": detail.history,
    "segments": detail.segments,
    "basis": detail.basis,
}


def compose_summary(r: SummaryResults, w: SummaryWording) -> Document:
    settings, kind, period = w.settings, f"{_HOW_OFTEN[w.every]} summary", w.name(r.now.span)
    sections = (write(r, w) for write in SECTIONS.values())
    return Document(
        kind=kind,
        headline=headline(r, w),
        subtitle=f"{settings.title} · {period}" if settings.title else capital(period),
        footer=" · ".join(filter(None, (settings.title or kind, settings.data_note))),
        date=settings.report_date or r.as_of,
        sections=tuple(each for each in sections if each is not None),
        title=settings.title,
        author=settings.author,
    )
