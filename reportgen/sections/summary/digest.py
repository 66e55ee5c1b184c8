"""Several summaries as one document: a line for each on page one, and then each one's own first page."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.document.blocks import Block, Bullets, Document, Paragraph, Section, Status, Strong, Table
from reportgen.document.charts import Chart
from reportgen.sections.summary.wording import SummaryWording
from reportgen.sections.wording import capital, series

_MOST_NAMED = 3


@dataclass(frozen=True)
class Entry:
    name: str
    tone: Status
    # None for a summary that could not be made.
    document: Document | None


def finding(entries: Sequence[Entry], w: SummaryWording) -> str:
    """For the subject and the headline. ``entries`` are worst first."""
    worst, total = entries[0].tone, w.numbers.count(len(entries))
    if worst == "good":
        return f"no action is needed on any of the {total} reports"
    names = [each.name for each in entries if each.tone == worst]
    is_one = len(names) == 1
    state = {"bad": ("need attention", "needs attention"), "doubt": ("are worth a look", "is worth a look")}
    named = f": {series(names)}" if len(names) <= _MOST_NAMED else ""
    return f"{w.numbers.count(len(names))} of {total} reports {state[worst][is_one]}{named}"


def compose_digest(entries: Sequence[Entry], period: str, day: datetime.date, w: SummaryWording) -> Document:
    unmade = "The summary could not be made, so nothing is known. The job’s error output gives the cause"
    lines = tuple(
        (Strong(f"{each.name}.", each.tone), f" {each.document.headline if each.document else unmade}.")
        for each in entries
    )
    opening = (Bullets(lines), Paragraph("The most pressing come first.", "note"))
    pages = (
        Section(f"report_{at}", f"{each.name}. {each.document.headline}", _first_page(each.document, at))
        for at, each in enumerate(entries, 1)
        if each.document is not None
    )
    return Document(
        kind="Digest",
        headline=capital(finding(entries, w)),
        subtitle=capital(period),
        footer=" · ".join(filter(None, ("Digest", w.settings.data_note))),
        date=day,
        sections=(Section("summary", None, opening), *pages),
        author=w.settings.author,
    )


def _first_page(document: Document, at: int) -> tuple[Block, ...]:
    """As its own mail would show it. A chart's key is its own within a document."""
    shown = (each for each in document.sections[0].blocks if not isinstance(each, Table))
    return tuple(replace(each, key=f"{each.key}_{at}") if isinstance(each, Chart) else each for each in shown)
