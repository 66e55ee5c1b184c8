"""What an editor and mypy know of the Python API."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import reportgen
from reportgen.report.queue.report import OPTIONS
from reportgen.settings import Settings
from reportgen.settings.keywords import Keywords

ROOT = Path(__file__).parents[2]
RIGHT = """
import datetime, pathlib, numpy as np, reportgen
gates = {"min_auc": 0.7}
report = reportgen.analyze(label=np.ones(3), score={"a": np.ones(3)}, payoff=[[0, -1], [-9, 0]], positive=1)
reportgen.analyze("a.csv", score=["a", "b"], capacity=400, target_recall=0.9, outcomes=pathlib.Path("b.csv"))
reportgen.approval("a.csv", threshold=0.2, gates=gates, policy="memo.json", direction="low")
reportgen.summary("a.toml", as_of=datetime.date.today(), every="week").send()
reportgen.apply(report, "new.csv", score="p").flagged
"""
WRONG = [
    *(f"reportgen.{name}('a.csv', lable='y')" for name in ("analyze", "approval", "summary", "write_memos")),
    "reportgen.from_estimator(1, 2, 3, lable='y')",
    "reportgen.apply('memo.json', 'new.csv', capacity='5%')",
    "reportgen.analyse('a.csv')",
    "reportgen.analyze('a.csv', period='fortnight')",
    "reportgen.analyze('a.csv', one_page='yes')",
]


def test_the_keywords_are_current():
    script = runpy.run_path(str(ROOT / "scripts/write_keywords.py"))
    written = script["TARGET"].read_text(encoding="utf-8")
    assert written == script["source"](), "Run python scripts/write_keywords.py"
    assert set(Keywords.__annotations__) ^ set(Settings.model_fields) == {"amounts", "data"}
    assert set(OPTIONS) <= set(Settings.model_fields)


def test_mypy_knows_every_export_and_finds_each_mistake(tmp_path):
    right = [*RIGHT.split("\n"), *(f"reportgen.{name}" for name in reportgen.__all__)]
    (tmp_path / "user.py").write_text("\n".join([*right, *WRONG]))
    command = [sys.executable, "-m", "mypy", tmp_path / "user.py"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    lines = {int(line) for line in re.findall(r"user\.py:(\d+): error", printed)}
    assert lines == {len(right) + 1 + at for at in range(len(WRONG))}, printed
