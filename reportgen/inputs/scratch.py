"""A private folder for unpacked copies of the input. It is made only if needed, and always removed."""

import errno
from contextlib import ExitStack
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def system_fault(error: OSError, reading: str | None = None) -> str:
    """The message for an OSError. Reading can fill the disk too, since it makes temporary copies."""
    if error.errno in _NO_ROOM or "No usable temporary directory" in str(error):
        return (
            f"There is no room to write: {error.strerror}. Free some space, or set TMPDIR to a folder "
            "with room for temporary files."
        )
    place, reason = error.filename or reading, error.strerror or error
    return f"Cannot {'read' if reading else 'use'} {place}: {reason}." if place else f"{reason}."


class Scratch(ExitStack):
    _folder: Path | None = None
    _files = 0

    def new_path(self, suffix: str = "") -> Path:
        if self._folder is None:
            from tempfile import TemporaryDirectory

            self._folder = Path(self.enter_context(TemporaryDirectory(prefix="reportgen-")))
        self._files += 1
        return self._folder / f"{self._files}{suffix}"
