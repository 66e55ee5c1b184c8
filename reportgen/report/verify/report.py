"""``verify``: recompute an approval report from its embedded settings, and compare."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reportgen.analysis.approval.results import Fingerprint, Provenance, Role
from reportgen.errors import InputError
from reportgen.report.approval.data import Loaded, files_of, load, model_fingerprint
from reportgen.report.approval.record import (
    RECORDED,
    SETTINGS_FILE,
    as_first_read,
    of_file,
    of_values,
    settings_bytes,
    versions,
)
from reportgen.report.approval.report import PRINT_FILE, ApprovalReport, Record
from reportgen.report.stored import is_pdf, read_file, read_result, stored_policy
from reportgen.report.stored_pdf import attachments
from reportgen.report.verify.differences import Difference, differences
from reportgen.report.verify.expected import ExpectedText
from reportgen.report.verify.figures_only import PAGES_UNCHECKED, gate_lines, overturned_gates
from reportgen.report.verify.pages import read_back
from reportgen.report.verify.releases import Comparison, rebuilt_as_stored
from reportgen.report.verify.reprint import faults_beside_reprint
from reportgen.report.verify.signatures import Signature, check_signatures
from reportgen.sections.approval.about import PROVES
from reportgen.settings import Settings
from reportgen.settings.engines import EngineSettings

_MOST_FIGURES = 8
_SAVED_AGAIN = "The figures are the same, so the data may only have been saved again. No page was checked."


@dataclass(frozen=True)
class Verification:
    """What ``verify`` found. It is true if nothing differs, and prints as the command's output.

    Attributes
    ----------
    differences : tuple of str
        Each way in which the report differs from what the data gives.
    notes : tuple of str
        What was not checked, and what may explain a difference.
    signatures : tuple of Signature
        The PDF's digital signatures, in the order in which they were made.

    Examples
    --------
    >>> bool(Verification(differences=("The data has changed.",), notes=()))
    False
    """

    differences: tuple[str, ...]
    # What was not checked, and what may explain a difference.
    notes: tuple[str, ...]
    headline: str = ""
    settings_sha256: str = ""
    # Whether all that this release can repeat of the data and the figures matches, whatever the pages say.
    reproduced: bool = False
    # For a report of an earlier release: each method that has changed since, with the figures that it moves.
    made_differently: tuple[str, ...] = ()
    # Whether the only obstacle is that another release made the report.
    unchecked: bool = False
    signatures: tuple[Signature, ...] = ()
    # With ``figures_only``, once the figures are reproduced: a line for each gate.
    gates: tuple[str, ...] | None = None

    @property
    def ok(self) -> bool:
        return not self.differences

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        if self.ok and self.gates is not None:
            lines = ["Reproduced: the report's figures and gates follow from this data."]
        elif self.ok:
            lines = ["Verified: the report follows from this data."]
        else:
            verdict = "Reproduced, but not wholly checked:" if self.unchecked else "Not verified:"
            lines = [verdict, *(f"- {each}" for each in self.differences)]
        if self.ok:
            lines += [f"Its finding: {self.headline}.", f"SHA-256 of its settings: {self.settings_sha256}"]
        lists = {
            "Gates:": self.gates,
            "Now made differently, and so not checked:": self.made_differently,
            "Signatures:": self.signatures,
        }
        for title, items in lists.items():
            lines += [title, *(f"- {each}" for each in items)] if items else []
        lines += [*self.notes, *[PROVES] * (self.ok and self.gates is None)]
        # The lines quote an untrusted file, so control characters must not reach the terminal.
        return "\n".join("".join(each if each.isprintable() else " " for each in line) for line in lines)


def verify(
    report: str | os.PathLike[str],
    data: object,
    *,
    reference: object = None,
    outcomes: object = None,
    model: str | os.PathLike[str] | None = None,
    figures_only: bool = False,
    trust: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    **reading: Any,
) -> Verification:
    """Recompute an approval report from its data, and compare its figures and its printed text.

    Parameters
    ----------
    report : path
        The approval report's PDF or JSON file.
    data : data frame or path
        The cases that the report was made from. Paths stored in the report are never opened.
    reference, outcomes : data frame or path, optional
        The earlier cases and the table of outcomes, if the report used them.
    model : path, optional
        The model's file, to compare with the hash that the report records. It is never loaded.
    figures_only : bool, default False
        Check the data, the figures and the gates, but not the printed pages. A report of an earlier release
        can then pass.
    trust : path or list of paths, optional
        Files of root certificates. Each signature's certificate must then lead to one of them.
    **reading
        ``table``, ``query`` and ``engine``, for data in a database.

    Returns
    -------
    Verification
        True if nothing differs. Print it for the details.

    Examples
    --------
    >>> import reportgen
    >>> from tempfile import TemporaryDirectory
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> report = reportgen.approval(cases, label="fraud", score="p", threshold=0.5, gates={"min_auc": 0.7})
    >>> with TemporaryDirectory() as folder:
    ...     report.save(folder + "/approval.json")
    ...     reportgen.verify(folder + "/approval.json", cases).ok
    True
    """
    content, name, stored = read_file(report), Path(report).name, read_result(report)
    roots = [trust] if isinstance(trust, str | os.PathLike) else list(trust)
    if roots and not is_pdf(content):
        raise InputError(f"{name} is not a PDF, so it has no signatures. Leave out --trust.")
    given: dict[Role, object] = {"data": data, "reference": reference, "outcomes": outcomes}
    found = _recompute(content, name, stored, given, reading, figures_only)
    found = _with_model_checked(found, _record(stored, name), model)
    if not is_pdf(content):
        return found
    signing = check_signatures(content, name, roots)
    return replace(
        found,
        differences=(*signing.faults, *found.differences),
        notes=(*signing.notes, *found.notes),
        unchecked=found.unchecked and not signing.faults,
        signatures=signing.signatures,
    )


def _recompute(
    content: bytes,
    name: str,
    stored: Mapping[str, Any],
    given: Mapping[Role, object],
    reading: Mapping[str, Any],
    figures_only: bool,
) -> Verification:
    record = _record(stored, name)
    settings = as_first_read(_settings(record, given, reading), stored)
    faults, now = list(_changed_files(record, given)), versions()
    is_other_release = record.versions["reportgen"] != now["reportgen"]
    try:
        loaded = load(_frame(given["data"]), _frame(given["reference"]), settings)
        rebuilt, changed = (
            rebuilt_as_stored(stored, loaded, record)
            if is_other_release
            else (ApprovalReport(loaded, record), [])
        )
    except InputError as error:
        if not faults:
            raise
        return Verification((*faults, f"The figures cannot be recomputed: {error}"), ())
    faults += _changed_values(record, loaded)
    found = rebuilt.to_dict()
    compared = (
        Comparison.of(stored, found, loaded)
        if is_other_release
        else Comparison(list(differences(stored, found)), {}, [])
    )
    notes = [_SAVED_AGAIN] if faults and not compared.faults else []
    faults += _listed(compared.faults, _MOST_FIGURES, "from the data")
    reproduced = not faults
    if reproduced:
        changed += (
            f"{what}: {' '.join(_listed(each, 2, 'now'))}" for what, each in compared.explained.items()
        )
    if reproduced and compared.added:
        added = dict.fromkeys(each.rpartition(".")[2] for each in compared.added)
        notes.append(f"This release also writes figures that the report lacks: {', '.join(added)}.")
    digest = found["provenance"]["settings_sha256"]
    if figures_only and reproduced:
        notes[:0] = [PAGES_UNCHECKED] * is_pdf(content)
        overturned, gates = tuple(overturned_gates(stored, found)), tuple(gate_lines(stored, found))
        return Verification(
            overturned, tuple(notes), rebuilt.headline, digest, True, tuple(changed), gates=gates
        )
    if not is_pdf(content):
        notes.append("This is a JSON file, so no printed page was checked.")
    elif reproduced and not changed:
        faults, remarks = _check_pdf(content, name, rebuilt, record)
        notes += remarks
    if is_other_release and reproduced and (faults or changed):
        notes += (f"The first place where this release prints otherwise: {each}" for each in faults[:1])
        unchecked = _unchecked(record.versions["reportgen"], now["reportgen"], bool(changed), is_pdf(content))
        return Verification((unchecked,), tuple(notes), rebuilt.headline, digest, True, tuple(changed), True)
    other = [f"{package} {was}" for package, was in record.versions.items() if now.get(package) != was]
    if faults and other:
        notes.append(f"The report was made with other versions, which may explain this: {', '.join(other)}.")
    return Verification(tuple(faults), tuple(notes), rebuilt.headline, digest, reproduced)


def _listed(figures: list[Difference], most: int, source: str) -> list[str]:
    """Describe the differences, with those in a gate's result first."""
    ranked = sorted(figures, key=lambda each: not each.place.endswith(".status"))
    rest = len(figures) - most
    return [each.said(source) for each in ranked[:most]] + [f"{rest:,} more figures differ."] * (rest > 0)


