"""reportgen beside its peers, as whole processes: ``python -m benchmarks.speed [ROWS ...]``."""

import subprocess
import sys
from pathlib import Path

import reportgen
from benchmarks.simulated import met, print_table
from benchmarks.timing import PAYOFF, REPORTGEN, WORK, in_process, in_turns, prepare, simulate, write_csv

PEERS = Path(__file__).parent / "peers"
# Evidently needs an older pandas, so each peer gets an environment of its own.
REQUIREMENTS = {"skore": ("skore==0.28.*",), "evidently": ("evidently==0.7.23", "pandas<3.1")}
SIZES = (10_000, 1_000_000, 10_000_000)
START, ANALYSIS = 0.3, 0.04
# By rows: our output, the peer, and the largest share of its time that meets the target.
TARGETS = {
    10_000: (("HTML", "skore", 0.3), ("PDF", "skore", 0.5), ("PPTX", "skore", 0.5), ("DOCX", "skore", 0.5)),
    1_000_000: (("HTML", "skore", 0.3), ("PDF", "skore", 0.5)),
    10_000_000: (("JSON", "bare script", 0.5), ("PDF", "bare script", 0.5)),
}


def peer_python(name):
    folder = WORK / name
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", *REQUIREMENTS[name]], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def contenders(data):
    memo = (*REPORTGEN, "memo", data, "--payoff", PAYOFF, "--capacity", "10%", "-o")
    return {
        **{suffix.upper(): (*memo, f"memo.{suffix}") for suffix in ("json", "html", "pdf", "pptx", "docx")},
        "skore": (peer_python("skore"), PEERS / "skore_report.py", data, "peer.html"),
        "Evidently": (peer_python("evidently"), PEERS / "evidently_report.py", data, "peer.html"),
        "bare script": (sys.executable, PEERS / "bare_script.py", data),
    }


def measure(rows):
    commands = contenders(write_csv(simulate(rows)))
    # At the largest size these two take minutes, and no target rests on them.
    once = {name: commands.pop(name) for name in ("skore", "Evidently") if rows > 10**6}
    return in_turns(commands, 5) | in_turns(once, 1)


def against_peers(timings):
    for rows, each in timings.items():
        for ours, peer, target in TARGETS.get(rows, ()):
            share = each[ours].seconds / each[peer].seconds
            yield f"{ours} against {peer}", f"{rows:,}", f"{share:.2f}", str(target), met(share <= target)


def waits():
    starts = {
        "`--help`": (*REPORTGEN, "--help"),
        "A settings error": (*REPORTGEN, "memo", "x.csv", "--capacity", "0.4"),
    }
    for name, timing in in_turns(starts, 9, codes=(0, 2)).items():
        yield name, f"{timing.seconds:.2f} s", f"{START} s", met(timing.seconds <= START)
    frame = simulate(10_000).to_pandas()
    seconds = in_process(lambda: reportgen.analyze(frame, payoff=PAYOFF, capacity="10%"), 21)
    yield (
        "`analyze` on 10,000 rows, in a running process",
        f"{1000 * seconds:.0f} ms",
        f"{1000 * ANALYSIS:.0f} ms",
        met(seconds <= ANALYSIS),
    )


def main(*sizes):
    prepare()
    timings = {rows: measure(rows) for rows in sizes or SIZES}
    names = ("JSON", "HTML", "PDF", "PPTX", "DOCX", "skore", "Evidently", "bare script")
    lines = ([f"{rows:,}", *(str(each[name]) for name in names)] for rows, each in timings.items())
    print_table("The memo beside its peers", ("Rows", *names), lines)
    print_table("Share of the peer's time", ("", "Rows", "Measured", "At most", ""), against_peers(timings))
    print_table("Short waits", ("", "Measured", "At most", ""), waits())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
