"""Whether intervals hold the truth, and claims are false, as often as a memo says. All data is simulated.

python -m benchmarks.honesty [SEED]
"""

import sys
from dataclasses import replace
from functools import cache, partial

import numpy as np

from benchmarks import sampling
from benchmarks.simulated import COMMON, VERY_RARE, met, noise, population, print_table, twins, with_amounts
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import FLAG_ALL, FLAG_NONE, PerCase, Threshold
from reportgen.analysis.core.strata import stratify
from reportgen.analysis.evaluation import exact_trials
from reportgen.analysis.memo.analysis import MemoAnalysis
from reportgen.analysis.memo.capacity import recall_target
from reportgen.analysis.segments import break_down
from reportgen.analysis.stats import intervals, metrics
from reportgen.analysis.stats.metrics import cautious_auc
from reportgen.analysis.tuning.recommender import Recommender, sample_of
from reportgen.analysis.tuning.verdict import UNRANKED
from reportgen.cases import Categories
from reportgen.errors import InputError
from reportgen.settings import Settings

RUNS = 600
FRAUD, MILD, DIRE = ({"payoff": {"fp": -1, "fn": -ratio}} for ratio in (20, 3, 500))
RECOVERY = {"payoff": {"tp": "0.8*amount-120", "fp": -120}}
CAPPED = {"capacity": "10%"}

plain = population
common = partial(population, shape=COMMON)
very_rare = partial(population, shape=VERY_RARE)
lognormal = partial(with_amounts, lambda random, size: random.lognormal(7, 1.2, size))
heavy = partial(with_amounts, lambda random, size: random.lognormal(6, 2, size))
pareto = partial(with_amounts, lambda random, size: 700 * (1 + random.pareto(1.5, size)))

