"""Many memos in one run: one for each source, or for each value of a column."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from reportgen.errors import InputError, ReportWarning
from reportgen.report.batch.workers import run_all
from reportgen.report.file_names import file_names, source_names
from reportgen.report.formats import check_suffixes, suffixes_for
from reportgen.report.memo.job import NAME, MemoJob, MemoResult
from reportgen.report.sources import Source, read_source
from reportgen.settings.keywords import Keywords
from reportgen.settings.locations import STANDARD_INPUT

if TYPE_CHECKING:
    from reportgen.cases import Cases

Place = str | os.PathLike[str]
DEFAULT_PATTERN = f"memo-{NAME}.pdf"


@dataclass(frozen=True)
class _Subject:
    """What one memo is about, or the reason that there can be none."""

    name: str
    source: Source | InputError
    cases: "Cases | None" = None


def write_memos(
    sources: object,
    outputs: Place | Iterable[Place] = DEFAULT_PATTERN,
    *,
    each: str | None = None,
    charts: Place | None = None,
    workers: int | None = None,
    on_result: Callable[[MemoResult], object] | None = None,
    **settings: Unpack[Keywords],
) -> list[MemoResult]:
    """Write a memo for each source, or for each value of a column.

    Parameters
    ----------
    sources : source or list of sources
        Each is a TOML file, a data file, a database URL or a data frame.
    outputs : path or list of paths, default "memo-{name}.pdf"
        The files of each memo. ``{name}`` stands for the memo's name.
    each : str, optional
        Write one memo for each value of this column.
    charts : path, optional
        A folder in which to save each memo's charts.
    workers : int, optional
        How many memos to write at once. By default, one for each core.
    on_result : function, optional
        Called with each result as soon as it is ready.
    **settings
        As for ``analyze``, but with column names and no arrays. They apply to every memo.

    Returns
    -------
    list of MemoResult
        Each memo's ``name``, ``outputs`` and ``headline``. A memo that failed has an ``error``, and does
        not stop the others.

    Examples
    --------
    >>> import reportgen
    >>> from tempfile import TemporaryDirectory
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> cases["region"] = ["north", "south"] * 100
    >>> with TemporaryDirectory() as folder:
    ...     results = reportgen.write_memos(
    ...         cases, folder + "/{name}.json", each="region", label="fraud", score="p", workers=1
    ...     )
    >>> [(result.name, result.error) for result in results]
    [('north', None), ('south', None)]
    """
    listed = list(sources) if isinstance(sources, list | tuple) else [sources]
    patterns = [Path(path) for path in ([outputs] if isinstance(outputs, str | os.PathLike) else outputs)]
    _check_patterns(patterns)
    folder = None if charts is None else Path(charts, "" if NAME in os.fspath(charts) else NAME)
    subjects, protected = _subjects(listed, each, settings)

    results: dict[str, MemoResult] = {}

    def finish(result: MemoResult) -> None:
        results[result.name] = result
        if on_result is not None:
            on_result(result)

    names, jobs = file_names(subject.name for subject in subjects), []
    for name, subject in zip(names, subjects, strict=True):
        try:
            if isinstance(subject.source, InputError):
                raise subject.source
            job = MemoJob(name, subject.source, subject.cases, patterns, folder)
            job.prepare(protected)
            jobs.append(job)
        except InputError as error:
            finish(MemoResult(name, error=str(error)))
    for result in run_all(_attempt, jobs, _crashed, workers):
        finish(result)
    return [results[name] for name in names]


def _subjects(
    sources: list[object], each: str | None, overrides: Mapping[str, Any]
) -> tuple[list[_Subject], list[Path]]:
    """The memos to write, and the inputs of them all."""
    subjects, protected, alone = [], [], len(sources) == 1
    for name, given in zip(source_names(sources), sources, strict=True):
        try:
            source = read_source(given, overrides)
            protected += source.files()
            if source.settings.data == STANDARD_INPUT and not alone:
                raise InputError("Standard input cannot be one of several sources. Save it to a file.")
            if each is None:
                subjects.append(_Subject(name, source))
                continue
            from reportgen.report.batch.parts import load_parts

            for part in load_parts(source.frame, source.settings, each):
                part_name = part.value if alone else f"{name} {part.value}"
                if isinstance(part.cases, InputError):
                    subjects.append(_Subject(part_name, part.cases))
                else:
                    subjects.append(_Subject(part_name, Source(part.settings), part.cases))
        except InputError as error:
            if alone:
                raise
            subjects.append(_Subject(name, error))
    return subjects, protected


def _check_patterns(patterns: Sequence[Path]) -> None:
    check_suffixes(patterns, suffixes_for("memo"))
    for path in patterns:
        if NAME not in str(path):
            raise InputError(
                f"Every memo would be written to {path}. Put {NAME} where each one's name goes: "
                f"{path.with_stem(f'{path.stem}-{NAME}')}"
            )


def _attempt(job: MemoJob) -> MemoResult:
    try:
        # A worker's warnings would reach the terminal raw, so they travel with the result.
        with warnings.catch_warnings(record=True, action="always", category=ReportWarning) as caught:
            result = job.write()
        said = {getattr(each.message, "topic", str(each.message)): str(each.message) for each in caught[::-1]}
        return replace(result, notices=(*result.notices, *reversed(said.values())))
    except InputError as error:
        return MemoResult(job.name, error=str(error))
    except Exception as error:
        return MemoResult(job.name, error=f"reportgen failed unexpectedly: {type(error).__name__}: {error}")


def _crashed(job: MemoJob) -> MemoResult:
    return MemoResult(job.name, error="Its process was killed, most likely for lack of memory.")
