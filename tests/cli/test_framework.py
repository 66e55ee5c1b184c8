import re
import subprocess
import sys
from importlib import import_module

import click
import pytest

from reportgen import __version__
from reportgen.cli import app
from reportgen.cli.options import COMMON_SETTINGS, settings_options
from reportgen.settings import Settings

HEAVY = {"numpy", "pandas", "pyarrow", "matplotlib", "weasyprint", "sklearn", "scipy"}


def overrides(line):
    command = click.command()(settings_options(*COMMON_SETTINGS)(lambda overrides: overrides))
    return command.main(line.split(), standalone_mode=False)


def test_only_the_options_given_become_overrides():
    assert overrides("") == {}
    assert overrides("--score a --score b --current-threshold -0.5 --no-probability --allow-missing") == {
        "score": ("a", "b"),
        "current_threshold": "-0.5",
        "probability": False,
        "allow_missing": True,
    }


def test_options_mean_what_the_same_keys_mean():
    typed = overrides("--payoff fp=-1,fn=-9 --target-recall 95% --seed 3 --nouns case=claim")
    written = {"payoff": {"fp": -1, "fn": -9}, "target_recall": "95%", "seed": 3, "nouns": {"case": "claim"}}
    assert Settings.read(typed) == Settings.read(written)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("meno x.csv", "Did you mean 'memo'?"),
        ("memo x.csv --capasity 4%", "--capacity"),
        ("memo x.csv --label a --label b", "--label is given 2 times"),
        ("memo x.csv --probability --no-probability", "is given 2 times"),
        ("memo x.csv --capacity 0.4", "Setting 'capacity'"),
        ("memo x.csv --data y.csv", "given twice"),
        ("memo", "Missing argument"),
    ],
)
def test_a_mistake_gets_exit_code_2_and_its_cause(line, message, capsys):
    assert app.run(line.split()) == 2
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


@pytest.mark.parametrize("name", app.COMMANDS)
def test_each_command_is_listed_and_has_help(name, capsys):
    assert app.run(["--help"]) == app.run([name, "--help"]) == 0
    shown = capsys.readouterr().out
    assert f"\n  {name} " in shown and f"Usage: reportgen {name}" in shown


@pytest.mark.parametrize("name", ["memo", "approval", "summary"])
def test_help_groups_the_options_by_topic(name, capsys):
    app.run([name, "--help"])
    shown = capsys.readouterr().out
    order = ["Common options:", "\n  --payoff", "The decision:", "\n  --seed", "The look:", "\n  --paper"]
    places = [shown.index(each) for each in order]
    assert places == sorted(places) and "Common options:\n  -o, --output" in shown
    for option in import_module(f"reportgen.cli.{name}").command.params[1:]:
        assert len(re.findall(rf"\n  (-o, )?{option.opts[-1]}\s", shown)) == 1


def test_ctrl_c_is_quiet(monkeypatch, capsys):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("reportgen.cli.memo.write_memo", interrupt)
    assert app.run(["memo", "x.csv"]) == 130
    assert not capsys.readouterr().err.strip()


def test_version():
    shown = subprocess.check_output([sys.executable, "-m", "reportgen", "--version"], text=True)
    assert shown == f"reportgen {__version__}\n"


@pytest.mark.parametrize("line", ["--help", "memo --help", "memo x.csv --capacity 0.4"])
def test_help_and_settings_errors_import_nothing_heavy(line):
    command = [sys.executable, "-X", "importtime", "-m", "reportgen", *line.split()]
    log = subprocess.run(command, capture_output=True, text=True).stderr
    imported = {row.rpartition("|")[2].strip() for row in log.splitlines()}
    assert "click" in imported and not HEAVY & imported
