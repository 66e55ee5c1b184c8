"""``load``, and the stored result that it returns."""

import copy
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from reportgen.analysis.core.policy import Policy
from reportgen.errors import InputError
from reportgen.report.stored import read_result
from reportgen.settings.section_keys import DocumentKind

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class StoredResult:
    """The figures of a memo, an approval report or a summary, as ``load`` reads them from a file.

    Attributes
    ----------
    kind : {"memo", "approval", "summary"}
        Which document it is the result of.
    headline : str
        The finding in a sentence. For a summary, that is the mail's subject.
    policy : Policy or None
        The policy that was recommended, judged or followed.
    path : Path
        The file that it was read from.
    """

    kind: DocumentKind
    headline: str
    policy: Policy | None
    path: Path
    _result: dict[str, Any]

    @property
    def verdict(self) -> str | None:
        """A memo's verdict. None for the other documents."""
        return self._result.get("verdict")

    @property
    def passed(self) -> bool | None:
        """Whether an approval passed every gate. None with no gates, and for the other documents."""
        return self._result.get("passed")

    @property
    def threshold(self) -> float | None:
        return self.policy.threshold if self.policy else None

    def to_dict(self) -> dict[str, Any]:
        """All that the JSON holds."""
        return copy.deepcopy(self._result)

    def tables(self) -> "dict[str, DataFrame]":
        """The figures as pandas data frames of numbers, by name."""
        from reportgen.report.frames import result_frames

        return result_frames(self._result)

    def __repr__(self) -> str:
        return f"<StoredResult: {self.headline}>"


def load(path: str | os.PathLike[str]) -> StoredResult:
    """Open a result that this release or an earlier one saved.

    Parameters
    ----------
    path : path
        The JSON file of a memo, an approval report or a summary, or an approval report's PDF.

    Returns
    -------
    StoredResult
        Its headline, policy and figures. ``reportgen.apply`` takes it in place of a report.

    Raises
    ------
    InputError
        If the file is not a result of reportgen, or is damaged.

    Examples
    --------
    >>> import pathlib, tempfile, reportgen
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> report = reportgen.analyze(cases, label="fraud", score="p", payoff={"fp": -1, "fn": -2})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report.save(pathlib.Path(folder, "memo.json"))
    ...     print(reportgen.load(pathlib.Path(folder, "memo.json")).policy)
    Flag cases that score 0.5 or more on “p”.
    """
    result = read_result(path, get_args(DocumentKind))
    try:
        kind = result["kind"]
        stored = result["policies"].get("recommended") if kind == "memo" else result["policy"]
        headline = result["subject" if kind == "summary" else "headline"]
        policy = None if stored is None else Policy.from_dict(stored)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"{Path(path).name} is damaged. Use the original, or write it again.") from None
    return StoredResult(kind, headline, policy, Path(path).absolute(), result)
