"""The topics of the HTML page's contents, and numbers that stay on one line."""

import re

from reportgen.document.blocks import Document, Section

# A section's heading states its finding. Its topic is what a reader would search for.
_TOPICS = {
    "what_if": "What if",
    "payoff": "Threshold and calibration",
    "trades": "Trade-offs",
    "models": "Model comparison",
    "baseline": "Today’s process",
    "classes": "Errors by class",
    "about": "Purpose and use",
    "out_of_time": "Out-of-time test and drift",
    "discrimination": "Discrimination (AUC)",
    "distributions": "Score distributions",
    "deciles": "Deciles and lift",
    "adverse_impact": "Fairness and adverse impact",
    "scores": "Score drift",
}
# With fewer sections after page one, scrolling is as quick as a list of them.
_FEWEST_SECTIONS = 4
# Markup, and elements that hold no running text.
_MARKUP = re.compile(
    r"(?s)(<(?:svg|script|style|textarea|select)\b.*?</(?:svg|script|style|textarea|select)>|<[^>]*>)"
)
# A line may break between a sign and a currency symbol. In a table on screen, an interval stays whole too.
_SIGNED = re.compile(r"[−+][^\w\s&]\d[\d.,]*(?<![.,])\w{0,2}")
_IN_FIGURES = re.compile(rf"\([^()\s]{{1,12}} to [^()\s]{{1,12}}\)|{_SIGNED.pattern}")


def topic(section: Section) -> str:
    return _TOPICS.get(section.key) or section.key.replace("_", " ").capitalize()


def contents(document: Document) -> tuple[Section, ...]:
    """The sections to list. None in a short document."""
    later = document.sections[1:]
    return later if len(later) >= _FEWEST_SECTIONS else ()


def with_whole_numbers(body: str, *, on_screen: bool) -> str:
    parts = _MARKUP.split(body)
    for at in range(1, len(parts), 2):
        pattern = _IN_FIGURES if on_screen and parts[at].startswith('<td class="number"') else _SIGNED
        parts[at + 1] = pattern.sub(r'<span class="whole">\g<0></span>', parts[at + 1])
    return "".join(parts)
