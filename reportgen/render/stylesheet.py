"""Telling the user which rules of their stylesheets WeasyPrint ignores."""

import logging
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tinycss2

from reportgen.errors import ReportWarning
from reportgen.render.pango import data_only, load_weasyprint
from reportgen.render.templating import originals, replacements

_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")


def warn_of_ignored_rules(page: str, folder: str | None) -> None:
    """Warn of each ignored rule. It is not an error, since the rule may be meant for a browser."""
    sheets = [
        path
        for name, path in replacements(folder).items()
        if path.suffix == ".css" and name not in ("screen.css", "sliders.css", "email/style.css")
    ]
    if not sheets:
        return
    styles = page.partition("<style>")[2].partition("</style>")[0]
    rules = tinycss2.parse_stylesheet(styles, skip_comments=True, skip_whitespace=True)
    for line, text in _ignored(rules, _is_understood):
        if source := _source(styles.split("\n")[line - 1], sheets):
            message = (
                f"{source}: Ignored `{' '.join(text.split())[:200]}`, which the PDF does not understand."
            )
            warnings.warn_explicit(message, ReportWarning, "reportgen", 0)


def _ignored(nodes: list[Any], is_understood: Callable[[str], bool]) -> Iterator[tuple[int, str]]:
    """The line and the text of each smallest part that is not understood."""
    for node in nodes:
        if node.type == "error":
            yield node.source_line, node.message
        elif not is_understood(whole := node.serialize()):
            head, inside = whole.partition("{")[0], []
            filler = "color: red" if node.type == "qualified-rule" else ""
            if getattr(node, "content", None) and is_understood(f"{head}{{{filler}}}"):
                parts = tinycss2.parse_blocks_contents(node.content, skip_comments=True, skip_whitespace=True)
                inside = list(_ignored(parts, lambda css: is_understood(f"{head}{{{css}}}")))  # noqa: B023
            yield from inside or [(node.source_line, head)]


class _Complaints(logging.Handler):
    """Counts this thread's warnings. WeasyPrint promises to log what it ignores, but not in what words."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._thread, self.count = threading.get_ident(), 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += threading.get_ident() == self._thread


def _is_understood(css: str) -> bool:
    logger, complaints = logging.getLogger("weasyprint"), _Complaints()
    logger.addHandler(complaints)
    try:
        load_weasyprint().CSS(string=css, url_fetcher=data_only())
    finally:
        logger.removeHandler(complaints)
    return not complaints.count


def _source(rendered: str, sheets: list[Path]) -> str | None:
    """The file and line that a rendered line came from.

    Jinja has joined the sheets, so it is found by its text.
    """
    ours = originals()["style.css"].read_text("utf-8").split("\n")
    for path in sheets:
        for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
            parts = _JINJA.split(line.strip())
            pattern = ".*".join(map(re.escape, parts))
            if any(parts) and line not in ours and re.fullmatch(pattern, rendered.strip()):
                return f"{path}, line {number}"
    return None
