"""Advice after a change, false claims of one, and the walk forward through public files.

``python -m benchmarks.over_time [RUNS] [SEED]``. Each run is half a year of simulated cases, or two years
where it has yearly seasons. The advice is judged by its exact expected gain in the week that follows.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

import reportgen
from benchmarks.simulated import met, print_table
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.stats.probability_curve import logit, sigmoid
from reportgen.analysis.time.history import History
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.cases import Cases
from reportgen.settings import Settings

START, WEEKS, VOLUMES = np.datetime64("2026-01-05"), 26, (800, 5_000)
CATCH, FALSE_ALARM, RATE, GAP = 500, -100, 0.1, 1.5
SETTINGS = Settings.read(
    {"label": "y", "score": "p", "date": "day", "payoff": f"tp={CATCH},fp={FALSE_ALARM}"}
)
MOST_REGRET, LEAST_COVERAGE, MOST_CLAIMS = 0.25, 0.9, 0.05


@dataclass(frozen=True)
class World:
    """The score is a function of a normal signal, whose mean is ``gap`` higher for a positive.

    The figures are functions of the time in weeks. At first the scores are calibrated.
    """

    rate: Callable = lambda week: RATE
    gap: Callable = lambda week: GAP
    # Added to the log odds of every score, as by a new model.
    offset: Callable = lambda week: 0.0
    # Whether a case's outcome is in, from its class, its age in days and a uniform number.
    known: Callable | None = None
    weeks: int = WEEKS

    def cases(self, volume, random):
        day = random.integers(0, 7 * self.weeks, volume * self.weeks)
        week = day / 7
        positive = random.random(len(day)) < self.rate(week)
        signal = random.normal(size=len(day)) + self.gap(week) * (positive - RATE)
        scores = sigmoid(GAP * signal + self._intercept(week))
        known = (
            True
            if self.known is None
            else self.known(positive, 7 * self.weeks - day, random.random(len(day)))
        )
        # A late positive is recorded as a negative, and a late negative is left out.
        cases = Cases((positive & known).astype(np.int8), {"p": scores}, date=START + day)
        return cases.take(positive | known)

    def _intercept(self, week):
        return logit(np.array(RATE)) - GAP**2 * (0.5 - RATE) + self.offset(week)

    def worth(self, cutoffs):
        """Per case, in the middle of the next week."""
        week = np.array(self.weeks + 0.5)
        signal = (logit(np.clip(cutoffs, 1e-12, 1 - 1e-12)) - self._intercept(week)) / GAP
        rate, gap = self.rate(week), self.gap(week)
        caught, alarms = (ndtr(gap * (positive - RATE) - signal) for positive in (1, 0))
        return CATCH * rate * caught + FALSE_ALARM * (1 - rate) * alarms


def jump(random, before, after):
    """In a week from the 10th to the 21st."""
    when = random.uniform(9, 21)
    return lambda week: np.where(week < when, before, after)


def slide(random, before, after):
    """From one of the first 12 weeks on, and still going at the end."""
    when = random.uniform(0, 12)
    return lambda week: before + (after - before) * np.clip((week - when) / (WEEKS - when), 0, None)


def wobble(random, size):
    moves = random.normal(0, size, WEEKS + 1)
    return lambda week: moves[np.asarray(week, int)]


def season(random, weeks, size):
    phase = random.uniform(0, 2 * np.pi)
    return lambda week: RATE * (1 + size * np.sin(2 * np.pi * week / weeks + phase))


def moving(random):
    risk = wobble(random, 0.1)
    return World(rate=lambda week: RATE * np.exp(risk(week)), offset=wobble(random, 0.08))


CHANGES = {
    "A new model scores 1.2 higher in log odds": lambda random: World(offset=jump(random, 0, 1.2)),
    "The AUC drops from 0.86 to 0.69": lambda random: World(gap=jump(random, GAP, 0.7)),
    "Positives jump from 10% to 25%": lambda random: World(rate=jump(random, RATE, 0.25)),
    "Positives drop from 10% to 4%": lambda random: World(rate=jump(random, RATE, 0.04)),
    "The AUC fades from 0.86 to 0.64": lambda random: World(gap=slide(random, GAP, 0.5)),
    "The model dies": lambda random: World(gap=jump(random, GAP, 0)),
}
NO_CHANGES = {
    "Steady": lambda random: World(),
    "Steady, 1% positive": lambda random: World(rate=lambda week: 0.01),
    "Weeks differ by 10% in risk": moving,
    "A monthly cycle of ±30%": lambda random: World(rate=season(random, 4.35, 0.3)),
    "A quarterly cycle of ±30%": lambda random: World(rate=season(random, 13, 0.3)),
    "Yearly seasons of ±30%, two years": lambda random: World(rate=season(random, 52, 0.3), weeks=104),
    "Yearly seasons of ±30%, one year": lambda random: World(rate=season(random, 52, 0.3), weeks=52),
    "Yearly seasons of ±30%, half a year": lambda random: World(rate=season(random, 52, 0.3)),
    "Positives take 21 days on average": lambda random: World(
        known=lambda positive, age, luck: ~positive | (luck < 1 - np.exp(-age / 21))
    ),
    "Positives take 30 to 60 days": lambda random: World(
        known=lambda positive, age, luck: ~positive | (age > 30 + 30 * luck)
    ),
    "Negatives take up to 60 days": lambda random: World(
        known=lambda positive, age, luck: positive | (age > 60 * luck)
    ),
}


def advise(world, cases, settings, once_ranked=False):
    """The advice's regret, and whether its interval covers its gain."""
    _, ruling = Recommender(cases, settings, once_ranked=once_ranked).recommend(settings.payoff, Limits())
    advice, subject, reference = (
        world.worth(each.policy.cutoff) for each in (ruling.recommended, ruling.subject, ruling.reference)
    )
    best = world.worth(np.linspace(0, 1, 2001)).max()
    return best - advice, ruling.gain.low - 1e-6 <= subject - reference <= ruling.gain.high + 1e-6


