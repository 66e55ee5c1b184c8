"""``analysis/core/bulk.py`` beside numpy's plain calls: ``python -m benchmarks.bulk [ROWS]``."""

import sys
import time

import numpy as np

from benchmarks.simulated import print_table
from benchmarks.timing import simulate
from reportgen.analysis.core import bulk


def processor_time(work):
    """The least of three runs, over all threads."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return f"{min(seconds):.2f} s"


def main(rows=10_000_000):
    scores = simulate(rows)["score"].to_numpy()
    edges = np.quantile(scores, np.linspace(0, 1, 200))
    keys, days = (np.random.default_rng(0).integers(most, size=rows) for most in (10**10, 364))
    pairs = {
        "`sort_with_order`": (
            lambda: bulk.sort_with_order(scores),
            lambda: scores[scores.argsort(kind="stable")],
        ),
        "`digitize`": (lambda: bulk.digitize(edges, scores), lambda: edges.searchsorted(scores, "right")),
        "`ranks`": (lambda: bulk.ranks(keys.copy()), lambda: np.unique(keys, return_inverse=True)),
        "`order_of`": (lambda: bulk.order_of(days), lambda: days.argsort(kind="stable")),
    }
    lines = ((name, *map(processor_time, pair)) for name, pair in pairs.items())
    print_table(f"Processor time on {rows:,} scores", ("", "bulk", "numpy"), lines)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
