import re

import pytest

from reportgen.cli.app import run
from reportgen.errors import InputError
from reportgen.render.writers.html import to_html
from reportgen.settings import Settings
from tests.render.samples import document


def page_with(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8-sig")
    return to_html(document(headline="A & B"), Settings.read({"templates": folder}))


def test_copies_give_the_same_page_and_edits_survive_another_copy(tmp_path):
    folder = tmp_path / "new" / "look"
    assert run(["templates", str(folder)]) == 0
    assert page_with(folder, {}) == to_html(document(headline="A & B"), Settings.read({}))
    (folder / "custom.css").write_text("h1 { color: teal }")
    assert run(["templates", str(folder)]) == 0
    assert "color: teal" in page_with(folder, {})


def test_single_files_replace_or_extend_the_originals(tmp_path):
    files = {
        "document.html": '{% extends "original/document.html" %}'
        '{% block end %}{% include "_end.html" %}{% endblock %}',
        "_end.html": "<aside>{{ document.headline }}</aside>",
        "blocks/bullets.html": "<p>{{ block.items | length }} points in {{ section.key }}</p>",
    }
    page = page_with(tmp_path, files)
    assert "<aside>A &amp; B</aside>" in page and "3 points in decision" in page and "<table" in page


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ headlin }}", "'headlin' is undefined"),
        ("{{ 1 | nope }}", "No filter named"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ document.__class__.__name__ }}", "unsafe"),
        ("{{ document.sections[0].blocks[3].panels[0].marks[1].x.tofile }}", "unsafe"),
        ('{% include "../scores.csv" %}', "no template"),
        ('{% include "header.html" %}', "includes itself"),
    ],
)
def test_a_mistake_gives_file_and_line(tmp_path, line, reason):
    with pytest.raises(InputError, match=rf"header\.html, line 2: .*{re.escape(reason)}"):
        page_with(tmp_path, {"header.html": f"<header>\n{line}\n</header>"})


def test_a_misnamed_file_is_not_ignored(tmp_path):
    with pytest.raises(InputError, match=r"Did you mean 'style\.css'"):
        page_with(tmp_path, {"styles.css": ""})


def test_a_link_out_of_the_folder_is_refused(tmp_path):
    (tmp_path / "look").mkdir()
    (tmp_path / "notes").write_text("private")
    (tmp_path / "look" / "custom.css").symlink_to(tmp_path / "notes")
    with pytest.raises(InputError, match="outside"):
        page_with(tmp_path / "look", {})


def test_a_missing_folder(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        page_with(tmp_path / "absent", {})