def _unchecked(made_with: str, now: str, has_changes: bool, has_pages: bool) -> str:
    """The result for a report that cannot be fully recomputed.

    It does not pass, since any file can claim to be from an earlier release.
    """
    parts = ["what is listed below"] * has_changes + ["the printed pages"] * has_pages
    return (
        f"The data and the figures were reproduced, as far as reportgen {now} makes them in the same way, "
        f"and none of them differs. The report says that reportgen {made_with} made it, and "
        f"{' and '.join(parts)} can be checked only with that version."
        + " Until then, do not rely on what is printed." * has_pages
        + " To accept the figures and the gates alone, use --figures-only."
    )


def _frame(given: object) -> object:
    return None if isinstance(given, str | os.PathLike) else given


def _record(stored: Mapping[str, Any], name: str) -> Record:
    if stored["kind"] != "approval":
        raise InputError(f"{name} is a memo. Only an approval report records what is needed to verify it.")
    try:
        made = TypeAdapter(Provenance).validate_python(stored["provenance"])
        settings = stored["settings"]
        policy = stored_policy(stored) if (settings["approval"] or {}).get("policy") else None
        names = (settings["data"], (settings["approval"] or {}).get("reference"))
        whole = "reportgen" in made.versions and settings["report_date"]
        if (
            whole
            and all(isinstance(each, str | None) for each in names)
            and "data" in {e.role for e in made.inputs}
        ):
            return Record(settings, made.inputs, made.versions, policy)
    except (ValidationError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(f"The record in {name} is damaged, so it cannot be verified. Use the original file.")


def _settings(record: Record, given: Mapping[Role, object], reading: Mapping[str, Any]) -> Settings:
    """The embedded settings, in which each file to be read is the user's own.

    The logo and the templates keep their names, but are never opened: pages are read, and not set again.
    """
    for key in reading:
        if key not in EngineSettings.model_fields:
            raise InputError(f"verify takes no setting {key!r}: the settings come from the report.")
    kept = {key: value for key, value in record.settings.items() if key in RECORDED}
    table = dict(kept["approval"] or {})
    for role, named in (
        ("data", True),
        ("reference", table.get("reference")),
        ("outcomes", kept.get("outcomes")),
    ):
        if named is not None and given[role] is None:  # type: ignore[index]
            raise InputError(f"The report was made with {role}, so give it too: --{role} FILE.")
        if named is None and given[role] is not None:  # type: ignore[index]
            raise InputError(f"The report was made with no file of {role}. Leave out --{role}.")
    places = {
        role: os.fspath(each) if isinstance(each, str | os.PathLike) else None for role, each in given.items()
    }
    if given["outcomes"] is not None and places["outcomes"] is None:
        raise InputError("Give 'outcomes' as the path of a file.")
    table["reference"] = places["reference"]
    try:
        return Settings.read(
            {**kept, **reading, "data": places["data"], "outcomes": places["outcomes"], "approval": table}
        )
    except InputError as error:
        raise InputError(f"The report's settings cannot be used. {error}") from None


def _changed_files(record: Record, given: Mapping[Role, object]) -> Iterator[str]:
    """Describe the inputs that have changed.

    They are compared by content, so they may be moved or renamed.
    """
    for role, source in given.items():
        recorded = [each for each in record.inputs if each.role == role and each.of == "file"]
        if not recorded:
            continue
        files = files_of(os.fspath(source)) if isinstance(source, str | os.PathLike) else []
        if not files:
            raise InputError(
                f"The report holds the hash of the file {recorded[0].name!r}. Give {role} as its path."
            )
        yield from _unlike(role, recorded, [of_file(role, path) for path in files])


def _with_model_checked(
    found: Verification, record: Record, model: str | os.PathLike[str] | None
) -> Verification:
    recorded = [each for each in record.inputs if each.role == "model"]
    if model is None:
        unchecked = ["The model's hash was not compared with any file. To check it, add --model FILE."]
        return replace(found, notes=(*found.notes, *unchecked * bool(recorded)))
    if not recorded:
        raise InputError("The report records no model file. Leave out --model.")
    faults = tuple(_unlike("model", recorded, list(model_fingerprint(os.fspath(model)))))
    if not faults:
        return found
    return replace(found, differences=(*faults, *found.differences), reproduced=False, unchecked=False)


def _changed_values(record: Record, loaded: Loaded) -> Iterator[str]:
    for role, cases in (("data", loaded.cases), ("reference", loaded.reference)):
        recorded = [each for each in record.inputs if each.role == role]
        if cases is not None and not any(each.of == "file" for each in recorded):
            yield from _unlike(role, recorded, [of_values(role, cases)])  # type: ignore[arg-type]


def _unlike(role: str, recorded: list[Fingerprint], found: list[Fingerprint]) -> Iterator[str]:
    was, now = (", ".join(sorted(each.sha256 for each in side)) for side in (recorded, found))
    if was != now:
        yield f"The {role} given is not the report's: its SHA-256 is {now[:200]}, and not {was[:200]}."


def _check_pdf(
    content: bytes, name: str, rebuilt: ApprovalReport, record: Record
) -> tuple[list[str], list[str]]:
    """What differs, and notes on what could not be recomputed."""
    files, faults = attachments(content, name), list[str]()
    if files.get(SETTINGS_FILE) != [settings_bytes(record.settings)]:
        faults.append(f"The embedded {SETTINGS_FILE} is not the one that the results were made with.")
    misprints, notes = _proofread(content, name, ExpectedText.of(rebuilt.document, rebuilt.settings), files)
    if (
        misprints
        and (added := faults_beside_reprint(content, name, rebuilt.document, rebuilt.settings)) is not None
    ):
        misprints, notes = added, []
    return misprints + faults, notes


def _proofread(
    content: bytes, name: str, expected: ExpectedText, files: Mapping[str, list[bytes]]
) -> tuple[list[str], list[str]]:
    reading = read_back(content, name, expected)
    faults, notes = list(reading.faults), list[str]()
    if expected.is_complete or reading.faults:
        return faults, notes
    try:
        (recorded,) = map(json.loads, files.get(PRINT_FILE, ()))
    except (ValueError, RecursionError):
        recorded = None
    for fault in islice(differences(recorded, reading.own_text(), "print"), _MOST_FIGURES):
        faults.append("The pages were changed: " + fault.said("on the pages"))
    usual = rf"{re.escape(' '.join(expected.footer.split()))} Page \d+ of {reading.pages}\b"
    if added := " | ".join(
        dict.fromkeys(filter(None, (re.sub(usual, "", each).strip() for each in reading.added)))
    ):
        notes.append(f"Templates or a logo print this text, which is not recomputed: {added}")
    if expected.templated:
        notes.append(
            "The report has its own templates, so drawings and the shapes of letters were not checked."
        )
    if not expected.bundled_font:
        notes.append(
            "The report uses other fonts, so the shapes of letters were not checked, and text in charts "
            "and in joined scripts was compared only with the file's own record."
        )
    return faults, notes
