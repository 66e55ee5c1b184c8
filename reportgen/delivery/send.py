"""Send a message so that each recipient gets it once, however often the job runs."""

import time
from contextlib import suppress
from email.message import EmailMessage
from pathlib import Path

from reportgen.delivery.access import read_access
from reportgen.delivery.headers import addressed, as_sent
from reportgen.delivery.identity import Identity
from reportgen.delivery.memory import Run, remember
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
    run: Run | None = None,
) -> Delivery:
    """Send a finished message, which has no address headers, to those who are still owed it.

    ``report`` and ``period`` say which message this is, and must be the same on each rerun. ``resend``
    also sends to the refused and the unknown or, once everyone has it, to everyone again. The
    record remembers ``run``, if the message is a summary.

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
            if run is not None:
                # A mail that reached nobody in this run has covered nothing.
                went = any(each.state != "failed" and not each.earlier for each in latest.values())
                remember(rows.files, rows.report, run if went else Run(run.sighting), anew=went)
    except RecordBusyError:
        detail = f"Another run still holds the record {record}, so this one sent nothing"
        return Delivery(tuple(Outcome(each, "failed", detail, "next_run") for each in recipients))
    return Delivery(tuple(latest.values()))


def note_run(record: Path, report: Identity, run: Run) -> None:
    """Remember a run that had nothing to send."""
    with suppress(RecordBusyError), held_record(record, report, "") as rows:
        remember(rows.files, report, run, anew=False)


def _due(known: list[Outcome], resend: bool) -> list[str]:
    if resend:
        return [each.recipient for each in [each for each in known if each.state != "sent"] or known]
    return [each.recipient for each in known if each.retry != "never"]
