"""``reportgen verify``."""

from typing import Any

import click

from reportgen.cli.exits import CHECK_FAILED
from reportgen.cli.options import settings_options, single_option
from reportgen.cli.terminal import progress, say
from reportgen.settings.engines import EngineSettings


@click.command()
@click.argument("report")
@single_option("--data", metavar="FILE", required=True, help="The data that the report was made from.")
@single_option("--reference", metavar="FILE", help="The earlier data, if the report used any.")
@single_option("--outcomes", metavar="FILE", help="The table of outcomes, if the report used one.")
@single_option("--model", metavar="FILE", help="The model's file, to compare with the hash in the report.")
@click.option(
    "--figures-only", is_flag=True, help="Leave out the printed pages, as for a report of an earlier release."
)
@click.option(
    "--trust", metavar="FILE", multiple=True, help="A root certificate that signers must lead to. Repeatable."
)
@settings_options(EngineSettings)
def command(report: str, overrides: dict[str, Any], **options: Any) -> int | None:
    """Recompute an approval report from its embedded settings, and compare the figures and the printed text.

    The exit code is 0 if all match, and 3 if not. A match shows that the report can be reproduced from the
    data. It does not show who wrote the file. Digital signatures are listed, and any change since is named.

    \b
      reportgen verify approval.pdf --data scores.csv
      reportgen verify approval-2026.pdf --data scores.csv --figures-only
    """
    from reportgen.report.verify.report import verify

    with progress("Verifying"):
        result = verify(report, **options, **overrides)
    say(str(result))
    return None if result else CHECK_FAILED
