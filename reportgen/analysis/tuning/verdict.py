"""What to do: change, keep, skip the model, or get more data."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from reportgen.analysis.core.action_policy import Bands
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Blanket, Threshold, TodaysProcess
from reportgen.analysis.evaluation import Trial
from reportgen.analysis.reference import TODAY, Alternatives, best_without_model
from reportgen.analysis.stats.estimate import Estimate, critical_value
from reportgen.analysis.stats.metrics import Metrics
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.tuner import Tuner, Tuning

Verdict = Literal["change", "keep", "skip_model", "inconclusive"]
Reason = Literal[
    "too_little",
    "unproven",
    "no_ranking",
    "no_lead",
    "gain",
    "complying",
    "negligible",
    "unclear",
    "unreachable",
]
VERDICTS: dict[Reason, Verdict] = {
    "unreachable": "inconclusive",
    "too_little": "inconclusive",
    "unproven": "skip_model",
    "no_ranking": "skip_model",
    "no_lead": "skip_model",
    "gain": "change",
    "complying": "change",
    "negligible": "keep",
    "unclear": "inconclusive",
}
# The reasons under which the model is not shown to rank cases. Under "unproven" there is too little data to
# tell, but enough to show that a course without the model beats what is done today.
UNRANKED: tuple[Reason, ...] = ("too_little", "unproven", "no_ranking")
# A gain is negligible below this share of what a perfect model would add.
NEGLIGIBLE = 0.01
# The share of the same that the curve must expect, for a lead that the held-out cases do not show.
EXPECTED_LEAD = 0.002
# Data is ample once it rules out an AUC this high.
_USEFUL_AUC = 0.55
_AMPLE_CASES = 100
# With fewer cases of a class, the normal law that tests the ranking does not hold.
_FEWEST_CASES = 5
# While the ranking is in doubt, today's policy gives way to no model once this interval favours that.
_LIKELY = 0.8


@dataclass(frozen=True)
class Ruling:
    """The advice, and the reason for it.

    The what-if panel makes hundreds of these, so the gain's interval is worked out only when it is needed.
    """

    tuner: Tuner
    payoffs: PayoffMatrix
    limits: Limits
    alternatives: Alternatives
    # What the gain is of: the recommendation or, where that is to stay put, the tuned policy.
    subject: Trial
    # A reason that holds whatever the gain.
    outright: Reason | None

    @property
    def reference(self) -> Trial:
        return self.tuner.fixed(self.alternatives.policies[self.alternatives.against])

    @property
    def allowed(self) -> bool:
        """Whether the reference is within the limits."""
        return self.tuner.within(self.reference.policy, self.limits)

    @cached_property
    def gain(self) -> Estimate:
        return self.subject.gain_over(self.reference, self.payoffs)

    @cached_property
    def negligible(self) -> float:
        cross_fit = self.tuner.cross_fit
        return NEGLIGIBLE * self.payoffs.headroom(cross_fit.total) / cross_fit.weight

    @property
    def reason(self) -> Reason:
        if self.outright is not None:
            return self.outright
        if self.gain.low > 0:
            return "gain"
        if not self.allowed:
            return "complying"
        return "negligible" if self.gain.high < self.negligible else "unclear"

    @cached_property
    def recommended(self) -> Trial:
        """The policy to advise. That is the subject, unless the reference is allowed and a change from it
        promises next to nothing.
        """
        if self.outright is not None or not self.allowed:
            return self.subject
        cross_fit = self.tuner.cross_fit
        gain = self.payoffs.gain(self.subject.sums - self.reference.sums) / cross_fit.weight
        if gain >= self.negligible:
            return self.subject
        # On few cases the curve foretells a gain better than the held-out count does. And 0.5 is only
        # assumed to be in use, so it has no claim to stay.
        promising = (
            gain > 1e-7 * self.negligible
            or self.alternatives.against == "default"
            or _curve_leads(cross_fit, self.subject, self.reference, self.payoffs)
        )
        return self.subject if promising and self.reason != "negligible" else self.reference


def ranks_above_chance(metrics: Metrics, models: int = 1) -> bool:
    """Whether the AUC is clearly above one half, with a Bonferroni correction for several models."""
    return metrics.above_chance > critical_value(1 - 0.05 / models)


def ranking_doubt(tuner: Tuner, metrics: Metrics) -> Reason | None:
    """Why the ranking cannot be relied on, if it cannot."""
    if (
        ranks_above_chance(metrics, len(tuner.cross_fit.models))
        and tuner.cross_fit.sample.seen.min() >= _FEWEST_CASES
    ):
        return None
    constant = all(
        each.bins.table.lowest == each.bins.table.highest for each in tuner.cross_fit.models.values()
    )
    ample = metrics.auc.high < _USEFUL_AUC and tuner.cross_fit.sample.seen.min() >= _AMPLE_CASES
    return "no_ranking" if constant or ample else "too_little"


def _curve_leads(cross_fit: CrossFit, best: Trial, rival: Trial, payoffs: PayoffMatrix) -> bool:
    """Whether the probability curve expects the first policy to earn more, whatever the folds showed."""
    policy, other = best.policy, rival.policy
    if not (isinstance(policy, Threshold | Bands) and other.cuts and other.column in (None, policy.column)):
        return False
    model = cross_fit.models[policy.column]
    lead = payoffs.gain(model.expected_of(policy) - model.expected_of(other))
    return bool(lead > EXPECTED_LEAD * payoffs.headroom(cross_fit.total))


def rule_on(
    tuner: Tuner, tuning: Tuning, payoffs: PayoffMatrix, limits: Limits, doubt: Reason | None
) -> Ruling:
    """Decide what to advise, given the tuned policy. ``doubt`` is the model's ``ranking_doubt``."""
    course = best_without_model(limits, payoffs, tuner.cross_fit.total)
    no_model = None if course is None else tuner.fixed(course)
    # A rule can earn from amounts alone, or from scores that rank well only at the top.
    enough = tuner.cross_fit.sample.seen.min() >= _FEWEST_CASES
    if doubt and no_model and enough and _clearly_beats(tuner, tuning.best, no_model, payoffs):
        doubt = None
    if doubt is None:
        ruling = _trusting_ranking(tuner, tuning, no_model, payoffs, limits)
        tuned = [tuning.best, tuning.thresholds[tuning.column]]
    else:
        ruling, tuned = _doubting_ranking(tuner, tuning, no_model, payoffs, limits, doubt), []
    fixed = (
        tuner.fixed(each) for each in ruling.alternatives.policies.values() if tuner.within(each, limits)
    )
    return _unbeaten(ruling, [*fixed, *tuned])


