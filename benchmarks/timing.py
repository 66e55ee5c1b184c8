"""Simulated score files, and whole processes timed on them."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import reportgen
from benchmarks.simulated import RARE
from reportgen.analysis.stats.probability_curve import sigmoid

WORK = Path(__file__).parent / "work"
REPORTGEN = (sys.executable, "-m", "reportgen")
PAYOFF = "tp=-120,fp=-120,fn=-2400"
# A fresh, small parent, since a child's peak memory starts from that of the process that forks it.
_WATCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:])
_, status, usage = os.wait4(child.pid, 0)
megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print("\\n", time.perf_counter() - start, megabytes, os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    # Of ``python``: the seconds from the end of the setup to the end of each step.
    laps: tuple[float, ...] = ()

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def prepare():
    """Imports take about three times as long without compiled bytecode."""
    WORK.mkdir(exist_ok=True)
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)


def run(*command, codes=(0,)):
    watched = [sys.executable, "-S", "-c", _WATCHER, *map(str, command)]
    done = subprocess.run(
        watched, capture_output=True, text=True, cwd=WORK, env=os.environ | {"DO_NOT_TRACK": "1"}
    )
    *lines, last = done.stdout.splitlines()
    seconds, megabytes, code = map(float, last.split())
    if code not in codes:
        raise SystemExit(f"{' '.join(watched[4:])} failed:\n{done.stderr}")
    laps = (float(line.removeprefix("lap ")) for line in lines if line.startswith("lap "))
    return Timing(seconds, megabytes, tuple(laps))


def python(setup, *steps):
    """The command for a fresh Python that runs ``setup`` and then times each step."""
    timed = (f"{step}\nprint('lap', time.perf_counter() - start)" for step in steps)
    return sys.executable, "-c", "\n".join(["import time", setup, "start = time.perf_counter()", *timed])


def in_turns(commands, rounds, codes=(0,)):
    """The median of each command, by name. Taking turns spreads the machine's moods over all of them."""
    runs = [{name: run(*command, codes=codes) for name, command in commands.items()} for _ in range(rounds)]
    return {
        name: Timing(
            statistics.median(each[name].seconds for each in runs),
            max(each[name].megabytes for each in runs),
            tuple(map(statistics.median, zip(*(each[name].laps for each in runs), strict=True))),
        )
        for name in commands
    }


def in_process(work, rounds):
    """The median seconds of a call, once its imports are done."""
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def simulate(rows, columns=("label", "score"), *, balanced=False, places=None, seed=0):
    """Calibrated scores, about 7% or 50% positive, with any of the columns that features need."""
    random = np.random.default_rng(seed)
    log_odds = random.normal(0 if balanced else RARE[0], RARE[1], rows)

    def score(noise):
        chances = sigmoid(log_odds + noise * random.standard_normal(rows))
        return chances if places is None else chances.round(places)

    makers = {
        "label": lambda: (random.random(rows) < sigmoid(log_odds)).astype(np.int8),
        "score": lambda: score(0),
        **{f"score{number}": partial(score, number / 4) for number in range(2, 6)},
        "amount": lambda: random.lognormal(7, 1.2, rows).round(2),
        "weight": lambda: random.uniform(1, 5, rows).round(3),
        "customer": lambda: random.integers(rows // 5, size=rows),
        "region": lambda: pa.array([f"region {each}" for each in range(50)]).take(
            random.integers(50, size=rows)
        ),
        "customer_name": lambda: pa.array([f"C{each}" for each in range(rows // 5)]).take(
            random.integers(rows // 5, size=rows)
        ),
        "id": lambda: random.permutation(rows),
        "branch": lambda: random.integers(8, size=rows),
        "day": lambda: np.datetime64("2026-01-05") + random.integers(364, size=rows),
    }
    return pa.table({name: makers[name]() for name in columns})


def write_csv(table, name="scores.csv"):
    pyarrow.csv.write_csv(
        table, WORK / name, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    )
    return WORK / name


def write_parquet(table, name):
    pyarrow.parquet.write_table(table, WORK / name)
    return WORK / name
