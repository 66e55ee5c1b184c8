"""The cases of an approval report, with the hashes of what they were read from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.analysis.approval.results import Fingerprint, Role
from reportgen.cases import Cases
from reportgen.errors import InputError
from reportgen.inputs.described import load_described
from reportgen.inputs.formats.lake import current_files
from reportgen.inputs.paths import location_of
from reportgen.report.approval.record import of_file, of_values
from reportgen.settings import Settings
from reportgen.settings.locations import STANDARD_INPUT, is_url, short_name


@dataclass(frozen=True)
class Loaded:
    cases: Cases
    reference: Cases | None
    # With the choices made while reading filled in.
    settings: Settings

    def without_notes(self, name: str, reference_name: str) -> "Loaded":
        """Notes on reading depend on a file's name and on what was guessed, and so are not printed."""

        def renamed(cases: Cases, name: str) -> Cases:
            return replace(cases, origin=replace(cases.origin, name=name, notes=()))

        earlier = None if self.reference is None else renamed(self.reference, reference_name)
        return Loaded(renamed(self.cases, name), earlier, self.settings)


def load(
    data: object, reference: object, settings: Settings, arrays: Mapping[str, object] | None = None
) -> Loaded:
    """``data`` and ``reference`` are frames, or None for what the settings name."""
    cases, completed = load_described(data, settings, arrays)
    # It is not read, and a notice says so.
    completed = completed.model_copy(update={"decision": settings.decision})
    reference = settings.approving.reference if reference is None else reference
    if reference is None:
        return Loaded(cases, None, completed)
    # The reference holds its own outcomes. In a database, it has the same table or query.
    in_database = isinstance(reference, str) and is_url(reference)
    own: dict[str, object] = dict.fromkeys(
        ("outcomes", "sheet", *(() if in_database else ("table", "query")))
    )
    if settings.outcomes is not None:
        own |= {"id": None, "only_positives": False}
    try:
        earlier, _ = load_described(reference, completed.model_copy(update=own), with_grade=False)
    except InputError as error:
        raise InputError(f"In the reference data: {error}") from None
    return Loaded(cases, earlier, completed)


def files_of(place: str | None) -> list[Path]:
    """Nothing for a frame, a pipe or a database, which cannot be read twice alike."""
    if place is None or place == STANDARD_INPUT or is_url(place):
        return []
    files = current_files(place)[0]
    return files if all(path.is_file() for path in files) else []


def file_fingerprints(
    data: object, reference: object, settings: Settings, has_arrays: bool
) -> dict[Role, list[Fingerprint]]:
    """By role, for each input that is wholly in files."""
    files: dict[Role, list[Path]] = {"data": files_of(location_of(data, settings))}
    if settings.outcomes is not None:
        files["outcomes"] = files_of(settings.outcomes)
    if has_arrays or settings.table or settings.query or not all(files.values()):
        files = {}
    if reference is None:
        files["reference"] = files_of(settings.approving.reference)
    return {role: [of_file(role, path) for path in paths] for role, paths in files.items() if paths}


def model_fingerprint(place: str | None) -> tuple[Fingerprint, ...]:
    """The file's bytes are hashed, and never loaded as a model."""
    if place is None:
        return ()
    if is_url(place) or place == STANDARD_INPUT or (Path(place).exists() and not Path(place).is_file()):
        raise InputError(
            f"'model_file' must be one file on this machine, and {short_name(place)!r} is not. If the "
            "model is a folder, name an archive of it."
        )
    return (of_file("model", Path(place)),)


def fingerprints(of_files: Mapping[Role, list[Fingerprint]], loaded: Loaded) -> tuple[Fingerprint, ...]:
    later = of_files.get("data") or [of_values("data", loaded.cases)]
    if loaded.reference is None:
        return (*later, *of_files.get("outcomes", ()))
    earlier = of_files.get("reference") or [of_values("reference", loaded.reference)]
    if {each.sha256 for each in earlier} & {each.sha256 for each in later}:
        raise InputError(
            "The reference data is also the data to be judged. Give earlier data as 'reference'."
        )
    return (*later, *of_files.get("outcomes", ()), *earlier)