# By name: the population, how a sample is drawn, its rows and the settings.
COVERAGE = {
    "100 rows": (common, sampling.simple, 100, MILD),
    "500 rows": (plain, sampling.simple, 500, FRAUD),
    "500 rows, mild costs": (plain, sampling.simple, 500, MILD),
    "10,000 rows": (plain, sampling.simple, 10_000, FRAUD),
    "100,000 rows": (plain, sampling.simple, 100_000, FRAUD),
    "threshold in use near the best": (plain, sampling.simple, 2000, FRAUD | {"current_threshold": 0.06}),
    "tree": (partial(population, "tree"), sampling.simple, 2000, FRAUD),
    "points": (partial(population, "points"), sampling.simple, 2000, FRAUD),
    "plateaus": (partial(population, "plateaus"), sampling.simple, 2000, MILD),
    "rare costly misses": (very_rare, sampling.simple, 4000, DIRE),
    "rare costly misses, low threshold in use": (
        very_rare,
        sampling.simple,
        4000,
        DIRE | {"current_threshold": 0.0005},
    ),
    "capacity, 500 rows": (plain, sampling.simple, 500, FRAUD | CAPPED),
    "capacity, 10,000 rows": (plain, sampling.simple, 10_000, FRAUD | CAPPED),
    "capacity, threshold in use near it": (
        plain,
        sampling.simple,
        2000,
        FRAUD | CAPPED | {"current_threshold": 0.2},
    ),
    "recall of at least 90%": (plain, sampling.simple, 2000, MILD | {"min_recall": "90%"}),
    "random weights": (plain, sampling.random_weights, 2000, FRAUD),
    "case-control weights": (plain, sampling.case_control, 1000, FRAUD),
    "score-stratified weights": (plain, sampling.score_stratified, 2000, FRAUD),
    "score-stratified weights, points": (
        partial(population, "points"),
        sampling.score_stratified,
        2000,
        FRAUD,
    ),
    "score-stratified weights, low threshold in use": (
        plain,
        sampling.score_stratified,
        1000,
        FRAUD | {"current_threshold": 0.01},
    ),
    "base rate": (plain, sampling.balanced, 1000, FRAUD),
    "12 groups": (common, partial(sampling.grouped, 12), 600, MILD),
    "30 groups": (common, partial(sampling.grouped, 30), 600, MILD),
    "100 groups": (common, partial(sampling.grouped, 100), 1000, MILD),
    "400 groups": (plain, partial(sampling.grouped, 400), 2000, FRAUD),
    "lognormal amounts (σ 1.2)": (lognormal, sampling.simple, 2000, RECOVERY),
    "lognormal amounts (σ 2)": (heavy, sampling.simple, 2000, RECOVERY),
    "Pareto amounts (α 1.5)": (pareto, sampling.simple, 2000, RECOVERY),
    "amounts and capacity": (lognormal, sampling.simple, 2000, RECOVERY | CAPPED),
    "two models": (twins, sampling.simple, 2000, FRAUD),
}
# By name: the same, for policies that were set beforehand, where few groups hold the positives.
FEW_GROUPS = {
    f"{groups} groups, {share} positive": (make, partial(sampling.grouped, groups), rows, FRAUD)
    for groups, share, make, rows in (
        (12, "7%", plain, 600),
        (12, "31%", common, 600),
        (30, "7%", plain, 600),
        (100, "7%", plain, 1000),
        (400, "7%", plain, 2000),
    )
}
NOISE = {
    "100 rows": (noise, sampling.simple, 100, FRAUD),
    "10,000 rows": (noise, sampling.simple, 10_000, FRAUD),
    "capacity": (noise, sampling.simple, 2000, FRAUD | CAPPED),
    "random weights": (noise, sampling.random_weights, 2000, FRAUD),
    "score-stratified weights": (noise, sampling.score_stratified, 2000, FRAUD),
    "30 groups": (noise, partial(sampling.grouped, 30), 600, FRAUD),
    "three models": (partial(noise, 3), sampling.simple, 1000, FRAUD),
}
EQUALS = {
    "500 rows": (twins, sampling.simple, 500, FRAUD),
    "10,000 rows": (twins, sampling.simple, 10_000, FRAUD),
    "capacity": (twins, sampling.simple, 2000, FRAUD | CAPPED),
    "no payoff": (twins, sampling.simple, 2000, {}),
}
AMOUNTS = {
    "lognormal (σ 1.2), 500 rows": (lognormal, sampling.simple, 500, RECOVERY),
    "lognormal (σ 1.2), 10,000 rows": (lognormal, sampling.simple, 10_000, RECOVERY),
    "lognormal (σ 1.2), capacity": (lognormal, sampling.simple, 2000, RECOVERY | CAPPED),
    "lognormal (σ 2)": (heavy, sampling.simple, 2000, RECOVERY),
    "Pareto (α 1.5)": (pareto, sampling.simple, 2000, RECOVERY),
}
SAMPLES = {
    "500 rows": (plain, sampling.simple, 500, FRAUD),
    "10,000 rows": (plain, sampling.simple, 10_000, FRAUD),
    "random weights": (plain, sampling.random_weights, 2000, FRAUD),
    "score-stratified weights": (plain, sampling.score_stratified, 2000, FRAUD),
    "score-stratified weights, 500 rows": (plain, sampling.score_stratified, 500, FRAUD),
    "case-control weights": (plain, sampling.case_control, 1000, FRAUD),
    "400 groups": (plain, partial(sampling.grouped, 400), 2000, FRAUD),
}


class Experiment:
    def __init__(self, seed, make, draw, rows, settings):
        self.world, self.random = make(), np.random.default_rng([seed, rows])
        self._draw = partial(draw, self.world, rows, self.random)
        given_rate = {"base_rate": self.world.chances.mean()} if draw is sampling.balanced else {}
        self.settings = Settings.read(settings | given_rate)

    def samples(self, runs=RUNS):
        return (self._draw() for _ in range(runs))

    def recommend(self, cases):
        recommender = Recommender(cases, self.settings)
        return recommender, *recommender.recommend(self.settings.payoff, Limits.of(self.settings))

    def truth(self):
        """Any policy's true worth."""
        return cache(self.world.worth(self.settings.payoff).of)


def rate(hits):
    return f"{np.mean(hits):.1%}"


