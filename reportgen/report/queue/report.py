"""``apply``, and the review queue that it returns."""

import json
import os
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.analysis.core.policy import Policy, oriented
from reportgen.analysis.queue import expected_gains, give_actions, most_valuable_first
from reportgen.cases import Cases, Floats, Ints
from reportgen.errors import InputError, suggestion
from reportgen.inputs.arrow import as_text, from_numpy, from_texts, pick, to_numpy, trimmed
from reportgen.inputs.load import load_table
from reportgen.inputs.paths import input_files
from reportgen.inputs.table import SAMPLE_ROWS, as_written, fold
from reportgen.inputs.values.numbers import decimal_evidence
from reportgen.render.files import check_outputs, write_all
from reportgen.report.base import BaseReport
from reportgen.report.formats import check_suffixes
from reportgen.report.load import StoredResult
from reportgen.report.queue.plan import Plan
from reportgen.report.queue.spreadsheet import to_csv
from reportgen.report.stored import parse_result, read_result
from reportgen.sections import queue as words
from reportgen.sections.wording import Wording
from reportgen.settings import Settings
from reportgen.settings.cell import derived_of

if TYPE_CHECKING:
    from pandas import DataFrame


class ReadingKeywords(TypedDict, total=False):
    """The settings that ``apply`` takes. All others come from the memo."""

    score: str | None
    predicted: str | None
    sheet: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    seed: int | str | None


OPTIONS = tuple(ReadingKeywords.__annotations__)
_SUFFIXES = (".csv",)


