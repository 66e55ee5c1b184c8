"""How much payoff the recommendation loses against the true best threshold, beside other ways to choose.

    python -m benchmarks.quality [SEED]

Regret is that loss as a percentage of what a perfect classifier gains over flagging nobody.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

from benchmarks.sampling import simple
from benchmarks.simulated import COMMON, KINDS, RARE, Worth, met, population, print_table
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.tuning.candidates import best_in_sample
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.cases import Cases
from reportgen.settings import Settings
from reportgen.settings.payoff import Payoff

SIZES = (500, 2000, 10_000, 100_000)
# A miss costs this many false alarms.
RATIOS = (1, 4, 20, 100)
# Each has a population of its own, so that no one tree decides its line.
RUNS = 40
SPLITS = 40
# The second is the tuned threshold, which a verdict may set aside.
METHODS = ("Recommended", "Before the verdict", "Best cut", "scikit-learn")
# By file: the label, its positive value and the scores.
REAL = {
    "segment_logistic": ("Class", "good", (".pred_good", "nb_pred_good")),
    "two_class_example": ("truth", "Class1", ("Class1",)),
    "dcurves_df_binary": ("cancer", True, ("cancerpredmarker",)),
    "german_credit_j48": ("actual", "bad", ("p_bad",)),
    "nfl_elo_games": ("result1", 1, ("elo_prob1",)),
    "sas_em_audit_native": ("Adjusted", 1, ("EM_EVENTPROBABILITY",)),
    "rapidminer_audit_joined": ("Adjusted", 1, ("confidence(1)",)),
    "asah": ("outcome", "Poor", ("s100b", "wfns")),
    "niamey_rain": ("obs", 1, ("Logistic", "ENS")),
}


class GivenScores(ClassifierMixin, BaseEstimator):
    """A classifier whose one feature is its score."""

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def decision_function(self, X):
        return X[:, 0]


def tuned_by_scikit_learn(cases, ratio):
    """With its defaults: five folds and 100 thresholds."""

    def payoff(outcome, flagged):
        caught = np.count_nonzero(outcome & flagged)
        return ((ratio + 1) * caught - np.count_nonzero(flagged)) / len(outcome)

    with config_context(skip_parameter_validation=True):
        tuner = TunedThresholdClassifierCV(GivenScores(), scoring=make_scorer(payoff))
        return tuner.fit(cases.scores["score"][:, None], cases.outcome).best_threshold_


def regrets(cases, worths, positives):
    """By cost ratio and method. ``positives`` is their share where ``worths`` are counted."""
    recommender, found = Recommender(cases, Settings()), []
    for ratio, worth in zip(RATIOS, worths, strict=True):
        payoff = Payoff(fp=-1, fn=-ratio)
        tuning, ruling = recommender.recommend(payoff, Limits())
        earned = (
            worth.of(ruling.recommended.policy),
            worth.of(tuning.best.policy),
            worth.of(best_in_sample(recommender.sample, "score", PayoffMatrix.of(payoff, ()))),
            worth.at(tuned_by_scikit_learn(cases, ratio)),
        )
        found.append(100 * (worth.best - np.array(earned)) / (ratio * positives))
    return found


def simulate(kind, seed):
    """Regrets by run, size, cost ratio and method."""
    found = []
    for run in range(RUNS):
        random = np.random.default_rng([seed, list(KINDS).index(kind), run])
        world = population(kind, (RARE, COMMON)[run % 2], random)
        worths = [world.worth(Payoff(fp=-1, fn=-ratio)) for ratio in RATIOS]
        found.append([regrets(simple(world, rows, random), worths, world.chances.mean()) for rows in SIZES])
    return found


def real_columns(folder):
    for name, (label, positive, columns) in REAL.items():
        frame = pd.read_csv(folder / f"{name}.csv")
        # Drawn games have no outcome.
        frame = frame[frame[label] != 0.5]
        outcome = (frame[label] == positive).to_numpy(np.int8)
        for column in columns:
            yield f"{name}: `{column}`", Cases(outcome, {"score": frame[column].to_numpy(float)})


def split_halves(cases, seed):
    """Regrets by split, cost ratio and method: chosen on one half, against the other half's best cut."""
    random, found = np.random.default_rng(seed), []
    for _ in range(SPLITS):
        first = random.permutation(len(cases)) % 2 == 0
        other = cases.take(~first)
        worths = [Worth(other, np.where(other.outcome, ratio, -1.0)) for ratio in RATIOS]
        found.append(regrets(cases.take(first), worths, other.outcome.mean()))
    return found


def means(found):
    return np.reshape(found, (-1, len(METHODS))).mean(axis=0)


def line(name, found):
    ours, _, cut, peer = regret = means(found)
    return [name, *(f"{each:.3f}" for each in regret), f"{ours / cut:.2f}", f"{ours / peer:.2f}"]


def main(seed=1):
    header = (*METHODS, "÷ best cut", "÷ scikit-learn")
    found = np.array([simulate(kind, seed) for kind in KINDS])
    print_table(
        "Mean regret on simulated scores",
        ("Scores", *header, "At most 1.25 × best cut"),
        (
            [*line(kind, each), met(means(each)[0] <= 1.25 * means(each)[2])]
            for kind, each in zip(KINDS, found, strict=True)
        ),
    )
    print_table(
        "By size and by cost",
        ("Setting", *header),
        [line(f"{rows:,} rows", found[:, :, at]) for at, rows in enumerate(SIZES)]
        + [line(f"miss = {ratio} × false alarm", found[:, :, :, at]) for at, ratio in enumerate(RATIOS)]
        + [line("all", found)],
    )
    ours, _, cut, peer = means(found)
    print(f"\n- At most half of the best cut's regret: {ours / cut:.2f}, {met(ours <= cut / 2)}.")
    print(f"- At most a third of scikit-learn's: {ours / peer:.2f}, {met(ours <= peer / 3)}.")

    folder = os.environ.get("REPORTGEN_REFERENCE_DATA")
    if not folder:
        print("\nSplit halves were not run: REPORTGEN_REFERENCE_DATA is not set.")
        return
    real = {
        f"{name}, {len(cases):,} rows": split_halves(cases, seed)
        for name, cases in real_columns(Path(folder))
    }
    print_table(
        "Mean regret on split halves of public files",
        ("Scores", *header),
        [*(line(name, each) for name, each in real.items()), line("all", list(real.values()))],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
