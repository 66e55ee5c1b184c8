"""``reportgen init``."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from reportgen.cli.options import TopicalCommand, settings_options, single_output_option
from reportgen.cli.terminal import say, warn
from reportgen.errors import InputError
from reportgen.render.files import write_all
from reportgen.settings import Settings
from reportgen.settings.data import DataSettings


@click.command(cls=TopicalCommand)
@click.argument("file")
@single_output_option("The file to write. Default: report.toml.")
@settings_options(DataSettings, without=("data",))
def command(file: str, output: Path | None, overrides: dict[str, Any]) -> None:
    """Inspect a table, and write a commented settings file that runs as it is."""
    output = output or Path("report.toml")
    if output.suffix.lower() != ".toml":
        raise InputError(f"A settings file must end in .toml, but the output is {output.name!r}.")
    if os.path.lexists(output):
        raise InputError(f"{output} exists already, and is left as it is. Choose another name with -o.")
    settings = Settings.read({**overrides, "data": file})

    from reportgen.inputs.starter import starter_file

    text, cases = starter_file(settings, output.parent)
    write_all({output: _encoded(text)})
    for note in cases.origin.notes:
        warn(note)
    for reason, rows in cases.origin.excluded.items():
        warn(f"Left out: {rows:,} that {reason}.")
    say(f"Wrote {output}. Put in your own figures, then run: reportgen memo {shlex.quote(str(output))}")


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeError:
        raise InputError("The name of the data file is not valid Unicode. Rename it.") from None