def coverage(experiment):
    worth, found = experiment.truth(), []
    for cases in experiment.samples():
        *_, ruling = experiment.recommend(cases)
        # The gain of a policy over itself is exactly 0, which would flatter the coverage.
        if ruling.subject.policy != ruling.reference.policy:
            true, gain = worth(ruling.subject.policy) - worth(ruling.reference.policy), ruling.gain
            found.append((gain.value - true, gain.low - true, gain.high - true))
    error, low, high = np.array(found).T
    held = (low <= 0) & (high >= 0)
    needed = np.ptp(np.quantile(error, [0.025, 0.975]))
    width = np.median(high - low)
    prize = experiment.world.prize(experiment.settings.payoff)
    return [
        str(len(held)),
        rate(held),
        rate(low > 0),
        f"{width / prize:.1%}",
        f"{width / needed:.2f}",
        met(held.mean() >= 0.93),
    ]


def fixed_gains_held(experiment, runs=RUNS):
    """For three pairs of policies: the coverage, over the samples on which the two differ at all."""
    low, high = (Threshold("score", "high", each) for each in (0.05, 0.2))
    held = {pair: [] for pair in ((low, FLAG_NONE), (high, FLAG_NONE), (low, FLAG_ALL))}
    worth, payoffs = experiment.truth(), PayoffMatrix.of(experiment.settings.payoff, ())
    for cases in experiment.samples(runs):
        sample = sample_of(cases, experiment.settings)
        for (policy, rival), found in held.items():
            trial, reference = exact_trials(sample, [policy, rival])
            if sample.seen.all() and trial.share != reference.share:
                found.append(not trial.gain_over(reference, payoffs).excludes(worth(policy) - worth(rival)))
    return np.array([np.mean(each) for each in held.values()])


def fixed_gain_coverage(experiment):
    held = fixed_gains_held(experiment)
    return [*(f"{each:.1%}" for each in held), met(held.min() >= 0.93)]


def claims_on_noise(experiment):
    """Any verdict counts that takes the ranking for real, even where it says that the model does not pay."""
    claims = []
    for cases in experiment.samples():
        try:
            claims.append(experiment.recommend(cases)[2].reason not in UNRANKED)
        except InputError:
            # Refused, as inverted or as holding one class.
            claims.append(False)
    return [rate(claims), met(np.mean(claims) < 0.05)]


def called_different(experiment):
    contests = (MemoAnalysis(cases, experiment.settings).results.contest for cases in experiment.samples())
    different = [not contest.too_close for contest in contests]
    return [rate(different), met(np.mean(different) <= 0.05)]


