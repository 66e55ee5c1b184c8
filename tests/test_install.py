"""The program as users get it: installed away from the checkout, or on a machine with no Pango."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.scored_files import write_scores

ROOT = Path(__file__).parents[1]
# Makes the loader fail as it does where Pango is not installed.
WITHOUT_PANGO = """
import cffi
load = cffi.FFI.dlopen
def dlopen(ffi, name, *flags):
    if "pango" in str(name):
        raise OSError(f"cannot load library {name!r}")
    return load(ffi, name, *flags)
cffi.FFI.dlopen = dlopen
from reportgen.__main__ import program
program()
"""


def run(*command, cwd, code=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == code, result.stdout + result.stderr
    return result


@pytest.mark.external
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_writes_a_memo(source, tmp_path, program):
    uv, programs = program("uv"), tmp_path / "env" / "bin"
    if source == "wheel":
        # The wheel is built from the source distribution, so this checks both.
        run(uv, "build", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        (package,) = tmp_path.glob("reportgen_memo-*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    run(uv, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run(uv, "pip", "install", "--python", programs / "python", package, cwd=tmp_path)

    place = run(programs / "python", "-c", "import reportgen; print(reportgen.__file__)", cwd=tmp_path)
    assert Path(place.stdout.strip()).is_relative_to(tmp_path / "env")
    write_scores(tmp_path / "scores.csv", rows=600)
    outputs = ["-o", "memo.pdf", "-o", "memo.json"]
    run(programs / "reportgen", "memo", "scores.csv", "--payoff", "fp=-1,fn=-9", *outputs, cwd=tmp_path)
    assert json.loads((tmp_path / "memo.json").read_text())["data"]["rows"] == 600
    assert "600" in run(program("pdftotext"), "memo.pdf", "-", cwd=tmp_path).stdout


def test_without_pango_only_an_approval_has_no_pdf(tmp_path):
    write_scores(tmp_path / "scores.csv", rows=600)
    program = [sys.executable, "-c", WITHOUT_PANGO]
    outputs = ["-o", "out.pdf", "-o", "out.json"]
    refusal = run(
        *program, "approval", "scores.csv", "--current-threshold", "0.3", *outputs, cwd=tmp_path, code=2
    )
    assert "cannot load library" in refusal.stderr and "conda-forge" in refusal.stderr
    assert "Traceback" not in refusal.stderr and "WeasyPrint" not in refusal.stdout
    assert not list(tmp_path.glob("out.*"))

    run(*program, "memo", "scores.csv", *outputs, cwd=tmp_path)
    assert "PlutoBook" in PdfReader(tmp_path / "out.pdf").metadata.creator
    assert json.loads((tmp_path / "out.json").read_text())["data"]["rows"] == 600


@pytest.mark.external
@pytest.mark.parametrize("neighbour", ["mlflow", "streamlit", "awswrangler"])
def test_it_resolves_beside_the_latest(neighbour, tmp_path, program):
    def chosen(*others):
        (tmp_path / "wanted.in").write_text("\n".join([neighbour, *others]))
        pins = run(program("uv"), "pip", "compile", "--python", sys.executable, "wanted.in", cwd=tmp_path)
        (pin,) = (line for line in pins.stdout.splitlines() if line.startswith(f"{neighbour}=="))
        return pin

    assert chosen(f"reportgen-memo @ {ROOT.as_uri()}") == chosen()


def test_the_readme_s_first_command(tmp_path):
    command = re.search(r"(?ms)^reportgen (memo .*?[^\\])$", (ROOT / "README.md").read_text("utf-8"))[1]
    arguments = command.replace("\\", "").split()
    arguments[1] = ROOT / arguments[1]
    run(sys.executable, "-m", "reportgen", *arguments, cwd=tmp_path)
    assert "a month" in PdfReader(tmp_path / "memo.pdf").metadata.title
