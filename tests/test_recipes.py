"""The recipes in docs/signing.md, run as they are printed."""

import hashlib
import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import reportgen
from tests.scenarios import simulate

ROOT = Path(__file__).parents[1]
BLOCKS = re.findall(r"(?s)```\w+\n(.*?)```", (ROOT / "docs/signing.md").read_text(encoding="utf-8"))
REGISTER = """
from mlflow import MlflowClient
client = MlflowClient()
run = client.create_run(client.create_experiment("models", "artifacts")).info
client.create_registered_model("fraud")
client.create_model_version("fraud", run.artifact_uri, run.run_id)
"""
READ_BACK = """
import json
version = client.get_model_version("fraud", "1")
print(json.dumps([version.tags, client.download_artifacts(version.run_id, "approval/fraud/1")]))
"""
pytestmark = pytest.mark.external


def block(having):
    (found,) = (each for each in BLOCKS if having in each)
    return found


@pytest.fixture(autouse=True)
def scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate(600, -1).to_csv("scores.csv", index=False)


def write_settings(gate):
    settings = f'data = "scores.csv"\nlabel = "label"\nscore = "score"\n[gates]\nmin_auc = {gate}\n'
    Path("report.toml").write_text(settings)


def test_the_report_is_attached_to_a_model_version(program, tmp_path):
    # MLflow's dependencies stay out of the project's environment.
    python, uv = tmp_path / "mlflow-venv/bin/python", program("uv")
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, python.parents[1]], check=True)
    packages = ["mlflow-skinny", "sqlalchemy", "alembic"]
    subprocess.run([uv, "pip", "install", "-q", "--python", python, *packages], check=True)
    write_settings(0.99)
    report = reportgen.approval("report.toml")
    report.save("approval.pdf", "approval.json")
    store = {"MLFLOW_TRACKING_URI": f"sqlite:///{tmp_path}/mlflow.db", "MLFLOW_DISABLE_TELEMETRY": "true"}
    script = REGISTER + block("MlflowClient") + READ_BACK
    done = subprocess.run([python, "-c", script, "fraud", "1"], env=store, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    tags, folder = json.loads(done.stdout.splitlines()[-1])
    assert (tags["approval.result"], tags["approval.finding"]) == ("not passed", report.headline)
    assert (
        tags["approval.pdf_sha256"] == hashlib.sha256(Path(folder, "approval.pdf").read_bytes()).hexdigest()
    )
    assert reportgen.verify(Path(folder, "approval.json"), "scores.csv")


@pytest.mark.parametrize(("gate", "code"), [(0.6, 0), (0.99, 3), ('"high"', 2)])
def test_the_job_fails_on_a_gate_and_still_posts(tmp_path, gate, code):
    write_settings(gate)
    stand_ins = 'gh() { echo "$@" > asked; cp "$5" posted; }\n'
    stand_ins += f'reportgen() {{ "{sys.executable}" -m reportgen "$@"; }}\n'
    script = stand_ins + textwrap.dedent(block("GITHUB_STEP_SUMMARY").partition("run: |\n")[2])
    given = os.environ | {"GITHUB_STEP_SUMMARY": "summary", "PULL_REQUEST": "7", "PYTHONPATH": str(ROOT)}
    assert subprocess.run(["bash", "-e", "-c", script], env=given, capture_output=True).returncode == code
    if code == 2:
        assert not Path("posted").exists()
        return
    assert Path("asked").read_text() == "pr comment 7 --body-file approval.md\n"
    assert Path("posted").read_text() == Path("summary").read_text()
    assert json.loads(Path("approval.json").read_text())["headline"] in Path("posted").read_text()
