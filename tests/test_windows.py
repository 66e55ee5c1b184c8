"""What Windows does differently, emulated."""

import ntpath
import os
import socket
import subprocess
import sys
from email.message import EmailMessage

import pytest

from reportgen.delivery.identity import Identity
from reportgen.delivery.send import deliver
from reportgen.settings.email import Email


def test_a_record_on_another_drive(tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "relpath", lambda *_: ntpath.relpath("C:/report.toml", "D:/records"))
    (file := tmp_path / "report.toml").touch()
    report, record = Identity("Claims", file), tmp_path / "elsewhere" / "sent.sqlite"
    assert report.name_in(record) == f"{file.as_posix()}: Claims"
    assert not Identity("Claims", tmp_path / "other.toml").goes_by(report.name_in(record), record)


@pytest.mark.external
@pytest.mark.parametrize(
    ("name", "greeting"),
    [("PC-de-Zoé.example", "[127.0.0.1]"), ("DESKTOP-7", "[127.0.0.1]"), ("pc.example", "pc.example")],
)
def test_the_server_is_greeted_whatever_the_computers_name(
    mail_server, tmp_path, monkeypatch, name, greeting
):
    server, lookups = mail_server(), []
    monkeypatch.setattr(socket, "gethostname", lambda: name)
    monkeypatch.setattr(socket, "getfqdn", lambda: lookups.append(name) or name)
    email = Email.read(server.settings())
    assert deliver(EmailMessage(), email, tmp_path / "sent.sqlite", report="r", period="2027-W01").complete
    assert server.connections[0].session.host_name == greeting and len(lookups) <= 1


def test_redirected_output_has_plain_signs():
    script = (
        "from reportgen.__main__ import _open_streams; _open_streams(); print('\\u2212€5 \\u2265 é \\u65e5')"
    )
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True)
    assert printed.stdout.decode("cp1252").strip() == "-€5 >= é \\u65e5"
