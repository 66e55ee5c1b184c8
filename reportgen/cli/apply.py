"""``reportgen apply``."""

from pathlib import Path
from typing import Any

import click

from reportgen.cli.options import settings_options, single_option, single_output_option
from reportgen.cli.terminal import progress, show_result
from reportgen.settings.data import DataSettings

_READING = ("predicted", "sheet", "decimal", "encoding")


@click.command()
@click.argument("memo", type=click.Path(path_type=Path))
@click.argument("data")
@single_output_option("The .csv file to write. Default: queue.csv.")
@single_option("--score", metavar="COLUMN", help="The column of scores, if its name is not the memo's.")
@single_option("--seed", metavar="N", help="Seeds a pick by lot. Default: the memo's seed.")
@click.option("--any-scale", is_flag=True, help="Go on when the scores look unlike those of the memo.")
@settings_options(DataSettings, without=[name for name in DataSettings.model_fields if name not in _READING])
def command(
    memo: Path,
    data: str,
    output: Path | None,
    score: str | None,
    seed: str | None,
    any_scale: bool,
    overrides: dict[str, Any],
) -> None:
    """Apply a memo's policy to new cases, and write the review queue, most valuable first.

    MEMO is the .json file of a memo, or an approval report's .json or .pdf. DATA is a table of scored
    cases, which needs no outcomes.

    \b
      reportgen apply memo.json new.csv -o queue.csv
    """
    from reportgen.report.queue.report import apply

    output = output or Path("queue.csv")
    with progress("Writing the queue"):
        queue = apply(memo, data, output, any_scale=any_scale, score=score, seed=seed, **overrides)
    show_result(queue.notices, [queue.headline], [output])
