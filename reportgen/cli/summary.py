"""``reportgen summary``."""

from pathlib import Path
from typing import Any

import click

from reportgen.cli.exits import BAD_INPUT, NOT_DELIVERED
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
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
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
    sources: tuple[str, ...], outputs: tuple[Path, ...], send: bool, resend: bool, overrides: dict[str, Any]
) -> int | None:
    """Report on the policy in use over the last complete day, week, month, quarter or year.

    SOURCE is a .toml file of settings, or data. Options override the settings file. Only --send sends.
    Several .toml files make one digest, worst first.

    \b
      reportgen summary report.toml --as-of 2027-01-04 -o summary.eml -o summary.pdf
      reportgen summary report.toml --send
      reportgen summary claims.toml churn.toml --send
    """
    if resend and not send:
        raise click.UsageError("Only --send sends. To send again, give both --send and --resend.")
    outputs = outputs or (() if send else (Path("summary.eml"),))
    check_suffixes(outputs, suffixes_for("summary"))
    from reportgen.report.summary.digest import Digest, read_sources
    from reportgen.report.summary.mailed import mail_route
    from reportgen.report.summary.report import Summary

    given = read_source(sources[0], overrides) if len(sources) == 1 else None
    if given is not None:
        check_outputs(outputs, protected=given.files())
    if send and given is not None:
        mail_route(given.settings.email, given.settings_file)
    with progress("Writing the summary"):
        report = Summary(given) if given else Digest(read_sources(sources, overrides))
        if outputs:
            report.save(*outputs)
    show_result((), [report.subject], outputs)
    # cron mails all that a job writes to standard error, and notices are routine.
    for notice in report.notices:
        say(notice)
    errors = report.errors if isinstance(report, Digest) else {}
    for name, error in errors.items():
        warn(f"Error: {name}: {error}")
    if send:
        delivery = report.send(resend=resend)
        if not delivery.complete:
            warn(f"Error: The mail was not delivered to everyone.\n{delivery}")
            return NOT_DELIVERED
        say(str(delivery) or "Nothing was sent, since there is no alert.")
    return BAD_INPUT if errors else None