def _ruling_for(
    subject: Trial, outright: Reason | None, tuner: Tuner, column: str, payoffs: PayoffMatrix, limits: Limits
) -> Ruling:
    alternatives = tuner.alternatives(column, payoffs, limits, subject.share)
    return Ruling(tuner, payoffs, limits, alternatives, subject, outright)


def _doubting_ranking(
    tuner: Tuner, tuning: Tuning, no_model: Trial | None, payoffs: PayoffMatrix, limits: Limits, doubt: Reason
) -> Ruling:
    """The ruling when the model may be no better than chance: use none, or stay with today's policy."""
    if no_model is None:
        return _ruling_for(tuning.best, "too_little", tuner, tuning.column, payoffs, limits)
    ruling = _ruling_for(no_model, doubt, tuner, tuning.column, payoffs, limits)
    if doubt != "too_little" or ruling.alternatives.against not in TODAY:
        return ruling
    if ruling.gain.low > 0:
        return replace(ruling, outright="unproven")
    # Too little data is no reason to give up what is done today.
    stays = ruling.allowed and no_model.gain_over(ruling.reference, payoffs, _LIKELY).low <= 0
    return replace(ruling, subject=ruling.reference) if stays else ruling


def _trusting_ranking(
    tuner: Tuner, tuning: Tuning, no_model: Trial | None, payoffs: PayoffMatrix, limits: Limits
) -> Ruling:
    """The ruling when the model does rank: the tuned policy, unless it adds nothing."""
    cross_fit, best = tuner.cross_fit, tuning.best
    ruling = _ruling_for(best, None, tuner, tuning.column, payoffs, limits)
    policy = tuner.in_use or tuner.default(tuning.column)
    familiar = tuner.fixed(policy) if policy and tuner.within(policy, limits) else None
    if no_model is not None:
        # A threshold that was set beforehand is out of sample too.
        contenders = [each for each in (best, familiar) if each and each.policy.column]
        rounding = 1e-9 * payoffs.headroom(cross_fit.total)
        behind = all(payoffs.gain(each.sums - no_model.sums) <= rounding for each in contenders)
        # A few unlucky cases can hide a lead that the curve shows. That calls for more data.
        if behind and not (
            _curve_leads(cross_fit, best, no_model, payoffs)
            and best.gain_over(no_model, payoffs).high > ruling.negligible
        ):
            return _ruling_for(no_model, "no_lead", tuner, tuning.column, payoffs, limits)
    if ruling.allowed and tuner.flag_alike(best.policy, ruling.reference.policy):
        return replace(ruling, subject=ruling.reference, outright="negligible")
    if familiar and tuner.flag_alike(best.policy, familiar.policy):
        return _ruling_for(familiar, None, tuner, tuning.column, payoffs, limits)
    return ruling


def _clearly_beats(tuner: Tuner, trial: Trial, other: Trial, payoffs: PayoffMatrix) -> bool:
    ahead = payoffs.gain(trial.sums - other.sums) > 1e-9 * payoffs.headroom(tuner.cross_fit.total)
    return bool(ahead) and trial.gain_over(other, payoffs).low > 0


def _unbeaten(ruling: Ruling, allowed: list[Trial]) -> Ruling:
    """Whatever the verdict, the advice gives way to any allowed option that clearly beats it."""
    tuner, payoffs = ruling.tuner, ruling.payoffs
    # From the least to the most, so that an option that takes over is itself tried against all better ones.
    for option in sorted(allowed, key=lambda each: payoffs.gain(each.sums)):
        advice = ruling.recommended
        # To drop a working process for a blind pick takes evidence, and not the other way round.
        works = isinstance(option.policy, TodaysProcess) and isinstance(advice.policy, Blanket)
        if (works and payoffs.gain(option.sums - advice.sums) > 0) or _clearly_beats(
            tuner, option, advice, payoffs
        ):
            ruling = replace(ruling, subject=option, outright=_reason_for(option, ruling))
    return ruling


def _reason_for(option: Trial, ruling: Ruling) -> Reason | None:
    """The outright reason once an option has taken over from the advice."""
    unranked = ruling.outright in UNRANKED
    if option.policy.column is not None:
        return "too_little" if unranked else "negligible" if option is ruling.reference else None
    if ruling.outright == "unproven" and option is ruling.reference:
        return "too_little"
    return ruling.outright if unranked else "no_lead"
