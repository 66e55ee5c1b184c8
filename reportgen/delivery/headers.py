"""The headers that make a finished message ready to send."""

import copy
from collections.abc import Iterable
from email.header import Header
from email.message import EmailMessage
from email.policy import EmailPolicy
from email.utils import formataddr, formatdate, make_msgid

from reportgen.settings.email import Email, parse_addresses

# A line with an encoded word may have 76 characters, so that the word has at most 75 (RFC 2047, section 2).
_LINE = 76


class _Wire(EmailPolicy):
    def fold_binary(self, name: str, value: str) -> bytes:
        # Python 3.11's own folding can drop the space between two encoded words.
        if name.lower() == "subject" and not value.isascii():
            folded = Header(str(value), "utf-8", _LINE, name).encode(linesep=self.linesep)
            return f"{name}: {folded}{self.linesep}".encode()
        return super().fold_binary(name, value)


# Seven bits pass through every server. Address headers keep the folding that they get here.
_WIRE = _Wire(linesep="\r\n", cte_type="7bit", refold_source="none", max_line_length=_LINE)


def addressed(message: EmailMessage, email: Email) -> EmailMessage:
    """A copy with From, To and Cc, and with Date and Message-ID if it had none. Bcc is never written."""
    message = copy.deepcopy(message)
    for name in ("From", "To", "Cc", "Bcc"):
        del message[name]
    # Raw, since Python 3.11 garbles the commas when it folds a list with names outside ASCII.
    message.set_raw("From", _one_a_line([email.sender]))
    message.set_raw("To", _one_a_line(email.to) or "undisclosed-recipients:;")
    if email.cc:
        message.set_raw("Cc", _one_a_line(email.cc))
    defaults = {
        "Date": formatdate(localtime=True),
        "Message-ID": make_msgid(domain=parse_addresses(email.sender)[0].domain),
        # Keeps out-of-office replies away (RFC 3834).
        "Auto-Submitted": "auto-generated",
    }
    for name, value in defaults.items():
        if name not in message:
            message.set_raw(name, value)
    return message


def as_sent(message: EmailMessage) -> bytes:
    """The bytes that go to the server, which also make an .eml file."""
    return message.as_bytes(policy=_WIRE)


def _one_a_line(texts: Iterable[str]) -> str:
    addresses = (address for text in texts for address in parse_addresses(text))
    return ",\n ".join(_folded(each.display_name, each.addr_spec) for each in addresses)


def _folded(name: str, address: str) -> str:
    if name.isascii():
        return formataddr((name, address))
    return f"{Header(name, 'utf-8', _LINE, 'From').encode()}\n <{address}>"
