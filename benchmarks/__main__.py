"""Run every benchmark, or those named: ``python -m benchmarks [NAME ...]``."""

import subprocess
import sys

NAMES = (
    "speed",
    "features",
    "formats",
    "scale",
    "bulk",
    "quality",
    "honesty",
    "limits",
    "actions",
    "alerts",
    "over_time",
    "replay",
    "business",
)


def main(*names):
    if unknown := [name for name in names if name not in NAMES]:
        sys.exit(f"There is no benchmark {unknown[0]!r}. Choose from: {', '.join(NAMES)}.")
    # A process each, so that none holds memory while the next is timed.
    failed = [
        name for name in names or NAMES if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"])
    ]
    if failed:
        sys.exit(f"These did not finish: {', '.join(failed)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
