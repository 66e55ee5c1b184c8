"""Simulated jobs that combine the features at random. A seed always gives the same job."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np
import pandas as pd

import reportgen
from reportgen.settings.presets import Preset
from tests.scenarios import sigmoid

DOCUMENTS = ("memo", "approval", "summary")
_AS_OF, _DAYS = pd.Timestamp("2027-01-04"), 42
_PAYOFFS = (
    {"fp": -10, "fn": -90},
    {"tp": -120, "fp": -120, "fn": -2400},
    {"tp": 45.5, "fp": -8},
    {"tp": 10, "fp": -60},
    {"fp": -10, "fn": -11},
    {"tp": "0.8*amount-120", "fp": -120},
    {"fn": "-amount", "fp": -90},
    {"tn": "0.08*amount", "fn": "-0.6*amount"},
)
_CAMPAIGN = {"success_rate": "30%", "volume": 20_000, "period": "week", "confidence": None}
_ASSUMED = (
    {
        "payoff": {"tp": "worth", "fp": -2},
        "assumptions": {"worth": 400},
        "action_cost": 20,
        "success_rate": "40%",
    },
    {**_CAMPAIGN, "payoff": {"tp": 300}, "action_cost": 25, "budget": 50_000},
    {
        **_CAMPAIGN,
        "payoff": {"tp": "margin * min(amount, cap)"},
        "assumptions": {"margin": {"value": "60%", "range": ["50%", "70%"]}, "cap": 2000},
        "action_cost": "0.02 * amount + 5",
        "budget": 60_000,
    },
)
_ACTIONS = (
    {"approve": {"positive": -90}, "review": {"positive": -4, "negative": -4}, "decline": {"negative": -30}},
    {
        "approve": {"positive": "-amount"},
        "review": {"positive": -40, "negative": -40, "capacity": "10%"},
        "decline": {"negative": "-0.3*amount"},
    },
    {
        "pass": {"negative": 20, "positive": -100},
        "query": {"negative": 17, "positive": -50, "capacity": "25%"},
        "inspect": {"negative": 5, "positive": -15, "capacity": "5%"},
        "refuse": {"capacity": "30%"},
    },
)
# What a job with three or more actions keeps of one with two.
_WITH_ACTIONS = (
    "label",
    "score",
    "currency",
    "report_date",
    "volume",
    "period",
    "weight",
    "group",
    "base_rate",
    "segment",
)


@dataclass(frozen=True)
class Job:
    frame: pd.DataFrame
    settings: dict
    # By document, the settings that differ. None leaves one out.
    own: dict
    # Whether the summary's policy, and so its promise, comes from the memo.
    follows_memo: bool = False

    def write(self, document, frame=None):
        write = {"memo": reportgen.analyze, "approval": reportgen.approval, "summary": reportgen.summary}
        settings = {key: each for key, each in (self.settings | self.own[document]).items() if each}
        if document == "summary" and self.follows_memo:
            with TemporaryDirectory() as folder:
                self.write("memo").save(policy := Path(folder, "memo.json"))
                settings |= {"policy": policy, "current_threshold": None}
                return reportgen.summary(self.frame if frame is None else frame, **settings)
        return write[document](self.frame if frame is None else frame, **settings)

    def shuffled(self):
        return self.frame.sample(frac=1, random_state=0, ignore_index=True)


def _cases(random):
    rows = random.choice([24, 80, 400, 1500, 4000], p=[0.1, 0.15, 0.25, 0.3, 0.2])
    log_odds = random.normal(random.choice([-3, -1.5, 0]), random.choice([0.3, 1.4, 1.4, 2.2]), rows)
    label = (random.random(rows) < sigmoid(log_odds)).astype(int)
    label[:4] = [0, 1, 0, 1]

    def seen_with(noise):
        return sigmoid(log_odds + random.normal(0, noise, rows))

    # A good model, a weak one or a useless one.
    score = (seen_with(0.01), seen_with(3), random.permutation(seen_with(0.5)))[
        random.choice(3, p=[0.6, 0.25, 0.15])
    ]
    return pd.DataFrame(
        {
            "label": label,
            "score": score.round(random.choice([1, 2, 6, 6])),
            "other": seen_with(1.2),
            "ranking": seen_with(1.5),
            "rule": (seen_with(1.0) > np.quantile(sigmoid(log_odds), 0.8)).astype(int),
            "amount": random.lognormal(6.5, 1.0, rows).round(2),
            # Not round in binary, so that the order of a sum shows in its last digits.
            "weight": random.choice([1, 2.7, 6.1], rows),
            "customer": random.integers(rows // 2, size=rows),
            "region": random.choice(["North", "South", "East"], rows, p=[0.7, 0.2, 0.1]),
            "day": _AS_OF - pd.to_timedelta(1 + np.arange(rows) % _DAYS, "D"),
        }
    )


def _for_a_validator(seed, has_segment):
    """Every third job has an approval's further evidence and gates."""
    if seed % 3:
        return {}
    gates = (
        "min_gini=0.4,min_ks=0.3,max_auc_drop=0.05,max_brier=0.15,max_false_alarm_rate=30%,max_bad_rate=9%"
    )
    gates += ",min_calibration_slope=0.7,max_observed_over_expected=1.3,max_segment_false_alarm_rate=40%"
    table = {
        "features": ["amount", "region"],
        "findings": [{"text": "Stale", "owner": "Risk", "due": "2027-03-01"}],
    }
    table |= {"grade": "region"} if seed % 2 else {"score_bands": [0.05, 0.2, 0.5]}
    if has_segment:
        gates += ",min_adverse_impact_ratio=0.8,min_segment_auc=0.6"
        table |= {"adverse_impact": "region", "favourable": "not_flagged"}
    return {"gates": gates, "approval": table}


