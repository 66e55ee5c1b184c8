"""``reportgen summary``."""

from pathlib import Path
from typing import Any

import click

from reportgen.cli.exits import NOT_DELIVERED
from reportgen.cli.options import COMMON_SETTINGS, TopicalCommand, output_option, settings_options
from reportgen.cli.terminal import progress, say, show_result, warn
from reportgen.render.files import check_outputs
from reportgen.report.formats import check_suffixes, output_help, suffixes_for
from reportgen.report.sources import read_source
from reportgen.settings.email import MailSettings
from reportgen.settings.gates import GateSettings
from reportgen.settings.summary import SummarySettings
from reportgen.settings.unused import NEVER_USED


@click.command(cls=TopicalCommand)
@click.argument("source")
@output_option(f"{output_help('summary')} Default: summary.eml, unless sent.")
@click.option("--send", is_flag=True, help="Send the mail to those who have not had this period's.")
@click.option("--resend", is_flag=True, help="With --send: also try those who are failed or unknown.")
@settings_options(
    SummarySettings,
    MailSettings,
    GateSettings,
    *COMMON_SETTINGS,
    without=(*NEVER_USED["summary"], "base_rate"),
)
def command(
    source: str, outputs: tuple[Path, ...], send: bool, resend: bool, overrides: dict[str, Any]
) -> int | None:
    """Report on the policy in use over the last complete day, week, month, quarter or year.

    SOURCE is a .toml file of settings, or data. Options override the settings file. Only --send sends.

    \b
      reportgen summary report.toml --as-of 2027-01-04 -o summary.eml -o summary.pdf
      reportgen summary report.toml --send
    """
    if resend and not send:
        raise click.UsageError("Only --send sends. To send again, give both --send and --resend.")
    outputs = outputs or (() if send else (Path("summary.eml"),))
    check_suffixes(outputs, suffixes_for("summary"))
    given = read_source(source, overrides)
    check_outputs(outputs, protected=given.files())
    from reportgen.report.summary.report import Summary, mail_route

    if send:
        mail_route(given.settings.email, given.settings_file)
    with progress("Writing the summary"):
        report = Summary(given)
        if outputs:
            report.save(*outputs)
    show_result(report.notices, [report.subject], outputs)
    if not send:
        return None
    delivery = report.send(resend=resend)
    if not delivery.complete:
        warn(f"Error: The mail was not delivered to everyone.\n{delivery}")
        return NOT_DELIVERED
    say(str(delivery) or "Nothing was sent, since there is no alert.")
    return None
