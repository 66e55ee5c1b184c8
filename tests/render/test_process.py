"""Rendering changes nothing in the process that calls it, even for a moment."""

import subprocess
import sys
from pathlib import Path

# In a new process, since only the first PDF imports WeasyPrint.
WATCHED = """
import ctypes.util, logging, sys, warnings
from concurrent.futures import ThreadPoolExecutor, wait
import matplotlib, matplotlib.figure
from reportgen.render.writers.pdf import to_pdf
from reportgen.render.charts.picture import chart_files
from reportgen.settings import Settings
from tests.render.samples import memo

def state():
    drawing = [matplotlib.rcParams[key] for key in ("svg.fonttype", "svg.hashsalt", "text.hinting")]
    handlers = [list(logging.getLogger(name).handlers) for name in (None, "pypdf")]
    return sys.stdout, sys.stderr, ctypes.util.find_library, id(warnings.filters), drawing, handlers

def render():
    import reportgen.report.stored_pdf
    return to_pdf(memo(), Settings.read({}), archival=True), chart_files(memo(), Settings.read({}))

before = state()
with ThreadPoolExecutor() as pool:
    jobs = [pool.submit(render) for _ in range(2)]
    while wait(jobs, 0.005).not_done:
        assert state() == before, state()
assert state() == before and jobs[0].result() == jobs[1].result()
"""


def test_two_threads_render_alike_and_leave_the_process_alone():
    command = [sys.executable, "-c", WATCHED]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
