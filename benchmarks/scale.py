"""Simulated rows of Parquet become a PDF: ``python -m benchmarks.scale [ROWS]``."""

import sys

import pyarrow.parquet

from benchmarks.simulated import met, print_table
from benchmarks.timing import PAYOFF, REPORTGEN, WORK, prepare, run, simulate

ROWS, SECONDS, GIGABYTES = 200_000_000, 60, 2
_PART = 1_000_000


def simulated_file(rows):
    """Untied scores, about 7% positives. The file is kept for the next run."""
    path = WORK / f"scale-{rows}.parquet"
    if not path.exists():
        unfinished, schema = path.with_suffix(".part"), simulate(1).schema
        with pyarrow.parquet.ParquetWriter(unfinished, schema, use_dictionary=["label"]) as writer:
            for start in range(0, rows, _PART):
                writer.write_table(simulate(min(_PART, rows - start), seed=start))
        unfinished.rename(path)
    return path


def main(rows=ROWS):
    prepare()
    path = simulated_file(rows)
    options = f"--label label --score score --payoff {PAYOFF} --capacity 10% --engine duckdb"
    timing = run(*REPORTGEN, "memo", path, *options.split(), "-o", "scale.pdf")
    seconds, gigabytes = timing.seconds, timing.megabytes / 1000
    goal = met(seconds < SECONDS and gigabytes < GIGABYTES) if rows >= ROWS else f"set for {ROWS:,} rows"
    print_table(
        "Parquet to PDF, through DuckDB",
        ["Rows", "File", "Time", "Peak memory", f"Under {SECONDS} s and {GIGABYTES} GB"],
        [
            [
                f"{rows:,}",
                f"{path.stat().st_size / 1e9:.2f} GB",
                f"{seconds:.1f} s",
                f"{gigabytes:.2f} GB",
                goal,
            ]
        ],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
