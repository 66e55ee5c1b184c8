"""Which files a run reads."""

import glob
import os
from pathlib import Path

from reportgen.errors import InputError, suggestion
from reportgen.settings import Settings
from reportgen.settings.locations import STANDARD_INPUT, is_url


def location_of(data: object, settings: Settings) -> str | None:
    """The path, glob or URL of the data. A frame has none."""
    given = settings.data if data is None else data
    return os.fspath(given) if isinstance(given, str | os.PathLike) else None


def input_files(data: object, settings: Settings) -> list[Path]:
    """The files that a run reads, with globs expanded: the data first, then the outcomes."""
    places = (location_of(data, settings), settings.outcomes)
    on_disk = [place for place in places if place not in (None, STANDARD_INPUT) and not is_url(str(place))]
    return list(dict.fromkeys(path for place in on_disk for path in expand(str(place))))


def expand(location: str) -> list[Path]:
    """The file of this name, a Parquet folder's files, or else those that it matches as a glob."""
    path = Path(os.path.expanduser(location))  # noqa: PTH111 (pathlib's raises for Excel's "~$" files)
    if os.path.isdir(path):  # noqa: PTH112 (pathlib's raises for a name that is too long)
        return _parquet_files(path, location)
    if os.path.exists(path):  # noqa: PTH110
        return [path]
    # Folders that exist are taken as they are, even with brackets in their names.
    folder = next((parent for parent in path.parents if os.path.isdir(parent)), Path())  # noqa: PTH112
    pattern = str(path.relative_to(folder))
    if not any(sign in pattern for sign in "*?[") or "\0" in pattern:
        raise InputError(f"There is no file {location!r}.{_nearest(path)}")
    found = [folder / name for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True))]  # noqa: PTH207
    # Excel keeps a lock file beside each open workbook.
    if files := [each for each in found if each.is_file() and not each.name.startswith("~$")]:
        return files
    raise InputError(f"No file matches {location!r}.")


def _parquet_files(folder: Path, location: str) -> list[Path]:
    files = []
    for inside, folders, names in os.walk(folder):
        folders[:] = filter(_is_data, folders)
        files += [Path(inside, name) for name in filter(_is_data, names)]
        if any(file.suffix != ".parquet" for file in files[-len(names) :]):
            files.clear()
            break
    if not files:
        raise InputError(
            f"{location!r} is a folder, and not one of Parquet files alone. Name a file, or a pattern "
            f"such as '{folder / '*.csv'}'."
        )
    return sorted(files)


def _is_data(name: str) -> bool:
    """Spark and Hive start the names of their own records with one of these."""
    return not name.startswith((".", "_")) or "=" in name


def _nearest(path: Path) -> str:
    try:
        hint = suggestion(path.name, (each.name for each in path.parent.iterdir()))
    except (OSError, ValueError):
        return ""
    return f" {hint}" if hint.endswith("?") else ""
