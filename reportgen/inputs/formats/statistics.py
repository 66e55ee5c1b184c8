"""The files of Stata, SPSS, SAS and Weka."""

from pathlib import Path

import numpy as np

from reportgen.errors import InputError, need
from reportgen.inputs import limits
from reportgen.inputs.formats.frames import Frame

# Each format's function in pyreadstat, and whether its files hold labels for their codes.
_READERS = {
    "Stata": ("read_dta", True),
    "SPSS": ("read_sav", True),
    "SAS": ("read_sas7bdat", False),
    "SAS transport": ("read_xport", False),
}


def open_statistics(kind: str, path: Path, name: str) -> Frame:
    need(f"Reading {name}, a {kind} file,", "stats", "pyreadstat")
    import pyreadstat

    function, has_labels = _READERS[kind]
    read = getattr(pyreadstat, function)
    # With labels, a code such as 999 for "refused" cannot pass for an amount.
    options = {"apply_value_formats": True, "formats_as_category": False} if has_labels else {}
    try:
        _, described = read(path, metadataonly=True)
        rows = described.number_rows or 0
        limits.check_rows(rows, name)
        limits.check_unpacked(8 * rows * described.number_columns, name)
        frame, _ = read(path, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{name} cannot be read as a {kind} file: {error}. Export it as CSV.") from None
    return Frame(name, list(frame.columns), lambda at: frame.iloc[:, at])


def open_arff(path: Path, name: str) -> Frame:
    from scipy.io import arff

    try:
        with path.open(encoding="utf-8") as file:
            rows, described = arff.loadarff(file)
    except (arff.ArffError, NotImplementedError, ValueError, IndexError, StopIteration):
        raise InputError(
            f"{name} is an ARFF file that cannot be read here: it may be sparse, or hold free text or "
            "accents. Save it as CSV, which Weka's ARFF viewer can do."
        ) from None
    columns = [rows[each] for each in described.names()]
    columns = [np.char.decode(each) if each.dtype.kind == "S" else each for each in columns]
    return Frame(name, described.names(), columns.__getitem__)