def after_changes(runs, random):
    # Real changes, so the outcomes are all in. The last rows leave that unsaid.
    settled = SETTINGS.model_copy(update={"maturity_days": 0})
    totals = {"All": [], "All, without `maturity_days = 0`": []}
    rows = []

    def row(name, volume, results):
        found, regret, covered, pooled_regret, pooled_covered = np.mean(results, axis=0)
        share = regret / pooled_regret
        cells = (f"{found:.0%}", f"{regret:.2f}", f"{pooled_regret:.2f}", f"{share:.0%}", f"{covered:.0%}")
        return (
            name,
            volume,
            *cells,
            f"{pooled_covered:.0%}",
            met(share <= MOST_REGRET and covered >= LEAST_COVERAGE),
        )

    for name, make in CHANGES.items():
        for volume in VOLUMES:
            for _ in range(runs):
                world = make(random)
                cases = world.cases(volume, random)
                pooled, advised = advise(world, cases, SETTINGS), {}
                for results, settings in zip(totals.values(), (settled, SETTINGS), strict=True):
                    history = History(cases, settings, ("p",))
                    days = history.first, history.end
                    if days not in advised:
                        advised[days] = advise(world, history.present, settings, history.once_ranked)
                    results.append((history.change is not None, *advised[days], *pooled))
            rows.append(row(name, f"{volume:,}", totals["All"][-runs:]))
    header = (
        "Change",
        "Cases a week",
        "Found",
        "Regret",
        "Pooled",
        "Share of that",
        "Covered",
        "Pooled",
        "Target",
    )
    rows += [row(name, "both", results) for name, results in totals.items()]
    print_table(f"Next week's regret per case, and the interval's coverage ({runs} runs a row)", header, rows)


def false_claims(runs, random):
    def cells(make, volume):
        found = [History(make(random).cases(volume, random), SETTINGS, ("p",)) for _ in range(runs)]
        return np.mean([(each.change is not None, each.unfinished is not None) for each in found], axis=0)

    rows = []
    for name, make in NO_CHANGES.items():
        shares = [cells(make, volume) for volume in VOLUMES]
        texts = (f"{claimed:.1%} / {doubted:.0%}" for claimed, doubted in shares)
        rows.append((name, *texts, met(max(claimed for claimed, _ in shares) <= MOST_CLAIMS)))
    header = ("Data", *(f"{each:,} cases a week" for each in VOLUMES), f"At most {MOST_CLAIMS:.0%}")
    print_table(f"Memos that claim a change / that name both readings ({runs} runs a cell)", header, rows)


def public_files():
    """``REPORTGEN_REFERENCE_DATA`` holds the NFL games, and ``REPORTGEN_BANK_DATA`` names the bank's file."""
    folder, bank = os.environ.get("REPORTGEN_REFERENCE_DATA"), os.environ.get("REPORTGEN_BANK_DATA")
    if bank:
        for payoff in ("tp=72,fp=-8", "tp=30,fp=-20"):
            yield "Bank calls", bank, {"label": "y", "score": "p", "payoff": payoff}
    if folder:
        games = pd.read_csv(Path(folder) / "nfl_elo_games.csv").query("result1 != 0.5")
        for payoff in ("tp=1,fp=-1", "tp=1,fp=-3"):
            yield "NFL games", games, {"label": "result1", "score": "elo_prob1", "payoff": payoff}


def walk(name, data, settings):
    found = reportgen.analyze(data, **settings, date="date", maturity_days=0).results.over_time
    change, steps = found.change, found.walk_forward
    gains = (each.times(1000) for each in (steps.whole.gain, steps.pooled_gain))
    what = f"{change.kind} in `{change.what}`, {change.on}" if change else "none"
    worths = (f"{each.value:,.0f} ({each.low:,.0f} to {each.high:,.0f})" for each in gains)
    return name, f"`{settings['payoff']}`", what, f"`{found.against}`", *worths


def main(runs=50, seed=0):
    random = np.random.default_rng(seed)
    after_changes(runs, random)
    false_claims(3 * runs, random)
    header = ("File", "Payoff", "Latest change", "Against", "Walk forward", "Pooled")
    print_table("Gain per 1,000 later cases", header, [walk(*each) for each in public_files()])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
