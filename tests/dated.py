"""Small simulated histories, in which something may change."""

import numpy as np

from reportgen.cases import Cases

START = np.datetime64("2026-01-05")


def history(weeks=20, a_week=700, rate=0.1, separation=1.5, seed=0):
    """Columns date, y and p. ``rate`` and ``separation`` may be functions of the time in weeks."""
    random = np.random.default_rng(seed)
    day = np.sort(random.integers(0, 7 * weeks, weeks * a_week))
    rates, gaps = (each(day / 7) if callable(each) else each for each in (rate, separation))
    y = random.random(len(day)) < rates
    x = random.normal(size=len(day)) + gaps * (y - 0.1)
    p = 1 / (1 + 9 * np.exp(-1.5 * (x - 0.6)))
    return {"date": START + day, "y": y.astype(np.int8), "p": p.round(4)}


def step(week, before, after):
    return lambda time: np.where(time < week, before, after)


def as_cases(columns):
    return Cases(columns["y"], {"p": columns["p"]}, date=columns["date"])
