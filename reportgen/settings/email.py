"""The ``[email]`` table: the server, the login and the recipients. It holds no secret."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from reportgen.errors import InputError
from reportgen.settings.base import SettingsTable
from reportgen.settings.data import Location
from reportgen.settings.values import Many

if TYPE_CHECKING:
    from email.headerregistry import Address

_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}


def parse_addresses(text: str) -> tuple["Address", ...]:
    """The addresses in ``a@example.com, Audit team <b@example.com>``."""
    from email.errors import HeaderParseError
    from email.headerregistry import HeaderRegistry

    unreadable = InputError(
        f"{text[:80]!r} is not a mail address. Write it like risk@example.com or Risk team "
        '<risk@example.com>, with commas between addresses and "quotes" around a name that holds a comma.'
    )
    try:
        header: Any = HeaderRegistry()("To", text)
    # The standard parser fails in all these ways on malformed addresses.
    except (HeaderParseError, ValueError, IndexError, AttributeError, TypeError):
        raise unreadable from None
    addresses: tuple[Address, ...] = header.addresses
    if not all(address.addr_spec.isascii() for address in addresses):
        raise InputError(f"The address in {text[:80]!r} must be ASCII. Write a domain in its xn-- form.")
    whole = all(address.username and address.domain and str(address).isprintable() for address in addresses)
    # A name such as "J. Doe" is obsolete syntax, yet has one reading.
    faults = [defect for defect in header.defects if "period in 'phrase'" not in str(defect)]
    if faults or not (addresses and whole and text.isprintable()):
        raise unreadable
    return addresses


class Email(SettingsTable):
    host: str = Field(description="The SMTP server.")
    port: int | None = Field(None, ge=1, le=65535, description="By default 587, 465 or 25, by security.")
    security: Literal["starttls", "tls", "none"] = "starttls"
    ca_file: Location | None = Field(None, description="A private authority's certificate, as PEM.")
    sender: str
    to: Many[str] = ()
    cc: Many[str] = ()
    bcc: Many[str] = ()
    username: str | None = Field(None, min_length=1)
    password_env: str = Field("REPORTGEN_SMTP_PASSWORD", description="The variable that holds the password.")
    token_env: str = Field("REPORTGEN_SMTP_TOKEN", description="The variable that holds an OAuth2 token.")
    token_url: str | None = Field(None, description="Where to fetch an OAuth2 token, by client credentials.")
    token_scope: str = Field("https://outlook.office365.com/.default", description="What the token is for.")
    client_id: str | None = Field(None, min_length=1, description="The application that asks for the token.")
    client_secret_env: str = Field(
        "REPORTGEN_CLIENT_SECRET", description="The variable that holds the application's secret."
    )
    record: Location | None = Field(None, description="The record of what was sent.")
    timeout: float = Field(60, gt=0, le=600, description="Seconds to wait for the server.")
    retries: int = Field(3, ge=0, le=8, description="Further tries in one run after a temporary failure.")
    retry_wait: float = Field(2, ge=0, le=60, description="Seconds before the first retry. It then doubles.")

    @property
    def server_port(self) -> int:
        return self.port or _USUAL_PORTS[self.security]

    @property
    def recipients(self) -> tuple[str, ...]:
        """Each bare address once, however often and in whatever case it is listed."""
        first: dict[str, str] = {}
        for text in (*self.to, *self.cc, *self.bcc):
            for address in parse_addresses(text):
                first.setdefault(address.addr_spec.lower(), address.addr_spec)
        return tuple(first.values())

    @model_validator(mode="before")
    @classmethod
    def _no_secrets(cls, given: Any) -> Any:
        for key in ("password", "token", "client_secret"):
            if isinstance(given, Mapping) and key in given:
                variable = cls.model_fields[f"{key}_env"].default
                raise InputError(f"A {key} does not belong in settings. Remove it, and set {variable}.")
        return given

    # These do not repeat the value, which may be a secret in the wrong place.
    @field_validator("host")
    @classmethod
    def _bare_host(cls, host: str) -> str:
        if not re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[\da-fA-F]*(:[\da-fA-F.]*){2,}", host, re.ASCII):
            raise InputError(
                "Give the server's name alone, such as smtp.example.com. The port goes in 'port'."
            )
        return host

    @field_validator("token_url")
    @classmethod
    def _secure_address(cls, url: str | None) -> str | None:
        if url is not None and not re.fullmatch(r"https://[\w.:-]+(/[\w./%-]*)?", url, re.ASCII):
            raise InputError("Give an address that starts with https://, and has no login or query in it.")
        return url

    @field_validator("password_env", "token_env", "client_secret_env")
    @classmethod
    def _variable_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise InputError("Give the name of an environment variable, in capitals, and not the secret.")
        return name

    @field_validator("sender")
    @classmethod
    def _one_sender(cls, text: str) -> str:
        if len(parse_addresses(text)) > 1:
            raise InputError(f"{text[:80]!r} holds several addresses. Keep one.")
        return text

    @field_validator("to", "cc", "bcc")
    @classmethod
    def _readable_addresses(cls, texts: tuple[str, ...]) -> tuple[str, ...]:
        for text in texts:
            parse_addresses(text)
        return texts

    @model_validator(mode="after")
    def _can_be_sent_safely(self) -> Self:
        if not (self.to or self.cc or self.bcc):
            raise InputError("There is no recipient. Add 'to', 'cc' or 'bcc'.")
        if (self.token_url or self.client_id) and not (self.token_url and self.client_id and self.username):
            raise InputError("To fetch a token, set all of 'token_url', 'client_id' and 'username'.")
        for name in ("username", "ca_file"):
            if self.security == "none" and getattr(self, name) is not None:
                raise InputError(
                    f"'{name}' needs TLS, but 'security' is 'none'. Use 'starttls' or 'tls', or remove it."
                )
        return self


class MailSettings(SettingsTable):
    email: Email | None = Field(
        None, description="Where to send: host=smtp.example.com,sender=a@example.com,to=b@example.com."
    )
