"""The program as a process: signals, closed streams, a full disk and odd file names."""

import gc
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from reportgen.cli import main
from reportgen.cli.app import run
from tests.weeks import weeks

COLUMNS = ["--label", "fraud", "--score", "p"]
MEMO = ["memo", "scores.csv", *COLUMNS, "-o", "memo.json"]
PROGRAM = [sys.executable, "-m", "reportgen"]
STOPS = [signal.SIGTERM, signal.SIGHUP]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    weeks(3, 400).to_csv("scores.csv", index=False)


def left():
    return sorted(str(path) for path in Path().rglob("*") if str(path) not in ("tmp", "scores.csv"))


def wait_for_copies(job, count=1):
    while len(list(Path("tmp").rglob("1"))) < count:
        assert job.poll() is None
        time.sleep(0.02)


def finished(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*PROGRAM, *arguments], **options)


@pytest.mark.parametrize("stop", STOPS)
def test_a_stop_while_reading_a_pipe_leaves_no_rows(stop):
    with subprocess.Popen([*PROGRAM, "memo", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        job.stdin.write(Path("scores.csv").read_bytes())
        job.stdin.flush()
        wait_for_copies(job)
        job.send_signal(stop)
        assert (job.wait(60), job.stderr.read(), left()) == (-stop, b"", [])


def test_a_stop_while_writing_leaves_the_former_file():
    Path("memo.json").write_text("former")
    code = "import os, reportgen.__main__ as m; os.fsync = lambda _: os.kill(os.getpid(), 15); m.program()"
    assert subprocess.run([sys.executable, "-c", code, *MEMO]).returncode == -signal.SIGTERM
    assert left() == ["memo.json"] and Path("memo.json").read_text() == "former"


def test_a_stop_of_all_workers_leaves_no_rows():
    pipes = ["a.csv", "b.csv"]
    for name in pipes:
        os.mkfifo(name)
    command = [*PROGRAM, "memo", *pipes, "--workers", "2", "-o", "{name}.json"]
    with (
        subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE) as job,
        Path(pipes[0]).open("wb"),
        Path(pipes[1]).open("wb"),
    ):
        wait_for_copies(job, 2)
        os.killpg(job.pid, signal.SIGTERM)
        assert (job.wait(60), left()) == (-signal.SIGTERM, pipes)
        assert b"Traceback" not in job.stderr.read()


def test_nohup_is_obeyed():
    command = ["nohup", *PROGRAM, "memo", "-", *MEMO[2:]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as job:
        wait_for_copies(job)
        job.send_signal(signal.SIGHUP)
        job.communicate(Path("scores.csv").read_bytes())
    assert (job.returncode, left()) == (0, ["memo.json"])


def test_main_leaves_its_callers_process_as_it_was(monkeypatch):
    def state():
        handlers = [signal.getsignal(each) for each in STOPS]
        return tempfile.gettempdir(), dict(os.environ), gc.get_threshold(), sys.stdout.errors, handlers

    monkeypatch.setattr(sys, "argv", ["reportgen", *MEMO])
    before = state()
    with pytest.raises(SystemExit, match="0"):
        main()
    assert state() == before


@pytest.mark.parametrize("redirect", [">&-", "2>&-", "<&- >&- 2>&-", ">/dev/full", ">/dev/full 2>&1"])
def test_streams_that_cannot_be_written_stop_no_work(redirect):
    shell = ["sh", "-c", f'exec "$@" {redirect}', "sh", *PROGRAM]
    for arguments, code in ((MEMO, 0), (["meno"], 2)):
        done = subprocess.run([*shell, *arguments], capture_output=True)
        assert done.returncode == code and b"Traceback" not in done.stderr
    assert json.loads(Path("memo.json").read_text())


def test_a_closed_pipe_stops_no_work():
    reader, writer = os.pipe()
    os.close(reader)
    done = finished(*MEMO, stdout=writer)
    os.close(writer)
    assert done.returncode == 0 and b"pipe" not in done.stderr and left() == ["memo.json"]


@pytest.mark.parametrize("room", [0, 100])
@pytest.mark.parametrize(
    "arguments",
    [
        ["init", "scores.csv", *COLUMNS],
        ["memo", "scores.csv", *COLUMNS],
        ["memo", "-", *COLUMNS],
        [*MEMO, "--engine", "duckdb"],
        ["templates", "tmp"],
    ],
)
def test_a_full_disk_gets_a_message_and_leaves_nothing(arguments, room):
    done = finished(
        *arguments,
        input=Path("scores.csv").read_bytes(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert done.returncode == 2 and b"Free some space" in done.stderr and b"Traceback" not in done.stderr
    assert not [name for name in left() if Path(name).is_file()]


@pytest.mark.parametrize(
    "arguments",
    [
        ["memo", "{}.csv", "-o", "{}.json", "-o", "{}.html", "-o", "{}.pdf"],
        ["memo", "{}.parquet", "-o", "{}.json"],
        ["approval", "{}.csv", "--current-threshold", "0.05", "-o", "{}.json", "-o", "{}.pdf"],
        ["memo", "{}.parquet", "--engine", "duckdb", "-o", "{}.json", "-o", "{}.html"],
        ["memo", "{}*.csv", "--engine", "duckdb", "-o", "{}.json", "-o", "{}.html"],
        ["memo", "{}.csv", "{}.parquet", "--workers", "1", "-o", "{}{name}.json"],
        [
            "summary",
            "{}.csv",
            "--current-threshold",
            "0.05",
            "--date",
            "day",
            "-o",
            "{}.json",
            "-o",
            "{}.eml",
        ],
    ],
)
def test_a_file_name_in_latin_1_is_read_and_written(arguments, capsys):
    name, frame = os.fsdecode(b"donn\xe9es"), weeks(3, 400)
    Path(f"{name}.csv").write_text(frame.to_csv(index=False))
    Path(f"{name}.parquet").write_bytes(frame.to_parquet())
    assert run([*(each.replace("{}", name) for each in arguments), *COLUMNS]) == 0, capsys.readouterr().err
    written = [json.loads(path.read_bytes()) for path in Path().glob("donn*.json")]
    assert written and all("donn\ufffdes" in json.dumps(each, ensure_ascii=False) for each in written)
