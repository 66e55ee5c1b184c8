"""``reportgen approval``."""

from pathlib import Path
from typing import Any

import click

from reportgen.cli.exits import CHECK_FAILED
from reportgen.cli.options import (
    COMMON_SETTINGS,
    TopicalCommand,
    output_option,
    settings_options,
    single_option,
)
from reportgen.cli.terminal import progress, show_result
from reportgen.render.files import check_outputs
from reportgen.report.formats import check_suffixes, output_help, suffixes_for
from reportgen.settings.approval import ApprovalSettings
from reportgen.settings.gates import GateSettings
from reportgen.settings.unused import NEVER_USED


@click.command(cls=TopicalCommand)
@click.argument("source")
@output_option(f"{output_help('approval')} Default: approval.pdf.")
@single_option("--threshold", metavar="VALUE", help="Judge this threshold as it is, without retuning.")
@single_option("--policy", metavar="FILE", help="Judge the policy of this stored result as it is.")
@single_option("--reference", metavar="FILE", help="Earlier data, to choose the policy and measure drift on.")
@single_option("--split-date", metavar="YYYY-MM-DD", help="Choose before this day, and judge from it on.")
@settings_options(GateSettings, ApprovalSettings, *COMMON_SETTINGS, without=NEVER_USED["approval"])
def command(
    source: str, outputs: tuple[Path, ...], overrides: dict[str, Any], **shortcuts: Any
) -> int | None:
    """Write an approval report: evidence that a model validator can file and check.

    SOURCE is a .toml file of settings, or data. Unless every gate passes, the report is still written and
    the exit code is 3.

    \b
      reportgen approval report.toml -o approval.pdf
      reportgen approval scores.csv --threshold 0.2 --gates min_auc=0.75,min_recall=60%
    """
    from reportgen.report.approval.report import ApprovalJob

    outputs = outputs or (Path("approval.pdf"),)
    check_suffixes(outputs, suffixes_for("approval"))
    job = ApprovalJob.read(source, {**overrides, **shortcuts})
    check_outputs(outputs, protected=job.files())
    with progress("Writing the approval report"):
        report = job.run()
        report.save(*outputs)
    show_result(report.notices, [report.headline, *(f"- {each}" for each in report.findings)], outputs)
    return CHECK_FAILED if report.passed is False else None
