"""Refusing a workbook that is too large before it is unpacked, since its reader cannot be stopped."""

import struct
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from xml.parsers.expat import ExpatError

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats.sheet_areas import Area, xls_areas, zipped_areas

_FIX = "Delete any stray cell far from the table, or save the sheet as CSV."
_DAMAGE = (zipfile.BadZipFile, zlib.error, ExpatError, struct.error, EOFError, OSError, RuntimeError)


def check_workbook_size(path: Path, name: str) -> None:
    def check_bytes(size: int) -> None:
        limits.check(size, limits.WORKBOOK_BYTES, "unpacked bytes", name, "Save the sheet as CSV.")

    check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    try:
        if is_zip:
            with zipfile.ZipFile(path) as archive:
                check_bytes(sum(member.file_size for member in archive.infolist()))
                _check_areas(list(zipped_areas(archive, _fits)), name)
        else:
            _check_areas(xls_areas(path), name)
    except InputError:
        raise
    except (*_DAMAGE, ValueError, LookupError, OverflowError):
        raise InputError(f"{name} is a damaged or incomplete workbook. Save it again.") from None


def _fits(area: Area) -> bool:
    return area.cells <= min(area.stored_bytes, limits.SHEET_CELLS)


def _check_areas(areas: Iterable[Area], name: str) -> None:
    unstored = 0
    for area in areas:
        limits.check(area.cells, limits.SHEET_CELLS, "cells a sheet", name, _FIX)
        # A value takes ten bytes or more to store, so a real table has far more bytes than cells.
        unstored += max(area.cells - area.stored_bytes, 0)
        limits.check(unstored, limits.EMPTY_CELLS, "empty or repeated cells", name, _FIX)
