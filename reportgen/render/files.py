"""Writing finished outputs: all of them or none, and never over an input."""

import errno
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError


def check_outputs(paths: Iterable[Path], *, protected: Iterable[Path] = ()) -> None:
    """Raise ``InputError`` for a path that ``write_all`` would refuse. Call it before the work."""
    inputs = [Path(path) for path in protected]
    for path in paths:
        try:
            fault = _fault(path, inputs)
        except OSError as error:
            raise _cannot_write(path, error) from None
        if fault:
            raise InputError(f"Cannot write {path}: {fault}")


def _fault(path: Path, inputs: list[Path]) -> str | None:
    folder = _followed(path).parent
    if not folder.is_dir():
        return f"there is no folder {folder}. Create it, or choose another."
    if path.exists():
        if not path.is_file():
            return "it is a folder or a device. Give the name of a file."
        if any(source.exists() and path.samefile(source) for source in inputs):
            return "it is an input of this run. Choose another name."
        if not os.access(path, os.W_OK):
            return "it is read-only. Change its permissions, or choose another name."
    if not os.access(folder, os.W_OK | os.X_OK):
        return f"you have no permission to write in {folder}. Choose another folder."
    return None


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another.") from None


def write_all(outputs: Mapping[Path, bytes], *, protected: Iterable[Path] = ()) -> None:
    """Write every file. If one cannot be written, all are left as they were."""
    check_outputs(outputs, protected=protected)
    drafts = {path: _beside(path) for path in outputs}
    backups = {path: _beside(path) for path in outputs if path.exists()}
    replaced: list[Path] = []
    try:
        for path, content in outputs.items():
            with drafts[path].open("xb") as draft:
                if path in backups:
                    shutil.copymode(path, drafts[path])
                    shutil.copy2(path, backups[path])
                draft.write(content)
                draft.flush()
                os.fsync(draft.fileno())
        for path in outputs:
            drafts[path].replace(_followed(path))
            replaced.append(path)
    except BaseException as error:
        for done in replaced:
            # A backup that cannot be put back stays on disk.
            with suppress(OSError):
                if done in backups:
                    backups.pop(done).replace(_followed(done))
                else:
                    _followed(done).unlink()
        if isinstance(error, OSError):
            raise _cannot_write(path, error) from None
        raise
    finally:
        for spare in (*drafts.values(), *backups.values()):
            with suppress(OSError):
                spare.unlink()


def _followed(path: Path) -> Path:
    """A link stays a link: the file that it points to is replaced."""
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def _beside(path: Path) -> Path:
    return _followed(path).with_name(f".reportgen-{os.urandom(6).hex()}.tmp")


def _cannot_write(path: Path, error: OSError) -> InputError:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    fix = "Free some space" if full else "Close it if another program has it open"
    return InputError(f"Cannot write {path}: {error.strerror or error}. {fix}, or choose another place.")
