"""One conversation with the server, and what each way of ending it means for each recipient."""

import re
import smtplib
import socket
import ssl
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from reportgen.delivery.access import Access, Login
from reportgen.delivery.outcome import Outcome, RefusalError, Retry, State
from reportgen.delivery.token import fetch_token
from reportgen.settings.email import Email, parse_addresses

_LOGIN_NEEDED = 530
_FULL_OR_TOO_LARGE = re.compile(rb"\b5\.(2\.[23]|3\.4)\b")
# Servers scan a message before they answer, and giving up then leaves it unknown (RFC 5321, 4.5.3.2.6).
_PATIENCE_AFTER_MESSAGE = 10


def _own_name(connection: socket.socket) -> str:
    """The computer's full name, or else its address (RFC 5321, 4.1.4).

    smtplib's own choice fails on a name that is not ASCII, as on some Windows PCs.
    """
    name = socket.getfqdn() if socket.gethostname().isascii() else ""
    if "." in name and name.isascii():
        return name
    address = connection.getsockname()[0]
    return f"[IPv6:{address}]" if ":" in address else f"[{address}]"


@dataclass(frozen=True)
class Courier:
    email: Email
    access: Access
    payload: bytes
    # Stores outcomes durably. The last one noted for a recipient stands.
    note: Callable[[list[Outcome]], None]

    def attempt(self, recipients: Sequence[str]) -> None:
        """Connect once, and note an outcome for each recipient."""
        waiting = list(recipients)
        if (login := self.access.login) and login.fetches_token:
            try:
                token = Login(login.username, fetch_token(self.email, login.secret), is_token=True)
            except RefusalError as error:
                return self._settle(waiting, "failed", self._shown(error.detail), error.retry)
            return replace(self, access=replace(self.access, login=token)).attempt(recipients)
        try:
            with closing(self._connect()) as server:
                self._secure(server)
                if self.access.login is not None:
                    self._log_in(server, self.access.login)
                self._offer(server, waiting)
                if waiting:
                    self._hand_over(server, waiting)
                with suppress(OSError):
                    server.quit()
        except RefusalError as refusal:
            self._settle(waiting, "failed", refusal.detail, refusal.retry)
        except OSError as error:
            self._settle(waiting, "failed", *self._explain(error))

    def _connect(self) -> smtplib.SMTP:
        host, port, timeout = self.email.host, self.email.server_port, self.email.timeout
        # The empty name keeps smtplib from looking one up. ``_secure`` sets it before the greeting.
        if self.email.security == "tls":
            return smtplib.SMTP_SSL(host, port, "", timeout=timeout, context=self.access.tls)
        return smtplib.SMTP(host, port, "", timeout=timeout)

    def _secure(self, server: smtplib.SMTP) -> None:
        assert server.sock is not None
        server.local_hostname = _own_name(server.sock)
        server.ehlo_or_helo_if_needed()
        if self.email.security != "starttls":
            return
        if not server.has_extn("starttls"):
            raise RefusalError(
                "The server offers no STARTTLS, so nothing was sent. Check 'port' and 'security'", "next_run"
            )
        server.starttls(context=self.access.tls)
        server.ehlo_or_helo_if_needed()

    def _log_in(self, server: smtplib.SMTP, login: Login) -> None:
        offered = server.esmtp_features.get("auth", "").upper().split()
        usable = login.answers()
        mechanism = next((name for name in usable if name in offered), None)
        if mechanism is None:
            raise RefusalError(f"The server offers no {' or '.join(usable)} login", "next_run")
        # No answer goes on the AUTH line, which a token would make too long (RFC 4954, section 4).
        code, text = server.docmd("AUTH", mechanism)
        # A refused token draws one more challenge, and the reason follows an empty answer.
        for answer in (*usable[mechanism], ""):
            if code == 334:
                code, text = server.docmd(answer)
        if code != 235:
            raise self._refusal("the login", code, text, lasting="next_run")

    def _offer(self, server: smtplib.SMTP, waiting: list[str]) -> None:
        """Name the sender and the recipients, and take the refused out of ``waiting``."""
        size = [f"SIZE={len(self.payload)}"] if server.has_extn("size") else []
        code, text = server.mail(parse_addresses(self.email.sender)[0].addr_spec, size)
        if code != 250:
            raise self._refusal("the sender or the message's size", code, text)
        for recipient in tuple(waiting):
            code, text = server.rcpt(recipient)
            if code not in (250, 251):
                # Older servers say "too many recipients" with 552 (RFC 5321, 4.5.3.1.10).
                too_many = code == 552 and not _FULL_OR_TOO_LARGE.search(text)
                refusal = self._refusal("the address", code, text, lasting="soon" if too_many else "never")
                waiting.remove(recipient)
                self._settle([recipient], "failed", refusal.detail, refusal.retry)

    def _hand_over(self, server: smtplib.SMTP, accepted: list[str]) -> None:
        # Not ``server.data``, which hides whether a lost connection came before the message or after it.
        code, text = server.docmd("DATA")
        if code != 354:
            raise self._refusal("the message", code, text)
        # Noted first, so that it is what stands if the process is killed.
        self._settle(accepted, "unknown", "The run ended before the server confirmed the message")
        lines = re.sub(rb"(?m)^\.", b"..", self.payload).removesuffix(b"\r\n")
        try:
            assert server.sock is not None
            server.sock.settimeout(self.email.timeout * _PATIENCE_AFTER_MESSAGE)
            server.send(lines + b"\r\n.\r\n")
            code, text = server.getreply()
            server.sock.settimeout(self.email.timeout)
        except OSError:
            self._settle(
                accepted, "unknown", "The connection was lost before the server confirmed the message"
            )
            return
        if 400 <= code < 600:
            raise self._refusal("the message", code, text)
        self._settle(accepted, "sent" if 200 <= code < 300 else "unknown", self._quote(code, text))

    def _settle(self, recipients: list[str], state: State, detail: str, retry: Retry = "never") -> None:
        self.note([Outcome(recipient, state, detail, retry) for recipient in recipients])

    def _refusal(self, what: str, code: int, text: bytes | str, lasting: Retry = "never") -> RefusalError:
        """``lasting`` is what a 5xx reply means. One about the login says nothing against the message."""
        retry: Retry = "next_run" if code == _LOGIN_NEEDED else lasting if code >= 500 else "soon"
        return RefusalError(f"The server refused {what}: {self._quote(code, text)}", retry)

    def _quote(self, code: int, text: bytes | str) -> str:
        reply = text.decode(errors="replace") if isinstance(text, bytes) else text
        return f"{code} {self._shown(reply)}"

    def _shown(self, reply: str) -> str:
        if self.access.login is not None:
            reply = self.access.login.hidden_in(reply)
        return "".join(sign if sign.isprintable() else " " for sign in reply[:300])

    def _explain(self, error: OSError) -> tuple[str, Retry]:
        place = f"{self.email.host}:{self.email.server_port}"
        if isinstance(error, ssl.SSLCertVerificationError):
            reason = error.verify_message.rstrip(".")
            return (
                f"The certificate of {place} is not trusted: {reason}. For a private one, set 'ca_file'",
                "next_run",
            )
        if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
            return f"TLS with {place} failed ({error.reason}). Check 'port' and 'security'", "next_run"
        if isinstance(error, smtplib.SMTPResponseException):
            refusal = self._refusal("the connection", error.smtp_code, error.smtp_error, lasting="next_run")
            return refusal.detail, refusal.retry
        reason = error.strerror or str(error)
        return f"The connection to {place} failed ({reason}). Check 'host', 'port' and 'security'", "soon"