def random_job(seed):
    random = np.random.default_rng(seed)

    def sometimes(chance, *choices):
        return choices[random.integers(len(choices))] if random.random() < chance else {}

    frame = _cases(random)
    settings = {
        "label": "label",
        "score": "score",
        "currency": "USD",
        "report_date": "2027-01-04",
        **sometimes(0.85, *({"payoff": each} for each in _PAYOFFS)),
        **sometimes(0.3, {"capacity": "4%"}, {"capacity": "12.5%"}, {"capacity": "40%"}),
        **sometimes(
            0.25,
            {"min_recall": "80%"},
            {"min_precision": "40%"},
            {"max_false_alarm_rate": "10%"},
            {"max_bad_rate": "5%"},
            {"min_recall": "60%", "confidence": "90%"},
        ),
        **sometimes(0.5, *({"current_threshold": each} for each in (0.05, 0.2, 0.5, 0.7))),
        **sometimes(0.5, {"volume": 1261, "period": "week"}, {"volume": 250_000, "period": "week"}),
        **sometimes(0.25, {"weight": "weight"}),
        **sometimes(0.2, {"group": "customer"}),
        **sometimes(0.15, {"base_rate": "0.7%"}, {"base_rate": "30%"}),
        **sometimes(0.25, {"baseline": "rule"}, {"baseline": "ranking"}),
        **sometimes(0.25, {"segment": "region"}),
    }
    models = sometimes(0.2, {"score": ["score", "other"]})
    priced = {"gates": "min_gain=1,max_psi=0.1"} if "payoff" in settings else {}
    gates = sometimes(0.6, {"gates": "min_auc=0.7,min_recall=60%"}, priced)
    split = sometimes(0.3, {"date": "day", "split_date": "2026-12-21"})
    own = {
        "memo": models,
        "approval": models | gates | split | sometimes(0.2, {"threshold": 0.3}),
        "summary": {
            "date": "day",
            "as_of": "2027-01-04",
            "base_rate": None,
            "current_threshold": settings.get("current_threshold", 0.2),
            **gates,
        },
    }
    if "payoff" in settings:
        settings |= sometimes(0.25, *_ASSUMED)
    # Something for a summary to raise: in the last week the scores rise, or most cases are missing.
    last_week, upset = frame.day >= _AS_OF - pd.Timedelta(days=7), random.random()
    if upset < 0.12:
        frame = frame.assign(score=frame.score.mask(last_week, np.sqrt(frame.score)))
    elif upset < 0.24:
        frame = frame[~last_week | (random.random(len(frame)) < 0.4)].reset_index(drop=True)
    settings |= sometimes(0.3, *({"preset": each} for each in get_args(Preset)))
    if settings.get("preset") == "automation":
        said = random.integers(5, size=len(frame))
        truth = (said + frame.label * random.integers(1, 5, len(frame))) % 5
        frame = frame.assign(said=said, truth=truth, score=(1 - frame.score).round(6))
        settings |= {"label": "truth", "predicted": "said"}
    # A memo's dates, and a model that dies in the last weeks.
    dated = {"date": "day"}
    own["memo"] = own["memo"] | sometimes(
        0.4, dated, dated, dated | {"since": "2026-12-01"}, dated | {"maturity_days": 7}
    )
    if "date" in own["memo"] and random.random() < 0.4:
        late = frame.day >= _AS_OF - pd.Timedelta(days=21)
        frame = frame.assign(score=frame.score.mask(late, random.permutation(frame.score)))
    own["approval"] = own["approval"] | _for_a_validator(seed, "segment" in settings)
    job = Job(frame, settings, own)
    return _with_actions(job, random) if random.random() < 0.15 else _with_a_past(job, random)


def _with_actions(job, random):
    actions = _ACTIONS[random.integers(len(_ACTIONS))]
    thresholds = sorted(random.choice([0.05, 0.2, 0.5, 0.7], len(actions) - 1).tolist())
    settings = {key: each for key, each in job.settings.items() if key in _WITH_ACTIONS} | {
        "actions": actions
    }
    if "current_threshold" in job.settings:
        settings["current_threshold"] = thresholds
    own = {
        document: {key: thresholds if "threshold" in key else each for key, each in given.items()}
        for document, given in job.own.items()
    }
    return Job(job.frame, settings, own)


def _with_a_past(job, random):
    """For the summary: a threshold or a model that changed, and a day that is closed or lost."""
    frame, own = job.frame, dict(job.own["summary"])
    if random.random() < 0.3:
        new = ({"since": "2026-12-30"}, {"since": "2026-12-14", "model": "v2"})[random.integers(2)]
        then = {"since": "2026-01-01", "threshold": 0.4}
        own["policies"] = [then, {**new, "threshold": own["current_threshold"]}]
    if random.random() < 0.1:
        frame = frame[frame.day != _AS_OF - pd.Timedelta(days=4)].reset_index(drop=True)
        own |= {"holidays": "2026-12-31"} if random.random() < 0.5 else {}
    priced = "payoff" in job.settings and "base_rate" not in job.settings
    follows_memo = priced and "policies" not in own and random.random() < 0.5
    if follows_memo:
        own |= ({}, {"maturity_days": 7}, {"every": "month"})[random.integers(3)]
    return Job(frame, job.settings, job.own | {"summary": own}, follows_memo)
