"""The ``[approval]`` table: what only people can say about a model, and how its policy is to be judged."""

import datetime
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, model_validator

from reportgen.errors import InputError
from reportgen.settings.actions import Thresholds
from reportgen.settings.base import SettingsTable
from reportgen.settings.data import Location
from reportgen.settings.values import Day, Fraction, Many, as_list, parse_pairs

MOST_GRADES = 60


def _as_text(given: Any) -> Any:
    """TOML reads a bare 2027-06-30 as a date."""
    return given.isoformat() if isinstance(given, datetime.date) else given


def _as_pairs(given: Any) -> Any:
    if isinstance(given, str) and "=" not in given:
        raise InputError(f"Name the column too, as in {{ sex = {given[:60]!r} }}.")
    return parse_pairs(given) if isinstance(given, str) else given


def _as_items(given: Any) -> Any:
    """The command line gives a list as text."""
    return given.split(",") if isinstance(given, str) else as_list(given)


Words = Annotated[str, BeforeValidator(_as_text), Field(max_length=2000)]
Name = Annotated[str, BeforeValidator(_as_text), Field(max_length=200)]


class PayoffSource(SettingsTable):
    source: Words | None = None
    owner: Name | None = None


class PayoffSources(SettingsTable):
    tp: PayoffSource | None = None
    fp: PayoffSource | None = None
    fn: PayoffSource | None = None
    tn: PayoffSource | None = None


Severity = Literal["high", "medium", "low"]


@dataclass(frozen=True)
class Finding:
    text: str
    severity: Severity = "medium"
    owner: str | None = None
    due: datetime.date | None = None
    source: Literal["report", "authors"] = "report"


class _FindingTable(SettingsTable):
    text: Words
    severity: Annotated[Severity, BeforeValidator(lambda given: str(given).lower())] = "medium"
    owner: Name | None = None
    due: Day | None = None


def _read_finding(given: Any) -> Finding:
    if isinstance(given, Finding):
        return given
    table = _FindingTable.read(given if isinstance(given, Mapping) else {"text": given})
    return Finding(table.text, table.severity, table.owner, table.due, "authors")


def _as_typed(finding: Finding) -> str | dict[str, str]:
    if finding == Finding(finding.text, source="authors"):
        return finding.text
    return {
        key: str(value) for key in _FindingTable.model_fields if (value := getattr(finding, key)) is not None
    }


# A sentence, or a table. It is no SettingsTable, which would read "PSI = 0.3 in March" as a key and a value.
OwnFinding = Annotated[Finding, PlainValidator(_read_finding), PlainSerializer(_as_typed)]


class Approval(SettingsTable):
    model: Name | None = None
    version: Name | None = None
    # Hashed, and never loaded.
    model_file: Location | None = None
    owner: Name | None = None
    purpose: Words | None = None
    intended_uses: Many[Words] = ()
    excluded_uses: Many[Words] = ()
    data_origin: Words | None = None
    data_period: Words | None = None
    payoffs: PayoffSources | None = None
    known_limits: Many[Words] = ()
    findings: Many[OwnFinding] = ()
    next_review: Name | None = None
    sign_off: Many[Name] = Field((), max_length=8)

    # The score column to approve. Any other is a challenger.
    score: str | None = None
    threshold: Thresholds | None = None
    # A stored result, whose policy is judged as it is.
    policy: Location | None = None
    reference: Location | None = None
    split_date: Day | None = None
    adverse_impact: Many[str] = ()
    favourable: Literal["flagged", "not_flagged"] | None = None
    # By segment column: the group that the others are set against.
    reference_group: Annotated[dict[str, Name], BeforeValidator(_as_pairs)] | None = None

    # Either a column of rating grades or the scores between bands, for a back-test of each.
    grade: str | None = None
    score_bands: Annotated[tuple[Fraction, ...], BeforeValidator(_as_items)] = Field(
        (), max_length=MOST_GRADES - 1
    )
    # The model's input columns, to describe.
    features: Many[str] = Field((), max_length=200)

    def reference_of(self, column: str) -> str | None:
        return (self.reference_group or {}).get(column)

    def check_columns(self, segments: Collection[str]) -> None:
        for key, names in (
            ("adverse_impact", self.adverse_impact),
            ("reference_group", self.reference_group),
        ):
            for name in names or ():
                if name not in segments:
                    raise InputError(f"{key!r} names the column {name!r}. List it in 'segment' too.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.threshold is not None and self.policy is not None:
            raise InputError("'threshold' and 'policy' both state the policy. Keep one.")
        if self.reference is not None and self.split_date is not None:
            raise InputError("'reference' and 'split_date' both give the earlier data. Keep one.")
        if self.grade is not None and self.score_bands:
            raise InputError("'grade' and 'score_bands' both give the grades to back-test. Keep one.")
        if any(low >= high for low, high in pairwise((0, *self.score_bands, 1))):
            raise InputError(
                "'score_bands' lists the scores between the bands, rising, above 0 and below 1: "
                "[0.01, 0.05, 0.2] makes four bands."
            )
        if self.adverse_impact and self.favourable is None:
            raise InputError(
                "'adverse_impact' needs 'favourable': \"flagged\" if a flag is good for the person, or "
                '"not_flagged" if it is bad.'
            )
        return self


class ApprovalSettings(SettingsTable):
    approval: Approval | None = Field(
        None, description="About the model: model=Scorecard,version=3,owner=Risk."
    )

    @property
    def approving(self) -> Approval:
        """The table, or one with nothing set."""
        return self.approval or Approval.read({})
