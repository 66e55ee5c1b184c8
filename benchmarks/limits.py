"""How often a limit breaks, with ``confidence`` and without: ``python -m benchmarks.limits [SEED]``."""

import sys
import warnings

import numpy as np

from benchmarks import sampling
from benchmarks.simulated import COMMON, RARE, met, population, print_table
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.errors import InputError
from reportgen.settings import Settings

RUNS = 400
BAD_RATE = {"max_bad_rate": 0.05}
# By name: the kind of score, its shape, the rows, how they are drawn, and the settings.
SETTINGS = {
    "bad rate 5%, 500 rows": ("calibrated", COMMON, 500, sampling.simple, BAD_RATE),
    "bad rate 5%, 5,000 rows": ("calibrated", COMMON, 5000, sampling.simple, BAD_RATE),
    "bad rate 2%, rare positives": ("calibrated", RARE, 5000, sampling.simple, {"max_bad_rate": 0.02}),
    "bad rate 5%, over-confident": ("over-confident", COMMON, 2000, sampling.simple, BAD_RATE),
    "bad rate 5%, with a floor": ("floor and ceiling", RARE, 2000, sampling.simple, BAD_RATE),
    "bad rate 10%, stratified weights": (
        "calibrated",
        COMMON,
        2000,
        sampling.score_stratified,
        {"max_bad_rate": 0.1},
    ),
    "recall 90%": ("calibrated", RARE, 2000, sampling.simple, {"min_recall": 0.9}),
    "recall 80%, stratified weights": (
        "calibrated",
        RARE,
        2000,
        sampling.score_stratified,
        {"min_recall": 0.8},
    ),
    "hit rate 70%": ("calibrated", COMMON, 2000, sampling.simple, {"min_precision": 0.7}),
    "hit rate 25%, case-control": ("calibrated", RARE, 2000, sampling.case_control, {"min_precision": 0.25}),
    "false alarms 5%, with a payoff": (
        "calibrated",
        RARE,
        2000,
        sampling.simple,
        {"max_false_alarm_rate": 0.05, "payoff": "fp=-1,fn=-20"},
    ),
    "capacity 30% and recall 60%": (
        "calibrated",
        RARE,
        2000,
        sampling.simple,
        {"capacity": "30%", "min_recall": 0.6},
    ),
}


def true_sums(world, flags):
    """The expected flagged negatives and positives of the whole population, as the limits read them."""
    return np.array([[flags @ (1 - world.chances)], [flags @ world.chances]])


def advice(cases, settings):
    """The policy that a memo would recommend, or None."""
    try:
        recommender = Recommender(cases, settings)
    except InputError:
        return None
    limits = recommender.tuner.limits(settings)
    if settings.payoff is None:
        tuning = recommender.without_payoff(limits)
        return tuning and tuning.best.policy
    found = recommender.recommend(settings.payoff, limits)
    return found and found[1].recommended.policy


def left_alone_by_mapie(world, cases, most):
    """Learn-then-Test over the percentiles of the scores, by each of MAPIE's two ways to share the risk.

    Its default thresholds start at 0, which leaves no case alone and then makes it find nothing. A fixed
    sequence stops at its first failure, so it starts where a tenth of the cases are left alone.
    """
    from mapie.risk_control import BinaryClassificationController, negative_predictive_value

    scores, shares = world.cases.scores["score"], []
    for method, first in (("bonferroni_holm", 2), ("fixed_sequence", 10)):
        controller = BinaryClassificationController(
            lambda each: np.column_stack([1 - each, each]),
            negative_predictive_value,
            1 - most,
            confidence_level=0.95,
            best_predict_param_choice=negative_predictive_value,
            list_predict_params=np.percentile(scores, range(first, 100)),
            fwer_method=method,
        )
        with warnings.catch_warnings(action="ignore"):
            valid = controller.calibrate(cases.scores["score"], cases.outcome).valid_predict_params
        shares.append(float(np.mean(scores < valid.max())) if len(valid) else 0.0)
    return shares


def measure(name, seed, runs=RUNS, with_peer=True):
    kind, shape, rows, draw, given = SETTINGS[name]
    random = np.random.default_rng([seed, list(SETTINGS).index(name)])
    world, plain = population(kind, shape, random), Settings.read(given)
    sure, total = Settings.read(given | {"confidence": "95%"}), true_sums(world, np.ones(len(world.chances)))
    limits, found, paired = Limits.of(plain), [], []
    for run in range(runs):
        cases, row = draw(world, rows, random), []
        for settings in (plain, sure):
            policy = advice(cases, settings)
            flags = np.ones(len(world.chances)) if policy is None else policy.flags(world.cases)
            row += [policy is not None and not limits.allow(true_sums(world, flags), total), 1 - flags.mean()]
        found.append(row)
        # MAPIE is slow, so the two are compared on every fourth sample.
        if with_peer and "max_bad_rate" in given and cases.weight is None and run % 4 == 0:
            paired.append([row[-1], *left_alone_by_mapie(world, cases, given["max_bad_rate"])])
    broken, _, sure_broken, alone = np.mean(found, axis=0)
    alone, *peer = np.mean(paired, axis=0) if paired else [alone]
    return broken, sure_broken, alone, max(peer, default=None)


def main(seed=1):
    rows = []
    for name in SETTINGS:
        broken, sure_broken, alone, peer = measure(name, int(seed))
        theirs = "" if peer is None else f"{peer:.1%}"
        goal = sure_broken <= 0.05 and alone >= (peer or 0)
        rows.append(
            [name, f"{broken:.1%}", f"{sure_broken:.1%}", f"{alone:.1%}" * bool(theirs), theirs, met(goal)]
        )
    header = ["Limit", "Breaks without", "Breaks with 95%", "Left alone", "MAPIE", "Goals"]
    print_table("Limits that hold", header, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
