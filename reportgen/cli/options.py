"""Options made from the fields of the settings, so that both always agree."""

import datetime
import functools
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from reportgen.settings import Settings
from reportgen.settings.approval import ApprovalSettings
from reportgen.settings.base import SettingsTable
from reportgen.settings.data import DataSettings
from reportgen.settings.decision import DecisionSettings
from reportgen.settings.email import MailSettings
from reportgen.settings.engines import EngineSettings
from reportgen.settings.look import LookSettings
from reportgen.settings.summary import SummarySettings
from reportgen.settings.time import TimeSettings
from reportgen.settings.words import WordSettings

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

# The settings that every command that writes a document offers.
COMMON_SETTINGS: tuple[type[SettingsTable], ...] = (
    DataSettings,
    EngineSettings,
    DecisionSettings,
    TimeSettings,
    WordSettings,
    LookSettings,
)

# --help lists these settings first, with the command's own options.
_FIRST = (
    *("label", "score", "positive", "payoff", "current_threshold", "capacity", "volume", "period"),
    *("currency", "title", "gates", "every", "as_of"),
)
_FILE_FORMAT = ("sheet", "outcomes_sheet", "decimal", "date_order", "encoding", "timezone", "allow_missing")
_COMMON, _READING, _OTHER = "Common options", "Reading the file", "Other settings"
_TOPICS: dict[type[SettingsTable], str] = {
    ApprovalSettings: "The approval",
    SummarySettings: "The summary",
    MailSettings: "Mail",
    DecisionSettings: "The decision",
    TimeSettings: "Time",
    DataSettings: "Data and columns",
    EngineSettings: "Databases and large files",
    WordSettings: "Wording",
    LookSettings: "The look",
}


class _SettingOption(click.Option):
    @property
    def topic(self) -> str:
        if self.name in _FIRST:
            return _COMMON
        if self.name in _FILE_FORMAT:
            return _READING
        return next((topic for mixin, topic in _TOPICS.items() if self.name in mixin.model_fields), _OTHER)


class TopicalCommand(click.Command):
    """A command whose help groups its options by topic, with the common ones first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        topics = [_COMMON, *_TOPICS.values(), _OTHER]
        topics.insert(topics.index(_TOPICS[DataSettings]) + 1, _READING)
        rows: dict[str, list[tuple[str, str]]] = {topic: [] for topic in topics}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                rows[option.topic if isinstance(option, _SettingOption) else _COMMON].append(row)
        for topic, listed in rows.items():
            if listed:
                with formatter.section(topic):
                    formatter.write_dl(listed)


def settings_options(*mixins: type[SettingsTable], without: Collection[str] = ()) -> Decorator:
    """Offer each field of the mixins as an option.

    The command gets those that were given as ``overrides``, still as text, for ``Settings`` to validate.
    """
    names = dict.fromkeys(name for mixin in mixins for name in mixin.model_fields if name not in without)

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def gathered(**arguments: Any) -> Any:
            given = {name: arguments.pop(name) for name in names}
            overrides = {name: value for name, value in given.items() if value not in (None, ())}
            return function(**arguments, overrides=overrides)

        command: Function = gathered
        for name in reversed(names):
            command = _setting_option(name, Settings.model_fields[name])(command)
        return command

    return decorate


def single_option(*declarations: str, **attributes: Any) -> Decorator:
    """``click.option`` for one value. Click alone would silently keep the last of several."""
    return click.option(*declarations, multiple=True, callback=_only_one, **attributes)


def output_option(help: str) -> Decorator:
    """The repeatable ``-o``, which the command gets as ``outputs``."""
    return click.option(
        "-o", "--output", "outputs", multiple=True, type=click.Path(path_type=Path), metavar="FILE", help=help
    )


def single_output_option(help: str) -> Decorator:
    """The ``-o`` of a command that writes one file, which it gets as ``output``."""
    return single_option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help=help)


def _only_one(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
    if len(values) > 1:
        raise click.UsageError(
            f"{option.opts[-1]} is given {len(values)} times, but takes one value. Keep one."
        )
    return values[0] if values else None


def _setting_option(name: str, field: FieldInfo) -> Decorator:
    word = name.replace("_", "-")
    parts = list(_parts(field.annotation))
    if bool in parts and str not in parts:
        return single_option(f"--{word}/--no-{word}", name, cls=_SettingOption, help=field.description)
    text = field.description or ""
    if field.default not in (None, ()) and isinstance(field.default, str | int | float):
        text += f" Default: {field.default}."
    make: Callable[..., Decorator] = single_option
    if field.default == ():
        make = functools.partial(click.option, multiple=True)
    return make(f"--{word}", name, cls=_SettingOption, metavar=_placeholder(text, parts), help=text)


def _parts(annotation: Any) -> Iterator[Any]:
    """A type, and every type inside it."""
    yield annotation
    if get_origin(annotation) is not Literal:
        for inner in get_args(annotation):
            yield from _parts(inner)


def _placeholder(description: str, parts: list[Any]) -> str:
    choices = "|".join(
        str(choice) for part in parts if get_origin(part) is Literal for choice in get_args(part)
    )
    if choices and len(choices) <= 12:
        return choices
    if description.startswith(("The column", "A column")):
        return "COLUMN"
    if "=" in description:
        return "KEY=VALUE,..."
    return "YYYY-MM-DD" if datetime.date in parts else "VALUE"
