"""How often the summary raises an alert on stable simulated data, and how soon it catches a planted shift.

Every check is on: there is a payoff, a capacity that the policy just fills, and a floor on recall.
"""

import datetime
import sys
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from benchmarks.simulated import met, print_table
from reportgen.analysis.core.policy import Threshold
from reportgen.analysis.stats.probability_curve import logit, sigmoid
from reportgen.analysis.summary.results import summarise
from reportgen.analysis.summary.schedule import Schedule, Stint
from reportgen.cases import Cases
from reportgen.settings import Settings

MONDAY = datetime.date(2026, 1, 5)
SPREAD = 1.4
VOLUMES = (200, 2_000, 10_000)
# The mean log odds for each base rate, and the best threshold under the payoff that goes with it.
BASE_RATES = {"1%": (-5.5, 0.03), "8%": (-3.2, 0.15), "30%": (-1.15, 0.4)}
# The standard deviation between weeks of the log volume, and of the log odds of scores and of outcomes.
MOVEMENT = {"none": (0, 0, 0), "ordinary": (0.1, 0.05, 0.08)}
HISTORIES = (1, 3, 6, 12, 26)
WEEKS_WATCHED, TARGET = 4, 0.05


@dataclass(frozen=True)
class Shift:
    volume: float = 1.0
    scores: float = 0.0
    risk: float = 0.0
    # The share of cases whose score is that of another case.
    scrambled: float = 0.0


STABLE = Shift()
SHIFTS = {
    "Volume falls by 40%": Shift(volume=0.6),
    "Scores rise by 0.3 in log odds": Shift(scores=0.3),
    "Scores rise by 0.6 in log odds": Shift(scores=0.6),
    "Positives' odds rise by 65%": Shift(risk=0.5),
    "Half of the scores become noise": Shift(scrambled=0.5),
}


def simulate(shifts, volume, base_rate, movement, random):
    """One week for each shift."""
    weeks = []
    for week, shift in enumerate(shifts):
        size, mix, risk = random.normal(0, MOVEMENT[movement])
        rows = random.poisson(volume * shift.volume * np.exp(size))
        truth = random.normal(BASE_RATES[base_rate][0] + mix, SPREAD, rows)
        seen = np.where(random.random(rows) < shift.scrambled, np.roll(truth, 1), truth)
        outcome = random.random(rows) < sigmoid(truth + risk + shift.risk)
        day = np.datetime64(MONDAY) + 7 * week + random.integers(7, size=rows)
        weeks.append((outcome.astype(np.int8), sigmoid(seen + shift.scores), day))
    outcome, score, day = map(np.concatenate, zip(*weeks, strict=True))
    return Cases(outcome, {"score": score}, date=day)


@cache
def settings_for(volume, base_rate):
    centre, threshold = BASE_RATES[base_rate]
    truth = np.random.default_rng(0).normal(centre, SPREAD, 10**6)
    flagged = truth >= logit(threshold)
    recall = sigmoid(truth[flagged]).sum() / sigmoid(truth).sum()
    return Settings.read(
        {
            "every": "week",
            "current_threshold": threshold,
            "payoff": {"tp": -1, "fp": -1, "fn": -1 / threshold},
            "volume": volume,
            "capacity": int(np.ceil(volume * flagged.mean())),
            "gates": {"min_recall": 0.9 * recall},
        }
    )


def after(weeks, cases, volume, base_rate):
    settings = settings_for(volume, base_rate)
    policy = Threshold("score", "high", settings.current_threshold)
    return summarise(
        cases,
        Schedule((Stint(policy),)),
        settings.model_copy(update={"as_of": MONDAY + datetime.timedelta(7 * weeks)}),
    )


def stable(runs, random):
    rows, kinds, alerts, reviews, behind = [], Counter(), Counter(), 0, 0
    for movement, volume in product(MOVEMENT, VOLUMES):
        fired = Counter()
        for base_rate, run in product(BASE_RATES, range(runs)):
            weeks = 1 + HISTORIES[run % len(HISTORIES)]
            result = after(
                weeks, simulate([STABLE] * weeks, volume, base_rate, movement, random), volume, base_rate
            )
            fired[base_rate] += result.status in ("alert", "empty", "stale")
            reviews += result.review is not None
            behind += result.behind is not None
            kinds.update(each.kind for each in result.alerts)
        alerts[movement] += fired.total()
        shares = [*(fired[each] / runs for each in BASE_RATES), fired.total() / runs / len(BASE_RATES)]
        rows.append([movement, f"{volume:,}", *(f"{share:.1%}" for share in shares)])
    header = ["Movement between weeks", "Cases a week", *(f"{each} positive" for each in BASE_RATES), "All"]
    print_table(f"Stable weeks that raise any alert ({runs} independent weeks a cell)", header, rows)
    weeks = runs * len(VOLUMES) * len(BASE_RATES)
    print()
    for movement, count in alerts.items():
        share = count / weeks
        print(
            f"- Movement {movement}: {share:.1%} of {weeks:,}. At most {TARGET:.0%}: {met(share <= TARGET)}."
        )
    print(f"- By kind: {', '.join(f'{kind} {count}' for kind, count in kinds.most_common())}.")
    print(f"- A review was proposed, though the threshold is the best, in {reviews} of {2 * weeks:,}.")
    print(f"- The policy was said to be behind over the weeks compared in {behind} of {2 * weeks:,}.")


def planted(runs, random, history=12):
    def delay(shift, volume):
        cases = simulate([STABLE] * history + [shift] * WEEKS_WATCHED, volume, "8%", "ordinary", random)
        weeks = range(1, WEEKS_WATCHED + 1)
        return next((week for week in weeks if after(history + week, cases, volume, "8%").alerts), np.inf)

    def caught(shift, volume):
        delays = np.array([delay(shift, volume) for _ in range(runs)])
        return f"{np.mean(delays == 1):.0%} / {np.isfinite(delays).mean():.0%}"

    print_table(
        f"Shifts caught in their first week / within {WEEKS_WATCHED} ({runs} runs a cell)",
        [f"After {history} ordinary weeks, 8% positive", *(f"{each:,} cases a week" for each in VOLUMES)],
        ([name, *(caught(shift, volume) for volume in VOLUMES)] for name, shift in SHIFTS.items()),
    )


def main(runs=60):
    random = np.random.default_rng(0)
    stable(runs, random)
    planted(runs // 3, random)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
