"""What it takes to get into the server: the authorities to trust, and the login."""

import base64
import os
import re
import ssl
from dataclasses import dataclass, field

from reportgen.errors import InputError, need
from reportgen.settings.email import Email


@dataclass(frozen=True)
class Login:
    username: str
    secret: str = field(repr=False)
    is_token: bool
    # If true, the secret is the application's, and buys the token to log in with.
    fetches_token: bool = False

    def answers(self) -> dict[str, list[str]]:
        """For each mechanism that suits the secret, the best first, what to reply to its challenges."""
        plain = {"PLAIN": [f"\0{self.username}\0{self.secret}"], "LOGIN": [self.username, self.secret]}
        if self.is_token:
            plain = {"XOAUTH2": [f"user={self.username}\1auth=Bearer {self.secret}\1\1"]}
        # smtplib's own login fails on a password outside ASCII, and quotes it in the error.
        return {
            mechanism: [base64.b64encode(text.encode(errors="surrogateescape")).decode() for text in texts]
            for mechanism, texts in plain.items()
        }

    def hidden_in(self, reply: str) -> str:
        """A server's reply without the secret, which some repeat in whole or in part."""
        forms = [*(texts[-1] for texts in self.answers().values()), self.secret]
        for form in forms:
            reply = reply.replace(form, "***")
        return re.sub(
            r"[\w+/=]{8,}", lambda word: "***" if any(word[0] in form for form in forms) else word[0], reply
        )


@dataclass(frozen=True)
class Access:
    tls: ssl.SSLContext
    login: Login | None


def read_access(email: Email) -> Access:
    """Raises ``InputError`` if the secret or the authority is missing. It opens no connection."""
    try:
        tls = ssl.create_default_context(cafile=email.ca_file)
    except OSError as error:
        raise InputError(
            f"'email.ca_file' ({email.ca_file}) cannot be read: {error.strerror}. "
            "Give the path of the authority's certificate, in PEM format."
        ) from None
    return Access(tls, _read_login(email))


def _read_login(email: Email) -> Login | None:
    if email.username is None:
        return None
    # A secret copied from a file often ends in a line break.
    password, token, client_secret = (
        os.environ.get(name, "").strip("\r\n")
        for name in (email.password_env, email.token_env, email.client_secret_env)
    )
    if email.token_url is not None:
        need("'email.token_url'", "oauth", "authlib", "requests")
        if not client_secret:
            raise InputError(
                "'email.token_url' is set, so the application's secret must be in the environment variable "
                f"{email.client_secret_env}."
            )
        return Login(email.username, client_secret, is_token=True, fetches_token=True)
    if password and token:
        raise InputError(f"Both {email.password_env} and {email.token_env} are set. Unset one.")
    if not (password or token):
        raise InputError(
            f"'email.username' is set, so the login needs a password in the environment variable "
            f"{email.password_env}, or an OAuth2 token in {email.token_env}."
        )
    return Login(email.username, password or token, is_token=bool(token))
