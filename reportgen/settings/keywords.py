"""The settings, for editors and mypy. Do not edit: run scripts/write_keywords.py."""

# ruff: noqa: E501
# fmt: off

import datetime
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypedDict

from reportgen.settings.payoff import Payoff


class Array(Protocol):
    """A numpy array, or a pandas, Polars or Arrow column."""

    def __array__(self) -> Any: ...


Values = Sequence[Any] | Array


class Keywords(TypedDict, total=False):
    """Every setting but ``data``, which is an argument of its own. None leaves a setting as it is."""

    amounts: Mapping[str, Values] | None
    """The arrays that a payoff names, where no column holds them."""
    action_cost: str | float | None
    """What is paid for every case acted on: a positive number, or a formula."""
    actions: Mapping[str, Any] | str | None
    """In place of payoff, from the lowest scores up: approve={positive=-500},review={positive=-8,negative=-8,capacity='2%'},decline={negative=-50}."""
    allow_missing: bool | None
    """Go on when over 5% of rows lack a label or a score."""
    approval: Mapping[str, Any] | str | None
    """About the model: model=Scorecard,version=3,owner=Risk. Keys: model, version, model_file, owner, purpose, intended_uses, excluded_uses, data_origin, data_period, payoffs, known_limits, findings, next_review, sign_off, score, threshold, policy, reference, split_date, adverse_impact, favourable, reference_group, grade, score_bands, features."""
    as_of: datetime.date | str | None
    """The day on which the outcomes were read. A summary reports on the last period before it. By default, today for a summary, and else the day after the last case that has an outcome."""
    assumptions: Mapping[str, Any] | str | None
    """Named figures that the payoff's formulas use: margin=60%,offer=40."""
    audit: str | float | Sequence[str | float] | None
    """Ask what checking the top 40% catches. Repeatable."""
    author: str | None
    """Who the document is from."""
    base_rate: float | str | None
    """The true share of positives, if the data was rebalanced."""
    baseline: str | Values | None
    """The column of today's scores, 0/1 flags or ranks."""
    baseline_direction: Literal["high", "low"] | None
    """Use low if rank 1 is checked first."""
    brand: Mapping[str, Any] | str | None
    """Your look: logo=logo.png,accent=#0b5cad,organisation=Acme. Keys: logo, accent, font, organisation, confidentiality."""
    budget: float | str | None
    """The most to spend on actions in a period. Needs action_cost."""
    capacity: str | float | None
    """The most that you can check: 40%, or a count per period together with volume."""
    commentary: Mapping[str, Any] | str | None
    """Your own words, in Markdown."""
    confidence: float | str | None
    """Make every limit hold on new cases with this confidence: 95%."""
    count: str | Values | None
    """The column of how many cases each row stands for."""
    currency: str | None
    """A code such as USD. Without one, values are points."""
    current_threshold: float | str | Sequence[float | str] | None
    """The threshold in use today. With three actions, two of them: 0.3:0.8."""
    data_note: str | None
    """A few words on the data, for the footer."""
    date: str | Values | None
    """The column of each case's date."""
    date_order: Literal["dmy", "mdy", "ymd"] | None
    """The order of day, month and year, where 03/04/2026 is unclear."""
    decide_by: datetime.date | str | None
    """The day by which the memo's decision is due."""
    decimal: Literal[".", ","] | None
    """The decimal mark, where 1,234 is unclear."""
    decision: str | Values | None
    """The column of what was really done: 1 if acted on, else 0."""
    direction: Literal["high", "low"] | Mapping[str, Any] | str | None
    """Which scores mean positive: high or low, or for one of several, bureau=low."""
    email: Mapping[str, Any] | str | None
    """Where to send: host=smtp.example.com,sender=a@example.com,to=b@example.com. Keys: host, port, security, ca_file, sender, to, cc, bcc, username, password_env, token_env, token_url, token_scope, client_id, client_secret_env, record, timeout, retries, retry_wait."""
    encoding: str | None
    """The encoding of a text file, if the one found is wrong."""
    engine: Literal["auto", "duckdb", "memory"] | None
    """Use duckdb to count a file outside memory at any size, or memory to load every row."""
    every: Literal["day", "week", "month", "quarter", "year"] | None
    """What one summary covers: day, week, month, quarter or year. By default, period if that is a month or less, else a week."""
    gates: Mapping[str, Any] | str | None
    """Limits to meet: min_auc=0.75,min_recall=60%,max_psi=0.1. Keys: min_auc, min_recall, min_precision, max_false_alarm_rate, max_bad_rate, min_gain, max_flagged_share, max_psi, min_segment_auc, min_segment_recall, min_segment_precision, max_segment_false_alarm_rate, min_adverse_impact_ratio, min_gini, min_ks, max_auc_drop, max_brier, min_calibration_slope, max_calibration_slope, min_observed_over_expected, max_observed_over_expected."""
    group: str | Values | None
    """The column that ties repeated cases, such as a customer."""
    history: int | None
    """Earlier periods to compare with: 56 days, 26 weeks, 12 months, 8 quarters or 5 years."""
    holidays: datetime.date | str | Sequence[datetime.date | str] | None
    """A day on which the volume is expected to differ. Repeatable."""
    id: str | Values | None
    """The column that names each case once, in both tables if two."""
    label: str | Values | None
    """The column of true outcomes."""
    locale: str | None
    """Sets numbers, currency, dates and paper size: de_DE, en_IN."""
    maturity_days: int | None
    """Days until a case's outcome is known. 0 says that all are in."""
    max_bad_rate: float | str | None
    """At most this share of the cases left alone may be positive."""
    max_false_alarm_rate: float | str | None
    """Flag at most this share of negatives."""
    min_precision: float | str | None
    """At least this share of flags must be right."""
    min_recall: float | str | None
    """Catch at least this share of the positives."""
    names: Mapping[str, Any] | str | None
    """What the pages call a column: p_new=the new model."""
    negative: str | float | bool | None
    """The other label."""
    nouns: Mapping[str, Any] | str | None
    """Your words: case=claim,action=investigate,event=fraud. Keys: case, cases, action, event, positives."""
    office_template: str | PathLike[str] | Sequence[str | PathLike[str]] | None
    """Your own .pptx, .potx, .docx or .dotx file. Repeat it for a deck and a Word file."""
    one_page: bool | None
    """Write page one alone."""
    only_alerts: bool | None
    """Send only when there is an alert, or data is missing."""
    only_positives: bool | None
    """The table of outcomes lists only the positives, so all other cases are negative."""
    others: Literal["negative", "exclude"] | None
    """With more than two labels: count the rest as negative, or exclude them."""
    outcomes: str | PathLike[str] | None
    """A second table with the outcomes, joined on id."""
    outcomes_sheet: str | None
    """The sheet that holds the outcomes."""
    owner: str | None
    """Who makes the memo's decision."""
    paper: Literal["A4", "Letter"] | None
    """A4 or Letter. By default, that of the locale."""
    payoff: Payoff | Mapping[str, Any] | str | Values | None
    """The value of each outcome, costs negative: tp=-120,fp=-120,fn=-2400,tn=0. Keys: tp, fp, fn, tn."""
    period: Literal["day", "week", "month", "quarter", "year"] | None
    """What volume counts: day, week, month, quarter or year."""
    policies: Mapping[str, Any] | str | Sequence[Mapping[str, Any] | str] | None
    """A policy and its first day: since=2026-06-05,threshold=0.2,model=v2. Repeatable."""
    policy: str | PathLike[str] | None
    """An approved result (.json or .pdf), whose policy replaces current_threshold."""
    positive: str | float | bool | None
    """The label of the outcome that you want to catch."""
    predicted: str | Values | None
    """The column of the predicted class, if the score is the confidence in it."""
    preset: Literal["fraud", "churn", "lending", "screening", "automation"] | None
    """Word the document for a job: fraud, churn, lending, screening or automation."""
    probability: bool | None
    """Whether scores are probabilities. By default they are if all lie from 0 to 1."""
    query: str | None
    """A SELECT that gives the cases at a database URL."""
    ranges: Mapping[str, Any] | str | None
    """How wrong the figures could be: fn=-4800:-1200,fp=0.5x:3x,base_rate=3%:10%. Keys: tp, fp, fn, tn, base_rate, success_rate, action_cost."""
    report_date: datetime.date | str | None
    """The document's date. By default, today."""
    score: str | Sequence[str] | Values | Mapping[str, Values] | None
    """The column of scores. Repeat it to compare models."""
    sections: str | Sequence[str] | None
    """A section to print after page one. Repeat it, in order."""
    seed: int | None
    """Seeds the folds. The same seed gives the same figures."""
    segment: str | Sequence[str] | Values | Mapping[str, Values] | None
    """A column to break the results down by. Repeatable."""
    sheet: str | None
    """The sheet of an Excel workbook."""
    since: datetime.date | str | None
    """Use the cases from this day on. By default, a memo uses those since a clear change."""
    success_rate: str | float | None
    """How often acting on a positive works, such as 30%. Otherwise it ends as a miss."""
    table: str | None
    """The table or view at a database URL, or schema.table."""
    target_recall: float | str | Sequence[float | str] | None
    """Ask what catching 95% takes. Repeatable."""
    templates: str | PathLike[str] | None
    """A folder of templates that replace the originals."""
    timezone: str | None
    """Dates with an offset are converted to this zone: Europe/Paris."""
    title: str | None
    """Names the model or the decision."""
    volume: float | str | None
    """Cases per period."""
    weight: str | Values | None
    """The column of sampling weights."""
