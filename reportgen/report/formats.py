"""The output formats. A file's suffix picks one.

To add a format, write its module in ``render/writers/``, give the report a ``to_...`` method that imports
the module when called, and add a line to ``FORMATS``. ``save``, ``-o`` and ``--help`` all follow that table.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from reportgen.errors import InputError
from reportgen.settings.section_keys import DocumentKind


@dataclass(frozen=True)
class Format:
    # Takes a report of one of the ``documents``, and returns the file's content.
    content: Callable[[Any], bytes]
    documents: tuple[DocumentKind, ...] = get_args(DocumentKind)


FORMATS = {
    ".eml": Format(lambda report: report.to_eml(), documents=("summary",)),
    ".pdf": Format(lambda report: report.to_pdf()),
    ".html": Format(lambda report: report.to_html().encode()),
    ".pptx": Format(lambda report: report.to_pptx()),
    ".docx": Format(lambda report: report.to_docx()),
    ".md": Format(lambda report: report.to_markdown().encode()),
    ".sql": Format(lambda report: report.to_sql().encode(), documents=("memo", "approval")),
    ".json": Format(lambda report: report.to_json().encode()),
}


def suffixes_for(kind: DocumentKind) -> list[str]:
    return [suffix for suffix, each in FORMATS.items() if kind in each.documents]


def output_help(kind: DocumentKind) -> str:
    """How the help of a command's ``-o`` begins."""
    *others, last = suffixes_for(kind)
    return f"A file to write: {', '.join(others)} or {last}. Repeatable."


def check_suffixes(outputs: Iterable[Path], known: Collection[str]) -> None:
    for path in outputs:
        if path.suffix.lower() not in known:
            raise InputError(f"Cannot write {path}: the suffix picks the format. Use {', '.join(known)}.")