def per_case_gain(experiment):
    worth, found = experiment.truth(), []
    for cases in experiment.samples(RUNS // 3):
        _, tuning, ruling = experiment.recommend(cases)
        trials = (tuning.thresholds["score"], tuning.per_case["score"], ruling.recommended)
        found.append(
            [*(worth(each.policy) for each in trials), isinstance(ruling.recommended.policy, PerCase)]
        )
    *earned, chosen = np.mean(found, axis=0)
    return [*(f"{each:.1f}" for each in earned), f"{earned[1] / earned[0] - 1:+.0%}", f"{chosen:.0%}"]


def false_segments(experiment):
    pointed_out = {2: [], 12: []}
    payoffs = PayoffMatrix.of(experiment.settings.payoff, ())
    for cases in experiment.samples():
        _, tuning, _ = experiment.recommend(cases)
        # A customer stays in one segment.
        member = np.arange(len(cases)) if cases.group is None else cases.group
        for size, hits in pointed_out.items():
            codes = experiment.random.integers(size, size=len(cases))[member]
            segments = {"region": Categories(codes, tuple("ABCDEFGHIJKL"[:size]))}
            sample = sample_of(replace(cases, segments=segments), experiment.settings)
            found = break_down(sample, "region", {"best": tuning.best.policy}, "best", payoffs, 0)
            hits.append(bool(found.differences))
    return [*map(rate, pointed_out.values()), met(max(map(np.mean, pointed_out.values())) <= 0.05)]


def shares_held(experiment, runs=RUNS):
    """For recall, precision and the share flagged: the worst coverage when 5%, 20% or 60% are flagged."""
    world, held = experiment.world, []
    scores = world.cases.scores["score"]
    truths = {}
    for threshold in np.quantile(scores, [0.95, 0.8, 0.4]).tolist():
        caught = world.chances[flagged := scores >= threshold]
        truths[threshold] = (caught.sum() / world.chances.sum(), caught.mean(), flagged.mean())
    measures = (intervals.recall, intervals.precision, intervals.flagged_share)
    for cases in experiment.samples(runs):
        sample = sample_of(cases, experiment.settings)
        for threshold, truth in truths.items():
            strata = stratify(sample, [(cases.scores["score"] >= threshold).view(np.int8)])
            found = (measure(strata, strata.codes[0]) for measure in measures)
            held.append([not each.excludes(true) for each, true in zip(found, truth, strict=True)])
    return np.reshape(held, (-1, len(truths), len(measures))).mean(axis=0).min(axis=0)


def share_coverage(experiment):
    worst = np.append(shares_held(experiment), auc_held(experiment))
    return [*(f"{each:.1%}" for each in worst), met(worst.min() >= 0.93)]


def auc_held(experiment, runs=RUNS):
    # Populations are in the order of their scores.
    chances = experiment.world.chances
    truth = chances @ np.cumsum(1 - chances) / chances.sum() / (1 - chances).sum()
    samples = (sample_of(cases, experiment.settings) for cases in experiment.samples(runs))
    aucs = (cautious_auc(each, "score", metrics.measure(each, "score")) for each in samples)
    return np.mean([not each.excludes(truth) for each in aucs])


def sure_recalls(experiment, runs=RUNS):
    """By target: what checking each promised share of the population truly catches."""
    world = experiment.world
    recalls = np.cumsum(world.chances[np.argsort(-world.cases.scores["score"])]) / world.chances.sum()
    caught = {0.8: [], 0.9: []}
    for cases in experiment.samples(runs):
        cross_fit = Recommender(cases, experiment.settings).cross_fit
        for target, found in caught.items():
            if (share := recall_target(cross_fit, "score", target, None).confident_share) is not None:
                found.append(recalls[round(share * len(recalls)) - 1])
    return caught


def sure_recall(experiment):
    return [
        f"{rate(np.array(found) >= target)} of {len(found)} ({np.mean(found):.0%})"
        if found
        else "none promised"
        for target, found in sure_recalls(experiment).items()
    ]


TABLES = (
    (
        "The 95% interval of the gain",
        COVERAGE,
        coverage,
        ("Runs", "Covers", "Truth below", "Width", "÷ needed", "At least 93%"),
    ),
    (
        "The 95% intervals of shares and of the AUC",
        SAMPLES,
        share_coverage,
        ("Recall", "Precision", "Share flagged", "AUC", "At least 93%"),
    ),
    (
        "The 95% interval of a fixed policy's gain, with groups",
        FEW_GROUPS,
        fixed_gain_coverage,
        ("0.05 over nobody", "0.2 over nobody", "0.05 over everyone", "At least 93%"),
    ),
    ("Pure noise", NOISE, claims_on_noise, ("Claims that the model helps", "Under 5%")),
    ("Two equally good models", EQUALS, called_different, ("Called different", "At most 5%")),
    (
        "True gain per case with amounts",
        AMOUNTS,
        per_case_gain,
        ("One threshold", "Per-case rule", "Recommended", "Rule adds", "Rule chosen"),
    ),
    (
        "A segment pointed out where none differs",
        SAMPLES,
        false_segments,
        ("2 segments", "12 segments", "At most 5%"),
    ),
    (
        "The 95% sure share reaches its recall (mean recall)",
        SAMPLES,
        sure_recall,
        ("Target 80%", "Target 90%"),
    ),
)


def main(seed=1):
    for title, settings, measure, header in TABLES:
        rows = ([name, *measure(Experiment(seed, *each))] for name, each in settings.items())
        print_table(title, ("Setting", *header), rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
