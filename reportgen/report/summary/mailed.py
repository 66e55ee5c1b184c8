"""What a summary and a digest share: a mail with a PDF attached, and where it goes."""

from abc import abstractmethod
from email.message import EmailMessage
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.delivery.identity import record_beside
from reportgen.delivery.outcome import Delivery
from reportgen.document.blocks import Status
from reportgen.errors import InputError
from reportgen.report.base import BaseReport
from reportgen.settings.email import Email

if TYPE_CHECKING:
    from reportgen.render.writers.email import Mail

# Stands in where an .eml file is written before any address is set.
_NOBODY = {"host": "localhost", "sender": "reportgen@example.invalid", "bcc": "nobody@example.invalid"}


class MailedReport(BaseReport):
    kind = "summary"
    notices: tuple[str, ...]

    @property
    @abstractmethod
    def subject(self) -> str:
        """The mail's subject line, which states the finding."""

    @property
    @abstractmethod
    def _tone(self) -> Status:
        """The colour of the headline."""

    @property
    @abstractmethod
    def _pdf_name(self) -> str:
        """The attachment's name."""

    @abstractmethod
    def send(self, *, resend: bool = False) -> Delivery:
        """Send to each recipient who is still owed this period's mail."""

    @cached_property
    def _pdf(self) -> bytes:
        return super().to_pdf()

    def to_pdf(self) -> bytes:
        return self._pdf

    @property
    def _mail(self) -> "Mail":
        from reportgen.render.writers.email import Mail

        return Mail(self.subject, self._tone, self.document, self.settings)

    @cached_property
    def _message(self) -> EmailMessage:
        return self._mail.to_message(self.to_pdf(), self._pdf_name)

    def to_message(self) -> EmailMessage:
        """The whole mail, addressed as ``[email]`` says."""
        from reportgen.delivery.headers import addressed

        return addressed(self._message, self.settings.email or Email.read(_NOBODY))

    def to_eml(self) -> bytes:
        from reportgen.delivery.headers import as_sent

        return as_sent(self.to_message())

    def to_mail_html(self) -> str:
        """The mail's body with its pictures inside it, to preview in a browser."""
        return self._mail.to_html()


def mail_route(email: Email | None, settings_file: Path | None) -> tuple[Email, Path]:
    """Where to send, and the record of what was sent. Either one missing raises ``InputError``."""
    if email is None:
        raise InputError("There is nowhere to send to. Add an [email] table with 'host', 'sender' and 'to'.")
    record = record_for(email, settings_file)
    if record is None:
        raise InputError(
            "The record of what was sent is kept beside the settings file, and there is none. "
            "Set 'email.record' to a file that lasts between runs, such as sent.sqlite."
        )
    return email, record


def record_for(email: Email | None, settings_file: Path | None) -> Path | None:
    if email is not None and email.record is not None:
        return Path(email.record)
    return settings_file and record_beside(settings_file)
