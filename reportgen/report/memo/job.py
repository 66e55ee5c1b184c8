"""One memo, from its source to its files, with the outputs checked before the slow work."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError
from reportgen.render.files import check_outputs, make_folder
from reportgen.report.file_names import file_names, source_names
from reportgen.report.formats import check_suffixes, suffixes_for
from reportgen.report.sources import Source, read_source

if TYPE_CHECKING:
    from reportgen.cases import Cases

NAME = "{name}"


@dataclass(frozen=True)
class MemoResult:
    """A memo's files and its decision, or else why it was not written."""

    name: str
    outputs: tuple[Path, ...] = ()
    headline: str = ""
    notices: tuple[str, ...] = ()
    key_figures: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class MemoJob:
    """``name`` takes the place of ``{name}`` in the paths. Without ``cases``, the source is read."""

    name: str
    source: Source
    cases: "Cases | None"
    patterns: Sequence[Path]
    charts: Path | None

    @property
    def outputs(self) -> tuple[Path, ...]:
        return tuple(map(self._named, self.patterns))

    def prepare(self, protected: Iterable[Path]) -> None:
        """Make the folders of outputs with ``{name}``, and refuse what could not be written."""
        for folder in (self._named(path.parent) for path in self.patterns if NAME in str(path)):
            make_folder(folder)
        check_outputs(self.outputs, protected=protected)
        if self.charts is not None and self._named(self.charts).is_file():
            raise InputError(f"Cannot save charts in {self.charts}: it is a file. Give the name of a folder.")

    def write(self) -> MemoResult:
        from reportgen.inputs.load import load_cases
        from reportgen.report.memo.report import make_report

        cases, settings = self.cases, self.source.settings
        if self.source.frame is not None:
            cases, settings = load_cases(self.source.frame, settings)
        report = make_report(settings, cases)
        charts = self.charts and self._named(self.charts)
        report.save(*self.outputs, charts=charts, protected=self.source.files())
        return MemoResult(self.name, self.outputs, report.headline, report.notices, report.key_figures)

    def _named(self, pattern: Path) -> Path:
        return Path(os.fspath(pattern).replace(NAME, self.name))


def write_memo(
    source: object, outputs: Sequence[Path], charts: Path | None, overrides: Mapping[str, Any]
) -> MemoResult:
    """One memo, in this process. A fault raises ``InputError``."""
    check_suffixes(outputs, suffixes_for("memo"))
    (name,) = file_names(source_names([source]))
    job = MemoJob(name, read_source(source, overrides), None, outputs, charts)
    job.prepare(job.source.files())
    return job.write()
