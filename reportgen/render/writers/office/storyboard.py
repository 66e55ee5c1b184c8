"""What each slide of a deck says. A finding gets one slide, and its other tables follow the last finding."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import assert_never

from reportgen.document.blocks import (
    Block,
    Bullets,
    Commentary,
    Document,
    Heading,
    KeyFigures,
    Paragraph,
    Section,
    SignOff,
    Sliders,
    Table,
)
from reportgen.document.charts import Chart
from reportgen.render.writers.passages import Passage, Span, introduces_table, passages_of, spans_of

Item = Passage | KeyFigures | Table | Chart
# In characters: as many opening sentences as fit in this stand over a chart or a table.
_LEAD = 230
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[^a-z])")
# Several tables share a finding's slide up to this many rows, counting two for each header.
_MOST_ROWS = 10
_APPENDIX = "appendix"


@dataclass
class Scene:
    """One slide, or more where its items need them."""

    title: str
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def storyboard(document: Document, masthead: str) -> list[Scene]:
    first, *rest = document.sections
    opening, *others = _topics(first, document.headline)
    talk = [*_opening(opening, f"{masthead} · {document.subtitle}")]
    talk += (_finding(topic, all_tables=True)[0] for topic in others)
    backup: list[Scene] = []
    for section in rest:
        for topic in _topics(section, document.headline):
            scene, spare = _finding(topic, all_tables=False)
            (backup if section.key == _APPENDIX else talk).append(scene)
            if spare:
                backup.append(Scene(f"In detail: {topic.title}", spare, scene.notes))
    return [scene for scene in (*talk, *backup) if scene.items]


def _topics(section: Section, headline: str) -> list[Scene]:
    """A section, parted at its headings. The notes hold all of each part's sentences."""
    topics = [Scene(section.heading or headline)]
    for block in section.blocks:
        if isinstance(block, Heading):
            # The heading may give the unit of the figures under it, so it stays on the slide.
            topic = [Passage(spans_of(block.text), "heading")] if block.finding else []
            topics.append(Scene(block.finding or block.text, [*topic]))
            continue
        for item in _items(block):
            topics[-1].items.append(item)
            if isinstance(item, Passage | Chart):
                topics[-1].notes.append(item.text if isinstance(item, Passage) else item.alt)
    if section.heading and not topics[0].items and topics[1:]:
        topics[1].title = f"{section.heading}: {topics[1].title}"
    return topics


def _items(block: Block) -> list[Item]:
    match block:
        case Heading() | Paragraph() | Bullets() | Commentary():
            return [*passages_of(block)]
        case Table():
            return [block] if block.rows else []
        case Chart():
            return [block] if block.panels else []
        case KeyFigures():
            return [block] if block.figures else []
        case SignOff():
            return [block.as_table()]
        case Sliders():
            return []
        case _:
            assert_never(block)


def _opening(topic: Scene, subtitle: str) -> Iterator[Scene]:
    """The decision, with its figures and all its words. A chart or a table of results follows on its own."""
    shown: list[Item] = [Passage(spans_of(subtitle), "note")]
    later = []
    for item in sorted(topic.items, key=lambda item: not isinstance(item, KeyFigures)):
        if isinstance(item, Chart):
            later.append(Scene(item.caption, [replace(item, caption="")], [item.alt]))
        elif isinstance(item, Table) and item.header:
            later.append(Scene(f"In detail: {topic.title}", [item], topic.notes))
        else:
            shown.append(item)
    yield Scene(topic.title, shown, topic.notes)
    yield from later


def _finding(topic: Scene, all_tables: bool) -> tuple[Scene, list[Item]]:
    """The finding's slide, and the tables that it leaves for the end."""
    tables = [item for item in topic.items if isinstance(item, Table) and item.key != "commentary"]
    has_chart = any(isinstance(item, Chart) for item in topic.items)
    if not tables and not has_chart:
        return topic, []
    lengths = accumulate(len(table.rows) + 2 for table in tables)
    kept = 0 if has_chart else max(sum(length <= _MOST_ROWS for length in lengths), 1)
    later = [] if all_tables else tables[kept:]
    shown: list[Item] = []
    spare: list[Item] = []
    has_lead = False
    for item, following in pairwise([*topic.items, None]):
        assert item is not None
        subject = following if introduces_table(item, following) else item
        if not isinstance(subject, Passage):
            (spare if any(subject is each for each in later) else shown).append(item)
        elif subject.is_commentary or subject.role in ("warning", "item", "heading"):
            shown.append(subject)
        elif subject.role == "body" and (all_tables or not has_lead):
            shown.append(subject if all_tables else _lead(subject))
            has_lead = True
    return replace(topic, items=shown), spare


def _lead(passage: Passage) -> Passage:
    ends = [*(found.start() for found in _SENTENCE_END.finditer(passage.text)), len(passage.text)]
    return cut(passage, max([ends[0], *(end for end in ends if end <= _LEAD)]))[0]


def cut(passage: Passage, at: int) -> tuple[Passage, Passage]:
    """The passage before this character, and from it on."""
    before: list[Span] = []
    after: list[Span] = []
    for span in passage.spans:
        before.append(replace(span, text=span.text[:at]))
        after.append(replace(span, text=span.text[at:]))
        at = max(at - len(span.text), 0)
    return replace(passage, spans=tuple(before)), replace(passage, spans=tuple(after))
