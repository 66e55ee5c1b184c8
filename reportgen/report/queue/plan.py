"""What a stored result says about new cases: its policy, its scale, its limits and its doubts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from reportgen.analysis.core.action_policy import BestAction
from reportgen.analysis.core.policy import PerCase, Policy
from reportgen.analysis.queue import ScoreScale
from reportgen.errors import InputError
from reportgen.report.stored import stored_policy
from reportgen.sections.queue import Caution
from reportgen.settings import Settings

# The rest describe the file that the result was made from, or a document.
_STILL_APPLY = (
    *("capacity", "volume", "period", "count", "seed", "nouns", "locale", "currency"),
    *("preset", "direction", "predicted", "decimal"),
)


@dataclass(frozen=True)
class Plan:
    policy: Policy
    # The score column, which orders the queue even where the policy uses no model.
    column: str
    # A rule on that column that knows each case's expected gain.
    valuer: PerCase | BestAction | None
    scale: ScoreScale
    settings: Settings
    caution: Caution | None

    @classmethod
    def of(cls, result: Mapping[str, Any]) -> Self:
        policy = stored_policy(result)
        try:
            return cls._read(result, policy)
        except (KeyError, IndexError, TypeError, ValueError, AttributeError):
            raise InputError("The stored result is damaged. Write it again.") from None

    @classmethod
    def _read(cls, result: Mapping[str, Any], policy: Policy) -> Self:
        is_memo = result["kind"] == "memo"
        stored, data, options = result["settings"], result["data"], result["policies"]
        column = policy.column or str(result["best_model" if is_memo else "model"])
        valuer = policy if isinstance(policy, PerCase | BestAction) else None
        if valuer is None and options.get("per_case", {}).get("column") == column:
            rule = Policy.from_dict(options["per_case"])
            valuer = rule if isinstance(rule, PerCase | BestAction) else None
        if isinstance(valuer, PerCase):
            valuer = replace(valuer, payoff=valuer.real_payoff, budgeted=None)
        scale = ScoreScale(
            float(data["lowest_score"]),
            float(data["highest_score"]),
            bool(data["is_probability"]),
            float(options["recommended" if is_memo else "proposed"]["flagged_share"]),
        )
        kept = {name: stored[name] for name in _STILL_APPLY if name in stored}
        if stored.get("actions"):
            kept |= {name: stored.get(name) for name in ("actions", "assumptions")}
        if stored.get("budget"):
            kept |= {name: stored.get(name) for name in ("budget", "action_cost", "payoff", "assumptions")}
        settings = Settings.read(kept | {name: data[name] for name in ("positive", "negative")})
        if policy.actions != settings.action_names:
            raise ValueError(policy.actions)
        caution: Caution | None = None
        if not is_memo:
            caution = "failed" if result["passed"] is False else None
        elif result["verdict"] == "inconclusive" or (result["verdict"] is None and result["doubt"]):
            caution = "inconclusive"
        return cls(policy, column, valuer, scale, settings, caution)

    @property
    def amounts(self) -> tuple[str, ...]:
        return self.valuer.amounts if self.valuer else ()
