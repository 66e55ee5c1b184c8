"""Commentary in Markdown becomes HTML. Raw HTML stays text, and an image leaves only its description."""

import math
from textwrap import dedent
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

from reportgen.render.fonts.typeface import typeface_for
from reportgen.render.theme import TEXT_WIDTH

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# In ems of the body type: the usual and the smallest size of a table, and the room that it has.
_TABLE_SIZE, _SMALLEST_TABLE, _ROOM = 0.93, 0.5, TEXT_WIDTH / 10 - 1.2
# A longer word, such as a web address, breaks and shrinks no table.
_LONGEST_WORD = 12


def markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default")
    parser.add_render_rule("image", lambda _, tokens, at, *rest: str(escape(tokens[at].content)))
    # A link to a file would carry a local path into the document.
    parser.validateLink = lambda url: url.lower().startswith(("https://", "http://", "mailto:"))  # type: ignore[method-assign]
    return parser


def markdown_tokens(parser: "MarkdownIt", text: str) -> list[Any]:
    # Text inside a TOML table or a Python call is often indented, which Markdown would take for code.
    return parser.parse(dedent(text))


def markdown_to_html(text: str) -> Markup:
    parser = markdown_parser()
    tokens = markdown_tokens(parser, text)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    top = min((token.tag for token in headings), default="")
    for token in headings:
        token.tag = "h3" if token.tag == top else "h4"
    for at, token in enumerate(tokens):
        if token.type == "ordered_list_open":
            _number(token, _inside(tokens, at))
        elif token.type == "table_open":
            _fit(token, _inside(tokens, at))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _inside(tokens: list[Any], at: int) -> list[Any]:
    end = next(each for each in range(at + 1, len(tokens)) if tokens[each].level == tokens[at].level)
    return tokens[at + 1 : end]


def _number(opening: Any, inside: list[Any]) -> None:
    """WeasyPrint does not read ``start``, and long numbers need room in the margin."""
    first = int(opening.attrGet("start") if "start" in opening.attrs else 1)
    items = sum(each.type == "list_item_open" and each.level == opening.level + 1 for each in inside)
    digits = len(str(first + items - 1))
    if first != 1 or digits > 1:
        opening.attrSet(
            "style", f"counter-reset: list-item {first - 1}; padding-left: {0.6 + 0.6 * digits:g}em"
        )


def _fit(opening: Any, inside: list[Any]) -> None:
    """A table too wide for the page gets smaller type, and then words that break anywhere."""
    face, columns = typeface_for(None, "en_US"), sum(each.type == "th_open" for each in inside)
    cells = [each for each in inside if each.type == "inline"]
    texts = [
        "".join(part.content or " " * part.type.endswith("break") for part in each.children) for each in cells
    ]
    widths = [max((face.width(word, 1, bold=True) for word in text.split()), default=0) for text in texts]
    # A third more, for a brand font that is wider.
    needed = sum(1.3 * min(max(widths[at::columns]), _LONGEST_WORD) + 1.1 for at in range(columns))
    has_long_word = max(widths) > _LONGEST_WORD
    if has_long_word or needed * _TABLE_SIZE > _ROOM:
        size = min(max(math.floor(100 * _ROOM / needed) / 100, _SMALLEST_TABLE), _TABLE_SIZE)
        opening.attrSet("class", "wide broken" if has_long_word or needed * size > _ROOM else "wide")
        opening.attrSet("style", f"--size: {size:g}em")
