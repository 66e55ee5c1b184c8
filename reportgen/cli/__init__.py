"""Commands and exit codes."""

import sys
from typing import NoReturn

from reportgen.cli.exits import INTERRUPTED
from reportgen.report.process import tidy_stop


def main() -> NoReturn:
    """Run the command in ``sys.argv``, and exit with its code. The process is left as it was found."""
    try:
        with tidy_stop():
            from reportgen.cli.app import run

            code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    sys.exit(code)
