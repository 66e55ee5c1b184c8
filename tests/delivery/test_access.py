"""Certificates and logins, against a real server."""

import base64
import http.server
import json
import ssl
import threading
from urllib.parse import parse_qsl

import pytest
import trustme

from reportgen import InputError

pytestmark = pytest.mark.external

PASSWORD = "Größe 7 correct-horse"
TOKEN = "eyJ0." + "aB3_" * 600


@pytest.fixture
def password(mail_server, monkeypatch):
    monkeypatch.setenv("REPORTGEN_SMTP_PASSWORD", PASSWORD + "\n")
    return PASSWORD


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(("mechanism", "other"), [("PLAIN", "LOGIN"), ("LOGIN", "PLAIN")])
def test_password_login(mail_server, send, password, security, mechanism, other):
    server = mail_server(security=security, password=password, auth_exclude_mechanism=[other])
    assert send(server).complete
    assert server.logins == [mechanism]


def test_an_expired_token_fails_once_and_a_fresh_one_delivers(mail_server, send, monkeypatch):
    server = mail_server(token=TOKEN)
    monkeypatch.setenv("MY_TOKEN", "expired")
    assert "refused the login: 535" in str(send(server, token_env="MY_TOKEN"))
    assert server.logins == ["XOAUTH2"] and not server.copies
    monkeypatch.setenv("MY_TOKEN", TOKEN)
    assert send(server, token_env="MY_TOKEN").complete
    assert set(server.copies.values()) == {1}


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(("name", "changes"), [("127.0.0.1", {"ca_file": None}), ("other.test", {})])
def test_a_bad_certificate_gets_neither_password_nor_mail(
    mail_server, send, password, security, name, changes
):
    server = mail_server(security=security, password=password, name=name)
    delivery = send(server, **changes)
    assert not delivery.complete and "is not trusted" in str(delivery)
    assert not server.logins and not server.copies
    assert len(server.connections) == 1


@pytest.mark.parametrize(("security", "cause"), [("starttls", "offers no STARTTLS"), ("tls", "TLS with")])
def test_it_never_falls_back_to_plain_text(mail_server, send, password, security, cause):
    server = mail_server(security="none", password=password)
    assert cause in str(send(server, security=security))
    assert not server.logins and not server.copies


def test_a_forgotten_username_needs_no_resend(mail_server, send, password):
    server = mail_server(password=password)
    assert "530" in str(send(server, username=None))
    assert send(server).complete


def test_a_secret_that_the_server_repeats_is_hidden(mail_server, send, password, record):
    encoded = base64.b64encode(password.encode()).decode()
    server = mail_server(password=password, script={"AUTH": [f"535 Bad: {encoded}, '{encoded[:12]}'"]})
    shown = repr(send(server)) + record.read_bytes().decode("latin-1")
    assert "535 Bad: ***, '***'" in shown
    assert encoded[:12] not in shown and "correct-horse" not in shown


def test_faults_in_the_set_up_are_named_before_any_connection(mail_server, send, monkeypatch, record):
    server = mail_server(password=PASSWORD)
    with pytest.raises(InputError, match=r"REPORTGEN_SMTP_PASSWORD, or .* REPORTGEN_SMTP_TOKEN"):
        send(server)
    with pytest.raises(InputError, match=r"ca_file.*No such file"):
        send(server, ca_file=record.with_name("absent.pem"))
    monkeypatch.setenv("REPORTGEN_SMTP_PASSWORD", PASSWORD)
    monkeypatch.setenv("REPORTGEN_SMTP_TOKEN", TOKEN)
    with pytest.raises(InputError, match="Unset one"):
        send(server)
    assert not server.connections and not record.exists()


SECRET = "s3cret~of.the-application"


@pytest.fixture
def token_service(tmp_path, monkeypatch):
    """Answers as Microsoft's token endpoint does, on loopback. ``replies`` come first."""
    asked, replies = [], []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))
            code, body = replies.pop(0) if replies else (200, {"token_type": "Bearer", "access_token": TOKEN})
            self.send_response(code)
            self.send_header("Location", "/elsewhere")
            self.send_header("Content-Length", str(len(json.dumps(body))))
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "tokens.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "tokens.pem"))
    monkeypatch.setenv("REPORTGEN_CLIENT_SECRET", SECRET)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/tenant/oauth2/v2.0/token"
        yield {"token_url": url, "client_id": "app"}, asked, replies
        server.shutdown()


def test_a_token_is_fetched_only_when_mail_is_due(mail_server, send, token_service):
    keys, asked, replies = token_service
    replies.append((503, {}))
    server = mail_server(token=TOKEN)
    assert send(server, **keys).complete and send(server, **keys).complete
    assert server.logins == ["XOAUTH2"]
    expected = {"grant_type": "client_credentials", "scope": "https://outlook.office365.com/.default"}
    assert asked == [expected | {"client_id": "app", "client_secret": SECRET}] * 2


def test_the_scope_and_the_secrets_variable_can_be_chosen(mail_server, send, token_service, monkeypatch):
    keys, asked, _ = token_service
    monkeypatch.setenv("OWN_SECRET", "another")
    assert send(mail_server(token=TOKEN), **keys, token_scope="mail", client_secret_env="OWN_SECRET").complete
    assert (asked[0]["scope"], asked[0]["client_secret"]) == ("mail", "another")


@pytest.mark.parametrize(
    "reply", [(401, {"error": "invalid_client", "error_description": f"Bad secret {SECRET}"}), (307, {})]
)
def test_no_token_means_no_mail_until_the_next_run(mail_server, send, token_service, record, reply):
    keys, asked, replies = token_service
    replies.append(reply)
    server = mail_server(token=TOKEN)
    said = str(send(server, **keys))
    assert "'token_url'" in said and SECRET not in said and SECRET.encode() not in record.read_bytes()
    assert len(asked) == 1 and not server.connections
    assert send(server, **keys).complete


def test_the_secret_goes_only_to_a_trusted_service(mail_server, send, token_service, monkeypatch):
    keys, asked, _ = token_service
    server = mail_server(token=TOKEN)
    with pytest.raises(InputError, match="https://"):
        send(server, **keys | {"token_url": keys["token_url"].replace("https", "http")})
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(server.ca_file))
    assert "not trusted" in str(send(server, **keys)) and not asked
