"""Each script has a process of its own, since only one without threads may fork."""

import os
import subprocess
import sys

import pytest

import reportgen

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="It takes Linux and two cores."
)


def output_of(*lines):
    script = "\n".join(["import os, signal", "from reportgen.render.standby import run, standing_by", *lines])
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    return done.stdout.split(), done.stderr


def test_work_is_done_by_a_second_process_that_ends_with_the_block():
    assert output_of(
        "with standing_by(lambda: print('noise', flush=True)):",
        "    other = run(os.getpid)",
        "    print(other != os.getpid(), run(os.getpid) == other)",
        "print(os.path.exists(f'/proc/{other}'), run(os.getpid) == os.getpid())",
    ) == (["True", "True", "False", "True"], "")


@pytest.mark.parametrize("warm_up", ["lambda: 1 / 0", "lambda: os.kill(os.getpid(), signal.SIGKILL)"])
def test_work_is_done_here_if_that_process_fails(warm_up):
    lines = (f"with standing_by({warm_up}):", "    print(run(os.getpid) == os.getpid())")
    assert output_of(*lines) == (["True"], "")


def test_an_error_is_raised_here_and_once():
    _, errors = output_of("with standing_by(int):", "    run(int, 'x')")
    assert errors.count("ValueError: invalid literal") == 1


def test_that_process_ends_if_the_command_is_killed():
    """It holds this pipe open for as long as it lives, so the read would time out."""
    lines = ("held = os.dup(1)", "with standing_by(int):", "    print(run(int), flush=True)")
    assert output_of(*lines, "    os.kill(os.getpid(), signal.SIGKILL)") == (["0"], "")


def test_the_command_writes_the_bytes_that_the_library_does(tmp_path):
    data = tmp_path / "scores.csv"
    data.write_text("label,score\n" + "".join(f"{int(at % 7 < at % 10)},0.{at % 10}5\n" for at in range(700)))
    options = ("--payoff", "fp=-1,fn=-4", "--report-date", "2026-03-02", "-o", tmp_path / "memo.pdf")
    subprocess.run(
        [sys.executable, "-m", "reportgen", "memo", data, *options], check=True, capture_output=True
    )
    report = reportgen.analyze(data, payoff="fp=-1,fn=-4", report_date="2026-03-02")
    assert (tmp_path / "memo.pdf").read_bytes() == report.to_pdf()
