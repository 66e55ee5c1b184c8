"""The summary command, from a settings file and dated files to a real mail server."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from reportgen.cli.app import run
from tests.weeks import AS_OF, weeks

A, B = "a@example.com", "b@example.com"
COMMAND = ["summary", "report.toml", "--as-of", AS_OF]
SEND = [*COMMAND, "--send"]
REPORT = """
data = "claims-*.csv"
label = "fraud"
score = "p"
date = "day"
current_threshold = 0.05
title = "Claims model"
"""
external = pytest.mark.external


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = weeks(3, 400)
    for week, rows in frame.groupby(frame.day.dt.isocalendar().week):
        rows.to_csv(f"claims-{week}.csv", index=False)
    Path("report.toml").write_text(REPORT)


@pytest.fixture
def serve(mail_server):
    def start(**options):
        server = mail_server(**options)
        table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in server.settings().items())
        Path("report.toml").write_text(f"{REPORT}[email]\n{table}")
        return server

    return start


def start_job():
    return subprocess.Popen([sys.executable, "-m", "reportgen", *SEND], stdout=subprocess.DEVNULL)


@external
def test_files_are_written_and_nothing_is_sent(serve, capsys):
    server = serve()
    assert run([*COMMAND, *(f"-os.{suffix}" for suffix in ("eml", "html", "pdf", "json"))]) == 0
    assert capsys.readouterr().out.startswith("Claims model, week of Dec 28: on track")
    assert json.loads(Path("s.json").read_text())["latest"]["period"] == "2026-W53"
    assert (
        b"To: a@example.com" in Path("s.eml").read_bytes() and "127.0.0.1" not in Path("s.json").read_text()
    )
    assert not server.connections and not list(Path().glob("*.sqlite"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--send", "-o", "s.json"], "Add an [email] table"),
        (["--resend"], "Only --send sends"),
        (["-o", "s.odt"], ".eml"),
    ],
)
def test_bad_usage_writes_nothing(arguments, message, capsys):
    assert run([*COMMAND, *arguments]) == 2
    assert message in capsys.readouterr().err and not list(Path().glob("s*"))


@external
@pytest.mark.parametrize(("security", "secret"), [("starttls", "password"), ("tls", "token")])
def test_each_period_is_sent_once(serve, monkeypatch, capsys, security, secret):
    server = serve(security=security, **{secret: "s3cret-value"})
    monkeypatch.setenv(f"REPORTGEN_SMTP_{secret.upper()}", "s3cret-value")
    assert run(SEND) == run(SEND) == 0
    assert server.copies == {A: 1, B: 1} and Path("report.sent.sqlite").exists()
    assert server.messages[0]["Subject"].startswith("Claims model, week of Dec 28: on track")
    assert run(["summary", "report.toml", "--as-of", "2026-12-28", "--send"]) == 0
    assert server.copies == {A: 2, B: 2} and "s3cret" not in "".join(capsys.readouterr())


@external
def test_a_refused_recipient_exits_4_until_it_is_resent(serve, capsys):
    server = serve(script={A: ["451 Later"], B: ["550 No such user"]})
    assert run(SEND) == run(SEND) == 4
    assert f"{B}: failed" in capsys.readouterr().err and server.copies == {A: 1}
    assert run([*SEND, "--resend"]) == 0 and server.copies == {A: 1, B: 1}


@external
@pytest.mark.parametrize(
    ("fault", "copies"), [({"name": "other.test"}, 0), ({"script": {"DATA": ["drop"]}}, 1)]
)
def test_a_bad_certificate_or_a_drop_exits_4(serve, fault, copies):
    server = serve(**fault)
    assert run(SEND) == run(SEND) == 4
    assert server.copies[A] == copies


@external
def test_two_runs_at_once_send_once(serve):
    server = serve()
    assert [job.wait(120) for job in [start_job(), start_job()]] == [0, 0]
    assert server.copies == {A: 1, B: 1}


@external
def test_a_kill_in_mid_send_is_unknown(serve, capsys):
    server = serve(script={"DATA": ["hold"]})
    with start_job() as job:
        held = server.holding.wait(120)
        job.kill()
    assert held and run(SEND) == 4
    assert f"{A}: unknown" in capsys.readouterr().err and server.copies == {A: 1, B: 1}


@external
def test_missing_data_is_sent_and_the_summary_follows_when_it_arrives(serve):
    server = serve()
    Path("claims-53.csv").rename("late.csv")
    assert run([*SEND, "--only-alerts"]) == run(SEND) == 0
    Path("late.csv").rename("claims-53.csv")
    assert run([*SEND, "--only-alerts"]) == 0 and len(server.messages) == 1
    assert run(SEND) == run(SEND) == 0
    stale, calm = (message["Subject"] for message in server.messages)
    assert "the data stops on Dec 27" in stale and "on track" in calm


@external
def test_reports_that_share_a_record_are_each_sent(serve):
    server = serve()
    Path("other.toml").write_text(Path("report.toml").read_text())
    for name in ("report.toml", "other.toml", "report.toml"):
        assert run(["summary", name, "--as-of", AS_OF, "--send", "--email", "record=shared.sqlite"]) == 0
    assert server.copies == {A: 2, B: 2}


@external
def test_a_new_release_of_the_settings_sends_nothing_again(serve):
    server = serve()
    for release in (Path("releases/1"), Path("releases/2")):
        release.mkdir(parents=True)
        (release / "report.toml").write_text(Path("report.toml").read_text())
        Path("current").unlink(missing_ok=True)
        Path("current").symlink_to(release)
        assert run(["summary", "current/report.toml", "--data", "claims-*.csv", *SEND[2:]]) == 0
    assert server.copies == {A: 1, B: 1}
