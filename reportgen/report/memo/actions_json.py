"""The JSON of a memo's findings on three or more actions."""

from typing import Any

from reportgen.analysis.memo.actions import ActionFinding, ActionFindings, ThresholdMove


def _finding(action: ActionFinding) -> dict[str, Any]:
    return {
        "capacity": action.capacity,
        "unused": action.unused,
        "adds": action.adds,
        "more_capacity": [
            {"capacity": step.capacity, "share": step.share, "extra": step.extra}
            for step in action.more_capacity
        ],
        "overflow": action.overflow,
    }


def _move(move: ThresholdMove) -> dict[str, Any]:
    return {
        "between": [move.earlier, move.later],
        "threshold": move.threshold,
        "thresholds": move.thresholds,
        "changes": move.changes,
        "within_capacity": move.within_capacity,
    }


def actions_json(found: ActionFindings | None) -> dict[str, Any]:
    """The keys that such a memo adds at the top level."""
    if found is None:
        return {}
    return {
        "actions": {name: _finding(each) for name, each in found.actions.items()},
        "gain_over_one_threshold": found.gain_over_one_threshold,
        "action_ladder": [{"amount": amount, "scores": scores} for amount, scores in found.ladder.items()],
        "threshold_moves": [_move(each) for each in found.moves],
    }
