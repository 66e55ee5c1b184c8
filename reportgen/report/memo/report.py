"""``analyze``, and the memo that it returns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from reportgen.analysis.core.policy import Policy
from reportgen.analysis.memo.analysis import MemoAnalysis
from reportgen.analysis.memo.curves import OwnMetric
from reportgen.analysis.tuning.verdict import Verdict
from reportgen.cases import Cases
from reportgen.document.blocks import Document, plain_text
from reportgen.errors import InputError
from reportgen.render.arrange import arrange
from reportgen.report.arguments import read_arguments
from reportgen.report.base import BaseReport
from reportgen.report.exact import analyse_memo
from reportgen.report.memo.results_json import memo_json
from reportgen.sections.changes import left_out
from reportgen.sections.data import notices
from reportgen.sections.memo.document import compose_memo
from reportgen.sections.memo.headline import headline
from reportgen.sections.memo.options_table import key_figures
from reportgen.sections.memo.over_time import time_warnings
from reportgen.sections.wording import Wording
from reportgen.settings import Settings
from reportgen.settings.keywords import Keywords
from reportgen.settings.unused import unused_notices

if TYPE_CHECKING:
    from reportgen.analysis.memo.what_if import WhatIf
    from reportgen.report.sklearn.responses import Response


class Report(BaseReport):
    """A decision memo, as ``analyze`` and ``from_estimator`` return it.

    Attributes
    ----------
    headline : str
        The decision in a sentence.
    verdict : {"change", "keep", "skip_model", "inconclusive"} or None
        The advice in a word.
    policy : Policy or None
        The recommended policy, which ``reportgen.apply`` runs on new cases.

    Examples
    --------
    >>> import reportgen
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> report = reportgen.analyze(cases, label="fraud", score="p", payoff={"fp": -1, "fn": -2})
    >>> report.verdict, report.threshold
    ('keep', 0.5)
    """

    kind = "memo"

    def __init__(
        self,
        analysis: MemoAnalysis,
        inputs: Iterable[Path] = (),
        responses: "Mapping[str, Response] | None" = None,
    ) -> None:
        super().__init__(analysis.settings, inputs)
        self._analysis = analysis
        # By score column, where the scores came from estimators.
        self._responses = responses or {}
        self.results = analysis.results

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.settings, self.results.data.base_rate, results=self.results)

    @property
    def headline(self) -> str:
        return headline(self.results, self._wording)

    @property
    def key_figures(self) -> tuple[str, ...]:
        """Page one's large numbers, a line each."""
        figures = key_figures(self.results, self._wording)
        return tuple(f"{each.value} {each.meaning}" for each in (figures.figures if figures else ()))

    @property
    def notices(self) -> tuple[str, ...]:
        """The choices made while reading, the rows left out, and what is odd about the scores."""
        return (
            *notices(self.results.data.origin, self.results.oddities, self._wording),
            *(plain_text(each.text) for each in time_warnings(self.results, self._wording)),
            *filter(None, [left_out(self.results.over_time, self._wording)]),
            *unused_notices(self.settings, "memo"),
        )

    @property
    def verdict(self) -> Verdict | None:
        return self.results.verdict

    @property
    def policy(self) -> Policy | None:
        """The recommended policy, if there is one."""
        option = self.results.options.get("recommended")
        return option.policy if option else None

    @property
    def threshold(self) -> float | None:
        return self.policy.threshold if self.policy else None

    @cached_property
    def _composed(self) -> Document:
        return compose_memo(self.results, self.settings)

    def compose(self) -> Document:
        return arrange(self._composed, self.settings.for_document("memo"))

    @cached_property
    def _what_if(self) -> "WhatIf | None":
        from reportgen.analysis.memo.what_if import explore

        return explore(self._analysis)

    def to_html(self) -> str:
        """The document, with the what-if panel after page one."""
        from reportgen.render.writers.html import to_html
        from reportgen.sections.memo.what_if import KEY, what_if

        settings, document = self.settings.for_document("memo"), self._composed
        wanted = not settings.one_page and (KEY in settings.sections or not settings.sections)
        if wanted and (panel := what_if(self._what_if, self.results, self._wording)):
            document = replace(document, sections=(document.sections[0], panel, *document.sections[1:]))
        return to_html(arrange(document, settings), settings)

    def to_sql(self) -> str:
        """The policy as one SQL expression that gives each case's action."""
        from reportgen.report.rule_sql import rule_sql

        return rule_sql(self.policy, self._wording, single_precision=self.results.data.single_precision)

    def to_dict(self) -> dict[str, Any]:
        return memo_json(self.results, self.settings, self.headline)

    def __getstate__(self) -> dict[str, Any]:
        """The what-if panel is worked out first, so that the rows of data can stay behind."""
        state = super().__getstate__() | {"_what_if": self._what_if}
        state.pop("_analysis", None)
        return state

    def to_classifier(self, estimator: Any = None, *, response_method: str | None = None) -> Any:
        """A ``FixedThresholdClassifier`` at the recommended threshold; fitted, if the estimator is.

        A report from ``from_estimator`` knows the estimator, and which of its methods gave the scores.
        """
        from reportgen.report.sklearn.responses import assumed_response, fixed_threshold, plain_threshold

        threshold, data = plain_threshold(self.policy), self.results.data
        response = self._responses.get(self.results.model)
        if response is None:
            response = assumed_response(estimator, response_method, data.origin.positive, data.is_probability)
        elif response_method not in (None, response.method):
            raise InputError(f"The threshold is for {response.method}. Leave out 'response_method'.")
        return fixed_threshold(
            response if estimator is None else replace(response, estimator=estimator), threshold
        )

    def __repr__(self) -> str:
        return f"<Report: {self.headline}>"


def analyze(
    data: object = None, *, metrics: Mapping[str, OwnMetric] | None = None, **settings: Unpack[Keywords]
) -> Report:
    """Write a decision memo: which threshold to use, and what it is worth.

    Parameters
    ----------
    data : data frame, dict of columns or path, optional
        The cases, or the path of a table or of a TOML settings file. Leave it out if every column is
        given as an array.
    metrics : dict of functions, optional
        Your own performance curves by name, such as ``{"F1": lambda tp, fp, fn, tn: ...}``.
    **settings
        Any setting, such as ``label``, ``score``, ``payoff`` or ``capacity``. One that names a column also
        takes an array.

    Returns
    -------
    Report
        The memo. No file is written until you call its ``save``.

    Raises
    ------
    InputError
        If the data or a setting is wrong. The message says how to fix it.

    Examples
    --------
    >>> import reportgen
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> report = reportgen.analyze(cases, label="fraud", score="p", payoff={"fp": -1, "fn": -2})
    >>> print(report.policy)
    Flag cases that score 0.5 or more on “p”.
    """
    source, arrays = read_arguments(data, settings)
    return Report(analyse_memo(source.frame, source.settings, arrays, metrics), source.files())


def make_report(settings: Settings, cases: Cases | None = None) -> Report:
    """The memo of cases that are already read, or else of the data that the settings name."""
    return Report(analyse_memo(None, settings) if cases is None else MemoAnalysis(cases, settings))
