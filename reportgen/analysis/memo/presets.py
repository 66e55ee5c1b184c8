"""A preset's figures: the memo's own counts, told as a fraud team, a lender or a clinic reckons them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.core.counts import PayoffMatrix, coefficients, ratio
from reportgen.analysis.core.policy import Policy, oriented
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import Evaluation, exact_trials
from reportgen.analysis.memo.capacity import Audit, RecallTarget
from reportgen.analysis.memo.classes import ClassErrors, class_errors
from reportgen.analysis.memo.options import Options
from reportgen.analysis.reference import TODAY
from reportgen.analysis.stats import intervals
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.cases import Floats
from reportgen.settings import Settings
from reportgen.settings.presets import Preset

# By name. Shares are of all cases unless the name says otherwise, and None is not defined or not known.
Figures = dict[str, float | None]
# The shares flagged at which the bad rate is traced.
_TRACED = np.linspace(0, 0.95, 39)


@dataclass(frozen=True)
class Told:
    """A policy, and its figures under the preset."""

    option: Evaluation
    figures: Figures


@dataclass(frozen=True)
class SwapGroup:
    share: float
    # The cases that were really seen.
    cases: float
    bad_rate: Estimate | None


@dataclass(frozen=True)
class SwapSet:
    """Who is treated differently under the advice than under today's policy, counted on this data."""

    against: str
    approved_by_both: SwapGroup
    newly_approved: SwapGroup
    newly_declined: SwapGroup
    declined_by_both: SwapGroup


@dataclass(frozen=True)
class BadRatePoint:
    passed_share: float
    bad_rate: Estimate


@dataclass(frozen=True)
class PresetResults:
    name: Preset
    # What page one is about: the advice or, with none, the policy that was asked about.
    subject: Told | None
    options: dict[str, Figures]
    # Thresholds over the whole range, the fewest flags first.
    cutoffs: tuple[Told, ...]
    bad_rate_curve: tuple[BadRatePoint, ...]
    swap_set: SwapSet | None
    classes: ClassErrors | None


def tell(
    menu: Options,
    settings: Settings,
    column: str,
    options: Mapping[str, Evaluation],
    audits: Sequence[Audit],
    targets: Sequence[RecallTarget],
) -> PresetResults | None:
    if settings.preset is None:
        return None
    cross_fit = menu.tuner.cross_fit
    sample, preset = cross_fit.sample, settings.preset

    def told(option: Evaluation) -> Told:
        return Told(option, _figures(option, settings, sample))

    def cut_at(threshold: float | None) -> Policy:
        cutoff = -np.inf if threshold is None else oriented(threshold, sample.direction_of(column))
        return sample.policy_at(column, cutoff)

    subject = options.get("recommended")
    if settings.action_names:
        figures = {key: told(option).figures for key, option in options.items()}
        return PresetResults(preset, told(subject) if subject else None, figures, (), (), None, None)
    if subject is None and not menu.limits.constrained:
        policy = options["audit" if settings.audit or "current" not in options else "current"].policy
        if settings.target_recall and not settings.audit:
            policy = cut_at(
                next(each for each in targets if each.recall == settings.target_recall[0]).threshold
            )
        subject = menu.counted(policy, with_effect=True)
    steps: Sequence[Audit | RecallTarget] = targets if preset == "screening" else audits
    policies = [cut_at(each.threshold) for each in steps if each.threshold is not None]
    if "recommended" not in options and subject is not None:
        policies += [subject.policy, *([options["current"].policy] if "current" in options else [])]
    # Two thresholds that flag the same cases are one row, and the later one has the better claim to it.
    by_share = {round(each.counts.flagged_share, 9): each for each in map(menu.counted, policies)}
    today = next((key for key in TODAY if key in options), None)
    swap_set = None
    if preset == "lending" and today and "recommended" in options:
        swap_set = _swap_set(
            sample, options["recommended"].policy, options[today].policy, today, settings.seed
        )
    traced = preset in ("lending", "automation") and menu.payoffs is None
    return PresetResults(
        name=preset,
        subject=told(subject) if subject else None,
        options={key: told(option).figures for key, option in options.items()},
        cutoffs=tuple(told(by_share[share]) for share in sorted(by_share)),
        bad_rate_curve=_bad_rate_curve(cross_fit, column) if traced else (),
        swap_set=swap_set,
        classes=class_errors(sample, subject.policy, settings.max_bad_rate) if subject else None,
    )


