"""Every figure that an approval report prints, from cases and settings."""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Literal

import numpy as np

from reportgen.analysis import guards
from reportgen.analysis.approval.curves import (
    Histogram,
    NetBenefit,
    Trace,
    histogram,
    net_benefit,
    roc_and_precision,
)
from reportgen.analysis.approval.discrimination import (
    Challenger,
    Discrimination,
    challengers,
    discriminate,
)
from reportgen.analysis.approval.grades import BackTest, back_test
from reportgen.analysis.approval.policy import (
    Choice,
    Judgement,
    choose,
    earlier_effect,
    judge_policy,
    model_column,
)
from reportgen.analysis.approval.population import Feature, describe_features
from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.policy import FLAG_NONE, Policy
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.evaluation import Effect
from reportgen.analysis.facts import DataFacts, describe
from reportgen.analysis.gates import Evidence, GateResult, GateStatus, judge_all, overall
from reportgen.analysis.groups import Groups, Impact, adverse_impacts, compare_groups
from reportgen.analysis.segments import Breakdown, break_down
from reportgen.analysis.stats.bands import Band, deciles
from reportgen.analysis.stats.drift import Drift, drift
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.stats.metrics import cautious_auc, measure
from reportgen.analysis.stats.reliability import Reliability
from reportgen.analysis.time.history import history_of
from reportgen.analysis.time.results import OverTime, over_time, withheld
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.recommender import Recommender, sample_of, tuner_of
from reportgen.cases import NEGATIVE, POSITIVE, Cases
from reportgen.errors import InputError, suggestion
from reportgen.settings import Settings

Role = Literal["data", "outcomes", "reference", "model"]


@dataclass(frozen=True)
class Fingerprint:
    role: Role
    # Of a file's bytes; or, where there is no file, of the values that were used.
    of: Literal["file", "values"]
    name: str
    sha256: str


@dataclass(frozen=True)
class Provenance:
    inputs: tuple[Fingerprint, ...]
    settings_sha256: str
    seed: int
    versions: dict[str, str]


@dataclass(frozen=True)
class Earlier:
    data: DataFacts
    auc: Estimate
    effect: Effect | None
    drift: Drift | None


@dataclass(frozen=True)
class ApprovalResults:
    """All of the later data, where there is earlier data too."""

    data: DataFacts
    model: str
    oddities: tuple[guards.Oddity, ...]
    # Both None where no policy was stated and nothing says how to choose one.
    choice: Choice | None
    judgement: Judgement | None
    earlier: Earlier | None
    discrimination: Discrimination
    roc: Trace
    precision_recall: Trace
    histogram: Histogram
    deciles: tuple[Band, ...]
    # Both None where scores are not probabilities.
    reliability: Reliability | None
    net_benefit: NetBenefit | None
    challengers: dict[str, Challenger]
    segments: dict[str, Breakdown]
    segment_aucs: dict[str, dict[str, Estimate | None]]
    impacts: dict[str, Impact]
    groups: dict[str, Groups]
    # The earlier AUC less the later.
    auc_drop: Estimate | None
    back_test: BackTest | None
    # The most shifted first.
    features: tuple[Feature, ...]
    gates: tuple[GateResult, ...]
    # None without dates.
    over_time: OverTime | None

    @property
    def status(self) -> GateStatus | None:
        return overall(self.gates)


