"""Send a message so that each recipient gets it once, however often the job runs."""

import time
from email.message import EmailMessage
from pathlib import Path

from reportgen.delivery.access import read_access
from reportgen.delivery.headers import addressed, as_sent
from reportgen.delivery.identity import Identity
from reportgen.delivery.outcome import Delivery, Outcome
from reportgen.delivery.record import RecordBusyError, held_record
from reportgen.delivery.smtp import Courier
from reportgen.settings.email import Email

_LONGEST_PAUSE_SECONDS = 60


def deliver(
    message: EmailMessage,
    email: Email,
    record: Path,
    *,
    report: str | Identity,
    period: str,
    resend: bool = False,
) -> Delivery:
    """Send a finished message, which has no address headers, to those who are still owed it.

    ``report`` and ``period`` say which message this is, and must be the same on each rerun. ``resend``
    also sends to the refused and the unknown or, once everyone has it, to everyone again.

    Trouble with the server shows in the result. Bad settings or an unusable record raise ``InputError``.
    """
    access = read_access(email)
    message = addressed(message, email)
    recipients = email.recipients
    try:
        with held_record(record, report, period) as rows:
            latest = {
                each: rows.earlier(each) or Outcome(each, "failed", "Not tried yet", "soon")
                for each in recipients
            }

            def note(outcomes: list[Outcome]) -> None:
                rows.write(outcomes, str(message["Message-ID"]))
                latest.update((outcome.recipient, outcome) for outcome in outcomes)

            courier = Courier(email, access, as_sent(message), note)
            due = _due(list(latest.values()), resend)
            for attempt in range(email.retries + 1):
                if not due:
                    break
                if attempt:
                    time.sleep(min(email.retry_wait * 2 ** (attempt - 1), _LONGEST_PAUSE_SECONDS))
                courier.attempt(due)
                due = [each for each in due if latest[each].retry == "soon"]
    except RecordBusyError:
        detail = f"Another run still holds the record {record}, so this one sent nothing"
        return Delivery(tuple(Outcome(each, "failed", detail, "next_run") for each in recipients))
    return Delivery(tuple(latest.values()))


def _due(known: list[Outcome], resend: bool) -> list[str]:
    if resend:
        return [each.recipient for each in [each for each in known if each.state != "sent"] or known]
    return [each.recipient for each in known if each.retry != "never"]
