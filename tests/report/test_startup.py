"""What the command spares itself, in a process of its own."""

import subprocess
import sys

import pytest

from tests.scenarios import simulate

# Prints the programs that were started, and whether scipy was imported.
WATCHED = """
import atexit, sys
from reportgen.__main__ import program

started = set()
sys.addaudithook(lambda event, given: event == "subprocess.Popen" and started.add(str(given[0])))
atexit.register(lambda: print(sorted(started), "scipy" in sys.modules))
program()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux searches for libraries with other programs.")
def test_a_plain_pdf_memo_starts_no_library_search_and_imports_no_scipy(tmp_path):
    data, memo = tmp_path / "scores.csv", tmp_path / "memo.pdf"
    simulate(2000)[["label", "score"]].to_csv(data, index=False)
    options = ["--payoff", "tp=-120,fp=-120,fn=-2400", "--capacity", "10%", "-o", memo]
    printed = subprocess.check_output([sys.executable, "-c", WATCHED, "memo", data, *options], text=True)
    assert printed.splitlines()[-1] == "[] False"
    assert memo.read_bytes().startswith(b"%PDF")