def assess(
    cases: Cases,
    settings: Settings,
    reference: Cases | None = None,
    stored: Policy | None = None,
    stored_against: str | None = None,
) -> ApprovalResults:
    """``reference`` is the earlier data, and ``stored`` a policy to judge as it is."""
    asked, seed, column = settings.approving, settings.seed, model_column(settings, stored)
    asked.check_columns(settings.segment)
    if history := history_of(cases, settings, (column,)):
        cases, reference = history.cases, reference and history.ripe(reference)
    if asked.split_date is not None:
        reference, cases = _split(cases, settings)
    recommender = _recommender(reference, cases, settings)
    choice, trial = choose(recommender, column, settings, stored) or (None, None)
    tuner, metrics, earlier = recommender.tuner, recommender.metrics[column], None
    earlier_auc = None
    if reference is not None:
        before, later = recommender.sample, sample_of(cases, settings)
        # Scores that have turned round since are a result to report, so their direction is not checked.
        guards.check_sample(later, settings.payoff)
        earlier = Earlier(
            describe(recommender.cross_fit, column),
            metrics.auc,
            earlier_effect(tuner, trial, settings) if trial else None,
            drift(before.cases, later.cases, column, weights=(before.weights, later.weights)),
        )
        earlier_auc = cautious_auc(before, column, metrics)
        tuner, metrics = tuner_of(CrossFit(later, seed), settings), measure(later, column)
        trial = tuner.fixed(trial.policy) if trial else None
    cross_fit, sample = tuner.cross_fit, tuner.cross_fit.sample
    judgement = judge_policy(tuner, trial, column, settings, stored_against) if trial else None
    breakdowns = {}
    if trial is not None:
        payoffs = PayoffMatrix.of(settings.payoff, sample.amounts) if settings.payoff else None
        for name in sample.cases.segments:
            breakdowns[name] = break_down(sample, name, {"proposed": trial.policy}, "proposed", payoffs, seed)
    elif asked.adverse_impact:
        raise InputError(
            "'adverse_impact' compares who gets flagged, so it needs a 'threshold' or a 'payoff'."
        )
    effect, gain = (judgement.effect, judgement.gain) if judgement else (None, None)
    evidence = Evidence(
        sample,
        column,
        effect,
        gain,
        earlier.drift if earlier else None,
        breakdowns,
        metrics,
        earlier_auc,
        adverse_impacts(breakdowns, asked),
        seed,
    )
    assert evidence.ks is not None
    chances = sample.is_probability(column)
    options, against = (judgement.options, judgement.against) if judgement else ({}, None)
    dated = over_time(history, column, options, "proposed", against, advising=False) if history else None
    return ApprovalResults(
        describe(cross_fit, column),
        column,
        guards.oddities(sample, column, metrics, settings),
        choice,
        judgement,
        earlier,
        discriminate(sample, column, metrics, evidence.ks),
        *roc_and_precision(cross_fit, column),
        histogram=histogram(sample, column),
        deciles=deciles(sample, column, seed),
        reliability=evidence.reliability,
        net_benefit=net_benefit(sample, column, seed) if chances else None,
        challengers=challengers(sample, column, metrics.auc.value, settings),
        segments=breakdowns,
        segment_aucs=evidence.segment_aucs,
        impacts=dict(evidence.impacts),
        groups={name: _groups(evidence, sample, name, settings) for name in sample.cases.segments},
        auc_drop=evidence.auc_drop,
        back_test=back_test(sample, column, asked, seed),
        features=describe_features(recommender.sample if earlier else None, sample),
        gates=withheld(judge_all(settings.gate_limits, evidence), dated.late if dated else None),
        over_time=dated,
    )


def _recommender(reference: Cases | None, cases: Cases, settings: Settings) -> Recommender:
    if reference is None:
        return Recommender(cases, settings)
    try:
        return Recommender(reference, settings)
    except InputError as error:
        raise InputError(f"In the earlier data: {error}") from None


def _groups(evidence: Evidence, sample: Sample, name: str, settings: Settings) -> Groups:
    has_policy = name in evidence.breakdowns
    breakdown = evidence.breakdowns.get(name) or break_down(
        sample, name, {"": FLAG_NONE}, "", None, settings.seed
    )
    named = settings.approving.reference_of(name)
    if named is not None and named not in breakdown.segments:
        is_tiny = named in sample.cases.segments[name].names
        why = "has too few cases to be a reference" if is_tiny else "is not in the data that is judged"
        hint = suggestion(named, breakdown.segments)
        raise InputError(f"'reference_group' names {named!r} in {name!r}, which {why}. {hint}")
    return compare_groups(sample, name, evidence.column, breakdown, named, has_policy)


def _split(cases: Cases, settings: Settings) -> tuple[Cases, Cases]:
    day = settings.approving.split_date
    if cases.date is None:
        raise InputError("'split_date' needs 'date', the column of each case's date.")
    later = cases.date >= np.datetime64(day)
    for side, rows in (("before", ~later), ("from", later)):
        if not all((rows & (cases.outcome == each)).any() for each in (NEGATIVE, POSITIVE)):
            first, last = (end.astype("datetime64[D]") for end in (cases.date.min(), cases.date.max()))
            raise InputError(
                f"'split_date' needs both outcomes on each side, but the {np.count_nonzero(rows):,} rows "
                f"{side} {day} do not hold both. The data runs from {first} to {last}."
            )
    return cases.take(~later), cases.take(later)


_DIGITS = 11


def settled(value: Any) -> Any:
    """Without this, 12.5% could print as 12% here and, a last bit higher, as 13% there."""
    if isinstance(value, float):
        return float(f"{value:.{_DIGITS}g}")
    if isinstance(value, np.ndarray):
        return np.array(settled(tuple(value.tolist())))
    if isinstance(value, tuple):
        return tuple(map(settled, value))
    if isinstance(value, dict):
        return {key: settled(each) for key, each in value.items()}
    if isinstance(value, Estimate):
        # What is left where two equal sums cancel.
        ends = (value.value, value.low, value.high)
        return Estimate(*(settled(end) if abs(end) > 1e-12 else 0.0 for end in ends))
    # A threshold keeps every digit.
    if is_dataclass(value) and not isinstance(value, Policy | type):
        return replace(value, **{each.name: settled(getattr(value, each.name)) for each in fields(value)})
    return value
