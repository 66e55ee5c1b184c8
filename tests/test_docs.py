"""The docs keep up with the product."""

import pkgutil
import re
from pathlib import Path

import pytest

from reportgen.settings import Settings
from tests.scenarios import report_for

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_setting_is_listed():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/settings.md").read_text(encoding="utf-8")))
    assert set(Settings.model_fields) - listed == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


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
