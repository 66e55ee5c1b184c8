"""``summary``, and the report that it returns, which can be saved and sent."""

from collections.abc import Mapping
from typing import Any, Unpack

from reportgen.analysis.summary.results import SummaryStatus
from reportgen.delivery.identity import Identity
from reportgen.delivery.memory import Run
from reportgen.delivery.outcome import Delivery
from reportgen.document.blocks import Document, Status
from reportgen.render.arrange import arrange
from reportgen.report.arguments import read_arguments
from reportgen.report.sources import Source
from reportgen.report.summary.figures import analyse_summary
from reportgen.report.summary.mailed import MailedReport, mail_route, record_for
from reportgen.report.summary.remembered import NO_DATA, run_of
from reportgen.report.summary.results_json import summary_json
from reportgen.sections.data import rows_left_out
from reportgen.sections.summary.document import compose_summary
from reportgen.sections.summary.finding import TONES, subject
from reportgen.sections.summary.wording import SummaryWording
from reportgen.settings.keywords import Keywords


class Summary(MailedReport):
    """One period's report on the policy in use, as ``summary`` returns it.

    Attributes
    ----------
    subject : str
        The mail's subject line, which states the finding.
    needs_attention : bool
        Whether there is an alert, or the period's data is missing.

    Examples
    --------
    >>> import reportgen
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> cases["day"] = ["2027-01-03"] * 200
    >>> report = reportgen.summary(
    ...     cases, label="fraud", score="p", date="day", current_threshold=0.5, as_of="2027-01-04"
    ... )
    >>> report.needs_attention
    False
    """

    def __init__(self, source: Source, arrays: Mapping[str, object] | None = None) -> None:
        # Made absolute now, since the working directory may change before it is sent.
        self._settings_file = source.settings_file and source.settings_file.absolute()
        found = analyse_summary(source, arrays or {}, record_for(source.settings.email, self._settings_file))
        super().__init__(found.settings, source.files())
        self.results = found.results
        self._wording = SummaryWording(self.settings, self.results)
        self.notices = tuple(
            filter(None, (*found.notices, rows_left_out(self.results.origin, self._wording)))
        )

    @property
    def status(self) -> SummaryStatus:
        return self.results.status

    @property
    def needs_attention(self) -> bool:
        """Whether there is an alert, or the period's data is missing."""
        return self.status in ("alert", "empty", "stale")

    @property
    def subject(self) -> str:
        return subject(self.results, self._wording)

    def compose(self) -> Document:
        return arrange(compose_summary(self.results, self._wording), self.settings)

    def to_dict(self) -> dict[str, Any]:
        return summary_json(self.results, self.settings, self.subject)

    @property
    def _tone(self) -> Status:
        return TONES[self.status]

    @property
    def _pdf_name(self) -> str:
        return f"summary-{self.results.now.span.key}.pdf"

    def note_run(self, *, covered: bool, mailed: bool) -> None:
        """Have the record remember a run that sends no mail of its own, as when a digest sends for it."""
        from reportgen.delivery.send import note_run

        run = run_of(self.results, mailed=mailed)
        if record := record_for(self.settings.email, self._settings_file):
            report = Identity(self.settings.title, self._settings_file)
            note_run(record, report, run if covered else Run(run.sighting))

    def send(self, *, resend: bool = False) -> Delivery:
        """Send to each recipient who is still owed this period's mail. Check ``complete`` on the result.

        Where ``only_alerts`` holds the mail back, the result is complete and lists nobody.
        """
        from reportgen.delivery.send import deliver

        email, record = mail_route(self.settings.email, self._settings_file)
        report = Identity(self.settings.title, self._settings_file)
        if self.settings.only_alerts and not self.needs_attention:
            self.note_run(covered=True, mailed=False)
            return Delivery(())
        period = self.results.now.span.key
        # News that data is missing must not use up the period: its summary is owed once the data arrives.
        period = period if self.results.has_data else period + NO_DATA
        run = run_of(self.results, mailed=True)
        return deliver(self._message, email, record, report=report, period=period, resend=resend, run=run)

    def __repr__(self) -> str:
        return f"<Summary: {self.subject}>"


def summary(data: object = None, **settings: Unpack[Keywords]) -> Summary:
    """Report on the policy in use over the last complete day, week, month, quarter or year.

    Parameters
    ----------
    data : data frame, dict of columns or path, optional
        The cases, or the path of a table or of a TOML settings file. Leave it out if every column is
        given as an array.
    **settings
        Any setting. A summary needs ``date``, and either ``current_threshold`` or ``policy``.

    Returns
    -------
    Summary
        The summary. Nothing is written or sent until you call its ``save`` or ``send``.

    Raises
    ------
    InputError
        If the data or a setting is wrong. The message says how to fix it.

    Examples
    --------
    >>> import reportgen
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> cases["day"] = ["2027-01-03"] * 200
    >>> report = reportgen.summary(
    ...     cases, label="fraud", score="p", date="day", current_threshold=0.5, as_of="2027-01-04"
    ... )
    >>> report.to_dict()["latest"]["period"]
    '2026-W53'
    """
    return Summary(*read_arguments(data, settings))