def _figures(option: Evaluation, settings: Settings, sample: Sample) -> Figures:
    counts, sums, weight = option.expected, option.expected_sums, float(sample.total[:, 0].sum())
    stated = settings.payoff.stated if settings.payoff else {}
    success = stated["success_rate"].constant if "success_rate" in stated else None
    flagged = counts.flagged_share
    match settings.preset:
        case "lending":
            return {
                "approval_rate": 1 - flagged,
                "bad_rate": counts.bad_rate,
                "declined_bad_rate": counts.precision,
            }
        case "automation":
            return {"automated_share": 1 - flagged, "error_rate": counts.bad_rate, "manual_share": flagged}
        case "screening":
            return {
                "sensitivity": counts.recall,
                "specificity": ratio(counts.tn, counts.tn + counts.fp),
                "referred_share": flagged,
                "referrals_per_case_found": ratio(counts.tp + counts.fp, counts.tp),
            }
        case "fraud" if counts.actions and settings.payoff:
            return _of_actions(option, PayoffMatrix.of(settings.payoff, sample.amounts), sample.total)
        case "fraud":
            # What each fraud would have cost as a miss. A payoff that rewards the catch has no such figure.
            loss = -coefficients(stated["fn"], sample.amounts) if stated else np.zeros(sums.shape[1])
            at_stake = float(loss @ sample.total[1])
            stopped = float(loss @ sums[1]) * (success or 1.0) if at_stake > 0 else None
            return {
                "losses_stopped_per_case": None if stopped is None else stopped / weight,
                "share_of_losses_stopped": None if stopped is None else stopped / at_stake,
                "frauds_caught": counts.recall,
                "flagged_share": flagged,
                "good_flagged_share": counts.fp / weight,
            }
    net = spend = None
    if settings.payoff is not None:
        net = float(PayoffMatrix.of(settings.payoff, sample.amounts).gain(sums)) / weight
    if "action_cost" in stated:
        spend = float(coefficients(stated["action_cost"], sample.amounts) @ sums.sum(axis=0)) / weight
    return {
        "contacted_share": flagged,
        "churners_reached_share": counts.tp / weight,
        "saved_share": None if success is None else success * counts.tp / weight,
        "spend_per_case": spend,
        "net_return_per_case": net,
        "return_on_spend": None if net is None or spend is None else ratio(net, spend),
    }


def _of_actions(option: Evaluation, payoffs: PayoffMatrix, total: Floats) -> Figures:
    """For fraud with three or more actions: the first lets a case through, and the last declines it."""
    counts, weight = option.expected, float(total[:, 0].sum())
    _, *reviews, declined = counts.actions.values()
    at_stake, *under_others = (-payoffs.matrix[:, 1] @ total[1]).tolist()
    stopped = None
    if at_stake > 0 and min(under_others) >= 0:
        stopped = float(payoffs.reweighted(np.array([0.0, 1.0])).gain(option.expected_sums))
    return {
        "losses_stopped_per_case": None if stopped is None else stopped / weight,
        "share_of_losses_stopped": None if stopped is None else stopped / at_stake,
        "frauds_caught": counts.recall,
        "reviewed_share": sum(each.share for each in reviews),
        "declined_share": declined.share,
        "good_declined_share": declined.negatives / weight,
    }


def _swap_set(sample: Sample, advice: Policy, today: Policy, against: str, seed: int) -> SwapSet:
    new, old = exact_trials(sample, [advice, today], seed)
    strata = new.strata

    def group(portion: Floats) -> SwapGroup:
        share = float(portion @ strata.weight) / new.weight
        return SwapGroup(share, float(portion @ strata.count), intervals.precision(strata, portion))

    # Picks by lot are drawn independently, unless the two policies are one.
    declined = new.flags if advice == today else new.flags * old.flags
    return SwapSet(
        against,
        approved_by_both=group(np.clip(1 - new.flags - old.flags + declined, 0, 1)),
        newly_approved=group(old.flags - declined),
        newly_declined=group(new.flags - declined),
        declined_by_both=group(declined),
    )


def _bad_rate_curve(cross_fit: CrossFit, column: str) -> tuple[BadRatePoint, ...]:
    cross_fit = cross_fit.on(column)
    model, strata = cross_fit.models[column], cross_fit.strata
    points = {}
    for cutoff in [np.inf, *model.bins.table.score_at(_TRACED[1:]).tolist()]:
        passed = 1 - strata.look_up(model.bins.portions(cutoff), model.code)
        share = float(passed @ strata.weight / strata.weight.sum())
        if share > 1e-9 and (rate := intervals.precision(strata, passed)) is not None:
            points[round(share, 9)] = BadRatePoint(share, rate)
    return tuple(points[share] for share in sorted(points))
