"""The list of commands, and how their errors become exit codes."""

from collections.abc import Sequence
from importlib import import_module
from io import StringIO

import click

from reportgen.cli.exits import BAD_INPUT, DONE, INTERRUPTED
from reportgen.cli.terminal import plain_warnings, warn
from reportgen.errors import InputError, suggestion
from reportgen.inputs.scratch import system_fault
from reportgen.version import __version__

# Each is the ``command`` of the module with its name, which is imported only when it runs.
COMMANDS = {
    "approval": "Write an approval report: evidence that a validator can file and check.",
    "init": "Inspect a table, and write a settings file to start from.",
    "memo": "Write a decision memo: which threshold to use, and what it is worth.",
    "summary": "Write or send a summary email: how the policy in use did last period.",
    "apply": "Apply a memo's policy to new cases, and write the review queue.",
    "templates": "Copy the templates and stylesheets into a folder, to edit.",
    "verify": "Check that an approval report follows from its data.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(f"reportgen.cli.{cmd_name}").command
            return command
        if ctx.resilient_parsing:
            return None
        raise click.UsageError(f"There is no command {cmd_name!r}. {suggestion(cmd_name, COMMANDS)}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, message="reportgen %(version)s")
def app() -> None:
    """Turn a classifier's scores and outcomes into a document that people can act on.

    \b
    Start with:  reportgen memo scores.csv
    Exit codes:  0 done, 2 bad input or usage, 3 a gate or a verification failed,
                 4 mail not fully delivered.
    """


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        with plain_warnings():
            return app.main(list(arguments), prog_name="reportgen", standalone_mode=False) or DONE
    except InputError as error:
        warn(f"Error: {error}")
        return BAD_INPUT
    except click.ClickException as error:
        usage = StringIO()
        error.show(usage)
        warn(usage.getvalue().rstrip())
        return BAD_INPUT
    except OSError as error:
        warn(f"Error: {system_fault(error)}")
        return BAD_INPUT
    except click.Abort:
        return INTERRUPTED
