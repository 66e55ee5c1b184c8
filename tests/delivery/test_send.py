"""Each way that a delivery can end, against a real server: no duplicate, and no silent loss."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes
from email.header import decode_header, make_header
from email.message import EmailMessage

import pytest

from reportgen.delivery.headers import addressed, as_sent
from reportgen.settings.email import Email

pytestmark = pytest.mark.external

A, B = "a@example.com", "b@example.com"
ONCE_EACH = {A: 1, B: 1}
JOB = """
import json, sys
from email.message import EmailMessage
from pathlib import Path
from reportgen.delivery.send import deliver
from reportgen.settings.email import Email

message = EmailMessage()
message.set_content("On track.")
email = Email.read(json.loads(sys.argv[1]))
print("ready", flush=True)
print(deliver(message, email, Path(sys.argv[2]), report="claims", period="2026-W53"))
"""


def states(delivery):
    return [outcome.state for outcome in delivery.outcomes]


def start_job(server, record):
    command = [sys.executable, "-c", JOB, json.dumps(server.settings()), record]
    job = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert job.stdout.readline() == "ready\n"
    return job


@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
def test_a_rerun_sends_nothing(mail_server, send, security):
    server = mail_server(security=security)
    assert send(server).complete
    again = send(server)
    assert again.complete
    assert str(again) == f"{A}: sent in an earlier run.\n{B}: sent in an earlier run."
    assert server.copies == ONCE_EACH
    assert len(server.connections) == 1


def test_the_record_is_keyed_by_report_period_and_recipient(mail_server, send):
    server = mail_server()
    send(server, to=[A])
    send(server, to=["A@Example.com", B])
    assert server.copies == ONCE_EACH
    send(server, period="2027-W01")
    send(server, report="loans")
    assert server.copies == {A: 3, B: 3}


def test_the_message_arrives_as_written_and_bcc_stays_hidden(mail_server, send):
    server = mail_server()
    team = [f'"Prüfung, Köln und Umgebung {number}" <t{number}@example.com>' for number in range(8)]
    send(server, to=team, cc=[A], bcc=["hidden@example.com", A], text="Größe\n.\n..two\n")
    send(server, report="dots", to=None, bcc=[B], text="one\n.\n..two\n")
    first, second = server.messages
    assert [str(address) for address in first["To"].addresses] == team
    assert (first["From"], first["Cc"]) == ("Reports <reports@example.com>", A)
    assert first["Subject"] == "Claims model: on track, €46k saved"
    assert first["Date"].datetime and first["Message-ID"].endswith("@example.com>")
    assert first.get_content().splitlines() == ["Größe", ".", "..two"]
    assert second.get_content().splitlines() == ["one", ".", "..two"]
    assert server.envelopes[0].content.isascii() and b"hidden" not in server.envelopes[0].content
    assert second["To"].addresses == ()
    assert server.copies["hidden@example.com"] == server.copies[A] == server.copies[B] == 1


def test_a_refused_recipient_waits_for_resend_and_the_others_get_no_copy(mail_server, send):
    server = mail_server(script={B: ["550 No such user"]})
    first = send(server)
    assert states(first) == states(send(server)) == ["sent", "failed"]
    assert not first.complete
    assert f"{B}: failed. The server refused the address: 550 No such user." in str(first)
    assert server.copies == {A: 1}
    assert send(server, resend=True).complete
    assert server.copies == ONCE_EACH


def test_resend_after_a_complete_delivery_goes_to_everyone(mail_server, send):
    server = mail_server()
    send(server)
    assert send(server, resend=True).complete
    assert server.copies == {A: 2, B: 2}


@pytest.mark.parametrize("step", ["MAIL", "DATA"])
def test_a_refused_message_is_not_tried_again(mail_server, send, step):
    server = mail_server(script={step: ["554 Not wanted"]})
    assert states(send(server)) == states(send(server)) == ["failed", "failed"]
    assert len(server.connections) == 1


@pytest.mark.parametrize(
    "script",
    [{"MAIL": ["451 Later"]}, {B: ["451 Later"]}, {"DATA": ["451 Later"]}, {"before DATA": ["drop"]}],
)
def test_a_temporary_failure_is_retried(mail_server, send, script):
    server = mail_server(script=script)
    assert send(server).complete
    assert server.copies == ONCE_EACH
    assert len(server.connections) == 2


def test_retries_back_off_and_end_and_the_next_run_goes_on(mail_server, send, monkeypatch):
    pauses = []
    monkeypatch.setattr("reportgen.delivery.send.time.sleep", pauses.append)
    server = mail_server(script={B: ["451 Later"] * 4})
    assert states(send(server, retry_wait=20)) == ["sent", "failed"]
    assert pauses == [20, 40, 60]
    assert send(server).complete
    assert server.copies == ONCE_EACH


def test_a_server_that_is_down_is_tried_by_the_next_run(mail_server, send):
    down, up = mail_server(), mail_server()
    down.stop()
    assert "failed. The connection to 127.0.0.1" in str(send(down))
    assert send(up).complete
    assert up.copies == ONCE_EACH


@pytest.mark.parametrize("trouble", ["drop", "hold"])
def test_no_answer_to_the_message_is_unknown_until_resent(mail_server, send, trouble):
    server = mail_server(script={"DATA": [trouble]}, security="none")
    assert states(send(server, timeout=0.3)) == states(send(server)) == ["unknown", "unknown"]
    assert server.copies == ONCE_EACH
    assert send(server, resend=True).complete
    assert server.copies == {A: 2, B: 2}


@pytest.mark.parametrize("reply", ["drop", "421 Closing", "554 No"])
def test_an_error_at_quit_is_sent(mail_server, send, reply):
    server = mail_server(script={"QUIT": [reply]})
    assert send(server).complete and send(server).complete
    assert server.copies == ONCE_EACH


def test_a_run_that_overlaps_another_waits_and_sends_nothing(mail_server, record):
    server = mail_server(script={"DATA": ["hold"]})
    with start_job(server, record) as first:
        assert server.holding.wait(30)
        with start_job(server, record) as second:
            with pytest.raises(subprocess.TimeoutExpired):
                second.wait(0.7)
            server.release.set()
            assert first.stdout.read().count("sent.") == 2
            assert second.stdout.read().count("sent in an earlier run.") == 2
    assert server.copies == ONCE_EACH


def test_runs_that_start_together_on_a_new_record_send_once(mail_server, send):
    server = mail_server()
    with ThreadPoolExecutor(6) as pool:
        assert all(delivery.complete for delivery in pool.map(send, [server] * 6))
    assert server.copies == ONCE_EACH


def test_a_kill_in_mid_send_is_unknown(mail_server, send, record):
    server = mail_server(script={"DATA": ["hold"]})
    with start_job(server, record) as job:
        assert server.holding.wait(30)
        job.kill()
    after = send(server)
    assert states(after) == ["unknown", "unknown"]
    assert "It may have arrived" in str(after)
    assert server.copies == ONCE_EACH


@pytest.mark.parametrize(
    ("reply", "arrives"), [("552 Too many recipients", 1), ("552 5.2.2 Mailbox full", 0)]
)
def test_too_many_recipients_is_temporary(mail_server, send, reply, arrives):
    server = mail_server(script={"b@example.com": [reply]})
    send(server)
    assert [server.copies[each] for each in ("a@example.com", "b@example.com")] == [1, arrives]


def test_encoded_words_stay_within_75_characters():
    name, subject = (
        "Département de la gestion des risques opérationnels et de la conformité",
        "é€ " * 60 + "é",
    )
    message = EmailMessage()
    message["Subject"] = subject
    email = Email.read({"host": "mail.test", "sender": f"{name} <a@example.com>", "to": "b@example.com"})
    sent = as_sent(addressed(message, email))
    assert max(map(len, re.findall(rb"=\?\S+\?=", sent))) <= 75
    parsed = message_from_bytes(sent)
    assert str(make_header(decode_header(parsed["Subject"]))) == subject
    assert str(make_header(decode_header(parsed["From"]))).split() == f"{name} <a@example.com>".split()
