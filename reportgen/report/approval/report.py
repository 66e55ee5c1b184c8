"""``approval``, and the report that it returns."""

import datetime
import hashlib
import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from reportgen.analysis.approval.results import Fingerprint, Provenance, assess, settled
from reportgen.analysis.core.policy import Policy
from reportgen.analysis.gates import GateResult
from reportgen.cases import Origin
from reportgen.document.blocks import Document
from reportgen.errors import InputError, ReportWarning
from reportgen.render.arrange import arrange
from reportgen.report.approval.data import (
    Loaded,
    file_fingerprints,
    files_of,
    fingerprints,
    load,
    model_fingerprint,
)
from reportgen.report.approval.record import SETTINGS_FILE, recorded_settings, settings_bytes, versions
from reportgen.report.approval.results_json import approval_json
from reportgen.report.arguments import read_arguments
from reportgen.report.base import BaseReport
from reportgen.report.sources import Source, with_scores_of
from reportgen.report.stored import RESULTS_FILE, read_result, stored_policy
from reportgen.sections.approval.document import compose_approval
from reportgen.sections.approval.findings import findings, sentence
from reportgen.sections.approval.opening import headline
from reportgen.sections.wording import Wording
from reportgen.settings.approval import Finding
from reportgen.settings.keywords import Keywords
from reportgen.settings.locations import STANDARD_INPUT, as_table, short_name
from reportgen.settings.unused import unused_notices

# Keys of [approval] that may also be given on their own.
SHORTCUTS = ("reference", "split_date", "threshold", "policy")
PRINT_FILE = "print.json"


@dataclass(frozen=True)
class Record:
    """What a report states of its making. ``verify`` takes it from the file."""

    settings: Mapping[str, Any]
    inputs: tuple[Fingerprint, ...]
    versions: dict[str, str]
    policy: Policy | None
    # What the gain is against, where an earlier release chose that by another rule.
    against: str | None = None


class ApprovalReport(BaseReport):
    """An approval report, as ``approval`` returns it.

    Attributes
    ----------
    passed : bool or None
        Whether every gate passed. None if no gates were set.
    gates : tuple
        Each gate's ``name``, ``limit``, ``estimate`` and ``status``.
    findings : tuple of str
        The open findings, the most severe first.
    finding_details : tuple
        Each one's ``text``, ``severity``, ``source``, ``owner`` and ``due``.
    policy : Policy or None
        The policy that was judged.

    Examples
    --------
    >>> import reportgen
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> report = reportgen.approval(cases, label="fraud", score="p", threshold=0.5, gates={"min_auc": 0.7})
    >>> report.passed, report.gates[0].name
    (True, 'min_auc')
    """

    kind = "approval"

    def __init__(self, loaded: Loaded, record: Record, inputs: Iterable[Path] = ()) -> None:
        # The evidence is always printed whole.
        super().__init__(
            loaded.settings.for_document("approval").model_copy(update={"one_page": False}), inputs
        )
        self.notices = (*loaded.cases.origin.notes, *unused_notices(loaded.settings, "approval"))
        self._stored = stored = record.settings
        names = (stored["data"], (stored["approval"] or {}).get("reference"))
        loaded = loaded.without_notes(
            *(Origin().name if name in (None, STANDARD_INPUT) else short_name(name) for name in names)
        )
        self.results = settled(
            assess(loaded.cases, self.settings, loaded.reference, record.policy, record.against)
        )
        digest = hashlib.sha256(settings_bytes(stored)).hexdigest()
        self._provenance = Provenance(record.inputs, digest, self.settings.seed, record.versions)

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.settings, self.results.data.base_rate, results=self.results, tenths=True)

    @property
    def headline(self) -> str:
        return headline(self.results, self._wording)

    @property
    def findings(self) -> tuple[str, ...]:
        return tuple(self._sentences.values())

    @cached_property
    def _sentences(self) -> dict[Finding, str]:
        return {each: sentence(each, self._wording) for each in findings(self.results, self._wording)}

    @property
    def finding_details(self) -> tuple[Finding, ...]:
        return tuple(self._sentences)

    @property
    def gates(self) -> tuple[GateResult, ...]:
        return tuple(self.results.gates)

    @property
    def passed(self) -> bool | None:
        """Whether every gate passed. None where there are no gates."""
        return self.results.status == "pass" if self.gates else None

    @property
    def policy(self) -> Policy | None:
        return self.results.judgement.policy if self.results.judgement else None

    def compose(self) -> Document:
        document = compose_approval(self.results, self._wording, self._provenance, self._stored)
        return arrange(document, self.settings)

    def to_sql(self) -> str:
        """The policy as one SQL expression that gives each case's action."""
        from reportgen.report.rule_sql import rule_sql

        return rule_sql(self.policy, self._wording, single_precision=self.results.data.single_precision)

    def to_dict(self) -> dict[str, Any]:
        return approval_json(self.results, self._provenance, self._stored, self.headline, self._sentences)

    def to_pdf(self) -> bytes:
        """PDF/A-3a, with the results and the settings embedded."""
        from reportgen.render.writers.pdf import to_pdf
        from reportgen.report.verify.expected import ExpectedText

        def written(**more: bytes) -> bytes:
            files = {
                RESULTS_FILE: self.to_json().encode(),
                SETTINGS_FILE: settings_bytes(self._stored),
                **more,
            }
            return to_pdf(self.document, self.settings, attachments=files, archival=True)

        content, expected = written(), ExpectedText.of(self.document, self.settings)
        if expected.is_complete:
            return content
        # Some of the text depends on this machine's templates or fonts, so it is read back and recorded.
        from reportgen.report.verify.pages import read_back

        reading = read_back(content, "the report", expected)
        if not reading.faults:
            return written(
                **{PRINT_FILE: json.dumps(reading.own_text(), ensure_ascii=False, indent=1).encode()}
            )
        if expected.templated:
            # The templates are to blame only if the pages can be read without them.
            bare = self.settings.model_copy(update={"templates": None})
            pages = to_pdf(self.document, bare, archival=True)
            if not read_back(pages, "the report", ExpectedText.of(self.document, bare)).faults:
                raise InputError(
                    f"With these templates the report could not be verified. {reading.faults[0]} "
                    "Templates may restyle it and add text between its blocks, but not change or hide any."
                )
        if expected.templated or expected.has_logo:
            message = (
                f"The report is written, but verify cannot read its pages. {reading.faults[0]} "
                "Without a logo and templates it will verify."
            )
            warnings.warn_explicit(message, ReportWarning, "reportgen", 0)
        return content

    def __repr__(self) -> str:
        return f"<ApprovalReport: {self.headline}>"


