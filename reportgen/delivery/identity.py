"""Which records, and which names in them, belong to a report whose settings file may have moved."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

_SUFFIX = ".sent.sqlite"


def record_beside(settings_file: Path) -> Path:
    """Where the record is unless ``email.record`` is set: report.toml has report.sent.sqlite."""
    return settings_file.resolve().with_suffix(_SUFFIX)


@dataclass(frozen=True)
class Identity:
    """A report's title, and the absolute path of its settings file with no link followed."""

    title: str | None
    file: Path | None = None

    def name_in(self, record: Path) -> str:
        """The path is relative to the record, so that their folder can move."""
        place = None
        if self.file:
            # relpath would cancel a ".." against a link before it, and so name another file.
            real = (
                record == record_beside(self.file)
                or Path(os.path.normpath(self.file)).resolve() != self.file.resolve()
            )
            file = self.file.resolve() if real else self.file
            try:
                place = Path(os.path.relpath(file, record.parent)).as_posix()
            except ValueError:
                # On Windows there is no relative path to another drive.
                place = file.as_posix()
        name = ": ".join(filter(None, (place, self.title))) or "summary"
        return name.encode(errors="backslashreplace").decode()

    def goes_by(self, name: str, record: Path) -> bool:
        """Whether a name in a record is this report's, from here or from where its file was before."""
        if name == self.name_in(record):
            return True
        ending = f": {self.title}" if self.title else ""
        if self.file is None or not name.endswith(ending):
            return False
        then = Path(os.path.realpath(record.parent / name.removesuffix(ending)))
        now = self.file.resolve()
        try:
            then.stat()
        except FileNotFoundError:
            return then.name in (self.file.name, now.name)
        except OSError:
            return False
        return then == now or then in self._in_other_releases(now)

    def records(self, record: Path) -> list[Path]:
        """``record``, and those that hold its rows when a link moves on. They are locked in order."""
        record = Path(os.path.realpath(record))
        found = {record, *(each for each in self._in_other_releases(record) if os.access(each, os.W_OK))}
        if self.file and record == record_beside(self.file) and os.access(self.file.parent, os.W_OK):
            found.add(self.file.with_suffix(_SUFFIX))
        return sorted({Path(os.path.realpath(each)) for each in found})

    def _in_other_releases(self, path: Path) -> list[Path]:
        return [
            other / path.relative_to(release)
            for release, others in self._releases.items()
            if path.is_relative_to(release)
            for other in others
        ]

    @cached_property
    def _releases(self) -> dict[Path, list[Path]]:
        """Each release that the file is in, with the releases beside it that are not in use.

        A release is a numbered folder that a link stands for, as ``current`` does for ``releases/7``.
        """
        if self.file is None:
            return {}
        found = {}
        for folder in filter(_is_numbered, self.file.resolve().parents):
            beside = _entries(folder.parent)
            nearby = {*self.file.parents, *beside, *_entries(folder.parent.parent)}
            targets = {link: Path(os.path.realpath(link)) for link in filter(os.path.islink, nearby)}
            # A working directory is known only by its real path, so the customary link counts as well.
            links = [link for link in targets if link in self.file.parents or link.name == "current"]
            if any(targets[link] == folder and link.name != folder.name for link in links):
                in_use = {*targets, *targets.values()}
                found[folder] = [each for each in beside if _is_numbered(each) and each not in in_use]
        return found


def _is_numbered(folder: Path) -> bool:
    return any(sign.isdigit() for sign in folder.name)


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.iterdir())
    return []
