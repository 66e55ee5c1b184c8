"""Assembles a memo's results from cases and settings."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from reportgen.analysis import guards
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Cut, Policy
from reportgen.analysis.core.score_table import ScoreTable
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.facts import describe
from reportgen.analysis.memo.actions import weigh_actions
from reportgen.analysis.memo.calibration import near_cut
from reportgen.analysis.memo.capacity import RecallTarget, audit, recall_target, trades
from reportgen.analysis.memo.curves import (
    METRICS,
    SMALLEST_SHARE,
    OwnMetric,
    Performance,
    own_curves,
    payoff_curve,
    performance,
    share_grid,
)
from reportgen.analysis.memo.decision import Decision, decide
from reportgen.analysis.memo.head_to_head import Baseline, Ranking, against_baseline, baseline_ranking
from reportgen.analysis.memo.models import Contest, compare_models
from reportgen.analysis.memo.options import Options
from reportgen.analysis.memo.overflow import Overflow, PeriodAudit, Periods
from reportgen.analysis.memo.presets import tell
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.memo.separate_thresholds import SeparateThresholds, separate_thresholds
from reportgen.analysis.reference import Alternatives
from reportgen.analysis.segments import Breakdown, break_down
from reportgen.analysis.stats.bootstrap import Bootstrap
from reportgen.analysis.stats.estimate import denoised
from reportgen.analysis.time.history import history_of
from reportgen.analysis.time.results import OverTime, over_time
from reportgen.analysis.tuning.all_at_once import outlook
from reportgen.analysis.tuning.recommender import Recommender
from reportgen.analysis.tuning.sensitivity import Driver, vary
from reportgen.analysis.tuning.tuner import Tuning
from reportgen.analysis.tuning.verdict import Reason, Ruling, ranking_doubt
from reportgen.cases import Cases
from reportgen.settings import Settings

_USUAL_AUDITS = (0.01, 0.05, 0.1, 0.2, 0.5)
_USUAL_TARGETS = (0.8, 0.9, 0.95, 1.0)
_USUAL_SHARE = 0.1


class MemoAnalysis:
    def __init__(
        self, cases: Cases, settings: Settings, own_metrics: Mapping[str, OwnMetric] | None = None
    ) -> None:
        self._history = history = history_of(cases, settings)
        self.recommender = (
            Recommender(history.present, settings, once_ranked=history.once_ranked)
            if history
            else Recommender(cases, settings)
        )
        self.settings, self._own_metrics = settings, own_metrics or {}
        self.sample, self.cross_fit, self.tuner = (
            self.recommender.sample,
            self.recommender.cross_fit,
            self.recommender.tuner,
        )
        self.limits = self.tuner.limits(settings)
        payoff = settings.payoff
        self.payoffs = PayoffMatrix.of(payoff, self.sample.amounts) if payoff else None
        self.tuning: Tuning | None = None
        self.ruling: Ruling | None = None
        if payoff is not None:
            self.tuning, self.ruling = self.recommender.recommend(payoff, self.limits) or (None, None)
        elif self.limits != Limits():
            self.tuning = self.recommender.without_payoff(self.limits)
        asked = [quota.share_of(settings.volume) for quota in settings.audit]
        capacity = self.limits.capacity
        self.asked_shares = [*asked, *([capacity] if capacity else [])]
        # The first share leads the memo, which must never advise more work than there is room for.
        self.asked_shares.sort(key=lambda share: share > (capacity or 1))
        self.best_model = self.tuning.column if self.tuning else self._best_ranking()
        if settings.target_recall and not self.asked_shares:
            table = self.sample.table(self.best_model)
            self.asked_shares = [float(table.share(table.score_for_recall(settings.target_recall[0])))]

    def _best_ranking(self) -> str:
        if self.asked_shares:
            return max(
                self.cross_fit.models,
                key=lambda each: denoised(self.sample.table(each).top(self.asked_shares[0])[1, 0]),
            )
        return max(self.cross_fit.models, key=lambda each: denoised(self.recommender.metrics[each].auc.value))

    @cached_property
    def results(self) -> MemoResults:
        settings, sample, cross_fit, payoffs = self.settings, self.sample, self.cross_fit, self.payoffs
        # Curves and audits put a price on flagging or not, which is no whole policy among three actions.
        flag_payoffs = None if settings.action_names else payoffs
        column, payoff, metrics = self._column, settings.payoff, self.recommender.metrics[self._column]
        menu = Options(self.tuner, payoffs, self.limits, self._alternatives)
        decision, options = self._options(menu)
        actions = None
        if settings.action_names and self.tuning and self.ruling:
            actions, added = weigh_actions(menu, self.tuning, self.ruling, settings)
            options |= added
        focus = next(key for key in ("recommended", "current", "audit") if key in options)
        if options[focus].effect is None:
            effect = menu.counted(options[focus].policy, with_effect=True).effect
            options[focus] = replace(options[focus], effect=effect)
        policy, recommended = options[focus].policy, options.get("recommended")
        against = options[self._alternatives.against].policy
        workload, bootstrap = self._workload(options[focus]), cross_fit.bootstrap(column, flag_payoffs)
        periods = Periods(sample, settings.period, settings.volume)
        audits = audit(cross_fit, column, self._audit_shares(), flag_payoffs, self._today_table)
        targets = self._recall_targets()
        return MemoResults(
            data=describe(cross_fit, column),
            model=column,
            metrics=metrics,
            oddities=guards.oddities(sample, column, metrics, settings),
            doubt=self._doubt(),
            options=options,
            focus=focus,
            against=self._alternatives.against,
            limits=self.limits,
            decision=decision,
            formula_threshold=payoff.formula_threshold if payoff else None,
            formula_shortened=self._shortened(options.get("formula")),
            main_share=self._main_share,
            audits=audits,
            recall_targets=targets,
            period_audits=self._period_audits(periods),
            overflow=self._overflow(periods, recommended),
            performance=self._performance(bootstrap, options[focus].counts.flagged_share),
            payoff_curve=payoff_curve(cross_fit, column, bootstrap, flag_payoffs, against)
            if flag_payoffs
            else None,
            sensitivity=self._sensitivity(),
            outlook=outlook((self.ruling.recommended, self.ruling.reference), settings)
            if self.ruling
            else None,
            calibration=near_cut(cross_fit, column, self._chance_at_cut(policy)),
            trades=() if payoff else trades(self.tuner, column, self.limits),
            contest=self._contest(menu, workload),
            baseline=self._baseline(options.get("baseline"), workload),
            segments=self._segments(options, focus),
            separate_thresholds=self._separate_thresholds(policy) if flag_payoffs else {},
            actions=actions,
            preset=tell(menu, settings, column, options, audits, targets),
            over_time=self._over_time(options, focus),
        )

    @property
    def _column(self) -> str:
        """The score column that single-model figures are of."""
        return (self.ruling and self.ruling.recommended.policy.column) or self.best_model

    @property
    def _main_share(self) -> float:
        return self.asked_shares[0] if self.asked_shares else _USUAL_SHARE

    @cached_property
    def _alternatives(self) -> Alternatives:
        if self.ruling is not None:
            return self.ruling.alternatives
        policy = self.tuning.best.policy if self.tuning else None
        share = self.tuner.fixed(policy).share if policy else self._main_share
        return self.tuner.alternatives(self._column, self.payoffs, self.limits, share)

    @cached_property
    def _today(self) -> Ranking | None:
        return baseline_ranking(self.sample, self.settings.baseline_direction)

    @property
    def _today_table(self) -> ScoreTable | None:
        return self._today.table if self._today else None

    def _over_time(self, options: Mapping[str, Evaluation], focus: str) -> OverTime | None:
        if self._history is None:
            return None
        against, no_model = self._alternatives.against, self._alternatives.no_model
        # Advice to stay put gains nothing, so it is followed against the best course without a model.
        if options[against].policy == options[focus].policy and no_model is not None:
            against = no_model
        return over_time(self._history, self._column, options, focus, against, advising=True)

    def _workload(self, focus: Evaluation) -> float:
        """The share of the cases at which rankings are compared."""
        share = focus.counts.flagged_share
        return self.limits.capacity or (share if 0 < share < 1 else self._main_share)

    def _doubt(self) -> Reason | None:
        if self.limits.constrained and self.tuning is None:
            return "unreachable"
        return ranking_doubt(self.tuner, self.recommender.metrics[self.best_model])

    def _shortened(self, option: Evaluation | None) -> float | None:
        if option is None or not isinstance(option.policy, Cut):
            return None
        cutoff = self.sample.table(self._column).shortened(option.policy.cutoff)
        return self.sample.policy_at(self._column, cutoff).threshold

    def _recall_targets(self) -> tuple[RecallTarget, ...]:
        recalls = sorted({*self.settings.target_recall, *_USUAL_TARGETS})
        return tuple(
            recall_target(self.cross_fit, self._column, recall, self._today_table) for recall in recalls
        )

    def _period_audits(self, periods: Periods) -> tuple[PeriodAudit, ...]:
        quotas = (*self.settings.audit, self.settings.capacity)
        counts = dict.fromkeys(each.count for each in quotas if each is not None and each.count is not None)
        return tuple(periods.audit(self._column, count) for count in counts)

    def _performance(self, bootstrap: Bootstrap, workload: float) -> Performance:
        table = self.sample.table(self._column)
        # The curves must reach the policy that page one marks on them.
        shares = share_grid(table, workload / 2) if 0 < workload < SMALLEST_SHARE else share_grid(table)
        usual = performance(
            table, bootstrap, None if self.settings.action_names else self.payoffs, METRICS, shares
        )
        own = own_curves(self.sample, self._column, self._own_metrics, bootstrap, shares, self.settings.seed)
        return replace(usual, curves=usual.curves | own)

    def _sensitivity(self) -> tuple[Driver, ...]:
        ruling, payoff = self.ruling, self.settings.payoff
        if ruling is None or payoff is None:
            return ()
        compared = (ruling.recommended, ruling.reference)
        return vary(self.tuner, self._column, compared, self.settings, self.limits)

    def _contest(self, menu: Options, workload: float) -> Contest | None:
        metrics = self.recommender.metrics
        if len(metrics) == 1:
            return None
        return compare_models(menu, self.tuning, self.best_model, metrics, self.settings.payoff, workload)

    def _baseline(self, option: Evaluation | None, workload: float) -> Baseline | None:
        if self._today is None:
            return None
        tuner, lead = self.tuner, None
        if option is not None:
            workload = option.counts.flagged_share
            if self.ruling is not None:
                lead = self.ruling.recommended.gain_over(tuner.fixed(option.policy), self.ruling.payoffs)
        return against_baseline(
            self.sample, self._column, self._today, workload, self.payoffs, lead, self.settings.seed
        )

    def _segments(self, options: Mapping[str, Evaluation], focus: str) -> dict[str, Breakdown]:
        policies = {key: option.policy for key, option in options.items()}
        return {
            name: break_down(self.sample, name, policies, focus, self.payoffs, self.settings.seed)
            for name in self.sample.cases.segments
        }

    def _options(self, menu: Options) -> tuple[Decision | None, dict[str, Evaluation]]:
        payoff, tuning, limits, column = self.settings.payoff, self.tuning, self.limits, self._column
        if payoff and tuning and self.ruling:
            return decide(
                self.tuner, tuning, self.ruling, payoff, limits, self.recommender.metrics[tuning.column]
            )
        options = menu.standard(column, payoff)
        if tuning is not None:
            return None, {"recommended": menu.counted(tuning.best.policy), **options}
        if payoff and (free := self.tuner.tune(payoff, limits.without_constraints)):
            options["unconstrained"] = menu.valued(free.best)
        for name, alone in limits.each_constraint().items():
            if nearest := self.recommender.without_payoff(alone, (column,)):
                options[f"{name}_alone"] = menu.counted(nearest.best.policy)
        table = self.sample.table(column)
        cutoff = next(iter(Limits(self._main_share).cutoffs(table)), table.round_cutoff(table.highest))
        return None, options | {"audit": menu.counted(self.sample.policy_at(column, cutoff))}

    def _audit_shares(self) -> list[float]:
        # A usual share is left out where it would be less than one case, or repeat one that was asked for.
        cases, asked = (
            min(self.sample.seen.sum(), self.settings.volume or math.inf),
            self.asked_shares or [_USUAL_SHARE],
        )
        usual = (
            each
            for each in _USUAL_AUDITS
            if each * cases >= 1 and all(abs(each - a) > 0.05 * a for a in asked)
        )
        return sorted({*asked, *usual})

    def _overflow(self, periods: Periods, option: Evaluation | None) -> Overflow | None:
        quota, capacity = self.settings.capacity, self.limits.capacity
        if option is None or quota is None or capacity is None:
            return None
        return periods.overflow(option.policy, option.counts.flagged_share, capacity, quota.count)

    def _chance_at_cut(self, policy: Policy) -> float:
        """Where the formula cuts, with amounts for average ones; with no payoff, where the policy does."""
        total = self.cross_fit.total
        if self.payoffs is not None:
            false_alarm, catch = abs((self.payoffs.stakes * total).sum(axis=-1) / total[:, 0])
            return float(false_alarm / (false_alarm + catch))
        if policy.threshold is None:
            return float(total[1, 0] / self.cross_fit.weight)
        return policy.threshold if policy.direction == "high" else 1 - policy.threshold

    def _separate_thresholds(self, policy: Policy) -> dict[str, SeparateThresholds]:
        if self.payoffs is None or self.ruling is None or policy.column is None:
            return {}
        found = {
            name: separate_thresholds(self.cross_fit, self._column, name, self.payoffs, self.limits)
            for name in self.sample.cases.segments
        }
        return {name: each for name, each in found.items() if each is not None}
