"""What every finished report can do: show itself, and be saved."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.document.blocks import Document
from reportgen.document.charts import Chart
from reportgen.errors import InputError
from reportgen.render.files import check_outputs, make_folder, write_all
from reportgen.report.formats import FORMATS, check_suffixes, suffixes_for
from reportgen.settings import Settings
from reportgen.settings.section_keys import DocumentKind

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

Place = str | os.PathLike[str]


class BaseReport(ABC):
    """Rendering is imported only when a page is asked for, so JSON does not wait for it."""

    kind: DocumentKind

    def __init__(self, settings: Settings, inputs: Iterable[Path] = ()) -> None:
        self.settings = settings
        # No save may replace these. Resolved now, since the working directory may change.
        self.input_files = tuple(path.absolute() for path in inputs)

    @abstractmethod
    def compose(self) -> Document:
        """The document, arranged as the settings ask."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What the JSON file holds."""

    @cached_property
    def document(self) -> Document:
        return self.compose()

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False, ensure_ascii=False, indent=1) + "\n"

    def to_html(self) -> str:
        from reportgen.render.writers.html import to_html

        return to_html(self.document, self.settings)

    def to_pdf(self) -> bytes:
        from reportgen.render.writers.pdf import to_pdf

        return to_pdf(self.document, self.settings)

    def to_pptx(self) -> bytes:
        """A PowerPoint deck: the decision on slide one, then one finding a slide."""
        from reportgen.render.writers.office.deck import to_pptx

        return to_pptx(self.document, self.settings)

    def to_docx(self) -> bytes:
        """A Word file, whose text, tables and charts can all be edited."""
        from reportgen.render.writers.office.word import to_docx

        return to_docx(self.document, self.settings)

    def to_markdown(self) -> str:
        """GitHub Flavored Markdown, for a pull request, a job summary or a wiki."""
        from reportgen.render.writers.markdown import to_markdown

        return to_markdown(self.document, self.settings)

    def tables(self) -> "dict[str, DataFrame]":
        """The figures as data frames of numbers, by name. ``page_one`` is that page's table as printed."""
        from reportgen.report.frames import page_one_frame, result_frames

        return page_one_frame(self.document) | result_frames(self.to_dict())

    def figures(self) -> "dict[str, Figure]":
        """Each chart as a matplotlib figure, by key. Each panel is an Axes in data coordinates."""
        from reportgen.render.charts.figure import to_figure
        from reportgen.render.theme import theme_for

        blocks = (block for section in self.document.sections for block in section.blocks)
        theme = theme_for(self.settings)
        return {block.key: to_figure(block, theme) for block in blocks if isinstance(block, Chart)}

    def save(self, *paths: Place, charts: Place | None = None, protected: Iterable[Path] = ()) -> None:
        """Write each file in the format of its suffix, and the charts into a folder: all of them or none."""
        if not all(isinstance(path, str | os.PathLike) for path in paths) or not (paths or charts):
            raise InputError(
                "Give save one path or more, as in save('memo.pdf', 'memo.json'). "
                "For the content in memory, use to_pdf(), to_html() or to_json()."
            )
        files = [Path(path) for path in paths]
        protected = (*self.input_files, *protected)
        check_suffixes(files, suffixes_for(self.kind))
        check_outputs(files, protected=protected)
        outputs = {path: FORMATS[path.suffix.lower()].content(self) for path in files}
        if charts is not None:
            from reportgen.render.charts.picture import chart_files

            outputs |= {
                Path(charts, name): data for name, data in chart_files(self.document, self.settings).items()
            }
            make_folder(Path(charts))
        write_all(outputs, protected=protected)

    def __getstate__(self) -> dict[str, Any]:
        """Pages and mail are left out of a pickle, and are set again from the results."""
        kind = type(self)
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(kind, name, None), cached_property)
        }

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and the notebook's stay apart."""
        style = "width:100%;height:56rem;border:0;background:#fff"
        return (
            f'<iframe title="Report" sandbox="allow-scripts" style="{style}" '
            f'srcdoc="{escape(self.to_html())}"></iframe>'
        )
