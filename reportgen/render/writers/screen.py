"""What only the HTML page has: the topics of its contents, and numbers that stay on one line."""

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
_DIGITS = r"\d(?:[\d.,]{0,24}\d)?(?:%|m|bn|tn)?(?!\w)"
# Browsers may break a line between a sign and a currency symbol, and anywhere in a narrow column of words.
_SIGNED = re.compile(rf"[−+][^\w\s&]{_DIGITS}")
_IN_FIGURES = re.compile(rf"\([^()\s]{{1,12}} to [^()\s]{{1,12}}\)|{_SIGNED.pattern}")
_IN_WORDS = re.compile(rf"(?<![\w#&.,])[−+]?[^\w\s&;#(“]?(?=\d[\d.,%]){_DIGITS}")


def topic(section: Section) -> str:
    return _TOPICS.get(section.key) or section.key.replace("_", " ").capitalize()


def contents(document: Document) -> tuple[Section, ...]:
    """The sections to list. None in a short document."""
    later = document.sections[1:]
    return later if len(later) >= _FEWEST_SECTIONS else ()


def with_whole_numbers(body: str) -> str:
    parts, pattern = _MARKUP.split(body), _SIGNED
    for at in range(1, len(parts), 2):
        if parts[at].startswith(("<th", "<td", "</table")):
            pattern = _IN_FIGURES if 'class="number"' in parts[at] else _IN_WORDS
            pattern = _SIGNED if parts[at] == "</table>" else pattern
        parts[at + 1] = pattern.sub(r'<span class="whole">\g<0></span>', parts[at + 1])
    return "".join(parts)