@dataclass(frozen=True)
class ApprovalJob:
    """Settings that are read and checked, before the slow work."""

    source: Source
    arrays: Mapping[str, object]
    reference: object

    @classmethod
    def read(cls, data: object, given: Mapping[str, Any]) -> "ApprovalJob":
        settings = dict(given)
        own = {key: value for key in SHORTCUTS if (value := settings.pop(key, None)) is not None}
        table = as_table(settings.get("approval") or {})
        reference = None
        if table is not None and (table := {**table, **own}):
            if not isinstance(table.get("reference"), str | os.PathLike | None):
                # A frame has no name, but must still replace a file that the settings name.
                reference, table["reference"] = table["reference"], "reference"
            settings["approval"] = table
        source, arrays = read_arguments(data, settings)
        return cls(source, arrays, reference)

    def files(self) -> list[Path]:
        """What no output may replace. The summary's ``policy`` is left out: it may name this report."""
        settings = self.source.settings
        own = Source(
            settings.model_copy(update={"policy": None}), self.source.settings_file, self.source.frame
        )
        return [*own.files(), *(files_of(settings.approving.reference) if self.reference is None else ())]

    def run(self) -> ApprovalReport:
        source, settings = self.source, self.source.settings
        policy = None
        if settings.approving.policy is not None:
            result = read_result(settings.approving.policy)
            policy, settings = stored_policy(result), with_scores_of(result, settings)
        of_files = file_fingerprints(source.frame, self.reference, settings, bool(self.arrays))
        model = model_fingerprint(settings.approving.model_file)
        dated = settings.model_copy(update={"report_date": settings.dated()})
        loaded = load(source.frame, self.reference, dated, self.arrays)
        record = Record(
            recorded_settings(loaded.settings), (*fingerprints(of_files, loaded), *model), versions(), policy
        )
        return ApprovalReport(loaded, record, self.files())


def approval(
    data: object = None,
    *,
    reference: object = None,
    split_date: datetime.date | str | None = None,
    threshold: float | str | Sequence[float] | None = None,
    **settings: Unpack[Keywords],
) -> ApprovalReport:
    """Write an approval report: the evidence that a validator needs about a model and its policy.

    Parameters
    ----------
    data : data frame, dict of columns or path, optional
        The cases, or the path of a table or of a TOML settings file. Leave it out if every column is
        given as an array.
    reference : data frame or path, optional
        Earlier cases, on which the policy is chosen and against which drift is measured.
    split_date : date or str, optional
        Choose the policy on the cases before this day, and judge it on the rest.
    threshold : float, or a list of them for three or more actions, optional
        Judge this threshold as it is. To judge a stored result's policy, give its path as ``policy``.
    **settings
        Any setting, such as ``label``, ``score``, ``payoff`` or ``capacity``. One that names a column also
        takes an array.

    Returns
    -------
    ApprovalReport
        The report. No file is written until you call its ``save``.

    Raises
    ------
    InputError
        If the data or a setting is wrong. The message says how to fix it.

    Examples
    --------
    >>> import reportgen
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> report = reportgen.approval(cases, label="fraud", score="p", threshold=0.5, gates={"min_auc": 0.7})
    >>> report.headline
    'The policy passes its one gate'
    """
    shortcuts = {"reference": reference, "split_date": split_date, "threshold": threshold}
    return ApprovalJob.read(data, {**settings, **shortcuts}).run()
