"""The docs keep up with the product."""

import csv
import pkgutil
import re
import shlex
import tomllib
from importlib import import_module
from pathlib import Path
from typing import get_args

import pytest
from sklearn.model_selection import train_test_split

import reportgen
from reportgen.analysis.summary.alerts import CheckKind
from reportgen.analysis.tuning.verdict import Reason
from reportgen.report.formats import FORMATS
from reportgen.settings import Settings
from reportgen.settings.approval import Approval
from reportgen.settings.email import Email
from reportgen.settings.gates import Gates
from reportgen.settings.section_keys import SECTION_KEYS
from tests.scenarios import report_for, simulate

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"][
    "optional-dependencies"
]
each_page = pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))


def anchors(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings.md", Settings.model_fields),
        ("approval.md", [*Gates.model_fields, *Approval.model_fields]),
        ("mail.md", Email.model_fields),
        ("summary.md", get_args(CheckKind)),
        ("results.md", get_args(Reason)),
        ("look.md", [key for keys in SECTION_KEYS.values() for key in keys]),
        ("guide.md", FORMATS),
        ("install.md", EXTRAS.keys() - {"bench", "test", "dev"}),
    ],
)
def test_a_reference_page_lists_every_name(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert set(names) - set(re.findall(r"(?:`|(?<=\n))([\w.]+)(?:`| = )", text)) == set()


def test_the_readme_links_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@each_page
def test_the_settings_shown_are_valid(page):
    for block in blocks(page, "toml"):
        Settings.read(tomllib.loads(block))


@each_page
def test_the_commands_shown_are_valid(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    for line in re.findall(
        r"(?m)^(?:\$ | *)reportgen ((?:memo|init|apply|approval|verify|summary) .*)", text
    ):
        name, *arguments = shlex.split(re.split(r" (?:&&|\|\|) ", line)[0], comments=True)
        given = import_module(f"reportgen.cli.{name}").command.make_context(name, arguments).params
        if name in ("memo", "approval", "summary"):
            settings = {key: value for key, value in given.items() if key in Settings.model_fields}
            Settings.read({key: value for key, value in settings.items() if value not in (None, ())})


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = simulate(2000, -3, 2)
    frame = cases.assign(fraud=cases.label, default=cases.label, p_fraud=cases.score, p=cases.score)
    names = {"frame": frame, "new_cases": frame, "X": cases[["score", "noise"]], "y": cases.label}
    names |= {"old_scores": cases.weaker, "new_scores": cases.score}
    names |= {"regions": cases.region, "claimed": cases.amount}
    parts = train_test_split(names["X"], names["y"], random_state=0)
    names |= dict(zip(("X_train", "X_test", "y_train", "y_test"), parts, strict=True))
    for page in ("README.md", "docs/apply.md", "docs/approval.md", "docs/python.md"):
        for block in blocks(ROOT / page, "python"):
            exec(block, names)
    assert {path.name for path in tmp_path.iterdir()} == {
        "memo.pdf",
        "memo.json",
        "queue.csv",
        "approval.pdf",
    }
    assert names["classifier"].threshold == names["report"].threshold


def test_an_approval_prints_all_that_is_stated():
    keys = ("model", "version", "owner", "purpose", "next_review", "intended_uses", "excluded_uses")
    stated = {
        key: f"Statement {at}x"
        for at, key in enumerate((*keys, "known_limits", "data_origin", "data_period"))
    }
    text = reportgen.approval(simulate(600, -1), label="label", score="score", approval=stated).to_markdown()
    assert [key for key, words in stated.items() if words not in text] == []


def test_the_queue_is_the_one_shown(tmp_path):
    (tmp_path / "new.csv").write_text(*blocks(ROOT / "docs/apply.md", "csv"))
    policy = reportgen.approval(simulate(600, -1), label="label", score="score", threshold=0.05)
    reportgen.apply(policy, tmp_path / "new.csv", tmp_path / "queue.csv", score="p_fraud")
    page = (ROOT / "docs/apply.md").read_text(encoding="utf-8")
    header, _, *rows = re.search(r"(?s)\| queue_rank .*?\n\n", page)[0].strip().splitlines()
    shown = [[cell.strip() for cell in row.split("|")[1:-1]] for row in (header, *rows)]
    assert list(csv.reader((tmp_path / "queue.csv").read_text(encoding="utf-8-sig").splitlines())) == shown


def test_every_python_name_in_the_docs_works():
    text = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = set(re.findall(r"(?<![\w/-])reportgen(?:\.[A-Za-z_]\w*)+", text))
    names |= {f"{module}.{name}" for module, name in re.findall(r"from (reportgen[\w.]*) import (\w+)", text)}
    assert "reportgen.delivery.send.deliver" in names
    for name in names:
        assert pkgutil.resolve_name(name) is not None


def test_every_documented_template_variable_has_a_value(tmp_path):
    page = (ROOT / "docs/look.md").read_text(encoding="utf-8").partition("### Variables")[2]
    table = page.partition("| Template in")[0]
    variables = [
        name for cell in re.findall(r"(?m)^\| (`.*?`) \|", table) for name in re.findall(r"`(\w+)", cell)
    ]
    assert len(variables) >= 10
    checks = "".join(f"{{% if {name} is undefined %}}no-{name} {{% endif %}}" for name in variables)
    (tmp_path / "blocks").mkdir()
    (tmp_path / "blocks/heading.html").write_text(f"checked {checks}")
    html = report_for("lower", templates=str(tmp_path), one_page=True).to_html()
    assert "checked " in html and "checked no-" not in html
