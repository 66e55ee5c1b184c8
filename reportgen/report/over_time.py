"""``over_time`` in the JSON of a memo and of an approval report."""

from typing import Any

from reportgen.analysis.time.change import Change, Levels
from reportgen.analysis.time.results import OverTime
from reportgen.analysis.time.stretches import Stretch
from reportgen.analysis.time.walk_forward import WalkForward

Fields = dict[str, Any]


def _levels(levels: Levels) -> Fields:
    return {"base_rate": levels.base_rate, "auc": levels.auc, "mean_score": levels.mean_score}


def _change(change: Change) -> Fields:
    return {
        "on": change.on,
        "kind": change.kind,
        "what": change.what,
        "since": change.since,
        "before": _levels(change.before),
        "after": _levels(change.after),
        "follows": change.follows and _change(change.follows),
    }


def _stretch(stretch: Stretch) -> Fields:
    counts = stretch.counts
    return {
        "first_day": stretch.first_day,
        "last_day": stretch.last_day,
        "cases": stretch.cases,
        **_levels(stretch.levels),
        "flagged_share": counts and counts.flagged_share,
        "recall": counts and counts.recall,
        "precision": stretch.precision,
        "gain": stretch.gain,
    }


def _walk_forward(walk: WalkForward) -> Fields:
    steps = [
        {
            "chosen_from": step.chosen_from,
            "rule": step.rule,
            "threshold": step.threshold,
            **_stretch(step.judged),
            "pooled_gain": step.pooled_gain,
        }
        for step in walk.steps
    ]
    return {**_stretch(walk.whole), "pooled_gain": walk.pooled_gain, "steps": steps}


def over_time_json(found: OverTime | None) -> Fields:
    """Nothing without dates. The values are still to go through ``plain``."""
    if found is None:
        return {}
    change, unfinished = found.change, None
    if found.unfinished and found.finished and found.if_finished:
        policy = {"earlier": _stretch(found.finished), "if_real": _stretch(found.if_finished)}
        unfinished = {"late": found.late, **_change(found.unfinished), **policy}
    fields = {
        "every": found.every,
        "against": found.against,
        "periods": [{"period": span.key, **_stretch(each)} for span, each in found.periods.items()],
        "changed_on": change and change.on,
        "change": change and _change(change) | {"column": found.changed_column},
        "advice_from": found.advice_from,
        "unfinished": unfinished,
        "left_out": {
            "earlier": found.left_out.earlier,
            "immature": found.left_out.immature,
            "immature_from": found.left_out.immature_from,
        },
        "walk_forward": found.walk_forward and _walk_forward(found.walk_forward),
    }
    return {"over_time": fields}
