"""Every figure that a memo prints."""

from dataclasses import dataclass

from reportgen.analysis import guards
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Threshold
from reportgen.analysis.evaluation import Effect, Evaluation
from reportgen.analysis.facts import DataFacts
from reportgen.analysis.memo.actions import ActionFindings
from reportgen.analysis.memo.calibration import Calibration
from reportgen.analysis.memo.capacity import Audit, RecallTarget, Trade
from reportgen.analysis.memo.curves import PayoffCurve, Performance
from reportgen.analysis.memo.decision import Decision
from reportgen.analysis.memo.head_to_head import Baseline
from reportgen.analysis.memo.models import Contest
from reportgen.analysis.memo.overflow import Overflow, PeriodAudit
from reportgen.analysis.memo.presets import PresetResults
from reportgen.analysis.memo.separate_thresholds import SeparateThresholds
from reportgen.analysis.segments import Breakdown
from reportgen.analysis.stats.metrics import Metrics
from reportgen.analysis.time.results import OverTime
from reportgen.analysis.tuning.all_at_once import Outlook
from reportgen.analysis.tuning.sensitivity import Driver
from reportgen.analysis.tuning.verdict import VERDICTS, Reason, Verdict


@dataclass(frozen=True)
class MemoResults:
    data: DataFacts
    # The score column that single-model figures are of.
    model: str
    metrics: Metrics
    oddities: tuple[guards.Oddity, ...]
    # Why the ranking cannot be relied on, or no policy meets the constraints; known without a payoff too.
    doubt: Reason | None
    options: dict[str, Evaluation]
    # The option that segments and periods are counted for.
    focus: str
    # The option that gains are measured against.
    against: str
    limits: Limits
    decision: Decision | None
    formula_threshold: float | None
    # The formula policy's threshold with few digits. It flags the same cases.
    formula_shortened: float | None
    # The share that the capacity answers lead with.
    main_share: float
    audits: tuple[Audit, ...]
    recall_targets: tuple[RecallTarget, ...]
    period_audits: tuple[PeriodAudit, ...]
    overflow: Overflow | None
    performance: Performance
    payoff_curve: PayoffCurve | None
    sensitivity: tuple[Driver, ...]
    outlook: Outlook | None
    calibration: Calibration | None
    trades: tuple[Trade, ...]
    contest: Contest | None
    baseline: Baseline | None
    segments: dict[str, Breakdown]
    separate_thresholds: dict[str, SeparateThresholds]
    # Only with three or more actions.
    actions: ActionFindings | None
    preset: PresetResults | None
    # None without dates. After a change, all other figures are of the cases since then.
    over_time: OverTime | None

    @property
    def effect(self) -> Effect:
        """What the option in focus does, out of sample if it was tuned for a payoff."""
        effect = self.options[self.focus].effect
        assert effect is not None
        return effect

    @property
    def main_audit(self) -> Audit:
        return next(each for each in self.audits if each.share == self.main_share)

    @property
    def work_saved_on_baseline(self) -> tuple[float | None, ...]:
        """For each recall target, the share of all cases that today's process needs beyond the model."""
        return tuple(
            None if each.baseline_share is None else each.baseline_share - each.share
            for each in self.recall_targets
        )

    @property
    def idle_capacity_worth(self) -> float | None:
        """Per case, what filling the capacity by lot from the next tied score would add to the advice."""
        filled = next((each for each in self.audits if each.share == self.limits.capacity), None)
        if (
            self.decision is None
            or filled is None
            or not isinstance(self.options["recommended"].policy, Threshold)
        ):
            return None
        return (filled.payoff_per_case or 0.0) - (self.options["recommended"].counts.payoff_per_case or 0.0)

    @property
    def verdict(self) -> Verdict | None:
        if self.decision is not None:
            return VERDICTS[self.decision.reason]
        return None if self.options["flag_none"].counts.payoff_per_case is None else "inconclusive"
