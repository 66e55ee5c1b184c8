"""The memo command, from its arguments to its files."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from reportgen.cli.app import run
from reportgen.report.batch.memos import write_memos
from tests.scored_files import write_scores

PAYOFF = ["--payoff", "fp=-1,fn=-9"]


@pytest.fixture(autouse=True)
def scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_scores(Path("scores.csv"), rows=900, region=["North", "North", "South/East"])


def read(path):
    return json.loads(Path(path).read_text())


def files():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def test_data_alone_gives_memo_pdf(capsys):
    assert run(["memo", "scores.csv"]) == 0
    assert Path("memo.pdf").read_bytes().startswith(b"%PDF")
    assert capsys.readouterr().out.endswith("Wrote memo.pdf\n")


def test_the_program_and_its_workers_leave_no_temporary_files(tmp_path):
    (tmp_path / "temporary").mkdir()
    command = [sys.executable, "-m", "reportgen", "memo", "scores.csv", "--one-page"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    for more in ([], ["--each", "region", "--workers", "2"]):
        subprocess.run(command + more, env=environment, check=True, capture_output=True)
    assert files() == ["memo-North.pdf", "memo-South-East.pdf", "memo.pdf", "scores.csv"]
    assert not list(Path("temporary").iterdir())


def test_an_option_overrides_the_file_and_charts_are_saved():
    Path("settings").mkdir()
    Path("settings/r.toml").write_text('data = "../scores.csv"\n[payoff]\nfp = -1\nfn = -1\n')
    assert run(["memo", "settings/r.toml", *PAYOFF, "-o", "m.json", "--charts", "figures"]) == 0
    assert read("m.json")["formula_threshold"] == pytest.approx(0.1)
    assert list(Path("figures").glob("*.svg"))


def test_standard_input_gives_the_same_figures(scores):
    command = [sys.executable, "-m", "reportgen", "memo", "-", *PAYOFF, "-o", "piped.json"]
    subprocess.run(command, input=scores.read_bytes(), check=True, capture_output=True)
    run(["memo", "scores.csv", *PAYOFF, "-o", "file.json"])
    assert read("piped.json")["policies"] == read("file.json")["policies"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scores.csv --label absent -o memo.odt", "Use .pdf, .html, "),
        ("scores.csv --label absent -o absent/memo.pdf", "there is no folder"),
        ("scores.csv --label absent --charts scores.csv", "it is a file"),
        ("scores.csv -o link.json", "it is an input"),
        ("r.toml -o settings.json", "it is an input"),
        ("scores.csv --payoff fp=-1 fn=-9", "There is no file 'fn=-9'. If it belongs to an option"),
        ("scores.csv --title Fraud model -o memo.pdf", "There is no file 'model'"),
        ("scores.csv --each region -o memo.pdf", "memo-{name}.pdf"),
        ("scores.csv --each region --capacity 4 --volume 40", "'capacity' is a count"),
    ],
)
def test_a_refusal_comes_before_the_work_and_changes_nothing(line, message, capsys):
    Path("r.toml").write_text('data = "scores.csv"')
    Path("link.json").symlink_to("scores.csv")
    Path("settings.json").symlink_to("r.toml")
    before = {name: Path(name).read_bytes() for name in files()}
    assert run(["memo", *line.split()]) == 2
    assert message in capsys.readouterr().err
    assert {name: Path(name).read_bytes() for name in files()} == before


def test_a_failed_source_stops_no_other(capsys):
    Path("typo.toml").write_text('data = "scores.csv"\nlable = "label"')
    Path("absent.toml").write_text('data = "absent.csv"')
    Path("good.toml").write_text('data = "scores.csv"')
    sources = ["typo.toml", "absent.toml", "good.toml", "scores.csv"]
    assert run(["memo", *sources, "-o", "out/{name}.json", "--workers", "2"]) == 2
    assert sorted(path.name for path in Path("out").iterdir()) == ["good.json", "scores.json"]
    errors = capsys.readouterr().err
    assert "typo: Error:" in errors and errors.endswith("for 2 of 4: 'typo', 'absent'.\n")


def test_no_memo_replaces_the_input_of_another(scores):
    Path("a.json").symlink_to(write_scores(Path("b.csv")))
    Path("a.toml").write_text('data = "scores.csv"')
    first, second = write_memos(["a.toml", "b.csv"], "{name}.json", workers=1)
    assert "it is an input" in first.error and second.error is None


def test_each_part_gets_the_memo_of_its_own_rows(scores):
    frame = pd.read_csv(scores)
    frame[frame.region == "North"].to_csv("north.csv", index=False)
    run(["memo", "north.csv", *PAYOFF, "-o", "alone.json"])
    assert (
        run(["memo", "scores.csv", *PAYOFF, "--each", "region", "-o", "{name}/m.json", "--workers", "2"]) == 0
    )
    assert read("South-East/m.json")["data"]["rows"] == 300
    for key in ("policies", "gain", "verdict"):
        assert read("North/m.json")[key] == read("alone.json")[key]


def test_a_part_with_one_class_fails_alone(scores):
    frame = pd.read_csv(scores)
    frame.loc[frame.region != "North", "label"] = 0
    north, south = write_memos(frame, "{name}.html", each="region", title="Claims", workers=1)
    assert "Claims, region: North" in north.outputs[0].read_text()
    assert south.error and "unexpectedly" not in south.error
    assert files() == ["North.html", "scores.csv"]


@pytest.mark.parametrize("many", [[], ["--each", "region", "--workers", "1"]])
def test_a_missing_font_is_one_plain_line_a_memo(many, monkeypatch, capsys):
    monkeypatch.setattr("reportgen.render.fonts.typeface.installed_with", lambda *_: None)
    outputs = ["-o", "{name}.pdf", "-o", "{name}.html", "--one-page"]
    # A locale of its own keeps the answer out of other tests' typefaces.
    assert run(["memo", "scores.csv", "--title", "東", "--locale", "en_NZ", *outputs, *many]) == 0
    said = "".join(capsys.readouterr())
    assert said.count("No installed font has") == (2 if many else 1) and "FontWarning" not in said
