"""The first settings file for a table: what was found in it, and the settings to think about next."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from reportgen.cases import Cases
from reportgen.errors import InputError
from reportgen.inputs.columns import named_columns
from reportgen.inputs.load import open_rows, read_cases
from reportgen.inputs.source import find_source
from reportgen.inputs.starter_presets import preset_steps
from reportgen.inputs.table import FirstRows, as_written, words
from reportgen.inputs.values.scores import named_as_prediction
from reportgen.inputs.values.spelling import is_missing, looks_numeric
from reportgen.settings import Settings
from reportgen.settings.data import DataSettings
from reportgen.settings.formula import Name
from reportgen.settings.locations import STANDARD_INPUT, change_locations, is_url

_EXPLAINED = {
    "preset": "the kind of job, which sets the words and page one",
    "label": "the true outcome",
    "positive": "the outcome that you want to catch",
    "others": "what the other labels are",
    "score": "the model's score",
    "predicted": "the class in which the score is the confidence",
}
_AMOUNT = re.compile(r"\b(amount|amt|value|loss|cost|price|balance|exposure|revenue|clv|ltv)\b")
_DATE = re.compile(r"\b(date|day|time|timestamp|datetime)\b| at$")
_WRITTEN_DATE = re.compile(r"(\d{4}[-/]\d\d[-/]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4})($|[ T])")

_NEXT_STEPS = """\
# Remove the # from the lines that apply, and put in your own figures.
# currency = "USD"
# volume = 4000            # cases in each period
# period = "month"
# capacity = "10%"         # the most that you can check
# current_threshold = 0.5  # the threshold in use today
{columns}
# What each outcome is worth, for one case. Costs are negative. With these the memo
# recommends a threshold; without them it only says what each workload catches.
#
# Count each sum of money once. If a miss costs 2400, then that loss is already
# avoided by a catch: adding 2400 to tp as well would count one saving twice.
#
# [payoff]
# tp = -120   # a catch: you flag a positive case, and pay for the check
# fp = -120   # a false alarm: you flag a negative case, and pay for the check
# fn = -2400  # a miss: you pass a positive case, and take the loss
# tn = 0      # you pass a negative case, and nothing happens
{amount}"""


def starter_file(settings: Settings, folder: Path) -> tuple[str, Cases]:
    """The text of a settings file that will stand in ``folder``, and the cases that it reads."""
    if STANDARD_INPUT in (settings.data, settings.outcomes):
        raise InputError(
            "A settings file cannot find standard input again. Save the table, and name that file."
        )
    with open_rows(find_source(None, settings), settings) as (source, settings):
        cases, settings, _ = read_cases(source, settings, "required")
        used = {name for _, name in named_columns(settings)}
        spare = {
            name: cells for name, cells in source.sample().items() if name not in used and as_written(name)
        }
    given = settings.model_dump(mode="json", include=set(DataSettings.model_fields), exclude_defaults=True)
    given = change_locations(Settings, given, lambda _, location: _seen_from(folder, location))
    if settings.automates:
        given = {key: value for key, value in given.items() if key not in ("positive", "direction")}
    positives = int(cases.outcome.sum())
    if positives in (0, len(cases)):
        raise InputError(f"Column {settings.label!r} holds only one outcome, and a memo needs cases of both.")
    kind = "wrong" if settings.automates else "positive"
    lines = [
        f"# Settings for reportgen. The data has {len(cases):,} usable rows, {positives:,} of them {kind}."
    ]
    lines += [_line(key, value, _EXPLAINED.get(key)) for key, value in given.items()]
    columns, amount = _column_hints(spare, given), _amount_column(spare)
    if settings.preset:
        steps = preset_steps(settings.preset, columns, amount, source.names, _toml)
    else:
        line = _line("fn", f"-{amount}", None)
        hint = f"# Where the loss differs from case to case, name its column: {line}\n"
        steps = _NEXT_STEPS.format(columns=columns, amount=hint if amount else "")
    return "\n".join([*lines, "", steps]), cases


def _seen_from(folder: Path, location: str) -> str:
    if is_url(location):
        return location
    path = Path(os.path.abspath(os.path.expanduser(location)))  # noqa: PTH100, PTH111
    # ".." would lead elsewhere from a folder that is a link.
    home = folder.resolve()
    real = path.parent.resolve() / path.name
    return (real.relative_to(home) if real.is_relative_to(home) else path).as_posix()


def _line(key: str, value: object, comment: str | None) -> str:
    single = value[0] if isinstance(value, list) and len(value) == 1 else value
    return f"{key} = {_toml(single)}" + (f"  # {comment}" if comment else "")


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    # JSON's strings, lists and booleans are also TOML's, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _column_hints(spare: FirstRows, given: Mapping[str, object]) -> str:
    def is_segment(name: str) -> bool:
        values = {cell for cell in spare[name] if not is_missing(cell)}
        few = 2 <= len(values) <= min(20, len(spare[name]) / 2)
        return few and not any(map(looks_numeric, values)) and not named_as_prediction(name)

    dates = [name for name in spare if _DATE.search(words(name))]
    dates += [name for name, cells in spare.items() if any(map(_WRITTEN_DATE.match, cells))]
    hints = (
        (
            "segment",
            [name for name in spare if name not in dates and is_segment(name)][:3],
            "break the results down",
        ),
        ("date", dates[:1], "the date of each case"),
        (
            "weight",
            [name for name in spare if "weight" in words(name)][:1],
            "only if this is a sampling weight",
        ),
    )
    return "".join(f"# {_line(key, names, why)}\n" for key, names, why in hints if names and key not in given)


def _amount_column(spare: FirstRows) -> str | None:
    """As a formula names it."""
    for name, cells in spare.items():
        if _AMOUNT.search(words(name)) and any(map(looks_numeric, cells)) and "`" not in name:
            return str(Name(name))
    return None
