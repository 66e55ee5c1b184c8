"""Set up .venv and Pango for the Makefile: ``prepare.py core``, ``prepare.py test`` or ``prepare.py all``."""

import os
import shutil
import subprocess
import sys
from ctypes.util import find_library
from importlib.util import find_spec
from pathlib import Path

VENV_PYTHON = ".venv/bin/python"
# Each package manager's command, made to ask no questions.
UNATTENDED = {
    "apt-get": "apt-get update -qq && {} -y --no-install-recommends",
    "dnf": "{} -y",
    "pacman": "{} --needed --noconfirm",
}


def succeeds(*command):
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def install(what, commands):
    """Install with the system's package manager, if that needs no password. Else say how."""
    manager = next((name for name in commands if shutil.which(name)), None)
    if manager is None:
        return f"Install {what} with your system's package manager, then run make again."
    command = UNATTENDED.get(manager, "{}").format(commands[manager])
    needs_sudo = manager != "brew" and os.geteuid() != 0
    if needs_sudo:
        command = " && ".join(f"sudo {step}" for step in command.split(" && "))
    if not needs_sudo or succeeds("sudo", "-n", "true"):
        print(f"Installing {what}: {command}", flush=True)
        subprocess.run(command, shell=True)
    return f"{what} is missing. Run this, then run make again:\n\n    {command}\n"


def make_environment():
    if succeeds(VENV_PYTHON, "-m", "pip", "--version"):
        return
    advice = "Python could not create .venv."
    # Debian and Ubuntu ship this part of Python apart.
    if find_spec("ensurepip") is None:
        package = f"python3.{sys.version_info.minor}-venv"
        advice = install(package, {"apt-get": f"apt-get install {package}"})
    if subprocess.run([sys.executable, "-m", "venv", ".venv"]).returncode:
        sys.exit(advice)


def install_project(level):
    import tomllib

    every = tomllib.loads(Path("pyproject.toml").read_text())["project"]["optional-dependencies"]
    target = {"core": ".", "test": ".[test]", "all": f".[{','.join(every)}]"}[level]
    print(f"Installing {target} into .venv. The first time, this takes a minute or two.", flush=True)
    if subprocess.run([VENV_PYTHON, "-m", "pip", "install", "--quiet", "--editable", target]).returncode:
        sys.exit("pip could not install the project. Its reason is above.")


def install_pango():
    # WeasyPrint imports without HarfBuzz-Subset, but then warns about every font in a PDF.
    if find_library("harfbuzz-subset") and succeeds(VENV_PYTHON, "-c", "import weasyprint"):
        return
    sys.path.insert(0, ".")
    from reportgen.render.pango import INSTALL_COMMANDS

    advice = install("Pango", INSTALL_COMMANDS)
    if not succeeds(VENV_PYTHON, "-c", "import weasyprint"):
        sys.exit(f"{advice}\nOnly PDF needs it: .venv/bin/reportgen already writes HTML and JSON.")


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("reportgen needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")
    make_environment()
    install_project(sys.argv[1])
    install_pango()
