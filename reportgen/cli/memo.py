"""``reportgen memo``."""

from pathlib import Path
from typing import Any

import click

from reportgen.cli.options import (
    COMMON_SETTINGS,
    TopicalCommand,
    output_option,
    settings_options,
    single_option,
)
from reportgen.cli.terminal import progress, show_result, warn
from reportgen.errors import InputError, listing
from reportgen.inputs.paths import expand
from reportgen.report.batch.memos import DEFAULT_PATTERN, write_memos
from reportgen.report.formats import output_help
from reportgen.report.memo.job import MemoResult, write_memo
from reportgen.settings.locations import STANDARD_INPUT, is_url


@click.command(cls=TopicalCommand)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@output_option(
    f"{output_help('memo')} Default: memo.pdf. For many memos, put {{name}} in it. "
    f"Default: {DEFAULT_PATTERN}."
)
@single_option(
    "--charts", type=click.Path(path_type=Path), metavar="FOLDER", help="Also save each chart here."
)
@single_option("--each", metavar="COLUMN", help="Write one memo for each value of this column.")
@single_option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Memos to write at once. Default: one a core."
)
@settings_options(*COMMON_SETTINGS)
def command(
    sources: tuple[str, ...],
    outputs: tuple[Path, ...],
    charts: Path | None,
    each: str | None,
    workers: int | None,
    overrides: dict[str, Any],
) -> None:
    """Write a decision memo: which threshold to use, and what it is worth.

    A SOURCE is a .toml file of settings, or data: a file, - for standard input, or a database URL.
    Options override the settings file. Several sources get a memo each.

    \b
      reportgen memo scores.csv --label fraud --score p_fraud --payoff fp=-120,fn=-2400
      reportgen memo report.toml -o memo.pdf -o memo.json
      reportgen memo report.toml --each region -o "out/{name}.pdf"
    """
    if len(sources) == 1 and each is None:
        with progress("Writing the memo"):
            result = write_memo(sources[0], outputs or [Path("memo.pdf")], charts, overrides)
        _show(result)
        return
    _check_sources(sources)
    results = write_memos(
        sources,
        outputs or DEFAULT_PATTERN,
        each=each,
        charts=charts,
        workers=workers,
        on_result=lambda result: _show(result, f"{result.name}: "),
        **overrides,
    )
    failed = [result.name for result in results if result.error is not None]
    if failed:
        raise InputError(f"No memo was written for {len(failed)} of {len(results)}: {listing(failed, 100)}.")


def _check_sources(sources: tuple[str, ...]) -> None:
    """Refuse a source that does not exist. In ``--payoff fp=-1 fn=-9``, the shell makes ``fn=-9`` one."""
    for source in sources if len(sources) > 1 else ():
        if source != STANDARD_INPUT and not is_url(source):
            try:
                expand(source)
            except InputError as error:
                raise InputError(
                    f"{error} If it belongs to an option, put quotes around that option's whole value, "
                    "and commas between pairs: --payoff fp=-120,fn=-2400."
                ) from None


def _show(result: MemoResult, prefix: str = "") -> None:
    if result.error is not None:
        warn(f"{prefix}Error: {result.error}")
        return
    # Among many memos, a headline each is enough.
    figures = [] if prefix else [f"  {line}" for line in result.key_figures]
    show_result(result.notices, [result.headline, *figures], result.outputs, prefix)