@dataclass(frozen=True, eq=False, repr=False)
class Queue:
    """The cases to review, as ``apply`` returns them. Those that the policy cannot judge come last.

    Attributes
    ----------
    flagged : array of int
        The positions in the data, from 0, of the flagged cases, most valuable first.
    undecided : array of int
        The positions of the cases that lack a score or an amount.
    actions : tuple of str, or None
        With ``[actions]``, the action of each flagged case. A case that is not in the queue gets the first.

    Examples
    --------
    >>> import reportgen
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> report = reportgen.analyze(cases, label="fraud", score="p", payoff={"fp": -1, "fn": -2})
    >>> queue = reportgen.apply(report, {"p": [0.7, 0.1, 0.8]})
    >>> queue.to_frame()["queue_rank"].tolist()
    [1, 2]
    """

    policy: Policy
    flagged: Ints
    undecided: Ints
    expected_gains: Floats | None
    headline: str
    notices: tuple[str, ...]
    _table: Any
    _decimal: str = "."
    _inputs: tuple[Path, ...] = ()
    actions: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.flagged) + len(self.undecided)

    def __repr__(self) -> str:
        return f"<Queue: {self.headline}>"

    def to_frame(self) -> "DataFrame":
        """The queue as a pandas data frame, with no cell changed."""
        frame: DataFrame = pa.table(self._added() | self._own()).to_pandas()
        return frame

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a CSV file that is safe in a spreadsheet: whole or not at all, never over an input."""
        check_suffixes([Path(path)], _SUFFIXES)
        added, own = self._added(self._decimal), self._own()
        # Where numbers have a decimal comma, spreadsheets expect semicolons.
        delimiter = ";" if self._decimal == "," else ","
        content = to_csv([*added, *map(as_written, own)], [*added.values(), *own.values()], delimiter)
        write_all({Path(path): content}, protected=self._inputs)

    def _own(self) -> dict[str, Any]:
        rows = np.concatenate([self.flagged, self.undecided])
        return {name: pick(self._table[name], rows) for name in self._table.column_names}

    def _added(self, decimal: str = ".") -> dict[str, Any]:
        undecided = np.arange(len(self)) >= len(self.flagged)
        columns = {"queue_rank": from_numpy(np.arange(1, len(self) + 1), undecided)}
        if self.actions is not None:
            columns["action"] = from_texts([*self.actions, *[""] * len(self.undecided)])
        if self.expected_gains is not None:
            gains = np.append(self.expected_gains, np.full(len(self.undecided), np.nan))
            numbers = from_numpy(gains.round(2 if (np.abs(gains) >= 10).any() else 6), np.isnan(gains))
            columns["expected_gain"] = (
                numbers if decimal == "." else pc.replace_substring(as_text(numbers), ".", decimal)
            )
        if len(self.undecided):
            notes = from_texts(["", words.undecided_note(self.policy)])
            columns["queue_note"] = pick(notes, undecided.astype(np.int8))
        taken, prefix = {fold(as_written(name)) for name in self._table.column_names}, ""
        while any(prefix + name in taken for name in columns):
            prefix += "new_"
        return {prefix + name: values for name, values in columns.items()}


def apply(
    memo: BaseReport | StoredResult | str | os.PathLike[str],
    data: object,
    output: str | os.PathLike[str] | None = None,
    *,
    any_scale: bool = False,
    **options: Unpack[ReadingKeywords],
) -> Queue:
    """Apply a report's policy to new cases, and list those to review, most valuable first.

    Parameters
    ----------
    memo : Report, ApprovalReport, StoredResult or path
        A memo or an approval report, or the file of one.
    data : data frame, path or array of scores
        The new cases. They need no outcomes.
    output : path, optional
        A .csv file in which to save the queue.
    any_scale : bool, default False
        Go on even if the scores look unlike those that the policy was made for.
    score, predicted : str, optional
        The columns of scores and of predicted classes, if their names are not the memo's.
    sheet, decimal, encoding : str, optional
        How to read the file, as for ``analyze``.
    seed : int, optional
        Seeds a policy that picks cases at random. By default, the memo's seed.

    Returns
    -------
    Queue
        The flagged cases in order, and those that could not be judged.

    Raises
    ------
    InputError
        If the data or a setting is wrong. The message says how to fix it.

    Examples
    --------
    >>> import reportgen
    >>> cases = {"fraud": [0] * 90 + [1] * 10 + [0] * 20 + [1] * 80, "p": [0.1] * 100 + [0.8] * 100}
    >>> report = reportgen.analyze(cases, label="fraud", score="p", payoff={"fp": -1, "fn": -2})
    >>> queue = reportgen.apply(report, {"p": [0.7, 0.1, 0.8]})
    >>> queue.flagged.tolist()
    [2, 0]
    """
    result, inputs = _read_memo(memo)
    plan = Plan.of(result)
    settings = _reading(plan, options)
    if isinstance(data, list | tuple) or getattr(data, "ndim", None) == 1:
        data = {settings.score[0]: data}
    inputs = (*inputs, *(path.absolute() for path in input_files(data, settings)))
    if output is not None:
        check_suffixes([Path(output)], _SUFFIXES)
        check_outputs([Path(output)], protected=inputs)
    queue = replace(_build(plan, data, settings, any_scale), _inputs=inputs)
    if options.get("seed") is not None and plan.policy.rule != "random":
        unused = "The queue does not use 'seed', since this policy picks nothing by lot."
        queue = replace(queue, notices=(*queue.notices, unused))
    if output is not None:
        queue.save(output)
    return queue


def _read_memo(memo: Any) -> tuple[dict[str, Any], Iterable[Path]]:
    if isinstance(memo, str | os.PathLike):
        return read_result(memo), [Path(memo).absolute()]
    if isinstance(memo, StoredResult):
        return parse_result(json.dumps(memo.to_dict()).encode(), memo.path.name), [memo.path]
    if not isinstance(memo, BaseReport):
        raise InputError(f"The memo is a {type(memo).__name__}. Give a report, or the path of its JSON file.")
    return parse_result(memo.to_json().encode(), "The report"), memo.input_files


def _reading(plan: Plan, options: Mapping[str, Any]) -> Settings:
    for name in options:
        if name not in OPTIONS:
            raise InputError(f"The memo settles all but how to read the data, so {name!r} cannot be set. "
                             f"{suggestion(name, OPTIONS)}")  # fmt: skip
    kept = plan.settings.model_dump(
        include={"preset", "predicted", "positive", "negative", "decimal", "seed"}
    )
    kept |= {"score": plan.column, "probability": plan.scale.is_probability}
    kept |= {name: value for name, value in options.items() if value is not None}
    settings = Settings.read(kept | {"predicted": kept["predicted"] or None})
    if len(settings.score) != 1:
        raise InputError(f"'score' names the one column that takes the place of {plan.column!r}. Give one.")
    return settings


def _build(plan: Plan, data: object, settings: Settings, any_scale: bool) -> Queue:
    policy, count = plan.policy, plan.settings.count
    cost = plan.settings.budgeted_cost
    extras = [*plan.amounts, *(cost.columns if cost else ()), *filter(None, [count])]
    derived = derived_of(plan.valuer.payoff.all_cells if plan.valuer else ())
    scored, settings, table, rows = load_table(data, settings, extras, derived.values())
    column = settings.score[0]
    scores = np.full(table.num_rows, np.nan, scored.scores[column].dtype)
    scores[rows] = scored.scores[column]
    # One case for each row, with NaN in its gaps, and under the names that the policy knows.
    cases = Cases(np.zeros(table.num_rows, np.int8), {plan.column: scores}, amounts=scored.amounts)
    absent = [name for name in plan.amounts if name not in cases.amounts]
    if absent and policy.amounts:
        raise InputError(
            f"{scored.origin.name} has no column {absent[0]!r}, which the memo's rule needs for each case. "
            f"{suggestion(absent[0], table.column_names)}"
        )
    needed = [scores] if policy.column else []
    needed += [cases.amounts[name] for name in policy.amounts]
    undecided = np.isnan(needed).any(axis=0) if needed else np.zeros(len(cases), bool)
    assignment = policy.assign(cases)
    steps = np.where(undecided, 0.0, assignment.step_chances[:, assignment.tier])
    flags, names = steps[0], tuple(plan.settings.actions or ())
    w = Wording(plan.settings)
    if policy.column and not any_scale and plan.scale.is_unlike(scores[~undecided], flags[~undecided]):
        raise InputError(words.other_scale(w, column, scores, plan.scale))

    actions = give_actions(steps, partial(_lots, table), settings.seed)
    flagged = np.flatnonzero(actions)
    gains = None
    if plan.valuer and not absent:
        gains = np.where(np.isnan(scores), np.nan, expected_gains(plan.valuer, cases, actions))[flagged]
    order = most_valuable_first(oriented(scores[flagged], plan.settings.direction_of(plan.column)), gains)
    sizes = np.nan_to_num(cases.amounts.get(count or "", np.ones(len(cases))), nan=1)
    by_action = {name: float(sizes[actions == at].sum()) for at, name in enumerate(policy.actions) if at}
    every, queued, unjudged = (float(sizes[each].sum()) for each in (slice(None), flagged, undecided))
    is_priced = cost and set(cost.columns) <= set(cases.amounts)
    spend = float(np.nansum((cost.at(cases.amounts) * sizes)[flagged])) if cost and is_priced else None
    tally = words.Tally(every, queued, unjudged, by_action, spend)
    notices = words.notices(w, policy, tally, plan.scale, plan.caution, absent)
    marks = decimal_evidence(trimmed(table[column].slice(0, SAMPLE_ROWS)).to_pylist())
    return Queue(
        policy,
        flagged[order],
        np.flatnonzero(undecided),
        None if gains is None else gains[order],
        words.headline(w, policy, tally),
        (*scored.origin.notes, *notices),
        table,
        "," if marks == {","} else ".",
        actions=tuple(names[each] for each in actions[flagged[order]].tolist()) if names else None,
    )


def _lots(table: Any, rows: Ints) -> tuple[Ints, int]:
    """The rows in the order of their text, and a checksum of it."""
    cells = [trimmed(pick(table[name], rows)) for name in sorted(table.column_names)]
    texts = pc.binary_join_element_wise(*cells, from_texts(["\x1f"])[0])
    order = to_numpy(pc.sort_indices(texts), np.int64)
    return rows[order], zlib.crc32("\n".join(pick(texts, order).to_pylist()).encode())
